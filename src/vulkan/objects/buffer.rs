//! Buffers with their memory.

use std::ptr::NonNull;
use std::sync::Arc;

use ash::vk;
use gpu_allocator::vulkan::AllocationScheme;

use super::memory::BoundMemory;
use crate::vulkan::core::{Context, MemoryUsage, Owned, Result, attempt};

pub struct Buffer {
    pub handle: Owned<vk::Buffer>,
    pub size: usize,
    memory: BoundMemory,
}

impl Buffer {
    pub fn new(
        context: &Arc<Context>,
        size: usize,
        usage: vk::BufferUsageFlags,
        memory_usage: MemoryUsage,
    ) -> Result<Self> {
        // `vkCmdFillBuffer` fills whole words.
        let info = vk::BufferCreateInfo::default().size(size.max(1).next_multiple_of(4) as u64).usage(usage);
        // SAFETY: the buffer is new, and the memory is made for its requirements.
        unsafe {
            let handle = context.own(|device| device.create_buffer(&info, None))?;
            let needs = context.device.get_buffer_memory_requirements(*handle);
            let memory = BoundMemory::new(context, memory_usage, needs, AllocationScheme::DedicatedBuffer(*handle))?;
            let (raw, offset) = memory.memory_and_offset();
            attempt("vkBindBufferMemory", || context.device.bind_buffer_memory(*handle, raw, offset))?;
            Ok(Self { handle, size, memory })
        }
    }

    /// A range of a mapped buffer. Callers make a reference to no more than they own, since others hold the rest.
    #[inline]
    pub fn mapped(&self, offset: usize, length: usize) -> NonNull<[u8]> {
        let start = self.memory.mapping().filter(|_| offset <= self.size && length <= self.size - offset);
        let start = start.unwrap_or_else(|| unreachable!("a slice lies within its mapped buffer"));
        // SAFETY: the offset has just been checked against the size of the mapping.
        NonNull::slice_from_raw_parts(unsafe { start.add(offset) }, length)
    }
}
