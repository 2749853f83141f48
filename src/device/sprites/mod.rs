//! Finds the large sprites among a game's draws, and tells the optimiser what each covers.
//!
//! Vertices go to memory that is too slow to read back, so large quads are noticed as they are written, by the transform
//! that is in force then. That is only a guess at which quads matter: what one covers is worked out at its draw, from
//! that draw's own state. Only the first quads of a write are looked at, since backgrounds come first.

mod axis;
mod describe;
mod margins;

pub use self::axis::{EDGE_TOLERANCE, MAX_PIXEL, MAX_SAMPLES};
pub use self::margins::{Bounds, Margins};
use super::sprite_layout::{Quad, Vertex, position};
use super::{Device, DrawCall, Handle};
use crate::recorder::{Draw, StridedRange};
use crate::xna::{IndexSize, PrimitiveType};

const MAX_QUADS_LOOKED_AT: usize = 16;
/// A smaller sprite takes the GPU less time than it takes us to describe.
pub const MIN_PIXELS: u32 = 32 << 10;

/// The large quads of the last write to a vertex buffer.
#[derive(Default)]
pub struct Sprites {
    buffer: Handle,
    /// Each with the number of its first vertex, in ascending order.
    quads: Vec<(u32, Quad)>,
}

impl Sprites {
    #[inline]
    pub fn are_in(&self, buffer: Handle) -> bool {
        !self.quads.is_empty() && self.buffer == buffer
    }
}

impl Device {
    /// Called for each write to a vertex buffer.
    #[inline(always)]
    pub(super) fn look_for_sprites(&mut self, buffer: Handle, range: StridedRange, bytes: &[u8]) {
        self.sprites.quads.clear();
        let (quads, rest) = bytes.as_chunks();
        let is_of_quads =
            rest.is_empty() && range.is_packed() && range.offset.is_multiple_of(size_of::<Vertex>() as u32);
        let first = is_of_quads.then_some(range.offset / size_of::<Vertex>() as u32);
        self.margins.note_write(buffer, first, quads);
        let Some(first) = first else { return };
        let Some([x, y, ..]) = self.programs.sprite_transform() else { return };
        let pixels_per_unit = (x[0] * y[1]).abs() * self.state.viewport().area.area() as f32 / 4.0;
        for (index, quad) in (0..).zip(quads.iter().take(MAX_QUADS_LOOKED_AT)) {
            let ([left, top], [right, bottom]) = (position(quad, 0), position(quad, 3));
            if ((right - left) * (bottom - top)).abs() * pixels_per_unit >= MIN_PIXELS as f32 {
                self.sprites.buffer = buffer;
                self.sprites.quads.push((first + 4 * index, bytemuck::pod_read_unaligned(quad)));
            }
        }
    }

    /// Records a draw from the buffer that has the large quads, with each of those as a draw of its own.
    #[inline(never)]
    pub(super) fn draw_with_sprites(&mut self, call: &DrawCall, mut draw: Draw) {
        if let Some(first_vertex) = self.first_vertex_of_quads(call) {
            let mut done = 0;
            for &(vertex, quad) in &self.sprites.quads {
                let offset = i64::from(vertex) - first_vertex;
                if offset % 4 == 0
                    && let Ok(index) = u32::try_from(offset / 4)
                    && index < call.primitives / 2
                    && let before = 6 * (index - done)
                    && let Some(sprite) =
                        self.describe_sprite(&quad, Draw { first: draw.first + before, count: 6, ..draw })
                {
                    if before > 0 {
                        self.recorder.draw(Draw { count: before, ..draw });
                    }
                    self.recorder.draw_sprite(sprite);
                    (draw.first, draw.count, done) = (draw.first + before + 6, draw.count - before - 6, index + 1);
                }
            }
        }
        if draw.count > 0 {
            self.recorder.draw(draw);
        }
    }

    /// The number in its buffer of a draw's first vertex, if the draw is of whole quads of consecutive sprite vertices.
    fn first_vertex_of_quads(&self, call: &DrawCall) -> Option<i64> {
        let (indices, first_quad) = (call.indices?, call.first / 6);
        let is_of_quads = (call.primitive, call.instances, indices.size)
            == (PrimitiveType::TriangleList, 1, IndexSize::Sixteen)
            && call.first.is_multiple_of(6)
            && first_quad + call.primitives.div_ceil(2) <= self.geometry.indices.quads
            && self.geometry.has_sprite_layout();
        let first = i64::from(self.geometry.streams().first()?.binding.first_vertex) + i64::from(indices.base_vertex);
        is_of_quads.then_some(first + 4 * i64::from(first_quad))
    }
}
