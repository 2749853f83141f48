//! Vertex and index buffers.
//!
//! [`allocator`] decides where a write goes. A buffer that the game has stopped writing moves to video memory, a few in
//! each frame, and one that is mostly unwritten gets its zeros only when a draw may read them.

mod allocator;
mod last_write;
mod mirror;

use std::collections::VecDeque;

pub use allocator::BufferKind;
use allocator::{Allocator, Buffer};
use mirror::Mirror;

use super::sprite_layout::{leading_quads, quad_index};
use super::{Device, Handle, Table};
use crate::fault::{Result, refuse};
use crate::recorder::{Location, StridedRange, Transfer};
use crate::vulkan::Readback;
use crate::xna::{IndexSize, SetDataOptions};

/// Frames without a write after which a buffer moves to video memory, where it draws faster and holds no page.
const IDLE_FRAMES: u64 = 16;
/// While slices hold more pages than this, old ones move even if they are still appended to.
const HELD_BUDGET: u64 = 64 << 20;
/// The bytes that may move in one frame. Until the GPU has copied them they take twice their size.
const MIGRATION_BUDGET: u64 = 1 << 20;
/// What a move costs beyond its bytes, for making the buffer.
const MIGRATION_OVERHEAD: u64 = 4 << 10;

pub struct Buffers {
    tables: [Table<Buffer>; 2],
    /// Every buffer that has a slice, and some that had.
    mapped: VecDeque<(BufferKind, Handle)>,
}

impl Default for Buffers {
    fn default() -> Self {
        Self { tables: [Table::new("vertex buffer"), Table::new("index buffer")], mapped: VecDeque::new() }
    }
}

impl Buffers {
    /// Gives each live buffer, with whether it is dynamic and its size.
    pub fn list(&self, kind: BufferKind) -> impl Iterator<Item = (Handle, bool, u32)> {
        self.tables[kind as usize].iter().map(|(handle, buffer)| (handle, buffer.dynamic, buffer.size))
    }

    /// Whether a live buffer's contents end early because the rest was discarded.
    pub fn is_discarded(&self, kind: BufferKind, handle: Handle) -> Option<bool> {
        let buffer = self.tables[kind as usize].find(handle)?;
        Some(buffer.mapped.as_ref().is_some_and(|mapped| mapped.filled < buffer.size) && !buffer.has_unwritten_tail())
    }

    /// Gives bytes of a buffer, if the CPU happens to have them.
    pub fn known_bytes(&self, kind: BufferKind, handle: Handle, offset: i64, length: u32) -> Option<&[u8]> {
        self.tables[kind as usize].find(handle)?.last_write.get(offset, length)
    }

    /// Gives the index at this place of its buffer, if the CPU happens to know it.
    pub fn known_index(&self, buffer: Handle, size: IndexSize, place: i64) -> Option<u32> {
        let quads = self.tables[BufferKind::Index as usize].find(buffer)?.quads;
        if size == IndexSize::Sixteen && place < 6 * i64::from(quads) {
            return Some(quad_index(place as u32));
        }
        let bytes = self.known_bytes(BufferKind::Index, buffer, place * i64::from(size.bytes()), size.bytes())?;
        Some(bytes.iter().rev().fold(0, |index, &byte| index << 8 | u32::from(byte)))
    }
}

/// A buffer as a draw sees it.
#[derive(Clone, Copy)]
pub struct BufferView {
    pub location: Location,
    pub filled: u32,
    pub size: u32,
    pub has_unwritten_tail: bool,
    pub quads: u32,
}

#[inline]
fn check_range(buffer: &Buffer, range: StridedRange) -> Result {
    if range.end() > buffer.size {
        refuse!("offsetInBytes and the length reach byte {}, past the buffer's {}", range.end(), buffer.size);
    }
    Ok(())
}

impl Device {
    #[inline]
    fn buffers_and_allocator(&mut self) -> (&mut Buffers, Allocator<'_>) {
        let allocator =
            Allocator { storage: self.gpu.storage(), recorder: &mut self.recorder, frame: self.totals.frames };
        (&mut self.buffers, allocator)
    }

    pub fn create_buffer(&mut self, kind: BufferKind, dynamic: bool, is_write_only: bool, size: u32) -> Handle {
        let mirror = Mirror::new(dynamic, is_write_only, size);
        self.buffers.tables[kind as usize].insert(Buffer::new(kind, dynamic, size, mirror))
    }

    pub fn dispose_buffer(&mut self, kind: BufferKind, handle: Handle) -> Result {
        let buffer = self.buffers.tables[kind as usize].remove(handle, "buffer")?;
        if let Some(mapped) = buffer.mapped {
            self.gpu.storage().release(mapped.slice);
        }
        if let Some(device_local) = buffer.device_local {
            self.gpu.storage().free_buffer(device_local, buffer.size.into());
        }
        self.geometry.buffer_moved(kind);
        self.read_cache.forget(handle);
        self.submit_if_full();
        Ok(())
    }

    /// `bytes` is only looked at once the range is known to be good.
    #[inline]
    pub fn write_buffer<'a>(
        &mut self,
        kind: BufferKind,
        handle: Handle,
        range: Option<StridedRange>,
        options: SetDataOptions,
        bytes: impl FnOnce(usize) -> Result<&'a [u8]>,
    ) -> Result {
        self.geometry.buffer_moved(kind);
        self.read_cache.forget(handle);
        let is_looking = self.coverage.is_looking();
        let (buffers, mut allocator) = self.buffers_and_allocator();
        let buffer = buffers.tables[kind as usize].get(handle, "buffer")?;
        let Some(range) = range else { return Ok(()) };
        check_range(buffer, range)?;
        let bytes = bytes(range.bytes())?;
        buffer.quads = 0;
        if allocator.make_room(buffer, range, options)? {
            allocator.write_mapped(buffer, range, bytes);
            buffer.written_in_frame = allocator.frame;
            if !std::mem::replace(&mut buffer.is_listed, true) {
                buffers.mapped.push_back((kind, handle));
            }
        } else {
            let staged = allocator.storage.stage(bytes)?;
            let device_local = allocator.migrate(buffer, bytes.len() == buffer.size as usize)?;
            let no_overwrite = options == SetDataOptions::NoOverwrite;
            allocator.recorder.transfer(Transfer::WriteBuffer { from: staged, to: device_local, range, no_overwrite });
        }
        buffer.last_write.replace(range, bytes, is_looking || !buffer.dynamic);
        if let Some(mirror) = &mut buffer.mirror {
            mirror.write(range, options, bytes);
        }
        buffer.appended_to = match options {
            SetDataOptions::NoOverwrite => buffer.appended_to.max(range.end()),
            SetDataOptions::None | SetDataOptions::Discard => buffer.appended_to - buffer.appended_to.div_ceil(8),
        };
        if kind == BufferKind::Vertex {
            self.look_for_sprites(handle, range, bytes);
        } else if !buffer.dynamic && range.offset == 0 {
            buffer.quads = leading_quads(bytes);
        }
        self.totals.bytes_uploaded += bytes.len() as u64;
        self.submit_if_full();
        Ok(())
    }

    /// The span that [`Self::read_buffer`] would fetch, if the buffer has a mirror.
    pub fn read_mirror(&mut self, kind: BufferKind, handle: Handle, range: StridedRange) -> Result<Option<&[u8]>> {
        let buffer = self.buffers.tables[kind as usize].get(handle, "buffer")?;
        check_range(buffer, range)?;
        Ok(buffer.mirror.as_ref().map(|mirror| mirror.span(range)))
    }

    pub(super) fn buffer_size(&mut self, kind: BufferKind, handle: Handle) -> Result<u32> {
        Ok(self.buffers.tables[kind as usize].get(handle, "buffer")?.size)
    }

    /// Reads past the cache: the span from the first element on, as far as it has contents; `None` if that is nothing.
    pub(super) fn read_buffer(
        &mut self,
        kind: BufferKind,
        handle: Handle,
        range: Option<StridedRange>,
    ) -> Result<Option<Readback>> {
        let buffer = self.buffers.tables[kind as usize].get(handle, "buffer")?;
        let Some(range) = range else { return Ok(None) };
        check_range(buffer, range)?;
        let (start, filled) = match (&buffer.mapped, buffer.device_local) {
            (Some(mapped), _) => (mapped.slice.location(), mapped.filled),
            (None, Some(device_local)) => (Location { buffer: device_local, offset: 0 }, buffer.size),
            (None, None) => return Ok(None),
        };
        let bytes = range.end().min(filled).saturating_sub(range.offset);
        if bytes == 0 {
            return Ok(None);
        }
        buffer.last_use = self.gpu.stamp();
        let readback = self.gpu.storage().lend_readback(bytes as usize, bytes as usize)?;
        self.recorder.transfer(Transfer::ReadBuffer { from: start.plus(range.offset), to: readback.start(), bytes });
        self.submit_read();
        Ok(Some(readback))
    }

    #[inline]
    pub fn has_vertex_buffer(&self, handle: Handle) -> bool {
        self.buffers.tables[BufferKind::Vertex as usize].find(handle).is_some()
    }

    #[inline]
    pub fn check_vertex_buffer(&mut self, handle: Handle) -> Result {
        self.buffers.tables[BufferKind::Vertex as usize].get(handle, "vertexBuffer").map(drop)
    }

    /// Notes that this recording draws from the buffer.
    #[inline(always)]
    pub(super) fn view_buffer(&mut self, kind: BufferKind, handle: Handle, argument: &str) -> Result<BufferView> {
        let (buffers, mut allocator) = self.buffers_and_allocator();
        let buffer = buffers.tables[kind as usize].get(handle, argument)?;
        buffer.last_use = allocator.storage.stamp();
        if let Some(mapped) = &buffer.mapped {
            let (location, has_unwritten_tail) = (mapped.slice.location(), buffer.has_unwritten_tail());
            return Ok(BufferView {
                location,
                filled: mapped.filled,
                size: buffer.size,
                has_unwritten_tail,
                quads: buffer.quads,
            });
        }
        let device_local = buffer.device_local.map_or_else(|| allocator.migrate(buffer, false), Ok)?;
        let location = Location { buffer: device_local, offset: 0 };
        Ok(BufferView {
            location,
            filled: buffer.size,
            size: buffer.size,
            has_unwritten_tail: false,
            quads: buffer.quads,
        })
    }

    pub(super) fn zero_unwritten_tail(&mut self, kind: BufferKind, handle: Handle) -> Result {
        let (buffers, mut allocator) = self.buffers_and_allocator();
        if let Some(buffer) = buffers.tables[kind as usize].find_mut(handle).filter(|it| it.has_unwritten_tail()) {
            allocator.zero_tail(buffer)?;
            self.geometry.buffer_moved(kind);
        }
        Ok(())
    }

    /// Looks at a share of the buffers that have slices, and moves idle ones within a budget. Called once a frame.
    pub(super) fn migrate_idle_buffers(&mut self) {
        let (Buffers { tables, mapped }, mut allocator) = self.buffers_and_allocator();
        let (is_over_budget, mut spent) = (allocator.storage.held_bytes() > HELD_BUDGET, 0);
        for _ in 0..mapped.len().div_ceil(IDLE_FRAMES as usize) {
            let Some((kind, handle)) = mapped.pop_front() else { break };
            let Some(buffer) = tables[kind as usize].find_mut(handle) else { continue };
            let last_write = match &buffer.mapped {
                Some(mapped) if is_over_budget => Some(mapped.taken_in_frame),
                Some(mapped) if !mapped.is_static && !buffer.is_sparse() => Some(buffer.written_in_frame),
                Some(_) | None => None,
            };
            if last_write.is_some_and(|frame| allocator.frame - frame >= IDLE_FRAMES) {
                spent += u64::from(buffer.size) + MIGRATION_OVERHEAD;
                // Without memory for it, the buffer is fine where it is.
                let _ = allocator.migrate(buffer, false);
            }
            buffer.is_listed = buffer.mapped.is_some();
            if buffer.is_listed {
                mapped.push_back((kind, handle));
            }
            if spent >= MIGRATION_BUDGET {
                break;
            }
        }
    }
}
