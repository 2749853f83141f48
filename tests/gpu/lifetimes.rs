//! Disposal, and how the library's pools and memory follow a game's resources.

use std::time::Duration;

use crate::harness::*;

#[test]
fn queued_draws_outlive_everything_that_they_use() {
    on_layered_gpu(|gpu, layer| {
        layer.slow_down(Duration::from_millis(5));
        let mut tiles = Tiles::new();
        for number in 0..24 {
            let effect = gpu.use_shaders(PASS_THROUGH, &Shader::Textured.source());
            let texture = gpu.solid_texture(numbered(number));
            let target = gpu.target_in(SurfaceFormat::Color, 2, 2, 4 * (number as i32 % 2));
            let depth = gpu.depth_for(target, DepthFormat::D24S8);
            gpu.set_targets(&[target], Some(depth));
            gpu.set_texture(0, texture, POINT);
            gpu.draw(quad(target.area()));

            gpu.bind_backbuffer();
            let (vertices, indices) = (gpu.vertex_buffer(number % 3 == 0, QUAD_BYTES), gpu.indices(&QUAD_INDICES));
            gpu.write_buffer(
                vertices,
                0,
                &gpu.corners(quad(tiles.expect(numbered(number), number))),
                SetDataOptions::None,
            );
            gpu.set_texture(0, target.texture, POINT);
            gpu.bind_vertices(&[vertices.standard_binding()], 0);
            gpu.draw_indexed(PrimitiveType::TriangleList, indices, 0, 0, 2);
            if number % 4 == 3 {
                gpu.swap();
            }

            gpu.dispose_effect(effect);
            gpu.dispose_texture(texture);
            if number % 2 == 0 {
                gpu.destroy_target(target)
            } else {
                gpu.dispose_target(target)
            }
            gpu.dispose_depth(depth);
            gpu.dispose_buffer(vertices);
            gpu.dispose_buffer(indices);
        }
        tiles.check(&gpu.backbuffer());
    });
}

#[test]
fn presenting_with_a_target_bound_keeps_it_bound() {
    on_gpu(|gpu| {
        let target = gpu.target_in(SurfaceFormat::Color, 4, 4, 4);
        gpu.clear(GREEN);
        gpu.set_targets(&[target], None);
        gpu.clear(BLUE);
        gpu.swap();
        gpu.fill(rect(0, 0, 2, 2), RED);
        gpu.swap();
        gpu.resolved(target).assert_only(rect(0, 0, 2, 2), RED, BLUE);
        gpu.backbuffer().assert_all(GREEN);
    });
}

#[test]
fn a_target_can_be_disposed_while_bound_and_resolved_afterwards() {
    on_gpu(|gpu| {
        gpu.clear(GREEN);
        for samples in [0, 4] {
            let target =
                gpu.target_of(gpu.create_texture(TextureKind::Flat, SurfaceFormat::Color, [4, 4, 1], 3, true), samples);
            let depth = gpu.depth_for(target, DepthFormat::D16);
            gpu.set_targets(&[target], Some(depth));
            gpu.fill(target.area(), RED);
            gpu.dispose_target(target);
            gpu.dispose_depth(depth);
            // It may take the disposed texture's place in the library's table.
            let successor = gpu.solid_texture(BLUE);
            gpu.clear(RED);
            gpu.swap();
            gpu.bind_backbuffer();
            gpu.picture(successor).assert_all(BLUE);
        }
        gpu.backbuffer().assert_all(GREEN);
    });
}

#[test]
fn a_texture_disposed_in_its_slot_samples_as_null_not_as_its_successor() {
    on_gpu(|gpu| {
        let (texture, mut tiles) = (gpu.solid_texture(RED), Tiles::new());
        gpu.show(tiles.expect(RED, "before"), texture);
        gpu.dispose_texture(texture);
        let successor = gpu.solid_texture(GREEN);
        gpu.draw(quad(tiles.expect(BLACK, "disposed")));
        gpu.show(tiles.expect(GREEN, "the successor"), successor);
        tiles.check(&gpu.backbuffer());
    });
}

fn show_all(gpu: &Gpu, textures: &[Texture], width: i32) -> Picture {
    (0..).zip(textures).for_each(|(at, &texture)| gpu.show(rect(at % width, at / width, 1, 1), texture));
    gpu.backbuffer()
}

#[test]
fn ten_thousand_live_textures_each_show_their_own_colour() {
    on_layered_gpu(|gpu, layer| {
        gpu.reset(parameters(100, 100));
        let textures = Vec::from_iter((0..10_000).map(|number| gpu.solid_texture(numbered(number))));
        show_all(gpu, &textures, 100).assert_is(&Picture::numbered(100, 100, 0));
        // Many drivers allow only 4,096 allocations.
        assert!(layer.live_objects()["Memory"] < 100);
    });
}

#[test]
fn an_exhausted_descriptor_pool_is_followed_by_another() {
    on_layered_gpu(|gpu, layer| {
        for (round, result) in
            [vk::Result::ERROR_OUT_OF_POOL_MEMORY, vk::Result::ERROR_FRAGMENTED_POOL].into_iter().enumerate()
        {
            let textures =
                Vec::from_iter((0..SIDE as usize).map(|number| gpu.solid_texture(numbered(100 * round + number))));
            show_all(gpu, &textures[..1], SIDE);
            let pools = layer.calls("vkCreateDescriptorPool");
            layer.clear_faults();
            for spared in [0, 10, 20] {
                layer.inject(Fault::new("vkAllocateDescriptorSets", result).after(spared));
            }
            show_all(gpu, &textures, SIDE).cropped(rect(0, 0, SIDE, 1)).assert_is(&Picture::numbered(
                SIDE,
                1,
                100 * round,
            ));
            assert_eq!(layer.injected().len(), 3);
            assert!(layer.calls("vkCreateDescriptorPool") > pools);
            assert_eq!(gpu.counters().descriptor_pools, layer.live_objects()["DescriptorPool"] as u64);
        }
    });
}

#[test]
fn streaming_resources_in_and_out_stays_flat_in_memory() {
    isolated(|| {
        // Validation would triple the time, and other tests put the same calls through it.
        let (layer, gpu) = (install_layer(), Gpu::try_create(parameters(SIDE, SIDE), false).unwrap());
        let (pixels, source) =
            (vec![200; 128 * 128 * 4], gpu.effect(&one_pass("", PASS_THROUGH, &Shader::Textured.source())));
        let frame = |number: i32| {
            let (texture, target, effect) =
                (gpu.texture(128, 64 + number % 64), gpu.target(32 + number % 7, 32), gpu.clone_effect(source));
            let depth = gpu.depth_for(target, DepthFormat::D24S8);
            let vertices = gpu.vertex_buffer(number % 2 == 0, 50_000 + number as usize);
            gpu.write(texture, &pixels);
            gpu.set_targets(&[target], Some(depth));
            gpu.write_buffer(vertices, 0, &gpu.triangles(quad(target.area())), SetDataOptions::None);
            gpu.set_texture(0, texture, POINT);
            gpu.apply(effect);
            let query = gpu.measure(gpu.query(), || gpu.draw_stored(vertices, 0, 1));
            gpu.bind_backbuffer();
            // These soon fill the cache of descriptor sets.
            for small in [(); 10].map(|()| gpu.target(1, 1)) {
                gpu.show(rect(0, 0, 1, 1), small.texture);
                gpu.destroy_target(small);
            }
            gpu.show(rect(0, 0, 4, 4), target.texture);
            gpu.swap();
            call!(gpu, FNA3D_AddDisposeQuery, query.raw);
            gpu.dispose_texture(texture);
            gpu.dispose_target(target);
            gpu.dispose_depth(depth);
            gpu.dispose_buffer(vertices);
            gpu.dispose_effect(effect);
        };
        let peak_during = |frames: i32| {
            let amounts = (0..frames).map(|number| {
                frame(number);
                [
                    layer.allocated().total(),
                    layer.live_objects().values().sum::<i64>() as u64,
                    heap::live_bytes() as u64,
                ]
            });
            amounts.fold([0; 3], |peak, now| [0, 1, 2].map(|index| now[index].max(peak[index])))
        };
        // The first stretch fills the library's caches. A leak of an object or 100 bytes a frame exceeds the margins.
        let (early, late) = (peak_during(500), peak_during(1000));
        gpu.backbuffer().cropped(rect(0, 0, 4, 4)).assert_all(rgba(200, 200, 200, 200));
        let is_flat =
            [8 << 20, 200, 60_000].iter().zip(early).zip(late).all(|((margin, early), late)| late <= early + margin);
        assert!(is_flat, "Vulkan's bytes, its objects and the heap's bytes grew from {early:?} to {late:?}");
    });
}

#[test]
fn a_disposed_effects_pipelines_serve_a_reload_and_go_in_the_end() {
    on_layered_gpu(|gpu, layer| {
        let load =
            |number: u16| gpu.use_shaders(PASS_THROUGH, &format!("ps_3_0\n def c0, {number}, 0, 0, 1\n mov oC0, c0"));
        let pipelines_after_drawing = |number| {
            let effect = load(number);
            gpu.draw(quad(WHOLE));
            gpu.dispose_effect(effect);
            for _ in 0..3 {
                gpu.swap();
                gpu.backbuffer().assert_all(if number == 0 { BLACK } else { RED });
                gpu.finish_compiling();
            }
            (gpu.counters().pipelines_compiled, layer.live_objects()["Pipeline"])
        };
        // With libraries, the one vertex shader and each pixel shader have one too.
        let live = |count| if gpu.has("pipeline-libraries") { 2 * count + 1 } else { count };
        assert_eq!([0, 1, 0, 1].map(pipelines_after_drawing), [(1, live(1)), (2, live(2)), (2, live(2)), (2, live(2))]);
        // The last of these is one more than the device keeps. Only what was in force or being compiled then stays.
        (2..1024).for_each(|number| gpu.dispose_effect(load(number)));
        let (compiled, left) = pipelines_after_drawing(0);
        let threads = (std::thread::available_parallelism().unwrap().get() / 2).clamp(1, 8) as i64;
        assert!(compiled == 3 && left <= live(4 + threads), "{compiled} were compiled, and {left} are left");
    });
}

#[test]
fn destroying_the_device_frees_what_the_game_did_not() {
    isolated(|| {
        let layer = install_layer();
        layer.slow_down(Duration::from_millis(20));
        let gpu = Gpu::new();
        let target = gpu.target_in(SurfaceFormat::Color, 4, 4, 4);
        gpu.set_targets(&[target], Some(gpu.depth_for(target, DepthFormat::D16)));
        gpu.measure(gpu.query(), || gpu.show(target.area(), gpu.solid_texture(RED)));
        gpu.swap();
        gpu.draw_stored(gpu.vertices(&gpu.triangles(quad(WHOLE))), 0, 1);
        assert!(layer.live_objects()["Image"] >= 4);
        drop(gpu);
        assert_eq!((layer.live_objects(), layer.allocated().total()), Default::default());
    });
}
