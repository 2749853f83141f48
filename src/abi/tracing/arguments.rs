//! Turns the arguments of an accepted call into the fields of a record.

use std::borrow::Cow;
use std::ffi::{CStr, c_char, c_void};
use std::mem::offset_of;
use std::slice;

use crate::abi::arguments::{array, handle, read};
use crate::abi::devices::with_host;
use crate::ffi::*;
use crate::trace::{self, Binding, MAX_DATA_BYTES, Target, VertexSpan};

pub trait Argument<Field> {
    /// # Safety
    /// A pointer that is not a handle is null, or points to a value.
    unsafe fn traced(self) -> Field;
}

impl<T> Argument<T> for T {
    unsafe fn traced(self) -> T {
        self
    }
}

impl<T: Default> Argument<T> for *mut T {
    unsafe fn traced(self) -> T {
        // SAFETY: the pointer is null or points to a `T`. A call accepts null only where it does not use the value.
        unsafe { read(self, "") }.unwrap_or_default()
    }
}

impl Argument<Option<FNA3D_Rect>> for *mut FNA3D_Rect {
    unsafe fn traced(self) -> Option<FNA3D_Rect> {
        // SAFETY: the pointer is null or points to a rectangle. A present whose rectangle is refused still ends the frame.
        unsafe { read(self, "") }.ok().filter(|rect| rect.w >= 0 && rect.h >= 0)
    }
}

impl Argument<Target> for *mut FNA3D_RenderTargetBinding {
    unsafe fn traced(self) -> Target {
        // SAFETY: the pointer is null or points to a binding.
        target(&unsafe { self.traced() })
    }
}

macro_rules! handles {
    ($($handle:ident => $resource:ident),*) => {$(
        impl Argument<trace::$resource> for *mut $handle {
            unsafe fn traced(self) -> trace::$resource {
                trace::$resource(self.created())
            }
        }

        impl Argument<Option<trace::$resource>> for *mut $handle {
            unsafe fn traced(self) -> Option<trace::$resource> {
                optional(self)
            }
        }
    )*};
}

handles! {
    FNA3D_Texture => Texture, FNA3D_Renderbuffer => Renderbuffer, FNA3D_Buffer => VertexBuffer,
    FNA3D_Buffer => IndexBuffer, FNA3D_Effect => Effect, FNA3D_Query => Query
}

fn optional<T, R: trace::Resource>(handle: *mut T) -> Option<R> {
    (!handle.is_null()).then(|| R::new(handle.created()))
}

/// The result of an export.
pub trait Outcome {
    fn created(&self) -> u64 {
        0
    }
}

impl Outcome for () {}
impl Outcome for i32 {}

impl<T> Outcome for *mut T {
    fn created(&self) -> u64 {
        self.addr() as u64
    }
}

/// # Safety
/// `data` has `length` bytes.
pub unsafe fn bytes<'a, T>(data: *mut T, length: impl TryInto<usize>) -> &'a [u8] {
    // SAFETY: `data` has `length` bytes.
    unsafe { array(data.cast(), length.try_into().unwrap_or(0), "") }.unwrap_or_default()
}

pub fn readable(data_length: i32) -> i32 {
    data_length.min(MAX_DATA_BYTES as i32)
}

/// Players do not know that a stride of 0 means packed.
pub fn vertex_span(offset_in_bytes: i32, element_count: i32, element_size_in_bytes: i32, stride: i32) -> VertexSpan {
    VertexSpan {
        offset_in_bytes,
        element_count,
        element_size_in_bytes,
        vertex_stride: stride.max(element_size_in_bytes),
    }
}

/// # Safety
/// `data` has the span's elements, packed.
pub unsafe fn vertices<'a>(data: *mut c_void, span: VertexSpan) -> Cow<'a, [u8]> {
    // SAFETY: `data` has the span's elements, packed.
    let mut vertices = Cow::from(unsafe { bytes(data, span.packed_bytes()) });
    if span.stored_bytes() > span.packed_bytes() {
        vertices.to_mut().resize(span.stored_bytes().min(MAX_DATA_BYTES as i64 + 1) as usize, 0);
    }
    vertices
}

/// # Safety
/// `list` has `count` bindings, each with the elements that it declares.
pub unsafe fn bindings<'a>(list: *mut FNA3D_VertexBufferBinding, count: i32) -> Vec<Binding<'a>> {
    let binding = |binding: &FNA3D_VertexBufferBinding| {
        let FNA3D_VertexDeclaration { vertex_stride, element_count, elements } = binding.vertex_declaration;
        Binding {
            buffer: trace::VertexBuffer(binding.vertex_buffer.created()),
            vertex_stride,
            // SAFETY: the binding has as many elements as it declares.
            elements: unsafe { array(elements.cast(), element_count as usize, "") }.unwrap_or_default(),
            vertex_offset: binding.vertex_offset,
            instance_frequency: binding.instance_frequency,
        }
    };
    // SAFETY: `list` has `count` bindings.
    unsafe { array(list, count as usize, "") }.unwrap_or_default().iter().map(binding).collect()
}

/// # Safety
/// `list` has `count` targets.
pub unsafe fn targets(list: *mut FNA3D_RenderTargetBinding, count: i32) -> Vec<Target> {
    // SAFETY: `list` has `count` targets.
    unsafe { array(list, count as usize, "") }.unwrap_or_default().iter().map(target).collect()
}

fn target(binding: &FNA3D_RenderTargetBinding) -> Target {
    Target {
        kind: binding.r#type,
        width_or_size: binding.width_or_size,
        height_or_face: binding.height_or_face,
        level_count: binding.level_count,
        multi_sample_count: binding.multi_sample_count,
        texture: optional(binding.texture),
        color_buffer: optional(binding.color_buffer),
    }
}

/// # Safety
/// `text` is a C string.
pub unsafe fn marker<'a>(text: *const c_char) -> &'a [u8] {
    // SAFETY: the call was accepted, so `text` is a C string.
    unsafe { CStr::from_ptr(text) }.to_bytes_with_nul()
}

pub fn current_technique(device: *mut FNA3D_Device, effect: *mut FNA3D_Effect) -> i32 {
    with_host(device, |host| Ok(host.effects.get(handle(effect), "")?.loaded.technique() as i32)).unwrap_or(0)
}

/// The values of an effect's parameters, end to end.
///
/// # Safety
/// The host has written nothing but values in the effect's reflection.
pub unsafe fn effect_values(device: *mut FNA3D_Device, effect: *mut FNA3D_Effect) -> Vec<u8> {
    let mut values = Vec::new();
    _ = with_host(device, |host| {
        let reflection = host.effects.get(handle(effect), "")?.loaded.as_ptr();
        // SAFETY: the host has changed no pointer or count of the reflection, and the lock keeps the effect alive.
        unsafe {
            for MOJOSHADER_effectParam { value, .. } in traced_parameters(&*reflection) {
                let length = value.value_count as usize * 4;
                let end = values.len() + length;
                match value.r#type.parameter_type {
                    MOJOSHADER_SYMTYPE_SAMPLER..=MOJOSHADER_SYMTYPE_SAMPLERCUBE if length > 0 => {
                        values.extend(without_pointers(&*value.values.cast()));
                    }
                    _ => values.extend_from_slice(bytes(value.values, length)),
                }
                values.resize(end, 0);
            }
        }
        Ok(())
    });
    values
}

/// The format stores the start of a sampler's first state, and FNA3D's player copies that over its own. It later frees
/// any pointer that it finds there.
fn without_pointers(state: &MOJOSHADER_effectSamplerState) -> Vec<u8> {
    let MOJOSHADER_symbolTypeInfo { parameter_class, parameter_type, rows, columns, elements, .. } = state.value.r#type;
    let mut bytes = state.r#type.to_le_bytes().to_vec();
    bytes.resize(offset_of!(MOJOSHADER_effectSamplerState, value.r#type), 0);
    bytes.extend(
        [parameter_class as u32, parameter_type as u32, rows, columns, elements].map(u32::to_le_bytes).concat(),
    );
    bytes
}

/// The parameters whose values a trace stores: all but those that we add at the end for the elements of sampler arrays,
/// which FNA3D does not have.
///
/// # Safety
/// `effect` is the reflection of a live effect, from any `libFNA3D`.
pub unsafe fn traced_parameters(effect: &MOJOSHADER_effect) -> &[MOJOSHADER_effectParam] {
    if effect.param_count <= 0 {
        return &[];
    }
    // SAFETY: a live reflection has `param_count` parameters.
    let all = unsafe { slice::from_raw_parts(effect.params, effect.param_count as usize) };
    let is_element = |MOJOSHADER_effectParam { value, .. }: &&MOJOSHADER_effectParam| {
        // SAFETY: a name is null or a C string.
        !value.name.is_null() && unsafe { CStr::from_ptr(value.name) }.to_bytes().ends_with(b"]")
    };
    &all[..all.len() - all.iter().rev().take_while(is_element).count()]
}
