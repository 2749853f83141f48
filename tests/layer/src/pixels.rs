//! Adds up the scissor rectangles of indexed draws. For quads that fill the target, that is the pixels shaded.

use ash::vk;

use crate::loader::{Hook, typed_hooks};
use crate::state::{SHARED, next};

#[derive(Default)]
pub struct Pixels {
    in_scissor: u64,
    pub total: u64,
}

pub const HOOKS: &[Hook] = &typed_hooks! {
    PFN_vkCmdSetScissor => set_scissor,
    PFN_vkCmdDrawIndexed => draw_indexed,
};

unsafe extern "system" fn set_scissor(commands: vk::CommandBuffer, first: u32, count: u32, areas: *const vk::Rect2D) {
    SHARED.count_call("vkCmdSetScissor");
    // SAFETY: the caller's arguments, read and passed down. There is at least one rectangle.
    unsafe {
        let vk::Extent2D { width, height } = (*areas).extent;
        SHARED.lock().pixels.in_scissor = u64::from(width) * u64::from(height);
        next!(PFN_vkCmdSetScissor)(commands, first, count, areas);
    }
}

unsafe extern "system" fn draw_indexed(
    commands: vk::CommandBuffer,
    indices: u32,
    instances: u32,
    first_index: u32,
    base_vertex: i32,
    first_instance: u32,
) {
    SHARED.count_call("vkCmdDrawIndexed");
    {
        let pixels = &mut SHARED.lock().pixels;
        pixels.total += pixels.in_scissor;
    }
    // SAFETY: the caller's arguments, passed down.
    unsafe { next!(PFN_vkCmdDrawIndexed)(commands, indices, instances, first_index, base_vertex, first_instance) }
}
