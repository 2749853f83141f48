//! Turns a clear into its pass's load operation, for each aspect that no earlier draw of the pass has used.
//!
//! FNA clears on each bind of a discarding target, and games then clear again. Only the last values are kept.
//! A discard is folded in the same way, and leaves its aspects neither cleared nor loaded.

use crate::recorder::command::{Aspects, Command};
use crate::recorder::recording::{Node, Recording};

pub fn run(recording: &mut Recording) {
    let Recording { nodes, commands, opening_states, .. } = recording;
    for pass in nodes.iter_mut().filter_map(Node::as_pass_mut).filter(|pass| pass.has_clear_commands) {
        let opening_state = &opening_states[pass.opening_state.clone()];
        let mut drawn = opening_state.iter().find_map(Command::drawn_aspects).unwrap_or(Aspects::COLOR);
        (pass.used, pass.has_clear_commands) = (Aspects::empty(), false);
        for command in &mut commands[pass.commands.clone()] {
            drawn = command.drawn_aspects().unwrap_or(drawn);
            if command.is_draw() {
                pass.used |= drawn;
            } else if let Command::Discard(aspects) = *command {
                pass.clear.aspects -= aspects - pass.used;
                pass.load -= aspects - pass.used;
            } else if let Command::Clear(clear) = command {
                pass.clear = pass.clear.then(clear.take(!pass.used));
                if clear.aspects.is_empty() {
                    *command = Command::Nop;
                } else {
                    pass.has_clear_commands = true;
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::recorder::testing::*;

    #[test]
    fn clears_before_the_first_draw_become_the_load() {
        let mut frames = Frames::new(Optimisations::FOLD_CLEARS);
        frames.clear(Aspects::COLOR | Aspects::DEPTH, 1).clear(Aspects::COLOR, 2).draw().clear(Aspects::COLOR, 3);
        assert_eq!(frames.finish(), ["pass 0: color 2, depth 1, 1 draws, 1 clears"]);
    }

    #[test]
    fn a_depth_clear_passes_draws_until_one_tests_depth() {
        let mut frames = Frames::new(Optimisations::FOLD_CLEARS);
        frames.draw().clear(Aspects::DEPTH, 1).test_depth(true).draw().clear(Aspects::DEPTH, 2);
        // The test is still on in the next pass.
        frames.bind(OTHER).draw().clear(Aspects::DEPTH, 3);
        assert_eq!(frames.finish(), ["pass 0: depth 1, 2 draws, 1 clears", "pass 2: 1 draws, 1 clears"]);
    }

    #[test]
    fn a_discard_takes_the_clear_and_the_load_of_an_aspect_that_is_still_unused() {
        let mut frames = Frames::new(Optimisations::FOLD_CLEARS);
        frames.bind_with_depth(4).clear(Aspects::all(), 1).draw();
        frames.set(Command::Discard(Aspects::COLOR | Aspects::DEPTH)).test_depth(true).draw();
        let recording = frames.optimised();
        let pass = recording.passes().next().unwrap();
        assert_eq!([pass.clear.aspects, pass.load], [Aspects::COLOR | Aspects::STENCIL; 2]);
    }
}
