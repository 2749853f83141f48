//! Render targets and renderbuffers.

use fnavk_macros::forward;

use crate::abi::arguments::{array, enum_value, handle, non_negative, pointer, read, side, within};
use crate::abi::devices::call;
use crate::abi::tracing;
use crate::abi::tracing::traced;
use crate::device::{Device, TargetBinding};
use crate::fault::Result;
use crate::ffi::*;
use crate::xna::{CubeMapFace, DepthFormat, MAX_TARGETS, TextureKind};

/// The sizes and counts in a binding repeat what its texture and renderbuffer know, and are not read.
fn target_binding(raw: &FNA3D_RenderTargetBinding) -> Result<TargetBinding> {
    let (kind, layer) =
        match within(raw.r#type.into(), "a target's type", 0..=FNA3D_RENDERTARGET_TYPE_CUBE.into())? as u8 {
            FNA3D_RENDERTARGET_TYPE_2D => (TextureKind::Flat, 0),
            _ => (TextureKind::Cube, enum_value::<CubeMapFace>(raw.height_or_face, "a target's face")? as u32),
        };
    Ok(TargetBinding { texture: handle(raw.texture), renderbuffer: handle(raw.color_buffer), kind, layer })
}

/// Binds up to four targets, or with none the backbuffer. Targets always keep their contents until they are cleared.
/// After a refusal, clears and draws go nowhere until the next call that is accepted.
#[forward]
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn FNA3D_SetRenderTargets(
    device: *mut FNA3D_Device,
    render_targets: *mut FNA3D_RenderTargetBinding,
    num_render_targets: i32,
    depth_stencil_buffer: *mut FNA3D_Renderbuffer,
    depth_format: FNA3D_DepthFormat,
    preserve_target_contents: u8,
) {
    let export = traced!(
        device,
        SetRenderTargets {
            targets: tracing::targets(render_targets, num_render_targets),
            depth_buffer: depth_stencil_buffer,
            depth_format,
            preserve: preserve_target_contents
        }
    );
    let bind = |device: &mut Device| {
        let count = within(num_render_targets, "numRenderTargets", 0..=MAX_TARGETS as u32)? as usize;
        enum_value::<DepthFormat>(depth_format, "depthFormat")?;
        let mut bindings = [TargetBinding::default(); MAX_TARGETS];
        // SAFETY: `render_targets` is null or points to `num_render_targets` bindings.
        for (binding, raw) in bindings.iter_mut().zip(unsafe { array(render_targets, count, "renderTargets") }?) {
            *binding = target_binding(raw)?;
        }
        device.set_targets(&bindings[..count], handle(depth_stencil_buffer))
    };
    call(export, device, |device| bind(device).inspect_err(|_| device.unbind_targets()))
}

/// Resolves a target's samples into its texture and rebuilds its mips. Call it after binding the next targets.
#[forward]
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn FNA3D_ResolveTarget(device: *mut FNA3D_Device, target: *mut FNA3D_RenderTargetBinding) {
    let export = traced!(device, ResolveTarget { target });
    call(export, device, |device| {
        // SAFETY: `target` is null or points to a binding.
        device.resolve_target(&target_binding(&unsafe { read(target, "target") }?)?)
    })
}

/// Makes the samples of a multisampled target. A count that the device lacks becomes the next one up, else its highest.
#[forward]
#[unsafe(no_mangle)]
pub extern "C-unwind" fn FNA3D_GenColorRenderbuffer(
    device: *mut FNA3D_Device,
    width: i32,
    height: i32,
    format: FNA3D_SurfaceFormat,
    multi_sample_count: i32,
    texture: *mut FNA3D_Texture,
) -> *mut FNA3D_Renderbuffer {
    let export = traced!(device, GenColorRenderbuffer { width, height, format, multi_sample_count, texture });
    call(export, device, |device| {
        let (size, samples) =
            ([side(width, "width")?, side(height, "height")?], non_negative(multi_sample_count, "multiSampleCount")?);
        device.create_color_renderbuffer(size, enum_value(format, "format")?, samples, handle(texture)).map(pointer)
    })
}

#[forward]
#[unsafe(no_mangle)]
pub extern "C-unwind" fn FNA3D_GenDepthStencilRenderbuffer(
    device: *mut FNA3D_Device,
    width: i32,
    height: i32,
    format: FNA3D_DepthFormat,
    multi_sample_count: i32,
) -> *mut FNA3D_Renderbuffer {
    let export = traced!(device, GenDepthStencilRenderbuffer { width, height, format, multi_sample_count });
    call(export, device, |device| {
        let (size, samples) =
            ([side(width, "width")?, side(height, "height")?], non_negative(multi_sample_count, "multiSampleCount")?);
        device.create_depth_renderbuffer(size, enum_value(format, "format")?, samples).map(pointer)
    })
}

#[forward]
#[unsafe(no_mangle)]
pub extern "C-unwind" fn FNA3D_AddDisposeRenderbuffer(
    device: *mut FNA3D_Device,
    renderbuffer: *mut FNA3D_Renderbuffer,
) {
    let export = traced!(device, AddDisposeRenderbuffer { renderbuffer });
    call(export, device, |device| device.dispose_renderbuffer(handle(renderbuffer)))
}
