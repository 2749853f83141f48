//! The small part of XNA that the demo needs, on top of FNA3D's calls.

use FNA3D::abi::*;
use FNA3D::trace::{self, Binding, Call, Texture, VertexBuffer, VertexSpan};
use FNA3D::xna::{AddressMode, Blend, CompareFunction, SetDataOptions, Usage, VertexFormat};
use anyhow::{Context, Result};
use glam::Mat4;
use image::RgbaImage;

use crate::player::Player;

pub struct Effect {
    effect: trace::Effect,
    values: Vec<u8>,
}

impl Effect {
    pub fn compile(player: &mut Player, source: &str) -> Result<Self> {
        let effect = player.create(Call::CreateEffect { code: &fnavk_hlsl::effect(source)? })?;
        Ok(Self { effect, values: vec![0; player.reflection(effect)?.values_length()] })
    }

    pub fn set(&mut self, player: &Player, name: &str, value: &[f32]) -> Result<()> {
        let offset = player.reflection(self.effect)?.offset_of(name).with_context(|| format!("{name} is missing"))?;
        self.values[offset..][..size_of_val(value)].copy_from_slice(bytemuck::cast_slice(value));
        Ok(())
    }

    pub fn set_matrix(&mut self, player: &Player, name: &str, matrix: Mat4) -> Result<()> {
        self.set(player, name, &matrix.transpose().to_cols_array())
    }

    pub fn apply(&self, player: &mut Player) -> Result<()> {
        player.call(Call::ApplyEffect { effect: self.effect, pass: 0, values: &self.values })
    }
}

pub trait Vertex: bytemuck::Pod {
    /// The offset, format and usage of each element.
    const ELEMENTS: [(i32, VertexFormat, Usage); 3];
}

pub fn write_vertices<V: Vertex>(
    player: &mut Player,
    buffer: VertexBuffer,
    vertices: &[V],
    options: SetDataOptions,
) -> Result<()> {
    let (element_count, size) = (vertices.len() as i32, size_of::<V>() as i32);
    let span = VertexSpan { offset_in_bytes: 0, element_count, element_size_in_bytes: size, vertex_stride: size };
    player.call(Call::SetVertexBufferData {
        buffer,
        span,
        options: options as i32,
        data: bytemuck::cast_slice(vertices),
    })
}

pub fn bind_vertices<V: Vertex>(player: &mut Player, buffer: VertexBuffer) -> Result<()> {
    let elements = &V::ELEMENTS.map(|(offset, format, usage)| bytemuck::cast([offset, format as i32, usage as i32, 0]));
    let binding =
        Binding { buffer, vertex_stride: size_of::<V>() as i32, elements, vertex_offset: 0, instance_frequency: 0 };
    player.call(Call::ApplyVertexBufferBindings { bindings: vec![binding], bindings_updated: 1, base_vertex: 0 })
}

pub fn texture(player: &mut Player, picture: &RgbaImage) -> Result<Texture> {
    let (width, height) = (picture.width() as i32, picture.height() as i32);
    let texture =
        player.create(Call::CreateTexture2D { format: 0, width, height, level_count: 1, is_render_target: 0 })?;
    player.call(Call::SetTextureData2D { texture, area: [0, 0, width, height], level: 0, data: picture })?;
    Ok(texture)
}

pub fn sample(player: &mut Player, index: i32, texture: Texture, address: AddressMode) -> Result<()> {
    let [address_u, address_v, address_w] = [address as i32; 3];
    let sampler = FNA3D_SamplerState { address_u, address_v, address_w, max_anisotropy: 1, ..<_>::default() };
    player.call(Call::VerifySampler { index, texture, sampler })
}

pub fn set_viewport(player: &mut Player, [w, h]: [i32; 2]) -> Result<()> {
    player.call(Call::SetViewport { viewport: FNA3D_Viewport { w, h, max_depth: 1.0, ..<_>::default() } })
}

/// Colours are premultiplied, so one with no alpha is added to what lies behind it.
pub fn set_blending(player: &mut Player) -> Result<()> {
    let behind = Blend::InverseSourceAlpha as i32;
    let state = FNA3D_BlendState {
        color_destination_blend: behind,
        alpha_destination_blend: behind,
        color_write_enable: 15,
        multi_sample_mask: -1,
        ..<_>::default()
    };
    player.call(Call::SetBlendState { state })
}

#[derive(Clone, Copy, PartialEq)]
pub enum Depth {
    Ignore,
    Test,
    Write,
}

pub fn set_depth(player: &mut Player, depth: Depth) -> Result<()> {
    let state = FNA3D_DepthStencilState {
        depth_buffer_enable: (depth != Depth::Ignore).into(),
        depth_buffer_write_enable: (depth == Depth::Write).into(),
        depth_buffer_function: CompareFunction::LessEqual as i32,
        ..<_>::default()
    };
    player.call(Call::SetDepthStencilState { state })
}
