//! Our own additions to the interface, `fnavk.h`.

use std::ffi::{c_char, c_void};

use crate::abi::arguments::{bytes_mut, non_negative, read, write_output};
use crate::abi::boundary::guard;
use crate::abi::devices::{release_window, with_device};
use crate::fault::{Fault, refuse};
use crate::ffi::*;
use crate::options::Options;
use crate::vulkan::describe_devices;
use crate::window::native::{self, NativeWindow, System};
use crate::window::{self, Window, WindowKey};
use crate::xna::{Enumerated, SurfaceFormat};

/// Cut to fit, and terminated.
fn c_array<const LENGTH: usize>(text: &str) -> [c_char; LENGTH] {
    std::array::from_fn(|at| text.as_bytes().get(at).filter(|_| at + 1 < LENGTH).map_or(0, |&byte| byte as c_char))
}

impl Default for FNAVK_Capabilities {
    fn default() -> Self {
        // SAFETY: it has only integers.
        unsafe { std::mem::zeroed() }
    }
}

/// Gives what the device runs on, and the optional features in effect.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn FNAVK_GetCapabilities(
    device: *mut FNA3D_Device,
    capabilities: *mut FNAVK_Capabilities,
) {
    let find = || {
        with_device(device, |device| {
            let found = device.capabilities();
            let formats = || SurfaceFormat::ALL.iter().map(|&format| (format as u32, found.color(format)));
            Ok(FNAVK_Capabilities {
                device_name: c_array(&found.device_name),
                features: c_array(&found.features),
                api_version: found.api_version,
                max_texture_size: found.max_texture_size,
                max_cube_size: found.max_cube_size,
                max_volume_size: found.max_volume_size,
                texture_formats: formats().map(|(bit, format)| u32::from(format.can_sample) << bit).sum(),
                target_formats: formats().map(|(bit, format)| u32::from(format.can_render) << bit).sum(),
                frames_in_flight: device.options().frames_in_flight as u32,
                validation: found.is_validated.into(),
            })
        })
    };
    // SAFETY: `capabilities` is null or points to room for the result.
    guard("FNAVK_GetCapabilities", || unsafe { write_output(capabilities, "capabilities", find) })
}

/// Never waits, so the counts of Vulkan work lag behind the calls. They are exact right after a read-back.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn FNAVK_GetCounters(device: *mut FNA3D_Device, counters: *mut FNAVK_Counters) {
    let find = || {
        with_device(device, |device| {
            let (totals, statistics) = (device.totals(), device.statistics());
            Ok(FNAVK_Counters {
                frames: totals.frames,
                presents: statistics.presents.get(),
                draws: totals.draws,
                vulkan_draws: statistics.draws.get(),
                passes: statistics.passes.get(),
                barriers: statistics.barriers.get(),
                submissions: statistics.submissions.get(),
                pipelines_compiled: statistics.pipelines.get(),
                swapchains_created: statistics.swapchains.get(),
                bytes_uploaded: totals.bytes_uploaded,
                descriptor_pools: statistics.descriptor_pools.get(),
                query_pools: statistics.query_pools.get(),
                device_memory: statistics.device_memory.get(),
                host_memory: statistics.host_memory.get(),
            })
        })
    };
    // SAFETY: `counters` is null or points to room for the result.
    guard("FNAVK_GetCounters", || unsafe { write_output(counters, "counters", find) })
}

/// Never waits, so the counts lag behind the draws. They are exact right after a read-back.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn FNAVK_GetCompileCounters(
    device: *mut FNA3D_Device,
    counters: *mut FNAVK_CompileCounters,
) {
    let find = || {
        with_device(device, |device| {
            let statistics = device.statistics();
            Ok(FNAVK_CompileCounters {
                ready: statistics.pipelines_ready.get(),
                linked: statistics.pipelines_linked.get(),
                waited: statistics.pipelines_waited.get(),
                background_stages: statistics.stages_ahead.get(),
                background_pipelines: statistics.pipelines_ahead.get(),
                pending: device.compiler().unfinished() as u64,
            })
        })
    };
    // SAFETY: `counters` is null or points to room for the result.
    guard("FNAVK_GetCompileCounters", || unsafe { write_output(counters, "counters", find) })
}

/// Waits until the background has compiled all that it can for the effects loaded so far, and has saved it. A loading
/// screen may call it last. Other threads can use the device meanwhile, but must not destroy it.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn FNAVK_FinishCompiling(device: *mut FNA3D_Device) {
    guard("FNAVK_FinishCompiling", || with_device(device, |device| Ok(device.compiler().clone())).map(|it| it.finish()))
}

/// Waits for the frames that have been swapped, then describes the window's swapchain. Returns 0 if it has none.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn FNAVK_GetPresentInfo(
    device: *mut FNA3D_Device,
    window: *mut c_void,
    info: *mut FNAVK_PresentInfo,
) -> u8 {
    guard("FNAVK_GetPresentInfo", || {
        let mut found = false;
        let find = || {
            let surfaces = with_device(device, |device| {
                device.defer_wait_for_submitted();
                Ok(device.surfaces())
            })?;
            if window.is_null() {
                refuse!("window is null");
            }
            // SAFETY: the handle is a live window of SDL's, or one from `FNAVK_CreateWindow`.
            let window = unsafe { Window::find(window) }.map_err(Fault::refused)?;
            let Some(swapchain) = surfaces.find(window.key).and_then(|surface| surface.swapchain_info()) else {
                return Ok(FNAVK_PresentInfo::default());
            };
            found = true;
            let [present_mode, format, color_space] = swapchain.raw_values();
            Ok(FNAVK_PresentInfo {
                present_mode,
                format,
                color_space,
                width: swapchain.size[0],
                height: swapchain.size[1],
                image_count: swapchain.image_count,
                has_unsynchronized_mode: swapchain.has_unsynchronized_mode.into(),
            })
        };
        // SAFETY: `info` is null or points to room for the result.
        unsafe { write_output(info, "info", find) }?;
        Ok(found.into())
    })
}

/// Returns a handle that serves wherever an `SDL_Window*` does. An Xlib display must have had `XInitThreads`.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn FNAVK_CreateWindow(native_window: *const FNAVK_NativeWindow) -> *mut c_void {
    guard("FNAVK_CreateWindow", || {
        // SAFETY: `native_window` is null or points to a window description.
        let FNAVK_NativeWindow { system, display, window, width, height } =
            unsafe { read(native_window, "nativeWindow") }?;
        let system = match system {
            FNAVK_WINDOW_XLIB => System::Xlib,
            FNAVK_WINDOW_XCB => System::Xcb,
            FNAVK_WINDOW_WAYLAND => System::Wayland,
            FNAVK_WINDOW_WIN32 => System::Win32,
            FNAVK_WINDOW_METAL => System::Metal,
            _ => refuse!("system is {system}, not {FNAVK_WINDOW_XLIB} to {FNAVK_WINDOW_METAL}"),
        };
        if window == 0 || (display.is_null() && system != System::Metal) {
            refuse!("the display or the window of nativeWindow is null");
        }
        let size = [non_negative(width, "width")?, non_negative(height, "height")?];
        // SAFETY: the host vouches for its handles until it destroys this one.
        let handle =
            unsafe { native::add(NativeWindow { system, display: display.expose_provenance(), window, size }) };
        Ok(std::ptr::without_provenance_mut(handle))
    })
}

/// Call it when the window's size in pixels changes. While a side is 0, as for a minimised window, presents are skipped.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn FNAVK_SetWindowSize(window: *mut c_void, width: i32, height: i32) {
    guard("FNAVK_SetWindowSize", || {
        match native::resize(window.addr(), [non_negative(width, "width")?, non_negative(height, "height")?]) {
            true => Ok(()),
            false => refuse!("window is not a live one from FNAVK_CreateWindow"),
        }
    })
}

/// Call it before destroying the native window. It returns when no device uses the window any more.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn FNAVK_DestroyWindow(window: *mut c_void) {
    guard("FNAVK_DestroyWindow", || {
        if !native::remove(window.addr()) {
            refuse!("window is not a live one from FNAVK_CreateWindow");
        }
        release_window(WindowKey::Native(window.addr()));
        Ok(())
    })
}

/// Writes a line for each Vulkan device, saying which a headless device would use and why. As `snprintf` does, it
/// cuts the text to fit and returns its full length.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn FNAVK_DescribeDevices(text: *mut c_char, capacity: usize) -> usize {
    guard("FNAVK_DescribeDevices", || {
        let description = describe_devices(&Options::read(window::hint));
        if capacity > 0 {
            crate::abi::arguments::not_null(text, "text")?;
            let length = description.len().min(capacity - 1);
            // SAFETY: `text` points to `capacity` bytes, and `length` is less than that.
            let room = unsafe { bytes_mut(text.cast(), length + 1) }?;
            room[..length].copy_from_slice(&description.as_bytes()[..length]);
            room[length] = 0;
        }
        Ok(description.len())
    })
}
