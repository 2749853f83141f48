//! Render and sampler states. Each draw keeps the state of its own moment.

use fnavk_macros::forward;

use crate::abi::arguments::{borrow, enum_value, handle, is_not, read, within, write_output};
use crate::abi::boundary::guard;
use crate::abi::devices::{call, with_device, with_host};
use crate::abi::tracing::traced;
use crate::abi::{repeats, tracing};
use crate::fallback;
use crate::fault::Result;
use crate::ffi::*;
use crate::xna::*;

#[forward]
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn FNA3D_SetViewport(device: *mut FNA3D_Device, viewport: *mut FNA3D_Viewport) {
    let export = traced!(device, SetViewport { viewport });
    call(export, device, |device| {
        // SAFETY: `viewport` is null or points to a viewport.
        let FNA3D_Viewport { x, y, w, h, min_depth, max_depth } = unsafe { read(viewport, "viewport") }?;
        device.set_viewport(Viewport { area: Rect { x, y, w, h }, min_depth, max_depth })
    })
}

/// The rectangle is cut to the target at each draw. With no area, it hides everything.
#[forward]
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn FNA3D_SetScissorRect(device: *mut FNA3D_Device, scissor: *mut FNA3D_Rect) {
    let export = traced!(device, SetScissorRect { scissor });
    call(export, device, |device| {
        // SAFETY: `scissor` is null or points to a rectangle.
        let FNA3D_Rect { x, y, w, h } = unsafe { read(scissor, "scissor") }?;
        device.set_scissor(Rect { x, y, w, h })
    })
}

#[forward]
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn FNA3D_GetBlendFactor(device: *mut FNA3D_Device, blend_factor: *mut FNA3D_Color) {
    let factor =
        || with_device(device, |device| Ok(device.blend_factor())).map(|[r, g, b, a]| FNA3D_Color { r, g, b, a });
    // SAFETY: `blend_factor` is null or points to room for the result.
    guard("FNA3D_GetBlendFactor", || unsafe { write_output(blend_factor, "blendFactor", factor) })
}

#[forward]
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn FNA3D_SetBlendFactor(device: *mut FNA3D_Device, blend_factor: *mut FNA3D_Color) {
    let export = traced!(device, SetBlendFactor { blend_factor });
    call(export, device, |device| {
        // SAFETY: `blend_factor` is null or points to a colour.
        unsafe { read(blend_factor, "blendFactor") }
            .map(|FNA3D_Color { r, g, b, a }| device.set_blend_factor([r, g, b, a]))
    })
}

#[forward]
#[unsafe(no_mangle)]
pub extern "C-unwind" fn FNA3D_GetMultiSampleMask(device: *mut FNA3D_Device) -> i32 {
    call("FNA3D_GetMultiSampleMask", device, |device| Ok(device.sample_mask()))
}

#[forward]
#[unsafe(no_mangle)]
pub extern "C-unwind" fn FNA3D_SetMultiSampleMask(device: *mut FNA3D_Device, mask: i32) {
    let export = traced!(device, SetMultiSampleMask { mask });
    call(export, device, |device| {
        device.set_sample_mask(mask);
        Ok(())
    })
}

#[forward]
#[unsafe(no_mangle)]
pub extern "C-unwind" fn FNA3D_GetReferenceStencil(device: *mut FNA3D_Device) -> i32 {
    call("FNA3D_GetReferenceStencil", device, |device| Ok(device.stencil_reference()))
}

#[forward]
#[unsafe(no_mangle)]
pub extern "C-unwind" fn FNA3D_SetReferenceStencil(device: *mut FNA3D_Device, reference: i32) {
    let export = traced!(device, SetReferenceStencil { reference });
    call(export, device, |device| {
        device.set_stencil_reference(reference);
        Ok(())
    })
}

unsafe fn set_blend_state(name: &'static str, device: *mut FNA3D_Device, state: *mut FNA3D_BlendState) {
    call(traced!(name, device, SetBlendState { state }), device, |device| {
        // SAFETY: `state` is null or points to a blend state.
        let raw = unsafe { borrow(state, "blendState") }?;
        let mask = |raw, name| within(raw, name, 0..=15).map(|mask| ColorWriteChannels::from_bits_retain(mask as u8));
        device.set_blend(BlendState {
            color: BlendEquation {
                source: enum_value(raw.color_source_blend, "colorSourceBlend")?,
                destination: enum_value(raw.color_destination_blend, "colorDestinationBlend")?,
                function: enum_value(raw.color_blend_function, "colorBlendFunction")?,
            },
            alpha: BlendEquation {
                source: enum_value(raw.alpha_source_blend, "alphaSourceBlend")?,
                destination: enum_value(raw.alpha_destination_blend, "alphaDestinationBlend")?,
                function: enum_value(raw.alpha_blend_function, "alphaBlendFunction")?,
            },
            write_masks: [
                mask(raw.color_write_enable, "colorWriteEnable")?,
                mask(raw.color_write_enable1, "colorWriteEnable1")?,
                mask(raw.color_write_enable2, "colorWriteEnable2")?,
                mask(raw.color_write_enable3, "colorWriteEnable3")?,
            ],
        });
        let FNA3D_Color { r, g, b, a } = raw.blend_factor;
        device.set_blend_factor([r, g, b, a]);
        device.set_sample_mask(raw.multi_sample_mask);
        Ok(())
    })
}

/// Sets the blend factor and the multisample mask too.
#[forward]
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn FNA3D_SetBlendState(device: *mut FNA3D_Device, blend_state: *mut FNA3D_BlendState) {
    // SAFETY: `blend_state` is null or points to a blend state.
    unsafe { set_blend_state("FNA3D_SetBlendState", device, blend_state) }
}

/// The same as `FNA3D_SetBlendState`.
#[forward]
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn FNA3D_ApplyBlendState(device: *mut FNA3D_Device, blend_state: *mut FNA3D_BlendState) {
    if fallback::is_active() {
        // SAFETY: the arguments are the same. FNA3D has only this form.
        return unsafe { FNA3D_SetBlendState(device, blend_state) };
    }
    // SAFETY: `blend_state` is null or points to a blend state.
    unsafe { set_blend_state("FNA3D_ApplyBlendState", device, blend_state) }
}

unsafe fn set_depth_stencil_state(name: &'static str, device: *mut FNA3D_Device, state: *mut FNA3D_DepthStencilState) {
    call(traced!(name, device, SetDepthStencilState { state }), device, |device| {
        // SAFETY: `state` is null or points to a depth-stencil state.
        let raw = unsafe { borrow(state, "depthStencilState") }?;
        let depth = DepthState {
            test: raw.depth_buffer_enable != 0,
            write: raw.depth_buffer_write_enable != 0,
            function: enum_value(raw.depth_buffer_function, "depthBufferFunction")?,
        };
        let clockwise = StencilFace {
            fail: enum_value(raw.stencil_fail, "stencilFail")?,
            depth_fail: enum_value(raw.stencil_depth_buffer_fail, "stencilDepthBufferFail")?,
            pass: enum_value(raw.stencil_pass, "stencilPass")?,
            function: enum_value(raw.stencil_function, "stencilFunction")?,
        };
        let counter_clockwise = StencilFace {
            fail: enum_value(raw.ccw_stencil_fail, "ccwStencilFail")?,
            depth_fail: enum_value(raw.ccw_stencil_depth_buffer_fail, "ccwStencilDepthBufferFail")?,
            pass: enum_value(raw.ccw_stencil_pass, "ccwStencilPass")?,
            function: enum_value(raw.ccw_stencil_function, "ccwStencilFunction")?,
        };
        // States that draw alike are made equal, so that they share a pipeline.
        let stencil = match raw.stencil_enable {
            0 => StencilState::default(),
            _ => StencilState {
                test: true,
                clockwise,
                counter_clockwise: if raw.two_sided_stencil_mode != 0 { counter_clockwise } else { clockwise },
                read_mask: raw.stencil_mask as u8,
                write_mask: raw.stencil_write_mask as u8,
            },
        };
        device.set_depth_stencil(if depth.test { depth } else { DepthState::default() }, stencil);
        device.set_stencil_reference(raw.reference_stencil);
        Ok(())
    })
}

/// Sets the reference stencil too. Clockwise as displayed is the front face.
#[forward]
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn FNA3D_SetDepthStencilState(
    device: *mut FNA3D_Device,
    depth_stencil_state: *mut FNA3D_DepthStencilState,
) {
    // SAFETY: `depth_stencil_state` is null or points to a depth-stencil state.
    unsafe { set_depth_stencil_state("FNA3D_SetDepthStencilState", device, depth_stencil_state) }
}

/// The same as `FNA3D_SetDepthStencilState`.
#[forward]
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn FNA3D_ApplyDepthStencilState(
    device: *mut FNA3D_Device,
    depth_stencil_state: *mut FNA3D_DepthStencilState,
) {
    if fallback::is_active() {
        // SAFETY: the arguments are the same. FNA3D has only this form.
        return unsafe { FNA3D_SetDepthStencilState(device, depth_stencil_state) };
    }
    // SAFETY: `depth_stencil_state` is null or points to a depth-stencil state.
    unsafe { set_depth_stencil_state("FNA3D_ApplyDepthStencilState", device, depth_stencil_state) }
}

#[inline]
fn finite(value: f32, name: &'static str) -> Result<f32> {
    if !value.is_finite() {
        return Err(is_not(name, "a finite number"));
    }
    Ok(value)
}

/// `depthBias` is a fraction of the depth range, as in XNA.
#[forward]
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn FNA3D_ApplyRasterizerState(
    device: *mut FNA3D_Device,
    rasterizer_state: *mut FNA3D_RasterizerState,
) {
    // SAFETY: `rasterizer_state` is null or points to a rasterizer state.
    unsafe {
        if !repeats::rasterizer(device, rasterizer_state) {
            set_rasterizer_state(device, rasterizer_state);
        }
    }
}

#[inline(never)]
unsafe fn set_rasterizer_state(device: *mut FNA3D_Device, state: *mut FNA3D_RasterizerState) {
    guard(traced!(device, ApplyRasterizerState { state }), || {
        with_host(device, |host| {
            // SAFETY: `state` is null or points to a rasterizer state.
            let raw = unsafe { borrow(state, "rasterizerState") }?;
            host.device.set_rasterizer(RasterizerState {
                fill: enum_value(raw.fill_mode, "fillMode")?,
                cull: enum_value(raw.cull_mode, "cullMode")?,
                scissor_test: raw.scissor_test_enable != 0,
                multisample: raw.multi_sample_anti_alias != 0,
                depth_bias: finite(raw.depth_bias, "depthBias")?,
                slope_bias: finite(raw.slope_scale_depth_bias, "slopeScaleDepthBias")?,
            });
            host.repeats.rasterizer = Some(*raw);
            Ok(())
        })
    })
}

#[inline(always)]
fn sampler_state(raw: &FNA3D_SamplerState) -> Result<Sampler> {
    let filter = enum_value(raw.filter, "filter")?;
    let state = SamplerState {
        filter,
        address: [
            enum_value(raw.address_u, "addressU")?,
            enum_value(raw.address_v, "addressV")?,
            enum_value(raw.address_w, "addressW")?,
        ],
        // Direct3D 9 takes any number for these two, and uses the nearest that it has.
        max_anisotropy: if filter == TextureFilter::Anisotropic { raw.max_anisotropy.clamp(1, 16) as u8 } else { 1 },
        max_mip_level: raw.max_mip_level.clamp(0, 15) as u8,
        lod_bias: (finite(raw.mip_map_level_of_detail_bias, "mipMapLevelOfDetailBias")? / SamplerState::BIAS_STEP)
            as i16,
    };
    Ok(state.pack())
}

/// Sets one of the 16 pixel samplers. A null texture, or one of the wrong kind, samples as (0, 0, 0, 1).
#[forward]
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn FNA3D_VerifySampler(
    device: *mut FNA3D_Device,
    index: i32,
    texture: *mut FNA3D_Texture,
    sampler: *mut FNA3D_SamplerState,
) {
    // SAFETY: `sampler` is null or points to a sampler state.
    unsafe {
        if !repeats::sampler(device, index, texture, sampler) {
            set_sampler(device, index, texture, sampler);
        }
    }
}

#[inline(never)]
unsafe fn set_sampler(
    device: *mut FNA3D_Device,
    index: i32,
    texture: *mut FNA3D_Texture,
    sampler: *mut FNA3D_SamplerState,
) {
    guard(traced!(device, VerifySampler { index, texture, sampler }), || {
        with_host(device, |host| {
            let slot = within(index, "index", 0..=PIXEL_SAMPLERS as u32 - 1)? as usize;
            // SAFETY: `sampler` is null or points to a sampler state.
            let raw = unsafe { borrow(sampler, "sampler") }?;
            let state = sampler_state(raw)?;
            host.repeats.samplers[slot] = Some(*raw);
            host.device.set_sampler(slot, handle(texture), state)
        })
    })
}

/// Sets one of the 4 vertex samplers.
#[forward]
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn FNA3D_VerifyVertexSampler(
    device: *mut FNA3D_Device,
    index: i32,
    texture: *mut FNA3D_Texture,
    sampler: *mut FNA3D_SamplerState,
) {
    let export = traced!(device, VerifyVertexSampler { index, texture, sampler });
    call(export, device, |device| {
        let slot = PIXEL_SAMPLERS + within(index, "index", 0..=VERTEX_SAMPLERS as u32 - 1)? as usize;
        // SAFETY: `sampler` is null or points to a sampler state.
        device.set_sampler(slot, handle(texture), sampler_state(unsafe { borrow(sampler, "sampler") }?)?)
    })
}
