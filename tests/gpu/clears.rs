//! Clears: their order, their aspects and their cost.

use crate::harness::*;

#[test]
fn a_clear_touches_only_the_aspects_that_it_names() {
    on_gpu(|gpu| {
        // A clear before a pass and a clear inside one take different paths.
        let cases = (0..8).flat_map(|aspects| [(aspects, false), (aspects, true)]);
        let targets = Vec::from_iter(cases.clone().map(|(aspects, inside_pass)| {
            let target = gpu.target(2, 1);
            let depth = Some(gpu.depth_for(target, DepthFormat::D24S8));
            gpu.set_targets(&[target], depth);
            gpu.clear_some(CLEAR_ALL, rgba(10, 0, 0, 0), 0.25, 3);
            gpu.fill(target.area(), rgba(10, 0, 0, 0));
            if !inside_pass {
                gpu.bind_backbuffer();
                gpu.fill(WHOLE, BLACK);
                gpu.set_targets(&[target], depth);
            }
            gpu.clear_some(aspects, rgba(20, 0, 0, 0), 0.75, 0x1C4);
            gpu.set_blend(ADDITIVE);
            gpu.set_depth_stencil(DEPTH);
            gpu.fill_at(target.area(), rgba(0, 0, 255, 0), 0.5);
            gpu.reveal_stencil(target.area());
            target
        }));
        for (target, (aspects, inside_pass)) in targets.into_iter().zip(cases) {
            let choose = |aspect, cleared, kept| if aspects & aspect != 0 { cleared } else { kept };
            let color =
                rgba(choose(CLEAR_COLOR, 20, 10), choose(CLEAR_STENCIL, 0xC4, 3), choose(CLEAR_DEPTH, 255, 0), 0);
            let what = format_args!("aspects {aspects}, inside a pass: {inside_pass}");
            gpu.resolved(target).assert_near(&Picture::filled(2, 1, color), EXACT, what);
        }
    });
}

#[test]
fn the_viewport_scissor_and_masks_do_not_limit_a_clear() {
    on_gpu(|gpu| {
        gpu.clear_some(CLEAR_ALL, RED, 0.0, 0xFF);
        gpu.set_rasterizer(SCISSORED);
        gpu.set_scissor(rect(2, 2, 2, 2));
        gpu.set_viewport_and_depth(rect(1, 1, 8, 8), [0.0, 0.1]);
        gpu.set_blend(FNA3D_BlendState { color_write_enable: 0, multi_sample_mask: 0, ..OPAQUE });
        gpu.set_depth_stencil(FNA3D_DepthStencilState { stencil_enable: 1, stencil_write_mask: 0, ..NO_DEPTH });
        gpu.fill(WHOLE, WHITE);
        gpu.clear_some(CLEAR_ALL, rgba(9, 0, 0, 0), 1.0, 0x42);

        gpu.cover(WHOLE);
        gpu.set_blend(ADDITIVE);
        gpu.set_depth_stencil(DEPTH);
        gpu.fill(WHOLE, BLUE);
        gpu.reveal_stencil(WHOLE);
        gpu.backbuffer().assert_all(rgba(9, 0x42, 255, 255));
    });
}

#[test]
fn a_clear_reaches_every_bound_target_with_or_without_draws() {
    on_gpu(|gpu| {
        let groups = [(0, false), (0, true), (4, false), (4, true)].map(|(samples, after_draw)| {
            let targets = [(); 4].map(|()| gpu.target_in(SurfaceFormat::Color, 4, 4, samples));
            gpu.set_targets(&targets, None);
            gpu.clear(RED);
            if after_draw {
                gpu.draw_with(Shader::FourTargets, quad(rect(0, 0, 4, 4)));
            }
            gpu.clear(GREEN);
            targets
        });
        for target in groups.into_iter().flatten() {
            gpu.resolved(target).assert_all(GREEN);
        }
    });
}

#[test]
fn a_clear_keeps_its_place_among_reads_of_the_target() {
    on_gpu(|gpu| {
        let (target, mut tiles) = (gpu.target(4, 4), Tiles::new());
        for number in 0..6 {
            gpu.set_targets(&[target], None);
            gpu.clear(numbered(number));
            if number == 3 {
                gpu.write_color(target, YELLOW);
            }
            gpu.bind_backbuffer();
            gpu.show(tiles.expect(if number == 3 { YELLOW } else { numbered(number) }, number), target.texture);
        }
        gpu.set_targets(&[target], None);
        gpu.write_color(target, RED);
        gpu.clear(BLUE);
        gpu.resolved(target).assert_all(BLUE);

        // After a read, the clear is the first that the library's new recording knows of the target.
        gpu.set_targets(&[target], None);
        gpu.clear(GREEN);
        gpu.write_color(target.texture.level(0).area(rect(0, 0, 1, 1)), RED);
        gpu.resolved(target).assert_only(rect(0, 0, 1, 1), RED, GREEN);
        tiles.check(&gpu.backbuffer());
    });
}

#[test]
fn a_shared_depth_buffer_is_cleared_without_a_draw() {
    on_gpu(|gpu| {
        let (first, second) = (gpu.target(4, 4), gpu.target(4, 4));
        let depth = Some(gpu.depth_for(first, DepthFormat::D24S8));
        gpu.set_targets(&[second], depth);
        gpu.clear_some(CLEAR_ALL, CLEAR, 1.0, 1);
        gpu.set_targets(&[first], depth);
        gpu.clear_some(CLEAR_DEPTH | CLEAR_STENCIL, RED, 0.25, 77);
        gpu.set_targets(&[second], depth);
        gpu.set_depth_stencil(DEPTH);
        gpu.fill_at(second.area(), RED, 0.5);
        gpu.reveal_stencil(second.area());
        gpu.resolved(second).assert_all(rgba(0, 77, 0, 0));
    });
}

#[test]
fn a_depth_clear_that_no_draw_needed_reaches_later_frames_and_smaller_targets() {
    on_gpu(|gpu| {
        let (large, small) = (gpu.target(8, 8), gpu.target(4, 4));
        let depth = Some(gpu.depth_for(large, DepthFormat::D24S8));
        gpu.set_targets(&[large], depth);
        gpu.clear_some(CLEAR_ALL, BLUE, 0.25, 0);
        gpu.fill(large.area(), BLUE);
        gpu.swap();
        gpu.set_targets(&[small], depth);
        gpu.clear_some(CLEAR_ALL, RED, 0.75, 0);
        gpu.swap();
        gpu.set_targets(&[large], depth);
        gpu.set_depth_stencil(DEPTH);
        gpu.fill_at(large.area(), GREEN, 0.5);
        gpu.resolved(large).assert_only(small.area(), GREEN, BLUE);
    });
}

#[test]
fn a_missing_aspect_is_skipped() {
    on_gpu(|gpu| {
        let targets = [None, Some(DepthFormat::D16), Some(DepthFormat::D24)].map(|format| {
            let target = gpu.target(4, 4);
            gpu.set_targets(&[target], format.map(|format| gpu.depth_for(target, format)));
            gpu.clear(RED);
            gpu.fill(target.area(), GREEN);
            gpu.clear(BLUE);
            gpu.fill(rect(0, 0, 1, 1), GREEN);
            gpu.clear_some(CLEAR_STENCIL, RED, 0.0, 1);
            target
        });
        for target in targets {
            gpu.resolved(target).assert_only(rect(0, 0, 1, 1), GREEN, BLUE);
        }
    });
}

#[test]
fn a_clear_is_not_clamped_on_a_float_target() {
    on_gpu(|gpu| {
        let (target, color) = (gpu.bind_float_target(2, 2), [-3.0, 1000.5, 0.25, 2.0]);
        gpu.clear(color);
        gpu.resolved(target).assert_all(color);
    });
}

#[test]
fn clears_before_the_first_draw_cost_no_command() {
    on_layered_gpu(|gpu, layer| {
        let target = gpu.target(8, 8);
        let depth = gpu.depth_for(target, DepthFormat::D24S8);
        let frame = || {
            gpu.set_targets(&[target], Some(depth));
            gpu.clear_some(CLEAR_ALL, RED, 0.0, 1);
            gpu.clear_some(CLEAR_COLOR, CLEAR, 0.1, 2);
            gpu.clear_some(CLEAR_DEPTH, BLUE, 1.0, 3);
            gpu.clear_some(CLEAR_STENCIL, GREEN, 0.2, 4);
            gpu.set_depth_stencil(DEPTH);
            gpu.fill(rect(0, 0, 2, 2), BLUE);
            gpu.reveal_stencil(target.area());
            gpu.resolved(target)
        };
        frame();
        layer.reset_calls();
        frame().assert_only(rect(0, 0, 2, 2), rgba(0, 4, 255, 255), rgba(0, 4, 0, 0));
        assert_eq!((layer.calls("vkCmdClear*"), layer.calls("vkCmdBeginRender*")), (0, 1));
    });
}
