//! Whatever the window system answers, only presents are lost.

use vk::Result as Answer;

use crate::desktop::*;

on_every_platform!(
    every_answer_to_an_acquire_costs_at_most_its_present,
    every_answer_to_a_present_costs_at_most_its_present,
    each_swapchain_image_has_its_own_semaphore_however_many_there_are,
);

const ACQUIRE: &str = "vkAcquireNextImageKHR";
const PRESENT: &str = "vkQueuePresentKHR";
const SURFACE_QUERIES: [&str; 5] = [
    "vkGetPhysicalDeviceSurfaceCapabilitiesKHR",
    "vkGetPhysicalDeviceSurfaceFormatsKHR",
    "vkGetPhysicalDeviceSurfacePresentModesKHR",
    "vkCreateSwapchainKHR",
    "vkGetSwapchainImagesKHR",
];

/// Runs six frames under the faults. Each must be drawn, and the first frame after them must be seen. Returns how many
/// of the six were presented.
fn survive(desktop: &Desktop, gpu: &Gpu, faults: &[Fault]) -> u64 {
    gpu.finish();
    let before = gpu.counters().presents;
    faults.iter().for_each(|&fault| desktop.layer.inject(fault));
    gpu.clear(CLEAR);
    gpu.set_blend(ADDITIVE);
    for _ in 0..6 {
        gpu.fill(rect(0, 0, 2, 2), rgba(1, 2, 3, 4));
        gpu.swap();
    }
    gpu.set_blend(OPAQUE);
    assert_eq!(gpu.read_backbuffer(rect(1, 1, 1, 1)), [6, 12, 18, 24], "{faults:?}");
    assert!(desktop.layer.injected().len() >= faults.len(), "{faults:?} did not all happen");
    let presented = gpu.counters().presents - before;
    desktop.layer.clear_faults();

    let picture = fresh_picture([8, 8]);
    gpu.show(picture.area(), gpu.texture_of(&picture));
    gpu.swap();
    if cfg!(windows) {
        // Wine repaints a window that has a new surface, at times over its first frame. So that frame is only counted.
        gpu.finish();
        assert_eq!(gpu.counters().presents - before, presented + 1, "{faults:?}");
        desktop.repeat_until(&picture, 0, || gpu.swap());
        gpu.finish();
    } else {
        desktop.assert_shows(&picture);
    }
    presented
}

fn every_answer_to_an_acquire_costs_at_most_its_present(desktop: &Desktop) {
    let (gpu, _) = desktop.game();
    for (answer, once, always) in [
        (Answer::SUBOPTIMAL_KHR, 6..=6, 6),
        (Answer::ERROR_OUT_OF_DATE_KHR, 6..=6, 0),
        (Answer::TIMEOUT, 6..=6, 0),
        (Answer::NOT_READY, 6..=6, 0),
        // Frames that were already on their way go with the surface.
        (Answer::ERROR_SURFACE_LOST_KHR, 3..=5, 0),
    ] {
        let fault = Fault::new(ACQUIRE, answer);
        assert!(once.contains(&survive(desktop, &gpu, &[fault])), "{answer}");
        assert_eq!(survive(desktop, &gpu, &[fault.forever()]), always, "{answer}");
    }
    assert_eq!(desktop.layer.calls("vkResetFences"), desktop.layer.calls("vkQueueSubmit"));
    drop(gpu);
    assert_eq!(desktop.layer.live_objects(), [].into());
}

fn every_answer_to_a_present_costs_at_most_its_present(desktop: &Desktop) {
    let (gpu, _) = desktop.game();
    for (answer, once, always) in [
        (Answer::SUBOPTIMAL_KHR, 6..=6, 6),
        (Answer::ERROR_OUT_OF_DATE_KHR, 5..=5, 0),
        (Answer::TIMEOUT, 5..=5, 0),
        (Answer::ERROR_SURFACE_LOST_KHR, 3..=5, 0),
    ] {
        let fault = Fault::new(PRESENT, answer);
        assert!(once.contains(&survive(desktop, &gpu, &[fault])), "{answer}");
        assert_eq!(survive(desktop, &gpu, &[fault.forever()]), always, "{answer}");
    }
    drop(gpu);
    assert_eq!(desktop.layer.live_objects(), [].into());
}

#[test]
fn each_step_of_making_a_swapchain_can_fail() {
    ANY.run(|desktop| {
        let (gpu, _) = desktop.game();
        let outdated = Fault::new(ACQUIRE, Answer::ERROR_OUT_OF_DATE_KHR);
        for call in SURFACE_QUERIES {
            assert!(survive(desktop, &gpu, &[outdated, Fault::new(call, Answer::ERROR_SURFACE_LOST_KHR)]) >= 3);
        }
        for answer in [Answer::ERROR_NATIVE_WINDOW_IN_USE_KHR, Answer::ERROR_OUT_OF_DEVICE_MEMORY] {
            assert_eq!(survive(desktop, &gpu, &[outdated, Fault::new("vkCreateSwapchainKHR", answer).forever()]), 0);
            log::expect_warning(&format!("vkCreateSwapchainKHR gave VK_{answer:?}"));
        }
        drop(gpu);
        assert_eq!(desktop.layer.live_objects(), [].into());
    });
}

#[test]
fn lists_that_change_while_they_are_read_are_read_again() {
    ANY.run(|desktop| {
        let (gpu, _) = desktop.game();
        let second_call = |list| Fault::new(list, Answer::INCOMPLETE).after(1);
        for list in [SURFACE_QUERIES[1], SURFACE_QUERIES[2], SURFACE_QUERIES[4]] {
            let faults = [Fault::new(ACQUIRE, Answer::ERROR_OUT_OF_DATE_KHR), second_call(list)];
            assert_eq!(survive(desktop, &gpu, &faults), 6, "{list}");
        }
    });
}

#[test]
fn a_swapchain_that_is_always_suboptimal_is_not_made_again_every_frame() {
    ANY.run(|desktop| {
        let (gpu, window) = desktop.game();
        let made_under = |fault| {
            gpu.finish();
            let before = gpu.counters().swapchains_created;
            survive(desktop, &gpu, &[fault]);
            gpu.counters().swapchains_created - before
        };
        let suboptimal = Fault::new(PRESENT, Answer::SUBOPTIMAL_KHR);
        assert_eq!([suboptimal, suboptimal, suboptimal.forever()].map(made_under), [1; 3]);

        desktop.layer.inject(suboptimal.forever());
        desktop.sdl.resize(window, [170, 50]);
        gpu.reset(window_parameters(window, [170, 50]));
        desktop.assert_presents(&gpu, window);
    });
}

fn each_swapchain_image_has_its_own_semaphore_however_many_there_are(desktop: &Desktop) {
    let (gpu, window) = desktop.game();
    let least = desktop.layer.swapchains()[0].min_image_count;
    for count in [6, least, 8, least + 1] {
        gpu.finish();
        desktop.layer.set_surface(Surface { image_count: Some(count), ..Surface::default() });
        assert_eq!(survive(desktop, &gpu, &[Fault::new(ACQUIRE, Answer::ERROR_OUT_OF_DATE_KHR)]), 6);
        let (images, live) = (gpu.present_info(window).unwrap().image_count, desktop.layer.live_objects());
        assert_eq!(desktop.layer.swapchains()[0].min_image_count, count);
        // Each submission has a fence, and a semaphore for its acquire.
        assert_eq!(live["Semaphore"] - live["Fence"], i64::from(images));
    }
}

#[test]
fn a_device_lost_at_an_acquire_or_a_present_is_reported_once() {
    ANY.run(|desktop| {
        for call in [ACQUIRE, PRESENT] {
            let (gpu, window) = desktop.game();
            desktop.layer.inject(Fault::new(call, Answer::ERROR_DEVICE_LOST));
            (0..10).for_each(|_| gpu.swap());
            desktop.sdl.destroy(window);
            drop(gpu);
            let errors = log::take_errors();
            assert!(errors.len() == 1 && errors[0].contains("VK_ERROR_DEVICE_LOST"), "{errors:?}");
            assert_eq!(desktop.layer.live_objects(), [].into());
        }
    });
}

#[test]
fn memory_can_run_out_at_each_creation_that_a_present_needs() {
    ANY.run(|desktop| {
        // The canvas for an sRGB-only surface is among them.
        let formats = vec![vk::SurfaceFormatKHR::default().format(vk::Format::B8G8R8A8_SRGB)];
        desktop.layer.set_surface(Surface { formats: Some(formats), ..Surface::default() });
        let (gpu, window) = desktop.game();
        for spared in 0.. {
            gpu.finish();
            desktop.sdl.hide(window);
            desktop.sdl.show(window);
            let creations =
                "vkCreateXlib*|vkCreateXcb*|vkCreateWin32*|vkCreateSwapchainKHR|vkCreateSemaphore|vkCreateImage";
            desktop.layer.inject(Fault::new(creations, Answer::ERROR_OUT_OF_HOST_MEMORY).after(spared).forever());
            let presents = gpu.counters().presents;
            gpu.swap();
            gpu.finish();
            let told = log::take_errors().len() + log::allow_warnings("the window has no Vulkan surface");
            assert_eq!(told, usize::from(gpu.counters().presents == presents), "{:?}", desktop.layer.injected());
            desktop.layer.clear_faults();
            desktop.assert_presents(&gpu, window);
            if told == 0 {
                return assert!(spared >= 5);
            }
        }
    });
}

#[test]
fn a_frame_goes_without_the_hud_when_there_is_no_memory_for_it() {
    ANY.run_in(Process::new().env("FNAVK_HUD", "1"), |desktop| {
        let size = FNA3D::hud::SIZE.map(|side| side as i32);
        let gpu = Gpu::with(window_parameters(desktop.sdl.window(size), size));
        desktop.layer.inject(Fault::new("vkCreateBuffer", Answer::ERROR_OUT_OF_HOST_MEMORY).forever());
        gpu.clear(RED);
        desktop.repeat_until(&Picture::filled(size[0], size[1], RED), 0, || gpu.swap());
        assert!(!desktop.layer.injected().is_empty());
    });
}

#[test]
fn a_surfaces_format_that_takes_no_blit_is_passed_over() {
    ANY.run(|desktop| {
        const FIRST: vk::Format = vk::Format::A2R10G10B10_UNORM_PACK32;
        let formats = [FIRST, vk::Format::R5G6B5_UNORM_PACK16].map(|it| vk::SurfaceFormatKHR::default().format(it));
        let lacks = |format| if format == FIRST { vk::FormatFeatureFlags::BLIT_DST } else { Default::default() };
        desktop.layer.set_profile(fnavk_test_layer::Profile { lacks, ..Default::default() });
        desktop.layer.set_surface(Surface { formats: Some(formats.into()), ..Surface::default() });
        let _game = desktop.game();
        assert_eq!(desktop.layer.swapchains()[0].format, formats[1].format);
    });
}

#[test]
fn a_device_lost_while_waiting_for_a_present_is_reported() {
    ANY.run_in(Process::new().env("FNAVK_FRAMES_IN_FLIGHT", "1"), |desktop| {
        let (gpu, _) = desktop.game();
        gpu.finish();
        desktop.layer.inject(Fault::new("vkWaitForPresentKHR", Answer::ERROR_DEVICE_LOST));
        gpu.swap();
        gpu.finish();
        let errors = log::take_errors();
        assert_eq!(errors.len(), usize::from(gpu.has("present-wait")));
        assert!(errors.iter().all(|error| error.contains("VK_ERROR_DEVICE_LOST")), "{errors:?}");
        // The layer repeats the news at the next submit, which a driver need not.
        assert_eq!(desktop.layer.calls("vkQueueSubmit"), gpu.counters().submissions);
    });
}

#[test]
fn a_gpu_that_can_make_no_swapchain_is_passed_over_and_with_none_left_there_is_no_device() {
    const CAUSE: &str = "vkCreateSwapchainKHR gave VK_ERROR_INITIALIZATION_FAILED";
    ANY.run(|desktop| {
        let fault = Fault::new("vkCreateSwapchainKHR", Answer::ERROR_INITIALIZATION_FAILED);
        desktop.layer.set_profile(fnavk_test_layer::Profile { has_twin: true, ..Default::default() });
        desktop.layer.inject(fault);
        drop(desktop.game());
        log::expect_warning(CAUSE);

        // FNA's window is still hidden when it makes its device.
        let window = desktop.sdl.window_with(SIZE, FNA3D_PrepareWindowAttributes() | sdl::HIDDEN);
        desktop.layer.inject(fault.forever());
        assert!(Gpu::try_create(window_parameters(window, SIZE), true).is_none());
        let errors = log::take_errors();
        assert!(errors.len() == 1 && errors[0].contains("no usable Vulkan device"), "{errors:?}");
        assert_eq!((errors[0].matches(CAUSE).count(), desktop.layer.live_objects()), (2, [].into()));
    });
}
