//! Draws a sprite without blending where that gives the same colour: where it is opaque, and over a clear to zero.
//!
//! The GPU then does not read the target. A sprite over a clear to zero also comes to hide that clear.

use crate::recorder::command::{Aspects, Command};
use crate::recorder::recording::{Node, Recording};

pub fn run(recording: &mut Recording) {
    let Recording { nodes, commands, sprites, .. } = recording;
    for pass in nodes.iter().filter_map(Node::as_pass).filter(|pass| pass.has_sprites) {
        let mut is_zero = pass.clear.aspects.contains(Aspects::COLOR) && pass.clear.color == [0.0; 4];
        for command in &commands[pass.commands.clone()] {
            if let Command::Sprite(sprite) = *command {
                let sprite = &mut sprites[sprite as usize];
                if is_zero && sprite.blend.replaces_zero() {
                    sprite.opaque = sprite.covered;
                }
                if sprite.blend.is_enabled() {
                    sprite.unblended = sprite.opaque;
                }
            }
            is_zero &= !command.is_draw() && !matches!(command, Command::Clear(_));
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::recorder::testing::*;

    fn cleared_to(value: u8) -> Frames {
        let mut frames = Frames::new(Optimisations::FOLD_CLEARS | Optimisations::SKIP_BLENDING);
        frames.clear(Aspects::COLOR, value);
        frames
    }

    #[test]
    fn only_the_opaque_part_of_a_sprite_is_not_blended() {
        let drawing = cleared_to(1).sprite(layer(0..4, 1..4)).sprite(layer(0..4, 0..0)).drawing();
        assert_eq!(drawing, ["clear", "lines 0..1", "lines 1..4 unblended", "lines 0..4"]);
    }

    #[test]
    fn only_the_first_draw_finds_a_clear_to_zero() {
        let drawing = cleared_to(0).sprite(layer(0..4, 0..0)).sprite(layer(0..4, 0..0)).drawing();
        assert_eq!(drawing, ["clear", "lines 0..4 unblended", "lines 0..4"]);
    }
}
