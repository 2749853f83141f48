//! Vertex and index buffers.

use std::ffi::c_void;

use super::arguments::{array, choice, handle, natural, pointer, present, room, within};
use super::boundary::{Export, guard};
use super::devices::{call, with_device};
use super::tracing::traced;
use super::*;
use crate::device::BufferKind;
use crate::fault::{Result, refuse};
use crate::recorder::Spread;
use crate::vulkan::Readback;

const LARGEST_BUFFER: u32 = 1 << 30;

/// `None` if there are no bytes. A stride of 0 means packed.
#[inline(always)]
fn elements(offset: i32, count: i32, size: i32, stride: i32) -> Result<Option<Spread>> {
    let (offset, count) = (within(offset, "offsetInBytes", 0..=LARGEST_BUFFER)?, natural(count, "elementCount")?);
    let (element, stride) = (natural(size, "elementSizeInBytes")?, natural(stride, "vertexStride")?);
    let stride = if stride == 0 { element } else { stride };
    if stride < element {
        refuse!("vertexStride is {stride}, which is less than elementSizeInBytes, {element}");
    }
    if count == 0 || element == 0 {
        return Ok(None);
    }
    let span = u64::from(count - 1) * u64::from(stride) + u64::from(element);
    if span > LARGEST_BUFFER.into() {
        refuse!("elementCount and vertexStride span {span} bytes, and no buffer is larger than {LARGEST_BUFFER}");
    }
    Ok(Some(if stride == element {
        Spread::packed(offset, span as u32)
    } else {
        Spread { offset, element, stride, count }
    }))
}

#[inline]
fn bytes(offset: i32, length: i32) -> Result<Option<Spread>> {
    elements(offset, within(length, "dataLength", 0..=LARGEST_BUFFER)? as i32, 1, 1)
}

fn create(
    export: impl Export<*mut FNA3D_Buffer>,
    device: *mut FNA3D_Device,
    kind: BufferKind,
    [dynamic, usage, size]: [i32; 3],
) -> *mut FNA3D_Buffer {
    call(export, device, |device| {
        // Any buffer can be read back.
        within(usage, "usage", 0..=1)?;
        Ok(pointer(device.create_buffer(kind, dynamic != 0, within(size, "sizeInBytes", 0..=LARGEST_BUFFER)?)))
    })
}

unsafe fn get(
    device: *mut FNA3D_Device,
    kind: BufferKind,
    buffer: *mut FNA3D_Buffer,
    spread: Option<Spread>,
    data: *mut c_void,
) -> Result {
    let readback = with_device(device, |device| {
        present(data, "data")?;
        device.read_buffer(kind, handle(buffer), spread)
    })?;
    if let Some(spread) = spread {
        // SAFETY: the host's pointer, with room for the elements; see the module `abi`.
        spread.gather(readback.as_ref().map_or(&[], Readback::wait), unsafe { room(data, spread.bytes()) }?);
    }
    with_device(device, |device| device.check())
}

/// A new buffer is all zeros, and can be up to 1 GiB.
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

#[unsafe(no_mangle)]
pub extern "C-unwind" fn FNA3D_AddDisposeVertexBuffer(device: *mut FNA3D_Device, buffer: *mut FNA3D_Buffer) {
    let export = traced!(device, AddDisposeVertexBuffer { buffer });
    call(export, device, |device| device.dispose_buffer(BufferKind::Vertex, handle(buffer)))
}

/// `data` is tightly packed. With a larger `vertexStride`, the rest of each vertex is left as it is. No option waits,
/// and `Discard` costs only the bytes written.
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
        let spread = elements(offset_in_bytes, element_count, element_size_in_bytes, vertex_stride)?;
        // SAFETY: the host's pointer, with that many bytes of elements; see the module `abi`.
        let bytes = |length| unsafe { array(data.cast(), length, "data") };
        device.write_buffer(BufferKind::Vertex, handle(buffer), spread, choice(options, "options")?, bytes)
    })
}

/// `data` is tightly packed.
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
        let spread = elements(offset_in_bytes, element_count, element_size_in_bytes, vertex_stride)?;
        // SAFETY: the host's pointer; see the module `abi`.
        unsafe { get(device, BufferKind::Vertex, buffer, spread, data) }
    })
}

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

#[unsafe(no_mangle)]
pub extern "C-unwind" fn FNA3D_AddDisposeIndexBuffer(device: *mut FNA3D_Device, buffer: *mut FNA3D_Buffer) {
    let export = traced!(device, AddDisposeIndexBuffer { buffer });
    call(export, device, |device| device.dispose_buffer(BufferKind::Index, handle(buffer)))
}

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
        let spread = bytes(offset_in_bytes, data_length)?;
        // SAFETY: the host's pointer, with `data_length` bytes; see the module `abi`.
        let bytes = |length| unsafe { array(data.cast(), length, "data") };
        device.write_buffer(BufferKind::Index, handle(buffer), spread, choice(options, "options")?, bytes)
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn FNA3D_GetIndexBufferData(
    device: *mut FNA3D_Device,
    buffer: *mut FNA3D_Buffer,
    offset_in_bytes: i32,
    data: *mut c_void,
    data_length: i32,
) {
    let export = traced!(device, GetIndexBufferData { buffer, offset_in_bytes, data_length });
    // SAFETY: the host's pointer; see the module `abi`.
    guard(export, || unsafe { get(device, BufferKind::Index, buffer, bytes(offset_in_bytes, data_length)?, data) })
}
