//! When a recording goes to the worker.
//!
//! A long recording gives the optimiser the most to see. But a read leaves the GPU idle until the next submission, so a
//! game that waits for one in every frame gets short recordings, and the GPU draws while the game records.

use super::Device;
use crate::fault::Result;
use crate::recorder::{ImageId, Optimisations, Stamp, Transfer};
use crate::vulkan::{PresentRequest, Readback};
use crate::xna::{Region, SurfaceFormat};

/// A recording is submitted at this length, so that the worker and the GPU start on a long frame early.
const RECORDING_LENGTH: usize = 4096;
const SHORT_RECORDING_LENGTH: usize = 1024;
/// A short recording also ends at a change of targets once it has this length, unless the GPU has enough to do.
const MIN_RECORDING_LENGTH: usize = 64;
const ENOUGH_UNFINISHED: Stamp = 3;

/// A smaller band takes the GPU about as long as its submission does.
const MIN_BAND_BYTES: usize = 768 << 10;
const MAX_BANDS: usize = 4;

pub struct Submitting {
    /// Whether the game has waited for a read in this frame, and in the one before.
    has_read: [bool; 2],
    recording_length: usize,
}

impl Default for Submitting {
    fn default() -> Self {
        Self { has_read: [false; 2], recording_length: RECORDING_LENGTH }
    }
}

impl Submitting {
    pub fn end_frame(&mut self, enabled: Optimisations) {
        let is_short = self.has_read == [true; 2] && enabled.contains(Optimisations::SUBMIT_EARLY);
        self.recording_length = if is_short { SHORT_RECORDING_LENGTH } else { RECORDING_LENGTH };
        self.has_read = [false, self.has_read[0]];
    }
}

impl Device {
    pub(super) fn submit_without_waiting(&mut self, present: Option<PresentRequest>) -> Stamp {
        self.collect();
        self.note_counted_draws();
        self.state.forget_recorded();
        self.programs.forget_recorded();
        self.geometry.forget_recorded();
        self.gpu.submit(&mut self.recorder, present)
    }

    #[inline(never)]
    pub(super) fn submit(&mut self, present: Option<PresentRequest>) -> Stamp {
        let stamp = self.submit_without_waiting(present);
        self.defer_wait(self.gpu.backlog_limit());
        stamp
    }

    #[inline]
    pub(super) fn is_recording_long(&self) -> bool {
        self.recorder.length() >= self.submitting.recording_length
    }

    /// Ends every call that records, so that memory stays bounded whatever the host does between presents.
    #[inline]
    pub(super) fn submit_if_full(&mut self) {
        if self.is_recording_long() || self.gpu.storage().should_submit() {
            self.submit(None);
        }
    }

    /// Ends a call that changes the targets, where a submission splits no pass.
    pub(super) fn submit_between_passes(&mut self) {
        if self.submitting.recording_length == SHORT_RECORDING_LENGTH
            && self.recorder.length() >= MIN_RECORDING_LENGTH
            && self.gpu.stamp() <= self.gpu.storage().completed() + ENOUGH_UNFINISHED
        {
            self.submit(None);
        } else {
            self.submit_if_full();
        }
    }

    /// Submits a read that the game is about to wait for.
    pub(super) fn submit_read(&mut self) {
        self.submitting.has_read[0] = true;
        let stamp = self.submit(None);
        self.gpu.storage().observe(stamp);
    }

    /// A large region goes in bands of rows, so that the CPU copies one while the GPU fetches the next.
    pub(super) fn read_image(&mut self, image: ImageId, format: SurfaceFormat, region: Region) -> Result<Readback> {
        let Region { origin: [x, top, z], size: [width, height, depth], .. } = region;
        let bytes_in = |rows| format.bytes_for([width, rows, depth]) as usize;
        let most = if depth == 1 && self.optimisations.contains(Optimisations::SPLIT_READS) { MAX_BANDS } else { 1 };
        let bands = (bytes_in(height) / MIN_BAND_BYTES).clamp(1, most);
        // Four rows are whole blocks, and whole words.
        let rows = height.div_ceil(bands as u32).next_multiple_of(4);
        let readback = self.gpu.storage().lend_readback(bytes_in(height), bytes_in(rows))?;
        for y in (0..height).step_by(rows as usize) {
            let region = Region { origin: [x, top + y, z], size: [width, rows.min(height - y), depth], ..region };
            let to = readback.start().plus(bytes_in(y) as u32);
            self.recorder.transfer(Transfer::ReadImage { from: image, to, region });
            self.submit_read();
        }
        Ok(readback)
    }
}
