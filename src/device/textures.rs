//! Textures, and reading and writing their texels.
//!
//! A write is copied to a staging page at once and takes effect in call order. A read from the GPU submits the recording.

use std::ffi::CString;

use super::opacity::{Grid, Opacity};
use super::sprites::Bounds;
use super::{Device, Handle};
use crate::fault::{Result, refuse};
use crate::recorder::{ImageId, Recorder, Subresources, Transfer};
use crate::vulkan::{Gpu, Readback, Role};
use crate::xna::{Enumerated, Region, SurfaceFormat, TextureKind, TextureShape};

pub struct Texture {
    pub image: ImageId,
    pub format: SurfaceFormat,
    pub shape: TextureShape,
    pub is_target: bool,
    /// The host's own image, which can only be sampled.
    is_wrapped: bool,
    /// Its image has a name in debuggers, which another texture must not inherit.
    is_named: bool,
    is_written: bool,
    /// Known only for a texture that has been filled once, as a background is.
    pub opacity: Option<Opacity>,
    /// For a target that is not bound, the bounds outside which it is known to be zero.
    pub drawn: Option<Bounds>,
    /// A bit for each layer that has been drawn to since it was last resolved.
    pub unresolved: u8,
    /// What a draw samples while this is its target. It is made when the first such draw needs it.
    pub snapshot: Option<ImageId>,
}

/// A new image is all zeros.
pub fn create_image(gpu: &mut Gpu, recorder: &mut Recorder, shape: TextureShape, role: Role) -> Result<ImageId> {
    let image = gpu.storage().create_image(shape, role)?;
    let [width, height, _] = shape.size;
    recorder.transfer(Transfer::ZeroImage { image, subresources: Subresources::all(&shape), size: [width, height] });
    Ok(image)
}

/// A zero in a one-channel format samples as (0, 0, 0, 1), which is what a missing texture gives.
pub fn create_null_images(gpu: &mut Gpu, recorder: &mut Recorder) -> Result {
    for &kind in TextureKind::ALL {
        let shape = TextureShape { kind, size: [1; 3], levels: 1 };
        let image = create_image(gpu, recorder, shape, Role::Texture(SurfaceFormat::Byte))?;
        debug_assert_eq!(image, ImageId::null(kind));
        recorder.transfer(Transfer::ExternalRead(image));
    }
    Ok(())
}

fn role_of(format: SurfaceFormat, is_target: bool) -> Role {
    if is_target { Role::Target(format) } else { Role::Texture(format) }
}

impl Texture {
    fn new(image: ImageId, format: SurfaceFormat, shape: TextureShape) -> Self {
        let (is_target, is_wrapped, is_named, is_written, opacity, drawn, unresolved, snapshot) = Default::default();
        Self { image, format, shape, is_target, is_wrapped, is_named, is_written, opacity, drawn, unresolved, snapshot }
    }

    /// Checks a box of texels and the room that the host has for it.
    ///
    /// The corner of a compressed box rounds down to its block, and its size up to whole blocks.
    pub fn checked(&self, kind: TextureKind, mut region: Region, data_length: usize) -> Result<(Region, usize)> {
        if self.is_wrapped {
            refuse!("texture wraps an image of the host's, which can only be sampled");
        }
        if self.shape.kind != kind {
            refuse!("texture is of kind {:?}, not {kind:?}", self.shape.kind);
        }
        if region.level >= self.shape.levels {
            refuse!("level is {}, not 0 to {}", region.level, self.shape.levels - 1);
        }
        let (limits, side) = (self.shape.level_size(region.level), self.format.block_side());
        for (axis, names) in [["x", "w"], ["y", "h"], ["z", "d"]].into_iter().enumerate() {
            let (block, limit) = (if axis < 2 { side } else { 1 }, limits[axis]);
            let (start, mut length) = (region.origin[axis] / block * block, region.size[axis]);
            // FNA shifts a level's size without clamping it, so the last levels of a thin texture come with a side of 0.
            if (start, length, limit) == (0, 0, 1) && data_length > 0 {
                length = 1;
            }
            if start > limit || length > limit.next_multiple_of(block) - start {
                let ([start_name, length_name], start) = (names, region.origin[axis]);
                refuse!(
                    "{start_name} is {start} and {length_name} is {length}, which reaches past the level's {limit}"
                );
            }
            region.origin[axis] = start;
            region.size[axis] = length.next_multiple_of(block).min(limit - start);
        }
        let needed = self.format.bytes_for(region.size);
        if needed > data_length as u64 {
            refuse!("dataLength is {data_length}, and the texels take {needed}");
        }
        Ok((region, needed as usize))
    }

    pub fn is_wrapped(&self) -> bool {
        self.is_wrapped
    }
}

impl Device {
    /// Recycling does not submit, since the image may be wanted again at once. So that is done before taking new memory.
    pub(super) fn create_image(&mut self, shape: TextureShape, role: Role) -> Result<ImageId> {
        if !self.gpu.storage().has_recycled_image(shape, role) || self.is_recording_long() {
            self.submit_if_full();
        }
        create_image(&mut self.gpu, &mut self.recorder, shape, role)
    }

    pub(super) fn recycle_image(&mut self, image: ImageId, shape: TextureShape, role: Role) {
        if self.recorder.targets().include(image) || !self.gpu.storage().try_recycle_image(image, shape, role) {
            self.free_image(image, role.bytes_for(&shape));
        }
    }

    pub fn create_texture(&mut self, format: SurfaceFormat, shape: TextureShape, is_target: bool) -> Result<Handle> {
        let support = self.gpu.capabilities().color(format);
        if !support.can_sample || (is_target && !support.can_render) {
            refuse!(
                "this device has no {} of format {format:?}",
                if is_target { "render targets" } else { "textures" }
            );
        }
        if !(1..=shape.max_levels()).contains(&shape.levels) {
            refuse!("levelCount is {}, not 1 to {}", shape.levels, shape.max_levels());
        }
        let image = self.create_image(shape, role_of(format, is_target))?;
        Ok(self.textures.insert(Texture { is_target, ..Texture::new(image, format, shape) }))
    }

    pub fn wrap_texture(&mut self, image: u64, view: u64) -> Handle {
        let (image, shape) = (self.gpu.storage().wrap_image(image, view), TextureShape::flat(1, 1));
        self.textures.insert(Texture { is_wrapped: true, ..Texture::new(image, SurfaceFormat::Color, shape) })
    }

    pub fn dispose_texture(&mut self, handle: Handle) -> Result {
        let texture = self.textures.remove(handle, "texture")?;
        self.state.texture_disposed(handle);
        self.read_cache.forget(handle);
        if texture.is_target {
            self.targets.texture_disposed(handle);
        }
        let Texture { image, shape, format, .. } = texture;
        if texture.is_wrapped || texture.is_named {
            self.free_image(image, shape.first_level_bytes(format, 1));
        } else {
            self.recycle_image(image, shape, role_of(format, texture.is_target));
        }
        if let Some(snapshot) = texture.snapshot {
            self.recycle_image(snapshot, shape, Role::Texture(format));
        }
        // The host may destroy its image as soon as we return.
        if texture.is_wrapped {
            self.submit(None);
            self.defer_wait_for_submitted();
        }
        Ok(())
    }

    pub fn name_texture(&mut self, handle: Handle, name: CString) -> Result {
        let texture = self.textures.get(handle, "texture")?;
        texture.is_named = true;
        self.gpu.storage().name_image(texture.image, name);
        self.submit_if_full();
        Ok(())
    }

    /// The bytes that [`Device::write_texture`] would take.
    pub fn check_texture_write(
        &mut self,
        handle: Handle,
        kind: TextureKind,
        region: Region,
        data_length: usize,
    ) -> Result<usize> {
        Ok(self.textures.get(handle, "texture")?.checked(kind, region, data_length)?.1)
    }

    /// `bytes` is asked only for what the region takes.
    pub fn write_texture<'a>(
        &mut self,
        handle: Handle,
        kind: TextureKind,
        region: Region,
        data_length: usize,
        bytes: impl FnOnce(usize) -> Result<&'a [u8]>,
    ) -> Result {
        let texture = self.textures.get(handle, "texture")?;
        let (region, length) = texture.checked(kind, region, data_length)?;
        if length > 0 {
            let bytes = bytes(length)?;
            let is_whole_level = region.size == texture.shape.level_size(region.level);
            // A texture that is written again is likely to change in every frame, and is not worth looking at.
            let is_static = !texture.is_written && is_whole_level && !texture.is_target;
            let (staged, opacity) = if is_static && let Some(grid) = Grid::of(texture.format, &texture.shape) {
                let (staged, rows) =
                    self.gpu.storage().stage_and_map(bytes, grid.row_bytes(), |row| grid.read_row(row))?;
                (staged, Some(Opacity { grid, rows }))
            } else {
                (self.gpu.storage().stage(bytes)?, None)
            };
            (texture.is_written, texture.opacity) = (true, opacity);
            self.recorder.transfer(Transfer::WriteImage { from: staged, to: texture.image, region, is_whole_level });
            self.read_cache.forget(handle);
            self.forget_margins(handle);
            self.totals.bytes_uploaded += length as u64;
            self.submit_if_full();
        }
        Ok(())
    }

    /// Reads past the cache. `None` if the region has no texels.
    pub(super) fn read_texture(
        &mut self,
        handle: Handle,
        kind: TextureKind,
        region: Region,
        data_length: usize,
    ) -> Result<Option<Readback>> {
        let texture = self.textures.get(handle, "texture")?;
        let (image, format, (region, length)) =
            (texture.image, texture.format, texture.checked(kind, region, data_length)?);
        (length > 0).then(|| self.read_image(image, format, region)).transpose()
    }
}
