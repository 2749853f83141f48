//! Lets the passes that draw a frame go to the window's image, which saves the copy to the window.
//!
//! Their own target must keep its contents, so they are kept until the next recording. That nearly always starts by clearing
//! the target. If it does not, they are first drawn again, to the target. That costs far more than a copy, so each miss after
//! the first, which may be a screenshot, doubles the frames for which the game must then behave.
//!
//! A long frame, or one that waits for a query, takes several recordings. If the last frame's passes did, this one's go to
//! the window before its present has been seen.

use crate::recorder::command::Aspects;
use crate::recorder::ids::{ImageId, ScratchMap};
use crate::recorder::recording::{Attachment, Node, Pass, Recording, Targets};
use crate::recorder::transfer::Transfer;

/// The longest probation is about five minutes of frames.
const MAX_MISSES: u32 = 15;
/// The pages that kept passes read cannot be used again, and a miss draws all of those passes.
const MAX_RECORDINGS: usize = 4;

/// Passes that could go to the window.
struct Candidate {
    image: ImageId,
    targets: Targets,
    /// The aspects that they have overwritten before using them.
    overwritten: Aspects,
    recordings: usize,
    is_presented: bool,
    /// Whether they did go there.
    is_kept: bool,
}

#[derive(Default)]
pub struct FinalPasses {
    candidate: Option<Candidate>,
    /// The first `kept_count` have the last passes that went to the window as their only nodes.
    kept: [Recording; MAX_RECORDINGS],
    kept_count: usize,
    /// The last image that was presented as it is.
    presented: Option<ImageId>,
    /// Whether the last candidate reached its present in a later recording than its first.
    was_continued: bool,
    /// The candidates in a row whose pictures the next recording did not need.
    hits: u32,
    /// How often passes have been drawn again.
    misses: u32,
    /// Scratch: the images of the nodes that the passes are moved past, and whether those may write them.
    is_written: ScratchMap<bool>,
}

impl Candidate {
    /// Takes in the next recording, if that does nothing but add passes that can be drawn twice, and present them.
    fn extend(&mut self, next: &Recording) -> bool {
        let (mut overwritten, present) = (self.overwritten, Transfer::Present { image: self.image, is_unscaled: true });
        let continues = |node: &Node| match node {
            Node::Pass(pass) => {
                overwritten |= pass.overwritten();
                pass.targets == self.targets && overwritten.contains(pass.used & self.targets.aspects())
            }
            Node::Transfer(transfer) => *transfer == present,
            Node::Marker(_) => true,
        };
        let is_extended = !self.is_presented && self.recordings < MAX_RECORDINGS && next.nodes.iter().all(continues);
        if is_extended {
            (self.overwritten, self.is_presented) = (overwritten, next.presented().is_some());
            self.recordings += 1;
        }
        is_extended
    }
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
    /// Every optimised recording comes here first. Returns whether [`Self::kept`] must be encoded before it. Passes cannot
    /// be kept beyond a recording that `disposes` of something, since they may have used that.
    pub fn are_owed_before(&mut self, next: &Recording, disposes: bool) -> bool {
        if disposes {
            // A disposed image's id may go to one that is nothing like a window's.
            self.presented = None;
        }
        let Some(candidate) = &mut self.candidate else { return false };
        let is_needed = !overwrites(next, &candidate.targets);
        let is_continued = is_needed && !disposes && candidate.extend(next);
        !is_continued && self.end(is_needed)
    }

    /// Whether the recording adds to passes that have gone to the window. It must go to the same image, or call
    /// [`Self::break_off`].
    pub fn are_continued(&self) -> bool {
        self.candidate.as_ref().is_some_and(|candidate| candidate.is_kept)
    }

    /// The recording cannot continue on the window's image, so [`Self::kept`] must be encoded before it.
    pub fn break_off(&mut self) {
        self.end(true);
        self.was_continued = false;
    }

    /// Returns whether the candidate must be drawn again.
    fn end(&mut self, is_needed: bool) -> bool {
        let Some(Candidate { is_presented, is_kept, .. }) = self.candidate.take() else { return false };
        self.was_continued &= is_presented;
        // Most recordings without a present could have been the start of a frame, which says nothing about the game.
        if is_presented || is_kept {
            self.hits = if is_needed { 0 } else { self.hits.saturating_add(1) };
        }
        self.misses = MAX_MISSES.min(self.misses + u32::from(is_needed && is_kept));
        is_needed && is_kept
    }

    pub fn kept(&self) -> &[Recording] {
        &self.kept[..self.kept_count]
    }

    /// If the passes that draw the frame are worth drawing to the window, moves them to the end. Gives the first's index,
    /// and their target.
    pub fn consider(&mut self, recording: &mut Recording) -> Option<(usize, ImageId)> {
        let mut end = recording.nodes.len();
        if let Some(&Node::Transfer(Transfer::Present { image, is_unscaled })) = recording.nodes.last() {
            (self.presented, self.was_continued) = (is_unscaled.then_some(image), self.candidate.is_some());
            end -= 1;
        }
        if let Some(candidate) = &self.candidate {
            return candidate.is_kept.then_some((0, candidate.image));
        }
        let (image, is_presented) = (self.presented?, end < recording.nodes.len());
        let (first, pass) = self.find_repeatable(recording, end, image)?;
        let (targets, overwritten) = (pass.targets, pass.overwritten());
        self.candidate = Some(Candidate { image, targets, overwritten, recordings: 1, is_presented, is_kept: false });
        if self.hits < (1 << self.misses) / 4 || !(is_presented || self.was_continued) {
            return None;
        }
        let is_final = |node: &Node| node.as_pass().is_some_and(|pass| pass.targets == targets);
        let nodes = &mut recording.nodes[first..end];
        nodes.sort_by_key(is_final);
        Some((first + nodes.partition_point(|node| !is_final(node)), image))
    }

    /// Gives the first of the passes that draw all that the image has at the node `end`, if they can come last, and drawing
    /// them twice gives what drawing them once does.
    fn find_repeatable<'a>(
        &mut self,
        recording: &'a Recording,
        end: usize,
        image: ImageId,
    ) -> Option<(usize, &'a Pass)> {
        let colors = [Some(Attachment { image, layer: 0 }), None, None, None];
        let targets = recording.passes().rfind(|pass| pass.targets.colors == colors)?.targets;
        let mut used = Aspects::empty();
        self.is_written.clear();
        for (index, node) in recording.nodes[..end].iter().enumerate().rev() {
            match node {
                Node::Pass(pass) if pass.targets == targets => {
                    if self.depends_on_later(recording, pass) {
                        return None;
                    }
                    used |= pass.used & targets.aspects();
                    if pass.overwritten().contains(Aspects::COLOR) {
                        return pass.overwritten().contains(used).then_some((index, pass));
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
    /// segments. All that the [kept](Self::kept) passes read must stay as it is until the next recording has started.
    pub fn keep(&mut self, recording: &mut Recording, first: usize) {
        let Some(candidate) = &mut self.candidate else { return };
        (candidate.is_kept, self.kept_count) = (true, candidate.recordings);
        let kept = &mut self.kept[self.kept_count - 1];
        std::mem::swap(kept, recording);
        std::mem::swap(&mut kept.query_segments, &mut recording.query_segments);
        kept.nodes.pop_if(|_| candidate.is_presented);
        kept.nodes.drain(..first);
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

    /// Has `w` for each recording that draws to the window and `-` for the others, after a `!` for each pass that is drawn again.
    fn play(recordings: &[Frame]) -> String {
        let (mut frames, mut last, mut text) =
            (Frames::new(Optimisations::all()), FinalPasses::default(), String::new());
        for record in recordings {
            let mut recording = record(&mut frames).optimised();
            if last.are_owed_before(&recording, false) {
                for kept in last.kept() {
                    assert!(matches!(&kept.nodes[..], [Node::Pass(pass)] if pass.draws == 1));
                    text.push('!');
                }
            }
            if let Some((first, _)) = last.consider(&mut recording) {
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
        assert_eq!(play(&[|it| it.clear(Aspects::COLOR, 1).draw().present(false)]), "-");
        let mut frames = Frames::new(Optimisations::all());
        let is_drawn = |frames: &mut Frames| FinalPasses::default().consider(&mut frames.optimised()).is_some();
        assert!(!is_drawn(tests_old_depth(&mut frames).present(true)));
        assert!(is_drawn(tests_old_depth(frames.clear(Aspects::DEPTH, 1)).present(true)));
    }

    const START: Frame = |frames| frames.bind(TARGET).clear(Aspects::COLOR, 1).draw();
    const MORE: Frame = |frames| frames.draw();
    const END: Frame = |frames| frames.draw().present(true);

    #[test]
    fn a_frame_of_several_recordings_goes_to_the_window_if_the_last_one_could_have() {
        assert_eq!(play(&[USUAL, START, END, START, MORE, MORE, END, READ]), "w--wwww!!!!-");
        assert_eq!(play(&[USUAL, START, END, USUAL, START, END]), "w--w--");
    }

    #[test]
    fn a_recording_that_does_anything_else_makes_the_start_of_its_frame_owed() {
        let others: [Frame; 4] = [
            |frames| END(frames.upload(TEXTURE, 0, true)),
            |frames| END(frames.bind(OTHER).draw().bind(TARGET)),
            |frames| frames.draw().read(TARGET).present(true),
            |frames| frames.draw().present(false),
        ];
        assert_eq!(others.map(|other| play(&[USUAL, START, END, START, other, START, END])), ["w--w!---"; 4]);
        assert_eq!(play(&[USUAL, START, END, START, MORE, MORE, MORE, END]), "w--wwww!!!!-");
    }

    #[test]
    fn the_last_presented_image_is_not_expected_again_after_a_disposal() {
        let (mut frames, mut last) = (Frames::new(Optimisations::all()), FinalPasses::default());
        let steps = [(USUAL, false), (START, false), (END, false), (START, true)];
        let are_drawn = steps.map(|(record, disposes)| {
            let mut recording = record(&mut frames).optimised();
            last.are_owed_before(&recording, disposes);
            last.consider(&mut recording).is_some()
        });
        assert_eq!(are_drawn, [true, false, false, false]);
    }

    #[test]
    fn a_later_recording_can_test_only_the_depth_that_its_frame_has_cleared() {
        let start: Frame = |it| it.bind_with_depth(4).test_depth(false).clear(Aspects::COLOR, 1).draw();
        let tests: Frame = |it| END(it.test_depth(true));
        let clears: Frame = |it| END(it.test_depth(true).clear(Aspects::DEPTH, 1));
        assert_eq!(play(&[USUAL, start, clears, start, clears, start, tests]), "w--www!-");
    }

    /// The colour target of each pass, and the number of passes that go to the window, in a frame that leaves its target.
    fn interrupted(between: Frame) -> (Vec<u32>, usize) {
        let mut frames = Frames::new(Optimisations::all());
        between(frames.clear(Aspects::COLOR, 1).sample(TEXTURE).bind(OTHER)).bind(TARGET).sample(OTHER).present(true);
        let mut recording = frames.optimised();
        let passes =
            FinalPasses::default().consider(&mut recording).map_or(0, |(at, _)| recording.nodes.len() - 1 - at);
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
