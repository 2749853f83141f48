//! Making and destroying a device, and asking what it can do.

use std::ffi::c_void;

use fnavk_macros::forward;

use crate::abi::arguments::{enum_value, non_negative, read, write_outputs};
use crate::abi::boundary::{callable_hooks, guard};
use crate::abi::devices::{self, call, with_device};
use crate::abi::{debugging, exit, lock, trace_file};
use crate::device::{Device, Presentation};
use crate::fallback::Original;
use crate::fault::{Fault, Result, refuse};
use crate::ffi::*;
use crate::log;
use crate::options::Options;
use crate::window::{self, VULKAN_WINDOW_FLAG, Window};
use crate::xna::{PIXEL_SAMPLERS, SurfaceFormat, VERTEX_SAMPLERS};

pub(super) fn presentation(raw: &FNA3D_PresentationParameters) -> Result<Presentation> {
    Ok(Presentation {
        size: [
            non_negative(raw.back_buffer_width, "backBufferWidth")?,
            non_negative(raw.back_buffer_height, "backBufferHeight")?,
        ],
        format: enum_value(raw.back_buffer_format, "backBufferFormat")?,
        depth: enum_value(raw.depth_stencil_format, "depthStencilFormat")?,
        samples: non_negative(raw.multi_sample_count, "multiSampleCount")?,
        interval: enum_value(raw.presentation_interval, "presentationInterval")?,
    })
}

/// Equals `FNA3D_COMPILED_VERSION` of the headers that came with the library.
#[forward]
#[unsafe(no_mangle)]
pub extern "C-unwind" fn FNA3D_LinkedVersion() -> u32 {
    FNA3D_COMPILED_VERSION
}

/// Returns the flags that an SDL window needs: `SDL_WINDOW_VULKAN`, unless fnavk falls back to the game's own library.
/// Call it on the thread that makes windows, after SDL's video has been initialised.
#[forward]
#[unsafe(no_mangle)]
pub extern "C-unwind" fn FNA3D_PrepareWindowAttributes() -> u32 {
    const NAME: &str = "FNA3D_PrepareWindowAttributes";
    // The game's own library could do nothing with a device of ours.
    let original = guard(NAME, || Ok(if devices::is_any_live() { None } else { Original::choose() }));
    // SAFETY: the host vouched for its hooks when it set them. They may throw, so this is outside the guard.
    let flags = original.and_then(|original| unsafe { original.start(callable_hooks) });
    guard(NAME, || Ok(flags.unwrap_or(VULKAN_WINDOW_FLAG)))
}

/// Gives a window's size in pixels.
#[forward]
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn FNA3D_GetDrawableSize(window: *mut c_void, w: *mut i32, h: *mut i32) {
    // SAFETY: `w` and `h` are each null or point to an integer, and a window is a live one.
    guard("FNA3D_GetDrawableSize", || unsafe {
        write_outputs((w, "w"), (h, "h"), || {
            if window.is_null() {
                refuse!("window is null");
            }
            let [width, height] = Window::find(window).map_err(Fault::refused)?.size;
            Ok((width as i32, height as i32))
        })
    })
}

/// Makes a device, which is headless if the window is null. Debug mode turns on Vulkan's validation layer. If there is
/// no device to be had, it raises an error and returns null.
#[forward]
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn FNA3D_CreateDevice(
    presentation_parameters: *mut FNA3D_PresentationParameters,
    debug_mode: u8,
) -> *mut FNA3D_Device {
    guard("FNA3D_CreateDevice", || {
        log::forget_repeats();
        // SAFETY: `presentation_parameters` is null or points to the parameters.
        let raw = unsafe { read(presentation_parameters, "presentationParameters") }?;
        let (presentation, handle) = (presentation(&raw)?, raw.device_window_handle);
        // SAFETY: the handle is a live window of SDL's, or one from `FNAVK_CreateWindow`.
        let window = (!handle.is_null()).then(|| unsafe { Window::find(handle) }).transpose().map_err(Fault::fatal)?;
        let options = Options::read(window::hint);
        let device = std::thread::scope(|scope| {
            // Without this thread the lock is only slower.
            let _ = std::thread::Builder::new().spawn_scoped(scope, lock::prepare_barrier);
            Device::new(options, presentation, debug_mode != 0, window.as_ref(), devices::release_window)
        });
        let device = device.map_err(|fault| Fault::fatal(fault.into_reason().unwrap_or_default()))?;
        let device = devices::add(device, handle.expose_provenance());
        exit::watch_this_process();
        trace_file::start(device, raw, debug_mode);
        debugging::start(device)?;
        Ok(device)
    })
}

/// Waits for the GPU, then frees the device and every resource that is left.
#[forward]
#[unsafe(no_mangle)]
pub extern "C-unwind" fn FNA3D_DestroyDevice(device: *mut FNA3D_Device) {
    guard("FNA3D_DestroyDevice", || {
        let mut host = devices::remove(device)?;
        trace_file::finish(device);
        debugging::finish(&mut host);
        Ok(())
    })
}

fn supports(name: &'static str, device: *mut FNA3D_Device, formats: &[SurfaceFormat]) -> u8 {
    call(name, device, |device| Ok(formats.iter().all(|&format| device.capabilities().color(format).can_sample).into()))
}

#[forward]
#[unsafe(no_mangle)]
pub extern "C-unwind" fn FNA3D_SupportsDXT1(device: *mut FNA3D_Device) -> u8 {
    supports("FNA3D_SupportsDXT1", device, &[SurfaceFormat::Dxt1])
}

#[forward]
#[unsafe(no_mangle)]
pub extern "C-unwind" fn FNA3D_SupportsS3TC(device: *mut FNA3D_Device) -> u8 {
    supports("FNA3D_SupportsS3TC", device, &[SurfaceFormat::Dxt3, SurfaceFormat::Dxt5])
}

#[forward]
#[unsafe(no_mangle)]
pub extern "C-unwind" fn FNA3D_SupportsBC7(device: *mut FNA3D_Device) -> u8 {
    supports("FNA3D_SupportsBC7", device, &[SurfaceFormat::Bc7])
}

/// True of every device.
#[forward]
#[unsafe(no_mangle)]
pub extern "C-unwind" fn FNA3D_SupportsHardwareInstancing(device: *mut FNA3D_Device) -> u8 {
    call("FNA3D_SupportsHardwareInstancing", device, |_| Ok(1))
}

/// True of every device.
#[forward]
#[unsafe(no_mangle)]
pub extern "C-unwind" fn FNA3D_SupportsNoOverwrite(device: *mut FNA3D_Device) -> u8 {
    call("FNA3D_SupportsNoOverwrite", device, |_| Ok(1))
}

#[forward]
#[unsafe(no_mangle)]
pub extern "C-unwind" fn FNA3D_SupportsSRGBRenderTargets(device: *mut FNA3D_Device) -> u8 {
    call("FNA3D_SupportsSRGBRenderTargets", device, |device| {
        Ok(device.capabilities().color(SurfaceFormat::ColorSrgb).can_render.into())
    })
}

/// Gives 16 and 4.
#[forward]
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn FNA3D_GetMaxTextureSlots(
    device: *mut FNA3D_Device,
    textures: *mut i32,
    vertex_textures: *mut i32,
) {
    let slots = || with_device(device, |_| Ok((PIXEL_SAMPLERS as i32, VERTEX_SAMPLERS as i32)));
    // SAFETY: `textures` and `vertex_textures` are each null or point to room for a result.
    guard("FNA3D_GetMaxTextureSlots", || unsafe {
        write_outputs((textures, "textures"), (vertex_textures, "vertexTextures"), slots)
    })
}

/// Returns the sample count that a target of this format would get: the next one up that the device has, else
/// its highest.
#[forward]
#[unsafe(no_mangle)]
pub extern "C-unwind" fn FNA3D_GetMaxMultiSampleCount(
    device: *mut FNA3D_Device,
    format: FNA3D_SurfaceFormat,
    multi_sample_count: i32,
) -> i32 {
    call("FNA3D_GetMaxMultiSampleCount", device, |device| {
        let support = device.capabilities().color(enum_value(format, "format")?);
        let asked = non_negative(multi_sample_count, "multiSampleCount")?;
        Ok(if asked == 0 || !support.can_render { 0 } else { support.sample_counts.nearest(asked) as i32 })
    })
}
