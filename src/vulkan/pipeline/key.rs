//! What tells one pipeline from another. A state that the device can set dynamically is left out.

use ash::vk;

use crate::recorder::Program;
use crate::vulkan::core::{Context, Features};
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
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct OutputStates {
    pub blend: BlendState,
    pub sample_mask: u32,
    pub fill: FillMode,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct PipelineKey {
    pub program: Program,
    pub formats: PassFormats,
    pub primitive: PrimitiveType,
    /// Shaders before 2.0 sample whatever kind of texture is bound.
    pub sampler_kinds: [TextureKind; 6],
    /// What the pixel shader may not take for granted; see [`crate::shader::PixelVariant`].
    pub float_textures: bool,
    pub huge_constants: bool,
    /// `MultiSampleAntiAlias` is off, and the device can put all samples at the pixel's centre.
    pub centered_samples: bool,
    /// Lines are not antialiased, and the device can draw them by the diamond-exit rule.
    pub bresenham_lines: bool,
    pub tests: Option<TestStates>,
    pub output: Option<OutputStates>,
}

impl PipelineKey {
    /// Has a place for the states that the device cannot set dynamically.
    pub fn new(context: &Context) -> Self {
        let output = OutputStates { sample_mask: u32::MAX, ..Default::default() };
        Self {
            tests: (!context.has(Features::DYNAMIC_STATE)).then(Default::default),
            output: (!context.has(Features::DYNAMIC_STATE_3)).then_some(output),
            bresenham_lines: context.has(Features::BRESENHAM_LINES),
            ..Self::default()
        }
    }
}
