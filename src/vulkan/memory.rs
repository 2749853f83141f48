//! Device memory. Each place has an order of memory types, so what does not fit in video memory goes to the host's.

use std::ptr::NonNull;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex};

use ash::vk::{self, MemoryPropertyFlags as Flags};
use gpu_allocator::vulkan::{Allocation, AllocationCreateDesc, AllocationScheme, Allocator, AllocatorCreateDesc};
use gpu_allocator::{AllocationSizes, MemoryLocation};

use super::adapter::Adapter;
use super::context::Context;
use super::error::{Error, Result, attempt};
use super::statistics::Counter;
use crate::log::lock;

const MIB: u64 = 1 << 20;
/// The allocator's blocks are multiples of this.
const SMALLEST_BLOCK: u64 = 4 * MIB;
const OUT_OF_MEMORY: Error = Error { call: "vkAllocateMemory", result: vk::Result::ERROR_OUT_OF_DEVICE_MEMORY };

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// Only the GPU touches it.
    Device,
    /// Mapped, and quick for the CPU to read as well as write.
    Host,
    /// Mapped, quick for the GPU to read, and never read by the CPU.
    Shared,
}

impl Place {
    /// Lower is better; `None` is unfit. Mapped memory is always coherent, so nothing is ever flushed.
    fn rank(self, flags: Flags) -> Option<(bool, bool)> {
        let ordinary = Flags::DEVICE_LOCAL | Flags::HOST_VISIBLE | Flags::HOST_COHERENT | Flags::HOST_CACHED;
        let mappable = flags.contains(Flags::HOST_VISIBLE | Flags::HOST_COHERENT);
        let (local, cached) = (flags.contains(Flags::DEVICE_LOCAL), flags.contains(Flags::HOST_CACHED));
        match self {
            _ if !ordinary.contains(flags) => None,
            Self::Device => Some((!local, mappable)),
            Self::Host => mappable.then_some((!cached, local)),
            Self::Shared => mappable.then_some((!local, !cached)),
        }
    }
}

pub struct Memory {
    allocator: Mutex<Allocator>,
    /// For each place, its memory types from best to worst.
    types: [Vec<u32>; 3],
    /// How many more resources may have a block of their own. Half of the device's allocations are kept for shared ones.
    loners_left: AtomicU32,
    /// How often a memory type has been full.
    pub misses: Counter,
    /// How often something that belongs in video memory has gone to the host's.
    pub spills: Counter,
}

impl Memory {
    pub fn new(instance: &ash::Instance, device: &ash::Device, adapter: &Adapter) -> Result<Self> {
        // SAFETY: a plain query of a device of this instance.
        let properties = unsafe { instance.get_physical_device_memory_properties(adapter.physical) };
        let types = [Place::Device, Place::Host, Place::Shared].map(|place| {
            let all = (0..).zip(properties.memory_types_as_slice());
            let mut fit: Vec<_> = all.filter_map(|(index, it)| Some((place.rank(it.property_flags)?, index))).collect();
            fit.sort();
            fit.into_iter().map(|(_, index)| index).collect()
        });
        // The allocator compares a resource's size with the heap's, but not its own block's.
        let heaps = properties.memory_heaps_as_slice().iter().map(|heap| heap.size - heap.size % SMALLEST_BLOCK);
        let block = |mib| heaps.clone().filter(|&size| size > 0).fold(mib * MIB, u64::min);
        let allocator = Allocator::new(&AllocatorCreateDesc {
            instance: instance.clone(),
            device: device.clone(),
            physical_device: adapter.physical,
            debug_settings: Default::default(),
            buffer_device_address: false,
            // Blocks start small, for the many small games, and double.
            allocation_sizes: AllocationSizes::new(block(16), SMALLEST_BLOCK)
                .with_max_device_memblock_size(block(128))
                .with_max_host_memblock_size(block(32)),
        });
        Ok(Self {
            allocator: Mutex::new(allocator.map_err(|_| OUT_OF_MEMORY)?),
            types,
            loners_left: AtomicU32::new(adapter.properties.limits.max_memory_allocation_count / 2),
            misses: Counter::default(),
            spills: Counter::default(),
        })
    }
}

/// Memory that is freed when it is dropped.
pub struct Block {
    allocation: Allocation,
    context: Arc<Context>,
}

impl Block {
    /// `scheme` names the resource, for when a block of its own is the only room left.
    pub fn new(
        context: &Arc<Context>,
        place: Place,
        needs: vk::MemoryRequirements,
        scheme: AllocationScheme,
    ) -> Result<Self> {
        let allocate = |index: u32, allocation_scheme| {
            let (mut allocator, loners_left) = (lock(&context.memory.allocator), &context.memory.loners_left);
            let loners = u32::from(allocation_scheme != AllocationScheme::GpuAllocatorManaged);
            loners_left.load(Ordering::Relaxed).checked_sub(loners)?;
            let allocation = allocator.allocate(&AllocationCreateDesc {
                name: "",
                requirements: needs.memory_type_bits(1 << index),
                location: MemoryLocation::Unknown,
                linear: matches!(scheme, AllocationScheme::DedicatedBuffer(_)),
                allocation_scheme,
            });
            allocation.ok().inspect(|_| _ = loners_left.fetch_sub(loners, Ordering::Relaxed))
        };
        let types =
            context.memory.types[place as usize].iter().filter(|&index| needs.memory_type_bits >> index & 1 != 0);
        let shared = |&index: &u32| {
            let allocation = allocate(index, AllocationScheme::GpuAllocatorManaged);
            context.memory.misses.add(allocation.is_none().into());
            allocation
        };
        // Drivers allow as few as 4,096 allocations, so a block of its own is the last resort.
        let alone = |&index: &u32| allocate(index, scheme);
        let allocation = attempt(OUT_OF_MEMORY.call, || {
            types.clone().find_map(shared).or_else(|| types.clone().find_map(alone)).ok_or(OUT_OF_MEMORY.result)
        })?;
        if place == Place::Device && !allocation.memory_properties().contains(Flags::DEVICE_LOCAL) {
            context.memory.spills.add(1);
        }
        let block = Self { allocation, context: context.clone() };
        block.counter().add(block.allocation.size());
        Ok(block)
    }

    fn counter(&self) -> &Counter {
        let statistics = &self.context.statistics;
        let local = self.allocation.memory_properties().contains(Flags::DEVICE_LOCAL);
        if local { &statistics.device_memory } else { &statistics.host_memory }
    }

    pub fn memory_and_offset(&self) -> (vk::DeviceMemory, u64) {
        // SAFETY: callers only bind a resource to it, within this block's range.
        (unsafe { self.allocation.memory() }, self.allocation.offset())
    }

    #[inline]
    pub fn mapping(&self) -> Option<NonNull<u8>> {
        self.allocation.mapped_ptr().map(NonNull::cast)
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        self.counter().subtract(self.allocation.size());
        let (memory, loners) = (&self.context.memory, self.allocation.is_dedicated().into());
        let _ = lock(&memory.allocator).free(std::mem::take(&mut self.allocation));
        memory.loners_left.fetch_add(loners, Ordering::Relaxed);
    }
}
