//! The demo's textures and its mesh, all computed.

use std::f32::consts::TAU;

use FNA3D::xna::{Usage, VertexFormat};
use font8x8::legacy::BASIC_LEGACY;
use glam::{Vec2, Vec3, Vec4, vec2, vec3, vec4};
use image::{Rgba, RgbaImage};

use super::gpu;

pub fn bytes(color: Vec4) -> [u8; 4] {
    (color * 255.0 + 0.5).to_array().map(|channel| channel as u8)
}

/// A number from 0 to 1 that looks random, and is the same in every run.
pub fn noise(index: u32, channel: u32) -> f32 {
    let mixed = (0..3).fold(index * 16 + channel + 1, |state: u32, _| (state ^ state >> 15).wrapping_mul(0x2C1B_3C6D));
    (mixed >> 8) as f32 / (1 << 24) as f32
}

/// `texel` takes coordinates from 0 to 1.
fn paint(side: u32, texel: impl Fn(Vec2) -> Vec4) -> RgbaImage {
    RgbaImage::from_fn(side, side, |x, y| Rgba(bytes(texel((vec2(x as f32, y as f32) + 0.5) / side as f32))))
}

pub fn glow() -> RgbaImage {
    paint(256, |uv| Vec4::splat((1.0 - 2.0 * (uv - 0.5).length()).max(0.0).powi(3)))
}

pub fn disc() -> RgbaImage {
    paint(128, |uv| Vec4::splat((0.5 - (uv - 0.5).length()) * 80.0))
}

/// Waves that tile, in red and green.
pub fn ripples() -> RgbaImage {
    let waves: Vec<(Vec2, f32)> =
        (0..16).map(|i| ((vec2(noise(i, 0), noise(i, 1)) * 14.0 - 7.0).round(), noise(i, 2))).collect();
    let height = |uv: Vec2, waves: &[(Vec2, f32)]| {
        0.5 + waves.iter().map(|(rate, phase)| ((rate.dot(uv) + phase) * TAU).sin()).sum::<f32>() / 14.0
    };
    paint(128, |uv| vec4(height(uv, &waves[..8]), height(uv, &waves[8..]), 0.0, 1.0))
}

/// Texels to a glyph's pixel, so that its edges stay sharp under linear filtering.
const FONT_SCALE: u32 = 4;
/// Eight pixels and a gap.
const FONT_CELL: u32 = 9;

/// Sixteen glyphs to a row.
pub fn font() -> RgbaImage {
    RgbaImage::from_fn(16 * FONT_CELL * FONT_SCALE, 8 * FONT_CELL * FONT_SCALE, |x, y| {
        let [x, y] = [x / FONT_SCALE, y / FONT_SCALE];
        let row = BASIC_LEGACY[(y / FONT_CELL * 16 + x / FONT_CELL) as usize].get((y % FONT_CELL) as usize);
        Rgba([(row.map_or(0, |&bits| u32::from(bits) >> (x % FONT_CELL) & 1) * 255) as u8; 4])
    })
}

pub fn glyph(character: u8) -> [Vec2; 2] {
    let cell = vec2((character % 16).into(), (character / 16).into());
    [cell, cell + 8.0 / FONT_CELL as f32].map(|corner| corner / vec2(16.0, 8.0))
}

#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
pub struct KnotVertex {
    position: [f32; 3],
    normal: [f32; 3],
    color: [u8; 4],
}

impl gpu::Vertex for KnotVertex {
    const ELEMENTS: [(i32, VertexFormat, Usage); 3] = [
        (0, VertexFormat::Vector3, Usage::Position),
        (12, VertexFormat::Vector3, Usage::Normal),
        (24, VertexFormat::Color, Usage::Color),
    ];
}

/// A tube along a trefoil knot.
pub fn knot() -> (Vec<KnotVertex>, Vec<u16>) {
    const RINGS: u16 = 240;
    const SIDES: u16 = 24;
    let curve = |turn: f32| {
        let (around, through) = (Vec2::from_angle(2.0 * turn * TAU), Vec2::from_angle(3.0 * turn * TAU));
        (around * (1.0 + 0.45 * through.x)).extend(0.5 * through.y)
    };
    let (mut vertices, mut indices) = (Vec::new(), Vec::new());
    for ring in 0..RINGS {
        let turn = f32::from(ring) / f32::from(RINGS);
        let along = (curve(turn + 0.001) - curve(turn - 0.001)).normalize();
        let across = along.cross(Vec3::Z).normalize();
        let color = vec3(0.5, 0.55, 0.9) + vec3(0.5, 0.35, 0.1) * ((turn + vec3(0.0, 0.45, 0.6)) * TAU).map(f32::cos);
        for side in 0..SIDES {
            let angle = Vec2::from_angle(f32::from(side) / f32::from(SIDES) * TAU);
            let normal = across * angle.x + along.cross(across) * angle.y;
            let position = (curve(turn) + normal * 0.27).into();
            vertices.push(KnotVertex { position, normal: normal.into(), color: bytes(color.extend(1.0)) });
            let corners = [(0, 0), (1, 0), (0, 1), (0, 1), (1, 0), (1, 1)];
            indices.extend(corners.map(|(next, up)| (ring + next) % RINGS * SIDES + (side + up) % SIDES));
        }
    }
    (vertices, indices)
}
