//! Decides where each write to a buffer goes.
//!
//! A buffer's contents are in a mapped slice while the game streams through it, and in video memory of its own while it
//! does not. No write waits for the GPU. Each takes the first of these ways that is open to it:
//!
//! 1. `Discard` takes a new slice of the bytes written, with room to append if the buffer was appended to before.
//! 2. `NoOverwrite`, or any write to a slice that no unfinished draw uses, goes into the slice in place. `NoOverwrite` does
//!    not replace bytes that way while a draw that the game has seen finish may be drawn again.
//! 3. A write that replaces all the contents takes a new slice, as does the first write to a dynamic buffer. A small static
//!    buffer that is filled whole also takes one, in video memory, and keeps it.
//! 4. A write that leaves little of the contents takes a new slice, and the CPU carries the rest over, if it is cached.
//! 5. Anything else is staged, and copied by the GPU to the buffer's own video memory. Only this can split a pass.

use super::last_write::LastWrite;
use super::mirror::Mirror;
use crate::fault::Result;
use crate::recorder::{BufferId, Recorder, Stamp, StridedRange, Transfer};
use crate::vulkan::{PageKind, Slice, Storage};
use crate::xna::SetDataOptions;

/// The most that a write copies or zeroes beyond its own bytes to stay in a slice. Past it, the GPU does the copying.
const MAX_CARRIED: u32 = 64 << 10;
/// The most that a discard sets aside for later appends. Appends beyond it are copied by the GPU.
const MAX_RESERVED: u32 = 8 << 20;
/// A reserve above this gets an eighth more, from which a run of small discards takes its slices.
const LARGE_RESERVE: u32 = 256 << 10;
/// Up to this size, making a Vulkan buffer and a copy on the GPU costs far more than the bytes.
const MAX_SMALL_STATIC: u32 = 16 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BufferKind {
    Vertex,
    Index,
}

pub struct Mapped {
    pub slice: Slice,
    /// The bytes that have contents. The rest were discarded or never written, and read as zero.
    pub filled: u32,
    is_readable: bool,
    /// It draws as fast as memory of its own would, among slices that last as long.
    pub is_static: bool,
    pub taken_in_frame: u64,
}

impl Mapped {
    #[inline]
    fn has_room_for(&self, range: StridedRange) -> bool {
        range.end() <= self.slice.length() && range.offset.saturating_sub(self.filled) <= MAX_CARRIED
    }
}

pub struct Buffer {
    kind: BufferKind,
    pub size: u32,
    pub dynamic: bool,
    /// Where the contents are, if present.
    pub mapped: Option<Mapped>,
    /// Where they are otherwise. Neither is there before the first write.
    pub device_local: Option<BufferId>,
    pub mirror: Option<Mirror>,
    pub last_write: LastWrite,
    /// How far `NoOverwrite` has reached of late. A discard makes room for that to happen again. It fades slowly, as
    /// SpriteBatch discards several times in a row for a long batch and then goes back to appending.
    pub appended_to: u32,
    /// The last recording that reads its slice, or 0.
    pub last_use: Stamp,
    pub written_in_frame: u64,
    pub is_listed: bool,
    /// For a static index buffer, how many quads of consecutive vertices it starts with.
    pub quads: u32,
    /// Until the first discard, a draw must find zeros in what has not been written.
    was_discarded: bool,
}

impl Buffer {
    pub fn new(kind: BufferKind, dynamic: bool, size: u32, mirror: Option<Mirror>) -> Self {
        Self {
            kind,
            size,
            dynamic,
            mapped: None,
            device_local: None,
            mirror,
            last_write: LastWrite::default(),
            appended_to: 0,
            last_use: 0,
            written_in_frame: 0,
            is_listed: false,
            quads: 0,
            was_discarded: false,
        }
    }

    /// Whether its slice ends before the buffer does, where a draw would have to find zeros.
    #[inline]
    pub fn has_unwritten_tail(&self) -> bool {
        !self.was_discarded && self.mapped.as_ref().is_some_and(|mapped| mapped.filled < self.size)
    }

    /// Whether memory of its own would mostly hold zeros that nothing has asked for.
    pub fn is_sparse(&self) -> bool {
        let unwritten = |mapped: &Mapped| self.size - mapped.filled > mapped.filled.max(MAX_CARRIED);
        self.device_local.is_none() && self.mapped.as_ref().is_some_and(unwritten)
    }
}

/// The parts of a device that moving a buffer's contents needs.
pub struct Allocator<'a> {
    pub storage: &'a mut Storage,
    pub recorder: &'a mut Recorder,
    pub frame: u64,
}

impl Allocator<'_> {
    /// Gives the buffer a new slice with the first `kept` bytes of the old one.
    #[inline(always)]
    fn remap(&mut self, buffer: &mut Buffer, options: SetDataOptions, length: u32, kept: u32) -> Result {
        let kind = match (options, buffer.kind) {
            // Only a game that gives no hint makes us keep what it does not overwrite.
            (SetDataOptions::None, _) => PageKind::Readable,
            (_, BufferKind::Vertex) => PageKind::Vertices,
            (_, BufferKind::Index) => PageKind::Indices,
        };
        self.remap_in(buffer, kind, length, kept)
    }

    #[inline(always)]
    fn remap_in(&mut self, buffer: &mut Buffer, kind: PageKind, length: u32, kept: u32) -> Result {
        let mut slice = self.storage.take(kind, length.next_multiple_of(4))?;
        if let Some(old) = buffer.mapped.take() {
            if kept > 0 {
                self.storage.copy(&old.slice, &mut slice, kept);
            }
            self.storage.release(old.slice);
        }
        let is_readable = kind == PageKind::Readable && self.storage.is_cached(&slice);
        let is_static = kind == PageKind::Static;
        buffer.mapped = Some(Mapped { slice, filled: kept, is_readable, is_static, taken_in_frame: self.frame });
        buffer.last_use = 0;
        Ok(())
    }

    /// Gives the buffer an empty slice of at least `length` bytes, with room to append if it was appended to before.
    #[inline(always)]
    fn discard(&mut self, buffer: &mut Buffer, length: u32) -> Result {
        buffer.was_discarded = true;
        let reserve = buffer.appended_to.saturating_mul(2).min(buffer.size).min(MAX_RESERVED);
        if reserve <= LARGE_RESERVE.max(length) {
            return self.remap(buffer, SetDataOptions::Discard, reserve.max(length), 0);
        }
        // No draw reads what was left of the last reserve, so it can serve again.
        if let Some(mapped) = &mut buffer.mapped
            && let used = mapped.filled.next_multiple_of(4)
            && mapped.slice.length() - used >= reserve
        {
            mapped.slice.skip(used);
            (mapped.filled, buffer.last_use) = (0, 0);
            return Ok(());
        }
        self.remap(buffer, SetDataOptions::Discard, reserve + reserve / 8, 0)
    }

    /// Readies a slice for the write, unless video memory of its own suits the buffer better.
    #[inline(always)]
    pub fn make_room(&mut self, buffer: &mut Buffer, range: StridedRange, options: SetDataOptions) -> Result<bool> {
        match (options, &buffer.mapped) {
            (SetDataOptions::Discard, _) if range.offset <= MAX_CARRIED => {
                self.discard(buffer, range.end()).map(|()| true)
            }
            (SetDataOptions::NoOverwrite, Some(mapped))
                if mapped.has_room_for(range)
                    && (range.offset >= mapped.filled || !self.storage.may_repeat_observed()) =>
            {
                Ok(true)
            }
            _ => self.make_room_to_keep_contents(buffer, range, options),
        }
    }

    #[inline(never)]
    fn make_room_to_keep_contents(
        &mut self,
        buffer: &mut Buffer,
        range: StridedRange,
        options: SetDataOptions,
    ) -> Result<bool> {
        let (end, streams) = (range.end(), buffer.dynamic || buffer.last_use == self.storage.stamp());
        let covers = |bytes| range.offset == 0 && range.is_packed() && end >= bytes;
        let carries = |mapped: &Mapped| mapped.filled.max(end) - range.bytes() as u32 <= MAX_CARRIED;
        let is_small_and_new = buffer.size <= MAX_SMALL_STATIC && buffer.device_local.is_none();
        match &buffer.mapped {
            None if !streams && is_small_and_new && covers(buffer.size) && self.storage.can_keep_mapped() => {
                self.remap_in(buffer, PageKind::Static, end, 0)?;
            }
            None if streams && covers(buffer.size) => self.remap(buffer, options, end, 0)?,
            None if streams && buffer.device_local.is_none() && buffer.size <= MAX_CARRIED => {
                self.remap(buffer, options, buffer.size, 0)?;
                self.fill_to(buffer, buffer.size);
            }
            None if streams && buffer.device_local.is_none() && end - range.bytes() as u32 <= MAX_CARRIED => {
                self.remap(buffer, SetDataOptions::None, end, 0)?;
            }
            Some(mapped) if buffer.last_use <= self.storage.released() && mapped.has_room_for(range) => {}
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
    pub fn write_mapped(&mut self, buffer: &mut Buffer, range: StridedRange, bytes: &[u8]) {
        self.fill_to(buffer, if range.is_packed() { range.offset } else { range.end() });
        if let Some(mapped) = &mut buffer.mapped {
            range.scatter(bytes, self.storage.bytes(&mapped.slice));
            mapped.filled = mapped.filled.max(range.end());
        }
    }

    /// Gives zeros to all that has not been written. A buffer like SpriteBatch's stays mapped, so its appends need no copy.
    pub fn zero_tail(&mut self, buffer: &mut Buffer) -> Result {
        match buffer.mapped {
            Some(Mapped { filled, is_readable: true, .. })
                if buffer.appended_to > 0 && buffer.size <= LARGE_RESERVE =>
            {
                self.remap(buffer, SetDataOptions::NoOverwrite, buffer.size, filled)?;
                self.fill_to(buffer, buffer.size);
                Ok(())
            }
            _ => self.migrate(buffer, false).map(drop),
        }
    }

    /// Moves the contents to video memory. `replaced` says that the caller is about to write all of it.
    #[inline(never)]
    pub fn migrate(&mut self, buffer: &mut Buffer, replaced: bool) -> Result<BufferId> {
        let device_local = match buffer.device_local {
            Some(device_local) => device_local,
            None => {
                let device_local = self.storage.create_buffer(buffer.size)?;
                if !replaced && buffer.mapped.as_ref().is_none_or(|mapped| mapped.filled < buffer.size) {
                    self.recorder.transfer(Transfer::ZeroBuffer(device_local));
                }
                *buffer.device_local.insert(device_local)
            }
        };
        if let Some(Mapped { slice, filled, .. }) = buffer.mapped.take() {
            let (from, range) = (slice.location(), StridedRange::packed(0, filled));
            self.recorder.transfer(Transfer::WriteBuffer { from, to: device_local, range, no_overwrite: false });
            self.storage.release(slice);
        }
        Ok(device_local)
    }
}
