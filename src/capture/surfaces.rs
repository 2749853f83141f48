//! Puts back the contents of the backbuffer and of renderbuffers, which no call can upload, by drawing them.
//!
//! A plane with one value throughout takes a clear instead. Markers set these draws apart from the game's.

use std::io::Result;

use super::script::{self, Script};
use super::settings;
use crate::device::{Handle, Plane, Settings, Snapshot, SurfaceSnapshot};
use crate::ffi::FNA3D_Vec4;
use crate::recorder::Aspects;
use crate::trace::{Binding, Call, Effect, Renderbuffer, Texture, VertexBuffer, VertexSpan};
use crate::xna::*;

/// The passes of `surfaces.fxa`.
#[derive(Clone, Copy)]
enum Pass {
    Color,
    Depth,
    Stencil,
}

struct Painter<'s, 'a, 'f> {
    script: &'s mut Script<'a, 'f>,
    /// Made for the first draw.
    effect: Option<(Effect, VertexBuffer)>,
    size: [u32; 2],
}

pub fn restore(script: &mut Script, snapshot: &Snapshot) -> Result<()> {
    let has_contents = |it: &SurfaceSnapshot| [&it.color, &it.depth, &it.stencil].iter().any(|it| it.get().is_some());
    let mut surfaces = Vec::from_iter(snapshot.surfaces.iter().filter(|(_, surface)| has_contents(surface)));
    if surfaces.is_empty() {
        return Ok(());
    }
    surfaces.sort_by_key(|(handle, _)| handle.0);
    script.call(Call::SetStringMarker { text_with_nul: b"fnavk: contents from before the capture\0" })?;
    let mut painter = Painter { script, effect: None, size: [0; 2] };
    for (&handle, surface) in surfaces {
        painter.restore(snapshot, handle, surface)?;
    }
    // The planes are unbound and never disposed, since FNA3D's SDL_GPU driver goes on using a texture that was bound.
    painter.script.call(settings::sampler(0, Texture(0), SamplerState::default()))?;
    painter.script.call(Call::SetStringMarker { text_with_nul: b"fnavk: the captured calls\0" })
}

fn bind(targets: Vec<crate::trace::Target>, depth: Option<(Renderbuffer, DepthFormat)>) -> Call<'static> {
    let (depth_buffer, depth_format) = (depth.map(|it| it.0), depth.map_or(0, |it| it.1 as i32));
    Call::SetRenderTargets { targets, depth_buffer, depth_format, preserve: 1 }
}

/// The one texel that a plane has in every pixel and sample.
fn uniform(plane: &Plane, bytes: usize) -> Option<&[u8]> {
    let first = plane.texels.get(..bytes).filter(|_| plane.sample_mask == -1)?;
    plane.texels.chunks(bytes).all(|texel| texel == first).then_some(first)
}

impl Painter<'_, '_, '_> {
    fn restore(&mut self, snapshot: &Snapshot, handle: Handle, surface: &SurfaceSnapshot) -> Result<()> {
        let colors = surface.color.get().into_iter().flatten();
        let Some(buffer) = snapshot.renderbuffers.get(&handle) else {
            self.size = snapshot.presentation.size;
            self.script.call(bind(Vec::new(), None))?;
            colors.into_iter().try_for_each(|plane| self.color(snapshot.presentation.format, plane))?;
            return self.depth_and_stencil(surface);
        };
        let (name, [width, height, _]) = (Renderbuffer(handle.0 as u64), buffer.shape.size);
        self.size = [width, height];
        if let Some(format) = buffer.format {
            let Some(texture) = snapshot.textures.get(&buffer.texture) else { return Ok(()) };
            for plane in colors {
                let samples = Some((name, buffer.samples));
                let target = script::target(Texture(buffer.texture.0 as u64), texture.shape, plane.layer, samples);
                self.script.call(bind(vec![target], None))?;
                self.color(format, plane)?;
            }
            return Ok(());
        }
        // A depth buffer cannot be bound alone.
        let texture = self.script.create(script::create_texture(0, buffer.shape, true))?;
        let ([width, height], multi_sample_count) = (self.size.map(|side| side as i32), buffer.samples as i32);
        let create =
            Call::GenColorRenderbuffer { width, height, format: 0, multi_sample_count, texture: Some(texture) };
        let samples = if buffer.samples > 1 { Some((self.script.create(create)?, buffer.samples)) } else { None };
        self.script.call(bind(vec![script::target(texture, buffer.shape, 0, samples)], Some((name, buffer.depth))))?;
        self.depth_and_stencil(surface)
    }

    fn clear(&mut self, aspects: Aspects, depth: f32, stencil: u8) -> Result<()> {
        let (options, color) = (aspects.bits().into(), FNA3D_Vec4::default());
        self.script.call(Call::Clear { options, color, depth, stencil: stencil.into() })
    }

    fn color(&mut self, format: SurfaceFormat, plane: &Plane) -> Result<()> {
        if uniform(plane, 1) == Some(&[0]) {
            return self.clear(Aspects::COLOR, 0.0, 0);
        }
        self.prepare(format, plane, ColorWriteChannels::all())?;
        self.draw(Pass::Color, 0.0)
    }

    fn depth_and_stencil(&mut self, surface: &SurfaceSnapshot) -> Result<()> {
        for plane in surface.depth.get().into_iter().flatten() {
            if let Some(&depth) = uniform(plane, 4).and_then(<[u8]>::first_chunk) {
                self.clear(Aspects::DEPTH, f32::from_le_bytes(depth), 0)?;
                continue;
            }
            self.prepare(SurfaceFormat::Single, plane, ColorWriteChannels::empty())?;
            let depth = DepthState { test: true, write: true, function: CompareFunction::Always };
            self.script.call(settings::depth_stencil(depth, StencilState::default(), 0))?;
            self.draw(Pass::Depth, 0.0)?;
        }
        let Some(planes) = surface.stencil.get() else { return Ok(()) };
        let value = planes.first().and_then(|plane| uniform(plane, 1)).map(|texel| texel[0]);
        self.clear(Aspects::STENCIL, 0.0, value.unwrap_or(0))?;
        for plane in planes.iter().filter(|_| value.is_none()) {
            self.prepare(SurfaceFormat::Alpha8, plane, ColorWriteChannels::empty())?;
            let used = plane.texels.iter().fold(0, |bits, value| bits | value);
            // A shader cannot write stencil, so each bit takes a draw.
            for write_mask in (0..u8::BITS).map(|bit| 1 << bit).filter(|bit| used & bit != 0) {
                let face = StencilFace { pass: StencilOperation::Replace, ..StencilFace::default() };
                let stencil =
                    StencilState { test: true, clockwise: face, counter_clockwise: face, read_mask: 0, write_mask };
                self.script.call(settings::depth_stencil(DepthState::default(), stencil, u8::MAX.into()))?;
                self.draw(Pass::Stencil, 0.5 / f32::from(write_mask))?;
            }
        }
        Ok(())
    }

    /// Uploads a plane, and sets the states that copy it to the bound target.
    fn prepare(&mut self, format: SurfaceFormat, plane: &Plane, channels: ColorWriteChannels) -> Result<()> {
        let [width, height] = self.size;
        let texture =
            self.script.create(script::create_texture(format as i32, TextureShape::flat(width, height), false))?;
        let area = [0, 0, width as i32, height as i32];
        self.script.call(Call::SetTextureData2D { texture, area, level: 0, data: &plane.texels })?;
        let blend = BlendState { write_masks: [channels; MAX_TARGETS], ..BlendState::default() };
        let states = Settings { blend, sample_mask: plane.sample_mask, ..Settings::initial(self.size) };
        settings::calls(&states).into_iter().try_for_each(|call| self.script.call(call))?;
        let (filter, address) = (TextureFilter::Point, [AddressMode::Clamp; 3]);
        self.script.call(settings::sampler(0, texture, SamplerState { filter, address, ..SamplerState::default() }))
    }

    fn draw(&mut self, pass: Pass, bit: f32) -> Result<()> {
        let (effect, buffer) = match self.effect {
            Some(made) => made,
            None => {
                let data = bytemuck::cast_slice(&[-1f32, -1.0, 3.0, -1.0, -1.0, 3.0]);
                let buffer = self.script.create(Call::GenVertexBuffer { dynamic: 0, usage: 0, size_in_bytes: 24 })?;
                let span =
                    VertexSpan { offset_in_bytes: 0, element_count: 3, element_size_in_bytes: 8, vertex_stride: 8 };
                self.script.call(Call::SetVertexBufferData { buffer, span, options: 0, data })?;
                *self.effect.insert((self.script.create_effect(include_str!("surfaces.fxa"))?, buffer))
            }
        };
        self.script.call(Call::ApplyEffect { effect, pass: pass as u32, values: bytemuck::cast_slice(&[bit; 4]) })?;
        let elements = &[bytemuck::cast([0, VertexFormat::Vector2 as i32, Usage::Position as i32, 0])];
        let bindings = vec![Binding { buffer, vertex_stride: 8, elements, vertex_offset: 0, instance_frequency: 0 }];
        self.script.call(Call::ApplyVertexBufferBindings { bindings, bindings_updated: 1, base_vertex: 0 })?;
        let primitive_type = PrimitiveType::TriangleList as i32;
        self.script.call(Call::DrawPrimitives { primitive_type, vertex_start: 0, primitive_count: 1 })
    }
}
