//! What a submission did and how long the GPU took over each step of it, as plain data for `fnavk profile`.
//!
//! Nothing is measured until someone asks. What the optimiser saved is found by comparing a recording before and after
//! it, so a new optimisation shows here without being known here.

mod outline;

use std::ops::Range;
use std::time::{Duration, Instant};

pub(crate) use outline::Outline;

use crate::xna::SurfaceFormat;

/// A place in the work that a device has recorded. A call's work starts at the position that was read before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    pub submission: u64,
    pub command: usize,
}

#[derive(Clone, Debug)]
pub struct Report {
    pub submission: u64,
    /// When the worker took it up.
    pub started: Instant,
    /// The time that the worker took to optimise and encode it, with any pipelines that it had to compile.
    pub worker: Duration,
    /// In the order in which the GPU ran them, followed by the passes that the optimiser dropped whole.
    pub steps: Vec<Step>,
    /// The transfers that the optimiser dropped, or deferred to a later submission.
    pub dropped_transfers: Vec<(&'static str, usize)>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    pub work: Work,
    /// On the GPU's own clock. `None` for work that was dropped, and on a GPU without timestamps.
    pub gpu: Option<Range<Duration>>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Work {
    Pass(PassWork),
    /// A run of transfers, by name and count, with the size of the image if there is just one transfer.
    Transfers(Vec<(&'static str, usize)>, Option<[u32; 2]>),
    /// The copy to the window.
    Present,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct PassWork {
    /// Its part of the submission's commands.
    pub commands: Range<usize>,
    pub size: [u32; 2],
    pub formats: Vec<SurfaceFormat>,
    pub has_depth: bool,
    pub samples: u32,
    pub is_dropped: bool,
    /// The draws that the game made.
    pub draws: u32,
    pub savings: Savings,
}

/// What the optimiser did to a pass.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Savings {
    /// Later passes that became part of it.
    pub passes_joined: u32,
    /// Draws that became part of an earlier one.
    pub draws_merged: u32,
    pub draws_dropped: u32,
    /// Clears that became a load operation, were deferred, or were dropped.
    pub clears_folded: u32,
    /// It does not load the old contents of some target that it does not clear, or does not store some target.
    pub skips_load: bool,
    pub skips_store: bool,
}
