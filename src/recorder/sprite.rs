//! What is known of a draw of one large, upright quad: the pixels that it changes, and those that it replaces.

use super::command::{Command, Draw};
use super::ids::ImageId;
use crate::xna::{BlendEquation, BlendState, Rect};

/// The quad's shader gives an exact copy of an image, spread over the whole target.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ImageCopy {
    pub from: ImageId,
    /// Each texel becomes a block of pixels.
    pub is_enlarged: bool,
}

/// Its draw has one colour target of plain bytes, tests neither depth nor stencil, and is not counted by a query.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Sprite {
    pub draw: Draw,
    /// The state of its draw.
    pub scissor: Rect,
    pub blend: BlendState,
    /// Every pixel that it is drawn to.
    pub touched: Rect,
    /// The part of those outside which it changes nothing.
    pub visible: Rect,
    /// The part of those in which it writes every channel of every sample.
    pub covered: Rect,
    /// The part of those in which the result is the shader's colour, whatever was there.
    pub opaque: Rect,
    pub copy: Option<ImageCopy>,
    /// The pixels that it is to be drawn to, and the part of them that needs no blending. Optimisations set these.
    pub drawn: Rect,
    pub unblended: Rect,
}

impl Sprite {
    /// Gives the commands that draw what the optimisations have left of it, and that then restore the state.
    ///
    /// It is cut by the scissor and its vertices stay, so a pixel that is still drawn gets just the value that it had.
    pub fn for_each_command(&self, mut run: impl FnMut(Command)) {
        let mut unblended = self.unblended.intersection(&self.drawn);
        // Less than half of it is not worth the extra draws.
        if 2 * unblended.area() < self.drawn.area() {
            unblended = Rect::default();
        }
        let blended = self.drawn.without(&unblended).map(|part| (part, false));
        let mut is_cut = false;
        for (part, is_unblended) in blended.chain([(unblended, true)]).filter(|(part, _)| !part.is_empty()) {
            if part != self.touched {
                is_cut = true;
                run(Command::Scissor(part));
            }
            if is_unblended {
                let replace = BlendEquation::REPLACE;
                run(Command::Blend(BlendState { color: replace, alpha: replace, ..self.blend }));
                run(Command::Draw(self.draw));
                run(Command::Blend(self.blend));
            } else {
                run(Command::Draw(self.draw));
            }
        }
        if is_cut {
            run(Command::Scissor(self.scissor));
        }
    }
}
