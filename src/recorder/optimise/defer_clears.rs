//! Gives the clear of a pass that draws nothing to the next pass of the same targets, if nothing uses them in between.
//!
//! Games clear the backbuffer, draw to other targets, and then clear the backbuffer again.

use crate::recorder::command::Aspects;
use crate::recorder::ids::ScratchMap;
use crate::recorder::recording::{Pass, Recording};

/// `next_uses` is scratch.
pub fn run(recording: &mut Recording, next_uses: &mut ScratchMap<usize>) {
    let Recording { nodes, reads, .. } = recording;
    if !nodes.iter().any(|node| node.as_pass().is_some_and(Pass::only_clears)) {
        return;
    }
    next_uses.clear();
    for index in (0..nodes.len()).rev() {
        let (earlier, later) = nodes.split_at_mut(index + 1);
        if let Some(pass) = earlier[index].as_pass_mut()
            && pass.only_clears()
            && let Some(next) = pass.targets.attachments().filter_map(|it| next_uses.get(it.image)).min()
            && let Some(next) = later[next - index - 1].as_pass_mut()
            && next.targets == pass.targets
        {
            next.clear = pass.clear.take(Aspects::all()).then(next.clear);
            continue;
        }
        earlier[index].for_each_image(reads, |image| _ = next_uses.insert(image, index));
    }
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
