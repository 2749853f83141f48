//! Joins neighbouring passes that have the same targets, as when the upload between them has been hoisted.

use crate::recorder::recording::{Node, Pass, Recording};

pub fn run(recording: &mut Recording) {
    recording.nodes.dedup_by(|next, last| match (last, next) {
        (Node::Pass(last), Node::Pass(next)) if continues(last, next) => {
            (last.commands.end, last.reads.end) = (next.commands.end, next.reads.end);
            last.draws += next.draws;
            last.used |= next.used;
            last.has_clear_commands |= next.has_clear_commands;
            last.has_sprites |= next.has_sprites;
            last.has_queries |= next.has_queries;
            true
        }
        _ => false,
    });
}

/// This runs before clears are folded, so neither pass has an opening clear yet.
fn continues(last: &Pass, next: &Pass) -> bool {
    last.targets == next.targets && last.commands.end == next.commands.start
}

#[cfg(test)]
mod tests {
    use crate::recorder::testing::*;

    #[test]
    fn passes_are_joined_unless_something_lies_between_them() {
        let mut frames = Frames::new(Optimisations::HOIST_UPLOADS | Optimisations::JOIN_PASSES);
        frames.draw().upload(TEXTURE, 0, true).sample(TEXTURE).bind(OTHER).bind(TARGET).draw();
        frames.upload(TEXTURE, 0, true).draw().bind(OTHER).draw();
        let passes = ["pass 0: 3 draws, reads [1]", "write 1", "pass 0: 1 draws", "pass 2: 1 draws"];
        assert_eq!(frames.finish(), [&["write 1"], &passes[..]].concat());
    }
}
