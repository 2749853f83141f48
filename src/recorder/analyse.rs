//! Works out what each pass needs and does. It runs on the worker, so that the game's thread tracks none of this.

use super::command::Command;
use super::ids::ScratchMap;
use super::recording::{Node, Recording};
use super::state::State;

/// Fills in each pass's opening state, the images that it reads and the aspects that it uses. `seen` is scratch.
pub fn analyse(recording: &mut Recording, seen: &mut ScratchMap<()>) {
    let Recording { nodes, commands, opening_states, reads, .. } = recording;
    let mut state = State::default();
    for pass in nodes.iter_mut().filter_map(Node::as_pass_mut) {
        let (first_state, first_read, mut has_new_textures) = (opening_states.len(), reads.len(), true);
        opening_states.extend(state.commands());
        seen.clear();
        for command in &commands[pass.commands.clone()] {
            state.apply(command);
            if command.is_draw() {
                pass.has_sprites |= matches!(command, Command::Sprite(_));
                pass.draws += 1;
                pass.used |= state.drawn_aspects();
                if std::mem::take(&mut has_new_textures) {
                    reads.extend(state.sampled_images().filter(|&image| seen.insert(image, ())));
                }
            } else if let Command::Clear(clear) = command {
                pass.used |= clear.aspects;
                pass.has_clear_commands = true;
            } else if matches!(command, Command::Discard(_)) {
                pass.has_clear_commands = true;
            } else if matches!(command, Command::Texture { .. } | Command::Program { .. }) {
                has_new_textures = true;
            } else {
                pass.has_queries |= matches!(command, Command::BeginQuery(_));
            }
        }
        (pass.opening_state, pass.reads) = (first_state..opening_states.len(), first_read..reads.len());
    }
}
