//! Small programs that between them use every instruction and modifier. Each leaves its result in `r0`.

use FNA3D::xna::TextureKind::{self, *};

/// A shader's instructions, without the declarations and outputs that all tested shaders share.
#[derive(Clone, Debug)]
pub struct Case {
    pub model: &'static str,
    /// Instructions are separated by `|`. Subroutines follow a `ret`.
    pub body: String,
    pub texture_kind: TextureKind,
}

impl Case {
    pub fn new(model: &'static str, body: impl Into<String>) -> Self {
        Self { model, body: body.into(), texture_kind: Flat }
    }

    pub fn is_pixel(&self) -> bool {
        self.model.starts_with("ps")
    }

    /// The whole shader. It has four attributes and, in a vertex shader, a position in `v4`.
    pub fn source(&self) -> String {
        let attributes = "dcl_texcoord0 v0|dcl_texcoord1 v1|dcl_texcoord2 v2|dcl_texcoord3 v3";
        let kind = ["2d", "cube", "volume"][self.texture_kind as usize];
        let samplers = format!("dcl_{kind} s0|dcl_{kind} s1|dcl_{kind} s3");
        // Interpolation would turn an infinity into NaN.
        let finite = "def c23, 1e30, -1e30, 0, 0|min r1, r0, c23.x|max r1, r1, c23.y";
        let (head, tail) = match &self.model[..4] {
            "vs_3" => (
                format!("{attributes}|dcl_position v4|dcl_position o0|dcl_texcoord o1|{samplers}"),
                format!("{finite}|mov o0, v4|mov o1, r1"),
            ),
            "vs_1" | "vs_2" => (format!("{attributes}|dcl_position v4"), format!("{finite}|mov oPos, v4|mov oT0, r1")),
            "ps_3" => (format!("{attributes}|{samplers}"), "mov oC0, r0".into()),
            "ps_2" => (format!("dcl v0|dcl v1|dcl t0|dcl t1|dcl t2|dcl t3|{samplers}"), "mov oC0, r0".into()),
            _ => Default::default(),
        };
        let (main, subroutines) = self.body.split_at(self.body.find("|ret").unwrap_or(self.body.len()));
        lines(&format!("{}|{head}|{main}|{tail}{subroutines}", self.model))
    }

    pub fn bytecode(&self) -> Vec<u8> {
        assemble(&self.source())
    }
}

pub fn lines(text: &str) -> String {
    text.replace('|', "\n")
}

#[track_caller]
pub fn assemble(text: &str) -> Vec<u8> {
    fnavk_asm::shader(&lines(text)).unwrap_or_else(|error| panic!("{error} in\n{text}"))
}

fn cases(groups: &[(&[&'static str], &[&str])]) -> Vec<Case> {
    let of_group = |&(models, bodies): &(&[&'static str], &[&str])| {
        Vec::from_iter(models.iter().flat_map(|model| bodies.iter().map(|&body| Case::new(model, body))))
    };
    groups.iter().flat_map(of_group).collect()
}

#[rustfmt::skip]
pub fn arithmetic() -> Vec<Case> {
    cases(&[
        (&["vs_1_1", "ps_1_2", "ps_3_0"], &[
            "mov r0, c0", "nop|mov r0, v1", "add r0, c0, c1", "sub r0, c0, c1", "mul r0, c0, c1", "mul r0, c0, c0",
            "mad r0, c0, c1, c2", "dp3 r0, c0, c1", "dp4 r0, c0, c1", "def c1, 0, 1, -0.5, 0.25|mul r0, c0, c1",
        ]),
        (&["vs_1_1", "ps_2_0"], &[
            "rcp r0, c0.y", "rsq r0, c0.z", "exp r0, c0.x", "log r0, c0.w", "min r0, c0, c1", "max r0, c0, c1",
            "frc r0, c0", "m4x4 r0, c0, c1", "m4x3 r0.xyz, c0, c1", "m3x4 r0, c0, c1", "m3x3 r0.xyz, c0, c1",
            "m3x2 r0.xy, c0, c1", "mov r1, c1|mov r2, c2|m3x2 r0.xy, v0, r1",
        ]),
        (&["vs_1_1", "vs_2_0"], &[
            "slt r0, c0, c1", "sge r0, c0, c1", "lit r0, c0", "dst r0, c0, c1", "expp r0, c0.x", "logp r0, c0.y",
            "rcp r0, c0",
        ]),
        (&["vs_2_0", "ps_2_0"], &[
            "abs r0, c0", "pow r0, c0.x, c1.y", "crs r0.xyz, c0, c1", "nrm r0, c0", "lrp r0, c0, c1, c2",
            "sincos r0.xy, c0.z, c1, c2",
        ]),
        (&["vs_3_0"], &["sgn r0, c0, r1, r2", "mov r0, c1|sincos r0.y, c0.x", "add_sat r0, c0, -c1_abs"]),
        (&["ps_3_0"], &[
            "cmp r0, c0, c1, c2", "dp2add r0, c0, c1, c2.y", "sincos r0.xy, c0.w", "mov_sat_pp r0, c0", "mov r0, -c0.wzyx",
            "mov r0, c0_abs.yyzx", "mov r0, c1|mov r0.yw, -c0_abs", "mov r0, c0|mov r0, r0.yzwx", "texkill v0|mov r0, c0",
            "mov r0, c0|texkill r0.yw", "def c1, 2, 0, 3, 4|mov r0, c2|mul r0.xz, c0, c1",
        ]),
        (&["ps_2_0"], &["mov r0, t2", "texkill t1|mov r0, v0"]),
        (&["ps_1_1", "ps_1_4"], &[
            "lrp r0, c0, c1, c2", "mov r0.a, c0|cnd r0, r0.a, c1, c2", "mov r0, c0_bias", "mov r0, -c0_bias",
            "mov r0, c0_bx2", "mov r0, -c0_bx2", "mov r0, 1-c0", "mov_x2 r0, c0", "mov_x4_sat r0, c0", "mov_d2 r0, c0.b",
            "texkill t1|mov r0, c0", "mov r0, c0|mov r0.rgb, r0.a|+mov r0.a, r0.b",
        ]),
        (&["ps_1_3"], &["cmp r0, c0, c1, c2", "texcoord t1|mov r0, t1", "mov t0, c0|add r0, t0, v0"]),
        (&["ps_1_4"], &[
            "cnd r0, c0, c1, c2", "mov r0, c0_x2", "mov r0, -c0_x2", "mov_x8 r0, c0", "mov_d4 r0, c0", "mov_d8 r0, c0",
            "texcrd r0.rgb, t2", "texcrd r0.rg, t1_dw.xyw", "texcrd r0.rgb, t0.xyw", "mov r5, c0|phase|texkill r5|mov r0, r5",
            "bem r1.rg, c0, c1|phase|mov r0, r1",
        ]),
    ])
}

#[rustfmt::skip]
pub fn flow_control() -> Vec<Case> {
    let mut all = cases(&[
        (&["vs_1_1"], &["mov a0.x, c0.y|mov r0, c4[a0.x]", "mov a0.x, c0.x|m4x4 r0, v0, c2[a0.x]"]),
        (&["vs_2_0"], &[
            "mova a0, c0|mov r0, -c3[a0.z].yxwz", "def c5, 9, 8, 7, 6|mova a0.y, c0.x|mov r0, c4[a0.y]",
            "loop aL, i0|add r0, r0, c1[aL]|endloop",
        ]),
        (&["vs_2_0", "ps_3_0"], &[
            "if b1|mov r0, c0|else|mov r0, c1|endif", "if !b3|mov r0, c0|endif", "rep i1|add r0, r0, v0|endrep",
            "defb b0, true|defb b1, false|if b0|mov r0.x, c0|endif|if b1|mov r0.y, c0|endif",
            "defi i0, 3, 0, 0, 0|rep i0|add r0, r0, v0|endrep", "call l3|add r0, r0, v1|ret|label l3|mov r0, v0|ret",
            "callnz l0, b2|callnz l1, !b2|ret|label l0|mov r0, c0|ret|label l1|mov r0, c1|ret",
        ]),
        (&["vs_2_x", "ps_2_x"], &[
            "mov r0, c2|setp_lt p0, c0, c1|(p0) mov r0, v0", "mov r0, c2|setp_lt p0, c0, c1|(!p0.y) add_sat r0.xzw, v0, v1",
            "setp_gt p0, c0, c1|setp_le p0.yz, c2, c3|(p0.wzyx) mov r0, v0",
            "setp_ge p0, v0, v1|if p0.z|mov r0, c0|else|mov r0, c1|endif",
            "setp_ge p0, v0, v1|callnz l0, !p0.y|ret|label l0|mov r0, c0|ret",
            "rep i0|add r0, r0, v0|setp_gt p0.x, r0.y, v1.x|breakp p0.x|endrep",
            "rep i0|add r0, r0, v0|if_gt r0.x, v1.x|break|endif|endrep",
            "rep i0|rep i1|add r0, r0, v0|break_lt r0.z, v1.y|endrep|add r0.w, r0, v1|endrep",
        ]),
        (&["ps_3_0"], &["mov r0, c0|setp_lt p0, c1, c2|(p0) texkill r0"]),
        (&["vs_3_0", "ps_3_0"], &[
            "defi i0, 3, 0, 1, 0|loop aL, i0|mad r0, r0, v0, v1[aL]|endloop",
            "defi i0, 2, 3, -2, 0|defi i1, 2, 0, 1, 0|loop aL, i0|loop aL, i1|add r0, r0, v0[aL]|endloop|sub r0, v0[aL], r0|endloop",
            "defi i0, 2, 1, 2, 0|loop aL, i0|rep i1|call l1|endrep|endloop|ret|label l1|add r0, r0, v0[aL]|call l2|ret|\
             label l2|mov r0, r0.yzwx|ret",
        ]),
    ]);
    for comparison in ["gt", "eq", "ge", "lt", "ne", "le"] {
        let body = format!(
            "setp_{comparison} p0, c0, c1|(p0) mov r0.xy, v0|if_{comparison} c0.z, c1.z|mov r0.z, v0|endif|\
             rep i0|break_{comparison} c0.w, c1.w|mov r0.w, v0|endrep"
        );
        all.push(Case::new("ps_3_0", body));
    }
    all
}

#[rustfmt::skip]
pub fn textures() -> Vec<Case> {
    let flat = cases(&[
        (&["ps_1_1"], &[
            "tex t0|texbem t1, t0|mov r0, t1", "tex t0|texbeml t1, t0|mov r0, t1", "tex t0|texreg2ar t2, t0|mov r0, t2",
            "tex t1|texreg2gb t3, t1|mov r0, t3", "tex t0|texm3x2pad t1, t0_bx2|texm3x2tex t2, t0_bx2|mov r0, t2",
        ]),
        (&["ps_1_2"], &[
            "tex t0|texdp3 t1, t0|mov r0, t1", "tex t0|texdp3tex t2, t0|mov r0, t2",
            "tex t0|texm3x3pad t1, t0|texm3x3pad t2, t0|texm3x3 t3, t0|mov r0, t3",
        ]),
        (&["ps_1_4"], &["texld r5, t1_dw.xyw|mov r0, r5", "texcrd r1.rgb, t0|phase|texld r0, r1_dz"]),
        (&["ps_3_0"], &["texld r0, v0.wzyx, s1.yzxw", "mov r0, c0|setp_lt p0, c0, c1|(p0) texld r0.xyw, v0, s0"]),
    ]);
    let any_kind = cases(&[
        (&["ps_1_1"], &[
            "tex t2|mov r0, t2", "texcoord t0|texm3x3pad t1, t0|texm3x3pad t2, t0|texm3x3tex t3, t0|mov r0, t3",
            "texcoord t0|texm3x3pad t1, t0|texm3x3pad t2, t0|texm3x3spec t3, t0, c0|mov r0, t3",
            "texcoord t0|texm3x3pad t1, t0|texm3x3pad t2, t0|texm3x3vspec t3, t0|mov r0, t3",
        ]),
        (&["ps_1_2"], &["texcoord t0|texreg2rgb t1, t0|mov r0, t1"]),
        (&["ps_1_4"], &["texld r4, t2|mov r0, r4"]),
        (&["ps_2_0"], &["texld r0, t0, s3", "texldp r0, t1, s0", "texldb r0, t1, s1"]),
        (&["ps_3_0"], &["texldl r0, v0, s0", "texldd r0, v0, s1, v1, v2", "if_gt v1.x, v2.x|texldp r0, v0, s1|endif"]),
        (&["vs_3_0"], &["texldl r0, v0, s3"]),
    ]);
    let of_kind = |texture_kind| any_kind.iter().map(move |case| Case { texture_kind, ..case.clone() });
    flat.into_iter().chain([Flat, Cube, Volume].into_iter().flat_map(of_kind)).collect()
}

/// Shaders whose effect the interpreter cannot follow, and that other tests draw by hand.
pub const OTHERS: [&str; 5] = [
    "ps_1_3|tex t0|texm3x2pad t1, t0|texm3x2depth t2, t0|mov r0, t0",
    "ps_1_4|texcrd r5.rgb, t0|phase|texdepth r5|mov r0, v0",
    "ps_3_0|dcl vPos.xy|dcl vFace|dcl_color1_centroid v0.xy|dcl_fog v0.z|dcl_2d s15|dsx oC0, v0|if_gt vFace, vPos.x|\
     dsy oC1, -v0|texldb oC3, v0, s15|endif|mov oDepth, v0.z",
    "vs_3_0|dcl_position v0|dcl_position o0|dcl_psize o1.x|dcl_color1 o2.xy|dcl_fog o2.z|loop aL, i3|\
     (p0) mov o0[aL].xz, v0|endloop",
    "vs_1_1|dcl_normal3 v7|mov oPos, v7|mov oFog, v7.x|mov oPts, v7.y|mov oD1, c95",
];
