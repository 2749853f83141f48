//! Turns calls into a [`Recording`] with as few passes and draws as their order allows.
//!
//! A write to something that the recording has not used yet is hoisted ahead of it; only a real conflict ends the pass.
//! Adjacent list draws merge.

mod command;
mod passes;
#[cfg(test)]
mod tests;

use std::ffi::CString;

pub use command::*;
use rustc_hash::FxHashMap;

use crate::xna::{Region, TextureShape};

/// Room for the mip chain of the largest texture in [`ImageUse::blank`].
const LEVEL_BITS: u32 = 16;

#[derive(Clone, Copy, Default)]
struct ImageUse {
    used: Stamp,
    /// A bit for each level of each layer that nothing has written. They are zeroed only if something looks.
    blank: u128,
}

#[derive(Clone, Copy, Default)]
struct BufferUse {
    used: Stamp,
    written_in_order: Stamp,
}

pub struct Recorder {
    stamp: Stamp,
    recording: Recording,
    images: Vec<ImageUse>,
    buffers: Vec<BufferUse>,
    targets: Targets,
    /// Clears waiting for their pass.
    load: Clear,
    /// Clears of targets that were left without a draw. Games clear the backbuffer, draw elsewhere and clear it again.
    parked: Option<Pass>,
    /// The clears that each depth buffer is still to get. In a 2D game, each frame's replace the last's.
    unneeded: FxHashMap<ImageId, Pass>,
    /// Whether the state, and whether any draw of the open pass, tests depth or stencil.
    tests_depth: bool,
    pass_tests_depth: bool,
    in_pass: bool,
    passes: u64,
    /// Spares a look at a command that has only just been written, which would stall.
    after_last_draw: usize,
    query: Option<QueryRun>,
    in_span: bool,
    /// The recording with the open query's last span, or 0.
    last_span: Stamp,
}

impl Default for Recorder {
    fn default() -> Self {
        Self {
            stamp: 1,
            recording: Recording::default(),
            images: Vec::new(),
            buffers: Vec::new(),
            targets: Targets::default(),
            load: Clear::default(),
            parked: None,
            unneeded: FxHashMap::default(),
            tests_depth: false,
            pass_tests_depth: false,
            in_pass: false,
            passes: 0,
            after_last_draw: 0,
            query: None,
            in_span: false,
            last_span: 0,
        }
    }
}

#[inline(always)]
fn entry<T: Default>(list: &mut Vec<T>, index: u32) -> &mut T {
    #[cold]
    fn grow<T: Default>(list: &mut Vec<T>, length: usize) {
        list.resize_with(length, T::default);
    }

    if list.len() <= index as usize {
        grow(list, index as usize + 1);
    }
    &mut list[index as usize]
}

/// Remembers a state that is about to be recorded or encoded. Returns whether it differs from the last.
#[inline(always)]
pub fn is_change<T: Copy + PartialEq>(last: &mut Option<T>, value: T) -> bool {
    last.replace(value) != Some(value)
}

fn append<T>(list: &mut Vec<T>, item: T) -> u32 {
    list.push(item);
    list.len() as u32 - 1
}

impl Recorder {
    /// The stamp of the recording being made.
    #[inline]
    pub fn stamp(&self) -> Stamp {
        self.stamp
    }

    #[inline]
    pub fn length(&self) -> usize {
        self.recording.commands.len() + self.recording.hoisted.len()
    }

    /// How many it has begun in all.
    pub fn passes(&self) -> u64 {
        self.passes
    }

    pub fn targets(&self) -> &Targets {
        &self.targets
    }

    /// Exchanges the recording for an empty one. The caller must then set all state again.
    pub fn finish(&mut self, empty: &mut Recording) {
        self.end_pass();
        self.unpark();
        std::mem::swap(&mut self.recording, empty);
        self.stamp += 1;
    }

    pub fn add_blank_image(&mut self, image: ImageId, shape: &TextureShape) {
        let levels = (1u128 << shape.levels) - 1;
        let blank = (0..shape.kind.layers()).fold(0, |bits, layer| bits | levels << (layer * LEVEL_BITS));
        *entry(&mut self.images, image.0) = ImageUse { used: 0, blank };
        self.unneeded.remove(&image);
    }

    /// For an image that needs no zeroing.
    pub fn add_filled_image(&mut self, image: ImageId) {
        *entry(&mut self.images, image.0) = ImageUse::default();
    }

    /// Notes that a command depends on the image, so that later writes stay behind it.
    #[inline(always)]
    pub fn use_image(&mut self, image: ImageId) {
        let usage = entry(&mut self.images, image.0);
        usage.used = self.stamp;
        if usage.blank != 0 {
            self.zero(image, u128::MAX);
        }
    }

    #[inline]
    pub fn use_buffer(&mut self, buffer: BufferId) {
        entry(&mut self.buffers, buffer.0).used = self.stamp;
    }

    #[cold]
    fn zero(&mut self, image: ImageId, wanted: u128) {
        let usage = entry(&mut self.images, image.0);
        let mut bits = usage.blank & wanted;
        usage.blank &= !wanted;
        while bits != 0 {
            let bit = bits.trailing_zeros();
            bits &= bits - 1;
            self.recording.hoisted.push(Transfer::ZeroImage {
                image,
                layer: bit / LEVEL_BITS,
                level: bit % LEVEL_BITS,
            });
        }
    }

    /// Adds a command that sets state.
    #[inline(always)]
    pub fn set(&mut self, command: Command) {
        if let Command::DepthStencil(depth, stencil) = command {
            self.tests_depth = depth.test || stencil.test;
            self.pass_tests_depth |= self.tests_depth;
        }
        self.recording.commands.push(command);
    }

    pub fn mark(&mut self, text: CString) {
        let marker = append(&mut self.recording.markers, text);
        self.set(Command::Marker(marker));
    }

    #[inline(always)]
    pub fn draw(&mut self, draw: Draw) {
        if !self.in_pass {
            self.begin_pass();
        }
        if self.query.is_some() {
            self.begin_span();
        }
        if self.recording.commands.len() == self.after_last_draw
            && let Some(Command::Draw(last)) = self.recording.commands.last_mut()
            && last.first.wrapping_add(last.count) == draw.first
            && (Draw { first: draw.first, count: draw.count, ..*last }) == draw
            && draw.primitive.is_list()
            && draw.instances == 1
        {
            last.count += draw.count;
        } else {
            self.set(Command::Draw(draw));
            self.after_last_draw = self.recording.commands.len();
        }
    }

    pub fn open_query(&self) -> Option<QueryRun> {
        self.query
    }

    pub fn begin_query(&mut self, run: QueryRun) {
        (self.query, self.last_span) = (Some(run), 0);
    }

    /// Returns the stamp after which the count is whole: 0 if nothing was drawn.
    pub fn end_query(&mut self) -> Stamp {
        self.end_span();
        self.query = None;
        self.last_span
    }

    pub fn write_image(&mut self, from: Location, to: ImageId, region: Region, shape: &TextureShape) {
        let bit = 1 << (region.layer * LEVEL_BITS + region.level);
        if region.size != shape.level_size(region.level) {
            self.zero(to, bit);
        }
        let usage = entry(&mut self.images, to.0);
        usage.blank &= !bit;
        let write = Transfer::WriteImage { from, to, region };
        if usage.used == self.stamp { self.in_order(write) } else { self.recording.hoisted.push(write) }
    }

    /// Only for a buffer that has just been made.
    pub fn zero_buffer(&mut self, buffer: BufferId) {
        self.recording.hoisted.push(Transfer::ZeroBuffer(buffer));
    }

    /// `unread` is the host's promise that no earlier draw reads these bytes.
    pub fn write_buffer(&mut self, from: Location, to: BufferId, spread: Spread, unread: bool) {
        let usage = entry(&mut self.buffers, to.0);
        let write = Transfer::WriteBuffer { from, to, spread };
        if usage.written_in_order == self.stamp || (usage.used == self.stamp && !unread) {
            usage.written_in_order = self.stamp;
            self.in_order(write);
        } else {
            self.recording.hoisted.push(write);
        }
    }

    /// The caller finishes the recording next, so nothing can be hoisted over the read.
    pub fn read_buffer(&mut self, from: Location, to: BufferId, bytes: u32) {
        self.in_order(Transfer::ReadBuffer { from, to, bytes });
    }

    pub fn read_image(&mut self, from: ImageId, to: BufferId, region: Region) {
        self.use_image(from);
        self.in_order(Transfer::ReadImage { from, to, region });
    }

    pub fn copy_image(&mut self, from: ImageId, to: ImageId) {
        self.use_image(from);
        self.use_image(to);
        self.in_order(Transfer::CopyImage { from, to });
    }

    pub fn resolve(&mut self, from: ImageId, to: ImageId, layer: u32) {
        self.use_image(from);
        self.use_image(to);
        self.in_order(Transfer::Resolve { from, to, layer });
    }

    pub fn build_mips(&mut self, image: ImageId, layer: u32) {
        self.use_image(image);
        self.in_order(Transfer::BuildMips { image, layer });
    }

    fn in_order(&mut self, transfer: Transfer) {
        self.end_pass();
        if let Transfer::ReadImage { from, .. } | Transfer::Resolve { from, .. } = transfer
            && self.parked.is_some_and(|parked| parked.targets.include(from))
        {
            self.unpark();
        }
        let transfer = append(&mut self.recording.transfers, transfer);
        self.set(Command::Transfer(transfer));
    }

    #[inline(never)]
    fn begin_span(&mut self) {
        if let Some(run) = self.query.filter(|_| !self.in_span) {
            let span = append(&mut self.recording.spans, run);
            self.set(Command::BeginSpan(span));
            (self.in_span, self.last_span) = (true, self.stamp);
        }
    }

    fn end_span(&mut self) {
        if std::mem::take(&mut self.in_span) {
            self.set(Command::EndSpan(self.recording.spans.len() as u32 - 1));
        }
    }
}
