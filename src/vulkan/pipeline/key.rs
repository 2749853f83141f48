//! What tells one pipeline from another. A state that the device can set dynamically is left out.

use ash::vk;

use crate::recorder::Program;
use crate::vulkan::core::{Context, Features, conv};
use crate::xna::*;

/// What a pipeline must know of its pass.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct PassFormats {
    pub colors: [Option<SurfaceFormat>; MAX_TARGETS],
    pub depth: vk::Format,
    pub samples: u32,
}

impl PassFormats {
    pub fn color_count(&self) -> usize {
        self.colors.iter().flatten().count()
    }

    /// The depth format if it has stencil too, and otherwise none.
    pub fn stencil(&self) -> vk::Format {
        let has_stencil = conv::aspects(self.depth).contains(vk::ImageAspectFlags::STENCIL);
        if has_stencil { self.depth } else { vk::Format::UNDEFINED }
    }

    /// A bit for each target whose format passes the test.
    pub fn mask(&self, test: impl Fn(SurfaceFormat) -> bool) -> u8 {
        (0..).zip(self.colors).map(|(index, format)| u8::from(format.is_some_and(&test)) << index).sum()
    }
}

/// What `dynamic-state` takes out of the key.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct TestStates {
    pub depth: DepthState,
    pub stencil_test: bool,
    /// Clockwise, then counter-clockwise.
    pub stencil_faces: [StencilFace; 2],
    pub cull: CullMode,
}

/// What `dynamic-state3` takes out of the key.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct OutputStates {
    pub blend: BlendState,
    pub sample_mask: u32,
    pub fill: FillMode,
}

impl Default for OutputStates {
    fn default() -> Self {
        Self { blend: BlendState::default(), sample_mask: u32::MAX, fill: FillMode::Solid }
    }
}

/// `P` stands for the shaders and the vertex layout. The worker names them by their ids.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct PipelineKey<P = Program> {
    pub program: P,
    pub formats: PassFormats,
    pub primitive: PrimitiveType,
    /// Shaders before 2.0 sample whatever kind of texture is bound.
    pub sampler_kinds: [TextureKind; 6],
    /// What the pixel shader may not take for granted; see [`crate::shader::PixelVariant`].
    pub float_textures: bool,
    pub huge_constants: bool,
    /// `MultiSampleAntiAlias` is off, so all samples belong at the pixel's centre.
    pub centered_samples: bool,
    /// Lines are not antialiased, so they follow the diamond-exit rule.
    pub bresenham_lines: bool,
    pub tests: Option<TestStates>,
    pub output: Option<OutputStates>,
}

impl<P: Default> PipelineKey<P> {
    /// Has a place for the states that the device cannot set dynamically.
    pub fn new(context: &Context) -> Self {
        Self {
            tests: (!context.has(Features::DYNAMIC_STATE)).then(Default::default),
            output: (!context.has(Features::DYNAMIC_STATE_3)).then(Default::default),
            bresenham_lines: true,
            ..Self::default()
        }
    }
}

impl<P> PipelineKey<P> {
    /// The same state for another program.
    pub fn with<Q>(&self, program: Q) -> PipelineKey<Q> {
        PipelineKey {
            program,
            formats: self.formats,
            primitive: self.primitive,
            sampler_kinds: self.sampler_kinds,
            float_textures: self.float_textures,
            huge_constants: self.huge_constants,
            centered_samples: self.centered_samples,
            bresenham_lines: self.bresenham_lines,
            tests: self.tests,
            output: self.output,
        }
    }

    /// Takes out what the device sets dynamically or cannot do, and adds defaults for what it needs to know.
    pub fn for_device(mut self, context: &Context) -> Self {
        self.centered_samples &= context.adapter.features.centered_sample_counts.as_raw() & self.formats.samples != 0;
        self.bresenham_lines &= context.has(Features::BRESENHAM_LINES);
        self.tests = (!context.has(Features::DYNAMIC_STATE)).then(|| self.tests.unwrap_or_default());
        self.output = (!context.has(Features::DYNAMIC_STATE_3)).then(|| self.output.unwrap_or_default());
        self
    }
}
