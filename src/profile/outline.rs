//! A recording as it was before the optimiser, to compare with what the optimiser leaves.
//!
//! It relies on one rule of the optimiser: a command keeps its index.

use std::ops::Range;

use super::{PassWork, Savings};
use crate::recorder::{Command, Node, Pass, Recording};

pub struct Outline {
    commands: Vec<Command>,
    /// In the order of their commands.
    passes: Vec<Pass>,
    transfers: Vec<(&'static str, usize)>,
}

impl Outline {
    pub fn new(recording: &Recording) -> Self {
        Self {
            commands: recording.commands.clone(),
            passes: recording.passes().cloned().collect(),
            transfers: Self::count_transfers(&recording.nodes),
        }
    }

    /// Gives each kind of transfer once, in the order of their first use.
    pub fn count_transfers(nodes: &[Node]) -> Vec<(&'static str, usize)> {
        let mut counts: Vec<(&str, usize)> = Vec::new();
        for node in nodes {
            let Node::Transfer(transfer) = node else { continue };
            let Some(name) = transfer.name() else { continue };
            match counts.iter_mut().find(|(known, _)| *known == name) {
                Some((_, count)) => *count += 1,
                None => counts.push((name, 1)),
            }
        }
        counts
    }

    /// The indices of the original passes whose commands start in a range.
    fn passes_within(&self, commands: &Range<usize>) -> Range<usize> {
        let before = |limit| self.passes.partition_point(|pass| pass.commands.start < limit);
        before(commands.start)..before(commands.end)
    }

    /// Describes a pass of the optimised recording. The caller adds its formats.
    pub fn describe(&self, optimised: &Recording, pass: &Pass) -> PassWork {
        let runs_commands = !pass.only_clears();
        let left = |index: usize| if runs_commands { optimised.commands[index] } else { Command::Nop };
        let mut work = self.compare(pass, left);
        let attached = pass.targets.aspects();
        work.savings.skips_load = !(pass.load | pass.clear.aspects).contains(attached);
        work.savings.skips_store = !pass.store.contains(attached);
        work
    }

    fn compare(&self, pass: &Pass, left: impl Fn(usize) -> Command) -> PassWork {
        let passes_joined = self.passes_within(&pass.commands).len().saturating_sub(1) as u32;
        let (mut savings, mut draws) = (Savings { passes_joined, ..Savings::default() }, 0);
        // The vertices that the last draw has gained, and that no missing draw has accounted for yet.
        let mut gained = 0;
        for index in pass.commands.clone() {
            draws += u32::from(self.commands[index].is_draw());
            match (self.commands[index], left(index)) {
                (Command::Draw(before), Command::Draw(after)) => gained = after.count.saturating_sub(before.count),
                (Command::Draw(before), _) if before.count <= gained => {
                    gained -= before.count;
                    savings.draws_merged += 1;
                }
                (Command::Draw(_), _) | (Command::Sprite(_), Command::Nop) => savings.draws_dropped += 1,
                (Command::Clear(_), after) => savings.clears_folded += u32::from(!matches!(after, Command::Clear(_))),
                _ => {}
            }
        }
        let (commands, size, has_depth) = (pass.commands.clone(), pass.targets.size, pass.targets.depth.is_some());
        PassWork { commands, size, has_depth, draws, savings, ..PassWork::default() }
    }

    /// The original passes of which nothing is left.
    pub fn dropped_passes(&self, optimised: &Recording) -> Vec<(&Pass, PassWork)> {
        let mut is_left = vec![false; self.passes.len()];
        for pass in optimised.passes() {
            for index in self.passes_within(&pass.commands) {
                is_left[index] = true;
            }
        }
        let dropped = self.passes.iter().zip(is_left).filter(|(_, is_left)| !is_left);
        dropped.map(|(pass, _)| (pass, PassWork { is_dropped: true, ..self.compare(pass, |_| Command::Nop) })).collect()
    }

    pub fn dropped_transfers(&self, optimised: &Recording) -> Vec<(&'static str, usize)> {
        let left = Self::count_transfers(&optimised.nodes);
        let count_left = |name| left.iter().find(|(known, _)| *known == name).map_or(0, |&(_, count)| count);
        let dropped = self.transfers.iter().map(|&(name, count)| (name, count.saturating_sub(count_left(name))));
        dropped.filter(|&(_, count)| count > 0).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::recorder::{Aspects, Clear, Draw, ImageId, Targets, Transfer};
    use crate::xna::PrimitiveType;

    fn draw(count: u32) -> Command {
        let primitive = PrimitiveType::TriangleList;
        Command::Draw(Draw { primitive, indexed: false, first: 0, count, base_vertex: 0, instances: 1 })
    }

    fn pass(commands: Range<usize>) -> Node {
        Node::Pass(Pass { used: Aspects::COLOR, ..Pass::new(Targets::default(), commands) })
    }

    #[test]
    fn any_rewrite_is_accounted_for() {
        let mips = Node::Transfer(Transfer::BuildMips { image: ImageId(0), layer: 0 });
        let before = Outline::new(&Recording {
            commands: vec![Command::Clear(Clear::default()), draw(3), draw(6), draw(3), draw(3), draw(3)],
            nodes: vec![pass(0..3), pass(3..5), mips.clone(), pass(5..6), mips.clone()],
            ..Recording::default()
        });
        let after = Recording {
            commands: vec![Command::Nop, draw(9), Command::Nop, Command::Nop, draw(3), draw(3)],
            nodes: vec![pass(0..5), mips],
            ..Recording::default()
        };
        let kept = before.describe(&after, after.passes().next().unwrap());
        let expected =
            Savings { passes_joined: 1, draws_merged: 1, draws_dropped: 1, clears_folded: 1, ..Savings::default() };
        assert_eq!((kept.draws, kept.savings), (4, expected));
        let [(_, dropped)] = &before.dropped_passes(&after)[..] else { panic!("not one pass") };
        assert_eq!((dropped.commands.clone(), dropped.savings.draws_dropped), (5..6, 1));
        assert_eq!(before.dropped_transfers(&after), [("mip chain", 1)]);
    }
}
