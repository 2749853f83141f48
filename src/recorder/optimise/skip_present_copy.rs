//! Lets a frame's last pass draw to the window's image, which saves the copy to the window.
//!
//! The pass's own target must keep its contents, so the pass is kept until the next recording. That nearly always starts by
//! clearing the target. If it does not, the pass is first drawn again, to the target. A whole pass costs far more than a
//! copy, so each such miss doubles the frames for which the game must then behave.

use crate::recorder::command::Aspects;
use crate::recorder::recording::{Attachment, Node, Pass, Recording, Targets};
use crate::recorder::transfer::Transfer;

/// About five minutes of frames.
const LONGEST_PROBATION: u32 = 1 << 14;

#[derive(Default)]
pub struct FinalPass {
    /// The targets of the last recording's final pass, if that could have gone to the window.
    candidate: Option<Targets>,
    /// Whether it did go there.
    is_kept: bool,
    /// Has the last pass that did as its only node.
    kept: Recording,
    /// The candidates in a row whose pictures the next recording did not need, and how many must be.
    hits: u32,
    probation: u32,
}

/// The pass that draws all that is presented, if drawing it twice gives what drawing it once does.
fn repeatable_pass(recording: &Recording) -> Option<&Pass> {
    let [.., Node::Pass(pass), Node::Transfer(Transfer::Present { image, is_unscaled: true })] = &recording.nodes[..]
    else {
        return None;
    };
    let is_presented = pass.targets.colors == [Some(Attachment { image: *image, layer: 0 }), None, None, None];
    (is_presented && pass.overwritten().contains(Aspects::COLOR) && pass.replaces(pass)).then_some(pass)
}

/// Whether the first thing that the recording does to the colour target is to overwrite it.
fn overwrites(recording: &Recording, targets: &Targets) -> bool {
    let first_use = targets.colors[0].and_then(|color| recording.first_use(color.image)?.as_pass());
    first_use.is_some_and(|pass| {
        (pass.targets.colors, pass.targets.size) == (targets.colors, targets.size)
            && pass.overwritten().contains(Aspects::COLOR)
    })
}

impl FinalPass {
    /// Every optimised recording comes here first. Returns whether [`Self::kept`] must be encoded before it.
    pub fn is_owed_before(&mut self, next: &Recording) -> bool {
        let (Some(targets), is_kept) = (self.candidate.take(), std::mem::take(&mut self.is_kept)) else { return false };
        if overwrites(next, &targets) {
            self.hits = self.hits.saturating_add(1);
            return false;
        }
        self.hits = 0;
        if is_kept {
            self.probation = (2 * self.probation).clamp(1, LONGEST_PROBATION);
        }
        is_kept
    }

    pub fn kept(&self) -> &Recording {
        &self.kept
    }

    /// Gives the recording's last pass, if it is worth drawing to the window.
    pub fn consider<'a>(&mut self, recording: &'a Recording) -> Option<&'a Pass> {
        let pass = repeatable_pass(recording)?;
        self.candidate = Some(pass.targets);
        (self.hits >= self.probation).then_some(pass)
    }

    /// Takes the recording whose last pass has gone to the window, and leaves an old one with its query segments. All that
    /// the pass reads must stay as it is until the next recording has started.
    pub fn keep(&mut self, recording: &mut Recording) {
        std::mem::swap(&mut self.kept, recording);
        std::mem::swap(&mut self.kept.query_segments, &mut recording.query_segments);
        self.kept.nodes.pop();
        let pass = self.kept.nodes.pop();
        self.kept.nodes.clear();
        self.kept.nodes.extend(pass);
        self.is_kept = true;
    }
}

#[cfg(test)]
mod tests {
    use crate::recorder::testing::*;

    type Frame = fn(&mut Frames) -> &mut Frames;

    const USUAL: Frame = |frames| frames.bind(TARGET).clear(Aspects::COLOR, 1).draw().present(true);
    const READ: Frame = |frames| frames.read(TARGET);

    /// Has `w` for each recording that draws to the window and `-` for the others, after `!` if a pass is drawn again.
    fn play(recordings: &[Frame]) -> String {
        let (mut frames, mut last, mut text) = (Frames::new(Optimisations::all()), FinalPass::default(), String::new());
        for record in recordings {
            let mut recording = record(&mut frames).optimised();
            if last.is_owed_before(&recording) {
                assert!(matches!(&last.kept().nodes[..], [Node::Pass(pass)] if pass.draws == 1));
                text.push('!');
            }
            if last.consider(&recording).is_some() {
                last.keep(&mut recording);
                text.push('w');
            } else {
                text.push('-');
            }
        }
        text
    }

    #[test]
    fn each_miss_draws_the_pass_again_and_doubles_the_probation() {
        let recordings =
            [&[USUAL; 2][..], &[READ], &[USUAL; 2], &[READ, READ], &[USUAL; 3], &[READ], &[USUAL; 5]].concat();
        assert_eq!(play(&recordings), "ww!--w!----w!-----w");
    }

    #[test]
    fn the_pass_is_owed_unless_the_next_recording_starts_by_overwriting_its_target() {
        let owed: [Frame; 5] = [
            |frames| frames,
            |frames| frames.present(true),
            |frames| frames.draw().present(true),
            |frames| USUAL(frames.bind(OTHER).sample(TARGET)),
            |frames| frames.bind_with_depth(2).clear(Aspects::all(), 1),
        ];
        assert_eq!(owed.map(|next| play(&[USUAL, next])), ["w!-"; 5]);
        assert_eq!(play(&[USUAL, |it| USUAL(it.upload(TEXTURE, 0, true).bind(OTHER).draw())]), "ww");
    }

    #[test]
    fn a_pass_that_cannot_be_drawn_twice_goes_to_its_target() {
        let tests_old_depth: Frame = |it| it.bind_with_depth(4).test_depth(true).clear(Aspects::COLOR, 1).draw();
        let counted: Frame = |frames| {
            frames.recorder.begin_query(QueryRun { query: 1, run: 1 });
            USUAL(frames)
        };
        assert_eq!(play(&[counted]), "-");
        assert_eq!(play(&[|it| it.clear(Aspects::COLOR, 1).draw().present(false)]), "-");
        let mut frames = Frames::new(Optimisations::all());
        assert!(super::repeatable_pass(&tests_old_depth(&mut frames).present(true).optimised()).is_none());
        tests_old_depth(frames.clear(Aspects::DEPTH, 1)).present(true);
        assert!(super::repeatable_pass(&frames.optimised()).is_some());
    }
}
