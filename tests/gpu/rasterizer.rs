//! Rasterizer states, the viewport and the scissor.

use crate::harness::*;

#[test]
fn culling_goes_by_the_winding_as_displayed() {
    on_gpu(|gpu| {
        let draw = || {
            let mut tiles = Tiles::new();
            gpu.clear(BLUE);
            for &mode in CullMode::ALL {
                gpu.set_rasterizer(FNA3D_RasterizerState { cull_mode: mode as i32, ..SOLID });
                for (clockwise, culled_by) in [(true, CullMode::Clockwise), (false, CullMode::CounterClockwise)] {
                    let tile = tiles.expect(
                        if mode == culled_by { BLUE } else { WHITE },
                        format_args!("{mode:?}, clockwise {clockwise}"),
                    );
                    gpu.draw_with(Shader::Colored, quad(tile).clockwise(clockwise));
                }
            }
            tiles
        };
        let (on_backbuffer, target) = (draw(), gpu.target(SIDE, SIDE));
        gpu.set_targets(&[target], None);
        draw().check(&gpu.resolved(target));
        on_backbuffer.check(&gpu.backbuffer());
    });
}

#[test]
fn wireframe_draws_only_edges_or_a_warning_says_not() {
    with_and_without("wireframe", |gpu| {
        gpu.clear(BLUE);
        gpu.set_rasterizer(FNA3D_RasterizerState { fill_mode: FillMode::Wireframe as i32, ..SOLID });
        gpu.fill(rect(4, 4, 24, 24), RED);
        gpu.fill(rect(34, 4, 24, 24), RED);
        gpu.set_rasterizer(SOLID);
        gpu.fill(rect(4, 34, 24, 24), GREEN);

        let picture = gpu.backbuffer();
        assert_eq!(picture.count(GREEN), 24 * 24);
        if gpu.has("wireframe") {
            // Four sides and a diagonal, twice.
            assert!((2 * 5 * 22..=2 * 6 * 25).contains(&picture.count(RED)), "{} pixels", picture.count(RED));
            picture.cropped(rect(7, 7, 6, 6)).assert_all(BLUE);
        } else {
            assert_eq!((picture.count(RED), log::take_warnings().len()), (2 * 24 * 24, 1));
        }
    });
}

#[test]
fn depth_bias_is_a_share_of_the_depth_range_in_every_format() {
    const BIAS: f32 = 0.01;
    with_and_without("d24s8", |gpu| {
        // The state is set once: its scale must follow the depth buffer.
        gpu.set_rasterizer(FNA3D_RasterizerState { depth_bias: -BIAS, ..SOLID });
        gpu.set_depth_stencil(DEPTH);
        let drawn = [DepthFormat::D16, DepthFormat::D24S8, DepthFormat::D16, DepthFormat::D24].map(|format| {
            let (target, mut tiles) = (gpu.target(SIDE, SIDE), Tiles::new());
            gpu.set_targets(&[target], Some(gpu.depth_for(target, format)));
            gpu.clear_some(CLEAR_ALL, BLUE, 0.75, 0);
            // A driver's unit may be twice a fixed-point format's step.
            let is_float = format == DepthFormat::D24S8 && !gpu.has("d24s8");
            for (behind, color) in [(0.9 * BIAS, RED), (if is_float { 1.1 } else { 2.2 } * BIAS, BLUE)] {
                gpu.fill_at(tiles.expect(color, format_args!("{format:?}, {behind} behind")), RED, 0.75 + behind);
            }
            (target, tiles)
        });
        for (target, tiles) in drawn {
            tiles.check(&gpu.resolved(target));
        }
    });
}

#[test]
fn depth_bias_on_float_depth_is_exact_in_the_far_half_and_everywhere_with_its_extension() {
    const BIAS: f32 = 0.01;
    for masked in ["d24s8", "d24s8,depth-bias-control"] {
        Process::new().disable(masked).run(|| {
            let (gpu, mut tiles) = (Gpu::new(), Tiles::new());
            let depths = [0.55, 0.95, 0.3, 0.05];
            gpu.clear(BLUE);
            gpu.set_depth_stencil(DEPTH);
            for depth in &depths[..if gpu.has("depth-bias-control") { 4 } else { 2 }] {
                for (behind, color) in [(0.95 * BIAS, RED), (1.05 * BIAS, GREEN)] {
                    let tile = tiles.expect(color, format_args!("{behind} behind {depth}"));
                    gpu.set_rasterizer(SOLID);
                    gpu.fill_at(tile, GREEN, *depth);
                    gpu.set_rasterizer(FNA3D_RasterizerState { depth_bias: -BIAS, ..SOLID });
                    gpu.fill_at(tile, RED, depth + behind);
                }
            }
            // The bias stays set for a target that has no depth buffer.
            let flat = gpu.target(4, 4);
            gpu.set_targets(&[flat], None);
            gpu.fill(flat.area(), RED);
            gpu.resolved(flat).assert_all(RED);
            tiles.check(&gpu.backbuffer());
        });
    }
}

fn draw_lines(gpu: &Gpu, kind: PrimitiveType, points: &[(f32, f32)]) {
    let vertex = |&(x, y)| Vertex { position: gpu.position(x, y, 0.5), color: WHITE, ..Vertex::default() };
    gpu.use_shader(Shader::Colored);
    gpu.draw_user(kind, &Vec::from_iter(points.iter().map(vertex)), kind.primitives_in(points.len() as u32) as i32);
}

#[test]
fn lines_have_one_pixel_for_each_step_and_outlines_are_closed() {
    // The tests' drivers all have Bresenham lines, so only the mask can take them away.
    Process::new().without_env("FNAVK_DISABLE").run(|| {
        let gpu = Gpu::new();
        let drawn = [(0, 1), (0, 0), (4, 0)].map(|(samples, multi_sample_anti_alias)| {
            gpu.set_rasterizer(FNA3D_RasterizerState { multi_sample_anti_alias, ..SOLID });
            let corners = [(8.5, 8.5), (40.5, 8.5), (40.5, 40.5), (8.5, 40.5), (8.5, 8.5)];
            [(PrimitiveType::LineList, &[(4.5, 4.5), (52.5, 47.5)][..]), (PrimitiveType::LineStrip, &corners)].map(
                |(kind, points)| {
                    let target = gpu.target_in(SurfaceFormat::Color, SIDE, SIDE, samples);
                    gpu.set_targets(&[target], None);
                    gpu.clear(BLACK);
                    draw_lines(&gpu, kind, points);
                    target
                },
            )
        });
        gpu.bind_backbuffer();
        let mut outline =
            Picture::filled(SIDE, SIDE, BLACK).with(rect(8, 8, 33, 33), WHITE).with(rect(9, 9, 31, 31), BLACK);
        // Debian 12's lavapipe leaves out the first pixel of a line that goes straight up.
        if gpu.is_old_lavapipe() {
            outline.set(8, 40, BLACK);
        }
        // SwiftShader leaves out that of a line that goes straight to the left.
        if text_of(&gpu.capabilities().device_name).starts_with("SwiftShader") {
            outline.set(40, 40, BLACK);
        }
        for (case, [slope, square]) in drawn.into_iter().enumerate() {
            let (slope, square) = (gpu.picture(slope), gpu.picture(square));
            assert_eq!((slope.count(WHITE), slope.at(4, 4), slope.at(52, 47)), (48, WHITE, BLACK));
            square.assert_near(&outline, EXACT, format_args!("case {case}"));
        }
        log::allow_warnings("cannot turn MultiSampleAntiAlias off");
    });
}

#[test]
fn slope_bias_moves_a_surface_by_pixels_of_its_slope() {
    on_gpu(|gpu| {
        gpu.clear_some(CLEAR_ALL, BLUE, 0.5, 0);
        gpu.set_depth_stencil(DEPTH);
        gpu.use_shader(Shader::Colored);
        let mut expected = Picture::filled(SIDE, SIDE, BLUE);
        for (y, bias) in (0..).zip([0, 5, -9, 0]) {
            // A ramp from 0.25 to 0.75, which meets the cleared depth in the middle.
            let ramp = gpu.triangles(quad(rect(0, y, SIDE, 1))).map(|mut vertex| {
                vertex.position[2] += vertex.position[0] / 4.0;
                vertex
            });
            gpu.set_rasterizer(FNA3D_RasterizerState { slope_scale_depth_bias: bias as f32, ..SOLID });
            gpu.draw_user(PrimitiveType::TriangleList, &ramp, 2);
            expected = expected.with(rect(0, y, SIDE / 2 - bias, 1), WHITE);
        }
        gpu.backbuffer().assert_is(&expected);
    });
}

#[test]
fn without_multisample_anti_aliasing_edges_are_hard_or_a_warning_says_not() {
    with_and_without("sample-locations", |gpu| {
        let targets = [1, 0, 1, 0].map(|multi_sample_anti_alias| {
            let target = gpu.target_in(SurfaceFormat::Color, 16, 16, 4);
            gpu.set_targets(&[target], Some(gpu.depth_for(target, DepthFormat::D24S8)));
            gpu.clear(BLACK);
            gpu.set_rasterizer(FNA3D_RasterizerState { multi_sample_anti_alias, ..SOLID });
            gpu.use_shader(Shader::Colored);
            gpu.draw_user(PrimitiveType::TriangleList, &gpu.corners(quad(rect(1, 1, 14, 9)))[..3], 1);
            target
        });
        let is_soft = targets.map(|target| {
            let picture = gpu.resolved(target);
            assert!(picture.count(WHITE) > 40);
            picture.count(WHITE) + picture.count(BLACK) < 16 * 16
        });
        let lacking = !gpu.has("sample-locations");
        assert_eq!((is_soft, log::take_warnings().len()), ([true, lacking, true, lacking], usize::from(lacking)));
    });
}

#[test]
fn multisample_anti_aliasing_off_is_silent_on_a_single_sample() {
    with_and_without("sample-locations", |gpu| {
        gpu.set_rasterizer(FNA3D_RasterizerState { multi_sample_anti_alias: 0, ..SOLID });
        gpu.fill(WHOLE, RED);
        gpu.backbuffer().assert_all(RED);
    });
}

#[test]
fn the_scissor_is_cut_to_the_target_and_hides_everything_when_empty() {
    on_gpu(|gpu| {
        let cases = [
            (rect(2, 3, 4, 2), rect(2, 3, 4, 2)),
            (rect(-3, -2, 5, 6), rect(0, 0, 2, 4)),
            (rect(5, 6, 100, 100), rect(5, 6, 3, 2)),
            (rect(1, 1, i32::MAX, i32::MAX), rect(1, 1, 7, 7)),
            (rect(2, 2, 0, 4), Rect::default()),
            (rect(2, 2, 4, 0), Rect::default()),
            (rect(0, 0, 0, 0), Rect::default()),
            (rect(20, 20, 4, 4), Rect::default()),
            (rect(-9, 0, 4, 4), Rect::default()),
        ];
        gpu.set_rasterizer(SCISSORED);
        let targets = cases.map(|(scissor, _)| {
            let target = gpu.target(8, 8);
            gpu.set_targets(&[target], None);
            gpu.clear(BLUE);
            gpu.set_scissor(scissor);
            gpu.fill(target.area(), RED);
            target
        });
        for (target, (scissor, visible)) in targets.into_iter().zip(cases) {
            gpu.resolved(target).assert_near(
                &Picture::filled(8, 8, BLUE).with(visible, RED),
                EXACT,
                format_args!("{scissor:?}"),
            );
        }
    });
}

#[test]
fn the_scissor_and_viewport_outlive_a_change_of_target() {
    on_gpu(|gpu| {
        let (small, scissor) = (gpu.target(8, 8), rect(4, 4, 30, 20));
        gpu.clear(BLUE);
        gpu.set_targets(&[small], None);
        gpu.clear(BLUE);
        gpu.set_rasterizer(SCISSORED);
        gpu.set_scissor(scissor);
        gpu.set_viewport(WHOLE);
        gpu.fill(WHOLE, RED);
        call!(gpu, FNA3D_SetRenderTargets, std::ptr::null_mut(), 0, std::ptr::null_mut(), 0, 0);
        gpu.fill(WHOLE, GREEN);
        gpu.backbuffer().assert_only(scissor, GREEN, BLUE);
        gpu.picture(small).assert_only(scissor, RED, BLUE);
    });
}

#[test]
fn each_draw_keeps_the_viewport_and_scissor_of_its_moment() {
    on_gpu(|gpu| {
        let mut expected = Picture::filled(SIDE, SIDE, BLACK);
        // The same vertices every time, so that only the state tells the draws apart.
        let whole = gpu.vertices(&gpu.triangles(quad(WHOLE)));
        gpu.clear(BLACK);
        gpu.use_shader(Shader::Colored);
        let mut draw = |visible| {
            gpu.draw_stored(whole, 0, 1);
            expected = expected.clone().with(visible, WHITE);
        };
        gpu.set_scissor(rect(0, 0, 1, 1));
        for viewport in
            [rect(2, 2, 5, 3), rect(12, 2, 5, 3), rect(12, 8, 5, 3), rect(60, 58, 20, 20), rect(-4, 50, 8, 4)]
        {
            gpu.set_viewport(viewport);
            draw(viewport);
        }
        gpu.set_viewport(rect(20, 20, 20, 20));
        gpu.set_rasterizer(SCISSORED);
        for (scissor, visible) in [(rect(22, 22, 3, 4), rect(22, 22, 3, 4)), (rect(35, 10, 20, 15), rect(35, 20, 5, 5))]
        {
            gpu.set_scissor(scissor);
            draw(visible);
        }
        gpu.set_rasterizer(SOLID);
        gpu.set_viewport(rect(50, 30, 4, 4));
        draw(rect(50, 30, 4, 4));
        gpu.backbuffer().assert_is(&expected);
    });
}

#[test]
fn an_empty_viewport_draws_nothing() {
    on_gpu(|gpu| {
        let whole = gpu.vertices(&gpu.triangles(quad(WHOLE)));
        gpu.clear(BLUE);
        gpu.use_shader(Shader::Colored);
        for viewport in [rect(4, 4, 0, 8), rect(4, 4, 8, 0), rect(20, 20, 2, 2)] {
            gpu.set_viewport(viewport);
            gpu.draw_stored(whole, 0, 1);
        }
        gpu.backbuffer().assert_only(rect(20, 20, 2, 2), WHITE, BLUE);
    });
}

#[test]
fn all_state_survives_new_passes_submissions_and_frames() {
    on_gpu(|gpu| {
        let (texture, other) = (gpu.solid_texture(WHITE), gpu.texture(1, 1));
        let whole = gpu.vertices(&gpu.triangles(quad(WHOLE)));
        let blend_factor = FNA3D_Color { r: 10, g: 20, b: 30, a: 40 };
        gpu.clear_some(CLEAR_ALL, CLEAR, 1.0, 5);
        gpu.set_blend(FNA3D_BlendState { blend_factor, ..blending(Blend::BlendFactor, Blend::One) });
        gpu.set_depth_stencil(stencil_test(CompareFunction::Equal, StencilOperation::Keep, 5));
        gpu.set_rasterizer(SCISSORED);
        gpu.set_scissor(rect(0, 0, 20, 30));
        gpu.set_viewport(rect(10, 10, 40, 40));
        gpu.set_texture(0, texture, POINT);
        gpu.use_shader(Shader::Textured);
        gpu.draw_stored(whole, 0, 1);
        let interruptions: [&dyn Fn(); 5] =
            [&|| gpu.swap(), &|| gpu.finish(), &|| gpu.write_color(texture, WHITE), &|| drop(gpu.read(other)), &|| {
                gpu.clear_some(CLEAR_DEPTH, CLEAR, 1.0, 0)
            }];
        for interrupt in interruptions {
            interrupt();
            gpu.draw_primitives(PrimitiveType::TriangleList, 0, 2);
        }
        gpu.backbuffer().assert_only(rect(10, 10, 10, 20), rgba(60, 120, 180, 240), CLEAR);
    });
}
