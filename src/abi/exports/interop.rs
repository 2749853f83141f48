//! Sharing Vulkan objects with a host that draws for itself.

use fnavk_macros::forward;

use crate::abi::arguments::{pointer, read, write};
use crate::abi::devices::call;
use crate::fault::{Result, refuse};
use crate::ffi::*;

fn check_version(version: u32) -> Result {
    if version != FNA3D_SYSRENDERER_VERSION_EXT {
        refuse!("version is {version}, not {FNA3D_SYSRENDERER_VERSION_EXT}");
    }
    Ok(())
}

/// Gives the device's Vulkan handles. Set `version` first. The family's first queue is ours, and is used from our own
/// thread: submit to it only between a read-back and the next call.
#[forward]
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn FNA3D_GetSysRendererEXT(
    device: *mut FNA3D_Device,
    sysrenderer: *mut FNA3D_SysRendererEXT,
) {
    crate::abi::boundary::guard("FNA3D_GetSysRendererEXT", || {
        // SAFETY: `sysrenderer` is null or points to a structure whose first field is the version.
        check_version(unsafe { read(sysrenderer.cast(), "sysrenderer") }?)?;
        let address = |raw: u64| std::ptr::with_exposed_provenance_mut(raw as usize);
        let renderer = crate::abi::devices::with_device(device, |device| {
            let raw = device.raw_handles();
            Ok(FNA3D_SysRendererEXT {
                renderer_type: FNA3D_RENDERER_TYPE_VULKAN_EXT,
                instance: address(raw.instance),
                physical_device: address(raw.physical_device),
                logical_device: address(raw.device),
                queue_family_index: raw.queue_family,
                ..Default::default()
            })
        });
        // SAFETY: `sysrenderer` is null or points to a structure of the version that has been checked.
        unsafe { write(sysrenderer, "sysrenderer", renderer.as_ref().copied().unwrap_or_default()) }
            .and(renderer.map(drop))
    })
}

/// Wraps a 2D image and view of the host's for sampling. The host keeps the image in the layout
/// `SHADER_READ_ONLY_OPTIMAL`, and may destroy both once `FNA3D_AddDisposeTexture` has returned.
#[forward]
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn FNA3D_CreateSysTextureEXT(
    device: *mut FNA3D_Device,
    systexture: *mut FNA3D_SysTextureEXT,
) -> *mut FNA3D_Texture {
    call("FNA3D_CreateSysTextureEXT", device, |device| {
        // SAFETY: `systexture` is null or points to a texture description.
        let FNA3D_SysTextureEXT { version, renderer_type, image, view, .. } =
            unsafe { read(systexture, "systexture") }?;
        check_version(version)?;
        if renderer_type != FNA3D_RENDERER_TYPE_VULKAN_EXT {
            refuse!("rendererType is {renderer_type}, not {FNA3D_RENDERER_TYPE_VULKAN_EXT} for Vulkan");
        }
        if image == 0 || view == 0 {
            refuse!("the image or the view of systexture is null");
        }
        Ok(pointer(device.wrap_texture(image, view)))
    })
}
