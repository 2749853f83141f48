//! Sabotage of synchronisation, to show that validation would notice its absence.

use ash::vk;

use crate::faults::creation;
use crate::forward::copied;
use crate::loader::{Hook, typed_hooks};
use crate::state::{SHARED, next};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Barriers {
    #[default]
    Kept,
    /// Layouts still change, but nothing waits, so only synchronisation validation can tell. Render passes lose their
    /// dependencies too, which makes them incompatible with earlier ones: choose this before creating the device.
    Weakened,
    Dropped,
}

pub const HOOKS: &[Hook] = &typed_hooks! {
    PFN_vkCmdPipelineBarrier => pipeline_barrier,
    PFN_vkCreateRenderPass => create_render_pass,
};

unsafe extern "system" fn pipeline_barrier(
    commands: vk::CommandBuffer,
    source: vk::PipelineStageFlags,
    destination: vk::PipelineStageFlags,
    flags: vk::DependencyFlags,
    memory_count: u32,
    memory: *const vk::MemoryBarrier,
    buffer_count: u32,
    buffers: *const vk::BufferMemoryBarrier,
    image_count: u32,
    images: *const vk::ImageMemoryBarrier,
) {
    SHARED.count_call("vkCmdPipelineBarrier");
    let treatment = SHARED.lock().barriers;
    // SAFETY: the caller's arguments, or copies that outlive the call, passed down.
    unsafe {
        let record = |source, destination, memory_count, buffer_count, images| {
            let next = next!(PFN_vkCmdPipelineBarrier);
            next(commands, source, destination, flags, memory_count, memory, buffer_count, buffers, image_count, images)
        };
        match treatment {
            Barriers::Kept => record(source, destination, memory_count, buffer_count, images),
            Barriers::Weakened => {
                let mut images = copied(images, image_count);
                for image in &mut images {
                    (image.src_access_mask, image.dst_access_mask) = Default::default();
                }
                record(
                    vk::PipelineStageFlags::TOP_OF_PIPE,
                    vk::PipelineStageFlags::BOTTOM_OF_PIPE,
                    0,
                    0,
                    images.as_ptr(),
                );
            }
            Barriers::Dropped => {}
        }
    }
}

unsafe extern "system" fn create_render_pass(
    device: vk::Device,
    info: *const vk::RenderPassCreateInfo,
    allocator: *const vk::AllocationCallbacks,
    pass: *mut vk::RenderPass,
) -> vk::Result {
    // SAFETY: the caller's arguments, or a copy that outlives the call, passed down.
    creation("vkCreateRenderPass", || unsafe {
        let mut info = *info;
        if SHARED.lock().barriers == Barriers::Weakened {
            info.dependency_count = 0;
        }
        let result = next!(PFN_vkCreateRenderPass)(device, &info, allocator, pass);
        crate::loads::note_render_pass(*pass, &copied(info.p_attachments, info.attachment_count));
        result
    })
}
