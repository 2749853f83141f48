//! Drops a pass whose results the next pass of the same targets overwrites before anything has seen them.

use super::next_pass::fold_into_next;
use crate::recorder::ids::ScratchMap;
use crate::recorder::recording::Recording;

/// `next_uses` is scratch.
pub fn run(recording: &mut Recording, next_uses: &mut ScratchMap<usize>) {
    fold_into_next(recording, next_uses, |pass, next| next.replaces(pass));
}

#[cfg(test)]
mod tests {
    use crate::recorder::testing::*;

    /// Draws to the target and then elsewhere, and goes back to the target.
    fn passes(
        first: fn(&mut Frames) -> &mut Frames,
        between: fn(&mut Frames) -> &mut Frames,
        clear: Aspects,
    ) -> Vec<String> {
        let mut frames = Frames::new(Optimisations::FOLD_CLEARS | Optimisations::DROP_DEAD_PASSES);
        first(frames.bind_with_depth(4).clear(Aspects::DEPTH, 1)).test_depth(false);
        between(frames.bind(OTHER)).bind_with_depth(4).clear(clear, 2).draw().finish()
    }

    #[test]
    fn a_pass_that_is_cleared_over_goes_but_its_other_clears_stay() {
        assert_eq!(
            passes(Frames::draw, Frames::draw, Aspects::COLOR),
            ["pass 2: 1 draws", "pass 0: color 2, depth 1, 1 draws"]
        );
        assert_eq!(passes(|it| it.test_depth(true).draw(), Frames::draw, Aspects::all()).len(), 2);
    }

    #[test]
    fn a_pass_stays_if_anything_of_it_is_seen() {
        assert_eq!(passes(Frames::draw, |it| it.sample(TARGET), Aspects::all()).len(), 3);
        assert_eq!(passes(Frames::draw, Frames::draw, Aspects::DEPTH).len(), 3);
        assert_eq!(passes(|it| it.test_depth(true).draw(), Frames::draw, Aspects::COLOR).len(), 3);
        fn counted(frames: &mut Frames) -> &mut Frames {
            frames.recorder.begin_query(QueryRun { query: 1, run: 1 });
            frames.draw().recorder.end_query();
            frames
        }
        assert_eq!(passes(counted, Frames::draw, Aspects::all()).len(), 3);
    }
}
