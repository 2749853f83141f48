//! A driver that runs out of memory, or loses the device, at each call in turn.

use std::time::{Duration, Instant};

use fnavk_test_layer::{Profile, SUBMITS_AND_WAITS};
use vk::Result as Answer;

use crate::harness::*;
use crate::scene::draw_scene;
use crate::{is_full, scaled};

/// The starts of the names of the calls that can run out of memory.
const HUNGRY: [&str; 11] = [
    "vkCreate",
    "vkAllocate",
    "vkBind",
    "vkMapMemory",
    "vkBeginCommandBuffer",
    "vkEndCommandBuffer",
    "vkReset",
    "vkQueueSubmit",
    "vkWaitForFences",
    "vkGetQueryPoolResults",
    "vkGetPhysicalDeviceImageFormatProperties",
];

fn create() -> Option<Gpu> {
    Gpu::try_create(parameters(SIDE, SIDE), true)
}

/// A fault for each call that the scene makes, or in the quick form for the first call of each function.
fn each_hungry_call(layer: &Layer) -> Vec<Fault> {
    assert!(draw_scene(&Gpu::new()));
    let calls = layer.all_calls().into_iter().filter(|(name, _)| HUNGRY.iter().any(|start| name.starts_with(start)));
    let faults = calls.flat_map(|(name, count)| {
        let answers = [Answer::ERROR_OUT_OF_HOST_MEMORY, Answer::ERROR_OUT_OF_DEVICE_MEMORY].into_iter().cycle();
        (0..if is_full() { count } else { 1 }).zip(answers).map(move |(spared, it)| Fault::new(name, it).after(spared))
    });
    let faults = Vec::from_iter(faults);
    println!("{} calls fail in turn", faults.len());
    assert!(faults.len() >= 25);
    faults
}

#[track_caller]
fn assert_nothing_is_left(layer: &Layer, fault: Fault) {
    assert_eq!((layer.live_objects(), layer.allocated().total()), ([].into(), 0), "{fault:?}");
    assert_eq!(log::take_validation_messages(), [""; 0], "{fault:?}");
}

#[test]
fn a_passing_lack_of_memory_at_any_call_goes_unnoticed() {
    scaled(0, 0, |_| {
        let layer = install_layer();
        for fault in each_hungry_call(&layer) {
            layer.inject(fault);
            let is_right = draw_scene(&create().unwrap());
            let errors = log::take_errors();
            // Vulkan gives no second try at this one.
            if layer.injected() == ["vkEndCommandBuffer"] {
                assert!(errors.len() <= 1 && (is_right || errors.len() == 1), "{fault:?}: {errors:?}");
            } else {
                assert!(is_right && errors.is_empty(), "{fault:?}: {errors:?}");
            }
            layer.clear_faults();
            assert_nothing_is_left(&layer, fault);
        }
    });
}

#[test]
fn a_lasting_lack_of_memory_at_any_call_is_an_error_and_leaks_nothing() {
    scaled(0, 0, |_| {
        let layer = install_layer();
        for fault in each_hungry_call(&layer) {
            layer.inject(fault.forever());
            let gpu = create();
            let is_right = gpu.as_ref().is_some_and(draw_scene);
            let errors = log::take_errors();
            assert!(is_right || !errors.is_empty(), "{fault:?} spoils the frame in silence");
            assert!(errors.iter().all(|error| error.contains("_MEMORY")), "{fault:?}: {errors:?}");
            layer.clear_faults();
            // When memory is back the game can go on, unless it has been told that the device is lost.
            if let Some(gpu) = gpu {
                let is_right = draw_scene(&gpu);
                let mut errors = errors.into_iter().chain(log::take_errors());
                assert!(is_right || errors.any(|error| error.contains("device is lost")), "after {fault:?}");
            }
            // The scene has used the null handles that it was given.
            log::take_warnings();
            assert_nothing_is_left(&layer, fault);
        }
    });
}

#[test]
fn a_device_lost_at_any_submit_or_wait_is_reported_once_and_then_is_inert() {
    scaled(0, 0, |_| {
        let layer = install_layer();
        for spared in 0.. {
            let fault = Fault::new(SUBMITS_AND_WAITS, Answer::ERROR_DEVICE_LOST).after(spared);
            layer.inject(fault);
            let gpu = Gpu::new();
            draw_scene(&gpu);
            gpu.finish();
            if layer.injected().is_empty() {
                // The last wait of all is DestroyDevice's.
                drop(gpu);
                assert_eq!(layer.injected(), ["vkQueueWaitIdle"]);
                assert!(spared >= 8);
                return assert_nothing_is_left(&layer, fault);
            }
            let errors = log::take_errors();
            assert!(errors.len() == 1 && errors[0].contains("VK_ERROR_DEVICE_LOST"), "{fault:?}: {errors:?}");

            let (calls, start) = (layer.calls(SUBMITS_AND_WAITS), Instant::now());
            assert!(gpu.is_complete(gpu.measure(gpu.query(), || gpu.fill(WHOLE, RED))));
            assert!(!draw_scene(&gpu));
            gpu.reset(parameters(32, 32));
            assert!(gpu.read_backbuffer(rect(0, 0, 4, 4)).iter().all(|&byte| byte == 0));
            assert_eq!(layer.calls(SUBMITS_AND_WAITS), calls, "{fault:?}");
            assert!(start.elapsed() < Duration::from_secs(5));
            drop(gpu);
            log::assert_quiet();
            layer.clear_faults();
            assert_nothing_is_left(&layer, fault);
        }
    });
}

/// The test above shows that a lost device draws nothing more, so the README must promise no more than the report.
#[test]
fn the_readme_says_that_a_lost_device_is_reported_and_not_survived() {
    let readme = Vec::from_iter(include_str!("../../README.md").split_whitespace()).join(" ").to_lowercase();
    let sentences = Vec::from_iter(readme.split(". ").filter(|sentence| sentence.contains("lost device")));
    assert!(!sentences.is_empty());
    for sentence in sentences {
        assert!(
            sentence.contains("report") && !sentence.contains("surviv") && !sentence.contains("recover"),
            "{sentence}"
        );
    }
}

/// An idle buffer moves to video memory at the end of a frame, and stays where it is if there is none.
#[test]
fn a_loss_is_still_reported_after_an_allocation_that_may_fail_has_failed() {
    on_layered_gpu(|gpu, layer| {
        let buffer = gpu.vertex_buffer(true, 16);
        gpu.write_buffer(buffer, 0, &[1u8; 16], SetDataOptions::Discard);
        layer.inject(Fault::new("vkCreateBuffer", Answer::ERROR_OUT_OF_DEVICE_MEMORY).forever());
        (0..47).for_each(|_| gpu.swap());
        assert!(!layer.injected().is_empty() && log::take_errors().is_empty());

        // Polling a query reports nothing, so the loss is untold when the buffer next tries to move.
        layer.clear_faults();
        layer.inject(Fault::new("vkQueueSubmit", Answer::ERROR_DEVICE_LOST));
        gpu.pixel_count(gpu.measure(gpu.query(), || gpu.fill(WHOLE, RED)));
        log::assert_quiet();
        layer.inject(Fault::new("vkCreateBuffer", Answer::ERROR_OUT_OF_DEVICE_MEMORY).forever());
        (0..3).for_each(|_| gpu.swap());
        assert!(layer.injected().contains(&"vkCreateBuffer"));
        assert_loss_was_reported_once();
    });
}

#[track_caller]
fn assert_loss_was_reported_once() {
    let errors = log::take_errors();
    assert!(errors.len() == 1 && errors[0].contains("VK_ERROR_DEVICE_LOST"), "{errors:?}");
}

#[test]
fn a_loss_is_still_reported_after_a_warning_hook_has_thrown() {
    unsafe extern "C-unwind" fn throw(_: *const std::ffi::c_char) {
        std::panic::resume_unwind(Box::new(()));
    }
    on_layered_gpu(|gpu, layer| {
        // The read then has both a warning and the loss to deliver.
        layer.inject(Fault::new("vkCreateGraphicsPipelines", Answer::ERROR_UNKNOWN).forever());
        layer.inject(Fault::new("vkQueueSubmit", Answer::ERROR_DEVICE_LOST));
        gpu.fill(WHOLE, RED);
        // SAFETY: the hooks are functions of this program.
        unsafe { FNA3D_HookLogFunctions(Some(log::on_info), Some(throw), Some(log::on_error)) };
        assert!(std::panic::catch_unwind(|| gpu.read_backbuffer(rect(0, 0, 1, 1))).is_err());
        log::hook();
        gpu.swap();
        assert_loss_was_reported_once();
    });
}

#[test]
fn a_failure_that_is_neither_a_lack_of_memory_nor_a_loss_is_a_warning() {
    on_layered_gpu(|gpu, layer| {
        layer.inject(Fault::new("vkCreateImage", Answer::ERROR_UNKNOWN));
        assert!(gpu.texture(1, 1).raw.is_null());
        log::expect_warning("FNA3D_CreateTexture2D: vkCreateImage gave VK_ERROR_UNKNOWN");

        let texture = gpu.solid_texture(GREEN);
        gpu.show(WHOLE, texture);
        gpu.finish();
        layer.inject(Fault::new("vkCreateGraphicsPipelines", Answer::ERROR_UNKNOWN).forever());
        layer.reset_calls();
        for _ in 0..8 {
            gpu.fill(WHOLE, RED);
            gpu.swap();
        }
        gpu.clear(BLUE);
        gpu.fill(WHOLE, RED);
        gpu.show(rect(0, 0, 4, 4), texture);
        gpu.backbuffer().assert_only(rect(0, 0, 4, 4), GREEN, BLUE);
        assert!(layer.calls("vkCreateGraphicsPipelines") < 8, "the pipeline is tried in every frame");
        log::expect_warning("vkCreateGraphicsPipelines gave VK_ERROR_UNKNOWN");
        layer.clear_faults();
        assert!(draw_scene(gpu));
    });
}

#[test]
fn any_failure_to_make_a_device_is_an_error() {
    isolated(|| {
        let layer = install_layer();
        layer.inject(Fault::new("vkCreateImage", Answer::ERROR_UNKNOWN));
        assert!(create().is_none());
        assert_eq!(log::take_errors(), ["FNA3D_CreateDevice: vkCreateImage gave VK_ERROR_UNKNOWN"]);
    });
}

#[test]
fn a_gpu_that_does_not_start_gives_way_to_the_next() {
    isolated(|| {
        const CAUSE: &str = "vkCreateDevice gave VK_ERROR_INITIALIZATION_FAILED";
        let (layer, fault) = (install_layer(), Fault::new("vkCreateDevice", Answer::ERROR_INITIALIZATION_FAILED));
        layer.set_profile(Profile { has_twin: true, ..Profile::default() });
        layer.inject(fault);
        assert!(draw_scene(&create().unwrap()));
        log::expect_warning(CAUSE);

        layer.inject(fault.forever());
        assert!(create().is_none());
        let errors = log::take_errors();
        assert!(errors.len() == 1 && errors[0].matches(CAUSE).count() >= 2, "{errors:?}");
        assert_nothing_is_left(&layer, fault);
    });
}

#[test]
fn nothing_is_destroyed_in_use_when_waiting_for_the_queue_runs_out_of_memory() {
    isolated(|| {
        let (layer, gpu) = (install_layer(), Gpu::new());
        layer.inject(Fault::new("vkQueueWaitIdle", Answer::ERROR_OUT_OF_HOST_MEMORY).times(20));
        layer.slow_down(Duration::from_millis(200));
        gpu.fill(WHOLE, RED);
        gpu.swap();
        drop(gpu);
        assert_eq!((layer.calls("vkQueueWaitIdle"), layer.live_objects()), (21, [].into()));
    });
}

#[test]
fn a_list_of_extensions_that_changes_is_read_again() {
    isolated(|| {
        let layer = install_layer();
        layer.inject(Fault::new("vkEnumerateDeviceExtensionProperties", Answer::INCOMPLETE).after(1));
        assert!(draw_scene(&Gpu::new()));
        assert_eq!(layer.injected().len(), 1);
    });
}

#[test]
fn a_game_goes_on_with_the_command_buffers_that_it_has() {
    on_layered_gpu(|gpu, layer| {
        gpu.finish();
        layer.inject(Fault::new("vkCreateCommandPool", Answer::ERROR_OUT_OF_HOST_MEMORY).forever());
        layer.slow_down(Duration::from_millis(50));
        assert!(draw_scene(gpu));
        assert!(!layer.injected().is_empty());
    });
}
