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

    /// It is empty if an end is not past its start.
    pub fn from_spans([xs, ys]: [std::ops::Range<i32>; 2]) -> Self {
        Self { x: xs.start, y: ys.start, w: (xs.end - xs.start).max(0), h: (ys.end - ys.start).max(0) }
    }

    pub fn area(&self) -> i64 {
        i64::from(self.w.max(0)) * i64::from(self.h.max(0))
    }

    /// Both rectangles end within the range of `i32`.
    pub fn intersection(&self, other: &Self) -> Self {
        let xs = self.x.max(other.x)..(self.x + self.w).min(other.x + other.w);
        Self::from_spans([xs, self.y.max(other.y)..(self.y + self.h).min(other.y + other.h)])
    }

    /// What is left outside `hole`, as up to four rectangles that do not overlap.
    pub fn without(&self, hole: &Self) -> impl Iterator<Item = Self> + use<> {
        let hole = self.intersection(hole);
        let (columns, hole_lines) = (self.x..self.x + self.w, hole.y..hole.y + hole.h);
        let parts = [
            [columns.clone(), self.y..hole_lines.start],
            [columns.clone(), hole_lines.end..self.y + self.h],
            [columns.start..hole.x, hole_lines.clone()],
            [hole.x + hole.w..columns.end, hole_lines],
        ];
        let whole = [*self, Self::default(), Self::default(), Self::default()];
        if hole.is_empty() { whole } else { parts.map(Self::from_spans) }.into_iter().filter(|part| !part.is_empty())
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
