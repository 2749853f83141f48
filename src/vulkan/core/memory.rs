//! Device memory. Each usage has an order of memory types, so what does not fit in video memory goes to the host's.

use std::sync::Mutex;
use std::sync::atomic::{AtomicU32, Ordering};

use ash::vk::{self, MemoryPropertyFlags as Flags};
use gpu_allocator::vulkan::{Allocation, AllocationCreateDesc, AllocationScheme, Allocator, AllocatorCreateDesc};
use gpu_allocator::{AllocationSizes, MemoryLocation};

use super::adapter::Adapter;
use super::error::{Error, Result, attempt};
use super::statistics::Counter;
use crate::log::lock;

const MIB: u64 = 1 << 20;
/// The allocator's blocks are multiples of this.
const SMALLEST_BLOCK: u64 = 4 * MIB;
const OUT_OF_MEMORY: Error = Error { call: "vkAllocateMemory", result: vk::Result::ERROR_OUT_OF_DEVICE_MEMORY };

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MemoryUsage {
    /// Only the GPU touches it.
    Device,
    /// Mapped, and quick for the CPU to read as well as write.
    Host,
    /// Mapped, quick for the GPU to read, and never read by the CPU.
    Shared,
}

impl MemoryUsage {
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
    /// For each usage, its memory types from best to worst.
    types: [Vec<u32>; 3],
    /// How many more resources may have a dedicated allocation. Half of the device's allocations are kept for shared ones.
    dedicated_left: AtomicU32,
    /// How often a memory type has been full.
    pub misses: Counter,
    /// How often something that belongs in video memory has gone to the host's.
    pub spills: Counter,
}

impl Memory {
    pub fn new(instance: &ash::Instance, device: &ash::Device, adapter: &Adapter) -> Result<Self> {
        // SAFETY: a plain query of a device of this instance.
        let properties = unsafe { instance.get_physical_device_memory_properties(adapter.physical) };
        let types = [MemoryUsage::Device, MemoryUsage::Host, MemoryUsage::Shared].map(|usage| {
            let all = (0..).zip(properties.memory_types_as_slice());
            let mut fit: Vec<_> = all.filter_map(|(index, it)| Some((usage.rank(it.property_flags)?, index))).collect();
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
            dedicated_left: AtomicU32::new(adapter.properties.limits.max_memory_allocation_count / 2),
            misses: Counter::default(),
            spills: Counter::default(),
        })
    }

    /// `scheme` names the resource, for when a dedicated allocation is the only room left.
    pub fn allocate(
        &self,
        usage: MemoryUsage,
        needs: vk::MemoryRequirements,
        scheme: AllocationScheme,
    ) -> Result<Allocation> {
        let allocate = |index: u32, allocation_scheme| {
            let (mut allocator, dedicated_left) = (lock(&self.allocator), &self.dedicated_left);
            let dedicated_count = u32::from(allocation_scheme != AllocationScheme::GpuAllocatorManaged);
            dedicated_left.load(Ordering::Relaxed).checked_sub(dedicated_count)?;
            let allocation = allocator.allocate(&AllocationCreateDesc {
                name: "",
                requirements: needs.memory_type_bits(1 << index),
                location: MemoryLocation::Unknown,
                linear: matches!(scheme, AllocationScheme::DedicatedBuffer(_)),
                allocation_scheme,
            });
            allocation.ok().inspect(|_| _ = dedicated_left.fetch_sub(dedicated_count, Ordering::Relaxed))
        };
        let types = self.types[usage as usize].iter().filter(|&index| needs.memory_type_bits >> index & 1 != 0);
        let shared = |&index: &u32| {
            let allocation = allocate(index, AllocationScheme::GpuAllocatorManaged);
            self.misses.add(allocation.is_none().into());
            allocation
        };
        // Drivers allow as few as 4,096 allocations, so a dedicated one is the last resort.
        let dedicated = |&index: &u32| allocate(index, scheme);
        let allocation = attempt(OUT_OF_MEMORY.call, || {
            types.clone().find_map(shared).or_else(|| types.clone().find_map(dedicated)).ok_or(OUT_OF_MEMORY.result)
        })?;
        if usage == MemoryUsage::Device && !allocation.memory_properties().contains(Flags::DEVICE_LOCAL) {
            self.spills.add(1);
        }
        Ok(allocation)
    }

    pub fn free(&self, allocation: Allocation) {
        let dedicated_count = allocation.is_dedicated().into();
        let _ = lock(&self.allocator).free(allocation);
        self.dedicated_left.fetch_add(dedicated_count, Ordering::Relaxed);
    }
}
