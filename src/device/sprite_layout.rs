//! The vertices and indices that SpriteBatch draws with.

use bytemuck::{Pod, Zeroable};

use crate::xna::{Semantic, Usage, VertexFormat, VertexLayout};

/// The two triangles of each quad, as SpriteBatch indexes them.
const QUAD_INDICES: [u16; 6] = [0, 1, 2, 3, 2, 1];

/// XNA's `VertexPositionColorTexture`.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Vertex {
    pub position: [f32; 3],
    pub color: [u8; 4],
    pub coordinate: [f32; 2],
}

pub type Quad = [Vertex; 4];
/// A quad as the host gives it, with any alignment.
pub type QuadBytes = [u8; size_of::<Quad>()];

/// The x and y of one of its vertices.
#[inline(always)]
pub fn position(quad: &QuadBytes, corner: usize) -> [f32; 2] {
    bytemuck::pod_read_unaligned(&quad[corner * size_of::<Vertex>()..][..8])
}

pub fn is_sprite_layout(layout: &VertexLayout) -> bool {
    let elements = [
        (Usage::Position, VertexFormat::Vector3, 0),
        (Usage::Color, VertexFormat::Color, 12),
        (Usage::TextureCoordinate, VertexFormat::Vector2, 16),
    ];
    let has = |(usage, format, offset)| {
        let semantic = Semantic { usage, index: 0 };
        layout.elements.iter().any(|it| (it.semantic, it.format, it.offset) == (semantic, format, offset))
    };
    matches!(layout.streams[..], [only] if (only.stride, only.frequency) == (size_of::<Vertex>() as u32, 0))
        && elements.into_iter().all(has)
}

/// The index at this place in a run of quads of consecutive vertices.
pub fn quad_index(place: u32) -> u32 {
    4 * (place / 6) + u32::from(QUAD_INDICES[place as usize % 6])
}

/// How many quads the start of an index buffer makes of consecutive vertices.
pub fn leading_quads(indices: &[u8]) -> u32 {
    let is_quad = |(quad, indices): (u16, &[u8; 12])| {
        bytemuck::pod_read_unaligned::<[u16; 6]>(indices) == QUAD_INDICES.map(|index| 4 * quad + index)
    };
    (0..=u16::MAX / 4).zip(indices.as_chunks().0).take_while(|&quad| is_quad(quad)).count() as u32
}
