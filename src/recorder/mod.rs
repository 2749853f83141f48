//! Turns calls into a [`Recording`]: a list of transfers and passes, as plain data.
//!
//! The game's thread only appends, through a [`Recorder`]: a pass ends at every transfer and at every change of targets,
//! a state is recorded only when it changes, and a draw that continues the last one lengthens it.
//! The worker then runs the [`Optimiser`], which works out what each pass
//! needs and rewrites the list. Nothing here calls Vulkan, so all of it is tested without a GPU.

mod analyse;
mod command;
mod ids;
mod optimise;
mod recording;
mod sprite;
mod state;
#[cfg(test)]
mod testing;
#[cfg(test)]
mod tests;
mod transfer;

use std::ffi::CString;

pub use command::*;
pub use ids::*;
pub use optimise::{FinalPasses, Optimisations, Optimiser, final_resolve};
pub use recording::*;
pub use sprite::{ImageCopy, Sprite};
pub use transfer::*;

/// Recordings are numbered from 1, and finish on the GPU in that order.
pub type Stamp = u64;

/// Remembers a state that is about to be recorded or encoded. Returns whether it differs from the last.
#[inline(always)]
pub fn is_change<T: Copy + PartialEq>(last: &mut Option<T>, value: T) -> bool {
    last.replace(value) != Some(value)
}

/// The numbers of the bits that are set, in ascending order.
#[inline(always)]
pub fn set_bits(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros() as usize)?;
        bits &= bits - 1;
        Some(lowest)
    })
}

#[derive(Default)]
pub struct Recorder {
    recording: Recording,
    targets: Targets,
    /// Where the open pass's commands start. State that was set after the last pass's end belongs to this one.
    pass_start: usize,
    /// The number of commands just after a draw that the next may be merged into, else 0. Comparing it spares a look at a
    /// command that has only just been written, which would stall.
    after_last_draw: usize,
    merges_draws: bool,
    has_draws: bool,
    has_clears: bool,
    query: Option<QueryRun>,
    in_query_segment: bool,
}

impl Recorder {
    pub fn new(optimisations: Optimisations) -> Self {
        Self { merges_draws: optimisations.contains(Optimisations::MERGE_DRAWS), ..Self::default() }
    }

    #[inline]
    pub fn length(&self) -> usize {
        self.recording.commands.len() + self.recording.nodes.len()
    }

    pub fn command_count(&self) -> usize {
        self.recording.commands.len()
    }

    pub fn targets(&self) -> &Targets {
        &self.targets
    }

    /// Exchanges the recording for an empty one. The caller must then set all state again.
    pub fn finish(&mut self, empty: &mut Recording) {
        self.end_pass();
        std::mem::swap(&mut self.recording, empty);
        self.pass_start = 0;
    }

    pub fn set_targets(&mut self, targets: Targets) {
        if targets != self.targets {
            self.end_pass();
            self.targets = targets;
        }
    }

    /// Adds a command that sets state. It lasts to the end of the recording.
    #[inline(always)]
    pub fn set(&mut self, command: Command) {
        self.recording.commands.push(command);
    }

    #[inline(always)]
    pub fn draw(&mut self, draw: Draw) {
        if self.query.is_some() {
            self.begin_query_segment();
        }
        let commands = &mut self.recording.commands;
        if commands.len() == self.after_last_draw
            && let Some(Command::Draw(last)) = commands.last_mut()
            && last.is_continued_by(&draw)
            && self.merges_draws
        {
            last.count += draw.count;
        } else {
            commands.push(Command::Draw(draw));
            (self.after_last_draw, self.has_draws) = (commands.len(), true);
        }
    }

    /// No query may be open.
    pub fn draw_sprite(&mut self, sprite: Sprite) {
        self.recording.commands.push(Command::Sprite(self.recording.sprites.len() as u32));
        self.recording.sprites.push(sprite);
        self.has_draws = true;
    }

    pub fn clear(&mut self, clear: Clear) {
        // Some drivers count a clear's samples.
        self.end_query_segment();
        self.has_clears = true;
        self.recording.commands.push(Command::Clear(clear));
    }

    #[inline]
    pub fn transfer(&mut self, transfer: Transfer) {
        self.end_pass();
        self.recording.nodes.push(Node::Transfer(transfer));
    }

    pub fn mark(&mut self, text: CString) {
        let marker = self.recording.markers.len() as u32;
        self.recording.markers.push(text);
        // A pass without draws may be optimised away, so its markers go before it.
        if self.has_draws {
            self.recording.commands.push(Command::Marker(marker));
        } else {
            self.recording.nodes.push(Node::Marker(marker));
        }
    }

    pub fn open_query(&self) -> Option<QueryRun> {
        self.query
    }

    /// The open query, if this recording has draws that it counts.
    pub fn counting_query(&self) -> Option<QueryRun> {
        self.query.filter(|run| self.recording.query_segments.last() == Some(run))
    }

    pub fn begin_query(&mut self, run: QueryRun) {
        self.query = Some(run);
    }

    pub fn end_query(&mut self) {
        self.end_query_segment();
        self.query = None;
    }

    #[inline(never)]
    fn begin_query_segment(&mut self) {
        if let Some(run) = self.query
            && !self.in_query_segment
        {
            self.in_query_segment = true;
            self.recording.commands.push(Command::BeginQuery(self.recording.query_segments.len() as u32));
            self.recording.query_segments.push(run);
        }
    }

    fn end_query_segment(&mut self) {
        if std::mem::take(&mut self.in_query_segment) {
            self.recording.commands.push(Command::EndQuery(self.recording.query_segments.len() as u32 - 1));
        }
    }

    fn end_pass(&mut self) {
        if self.has_draws || self.has_clears {
            self.end_query_segment();
            let end = self.recording.commands.len();
            self.recording.nodes.push(Node::Pass(Pass::new(self.targets, self.pass_start..end)));
            (self.pass_start, self.after_last_draw, self.has_draws, self.has_clears) = (end, 0, false, false);
        }
    }
}
