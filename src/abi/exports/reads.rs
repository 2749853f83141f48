//! Reading texels back without waiting for the GPU.

use std::ffi::c_void;

use crate::abi::arguments::{bytes_mut, handle, non_negative, not_null, pointer, within};
use crate::abi::boundary::guard;
use crate::abi::devices::{call, with_device};
use crate::fault::Result;
use crate::ffi::*;
use crate::xna::Rect;

fn area(x: i32, y: i32, w: i32, h: i32) -> Result<Rect> {
    for (value, name, least) in [(x, "x", 0), (y, "y", 0), (w, "w", 1), (h, "h", 1)] {
        within(value, name, least..=i32::MAX as u32)?;
    }
    Ok(Rect { x, y, w, h })
}

/// Starts to read a rectangle of a texture as the calls so far leave it, and does not wait. `layer` is a cube's face, a
/// volume's slice, or 0. The texture may then be changed or disposed. End the read with `FNAVK_FetchRead` or
/// `FNAVK_CancelRead`. Returns null if it is refused.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn FNAVK_StartTextureRead(
    device: *mut FNA3D_Device,
    texture: *mut FNA3D_Texture,
    x: i32,
    y: i32,
    w: i32,
    h: i32,
    layer: i32,
    level: i32,
) -> *mut FNAVK_Read {
    call("FNAVK_StartTextureRead", device, |device| {
        let (layer, level) = (non_negative(layer, "layer")?, non_negative(level, "level")?);
        device.start_texture_read(handle(texture), area(x, y, w, h)?, layer, level).map(pointer)
    })
}

/// As `FNAVK_StartTextureRead`, for a rectangle that lies within the backbuffer. The pixels have its format.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn FNAVK_StartBackbufferRead(
    device: *mut FNA3D_Device,
    x: i32,
    y: i32,
    w: i32,
    h: i32,
) -> *mut FNAVK_Read {
    call("FNAVK_StartBackbufferRead", device, |device| device.start_backbuffer_read(area(x, y, w, h)?).map(pointer))
}

/// Says whether `FNAVK_FetchRead` would return without waiting. It never waits, and becomes true without a present.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn FNAVK_IsReadComplete(device: *mut FNA3D_Device, read: *mut FNAVK_Read) -> u8 {
    call("FNAVK_IsReadComplete", device, |device| Ok(device.is_read_complete(handle(read))?.into()))
}

/// Copies the texels to `data`, tightly packed, and ends the read. It waits if the read is not complete. Returns their
/// size in bytes, or 0 if the call is refused, in which case the read stays open.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn FNAVK_FetchRead(
    device: *mut FNA3D_Device,
    read: *mut FNAVK_Read,
    data: *mut c_void,
    data_length: i32,
) -> i32 {
    guard("FNAVK_FetchRead", || {
        let readback = with_device(device, |device| {
            not_null(data, "data")?;
            device.finish_read(handle(read), non_negative(data_length, "dataLength")? as usize)
        })?;
        // SAFETY: `data` points to `data_length` bytes, and the checked length is no more than that.
        readback.copy_to(unsafe { bytes_mut(data, readback.length()) }?);
        with_device(device, |device| device.check()).map(|()| readback.length() as i32)
    })
}

/// Ends a read whose texels are not wanted. It never waits.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn FNAVK_CancelRead(device: *mut FNA3D_Device, read: *mut FNAVK_Read) {
    call("FNAVK_CancelRead", device, |device| device.cancel_read(handle(read)))
}
