//! Mapped pages, handed out in counted slices. Data is written once, where the GPU reads it, and bound by offset.
//!
//! A page returns to its pool when its last slice is released, and is used again once the recording of that moment can no longer run.

use std::collections::VecDeque;
use std::ptr::NonNull;
use std::sync::Arc;

use ash::vk::BufferUsageFlags as Usage;

use super::Storage;
use super::copier::Copier;
use crate::fault::Result;
use crate::recorder::{BufferId, IdMap, Location, Stamp};
use crate::vulkan::core::{Memory, MemoryUsage};
use crate::vulkan::objects::Buffer;
use crate::vulkan::pipeline::CONSTANTS_RANGE;

/// Submissions after which a pooled page is freed, and the fewer that apply while the pools are over their budget.
const POOL_LIFETIME: Stamp = 512;
const SHORT_POOL_LIFETIME: Stamp = 16;
const POOL_BUDGET: u64 = 32 << 20;

/// Uploads up to this size are staged in video memory.
const MAX_SMALL_UPLOAD: usize = 64 << 10;
const PAGE_KINDS: usize = PageKind::Staging as usize + 1;

/// Each kind has its own pages, so that consecutive draws' vertices are adjacent.
///
/// Most are in mapped video memory: a read across the bus costs the GPU a microsecond after every barrier.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PageKind {
    Vertices,
    Indices,
    /// Vertices or indices that the CPU may read again.
    Readable,
    /// The contents of small static buffers, which stay for long.
    Static,
    Constants,
    SmallUploads,
    Staging,
}

impl PageKind {
    #[inline]
    fn page_size(self) -> u32 {
        match self {
            Self::Vertices | Self::Readable | Self::Staging => 1 << 20,
            Self::Indices | Self::Static | Self::Constants | Self::SmallUploads => 256 << 10,
        }
    }

    fn usages(self, memory: &Memory) -> (Usage, MemoryUsage) {
        let geometry = Usage::VERTEX_BUFFER | Usage::INDEX_BUFFER | Usage::TRANSFER_SRC;
        match self {
            Self::Vertices | Self::Indices | Self::Static => (geometry, MemoryUsage::Shared),
            Self::Readable => (geometry, MemoryUsage::Host),
            Self::Constants => (Usage::UNIFORM_BUFFER | Usage::STORAGE_BUFFER, MemoryUsage::Shared),
            Self::SmallUploads => (Usage::TRANSFER_SRC, MemoryUsage::Shared),
            Self::Staging => (Usage::TRANSFER_SRC, memory.staging_usage()),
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
    kind: PageKind,
    capacity: u32,
    /// A count of its slices, plus one while it is its kind's current page.
    references: u32,
}

#[derive(Default)]
pub(super) struct Pages {
    pages: IdMap<Page>,
    /// For each kind, the start of the room left in its page.
    cursors: [Option<Location>; PAGE_KINDS],
    /// For each kind, the pages that nothing holds, oldest first.
    pools: [VecDeque<(Stamp, BufferId)>; PAGE_KINDS],
    pooled_bytes: u64,
    held_bytes: u64,
}

impl Pages {
    #[inline(always)]
    fn page(&mut self, id: BufferId) -> &mut Page {
        self.pages.get_mut(id).unwrap_or_else(|| unreachable!("a held or pooled page exists"))
    }

    #[inline(always)]
    fn mapped(&mut self, slice: &Slice) -> NonNull<[u8]> {
        self.page(slice.location.buffer).buffer.mapped(slice.location.offset as usize, slice.length as usize)
    }
}

impl Storage {
    /// `length` is a multiple of the kind's alignment, which keeps every slice aligned.
    #[inline(always)]
    pub fn take(&mut self, kind: PageKind, length: u32) -> Result<Slice> {
        let location = match &mut self.pages.cursors[kind as usize] {
            Some(cursor) if length <= kind.page_size() - cursor.offset => {
                std::mem::replace(cursor, cursor.plus(length))
            }
            _ => self.take_from_new_page(kind, length)?,
        };
        self.pages.page(location.buffer).references += 1;
        Ok(Slice { location, length })
    }

    #[inline]
    pub fn release(&mut self, slice: Slice) {
        self.release_page(slice.location.buffer);
    }

    /// Bytes for the recording being made, and no later one.
    #[inline(always)]
    pub fn scratch(&mut self, kind: PageKind, length: u32) -> Result<(Location, &mut [u8])> {
        let slice = self.take(kind, length)?;
        self.release_page(slice.location.buffer);
        Ok((slice.location, self.bytes(&slice)))
    }

    /// Copies bytes to where a transfer can read them.
    pub fn stage(&mut self, bytes: &[u8]) -> Result<Location> {
        let (location, room, copier) = self.staging_room(bytes.len())?;
        copier.copy(bytes, room);
        Ok(location)
    }

    /// As [`Self::stage`], and gives what `map` makes of each chunk of the bytes.
    pub fn stage_and_map<T: Clone + Default + Send>(
        &mut self,
        bytes: &[u8],
        chunk: usize,
        map: impl Fn(&[u8]) -> T + Sync,
    ) -> Result<(Location, Vec<T>)> {
        let (location, room, copier) = self.staging_room(bytes.len())?;
        Ok((location, copier.copy_and_map(bytes, room, chunk, map)))
    }

    fn staging_room(&mut self, length: usize) -> Result<(Location, &mut [u8], &Copier)> {
        let kind = if length <= MAX_SMALL_UPLOAD { PageKind::SmallUploads } else { PageKind::Staging };
        // The largest texel block.
        let (location, room) = self.scratch(kind, (length as u32).next_multiple_of(16))?;
        let mut room = NonNull::from(&mut room[..length]);
        // SAFETY: the page stays mapped while `self` has it, and nothing else reaches it during this borrow of `self`.
        Ok((location, unsafe { room.as_mut() }, &self.copier))
    }

    /// The caller must not change bytes that a recording which has yet to run will read.
    #[inline(always)]
    pub fn bytes(&mut self, slice: &Slice) -> &mut [u8] {
        // SAFETY: the page stays mapped while `self` has it, and the CPU reaches it only through a borrow of `self`.
        unsafe { self.pages.mapped(slice).as_mut() }
    }

    /// Some devices have no memory that is both cached and coherent, even for [`PageKind::Readable`].
    pub fn is_cached(&mut self, slice: &Slice) -> bool {
        self.pages.page(slice.location.buffer).buffer.is_cached()
    }

    /// Copies the start of one slice to another. It is slow unless `from` is cached.
    pub fn copy(&mut self, from: &Slice, to: &mut Slice, length: u32) {
        // SAFETY: both pages stay mapped while `self` has them, and two slices that are held together do not overlap.
        let (from, to) = unsafe { (self.pages.mapped(from).as_ref(), self.pages.mapped(to).as_mut()) };
        to[..length as usize].copy_from_slice(&from[..length as usize]);
    }

    /// Whether mapped video memory is plentiful enough to keep things in.
    pub fn can_keep_mapped(&self) -> bool {
        self.context.memory.staging_usage() == MemoryUsage::Shared
    }

    /// The size of the pages that slices keep from being used again.
    pub fn held_bytes(&self) -> u64 {
        self.pages.held_bytes
    }

    #[cold]
    fn take_from_new_page(&mut self, kind: PageKind, length: u32) -> Result<Location> {
        let capacity = length.max(1).next_multiple_of(kind.page_size());
        let id = match self.reuse_page(kind, capacity) {
            Some(id) => id,
            None => self.create_page(kind, capacity)?,
        };
        let capacity = u64::from(self.pages.page(id).capacity);
        self.pages.held_bytes += capacity;
        self.pending_bytes += capacity;
        if kind == PageKind::Staging {
            self.staged += capacity;
        }
        let start = Location { buffer: id, offset: 0 };
        // A larger page is dedicated to its one slice.
        if capacity == u64::from(kind.page_size()) {
            self.pages.page(id).references += 1;
            if let Some(full) = self.pages.cursors[kind as usize].replace(start.plus(length)) {
                self.release_page(full.buffer);
            }
        }
        Ok(start)
    }

    /// The most recently used page that fits: it is the warmest, and lets the oldest be freed.
    fn reuse_page(&mut self, kind: PageKind, capacity: u32) -> Option<BufferId> {
        let released = self.released();
        let Pages { pages, pools, .. } = &mut self.pages;
        let fits = |page: &Page| capacity <= page.capacity && page.capacity / 2 < capacity;
        let pools = &mut pools[kind as usize];
        let usable = |&(stamp, id): &(Stamp, BufferId)| stamp <= released && pages.get(id).is_some_and(fits);
        let (_, id) = pools.remove(pools.iter().rposition(usable)?)?;
        self.pages.pooled_bytes -= u64::from(self.pages.page(id).capacity);
        Some(id)
    }

    fn create_page(&mut self, kind: PageKind, capacity: u32) -> Result<BufferId> {
        let (usage, memory_usage) = kind.usages(&self.context.memory);
        let padding = if kind == PageKind::Constants { CONSTANTS_RANGE } else { 0 };
        let (id, buffer) = self.add_buffer((capacity + padding) as usize, usage, memory_usage)?;
        self.pages.pages.insert(id, Page { buffer, kind, capacity, references: 0 });
        Ok(id)
    }

    #[inline(always)]
    fn release_page(&mut self, id: BufferId) {
        let page = self.pages.page(id);
        page.references -= 1;
        if page.references == 0 {
            self.return_to_pool(id);
        }
    }

    #[cold]
    fn return_to_pool(&mut self, id: BufferId) {
        let page = self.pages.page(id);
        let (kind, capacity) = (page.kind, u64::from(page.capacity));
        self.pages.pools[kind as usize].push_back((self.stamp, id));
        self.pages.pooled_bytes += capacity;
        self.pages.held_bytes -= capacity;
    }

    pub(super) fn trim_pages(&mut self) {
        for kind in 0..self.pages.pools.len() {
            while let Some(&(since, id)) = self.pages.pools[kind].front()
                && self.stamp - since
                    > if self.pages.pooled_bytes > POOL_BUDGET { SHORT_POOL_LIFETIME } else { POOL_LIFETIME }
            {
                self.pages.pools[kind].pop_front();
                self.pages.pooled_bytes -= u64::from(self.pages.page(id).capacity);
                self.pages.pages.remove(id);
                self.free_buffer(id, 0);
            }
        }
    }
}
