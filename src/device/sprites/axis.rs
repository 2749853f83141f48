//! One axis of an upright sprite: the pixels that it covers, and the texels that they sample.
//!
//! Every answer errs on the safe side by more than a GPU's rounding can.

use std::ops::Range;

use crate::xna::AddressMode;

/// No sample of a pixel is this near to its edge, and a GPU places vertices more finely.
pub const EDGE_TOLERANCE: f64 = 1.0 / 64.0;
/// The standard pattern of 16 has samples on a pixel's very edge.
pub const MAX_SAMPLES: u32 = 8;
/// Further out, a GPU clips a quad, and its new vertices need not give the same edges and coordinates.
pub const MAX_PIXEL: f64 = 8192.0;
/// A coordinate this near to a texel's centre gives the neighbours no weight.
const TEXEL_TOLERANCE: f64 = 1.0 / 1024.0;

#[derive(Clone, Copy, Debug)]
pub struct Axis {
    /// The two edges, in ascending order.
    pub pixels: [f64; 2],
    /// The texture coordinate at each edge, from 0 to 1 across the texture.
    pub coordinates: [f64; 2],
}

impl Axis {
    pub fn new(pixels: [f64; 2], coordinates: [f64; 2]) -> Self {
        let order = |[a, b]: [f64; 2]| if pixels[0] <= pixels[1] { [a, b] } else { [b, a] };
        Self { pixels: order(pixels), coordinates: order(coordinates) }
    }

    /// The pixels of which it may cover a sample.
    pub fn touched(&self) -> Range<i32> {
        (self.pixels[0] + EDGE_TOLERANCE).floor() as i32..(self.pixels[1] - EDGE_TOLERANCE).ceil() as i32
    }

    /// The pixels of which it covers every sample.
    pub fn covered(&self) -> Range<i32> {
        (self.pixels[0] - EDGE_TOLERANCE).ceil() as i32..(self.pixels[1] + EDGE_TOLERANCE).floor() as i32
    }

    /// Whether it stretches all of a texture, the right way round, over exactly the pixels from 0 to `length`.
    pub fn spans(&self, length: u32) -> bool {
        let is_near = |found: f64, expected: f64| (found - expected).abs() < TEXEL_TOLERANCE;
        is_near(self.pixels[0], 0.0) && is_near(self.pixels[1], length.into()) && self.coordinates == [0.0, 1.0]
    }

    pub fn sampling(self, size: u32, address: AddressMode) -> Sampling {
        let texels = self.coordinates.map(|coordinate| coordinate * f64::from(size));
        let scale = (texels[1] - texels[0]) / (self.pixels[1] - self.pixels[0]);
        let is_whole = |value: f64| (value - value.round()).abs() < TEXEL_TOLERANCE;
        let is_aligned = self.pixels.into_iter().chain(texels).all(is_whole)
            && (texels[1] - texels[0]).abs().round() == (self.pixels[1] - self.pixels[0]).round();
        let is_inside = self.coordinates.iter().all(|coordinate| (0.0..=1.0).contains(coordinate));
        // A filter that wraps reaches the far edge too, unless each pixel is at a texel's centre.
        let is_linear = is_inside && scale.abs() > TEXEL_TOLERANCE && (address != AddressMode::Wrap || is_aligned);
        Sampling { axis: self, size, texels, scale, is_linear }
    }
}

/// An axis with its texture.
pub struct Sampling {
    axis: Axis,
    size: u32,
    texels: [f64; 2],
    /// Texels for each pixel.
    scale: f64,
    /// Each pixel samples only near its own place in the texture. Otherwise it may sample anywhere along the axis.
    is_linear: bool,
}

impl Sampling {
    /// How far from a pixel's own place its filter can reach, in texels.
    fn reach(&self) -> f64 {
        1.0 + self.scale.abs()
    }

    /// The texels that it may sample. They are not none.
    pub fn texels(&self) -> Range<u32> {
        if !self.is_linear {
            return 0..self.size;
        }
        let (low, high) = (self.texels[0].min(self.texels[1]), self.texels[0].max(self.texels[1]));
        (low - self.reach()).floor() as u32..((high + self.reach()).ceil() as u32).min(self.size)
    }

    /// The places of two texel coordinates among the pixels, in ascending order, and no further than the edges.
    fn pixels_at(&self, texels: [f64; 2]) -> [f64; 2] {
        let [first, last] = self.axis.pixels;
        let [a, b] = texels.map(|texel| (first + (texel - self.texels[0]) / self.scale).clamp(first - 1.0, last + 1.0));
        [a.min(b), a.max(b)]
    }

    /// The pixels that may sample some of these texels.
    pub fn pixels_touching(&self, texels: &Range<u32>) -> Range<i32> {
        if !self.is_linear {
            return self.axis.touched();
        }
        let [start, end] =
            self.pixels_at([f64::from(texels.start) - self.reach(), f64::from(texels.end) + self.reach()]);
        start.floor() as i32..end.ceil() as i32
    }

    /// The pixels that sample nothing but these texels.
    pub fn pixels_within(&self, texels: &Range<u32>) -> Range<i32> {
        let sampled = self.texels();
        let (has_start, has_end) = (texels.start <= sampled.start, texels.end >= sampled.end);
        if has_start && has_end {
            return self.axis.touched();
        }
        let start = if has_start { f64::NEG_INFINITY } else { f64::from(texels.start) + self.reach() };
        let end = if has_end { f64::INFINITY } else { f64::from(texels.end) - self.reach() };
        if !self.is_linear || texels.is_empty() || start >= end {
            return 0..0;
        }
        let [start, end] = self.pixels_at([start, end]);
        start.ceil() as i32..end.floor() as i32
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pixel_is_covered_only_if_all_its_samples_are() {
        let axis = Axis::new([20.5, 3.999], [0.0, 1.0]);
        assert_eq!((axis.touched(), axis.covered()), (4..21, 4..20));
    }

    #[test]
    fn pixels_keep_the_filters_reach_from_an_edge_inside_the_texture() {
        let doubled = Axis::new([0.0, 200.0], [0.0, 1.0]).sampling(100, AddressMode::Clamp);
        assert_eq!((doubled.pixels_touching(&(40..60)), doubled.pixels_within(&(40..100))), (77..123, 83..201));
        let flipped = Axis::new([0.0, 100.0], [1.0, 0.0]).sampling(100, AddressMode::Clamp);
        assert_eq!(flipped.pixels_within(&(40..100)), -1..58);
    }

    #[test]
    fn a_filter_that_wraps_may_sample_anywhere_unless_it_is_aligned() {
        let within = |pixels, coordinates| {
            Axis::new(pixels, coordinates).sampling(100, AddressMode::Wrap).pixels_within(&(40..100))
        };
        assert_eq!(within([0.0, 100.0], [0.0, 1.0]), 42..101);
        assert_eq!((within([0.5, 100.5], [0.0, 1.0]), within([0.0, 100.0], [0.5, 1.5])), (0..0, 0..0));
    }
}
