//! Vertex declarations and primitives.
//!
//! Counts of vertices saturate, so a host's huge count gives a draw that is too long and never one that wraps around.

use super::enumerated;

pub const MAX_STREAMS: usize = 16;
/// The most inputs that a vertex shader can declare.
pub const MAX_ATTRIBUTES: usize = 16;

enumerated! {
    PrimitiveType { TriangleList, TriangleStrip, LineList, LineStrip, PointList }
    IndexSize { Sixteen, ThirtyTwo }
    SetDataOptions { None, Discard, NoOverwrite }
    VertexFormat {
        Single, Vector2, Vector3, Vector4, Color, Byte4, Short2, Short4, NormalizedShort2, NormalizedShort4,
        HalfVector2, HalfVector4,
    }
    /// XNA's usages, then the one that only Direct3D 9 shaders can name.
    Usage {
        Position, Color, TextureCoordinate, Normal, Binormal, Tangent, BlendIndices, BlendWeight, Depth, Fog,
        PointSize, Sample, TessellateFactor, TransformedPosition,
    }
}

/// What links a vertex element to a shader input, and one stage to the next.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Semantic {
    pub usage: Usage,
    pub index: u8,
}

impl Semantic {
    pub const POSITION: Self = Self { usage: Usage::Position, index: 0 };
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct VertexElement {
    pub stream: u8,
    pub offset: u32,
    pub format: VertexFormat,
    pub semantic: Semantic,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct StreamLayout {
    pub stride: u32,
    /// Instances drawn from each element; 0 for data that steps with the vertex.
    pub frequency: u32,
}

/// The declarations of all bound streams. No two elements share a semantic.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct VertexLayout {
    pub streams: Vec<StreamLayout>,
    pub elements: Vec<VertexElement>,
}

impl VertexLayout {
    /// For each stream, the bytes of a vertex that follow its last element.
    pub fn paddings(&self) -> Vec<u32> {
        let padding = |(index, stream): (u8, &StreamLayout)| {
            let elements = self.elements.iter().filter(|element| element.stream == index);
            let end = elements.map(|element| element.offset + element.format.bytes()).max();
            end.map_or(0, |end| stream.stride.saturating_sub(end))
        };
        (0..).zip(&self.streams).map(padding).collect()
    }

    /// The first position, if it is made of floats and steps with the vertex.
    pub fn float_position(&self) -> Option<VertexElement> {
        let element = *self.elements.iter().find(|it| it.semantic == Semantic::POSITION)?;
        let is_instanced = self.streams.get(usize::from(element.stream))?.frequency > 0;
        (element.format.component_bytes() == 4 && !is_instanced).then_some(element)
    }
}

impl VertexFormat {
    pub fn bytes(self) -> u32 {
        use VertexFormat::*;
        match self {
            Single | Color | Byte4 | Short2 | NormalizedShort2 | HalfVector2 => 4,
            Vector2 | Short4 | NormalizedShort4 | HalfVector4 => 8,
            Vector3 => 12,
            Vector4 => 16,
        }
    }

    pub fn component_bytes(self) -> u32 {
        use VertexFormat::*;
        match self {
            Color | Byte4 => 1,
            Short2 | Short4 | NormalizedShort2 | NormalizedShort4 | HalfVector2 | HalfVector4 => 2,
            Single | Vector2 | Vector3 | Vector4 => 4,
        }
    }
}

impl IndexSize {
    pub fn bytes(self) -> u32 {
        2 << self as u32
    }
}

impl PrimitiveType {
    /// Vertices that each primitive adds, and vertices that come before the first.
    #[inline]
    fn step_and_lead(self) -> (u32, u32) {
        match self {
            Self::TriangleList => (3, 0),
            Self::TriangleStrip => (1, 2),
            Self::LineList => (2, 0),
            Self::LineStrip => (1, 1),
            Self::PointList => (1, 0),
        }
    }

    #[inline]
    pub fn vertices_for(self, primitives: u32) -> u32 {
        let (step, lead) = self.step_and_lead();
        primitives.saturating_mul(step).saturating_add(lead)
    }

    pub fn primitives_in(self, vertices: u32) -> u32 {
        let (step, lead) = self.step_and_lead();
        vertices.saturating_sub(lead) / step
    }

    pub fn is_line(self) -> bool {
        matches!(self, Self::LineList | Self::LineStrip)
    }

    /// Whether two draws of adjacent vertices make the same picture as one.
    #[inline]
    pub fn is_list(self) -> bool {
        self.step_and_lead().1 == 0
    }
}
