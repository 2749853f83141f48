//! Gives the clear of a pass that draws nothing to the next pass of the same targets, if nothing uses them in between.
//!
//! Games clear the backbuffer, draw to other targets, and then clear the backbuffer again.

use super::next_pass::fold_into_next;
use crate::recorder::ids::ScratchMap;
use crate::recorder::recording::Recording;

/// `next_uses` is scratch.
pub fn run(recording: &mut Recording, next_uses: &mut ScratchMap<usize>) {
    fold_into_next(recording, next_uses, |pass, _| pass.only_clears());
}

#[cfg(test)]
mod tests {
    use crate::recorder::testing::*;

    fn cleared_and_left() -> Frames {
        let mut frames = Frames::new(Optimisations::FOLD_CLEARS | Optimisations::DEFER_CLEARS);
        frames.clear(Aspects::COLOR | Aspects::DEPTH, 1).bind(OTHER).draw();
        frames
    }

    #[test]
    fn a_clear_joins_the_next_pass_of_its_targets() {
        let nodes = cleared_and_left().bind(TARGET).clear(Aspects::COLOR, 2).draw().finish();
        assert_eq!(nodes, ["pass 2: 1 draws", "pass 0: color 2, depth 1, 1 draws"]);
    }

    #[test]
    fn a_clear_stays_if_its_target_is_read_first_or_is_not_bound_again() {
        let first = |frames: &mut Frames| frames.finish().remove(0);
        let stays = "pass 0: color 1, depth 1";
        assert_eq!(first(&mut cleared_and_left()), stays);
        assert_eq!(first(cleared_and_left().sample(TARGET).bind(TARGET).draw()), stays);
        assert_eq!(first(cleared_and_left().read(TARGET).bind(TARGET).draw()), stays);
    }
}
