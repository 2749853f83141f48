//! Direct3D 9's arithmetic and run-time limits, with the answers written out.

use FNA3D::shader::MAX_ITERATIONS;

use crate::harness::*;
use crate::programs::lines;

/// Parameters, so that no compiler can work the answers out beforehand.
const PARAMETERS: &str = "float4 Values[2]; int4 Counts;";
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
        ("rcp r0, c0.x|mul r0, r0, c1.w|mul r0, r0, c0.x", 0.0),
    ];
    on_gpu(|gpu| assert_results(gpu, &cases));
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
    on_gpu(|gpu| assert_results(gpu, &cases));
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
