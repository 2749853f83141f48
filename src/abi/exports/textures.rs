//! Textures. Texels are tightly packed, and `dataLength` may be more than they take.

use std::ffi::{c_char, c_void};

use fnavk_macros::forward;

use crate::abi::arguments::{array, bytes_mut, enum_value, handle, label, non_negative, not_null, pointer, side};
use crate::abi::boundary::{Export, guard};
use crate::abi::devices::{call, with_device};
use crate::abi::tracing;
use crate::abi::tracing::traced;
use crate::device::Device;
use crate::fault::Result;
use crate::ffi::*;
use crate::xna::{CubeMapFace, Region, TextureKind, TextureShape};

fn create(
    export: impl Export<*mut FNA3D_Texture>,
    device: *mut FNA3D_Device,
    (kind, format, is_target): (TextureKind, FNA3D_SurfaceFormat, u8),
    [width, height, depth]: [(i32, &'static str); 3],
    level_count: i32,
) -> *mut FNA3D_Texture {
    call(export, device, |device| {
        let size = [side(width.0, width.1)?, side(height.0, height.1)?, side(depth.0, depth.1)?];
        let shape = TextureShape { kind, size, levels: non_negative(level_count, "levelCount")? };
        device.create_texture(enum_value(format, "format")?, shape, is_target != 0).map(pointer)
    })
}

/// A new texture is all zeros. Returns null if the device lacks the format.
#[forward]
#[unsafe(no_mangle)]
pub extern "C-unwind" fn FNA3D_CreateTexture2D(
    device: *mut FNA3D_Device,
    format: FNA3D_SurfaceFormat,
    width: i32,
    height: i32,
    level_count: i32,
    is_render_target: u8,
) -> *mut FNA3D_Texture {
    let export = traced!(device, CreateTexture2D { format, width, height, level_count, is_render_target });
    let size = [(width, "width"), (height, "height"), (1, "")];
    create(export, device, (TextureKind::Flat, format, is_render_target), size, level_count)
}

#[forward]
#[unsafe(no_mangle)]
pub extern "C-unwind" fn FNA3D_CreateTexture3D(
    device: *mut FNA3D_Device,
    format: FNA3D_SurfaceFormat,
    width: i32,
    height: i32,
    depth: i32,
    level_count: i32,
) -> *mut FNA3D_Texture {
    let export = traced!(device, CreateTexture3D { format, width, height, depth, level_count });
    let size = [(width, "width"), (height, "height"), (depth, "depth")];
    create(export, device, (TextureKind::Volume, format, 0), size, level_count)
}

#[forward]
#[unsafe(no_mangle)]
pub extern "C-unwind" fn FNA3D_CreateTextureCube(
    device: *mut FNA3D_Device,
    format: FNA3D_SurfaceFormat,
    size: i32,
    level_count: i32,
    is_render_target: u8,
) -> *mut FNA3D_Texture {
    let export = traced!(device, CreateTextureCube { format, size, level_count, is_render_target });
    let size = [(size, "size"), (size, "size"), (1, "")];
    create(export, device, (TextureKind::Cube, format, is_render_target), size, level_count)
}

/// Draws that have been made still see the texture. Any thread may dispose of a resource.
#[forward]
#[unsafe(no_mangle)]
pub extern "C-unwind" fn FNA3D_AddDisposeTexture(device: *mut FNA3D_Device, texture: *mut FNA3D_Texture) {
    let export = traced!(device, AddDisposeTexture { texture });
    call(export, device, |device| device.dispose_texture(handle(texture)))
}

/// Names a texture for a debugger such as RenderDoc.
#[forward]
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn FNA3D_SetTextureName(
    device: *mut FNA3D_Device,
    texture: *mut FNA3D_Texture,
    text: *const c_char,
) {
    // SAFETY: `text` is null or points to a C string.
    call("FNA3D_SetTextureName", device, |device| device.name_texture(handle(texture), unsafe { label(text) }?))
}

/// The arguments of a read or a write, as they came.
#[derive(Clone, Copy)]
struct Texels {
    texture: *mut FNA3D_Texture,
    kind: TextureKind,
    origin: [i32; 3],
    size: [i32; 3],
    face: FNA3D_CubeMapFace,
    level: i32,
}

impl Texels {
    fn flat(texture: *mut FNA3D_Texture, [x, y, w, h]: [i32; 4], level: i32) -> Self {
        Self { texture, kind: TextureKind::Flat, origin: [x, y, 0], size: [w, h, 1], face: 0, level }
    }

    fn cube(texture: *mut FNA3D_Texture, rectangle: [i32; 4], face: FNA3D_CubeMapFace, level: i32) -> Self {
        Self { kind: TextureKind::Cube, face, ..Self::flat(texture, rectangle, level) }
    }

    fn volume(texture: *mut FNA3D_Texture, origin: [i32; 3], size: [i32; 3], level: i32) -> Self {
        Self { texture, kind: TextureKind::Volume, origin, size, face: 0, level }
    }

    fn region(&self) -> Result<Region> {
        let ([x, y, z], [w, h, d]) = (self.origin, self.size);
        Ok(Region {
            origin: [non_negative(x, "x")?, non_negative(y, "y")?, non_negative(z, "z")?],
            size: [non_negative(w, "w")?, non_negative(h, "h")?, non_negative(d, "d")?],
            layer: enum_value::<CubeMapFace>(self.face, "cubeMapFace")? as u32,
            level: non_negative(self.level, "level")?,
        })
    }

    /// The bytes that an accepted write has read. The host's `dataLength` may be more than it really has.
    fn bytes_written(&self, device: *mut FNA3D_Device, data_length: i32) -> usize {
        let check = |device: &mut Device| {
            device.check_texture_write(handle(self.texture), self.kind, self.region()?, data_length as usize)
        };
        with_device(device, check).unwrap_or(0)
    }

    unsafe fn set(&self, export: impl Export<()>, device: *mut FNA3D_Device, data: *mut c_void, data_length: i32) {
        call(export, device, |device| {
            let data_length = non_negative(data_length, "dataLength")? as usize;
            // SAFETY: `data` is null or points to `data_length` bytes, and the checked length is no more than that.
            let bytes = |length| unsafe { array(data.cast(), length, "data") };
            device.write_texture(handle(self.texture), self.kind, self.region()?, data_length, bytes)
        })
    }

    unsafe fn get(&self, export: impl Export<()>, device: *mut FNA3D_Device, data: *mut c_void, data_length: i32) {
        guard(export, || {
            let pending = with_device(device, |device| {
                not_null(data, "data")?;
                device.read_texels(
                    handle(self.texture),
                    self.kind,
                    self.region()?,
                    non_negative(data_length, "dataLength")? as usize,
                )
            })?;
            if let Some(read) = pending {
                // SAFETY: `data` is null or points to `data_length` bytes, and the checked length is no more than that.
                read.copy_to(unsafe { bytes_mut(data, read.length()) }?);
            }
            with_device(device, |device| device.check())
        })
    }
}

#[forward]
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn FNA3D_SetTextureData2D(
    device: *mut FNA3D_Device,
    texture: *mut FNA3D_Texture,
    x: i32,
    y: i32,
    w: i32,
    h: i32,
    level: i32,
    data: *mut c_void,
    data_length: i32,
) {
    let texels = Texels::flat(texture, [x, y, w, h], level);
    let export = traced!(
        device,
        SetTextureData2D {
            texture,
            area: [x, y, w, h],
            level,
            data: tracing::bytes(data, texels.bytes_written(device, data_length))
        }
    );
    // SAFETY: `data` is null or points to `data_length` bytes.
    unsafe { texels.set(export, device, data, data_length) }
}

#[forward]
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn FNA3D_SetTextureData3D(
    device: *mut FNA3D_Device,
    texture: *mut FNA3D_Texture,
    x: i32,
    y: i32,
    z: i32,
    w: i32,
    h: i32,
    d: i32,
    level: i32,
    data: *mut c_void,
    data_length: i32,
) {
    let texels = Texels::volume(texture, [x, y, z], [w, h, d], level);
    let export = traced!(
        device,
        SetTextureData3D {
            texture,
            volume: [x, y, z, w, h, d],
            level,
            data: tracing::bytes(data, texels.bytes_written(device, data_length))
        }
    );
    // SAFETY: `data` is null or points to `data_length` bytes.
    unsafe { texels.set(export, device, data, data_length) }
}

#[forward]
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn FNA3D_SetTextureDataCube(
    device: *mut FNA3D_Device,
    texture: *mut FNA3D_Texture,
    x: i32,
    y: i32,
    w: i32,
    h: i32,
    cube_map_face: FNA3D_CubeMapFace,
    level: i32,
    data: *mut c_void,
    data_length: i32,
) {
    let texels = Texels::cube(texture, [x, y, w, h], cube_map_face, level);
    let export = traced!(
        device,
        SetTextureDataCube {
            texture,
            area: [x, y, w, h],
            face: cube_map_face,
            level,
            data: tracing::bytes(data, texels.bytes_written(device, data_length))
        }
    );
    // SAFETY: `data` is null or points to `data_length` bytes.
    unsafe { texels.set(export, device, data, data_length) }
}

/// Fills three textures from the planes of a video frame, which follow each other in `data`.
#[forward]
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn FNA3D_SetTextureDataYUV(
    device: *mut FNA3D_Device,
    y: *mut FNA3D_Texture,
    u: *mut FNA3D_Texture,
    v: *mut FNA3D_Texture,
    y_width: i32,
    y_height: i32,
    uv_width: i32,
    uv_height: i32,
    data: *mut c_void,
    data_length: i32,
) {
    let planes = [(y, y_width, y_height), (u, uv_width, uv_height), (v, uv_width, uv_height)];
    let plane_bytes = move |(texture, w, h)| Texels::flat(texture, [0, 0, w, h], 0).bytes_written(device, data_length);
    let export = traced!(
        device,
        SetTextureDataYUV {
            y,
            u,
            v,
            sizes: [y_width, y_height, uv_width, uv_height],
            data: tracing::bytes(data, planes.map(plane_bytes).iter().sum::<usize>())
        }
    );
    call(export, device, |device| {
        let corner = |size| Region { size, ..Region::default() };
        let luma = corner([non_negative(y_width, "yWidth")?, non_negative(y_height, "yHeight")?, 1]);
        let chroma = corner([non_negative(uv_width, "uvWidth")?, non_negative(uv_height, "uvHeight")?, 1]);
        let planes = [(handle(y), luma), (handle(u), chroma), (handle(v), chroma)];
        // All three are checked before any is written.
        let (mut starts, data_length) = ([0; 4], non_negative(data_length, "dataLength")? as usize);
        for (index, (texture, region)) in planes.into_iter().enumerate() {
            starts[index + 1] = starts[index]
                + device.check_texture_write(texture, TextureKind::Flat, region, data_length - starts[index])?;
        }
        // SAFETY: `data` is null or points to `data_length` bytes, and the checked length is no more than that.
        let data = unsafe { array(data.cast(), starts[3], "data") }?;
        planes.into_iter().zip(starts).try_for_each(|((texture, region), start)| {
            device.write_texture(texture, TextureKind::Flat, region, data.len() - start, |length| {
                Ok(&data[start..][..length])
            })
        })
    })
}

/// Waits for every earlier call to take effect.
#[forward]
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn FNA3D_GetTextureData2D(
    device: *mut FNA3D_Device,
    texture: *mut FNA3D_Texture,
    x: i32,
    y: i32,
    w: i32,
    h: i32,
    level: i32,
    data: *mut c_void,
    data_length: i32,
) {
    let export = traced!(
        device,
        GetTextureData2D { texture, area: [x, y, w, h], level, data_length: tracing::readable(data_length) }
    );
    // SAFETY: `data` is null or points to `data_length` bytes.
    unsafe { Texels::flat(texture, [x, y, w, h], level).get(export, device, data, data_length) }
}

#[forward]
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn FNA3D_GetTextureData3D(
    device: *mut FNA3D_Device,
    texture: *mut FNA3D_Texture,
    x: i32,
    y: i32,
    z: i32,
    w: i32,
    h: i32,
    d: i32,
    level: i32,
    data: *mut c_void,
    data_length: i32,
) {
    let export = traced!(
        device,
        GetTextureData3D { texture, volume: [x, y, z, w, h, d], level, data_length: tracing::readable(data_length) }
    );
    // SAFETY: `data` is null or points to `data_length` bytes.
    unsafe { Texels::volume(texture, [x, y, z], [w, h, d], level).get(export, device, data, data_length) }
}

#[forward]
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn FNA3D_GetTextureDataCube(
    device: *mut FNA3D_Device,
    texture: *mut FNA3D_Texture,
    x: i32,
    y: i32,
    w: i32,
    h: i32,
    cube_map_face: FNA3D_CubeMapFace,
    level: i32,
    data: *mut c_void,
    data_length: i32,
) {
    let export = traced!(
        device,
        GetTextureDataCube {
            texture,
            area: [x, y, w, h],
            face: cube_map_face,
            level,
            data_length: tracing::readable(data_length)
        }
    );
    let texels = Texels::cube(texture, [x, y, w, h], cube_map_face, level);
    // SAFETY: `data` is null or points to `data_length` bytes.
    unsafe { texels.get(export, device, data, data_length) }
}
