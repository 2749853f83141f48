//! Host memory that a recording copies into. One buffer is kept for the next read, since a driver can take
//! milliseconds to pin new memory, and some games read a pixel in every frame.

use std::sync::Arc;

use ash::vk;

use super::Storage;
use crate::fault::Result;
use crate::recorder::{BufferId, Stamp};
use crate::vulkan::core::MemoryUsage;
use crate::vulkan::objects::Buffer;

const SMALLEST: usize = 64 << 10;
/// Submissions without a read after which a buffer larger than the smallest is freed.
const LONGEST_IDLE: Stamp = 256;

#[derive(Clone)]
pub struct Readback {
    id: BufferId,
    /// The storage holds one count of the outer `Arc` and the reader another, so a count of one lets it be lent again.
    /// The worker holds the inner one.
    #[allow(clippy::redundant_allocation)]
    buffer: Arc<Arc<Buffer>>,
    length: usize,
    stamp: Stamp,
}

impl Readback {
    pub fn id(&self) -> BufferId {
        self.id
    }

    pub fn length(&self) -> usize {
        self.length
    }

    /// Waits for the bytes, whose recording must have been submitted. A lost device gives none.
    pub fn wait(&self) -> &[u8] {
        let progress = &self.buffer.handle.context.progress;
        progress.wait(self.stamp);
        if let Err(error) = self.buffer.invalidate(self.length) {
            progress.fail(error);
        }
        // SAFETY: the mapping lives as long as the buffer, the copy into it has finished, and it is not lent again
        // while this reader has it.
        if progress.is_lost() { &[] } else { unsafe { self.buffer.mapped(0, self.length).as_ref() } }
    }
}

impl Storage {
    /// Gives a buffer for the recording being made to copy into.
    pub fn lend_readback(&mut self, length: usize) -> Result<Readback> {
        let (stamp, completed) = (self.stamp, self.completed());
        let is_free = |kept: &mut Readback| kept.stamp <= completed && Arc::get_mut(&mut kept.buffer).is_some();
        if let Some(kept) = &mut self.readback
            && length <= kept.buffer.size
            && is_free(kept)
        {
            (kept.length, kept.stamp) = (length, stamp);
            return Ok(kept.clone());
        }
        self.free_readback();
        let (id, buffer) =
            self.add_buffer(length.max(SMALLEST), vk::BufferUsageFlags::TRANSFER_DST, MemoryUsage::Readback)?;
        Ok(self.readback.insert(Readback { id, buffer: Arc::new(buffer), length, stamp }).clone())
    }

    pub(super) fn trim_readback(&mut self) {
        if self
            .readback
            .as_ref()
            .is_some_and(|kept| kept.buffer.size > SMALLEST && self.stamp - kept.stamp > LONGEST_IDLE)
        {
            self.free_readback();
        }
    }

    fn free_readback(&mut self) {
        if let Some(kept) = self.readback.take() {
            self.free_buffer(kept.id, 0);
        }
    }
}
