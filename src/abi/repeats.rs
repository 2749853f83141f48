//! FNA sets the rasterizer, a sampler and the vertex streams before every draw, and applies an effect before every
//! batch, mostly with the arguments of the last time. Those were checked then, so comparing them is enough.
//!
//! Each function returns whether it has done the call's work. If not, it has changed nothing.

use super::arguments::handle;
use super::declarations::stream_binding;
use super::devices::try_with_host;
use crate::ffi::*;

/// # Safety
/// A pointer that is not null points to a `T`.
#[inline(always)]
unsafe fn usable<'a, T>(pointer: *const T) -> Option<&'a T> {
    // SAFETY: the pointer is aligned, and is null or points to a `T`.
    if pointer.is_aligned() { unsafe { pointer.as_ref() } } else { None }
}

#[inline(always)]
pub unsafe fn rasterizer(device: *mut FNA3D_Device, state: *const FNA3D_RasterizerState) -> bool {
    // SAFETY: `state` is null or points to a rasterizer state.
    try_with_host(device, |host| Some(host.repeats.rasterizer.as_ref()? == unsafe { usable(state) }?))
}

#[inline(always)]
pub unsafe fn sampler(
    device: *mut FNA3D_Device,
    index: i32,
    texture: *mut FNA3D_Texture,
    state: *const FNA3D_SamplerState,
) -> bool {
    try_with_host(device, |host| {
        let slot = index as usize;
        // SAFETY: `state` is null or points to a sampler state.
        let is_same = host.repeats.samplers.get(slot)?.as_ref()? == unsafe { usable(state) }?;
        Some(is_same && host.device.try_set_texture(slot, handle(texture)))
    })
}

/// One stream, with the last call's declaration.
#[inline(always)]
pub unsafe fn streams(device: *mut FNA3D_Device, bindings: *const FNA3D_VertexBufferBinding, count: i32) -> bool {
    try_with_host(device, |host| {
        // SAFETY: `bindings` is null or points to `count` bindings, which is one here.
        let only = (count == 1).then(|| unsafe { usable(bindings) })??;
        // SAFETY: the binding's `elements` is null or has as many elements as it declares.
        let layout = unsafe { host.declarations.last_layout(std::slice::from_ref(only)) }?;
        let is_good = only.vertex_offset >= 0 && host.device.has_vertex_buffer(handle(only.vertex_buffer));
        if is_good {
            host.device.bind_streams(layout, [stream_binding(only)].into_iter());
        }
        Some(is_good)
    })
}

#[inline(always)]
pub unsafe fn effect(
    device: *mut FNA3D_Device,
    effect: *mut FNA3D_Effect,
    pass: u32,
    changes: *mut MOJOSHADER_effectStateChanges,
) -> bool {
    try_with_host(device, |host| {
        let is_in_force = host.repeats.effect == handle(effect) && !changes.is_null();
        let same = host.effects.find(handle(effect)).filter(|_| is_in_force)?.loaded.same_as_last(pass)?;
        // SAFETY: `changes` is not null, so it points to room for the result.
        unsafe { changes.write_unaligned(*same) };
        Some(true)
    })
}
