//! Zeroes a new image only when something is about to see a level that no upload has filled.
//!
//! Most textures are filled whole just after they are made, and are then never zeroed.

use crate::recorder::ids::IdMap;
use crate::recorder::recording::{Node, Recording};
use crate::recorder::transfer::{Subresources, Transfer};

/// `unzeroed` has the levels that are still to be zeroed, from this recording and earlier ones. `nodes` is scratch.
pub fn run(recording: &mut Recording, unzeroed: &mut IdMap<Subresources>, nodes: &mut Vec<Node>) {
    let zero = |image, subresources| Node::Transfer(Transfer::ZeroImage { image, subresources });
    for node in recording.nodes.drain(..) {
        if let Node::Transfer(Transfer::ZeroImage { image, subresources }) = node {
            unzeroed.insert(image, subresources);
            continue;
        }
        if let Node::Transfer(Transfer::WriteImage { to, region, is_whole_level, .. }) = node {
            let was_unzeroed = unzeroed.get_mut(to).is_some_and(|levels| levels.remove(region.layer, region.level));
            if was_unzeroed && !is_whole_level {
                nodes.push(zero(to, Subresources::one(region.layer, region.level)));
            }
        } else {
            node.for_each_image(&recording.reads, |image| {
                if let Some(levels) = unzeroed.remove(image)
                    && !levels.is_empty()
                {
                    nodes.push(zero(image, levels));
                }
            });
        }
        nodes.push(node);
    }
    recording.nodes.append(nodes);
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
}
