//! Clears, vertex bindings and draws.

use std::ffi::c_char;

use fnavk_macros::forward;

use crate::abi::arguments::{array, enum_value, handle, label, non_negative, read, within};
use crate::abi::boundary::guard;
use crate::abi::declarations::stream_binding;
use crate::abi::devices::{call, with_host};
use crate::abi::tracing::traced;
use crate::abi::{repeats, tracing};
use crate::device::{DrawCall, Indices};
use crate::fault::{Result, refuse};
use crate::ffi::*;
use crate::recorder::{Aspects, Clear};
use crate::trace::IndexedRange;
use crate::xna::MAX_STREAMS;

/// Clears the named aspects of every bound target, whatever the viewport, scissor and write masks.
#[forward]
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn FNA3D_Clear(
    device: *mut FNA3D_Device,
    options: FNA3D_ClearOptions,
    color: *mut FNA3D_Vec4,
    depth: f32,
    stencil: i32,
) {
    let export = traced!(device, Clear { options, color, depth, stencil });
    call(export, device, |device| {
        let aspects = Aspects::from_bits_retain(within(options, "options", 0..=Aspects::all().bits().into())? as u8);
        let mut clear = Clear { aspects, stencil: stencil as u8, ..Clear::default() };
        if aspects.contains(Aspects::DEPTH) {
            if depth.is_nan() {
                refuse!("depth is not a number");
            }
            clear.depth = depth.clamp(0.0, 1.0);
        }
        if aspects.contains(Aspects::COLOR) {
            // SAFETY: `color` is null or points to a colour.
            let FNA3D_Vec4 { x, y, z, w } = unsafe { read(color, "color") }?;
            clear.color = [x, y, z, w];
        }
        device.clear(clear)
    })
}

/// Binds up to 16 vertex streams. The last two arguments are not needed: the bindings are always compared, and the
/// draw's own `baseVertex` is the one that counts.
#[forward]
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn FNA3D_ApplyVertexBufferBindings(
    device: *mut FNA3D_Device,
    bindings: *mut FNA3D_VertexBufferBinding,
    num_bindings: i32,
    bindings_updated: u8,
    base_vertex: i32,
) {
    // SAFETY: `bindings` is null or points to `num_bindings` bindings, each with the elements that it declares.
    unsafe {
        if !repeats::streams(device, bindings, num_bindings) {
            bind_streams(device, bindings, num_bindings, bindings_updated, base_vertex);
        }
    }
}

#[inline(never)]
unsafe fn bind_streams(
    device: *mut FNA3D_Device,
    bindings: *mut FNA3D_VertexBufferBinding,
    num_bindings: i32,
    bindings_updated: u8,
    base_vertex: i32,
) {
    let export = traced!(
        device,
        ApplyVertexBufferBindings {
            bindings: tracing::bindings(bindings, num_bindings),
            bindings_updated,
            base_vertex
        }
    );
    guard(export, || {
        with_host(device, |host| {
            let count = within(num_bindings, "numBindings", 0..=MAX_STREAMS as u32)?;
            // SAFETY: `bindings` is null or points to `num_bindings` bindings.
            let bindings = unsafe { array(bindings, count as usize, "bindings") }?;
            for binding in bindings {
                non_negative(binding.vertex_offset, "vertexOffset")?;
                host.device.check_vertex_buffer(handle(binding.vertex_buffer))?;
            }
            // SAFETY: each binding's `elements` is null or has as many elements as it declares.
            let layout = unsafe { host.declarations.layout(&mut host.device, bindings) }?;
            host.device.bind_streams(layout, bindings.iter().map(stream_binding));
            Ok(())
        })
    })
}

#[inline(always)]
fn indexed(
    primitive_type: FNA3D_PrimitiveType,
    [base_vertex, start_index, primitive_count, instance_count]: [i32; 4],
    indices: *mut FNA3D_Buffer,
    size: FNA3D_IndexElementSize,
) -> Result<DrawCall> {
    Ok(DrawCall {
        primitive: enum_value(primitive_type, "primitiveType")?,
        primitives: non_negative(primitive_count, "primitiveCount")?,
        first: non_negative(start_index, "startIndex")?,
        instances: non_negative(instance_count, "instanceCount")?,
        indices: Some(Indices { buffer: handle(indices), size: enum_value(size, "indexElementSize")?, base_vertex }),
    })
}

/// `minVertexIndex` and `numVertices` are hints, and are ignored.
#[forward]
#[unsafe(no_mangle)]
pub extern "C-unwind" fn FNA3D_DrawIndexedPrimitives(
    device: *mut FNA3D_Device,
    primitive_type: FNA3D_PrimitiveType,
    base_vertex: i32,
    min_vertex_index: i32,
    num_vertices: i32,
    start_index: i32,
    primitive_count: i32,
    indices: *mut FNA3D_Buffer,
    index_element_size: FNA3D_IndexElementSize,
) {
    let range =
        IndexedRange { primitive_type, base_vertex, min_vertex_index, num_vertices, start_index, primitive_count };
    let export = traced!(device, DrawIndexedPrimitives { range, indices, index_element_size });
    call(export, device, |device| {
        device.draw(indexed(
            primitive_type,
            [base_vertex, start_index, primitive_count, 1],
            indices,
            index_element_size,
        )?)
    })
}

/// `minVertexIndex` and `numVertices` are hints, and are ignored.
#[forward]
#[unsafe(no_mangle)]
pub extern "C-unwind" fn FNA3D_DrawInstancedPrimitives(
    device: *mut FNA3D_Device,
    primitive_type: FNA3D_PrimitiveType,
    base_vertex: i32,
    min_vertex_index: i32,
    num_vertices: i32,
    start_index: i32,
    primitive_count: i32,
    instance_count: i32,
    indices: *mut FNA3D_Buffer,
    index_element_size: FNA3D_IndexElementSize,
) {
    let range =
        IndexedRange { primitive_type, base_vertex, min_vertex_index, num_vertices, start_index, primitive_count };
    let export = traced!(device, DrawInstancedPrimitives { range, instance_count, indices, index_element_size });
    call(export, device, |device| {
        let numbers = [base_vertex, start_index, primitive_count, instance_count];
        device.draw(indexed(primitive_type, numbers, indices, index_element_size)?)
    })
}

#[forward]
#[unsafe(no_mangle)]
pub extern "C-unwind" fn FNA3D_DrawPrimitives(
    device: *mut FNA3D_Device,
    primitive_type: FNA3D_PrimitiveType,
    vertex_start: i32,
    primitive_count: i32,
) {
    let export = traced!(device, DrawPrimitives { primitive_type, vertex_start, primitive_count });
    call(export, device, |device| {
        device.draw(DrawCall {
            primitive: enum_value(primitive_type, "primitiveType")?,
            primitives: non_negative(primitive_count, "primitiveCount")?,
            first: non_negative(vertex_start, "vertexStart")?,
            instances: 1,
            indices: None,
        })
    })
}

/// Leaves a label among the draws, for a debugger such as RenderDoc.
#[forward]
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn FNA3D_SetStringMarker(device: *mut FNA3D_Device, text: *const c_char) {
    let export = traced!(device, SetStringMarker { text_with_nul: tracing::marker(text) });
    // SAFETY: `text` is null or points to a C string.
    call(export, device, |device| unsafe { label(text) }.map(|text| device.mark(text)))
}
