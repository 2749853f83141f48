//! Keeps the images of disposed textures and targets for new ones of the same shape and role.
//!
//! Games make and dispose them in every frame, for text and for streamed tiles. An image that is used again needs no
//! Vulkan call, and still has its descriptor sets. One for which the pool has no room stays until its recording ends, since
//! it could not be freed sooner.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use crate::recorder::{ImageId, Stamp};
use crate::vulkan::objects::Role;
use crate::xna::TextureShape;

const BUDGET: u64 = 16 << 20;
/// What an image counts for at the least, which bounds their number.
const MIN_BYTES: u64 = 16 << 10;
/// Submissions after which an image that nothing has asked for is freed.
const LIFETIME: Stamp = 32;

pub type PoolKey = (TextureShape, Role);

#[derive(Clone, Copy)]
struct Entry {
    image: ImageId,
    disposed_in: Stamp,
    is_in_budget: bool,
}

#[derive(Default)]
pub struct ImagePool {
    /// For each key, its images, oldest first.
    images: FxHashMap<PoolKey, VecDeque<Entry>>,
    /// The bytes beyond the budget, and those within it.
    bytes: [u64; 2],
}

fn bytes_of((shape, role): PoolKey) -> u64 {
    role.bytes_for(&shape).max(MIN_BYTES)
}

impl ImagePool {
    /// The bytes that the end of the recording will free.
    #[inline]
    pub fn excess(&self) -> u64 {
        self.bytes[0]
    }

    pub fn put(&mut self, key: PoolKey, image: ImageId, stamp: Stamp) {
        let is_in_budget = self.bytes[1] + bytes_of(key) <= BUDGET;
        self.bytes[usize::from(is_in_budget)] += bytes_of(key);
        self.images.entry(key).or_default().push_back(Entry { image, disposed_in: stamp, is_in_budget });
    }

    /// A texture gets only an image that the recording `stamp` has not used, so that its upload can be hoisted.
    pub fn has(&self, key: PoolKey, stamp: Stamp) -> bool {
        let oldest = self.images.get(&key).and_then(VecDeque::front);
        oldest.is_some_and(|entry| entry.disposed_in < stamp || key.1.is_drawn_to())
    }

    pub fn take(&mut self, key: PoolKey, stamp: Stamp) -> Option<ImageId> {
        let entry = self.has(key, stamp).then(|| self.images.get_mut(&key)?.pop_front())??;
        self.bytes[usize::from(entry.is_in_budget)] -= bytes_of(key);
        Some(entry.image)
    }

    /// Ends the recording `stamp`, and passes the images that cannot stay to `free`.
    pub fn trim(&mut self, stamp: Stamp, mut free: impl FnMut(ImageId)) {
        self.images.retain(|&key, images| {
            images.retain(|entry| {
                let stays = entry.is_in_budget && stamp <= entry.disposed_in + LIFETIME;
                if !stays {
                    self.bytes[usize::from(entry.is_in_budget)] -= bytes_of(key);
                    free(entry.image);
                }
                stays
            });
            !images.is_empty()
        });
    }
}
