//! Merges draws of adjacent vertices or indices that have no change of state between them.
//!
//! Each `DrawUserPrimitives` writes just after the last one in a page, so a run of them becomes one draw.

use crate::recorder::command::{Command, Draw};
use crate::recorder::recording::{Node, Recording};

pub fn run(recording: &mut Recording) {
    for pass in recording.nodes.iter_mut().filter_map(Node::as_pass_mut).filter(|pass| pass.draws > 1) {
        let mut last: Option<&mut Draw> = None;
        for command in &mut recording.commands[pass.commands.clone()] {
            if let (Some(last), Command::Draw(next)) = (&mut last, &*command)
                && continues(last, next)
            {
                last.count += next.count;
                pass.draws -= 1;
                *command = Command::Nop;
            } else if let Command::Draw(draw) = command {
                last = Some(draw);
            } else if !matches!(command, Command::Nop) {
                last = None;
            }
        }
    }
}

/// Strips would gain primitives where they meet, and instances would be drawn in another order.
#[inline]
fn continues(last: &Draw, next: &Draw) -> bool {
    last.first.checked_add(last.count) == Some(next.first)
        && last.count.checked_add(next.count).is_some()
        && (Draw { first: next.first, count: next.count, ..*last }) == *next
        && next.primitive.is_list()
        && next.instances == 1
}

#[cfg(test)]
mod tests {
    use crate::recorder::testing::*;
    use crate::xna::PrimitiveType;

    /// Gives the first vertex and the count of each draw that is left.
    fn merged(record: impl FnOnce(&mut Recorder)) -> Vec<(u32, u32)> {
        let mut frames = Frames::new(Optimisations::MERGE_DRAWS);
        record(&mut frames.recorder);
        let draw = |command: &Command| if let Command::Draw(it) = command { Some((it.first, it.count)) } else { None };
        frames.optimised().commands.iter().filter_map(draw).collect()
    }

    #[test]
    fn adjacent_lists_merge() {
        let draws = merged(|recorder| [0, 6, 12, 24].into_iter().for_each(|first| recorder.draw(triangles(first))));
        assert_eq!(draws, [(0, 18), (24, 6)]);
    }

    #[test]
    fn strips_instances_and_draws_with_other_state_do_not() {
        let changes: [fn(Draw) -> Draw; 2] =
            [|draw| Draw { primitive: PrimitiveType::TriangleStrip, ..draw }, |draw| Draw { instances: 2, ..draw }];
        for change in changes {
            let draws = merged(|recorder| [0, 6].into_iter().for_each(|first| recorder.draw(change(triangles(first)))));
            assert_eq!(draws, [(0, 6), (6, 6)]);
        }
        let draws = merged(|recorder| {
            recorder.draw(triangles(0));
            recorder.set(Command::StencilReference(1));
            recorder.draw(triangles(6));
        });
        assert_eq!(draws, [(0, 6), (6, 6)]);
    }
}
