//! The arguments that a trace stores in a form of its own.
//!
//! They hold the host's numbers unchecked, with resources named by slot and no pointers.

use super::slots::{Renderbuffer, Texture, VertexBuffer};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct IndexedRange {
    pub primitive_type: i32,
    pub base_vertex: i32,
    pub min_vertex_index: i32,
    pub num_vertices: i32,
    pub start_index: i32,
    pub primitive_count: i32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct VertexSpan {
    pub offset_in_bytes: i32,
    pub element_count: i32,
    pub element_size_in_bytes: i32,
    pub vertex_stride: i32,
}

impl VertexSpan {
    /// A trace holds a whole stride for each element, though the elements are packed at the start.
    pub fn stored_bytes(&self) -> i64 {
        i64::from(self.element_count) * i64::from(self.vertex_stride)
    }

    pub fn packed_bytes(&self) -> i64 {
        i64::from(self.element_count) * i64::from(self.element_size_in_bytes)
    }
}

/// An `FNA3D_VertexBufferBinding`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Binding<'a> {
    pub buffer: VertexBuffer,
    pub vertex_stride: i32,
    /// The bytes of each `FNA3D_VertexElement`.
    pub elements: &'a [[u8; 16]],
    pub vertex_offset: i32,
    pub instance_frequency: i32,
}

/// An `FNA3D_RenderTargetBinding`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Target {
    pub kind: u8,
    pub width_or_size: i32,
    pub height_or_face: i32,
    pub level_count: i32,
    pub multi_sample_count: i32,
    pub texture: Option<Texture>,
    pub color_buffer: Option<Renderbuffer>,
}
