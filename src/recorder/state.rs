//! The state at some point of a recording: the last command that set each part of it.

use super::command::{Aspects, Command, SAMPLER_SLOTS};
use super::ids::ImageId;
use super::set_bits;
use crate::xna::MAX_STREAMS;

const PROGRAM: usize = 0;
const DEPTH_STENCIL: usize = 4;
const FIRST_STREAM: usize = 11;
const FIRST_TEXTURE: usize = FIRST_STREAM + MAX_STREAMS;
const PARTS: usize = FIRST_TEXTURE + SAMPLER_SLOTS;

/// It refers to the commands rather than copying them, so following a recording costs one small store for each.
pub struct State<'a> {
    parts: [&'a Command; PARTS],
    /// A bit for each part that has been set. Most streams and samplers never are.
    known: u64,
}

impl Default for State<'_> {
    fn default() -> Self {
        Self { parts: [&Command::Nop; PARTS], known: 0 }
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
        self.parts[part] = command;
        self.known |= 1 << part;
    }

    /// The commands that would set this state from nothing.
    pub fn commands(&self) -> impl Iterator<Item = Command> {
        set_bits(self.known).map(|part| *self.parts[part])
    }

    #[inline]
    pub fn drawn_aspects(&self) -> Aspects {
        self.parts[DEPTH_STENCIL].drawn_aspects().unwrap_or(Aspects::COLOR)
    }

    /// The images in the slots that the shaders read. An image that is merely left in a slot is not among them.
    #[inline]
    pub fn sampled_images(&self) -> impl Iterator<Item = ImageId> {
        let slots = if let Command::Program { samplers, .. } = *self.parts[PROGRAM] { samplers } else { 0 };
        set_bits(slots.into()).filter_map(|slot| match *self.parts[FIRST_TEXTURE + slot] {
            Command::Texture { image, .. } => image,
            _ => None,
        })
    }
}
