//! A decoded instruction and its operands.
//!
//! These are plain values that the decoder has checked, so the translator indexes by them without further checks.

use super::error::{Fault, ShaderError};
use super::mask::Mask;
use super::opcode::*;
use super::version::{Models, Version};
use crate::xna::{MAX_ATTRIBUTES, MAX_TARGETS, PIXEL_SAMPLERS, Semantic, TextureKind, Usage, VERTEX_SAMPLERS};

/// Direct3D 9 hardware has fewer, but FNA3D allows this many. With the other constants, they fit in 16 KiB.
pub const FLOAT_CONSTANTS: usize = 960;
pub const INT_CONSTANTS: usize = 16;
pub const BOOL_CONSTANTS: usize = 16;
/// The texture stages of pixel shaders before 2.0.
pub const TEXTURE_STAGES: usize = 6;

/// Usages in the bytecode's order, with their names in assembly.
pub const USAGES: [(Usage, &str); 14] = [
    (Usage::Position, "position"),
    (Usage::BlendWeight, "blendweight"),
    (Usage::BlendIndices, "blendindices"),
    (Usage::Normal, "normal"),
    (Usage::PointSize, "psize"),
    (Usage::TextureCoordinate, "texcoord"),
    (Usage::Tangent, "tangent"),
    (Usage::Binormal, "binormal"),
    (Usage::TessellateFactor, "tessfactor"),
    (Usage::TransformedPosition, "positiont"),
    (Usage::Color, "color"),
    (Usage::Fog, "fog"),
    (Usage::Depth, "depth"),
    (Usage::Sample, "sample"),
];

/// A kind of register. The bytecode gives some numbers several meanings, which are separate here.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum File {
    #[default]
    Temporary,
    Input,
    Float,
    Address,
    /// `t#` up to pixel shader 1.3, which holds what a stage sampled.
    Texture,
    /// `t#` from pixel shader 1.4, which holds interpolated coordinates.
    Coordinate,
    /// `oPos`, `oFog` and `oPts`.
    Rasterizer,
    VertexColor,
    VertexCoordinate,
    Output,
    Int,
    Color,
    Depth,
    Sampler,
    Bool,
    Counter,
    /// `vPos` and `vFace`.
    Fragment,
    Label,
    Predicate,
}

impl File {
    pub fn from_code(code: u32, version: Version) -> Option<Self> {
        let (file, models) = match code {
            0 => (Self::Temporary, Models::ALL),
            1 => (Self::Input, Models::ALL),
            2 => (Self::Float, Models::ALL),
            3 if version.is(Models::VS) => (Self::Address, Models::VS),
            3 if version.is(Models::PS11) => (Self::Texture, Models::PS11),
            3 => (Self::Coordinate, Models::PS14 | Models::PS2),
            4 => (Self::Rasterizer, Models::VS1 | Models::VS2),
            5 => (Self::VertexColor, Models::VS1 | Models::VS2),
            6 if version.is(Models::VS3) => (Self::Output, Models::VS3),
            6 => (Self::VertexCoordinate, Models::VS1 | Models::VS2),
            7 => (Self::Int, Models::FROM_SM2),
            8 => (Self::Color, Models::PS2 | Models::PS3),
            9 => (Self::Depth, Models::PS2 | Models::PS3),
            10 => (Self::Sampler, Models::VS3 | Models::PS2 | Models::PS3),
            14 => (Self::Bool, Models::FROM_SM2),
            15 => (Self::Counter, Models::FROM_SM2),
            17 => (Self::Fragment, Models::PS3),
            18 => (Self::Label, Models::FROM_SM2),
            19 => (Self::Predicate, Models::FROM_SM2),
            _ => return None,
        };
        version.is(models).then_some(file)
    }

    pub fn registers(self, version: Version) -> usize {
        match self {
            Self::Temporary if version.is(Models::PS1X) => TEXTURE_STAGES,
            Self::Temporary => 32,
            Self::Input if version.is(Models::VS | Models::PS3) => MAX_ATTRIBUTES,
            Self::Input | Self::VertexColor | Self::Fragment => 2,
            Self::Float => FLOAT_CONSTANTS,
            Self::Int => INT_CONSTANTS,
            Self::Bool => BOOL_CONSTANTS,
            Self::Texture => TEXTURE_STAGES,
            Self::Coordinate | Self::VertexCoordinate => 8,
            Self::Rasterizer => 3,
            Self::Output => 12,
            Self::Color => MAX_TARGETS,
            Self::Sampler if version.is(Models::VS) => VERTEX_SAMPLERS,
            Self::Sampler => PIXEL_SAMPLERS,
            Self::Label => 2048,
            Self::Address | Self::Depth | Self::Counter | Self::Predicate => 1,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Register {
    pub file: File,
    pub index: u16,
}

impl Register {
    pub const PIXEL_POSITION: Self = File::Fragment.at(0);
    pub const FACE: Self = File::Fragment.at(1);
}

impl File {
    pub const fn at(self, index: u16) -> Register {
        Register { file: self, index }
    }
}

/// What is added to a register's number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relative {
    /// A component of `a0`.
    Address(u8),
    Counter,
}

/// Two bits for each component, with x lowest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Swizzle(pub u8);

impl Swizzle {
    pub const IDENTITY: Self = Self(0b11_10_01_00);

    pub fn components(self) -> [usize; 4] {
        [0, 2, 4, 6].map(|shift| usize::from(self.0 >> shift & 3))
    }
}

/// What is done to a source before any negation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Modifier {
    #[default]
    None,
    Bias,
    SignedScale,
    Complement,
    Double,
    DivideByZ,
    DivideByW,
    Absolute,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Source {
    pub register: Register,
    pub relative: Option<Relative>,
    pub swizzle: Swizzle,
    pub modifier: Modifier,
    /// `-` on a value, `!` on a condition.
    pub negate: bool,
}

impl Source {
    /// A later row of the matrix that starts here.
    pub fn row(self, row: u16) -> Self {
        Self { register: self.register.file.at(self.register.index + row), ..self }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Destination {
    pub register: Register,
    pub relative: Option<Relative>,
    pub mask: Mask,
    /// The power of two that scales the result.
    pub shift: i8,
    pub saturate: bool,
    pub partial_precision: bool,
    pub centroid: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    Greater,
    Equal,
    GreaterEqual,
    Less,
    NotEqual,
    LessEqual,
}

/// What an instruction holds besides registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    None,
    Compare(Comparison),
    Project,
    Bias,
    Semantic(Semantic),
    Texture(TextureKind),
    Literal([u32; 4]),
}

#[derive(Clone, Copy, Debug)]
pub struct Instruction {
    pub offset: u32,
    pub op: Op,
    pub detail: Detail,
    /// It runs at the same time as the instruction before it, so it does not see that one's result.
    pub coissue: bool,
    /// Neighbouring pixels may not all run it.
    pub divergent: bool,
    pub predicate: Option<Source>,
    /// This means nothing if the opcode has no destination.
    pub destination: Destination,
    /// Only as many count as the opcode has operand kinds.
    pub sources: [Source; 4],
}

impl Instruction {
    /// Visits every register that is read through a source operand, and each row of a matrix.
    pub fn for_each_read(&self, mut visit: impl FnMut(Source)) {
        for (&kind, &source) in self.op.operand_kinds().iter().zip(&self.sources) {
            if kind != OperandKind::Unused {
                visit(source);
            }
        }
        for row in 1..self.op.rows() {
            visit(self.sources[1].row(row));
        }
    }

    pub fn error(&self, fault: Fault) -> ShaderError {
        fault.at(self.offset as usize)
    }
}
