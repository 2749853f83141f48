//! Makes, fills, reads and disposes resources.

use std::ptr::null_mut;

use FNA3D::abi::*;

use super::{DATA_BYTES, Game, Input, Target, Texture, call};

const LENGTH: i32 = DATA_BYTES as i32;

/// The first draws its vertices in green.
pub fn effects() -> Vec<Vec<u8>> {
    let vertex = "vs_2_0\n dcl_position v0\n dcl_texcoord v1\n mov oPos, v0\n mov oT0, v1\n mov oT1, v0";
    let pixels = [
        "ps_2_0\n def c0, 0, 1, 0, 1\n mov oC0, c0",
        "ps_2_0\n dcl t0\n mov oC0, t0\n mov oC1, t0\n mov oC2, t0\n mov oDepth, t0.x",
        "ps_2_0\n dcl t0\n dcl_2d s0\n dcl_cube s1\n dcl_volume s2\n texld r0, t0, s0\n texld r1, r0, s1
            texld r2, r1, s2\n mov oC0, r2",
        "ps_1_1\n tex t0\n tex t1\n mul r0, t0, t1",
    ];
    let effect = |pixel| {
        format!("technique {{ pass {{ VertexShader = asm {{\n{vertex}\n}}; PixelShader = asm {{\n{pixel}\n}}; }} }}")
    };
    let examples =
        [include_str!("../../../tools/asm/examples/sprite.fxa"), include_str!("../../../tools/asm/examples/lit.fxa")];
    let sources = pixels.map(effect).into_iter().chain(examples.map(String::from));
    sources.map(|source| fnavk_asm::effect(&source).unwrap()).collect()
}

impl Game {
    fn new_texture(&mut self, input: &mut Input, kinds: usize, is_target: u8) -> Texture {
        let (kind, levels) = (input.below(kinds), 1 + input.up_to(2).min(99));
        let format = if input.flag() == 0 { 0 } else { input.up_to(26) };
        let [w, h, d] = [(); 3].map(|()| input.up_to(20).saturating_add(4));
        let (raw, size) = match kind {
            0 => (call!(self, FNA3D_CreateTexture2D, format, w, h, levels, is_target), [w, h, 1]),
            1 => (call!(self, FNA3D_CreateTextureCube, format, w, levels, is_target), [w, w, 1]),
            _ => (call!(self, FNA3D_CreateTexture3D, format, w, h, d, levels), [w, h, d]),
        };
        let texture = Texture { raw, kind, format, size, levels };
        self.made.textures.push(texture);
        texture
    }

    pub(super) fn create_texture(&mut self, input: &mut Input) {
        let texture = self.new_texture(input, 3, 0);
        call!(self, FNA3D_SetTextureName, texture.raw, c"%s \xff".as_ptr());
    }

    pub(super) fn create_target(&mut self, input: &mut Input) {
        let Texture { raw, kind, format, size: [w, h, _], .. } = self.new_texture(input, 2, 1);
        let samples = input.one_of(&[0, 0, 1, 4]);
        let mut binding = FNA3D_RenderTargetBinding { r#type: kind as u8, texture: raw, ..Default::default() };
        if samples > 0 {
            let (w, format, samples) = (input.mostly(w), input.mostly(format), input.mostly(samples));
            binding.color_buffer = call!(self, FNA3D_GenColorRenderbuffer, w, h, format, samples, raw);
        }
        let depth = call!(self, FNA3D_GenDepthStencilRenderbuffer, input.mostly(w), h, input.up_to(3), samples);
        self.made.targets.push(Target { binding, depth });
    }

    pub(super) fn create_buffer(&mut self, input: &mut Input) {
        let (kind, usual) = (input.below(2), input.one_of(&[6, 96, 1000, 4096, 200_000]));
        let (dynamic, usage, size) = (input.flag(), input.up_to(1), input.mostly(usual));
        let create = [FNA3D_GenVertexBuffer, FNA3D_GenIndexBuffer][kind];
        self.made.buffers[kind].push((create(self.device, dynamic, usage, size), size));
    }

    pub(super) fn load_effect(&mut self, index: usize) -> *mut FNA3D_Effect {
        let (code, mut effect) = (&mut self.effect_code[index], null_mut());
        call!(self, FNA3D_CreateEffect, code.as_mut_ptr(), code.len() as u32, &mut effect, &mut null_mut());
        effect
    }

    pub(super) fn clone_effect(&mut self, source: *mut FNA3D_Effect) -> *mut FNA3D_Effect {
        let mut clone = null_mut();
        call!(self, FNA3D_CloneEffect, source, &mut clone, &mut null_mut());
        self.made.effects.push(clone);
        clone
    }

    pub(super) fn create_effect(&mut self, input: &mut Input) {
        match input.below(4) {
            0 => _ = self.clone_effect(input.recent(&self.made.effects)),
            _ => {
                let effect = self.load_effect(input.below(self.effect_code.len()));
                self.made.effects.push(effect);
            }
        }
    }

    pub(super) fn dispose(&mut self, input: &mut Input) {
        let made = &self.made;
        match input.below(8) {
            0 => call!(self, FNA3D_AddDisposeTexture, input.recent(&made.textures).raw),
            1 => call!(self, FNA3D_AddDisposeRenderbuffer, input.recent(&made.targets).binding.color_buffer),
            2 => call!(self, FNA3D_AddDisposeRenderbuffer, input.recent(&made.targets).depth),
            3 => call!(self, FNA3D_AddDisposeVertexBuffer, input.recent(&made.buffers[0]).0),
            4 => call!(self, FNA3D_AddDisposeIndexBuffer, input.recent(&made.buffers[1]).0),
            5 => call!(self, FNA3D_AddDisposeEffect, input.recent(&made.effects)),
            6 => call!(self, FNA3D_AddDisposeQuery, input.recent(&made.queries)),
            _ => call!(self, FNA3D_AddDisposeTexture, input.recent(&made.effects).cast()),
        }
    }

    pub(super) fn dispose_everything(&mut self) {
        let made = std::mem::take(&mut self.made);
        made.textures.iter().for_each(|texture| call!(self, FNA3D_AddDisposeTexture, texture.raw));
        let renderbuffers = made.targets.iter().flat_map(|target| [target.binding.color_buffer, target.depth]);
        renderbuffers.for_each(|buffer| call!(self, FNA3D_AddDisposeRenderbuffer, buffer));
        made.buffers[0].iter().for_each(|buffer| call!(self, FNA3D_AddDisposeVertexBuffer, buffer.0));
        made.buffers[1].iter().for_each(|buffer| call!(self, FNA3D_AddDisposeIndexBuffer, buffer.0));
        made.effects.iter().for_each(|&effect| call!(self, FNA3D_AddDisposeEffect, effect));
        made.queries.iter().for_each(|&query| call!(self, FNA3D_AddDisposeQuery, query));
    }

    pub(super) fn transfer_texels(&mut self, input: &mut Input) {
        let Texture { raw, kind, size, levels, .. } = input.recent(&self.made.textures);
        let (level, face) = (input.up_to(levels.saturating_sub(1)), input.up_to(5));
        let [(x, w), (y, h), (z, d)] = size.map(|side| input.span((side >> level.clamp(0, 31)).max(1)));
        let (written, read, length) = (self.written(input), self.read.as_mut_ptr().cast(), input.mostly(LENGTH));
        let length = length.min(LENGTH);
        match (input.below(8), input.mostly(kind as i32)) {
            (0, _) => {
                let [u, v] = [(); 2].map(|()| input.recent(&self.made.textures).raw);
                call!(self, FNA3D_SetTextureDataYUV, raw, u, v, w, h, w / 2, h / 2, written, length);
            }
            (1, 0) => call!(self, FNA3D_GetTextureData2D, raw, x, y, w, h, level, read, length),
            (1, 1) => call!(self, FNA3D_GetTextureDataCube, raw, x, y, w, h, face, level, read, length),
            (1, _) => call!(self, FNA3D_GetTextureData3D, raw, x, y, z, w, h, d, level, read, length),
            (_, 0) => call!(self, FNA3D_SetTextureData2D, raw, x, y, w, h, level, written, length),
            (_, 1) => call!(self, FNA3D_SetTextureDataCube, raw, x, y, w, h, face, level, written, length),
            (_, _) => call!(self, FNA3D_SetTextureData3D, raw, x, y, z, w, h, d, level, written, length),
        }
    }

    pub(super) fn transfer_buffer(&mut self, input: &mut Input) {
        let kind = input.below(2);
        let (raw, size) = input.recent(&self.made.buffers[kind]);
        let (start, length) = input.span(size);
        let start = start.saturating_mul(if size > 100_000 && input.flag() == 1 { 512 } else { 1 });
        let (element, stride) = input.one_of(&[(1, 1), (4, 0), (16, 16), (4, 12), (3, 7)]);
        let (count, element, stride) = (length / stride.max(element), input.mostly(element), input.mostly(stride));
        // Elements with gaps are copied one by one, and validation compares every pair: 28,000 take it over a minute.
        let count = if stride > element && (200..=size).contains(&count) { 200 } else { count };
        // A call is refused before it reads more than its buffer holds.
        let (written, read, options) = (self.written(input), self.read.as_mut_ptr().cast(), input.up_to(2));
        match (input.below(8), kind) {
            (0, 0) => call!(self, FNA3D_GetVertexBufferData, raw, start, read, count, element, stride),
            (0, _) => call!(self, FNA3D_GetIndexBufferData, raw, start, read, length),
            (_, 0) => call!(self, FNA3D_SetVertexBufferData, raw, start, written, count, element, stride, options),
            (_, _) => call!(self, FNA3D_SetIndexBufferData, raw, start, written, length, options),
        }
    }
}
