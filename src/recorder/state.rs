//! The state at some point of a recording: the last command that set each part of it.

use super::command::{Aspects, Command, SAMPLER_SLOTS};
use super::ids::ImageId;
use crate::xna::MAX_STREAMS;

const PROGRAM: usize = 0;
const DEPTH_STENCIL: usize = 4;
const FIRST_STREAM: usize = 11;
const FIRST_TEXTURE: usize = FIRST_STREAM + MAX_STREAMS;
const PARTS: usize = FIRST_TEXTURE + SAMPLER_SLOTS;

/// It refers to the commands rather than copying them, so following a recording costs one small store for each.
pub struct State<'a>([&'a Command; PARTS]);

impl Default for State<'_> {
    fn default() -> Self {
        Self([&Command::Nop; PARTS])
    }
}

impl<'a> State<'a> {
    #[inline(always)]
    pub fn apply(&mut self, command: &'a Command) {
        let part = match *command {
            Command::Nop
            | Command::Draw(_)
            | Command::Sprite(_)
            | Command::Clear(_)
            | Command::Discard(_)
            | Command::Marker(_)
            | Command::BeginQuery(_)
            | Command::EndQuery(_) => return,
            Command::Program { .. } => PROGRAM,
            Command::Blend(_) => 1,
            Command::BlendFactor(_) => 2,
            Command::SampleMask(_) => 3,
            Command::DepthStencil(..) => DEPTH_STENCIL,
            Command::StencilReference(_) => 5,
            Command::Rasterizer(_) => 6,
            Command::Viewport(_) => 7,
            Command::Scissor(_) => 8,
            Command::Constants { .. } => 9,
            Command::Indices { .. } => 10,
            Command::Vertices { stream, .. } => FIRST_STREAM + usize::from(stream),
            Command::Texture { slot, .. } => FIRST_TEXTURE + usize::from(slot),
        };
        self.0[part] = command;
    }

    /// The commands that would set this state from nothing.
    pub fn commands(&self) -> impl Iterator<Item = Command> {
        self.0.iter().filter(|command| !matches!(command, Command::Nop)).map(|&&command| command)
    }

    #[inline]
    pub fn drawn_aspects(&self) -> Aspects {
        self.0[DEPTH_STENCIL].drawn_aspects().unwrap_or(Aspects::COLOR)
    }

    /// The images in the slots that the shaders read. An image that is merely left in a slot is not among them.
    #[inline]
    pub fn sampled_images(&self) -> impl Iterator<Item = ImageId> {
        let mut slots = if let Command::Program { samplers, .. } = *self.0[PROGRAM] { samplers } else { 0 };
        let next_slot = move || {
            let slot = (slots != 0).then(|| slots.trailing_zeros() as usize)?;
            slots &= slots - 1;
            Some(slot)
        };
        let image_in =
            |slot: usize| if let Command::Texture { image, .. } = *self.0[FIRST_TEXTURE + slot] { image } else { None };
        std::iter::from_fn(next_slot).filter_map(image_in)
    }
}
