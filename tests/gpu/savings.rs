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
        frame(&gpu, batch);
        let picture = gpu.backbuffer();
        let work = Work {
            passes: layer.calls("vkCmdBeginRender*"),
            draws: layer.calls("vkCmdDraw*"),
            clears: layer.calls("vkCmdClear*"),
            images_created: layer.calls("vkCreateImage"),
            pixels: layer.take_scissored_pixels(),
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
