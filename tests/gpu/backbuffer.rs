//! The backbuffer's parameters, and reading it.

use crate::harness::*;

fn applied(gpu: &Gpu) -> (Rect, SurfaceFormat, DepthFormat, i32) {
    let depth = DepthFormat::from_raw(call!(gpu, FNA3D_GetBackbufferDepthFormat)).expect("a depth format");
    (gpu.backbuffer_area(), gpu.backbuffer_format(), depth, call!(gpu, FNA3D_GetBackbufferMultiSampleCount))
}

#[test]
fn the_backbuffer_has_the_depth_format_asked_for() {
    with_and_without("d24s8", |gpu| {
        for &format in DepthFormat::ALL {
            gpu.reset(FNA3D_PresentationParameters { depth_stencil_format: format as i32, ..parameters(3, 1) });
            assert_eq!(applied(gpu), (rect(0, 0, 3, 1), SurfaceFormat::Color, format, 0));
            gpu.clear_some(CLEAR_ALL, BLUE, 0.5, 0);
            gpu.set_depth_stencil(DEPTH);
            gpu.fill_at(rect(0, 0, 1, 1), RED, 0.75);
            // Too near for 16 bits to tell apart.
            gpu.set_depth_stencil(depth_test(CompareFunction::Always));
            gpu.fill_at(rect(1, 0, 1, 1), BLUE, 0.200_002);
            gpu.set_depth_stencil(DEPTH);
            gpu.fill_at(rect(1, 0, 1, 1), RED, 0.200_004);
            gpu.set_depth_stencil(stencil_test(CompareFunction::Never, StencilOperation::Keep, 0));
            gpu.fill(rect(2, 0, 1, 1), RED);

            let hidden = [format != DepthFormat::None, format >= DepthFormat::D24, format == DepthFormat::D24S8];
            let expected = Picture::from_fn(3, 1, |x, _| if hidden[x as usize] { BLUE } else { RED });
            gpu.backbuffer().assert_near(&expected, EXACT, format_args!("{format:?}"));
        }
    });
}

#[test]
fn the_backbuffer_takes_the_next_sample_count_that_exists() {
    on_gpu(|gpu| {
        let most = call!(gpu, FNA3D_GetMaxMultiSampleCount, SurfaceFormat::Color as i32, 64);
        for (asked, allowed) in [(2, [2, 4]), (3, [4, 4]), (4, [4, 4]), (1000, [most, most]), (1, [0, 1])] {
            gpu.reset(FNA3D_PresentationParameters { multi_sample_count: asked, ..parameters(4, 4) });
            let samples = applied(gpu).3;
            assert!(allowed.contains(&samples), "{samples} samples for {asked}");
            gpu.clear(CLEAR);
            gpu.set_blend(FNA3D_BlendState { multi_sample_mask: 1, ..OPAQUE });
            gpu.fill(WHOLE, WHITE);
            gpu.backbuffer().assert_near(&Picture::filled(4, 4, [1.0 / samples.max(1) as f32; 4]), STEP, asked);
        }
    });
}

#[test]
fn the_backbuffer_is_read_in_its_own_format_or_reports_another() {
    use SurfaceFormat::*;
    on_gpu(|gpu| {
        let color = rgba(255, 85, 170, 255);
        for format in
            [Bgr565, Bgra5551, Bgra4444, Rgba1010102, HalfVector4, HdrBlendable, ColorBgra, ColorSrgb, Dxt1, Color]
        {
            for multi_sample_count in [0, 4] {
                gpu.reset(FNA3D_PresentationParameters {
                    back_buffer_format: format as i32,
                    multi_sample_count,
                    ..parameters(5, 3)
                });
                if gpu.can_render(format) {
                    assert_eq!(gpu.backbuffer_format(), format);
                } else {
                    assert!(gpu.can_render(gpu.backbuffer_format()));
                    log::take_warnings();
                }
                gpu.clear(GREEN);
                gpu.fill(rect(1, 1, 3, 1), color);
                let expected = Picture::filled(5, 3, GREEN).with(rect(1, 1, 3, 1), color);
                gpu.backbuffer().assert_near(&expected, 0.02, format_args!("{format:?}, {multi_sample_count} samples"));
            }
        }
    });
}

#[test]
fn any_rectangle_is_read_and_pixels_outside_are_zero() {
    on_gpu(|gpu| {
        for (side, multi_sample_count) in [(8, 0), (12, 4), (6, 0)] {
            gpu.reset(FNA3D_PresentationParameters { multi_sample_count, ..parameters(side, side) });
            let mut drawn = Picture::numbered(side, side, side as usize);
            gpu.show(drawn.area(), gpu.texture_of(&drawn));
            let areas = [
                rect(1, 2, 3, 2),
                rect(-2, -1, 5, 4),
                rect(4, 3, 20, 20),
                rect(-1, -1, 14, 14),
                rect(30, 0, 2, 2),
                drawn.area(),
            ];
            for (step, area) in (0..).zip(areas) {
                let mut expected = Picture::filled(area.w, area.h, CLEAR);
                expected.paste(-area.x, -area.y, &drawn);
                assert_eq!(gpu.read_backbuffer(area), expected.bytes(), "{area:?} of {side}");
                gpu.fill(rect(step, 3, 1, 1), RED);
                drawn.set(step, 3, RED);
            }
        }
    });
}

#[test]
fn the_first_frame_is_read_and_a_longer_array_keeps_its_tail() {
    isolated(|| {
        let gpu = Gpu::with(FNA3D_PresentationParameters { multi_sample_count: 4, ..parameters(8, 8) });
        let mut bytes = [UNWRITTEN; 12];
        gpu.clear(YELLOW);
        call!(gpu, FNA3D_ReadBackbuffer, 3, 3, 1, 1, bytes.as_mut_ptr().cast(), 12);
        assert_eq!(bytes, [bytes_of(YELLOW), [UNWRITTEN; 4], [UNWRITTEN; 4]].as_flattened());
    });
}

#[test]
fn reading_or_resetting_the_backbuffer_leaves_a_bound_target_alone() {
    on_gpu(|gpu| {
        let target = gpu.target(4, 4);
        gpu.clear(GREEN);
        gpu.set_targets(&[target], None);
        gpu.clear(BLUE);
        gpu.backbuffer().assert_all(GREEN);
        call!(gpu, FNA3D_ResetBackbuffer, &mut parameters(9, 9));
        gpu.fill(rect(0, 0, 2, 2), RED);
        gpu.resolved(target).assert_only(rect(0, 0, 2, 2), RED, BLUE);
    });
}
