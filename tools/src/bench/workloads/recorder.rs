//! Writes a trace with the calls, in the order, that FNA makes for XNA's methods.

use std::fs::File;
use std::path::Path;
use std::sync::Arc;

use FNA3D::abi::reflection::LoadedEffect;
use FNA3D::abi::*;
use FNA3D::trace::{
    self, Binding, Call, IndexBuffer, IndexedRange, Resource, Target, Texture, VertexBuffer, VertexSpan, Writer,
};
use FNA3D::xna::{AddressMode, CullMode, DepthFormat, SetDataOptions, TextureFilter, Usage, VertexFormat};
use anyhow::{Context, Result};

use super::definition::{SCREEN, States};
use crate::player::Reflection;

/// The offset, format and usage of each element, and the stride.
pub type Declaration = ([(i32, VertexFormat, Usage); 3], usize);

pub struct Effect {
    handle: trace::Effect,
    values: Vec<u8>,
    reflection: Reflection,
    /// Owns what `reflection` points to.
    _loaded: Box<LoadedEffect>,
}

impl Effect {
    pub fn set(&mut self, name: &str, value: &[f32]) -> Result<()> {
        let offset = self.reflection.offset_of(name).with_context(|| format!("{name} is missing"))?;
        self.values[offset..][..size_of_val(value)].copy_from_slice(bytemuck::cast_slice(value));
        Ok(())
    }
}

pub struct Recorder {
    writer: Writer<File>,
    handles: u64,
    target: Option<Target>,
}

impl Recorder {
    pub fn new(path: &Path) -> Result<Self> {
        let parameters = FNA3D_PresentationParameters {
            back_buffer_width: SCREEN[0] as i32,
            back_buffer_height: SCREEN[1] as i32,
            depth_stencil_format: DepthFormat::D24S8 as i32,
            ..<_>::default()
        };
        let mut recorder = Self { writer: Writer::new(File::create(path)?, parameters, 0)?, handles: 0, target: None };
        recorder.cover(SCREEN)?;
        Ok(recorder)
    }

    pub fn call(&mut self, call: Call) -> Result<()> {
        Ok(self.writer.write(&call, 0)?)
    }

    fn create<R: Resource>(&mut self, call: Call) -> Result<R> {
        self.handles += 1;
        self.writer.write(&call, self.handles)?;
        Ok(R::new(self.handles))
    }

    pub fn effect(&mut self, source: &str) -> Result<Effect> {
        let code = fnavk_asm::effect(source)?;
        let loaded = Box::new(LoadedEffect::new(Arc::new(FNA3D::effect::Effect::parse(&code)?)));
        // SAFETY: the loaded effect is kept beside its reflection.
        let reflection = unsafe { Reflection::new(loaded.as_ptr()) }.context("the effect has no reflection")?;
        let handle = self.create(Call::CreateEffect { code: &code })?;
        Ok(Effect { handle, values: vec![0; reflection.values_length()], reflection, _loaded: loaded })
    }

    pub fn apply(&mut self, effect: &Effect) -> Result<()> {
        self.call(Call::ApplyEffect { effect: effect.handle, pass: 0, values: &effect.values })
    }

    /// A square texture, or a render target if there are no texels.
    pub fn texture(&mut self, side: u32, texels: Option<&[u8]>) -> Result<Texture> {
        let (width, height, is_render_target) = (side as i32, side as i32, texels.is_none().into());
        let texture =
            self.create(Call::CreateTexture2D { format: 0, width, height, level_count: 1, is_render_target })?;
        if let Some(texels) = texels {
            self.upload(texture, [0, 0], side, texels)?;
        }
        Ok(texture)
    }

    pub fn upload(&mut self, texture: Texture, [x, y]: [u32; 2], side: u32, data: &[u8]) -> Result<()> {
        self.call(Call::SetTextureData2D { texture, area: [x, y, side, side].map(|n| n as i32), level: 0, data })
    }

    pub fn vertex_buffer(&mut self, bytes: usize, is_dynamic: bool) -> Result<VertexBuffer> {
        self.create(Call::GenVertexBuffer { dynamic: is_dynamic.into(), usage: 0, size_in_bytes: bytes as i32 })
    }

    pub fn write(&mut self, buffer: VertexBuffer, offset: usize, data: &[u8], options: SetDataOptions) -> Result<()> {
        let (offset_in_bytes, element_count) = (offset as i32, data.len() as i32);
        let span = VertexSpan { offset_in_bytes, element_count, element_size_in_bytes: 1, vertex_stride: 1 };
        self.call(Call::SetVertexBufferData { buffer, span, options: options as i32, data })
    }

    pub fn index_buffer(&mut self, indices: &[u16]) -> Result<IndexBuffer> {
        let (data, data_length) = (bytemuck::cast_slice(indices), size_of_val(indices) as i32);
        let buffer = self.create(Call::GenIndexBuffer { dynamic: 0, usage: 0, size_in_bytes: data_length })?;
        self.call(Call::SetIndexBufferData { buffer, offset_in_bytes: 0, data_length, options: 0, data })?;
        Ok(buffer)
    }

    /// Takes the factors and the function as [`States::blend`] has them.
    pub fn blend(&mut self, blend: [usize; 3]) -> Result<()> {
        let [source, destination, function] = blend.map(|value| value as i32);
        let state = FNA3D_BlendState {
            color_source_blend: source,
            color_destination_blend: destination,
            color_blend_function: function,
            alpha_source_blend: source,
            alpha_destination_blend: destination,
            alpha_blend_function: function,
            color_write_enable: 15,
            multi_sample_mask: -1,
            ..<_>::default()
        };
        self.call(Call::SetBlendState { state })
    }

    pub fn states(&mut self, states: &States) -> Result<()> {
        self.blend(states.blend)?;
        let state = FNA3D_DepthStencilState {
            depth_buffer_enable: states.depth_test.into(),
            depth_buffer_write_enable: states.depth_write.into(),
            depth_buffer_function: states.depth_function as i32,
            ..<_>::default()
        };
        self.call(Call::SetDepthStencilState { state })
    }

    pub fn rasterizer(&mut self, cull: CullMode, has_scissor: bool) -> Result<()> {
        let state = FNA3D_RasterizerState {
            cull_mode: cull as i32,
            scissor_test_enable: has_scissor.into(),
            multi_sample_anti_alias: 1,
            ..<_>::default()
        };
        self.call(Call::ApplyRasterizerState { state })
    }

    pub fn scissor(&mut self, area: [[u32; 2]; 2]) -> Result<()> {
        let [[x, y], [w, h]] = area.map(|pair| pair.map(|n| n as i32));
        self.call(Call::SetScissorRect { scissor: FNA3D_Rect { x, y, w, h } })
    }

    fn cover(&mut self, size: [u32; 2]) -> Result<()> {
        let viewport = FNA3D_Viewport { w: size[0] as i32, h: size[1] as i32, max_depth: 1.0, ..<_>::default() };
        self.call(Call::SetViewport { viewport })?;
        self.scissor([[0, 0], size])
    }

    pub fn sample(&mut self, texture: Texture, filter: TextureFilter) -> Result<()> {
        let [address_u, address_v, address_w] = [AddressMode::Clamp as i32; 3];
        let filter = filter as i32;
        let sampler =
            FNA3D_SamplerState { filter, address_u, address_v, address_w, max_anisotropy: 4, ..<_>::default() };
        self.call(Call::VerifySampler { index: 0, texture, sampler })
    }

    pub fn bind(&mut self, buffer: VertexBuffer, (elements, stride): Declaration, base_vertex: usize) -> Result<()> {
        let elements =
            &elements.map(|(offset, format, usage)| bytemuck::cast([offset, format as i32, usage as i32, 0]));
        let bindings =
            vec![Binding { buffer, vertex_stride: stride as i32, elements, vertex_offset: 0, instance_frequency: 0 }];
        self.call(Call::ApplyVertexBufferBindings { bindings, bindings_updated: 1, base_vertex: base_vertex as i32 })
    }

    pub fn draw(&mut self, indices: IndexBuffer, base_vertex: usize, vertices: usize, triangles: usize) -> Result<()> {
        let [base_vertex, num_vertices, primitive_count] = [base_vertex, vertices, triangles].map(|n| n as i32);
        let range = IndexedRange { base_vertex, num_vertices, primitive_count, ..<_>::default() };
        self.call(Call::DrawIndexedPrimitives { range, indices, index_element_size: 0 })
    }

    /// Binds a square target, or the backbuffer, and clears it as FNA does when contents are not preserved.
    pub fn set_target(&mut self, square: Option<(Texture, u32)>) -> Result<()> {
        let target = square.map(|(texture, side)| Target {
            width_or_size: side as i32,
            height_or_face: side as i32,
            level_count: 1,
            texture: Some(texture),
            ..<_>::default()
        });
        let targets = target.into_iter().collect();
        self.call(Call::SetRenderTargets { targets, depth_buffer: None, depth_format: 0, preserve: 0 })?;
        if let Some(target) = std::mem::replace(&mut self.target, target) {
            self.call(Call::ResolveTarget { target })?;
        }
        self.cover(square.map_or(SCREEN, |(_, side)| [side; 2]))?;
        self.clear()
    }

    /// The backbuffer becomes black, and a target white so that it shows on the backbuffer.
    pub fn clear(&mut self) -> Result<()> {
        let (options, level) = match self.target {
            Some(_) => (FNA3D_CLEAROPTIONS_TARGET, 1.0),
            None => (FNA3D_CLEAROPTIONS_TARGET | FNA3D_CLEAROPTIONS_DEPTHBUFFER | FNA3D_CLEAROPTIONS_STENCIL, 0.0),
        };
        let color = FNA3D_Vec4 { x: level, y: level, z: level, w: 1.0 };
        self.call(Call::Clear { options, color, depth: 1.0, stencil: 0 })
    }
}
