//! Sharing the Vulkan device with the host.

use ash::vk::Handle;

use crate::harness::*;

struct Host {
    device: ash::Device,
    image: vk::Image,
    view: vk::ImageView,
    memory: vk::DeviceMemory,
}

impl Host {
    /// Makes an image of one colour on the library's device, ready for sampling. The library must be idle.
    unsafe fn new(entry: &ash::Entry, renderer: &FNA3D_SysRendererEXT, color: Color) -> ash::prelude::VkResult<Self> {
        let family = renderer.queue_family_index;
        let whole =
            vk::ImageSubresourceRange::default().aspect_mask(vk::ImageAspectFlags::COLOR).level_count(1).layer_count(1);
        // SAFETY: the caller passes a live renderer whose queue is not in use. Validation checks the rest.
        unsafe {
            let instance = ash::Instance::load(entry.static_fn(), vk::Instance::from_raw(renderer.instance as u64));
            let families =
                instance.get_physical_device_queue_family_properties(Handle::from_raw(renderer.physical_device as u64));
            assert!(families[family as usize].queue_flags.contains(vk::QueueFlags::GRAPHICS));
            let device = ash::Device::load(instance.fp_v1_0(), vk::Device::from_raw(renderer.logical_device as u64));

            let info = vk::ImageCreateInfo::default()
                .image_type(vk::ImageType::TYPE_2D)
                .format(vk::Format::R8G8B8A8_UNORM)
                .extent(vk::Extent3D { width: 2, height: 2, depth: 1 })
                .mip_levels(1)
                .array_layers(1)
                .samples(vk::SampleCountFlags::TYPE_1)
                .usage(vk::ImageUsageFlags::SAMPLED | vk::ImageUsageFlags::TRANSFER_DST);
            let image = device.create_image(&info, None)?;
            let needs = device.get_image_memory_requirements(image);
            let allocation = vk::MemoryAllocateInfo::default().allocation_size(needs.size);
            let memory =
                device.allocate_memory(&allocation.memory_type_index(needs.memory_type_bits.trailing_zeros()), None)?;
            device.bind_image_memory(image, memory, 0)?;
            let view = vk::ImageViewCreateInfo::default().image(image).view_type(vk::ImageViewType::TYPE_2D);
            let view = device.create_image_view(&view.format(info.format).subresource_range(whole), None)?;

            let pool =
                device.create_command_pool(&vk::CommandPoolCreateInfo::default().queue_family_index(family), None)?;
            let commands = device.allocate_command_buffers(
                &vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1),
            )?;
            let change_layout = |from, to| {
                let (stages, access) = (
                    vk::PipelineStageFlags::ALL_COMMANDS,
                    vk::AccessFlags::MEMORY_READ | vk::AccessFlags::MEMORY_WRITE,
                );
                let barrier = vk::ImageMemoryBarrier::default()
                    .image(image)
                    .subresource_range(whole)
                    .old_layout(from)
                    .new_layout(to);
                let barrier = barrier.src_access_mask(access).dst_access_mask(access);
                device.cmd_pipeline_barrier(commands[0], stages, stages, Default::default(), &[], &[], &[barrier]);
            };
            device.begin_command_buffer(commands[0], &Default::default())?;
            change_layout(vk::ImageLayout::UNDEFINED, vk::ImageLayout::GENERAL);
            device.cmd_clear_color_image(
                commands[0],
                image,
                vk::ImageLayout::GENERAL,
                &vk::ClearColorValue { float32: color },
                &[whole],
            );
            change_layout(vk::ImageLayout::GENERAL, vk::ImageLayout::SHADER_READ_ONLY_OPTIMAL);
            device.end_command_buffer(commands[0])?;
            let queue = device.get_device_queue(family, 0);
            device.queue_submit(queue, &[vk::SubmitInfo::default().command_buffers(&commands)], vk::Fence::null())?;
            device.queue_wait_idle(queue)?;
            device.destroy_command_pool(pool, None);
            Ok(Self { device, image, view, memory })
        }
    }
}

#[test]
fn a_hosts_image_is_sampled_and_never_destroyed() {
    on_gpu(|gpu| {
        let mut renderer = FNA3D_SysRendererEXT::default();
        call!(gpu, FNA3D_GetSysRendererEXT, &mut renderer);
        assert_eq!(renderer.renderer_type, 1);
        gpu.finish();
        // SAFETY: the library has loaded Vulkan already, and is idle.
        let host = unsafe { Host::new(&ash::Entry::load().unwrap(), &renderer, YELLOW).unwrap() };

        // The second wrapper would be of a destroyed image, had the library owned the first.
        for _ in 0..2 {
            let (image, view) = (host.image.as_raw(), host.view.as_raw());
            let mut description = FNA3D_SysTextureEXT { renderer_type: 1, image, view, ..Default::default() };
            let texture = Texture { raw: call!(gpu, FNA3D_CreateSysTextureEXT, &mut description), ..Texture::NULL };
            gpu.clear(BLUE);
            gpu.show(rect(1, 1, 4, 4), texture);
            gpu.dispose_texture(texture);
            for _ in 0..3 {
                gpu.swap();
                gpu.backbuffer().assert_only(rect(1, 1, 4, 4), YELLOW, BLUE);
            }
        }
        // SAFETY: the host's own objects, which the GPU has finished with.
        unsafe {
            host.device.destroy_image_view(host.view, None);
            host.device.destroy_image(host.image, None);
            host.device.free_memory(host.memory, None);
        }
    });
}
