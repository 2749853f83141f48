//! Sets state and draws.

use std::array::from_fn;
use std::ptr::null_mut;

use FNA3D::abi::*;
use FNA3D::xna::{Blend, Usage, VertexFormat};

use super::{Game, Input, SIDE, call, parameters};

fn blend_state([source, destination, function]: [i32; 3], masks: [i32; 2]) -> FNA3D_BlendState {
    FNA3D_BlendState {
        color_source_blend: source,
        color_destination_blend: destination,
        color_blend_function: function,
        alpha_source_blend: source,
        alpha_destination_blend: destination,
        color_write_enable: masks[0],
        color_write_enable1: masks[1],
        multi_sample_mask: -1,
        ..Default::default()
    }
}

fn element(offset: i32, format: i32, usage: i32, usage_index: i32) -> FNA3D_VertexElement {
    FNA3D_VertexElement { offset, vertex_element_format: format, vertex_element_usage: usage, usage_index }
}

fn binding(buffer: *mut FNA3D_Buffer, stride: i32, elements: &mut [FNA3D_VertexElement]) -> FNA3D_VertexBufferBinding {
    let (element_count, elements) = (elements.len() as i32, elements.as_mut_ptr());
    let vertex_declaration = FNA3D_VertexDeclaration { vertex_stride: stride, element_count, elements };
    FNA3D_VertexBufferBinding { vertex_buffer: buffer, vertex_declaration, ..Default::default() }
}

impl Game {
    /// Fills the backbuffer with green, and leaves what a sequence needs to draw at once.
    pub(super) fn draw_known_frame(&mut self) {
        call!(self, FNA3D_ResetBackbuffer, &mut parameters());
        call!(self, FNA3D_SetRenderTargets, null_mut(), 0, null_mut(), 0, 0);
        call!(self, FNA3D_SetViewport, &mut FNA3D_Viewport { w: SIDE, h: SIDE, max_depth: 1.0, ..Default::default() });
        call!(self, FNA3D_SetBlendState, &mut blend_state([Blend::One as i32, Blend::Zero as i32, 0], [15; 2]));
        call!(self, FNA3D_SetDepthStencilState, &mut Default::default());
        call!(self, FNA3D_ApplyRasterizerState, &mut Default::default());
        call!(self, FNA3D_Clear, 1, &mut Default::default(), 0.0, 0);
        let effect = self.clone_effect(self.green);
        call!(self, FNA3D_ApplyEffect, effect, 0, &mut Default::default());

        let (vertices, indices) =
            (call!(self, FNA3D_GenVertexBuffer, 0, 0, 96), call!(self, FNA3D_GenIndexBuffer, 0, 0, 96));
        let mut corners = [-1f32, -1.0, 3.0, -1.0, -1.0, 3.0];
        call!(self, FNA3D_SetVertexBufferData, vertices, 0, corners.as_mut_ptr().cast(), 3, 8, 8, 0);
        let mut elements = [element(0, VertexFormat::Vector2 as i32, Usage::Position as i32, 0)];
        call!(self, FNA3D_ApplyVertexBufferBindings, &mut binding(vertices, 8, &mut elements), 1, 1, 0);
        call!(self, FNA3D_DrawPrimitives, 0, 0, 1);
        self.made.buffers[0].push((vertices, 96));
        self.made.buffers[1].push((indices, 96));
        self.made.queries.push(call!(self, FNA3D_CreateQuery));
    }

    pub(super) fn bind_targets(&mut self, input: &mut Input) {
        let targets: [_; 4] = from_fn(|_| input.recent(&self.made.targets));
        let mut bindings = targets.map(|it| FNA3D_RenderTargetBinding { height_or_face: input.up_to(5), ..it.binding });
        let (count, depth) = (input.one_of(&[0, 1, 1, 1, 2, 3]), input.one_of(&[0, 0, 0, 1]));
        match input.below(3) {
            0 => call!(self, FNA3D_ResolveTarget, &mut bindings[0]),
            _ => {
                let (count, depth) = (input.mostly(count).min(4), targets[depth].depth);
                call!(self, FNA3D_SetRenderTargets, bindings.as_mut_ptr(), count, depth, input.up_to(3), input.flag());
            }
        }
    }

    pub(super) fn clear(&mut self, input: &mut Input) {
        let mut color = FNA3D_Vec4 { x: input.float(), y: 0.5, z: 1.0, w: input.float() };
        call!(self, FNA3D_Clear, input.up_to(7), &mut color, input.float(), input.up_to(255));
    }

    pub(super) fn bind_streams(&mut self, input: &mut Input) {
        let usages = [Usage::Position, Usage::TextureCoordinate, Usage::Color].map(|usage| usage as i32);
        let mut elements: [[_; 2]; 2] = from_fn(|_| {
            from_fn(|_| {
                let (offset, usage) = (input.one_of(&[0, 4, 16]), input.one_of(&usages));
                element(input.mostly(offset), input.up_to(11), input.mostly(usage), input.mostly(0))
            })
        });
        let mut bindings = elements.each_mut().map(|elements| {
            let (stride, frequency) = (input.one_of(&[8, 16, 32]), input.one_of(&[0, 0, 0, 1, 2]));
            FNA3D_VertexBufferBinding {
                vertex_offset: input.up_to(2),
                instance_frequency: input.mostly(frequency),
                ..binding(input.recent(&self.made.buffers[0]).0, input.mostly(stride), elements)
            }
        });
        let count = input.one_of(&[1, 1, 2]);
        let count = input.mostly(count).min(2);
        self.made.has_endless_streams |=
            count == 0 || bindings[0].instance_frequency != 0 || bindings[0].vertex_declaration.vertex_stride == 0;
        call!(self, FNA3D_ApplyVertexBufferBindings, bindings.as_mut_ptr(), count, input.flag(), input.up_to(2));
    }

    pub(super) fn apply_effect(&mut self, input: &mut Input) {
        let (effect, changes) = (input.recent(&self.made.effects), &mut Default::default());
        match input.below(8) {
            0 => call!(self, FNA3D_BeginPassRestore, effect, changes),
            1 => call!(self, FNA3D_EndPassRestore, effect),
            2 => call!(self, FNA3D_SetEffectTechnique, effect, effect.cast()),
            _ => call!(self, FNA3D_ApplyEffect, effect, input.mostly(0) as u32, changes),
        }
    }

    pub(super) fn bind_texture(&mut self, input: &mut Input) {
        let mut sampler = FNA3D_SamplerState {
            filter: input.up_to(8),
            address_u: input.up_to(2),
            mip_map_level_of_detail_bias: if input.flag() == 0 { 0.0 } else { input.float() },
            max_anisotropy: input.mostly(4),
            max_mip_level: input.mostly(0),
            ..Default::default()
        };
        let (slot, texture) = (input.up_to(2), input.recent(&self.made.textures).raw);
        match input.below(8) {
            0 => call!(self, FNA3D_VerifyVertexSampler, slot, texture, &mut sampler),
            _ => call!(self, FNA3D_VerifySampler, slot, texture, &mut sampler),
        }
    }

    pub(super) fn set_state(&mut self, input: &mut Input) {
        match input.below(8) {
            0 => {
                let ((x, w), (y, h)) = (input.span(SIDE), input.span(SIDE));
                let (min_depth, max_depth) = (input.float(), input.float());
                call!(self, FNA3D_SetViewport, &mut FNA3D_Viewport { x, y, w, h, min_depth, max_depth });
            }
            1 => {
                let ((x, w), (y, h)) = (input.span(SIDE), input.span(SIDE));
                call!(self, FNA3D_SetScissorRect, &mut FNA3D_Rect { x, y, w, h });
            }
            2 => {
                let (equation, masks) = ([12, 12, 4].map(|most| input.up_to(most)), from_fn(|_| input.up_to(15)));
                call!(self, FNA3D_SetBlendState, &mut blend_state(equation, masks));
            }
            3 => {
                let mut state = FNA3D_DepthStencilState {
                    depth_buffer_enable: input.flag(),
                    depth_buffer_write_enable: input.flag(),
                    depth_buffer_function: input.up_to(7),
                    stencil_enable: input.flag(),
                    stencil_write_mask: input.mostly(255),
                    two_sided_stencil_mode: input.flag(),
                    stencil_pass: input.up_to(7),
                    ..Default::default()
                };
                call!(self, FNA3D_SetDepthStencilState, &mut state);
            }
            4 => {
                let mut state = FNA3D_RasterizerState {
                    fill_mode: input.up_to(1),
                    cull_mode: input.up_to(2),
                    depth_bias: input.float(),
                    slope_scale_depth_bias: input.float(),
                    scissor_test_enable: input.flag(),
                    multi_sample_anti_alias: input.flag(),
                };
                call!(self, FNA3D_ApplyRasterizerState, &mut state);
            }
            5 => call!(self, FNA3D_SetMultiSampleMask, input.mostly(-1)),
            6 => call!(self, FNA3D_SetReferenceStencil, input.up_to(255)),
            _ => call!(self, FNA3D_SetStringMarker, c"%n".as_ptr()),
        }
    }

    pub(super) fn draw(&mut self, input: &mut Input) {
        let primitive = if input.below(4) == 0 { input.up_to(4) } else { 0 };
        let (first, count, base) = (input.up_to(3), input.up_to(4), input.up_to(2));
        let (indices, size) = (input.recent(&self.made.buffers[1]).0, input.up_to(1));
        match input.below(3) {
            0 if self.made.has_endless_streams => call!(self, FNA3D_DrawPrimitives, primitive, first, count.min(99)),
            0 => call!(self, FNA3D_DrawPrimitives, primitive, first, count),
            1 => call!(self, FNA3D_DrawIndexedPrimitives, primitive, base, 0, 0, first, count, indices, size),
            _ => {
                let instances = input.up_to(5).min(99);
                call!(
                    self,
                    FNA3D_DrawInstancedPrimitives,
                    primitive,
                    base,
                    0,
                    0,
                    first,
                    count,
                    instances,
                    indices,
                    size
                );
            }
        }
    }
}
