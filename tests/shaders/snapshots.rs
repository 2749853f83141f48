//! The disassembly and SPIR-V of a few shaders that cover the translator, so that any change in its output is seen.
//!
//! The `rspirv` crate prints the SPIR-V, so the text does not depend on the tools of the machine.

use FNA3D::shader::*;
use FNA3D::xna::{MAX_ATTRIBUTES, Stage};
use rspirv::binary::Disassemble;

use crate::programs::{self, OTHERS, assemble};

const SPRITE: &str = "ps_2_0|dcl v0|dcl t0.xy|dcl_2d s0|texld r0, t0, s0|mul r0, r0, v0|mov oC0, r0";

fn parse(source: &str) -> Shader {
    Shader::parse(&assemble(source)).unwrap()
}

/// A vertex shader is translated to feed [`SPRITE`].
fn listing(source: &str) -> String {
    let shader = parse(source);
    let spirv = match shader.stage() {
        Stage::Vertex => {
            let variant =
                VertexVariant { inputs: [InputKind::Float; MAX_ATTRIBUTES], storage_constants: true, ..<_>::default() };
            translate_vertex(&shader, parse(SPRITE).inputs(), &variant)
        }
        Stage::Pixel => translate_pixel(
            &shader,
            &PixelVariant { targets: shader.color_outputs(), saturated_colors: true, ..<_>::default() },
        ),
    };
    format!("{shader}\n{}", rspirv::dr::load_words(spirv).unwrap().disassemble())
}

#[test]
fn translations() {
    let shaders = [
        (
            "vs_1_1_indexed",
            "vs_1_1|dcl_position v0|dcl_texcoord v1|mov a0.x, v1.z|m4x3 oPos.xyz, v0, c4[a0.x]|mov oT0.xy, v1",
        ),
        (
            "vs_3_0_flow",
            "vs_3_0|dcl_position v0|dcl_position o0|loop aL, i0|callnz l0, b1|break_gt r0.x, c0.y|endloop|mov o0, r0|ret|\
             label l0|add r0, r0, v0|ret",
        ),
        ("ps_1_1_bump", "ps_1_1|tex t0|texbem t1, t0|mul_x2 r0.rgb, t1_bx2, c0|+mov r0.a, 1-v0"),
        ("ps_2_0_sprite", SPRITE),
        (
            "ps_2_0_lighting",
            "ps_2_0|dcl t0|nrm r0.xyz, t0|dp3_sat r0.x, r0, c0|pow r0, r0.x, c0.w|texkill r0|mov oC0, r0",
        ),
        (
            "ps_3_0_divergent",
            "ps_3_0|dcl_texcoord v0|dcl_cube s1|dcl vFace|if_lt vFace, c0.x|texld oC0, v0, s1|else|mov oDepth, v0.z|endif",
        ),
    ];
    for (name, source) in shaders {
        insta::assert_snapshot!(name, listing(source), source);
    }
}

/// One line for each distinct instruction of the hand-written programs.
#[test]
fn disassembly() {
    let cases = [programs::arithmetic(), programs::flow_control(), programs::textures()].concat();
    let sources = cases.iter().map(|case| case.source()).chain(OTHERS.map(String::from));
    let text = String::from_iter(sources.map(|source| parse(&source).to_string()));
    let lines = std::collections::BTreeSet::from_iter(text.lines().map(str::trim));
    insta::assert_snapshot!(Vec::from_iter(lines).join("\n"));
}
