//! Finds the margins that sprites leave empty in a target, such as the sky above a layer of tiles.
//!
//! From a clear to zero on, each draw widens the bounds of what may be other than zero. Measuring stops at the first draw
//! that is not of sprites, or when no margin is left, so most passes pay for one write of vertices or none.

use std::ops::Range;

use super::MIN_PIXELS;
use crate::device::sprite_layout::{QuadBytes, position};
use crate::device::{Device, DrawCall, Handle};
use crate::recorder::{Aspects, Clear};
use crate::xna::{Rect, TextureShape};

/// Covers a wireframe's lines and the snapping of vertices, in pixels.
const PADDING: f32 = 2.0;
/// Covers the rounding of a vertex shader's sums, as a share of their terms.
const ROUNDING: f32 = 1e-6;

/// The least and the greatest of x and y.
#[derive(Clone, Copy, Debug)]
pub struct Bounds {
    min: [f32; 2],
    max: [f32; 2],
}

impl Bounds {
    const EMPTY: Self = Self { min: [f32::INFINITY; 2], max: [f32::NEG_INFINITY; 2] };

    #[inline(always)]
    fn including(self, other: Self) -> Self {
        Self {
            min: [0, 1].map(|axis| if other.min[axis] < self.min[axis] { other.min[axis] } else { self.min[axis] }),
            max: [0, 1].map(|axis| if other.max[axis] > self.max[axis] { other.max[axis] } else { self.max[axis] }),
        }
    }

    /// Gives `None` if a position is not a number.
    fn of_quads(quads: &[QuadBytes]) -> Option<Self> {
        // Each corner has bounds of its own, so that no comparison waits for the one before.
        let (mut corners, mut has_nan) = ([Self::EMPTY; 4], false);
        for quad in quads {
            for (corner, bounds) in corners.iter_mut().enumerate() {
                let position = position(quad, corner);
                *bounds = bounds.including(Self { min: position, max: position });
                has_nan |= position[0].is_nan() | position[1].is_nan();
            }
        }
        (!has_nan).then(|| corners.into_iter().fold(Self::EMPTY, Self::including))
    }

    /// The pixels that these positions can reach, if the transform is affine and takes no notice of depth.
    #[inline]
    fn in_pixels(&self, [x, y, _, w]: [&[f32; 4]; 4], viewport: Rect) -> Option<Self> {
        let [centre, half] = [1.0, -1.0].map(|sign| [0, 1].map(|axis| (self.max[axis] + sign * self.min[axis]) / 2.0));
        let span = |row: &[f32; 4], start: i32, length: i32, sign: f32| {
            let terms = [row[0] * centre[0], row[1] * centre[1], row[3]];
            let reach = (row[0] * half[0]).abs() + (row[1] * half[1]).abs();
            let error = ROUNDING * (reach + terms.iter().map(|term| term.abs()).sum::<f32>());
            let scale = length as f32 / 2.0;
            let middle = start as f32 + (1.0 + sign * terms.iter().sum::<f32>()) * scale;
            [-1.0, 1.0].map(|side| middle + side * ((reach + error) * scale + PADDING))
        };
        let ([left, right], [top, bottom]) =
            (span(x, viewport.x, viewport.w, 1.0), span(y, viewport.y, viewport.h, -1.0));
        let is_affine = (x[2], y[2], *w) == (0.0, 0.0, [0.0, 0.0, 0.0, 1.0]);
        (is_affine && (left + right + top + bottom).is_finite())
            .then_some(Self { min: [left, top], max: [right, bottom] })
    }

    fn covers(&self, size: [u32; 2]) -> bool {
        (0..2).all(|axis| self.min[axis] <= 0.0 && self.max[axis] >= size[axis] as f32)
    }

    /// The columns and lines of an area that lie within these bounds, or `None` if it has no such texel.
    pub fn within(&self, area: &[Range<u32>; 2]) -> Option<[Range<u32>; 2]> {
        let cut = |axis: usize| {
            area[axis].start.max(self.min[axis].floor() as u32)..area[axis].end.min(self.max[axis].ceil() as u32)
        };
        Some([cut(0), cut(1)]).filter(|spans| spans.iter().all(|span| !span.is_empty()))
    }
}

/// Follows the one bound target. Its texture has the bounds while it is not bound.
#[derive(Default)]
pub struct Margins {
    /// Null unless the target could have margins that a sprite of it can leave out.
    target: Handle,
    drawn: Option<Bounds>,
    /// The last write to a vertex buffer: the buffer, the numbers of the vertices, and their bounds.
    written: Option<(Handle, Range<i64>, Bounds)>,
}

impl Margins {
    #[inline]
    pub fn is_measuring(&self) -> bool {
        self.drawn.is_some()
    }

    pub fn note_clear(&mut self, clear: &Clear) {
        if clear.aspects.contains(Aspects::COLOR) {
            self.drawn = (self.target != Handle::NULL && clear.color == [0.0; 4]).then_some(Bounds::EMPTY);
        }
    }

    /// `first` is the number of the first vertex, if the write could be of sprites.
    #[inline]
    pub(super) fn note_write(&mut self, buffer: Handle, first: Option<u32>, quads: &[QuadBytes]) {
        self.written = first
            .filter(|_| self.is_measuring())
            .map(i64::from)
            .and_then(|first| Some((buffer, first..first + 4 * quads.len() as i64, Bounds::of_quads(quads)?)));
    }
}

impl Device {
    /// Called when a texture has been written by something other than a draw.
    pub(in crate::device) fn forget_margins(&mut self, handle: Handle) {
        self.margins.drawn = self.margins.drawn.filter(|_| self.margins.target != handle);
        if let Some(texture) = self.textures.find_mut(handle) {
            texture.drawn = None;
        }
    }

    /// Called once the new targets are bound.
    pub(in crate::device) fn measure_new_target(&mut self) {
        let Margins { target, drawn, .. } = std::mem::take(&mut self.margins);
        if let Some(texture) = self.textures.find_mut(target) {
            texture.drawn = drawn;
        }
        let ([width, height], format) = (self.recorder.targets().size, self.targets.single_format());
        for binding in self.targets.colors() {
            let Some(texture) = self.textures.find_mut(binding.texture) else { continue };
            let drawn = texture.drawn.take();
            if format.is_some_and(|format| format.is_unorm8_with_alpha())
                && self.targets.samples() == 1
                && texture.shape == TextureShape::flat(width, height)
                && width * height >= MIN_PIXELS
            {
                self.margins = Margins { target: binding.texture, drawn, written: None };
            }
        }
    }

    #[inline(never)]
    pub(in crate::device) fn measure_draw(&mut self, call: &DrawCall) {
        self.margins.drawn = self.bounds_after(call).filter(|drawn| !drawn.covers(self.recorder.targets().size));
    }

    /// All the vertices of the last write count, whichever of them the draw uses.
    fn bounds_after(&self, call: &DrawCall) -> Option<Bounds> {
        let ((buffer, vertices, bounds), first) = (self.margins.written.as_ref()?, self.first_vertex_of_quads(call)?);
        let is_written = self.geometry.streams().first()?.binding.buffer == *buffer
            && vertices.start <= first
            && first + 4 * i64::from(call.primitives.div_ceil(2)) <= vertices.end;
        let pixels = bounds.in_pixels(self.programs.sprite_transform()?, self.state.viewport().area)?;
        self.margins.drawn.filter(|_| is_written).map(|drawn| drawn.including(pixels))
    }
}

#[cfg(test)]
mod tests {
    use bytemuck::Zeroable;

    use super::*;
    use crate::device::sprite_layout::Quad;

    #[test]
    fn the_x_and_y_of_every_vertex_count_and_its_depth_does_not() {
        for vertex in 0..12 {
            let bounds_with = |position| {
                let mut quads = [Quad::zeroed(); 3];
                quads.as_flattened_mut()[vertex].position = position;
                Bounds::of_quads(&quads.map(bytemuck::cast)).map(|bounds| [bounds.min, bounds.max])
            };
            assert_eq!(bounds_with([-3.0, 5.0, f32::NAN]), Some([[-3.0, 0.0], [0.0, 5.0]]));
            assert_eq!(bounds_with([3.0, -5.0, 9.0]), Some([[0.0, -5.0], [3.0, 0.0]]));
            assert_eq!([[f32::NAN, 1.0, 0.0], [1.0, f32::NAN, 0.0]].map(bounds_with), [None; 2]);
        }
    }
}
