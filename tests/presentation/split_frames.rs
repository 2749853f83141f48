//! A frame of several recordings is drawn to the window too, so its image is acquired before its present is known.

use std::cell::Cell;

use vk::Result as Answer;

use crate::desktop::*;
use crate::present_copy::{BLOCK, MARK, settle};

on_every_platform!(a_window_can_change_or_go_while_it_has_half_a_frame);

const CORNER: Rect = rect(100, 30, 9, 9);

struct Game {
    gpu: Gpu,
    window: Window,
    query: Query,
    texture: Texture,
    dynamic: Buffer,
    stored: Buffer,
    /// No two frames have the same background.
    frames: Cell<usize>,
}

impl Game {
    /// Plays frames of two recordings until one has been drawn to the window, and starts another.
    fn in_mid_frame(desktop: &Desktop, interval: PresentInterval) -> Self {
        let (gpu, window) = desktop.game_with(SIZE, interval);
        let [dynamic, stored] = [true, false].map(|is_dynamic| gpu.vertex_buffer(is_dynamic, 3000 * QUAD_BYTES));
        gpu.write_buffer(stored, 0, &[gpu.triangles(quad(BLOCK)); 3000], SetDataOptions::None);
        let (query, texture) = (gpu.query(), gpu.solid_texture(GREEN));
        let game = Self { gpu, window, query, texture, dynamic, stored, frames: Cell::new(0) };
        let frame = || {
            game.start();
            game.gpu.fill(MARK, YELLOW);
        };
        if interval == PresentInterval::Immediate {
            settle(desktop, &game.gpu, window, frame);
        } else {
            // With vsync an image may never be ready in time.
            for _ in 0..4 {
                frame();
                game.gpu.swap();
            }
        }
        game.start();
        game
    }

    fn start(&self) {
        self.draw_first_half();
        self.end_recording();
    }

    fn draw_first_half(&self) {
        let Self { gpu, .. } = self;
        self.frames.update(|frames| frames + 1);
        gpu.clear(numbered(self.frames.get()));
        gpu.set_texture(0, self.texture, POINT);
        gpu.use_shader(Shader::Textured);
        gpu.draw_stored(self.stored, 0, 1);
        self.write_quads(RED);
        gpu.use_shader(Shader::Colored);
        gpu.draw_stored(self.dynamic, 0, 1);
        // The page of the first write is free now, but for the kept pass.
        (0..2).for_each(|_| self.write_quads(WHITE));
    }

    fn write_quads(&self, color: Color) {
        let quads = [self.gpu.triangles(quad(CORNER).color(color)); 3000];
        self.gpu.write_buffer(self.dynamic, 0, &quads, SetDataOptions::Discard);
    }

    fn measure(&self) -> Query {
        self.gpu.measure(self.query, || self.gpu.fill(rect(MARK.x, MARK.y, 3, 2), RED))
    }

    /// Waits for a query, as a game with a lens flare does.
    fn end_recording(&self) -> i32 {
        self.gpu.pixel_count(self.measure())
    }

    /// Returns once the window has the frame.
    fn present_to(&self, window: Window) {
        self.gpu.fill(MARK, YELLOW);
        self.gpu.present_to(window);
        self.gpu.present_info(window);
    }

    fn end(&self, desktop: &Desktop) {
        self.gpu.fill(MARK, YELLOW);
        self.gpu.swap();
        desktop.assert_shows(&self.whole_frame());
        self.gpu.backbuffer().assert_is(&self.whole_frame());
    }

    fn whole_frame(&self) -> Picture {
        let background = Picture::filled(SIZE[0], SIZE[1], numbered(self.frames.get()));
        background.with(BLOCK, GREEN).with(CORNER, RED).with(MARK, YELLOW)
    }
}

#[test]
fn a_frame_that_waits_for_a_query_takes_one_image_and_no_copy() {
    ANY.run(|desktop| {
        let game = Game::in_mid_frame(desktop, PresentInterval::Immediate);
        let is_saved = || {
            game.present_to(game.window);
            desktop.layer.reset_calls();
            game.start();
            assert_eq!(game.end_recording(), 6);
            game.present_to(game.window);
            let calls = ["vkCmdDraw*", "vkCmdBlitImage", "vkAcquireNextImageKHR"].map(|it| desktop.layer.calls(it));
            game.start();
            calls == [5, 0, 1]
        };
        assert_eq!((0..100).any(|_| is_saved()), game.gpu.has("pipeline-libraries"));
        game.end(desktop);
    });
}

#[test]
fn the_start_of_a_frame_is_not_lost_whatever_follows_it() {
    ANY.run(|desktop| {
        let restart_with = |game: &Game, answer| {
            game.present_to(game.window);
            desktop.layer.inject(Fault::new("vkAcquireNextImageKHR", answer));
            game.start();
        };
        let take_free_pages = |game: &Game, recordings| {
            for _ in 0..recordings {
                game.end_recording();
                (0..12).for_each(|_| game.write_quads(WHITE));
            }
        };
        let sequels: [&dyn Fn(&Game); 9] = [
            &|game| game.gpu.write_color(game.texture, RED),
            &|game| assert_eq!(game.gpu.read_backbuffer(rect(100, 30, 1, 1)), [255, 0, 0, 255]),
            &|game| {
                game.gpu.dispose_buffer(game.stored);
                game.end_recording();
            },
            // Four recordings can be kept.
            &|game| take_free_pages(game, 2),
            &|game| take_free_pages(game, 6),
            &|game| {
                game.gpu.set_targets(&[game.gpu.target(8, 8)], None);
                game.gpu.clear(RED);
                game.gpu.bind_backbuffer();
            },
            &|game| restart_with(game, Answer::SUBOPTIMAL_KHR),
            &|game| {
                restart_with(game, Answer::SUBOPTIMAL_KHR);
                game.end_recording();
            },
            &|game| restart_with(game, Answer::NOT_READY),
        ];
        for sequel in sequels {
            let game = Game::in_mid_frame(desktop, PresentInterval::Immediate);
            sequel(&game);
            game.end(desktop);
            desktop.assert_presents(&game.gpu, game.window);
            desktop.sdl.destroy(game.window);
        }
    });
}

/// Validation sees a missing barrier only while the first submission has not been waited for.
#[test]
fn a_copy_over_half_a_frame_waits_for_its_draws() {
    ANY.run(|desktop| {
        let game = Game::in_mid_frame(desktop, PresentInterval::Immediate);
        game.present_to(game.window);
        desktop.layer.hold();
        game.draw_first_half();
        assert!(!game.gpu.is_complete(game.measure()));
        game.gpu.write_color(game.texture, RED);
        game.gpu.fill(MARK, YELLOW);
        game.gpu.swap();
        eventually("both halves are submitted", || desktop.layer.held_submissions() >= 2);
        desktop.layer.release();
        desktop.assert_shows(&game.whole_frame());
    });
}

#[test]
fn with_two_windows_no_frame_starts_on_the_wrong_one() {
    ANY.run(|desktop| {
        let game = Game::in_mid_frame(desktop, PresentInterval::Immediate);
        let second = desktop.sdl.window(SIZE);
        game.present_to(second);
        desktop.layer.reset_calls();
        for window in [game.window, second].repeat(3) {
            game.start();
            game.present_to(window);
        }
        assert_eq!(desktop.layer.calls("vkCmdDraw*"), 6 * 4);
    });
}

fn a_window_can_change_or_go_while_it_has_half_a_frame(desktop: &Desktop) {
    let sequels: [&dyn Fn(&Game); 4] = [
        &|game| {
            let second = desktop.sdl.window(SIZE);
            game.gpu.fill(MARK, YELLOW);
            desktop.repeat_until(&game.whole_frame(), 0, || game.gpu.present_to(second));
            desktop.sdl.destroy(second);
        },
        &|game| {
            desktop.sdl.hide(game.window);
            game.gpu.fill(MARK, YELLOW);
            game.gpu.swap();
            game.gpu.backbuffer().assert_is(&game.whole_frame());
            desktop.sdl.show(game.window);
        },
        &|game| {
            game.gpu
                .reset(FNA3D_PresentationParameters { multi_sample_count: 4, ..window_parameters(game.window, SIZE) })
        },
        &|game| game.gpu.reset(window_parameters(game.window, SIZE)),
    ];
    for (sequel, interval) in
        sequels.into_iter().zip([PresentInterval::Immediate, PresentInterval::Default].into_iter().cycle())
    {
        let game = Game::in_mid_frame(desktop, interval);
        sequel(&game);
        game.start();
        game.gpu.fill(MARK, YELLOW);
        desktop.repeat_until(&game.whole_frame(), 0, || game.gpu.swap());
        for _ in 0..3 {
            game.gpu.swap();
            game.start();
        }
        // The device goes first, with its image.
        drop(game.gpu);
        desktop.sdl.destroy(game.window);
    }
}
