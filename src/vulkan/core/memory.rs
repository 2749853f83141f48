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
/// Without resizable BAR, the CPU can map only 256 MiB of video memory.
const LARGE_MAPPED_HEAP: u64 = 1024 * MIB;
/// The allocator's blocks are multiples of this.
const SMALLEST_BLOCK: u64 = 4 * MIB;
const OUT_OF_MEMORY: Error = Error { call: "vkAllocateMemory", result: vk::Result::ERROR_OUT_OF_DEVICE_MEMORY };

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MemoryUsage {
    /// Only the GPU touches it.
    Device,
    /// Mapped, and quick for the CPU to write. It is quick to read too where the device has such memory.
    Host,
    /// Mapped, quick for the GPU to read, and never read by the CPU.
    Shared,
    /// Mapped, written by the GPU, and quick for the CPU to read. Only this may need invalidating.
    Readback,
}

impl MemoryUsage {
    /// Lower is better; `None` is unfit. What the CPU writes is always coherent, so nothing is ever flushed.
    fn rank(self, flags: Flags) -> Option<(bool, bool)> {
        let ordinary = Flags::DEVICE_LOCAL | Flags::HOST_VISIBLE | Flags::HOST_COHERENT | Flags::HOST_CACHED;
        let mappable = flags.contains(Flags::HOST_VISIBLE | Flags::HOST_COHERENT);
        let (local, cached) = (flags.contains(Flags::DEVICE_LOCAL), flags.contains(Flags::HOST_CACHED));
        match self {
            _ if !ordinary.contains(flags) => None,
            Self::Device => Some((!local, mappable)),
            Self::Host => mappable.then_some((!cached, local)),
            Self::Shared => mappable.then_some((!local, !cached)),
            Self::Readback => flags.contains(Flags::HOST_VISIBLE).then_some((!cached, local || !mappable)),
        }
    }
}

pub struct Memory {
    allocator: Mutex<Allocator>,
    /// In a 32-bit process, the allocator of what only the GPU touches.
    unmapped: Option<Mutex<Allocator>>,
    /// For each usage, its memory types from best to worst.
    types: [Vec<u32>; 4],
    has_large_mapped_heap: bool,
    /// How many more resources may have a dedicated allocation. Half of the device's allocations are kept for shared ones.
    dedicated_left: AtomicU32,
    /// How often a memory type has been full. Mapped video memory is left out, since many cards have only 256 MiB of it.
    pub misses: Counter,
    /// How often something that belongs in video memory has gone to the host's.
    pub spills: Counter,
}

/// The allocator maps every block of a mappable type, which on an integrated GPU is every type. Textures would then fill
/// a 32-bit game's address space, so their allocator gets a device on which mapping does nothing.
fn without_mapping(device: &ash::Device) -> ash::Device {
    unsafe extern "system" fn map(
        _: vk::Device,
        _: vk::DeviceMemory,
        _: u64,
        _: u64,
        _: vk::MemoryMapFlags,
        address: *mut *mut std::ffi::c_void,
    ) -> vk::Result {
        // SAFETY: the caller passes room for the address. It must not be null, and nothing reads or writes through it.
        unsafe { address.write(std::ptr::dangling_mut()) };
        vk::Result::SUCCESS
    }
    extern "system" fn unmap(_: vk::Device, _: vk::DeviceMemory) {}

    let functions = ash::DeviceFnV1_0 { map_memory: map, unmap_memory: unmap, ..device.fp_v1_0().clone() };
    let (v1_1, v1_2, v1_3) = (device.fp_v1_1().clone(), device.fp_v1_2().clone(), device.fp_v1_3().clone());
    ash::Device::from_parts_1_3(device.handle(), functions, v1_1, v1_2, v1_3)
}

impl Memory {
    pub fn new(instance: &ash::Instance, device: &ash::Device, adapter: &Adapter) -> Result<Self> {
        // SAFETY: a plain query of a device of this instance.
        let properties = unsafe { instance.get_physical_device_memory_properties(adapter.physical) };
        let types: [Vec<u32>; 4] = [MemoryUsage::Device, MemoryUsage::Host, MemoryUsage::Shared, MemoryUsage::Readback]
            .map(|usage| {
                let all = (0..).zip(properties.memory_types_as_slice());
                let mut fit: Vec<_> =
                    all.filter_map(|(index, it)| Some((usage.rank(it.property_flags)?, index))).collect();
                fit.sort();
                fit.into_iter().map(|(_, index)| index).collect()
            });
        let has_large_mapped_heap = types[MemoryUsage::Shared as usize].first().is_some_and(|&index| {
            properties.memory_heaps[properties.memory_types[index as usize].heap_index as usize].size
                > LARGE_MAPPED_HEAP
        });
        // The allocator compares a resource's size with the heap's, but not its own block's.
        let heaps = properties.memory_heaps_as_slice().iter().map(|heap| heap.size - heap.size % SMALLEST_BLOCK);
        let block = |mib| heaps.clone().filter(|&size| size > 0).fold(mib * MIB, u64::min);
        let allocator = |device| {
            let allocator = Allocator::new(&AllocatorCreateDesc {
                instance: instance.clone(),
                device,
                physical_device: adapter.physical,
                debug_settings: Default::default(),
                buffer_device_address: false,
                // Blocks start small, for the many small games, and double. Each type of memory has a partly empty one.
                allocation_sizes: AllocationSizes::new(block(16), SMALLEST_BLOCK)
                    .with_max_device_memblock_size(block(64))
                    .with_max_host_memblock_size(block(32)),
            });
            allocator.map(Mutex::new).map_err(|_| OUT_OF_MEMORY)
        };
        Ok(Self {
            allocator: allocator(device.clone())?,
            unmapped: (usize::BITS == 32).then(|| allocator(without_mapping(device))).transpose()?,
            types,
            has_large_mapped_heap,
            dedicated_left: AtomicU32::new(adapter.properties.limits.max_memory_allocation_count / 2),
            misses: Counter::default(),
            spills: Counter::default(),
        })
    }

    fn allocator(&self, usage: MemoryUsage) -> &Mutex<Allocator> {
        self.unmapped.as_ref().filter(|_| usage == MemoryUsage::Device).unwrap_or(&self.allocator)
    }

    /// Where large uploads are staged. In video memory they cross the bus once, while the CPU writes them.
    pub fn staging_usage(&self) -> MemoryUsage {
        if self.has_large_mapped_heap && self.misses.get() == 0 { MemoryUsage::Shared } else { MemoryUsage::Host }
    }

    /// `scheme` names the resource, for when a dedicated allocation is the only room left.
    pub fn allocate(
        &self,
        usage: MemoryUsage,
        needs: vk::MemoryRequirements,
        scheme: AllocationScheme,
    ) -> Result<Allocation> {
        let allocate = |index: u32, allocation_scheme| {
            let (mut allocator, dedicated_left) = (lock(self.allocator(usage)), &self.dedicated_left);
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
            let has_fallback = usage == MemoryUsage::Shared && types.clone().next_back() != Some(&index);
            self.misses.add((allocation.is_none() && !has_fallback).into());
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

    pub fn free(&self, usage: MemoryUsage, allocation: Allocation) {
        let dedicated_count = allocation.is_dedicated().into();
        let _ = lock(self.allocator(usage)).free(allocation);
        self.dedicated_left.fetch_add(dedicated_count, Ordering::Relaxed);
    }
}
