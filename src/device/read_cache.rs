//! Keeps on the CPU what a game reads again and again, as it does with sprites for collisions and meshes for picking.
//!
//! A read from the GPU waits for all the drawing before it. A level or a buffer is fetched whole once the reads since its
//! last write have cost as much as that will. So a game that reads only once, or writes between reads, loses nothing.

use rustc_hash::FxHashMap;

use super::{BufferKind, Device, Handle};
use crate::fault::Result;
use crate::recorder::StridedRange;
use crate::vulkan::Readback;
use crate::xna::{Region, SurfaceFormat, TextureKind};

const BUDGET: u64 = 32 << 20;
/// The bytes that could be fetched in the time that an idle GPU takes to answer.
const WAIT_COST: u64 = 256 << 10;

/// A layer and a level. A buffer has just one.
type Subresource = (u32, u32);

#[derive(Default)]
struct Entry {
    /// What the reads have cost, in bytes, since the last write or the last whole fetch.
    spent: u64,
    kept: Option<(Subresource, Readback)>,
}

/// Has an entry for each resource that has been read since its last write.
#[derive(Default)]
pub struct ReadCache {
    entries: FxHashMap<Handle, Entry>,
    bytes: u64,
}

enum Source {
    Kept(Readback),
    /// The GPU, for all of the subresource, which is then to be kept.
    Whole,
    /// The GPU, for just what was asked for.
    Part,
}

impl ReadCache {
    /// The resource has been written or disposed.
    #[inline]
    pub fn forget(&mut self, resource: Handle) {
        if !self.entries.is_empty() {
            self.remove(resource);
        }
    }

    #[inline(never)]
    fn remove(&mut self, resource: Handle) {
        if let Some(Entry { kept: Some((_, readback)), .. }) = self.entries.remove(&resource) {
            self.bytes -= readback.capacity();
        }
    }

    fn choose(&mut self, resource: Handle, wanted: Subresource, length: u64, whole_length: u64) -> Source {
        let entry = self.entries.entry(resource).or_default();
        match &entry.kept {
            Some((kept, readback)) if *kept == wanted => Source::Kept(readback.clone()),
            _ if entry.spent >= whole_length && self.bytes + whole_length <= BUDGET => Source::Whole,
            _ => {
                entry.spent += WAIT_COST + length;
                Source::Part
            }
        }
    }

    fn keep(&mut self, resource: Handle, subresource: Subresource, readback: &Readback) {
        self.remove(resource);
        self.bytes += readback.capacity();
        self.entries.insert(resource, Entry { spent: 0, kept: Some((subresource, readback.clone())) });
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
        let (whole, level) = (texture.shape.whole_level(wanted.layer, wanted.level), (wanted.layer, wanted.level));
        let whole_length = format.bytes_for(whole.size);
        let source = if texture.is_target {
            Source::Part
        } else {
            self.read_cache.choose(handle, level, length as u64, whole_length)
        };
        let (readback, fetched) = match source {
            Source::Kept(readback) => (readback, whole),
            Source::Whole => {
                let readback = self.read_image(image, format, whole)?;
                self.read_cache.keep(handle, level, &readback);
                (readback, whole)
            }
            Source::Part => (self.read_image(image, format, wanted)?, wanted),
        };
        Ok(Some(TextureRead { readback, format, fetched, wanted }))
    }

    /// Gives a read, and where in it the range starts, which [`Self::read_mirror`] has checked. The read goes only as far
    /// as the buffer has contents, and is `None` if that is nothing.
    pub fn read_elements(
        &mut self,
        kind: BufferKind,
        handle: Handle,
        range: Option<StridedRange>,
    ) -> Result<Option<(Readback, usize)>> {
        let size = self.buffer_size(kind, handle)?;
        let Some(range) = range else { return Ok(None) };
        Ok(match self.read_cache.choose(handle, (0, 0), range.bytes() as u64, size.into()) {
            Source::Kept(readback) => Some((readback, range.offset as usize)),
            Source::Whole => self.read_buffer(kind, handle, Some(StridedRange::packed(0, size)))?.map(|readback| {
                self.read_cache.keep(handle, (0, 0), &readback);
                (readback, range.offset as usize)
            }),
            Source::Part => self.read_buffer(kind, handle, Some(range))?.map(|readback| (readback, 0)),
        })
    }
}
