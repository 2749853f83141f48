//! Defers the clear of a depth buffer until a pass tests against it, in this recording or a later one.
//!
//! A 2D game clears depth and stencil in every frame and never tests them, so each frame's clear replaces the last one
//! and none is made. Each of the two waits by itself, since most 3D games never test stencil. Until the clear is made, passes
//! neither load nor store the aspects that it will replace.

use crate::recorder::command::{Aspects, Clear};
use crate::recorder::ids::IdMap;
use crate::recorder::recording::{Node, Pass, Recording, Targets};
use crate::recorder::transfer::Transfer;

#[derive(Debug)]
pub struct PendingClear {
    clear: Clear,
    /// The area of the pass that it came from, which is less than the buffer's if a smaller target was bound.
    size: [u32; 2],
}

/// `pending` has each depth buffer's clear that has not been made yet. `insertions` is scratch.
pub fn run(recording: &mut Recording, pending: &mut IdMap<PendingClear>, insertions: &mut Vec<(usize, Node)>) {
    for (index, node) in recording.nodes.iter_mut().enumerate() {
        if let Node::Transfer(Transfer::ZeroImage { image, .. }) = *node {
            // The image has been recycled, and the clear was its last owner's.
            pending.remove(image);
        } else if let Node::Pass(pass) = node
            && let Some(depth) = pass.targets.depth
        {
            match pending.remove(depth) {
                Some(PendingClear { mut clear, size }) if size == pass.targets.size => {
                    pass.clear = clear.take(pass.load).then(pass.clear);
                }
                Some(PendingClear { clear, size }) => {
                    let targets = Targets { depth: Some(depth), size, ..Targets::default() };
                    insertions.push((index, Node::Pass(Pass { clear, ..Pass::new(targets, 0..0) })));
                }
                None => {}
            }
            let clear = pass.clear.take(Aspects::DEPTH_STENCIL - pass.used);
            if !clear.aspects.is_empty() {
                pass.load -= clear.aspects;
                pass.store -= clear.aspects;
                pending.insert(depth, PendingClear { clear, size: pass.targets.size });
            }
        }
    }
    recording.insert(insertions);
}

#[cfg(test)]
mod tests {
    use crate::recorder::testing::*;

    fn with_a_pending_clear() -> Frames {
        let mut frames = Frames::new(Optimisations::FOLD_CLEARS | Optimisations::DEFER_DEPTH_CLEARS);
        for value in [1, 2] {
            frames.bind_with_depth(4).clear(Aspects::DEPTH, value).draw();
            assert_eq!(frames.finish(), ["pass 0: 1 draws, discards DEPTH"]);
        }
        frames
    }

    #[test]
    fn the_last_clear_is_made_by_the_first_pass_that_tests_depth() {
        let mut frames = with_a_pending_clear();
        assert_eq!(frames.test_depth(true).draw().finish(), ["pass 0: depth 2, 1 draws"]);
        assert_eq!(frames.test_depth(true).draw().finish(), ["pass 0: 1 draws"]);
    }

    #[test]
    fn a_smaller_pass_cannot_make_the_whole_clear() {
        let nodes = with_a_pending_clear().bind_with_depth(2).test_depth(true).draw().finish();
        assert_eq!(nodes, ["pass -: depth 2", "pass 0: 1 draws"]);
    }

    #[test]
    fn a_new_image_does_not_get_the_clear_of_one_that_had_its_id() {
        let mut frames = with_a_pending_clear();
        frames.dispose(DEPTH).finish();
        assert_eq!(frames.create(DEPTH, 1).test_depth(true).draw().finish(), ["zero 3 [0]", "pass 0: 1 draws"]);
    }
}
