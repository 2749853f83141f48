//! Sprites, drawn with the vertices, indices and shaders of SpriteBatch, from which the library learns what they cover.

use super::*;

/// XNA's `AlphaBlend`.
pub const PREMULTIPLIED: FNA3D_BlendState = blending(Blend::One, Blend::InverseSourceAlpha);
const CAPACITY: usize = 64;

/// XNA's `VertexPositionColorTexture`.
#[repr(C)]
#[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable)]
pub struct SpriteVertex {
    pub position: [f32; 3],
    pub color: [u8; 4],
    pub coordinate: [f32; 2],
}

const ELEMENTS: [FNA3D_VertexElement; 3] = [
    element(0, VertexFormat::Vector3, Usage::Position, 0),
    element(12, VertexFormat::Color, Usage::Color, 0),
    element(16, VertexFormat::Vector2, Usage::TextureCoordinate, 0),
];

pub type Sprite = [SpriteVertex; 4];

/// A white sprite. Both arguments are left, top, right and bottom: in pixels, and from 0 to 1 across the texture.
pub fn sprite_of(edges: [f32; 4], source: [f32; 4]) -> Sprite {
    [(0, 1), (2, 1), (0, 3), (2, 3)].map(|(x, y)| SpriteVertex {
        position: [edges[x], edges[y], 0.0],
        color: [255; 4],
        coordinate: [source[x], source[y]],
    })
}

/// A white sprite that shows the whole of a texture.
pub fn sprite(Rect { x, y, w, h }: Rect) -> Sprite {
    sprite_of([x, y, x + w, y + h].map(|edge| edge as f32), [0.0, 0.0, 1.0, 1.0])
}

#[derive(Clone, Copy)]
pub struct SpriteBatch<'a> {
    gpu: &'a Gpu,
    effect: Effect,
    vertices: Buffer,
    indices: Buffer,
}

impl<'a> SpriteBatch<'a> {
    pub fn new(gpu: &'a Gpu) -> Self {
        Self::with_shader(gpu, &Shader::Textured.source())
    }

    pub fn with_shader(gpu: &'a Gpu, pixel: &str) -> Self {
        let vertex = PASS_THROUGH.replace("mov o0, v0", "bind c0, Transform\n m4x4 o0, v0, c0");
        let indices = (0..CAPACITY as u16).flat_map(|quad| [0, 1, 2, 3, 2, 1].map(|index| 4 * quad + index));
        Self {
            gpu,
            effect: gpu.effect(&one_pass("float4x4 Transform;", &vertex, pixel)),
            vertices: gpu.vertex_buffer(true, CAPACITY * size_of::<Sprite>()),
            indices: gpu.indices(&Vec::from_iter(indices)),
        }
    }

    /// Places them in pixels of the viewport.
    pub fn draw(&self, texture: Texture, sampler: FNA3D_SamplerState, sprites: &[Sprite]) {
        let (gpu, Rect { w, h, .. }) = (self.gpu, *self.gpu.viewport.lock().unwrap());
        let [x, y] = [[2.0 / w as f32, 0.0, 0.0, -1.0], [0.0, -2.0 / h as f32, 0.0, 1.0]];
        self.effect.set("Transform", &[x, y, [0.0, 0.0, 1.0, 0.0], [0.0, 0.0, 0.0, 1.0]]);
        gpu.apply(self.effect);
        gpu.write_buffer(self.vertices, 0, sprites, SetDataOptions::Discard);
        gpu.set_texture(0, texture, sampler);
        gpu.bind_vertices(&[self.vertices.binding(size_of::<SpriteVertex>(), &ELEMENTS)], 0);
        gpu.draw_indexed(PrimitiveType::TriangleList, self.indices, 0, 0, 2 * sprites.len() as i32);
    }

    /// Spreads a texture over the viewport.
    pub fn fill(&self, texture: Texture) {
        let Rect { w, h, .. } = *self.gpu.viewport.lock().unwrap();
        self.draw(texture, POINT, &[sprite(rect(0, 0, w, h))]);
    }
}
