//! Lets the passes that draw a frame go to the window's image, which saves the copy to the window.
//!
//! Their own target must keep its contents, so they are kept until the next recording. That nearly always starts by clearing
//! the target. If it does not, they are first drawn again, to the target. That costs far more than a copy, so each miss after
//! the first, which may be a screenshot, doubles the frames for which the game must then behave.

use crate::recorder::command::Aspects;
use crate::recorder::ids::{ImageId, ScratchMap};
use crate::recorder::recording::{Attachment, Node, Pass, Recording, Targets};
use crate::recorder::transfer::Transfer;

/// The longest probation is about five minutes of frames.
const MAX_MISSES: u32 = 15;

#[derive(Default)]
pub struct FinalPasses {
    /// The targets of the last recording's final passes, if those could have gone to the window.
    candidate: Option<Targets>,
    /// Whether they did go there.
    is_kept: bool,
    /// Has the last passes that did as its only nodes.
    kept: Recording,
    /// The candidates in a row whose pictures the next recording did not need.
    hits: u32,
    /// How often passes have been drawn again.
    misses: u32,
    /// Scratch: the images of the nodes that the passes are moved past, and whether those may write them.
    is_written: ScratchMap<bool>,
}

/// Whether the first thing that the recording does to the colour target is to overwrite it.
fn overwrites(recording: &Recording, targets: &Targets) -> bool {
    let first_use = targets.colors[0].and_then(|color| recording.first_use(color.image)?.as_pass());
    first_use.is_some_and(|pass| {
        (pass.targets.colors, pass.targets.size) == (targets.colors, targets.size)
            && pass.overwritten().contains(Aspects::COLOR)
    })
}

impl FinalPasses {
    /// Every optimised recording comes here first. Returns whether [`Self::kept`] must be encoded before it.
    pub fn are_owed_before(&mut self, next: &Recording) -> bool {
        let (Some(targets), is_kept) = (self.candidate.take(), std::mem::take(&mut self.is_kept)) else { return false };
        if overwrites(next, &targets) {
            self.hits = self.hits.saturating_add(1);
            return false;
        }
        self.hits = 0;
        self.misses = MAX_MISSES.min(self.misses + u32::from(is_kept));
        is_kept
    }

    pub fn kept(&self) -> &Recording {
        &self.kept
    }

    /// If the passes that draw the frame are worth drawing to the window, moves them to the end and gives the first's index.
    pub fn consider(&mut self, recording: &mut Recording) -> Option<usize> {
        let (first, targets) = self.find_repeatable(recording)?;
        self.candidate = Some(targets);
        if self.hits < (1 << self.misses) / 4 {
            return None;
        }
        let is_final = |node: &Node| node.as_pass().is_some_and(|pass| pass.targets == targets);
        let present = recording.nodes.len() - 1;
        let nodes = &mut recording.nodes[first..present];
        nodes.sort_by_key(is_final);
        Some(first + nodes.partition_point(|node| !is_final(node)))
    }

    /// Gives the first of the passes that draw all that is presented, if they can come last, and drawing them twice gives
    /// what drawing them once does.
    fn find_repeatable(&mut self, recording: &Recording) -> Option<(usize, Targets)> {
        let [nodes @ .., Node::Transfer(Transfer::Present { image, is_unscaled: true })] = &recording.nodes[..] else {
            return None;
        };
        let colors = [Some(Attachment { image: *image, layer: 0 }), None, None, None];
        let targets = recording.passes().rfind(|pass| pass.targets.colors == colors)?.targets;
        let mut used = Aspects::empty();
        self.is_written.clear();
        for (index, node) in nodes.iter().enumerate().rev() {
            match node {
                Node::Pass(pass) if pass.targets == targets => {
                    if pass.has_queries || self.depends_on_later(recording, pass) {
                        return None;
                    }
                    used |= pass.used & targets.aspects();
                    if pass.overwritten().contains(Aspects::COLOR) {
                        return pass.overwritten().contains(used).then_some((index, targets));
                    }
                }
                Node::Pass(pass) => {
                    for &image in &recording.reads[pass.reads.clone()] {
                        self.is_written.insert(image, self.is_written.get(image) == Some(true));
                    }
                    pass.targets.attachments().for_each(|it| _ = self.is_written.insert(it.image, true));
                }
                // The buffers that a pass reads are not listed.
                Node::Transfer(Transfer::ZeroBuffer(_) | Transfer::WriteBuffer { .. }) => return None,
                Node::Transfer(transfer) => transfer.images().for_each(|it| _ = self.is_written.insert(it, true)),
                Node::Marker(_) => {}
            }
        }
        None
    }

    fn depends_on_later(&self, recording: &Recording, pass: &Pass) -> bool {
        pass.targets.attachments().any(|target| self.is_written.get(target.image).is_some())
            || recording.reads[pass.reads.clone()].iter().any(|&image| self.is_written.get(image) == Some(true))
    }

    /// Takes the recording whose passes from `first` on have gone to the window, and leaves an old one with its query
    /// segments. All that those passes read must stay as it is until the next recording has started.
    pub fn keep(&mut self, recording: &mut Recording, first: usize) {
        std::mem::swap(&mut self.kept, recording);
        std::mem::swap(&mut self.kept.query_segments, &mut recording.query_segments);
        self.kept.nodes.pop();
        self.kept.nodes.drain(..first);
        self.is_kept = true;
    }
}

/// Gives the index of a resolve that only the present needs. Nothing need be kept if that goes to the window: a
/// multisampled backbuffer is resolved anew for each use.
pub fn final_resolve(recording: &Recording, backbuffer: ImageId) -> Option<usize> {
    let [.., Node::Transfer(Transfer::Resolve { to, .. }), Node::Transfer(Transfer::Present { image, is_unscaled })] =
        recording.nodes[..]
    else {
        return None;
    };
    (is_unscaled && [to, image] == [backbuffer; 2]).then(|| recording.nodes.len() - 2)
}

#[cfg(test)]
mod tests {
    use crate::recorder::testing::*;

    type Frame = fn(&mut Frames) -> &mut Frames;

    const USUAL: Frame = |frames| frames.bind(TARGET).clear(Aspects::COLOR, 1).draw().present(true);
    const READ: Frame = |frames| frames.read(TARGET);

    /// Has `w` for each recording that draws to the window and `-` for the others, after `!` if a pass is drawn again.
    fn play(recordings: &[Frame]) -> String {
        let (mut frames, mut last, mut text) =
            (Frames::new(Optimisations::all()), FinalPasses::default(), String::new());
        for record in recordings {
            let mut recording = record(&mut frames).optimised();
            if last.are_owed_before(&recording) {
                assert!(matches!(&last.kept().nodes[..], [Node::Pass(pass)] if pass.draws == 1));
                text.push('!');
            }
            if let Some(first) = last.consider(&mut recording) {
                last.keep(&mut recording, first);
                text.push('w');
            } else {
                text.push('-');
            }
        }
        text
    }

    #[test]
    fn each_miss_draws_the_pass_again_and_after_the_first_doubles_the_probation() {
        let recordings = [1, 1, 2, 3, 5].map(|frames| [&vec![USUAL; frames][..], &[READ]].concat()).concat();
        assert_eq!(play(&recordings), "w!-w!--w!---w!-----w!-");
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
        assert_eq!(owed.map(|next| play(&[USUAL, next])), ["w!-", "w!-", "w!-", "w!w", "w!-"]);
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
        let is_drawn = |frames: &mut Frames| FinalPasses::default().consider(&mut frames.optimised()).is_some();
        assert!(!is_drawn(tests_old_depth(&mut frames).present(true)));
        assert!(is_drawn(tests_old_depth(frames.clear(Aspects::DEPTH, 1)).present(true)));
    }

    /// The colour target of each pass, and the number of passes that go to the window, in a frame that leaves its target.
    fn interrupted(between: Frame) -> (Vec<u32>, usize) {
        let mut frames = Frames::new(Optimisations::all());
        between(frames.clear(Aspects::COLOR, 1).sample(TEXTURE).bind(OTHER)).bind(TARGET).sample(OTHER).present(true);
        let mut recording = frames.optimised();
        let passes = FinalPasses::default().consider(&mut recording).map_or(0, |at| recording.nodes.len() - 1 - at);
        (recording.passes().map(|pass| pass.targets.colors[0].unwrap().image.0).collect(), passes)
    }

    #[test]
    fn the_frames_passes_move_past_others_unless_one_depends_on_the_other() {
        assert_eq!(interrupted(|it| it.sample(TEXTURE)), (vec![2, 0, 0], 2));
        let dependent: [Frame; 4] = [
            |it| it.sample(TARGET),
            |it| it.draw().upload(TEXTURE, 0, true),
            |it| it.draw().read(TARGET),
            |it| it.draw_from_buffer().write_buffer(false),
        ];
        assert_eq!(dependent.map(interrupted), [(); 4].map(|()| (vec![0, 2, 0], 0)));
        assert_eq!(interrupted(|it| it.sample(TEXTURE).bind(TEXTURE).draw()), (vec![0, 2, 1, 0], 0));
    }
}
