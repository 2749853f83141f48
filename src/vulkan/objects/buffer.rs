//! Buffers with their memory.

use std::ptr::NonNull;
use std::sync::Arc;

use ash::vk;
use gpu_allocator::vulkan::AllocationScheme;

use super::memory::BoundMemory;
use crate::vulkan::core::{Context, MemoryUsage, Owned, Result, attempt};

/// The most that Vulkan allows `nonCoherentAtomSize` to be.
const LARGEST_ATOM: u64 = 256;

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
        // `vkCmdFillBuffer` fills whole words, and only whole atoms can be invalidated.
        let unit = if memory_usage == MemoryUsage::Readback { LARGEST_ATOM } else { 4 };
        let info = vk::BufferCreateInfo::default().size((size.max(1) as u64).next_multiple_of(unit)).usage(usage);
        // SAFETY: the buffer is new, and the memory is made for its requirements.
        unsafe {
            let handle = context.own(|device| device.create_buffer(&info, None))?;
            let needs = context.device.get_buffer_memory_requirements(*handle);
            let needs = needs.alignment(needs.alignment.max(unit));
            let memory = BoundMemory::new(context, memory_usage, needs, AllocationScheme::DedicatedBuffer(*handle))?;
            let (raw, offset) = memory.memory_and_offset();
            attempt("vkBindBufferMemory", || context.device.bind_buffer_memory(*handle, raw, offset))?;
            Ok(Self { handle, size, memory })
        }
    }

    /// Whether the CPU can read it at speed. Other mapped memory is write-combined, so each read goes to the bus.
    pub fn is_cached(&self) -> bool {
        self.memory.has(vk::MemoryPropertyFlags::HOST_CACHED)
    }

    /// Lets the CPU see what the GPU has written to the start of a read-back buffer.
    pub fn invalidate(&self, length: usize) -> Result {
        if self.memory.has(vk::MemoryPropertyFlags::HOST_COHERENT) {
            return Ok(());
        }
        let ((memory, offset), device) = (self.memory.memory_and_offset(), &self.handle.context.device);
        let size = (length as u64).next_multiple_of(LARGEST_ATOM);
        let range = vk::MappedMemoryRange::default().memory(memory).offset(offset).size(size);
        // SAFETY: the memory is mapped, and the buffer starts and ends on whole atoms.
        attempt("vkInvalidateMappedMemoryRanges", || unsafe { device.invalidate_mapped_memory_ranges(&[range]) })
    }

    /// A range of a mapped buffer. Callers make a reference to no more than they own, since others hold the rest.
    #[inline]
    pub fn mapped(&self, offset: usize, length: usize) -> NonNull<[u8]> {
        let start = self.memory.mapping().unwrap_or_else(|| unreachable!("only a mapped buffer has slices"));
        part_of(NonNull::slice_from_raw_parts(start, self.size), offset, length)
    }
}

/// Makes no reference to the whole, which would invalidate those that exist to its other parts.
#[inline]
fn part_of(whole: NonNull<[u8]>, offset: usize, length: usize) -> NonNull<[u8]> {
    assert!(offset <= whole.len() && length <= whole.len() - offset, "a slice lies within its mapped buffer");
    // SAFETY: the offset has just been checked against the size of the mapping.
    NonNull::slice_from_raw_parts(unsafe { whole.cast().add(offset) }, length)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Only Miri sees a reference that covers too much.
    #[test]
    fn one_part_of_a_page_stays_valid_while_another_is_written() {
        let mut page = [1, 2, 3, 4, 5];
        let whole = NonNull::from(&mut page[..]);
        // SAFETY: the parts lie in the array, and do not overlap.
        let (from, to) = unsafe { (part_of(whole, 0, 2).as_ref(), part_of(whole, 3, 2).as_mut()) };
        to.copy_from_slice(from);
        assert_eq!(page, [1, 2, 3, 1, 2]);
    }
}
