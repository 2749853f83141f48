//! Counts the guards in the SPIR-V: those that can be proved needless are left out, and their near misses are not.

use FNA3D::shader::*;
use FNA3D::xna::MAX_ATTRIBUTES;
use rspirv::binary::Disassemble;

use crate::programs::assemble;

const SPRITE: &str = "texld r0, v1, s0|mul oC0, r0, v0";

fn parse(source: &str) -> Shader {
    Shader::parse(&assemble(source)).unwrap()
}

/// The selections and the clamps. `_sat` is a clamp too.
fn count(spirv: Vec<u32>) -> [usize; 2] {
    let listing = rspirv::dr::load_words(spirv).unwrap().disassemble();
    ["OpSelect ", "NClamp "].map(|name| listing.matches(name).count())
}

fn in_pixel(body: &str, variant: PixelVariant) -> [usize; 2] {
    let shader = parse(&format!("ps_3_0|def c9, 0, 0.5, 16, 1|dcl_color v0|dcl_texcoord v1|dcl_2d s0|{body}"));
    count(translate_pixel(&shader, &PixelVariant { targets: 1, ..variant }))
}

fn in_vertex(body: &str, input: InputKind, legacy_multiply: bool) -> [usize; 2] {
    let shader = parse(&format!("vs_2_0|def c9, 3, 0, 0, 0|dcl_position v0|{body}"));
    let variant = VertexVariant { inputs: [input; MAX_ATTRIBUTES], legacy_multiply, ..<_>::default() };
    count(translate_vertex(&shader, &[], &variant))
}

#[test]
fn a_variant_guards_only_what_it_cannot_count_on() {
    let body = "texld r0, v1, s0|dp3 r1, r0, c0|if b0|mul r1, r1, c1|endif|mul oC0, r0, r1";
    let plain = PixelVariant::default();
    assert_eq!(in_pixel(body, plain), [0, 0]);
    assert_eq!(in_pixel(body, PixelVariant { legacy_multiply: true, ..plain }), [0, 0]);
    assert_eq!(in_pixel(body, PixelVariant { float_textures: true, ..plain }), [0, 4]);
    assert_eq!(in_pixel(body, PixelVariant { huge_constants: true, ..plain }), [4, 0]);
    assert_eq!(in_pixel(body, PixelVariant { huge_constants: true, legacy_multiply: true, ..plain }), [6, 0]);
}

#[test]
fn saturated_colours_need_no_guard() {
    let basic_effect = "texld r0, v1, s0|mul r0, r0, v0|mad r1.xyz, v0, r0.w, r0|mad r2.xyz, c0, r0.w, -r1|\
                        mad r0.xyz, v0.w, r2, r1|mov oC0, r0";
    let saturated = PixelVariant { saturated_colors: true, ..<_>::default() };
    assert_eq!([SPRITE, basic_effect].map(|body| in_pixel(body, saturated)), [[0, 0]; 2]);
    assert_eq!(in_pixel(SPRITE, PixelVariant::default()), [0, 1]);
    assert_eq!(in_pixel("mul oC0, v0, v1", saturated), [0, 1]);
    let versions = ["vs_1_1", "vs_2_0", "vs_3_0", "ps_2_0"];
    assert_eq!(versions.map(|version| parse(version).saturates_colors()), [true, true, false, false]);
}

#[test]
fn ranges_prove_guards_needless() {
    let cases = [
        // A factor that cannot be zero.
        ("mul r0, v1, c9.y", [0, 0]),
        ("mul r0, v1, c9.x", [0, 1]),
        ("mul r0.yzw, v1, c9", [0, 0]),
        ("max r1, c0, c9.y|mul r0, v1, r1", [0, 0]),
        ("max r1, c0, c9.x|mul r0, v1, r1", [0, 1]),
        // Factors that are finite.
        ("max r1, v1, c9.x|min r1, r1, c9.w|mul r0, r1, c0", [0, 0]),
        ("max r1, v1, c9.x|mul r0, r1, c0", [0, 1]),
        ("exp r1, -c0_abs.x|mul r0, r1, c0", [0, 0]),
        ("exp r1, c0_abs.x|mul r0, r1, c0", [0, 1]),
        ("mov_sat r1, v1|pow r1, r1.x, c9.z|mul r0, r1, c0", [1, 1]),
        ("mov_sat r1, v1|pow r1, r1.x, -c9.z|mul r0, r1, c0", [1, 2]),
        // Poles that cannot be reached.
        ("mad r1, c0, c0, c9.w|rcp r0, r1.x", [0, 0]),
        ("mad r1, c0, c1, c9.w|rcp r0, r1.x", [1, 0]),
        ("max r1, v1, c9.y|rsq r0, r1.x|log r0.y, r1.x", [0, 0]),
        ("min r1, v1, c9.y|rsq r0, r1.x|log r0.y, r1.x", [2, 0]),
        ("rsq r1, c0.x|rcp r0, r1.x", [1, 0]),
        ("rsq r1, v1.x|rcp r0, r1.x", [2, 0]),
    ];
    for (body, guards) in cases {
        assert_eq!(in_pixel(&format!("{body}|mov oC0, r0"), PixelVariant::default()), guards, "{body}");
    }
}

#[test]
fn a_driver_that_folds_gets_selections_on_both_sides_and_no_clamp() {
    let folds = PixelVariant { legacy_multiply: true, ..<_>::default() };
    assert_eq!(in_pixel(SPRITE, folds), [2, 0]);
    assert_eq!(in_pixel("pow oC0, v1.x, c0.x", folds), [2, 0]);
    assert_eq!(in_vertex("mul oPos, v0, c0", InputKind::Unsigned, true), [2, 0]);
    assert_eq!(in_vertex("mul oPos, v0, c0", InputKind::Unsigned, false), [1, 0]);
}

#[test]
fn a_bone_index_needs_no_guard() {
    let body = "mul r0, v0, c9.x|mova a0, r0|mov oPos, c10[a0.x]";
    assert_eq!(in_vertex(body, InputKind::Unsigned, false), [0, 0]);
    assert_eq!(in_vertex(body, InputKind::Float, false), [0, 1]);
}
