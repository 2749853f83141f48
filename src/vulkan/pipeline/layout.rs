//! The one pipeline layout. Set 0 has both stages' constants, set 1 the pixel samplers and set 2 the vertex samplers.
//!
//! Set 3 has the vertex constants again, as a storage buffer. It is apart so that only shaders which read it pay to bind it.

use std::sync::Arc;

use ash::vk::{self, DescriptorType as Type, ShaderStageFlags as Stages};

use crate::vulkan::core::{Context, Owned, Result};
use crate::xna::{PIXEL_SAMPLERS, Stage, VERTEX_SAMPLERS};

pub const CONSTANTS_SET: u32 = 0;
pub const STORAGE_CONSTANTS_SET: u32 = 3;
/// The range of a constants descriptor: the most that a shader can read, and that every device allows.
pub const CONSTANTS_RANGE: u32 = 16 << 10;

pub fn textures_set(stage: Stage) -> u32 {
    match stage {
        Stage::Pixel => 1,
        Stage::Vertex => 2,
    }
}

pub struct PipelineLayout {
    pub handle: Owned<vk::PipelineLayout>,
    pub set_layouts: [Owned<vk::DescriptorSetLayout>; 4],
}

impl PipelineLayout {
    pub fn new(context: &Arc<Context>) -> Result<Self> {
        let set_layout = |kind, stages: &[Stages]| {
            let binding = vk::DescriptorSetLayoutBinding::default().descriptor_type(kind).descriptor_count(1);
            let bindings: Vec<_> =
                (0..).zip(stages).map(|(at, &stage)| binding.binding(at).stage_flags(stage)).collect();
            let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
            // SAFETY: the counts are within what every device has.
            context.own(|device| unsafe { device.create_descriptor_set_layout(&info, None) })
        };
        let set_layouts = [
            set_layout(Type::UNIFORM_BUFFER_DYNAMIC, &[Stages::VERTEX, Stages::FRAGMENT])?,
            set_layout(Type::COMBINED_IMAGE_SAMPLER, &[Stages::FRAGMENT; PIXEL_SAMPLERS])?,
            set_layout(Type::COMBINED_IMAGE_SAMPLER, &[Stages::VERTEX; VERTEX_SAMPLERS])?,
            set_layout(Type::STORAGE_BUFFER_DYNAMIC, &[Stages::VERTEX])?,
        ];
        let handles = set_layouts.each_ref().map(|layout| **layout);
        let info = vk::PipelineLayoutCreateInfo::default().set_layouts(&handles);
        // SAFETY: the set layouts are alive.
        let handle = context.own(|device| unsafe { device.create_pipeline_layout(&info, None) })?;
        Ok(Self { handle, set_layouts })
    }
}
