//! Sharing Vulkan objects with a host that draws for itself.

use ash::vk::Handle;

use super::arguments::{pointer, read, write};
use super::devices::call;
use super::*;
use crate::fault::{Result, refuse};

fn check_version(version: u32) -> Result {
    if version != FNA3D_SYSRENDERER_VERSION_EXT {
        refuse!("version is {version}, not {FNA3D_SYSRENDERER_VERSION_EXT}");
    }
    Ok(())
}

/// Gives the device's Vulkan handles. Set `version` first. The family's first queue is ours, and is used from our own
/// thread: submit to it only between a read-back and the next call.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn FNA3D_GetSysRendererEXT(
    device: *mut FNA3D_Device,
    sysrenderer: *mut FNA3D_SysRendererEXT,
) {
    super::boundary::guard("FNA3D_GetSysRendererEXT", || {
        // SAFETY: the host's pointer, whose first field is the version; see the module `abi`.
        check_version(unsafe { read(sysrenderer.cast(), "sysrenderer") }?)?;
        let address = |raw: u64| std::ptr::with_exposed_provenance_mut(raw as usize);
        let renderer = super::devices::with_device(device, |device| {
            let context = device.context();
            Ok(FNA3D_SysRendererEXT {
                renderer_type: FNA3D_RENDERER_TYPE_VULKAN_EXT,
                instance: address(context.instance.raw.handle().as_raw()),
                physical_device: address(context.adapter.physical.as_raw()),
                logical_device: address(context.device.handle().as_raw()),
                queue_family_index: context.adapter.queue_family,
                ..Default::default()
            })
        });
        // SAFETY: as above.
        unsafe { write(sysrenderer, "sysrenderer", renderer.as_ref().copied().unwrap_or_default()) }
            .and(renderer.map(drop))
    })
}

/// Wraps a 2D image and view of the host's for sampling. The host keeps the image in the layout
/// `SHADER_READ_ONLY_OPTIMAL`, and may destroy both once `FNA3D_AddDisposeTexture` has returned.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn FNA3D_CreateSysTextureEXT(
    device: *mut FNA3D_Device,
    systexture: *mut FNA3D_SysTextureEXT,
) -> *mut FNA3D_Texture {
    call("FNA3D_CreateSysTextureEXT", device, |device| {
        // SAFETY: the host's pointer; see the module `abi`.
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
