//! Keeps on the CPU the levels of textures that a game reads again and again, as it does for collisions between sprites.
//!
//! A read from the GPU waits for all the drawing before it. A level is fetched whole once the reads since its texture's
//! last write have cost as much as that will. So a game that reads a texture once, or writes between reads, loses nothing.

use rustc_hash::FxHashMap;

use super::{Device, Handle};
use crate::fault::Result;
use crate::vulkan::Readback;
use crate::xna::{Region, SurfaceFormat, TextureKind};

const BUDGET: usize = 32 << 20;
/// The bytes that could be fetched in the time that an idle GPU takes to answer.
const WAIT_COST: u64 = 256 << 10;

#[derive(Default)]
pub struct ReadCache {
    levels: FxHashMap<Handle, (Region, Readback)>,
    bytes: usize,
}

impl ReadCache {
    /// The texture has been written or disposed.
    pub fn forget(&mut self, texture: Handle) {
        if let Some((_, readback)) = self.levels.remove(&texture) {
            self.bytes -= readback.capacity();
        }
    }
}

/// The texels that were asked for, in a read that may have more and may not have run yet.
pub struct TextureRead {
    readback: Readback,
    format: SurfaceFormat,
    fetched: Region,
    wanted: Region,
}

impl TextureRead {
    pub fn length(&self) -> usize {
        self.format.bytes_for(self.wanted.size) as usize
    }

    /// Waits for them, and copies them to a slice of their length. A lost device gives zeros.
    pub fn copy_to(&self, data: &mut [u8]) {
        if self.fetched == self.wanted {
            return self.readback.copy_to(data);
        }
        let (level, Region { origin: [x, y, z], size: [width, height, _], .. }) = (self.readback.wait(), self.wanted);
        if level.is_empty() {
            return data.fill(0);
        }
        let ([level_width, level_height, _], bytes) = (self.fetched.size, |size| self.format.bytes_for(size) as usize);
        let corner = bytes([level_width, level_height, z]) + bytes([level_width, y, 1]) + bytes([x, 1, 1]);
        let slices = level[corner..].chunks(bytes([level_width, level_height, 1]));
        for (to, from) in data.chunks_mut(bytes([width, height, 1])).zip(slices) {
            for (to, from) in to.chunks_mut(bytes([width, 1, 1])).zip(from.chunks(bytes([level_width, 1, 1]))) {
                to.copy_from_slice(&from[..to.len()]);
            }
        }
    }
}

impl Device {
    /// `None` if the region has no texels.
    pub fn read_texels(
        &mut self,
        handle: Handle,
        kind: TextureKind,
        region: Region,
        data_length: usize,
    ) -> Result<Option<TextureRead>> {
        let texture = self.textures.get(handle, "texture")?;
        let (image, format, (wanted, length)) =
            (texture.image, texture.format, texture.checked(kind, region, data_length)?);
        if length == 0 {
            return Ok(None);
        }
        let whole = texture.shape.whole_level(wanted.layer, wanted.level);
        if let Some((_, readback)) = self.read_cache.levels.get(&handle).filter(|(level, _)| *level == whole) {
            return Ok(Some(TextureRead { readback: readback.clone(), format, fetched: whole, wanted }));
        }
        let (whole_length, spent) = (format.bytes_for(whole.size), texture.spent_on_reads);
        texture.spent_on_reads += WAIT_COST + length as u64;
        if texture.is_target || spent < whole_length || self.read_cache.bytes as u64 + whole_length > BUDGET as u64 {
            return Ok(Some(TextureRead {
                readback: self.read_image(image, wanted, length)?,
                format,
                fetched: wanted,
                wanted,
            }));
        }
        // Another level of the texture must earn its place again.
        texture.spent_on_reads = 1;
        self.read_cache.forget(handle);
        let readback = self.read_image(image, whole, whole_length as usize)?;
        self.read_cache.bytes += readback.capacity();
        self.read_cache.levels.insert(handle, (whole, readback.clone()));
        Ok(Some(TextureRead { readback, format, fetched: whole, wanted }))
    }
}
