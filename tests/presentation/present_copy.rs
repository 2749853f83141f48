//! A frame is drawn or resolved to the window where that saves the copy. Its own target still has the picture.

use std::cell::Cell;
use std::ptr::null_mut;

use crate::desktop::*;

pub const MARK: Rect = rect(3, 3, 5, 5);
pub const BLOCK: Rect = rect(20, 8, 30, 20);

/// Repeats a frame until one is not copied to the window. Without pipeline libraries every one must be.
pub fn settle(desktop: &Desktop, gpu: &Gpu, window: Window, frame: impl Fn()) {
    let is_copied = || {
        desktop.layer.reset_calls();
        frame();
        gpu.swap();
        gpu.present_info(window);
        desktop.layer.calls("vkCmdBlitImage") > 0
    };
    assert_eq!((0..100).all(|_| is_copied()), !gpu.has("pipeline-libraries"));
}

#[test]
fn skip_present_copy_saves_the_copy_in_each_frame_and_adds_no_draw() {
    for disabled in ["", "skip-present-copy"] {
        ANY.run_in(Process::new().disable(disabled), |desktop| {
            let (gpu, window) = desktop.game_with(SIZE, PresentInterval::Immediate);
            for number in 0..12 {
                if number == 2 {
                    desktop.layer.reset_calls();
                }
                gpu.clear(numbered(number));
                gpu.fill(BLOCK, RED);
                gpu.swap();
                gpu.present_info(window);
            }
            desktop.assert_shows(&Picture::filled(SIZE[0], SIZE[1], numbered(11)).with(BLOCK, RED));
            let is_saved = gpu.has("pipeline-libraries")
                && std::env::var("FNAVK_DISABLE").is_ok_and(|it| !it.contains("skip-present-copy"));
            let [draws, copies, acquires] =
                ["vkCmdDraw*", "vkCmdBlitImage", "vkAcquireNextImageKHR"].map(|calls| desktop.layer.calls(calls));
            // A frame that finds no image ready is copied, and acquires twice. A busy X server can cause a few.
            assert_eq!([draws, copies], [10, if is_saved { acquires - 10 } else { 10 }]);
            assert!(!is_saved || copies < 10);
        });
    }
}

#[test]
fn a_frame_that_leaves_the_backbuffer_for_a_while_or_disposes_of_something_else_is_not_copied() {
    ANY.run(|desktop| {
        let (gpu, window) = desktop.game_with(SIZE, PresentInterval::Immediate);
        let target = gpu.target(BLOCK.w, BLOCK.h);
        settle(desktop, &gpu, window, || {
            gpu.destroy_target(gpu.target(8, 8));
            gpu.clear(BLUE);
            gpu.fill(MARK, YELLOW);
            gpu.set_targets(&[target], None);
            gpu.fill(rect(0, 0, BLOCK.w, BLOCK.h), GREEN);
            gpu.bind_backbuffer();
            gpu.show(BLOCK, target.texture);
        });
        let expected = Picture::filled(SIZE[0], SIZE[1], BLUE).with(MARK, YELLOW).with(BLOCK, GREEN);
        desktop.assert_shows(&expected);
        gpu.backbuffer().assert_is(&expected);
    });
}

#[test]
fn the_backbuffer_keeps_a_frame_that_disposed_of_what_it_drew_with() {
    ANY.run(|desktop| {
        let (gpu, window) = desktop.game_with(SIZE, PresentInterval::Immediate);
        let disposals: [&dyn Fn(Target, Buffer, Effect); 4] = [
            &|target, _, _| gpu.destroy_target(target),
            &|target, _, _| gpu.dispose_target(target),
            &|_, buffer, _| gpu.dispose_buffer(buffer),
            &|_, _, effect| gpu.dispose_effect(effect),
        ];
        for dispose in disposals {
            let (target, buffer) = (gpu.target(2, 2), gpu.vertex_buffer(false, 3000 * QUAD_BYTES));
            let effect = gpu.effect(&one_pass("", PASS_THROUGH, &Shader::Textured.source()));
            gpu.write_color(target.texture, GREEN);
            gpu.write_buffer(buffer, 0, &[gpu.triangles(quad(BLOCK)); 3000], SetDataOptions::None);
            let frame = || {
                gpu.clear(BLUE);
                gpu.set_texture(0, target.texture, POINT);
                gpu.apply(effect);
                gpu.draw_stored(buffer, 0, 1);
            };
            settle(desktop, &gpu, window, frame);
            frame();
            dispose(target, buffer, effect);
            gpu.swap();
            gpu.backbuffer().assert_is(&Picture::filled(SIZE[0], SIZE[1], BLUE).with(BLOCK, GREEN));
        }
    });
}

#[test]
fn a_multisampled_backbuffer_is_resolved_to_the_window_and_can_still_be_read_and_drawn_on() {
    ANY.run(|desktop| {
        let (gpu, window) = desktop.game_with(SIZE, PresentInterval::Immediate);
        let presentation_interval = PresentInterval::Immediate as i32;
        let parameters = window_parameters(window, SIZE);
        gpu.reset(FNA3D_PresentationParameters { presentation_interval, multi_sample_count: 4, ..parameters });
        let is_copied = || {
            desktop.layer.reset_calls();
            gpu.clear(BLUE);
            gpu.fill(BLOCK, RED);
            gpu.swap();
            gpu.present_info(window);
            assert_eq!(desktop.layer.calls("vkCmdResolveImage"), 1);
            desktop.layer.calls("vkCmdBlitImage") > 0
        };
        assert!(!(0..100).all(|_| is_copied()));
        let picture = Picture::filled(SIZE[0], SIZE[1], BLUE).with(BLOCK, RED);
        desktop.assert_shows(&picture);
        gpu.backbuffer().assert_is(&picture);
        gpu.fill(MARK, YELLOW);
        gpu.swap();
        desktop.assert_shows(&picture.with(MARK, YELLOW));
    });
}

#[test]
fn the_backbuffer_keeps_what_was_drawn_to_the_window_whatever_happens_to_its_sources() {
    ANY.run(|desktop| {
        let (gpu, window) = desktop.game_with(SIZE, PresentInterval::Immediate);
        let elsewhere = gpu.triangles(quad(rect(0, 0, SIZE[0], SIZE[1])).color(WHITE));
        let sequels: [&dyn Fn(Texture, Buffer); 6] = [
            &|_, _| {},
            &|_, _| gpu.swap(),
            &|texture, _| gpu.write_color(texture, RED),
            &|_, buffer| gpu.write_buffer(buffer, 0, &elsewhere, SetDataOptions::None),
            // This takes every page that is free.
            &|_, buffer| (0..3).for_each(|_| gpu.write_buffer(buffer, 0, &[elsewhere; 3000], SetDataOptions::Discard)),
            &|texture, buffer| {
                gpu.dispose_texture(texture);
                gpu.dispose_buffer(buffer);
            },
        ];
        for sequel in sequels {
            let picture = Picture::numbered(SIZE[0], SIZE[1], 0);
            let (texture, buffer) = (gpu.texture_of(&picture), gpu.vertex_buffer(true, 3000 * QUAD_BYTES));
            let block = gpu.triangles(quad(BLOCK).color(GREEN));
            settle(desktop, &gpu, window, || {
                gpu.clear(BLUE);
                gpu.show(gpu.backbuffer_area(), texture);
                gpu.write_buffer(buffer, 0, &[block; 3000], SetDataOptions::Discard);
                gpu.use_shader(Shader::Colored);
                gpu.draw_stored(buffer, 0, 1);
                gpu.write_buffer(buffer, 0, &[block; 3000], SetDataOptions::Discard);
                gpu.draw_stored(buffer, 0, 1);
            });
            let picture = picture.with(BLOCK, GREEN);
            desktop.assert_shows(&picture);
            sequel(texture, buffer);
            gpu.fill(MARK, YELLOW);
            gpu.swap();
            let expected = picture.with(MARK, YELLOW);
            gpu.backbuffer().assert_is(&expected);
            desktop.assert_shows(&expected);
        }
    });
}

#[test]
fn vertices_can_be_overwritten_in_place_once_the_game_has_seen_their_draw_finish() {
    ANY.run(|desktop| {
        let (gpu, window) = desktop.game_with(SIZE, PresentInterval::Immediate);
        let (query, other, read) = (gpu.query(), gpu.target(2, 2), Cell::new(null_mut()));
        let start_read = || read.set(gpu.start_read(other.texture, rect(0, 0, 1, 1), 0, 0));
        let fetch = || assert_eq!(gpu.fetch_read(read.get()).len(), 4);
        // Each has what follows the draw in its frame, and what follows the frame.
        let fences: [[&dyn Fn(); 2]; 4] = [
            [&|| {}, &|| assert!(gpu.pixel_count(query) > 0)],
            [&|| drop(gpu.read(other.texture)), &|| {}],
            [&start_read, &fetch],
            [&start_read, &|| eventually("it is read", || call!(gpu, FNAVK_IsReadComplete, read.get()) != 0)],
        ];
        for ([in_frame, after_frame], color) in fences.into_iter().zip([GREEN, RED, YELLOW, WHITE]) {
            let buffer = gpu.vertex_buffer(true, 2 * QUAD_BYTES);
            settle(desktop, &gpu, window, || {
                gpu.clear(BLUE);
                gpu.write_buffer(buffer, 0, &[gpu.triangles(quad(BLOCK).color(color)); 2], SetDataOptions::Discard);
                gpu.use_shader(Shader::Colored);
                gpu.measure(query, || gpu.draw_stored(buffer, 0, 1));
                in_frame();
            });
            after_frame();
            gpu.write_buffer(buffer, 0, &gpu.triangles(quad(MARK).color(color)), SetDataOptions::NoOverwrite);
            let picture = Picture::filled(SIZE[0], SIZE[1], BLUE).with(BLOCK, color);
            gpu.draw_stored(buffer, 0, 1);
            gpu.backbuffer().assert_is(&picture.with(MARK, color));
        }
    });
}

/// Frames that invite the optimisation or just miss a condition. Gives the pictures that were read and the counts.
fn play(gpu: &Gpu, seed: u64) -> (Vec<Vec<u8>>, Vec<i32>) {
    let (mut random, area, batch) = (fastrand::Rng::with_seed(seed), gpu.backbuffer_area(), SpriteBatch::new(gpu));
    let (target, other, mut texture) = (gpu.target(area.w, area.h), gpu.target(16, 16), gpu.solid_texture(RED));
    let (mut reads, mut queries) = (Vec::new(), Vec::new());
    // Waiting for a query ends the recording.
    let (splits, fence) = ([0, 0, 1, 2, 3][seed as usize % 5], gpu.query());
    let split_at = |bit: u8| {
        if splits & bit != 0 {
            gpu.pixel_count(gpu.measure(fence, || gpu.fill(rect(0, 0, 1, 1), RED)));
        }
    };
    for _ in 0..16 {
        let [is_composed, keeps_color, keeps_depth, is_counted, disposes, is_read, is_interrupted] =
            [4, 8, 3, 12, 12, 5, 2].map(|odds| random.u8(..odds) == 0);
        let color = numbered(random.usize(..200));
        gpu.write_color(texture, color);
        if is_composed {
            gpu.set_targets(&[target], None);
        }
        gpu.clear_some(
            if keeps_color { 0 } else { CLEAR_COLOR } | if keeps_depth { 0 } else { CLEAR_DEPTH },
            BLUE,
            1.0,
            0,
        );
        gpu.set_blend(ADDITIVE);
        gpu.set_depth_stencil(FNA3D_DepthStencilState { depth_buffer_function: CompareFunction::Less as i32, ..DEPTH });
        split_at(1);
        let place = rect(random.i32(0..200), random.i32(0..100), 40, 40);
        let draw = || gpu.fill_at(place, color, 0.5);
        if is_counted {
            queries.push(gpu.measure(gpu.query(), draw))
        } else {
            draw()
        }
        gpu.set_depth_stencil(NO_DEPTH);
        gpu.show(rect(random.i32(0..200), random.i32(0..100), 40, 40), [texture, other.texture][random.usize(..2)]);
        if is_interrupted {
            gpu.set_targets(&[other], None);
            gpu.set_blend([OPAQUE, ADDITIVE][random.usize(..2)]);
            match random.u8(..5) {
                0 => gpu.write_color(texture, GREEN),
                1 => gpu.show(rect(0, 0, 9, 9), target.texture),
                _ => gpu.fill(rect(random.i32(0..9), 0, 4, 4), color),
            }
            if is_composed {
                gpu.set_targets(&[target], None)
            } else {
                gpu.bind_backbuffer()
            }
            gpu.show(rect(random.i32(0..200), random.i32(0..100), 40, 40), other.texture);
        }
        split_at(2);
        gpu.set_blend(OPAQUE);
        if is_composed {
            gpu.bind_backbuffer();
            batch.fill(target.texture);
        }
        if disposes {
            gpu.dispose_texture(std::mem::replace(&mut texture, gpu.solid_texture(RED)));
        }
        gpu.swap();
        if is_read {
            reads.push(if random.bool() { gpu.read_backbuffer(area) } else { gpu.read(target.texture) });
        }
    }
    reads.push(gpu.read_backbuffer(area));
    (reads, queries.into_iter().map(|query| gpu.pixel_count(query)).collect())
}

#[test]
fn random_frames_in_a_window_are_the_same_without_optimisations() {
    ANY.run(|desktop| {
        let (size, presentation_interval) = ([256, 160], PresentInterval::Immediate as i32);
        let window = desktop.sdl.window(size);
        let parameters = FNA3D_PresentationParameters { presentation_interval, ..window_parameters(window, size) };
        for seed in 0..40 {
            let parameters =
                FNA3D_PresentationParameters { multi_sample_count: [0, 0, 0, 4][seed as usize % 4], ..parameters };
            let [found, expected] =
                ["", "optimisations"].map(|disabled| play(&Gpu::without(disabled, parameters), seed));
            assert!(found == expected, "seed {seed}");
        }
    });
}
