//! Reads that the host starts in one call and fetches in a later one.
//!
//! Starting one only records a copy, in order with the draws. It goes to the GPU with the rest of its recording.

use super::{Device, Handle};
use crate::fault::{Result, refuse};
use crate::recorder::{ImageId, Stamp, Transfer};
use crate::vulkan::Readback;
use crate::xna::{Rect, Region, TextureKind};

pub struct Read {
    readback: Readback,
    /// The recording with its copy.
    stamp: Stamp,
}

impl Device {
    /// `area` has been checked to be positive. `layer` is a cube's face or a volume's slice.
    pub fn start_texture_read(&mut self, handle: Handle, area: Rect, layer: u32, level: u32) -> Result<Handle> {
        let texture = self.textures.get(handle, "texture")?;
        let (kind, image) = (texture.shape.kind, texture.image);
        let (z, face) = if kind == TextureKind::Volume { (layer, 0) } else { (0, layer) };
        if face >= kind.layers() {
            refuse!("layer is {layer}, not 0 to {}", kind.layers() - 1);
        }
        let (origin, size) = ([area.x as u32, area.y as u32, z], [area.w as u32, area.h as u32, 1]);
        let (region, length) = texture.checked(kind, Region { origin, size, layer: face, level }, i32::MAX as usize)?;
        self.start_read(image, region, length)
    }

    pub fn start_backbuffer_read(&mut self, area: Rect) -> Result<Handle> {
        let (Rect { x, y, w, h }, applied) = (area, self.presentation());
        if area.clipped_to(applied.size) != area {
            let [width, height] = applied.size;
            refuse!("{w} by {h} pixels from {x}, {y} reach past the backbuffer's {width} by {height}");
        }
        let (image, region) = self.backbuffer.prepare_to_read(&mut self.recorder, area);
        self.start_read(image, region, applied.format.bytes_for(region.size) as usize)
    }

    fn start_read(&mut self, image: ImageId, region: Region, length: usize) -> Result<Handle> {
        let readback = self.gpu.storage().lend_readback(length, length.max(1))?;
        self.recorder.transfer(Transfer::ReadImage { from: image, to: readback.start(), region });
        let read = self.reads.insert(Read { readback, stamp: self.gpu.stamp() });
        self.submit_if_full();
        Ok(read)
    }

    /// Never waits. It submits the read's recording, so that polling alone completes it.
    pub fn is_read_complete(&mut self, handle: Handle) -> Result<bool> {
        let stamp = self.reads.get(handle, "read")?.stamp;
        self.collect();
        if stamp == self.gpu.stamp() && self.gpu.has_room() {
            self.submit_without_waiting(None);
        }
        let is_complete = stamp <= self.gpu.storage().completed();
        if is_complete {
            self.gpu.storage().observe(stamp);
        }
        Ok(is_complete)
    }

    /// Ends a read whose bytes fit in `room`. The caller waits for them, after releasing the lock.
    pub fn finish_read(&mut self, handle: Handle, room: usize) -> Result<Readback> {
        let length = self.reads.get(handle, "read")?.readback.length();
        if room < length {
            refuse!("dataLength is {room}, and the texels take {length}");
        }
        let Read { readback, stamp } = self.reads.remove(handle, "read")?;
        if stamp == self.gpu.stamp() {
            self.submit(None);
        }
        self.gpu.storage().observe(stamp);
        Ok(readback)
    }

    pub fn cancel_read(&mut self, handle: Handle) -> Result {
        self.reads.remove(handle, "read").map(drop)
    }
}
