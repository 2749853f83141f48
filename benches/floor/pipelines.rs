//! Render passes, descriptor sets and pipelines.

use crate::Result;
use crate::commands::Use;
use crate::gpu::{COLOR_FORMAT, Gpu, Image};
use FNA3D::effect::Effect;
use FNA3D::shader::{InputKind, PixelVariant, VertexVariant, translate_pixel, translate_vertex};
use FNA3D::xna::{MAX_ATTRIBUTES, Stage, Usage};
use ash::vk::{self, DescriptorType as Kind, DynamicState as Dynamic};
use std::slice::from_ref;

/// The sizes of the vertex and the pixel shader's constants in `lit.fxa`. Those of `sprite.fxa` are smaller.
pub const CONSTANT_BYTES: [usize; 2] = [128, 64];

pub struct Pass {
    pub handle: vk::RenderPass,
    pub framebuffer: vk::Framebuffer,
    pub extent: vk::Extent2D,
    pub clears: [vk::ClearValue; 2],
}

/// Set 0 holds the constants of both stages, and set 1 a texture.
pub struct Layout {
    pub handle: vk::PipelineLayout,
    pub sets: [vk::DescriptorSetLayout; 2],
    pub pool: vk::DescriptorPool,
}

impl Gpu {
    /// A pass on a colour image, and on a depth image if there is a second. It clears them or loads them.
    pub fn pass(&self, images: &[&Image], clear: Option<[f32; 4]>) -> Result<Pass> {
        let load = if clear.is_some() { vk::AttachmentLoadOp::CLEAR } else { vk::AttachmentLoadOp::LOAD };
        let attachments = [(COLOR_FORMAT, Use::COLOR.2), (self.depth_format, Use::DEPTH.2)].map(|(format, layout)| {
            let attachment = vk::AttachmentDescription::default().format(format).samples(vk::SampleCountFlags::TYPE_1);
            attachment.load_op(load).stencil_load_op(load).initial_layout(layout).final_layout(layout)
        });
        let color = [vk::AttachmentReference { attachment: 0, layout: Use::COLOR.2 }];
        let depth = if images.len() > 1 { 1 } else { vk::ATTACHMENT_UNUSED };
        let depth = vk::AttachmentReference { attachment: depth, layout: Use::DEPTH.2 };
        let subpass = [vk::SubpassDescription::default().color_attachments(&color).depth_stencil_attachment(&depth)];
        let pass = vk::RenderPassCreateInfo::default().attachments(&attachments[..images.len()]).subpasses(&subpass);
        let (extent, views): (_, Vec<_>) = (images[0].extent, images.iter().map(|image| image.view).collect());
        let framebuffer = vk::FramebufferCreateInfo::default().width(extent.width).height(extent.height).layers(1);
        let clears = [
            vk::ClearValue { color: vk::ClearColorValue { float32: clear.unwrap_or_default() } },
            vk::ClearValue { depth_stencil: vk::ClearDepthStencilValue { depth: 1.0, stencil: 0 } },
        ];
        // SAFETY: the views have the attachments' formats.
        unsafe {
            let handle = self.device.create_render_pass(&pass, None)?;
            let framebuffer =
                self.device.create_framebuffer(&framebuffer.render_pass(handle).attachments(&views), None)?;
            Ok(Pass { handle, framebuffer, extent, clears })
        }
    }

    pub fn layout(&self) -> Result<Layout> {
        let binding = |number, kind, stage| {
            let binding = vk::DescriptorSetLayoutBinding::default().binding(number).descriptor_count(1);
            binding.descriptor_type(kind).stage_flags(stage)
        };
        let constants = [
            binding(0, Kind::UNIFORM_BUFFER_DYNAMIC, vk::ShaderStageFlags::VERTEX),
            binding(1, Kind::UNIFORM_BUFFER_DYNAMIC, vk::ShaderStageFlags::FRAGMENT),
        ];
        let texture = [binding(0, Kind::COMBINED_IMAGE_SAMPLER, vk::ShaderStageFlags::FRAGMENT)];
        let sizes = [Kind::UNIFORM_BUFFER_DYNAMIC, Kind::COMBINED_IMAGE_SAMPLER];
        let sizes = sizes.map(|ty| vk::DescriptorPoolSize { ty, descriptor_count: 128 });
        let pool = vk::DescriptorPoolCreateInfo::default().max_sets(128).pool_sizes(&sizes);
        // SAFETY: the descriptions are complete.
        unsafe {
            let set = |bindings| {
                let set = vk::DescriptorSetLayoutCreateInfo::default().bindings(bindings);
                self.device.create_descriptor_set_layout(&set, None)
            };
            let sets = [set(&constants)?, set(&texture)?];
            let handle = self
                .device
                .create_pipeline_layout(&vk::PipelineLayoutCreateInfo::default().set_layouts(&sets), None)?;
            Ok(Layout { handle, sets, pool: self.device.create_descriptor_pool(&pool, None)? })
        }
    }

    pub fn set(&self, layout: &Layout, number: usize, writes: &[vk::WriteDescriptorSet]) -> Result<vk::DescriptorSet> {
        let set = vk::DescriptorSetAllocateInfo::default().descriptor_pool(layout.pool);
        // SAFETY: each write matches the binding of its position.
        unsafe {
            let set = self.device.allocate_descriptor_sets(&set.set_layouts(from_ref(&layout.sets[number])))?[0];
            for (binding, write) in (0..).zip(writes) {
                self.device.update_descriptor_sets(&[write.dst_set(set).dst_binding(binding)], &[]);
            }
            Ok(set)
        }
    }

    pub fn constant_set(&self, layout: &Layout, buffer: vk::Buffer) -> Result<vk::DescriptorSet> {
        let blocks = CONSTANT_BYTES.map(|size| [vk::DescriptorBufferInfo { buffer, offset: 0, range: size as u64 }]);
        let write = vk::WriteDescriptorSet::default().descriptor_type(Kind::UNIFORM_BUFFER_DYNAMIC);
        self.set(layout, 0, &blocks.each_ref().map(|block| write.buffer_info(block)))
    }

    pub fn sampler(&self, filter: vk::Filter) -> Result<vk::Sampler> {
        let clamp = vk::SamplerAddressMode::CLAMP_TO_EDGE;
        let sampler = vk::SamplerCreateInfo::default().min_filter(filter).mag_filter(filter);
        // SAFETY: the description is complete.
        Ok(unsafe { self.device.create_sampler(&sampler.address_mode_u(clamp).address_mode_v(clamp), None)? })
    }

    pub fn texture_set(&self, layout: &Layout, image: &Image, sampler: vk::Sampler) -> Result<vk::DescriptorSet> {
        let image = [vk::DescriptorImageInfo { sampler, image_view: image.view, image_layout: Use::SAMPLED.2 }];
        let write = vk::WriteDescriptorSet::default().descriptor_type(Kind::COMBINED_IMAGE_SAMPLER);
        self.set(layout, 1, &[write.image_info(&image)])
    }

    /// A pipeline for an effect's two shaders. A vertex holds a position, a colour or a normal, and texture coordinates.
    pub fn pipeline(&self, layout: &Layout, pass: &Pass, effect: &str, stride: u32) -> Result<vk::Pipeline> {
        let effect = Effect::parse(&fnavk_asm::effect(effect)?)?;
        let shader = |stage| effect.shaders().iter().find(|shader| shader.stage() == stage).ok_or("a stage is missing");
        let (vertex, pixel) = (shader(Stage::Vertex)?, shader(Stage::Pixel)?);
        let stage = |stage, code: Vec<u32>| -> Result<_> {
            // SAFETY: the translator makes valid SPIR-V.
            let module =
                unsafe { self.device.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(&code), None)? };
            Ok(vk::PipelineShaderStageCreateInfo::default().stage(stage).module(module).name(c"main"))
        };
        let floats = VertexVariant { inputs: [InputKind::Float; MAX_ATTRIBUTES], ..VertexVariant::default() };
        let one_target = PixelVariant { targets: 1, ..PixelVariant::default() };
        let stages = [
            stage(vk::ShaderStageFlags::VERTEX, translate_vertex(vertex, pixel.inputs(), &floats))?,
            stage(vk::ShaderStageFlags::FRAGMENT, translate_pixel(pixel, &one_target))?,
        ];
        let attributes = (0..).zip(vertex.inputs()).map(|(location, input)| {
            let (format, offset) = match input.usage {
                Usage::Position => (vk::Format::R32G32B32_SFLOAT, 0),
                Usage::Color => (vk::Format::R8G8B8A8_UNORM, 12),
                Usage::Normal => (vk::Format::R32G32B32_SFLOAT, 12),
                _ => (vk::Format::R32G32_SFLOAT, stride - 8),
            };
            vk::VertexInputAttributeDescription { location, binding: 0, format, offset }
        });
        let attributes: Vec<_> = attributes.collect();
        let bindings = [vk::VertexInputBindingDescription::default().stride(stride)];
        let input = vk::PipelineVertexInputStateCreateInfo::default();
        let input = input.vertex_binding_descriptions(&bindings).vertex_attribute_descriptions(&attributes);
        let assembly =
            vk::PipelineInputAssemblyStateCreateInfo::default().topology(vk::PrimitiveTopology::TRIANGLE_LIST);
        let viewport = vk::PipelineViewportStateCreateInfo::default().viewport_count(1).scissor_count(1);
        let raster =
            vk::PipelineRasterizationStateCreateInfo::default().front_face(vk::FrontFace::CLOCKWISE).line_width(1.0);
        let samples =
            vk::PipelineMultisampleStateCreateInfo::default().rasterization_samples(vk::SampleCountFlags::TYPE_1);
        let depth = vk::PipelineDepthStencilStateCreateInfo::default();
        let target = [vk::PipelineColorBlendAttachmentState::default().color_write_mask(vk::ColorComponentFlags::RGBA)];
        let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&target);
        let dynamic = vk::PipelineDynamicStateCreateInfo::default().dynamic_states(&[
            Dynamic::VIEWPORT,
            Dynamic::SCISSOR,
            Dynamic::CULL_MODE,
            Dynamic::DEPTH_TEST_ENABLE,
            Dynamic::DEPTH_WRITE_ENABLE,
            Dynamic::DEPTH_COMPARE_OP,
            Dynamic::COLOR_BLEND_ENABLE_EXT,
            Dynamic::COLOR_BLEND_EQUATION_EXT,
        ]);
        let pipeline = vk::GraphicsPipelineCreateInfo::default()
            .stages(&stages)
            .vertex_input_state(&input)
            .input_assembly_state(&assembly)
            .viewport_state(&viewport)
            .rasterization_state(&raster)
            .multisample_state(&samples)
            .depth_stencil_state(&depth)
            .color_blend_state(&blend)
            .dynamic_state(&dynamic)
            .layout(layout.handle)
            .render_pass(pass.handle);
        // SAFETY: the description is complete, and the layout has every resource that the shaders read.
        let made = unsafe { self.device.create_graphics_pipelines(vk::PipelineCache::null(), &[pipeline], None) };
        Ok(made.map_err(|(_, error)| error)?[0])
    }
}
