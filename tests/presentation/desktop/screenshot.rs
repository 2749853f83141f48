//! What the screen shows.

use crate::harness::{Picture, bytes_of, pixels_of};

pub struct Screenshot {
    pub(super) pixels: Vec<[u8; 4]>,
    pub(super) width: usize,
    /// Where red, green and blue lie in a pixel.
    pub(super) channels: [usize; 3],
}

impl Screenshot {
    /// Whether the picture is somewhere on the screen, with no byte off by more than `tolerance`. Alpha is not shown.
    pub fn shows(&self, picture: &Picture, tolerance: u8) -> bool {
        let offset = |(x, y): (i32, i32)| y as usize * self.width + x as usize;
        let mut wanted =
            Vec::from_iter(pixels_of(picture.area()).map(|at| (offset(at), bytes_of(picture.at(at.0, at.1)))));
        // Black and white are all over the screen, so they are compared last.
        wanted.sort_by_key(|(_, [r, g, b, _])| r == g && g == b);
        let matches = |start: usize, &(offset, bytes): &(usize, [u8; 4])| {
            let found = self.pixels[start + offset];
            (0..3).all(|channel| found[self.channels[channel]].abs_diff(bytes[channel]) <= tolerance)
        };
        let last = self.pixels.len() - offset((picture.width - 1, picture.height - 1));
        (0..last).any(|start| matches(start, &wanted[0]) && wanted.iter().all(|pixel| matches(start, pixel)))
    }
}
