//! Vertex and index buffers.
//!
//! A buffer's contents are in a mapped slice while the game streams through it, and in video memory of its own while it
//! does not. Replacing the contents takes a new slice, so it never waits and never splits a pass.

use std::collections::VecDeque;

use super::{Device, Handle, Table};
use crate::fault::{Result, refuse};
use crate::recorder::{BufferId, Location, Spread, Stamp};
use crate::vulkan::{Readback, Slice, Stream};
use crate::xna::SetDataOptions;

/// The most that a write copies or zeroes beyond its own bytes to stay in a slice. Past it, the GPU does the copying.
const MOST_CARRIED: u32 = 64 << 10;
/// The most that a discard sets aside for later appends. Appends beyond it are copied by the GPU.
const MOST_RESERVED: u32 = 8 << 20;
/// A reserve above this gets an eighth more, from which a run of small discards takes its slices.
const LARGE_RESERVE: u32 = 256 << 10;
/// Frames without a write after which a buffer moves to video memory, where it draws faster and holds no page.
const SETTLING_FRAMES: u64 = 16;
/// While slices hold more pages than this, old ones move even if they are still appended to.
const HELD_BUDGET: u64 = 64 << 20;
/// The bytes that may move in one frame. Until the GPU has copied them they take twice their size.
const SETTLING_BUDGET: u64 = 1 << 20;
/// What a move costs beyond its bytes, for making the buffer.
const SETTLING_OVERHEAD: u64 = 4 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BufferKind {
    Vertex,
    Index,
}

struct Mapped {
    slice: Slice,
    /// The bytes that have contents. The rest were discarded or never written, and read as zero.
    filled: u32,
    is_readable: bool,
    taken_in_frame: u64,
}

impl Mapped {
    #[inline]
    fn has_room_for(&self, spread: Spread) -> bool {
        spread.end() <= self.slice.length() && spread.offset.saturating_sub(self.filled) <= MOST_CARRIED
    }
}

pub struct Buffer {
    kind: BufferKind,
    size: u32,
    dynamic: bool,
    /// Where the contents are, if present.
    mapped: Option<Mapped>,
    /// Where they are otherwise. Neither is there before the first write.
    own: Option<BufferId>,
    /// How far `NoOverwrite` has reached of late. A discard makes room for that to happen again. It fades slowly, as
    /// SpriteBatch discards several times in a row for a long batch and then goes back to appending.
    appended_to: u32,
    drawn: Stamp,
    written_in_frame: u64,
    is_listed: bool,
    /// Until the first discard, a draw must find zeros in what has not been written.
    was_discarded: bool,
}

impl Buffer {
    /// Whether its slice ends before the buffer does, where a draw would have to find zeros.
    #[inline]
    fn has_unwritten_tail(&self) -> bool {
        !self.was_discarded && self.mapped.as_ref().is_some_and(|mapped| mapped.filled < self.size)
    }

    /// Whether memory of its own would mostly hold zeros that nothing has asked for.
    fn is_sparse(&self) -> bool {
        let unwritten = |mapped: &Mapped| self.size - mapped.filled > mapped.filled.max(MOST_CARRIED);
        self.own.is_none() && self.mapped.as_ref().is_some_and(unwritten)
    }
}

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

/// A buffer as a draw sees it.
#[derive(Clone, Copy)]
pub struct BufferView {
    pub location: Location,
    pub filled: u32,
    pub size: u32,
    pub has_unwritten_tail: bool,
}

#[inline]
fn check_range(buffer: &Buffer, spread: Spread) -> Result {
    if spread.end() > buffer.size {
        refuse!("offsetInBytes and the length reach byte {}, past the buffer's {}", spread.end(), buffer.size);
    }
    Ok(())
}

/// The parts of a device that moving a buffer's contents needs.
struct Mover<'a> {
    storage: &'a mut crate::vulkan::Storage,
    recorder: &'a mut crate::recorder::Recorder,
    frame: u64,
}

impl Mover<'_> {
    /// Gives the buffer a new slice with the first `kept` bytes of the old one.
    #[inline(always)]
    fn remap(&mut self, buffer: &mut Buffer, options: SetDataOptions, length: u32, kept: u32) -> Result {
        let stream = match (options, buffer.kind) {
            // Only a game that gives no hint makes us keep what it does not overwrite.
            (SetDataOptions::None, _) => Stream::Readable,
            (_, BufferKind::Vertex) => Stream::Vertices,
            (_, BufferKind::Index) => Stream::Indices,
        };
        let mut slice = self.storage.take(stream, length.next_multiple_of(4))?;
        if let Some(old) = buffer.mapped.take() {
            if kept > 0 {
                self.storage.copy(&old.slice, &mut slice, kept);
            }
            self.storage.release(old.slice);
        }
        let is_readable = stream == Stream::Readable;
        buffer.mapped = Some(Mapped { slice, filled: kept, is_readable, taken_in_frame: self.frame });
        buffer.drawn = 0;
        Ok(())
    }

    /// Gives the buffer an empty slice of at least `length` bytes, with room to append if it was appended to before.
    #[inline(always)]
    fn discard(&mut self, buffer: &mut Buffer, length: u32) -> Result {
        buffer.was_discarded = true;
        let reserve = buffer.appended_to.saturating_mul(2).min(buffer.size).min(MOST_RESERVED);
        if reserve <= LARGE_RESERVE.max(length) {
            return self.remap(buffer, SetDataOptions::Discard, reserve.max(length), 0);
        }
        // No draw reads what was left of the last reserve, so it can serve again.
        if let Some(mapped) = &mut buffer.mapped
            && let used = mapped.filled.next_multiple_of(4)
            && mapped.slice.length() - used >= reserve
        {
            mapped.slice.skip(used);
            (mapped.filled, buffer.drawn) = (0, 0);
            return Ok(());
        }
        self.remap(buffer, SetDataOptions::Discard, reserve + reserve / 8, 0)
    }

    /// Readies a slice for the write, unless video memory of its own suits the buffer better.
    #[inline(always)]
    fn make_room(&mut self, buffer: &mut Buffer, spread: Spread, options: SetDataOptions) -> Result<bool> {
        match (options, &buffer.mapped) {
            (SetDataOptions::Discard, _) if spread.offset <= MOST_CARRIED => {
                self.discard(buffer, spread.end()).map(|()| true)
            }
            (SetDataOptions::NoOverwrite, Some(mapped)) if mapped.has_room_for(spread) => Ok(true),
            _ => self.make_room_to_keep_contents(buffer, spread, options),
        }
    }

    #[inline(never)]
    fn make_room_to_keep_contents(
        &mut self,
        buffer: &mut Buffer,
        spread: Spread,
        options: SetDataOptions,
    ) -> Result<bool> {
        let (end, streams) = (spread.end(), buffer.dynamic || buffer.drawn == self.recorder.stamp());
        let covers = |bytes| spread.offset == 0 && spread.is_packed() && end >= bytes;
        let carries = |mapped: &Mapped| mapped.filled.max(end) - spread.bytes() as u32 <= MOST_CARRIED;
        match &buffer.mapped {
            None if streams && covers(buffer.size) => self.remap(buffer, options, end, 0)?,
            None if streams && buffer.own.is_none() && buffer.size <= MOST_CARRIED => {
                self.remap(buffer, options, buffer.size, 0)?;
                self.fill_to(buffer, buffer.size);
            }
            None if streams && buffer.own.is_none() && end - spread.bytes() as u32 <= MOST_CARRIED => {
                self.remap(buffer, SetDataOptions::None, end, 0)?;
            }
            Some(mapped) if buffer.drawn <= self.storage.completed() && mapped.has_room_for(spread) => {}
            Some(mapped) if covers(mapped.filled) => self.remap(buffer, options, end, 0)?,
            Some(mapped) if mapped.is_readable && carries(mapped) => {
                self.remap(buffer, SetDataOptions::None, end.max(mapped.filled), mapped.filled)?;
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// Extends the contents with zeros.
    #[inline(always)]
    fn fill_to(&mut self, buffer: &mut Buffer, end: u32) {
        if let Some(mapped) = &mut buffer.mapped
            && end > mapped.filled
        {
            self.storage.bytes(&mapped.slice)[mapped.filled as usize..end as usize].fill(0);
            mapped.filled = end;
        }
    }

    #[inline(always)]
    fn write_mapped(&mut self, buffer: &mut Buffer, spread: Spread, bytes: &[u8]) {
        self.fill_to(buffer, if spread.is_packed() { spread.offset } else { spread.end() });
        if let Some(mapped) = &mut buffer.mapped {
            spread.scatter(bytes, self.storage.bytes(&mapped.slice));
            mapped.filled = mapped.filled.max(spread.end());
        }
    }

    /// Moves the contents to video memory. `replaced` says that the caller is about to write all of it.
    #[inline(never)]
    fn settle(&mut self, buffer: &mut Buffer, replaced: bool) -> Result<BufferId> {
        let own = match buffer.own {
            Some(own) => own,
            None => {
                let own = self.storage.create_buffer(buffer.size)?;
                if !replaced && buffer.mapped.as_ref().is_none_or(|mapped| mapped.filled < buffer.size) {
                    self.recorder.zero_buffer(own);
                }
                *buffer.own.insert(own)
            }
        };
        if let Some(Mapped { slice, filled, .. }) = buffer.mapped.take() {
            self.recorder.write_buffer(slice.location(), own, Spread::packed(0, filled), false);
            self.storage.release(slice);
        }
        Ok(own)
    }
}

impl Device {
    #[inline]
    fn buffers_and_mover(&mut self) -> (&mut Buffers, Mover<'_>) {
        let mover = Mover { storage: &mut self.gpu.storage, recorder: &mut self.recorder, frame: self.totals.frames };
        (&mut self.buffers, mover)
    }

    pub fn create_buffer(&mut self, kind: BufferKind, dynamic: bool, size: u32) -> Handle {
        let buffer = Buffer {
            kind,
            size,
            dynamic,
            mapped: None,
            own: None,
            appended_to: 0,
            drawn: 0,
            written_in_frame: 0,
            is_listed: false,
            was_discarded: false,
        };
        self.buffers.tables[kind as usize].insert(buffer)
    }

    pub fn dispose_buffer(&mut self, kind: BufferKind, handle: Handle) -> Result {
        let buffer = self.buffers.tables[kind as usize].remove(handle, "buffer")?;
        if let Some(mapped) = buffer.mapped {
            self.gpu.storage.release(mapped.slice);
        }
        if let Some(own) = buffer.own {
            self.gpu.storage.free_buffer(own, buffer.size.into());
        }
        self.geometry.buffer_moved(kind);
        self.submit_if_full();
        Ok(())
    }

    /// `bytes` is only looked at once the range is known to be good.
    #[inline]
    pub fn write_buffer<'a>(
        &mut self,
        kind: BufferKind,
        handle: Handle,
        spread: Option<Spread>,
        options: SetDataOptions,
        bytes: impl FnOnce(usize) -> Result<&'a [u8]>,
    ) -> Result {
        self.geometry.buffer_moved(kind);
        let (buffers, mut mover) = self.buffers_and_mover();
        let buffer = buffers.tables[kind as usize].get(handle, "buffer")?;
        let Some(spread) = spread else { return Ok(()) };
        check_range(buffer, spread)?;
        let bytes = bytes(spread.bytes())?;
        if mover.make_room(buffer, spread, options)? {
            mover.write_mapped(buffer, spread, bytes);
            buffer.written_in_frame = mover.frame;
            if !std::mem::replace(&mut buffer.is_listed, true) {
                buffers.mapped.push_back((kind, handle));
            }
        } else {
            let staged = mover.storage.stage(bytes)?;
            let own = mover.settle(buffer, bytes.len() == buffer.size as usize)?;
            mover.recorder.write_buffer(staged, own, spread, options == SetDataOptions::NoOverwrite);
        }
        buffer.appended_to = match options {
            SetDataOptions::NoOverwrite => buffer.appended_to.max(spread.end()),
            _ => buffer.appended_to - buffer.appended_to.div_ceil(8),
        };
        self.totals.bytes_uploaded += bytes.len() as u64;
        self.submit_if_full();
        Ok(())
    }

    /// Returns the span from the first element on, as far as it has contents; `None` if that is nothing.
    pub fn read_buffer(
        &mut self,
        kind: BufferKind,
        handle: Handle,
        spread: Option<Spread>,
    ) -> Result<Option<Readback>> {
        let buffer = self.buffers.tables[kind as usize].get(handle, "buffer")?;
        let Some(spread) = spread else { return Ok(None) };
        check_range(buffer, spread)?;
        let (start, filled) = match (&buffer.mapped, buffer.own) {
            (Some(mapped), _) => (mapped.slice.location(), mapped.filled),
            (None, Some(own)) => (Location { buffer: own, offset: 0 }, buffer.size),
            (None, None) => return Ok(None),
        };
        let bytes = spread.end().min(filled).saturating_sub(spread.offset);
        if bytes == 0 {
            return Ok(None);
        }
        buffer.drawn = self.recorder.stamp();
        let readback = self.gpu.storage.lend_readback(bytes as usize)?;
        self.recorder.read_buffer(start.plus(spread.offset), readback.id(), bytes);
        self.submit(None);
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
        let (buffers, mut mover) = self.buffers_and_mover();
        let buffer = buffers.tables[kind as usize].get(handle, argument)?;
        buffer.drawn = mover.recorder.stamp();
        if let Some(mapped) = &buffer.mapped {
            let (location, has_unwritten_tail) = (mapped.slice.location(), buffer.has_unwritten_tail());
            return Ok(BufferView { location, filled: mapped.filled, size: buffer.size, has_unwritten_tail });
        }
        let own = buffer.own.map_or_else(|| mover.settle(buffer, false), Ok)?;
        mover.recorder.use_buffer(own);
        let location = Location { buffer: own, offset: 0 };
        Ok(BufferView { location, filled: buffer.size, size: buffer.size, has_unwritten_tail: false })
    }

    /// Moves a buffer that has an unwritten tail to video memory, where the GPU fills the tail with zeros.
    pub(super) fn zero_unwritten_tail(&mut self, kind: BufferKind, handle: Handle) -> Result {
        let (buffers, mut mover) = self.buffers_and_mover();
        if let Some(buffer) = buffers.tables[kind as usize].find_mut(handle).filter(|it| it.has_unwritten_tail()) {
            mover.settle(buffer, false)?;
            self.geometry.buffer_moved(kind);
        }
        Ok(())
    }

    /// Looks at a share of the buffers that have slices, and moves idle ones within a budget. Called once a frame.
    pub(super) fn settle_idle_buffers(&mut self) {
        let (Buffers { tables, mapped }, mut mover) = self.buffers_and_mover();
        let (is_crowded, mut spent) = (mover.storage.held_bytes() > HELD_BUDGET, 0);
        for _ in 0..mapped.len().div_ceil(SETTLING_FRAMES as usize) {
            let Some((kind, handle)) = mapped.pop_front() else { break };
            let Some(buffer) = tables[kind as usize].find_mut(handle) else { continue };
            let last_use = match &buffer.mapped {
                Some(mapped) if is_crowded => Some(mapped.taken_in_frame),
                Some(_) if !buffer.is_sparse() => Some(buffer.written_in_frame),
                Some(_) | None => None,
            };
            if last_use.is_some_and(|frame| mover.frame - frame >= SETTLING_FRAMES) {
                spent += u64::from(buffer.size) + SETTLING_OVERHEAD;
                // Without memory for it, the buffer is fine where it is.
                let _ = mover.settle(buffer, false);
            }
            buffer.is_listed = buffer.mapped.is_some();
            if buffer.is_listed {
                mapped.push_back((kind, handle));
            }
            if spent >= SETTLING_BUDGET {
                break;
            }
        }
    }
}
