//! Colours and pictures, read back or expected.

use std::fmt::Display;

use super::*;

pub type Rect = FNA3D_Rect;
pub type Color = [f32; 4];

pub const CLEAR: Color = [0.0; 4];
pub const BLACK: Color = [0.0, 0.0, 0.0, 1.0];
pub const WHITE: Color = [1.0; 4];
pub const RED: Color = [1.0, 0.0, 0.0, 1.0];
pub const GREEN: Color = [0.0, 1.0, 0.0, 1.0];
pub const BLUE: Color = [0.0, 0.0, 1.0, 1.0];
pub const YELLOW: Color = [1.0, 1.0, 0.0, 1.0];

/// The difference between neighbouring bytes.
pub const STEP: f32 = 1.0 / 255.0;
/// A tolerance that no wrong byte meets.
pub const EXACT: f32 = STEP / 4.0;

pub const fn rect(x: i32, y: i32, w: i32, h: i32) -> Rect {
    Rect { x, y, w, h }
}

pub fn pixels_of(area: Rect) -> impl Iterator<Item = (i32, i32)> {
    (area.y..area.y + area.h).flat_map(move |y| (area.x..area.x + area.w).map(move |x| (x, y)))
}

pub fn contains(area: Rect, x: i32, y: i32) -> bool {
    (area.x..area.x + area.w).contains(&x) && (area.y..area.y + area.h).contains(&y)
}

pub const fn rgba(r: u8, g: u8, b: u8, a: u8) -> Color {
    [r as f32 / 255.0, g as f32 / 255.0, b as f32 / 255.0, a as f32 / 255.0]
}

pub fn bytes_of(color: Color) -> [u8; 4] {
    color.map(|channel| (channel * 255.0).round() as u8)
}

/// An opaque colour that no other number below 2²⁴ − 1 has, and that is not black.
pub fn numbered(number: usize) -> Color {
    let [r, g, b, _] = (number as u32 + 1).wrapping_mul(0x9E_3779).to_le_bytes();
    rgba(r, g, b, 255)
}

pub fn is_near(found: Color, expected: Color, tolerance: f32) -> bool {
    found.iter().zip(expected).all(|(found, expected)| (found - expected).abs() <= tolerance)
}

#[derive(Clone, Debug, PartialEq)]
pub struct Picture {
    pub width: i32,
    pub height: i32,
    pub pixels: Vec<Color>,
}

impl Picture {
    pub fn from_fn(width: i32, height: i32, mut color: impl FnMut(i32, i32) -> Color) -> Self {
        Self { width, height, pixels: pixels_of(rect(0, 0, width, height)).map(|(x, y)| color(x, y)).collect() }
    }

    pub fn filled(width: i32, height: i32, color: Color) -> Self {
        Self::from_fn(width, height, |_, _| color)
    }

    /// Every pixel is different.
    pub fn numbered(width: i32, height: i32, first: usize) -> Self {
        Self::from_fn(width, height, |x, y| numbered(first + (y * width + x) as usize))
    }

    pub fn decode(format: SurfaceFormat, [width, height]: [i32; 2], bytes: &[u8]) -> Self {
        Self::from_fn(width, height, |x, y| texels::decode(format, [width, height, 1], bytes, [x, y, 0]))
    }

    pub fn area(&self) -> Rect {
        rect(0, 0, self.width, self.height)
    }

    /// In the `Color` format.
    pub fn bytes(&self) -> Vec<u8> {
        self.pixels.iter().copied().flat_map(bytes_of).collect()
    }

    pub fn at(&self, x: i32, y: i32) -> Color {
        assert!(contains(self.area(), x, y), "({x}, {y}) is outside the picture");
        self.pixels[(y * self.width + x) as usize]
    }

    pub fn set(&mut self, x: i32, y: i32, color: Color) {
        if contains(self.area(), x, y) {
            self.pixels[(y * self.width + x) as usize] = color;
        }
    }

    pub fn with(mut self, area: Rect, color: Color) -> Self {
        pixels_of(area).for_each(|(x, y)| self.set(x, y, color));
        self
    }

    pub fn paste(&mut self, left: i32, top: i32, other: &Self) {
        pixels_of(other.area()).for_each(|(x, y)| self.set(left + x, top + y, other.at(x, y)));
    }

    pub fn cropped(&self, area: Rect) -> Self {
        Self::from_fn(area.w, area.h, |x, y| self.at(area.x + x, area.y + y))
    }

    pub fn count(&self, color: Color) -> usize {
        self.pixels.iter().filter(|&&pixel| is_near(pixel, color, EXACT)).count()
    }

    #[track_caller]
    pub fn assert_near(&self, expected: &Self, tolerance: f32, what: impl Display) {
        assert_eq!(self.area(), expected.area(), "{what}");
        let mut wrong = pixels_of(self.area()).filter(|&(x, y)| !is_near(self.at(x, y), expected.at(x, y), tolerance));
        if let Some((x, y)) = wrong.next() {
            let (found, wanted, others) = (self.at(x, y), expected.at(x, y), wrong.count());
            panic!("{what}: ({x}, {y}) is {found:.4?}, not {wanted:.4?}, and {others} other pixels are wrong");
        }
    }

    #[track_caller]
    pub fn assert_is(&self, expected: &Self) {
        self.assert_near(expected, EXACT, "the picture");
    }

    #[track_caller]
    pub fn assert_all(&self, color: Color) {
        self.assert_is(&Self::filled(self.width, self.height, color));
    }

    #[track_caller]
    pub fn assert_only(&self, area: Rect, color: Color, background: Color) {
        self.assert_is(&Self::filled(self.width, self.height, background).with(area, color));
    }
}

/// Packs many cases into one picture: each gets a small square, and is checked after a single read.
pub struct Tiles {
    side: i32,
    columns: i32,
    pub tolerance: f32,
    cases: Vec<(Rect, Color, f32, String)>,
}

impl Tiles {
    /// Squares of 2 pixels over [`WHOLE`], compared exactly.
    pub fn new() -> Self {
        Self::of(2, SIDE)
    }

    pub fn of(side: i32, picture_width: i32) -> Self {
        Self { side, columns: picture_width / side, tolerance: EXACT, cases: Vec::new() }
    }

    pub fn within(self, tolerance: f32) -> Self {
        Self { tolerance, ..self }
    }

    /// The square in which to draw the next case.
    pub fn expect(&mut self, color: Color, what: impl Display) -> Rect {
        let (index, side) = (self.cases.len() as i32, self.side);
        let area = rect(index % self.columns * side, index / self.columns * side, side, side);
        self.cases.push((area, color, self.tolerance, what.to_string()));
        area
    }

    #[track_caller]
    pub fn check(&self, picture: &Picture) {
        assert!(!self.cases.is_empty(), "no case was drawn");
        let wrong = Vec::from_iter(self.cases.iter().filter_map(|(area, color, tolerance, what)| {
            let found = pixels_of(*area).map(|(x, y)| picture.at(x, y)).find(|&at| !is_near(at, *color, *tolerance))?;
            Some(format!("{what}: {found:.4?}, not {color:.4?}"))
        }));
        let (count, total, first) = (wrong.len(), self.cases.len(), wrong[..wrong.len().min(20)].join("\n"));
        assert!(wrong.is_empty(), "{count} of {total} cases are wrong:\n{first}");
    }
}
