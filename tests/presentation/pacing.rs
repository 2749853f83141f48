//! How far the game runs ahead of the GPU, and that it harms nothing there. Validation cannot see either.

use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::thread;
use std::time::{Duration, Instant};

use crate::desktop::*;

fn with_frames_in_flight(frames: u64) -> Process {
    let process = Process::new();
    if frames == 2 { process.without_env("FNAVK_FRAMES_IN_FLIGHT") } else { process.env("FNAVK_FRAMES_IN_FLIGHT", "1") }
}

#[test]
fn the_game_runs_two_frames_ahead_of_a_stopped_gpu_or_one_if_it_asks() {
    for frames in [2, 1] {
        ANY.run_in(with_frames_in_flight(frames), |desktop| {
            let ((gpu, window), swaps, layer) = (desktop.game(), AtomicU64::new(0), &desktop.layer);
            assert_eq!(u64::from(gpu.capabilities().frames_in_flight), frames);
            gpu.present_info(window);
            layer.hold();
            thread::scope(|scope| {
                let watcher = scope.spawn(|| {
                    eventually("the game gets ahead", || swaps.load(SeqCst) >= frames);
                    thread::sleep(Duration::from_millis(300));
                    let ahead = swaps.load(SeqCst);
                    layer.release();
                    ahead
                });
                for _ in 0..5 {
                    gpu.clear(RED);
                    gpu.swap();
                    swaps.fetch_add(1, SeqCst);
                }
                assert_eq!(watcher.join().unwrap(), frames);
            });
        });
    }
}

#[test]
fn an_image_is_acquired_only_at_the_swap_from_a_short_swapchain() {
    ANY.run(|desktop| {
        let ((gpu, _), layer) = (desktop.game(), &desktop.layer);
        gpu.finish();
        layer.reset_calls();
        gpu.fill(WHOLE, RED);
        gpu.finish();
        assert!(layer.calls("vkQueueSubmit") > 0);
        assert_eq!(layer.calls("vkAcquireNextImageKHR"), 0);
        gpu.swap();
        gpu.finish();
        assert_eq!(layer.calls("vkQueuePresentKHR"), 1);
        assert_eq!(layer.swapchains()[0].min_image_count, 3);
    });
}

#[test]
fn a_frames_drawing_waits_for_an_image_only_without_vsync() {
    ANY.run(|desktop| {
        for (interval, milliseconds) in [(PresentInterval::Default, 0), (PresentInterval::Immediate, 1)] {
            let (gpu, window) = desktop.game_with(SIZE, interval);
            gpu.finish();
            desktop.layer.take_acquire_timeout();
            gpu.clear(RED);
            gpu.swap();
            gpu.present_info(window);
            assert_eq!(desktop.layer.take_acquire_timeout(), Some(Duration::from_millis(milliseconds)));
        }
    });
}

fn every_driver_has_present_wait() -> bool {
    // SAFETY: plain queries of an instance that nothing else uses.
    unsafe {
        let entry = ash::Entry::load().expect("Vulkan");
        let instance = entry.create_instance(&vk::InstanceCreateInfo::default(), None).unwrap();
        let has_it = instance.enumerate_physical_devices().unwrap().into_iter().all(|device| {
            let extensions = instance.enumerate_device_extension_properties(device).unwrap();
            extensions.iter().any(|it| it.extension_name_as_c_str() == Ok(ash::khr::present_wait::NAME))
        });
        instance.destroy_instance(None);
        has_it
    }
}

#[test]
fn only_the_one_frame_option_waits_for_the_display_and_only_with_a_limit() {
    for (frames, masked) in [(1, false), (1, true), (2, false)] {
        let process = with_frames_in_flight(frames);
        ANY.run_in(if masked { process.disable("present-wait") } else { process }, |desktop| {
            let is_due = frames == 1 && !masked && every_driver_has_present_wait();
            let ((gpu, window), layer) = (desktop.game(), &desktop.layer);
            assert!(gpu.has("present-wait") || !is_due);
            let waits_in_four_frames = || {
                gpu.finish();
                layer.reset_calls();
                (0..4).for_each(|_| gpu.swap());
                gpu.finish();
                assert_eq!(layer.calls("vkQueuePresentKHR"), 4);
                layer.calls("vkWaitForPresentKHR")
            };
            let expected = if frames == 1 && gpu.has("present-wait") { 4 } else { 0 };
            assert_eq!(waits_in_four_frames(), expected);
            layer.inject(Fault::new("vkWaitForPresentKHR", vk::Result::TIMEOUT).forever());
            assert_eq!(waits_in_four_frames(), expected);
            let presentation_interval = PresentInterval::Immediate as i32;
            gpu.reset(FNA3D_PresentationParameters { presentation_interval, ..window_parameters(window, SIZE) });
            assert_eq!(waits_in_four_frames(), 0);
        });
    }
}

#[test]
fn a_slow_gpu_sees_each_frames_own_vertices_constants_and_texels() {
    const FRAMES: usize = 12;
    ANY.run(|desktop| {
        let (gpu, _) = desktop.game();
        let effect = gpu.effect(&one_pass("float4 Tint;", PASS_THROUGH, "ps_3_0\n bind c0, Tint\n mov oC0, c0"));
        let (texture, buffer) = (gpu.texture(1, 1), gpu.vertex_buffer(true, 1 << 20));
        let (mut expected, ballast) = (Picture::filled(SIZE[0], SIZE[1], BLUE), vec![0u8; 700 << 10]);
        gpu.clear(BLUE);
        desktop.layer.slow_down(Duration::from_millis(15));
        for frame in 0..FRAMES {
            let [first, second, third] =
                [0, 1, 2].map(|row| (rect(4 * frame as i32, 4 * row, 4, 4), numbered(3 * frame + row as usize)));
            // Pages fill up and come round again within these few frames.
            gpu.write_buffer(buffer, 0, &ballast, SetDataOptions::Discard);
            gpu.fill(first.0, first.1);
            effect.set("Tint", &second.1);
            gpu.apply(effect);
            gpu.draw(quad(second.0));
            gpu.write_color(texture, third.1);
            gpu.show(third.0, texture);
            gpu.swap();
            expected =
                [first, second, third].into_iter().fold(expected, |picture, (area, color)| picture.with(area, color));
        }
        desktop.layer.release();
        desktop.assert_shows(&expected);
    });
}

#[test]
fn a_game_with_nothing_to_show_keeps_its_pace_and_does_not_spin() {
    ANY.run(|desktop| {
        let (gpu, window) = desktop.game();
        desktop.sdl.hide(window);
        let start = Instant::now();
        (0..12).for_each(|_| gpu.swap());
        assert!(start.elapsed() >= Duration::from_millis(200));
    });
}
