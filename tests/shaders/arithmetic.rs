//! Direct3D 9's arithmetic and run-time limits, with the answers written out.

use FNA3D::shader::MAX_ITERATIONS;

use crate::harness::*;
use crate::programs::lines;
use crate::with_each_kind_of_guard;

/// Parameters, so that no compiler can work the answers out beforehand.
const PARAMETERS: &str = "float4 Values[2]; float4 Plain = { 0, 1e9, 200, 1e-30 }; int4 Counts;";
const VALUES: [Color; 2] = [[0.0, f32::INFINITY, f32::NAN, -4.0], [1.0, 2.0, 3.0, 4.0]];

/// Runs each body, which leaves its result in `r0`, in a pixel shader and in a vertex shader.
fn assert_results(gpu: &Gpu, cases: &[(&str, f32)]) {
    let target = gpu.bind_float_target(SIDE, SIDE);
    let mut tiles = Tiles::new().within(1e-4);
    for &(body, result) in cases {
        let code = format!("bind c0, Values|bind i0, Counts|{body}");
        let vertex = format!("vs_3_0|dcl_position v0|dcl_position o0|dcl_color o1|{code}|mov o0, v0|mov o1, r0.x");
        let pixel = format!("ps_3_0|{code}|mov oC0, r0.x");
        for (vertex, pixel) in [(lines(&vertex), Shader::Colored.source()), (PASS_THROUGH.into(), lines(&pixel))] {
            let effect = gpu.effect(&one_pass(PARAMETERS, &vertex, &pixel));
            effect.set("Values", &VALUES);
            effect.set("Counts", &[i32::MAX, i32::MAX, i32::MAX, 0]);
            gpu.apply(effect);
            gpu.draw(quad(tiles.expect([result; 4], body)));
        }
    }
    tiles.check(&gpu.resolved(target));
}

#[test]
fn zero_times_anything_is_zero() {
    let cases = [
        ("mul r0, c0.x, c0.y", 0.0),
        ("mul r0, c0.z, c0.x", 0.0),
        ("def c9, 0, 0, 0, 0|mul r0, c0.y, c9", 0.0),
        ("def c9, inf, 0, 0, 0|mul r0, c0.x, c9.x", 0.0),
        ("mad r0, c0.y, c0.x, c1.y", 2.0),
        ("dp3 r0, c0.xyw, c0.yxw", 16.0),
        ("dp4 r0, c0.xyzw, c0.zxxw", 16.0),
        ("m3x2 r0.xy, c0.yxx, c0", 0.0),
        ("lrp r0, c0.x, c0.y, c1.z", 3.0),
        ("crs r0.xyz, c0.xyy, c0.x", 0.0),
        ("mov r1, c1|mov r1.y, c0.y|mul r1.xy, r1, c0.wxxx|add r0, r1.x, r1.y", -4.0),
        ("rcp r0, c0.x|mul r0, r0, c1.w|mul r0, r0, c0.x", 0.0),
    ];
    with_each_kind_of_guard(|gpu| assert_results(gpu, &cases));
}

/// These read no huge constant, so a pixel shader protects only the products that it cannot prove finite.
#[test]
fn zero_times_an_infinity_of_the_shaders_own_making_is_zero() {
    const INFINITY: &str = "exp r1, c2.z";
    let infinities = [
        INFINITY,
        "rcp r1, c2.x|add r1, r1, r1",
        "rsq r1, c2.x|mul r1, r1, c1.y",
        "log r1, c2.x|sub r1, r1, -r1",
        "pow r1, c2.y, c2.z",
        "mul r1, c2.y, c2.y|mul r1, r1, r1|mul r1, r1, c2.y",
        "mul r1, c2.y, c2.y|mul r1, r1, c2.y|dp3 r1, r1, r1",
        "nrm r1, c2.w|mul r1, r1, c2.y|mul r1, r1, c2.y|mul r1, r1, c2.y|mul r1, r1, c2.y",
        "mov r1, c1|exp r1.x, c2.z|mov r1.y, c1.x",
        "def c9, 1, 0, 0, 0|mov_sat r1, c1|sub r1, c9.x, r1|rcp r1, r1.x|add r1, r1, r1",
        "def c9, -2, 0, 0, 0|mov_sat r1, c2.x|pow r1, r1.x, c9.x",
        "def c9, 1, 0, 0, 0|#|min r1, -r1, c9.x",
        "#|sub r1, r1, r1",
        "#|frc r1, r1",
        "#|max r1, r1, c1",
        "#|setp_gt p0, c1, c1|(p0) mov r1, c1",
        "mov r1, c1|if_gt c1.y, c1.x|#|endif",
        "mov r1, c1|if_gt c1.y, c1.x|#|else|mov r1, c1|endif",
        "#|if_gt c1.x, c1.y|mov r1, c1|endif",
        "#|if_gt c1.x, c1.y|mov r1, c1|else|mov r2, r1|mov r1, r2|endif",
        "defi i1, 8, 0, 0, 0|mov r1, c1.x|rep i1|mul r1, r1, c2.y|endrep",
        "defi i1, 1, 0, 0, 0|rep i1|#|break_gt c1.y, c1.x|mov r1, c1|endrep",
    ];
    let mut bodies = Vec::from_iter(infinities.map(|code| format!("{code}|mad r0, r1.x, c2.x, c1.y")));
    bodies.push("defi i1, 2, 0, 0, 0|mov r1, c1|rep i1|mad r0, r1.x, c2.x, c1.y|#|endrep".into());
    let bodies = Vec::from_iter(bodies.iter().map(|body| format!("bind c2, Plain|{}", body.replace('#', INFINITY))));
    with_each_kind_of_guard(|gpu| assert_results(gpu, &Vec::from_iter(bodies.iter().map(|body| (body.as_str(), 2.0)))));
}

#[test]
fn zero_times_an_infinity_from_outside_is_zero() {
    with_each_kind_of_guard(|gpu| {
        let float = gpu.create_texture(TextureKind::Flat, SurfaceFormat::Single, [1; 3], 1, false);
        gpu.write(float, &f32::INFINITY.to_le_bytes());
        let (plain, target) = (gpu.solid_texture(WHITE), gpu.bind_float_target(SIDE, SIDE));
        let mut tiles = Tiles::new();
        // The texel, the constant and the vertex's colour, each times zero, once through a subroutine.
        let pixel = "ps_3_0|bind c0, Value|dcl_color v0|dcl_texcoord v1|dcl_2d s0|mov r1, c0.y|call l0|\
                     mad r0, r1.x, c0.y, c0.z|mad r0, c0.x, c0.y, r0|mad r0, v0.x, c0.y, r0|\
                     texld r1, v1, s0|mad oC0, r1.x, c0.y, r0|ret|label l0|texldl r1, v1, s0|ret";
        let effect = gpu.effect(&one_pass("float4 Value;", PASS_THROUGH, &lines(pixel)));
        for odd in [f32::INFINITY, f32::NAN] {
            for case in [(plain, 1.0, 1.0), (float, 1.0, 1.0), (plain, odd, 1.0), (plain, 1.0, odd)] {
                let (texture, constant, color) = case;
                effect.set("Value", &[constant, 0.0, 2.0, 0.0]);
                gpu.apply(effect);
                gpu.set_texture(0, texture, POINT);
                gpu.draw(quad(tiles.expect([2.0; 4], format!("{case:?}"))).color([color; 4]));
            }
        }
        tiles.check(&gpu.resolved(target));
    });
}

#[test]
fn functions_of_zero_and_of_negative_numbers_are_numbers() {
    let cases = [
        ("pow r0, c0.x, c0.x", 1.0),
        ("pow r0, c0.y, c0.x", 1.0),
        ("pow r0, c0.x, c1.y", 0.0),
        ("pow r0, c0.w, c1.z", 64.0),
        ("rsq r0, c0.w", 0.5),
        ("log r0, c0.w", 2.0),
        ("nrm r0, c0.x", 0.0),
        ("rcp r0, c0.x|sub r0, r0, r0", 0.0),
        ("rsq r0, c0.x|rcp r0, r0.x", 0.0),
        ("log r0, c0.x|exp r0, r0.x", 0.0),
        ("log r0, c0.x|mul r0, r0, c0.x|exp r0, r0.x", 1.0),
        ("mov_sat r0, c0.z", 0.0),
        ("min r0, c0.z, c1.y", 2.0),
        ("max r0, c1.y, c0.z", 2.0),
    ];
    with_each_kind_of_guard(|gpu| assert_results(gpu, &cases));
}

#[test]
fn loops_end_and_addresses_stay_in_range() {
    let cases = [
        ("rep i0|add r0, r0, c1.x|endrep", 255.0),
        ("defi i1, 1000, 0, 0, 0|rep i1|add r0, r0, c1.x|endrep", 255.0),
        ("loop aL, i0|add r0, r0, c1[aL].x|endloop|frc r0, r0", 0.0),
        ("defi i1, 3, 1, 1, 0|loop aL, i1|add r0, r0, c0[aL].y|endloop", 2.0),
    ];
    on_gpu(|gpu| assert_results(gpu, &cases));
}

#[test]
fn deep_loops_share_a_budget() {
    on_gpu(|gpu| {
        let target = gpu.bind_float_target(1, 1);
        let (open, close) = ("rep i0|".repeat(4), "endrep|".repeat(4));
        let pixel = format!("ps_3_0|defi i0, 255, 0, 0, 0|dcl_color v0|{open}add r0, r0, v0|{close}mov oC0, r0");
        crate::use_pair(gpu, PASS_THROUGH, &pixel);
        gpu.draw(quad(target.area()));
        // Some drivers have a smaller budget of their own.
        let turns = gpu.resolved(target).at(0, 0)[0];
        assert!((60_000.0..=MAX_ITERATIONS as f32).contains(&turns), "{turns} turns");
    });
}
