//! Guards the cost of games' usual call patterns without a clock: by counting allocations and Vulkan calls.

use std::cell::Cell;
use std::time::Duration;

use crate::harness::*;

const RING_SPRITES: usize = 512;

/// The resources of a small game, and a sprite batch that makes the calls of FNA's.
struct Game<'a> {
    gpu: &'a Gpu,
    effect: Effect,
    sheets: [Texture; 8],
    sprites: Vec<[Vertex; 4]>,
    ring: Buffer,
    indices: Buffer,
    used: Cell<usize>,
}

impl<'a> Game<'a> {
    fn new(gpu: &'a Gpu) -> Self {
        let transformed = PASS_THROUGH.replace("mov o0, v0", "bind c0, Transform\n m4x4 o0, v0, c0");
        let transform = "float4x4 Transform = { 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1 };";
        let indices = (0..RING_SPRITES as u16).flat_map(|sprite| QUAD_INDICES.map(|index| 4 * sprite + index));
        Self {
            gpu,
            effect: gpu.effect(&one_pass(transform, &transformed, &Shader::Textured.source())),
            sheets: [(); 8].map(|()| gpu.texture_of(&Picture::filled(16, 16, GREEN))),
            sprites: (0..RING_SPRITES as i32).map(|at| gpu.corners(quad(rect(at % SIDE, at / SIDE, 1, 1)))).collect(),
            ring: gpu.vertex_buffer(true, RING_SPRITES * size_of::<[Vertex; 4]>()),
            indices: gpu.indices(&Vec::from_iter(indices)),
            used: Cell::new(0),
        }
    }

    /// One Begin and End, with `runs` runs of `length` sprites.
    fn batch(&self, runs: usize, length: usize, texture_of: impl Fn(usize) -> Texture) {
        let (gpu, total) = (self.gpu, runs * length);
        let fits = self.used.get() + total <= RING_SPRITES;
        let (first, options) =
            if fits { (self.used.get(), SetDataOptions::NoOverwrite) } else { (0, SetDataOptions::Discard) };
        self.used.set(first + total);
        gpu.apply(self.effect);
        gpu.write_buffer(self.ring, first * size_of::<[Vertex; 4]>(), &self.sprites[..total], options);
        for run in 0..runs {
            let base = 4 * (first + run * length) as i32;
            gpu.set_rasterizer(SCISSORED);
            gpu.set_texture(0, texture_of(run), LINEAR);
            gpu.bind_vertices(&[self.ring.standard_binding()], base);
            gpu.draw_indexed(PrimitiveType::TriangleList, self.indices, base, 0, 2 * length as i32);
        }
    }
}

/// The most that a steady frame may ask of Vulkan.
#[derive(Debug)]
struct Budget {
    commands: u64,
    passes: u64,
    barriers: u64,
}

/// Holds the GPU until `play` has submitted all the frames that it may, and is waiting.
fn while_gpu_is_far_behind(layer: &Layer, play: impl FnOnce()) {
    layer.hold();
    std::thread::scope(|threads| {
        threads.spawn(|| {
            while layer.held_submissions() < 3 {
                std::thread::sleep(Duration::from_millis(1));
            }
            layer.release();
        });
        play();
    });
}

/// Plays frames until the library has what it needs, then checks that more of them allocate and create nothing.
fn guard<F: Fn(&Game, usize)>(budget: Budget, prepare: impl FnOnce(&Gpu) -> F) {
    const FRAMES: u64 = 16;
    isolated(|| {
        let layer = install_layer();
        let gpu = Gpu::try_create(parameters(SIDE, SIDE), false).unwrap();
        let (game, draw) = (Game::new(&gpu), prepare(&gpu));
        let play = |frames: u64, extra: &dyn Fn()| {
            for frame in 0..frames as usize {
                gpu.clear(BLACK);
                extra();
                draw(&game, frame);
                gpu.swap();
            }
        };
        // Heavier frames first, so that the library has as many pages and as long recordings as it will ever need.
        let (filler, bytes) = (gpu.vertex_buffer(true, 1 << 20), vec![0_u8; 1 << 20]);
        let heavier = || {
            draw(&game, 0);
            gpu.write_buffer(filler, 0, &bytes, SetDataOptions::Discard);
        };
        // The first frames' pipelines are then replaced by whole ones.
        play(2, &|| {});
        gpu.finish();
        gpu.finish_compiling();
        while_gpu_is_far_behind(&layer, || play(8, &heavier));
        gpu.dispose_buffer(filler);
        while_gpu_is_far_behind(&layer, || play(2 * FRAMES, &|| ()));
        gpu.finish();

        layer.reset_calls();
        let before = heap::allocations();
        play(FRAMES, &|| ());
        let (allocations, creations) = (heap::allocations() - before, layer.calls(fnavk_test_layer::CREATIONS));
        assert_eq!(gpu.read_backbuffer(rect(0, 0, 1, 1)), bytes_of(GREEN));

        // The division drops the few commands of the final read.
        let each_frame = |pattern| layer.calls(pattern) / FRAMES;
        let (commands, passes, barriers) =
            (each_frame("vkCmd*"), each_frame("vkCmdBeginRender*"), each_frame("vkCmdPipelineBarrier"));
        println!("{:?} in a frame; in all {:?}", Budget { commands, passes, barriers }, layer.all_calls());
        assert_eq!((allocations, creations), (0, 0), "allocations and Vulkan objects");
        assert!(
            commands <= budget.commands && passes <= budget.passes && barriers <= budget.barriers,
            "over {budget:?}"
        );
        assert_eq!((each_frame("vkQueueSubmit"), layer.calls("vkQueueWaitIdle|vkDeviceWaitIdle")), (1, 0));
    });
}

/// Commands that any frame may spend on its pass and its first state.
const SETUP: u64 = 40;

#[test]
fn a_texture_switch_costs_a_bind_and_a_draw() {
    let budget = Budget { commands: SETUP + 2 * 400, passes: 1, barriers: 2 };
    guard(budget, |_| |game, _| game.batch(400, 1, |run| game.sheets[run % 8]));
}

#[test]
fn a_small_batch_costs_only_what_it_changes() {
    guard(Budget { commands: SETUP + 4 * 150, passes: 1, barriers: 2 }, |_| {
        |game, _| {
            for batch in 0..150 {
                game.gpu.set_blend(blending(Blend::One, [Blend::InverseSourceAlpha, Blend::One][batch % 2]));
                game.gpu.set_scissor(rect(0, 0, 10 + batch as i32 % 50, SIDE));
                game.batch(1, 3, |_| game.sheets[batch % 8]);
            }
        }
    });
}

#[test]
fn states_that_are_changed_back_before_the_next_draw_cost_nothing() {
    guard(Budget { commands: SETUP + 1, passes: 1, barriers: 2 }, |_| {
        |game, _| {
            let gpu = game.gpu;
            gpu.apply(game.effect);
            gpu.set_texture(0, game.sheets[0], POINT);
            for at in 0..100 {
                let states = [(ADDITIVE, DEPTH, SOLID, rect(1, 1, 2, 2)), (OPAQUE, NO_DEPTH, SCISSORED, WHOLE)];
                for (blend, depth_stencil, rasterizer, area) in states {
                    gpu.set_blend(blend);
                    gpu.set_depth_stencil(depth_stencil);
                    gpu.set_rasterizer(rasterizer);
                    gpu.cover(area);
                }
                gpu.draw(quad(rect(at % SIDE, at / SIDE, 1, 1)));
            }
        }
    });
}

#[test]
fn a_change_of_culling_sets_no_other_state() {
    guard(Budget { commands: SETUP + 2 * 100, passes: 1, barriers: 2 }, |_| {
        |game, _| {
            game.gpu.apply(game.effect);
            game.gpu.set_texture(0, game.sheets[0], POINT);
            for at in 0..100 {
                game.gpu.set_rasterizer(FNA3D_RasterizerState { cull_mode: at % 3, ..SOLID });
                game.gpu.draw(quad(rect(at % SIDE, at / SIDE, 1, 1)));
            }
        }
    });
}

#[test]
fn a_flood_of_sprites_costs_a_draw_for_each_full_buffer() {
    let budget = Budget { commands: SETUP + 2 * 4, passes: 1, barriers: 2 };
    guard(budget, |_| |game, _| (0..4).for_each(|_| game.batch(1, RING_SPRITES, |_| game.sheets[0])));
}

#[test]
fn a_model_costs_its_constants_texture_buffers_and_draw() {
    guard(Budget { commands: SETUP + 5 * 200, passes: 1, barriers: 2 }, |gpu| {
        let meshes = [(); 8].map(|()| (gpu.vertices(&gpu.corners(quad(rect(0, 0, 2, 2)))), gpu.indices(&QUAD_INDICES)));
        gpu.set_depth_stencil(DEPTH);
        move |game, _| {
            for model in 0..200 {
                let (gpu, (vertices, indices)) = (game.gpu, meshes[model % 8]);
                game.effect.set("Transform", &[1.0, 0.0, 0.0, model as f32 / 128.0]);
                gpu.apply(game.effect);
                gpu.set_rasterizer(SOLID);
                gpu.set_texture(0, game.sheets[model % 8], LINEAR);
                gpu.bind_vertices(&[vertices.standard_binding()], 0);
                gpu.draw_indexed(PrimitiveType::TriangleList, indices, 0, 0, 2);
            }
        }
    });
}

#[test]
fn a_user_primitive_costs_at_most_a_draw() {
    guard(Budget { commands: SETUP + 200, passes: 1, barriers: 2 }, |_| {
        |game, _| {
            game.gpu.apply(game.effect);
            game.gpu.set_texture(0, game.sheets[0], POINT);
            (0..200).for_each(|at| game.gpu.draw(quad(rect(at % SIDE, at / SIDE, 1, 1))));
        }
    });
}

#[test]
fn a_target_switch_costs_one_pass_and_one_barrier() {
    guard(Budget { commands: SETUP + 6 * 21, passes: 21, barriers: 21 }, |gpu| {
        let chain = [(); 4].map(|()| gpu.target(SIDE, SIDE));
        move |game, _| {
            let mut source = game.sheets[0];
            for link in (0..20).map(|link| chain[link % 4]) {
                game.gpu.set_targets(&[link], None);
                game.gpu.clear(GREEN);
                game.batch(1, 4, |_| source);
                source = link.texture;
            }
            game.gpu.bind_backbuffer();
            game.gpu.clear(BLACK);
            game.batch(1, 4, |_| source);
        }
    });
}

#[test]
fn a_glyph_upload_splits_the_pass_once() {
    guard(Budget { commands: SETUP + 6 * 20, passes: 20, barriers: 2 * 20 }, |gpu| {
        let (atlas, glyph) = (gpu.texture_of(&Picture::filled(128, 128, GREEN)), Picture::filled(4, 4, GREEN).bytes());
        move |game, frame| {
            for index in 0..20 {
                game.gpu.write(atlas.level(0).area(rect(4 * index, 4 * frame as i32, 4, 4)), &glyph);
                game.batch(1, 8, |_| atlas);
            }
        }
    });
}

#[test]
fn uploads_to_textures_that_the_frame_has_not_used_do_not_split_it() {
    guard(Budget { commands: SETUP + 3 * 8, passes: 1, barriers: 4 }, |_| {
        let glyph = Picture::filled(4, 4, GREEN).bytes();
        move |game, _| {
            for sheet in game.sheets {
                game.gpu.write(sheet.level(0).area(rect(0, 0, 4, 4)), &glyph);
                game.batch(1, 8, |_| sheet);
            }
        }
    });
}

#[test]
fn new_states_compile_nothing_where_state_is_dynamic() {
    on_gpu(|gpu| {
        let game = Game::new(gpu);
        let play = || {
            for number in 0..12 {
                gpu.set_blend(blending(Blend::ALL[number % 4], Blend::ALL[4 + number / 4]));
                gpu.set_depth_stencil(depth_test(CompareFunction::ALL[number % 8]));
                game.batch(1, 4, |_| game.sheets[0]);
            }
            gpu.finish();
            gpu.counters().pipelines_compiled
        };
        let (first, again) = (play(), play());
        let most = if gpu.has("dynamic-state") && gpu.has("dynamic-state3") { 1 } else { 12 };
        assert!(first <= most && again == first, "{first} pipelines, then {again}");
    });
}

#[test]
fn reading_a_pixel_in_every_frame_creates_nothing() {
    isolated(|| {
        let layer = install_layer();
        let gpu = Gpu::try_create(parameters(SIDE, SIDE), false).unwrap();
        for (frame, color) in [BLACK, GREEN].into_iter().cycle().take(40).enumerate() {
            if frame == 8 {
                layer.reset_calls();
            }
            gpu.clear(color);
            assert_eq!(gpu.read_backbuffer(rect(0, 0, 1, 1)), bytes_of(color));
            gpu.swap();
        }
        assert_eq!(layer.calls("vkCreateBuffer|vkAllocateMemory"), 0);
    });
}

#[test]
fn short_batches_after_a_long_one_need_no_copies() {
    guard(Budget { commands: SETUP + 23, passes: 1, barriers: 1 }, |_| {
        |game, _| {
            for length in [RING_SPRITES, RING_SPRITES, 300].into_iter().chain([2; 20]) {
                game.batch(1, length, |_| game.sheets[0]);
            }
        }
    });
}
