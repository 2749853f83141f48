//! The state that a recording's commands set. What Vulkan takes directly is passed on; the rest waits for a draw.

use ash::vk;

use super::Encoder;
use crate::recorder::{BufferId, Command, ImageId, SAMPLER_SLOTS};
use crate::shader::Shader;
use crate::vulkan::context::Context;
use crate::vulkan::conv;
use crate::vulkan::features::Feature;
use crate::vulkan::passes::PassFormats;
use crate::vulkan::pipeline::{OutputStates, PipelineKey, TestStates};
use crate::xna::{MAX_TARGETS, PIXEL_SAMPLERS, RasterizerState, Sampler, Stage, TextureKind};

pub const PIPELINE: u32 = 1;
pub const TESTS: u32 = 2;
pub const BLEND: u32 = 4;
/// The sample mask, the fill mode and the depth bias.
pub const RASTER: u32 = 8;
pub const CONSTANTS: u32 = 16;
/// For each stage.
pub const TEXTURES: [u32; 2] = [32, 64];

/// The samplers that a shader reads.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Samplers {
    pub registers: u16,
    pub kinds: [Option<TextureKind>; PIXEL_SAMPLERS],
}

impl Samplers {
    fn of(shader: &Shader) -> Self {
        let mut samplers = Self::default();
        for sampler in shader.samplers() {
            samplers.registers |= 1 << sampler.register;
            samplers.kinds[usize::from(sampler.register)] = sampler.kind;
        }
        samplers
    }
}

pub struct DrawState {
    pub dirty: u32,
    /// Kept current, except for the parts that `tests`, `output` and `rasterizer` decide.
    pub key: PipelineKey,
    pub tests: TestStates,
    pub output: OutputStates,
    pub rasterizer: RasterizerState,
    pub sample_mask: u32,
    pub stencil_masks: Option<[u8; 2]>,
    pub color_outputs: u8,
    pub samplers: [Samplers; 2],
    pub textures: [(Option<ImageId>, Sampler); SAMPLER_SLOTS],
    pub constants: Option<(BufferId, [u32; 2])>,
    /// What the command buffer has.
    pub bound_key: Option<PipelineKey>,
    pub bound_tests: Option<TestStates>,
    /// With the number of targets.
    pub bound_enables: Option<(usize, [vk::Bool32; MAX_TARGETS])>,
    pub bound_masks: Option<(usize, [vk::ColorComponentFlags; MAX_TARGETS])>,
    pub bound_page: Option<(BufferId, vk::DescriptorSet)>,
    pub bound_textures: [vk::DescriptorSet; 2],
}

impl DrawState {
    pub fn new(context: &Context) -> Self {
        let key = PipelineKey {
            tests: (!context.has(Feature::DynamicState)).then(Default::default),
            output: (!context.has(Feature::DynamicState3)).then(Default::default),
            ..PipelineKey::default()
        };
        Self {
            dirty: u32::MAX,
            key,
            tests: Default::default(),
            output: Default::default(),
            rasterizer: Default::default(),
            sample_mask: u32::MAX,
            stencil_masks: None,
            color_outputs: 0,
            samplers: Default::default(),
            textures: Default::default(),
            constants: None,
            bound_key: None,
            bound_tests: None,
            bound_enables: None,
            bound_masks: None,
            bound_page: None,
            bound_textures: Default::default(),
        }
    }

    pub fn enter_pass(&mut self, formats: PassFormats) {
        // A texture is hidden while it is a target.
        self.dirty |= TEXTURES[0] | TEXTURES[1];
        if std::mem::replace(&mut self.key.formats, formats) != formats {
            self.dirty |= PIPELINE | BLEND | RASTER;
        }
    }
}

impl Encoder<'_> {
    #[inline]
    pub(super) fn set_state(&mut self, command: &Command) {
        let (device, commands) = (&self.context.device, self.commands);
        let (state, resources) = (&mut self.state, &self.backend.resources);
        let both_faces = vk::StencilFaceFlags::FRONT_AND_BACK;
        match *command {
            Command::Texture { slot, image, sampler } => {
                state.textures[usize::from(slot)] = (image, sampler);
                let stage = if usize::from(slot) < PIXEL_SAMPLERS { Stage::Pixel } else { Stage::Vertex };
                state.dirty |= TEXTURES[stage as usize];
            }
            Command::Constants { page, offsets } => {
                state.constants = Some((page, offsets));
                state.dirty |= CONSTANTS;
            }
            Command::Program(program) => {
                let shaders = [program.vertex, program.pixel].map(|shader| &*resources.shaders[&shader]);
                for (stage, samplers) in shaders.map(Samplers::of).into_iter().enumerate() {
                    if std::mem::replace(&mut state.samplers[stage], samplers) != samplers {
                        state.dirty |= TEXTURES[0] | TEXTURES[1];
                        state.key.sampler_kinds = Default::default();
                    }
                }
                if std::mem::replace(&mut state.color_outputs, shaders[1].color_outputs()) != state.color_outputs {
                    state.dirty |= BLEND;
                }
                state.key.program = program;
                state.dirty |= PIPELINE;
            }
            Command::Blend(blend) => {
                state.output.blend = blend;
                state.dirty |= BLEND;
            }
            Command::SampleMask(mask) => {
                state.sample_mask = mask;
                state.dirty |= RASTER;
            }
            Command::Rasterizer(rasterizer) => {
                (state.rasterizer, state.tests.cull, state.output.fill) =
                    (rasterizer, rasterizer.cull, rasterizer.fill);
                state.dirty |= RASTER | TESTS;
            }
            Command::DepthStencil(depth, stencil) => {
                let stencil_faces = [stencil.clockwise, stencil.counter_clockwise];
                state.tests = TestStates { depth, stencil_test: stencil.test, stencil_faces, ..state.tests };
                state.dirty |= TESTS;
                let masks = Some([stencil.read_mask, stencil.write_mask]);
                if std::mem::replace(&mut state.stencil_masks, masks) != masks {
                    // SAFETY: see the module `encoder`.
                    unsafe {
                        device.cmd_set_stencil_compare_mask(commands, both_faces, stencil.read_mask.into());
                        device.cmd_set_stencil_write_mask(commands, both_faces, stencil.write_mask.into());
                    }
                }
            }
            // SAFETY: see the module `encoder`. The device has checked each value against its limits.
            _ => unsafe {
                match *command {
                    Command::Vertices { stream, location } => {
                        let (buffers, offsets) = ([resources[location.buffer].handle], [location.offset.into()]);
                        device.cmd_bind_vertex_buffers(commands, stream.into(), &buffers, &offsets);
                    }
                    Command::Indices { buffer, size } => {
                        device.cmd_bind_index_buffer(commands, resources[buffer].handle, 0, conv::index_type(size));
                    }
                    Command::Scissor(scissor) => device.cmd_set_scissor(commands, 0, &[conv::rect(scissor)]),
                    Command::Viewport(viewport) => device.cmd_set_viewport(commands, 0, &[conv::viewport(viewport)]),
                    Command::BlendFactor(factor) => {
                        device.cmd_set_blend_constants(commands, &factor.map(|byte| f32::from(byte) / 255.0));
                    }
                    Command::StencilReference(value) => {
                        device.cmd_set_stencil_reference(commands, both_faces, value.into())
                    }
                    _ => {}
                }
            },
        }
    }
}
