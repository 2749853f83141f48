//! A device that is called directly, with the least that a draw needs, and the clock.
//!
//! A frame ends with a present and a wait for the GPU, so work that a library puts off is counted too.

use std::ptr;
use std::time::{Duration, Instant};

use FNA3D::abi::*;
use FNA3D::trace::Call;
use FNA3D::xna::{Blend, DepthFormat, Usage, VertexFormat};
use anyhow::Result;

use crate::bench::measure::percentile;
use crate::bench::workloads::definition::{LIT_EFFECT, SPRITE_EFFECT, grid_quad};
use crate::library::{Api, messages};
use crate::player::{Player, export};

/// The side of the backbuffer, which is small so that a present costs little.
pub const SCREEN: i32 = 64;
const TIMED_FRAMES: usize = 7;
/// A slow case gets fewer frames.
const PATIENCE: Duration = Duration::from_millis(40);

pub fn parameters(side: i32) -> FNA3D_PresentationParameters {
    let depth_stencil_format = DepthFormat::D24S8 as i32;
    let (back_buffer_width, back_buffer_height) = (side, side);
    FNA3D_PresentationParameters { back_buffer_width, back_buffer_height, depth_stencil_format, ..<_>::default() }
}

/// An effect in words, because MojoShader needs it aligned.
pub fn assemble(source: &str) -> Result<Vec<u32>> {
    Ok(bytemuck::pod_collect_to_vec(&fnavk_asm::effect(source)?))
}

/// What draws a tiny sprite.
#[derive(Clone, Copy, Default)]
pub struct Pen {
    pub effect: *mut FNA3D_Effect,
    pub texture: *mut FNA3D_Texture,
    pub vertices: *mut FNA3D_Buffer,
    /// Null for a draw without indices.
    pub indices: *mut FNA3D_Buffer,
}

pub struct Rig {
    player: Player,
    pub api: Api,
    pub device: *mut FNA3D_Device,
    pub pen: Pen,
    /// Boxed, since FNA3D keeps its address.
    pub state_changes: Box<MOJOSHADER_effectStateChanges>,
    sprite_code: Vec<u32>,
    pub lit_code: Vec<u32>,
    pub size: i32,
    pub count: usize,
}

impl Rig {
    pub fn new(player: Player) -> Result<Self> {
        let mut rig = Self {
            api: player.api(),
            device: player.device(),
            player,
            pen: Pen::default(),
            state_changes: Box::default(),
            sprite_code: assemble(SPRITE_EFFECT)?,
            lit_code: assemble(LIT_EFFECT)?,
            size: 0,
            count: 0,
        };
        rig.make_pen();
        Ok(rig)
    }

    /// The median of the microseconds that `frame` takes for each of its repetitions, after a frame that warms up.
    pub fn time(&mut self, mut frame: impl FnMut(&mut Self) -> Result<()>) -> Result<f64> {
        frame(self)?;
        let (start, mut times) = (Instant::now(), Vec::new());
        while times.is_empty() || (times.len() < TIMED_FRAMES && start.elapsed() < PATIENCE) {
            let frame_start = Instant::now();
            frame(self)?;
            times.push(frame_start.elapsed().as_secs_f64() * 1e6 / self.count as f64);
        }
        Ok(percentile(&times, 0.5))
    }

    /// `step` is given the number of the repetition.
    pub fn time_frames(&mut self, mut step: impl FnMut(&mut Self, usize)) -> Result<f64> {
        self.time(|rig| {
            (0..rig.count).for_each(|index| step(rig, index));
            rig.end_frame()
        })
    }

    /// For calls that leave nothing for the GPU.
    pub fn time_calls(&mut self, mut step: impl FnMut(&mut Self)) -> Result<f64> {
        self.time(|rig| {
            (0..rig.count).for_each(|_| step(rig));
            messages::check()
        })
    }

    /// From one device's end to the next one's first frame.
    pub fn time_restart(&mut self) -> Result<f64> {
        self.time(|rig| {
            rig.dispose_pen();
            rig.player.restart(parameters(rig.size))?;
            rig.device = rig.player.device();
            rig.make_pen();
            rig.draw();
            rig.end_frame()
        })
    }

    pub fn end_frame(&mut self) -> Result<()> {
        self.player.call(Call::SwapBuffers { source: None, destination: None })?;
        self.clear(false);
        self.player.finish()
    }

    pub fn reset(&mut self, side: i32) -> Result<()> {
        self.player.call(Call::ResetBackbuffer { parameters: parameters(side) })?;
        self.cover(side);
        Ok(())
    }

    pub fn cover(&self, side: i32) {
        export!(self.FNA3D_SetViewport(&mut FNA3D_Viewport { w: side, h: side, max_depth: 1.0, ..<_>::default() }));
        export!(self.FNA3D_SetScissorRect(&mut FNA3D_Rect { x: 0, y: 0, w: side, h: side }));
    }

    pub fn clear(&self, has_depth: bool) {
        let depth = if has_depth { FNA3D_CLEAROPTIONS_DEPTHBUFFER | FNA3D_CLEAROPTIONS_STENCIL } else { 0 };
        let mut white = FNA3D_Vec4 { x: 1.0, y: 1.0, z: 1.0, w: 1.0 };
        export!(self.FNA3D_Clear(FNA3D_CLEAROPTIONS_TARGET | depth, &mut white, 1.0, 0));
    }

    pub fn draw(&mut self) {
        self.draw_with(self.pen);
    }

    pub fn draw_with(&mut self, Pen { effect, texture, vertices, indices }: Pen) {
        let mut elements = [
            (0, VertexFormat::Vector3, Usage::Position),
            (12, VertexFormat::Color, Usage::Color),
            (16, VertexFormat::Vector2, Usage::TextureCoordinate),
        ]
        .map(|(offset, format, usage)| [offset, format as i32, usage as i32, 0]);
        let elements = elements.as_mut_ptr().cast();
        let mut binding = FNA3D_VertexBufferBinding {
            vertex_buffer: vertices,
            vertex_declaration: FNA3D_VertexDeclaration { vertex_stride: 24, element_count: 3, elements },
            vertex_offset: 0,
            instance_frequency: 0,
        };
        export!(self.FNA3D_ApplyEffect(effect, 0, &mut *self.state_changes));
        export!(self.FNA3D_ApplyRasterizerState(&mut FNA3D_RasterizerState::default()));
        export!(self.FNA3D_VerifySampler(0, texture, &mut FNA3D_SamplerState::default()));
        export!(self.FNA3D_ApplyVertexBufferBindings(&mut binding, 1, 1, 0));
        if indices.is_null() {
            export!(self.FNA3D_DrawPrimitives(0, 0, 2));
        } else {
            export!(self.FNA3D_DrawIndexedPrimitives(0, 0, 0, 6, 0, 2, indices, 0));
        }
    }

    pub fn create_effect(&self, code: &[u32]) -> *mut FNA3D_Effect {
        let (mut effect, bytes, length) = (ptr::null_mut(), code.as_ptr().cast_mut().cast(), size_of_val(code) as u32);
        export!(self.FNA3D_CreateEffect(bytes, length, &mut effect, &mut ptr::null_mut()));
        effect
    }

    fn make_pen(&mut self) {
        let (mut corners, mut white) = (grid_quad(0), u32::MAX);
        let length = size_of_val(&corners) as i32;
        let quad = export!(self.FNA3D_GenVertexBuffer(0, 0, length));
        export!(self.FNA3D_SetVertexBufferData(quad, 0, corners.as_mut_ptr().cast(), length, 1, 1, 0));
        let texture = export!(self.FNA3D_CreateTexture2D(0, 1, 1, 1, 0));
        export!(self.FNA3D_SetTextureData2D(texture, 0, 0, 1, 1, 0, ptr::from_mut(&mut white).cast(), 4));
        self.pen =
            Pen { effect: self.create_effect(&self.sprite_code), texture, vertices: quad, indices: ptr::null_mut() };

        let mut opaque = FNA3D_BlendState {
            color_destination_blend: Blend::Zero as i32,
            alpha_destination_blend: Blend::Zero as i32,
            color_write_enable: 15,
            multi_sample_mask: -1,
            ..<_>::default()
        };
        export!(self.FNA3D_SetBlendState(&mut opaque));
        export!(self.FNA3D_SetDepthStencilState(&mut FNA3D_DepthStencilState::default()));
        self.cover(SCREEN);
    }

    fn dispose_pen(&self) {
        export!(self.FNA3D_AddDisposeEffect(self.pen.effect));
        export!(self.FNA3D_AddDisposeTexture(self.pen.texture));
        export!(self.FNA3D_AddDisposeVertexBuffer(self.pen.vertices));
    }
}
