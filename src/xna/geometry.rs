//! Rectangles, boxes and viewports.
//!
//! A rectangle is as the host gave it, and is cut to a surface where it is used. A region has been checked against its
//! texture.

/// A rectangle of pixels. It may lie partly or wholly outside its surface, and is empty unless both sides are positive.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Rect {
    pub x: i32,
    pub y: i32,
    pub w: i32,
    pub h: i32,
}

impl Rect {
    pub fn of_size([width, height]: [u32; 2]) -> Self {
        Self { x: 0, y: 0, w: width as i32, h: height as i32 }
    }

    pub fn is_empty(&self) -> bool {
        self.w <= 0 || self.h <= 0
    }

    /// The part that lies on a surface of the given size.
    #[inline]
    pub fn clipped_to(&self, [width, height]: [u32; 2]) -> Self {
        let cut = |start: i32, length: i32, limit: u32| {
            let from = start.clamp(0, limit as i32);
            (from, start.saturating_add(length).clamp(from, limit as i32) - from)
        };
        let ((x, w), (y, h)) = (cut(self.x, self.w, width), cut(self.y, self.h, height));
        Self { x, y, w, h }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Viewport {
    pub area: Rect,
    pub min_depth: f32,
    pub max_depth: f32,
}

/// A box of texels in one level of one layer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Region {
    pub origin: [u32; 3],
    pub size: [u32; 3],
    pub layer: u32,
    pub level: u32,
}

impl Region {
    pub fn overlaps(&self, other: &Self) -> bool {
        let meet = |axis: usize| {
            self.origin[axis] < other.origin[axis] + other.size[axis]
                && other.origin[axis] < self.origin[axis] + self.size[axis]
        };
        (self.layer, self.level) == (other.layer, other.level) && (0..3).all(meet)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cutting_survives_extreme_rectangles() {
        let cut = |x, y, w, h| Rect { x, y, w, h }.clipped_to([8, 6]);
        assert_eq!(cut(-2, 4, 5, 9), Rect { x: 0, y: 4, w: 3, h: 2 });
        assert_eq!(cut(1, 1, i32::MAX, i32::MAX), Rect { x: 1, y: 1, w: 7, h: 5 });
        assert!(cut(i32::MIN, 0, -1, 1).is_empty());
        assert!(cut(9, 0, 4, 4).is_empty());
    }
}
