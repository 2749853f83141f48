//! Builds one graphics pipeline from its key, translating both shaders for it.

use std::sync::Arc;

use ash::vk::{self, DynamicState as Dynamic};

use super::blend::Blending;
use super::key::PipelineKey;
use super::render_pass::RenderPassKey;
use crate::shader::{self, PixelVariant, Shader, VertexVariant};
use crate::vulkan::core::{Context, Owned, Result, conv};
use crate::xna::*;

/// All that a pipeline is made from.
pub struct PipelineDesc<'a> {
    pub key: PipelineKey,
    pub vertex: &'a Shader,
    pub pixel: &'a Shader,
    pub vertex_layout: &'a VertexLayout,
}

fn dynamic_states(key: &PipelineKey) -> Vec<Dynamic> {
    let mut states = vec![
        Dynamic::VIEWPORT,
        Dynamic::SCISSOR,
        Dynamic::DEPTH_BIAS,
        Dynamic::BLEND_CONSTANTS,
        Dynamic::STENCIL_COMPARE_MASK,
        Dynamic::STENCIL_WRITE_MASK,
        Dynamic::STENCIL_REFERENCE,
    ];
    if key.tests.is_none() {
        states.extend([
            Dynamic::CULL_MODE,
            Dynamic::DEPTH_TEST_ENABLE,
            Dynamic::DEPTH_WRITE_ENABLE,
            Dynamic::DEPTH_COMPARE_OP,
            Dynamic::STENCIL_TEST_ENABLE,
            Dynamic::STENCIL_OP,
        ]);
    }
    if key.output.is_none() {
        states.extend([
            Dynamic::COLOR_BLEND_ENABLE_EXT,
            Dynamic::COLOR_BLEND_EQUATION_EXT,
            Dynamic::COLOR_WRITE_MASK_EXT,
            Dynamic::SAMPLE_MASK_EXT,
            Dynamic::POLYGON_MODE_EXT,
        ]);
    }
    states
}

#[derive(Default)]
struct VertexInput {
    variant: VertexVariant,
    attributes: Vec<vk::VertexInputAttributeDescription>,
    bindings: Vec<vk::VertexInputBindingDescription>,
    divisors: Vec<vk::VertexInputBindingDivisorDescriptionKHR>,
}

impl VertexInput {
    fn link(shader: &Shader, layout: &VertexLayout) -> Self {
        let mut input = Self::default();
        for (location, semantic) in (0..).zip(shader.inputs()) {
            if let Some(element) = layout.elements.iter().find(|element| element.semantic == *semantic) {
                let (format, kind) = conv::vertex_format(element.format);
                input.variant.inputs[location as usize] = kind;
                let (binding, offset) = (element.stream.into(), element.offset);
                input.attributes.push(vk::VertexInputAttributeDescription { location, binding, format, offset });
            }
        }
        for (binding, &StreamLayout { stride, frequency }) in (0..).zip(&layout.streams) {
            if input.attributes.iter().all(|attribute| attribute.binding != binding) {
                continue;
            }
            let input_rate = if frequency == 0 { vk::VertexInputRate::VERTEX } else { vk::VertexInputRate::INSTANCE };
            input.bindings.push(vk::VertexInputBindingDescription { binding, stride, input_rate });
            if frequency > 1 {
                input.divisors.push(vk::VertexInputBindingDivisorDescriptionKHR { binding, divisor: frequency });
            }
        }
        input
    }
}

impl PipelineDesc<'_> {
    fn modules(&self, context: &Arc<Context>, variant: VertexVariant) -> Result<[Owned<vk::ShaderModule>; 2]> {
        let module = |code: Vec<u32>| {
            let info = vk::ShaderModuleCreateInfo::default().code(&code);
            // SAFETY: a shader that parsed translates to valid SPIR-V.
            context.own(|device| unsafe { device.create_shader_module(&info, None) })
        };
        let points = self.key.primitive == PrimitiveType::PointList;
        let pixel_variant = PixelVariant {
            point_sprite: points && self.vertex.writes_point_size(),
            sampler_kinds: self.key.sampler_kinds,
            targets: self.key.formats.mask(|_| true),
            alpha_targets: self.key.formats.mask(|format| format == SurfaceFormat::Alpha8),
            float_textures: self.key.float_textures,
            huge_constants: self.key.huge_constants,
        };
        Ok([
            module(shader::translate_vertex(self.vertex, self.pixel, &VertexVariant { points, ..variant }))?,
            module(shader::translate_pixel(self.pixel, &pixel_variant))?,
        ])
    }

    pub fn build(
        &self,
        context: &Arc<Context>,
        layout: vk::PipelineLayout,
        cache: vk::PipelineCache,
    ) -> Result<Owned<vk::Pipeline>> {
        let key = &self.key;
        // Any pass of these formats will do, and the worker's cache of them belongs to that thread.
        let pass = RenderPassKey::compatible_with(key.formats).create(context)?;
        let (tests, output) = (key.tests.unwrap_or_default(), key.output.unwrap_or_default());
        let input = VertexInput::link(self.vertex, self.vertex_layout);
        let modules = self.modules(context, input.variant)?;
        let stages = [(vk::ShaderStageFlags::VERTEX, *modules[0]), (vk::ShaderStageFlags::FRAGMENT, *modules[1])].map(
            |(stage, module)| vk::PipelineShaderStageCreateInfo::default().stage(stage).module(module).name(c"main"),
        );

        let mut divisors =
            vk::PipelineVertexInputDivisorStateCreateInfoKHR::default().vertex_binding_divisors(&input.divisors);
        let mut vertex_input = vk::PipelineVertexInputStateCreateInfo::default()
            .vertex_binding_descriptions(&input.bindings)
            .vertex_attribute_descriptions(&input.attributes);
        if !input.divisors.is_empty() {
            vertex_input = vertex_input.push_next(&mut divisors);
        }
        let assembly = vk::PipelineInputAssemblyStateCreateInfo::default().topology(conv::topology(key.primitive));
        let viewport = vk::PipelineViewportStateCreateInfo::default().viewport_count(1).scissor_count(1);
        // The bias is always on: a dynamic value of zero costs less than a second pipeline.
        let mut rasterization = vk::PipelineRasterizationStateCreateInfo::default()
            .polygon_mode(conv::polygon_mode(output.fill))
            .cull_mode(conv::cull_mode(tests.cull))
            .front_face(vk::FrontFace::CLOCKWISE)
            .depth_bias_enable(true)
            .line_width(1.0);
        let mut lines = vk::PipelineRasterizationLineStateCreateInfoKHR::default()
            .line_rasterization_mode(vk::LineRasterizationModeKHR::BRESENHAM);
        if key.bresenham_lines {
            rasterization = rasterization.push_next(&mut lines);
        }

        let (samples, sample_mask) = (vk::SampleCountFlags::from_raw(key.formats.samples), [output.sample_mask; 2]);
        let centers = vec![vk::SampleLocationEXT { x: 0.5, y: 0.5 }; key.formats.samples as usize];
        let mut locations = vk::PipelineSampleLocationsStateCreateInfoEXT::default()
            .sample_locations_enable(true)
            .sample_locations_info(
                vk::SampleLocationsInfoEXT::default()
                    .sample_locations_per_pixel(samples)
                    .sample_location_grid_size(vk::Extent2D { width: 1, height: 1 })
                    .sample_locations(&centers),
            );
        let mut multisample = vk::PipelineMultisampleStateCreateInfo::default().rasterization_samples(samples);
        if key.output.is_some() {
            multisample = multisample.sample_mask(&sample_mask);
        }
        if key.centered_samples {
            multisample = multisample.push_next(&mut locations);
        }

        let depth_stencil = vk::PipelineDepthStencilStateCreateInfo::default()
            .depth_test_enable(tests.depth.test)
            .depth_write_enable(tests.depth.write)
            .depth_compare_op(conv::comparison(tests.depth.function))
            .stencil_test_enable(tests.stencil_test)
            .front(conv::stencil_face(tests.stencil_faces[0]))
            .back(conv::stencil_face(tests.stencil_faces[1]));
        let attachments = Blending::new(context, &output.blend, &key.formats, self.pixel.color_outputs()).attachments();
        let blend =
            vk::PipelineColorBlendStateCreateInfo::default().attachments(&attachments[..key.formats.color_count()]);
        let dynamic = dynamic_states(key);
        let dynamic = vk::PipelineDynamicStateCreateInfo::default().dynamic_states(&dynamic);

        let info = vk::GraphicsPipelineCreateInfo::default()
            .stages(&stages)
            .vertex_input_state(&vertex_input)
            .input_assembly_state(&assembly)
            .viewport_state(&viewport)
            .rasterization_state(&rasterization)
            .multisample_state(&multisample)
            .depth_stencil_state(&depth_stencil)
            .color_blend_state(&blend)
            .dynamic_state(&dynamic)
            .layout(layout)
            .render_pass(*pass);
        context.own(|device| {
            // SAFETY: `info` and all that it points to live through the call, and use only enabled features.
            let pipelines = unsafe { device.create_graphics_pipelines(cache, &[info], None) };
            pipelines.map(|pipelines| pipelines[0]).map_err(|(_, result)| result)
        })
    }
}
