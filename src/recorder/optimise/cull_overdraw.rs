//! Leaves out the pixels that a later opaque sprite of the same pass replaces, and a sprite's empty margins.
//!
//! 2D games stack layers that fill the screen. Going backwards through a pass, this keeps one rectangle that holds all
//! that can still be seen. A sprite is cut to it, any other draw goes once it is empty, and so does the pass's clear.

use crate::recorder::command::{Aspects, Command};
use crate::recorder::recording::{Node, Recording};
use crate::xna::Rect;

pub fn run(recording: &mut Recording) {
    let Recording { nodes, commands, sprites, .. } = recording;
    for pass in nodes.iter_mut().filter_map(Node::as_pass_mut).filter(|pass| pass.has_sprites) {
        let draws_only_color = !pass.used.intersects(Aspects::DEPTH_STENCIL) && !pass.has_queries;
        let mut visible = Rect::of_size(pass.targets.size);
        for command in commands[pass.commands.clone()].iter_mut().rev().filter(|command| command.is_draw()) {
            let is_hidden = if let Command::Sprite(sprite) = *command {
                let sprite = &mut sprites[sprite as usize];
                sprite.drawn = sprite.visible.intersection(&visible);
                let mut rest = visible.without(&sprite.opaque);
                if let (only, None) = (rest.next(), rest.next()) {
                    visible = only.unwrap_or_default();
                }
                sprite.drawn.is_empty()
            } else {
                visible.is_empty() && draws_only_color
            };
            if is_hidden {
                *command = Command::Nop;
                pass.draws -= 1;
            }
        }
        if visible.is_empty() {
            pass.clear.aspects -= Aspects::COLOR;
            pass.load -= Aspects::COLOR;
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::recorder::testing::*;

    fn cleared() -> Frames {
        let mut frames = Frames::new(Optimisations::FOLD_CLEARS | Optimisations::CULL_OVERDRAW);
        frames.clear(Aspects::COLOR, 1);
        frames
    }

    #[test]
    fn layers_are_cut_to_what_is_seen_of_them() {
        let mut frames = cleared();
        frames.draw().sprite(layer(0..4, 0..4)).sprite(layer(1..4, 2..4)).sprite(layer(3..4, 3..4));
        assert_eq!(frames.drawing(), ["no load", "lines 0..2", "lines 1..3", "lines 3..4"]);
    }

    #[test]
    fn a_sprite_that_leaves_two_parts_hides_nothing() {
        let drawing = cleared().sprite(layer(0..4, 0..0)).sprite(layer(0..4, 1..3)).drawing();
        assert_eq!(drawing, ["clear", "lines 0..4", "lines 0..4"]);
    }

    #[test]
    fn a_hidden_draw_stays_if_it_may_write_depth_or_be_counted() {
        let kept = ["no load", "lines 0..4", "lines 0..4"];
        assert_eq!(cleared().test_depth(true).draw().test_depth(false).sprite(layer(0..4, 0..4)).drawing(), kept);
        let mut frames = cleared();
        frames.recorder.begin_query(QueryRun { query: 1, run: 1 });
        frames.draw().recorder.end_query();
        assert_eq!(frames.sprite(layer(0..4, 0..4)).drawing(), kept);
    }
}
