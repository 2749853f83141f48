//! Quads, placed in pixels.

use super::*;

/// What the stock shaders read: POSITION0, COLOR0 and TEXCOORD0.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
pub struct Vertex {
    pub position: [f32; 4],
    pub color: Color,
    pub coordinate: [f32; 4],
}

impl Vertex {
    pub const ELEMENTS: [FNA3D_VertexElement; 3] = [
        element(0, VertexFormat::Vector4, Usage::Position, 0),
        element(16, VertexFormat::Vector4, Usage::Color, 0),
        element(32, VertexFormat::Vector4, Usage::TextureCoordinate, 0),
    ];
}

/// The size of a quad's six vertices.
pub const QUAD_BYTES: usize = size_of::<[Vertex; 6]>();
/// Makes a quad of its four corners.
pub const QUAD_INDICES: [u16; 6] = [0, 1, 2, 2, 1, 3];

#[derive(Clone, Copy, Debug)]
pub struct Quad {
    pub area: Rect,
    pub color: Color,
    pub depth: f32,
    /// At the top left, top right, bottom left and bottom right corners.
    pub coordinates: [[f32; 4]; 4],
    pub clockwise: bool,
}

/// White, clockwise, at depth 0.5, and showing the whole of a texture.
pub fn quad(area: Rect) -> Quad {
    Quad { area, color: WHITE, depth: 0.5, coordinates: [[0.0; 4]; 4], clockwise: true }.mapped([0.0, 0.0], [1.0, 1.0])
}

impl Quad {
    pub fn color(self, color: Color) -> Self {
        Self { color, ..self }
    }

    pub fn depth(self, depth: f32) -> Self {
        Self { depth, ..self }
    }

    pub fn clockwise(self, clockwise: bool) -> Self {
        Self { clockwise, ..self }
    }

    /// Gives the texture coordinates of two opposite corners.
    pub fn mapped(self, [left, top]: [f32; 2], [right, bottom]: [f32; 2]) -> Self {
        let corners = [(left, top), (right, top), (left, bottom), (right, bottom)];
        Self { coordinates: corners.map(|(u, v)| [u, v, 0.0, 0.0]), ..self }
    }

    /// Gives the whole quad one texture coordinate. The explicit-level shaders take the level from its last component.
    pub fn at(self, coordinate: [f32; 4]) -> Self {
        Self { coordinates: [coordinate; 4], ..self }
    }
}

impl Gpu {
    /// The clip-space position of a point of the viewport.
    pub fn position(&self, x: f32, y: f32, depth: f32) -> [f32; 4] {
        let Rect { w, h, .. } = *self.viewport.lock().unwrap();
        [2.0 * x / w as f32 - 1.0, 1.0 - 2.0 * y / h as f32, depth, 1.0]
    }

    pub fn corners(&self, quad: Quad) -> [Vertex; 4] {
        let Rect { x, y, w, h } = quad.area;
        [0, 1, 2, 3].map(|corner| Vertex {
            position: self.position((x + corner % 2 * w) as f32, (y + corner / 2 * h) as f32, quad.depth),
            color: quad.color,
            coordinate: quad.coordinates[corner as usize],
        })
    }

    pub fn triangles(&self, quad: Quad) -> [Vertex; 6] {
        let corners = self.corners(quad);
        let mut vertices = QUAD_INDICES.map(|index| corners[index as usize]);
        if !quad.clockwise {
            vertices.reverse();
        }
        vertices
    }

    /// Draws up to 1,024 vertices with the current shaders, as `DrawUserPrimitives` does.
    pub fn draw_user(&self, kind: PrimitiveType, vertices: &[Vertex], primitives: i32) {
        let buffer = *self.user_vertices.get_or_init(|| self.vertex_buffer(true, 1024 * size_of::<Vertex>()));
        self.write_buffer(buffer, 0, vertices, SetDataOptions::Discard);
        self.bind_vertices(&[buffer.standard_binding()], 0);
        self.draw_primitives(kind, 0, primitives);
    }

    /// Draws with the current shaders.
    pub fn draw(&self, quad: Quad) {
        self.draw_user(PrimitiveType::TriangleList, &self.triangles(quad), 2);
    }

    pub fn draw_with(&self, shader: Shader, quad: Quad) {
        self.use_shader(shader);
        self.draw(quad);
    }

    /// Draws quads from a buffer of [`Gpu::triangles`] with the current shaders.
    pub fn draw_stored(&self, buffer: Buffer, first_quad: usize, quads: usize) {
        self.bind_vertices(&[buffer.standard_binding()], 0);
        self.draw_primitives(PrimitiveType::TriangleList, 6 * first_quad as i32, 2 * quads as i32);
    }

    pub fn fill(&self, area: Rect, color: Color) {
        self.fill_at(area, color, 0.5);
    }

    pub fn fill_at(&self, area: Rect, color: Color, depth: f32) {
        self.draw_with(Shader::Colored, quad(area).color(color).depth(depth));
    }

    /// Stretches a 2D texture over the area, through slot 0 with [`POINT`].
    pub fn show(&self, area: Rect, texture: Texture) {
        self.set_texture(0, texture, POINT);
        self.draw_with(Shader::Textured, quad(area));
    }

    /// Adds each pixel's stencil value to its green byte, then leaves the states [`OPAQUE`] and [`NO_DEPTH`].
    pub fn reveal_stencil(&self, area: Rect) {
        self.set_blend(ADDITIVE);
        for bit in (0..8).map(|shift| 1 << shift) {
            let test = stencil_test(CompareFunction::Equal, StencilOperation::Keep, bit);
            self.set_depth_stencil(FNA3D_DepthStencilState { stencil_mask: bit, ..test });
            self.fill(area, rgba(0, bit as u8, 0, 0));
        }
        self.set_blend(OPAQUE);
        self.set_depth_stencil(NO_DEPTH);
    }
}
