//! What the screen shows of the backbuffer.

use std::ptr::null_mut;

use crate::desktop::*;

on_every_platform!(
    the_screen_has_the_backbuffer_byte_for_byte,
    the_source_rectangle_is_scaled_into_the_destination_with_black_around_it,
    nothing_is_encoded_twice_whatever_formats_the_surface_offers,
);

fn the_screen_has_the_backbuffer_byte_for_byte(desktop: &Desktop) {
    let (gpu, window) = desktop.game();
    for samples in [0, 4] {
        gpu.reset(FNA3D_PresentationParameters { multi_sample_count: samples, ..window_parameters(window, SIZE) });
        gpu.paint(&fresh_picture(SIZE));
        // A read in the middle of a frame neither ends it nor costs its present.
        gpu.finish();
        gpu.fill(rect(8, 8, 16, 16), YELLOW);
        let backbuffer = gpu.backbuffer();
        assert_eq!(backbuffer.at(8, 8), YELLOW);
        gpu.swap();
        desktop.assert_shows(&backbuffer);
    }
    let info = gpu.present_info(window).unwrap();
    assert!([vk::Format::B8G8R8A8_UNORM, vk::Format::R8G8B8A8_UNORM].contains(&vk::Format::from_raw(info.format)));
    assert_eq!(info.color_space, vk::ColorSpaceKHR::SRGB_NONLINEAR.as_raw());

    let (mut w, mut h) = (0, 0);
    // SAFETY: a live window and two outputs.
    unsafe { FNA3D_GetDrawableSize(window, &mut w, &mut h) };
    assert_eq!([[w, h], [info.width as i32, info.height as i32]], [SIZE; 2]);
}

/// The window after a present without filtering.
fn scaled(backbuffer: &Picture, source: Rect, destination: Rect) -> Picture {
    Picture::from_fn(SIZE[0], SIZE[1], |x, y| {
        let from_x = source.x + (x - destination.x) * source.w / destination.w;
        let from_y = source.y + (y - destination.y) * source.h / destination.h;
        let is_covered = contains(destination, x, y) && contains(backbuffer.area(), from_x, from_y);
        if is_covered { backbuffer.at(from_x, from_y) } else { BLACK }
    })
}

fn the_source_rectangle_is_scaled_into_the_destination_with_black_around_it(desktop: &Desktop) {
    desktop.sdl.set_hint("FNA3D_BACKBUFFER_SCALE_NEAREST", "1");
    let (gpu, window) = desktop.game();
    let whole = gpu.backbuffer_area();
    for (mut source, mut destination) in [
        (rect(8, 4, 40, 12), whole),
        (rect(8, 4, 20, 10), rect(30, 9, 20, 10)),
        (rect(0, 0, 20, 10), rect(100, 8, 60, 40)),
        (rect(0, 0, 40, 20), rect(-20, 28, 80, 40)),
        (rect(150, -4, 20, 12), rect(10, 10, 40, 24)),
    ] {
        // Each swapchain image is left full of colour, which the black must replace.
        (0..5).for_each(|_| gpu.swap());
        let picture = fresh_picture(SIZE);
        gpu.paint(&picture);
        call!(gpu, FNA3D_SwapBuffers, &mut source, &mut destination, null_mut());
        desktop.assert_shows(&scaled(&picture, source, destination));
    }

    let picture = fresh_picture([40, 16]);
    gpu.reset(window_parameters(window, [40, 16]));
    gpu.paint(&picture);
    gpu.swap();
    desktop.assert_shows(&scaled(&picture, picture.area(), whole));
}

#[test]
fn scaling_is_smooth_by_default() {
    ANY.run(|desktop| {
        let (gpu, window) = desktop.game();
        gpu.reset(window_parameters(window, [2, 1]));
        gpu.paint(&Picture::from_fn(2, 1, |x, _| [RED, BLUE][x as usize]));
        let ramp = Picture::from_fn(SIZE[0], SIZE[1], |x, _| {
            let blue = ((x as f32 + 0.5) / SIZE[0] as f32 * 2.0 - 0.5).clamp(0.0, 1.0);
            [1.0 - blue, 0.0, blue, 1.0]
        });
        desktop.repeat_until(&ramp, 2, || gpu.swap());
    });
}

fn nothing_is_encoded_twice_whatever_formats_the_surface_offers(desktop: &Desktop) {
    use vk::Format;
    let (gpu, window) = desktop.game();
    let offers =
        [[Format::B8G8R8A8_SRGB; 2], [Format::B8G8R8A8_UNORM; 2], [Format::B8G8R8A8_SRGB, Format::B8G8R8A8_UNORM]];
    for offered in offers {
        let formats = offered.map(|format| vk::SurfaceFormatKHR::default().format(format));
        desktop.layer.set_surface(Surface { formats: Some(formats.into()), ..Surface::default() });
        for (format, best) in [(SurfaceFormat::ColorSrgb, offered[0]), (SurfaceFormat::Color, offered[1])] {
            let back_buffer_format = format as i32;
            gpu.reset(FNA3D_PresentationParameters { back_buffer_format, ..window_parameters(window, SIZE) });
            gpu.paint(&fresh_picture(SIZE));
            let stored = Picture::decode(SurfaceFormat::Color, SIZE, &gpu.read_backbuffer(gpu.backbuffer_area()));
            // A blit from sRGB to sRGB decodes and encodes, which Vulkan lets a driver round.
            desktop.repeat_until(&stored, u8::from(format == SurfaceFormat::ColorSrgb), || gpu.swap());
            assert_eq!(desktop.layer.swapchains()[0].format, best);
        }
    }
}

#[test]
fn the_hud_is_on_the_window_and_never_in_the_backbuffer() {
    const PANEL: Color = rgba(16, 18, 26, 255);
    ANY.run_in(Process::new().env("FNAVK_HUD", "1"), |desktop| {
        let [hud_width, hud_height] = FNA3D::hud::SIZE.map(|side| side as i32);
        let size = [hud_width + 16, hud_height + 8];
        let gpu = Gpu::with(window_parameters(desktop.sdl.window(size), size));
        let picture = fresh_picture(size);
        gpu.paint(&picture);
        // The panel's bottom margin, and the game beside and below it.
        let covered = picture.clone().with(rect(0, 0, hud_width, hud_height), PANEL);
        desktop.repeat_until(&covered.cropped(rect(0, hud_height - 4, size[0], 12)), 0, || gpu.swap());
        gpu.backbuffer().assert_near(&picture, STEP, "the backbuffer");
    });
}
