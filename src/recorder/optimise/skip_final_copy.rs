//! Presents a target itself when all that a frame draws to the backbuffer is a copy of it.
//!
//! The backbuffer keeps its contents, so the copy is only deferred. The next frame nearly always starts by clearing the
//! backbuffer, and the copy is then never made.

use crate::recorder::command::{Aspects, Command};
use crate::recorder::ids::ImageId;
use crate::recorder::recording::{Node, Recording};
use crate::recorder::transfer::Transfer;
use crate::xna::Rect;

#[derive(Clone, Copy, Debug)]
pub struct PendingCopy {
    from: ImageId,
    backbuffer: ImageId,
}

/// `pending` has the copy that the backbuffer has not had. `is_disposed` says which images go after this recording.
pub fn run(recording: &mut Recording, pending: &mut Option<PendingCopy>, is_disposed: impl Fn(ImageId) -> bool) {
    if let Some(copy) = *pending {
        let is_disposed = is_disposed(copy.from) || is_disposed(copy.backbuffer);
        let is_needed = match recording.first_use(copy.backbuffer) {
            Some(node) => Some(!node.as_pass().is_some_and(|pass| pass.overwritten().contains(Aspects::COLOR))),
            None if is_disposed || recording.first_use(copy.from).is_some() => Some(true),
            None => None,
        };
        if is_needed == Some(true) {
            recording.nodes.insert(0, Node::Transfer(Transfer::Blit { from: copy.from, to: copy.backbuffer }));
        }
        *pending = pending.filter(|_| is_needed.is_none());
    }
    if pending.is_none() {
        *pending = defer(recording, is_disposed);
    }
}

fn defer(recording: &mut Recording, is_disposed: impl Fn(ImageId) -> bool) -> Option<PendingCopy> {
    let [.., Node::Pass(pass), Node::Transfer(Transfer::Present { image, is_unscaled })] = &mut recording.nodes[..]
    else {
        return None;
    };
    let is_one_sprite = pass.draws == 1 && pass.has_sprites && !pass.has_clear_commands;
    if !is_one_sprite || pass.targets.colors[0]?.image != *image {
        return None;
    }
    let sprite = recording.commands[pass.commands.clone()].iter().find_map(|command| {
        let Command::Sprite(sprite) = *command else { return None };
        Some(&recording.sprites[sprite as usize])
    })?;
    let copy = sprite.copy.filter(|copy| *is_unscaled || !copy.is_enlarged)?;
    if sprite.opaque != Rect::of_size(pass.targets.size) || is_disposed(copy.from) || is_disposed(*image) {
        return None;
    }
    // The pass stays for any clear of depth that it has.
    pass.clear.aspects -= Aspects::COLOR;
    pass.drop_commands();
    Some(PendingCopy { from: copy.from, backbuffer: std::mem::replace(image, copy.from) })
}

#[cfg(test)]
mod tests {
    use crate::recorder::testing::*;

    fn copy(is_enlarged: bool) -> Sprite {
        Sprite { copy: Some(ImageCopy { from: OTHER, is_enlarged }), ..layer(0..4, 0..4) }
    }

    fn with_a_pending_copy() -> Frames {
        let mut frames = Frames::new(Optimisations::FOLD_CLEARS | Optimisations::SKIP_FINAL_COPY);
        frames.bind(OTHER).draw().bind(TARGET).clear(Aspects::COLOR, 1).sprite(copy(false)).present(false);
        assert_eq!(frames.finish(), ["pass 2: 1 draws", "present 2"]);
        frames
    }

    #[test]
    fn the_copy_is_never_made_if_the_backbuffer_is_cleared_before_it_is_used() {
        let mut frames = with_a_pending_copy();
        assert_eq!(frames.upload(TEXTURE, 0, true).finish(), ["write 1"]);
        frames.bind(OTHER).draw().bind(TARGET).clear(Aspects::COLOR, 1);
        assert_eq!(frames.finish(), ["pass 2: 1 draws", "pass 0: color 1"]);
        assert_eq!(frames.read(TARGET).finish(), ["read 0"]);
    }

    #[test]
    fn the_copy_is_made_before_the_backbuffer_is_seen_or_its_source_changes_or_goes() {
        assert_eq!(with_a_pending_copy().read(TARGET).finish(), ["blit 2 to 0", "read 0"]);
        assert_eq!(with_a_pending_copy().draw().finish(), ["blit 2 to 0", "pass 0: 1 draws"]);
        assert_eq!(with_a_pending_copy().present(true).finish(), ["blit 2 to 0", "present 0"]);
        assert_eq!(with_a_pending_copy().bind(OTHER).draw().finish(), ["blit 2 to 0", "pass 2: 1 draws"]);
        assert_eq!(with_a_pending_copy().dispose(OTHER).finish(), ["blit 2 to 0"]);
    }

    #[test]
    fn a_frame_with_more_than_an_exact_copy_presents_the_backbuffer() {
        let presented = |draw: fn(&mut Frames) -> &mut Frames, is_unscaled| {
            draw(&mut Frames::new(Optimisations::all())).present(is_unscaled).optimised().presented()
        };
        assert_eq!(presented(|frames| frames.sprite(copy(true)), true), Some(OTHER));
        assert_eq!(presented(|frames| frames.sprite(copy(true)), false), Some(TARGET));
        assert_eq!(presented(|frames| frames.sprite(copy(false)).draw(), true), Some(TARGET));
        assert_eq!(presented(|it| it.sprite(Sprite { opaque: Default::default(), ..copy(false) }), true), Some(TARGET));
    }
}
