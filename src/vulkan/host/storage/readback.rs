//! Host memory that a recording copies into. Buffers are kept for later reads, since a driver can take
//! milliseconds to pin new memory, and some games read a pixel in every frame.

use std::sync::Arc;

use ash::vk;

use super::Storage;
use super::copier::Copier;
use crate::fault::Result;
use crate::recorder::{BufferId, Location, Stamp};
use crate::vulkan::core::MemoryUsage;
use crate::vulkan::objects::Buffer;
use crate::window::messages::LONGEST_UNANSWERED;

const SMALLEST: usize = 64 << 10;
/// Submissions without a read after which a buffer is freed, unless it is the only one and of the smallest size.
const LONGEST_IDLE: Stamp = 256;
/// Bounds the search for a free buffer, however many reads are open.
const MOST_KEPT: usize = 256;

#[derive(Clone)]
pub struct Readback {
    id: BufferId,
    /// The storage holds one count of the outer `Arc` and the reader another, so a count of one lets it be lent again.
    /// The worker holds the inner one.
    #[allow(clippy::redundant_allocation)]
    buffer: Arc<Arc<Buffer>>,
    copier: Arc<Copier>,
    length: usize,
    /// Consecutive recordings each copy this many of the bytes.
    band_length: usize,
    /// The first of those.
    stamp: Stamp,
}

impl Readback {
    pub fn start(&self) -> Location {
        Location { buffer: self.id, offset: 0 }
    }

    pub fn length(&self) -> usize {
        self.length
    }

    /// The memory that it keeps alive.
    pub fn capacity(&self) -> u64 {
        self.buffer.size as u64
    }

    /// The recording after which this many of the bytes are there.
    fn stamp_for(&self, length: usize) -> Stamp {
        self.stamp + (length.saturating_sub(1) / self.band_length) as Stamp
    }

    fn last_stamp(&self) -> Stamp {
        self.stamp_for(self.length)
    }

    /// Copies the bytes to a slice of their length, each band as it arrives. A lost device gives zeros.
    pub fn copy_to(&self, data: &mut [u8]) {
        let mut start = 0;
        while start < self.length {
            // The bands that are already there go together.
            let arrived =
                (self.buffer.handle.context.progress.completed() + 1).saturating_sub(self.stamp_for(start + 1));
            let end = (start as u64 + arrived.max(1) * self.band_length as u64).min(self.length as u64) as usize;
            match self.wait_for(end) {
                [] => data[start..end].fill(0),
                bytes => self.copier.copy_part(&bytes[start..], &mut data[start..end], self.length),
            }
            start = end;
        }
    }

    /// As [`Readback::wait`], for a caller that holds a lock and so cannot let the host's window answer a driver. It
    /// gives no bytes if the driver seems to be waiting for that.
    pub fn wait_under_lock(&self) -> &[u8] {
        let limit = LONGEST_UNANSWERED.saturating_mul(40);
        if self.buffer.handle.context.progress.wait_at_most(self.last_stamp(), limit) { self.wait() } else { &[] }
    }

    /// Waits for the bytes, whose recordings must have been submitted. A lost device gives none.
    pub fn wait(&self) -> &[u8] {
        self.wait_for(self.length)
    }

    fn wait_for(&self, length: usize) -> &[u8] {
        let progress = &self.buffer.handle.context.progress;
        progress.wait_for_read(self.stamp_for(length));
        if let Err(error) = self.buffer.invalidate(length) {
            progress.fail(error);
        }
        // SAFETY: the mapping lives as long as the buffer, the copy into these bytes has finished, and it is not lent
        // again while this reader has it.
        if progress.is_lost() { &[] } else { unsafe { self.buffer.mapped(0, length).as_ref() } }
    }
}

impl Storage {
    /// Gives a buffer for the recording being made to copy into. If `length` is more than one band, which is not empty,
    /// the next recordings must copy the others.
    pub fn lend_readback(&mut self, length: usize, band_length: usize) -> Result<Readback> {
        let (stamp, completed) = (self.stamp, self.completed());
        let is_free = |kept: &mut Readback| kept.last_stamp() <= completed && Arc::get_mut(&mut kept.buffer).is_some();
        let free = self.readbacks.iter_mut().filter_map(|kept| is_free(kept).then_some(kept));
        if let Some(kept) = free.filter(|kept| length <= kept.buffer.size).min_by_key(|kept| kept.buffer.size) {
            (kept.length, kept.band_length, kept.stamp) = (length, band_length, stamp);
            return Ok(kept.clone());
        }
        // The free ones are all too small, and the new one will serve their reads too.
        let mut excess = self.readbacks.len() >= MOST_KEPT;
        self.free_readbacks(|kept| std::mem::take(&mut excess) || is_free(kept));
        let (id, buffer) =
            self.add_buffer(length.max(SMALLEST), vk::BufferUsageFlags::TRANSFER_DST, MemoryUsage::Readback)?;
        let readback =
            Readback { id, buffer: Arc::new(buffer), copier: self.copier.clone(), length, band_length, stamp };
        self.readbacks.push(readback.clone());
        Ok(readback)
    }

    pub(super) fn trim_readback(&mut self) {
        let (stamp, is_only) = (self.stamp, self.readbacks.len() == 1);
        self.free_readbacks(|kept| stamp - kept.stamp > LONGEST_IDLE && !(is_only && kept.buffer.size == SMALLEST));
    }

    /// A reader that still has one keeps its memory alive.
    fn free_readbacks(&mut self, is_unwanted: impl FnMut(&mut Readback) -> bool) {
        for kept in Vec::from_iter(self.readbacks.extract_if(.., is_unwanted)) {
            self.free_buffer(kept.id, 0);
        }
    }
}
