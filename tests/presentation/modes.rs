//! The mode and the colour space of the live swapchain.

use PresentInterval::{Default, Immediate, One, Two};
use vk::{ColorSpaceKHR as Space, Format, PresentModeKHR as Mode};

use crate::desktop::*;

const ALL_MODES: &[Mode] = &[Mode::FIFO_RELAXED, Mode::MAILBOX, Mode::FIFO, Mode::IMMEDIATE];
const MAILBOX_HINT: &str = "FNA3D_VULKAN_FORCE_MAILBOX_VSYNC";
const LATE_SWAP_HINT: &str = "FNA3D_ENABLE_LATESWAPTEAR";

fn set_interval(gpu: &Gpu, window: Window, interval: PresentInterval) {
    let presentation_interval = interval as i32;
    gpu.reset(FNA3D_PresentationParameters { presentation_interval, ..window_parameters(window, SIZE) });
}

/// `expected` is for Default, One, Two and Immediate.
#[track_caller]
fn assert_modes(desktop: &Desktop, gpu: &Gpu, window: Window, offered: &[Mode], expected: [Mode; 4]) {
    desktop.layer.set_surface(Surface { present_modes: Some(offered.into()), ..Surface::default() });
    for (interval, mode) in [Default, One, Two, Immediate].into_iter().zip(expected) {
        set_interval(gpu, window, interval);
        gpu.swap();
        let info = gpu.present_info(window).unwrap();
        assert_eq!(desktop.layer.swapchains()[0].present_mode, mode, "{interval:?} among {offered:?}");
        assert_eq!(info.present_mode, mode.as_raw());
        assert_eq!(info.has_unsynchronized_mode != 0, offered.contains(&Mode::MAILBOX));
    }
}

#[test]
fn each_interval_and_hint_gets_the_best_mode_on_offer() {
    let [fifo, relaxed, mailbox, immediate] = [Mode::FIFO, Mode::FIFO_RELAXED, Mode::MAILBOX, Mode::IMMEDIATE];
    ANY.run(|desktop| {
        let window = desktop.sdl.window(SIZE);
        // The mode for Default and One, with every mode on offer, then with only FIFO and MAILBOX.
        for (hints, [first, second]) in [
            (["0", "0"], [fifo, fifo]),
            (["1", "0"], [mailbox, mailbox]),
            (["0", "1"], [relaxed, fifo]),
            (["1", "1"], [relaxed, mailbox]),
        ] {
            desktop.sdl.set_hint(MAILBOX_HINT, hints[0]);
            desktop.sdl.set_hint(LATE_SWAP_HINT, hints[1]);
            let gpu = Gpu::with(window_parameters(window, SIZE));
            assert_modes(desktop, &gpu, window, ALL_MODES, [first, first, fifo, immediate]);
            assert_modes(desktop, &gpu, window, &[fifo, mailbox], [second, second, fifo, mailbox]);
            assert_modes(desktop, &gpu, window, &[fifo], [fifo; 4]);
        }
    });
}

on_every_platform!(hints_interval_two_and_a_surface_with_only_fifo_each_get_their_presents);

fn hints_interval_two_and_a_surface_with_only_fifo_each_get_their_presents(desktop: &Desktop) {
    desktop.sdl.set_hint(MAILBOX_HINT, "1");
    desktop.sdl.set_hint("FNA3D_FORCE_DRIVER", "D3D11 %s");
    let (gpu, window) = desktop.game();
    assert!(log::take_infos().iter().any(|info| info.contains("FNA3D_FORCE_DRIVER is D3D11 %s")));
    for (interval, present_modes, mode, presents) in
        [(Two, None, Mode::FIFO, 8), (One, None, Mode::MAILBOX, 4), (Immediate, Some(vec![Mode::FIFO]), Mode::FIFO, 4)]
    {
        desktop.layer.set_surface(Surface { present_modes, ..Surface::default() });
        set_interval(&gpu, window, interval);
        let picture = fresh_picture(SIZE);
        gpu.paint(&picture);
        (0..4).for_each(|_| gpu.swap());
        gpu.finish();
        let swapchain = desktop.layer.swapchains()[0];
        assert_eq!((swapchain.present_mode, swapchain.presents), (mode, presents));
        desktop.assert_shows(&picture);
    }
}

#[test]
fn options_come_from_the_environment_too() {
    ANY.run_in(Process::new().env(LATE_SWAP_HINT, "1").env(MAILBOX_HINT, "false"), |desktop| {
        let window = desktop.sdl.window(SIZE);
        let gpu = Gpu::with(window_parameters(window, SIZE));
        let modes = [Mode::FIFO_RELAXED, Mode::FIFO_RELAXED, Mode::FIFO, Mode::IMMEDIATE];
        assert_modes(desktop, &gpu, window, ALL_MODES, modes);
    });
}

#[test]
fn the_hdr_hint_gives_an_hdr_colour_space_where_one_is_offered() {
    let plain = (Format::B8G8R8A8_UNORM, Space::SRGB_NONLINEAR);
    let hdr10 = (Format::A2B10G10R10_UNORM_PACK32, Space::HDR10_ST2084_EXT);
    let linear = (Format::R16G16B16A16_SFLOAT, Space::EXTENDED_SRGB_LINEAR_EXT);
    ANY.run(|desktop| {
        let window = desktop.sdl.window(SIZE);
        for (hint, offered, expected) in [
            ("1", &[linear, hdr10, plain][..], [hdr10, linear, plain]),
            ("1", &[plain], [plain; 3]),
            ("0", &[linear, hdr10, plain], [plain; 3]),
        ] {
            desktop.sdl.set_hint("FNA3D_ENABLE_HDR_COLORSPACE", hint);
            let formats = offered.iter().map(|&(format, color_space)| vk::SurfaceFormatKHR { format, color_space });
            desktop.layer.set_surface(Surface { formats: Some(formats.collect()), ..Surface::default() });
            let gpu = Gpu::with(window_parameters(window, SIZE));
            let backbuffers = [SurfaceFormat::Rgba1010102, SurfaceFormat::HdrBlendable, SurfaceFormat::Color];
            for (backbuffer, (format, space)) in backbuffers.into_iter().zip(expected) {
                let back_buffer_format = backbuffer as i32;
                gpu.reset(FNA3D_PresentationParameters { back_buffer_format, ..window_parameters(window, SIZE) });
                gpu.swap();
                let (info, live) = (gpu.present_info(window).unwrap(), desktop.layer.swapchains()[0]);
                assert_eq!((live.format, live.color_space, live.presents), (format, space, 1), "{backbuffer:?}");
                assert_eq!((info.format, info.color_space), (format.as_raw(), space.as_raw()));
            }
        }
    });
}
