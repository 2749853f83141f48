//! Windows that come, go, hide and change size under a running game.

use std::ptr::null_mut;

use crate::desktop::sdl::{HIDDEN, MINIMIZED};
use crate::desktop::*;

on_every_platform!(
    two_windows_take_frames_in_turn,
    a_window_can_be_destroyed_right_after_a_swap_and_made_again,
    a_storm_of_resizes_ends_with_the_right_picture,
    a_hidden_or_minimised_window_costs_only_its_presents,
    resources_live_through_a_hundred_and_twenty_swapchains,
    a_reset_with_no_window_or_a_surface_with_no_area_skips_the_presents,
);

fn two_windows_take_frames_in_turn(desktop: &Desktop) {
    let (gpu, first) = desktop.game();
    let second = desktop.sdl.window(SIZE);
    desktop.sdl.place(first, [20, 40]);
    desktop.sdl.place(second, [220, 160]);
    desktop.assert_presents(&gpu, second);
    let (pictures, made) = ([SIZE; 2].map(fresh_picture), gpu.counters().swapchains_created);
    let frame = || {
        for (picture, window) in pictures.iter().zip([first, second]) {
            gpu.paint(picture);
            gpu.present_to(window);
        }
    };
    if !desktop.system.is_wayland() {
        eventually("the windows lie side by side", || {
            desktop.sdl.pump();
            frame();
            let screenshot = Screenshot::take();
            pictures.iter().all(|picture| screenshot.shows(picture, 0))
        });
    }
    (0..3).for_each(|_| frame());
    desktop.assert_shows(&pictures[1]);
    assert_eq!((gpu.counters().swapchains_created, desktop.layer.swapchains().len()), (made, 2));
    desktop.sdl.destroy(second);
    if desktop.system.is_wayland() {
        // Weston may have put the second over the first, but it keeps what is covered.
        desktop.assert_shows(&pictures[0]);
    }
    desktop.assert_presents(&gpu, first);
}

fn a_window_can_be_destroyed_right_after_a_swap_and_made_again(desktop: &Desktop) {
    let (gpu, mut window) = desktop.game();
    for round in 0..6 {
        (0..round).for_each(|_| gpu.present_to(window));
        match round % 3 {
            // This destroys the window too, and the next one may get its address and its id.
            2 => {
                desktop.sdl.quit();
                desktop.sdl.start();
            }
            _ => desktop.sdl.destroy(window),
        }
        let live = desktop.layer.live_objects();
        assert!(!live.contains_key("SwapchainKHR") && !live.contains_key("SurfaceKHR"), "round {round}: {live:?}");
        window = desktop.sdl.window(SIZE);
        gpu.reset(window_parameters(window, SIZE));
        gpu.swap();
    }
    desktop.assert_presents(&gpu, window);
}

fn a_storm_of_resizes_ends_with_the_right_picture(desktop: &Desktop) {
    let (gpu, window) = desktop.game();
    let (kept, mut random) = (gpu.solid_texture(GREEN), fastrand::Rng::with_seed(5));
    for _ in 0..24 {
        let size = [random.i32(150..200), random.i32(30..90)];
        // Each of these may come before the others, or not at all.
        if random.bool() {
            gpu.reset(window_parameters(window, size));
        }
        desktop.sdl.resize(window, size);
        if random.bool() {
            desktop.sdl.pump();
        }
        gpu.show(gpu.backbuffer_area(), kept);
        gpu.swap();
    }
    gpu.backbuffer().assert_all(GREEN);
    desktop.sdl.resize(window, [151, 43]);
    gpu.reset(window_parameters(window, [151, 43]));
    desktop.assert_presents(&gpu, window);
}

/// Runs frames that each add to the backbuffer, and returns how many were presented.
fn run_unseen(desktop: &Desktop, gpu: &Gpu, window: Window) -> u64 {
    gpu.present_info(window);
    let before = gpu.counters().presents;
    gpu.clear(CLEAR);
    gpu.set_blend(ADDITIVE);
    for _ in 0..12 {
        desktop.sdl.pump();
        gpu.fill(gpu.backbuffer_area(), rgba(1, 2, 3, 4));
        gpu.swap();
    }
    gpu.set_blend(OPAQUE);
    gpu.backbuffer().assert_all(rgba(12, 24, 36, 48));
    gpu.counters().presents - before
}

fn a_hidden_or_minimised_window_costs_only_its_presents(desktop: &Desktop) {
    let sdl = &desktop.sdl;
    // As FNA starts.
    let window = sdl.window_with(SIZE, FNA3D_PrepareWindowAttributes() | HIDDEN);
    let gpu = Gpu::with(window_parameters(window, SIZE));
    for _ in 0..2 {
        assert_eq!(run_unseen(desktop, &gpu, window), 0);
        sdl.show(window);
        desktop.assert_presents(&gpu, window);
        gpu.swap();
        sdl.hide(window);
    }
    sdl.show(window);
    desktop.assert_presents(&gpu, window);

    sdl.minimize(window);
    if !desktop.system.is_wayland() {
        eventually("the window is minimised", || {
            sdl.pump();
            gpu.swap();
            sdl.has_flag(window, MINIMIZED)
        });
        assert_eq!(run_unseen(desktop, &gpu, window), 0);
        sdl.restore(window);
    } else {
        // Wayland tells a program nothing, just stops asking for frames, and only the user can restore its window.
        eventually("the compositor stops taking frames", || run_unseen(desktop, &gpu, window) == 0);
        #[cfg(unix)]
        weston::switch_windows();
    }
    desktop.assert_presents(&gpu, window);
}

#[test]
#[cfg(unix)]
fn a_frozen_compositor_that_keeps_every_image_does_not_stop_the_game() {
    Platform { system: System::Wayland, sdl: 2 }.run(|desktop| {
        let window = desktop.sdl.window(SIZE);
        let presentation_interval = PresentInterval::Immediate as i32;
        let gpu = Gpu::with(FNA3D_PresentationParameters { presentation_interval, ..window_parameters(window, SIZE) });
        desktop.assert_presents(&gpu, window);
        let images = gpu.present_info(window).unwrap().image_count;
        // The time-outs of these acquires are the driver's own.
        assert!(weston::while_frozen(|| run_unseen(desktop, &gpu, window)) <= images.into());
        desktop.assert_presents(&gpu, window);
    });
}

#[test]
fn a_window_that_was_never_shown_leaves_no_surface_behind() {
    ANY.run(|desktop| {
        let window = desktop.sdl.window_with(SIZE, FNA3D_PrepareWindowAttributes() | HIDDEN);
        let gpu = Gpu::with(window_parameters(window, SIZE));
        gpu.swap();
        desktop.sdl.quit();
        assert!(!desktop.layer.live_objects().contains_key("SurfaceKHR"));
        desktop.sdl.start();
        desktop.assert_presents(&gpu, desktop.sdl.window(SIZE));
    });
}

#[test]
#[cfg(unix)]
fn no_window_goes_unwatched_when_sdl_runs_out_of_memory() {
    Platform { system: System::X11, sdl: 3 }.run(|desktop| {
        let ((gpu, first), sdl) = (desktop.game(), &desktop.sdl);
        sdl.destroy(first);
        let mut refusals = 0;
        for end in [Sdl::hide, Sdl::destroy] {
            for spared in 0.. {
                let window = sdl.window(SIZE);
                let was_starved = sdl.starve(spared, || gpu.present_to(window));
                refusals += log::allow_warnings("no memory to watch the window");
                desktop.assert_presents(&gpu, window);
                end(sdl, window);
                assert!(!desktop.layer.live_objects().contains_key("SurfaceKHR"), "allocation {spared}");
                if !was_starved {
                    break;
                }
            }
        }
        assert!(refusals >= 4, "the event watch and the property must each have failed");
    });
}

fn resources_live_through_a_hundred_and_twenty_swapchains(desktop: &Desktop) {
    let (gpu, window) = desktop.game();
    let (picture, target) = (fresh_picture(SIZE), gpu.target(SIZE[0], SIZE[1]));
    let (texture, vertices) = (gpu.texture_of(&picture), gpu.vertices(&gpu.triangles(quad(target.area()))));
    gpu.set_targets(&[target], None);
    gpu.show(target.area(), texture);
    gpu.bind_backbuffer();
    gpu.set_texture(0, target.texture, POINT);
    let made = gpu.counters().swapchains_created;
    for round in 0..120 {
        let presentation_interval = [PresentInterval::Immediate, PresentInterval::One][round % 2] as i32;
        let size = [SIZE[0] + (119 - round as i32) % 7, SIZE[1]];
        gpu.reset(FNA3D_PresentationParameters { presentation_interval, ..window_parameters(window, size) });
        gpu.draw_stored(vertices, 0, 1);
        gpu.swap();
    }
    desktop.assert_shows(&picture);
    gpu.finish();
    assert_eq!(gpu.counters().swapchains_created - made, 120);
    assert_eq!(desktop.layer.live_objects()["SwapchainKHR"], 1);
    drop(gpu);
    assert_eq!(desktop.layer.live_objects(), [].into());
}

fn a_reset_with_no_window_or_a_surface_with_no_area_skips_the_presents(desktop: &Desktop) {
    let (gpu, window) = desktop.game();
    gpu.reset(window_parameters(null_mut(), SIZE));
    assert_eq!(run_unseen(desktop, &gpu, window), 0);
    desktop.assert_presents(&gpu, window);

    // As Windows reports a minimised window.
    gpu.reset(window_parameters(window, SIZE));
    gpu.finish();
    desktop.layer.set_surface(Surface { extent: Some([0, 0]), ..Surface::default() });
    desktop.layer.inject(Fault::new("vkAcquireNextImageKHR", vk::Result::ERROR_OUT_OF_DATE_KHR));
    assert_eq!(run_unseen(desktop, &gpu, window), 0);
    desktop.layer.set_surface(Surface::default());
    desktop.assert_presents(&gpu, window);
}
