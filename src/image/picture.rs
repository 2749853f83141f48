//! Pixels that can be handed to the host without a copy. They live on the C heap, which remembers a block's length:
//! `FNA3D_Image_Free` is given only the pointer.

use std::mem::ManuallyDrop;
use std::ops::{Deref, DerefMut};
use std::ptr::NonNull;
use std::slice;

use super::error::Error;
use super::size;

/// Rows of RGBA8 pixels, from the top, with no padding.
#[derive(Debug)]
pub struct Picture {
    size: [u32; 2],
    bytes: NonNull<u8>,
    /// Set by a decoder whose format has no alpha.
    pub(super) is_opaque: bool,
}

impl Picture {
    /// A picture of transparent black.
    pub(super) fn new(width: u32, height: u32) -> Result<Self, Error> {
        let size = size(width, height)?;
        // SAFETY: `calloc` has no requirements.
        let bytes = NonNull::new(unsafe { libc::calloc(length(size), 1) }.cast());
        Ok(Self { size, bytes: bytes.ok_or(Error::Memory(length(size) as u64))?, is_opaque: false })
    }

    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    /// Gives up the pixels, which `libc::free` releases.
    pub fn into_raw(self) -> *mut u8 {
        ManuallyDrop::new(self).bytes.as_ptr()
    }

    /// Copies as much of `source` as fits with its corner at `left` and `top`.
    pub(super) fn paste(&mut self, source: &Self, left: u32, top: u32) {
        let [pitch, source_pitch] = [self.size[0], source.size[0]].map(|width| width as usize * 4);
        for (row, source_row) in self.chunks_exact_mut(pitch).skip(top as usize).zip(source.chunks_exact(source_pitch))
        {
            for (byte, source_byte) in row.iter_mut().skip(left as usize * 4).zip(source_row) {
                *byte = *source_byte;
            }
        }
    }

    /// Zeroes the colour wherever alpha is 0. Games draw with premultiplied blending, under which that colour would glow.
    pub fn clear_invisible_colour(&mut self) {
        if self.is_opaque {
            return;
        }
        for pixel in self.as_chunks_mut::<4>().0 {
            let value = u32::from_le_bytes(*pixel);
            *pixel = u32::to_le_bytes(if value >> 24 == 0 { 0 } else { value });
        }
    }
}

fn length([width, height]: [u32; 2]) -> usize {
    width as usize * height as usize * 4
}

impl Deref for Picture {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        // SAFETY: `calloc` gave this many initialised bytes, and only this picture has their address.
        unsafe { slice::from_raw_parts(self.bytes.as_ptr(), length(self.size)) }
    }
}

impl DerefMut for Picture {
    fn deref_mut(&mut self) -> &mut [u8] {
        // SAFETY: `calloc` gave this many initialised bytes, and only this picture, borrowed mutably, has their address.
        unsafe { slice::from_raw_parts_mut(self.bytes.as_ptr(), length(self.size)) }
    }
}

impl Drop for Picture {
    fn drop(&mut self) {
        // SAFETY: the block came from `calloc`, and `into_raw` has not given it away.
        unsafe { libc::free(self.bytes.as_ptr().cast()) }
    }
}
