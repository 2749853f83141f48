//! The state that a recording's commands set, and the pipeline that it calls for. Nothing here calls Vulkan.

use bitflags::bitflags;
use rustc_hash::FxHashSet;

use super::descriptors::TextureBinding;
use super::resources::Resources;
use crate::log;
use crate::recorder::{BufferId, Command, ImageId, Recording, SAMPLER_SLOTS, Targets, set_bits};
use crate::shader::Shader;
use crate::vulkan::core::Context;
use crate::vulkan::pipeline::{OutputStates, PassFormats, PipelineKey, TestStates};
use crate::xna::{FillMode, PIXEL_SAMPLERS, RasterizerState, Sampler, Stage, TextureKind};

bitflags! {
    /// What the next draw has to set in the command buffer.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Dirty: u32 {
        const PIPELINE = 1 << 0;
        const TESTS = 1 << 1;
        const BLEND = 1 << 2;
        /// The sample mask, the fill mode and the depth bias.
        const RASTER = 1 << 3;
        const CONSTANTS = 1 << 4;
        const VERTEX_TEXTURES = 1 << 5;
        const PIXEL_TEXTURES = 1 << 6;
    }
}

impl Dirty {
    #[inline(always)]
    pub fn textures(stage: Stage) -> Self {
        match stage {
            Stage::Vertex => Self::VERTEX_TEXTURES,
            Stage::Pixel => Self::PIXEL_TEXTURES,
        }
    }
}

/// The samplers that a shader reads.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Samplers {
    registers: u16,
    kinds: [Option<TextureKind>; PIXEL_SAMPLERS],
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
    pub dirty: Dirty,
    /// It is complete only after [`Self::resolve_textures`] and [`Self::resolve_states`].
    pub key: PipelineKey,
    pub targets: Targets,
    pub tests: TestStates,
    pub output: OutputStates,
    pub rasterizer: RasterizerState,
    pub color_outputs: u8,
    pub constants: Option<(BufferId, [u32; 2])>,
    /// Whether the vertex shader reads constants through `a0`.
    pub indexes_constants: bool,
    sample_mask: u32,
    samplers: [Samplers; 2],
    textures: [(Option<ImageId>, Sampler); SAMPLER_SLOTS],
}

/// Changes a part of the key.
#[inline(always)]
fn update_key<T: Copy + PartialEq>(part: &mut T, value: T, dirty: &mut Dirty) {
    if std::mem::replace(part, value) != value {
        *dirty |= Dirty::PIPELINE;
    }
}

impl DrawState {
    pub fn new(context: &Context) -> Self {
        Self {
            dirty: Dirty::all(),
            key: PipelineKey::new(context),
            targets: Default::default(),
            tests: Default::default(),
            output: Default::default(),
            rasterizer: Default::default(),
            color_outputs: 0,
            constants: None,
            indexes_constants: false,
            sample_mask: u32::MAX,
            samplers: Default::default(),
            textures: Default::default(),
        }
    }

    pub fn enter_pass(&mut self, targets: &Targets, formats: PassFormats) {
        self.targets = *targets;
        if std::mem::replace(&mut self.key.formats, formats) != formats {
            self.dirty |= Dirty::PIPELINE | Dirty::BLEND | Dirty::RASTER;
        }
    }

    #[inline(always)]
    pub fn set(&mut self, command: &Command, resources: &Resources) {
        match *command {
            Command::Draw(draw) => update_key(&mut self.key.primitive, draw.primitive, &mut self.dirty),
            Command::Texture { slot, image, sampler } => {
                self.textures[usize::from(slot)] = (image, sampler);
                let stage = if usize::from(slot) < PIXEL_SAMPLERS { Stage::Pixel } else { Stage::Vertex };
                self.dirty |= Dirty::textures(stage);
            }
            Command::Constants { page, offsets, huge } => {
                self.constants = Some((page, offsets));
                self.dirty |= Dirty::CONSTANTS;
                update_key(&mut self.key.huge_constants, huge, &mut self.dirty);
            }
            Command::Program { program, .. } => {
                let shaders = [program.vertex, program.pixel].map(|shader| &*resources.programs.shaders[&shader]);
                for (stage, samplers) in shaders.map(Samplers::of).into_iter().enumerate() {
                    if std::mem::replace(&mut self.samplers[stage], samplers) != samplers {
                        self.dirty |= Dirty::VERTEX_TEXTURES | Dirty::PIXEL_TEXTURES;
                        self.key.sampler_kinds = Default::default();
                    }
                }
                if std::mem::replace(&mut self.color_outputs, shaders[1].color_outputs()) != self.color_outputs {
                    self.dirty |= Dirty::BLEND;
                }
                let indexes = shaders[0].constants().is_read_through_address();
                if !std::mem::replace(&mut self.indexes_constants, indexes) && indexes {
                    self.dirty |= Dirty::CONSTANTS;
                }
                self.key.program = program;
                self.dirty |= Dirty::PIPELINE;
            }
            Command::Blend(blend) => {
                self.output.blend = blend;
                self.dirty |= Dirty::BLEND;
            }
            Command::SampleMask(mask) => {
                self.sample_mask = mask;
                self.dirty |= Dirty::RASTER;
            }
            Command::Rasterizer(rasterizer) => {
                (self.rasterizer, self.tests.cull, self.output.fill) = (rasterizer, rasterizer.cull, rasterizer.fill);
                self.dirty |= Dirty::RASTER | Dirty::TESTS;
            }
            Command::DepthStencil(depth, stencil) => {
                let stencil_faces = [stencil.clockwise, stencil.counter_clockwise];
                self.tests = TestStates { depth, stencil_test: stencil.test, stencil_faces, ..self.tests };
                self.dirty |= Dirty::TESTS;
            }
            Command::Nop
            | Command::Sprite(_)
            | Command::Clear(_)
            | Command::Discard(_)
            | Command::Marker(_)
            | Command::BeginQuery(_)
            | Command::EndQuery(_)
            | Command::BlendFactor(_)
            | Command::StencilReference(_)
            | Command::Viewport(_)
            | Command::Scissor(_)
            | Command::Indices { .. }
            | Command::Vertices { .. } => {}
        }
    }

    /// Lists what each register samples: its texture, unless that is missing or of the wrong kind.
    #[inline(always)]
    pub fn resolve_textures<'a>(
        &mut self,
        resources: &Resources,
        stage: Stage,
        bindings: &'a mut [TextureBinding; PIXEL_SAMPLERS],
    ) -> &'a [TextureBinding] {
        let (samplers, mut count, mut has_floats) = (&self.samplers[stage as usize], 0, false);
        for register in set_bits(samplers.registers.into()) {
            let wanted = samplers.kinds[register];
            let (id, sampler) = self.textures[register + if stage == Stage::Vertex { PIXEL_SAMPLERS } else { 0 }];
            let usable = id.and_then(|id| {
                let image = resources.sampling(id);
                wanted.is_none_or(|kind| kind == image.kind).then_some((id, image))
            });
            let null = ImageId::null(wanted.unwrap_or_default());
            let (id, image) = usable.unwrap_or_else(|| (null, resources.sampling(null)));
            let sampler = if image.can_filter { sampler } else { sampler.unfiltered() };
            bindings[count] =
                TextureBinding { register: register as u8, image: id, serial: image.serial, view: image.view, sampler };
            count += 1;
            has_floats |= image.may_hold_floats;
            // Shaders before 2.0 sample whatever kind of texture is bound.
            if let (None, Some(kind)) = (wanted, self.key.sampler_kinds.get_mut(register)) {
                update_key(kind, image.kind, &mut self.dirty);
            }
        }
        if stage == Stage::Pixel {
            update_key(&mut self.key.float_textures, has_floats, &mut self.dirty);
        }
        &bindings[..count]
    }

    /// Works out what depends on the targets, and puts into the key what the device cannot set dynamically.
    pub fn resolve_states(&mut self, context: &Context) {
        let Self { key, dirty, .. } = self;
        if dirty.contains(Dirty::RASTER) {
            let is_multisampled = key.formats.samples > 1;
            // In Direct3D 9 the mask does nothing to a target with one sample.
            self.output.sample_mask = if is_multisampled { self.sample_mask } else { u32::MAX };
            let can_center = context.adapter.features.centered_sample_counts.as_raw() & key.formats.samples != 0;
            let wants_center = is_multisampled && !self.rasterizer.multisample;
            if wants_center && !can_center {
                log::warn_once!("this device cannot turn MultiSampleAntiAlias off: edges stay smooth");
            }
            update_key(&mut key.centered_samples, wants_center, dirty);
        }
        let draws_lines = key.primitive.is_line() || self.rasterizer.fill == FillMode::Wireframe;
        let is_aliased = key.formats.samples == 1 || (draws_lines && !self.rasterizer.multisample);
        update_key(&mut key.bresenham_lines, is_aliased, dirty);
        if let Some(tests) = &mut key.tests {
            update_key(tests, self.tests, dirty);
        }
        if let Some(output) = &mut key.output {
            update_key(output, self.output, dirty);
        }
    }
}

/// Finds the pipeline of every draw, in order, so that the missing ones can be built side by side.
#[cold]
pub fn keys_in(recording: &Recording, context: &Context, resources: &Resources) -> Vec<PipelineKey> {
    let (mut state, mut keys, mut seen) = (DrawState::new(context), Vec::new(), FxHashSet::default());
    let mut position = 0;
    for pass in recording.passes() {
        state.enter_pass(&pass.targets, resources.formats_of(&pass.targets));
        let mut run = |command| {
            state.set(&command, resources);
            if let Command::Draw(_) = command {
                state.resolve_textures(resources, Stage::Pixel, &mut Default::default());
                state.resolve_states(context);
                if std::mem::take(&mut state.dirty).contains(Dirty::PIPELINE) && seen.insert(state.key) {
                    keys.push(state.key);
                }
            }
        };
        for &command in recording.commands_of(pass, &mut position).into_iter().flatten() {
            if let Command::Sprite(sprite) = command {
                recording.sprites[sprite as usize].for_each_command(&mut run);
            } else {
                run(command);
            }
        }
    }
    keys
}
