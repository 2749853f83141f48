//! Turns the device's checked states back into the calls that set them.

use super::script::sample_count;
use crate::device::{Presentation, Settings};
use crate::ffi::*;
use crate::trace::{Call, Texture};
use crate::xna::*;

pub fn parameters(presentation: Presentation) -> FNA3D_PresentationParameters {
    FNA3D_PresentationParameters {
        back_buffer_width: presentation.size[0] as i32,
        back_buffer_height: presentation.size[1] as i32,
        back_buffer_format: presentation.format as i32,
        multi_sample_count: sample_count(presentation.samples),
        depth_stencil_format: presentation.depth as i32,
        presentation_interval: presentation.interval as i32,
        // fnavk always keeps the backbuffer's contents, and FNA3D must be asked to.
        render_target_usage: FNA3D_RENDERTARGETUSAGE_PRESERVECONTENTS,
        ..Default::default()
    }
}

/// Sets all but the samplers.
pub fn calls(settings: &Settings) -> [Call<'static>; 5] {
    let Settings { viewport: Viewport { area, min_depth, max_depth }, scissor, rasterizer, .. } = *settings;
    let viewport = FNA3D_Viewport { x: area.x, y: area.y, w: area.w, h: area.h, min_depth, max_depth };
    let state = FNA3D_RasterizerState {
        fill_mode: rasterizer.fill as i32,
        cull_mode: rasterizer.cull as i32,
        depth_bias: rasterizer.depth_bias,
        slope_scale_depth_bias: rasterizer.slope_bias,
        scissor_test_enable: rasterizer.scissor_test.into(),
        multi_sample_anti_alias: rasterizer.multisample.into(),
    };
    [
        Call::SetViewport { viewport },
        Call::SetScissorRect { scissor: FNA3D_Rect { x: scissor.x, y: scissor.y, w: scissor.w, h: scissor.h } },
        Call::ApplyRasterizerState { state },
        blend(settings.blend, settings.blend_factor, settings.sample_mask),
        depth_stencil(settings.depth, settings.stencil, settings.stencil_reference),
    ]
}

pub fn blend(BlendState { color, alpha, write_masks }: BlendState, factor: [u8; 4], samples: i32) -> Call<'static> {
    let ([r, g, b, a], masks) = (factor, write_masks.map(|mask| mask.bits().into()));
    let state = FNA3D_BlendState {
        color_source_blend: color.source as i32,
        color_destination_blend: color.destination as i32,
        color_blend_function: color.function as i32,
        alpha_source_blend: alpha.source as i32,
        alpha_destination_blend: alpha.destination as i32,
        alpha_blend_function: alpha.function as i32,
        color_write_enable: masks[0],
        color_write_enable1: masks[1],
        color_write_enable2: masks[2],
        color_write_enable3: masks[3],
        blend_factor: FNA3D_Color { r, g, b, a },
        multi_sample_mask: samples,
    };
    Call::SetBlendState { state }
}

pub fn depth_stencil(depth: DepthState, stencil: StencilState, reference: i32) -> Call<'static> {
    let (front, back) = (stencil.clockwise, stencil.counter_clockwise);
    let state = FNA3D_DepthStencilState {
        depth_buffer_enable: depth.test.into(),
        depth_buffer_write_enable: depth.write.into(),
        depth_buffer_function: depth.function as i32,
        stencil_enable: stencil.test.into(),
        stencil_mask: stencil.read_mask.into(),
        stencil_write_mask: stencil.write_mask.into(),
        two_sided_stencil_mode: (front != back).into(),
        stencil_fail: front.fail as i32,
        stencil_depth_buffer_fail: front.depth_fail as i32,
        stencil_pass: front.pass as i32,
        stencil_function: front.function as i32,
        ccw_stencil_fail: back.fail as i32,
        ccw_stencil_depth_buffer_fail: back.depth_fail as i32,
        ccw_stencil_pass: back.pass as i32,
        ccw_stencil_function: back.function as i32,
        reference_stencil: reference,
    };
    Call::SetDepthStencilState { state }
}

/// The vertex samplers' slots follow the pixel samplers'.
pub fn sampler(slot: usize, texture: Texture, state: SamplerState) -> Call<'static> {
    let sampler = FNA3D_SamplerState {
        filter: state.filter as i32,
        address_u: state.address[0] as i32,
        address_v: state.address[1] as i32,
        address_w: state.address[2] as i32,
        mip_map_level_of_detail_bias: f32::from(state.lod_bias) * SamplerState::BIAS_STEP,
        max_anisotropy: state.max_anisotropy.into(),
        max_mip_level: state.max_mip_level.into(),
    };
    match slot.checked_sub(PIXEL_SAMPLERS) {
        Some(index) => Call::VerifyVertexSampler { index: index as i32, texture, sampler },
        None => Call::VerifySampler { index: slot as i32, texture, sampler },
    }
}
