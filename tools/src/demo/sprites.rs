//! Batches of textured rectangles, placed in pixels.

use FNA3D::trace::{Call, Texture, VertexBuffer};
use FNA3D::xna::{AddressMode, SetDataOptions, Usage, VertexFormat};
use anyhow::Result;
use glam::{Mat4, Vec2, Vec3, Vec4, vec2};

use super::art;
use super::gpu::{self, Effect};
use crate::player::Player;

const MOST_SPRITES: usize = 2048;

#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
struct Vertex {
    position: [f32; 3],
    color: [u8; 4],
    uv: [f32; 2],
}

impl gpu::Vertex for Vertex {
    const ELEMENTS: [(i32, VertexFormat, Usage); 3] = [
        (0, VertexFormat::Vector3, Usage::Position),
        (12, VertexFormat::Color, Usage::Color),
        (16, VertexFormat::Vector2, Usage::TextureCoordinate),
    ];
}

pub struct Sprites {
    effect: Effect,
    buffer: VertexBuffer,
    vertices: Vec<Vertex>,
}

impl Sprites {
    pub fn new(player: &mut Player) -> Result<Self> {
        let size_in_bytes = (MOST_SPRITES * 6 * size_of::<Vertex>()) as i32;
        let buffer = player.create(Call::GenVertexBuffer { dynamic: 1, usage: 1, size_in_bytes })?;
        Ok(Self {
            effect: Effect::compile(player, include_str!("../../../shaders/sprite.fx"))?,
            buffer,
            vertices: Vec::new(),
        })
    }

    /// Makes this the effect in force, for a surface of this size.
    pub fn begin(&mut self, player: &mut Player, [width, height]: [i32; 2]) -> Result<()> {
        let pixels = Mat4::orthographic_lh(0.0, width as f32, height as f32, 0.0, 0.0, 1.0);
        self.effect.set_matrix(player, "MatrixTransform", pixels)?;
        self.effect.apply(player)
    }

    /// Corners go left to right, then top to bottom. `colors` are those of the top and the bottom.
    pub fn quad(&mut self, corners: [Vec3; 4], [from, to]: [Vec2; 2], colors: [Vec4; 2]) {
        let uvs = [from, vec2(to.x, from.y), vec2(from.x, to.y), to];
        self.vertices.extend([0, 1, 2, 2, 1, 3].map(|corner| Vertex {
            position: corners[corner].into(),
            color: art::bytes(colors[corner / 2]),
            uv: uvs[corner].into(),
        }));
    }

    pub fn rectangle(&mut self, [from, to]: [Vec2; 2], depth: f32, uvs: [Vec2; 2], colors: [Vec4; 2]) {
        self.quad([from, vec2(to.x, from.y), vec2(from.x, to.y), to].map(|corner| corner.extend(depth)), uvs, colors);
    }

    /// The whole texture, around a point and at its depth.
    pub fn spot(&mut self, centre: Vec3, radius: Vec2, color: Vec4) {
        let area = [centre.truncate() - radius, centre.truncate() + radius];
        self.rectangle(area, centre.z, [Vec2::ZERO, Vec2::ONE], [color; 2]);
    }

    /// For the texture of [`art::font`].
    pub fn text(&mut self, at: Vec2, size: f32, text: &str, color: Vec4) {
        for (place, character) in text.bytes().enumerate() {
            let corner = at + vec2(place as f32 * size, 0.0);
            self.rectangle([corner, corner + size], 0.0, art::glyph(character), [color; 2]);
        }
    }

    pub fn flush(&mut self, player: &mut Player, texture: Texture) -> Result<()> {
        gpu::write_vertices(player, self.buffer, &self.vertices, SetDataOptions::Discard)?;
        gpu::sample(player, 0, texture, AddressMode::Clamp)?;
        gpu::bind_vertices::<Vertex>(player, self.buffer)?;
        let primitive_count = self.vertices.len() as i32 / 3;
        self.vertices.clear();
        player.call(Call::DrawPrimitives { primitive_type: 0, vertex_start: 0, primitive_count })
    }
}
