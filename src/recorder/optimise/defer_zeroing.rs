//! Zeroes a new image only when something is about to see a level that no upload or clear has filled.
//!
//! Most textures are filled whole just after they are made, and most targets are cleared. They are then never zeroed.

use crate::recorder::command::{Aspects, Command};
use crate::recorder::ids::IdMap;
use crate::recorder::recording::{Node, Pass, Recording};
use crate::recorder::transfer::{Subresources, Transfer};

pub struct Unzeroed {
    levels: Subresources,
    size: [u32; 2],
}

/// `unzeroed` has the levels that are still to be zeroed, from this recording and earlier ones. `insertions` is scratch.
pub fn run(recording: &mut Recording, unzeroed: &mut IdMap<Unzeroed>, insertions: &mut Vec<(usize, Node)>) {
    let mut kept = 0;
    recording.nodes.retain(|node| {
        if let Node::Transfer(Transfer::ZeroImage { image, subresources, size }) = *node {
            unzeroed.insert(image, Unzeroed { levels: subresources, size });
            return false;
        }
        let mut zero = |image, subresources, size| {
            insertions.push((kept, Node::Transfer(Transfer::ZeroImage { image, subresources, size })));
        };
        if let Node::Transfer(Transfer::WriteImage { to, region, is_whole_level, .. }) = *node {
            if let Some(Unzeroed { levels, size }) = unzeroed.get_mut(to)
                && levels.remove(region.layer, region.level)
                && !is_whole_level
            {
                zero(to, Subresources::one(region.layer, region.level), *size);
            }
        } else {
            if let Node::Pass(pass) = node {
                remove_cleared(pass, &recording.commands, unzeroed);
            }
            node.for_each_image(&recording.reads, |image| {
                if let Some(Unzeroed { levels, size }) = unzeroed.remove(image)
                    && !levels.is_empty()
                {
                    zero(image, levels, size);
                }
            });
        }
        kept += 1;
        true
    });
    recording.insert(insertions);
}

/// Removes each target that the pass clears whole before its first draw.
fn remove_cleared(pass: &Pass, commands: &[Command], unzeroed: &mut IdMap<Unzeroed>) {
    for target in pass.targets.attachments() {
        let Some(image) = unzeroed.get_mut(target.image).filter(|it| it.size == pass.targets.size) else { continue };
        let mut left = if pass.targets.depth == Some(target.image) { Aspects::DEPTH_STENCIL } else { Aspects::COLOR };
        for command in commands[pass.commands.clone()].iter().take_while(|command| !command.is_draw()) {
            if let Command::Clear(clear) = command {
                left -= clear.aspects;
            }
        }
        if left.is_empty() {
            image.levels.remove(target.layer, 0);
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::recorder::testing::*;

    #[test]
    fn only_what_no_upload_has_filled_is_zeroed_and_only_before_its_first_use() {
        let mut frames = Frames::new(Optimisations::DEFER_ZEROING);
        frames.create(TEXTURE, 3).create(OTHER, 1).upload(TEXTURE, 0, true);
        assert_eq!(frames.finish(), ["write 1"]);
        frames.upload(TEXTURE, 1, false).sample(TEXTURE).sample(TEXTURE);
        assert_eq!(frames.finish(), ["zero 1 [1]", "write 1", "zero 1 [2]", "pass 0: 2 draws, reads [1]"]);
        assert_eq!(frames.read(OTHER).finish(), ["zero 2 [0]", "read 2"]);
    }

    #[test]
    fn a_target_is_zeroed_unless_all_of_it_is_cleared_before_the_first_draw() {
        let zeroings = |record: fn(&mut Frames) -> &mut Frames| {
            let mut frames = Frames::new(Optimisations::DEFER_ZEROING);
            record(frames.create(TARGET, 2).create(DEPTH, 1));
            Vec::from_iter(frames.finish().into_iter().filter(|node| node.starts_with("zero")))
        };
        assert_eq!(zeroings(|it| it.bind_with_depth(4).clear(Aspects::all(), 1).draw()), ["zero 0 [1]"]);
        let without_stencil = zeroings(|it| it.bind_with_depth(4).clear(Aspects::COLOR | Aspects::DEPTH, 1));
        assert_eq!(without_stencil, ["zero 0 [1]", "zero 3 [0]"]);
        assert_eq!(zeroings(|it| it.bind_with_depth(2).clear(Aspects::all(), 1)), ["zero 0 [0, 1]", "zero 3 [0]"]);
        assert_eq!(zeroings(|it| it.draw().clear(Aspects::COLOR, 1)), ["zero 0 [0, 1]"]);
    }
}
