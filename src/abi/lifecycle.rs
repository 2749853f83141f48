//! Making and destroying a device, and asking what it can do.

use std::ffi::c_void;

use super::arguments::{answer_both, choice, natural, read};
use super::boundary::guard;
use super::devices::{self, call, with_device};
use super::*;
use crate::device::{Device, Presentation};
use crate::fault::{Fault, Result, refuse};
use crate::log;
use crate::options::Options;
use crate::vulkan::nearest_sample_count;
use crate::window::{self, VULKAN_WINDOW_FLAG, Window};
use crate::xna::{PIXEL_SAMPLERS, SurfaceFormat, VERTEX_SAMPLERS};

pub(super) fn presentation(raw: &FNA3D_PresentationParameters) -> Result<Presentation> {
    Ok(Presentation {
        size: [
            natural(raw.back_buffer_width, "backBufferWidth")?,
            natural(raw.back_buffer_height, "backBufferHeight")?,
        ],
        format: choice(raw.back_buffer_format, "backBufferFormat")?,
        depth: choice(raw.depth_stencil_format, "depthStencilFormat")?,
        samples: natural(raw.multi_sample_count, "multiSampleCount")?,
        interval: choice(raw.presentation_interval, "presentationInterval")?,
    })
}

/// Equals `FNA3D_COMPILED_VERSION` of the headers that came with the library.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn FNA3D_LinkedVersion() -> u32 {
    FNA3D_COMPILED_VERSION
}

/// Returns the flags that an SDL window needs: `SDL_WINDOW_VULKAN`.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn FNA3D_PrepareWindowAttributes() -> u32 {
    VULKAN_WINDOW_FLAG
}

/// Gives a window's size in pixels.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn FNA3D_GetDrawableSize(window: *mut c_void, w: *mut i32, h: *mut i32) {
    // SAFETY: the host's pointers; see the module `abi`.
    guard("FNA3D_GetDrawableSize", || unsafe {
        answer_both((w, "w"), (h, "h"), || {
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
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn FNA3D_CreateDevice(
    presentation_parameters: *mut FNA3D_PresentationParameters,
    debug_mode: u8,
) -> *mut FNA3D_Device {
    guard("FNA3D_CreateDevice", || {
        log::forget_repeats();
        // SAFETY: the host's pointer; see the module `abi`.
        let raw = unsafe { read(presentation_parameters, "presentationParameters") }?;
        let (presentation, handle) = (presentation(&raw)?, raw.device_window_handle);
        // SAFETY: as above.
        let window = (!handle.is_null()).then(|| unsafe { Window::find(handle) }).transpose().map_err(Fault::fatal)?;
        let options = Options::read(window::hint);
        let device = std::thread::scope(|scope| {
            // Without this thread the lock is only slower.
            let _ = std::thread::Builder::new().spawn_scoped(scope, super::lock::prepare_barrier);
            Device::new(options, presentation, debug_mode != 0, window.as_ref(), devices::release_window)
        });
        let device = device.map_err(|fault| Fault::fatal(fault.into_reason().unwrap_or_default()))?;
        let device = devices::add(device, handle.expose_provenance());
        super::exit::watch_this_process();
        tracing::start(device, raw, debug_mode);
        Ok(device)
    })
}

/// Waits for the GPU, then frees the device and every resource that is left.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn FNA3D_DestroyDevice(device: *mut FNA3D_Device) {
    guard("FNA3D_DestroyDevice", || devices::remove(device).map(|_host| tracing::finish(device)))
}

fn supports(name: &'static str, device: *mut FNA3D_Device, formats: &[SurfaceFormat]) -> u8 {
    call(name, device, |device| {
        Ok(formats.iter().all(|&format| device.context().formats.color(format).can_sample).into())
    })
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn FNA3D_SupportsDXT1(device: *mut FNA3D_Device) -> u8 {
    supports("FNA3D_SupportsDXT1", device, &[SurfaceFormat::Dxt1])
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn FNA3D_SupportsS3TC(device: *mut FNA3D_Device) -> u8 {
    supports("FNA3D_SupportsS3TC", device, &[SurfaceFormat::Dxt3, SurfaceFormat::Dxt5])
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn FNA3D_SupportsBC7(device: *mut FNA3D_Device) -> u8 {
    supports("FNA3D_SupportsBC7", device, &[SurfaceFormat::Bc7])
}

/// True of every device.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn FNA3D_SupportsHardwareInstancing(device: *mut FNA3D_Device) -> u8 {
    call("FNA3D_SupportsHardwareInstancing", device, |_| Ok(1))
}

/// True of every device.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn FNA3D_SupportsNoOverwrite(device: *mut FNA3D_Device) -> u8 {
    call("FNA3D_SupportsNoOverwrite", device, |_| Ok(1))
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn FNA3D_SupportsSRGBRenderTargets(device: *mut FNA3D_Device) -> u8 {
    call("FNA3D_SupportsSRGBRenderTargets", device, |device| {
        Ok(device.context().formats.color(SurfaceFormat::ColorSrgb).can_render().into())
    })
}

/// Gives 16 and 4.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn FNA3D_GetMaxTextureSlots(
    device: *mut FNA3D_Device,
    textures: *mut i32,
    vertex_textures: *mut i32,
) {
    let slots = || with_device(device, |_| Ok((PIXEL_SAMPLERS as i32, VERTEX_SAMPLERS as i32)));
    // SAFETY: the host's pointers; see the module `abi`.
    guard("FNA3D_GetMaxTextureSlots", || unsafe {
        answer_both((textures, "textures"), (vertex_textures, "vertexTextures"), slots)
    })
}

/// Returns the sample count that a target of this format would get: the next one up that the device has, else
/// its highest.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn FNA3D_GetMaxMultiSampleCount(
    device: *mut FNA3D_Device,
    format: FNA3D_SurfaceFormat,
    multi_sample_count: i32,
) -> i32 {
    call("FNA3D_GetMaxMultiSampleCount", device, |device| {
        let counts = device.context().formats.color(choice(format, "format")?).sample_counts;
        let asked = natural(multi_sample_count, "multiSampleCount")?;
        Ok(if asked == 0 || counts.is_empty() { 0 } else { nearest_sample_count(counts, asked) as i32 })
    })
}
