//! What happens inside a pass: changes of state, clears and draws.

use bitflags::bitflags;

use super::ids::{BufferId, ImageId, LayoutId, ShaderId};
use super::transfer::Location;
use crate::xna::*;

/// The pixel samplers, then the vertex samplers.
pub const SAMPLER_SLOTS: usize = PIXEL_SAMPLERS + VERTEX_SAMPLERS;

bitflags! {
    /// These have the values of XNA's `ClearOptions`.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Aspects: u8 {
        const COLOR = 1;
        const DEPTH = 2;
        const STENCIL = 4;
        const DEPTH_STENCIL = 6;
    }
}

/// Only the values of its aspects count.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Clear {
    pub aspects: Aspects,
    pub color: [f32; 4],
    pub depth: f32,
    pub stencil: u8,
}

impl Clear {
    /// Moves some of its aspects to a clear of their own.
    pub fn take(&mut self, aspects: Aspects) -> Self {
        let taken = Self::default().then(Self { aspects: self.aspects & aspects, ..*self });
        self.aspects -= aspects;
        taken
    }

    /// The one clear that does what the two do in turn.
    pub fn then(self, later: Self) -> Self {
        let last_of = |aspect| if later.aspects.contains(aspect) { &later } else { &self };
        Self {
            aspects: self.aspects | later.aspects,
            color: last_of(Aspects::COLOR).color,
            depth: last_of(Aspects::DEPTH).depth,
            stencil: last_of(Aspects::STENCIL).stencil,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Program {
    pub vertex: ShaderId,
    pub pixel: ShaderId,
    pub layout: LayoutId,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Draw {
    pub primitive: PrimitiveType,
    pub indexed: bool,
    /// The first index or vertex, and how many of them.
    pub first: u32,
    pub count: u32,
    pub base_vertex: i32,
    pub instances: u32,
}

impl Draw {
    /// Whether one longer draw does what the two do. Strips would gain primitives where they meet, and instances would
    /// be drawn in another order.
    #[inline(always)]
    pub fn is_continued_by(&self, next: &Self) -> bool {
        self.first.checked_add(self.count) == Some(next.first)
            && next.first.checked_add(next.count).is_some()
            && (Self { first: next.first, count: next.count, ..*self }) == *next
            && next.primitive.is_list()
            && next.instances == 1
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Command {
    /// Takes the place of a command that an optimisation has removed, so that the others keep their indices.
    Nop,
    Draw(Draw),
    /// Draws this one of the recording's sprites.
    Sprite(u32),
    Clear(Clear),
    /// The next draw overwrites these aspects whole, whatever they hold.
    Discard(Aspects),
    /// An index in the recording's markers.
    Marker(u32),
    /// An index in the recording's query segments.
    BeginQuery(u32),
    EndQuery(u32),
    /// `samplers` has a bit for each slot that the shaders read.
    Program {
        program: Program,
        samplers: u32,
    },
    Blend(BlendState),
    BlendFactor([u8; 4]),
    SampleMask(u32),
    DepthStencil(DepthState, StencilState),
    StencilReference(u8),
    Rasterizer(RasterizerState),
    Viewport(Viewport),
    Scissor(Rect),
    /// `huge` says that the pixel shader's constants are large enough to overflow.
    Constants {
        page: BufferId,
        offsets: [u32; 2],
        huge: bool,
    },
    Indices {
        buffer: BufferId,
        size: IndexSize,
    },
    Vertices {
        stream: u8,
        location: Location,
    },
    Texture {
        slot: u8,
        image: Option<ImageId>,
        sampler: Sampler,
    },
}

impl Command {
    #[inline(always)]
    pub fn is_draw(&self) -> bool {
        matches!(self, Self::Draw(_) | Self::Sprite(_))
    }

    /// The aspects that the draws after it use, if it decides that.
    #[inline(always)]
    pub fn drawn_aspects(&self) -> Option<Aspects> {
        let Self::DepthStencil(depth, stencil) = self else { return None };
        let mut aspects = Aspects::COLOR;
        aspects.set(Aspects::DEPTH, depth.test);
        aspects.set(Aspects::STENCIL, stencil.test);
        Some(aspects)
    }
}

const _: () = assert!(size_of::<Command>() <= 32, "two commands share a cache line");
