//! The device, its buffers and its images. Nothing is destroyed: every handle is valid until the process ends.

use crate::Result;
use crate::commands::{Commands, Use};
use ash::ext::extended_dynamic_state3;
use ash::vk::{self, MemoryPropertyFlags as Memory};

pub const COLOR_FORMAT: vk::Format = vk::Format::R8G8B8A8_UNORM;

pub struct Gpu {
    pub name: String,
    pub limits: vk::PhysicalDeviceLimits,
    pub depth_format: vk::Format,
    pub device: ash::Device,
    pub blending: extended_dynamic_state3::Device,
    pub queue: vk::Queue,
    pub family: u32,
    memory: vk::PhysicalDeviceMemoryProperties,
}

pub struct Image {
    pub handle: vk::Image,
    pub view: vk::ImageView,
    pub extent: vk::Extent2D,
    pub range: vk::ImageSubresourceRange,
}

/// A buffer in mapped host memory.
pub struct Mapped {
    pub buffer: vk::Buffer,
    bytes: *mut [u8],
}

impl Mapped {
    pub fn write(&self, offset: usize, bytes: &[u8]) {
        // SAFETY: the mapping is never undone, and no other reference to it is alive.
        unsafe { (&mut *self.bytes)[offset..][..bytes.len()].copy_from_slice(bytes) }
    }
}

impl Gpu {
    pub fn open() -> Result<&'static Self> {
        // SAFETY: the loader stays loaded, and each description outlives the call that reads it.
        unsafe {
            let entry = Box::leak(Box::new(ash::Entry::load()?));
            let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_3);
            let instance = vk::InstanceCreateInfo::default().application_info(&application);
            let instance = entry.create_instance(&instance, None)?;
            let (physical, properties) = (instance.enumerate_physical_devices()?.into_iter())
                .map(|physical| (physical, instance.get_physical_device_properties(physical)))
                .filter(|(_, properties)| properties.api_version >= vk::API_VERSION_1_3)
                .min_by_key(|(_, properties)| match properties.device_type {
                    vk::PhysicalDeviceType::DISCRETE_GPU => 0,
                    vk::PhysicalDeviceType::CPU => 2,
                    _ => 1,
                })
                .ok_or("no device has Vulkan 1.3")?;
            let family = (instance.get_physical_device_queue_family_properties(physical).iter())
                .position(|family| family.queue_flags.contains(vk::QueueFlags::GRAPHICS))
                .ok_or("the device cannot draw")? as u32;
            let queues = [vk::DeviceQueueCreateInfo::default().queue_family_index(family).queue_priorities(&[1.0])];
            let extensions = [extended_dynamic_state3::NAME.as_ptr()];
            let mut features = vk::PhysicalDeviceExtendedDynamicState3FeaturesEXT::default()
                .extended_dynamic_state3_color_blend_enable(true)
                .extended_dynamic_state3_color_blend_equation(true);
            let device = vk::DeviceCreateInfo::default().queue_create_infos(&queues).push_next(&mut features);
            let device = (instance.create_device(physical, &device.enabled_extension_names(&extensions), None))
                .map_err(|error| format!("no device with dynamic blend state: {error}"))?;
            let packed = instance.get_physical_device_format_properties(physical, vk::Format::D24_UNORM_S8_UINT);
            let packed = packed.optimal_tiling_features.contains(vk::FormatFeatureFlags::DEPTH_STENCIL_ATTACHMENT);
            Ok(Box::leak(Box::new(Self {
                name: properties.device_name_as_c_str()?.to_string_lossy().into(),
                limits: properties.limits,
                depth_format: if packed { vk::Format::D24_UNORM_S8_UINT } else { vk::Format::D32_SFLOAT_S8_UINT },
                blending: extended_dynamic_state3::Device::new(&instance, &device),
                queue: device.get_device_queue(family, 0),
                memory: instance.get_physical_device_memory_properties(physical),
                family,
                device,
            })))
        }
    }

    fn allocate(&self, needs: vk::MemoryRequirements, flags: Memory) -> Result<vk::DeviceMemory> {
        let (index, _) = (0..)
            .zip(self.memory.memory_types_as_slice())
            .find(|(index, kind)| needs.memory_type_bits >> index & 1 != 0 && kind.property_flags.contains(flags))
            .ok_or("no suitable memory type")?;
        let memory = vk::MemoryAllocateInfo::default().allocation_size(needs.size).memory_type_index(index);
        // SAFETY: the memory type is one of the device's.
        Ok(unsafe { self.device.allocate_memory(&memory, None)? })
    }

    fn bare_buffer(&self, size: usize, flags: Memory) -> Result<(vk::Buffer, vk::DeviceMemory)> {
        use vk::BufferUsageFlags as For;
        let usage =
            For::VERTEX_BUFFER | For::INDEX_BUFFER | For::UNIFORM_BUFFER | For::TRANSFER_SRC | For::TRANSFER_DST;
        // SAFETY: the memory is allocated to the buffer's requirements.
        unsafe {
            let buffer =
                self.device.create_buffer(&vk::BufferCreateInfo::default().size(size as u64).usage(usage), None)?;
            let memory = self.allocate(self.device.get_buffer_memory_requirements(buffer), flags)?;
            self.device.bind_buffer_memory(buffer, memory, 0)?;
            Ok((buffer, memory))
        }
    }

    pub fn mapped(&self, size: usize) -> Result<Mapped> {
        let (buffer, memory) = self.bare_buffer(size, Memory::HOST_VISIBLE | Memory::HOST_COHERENT)?;
        // SAFETY: the memory is host-visible and not yet mapped.
        let start = unsafe { self.device.map_memory(memory, 0, vk::WHOLE_SIZE, vk::MemoryMapFlags::empty())? };
        Ok(Mapped { buffer, bytes: std::ptr::slice_from_raw_parts_mut(start.cast(), size) })
    }

    /// A buffer in device memory that holds `bytes`, at most 64 KiB.
    pub fn buffer(&self, bytes: &[u8]) -> Result<vk::Buffer> {
        let (buffer, _) = self.bare_buffer(bytes.len(), Memory::DEVICE_LOCAL)?;
        // SAFETY: the command buffer is recording, and the bytes fit.
        self.once(|commands| unsafe { self.device.cmd_update_buffer(commands.buffer, buffer, 0, bytes) })?;
        Ok(buffer)
    }

    /// An image that is ready for its `first` use.
    pub fn image(&self, [width, height]: [u32; 2], usage: vk::ImageUsageFlags, first: Use) -> Result<Image> {
        let (format, aspects) = if usage.contains(vk::ImageUsageFlags::DEPTH_STENCIL_ATTACHMENT) {
            (self.depth_format, vk::ImageAspectFlags::DEPTH | vk::ImageAspectFlags::STENCIL)
        } else {
            (COLOR_FORMAT, vk::ImageAspectFlags::COLOR)
        };
        let extent = vk::Extent2D { width, height };
        let range = vk::ImageSubresourceRange::default().aspect_mask(aspects).level_count(1).layer_count(1);
        let image = vk::ImageCreateInfo::default().image_type(vk::ImageType::TYPE_2D).format(format).usage(usage);
        let image = image.extent(extent.into()).mip_levels(1).array_layers(1).samples(vk::SampleCountFlags::TYPE_1);
        let view = vk::ImageViewCreateInfo::default().view_type(vk::ImageViewType::TYPE_2D).subresource_range(range);
        // SAFETY: the memory is allocated to the image's requirements, and bound before the view is made.
        let image = unsafe {
            let handle = self.device.create_image(&image, None)?;
            let memory = self.allocate(self.device.get_image_memory_requirements(handle), Memory::DEVICE_LOCAL)?;
            self.device.bind_image_memory(handle, memory, 0)?;
            Image {
                handle,
                view: self.device.create_image_view(&view.image(handle).format(format), None)?,
                extent,
                range,
            }
        };
        self.once(|commands| commands.barrier([(&image, Use::NONE, first)]))?;
        Ok(image)
    }

    /// The pixels of a colour image, after all submitted work.
    pub fn read(&self, image: &Image, now: Use) -> Result<Vec<u8>> {
        let host = self.mapped(4 * (image.extent.width * image.extent.height) as usize)?;
        self.once(|commands| {
            commands.barrier([(image, now, Use::COPY_FROM)]);
            commands.download(image, host.buffer);
            commands.barrier([(image, Use::COPY_FROM, now)]);
        })?;
        // SAFETY: the mapping is never undone, and the copy into it has finished.
        Ok(unsafe { (*host.bytes).to_vec() })
    }

    /// Runs commands, and waits until what they wrote is visible to the host and to all later work.
    pub fn once(&self, record: impl FnOnce(&Commands)) -> Result {
        let commands = self.commands()?;
        commands.record(|| {
            record(&commands);
            commands.publish_copies();
        })?;
        commands.submit()?;
        commands.wait()
    }
}
