//! What a pixel shader knows of its pixel, and what it writes besides one colour.

use crate::harness::*;
use crate::programs::lines;
use crate::use_pair;

#[test]
fn positions_are_pixel_centres_and_clockwise_is_the_front() {
    on_gpu(|gpu| {
        let pixel = "ps_3_0|dcl vPos.xy|dcl vFace|def c0, 0.015625, 0.25, 0.5, 0|mul oC0.xy, vPos, c0.x|\
                     mad oC0.zw, vFace, c0.y, c0.z";
        use_pair(gpu, PASS_THROUGH, pixel);
        let draw = || {
            gpu.draw(quad(rect(0, 0, SIDE, 32)));
            gpu.draw(quad(rect(0, 32, SIDE, 32)).clockwise(false));
        };
        draw();
        let target = gpu.bind_float_target(SIDE, SIDE);
        draw();
        let expected = Picture::from_fn(SIDE, SIDE, |x, y| {
            let face = if y < 32 { 0.75 } else { 0.25 };
            [(x as f32 + 0.5) / 64.0, (y as f32 + 0.5) / 64.0, face, face]
        });
        gpu.resolved(target).assert_is(&expected);
        gpu.backbuffer().assert_near(&expected, STEP, "the backbuffer");
    });
}

#[test]
fn edges_have_no_half_pixel_shift_and_depth_is_clipped_to_0_and_w() {
    on_gpu(|gpu| {
        gpu.clear(BLUE);
        gpu.use_shader(Shader::Colored);
        let corner = |x, y, depth| Vertex {
            position: gpu.position(x, y, depth).map(|lane| lane * 2.0),
            color: RED,
            coordinate: CLEAR,
        };
        // Depth passes 0 at x = 16 and 1 at x = 48.
        let corners = [corner(0.0, 2.4, -0.5), corner(64.0, 2.4, 1.5), corner(0.0, 5.6, -0.5), corner(64.0, 5.6, 1.5)];
        gpu.draw_user(PrimitiveType::TriangleStrip, &corners, 2);
        gpu.backbuffer().assert_only(rect(16, 2, 32, 4), RED, BLUE);
    });
}

#[test]
fn every_kind_of_depth_output_is_tested_against() {
    let vertex = "vs_1_1|dcl_position v0|dcl_color v1|dcl_texcoord v2|mov oPos, v0|mov oT0, v2|mov oT1, v1|mov oT2, v2";
    let matrix = "ps_1_3|texcoord t0|texm3x2pad t1, t0|texm3x2depth t2, t0|mov r0, t0";
    let register = "ps_1_4|texcrd r5.rgb, t0|phase|texdepth r5|mov r0, c0";
    let output = "ps_2_0|dcl t0|mov oC0, t0|mov oDepth, t0.z";
    let cases = [
        (output, [0.0, 0.0, 0.25, 0.0], 0.25),
        (output, [0.0, 0.0, 7.0, 0.0], 1.0),
        (register, [0.375, 0.5, 0.0, 0.0], 0.75),
        (register, [-0.375, 0.0, 0.0, 0.0], 1.0),
        // (0.125, 0, 0) . (0.5, 0.5, 0) over (0.5, 0.5, 0) . (0.5, 0.5, 0).
        (matrix, [0.5, 0.5, 0.0, 0.0], 0.125),
        (matrix, [0.0; 4], 1.0),
    ];
    on_gpu(|gpu| {
        gpu.clear_some(CLEAR_ALL, BLUE, 0.0, 0);
        let mut tiles = Tiles::new();
        for (pixel, coordinate, depth) in cases {
            for (probe, color) in [(depth - 0.01, GREEN), (f32::min(depth + 0.01, 1.0), RED)] {
                let area = tiles.expect(color, format!("{pixel} of {coordinate:?} against {probe}"));
                gpu.set_depth_stencil(depth_test(CompareFunction::Always));
                use_pair(gpu, vertex, pixel);
                gpu.draw(quad(area).at(coordinate).color([0.125, 0.0, 0.0, 0.0]));
                gpu.set_depth_stencil(NO_DEPTH);
                gpu.fill(area, RED);
                gpu.set_depth_stencil(depth_test(CompareFunction::Less));
                gpu.fill_at(area, GREEN, probe);
            }
        }
        tiles.check(&gpu.backbuffer());
    });
}

#[test]
fn a_shader_writes_only_the_targets_that_it_names_and_that_are_bound() {
    on_gpu(|gpu| {
        let targets = [SurfaceFormat::Color, SurfaceFormat::Color, SurfaceFormat::Alpha8]
            .map(|format| gpu.target_in(format, 2, 2, 0));
        let color = rgba(10, 20, 30, 40);
        gpu.set_targets(&targets, None);
        gpu.clear(BLUE);
        use_pair(gpu, PASS_THROUGH, "ps_2_0|dcl v0|mov oC0, v0|mov oC2, v0.wxyz|mov oC3, v0");
        gpu.draw(quad(targets[0].area()).color(color));
        gpu.bind_backbuffer();
        for (target, expected) in targets.into_iter().zip([color, BLUE, rgba(0, 0, 0, 30)]) {
            gpu.picture(target).assert_all(expected);
        }
    });
}

#[test]
fn a_killed_pixel_leaves_colour_and_depth_alone() {
    on_gpu(|gpu| {
        gpu.clear(BLUE);
        gpu.set_depth_stencil(DEPTH);
        use_pair(gpu, PASS_THROUGH, "ps_2_0|dcl v0|dcl t0|texkill t0|mov oC0, v0");
        gpu.draw(quad(WHOLE).color(RED).depth(0.25).mapped([-5.0, -9.0], [59.0, 55.0]));
        gpu.fill_at(WHOLE, GREEN, 0.5);
        gpu.backbuffer().assert_only(rect(5, 9, 59, 55), RED, GREEN);
    });
}

#[test]
fn texkill_tests_w_from_model_2_on() {
    let vertex = "vs_2_0|dcl_position v0|dcl_color v1|dcl_texcoord v2|mov oPos, v0|mov oD0, v1|mov oT0, v2";
    let cases = [
        ("ps_1_1|texkill t0|mov r0, v0", RED),
        ("ps_1_4|texkill t0|mov r0, v0", RED),
        ("ps_2_0|dcl v0|dcl t0|texkill t0|mov oC0, v0", BLUE),
        ("ps_2_0|dcl v0|dcl t0|texkill t0.xyz|mov oC0, v0", RED),
        ("ps_3_0|dcl_color v0|dcl_texcoord v1|mov r0, v1|texkill r0|mov oC0, v0", BLUE),
    ];
    on_gpu(|gpu| {
        gpu.clear(BLUE);
        let mut tiles = Tiles::new();
        for (pixel, color) in cases {
            use_pair(gpu, vertex, pixel);
            gpu.draw(quad(tiles.expect(color, pixel)).color(RED).at([1.0, 1.0, 1.0, -1.0]));
        }
        tiles.check(&gpu.backbuffer());
    });
}

#[test]
fn only_model_1_clamps_its_constants() {
    let clamped = [0.25, -0.25, 0.125, 0.25];
    let sources = ["bind c0, Big", "def c0, 3, -3, 0.5, 1", "preshader {|bind c0, Big|mov oc0, c0|}"];
    let models =
        [("ps_1_1", "", clamped), ("ps_1_4", "", clamped), ("ps_2_0", "mov oC0, r0", [0.75, -0.75, 0.125, 0.25])];
    on_gpu(|gpu| {
        let target = gpu.bind_float_target(SIDE, SIDE);
        let mut tiles = Tiles::new();
        for (model, tail, color) in models {
            for source in sources {
                let pixel = lines(&format!("{model}|{source}|def c1, 0.25, 0.25, 0.25, 0.25|mul r0, c0, c1|{tail}"));
                gpu.apply(gpu.effect(&one_pass("float4 Big = { 3, -3, 0.5, 1 };", PASS_THROUGH, &pixel)));
                gpu.draw(quad(tiles.expect(color, &pixel)));
            }
        }
        tiles.check(&gpu.resolved(target));
    });
}

#[test]
fn colours_are_sampled_at_the_centroid_in_every_model() {
    // The colour falls to 0 at the quad's left edge, which lies right of the centre of column 8. A shader draws green where its
    // input is at least 0, and red where it has been extrapolated.
    let vertex = "vs_2_0|dcl_position v0|dcl_color v1|mov oPos, v0|mov oD0, v1|mov oD1, v1|mov oT0, v1";
    let cases = [
        ("ps_1_2|cmp r0, v0.a, c0, c1", false),
        ("ps_1_4|cmp r0, v1.a, c0, c1", false),
        ("ps_2_0|dcl v1|cmp r0, v1.w, c0, c1|mov oC0, r0", false),
        ("ps_3_0|dcl_color v0|cmp oC0, v0.w, c0, c1", false),
        ("ps_3_0|dcl_color1 v3|cmp oC0, v3.w, c0, c1", false),
        ("ps_3_0|dcl_texcoord v0|cmp oC0, v0.w, c0, c1", true),
    ];
    on_gpu(|gpu| {
        let target = gpu.target_in(SurfaceFormat::Color, 16, 16, 4);
        gpu.set_targets(&[target], None);
        gpu.clear(BLACK);
        for (row, (pixel, _)) in (0u8..).zip(cases) {
            use_pair(gpu, vertex, &pixel.replacen('|', "|def c0, 0, 1, 0, 1|def c1, 1, 0, 0, 1|", 1));
            let corners = [(8.55, 0, 0.0), (12.0, 0, 1.0), (8.55, 2, 0.0), (12.0, 2, 1.0)].map(|(x, y, level)| {
                Vertex { position: gpu.position(x, f32::from(2 * row + y), 0.5), color: [level; 4], coordinate: CLEAR }
            });
            gpu.draw_user(PrimitiveType::TriangleStrip, &corners, 2);
        }
        let picture = gpu.resolved(target);
        for (row, (pixel, is_extrapolated)) in (0..).zip(cases) {
            let [red, green, ..] = picture.at(8, 2 * row);
            assert_eq!((red > 0.0, green > 0.0), (is_extrapolated, !is_extrapolated), "{pixel}");
        }
    });
}
