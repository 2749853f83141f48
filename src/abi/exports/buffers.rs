//! Vertex and index buffers.

use std::ffi::c_void;

use fnavk_macros::forward;

use crate::abi::arguments::{array, bytes_mut, enum_value, handle, non_negative, not_null, pointer, within};
use crate::abi::boundary::{Export, guard};
use crate::abi::devices::{call, with_device};
use crate::abi::tracing;
use crate::abi::tracing::traced;
use crate::device::BufferKind;
use crate::fault::{Result, refuse};
use crate::ffi::*;
use crate::recorder::StridedRange;

const MAX_BUFFER_SIZE: u32 = 1 << 30;

/// `None` if there are no bytes. A stride of 0 means packed.
#[inline(always)]
fn elements(offset: i32, count: i32, size: i32, stride: i32) -> Result<Option<StridedRange>> {
    let (offset, count) = (within(offset, "offsetInBytes", 0..=MAX_BUFFER_SIZE)?, non_negative(count, "elementCount")?);
    let (element, stride) = (non_negative(size, "elementSizeInBytes")?, non_negative(stride, "vertexStride")?);
    let stride = if stride == 0 { element } else { stride };
    if stride < element {
        refuse!("vertexStride is {stride}, which is less than elementSizeInBytes, {element}");
    }
    if count == 0 || element == 0 {
        return Ok(None);
    }
    let span = u64::from(count - 1) * u64::from(stride) + u64::from(element);
    if span > MAX_BUFFER_SIZE.into() {
        refuse!("elementCount and vertexStride span {span} bytes, and no buffer is larger than {MAX_BUFFER_SIZE}");
    }
    Ok(Some(if stride == element {
        StridedRange::packed(offset, span as u32)
    } else {
        StridedRange { offset, element, stride, count }
    }))
}

#[inline]
fn bytes(offset: i32, length: i32) -> Result<Option<StridedRange>> {
    elements(offset, within(length, "dataLength", 0..=MAX_BUFFER_SIZE)? as i32, 1, 1)
}

fn create(
    export: impl Export<*mut FNA3D_Buffer>,
    device: *mut FNA3D_Device,
    kind: BufferKind,
    [dynamic, usage, size]: [i32; 3],
) -> *mut FNA3D_Buffer {
    call(export, device, |device| {
        // The usage is only a hint: any buffer can be read back.
        let is_write_only = within(usage, "usage", 0..=1)? == 1;
        let size = within(size, "sizeInBytes", 0..=MAX_BUFFER_SIZE)?;
        Ok(pointer(device.create_buffer(kind, dynamic != 0, is_write_only, size)))
    })
}

unsafe fn get(
    device: *mut FNA3D_Device,
    kind: BufferKind,
    buffer: *mut FNA3D_Buffer,
    range: Option<StridedRange>,
    data: *mut c_void,
) -> Result {
    // SAFETY: `data` is null or points to room for the packed elements.
    let room = |range: StridedRange| unsafe { bytes_mut(data, range.bytes()) };
    // This is `None` if the buffer's mirror has answered.
    let fetched = with_device(device, |device| {
        not_null(data, "data")?;
        if let Some(range) = range
            && let Some(span) = device.read_mirror(kind, handle(buffer), range)?
        {
            range.gather(span, room(range)?);
            return Ok(None);
        }
        device.read_elements(kind, handle(buffer), range).map(Some)
    })?;
    if let (Some(range), Some(read)) = (range, fetched) {
        match read {
            Some((readback, 0)) if range.is_packed() && readback.length() == range.bytes() => {
                readback.copy_to(room(range)?)
            }
            Some((readback, start)) => range.gather(readback.wait().get(start..).unwrap_or_default(), room(range)?),
            None => room(range)?.fill(0),
        }
    }
    with_device(device, |device| device.check())
}

/// A new buffer is all zeros, and can be up to 1 GiB.
#[forward]
#[unsafe(no_mangle)]
pub extern "C-unwind" fn FNA3D_GenVertexBuffer(
    device: *mut FNA3D_Device,
    dynamic: u8,
    usage: FNA3D_BufferUsage,
    size_in_bytes: i32,
) -> *mut FNA3D_Buffer {
    let export = traced!(device, GenVertexBuffer { dynamic, usage, size_in_bytes });
    create(export, device, BufferKind::Vertex, [dynamic.into(), usage, size_in_bytes])
}

#[forward]
#[unsafe(no_mangle)]
pub extern "C-unwind" fn FNA3D_AddDisposeVertexBuffer(device: *mut FNA3D_Device, buffer: *mut FNA3D_Buffer) {
    let export = traced!(device, AddDisposeVertexBuffer { buffer });
    call(export, device, |device| device.dispose_buffer(BufferKind::Vertex, handle(buffer)))
}

/// `data` is tightly packed. With a larger `vertexStride`, the rest of each vertex is left as it is. No option waits,
/// and `Discard` costs only the bytes written.
#[forward]
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn FNA3D_SetVertexBufferData(
    device: *mut FNA3D_Device,
    buffer: *mut FNA3D_Buffer,
    offset_in_bytes: i32,
    data: *mut c_void,
    element_count: i32,
    element_size_in_bytes: i32,
    vertex_stride: i32,
    options: FNA3D_SetDataOptions,
) {
    let span = tracing::vertex_span(offset_in_bytes, element_count, element_size_in_bytes, vertex_stride);
    let export = traced!(device, SetVertexBufferData { buffer, span, options, data: &*tracing::vertices(data, span) });
    call(export, device, |device| {
        let range = elements(offset_in_bytes, element_count, element_size_in_bytes, vertex_stride)?;
        // SAFETY: `data` is null or points to the packed elements, which take `length` bytes.
        let bytes = |length| unsafe { array(data.cast(), length, "data") };
        device.write_buffer(BufferKind::Vertex, handle(buffer), range, enum_value(options, "options")?, bytes)
    })
}

/// `data` is tightly packed.
#[forward]
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn FNA3D_GetVertexBufferData(
    device: *mut FNA3D_Device,
    buffer: *mut FNA3D_Buffer,
    offset_in_bytes: i32,
    data: *mut c_void,
    element_count: i32,
    element_size_in_bytes: i32,
    vertex_stride: i32,
) {
    let span = tracing::vertex_span(offset_in_bytes, element_count, element_size_in_bytes, vertex_stride);
    let export = traced!(device, GetVertexBufferData { buffer, span });
    guard(export, || {
        let range = elements(offset_in_bytes, element_count, element_size_in_bytes, vertex_stride)?;
        // SAFETY: `data` is null or points to room for the packed elements.
        unsafe { get(device, BufferKind::Vertex, buffer, range, data) }
    })
}

#[forward]
#[unsafe(no_mangle)]
pub extern "C-unwind" fn FNA3D_GenIndexBuffer(
    device: *mut FNA3D_Device,
    dynamic: u8,
    usage: FNA3D_BufferUsage,
    size_in_bytes: i32,
) -> *mut FNA3D_Buffer {
    let export = traced!(device, GenIndexBuffer { dynamic, usage, size_in_bytes });
    create(export, device, BufferKind::Index, [dynamic.into(), usage, size_in_bytes])
}

#[forward]
#[unsafe(no_mangle)]
pub extern "C-unwind" fn FNA3D_AddDisposeIndexBuffer(device: *mut FNA3D_Device, buffer: *mut FNA3D_Buffer) {
    let export = traced!(device, AddDisposeIndexBuffer { buffer });
    call(export, device, |device| device.dispose_buffer(BufferKind::Index, handle(buffer)))
}

#[forward]
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn FNA3D_SetIndexBufferData(
    device: *mut FNA3D_Device,
    buffer: *mut FNA3D_Buffer,
    offset_in_bytes: i32,
    data: *mut c_void,
    data_length: i32,
    options: FNA3D_SetDataOptions,
) {
    let export = traced!(
        device,
        SetIndexBufferData { buffer, offset_in_bytes, data_length, options, data: tracing::bytes(data, data_length) }
    );
    call(export, device, |device| {
        let range = bytes(offset_in_bytes, data_length)?;
        // SAFETY: `data` is null or points to `data_length` bytes.
        let bytes = |length| unsafe { array(data.cast(), length, "data") };
        device.write_buffer(BufferKind::Index, handle(buffer), range, enum_value(options, "options")?, bytes)
    })
}

#[forward]
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn FNA3D_GetIndexBufferData(
    device: *mut FNA3D_Device,
    buffer: *mut FNA3D_Buffer,
    offset_in_bytes: i32,
    data: *mut c_void,
    data_length: i32,
) {
    let export = traced!(device, GetIndexBufferData { buffer, offset_in_bytes, data_length });
    // SAFETY: `data` is null or points to `data_length` bytes.
    guard(export, || unsafe { get(device, BufferKind::Index, buffer, bytes(offset_in_bytes, data_length)?, data) })
}
