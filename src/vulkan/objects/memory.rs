//! A resource's share of device memory, which is counted while it lives.

use std::ptr::NonNull;
use std::sync::Arc;

use ash::vk::{self, MemoryPropertyFlags as Flags};
use gpu_allocator::vulkan::{Allocation, AllocationScheme};

use crate::vulkan::core::{Context, Counter, MemoryUsage, Result};

/// Memory that is freed when it is dropped.
pub struct BoundMemory {
    allocation: Allocation,
    usage: MemoryUsage,
    context: Arc<Context>,
}

impl BoundMemory {
    /// `scheme` names the resource, for when a dedicated allocation is the only room left.
    pub fn new(
        context: &Arc<Context>,
        memory_usage: MemoryUsage,
        needs: vk::MemoryRequirements,
        scheme: AllocationScheme,
    ) -> Result<Self> {
        let allocation = context.memory.allocate(memory_usage, needs, scheme)?;
        let memory = Self { allocation, usage: memory_usage, context: context.clone() };
        memory.counter().add(memory.allocation.size());
        Ok(memory)
    }

    fn counter(&self) -> &Counter {
        let statistics = &self.context.statistics;
        if self.has(Flags::DEVICE_LOCAL) { &statistics.device_memory } else { &statistics.host_memory }
    }

    pub fn has(&self, flags: Flags) -> bool {
        self.allocation.memory_properties().contains(flags)
    }

    pub fn memory_and_offset(&self) -> (vk::DeviceMemory, u64) {
        // SAFETY: callers only bind a resource to it, within this allocation's range.
        (unsafe { self.allocation.memory() }, self.allocation.offset())
    }

    #[inline]
    pub fn mapping(&self) -> Option<NonNull<u8>> {
        self.allocation.mapped_ptr().map(NonNull::cast)
    }
}

impl Drop for BoundMemory {
    fn drop(&mut self) {
        self.counter().subtract(self.allocation.size());
        self.context.memory.free(self.usage, std::mem::take(&mut self.allocation));
    }
}
