//! Mapped pages, handed out in counted slices. Data is written once, where the GPU reads it, and bound by offset.
//!
//! A page rests when its last slice is released, and is used again once the recording of that moment has run.

use std::collections::VecDeque;
use std::ptr::NonNull;
use std::sync::Arc;

use ash::vk::BufferUsageFlags as Usage;

use super::buffer::Buffer;
use super::memory::Place;
use super::resources;
use super::storage::Storage;
use crate::fault::Result;
use crate::recorder::{BufferId, Location, Stamp};

/// The range of a constants descriptor: the most that a shader can read, and that every device allows.
pub const CONSTANTS_RANGE: u32 = 16 << 10;
/// Submissions after which a resting page is freed; sooner while more than `RESTING_BUDGET` bytes rest.
const LONG_REST: Stamp = 512;
const SHORT_REST: Stamp = 16;
const RESTING_BUDGET: u64 = 32 << 20;

/// Uploads up to this size are staged in video memory.
const LARGEST_PATCH: usize = 64 << 10;
const STREAMS: usize = Stream::Staging as usize + 1;

/// Each has its own pages, so that consecutive draws' vertices are adjacent.
///
/// Most are in mapped video memory: a read across the bus costs the GPU a microsecond after every barrier.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stream {
    Vertices,
    Indices,
    /// Vertices or indices that the CPU may read again.
    Readable,
    Constants,
    Patches,
    Staging,
}

impl Stream {
    #[inline]
    fn page_size(self) -> u32 {
        match self {
            Self::Vertices | Self::Readable | Self::Staging => 1 << 20,
            Self::Indices | Self::Constants | Self::Patches => 256 << 10,
        }
    }

    fn usage_and_place(self) -> (Usage, Place) {
        let geometry = Usage::VERTEX_BUFFER | Usage::INDEX_BUFFER | Usage::TRANSFER_SRC;
        match self {
            Self::Vertices | Self::Indices => (geometry, Place::Shared),
            Self::Readable => (geometry, Place::Host),
            Self::Constants => (Usage::UNIFORM_BUFFER, Place::Shared),
            Self::Patches => (Usage::TRANSFER_SRC, Place::Shared),
            Self::Staging => (Usage::TRANSFER_SRC, Place::Host),
        }
    }
}

/// Bytes of a page, which keep their contents until [`Storage::release`].
#[derive(Debug)]
#[must_use]
pub struct Slice {
    location: Location,
    length: u32,
}

impl Slice {
    #[inline]
    pub fn location(&self) -> Location {
        self.location
    }

    #[inline]
    pub fn length(&self) -> u32 {
        self.length
    }

    /// Gives up the first bytes. They keep their contents for as long as the rest is held.
    pub fn skip(&mut self, bytes: u32) {
        let bytes = bytes.min(self.length);
        (self.location, self.length) = (self.location.plus(bytes), self.length - bytes);
    }
}

struct Page {
    buffer: Arc<Buffer>,
    stream: Stream,
    capacity: u32,
    /// Its slices, and its stream while that is filling it.
    holders: u32,
}

#[derive(Default)]
pub(super) struct Pages {
    /// By buffer id.
    pages: Vec<Option<Page>>,
    /// For each stream, the start of the room left in its page.
    cursors: [Option<Location>; STREAMS],
    /// For each stream, the pages that nothing holds, oldest first.
    resting: [VecDeque<(Stamp, BufferId)>; STREAMS],
    resting_bytes: u64,
    held_bytes: u64,
}

impl Pages {
    #[inline(always)]
    fn page(&mut self, id: BufferId) -> &mut Page {
        self.pages[id.0 as usize].as_mut().unwrap_or_else(|| unreachable!("a held or resting page exists"))
    }

    #[inline(always)]
    fn mapped(&mut self, slice: &Slice) -> NonNull<[u8]> {
        self.page(slice.location.buffer).buffer.mapped(slice.location.offset as usize, slice.length as usize)
    }
}

impl Storage {
    /// `length` is a multiple of the stream's alignment, which keeps every slice aligned.
    #[inline(always)]
    pub fn take(&mut self, stream: Stream, length: u32) -> Result<Slice> {
        let location = match &mut self.pages.cursors[stream as usize] {
            Some(cursor) if length <= stream.page_size() - cursor.offset => {
                std::mem::replace(cursor, cursor.plus(length))
            }
            _ => self.take_from_new_page(stream, length)?,
        };
        self.pages.page(location.buffer).holders += 1;
        Ok(Slice { location, length })
    }

    #[inline]
    pub fn release(&mut self, slice: Slice) {
        self.release_page(slice.location.buffer);
    }

    /// Bytes for the recording being made, and no later one.
    #[inline(always)]
    pub fn scratch(&mut self, stream: Stream, length: u32) -> Result<(Location, &mut [u8])> {
        let slice = self.take(stream, length)?;
        self.release_page(slice.location.buffer);
        Ok((slice.location, self.bytes(&slice)))
    }

    /// Copies bytes to where a transfer can read them.
    pub fn stage(&mut self, bytes: &[u8]) -> Result<Location> {
        let stream = if bytes.len() <= LARGEST_PATCH { Stream::Patches } else { Stream::Staging };
        // The largest texel block.
        let (location, room) = self.scratch(stream, (bytes.len() as u32).next_multiple_of(16))?;
        room[..bytes.len()].copy_from_slice(bytes);
        Ok(location)
    }

    /// The caller must not change bytes that a recording which has yet to run will read.
    #[inline(always)]
    pub fn bytes(&mut self, slice: &Slice) -> &mut [u8] {
        // SAFETY: the page stays mapped while `self` has it, and the CPU reaches it only through a borrow of `self`.
        unsafe { self.pages.mapped(slice).as_mut() }
    }

    /// Copies the start of one slice to another. It is slow unless `from` is of [`Stream::Readable`].
    pub fn copy(&mut self, from: &Slice, to: &mut Slice, length: u32) {
        // SAFETY: both pages stay mapped while `self` has them, and two slices that are held together do not overlap.
        let (from, to) = unsafe { (self.pages.mapped(from).as_ref(), self.pages.mapped(to).as_mut()) };
        to[..length as usize].copy_from_slice(&from[..length as usize]);
    }

    /// The size of the pages that slices keep from being used again.
    pub fn held_bytes(&self) -> u64 {
        self.pages.held_bytes
    }

    #[cold]
    fn take_from_new_page(&mut self, stream: Stream, length: u32) -> Result<Location> {
        let capacity = length.max(1).next_multiple_of(stream.page_size());
        let id = match self.wake_page(stream, capacity) {
            Some(id) => id,
            None => self.create_page(stream, capacity)?,
        };
        let capacity = u64::from(self.pages.page(id).capacity);
        self.pages.held_bytes += capacity;
        self.weight += capacity;
        if stream == Stream::Staging {
            self.staged += capacity;
        }
        let start = Location { buffer: id, offset: 0 };
        // A larger page is for its one slice.
        if capacity == u64::from(stream.page_size()) {
            self.pages.page(id).holders += 1;
            if let Some(full) = self.pages.cursors[stream as usize].replace(start.plus(length)) {
                self.release_page(full.buffer);
            }
        }
        Ok(start)
    }

    /// The most recently used page that fits: it is the warmest, and lets the oldest be freed.
    fn wake_page(&mut self, stream: Stream, capacity: u32) -> Option<BufferId> {
        let completed = self.context.progress.completed();
        let Pages { pages, resting, .. } = &mut self.pages;
        let fits = |page: &Page| capacity <= page.capacity && page.capacity / 2 < capacity;
        let resting = &mut resting[stream as usize];
        let usable =
            |&(stamp, id): &(Stamp, BufferId)| stamp <= completed && pages[id.0 as usize].as_ref().is_some_and(fits);
        let (_, id) = resting.remove(resting.iter().rposition(usable)?)?;
        self.pages.resting_bytes -= u64::from(self.pages.page(id).capacity);
        Some(id)
    }

    fn create_page(&mut self, stream: Stream, capacity: u32) -> Result<BufferId> {
        let (usage, place) = stream.usage_and_place();
        let padding = if stream == Stream::Constants { CONSTANTS_RANGE } else { 0 };
        let (id, buffer) = self.add_buffer((capacity + padding) as usize, usage, place)?;
        resources::place(&mut self.pages.pages, id.0, Page { buffer, stream, capacity, holders: 0 });
        Ok(id)
    }

    #[inline(always)]
    fn release_page(&mut self, id: BufferId) {
        let page = self.pages.page(id);
        page.holders -= 1;
        if page.holders == 0 {
            self.rest_page(id);
        }
    }

    #[cold]
    fn rest_page(&mut self, id: BufferId) {
        let page = self.pages.page(id);
        let (stream, capacity) = (page.stream, u64::from(page.capacity));
        self.pages.resting[stream as usize].push_back((self.stamp, id));
        self.pages.resting_bytes += capacity;
        self.pages.held_bytes -= capacity;
    }

    pub(super) fn trim_pages(&mut self) {
        for stream in 0..self.pages.resting.len() {
            while let Some(&(since, id)) = self.pages.resting[stream].front()
                && self.stamp - since > if self.pages.resting_bytes > RESTING_BUDGET { SHORT_REST } else { LONG_REST }
            {
                self.pages.resting[stream].pop_front();
                self.pages.resting_bytes -= u64::from(self.pages.page(id).capacity);
                self.pages.pages[id.0 as usize] = None;
                self.free_buffer(id, 0);
            }
        }
    }
}
