//! Vertex and index buffers, and draws from them.

use bytemuck::{Pod, cast_slice};

use super::*;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Buffer {
    pub raw: *mut FNA3D_Buffer,
    /// The size of the indices of an index buffer.
    pub index_size: Option<IndexSize>,
}

pub const fn element(offset: i32, format: VertexFormat, usage: Usage, usage_index: i32) -> FNA3D_VertexElement {
    FNA3D_VertexElement {
        offset,
        vertex_element_format: format as i32,
        vertex_element_usage: usage as i32,
        usage_index,
    }
}

impl Buffer {
    /// The elements must outlive the binding's use.
    pub fn binding(self, stride: usize, elements: &[FNA3D_VertexElement]) -> FNA3D_VertexBufferBinding {
        let vertex_declaration = FNA3D_VertexDeclaration {
            vertex_stride: stride as i32,
            element_count: elements.len() as i32,
            elements: input(elements),
        };
        FNA3D_VertexBufferBinding {
            vertex_buffer: self.raw,
            vertex_declaration,
            vertex_offset: 0,
            instance_frequency: 0,
        }
    }

    /// The binding of a buffer of [`Vertex`].
    pub fn standard_binding(self) -> FNA3D_VertexBufferBinding {
        self.binding(size_of::<Vertex>(), &Vertex::ELEMENTS)
    }
}

/// A buffer with this usage has no mirror, so reading it shows what the GPU holds.
const WRITE_ONLY: i32 = FNA3D_BUFFERUSAGE_WRITEONLY;

impl Gpu {
    pub fn vertex_buffer(&self, dynamic: bool, bytes: usize) -> Buffer {
        Buffer { raw: call!(self, FNA3D_GenVertexBuffer, dynamic.into(), WRITE_ONLY, bytes as i32), index_size: None }
    }

    /// A static buffer, as XNA's content pipeline makes it.
    pub fn readable_vertex_buffer(&self, bytes: usize) -> Buffer {
        Buffer { raw: call!(self, FNA3D_GenVertexBuffer, 0, FNA3D_BUFFERUSAGE_NONE, bytes as i32), index_size: None }
    }

    pub fn index_buffer(&self, dynamic: bool, bytes: usize, size: IndexSize) -> Buffer {
        Buffer {
            raw: call!(self, FNA3D_GenIndexBuffer, dynamic.into(), WRITE_ONLY, bytes as i32),
            index_size: Some(size),
        }
    }

    /// A static buffer that holds `data`.
    pub fn vertices<T: Pod>(&self, data: &[T]) -> Buffer {
        let buffer = self.vertex_buffer(false, size_of_val(data));
        self.write_buffer(buffer, 0, data, SetDataOptions::None);
        buffer
    }

    /// A static buffer of `u16` or `u32` indices.
    pub fn indices<T: Pod>(&self, data: &[T]) -> Buffer {
        let size = if size_of::<T>() == 2 { IndexSize::Sixteen } else { IndexSize::ThirtyTwo };
        let buffer = self.index_buffer(false, size_of_val(data), size);
        self.write_buffer(buffer, 0, data, SetDataOptions::None);
        buffer
    }

    pub fn dispose_buffer(&self, buffer: Buffer) {
        match buffer.index_size {
            None => call!(self, FNA3D_AddDisposeVertexBuffer, buffer.raw),
            Some(_) => call!(self, FNA3D_AddDisposeIndexBuffer, buffer.raw),
        }
    }

    pub fn write_buffer<T: Pod>(&self, buffer: Buffer, byte_offset: usize, data: &[T], options: SetDataOptions) {
        let bytes: &[u8] = cast_slice(data);
        let (offset, data, length, options) = (byte_offset as i32, input(bytes), bytes.len() as i32, options as i32);
        match buffer.index_size {
            None => call!(self, FNA3D_SetVertexBufferData, buffer.raw, offset, data, length, 1, 1, options),
            Some(_) => call!(self, FNA3D_SetIndexBufferData, buffer.raw, offset, data, length, options),
        }
    }

    pub fn read_buffer(&self, buffer: Buffer, byte_offset: usize, length: usize) -> Vec<u8> {
        let mut bytes = vec![UNWRITTEN; length];
        let (offset, data, length) = (byte_offset as i32, bytes.as_mut_ptr().cast(), length as i32);
        match buffer.index_size {
            None => call!(self, FNA3D_GetVertexBufferData, buffer.raw, offset, data, length, 1, 1),
            Some(_) => call!(self, FNA3D_GetIndexBufferData, buffer.raw, offset, data, length),
        }
        bytes
    }

    pub fn bind_vertices(&self, bindings: &[FNA3D_VertexBufferBinding], base_vertex: i32) {
        call!(self, FNA3D_ApplyVertexBufferBindings, input(bindings), bindings.len() as i32, 1, base_vertex);
    }

    pub fn draw_primitives(&self, kind: PrimitiveType, first_vertex: i32, primitives: i32) {
        call!(self, FNA3D_DrawPrimitives, kind as i32, first_vertex, primitives);
    }

    /// The range of vertices is only a hint, and is given as empty.
    pub fn draw_indexed(
        &self,
        kind: PrimitiveType,
        indices: Buffer,
        base_vertex: i32,
        first_index: i32,
        primitives: i32,
    ) {
        let size = indices.index_size.expect("an index buffer") as i32;
        call!(
            self,
            FNA3D_DrawIndexedPrimitives,
            kind as i32,
            base_vertex,
            0,
            0,
            first_index,
            primitives,
            indices.raw,
            size
        );
    }

    pub fn draw_instanced(
        &self,
        kind: PrimitiveType,
        indices: Buffer,
        base_vertex: i32,
        first_index: i32,
        primitives: i32,
        instances: i32,
    ) {
        let (kind, size) = (kind as i32, indices.index_size.expect("an index buffer") as i32);
        call!(
            self,
            FNA3D_DrawInstancedPrimitives,
            kind,
            base_vertex,
            0,
            0,
            first_index,
            primitives,
            instances,
            indices.raw,
            size
        );
    }
}
