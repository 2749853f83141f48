//! Pipelines and stages by their content. Equal descriptions give equal code, whichever thread or effect they come from.

use std::sync::Arc;

use ash::vk;

use super::key::PipelineKey;
use crate::shader::{self, PixelVariant, Shader, VertexVariant};
use crate::vulkan::core::{Context, Features, conv};
use crate::xna::*;

/// The device cannot be destroyed in the middle of a compile, so one that no draw needs must be short.
const MAX_OPTIONAL_INSTRUCTIONS: usize = 2048;
/// The stream, past the game's own, from which a linked pipeline reads the vertex elements that the layout lacks.
pub const ZEROS_STREAM: u8 = MAX_STREAMS as u8;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ProgramDesc {
    pub vertex: Arc<Shader>,
    pub pixel: Arc<Shader>,
    /// Only the elements that the vertex shader reads, in its order.
    pub layout: VertexLayout,
}

/// All that a whole pipeline is made from.
pub type PipelineDesc = PipelineKey<ProgramDesc>;

/// All that one stage is made from.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum StageDesc {
    /// `outputs` are the pixel shader's inputs.
    Vertex {
        shader: Arc<Shader>,
        outputs: Vec<Semantic>,
        variant: VertexVariant,
    },
    Pixel {
        shader: Arc<Shader>,
        variant: PixelVariant,
    },
}

/// What the store keeps.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Desc {
    Whole(PipelineDesc),
    Library(StageDesc),
}

#[derive(Default)]
pub struct VertexInput {
    variant: VertexVariant,
    pub attributes: Vec<vk::VertexInputAttributeDescription>,
    pub bindings: Vec<vk::VertexInputBindingDescription>,
    pub divisors: Vec<vk::VertexInputBindingDivisorDescriptionKHR>,
}

/// Whether it may be compiled without a draw that needs it.
pub fn is_short(shader: &Shader) -> bool {
    shader.length() <= MAX_OPTIONAL_INSTRUCTIONS
}

impl ProgramDesc {
    pub fn new(vertex: Arc<Shader>, pixel: Arc<Shader>, layout: &VertexLayout) -> Self {
        let provider = |semantic: &Semantic| layout.elements.iter().find(|element| element.semantic == *semantic);
        let elements = vertex.inputs().iter().filter_map(provider).copied().collect();
        Self { vertex, pixel, layout: VertexLayout { streams: layout.streams.clone(), elements } }
    }

    pub fn is_short(&self) -> bool {
        is_short(&self.vertex) && is_short(&self.pixel)
    }

    pub fn vertex_input(&self, context: &Context) -> VertexInput {
        let mut input = VertexInput::default();
        for (location, semantic) in (0..).zip(self.vertex.inputs()) {
            if let Some(element) = self.layout.elements.iter().find(|element| element.semantic == *semantic) {
                let (format, kind) = conv::vertex_format(element.format, context.has(Features::SCALED_VERTICES));
                input.variant.inputs[location as usize] = kind;
                let (binding, offset) = (element.stream.into(), element.offset);
                input.attributes.push(vk::VertexInputAttributeDescription { location, binding, format, offset });
            }
        }
        for (binding, &StreamLayout { stride, frequency }) in (0..).zip(&self.layout.streams) {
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

impl PipelineDesc {
    pub fn stages(&self, context: &Context) -> [StageDesc; 2] {
        let ProgramDesc { vertex, pixel, .. } = &self.program;
        let points = self.primitive == PrimitiveType::PointList;
        let legacy_multiply = context.has(Features::LEGACY_MULTIPLY);
        let storage_constants = context.has(Features::STORAGE_CONSTANTS);
        let vertex_stage = StageDesc::Vertex {
            shader: vertex.clone(),
            outputs: pixel.inputs().to_vec(),
            variant: VertexVariant {
                points,
                legacy_multiply,
                storage_constants,
                ..self.program.vertex_input(context).variant
            },
        };
        let variant = PixelVariant {
            point_sprite: points && vertex.writes_point_size(),
            sampler_kinds: self.sampler_kinds,
            targets: pixel.color_outputs() & self.formats.mask(|_| true),
            alpha_targets: pixel.color_outputs() & self.formats.mask(|format| format == SurfaceFormat::Alpha8),
            float_textures: self.float_textures,
            huge_constants: self.huge_constants,
            saturated_colors: vertex.saturates_colors(),
            legacy_multiply,
        };
        [vertex_stage, StageDesc::Pixel { shader: pixel.clone(), variant }]
    }

    /// The form that it is linked in, where every input has an element, as a stage that was compiled ahead expects.
    pub fn for_linking(&self, context: &Context) -> Self {
        let mut desc = self.clone();
        let ProgramDesc { vertex, layout, .. } = &mut desc.program;
        let has_room = context.limits().max_vertex_input_bindings > ZEROS_STREAM.into();
        for &semantic in vertex.inputs() {
            // One zero reads as (0, 0, 0, 1), as an input that nothing provides must.
            if has_room && layout.elements.iter().all(|element| element.semantic != semantic) {
                layout.streams.resize(usize::from(ZEROS_STREAM) + 1, StreamLayout::default());
                layout.elements.push(VertexElement {
                    stream: ZEROS_STREAM,
                    offset: 0,
                    format: VertexFormat::Single,
                    semantic,
                });
            }
        }
        desc
    }

    /// The stages that it can be linked from, if the device links.
    pub fn libraries(&self, context: &Context) -> Option<[Desc; 2]> {
        if !context.has(Features::PIPELINE_LIBRARIES) || !self.program.is_short() {
            return None;
        }
        let mut stages = self.for_linking(context).stages(context);
        if let [_, StageDesc::Pixel { variant, .. }] = &mut stages {
            // This translation gives the same results for any textures and any vertex shader, so one library serves all.
            (variant.float_textures, variant.saturated_colors) = (true, false);
        }
        Some(stages.map(Desc::Library))
    }
}

impl StageDesc {
    pub fn translate(&self) -> Vec<u32> {
        match self {
            Self::Vertex { shader, outputs, variant, .. } => shader::translate_vertex(shader, outputs, variant),
            Self::Pixel { shader, variant } => shader::translate_pixel(shader, variant),
        }
    }
}

impl Desc {
    pub fn shaders(&self) -> impl Iterator<Item = &Shader> {
        let shaders = match self {
            Self::Whole(desc) => [Some(&*desc.program.vertex), Some(&*desc.program.pixel)],
            Self::Library(StageDesc::Vertex { shader, .. } | StageDesc::Pixel { shader, .. }) => {
                [Some(&**shader), None]
            }
        };
        shaders.into_iter().flatten()
    }
}
