//! Keeps the images of disposed textures for new textures of the same shape and format.
//!
//! Games make and dispose textures in every frame, for text and for streamed tiles. An image that is used again needs no
//! Vulkan call, and still has its descriptor sets.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use crate::recorder::{ImageId, Stamp};
use crate::xna::{SurfaceFormat, TextureShape};

const BUDGET: u64 = 16 << 20;
/// What an image counts for at the least, which bounds their number.
const MIN_BYTES: u64 = 16 << 10;
/// Submissions after which an image that nothing has asked for is freed.
const LIFETIME: Stamp = 32;

pub type PoolKey = (TextureShape, SurfaceFormat);

#[derive(Default)]
pub struct ImagePool {
    /// For each key, its images with the stamp of their disposal, oldest first.
    images: FxHashMap<PoolKey, VecDeque<(Stamp, ImageId)>>,
    bytes: u64,
}

fn bytes_of((shape, format): PoolKey) -> u64 {
    shape.first_level_bytes(format, 1).max(MIN_BYTES)
}

impl ImagePool {
    /// Returns false if there is no room for it.
    pub fn put(&mut self, key: PoolKey, image: ImageId, stamp: Stamp) -> bool {
        let fits = self.bytes + bytes_of(key) <= BUDGET;
        if fits {
            self.bytes += bytes_of(key);
            self.images.entry(key).or_default().push_back((stamp, image));
        }
        fits
    }

    /// Gives only an image that the recording `stamp` has not used, so that its upload can be hoisted.
    pub fn take(&mut self, key: PoolKey, stamp: Stamp) -> Option<ImageId> {
        let images = self.images.get_mut(&key).filter(|images| images.front().is_some_and(|&(at, _)| at < stamp))?;
        self.bytes -= bytes_of(key);
        images.pop_front().map(|(_, image)| image)
    }

    /// Passes the images that have waited too long to `free`.
    pub fn trim(&mut self, stamp: Stamp, mut free: impl FnMut(ImageId)) {
        self.images.retain(|&key, images| {
            while let Some(&(_, image)) = images.front().filter(|&&(at, _)| at + LIFETIME < stamp) {
                images.pop_front();
                self.bytes -= bytes_of(key);
                free(image);
            }
            !images.is_empty()
        });
    }
}
