//! The device's side of `fnavk profile`.

use super::Device;
use crate::profile::{Position, Report};

impl Device {
    pub fn position(&self) -> Position {
        Position { submission: self.gpu.stamp(), command: self.recorder.command_count() }
    }

    /// Gives the reports of the submissions that have run. From the first call on, each submission leaves one.
    pub fn take_reports(&mut self) -> Vec<Report> {
        self.collect();
        std::mem::take(self.gpu.timing().reports.get_or_insert_default())
    }
}
