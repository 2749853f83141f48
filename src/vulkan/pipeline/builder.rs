//! Asks the driver for a whole pipeline, for a library of one stage, or for a link of libraries.
//!
//! A library of a stage knows neither the vertex layout nor the targets. A render pass would tell it the targets, so a
//! device with `pipeline-libraries` makes all its pipelines for dynamic rendering.

use std::sync::Arc;

use ash::vk::{self, DynamicState as Dynamic, GraphicsPipelineLibraryFlagsEXT as Parts, ShaderStageFlags};

use super::blend::Blending;
use super::cache::PipelineCache;
use super::desc::{PipelineDesc, StageDesc, VertexInput, ZEROS_STREAM};
use super::key::PipelineKey;
use super::layout::PipelineLayout;
use super::render_pass::RenderPassKey;
use crate::vulkan::core::{Context, Features, Owned, Quirks, Result, conv};

pub struct Pipeline {
    pub handle: Owned<vk::Pipeline>,
    /// Whether [`ZEROS_STREAM`] must be bound.
    pub reads_zeros: bool,
    /// What it was linked from, which Vulkan counts as in use for as long as it is.
    libraries: Vec<Arc<Pipeline>>,
}

impl Pipeline {
    pub fn is_linked(&self) -> bool {
        !self.libraries.is_empty()
    }
}

pub struct Builder {
    pub context: Arc<Context>,
    pub layout: Arc<PipelineLayout>,
    pub cache: PipelineCache,
}

/// What one call is told. A library leaves empty what is not its own.
#[derive(Clone, Copy)]
struct Request<'a> {
    /// Empty for a whole pipeline.
    library: Parts,
    key: &'a PipelineKey<()>,
    stages: &'a [StageDesc],
    input: &'a VertexInput,
    color_outputs: u8,
}

fn dynamic_states(key: &PipelineKey<()>) -> Vec<Dynamic> {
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

impl Builder {
    pub fn whole(&self, desc: &PipelineDesc) -> Result<Pipeline> {
        self.create(Request {
            library: Parts::empty(),
            key: &desc.with(()),
            stages: &desc.stages(&self.context),
            input: &desc.program.vertex_input(&self.context),
            color_outputs: desc.program.pixel.color_outputs(),
        })
    }

    pub fn stage(&self, stage: &StageDesc) -> Result<Pipeline> {
        let key = PipelineKey { bresenham_lines: false, ..PipelineKey::new(&self.context) };
        let library = match stage {
            StageDesc::Vertex { .. } => Parts::PRE_RASTERIZATION_SHADERS,
            StageDesc::Pixel { .. } => Parts::FRAGMENT_SHADER,
        };
        let stages = std::slice::from_ref(stage);
        self.create(Request { library, key: &key, stages, input: &VertexInput::default(), color_outputs: 0 })
    }

    /// Compiles no stage. `stages` are the libraries of [`PipelineDesc::libraries`].
    pub fn link(&self, desc: &PipelineDesc, stages: [Arc<Pipeline>; 2]) -> Result<Pipeline> {
        let desc = desc.for_linking(&self.context);
        let reads_zeros = desc.program.layout.streams.len() > ZEROS_STREAM.into();
        let (key, input) = (&desc.with(()), &desc.program.vertex_input(&self.context));
        let color_outputs = desc.program.pixel.color_outputs();
        let mut libraries = Vec::from(stages);
        for library in [Parts::VERTEX_INPUT_INTERFACE, Parts::FRAGMENT_OUTPUT_INTERFACE] {
            libraries.push(Arc::new(self.create(Request { library, key, stages: &[], input, color_outputs })?));
        }
        let handles = Vec::from_iter(libraries.iter().map(|library| *library.handle));
        let mut linked = vk::PipelineLibraryCreateInfoKHR::default().libraries(&handles);
        let info = vk::GraphicsPipelineCreateInfo::default().layout(*self.layout.handle).push_next(&mut linked);
        Ok(Pipeline { handle: self.call(&info, vk::PipelineCache::null())?, reads_zeros, libraries })
    }

    fn module(&self, stage: &StageDesc) -> Result<(ShaderStageFlags, Owned<vk::ShaderModule>)> {
        let mut code = stage.translate();
        if self.context.has_quirk(Quirks::DECLARE_FLOAT_CONTROLS) {
            code = crate::shader::preserve_special_floats(&code);
        }
        let info = vk::ShaderModuleCreateInfo::default().code(&code);
        // SAFETY: a shader that parsed translates to valid SPIR-V.
        let module = self.context.own(|device| unsafe { device.create_shader_module(&info, None) })?;
        Ok(match stage {
            StageDesc::Vertex { .. } => (ShaderStageFlags::VERTEX, module),
            StageDesc::Pixel { .. } => (ShaderStageFlags::FRAGMENT, module),
        })
    }

    fn create(&self, Request { library, key, stages, input, color_outputs }: Request) -> Result<Pipeline> {
        let context = &self.context;
        let (tests, output) = (key.tests.unwrap_or_default(), key.output.unwrap_or_default());
        let modules = stages.iter().map(|stage| self.module(stage)).collect::<Result<Vec<_>>>()?;
        let stages = Vec::from_iter(modules.iter().map(|(stage, module)| {
            vk::PipelineShaderStageCreateInfo::default().stage(*stage).module(**module).name(c"main")
        }));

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
        let attachments = Blending::new(context, &output.blend, &key.formats, color_outputs).attachments();
        let blend =
            vk::PipelineColorBlendStateCreateInfo::default().attachments(&attachments[..key.formats.color_count()]);
        let mut dynamic = dynamic_states(key);
        if !library.is_empty() && key.output.is_some() {
            dynamic.push(Dynamic::POLYGON_MODE_EXT);
        }
        if !library.is_empty() && context.has(Features::BRESENHAM_LINES) {
            dynamic.push(Dynamic::LINE_RASTERIZATION_MODE_EXT);
        }
        let dynamic = vk::PipelineDynamicStateCreateInfo::default().dynamic_states(&dynamic);

        let has = |part| library.is_empty() || library.contains(part);
        let mut info = vk::GraphicsPipelineCreateInfo::default().dynamic_state(&dynamic);
        if has(Parts::VERTEX_INPUT_INTERFACE) {
            info = info.vertex_input_state(&vertex_input).input_assembly_state(&assembly);
        }
        if has(Parts::PRE_RASTERIZATION_SHADERS) {
            info = info.viewport_state(&viewport).rasterization_state(&rasterization);
        }
        if has(Parts::FRAGMENT_SHADER) {
            info = info.depth_stencil_state(&depth_stencil);
        }
        if has(Parts::FRAGMENT_OUTPUT_INTERFACE) {
            info = info.multisample_state(&multisample).color_blend_state(&blend);
        }
        if !stages.is_empty() {
            info = info.stages(&stages).layout(*self.layout.handle);
        }
        let mut parts = vk::GraphicsPipelineLibraryCreateInfoEXT::default().flags(library);
        if !library.is_empty() {
            info = info.flags(vk::PipelineCreateFlags::LIBRARY_KHR).push_next(&mut parts);
        }

        let colors = Vec::from_iter(key.formats.colors.iter().flatten().map(|&it| context.formats.color(it).format));
        let mut rendering = vk::PipelineRenderingCreateInfo::default()
            .color_attachment_formats(&colors)
            .depth_attachment_format(key.formats.depth)
            .stencil_attachment_format(key.formats.stencil());
        let pass;
        if context.has(Features::PIPELINE_LIBRARIES) {
            info = info.push_next(&mut rendering);
        } else {
            // Any pass of these formats will do, and the worker's cache of them belongs to that thread.
            pass = RenderPassKey::compatible_with(key.formats).create(context)?;
            info = info.render_pass(*pass);
        }
        let cache = if stages.is_empty() { vk::PipelineCache::null() } else { *self.cache.handle };
        Ok(Pipeline { handle: self.call(&info, cache)?, reads_zeros: false, libraries: Vec::new() })
    }

    fn call(&self, info: &vk::GraphicsPipelineCreateInfo, cache: vk::PipelineCache) -> Result<Owned<vk::Pipeline>> {
        self.context.own(|device| {
            // SAFETY: `info` and all that it points to live through the call, and use only enabled features.
            let pipelines = unsafe { device.create_graphics_pipelines(cache, std::slice::from_ref(info), None) };
            pipelines.map(|pipelines| pipelines[0]).map_err(|(_, result)| result)
        })
    }
}
