//! Accounts for device memory, limits it, and disguises unified memory as a discrete card's.

use std::collections::BTreeMap;
use std::ffi::c_void;

use ash::vk::{self, Handle, MemoryPropertyFlags as Flags};

use crate::faults::{creation, destruction, fallible};
use crate::loader::{Hook, amended, typed_hooks};
use crate::state::{SHARED, next};

/// Bytes in live `VkDeviceMemory` objects.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Allocated {
    pub video: u64,
    pub host: u64,
}

impl Allocated {
    pub fn total(self) -> u64 {
        self.video + self.host
    }

    fn of_type(&mut self, flags: Flags) -> &mut u64 {
        if flags.contains(Flags::DEVICE_LOCAL) { &mut self.video } else { &mut self.host }
    }
}

#[derive(Default)]
pub struct Memory {
    /// The types to show instead of the driver's only one.
    pub pose: Option<&'static [Flags]>,
    /// Refuses all memory that is both mappable and the device's own.
    pub is_bar_full: bool,
    pub mapped: BTreeMap<vk::DeviceMemory, u64>,
    pub video_limit: Option<u64>,
    pub host_limit: Option<u64>,
    pub allocated: Allocated,
    /// As the library sees them.
    types: vk::PhysicalDeviceMemoryProperties,
    /// Whether all of `types` stand for the driver's only type.
    disguised: bool,
    allocations: BTreeMap<vk::DeviceMemory, (Flags, u64)>,
}

pub const HOOKS: &[Hook] = &typed_hooks! {
    PFN_vkGetPhysicalDeviceMemoryProperties => memory_properties,
    PFN_vkGetPhysicalDeviceMemoryProperties2 => memory_properties2,
    PFN_vkGetBufferMemoryRequirements => buffer_requirements,
    PFN_vkGetBufferMemoryRequirements2 => buffer_requirements2,
    PFN_vkGetImageMemoryRequirements => image_requirements,
    PFN_vkGetImageMemoryRequirements2 => image_requirements2,
    PFN_vkAllocateMemory => allocate,
    PFN_vkFreeMemory => free,
    PFN_vkMapMemory => map,
};

const MAPPED: Flags = Flags::from_raw(Flags::HOST_VISIBLE.as_raw() | Flags::HOST_COHERENT.as_raw());
pub const DISCRETE: &[Flags] =
    &[Flags::DEVICE_LOCAL, MAPPED, Flags::from_raw(MAPPED.as_raw() | Flags::HOST_CACHED.as_raw())];

fn disguise(properties: &mut vk::PhysicalDeviceMemoryProperties) -> bool {
    let most = SHARED.lock().profile.heap_bytes;
    properties.memory_heaps.iter_mut().for_each(|heap| heap.size = heap.size.min(most));
    let Some(types) = SHARED.lock().memory.pose.filter(|_| properties.memory_type_count == 1) else { return false };
    for (slot, &property_flags) in properties.memory_types.iter_mut().zip(types) {
        *slot = vk::MemoryType { property_flags, heap_index: (!property_flags.contains(Flags::DEVICE_LOCAL)).into() };
    }
    properties.memory_heaps[1] = vk::MemoryHeap::default().size(properties.memory_heaps[0].size);
    (properties.memory_type_count, properties.memory_heap_count) = (types.len() as u32, 2);
    true
}

fn disguise_requirements(requirements: &mut vk::MemoryRequirements) {
    let memory = &SHARED.lock().memory;
    if memory.disguised {
        requirements.memory_type_bits = (1 << memory.types.memory_type_count) - 1;
    }
}

pub unsafe fn learn_types(device: vk::PhysicalDevice) {
    let mut types = Default::default();
    // SAFETY: the caller passes a physical device of the live instance.
    unsafe { next!(PFN_vkGetPhysicalDeviceMemoryProperties)(device, &mut types) };
    let disguised = disguise(&mut types);
    let memory = &mut SHARED.lock().memory;
    (memory.types, memory.disguised) = (types, disguised);
}

amended! {
    memory_properties: PFN_vkGetPhysicalDeviceMemoryProperties(device: vk::PhysicalDevice)
        -> out: vk::PhysicalDeviceMemoryProperties => disguise(out);
    memory_properties2: PFN_vkGetPhysicalDeviceMemoryProperties2(device: vk::PhysicalDevice)
        -> out: vk::PhysicalDeviceMemoryProperties2 => disguise(&mut out.memory_properties);
    buffer_requirements: PFN_vkGetBufferMemoryRequirements(device: vk::Device, buffer: vk::Buffer)
        -> out: vk::MemoryRequirements => disguise_requirements(out);
    image_requirements: PFN_vkGetImageMemoryRequirements(device: vk::Device, image: vk::Image)
        -> out: vk::MemoryRequirements => disguise_requirements(out);
    buffer_requirements2:
        PFN_vkGetBufferMemoryRequirements2(device: vk::Device, info: *const vk::BufferMemoryRequirementsInfo2)
        -> out: vk::MemoryRequirements2 => disguise_requirements(&mut out.memory_requirements);
    image_requirements2:
        PFN_vkGetImageMemoryRequirements2(device: vk::Device, info: *const vk::ImageMemoryRequirementsInfo2)
        -> out: vk::MemoryRequirements2 => disguise_requirements(&mut out.memory_requirements);
}

unsafe extern "system" fn allocate(
    device: vk::Device,
    info: *const vk::MemoryAllocateInfo,
    allocator: *const vk::AllocationCallbacks,
    handle: *mut vk::DeviceMemory,
) -> vk::Result {
    // SAFETY: the caller's arguments, or a copy that outlives the call, passed down.
    creation("vkAllocateMemory", || unsafe {
        let (mut info, next) = (*info, next!(PFN_vkAllocateMemory));
        let flags = {
            let memory = &mut SHARED.lock().memory;
            let flags = memory.types.memory_types[info.memory_type_index as usize].property_flags;
            let limit = if flags.contains(Flags::DEVICE_LOCAL) { memory.video_limit } else { memory.host_limit };
            if limit.is_some_and(|limit| *memory.allocated.of_type(flags) + info.allocation_size > limit)
                || memory.is_bar_full && flags.contains(Flags::DEVICE_LOCAL | Flags::HOST_VISIBLE)
            {
                return vk::Result::ERROR_OUT_OF_DEVICE_MEMORY;
            }
            if memory.disguised {
                info.memory_type_index = 0;
            }
            flags
        };
        let result = next(device, &info, allocator, handle);
        if result == vk::Result::SUCCESS {
            let memory = &mut SHARED.lock().memory;
            *memory.allocated.of_type(flags) += info.allocation_size;
            memory.allocations.insert(*handle, (flags, info.allocation_size));
        }
        result
    })
}

unsafe extern "system" fn free(
    device: vk::Device,
    handle: vk::DeviceMemory,
    allocator: *const vk::AllocationCallbacks,
) {
    destruction("vkFreeMemory", handle.as_raw());
    {
        let memory = &mut SHARED.lock().memory;
        memory.mapped.remove(&handle);
        if let Some((flags, size)) = memory.allocations.remove(&handle) {
            *memory.allocated.of_type(flags) -= size;
        }
    }
    // SAFETY: the caller's arguments, passed down.
    unsafe { next!(PFN_vkFreeMemory)(device, handle, allocator) }
}

unsafe extern "system" fn map(
    device: vk::Device,
    handle: vk::DeviceMemory,
    offset: vk::DeviceSize,
    size: vk::DeviceSize,
    flags: vk::MemoryMapFlags,
    data: *mut *mut c_void,
) -> vk::Result {
    fallible("vkMapMemory", || {
        // Validation sees the driver's mappable type, so the disguise has to enforce this itself.
        let allocation = SHARED.lock().memory.allocations.get(&handle).copied();
        let Some((_, bytes)) = allocation.filter(|(flags, _)| flags.contains(Flags::HOST_VISIBLE)) else {
            return vk::Result::ERROR_MEMORY_MAP_FAILED;
        };
        SHARED.lock().memory.mapped.insert(handle, bytes);
        // SAFETY: the caller's arguments, passed down.
        unsafe { next!(PFN_vkMapMemory)(device, handle, offset, size, flags, data) }
    })
}
