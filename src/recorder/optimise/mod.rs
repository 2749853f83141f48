//! Rewrites a recording to do less work for the same pixels.
//!
//! Each optimisation is one function in one file. It takes a recording, with scratch memory or with what earlier
//! recordings have deferred, and touches nothing else. Each is right whichever of the others run, and `FNAVK_DISABLE`
//! can name it. The time that one takes grows no faster than the recording.

mod cull_overdraw;
mod defer_clears;
mod defer_depth_clears;
mod defer_zeroing;
mod drop_dead_passes;
mod fold_clears;
mod hoist_uploads;
mod join_passes;
mod next_pass;
mod skip_blending;
mod skip_final_copy;
mod skip_present_copy;

use bitflags::bitflags;

pub use self::skip_present_copy::{FinalPasses, final_resolve};
use super::analyse::analyse;
use super::ids::{IdMap, ImageId, ScratchMap};
use super::recording::{Node, Recording};

bitflags! {
    /// In the order in which they run. In lower case and with hyphens, these are their names for `FNAVK_DISABLE`.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Optimisations: u32 {
        const DEFER_ZEROING = 1 << 0;
        const HOIST_UPLOADS = 1 << 1;
        const JOIN_PASSES = 1 << 2;
        const FOLD_CLEARS = 1 << 3;
        const DEFER_CLEARS = 1 << 4;
        const SKIP_BLENDING = 1 << 5;
        const CULL_OVERDRAW = 1 << 6;
        const DROP_DEAD_PASSES = 1 << 7;
        const SKIP_FINAL_COPY = 1 << 8;
        const DEFER_DEPTH_CLEARS = 1 << 9;
        /// The recorder does this one as it appends: a draw that it merges costs the game less than one that it stores.
        const MERGE_DRAWS = 1 << 10;
        /// The worker does this one with [`FinalPasses`], since it depends on the window.
        const SKIP_PRESENT_COPY = 1 << 11;
        /// The device does the rest. These two are for reads that the game waits for.
        const SUBMIT_EARLY = 1 << 12;
        const SPLIT_READS = 1 << 13;
        const SKIP_COVERED_CLEARS = 1 << 14;
        const SKIP_DEPTH_TESTS = 1 << 15;
    }
}

impl Optimisations {
    /// Each name that `FNAVK_DISABLE` takes, with what it turns off.
    pub fn names() -> impl Iterator<Item = (String, Self)> {
        let each = Self::all().iter_names().map(|(name, one)| (name.to_lowercase().replace('_', "-"), one));
        [("optimisations".to_owned(), Self::all())].into_iter().chain(each)
    }

    pub fn without(disabled: &[String]) -> Self {
        Self::names().filter(|(name, _)| disabled.contains(name)).fold(Self::all(), |left, (_, named)| left - named)
    }
}

/// Holds what the optimisations carry from one recording to the next, and their scratch memory.
pub struct Optimiser {
    enabled: Optimisations,
    unzeroed: IdMap<defer_zeroing::Unzeroed>,
    depth_clears: IdMap<defer_depth_clears::PendingClear>,
    final_copy: Option<skip_final_copy::PendingCopy>,
    nodes: Vec<Node>,
    insertions: Vec<(usize, Node)>,
    images: ScratchMap<()>,
    buffers: ScratchMap<hoist_uploads::BufferUse>,
    next_uses: ScratchMap<usize>,
}

impl Optimiser {
    pub fn new(enabled: Optimisations) -> Self {
        let (unzeroed, depth_clears, final_copy, nodes, insertions, images, buffers, next_uses) = Default::default();
        Self { enabled, unzeroed, depth_clears, final_copy, nodes, insertions, images, buffers, next_uses }
    }

    /// Every recording of a device must come through here, in order, before it is encoded. The `disposed` images are
    /// destroyed once it has run, and their ids may then go to others.
    pub fn run(&mut self, recording: &mut Recording, disposed: impl Iterator<Item = ImageId> + Clone) {
        let enabled = self.enabled;
        analyse(recording, &mut self.images);
        if enabled.contains(Optimisations::DEFER_ZEROING) {
            defer_zeroing::run(recording, &mut self.unzeroed, &mut self.insertions);
        }
        if enabled.contains(Optimisations::HOIST_UPLOADS) {
            hoist_uploads::run(recording, &mut self.images, &mut self.buffers, &mut self.nodes);
        }
        if enabled.contains(Optimisations::JOIN_PASSES) {
            join_passes::run(recording);
        }
        if enabled.contains(Optimisations::FOLD_CLEARS) {
            fold_clears::run(recording);
        }
        if enabled.contains(Optimisations::DEFER_CLEARS) {
            defer_clears::run(recording, &mut self.next_uses);
        }
        if enabled.contains(Optimisations::SKIP_BLENDING) {
            skip_blending::run(recording);
        }
        if enabled.contains(Optimisations::CULL_OVERDRAW) {
            cull_overdraw::run(recording);
        }
        if enabled.contains(Optimisations::DROP_DEAD_PASSES) {
            drop_dead_passes::run(recording, &mut self.next_uses);
        }
        if enabled.contains(Optimisations::SKIP_FINAL_COPY) {
            skip_final_copy::run(recording, &mut self.final_copy, |image| disposed.clone().any(|it| it == image));
        }
        if enabled.contains(Optimisations::DEFER_DEPTH_CLEARS) {
            defer_depth_clears::run(recording, &mut self.depth_clears, &mut self.insertions);
        }
        for image in disposed {
            self.unzeroed.remove(image);
            self.depth_clears.remove(image);
        }
        // A pass whose clear has been moved elsewhere has nothing left to do.
        recording
            .nodes
            .retain(|node| !node.as_pass().is_some_and(|it| it.only_clears() && it.clear.aspects.is_empty()));
    }
}
