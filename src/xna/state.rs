//! Render and sampler states.
//!
//! They are small values that are cheap to compare and hash. What a host can set alone is kept out of them.

use super::{Enumerated, enumerated};

pub const MAX_TARGETS: usize = 4;
pub const PIXEL_SAMPLERS: usize = 16;
pub const VERTEX_SAMPLERS: usize = 4;

enumerated! {
    Stage { Vertex, Pixel }
    Blend {
        One, Zero, SourceColor, InverseSourceColor, SourceAlpha, InverseSourceAlpha, DestinationColor,
        InverseDestinationColor, DestinationAlpha, InverseDestinationAlpha, BlendFactor, InverseBlendFactor,
        SourceAlphaSaturation,
    }
    BlendFunction { Add, Subtract, ReverseSubtract, Max, Min }
    CompareFunction { Always, Never, Less, LessEqual, Equal, GreaterEqual, Greater, NotEqual }
    StencilOperation { Keep, Zero, Replace, Increment, Decrement, IncrementSaturation, DecrementSaturation, Invert }
    CullMode { None, Clockwise, CounterClockwise }
    FillMode { Solid, Wireframe }
    AddressMode { Wrap, Clamp, Mirror }
    TextureFilter {
        Linear, Point, Anisotropic, LinearMipPoint, PointMipLinear, MinLinearMagPointMipLinear,
        MinLinearMagPointMipPoint, MinPointMagLinearMipLinear, MinPointMagLinearMipPoint,
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BlendEquation {
    pub source: Blend,
    pub destination: Blend,
    pub function: BlendFunction,
}

impl BlendEquation {
    pub const REPLACE: Self = Self { source: Blend::One, destination: Blend::Zero, function: BlendFunction::Add };

    fn has_opaque_factors(self) -> bool {
        (self.source, self.destination) == (Blend::One, Blend::Zero)
    }
}

bitflags::bitflags! {
    /// The bits are XNA's, and Vulkan's too.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct ColorWriteChannels: u8 {
        const RED = 1;
        const GREEN = 2;
        const BLUE = 4;
        const ALPHA = 8;
    }
}

/// XNA's blend state without the blend factor and the sample mask, which can be set alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BlendState {
    pub color: BlendEquation,
    pub alpha: BlendEquation,
    pub write_masks: [ColorWriteChannels; MAX_TARGETS],
}

impl BlendState {
    /// The functions play no part, as in FNA3D: `Min` with opaque factors does not blend.
    pub fn is_enabled(&self) -> bool {
        !(self.color.has_opaque_factors() && self.alpha.has_opaque_factors())
    }

    fn both(&self, test: impl Fn(BlendEquation) -> bool) -> bool {
        test(self.color) && test(self.alpha)
    }

    /// Whether a source with an alpha of one gives just itself.
    pub fn opaque_source_replaces(&self) -> bool {
        self.both(|it| {
            it.function == BlendFunction::Add
                && matches!(it.source, Blend::One | Blend::SourceAlpha)
                && matches!(it.destination, Blend::Zero | Blend::InverseSourceAlpha)
        })
    }

    /// Whether any source gives just itself where the target is zero.
    pub fn replaces_zero(&self) -> bool {
        self.both(|it| it.function == BlendFunction::Add && it.source == Blend::One)
    }

    /// Whether a source of zero leaves the target as it is.
    pub fn ignores_zero(&self) -> bool {
        self.both(|it| {
            matches!(it.function, BlendFunction::Add | BlendFunction::ReverseSubtract)
                && matches!(it.destination, Blend::One | Blend::InverseSourceAlpha | Blend::InverseSourceColor)
        })
    }
}

impl Default for BlendState {
    fn default() -> Self {
        Self {
            color: BlendEquation::REPLACE,
            alpha: BlendEquation::REPLACE,
            write_masks: [ColorWriteChannels::all(); MAX_TARGETS],
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct StencilFace {
    pub fail: StencilOperation,
    pub depth_fail: StencilOperation,
    pub pass: StencilOperation,
    pub function: CompareFunction,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct DepthState {
    pub test: bool,
    pub write: bool,
    pub function: CompareFunction,
}

/// XNA's stencil state without the reference, which can be set alone.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct StencilState {
    pub test: bool,
    pub clockwise: StencilFace,
    pub counter_clockwise: StencilFace,
    pub read_mask: u8,
    pub write_mask: u8,
}

impl CullMode {
    pub fn culls(self, is_clockwise: bool) -> bool {
        self == if is_clockwise { Self::Clockwise } else { Self::CounterClockwise }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct RasterizerState {
    pub fill: FillMode,
    pub cull: CullMode,
    pub scissor_test: bool,
    pub multisample: bool,
    /// This is in XNA's units, where 1 is the whole depth range.
    pub depth_bias: f32,
    pub slope_bias: f32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SamplerState {
    pub filter: TextureFilter,
    pub address: [AddressMode; 3],
    pub max_anisotropy: u8,
    /// The most detailed level that may be sampled.
    pub max_mip_level: u8,
    /// This is in steps of [`SamplerState::BIAS_STEP`], the finest that hardware resolves.
    pub lod_bias: i16,
}

impl SamplerState {
    pub const BIAS_STEP: f32 = 1.0 / 256.0;

    #[inline]
    pub fn pack(self) -> Sampler {
        let [u, v, w] = self.address.map(|mode| mode as u64);
        let limits = u64::from(self.max_anisotropy) | u64::from(self.max_mip_level) << 8;
        Sampler(self.filter as u64 | u << 8 | v << 16 | w << 24 | limits << 32 | u64::from(self.lod_bias as u16) << 48)
    }
}

/// A [`SamplerState`] in one word, which is how it is stored, compared and hashed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Sampler(pub u64);

impl Sampler {
    pub fn unpack(self) -> SamplerState {
        let [filter, u, v, w, max_anisotropy, max_mip_level, low, high] = self.0.to_le_bytes();
        SamplerState {
            filter: TextureFilter::from_raw(filter.into()).unwrap_or_default(),
            address: [u, v, w].map(|mode| AddressMode::from_raw(mode.into()).unwrap_or_default()),
            max_anisotropy,
            max_mip_level,
            lod_bias: i16::from_le_bytes([low, high]),
        }
    }

    #[cold]
    pub fn unfiltered(self) -> Self {
        SamplerState { filter: TextureFilter::Point, ..self.unpack() }.pack()
    }
}
