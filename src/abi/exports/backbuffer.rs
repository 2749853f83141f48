//! The backbuffer, and presenting it.

use std::ffi::c_void;
use std::time::Duration;

use super::lifecycle::presentation;
use fnavk_macros::forward;

use crate::abi::arguments::{bytes_mut, non_negative, not_null, read, write_outputs};
use crate::abi::boundary::guard;
use crate::abi::devices::{call, with_device, with_host};
use crate::abi::tracing;
use crate::abi::tracing::{record, traced};
use crate::device::PresentTarget;
use crate::fault::{Fault, Result, refuse};
use crate::ffi::*;
use crate::vulkan::Surfaces;
use crate::window::Window;
use crate::xna::{PresentInterval, Rect};

/// Stands in for the display's pace while there is nothing to show, so that a minimised game does not spin.
const UNSEEN_FRAME: Duration = Duration::from_micros(16_667);

/// # Safety
/// The pointer is null or points to a rectangle.
unsafe fn optional_rect(pointer: *mut FNA3D_Rect, name: &'static str) -> Result<Option<Rect>> {
    // SAFETY: the pointer is not null, so it points to a rectangle.
    match (!pointer.is_null()).then(|| unsafe { read(pointer, name) }).transpose()? {
        Some(FNA3D_Rect { w, h, .. }) if w < 0 || h < 0 => {
            refuse!("the size of {name} is {w} by {h}, and cannot be negative")
        }
        rect => Ok(rect.map(|FNA3D_Rect { x, y, w, h }| Rect { x, y, w, h })),
    }
}

/// `None` if nothing would be seen.
fn screen(
    surfaces: &Surfaces,
    window: &Window,
    [source, destination]: [Option<Rect>; 2],
) -> Result<Option<PresentTarget>> {
    if !window.visible || window.size.contains(&0) || [source, destination].iter().flatten().any(Rect::is_empty) {
        return Ok(None);
    }
    let surface = surfaces.find_or_make(window).map_err(Fault::refused)?;
    Ok(Some(PresentTarget { surface, size: window.size, source, destination, waiter: None }))
}

/// Ends the frame, and scales the source rectangle of the backbuffer into the destination rectangle of a window. Null
/// means the whole backbuffer, the whole window, or the window of the presentation parameters. If the frame cannot be
/// shown, its work is still done.
#[forward]
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn FNA3D_SwapBuffers(
    device: *mut FNA3D_Device,
    source_rectangle: *mut FNA3D_Rect,
    destination_rectangle: *mut FNA3D_Rect,
    override_window_handle: *mut c_void,
) {
    guard("FNA3D_SwapBuffers", || {
        let (surfaces, own_window, interval) =
            with_host(device, |host| Ok((host.device.surfaces(), host.window, host.device.presentation().interval)))?;
        let own_window = std::ptr::with_exposed_provenance_mut(own_window);
        let window = [override_window_handle, own_window].into_iter().find(|window| !window.is_null());
        // SAFETY: each rectangle is null or readable, and the window is a live one.
        let find_screen = || unsafe {
            let source = optional_rect(source_rectangle, "sourceRectangle")?;
            let rectangles = [source, optional_rect(destination_rectangle, "destinationRectangle")?];
            let Some(window) = window else { return Ok(None) };
            screen(&surfaces, &Window::find(window).map_err(Fault::refused)?, rectangles)
        };
        let (mut screen, refusal) =
            find_screen().map_or_else(|refusal| (None, Err(refusal)), |screen| (screen, Ok(())));
        let is_unseen = window.is_some() && screen.is_none();
        // Recorded first, so that the file has the whole frame if presenting it ends the process.
        record!(device, 0, SwapBuffers { source: source_rectangle, destination: destination_rectangle });
        // A present commits a Wayland surface, and so does the host. One in the middle of the other ends the connection.
        let presented = screen.as_mut().filter(|screen| screen.surface.is_wayland()).map(|screen| {
            let (waiter, presented) = std::sync::mpsc::channel();
            screen.waiter = Some(waiter);
            presented
        });
        let swapped = with_host(device, |host| host.device.swap(screen).map(|()| host.debugging.is_idle()));
        if let Some(presented) = presented {
            let _ = presented.recv();
        }
        if !swapped? {
            crate::abi::debugging::between_frames(device)?;
        }
        crate::abi::devices::bias_to_this_thread(device);
        crate::abi::exit::watch_this_thread();
        if is_unseen && interval != PresentInterval::Immediate {
            std::thread::sleep(UNSEEN_FRAME);
        }
        refusal
    })
}

/// Applies new presentation parameters, as nearly as the device can. Other resources live on.
#[forward]
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn FNA3D_ResetBackbuffer(
    device: *mut FNA3D_Device,
    presentation_parameters: *mut FNA3D_PresentationParameters,
) {
    let export = traced!(device, ResetBackbuffer { parameters: presentation_parameters });
    guard(export, || {
        with_host(device, |host| {
            // SAFETY: `presentation_parameters` is null or points to the parameters.
            let raw = unsafe { read(presentation_parameters, "presentationParameters") }?;
            host.device.reset_backbuffer(presentation(&raw)?)?;
            host.window = raw.device_window_handle.expose_provenance();
            Ok(())
        })
    })
}

/// Reads this frame's pixels, in the backbuffer's format. Those outside the backbuffer are zero.
#[forward]
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn FNA3D_ReadBackbuffer(
    device: *mut FNA3D_Device,
    x: i32,
    y: i32,
    w: i32,
    h: i32,
    data: *mut c_void,
    data_length: i32,
) {
    let export = traced!(device, ReadBackbuffer { area: [x, y, w, h], data_length: tracing::readable(data_length) });
    guard(export, || {
        let (texel, length, inside, readback) = with_device(device, |device| {
            let (applied, size) = (device.presentation(), [non_negative(w, "w")?, non_negative(h, "h")?, 1]);
            let length = applied.format.bytes_for(size);
            if length > non_negative(data_length, "dataLength")?.into() {
                refuse!("dataLength is {data_length}, and the pixels take {length}");
            }
            not_null(data, "data")?;
            let inside = Rect { x, y, w, h }.clipped_to(applied.size);
            let readback = (!inside.is_empty()).then(|| device.read_backbuffer(inside)).transpose()?;
            Ok((applied.format.block_bytes() as usize, length as usize, inside, readback))
        })?;
        // SAFETY: `data` is null or points to `data_length` bytes, and the checked length is no more than that.
        let data = unsafe { bytes_mut(data, length) }?;
        match readback {
            Some(readback) if readback.length() == length => readback.copy_to(data),
            Some(readback) => {
                data.fill(0);
                let rows = data.chunks_mut(w as usize * texel).skip((inside.y - y) as usize);
                for (row, pixels) in rows.zip(readback.wait().chunks(inside.w as usize * texel)) {
                    row[(inside.x - x) as usize * texel..][..pixels.len()].copy_from_slice(pixels);
                }
            }
            None => data.fill(0),
        }
        with_device(device, |device| device.check())
    })
}

#[forward]
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn FNA3D_GetBackbufferSize(device: *mut FNA3D_Device, w: *mut i32, h: *mut i32) {
    let size = || with_device(device, |device| Ok(device.presentation().size.map(|side| side as i32).into()));
    // SAFETY: `w` and `h` are each null or point to room for a result.
    guard("FNA3D_GetBackbufferSize", || unsafe { write_outputs((w, "w"), (h, "h"), size) })
}

#[forward]
#[unsafe(no_mangle)]
pub extern "C-unwind" fn FNA3D_GetBackbufferSurfaceFormat(device: *mut FNA3D_Device) -> FNA3D_SurfaceFormat {
    call("FNA3D_GetBackbufferSurfaceFormat", device, |device| Ok(device.presentation().format as i32))
}

#[forward]
#[unsafe(no_mangle)]
pub extern "C-unwind" fn FNA3D_GetBackbufferDepthFormat(device: *mut FNA3D_Device) -> FNA3D_DepthFormat {
    call("FNA3D_GetBackbufferDepthFormat", device, |device| Ok(device.presentation().depth as i32))
}

/// Returns 0 without multisampling.
#[forward]
#[unsafe(no_mangle)]
pub extern "C-unwind" fn FNA3D_GetBackbufferMultiSampleCount(device: *mut FNA3D_Device) -> i32 {
    call("FNA3D_GetBackbufferMultiSampleCount", device, |device| match device.presentation().samples {
        1 => Ok(0),
        samples => Ok(samples as i32),
    })
}
