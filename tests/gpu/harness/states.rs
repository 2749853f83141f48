//! Common states, to be varied with `..`, and their setters.

use super::*;

pub const OPAQUE: FNA3D_BlendState = blending(Blend::One, Blend::Zero);
pub const ADDITIVE: FNA3D_BlendState = blending(Blend::One, Blend::One);

pub const fn blending(source: Blend, destination: Blend) -> FNA3D_BlendState {
    FNA3D_BlendState {
        color_source_blend: source as i32,
        color_destination_blend: destination as i32,
        color_blend_function: BlendFunction::Add as i32,
        alpha_source_blend: source as i32,
        alpha_destination_blend: destination as i32,
        alpha_blend_function: BlendFunction::Add as i32,
        color_write_enable: 15,
        color_write_enable1: 15,
        color_write_enable2: 15,
        color_write_enable3: 15,
        blend_factor: FNA3D_Color { r: 255, g: 255, b: 255, a: 255 },
        multi_sample_mask: -1,
    }
}

pub const NO_DEPTH: FNA3D_DepthStencilState = FNA3D_DepthStencilState {
    depth_buffer_enable: 0,
    depth_buffer_write_enable: 0,
    depth_buffer_function: CompareFunction::LessEqual as i32,
    stencil_enable: 0,
    stencil_mask: -1,
    stencil_write_mask: -1,
    two_sided_stencil_mode: 0,
    stencil_fail: StencilOperation::Keep as i32,
    stencil_depth_buffer_fail: StencilOperation::Keep as i32,
    stencil_pass: StencilOperation::Keep as i32,
    stencil_function: CompareFunction::Always as i32,
    ccw_stencil_fail: StencilOperation::Keep as i32,
    ccw_stencil_depth_buffer_fail: StencilOperation::Keep as i32,
    ccw_stencil_pass: StencilOperation::Keep as i32,
    ccw_stencil_function: CompareFunction::Always as i32,
    reference_stencil: 0,
};

/// Tests and writes depth, as XNA's default does.
pub const DEPTH: FNA3D_DepthStencilState = depth_test(CompareFunction::LessEqual);

pub const fn depth_test(function: CompareFunction) -> FNA3D_DepthStencilState {
    FNA3D_DepthStencilState {
        depth_buffer_enable: 1,
        depth_buffer_write_enable: 1,
        depth_buffer_function: function as i32,
        ..NO_DEPTH
    }
}

pub const fn stencil_test(
    function: CompareFunction,
    pass: StencilOperation,
    reference: i32,
) -> FNA3D_DepthStencilState {
    FNA3D_DepthStencilState {
        stencil_enable: 1,
        stencil_function: function as i32,
        stencil_pass: pass as i32,
        reference_stencil: reference,
        ..NO_DEPTH
    }
}

/// Culls nothing.
pub const SOLID: FNA3D_RasterizerState = FNA3D_RasterizerState {
    fill_mode: FillMode::Solid as i32,
    cull_mode: CullMode::None as i32,
    depth_bias: 0.0,
    slope_scale_depth_bias: 0.0,
    scissor_test_enable: 0,
    multi_sample_anti_alias: 1,
};
pub const SCISSORED: FNA3D_RasterizerState = FNA3D_RasterizerState { scissor_test_enable: 1, ..SOLID };

pub const POINT: FNA3D_SamplerState = sampling(TextureFilter::Point, AddressMode::Clamp);
pub const LINEAR: FNA3D_SamplerState = sampling(TextureFilter::Linear, AddressMode::Clamp);

pub const fn sampling(filter: TextureFilter, address: AddressMode) -> FNA3D_SamplerState {
    FNA3D_SamplerState {
        filter: filter as i32,
        address_u: address as i32,
        address_v: address as i32,
        address_w: address as i32,
        mip_map_level_of_detail_bias: 0.0,
        max_anisotropy: 4,
        max_mip_level: 0,
    }
}

impl Gpu {
    pub fn set_blend(&self, mut state: FNA3D_BlendState) {
        call!(self, FNA3D_SetBlendState, &mut state);
    }

    pub fn set_depth_stencil(&self, mut state: FNA3D_DepthStencilState) {
        call!(self, FNA3D_SetDepthStencilState, &mut state);
    }

    pub fn set_rasterizer(&self, mut state: FNA3D_RasterizerState) {
        call!(self, FNA3D_ApplyRasterizerState, &mut state);
    }

    pub fn set_scissor(&self, mut area: Rect) {
        call!(self, FNA3D_SetScissorRect, &mut area);
    }

    /// Quads are placed in pixels from the viewport's corner.
    pub fn set_viewport(&self, area: Rect) {
        self.set_viewport_and_depth(area, [0.0, 1.0]);
    }

    pub fn set_viewport_and_depth(&self, area: Rect, [min_depth, max_depth]: [f32; 2]) {
        let Rect { x, y, w, h } = area;
        call!(self, FNA3D_SetViewport, &mut FNA3D_Viewport { x, y, w, h, min_depth, max_depth });
        *self.viewport.lock().unwrap() = area;
    }

    /// Sets the viewport and the scissor, as FNA does for each new target.
    pub fn cover(&self, area: Rect) {
        self.set_viewport(area);
        self.set_scissor(area);
    }

    pub fn set_texture(&self, slot: i32, texture: Texture, mut sampler: FNA3D_SamplerState) {
        call!(self, FNA3D_VerifySampler, slot, texture.raw, &mut sampler);
    }

    pub fn set_vertex_texture(&self, slot: i32, texture: Texture, mut sampler: FNA3D_SamplerState) {
        call!(self, FNA3D_VerifyVertexSampler, slot, texture.raw, &mut sampler);
    }
}
