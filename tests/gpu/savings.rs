//! Counts the passes, copies and shaded pixels that each optimisation saves, on a frame that invites it.

use crate::harness::*;

const SIZE: i32 = 256;
const AREA: Rect = rect(0, 0, SIZE, SIZE);
const PIXELS: u64 = (SIZE * SIZE) as u64;

#[derive(Debug, Default, PartialEq)]
struct Work {
    passes: u64,
    draws: u64,
    /// Clears that are commands of their own.
    clears: u64,
    images_created: u64,
    pixels: u64,
    /// By load operations.
    cleared_pixels: u64,
}

/// What a frame costs with one optimisation and without it. The picture is the same.
fn work_with_and_without(name: &str, frame: impl Fn(&Gpu, SpriteBatch)) -> [Work; 2] {
    let layer = install_layer();
    let [(with, picture), (without, expected)] = ["", name].map(|disabled| {
        let gpu = Gpu::without(disabled, parameters(SIZE, SIZE));
        let batch = SpriteBatch::new(&gpu);
        gpu.clear(BLACK);
        gpu.finish();
        layer.reset_calls();
        layer.take_cleared_pixels();
        frame(&gpu, batch);
        let picture = gpu.backbuffer();
        let work = Work {
            passes: layer.calls("vkCmdBeginRender*"),
            draws: layer.calls("vkCmdDraw*"),
            clears: layer.calls("vkCmdClear*"),
            images_created: layer.calls("vkCreateImage"),
            pixels: layer.take_scissored_pixels(),
            cleared_pixels: layer.take_cleared_pixels(),
        };
        (work, picture)
    });
    picture.assert_is(&expected);
    [with, without]
}

/// Opaque from the line `top` down, and empty above it.
fn hills(gpu: &Gpu, top: i32, color: Color) -> Texture {
    gpu.texture_of(&Picture::filled(SIZE, SIZE, CLEAR).with(rect(0, top, SIZE, SIZE - top), color))
}

#[test]
fn cull_overdraw_shades_stacked_layers_about_once() {
    isolated(|| {
        let [with, without] = work_with_and_without("cull-overdraw", |gpu, batch| {
            gpu.set_blend(PREMULTIPLIED);
            for (top, color) in [(0, YELLOW), (0, BLUE), (64, RED), (160, GREEN)] {
                batch.fill(hills(gpu, top, color));
            }
        });
        // Each of the two edges is shaded twice, as far as a filter could reach from it.
        assert_eq!([with.pixels, without.pixels], [PIXELS + 2 * 4 * SIZE as u64, 4 * PIXELS]);
    });
}

#[test]
fn cull_overdraw_leaves_out_the_margins_that_sprites_left_in_a_target() {
    isolated(|| {
        let [with, without] = work_with_and_without("cull-overdraw", |gpu, batch| {
            let (layer, tile) = (gpu.target(SIZE, SIZE), gpu.solid_texture(RED));
            gpu.set_targets(&[layer], None);
            gpu.clear(CLEAR);
            gpu.set_blend(PREMULTIPLIED);
            batch.draw(tile, POINT, &[sprite(rect(0, 200, 16, 16)), sprite(rect(240, 240, 16, 16))]);
            gpu.bind_backbuffer();
            batch.fill(layer.texture);
        });
        // The tiles' draw counts for its whole scissor. The layer's starts a few lines above them.
        assert_eq!([with.pixels, without.pixels], [PIXELS + (56 + 5) * SIZE as u64, 2 * PIXELS]);
    });
}

#[test]
fn skip_blending_draws_the_opaque_part_of_a_sprite_by_itself() {
    isolated(|| {
        let [with, without] = work_with_and_without("skip-blending", |gpu, batch| {
            gpu.set_blend(PREMULTIPLIED);
            batch.fill(hills(gpu, 64, RED));
        });
        assert_eq!(
            [(with.draws, with.pixels), (without.draws, without.pixels)],
            [2, 1].map(|draws| (draws, 194 * 256))
        );
    });
}

#[test]
fn cull_overdraw_leaves_out_what_a_stretched_texel_hides() {
    isolated(|| {
        let [with, without] = work_with_and_without("cull-overdraw", |gpu, batch| {
            gpu.set_blend(PREMULTIPLIED);
            batch.fill(hills(gpu, 0, RED));
            batch.fill(gpu.solid_texture(BLUE));
        });
        assert_eq!([with.pixels, without.pixels], [PIXELS, 2 * PIXELS]);
    });
}

#[test]
fn skip_covered_clears_leaves_out_what_a_full_screen_quad_overwrites() {
    isolated(|| {
        let [with, without] = work_with_and_without("skip-covered-clears", |gpu, _| {
            let targets = [(); 2].map(|()| gpu.target_in(SurfaceFormat::HalfVector4, SIZE, SIZE, 0));
            gpu.set_targets(&targets, None);
            gpu.clear(BLUE);
            gpu.draw_with(Shader::FourTargets, quad(AREA).color(RED));
            gpu.bind_backbuffer();
            gpu.clear(BLUE);
            gpu.show(AREA, targets[1].texture);
            gpu.set_depth_stencil(depth_test(CompareFunction::Always));
            gpu.set_blend(ADDITIVE);
            gpu.fill(AREA, GREEN);
        });
        assert_eq!([with.cleared_pixels, without.cleared_pixels], [0, 4 * PIXELS]);
    });
}

#[test]
fn defer_depth_clears_leaves_out_whichever_of_depth_and_stencil_is_not_tested() {
    isolated(|| {
        for test in [DEPTH, stencil_test(CompareFunction::Equal, StencilOperation::Keep, 0)] {
            let [with, without] = work_with_and_without("defer-depth-clears", |gpu, _| {
                gpu.clear(BLUE);
                gpu.set_depth_stencil(test);
                gpu.fill(rect(1, 1, 9, 9), RED);
            });
            assert_eq!([with.cleared_pixels, without.cleared_pixels], [2 * PIXELS, 3 * PIXELS]);
        }
    });
}

#[test]
fn skip_depth_tests_needs_no_clear_for_particles_in_an_empty_scene() {
    isolated(|| {
        let [with, without] = work_with_and_without("skip-depth-tests", |gpu, _| {
            gpu.clear(BLUE);
            gpu.set_depth_stencil(FNA3D_DepthStencilState { depth_buffer_write_enable: 0, ..DEPTH });
            gpu.fill_at(rect(1, 1, 9, 9), RED, 1.0);
        });
        assert_eq!([with.cleared_pixels, without.cleared_pixels], [PIXELS, 2 * PIXELS]);
    });
}

#[test]
fn drop_dead_passes_leaves_out_a_target_that_is_cleared_unseen() {
    isolated(|| {
        let [with, without] = work_with_and_without("drop-dead-passes", |gpu, batch| {
            let [first, second] = [(); 2].map(|()| gpu.target(SIZE, SIZE));
            for (target, color) in [(first, RED), (second, GREEN), (first, BLUE)] {
                gpu.set_targets(&[target], None);
                gpu.clear(color);
                gpu.fill(rect(1, 1, 9, 9), WHITE);
            }
            gpu.bind_backbuffer();
            batch.fill(first.texture);
        });
        assert_eq!([(with.passes, with.draws), (without.passes, without.draws)], [(3, 3), (4, 4)]);
    });
}

#[test]
fn hoist_uploads_keeps_a_pass_whole() {
    isolated(|| {
        let [with, without] = work_with_and_without("hoist-uploads", |gpu, _| {
            (0..8).for_each(|at| gpu.show(rect(at, 0, 1, 1), gpu.solid_texture(numbered(at as usize))));
        });
        assert_eq!([with.passes, without.passes], [1, 8]);
    });
}

#[test]
fn join_passes_makes_one_pass_of_draws_that_an_upload_parted() {
    isolated(|| {
        let [with, without] = work_with_and_without("join-passes", |gpu, _| {
            (0..4).for_each(|at| gpu.show(rect(at, 0, 1, 1), gpu.solid_texture(RED)));
        });
        assert_eq!([with.passes, without.passes], [1, 4]);
    });
}

#[test]
fn fold_clears_and_defer_zeroing_leave_no_clear_command() {
    for name in ["fold-clears", "defer-zeroing"] {
        isolated(|| {
            let [with, without] = work_with_and_without(name, |gpu, batch| {
                let texture = hills(gpu, 64, RED);
                gpu.clear_some(CLEAR_COLOR, BLUE, 0.0, 0);
                gpu.set_blend(ADDITIVE);
                batch.fill(texture);
            });
            assert_eq!([with.clears, without.clears], [0, 1], "{name}");
        });
    }
}

#[test]
fn defer_clears_saves_the_pass_of_a_clear() {
    isolated(|| {
        // Such a pass is dead too.
        let [with, without] = work_with_and_without("defer-clears,drop-dead-passes", |gpu, _| {
            let target = gpu.target(SIZE, SIZE);
            gpu.clear(BLUE);
            gpu.set_targets(&[target], None);
            gpu.fill(AREA, RED);
            gpu.bind_backbuffer();
            gpu.show(rect(1, 1, 9, 9), target.texture);
        });
        assert_eq!([with.passes, without.passes], [2, 3]);
    });
}

#[test]
fn merge_draws_makes_one_draw_of_adjacent_quads() {
    isolated(|| {
        let [with, without] = work_with_and_without("merge-draws", |gpu, _| {
            let quads = gpu.vertices(&Vec::from_iter((0..8).map(|at| gpu.triangles(quad(rect(at, at, 1, 1))))));
            gpu.use_shader(Shader::Colored);
            gpu.bind_vertices(&[quads.standard_binding()], 0);
            (0..8).for_each(|at| gpu.draw_primitives(PrimitiveType::TriangleList, 6 * at, 2));
        });
        assert_eq!([with.draws, without.draws], [1, 8]);
    });
}

#[test]
fn submit_early_gives_the_gpu_work_before_a_read_only_while_every_frame_has_one() {
    isolated(|| {
        let [with, without] = ["", "submit-early"].map(|disabled| {
            let gpu = Gpu::without(disabled, parameters(SIZE, SIZE));
            let (target, textures) = (gpu.target(SIZE, SIZE), [RED, GREEN].map(|color| gpu.solid_texture(color)));
            let draw =
                |count: i32| (0..count).for_each(|at| gpu.show(rect(at % SIZE, 0, 1, 1), textures[at as usize % 2]));
            let count_submissions = |is_read: bool| {
                let before = gpu.counters().submissions;
                gpu.set_targets(&[target], None);
                draw(40);
                gpu.bind_backbuffer();
                draw(800);
                if is_read {
                    assert_eq!(gpu.read_backbuffer(rect(0, 0, 2, 1)), [bytes_of(RED), bytes_of(GREEN)].concat());
                }
                gpu.swap();
                // Unlike a read, this waits for the worker and leaves no trace in the frame.
                gpu.pixel_count(gpu.measure(gpu.query(), || draw(1)));
                gpu.counters().submissions - before
            };
            [true, true, true, false, true].map(count_submissions)
        });
        // One more at the change of targets, and one within the long pass.
        assert_eq!([with, without], [[3, 3, 5, 4, 3], [3, 3, 3, 2, 3]]);
    });
}

#[test]
fn split_reads_fetches_a_large_region_in_bands_with_the_same_bytes() {
    on_layered_gpu(|gpu, layer| {
        // Neither has a height that the bands divide, and the second has rows of an odd length.
        let parts = [(SurfaceFormat::Color, [1000, 811], 4), (SurfaceFormat::Alpha8, [2047, 803], 2)];
        for (format, [width, height], bands) in parts {
            let texture = gpu.create_texture(TextureKind::Flat, format, [width + 3, height + 5, 1], 1, false);
            let part = texture.level(0).area(rect(3, 5, width, height));
            let mut bytes = vec![0; part.length()];
            fastrand::Rng::with_seed(1).fill(&mut bytes);
            gpu.write(part, &bytes);
            layer.reset_calls();
            layer.slow_down(std::time::Duration::from_millis(20));
            assert!(gpu.read(part) == bytes, "{format:?}");
            assert_eq!(["vkCmdCopyImageToBuffer", "vkQueueSubmit"].map(|calls| layer.calls(calls)), [bands; 2]);
        }
    });
}

#[test]
fn textures_that_come_and_go_share_images_and_start_empty() {
    isolated(|| {
        let [work, _] = work_with_and_without("optimisations", |gpu, _| {
            for frame in 0..20 {
                let texture = gpu.texture(2, 1);
                gpu.write_color(texture.level(0).area(rect(frame % 2, 0, 1, 1)), numbered(frame as usize));
                gpu.show(rect(0, frame, 2, 1), texture);
                gpu.dispose_texture(texture);
                gpu.swap();
            }
            let expected = Picture::from_fn(2, 20, |x, y| if x == y % 2 { numbered(y as usize) } else { CLEAR });
            gpu.backbuffer().cropped(expected.area()).assert_is(&expected);
        });
        assert_eq!(work.images_created, 1);
    });
}

#[test]
fn targets_that_are_made_anew_share_images_and_start_empty() {
    on_layered_gpu(|gpu, layer| {
        // The second is larger than the pool.
        for (side, samples) in [(16, 0), (1100, 4)] {
            let mut last = None;
            let copies = [(); 4].map(|()| gpu.target(2, 1));
            gpu.finish();
            layer.reset_calls();
            for (frame, copy) in copies.into_iter().enumerate() {
                if let Some((target, depth)) = last {
                    gpu.dispose_target(target);
                    gpu.dispose_depth(depth);
                }
                let target = gpu.target_in(SurfaceFormat::Color, side, side, samples);
                let depth = gpu.depth_for(target, DepthFormat::D24S8);
                gpu.set_targets(&[target], Some(depth));
                gpu.set_depth_stencil(DEPTH);
                gpu.fill(rect(frame as i32 % 2 * side / 2, 0, side / 2, side), RED);
                gpu.set_targets(&[copy], None);
                gpu.set_depth_stencil(NO_DEPTH);
                gpu.show(copy.area(), target.texture);
                // This clear is left waiting, and would hide the next frame's draw.
                gpu.set_targets(&[target], Some(depth));
                gpu.clear_some(CLEAR_DEPTH, RED, 0.0, 0);
                gpu.bind_backbuffer();
                gpu.swap();
                last = Some((target, depth));
            }
            for (frame, copy) in (0..).zip(copies) {
                gpu.picture(copy).assert_is(&Picture::filled(2, 1, CLEAR).with(rect(frame % 2, 0, 1, 1), RED));
            }
            assert_eq!(layer.calls("vkCreateImage"), if samples == 0 { 2 } else { 3 });
        }
    });
}
