//! Where a texture is opaque and where it is empty, learnt once when it is uploaded.
//!
//! The texture is divided into cells, at most 64 across, so that a row of cells is one word of each kind.

use std::ops::Range;

use crate::xna::{SurfaceFormat, TextureKind, TextureShape};

const CELL_HEIGHT: u32 = 4;
/// A cell's width is a multiple of this, so that it is read in whole vectors.
const CELL_STEP: u32 = 32;

/// A bit for each cell of a row of cells.
#[derive(Clone, Copy, Default)]
pub struct Row {
    /// Every texel has an alpha of 255.
    opaque: u64,
    /// Some texel is not zero in all four channels.
    visible: u64,
}

pub struct Opacity {
    cell_width: u32,
    rows: Vec<Row>,
}

fn cell_width(width: u32) -> u32 {
    width.div_ceil(u64::BITS).next_multiple_of(CELL_STEP)
}

impl Row {
    fn of(texels: &[[u8; 4]], width: u32, cell_width: u32) -> Self {
        let (mut translucent, mut visible) = (0, 0);
        for line in texels.chunks(width as usize) {
            for (cell, texels) in line.chunks(cell_width as usize).enumerate() {
                if (translucent & visible) >> cell & 1 == 0 {
                    let words = texels.iter().map(|&texel| u32::from_le_bytes(texel));
                    let (all, any) = words.fold((u32::MAX, 0), |(all, any), word| (all & word, any | word));
                    translucent |= u64::from(all >> 24 != 255) << cell;
                    visible |= u64::from(any != 0) << cell;
                }
            }
        }
        Self { opaque: !translucent, visible }
    }
}

impl Opacity {
    /// A texture with mips could be sampled at any level, so there is nothing to say of it.
    pub fn suits(format: SurfaceFormat, shape: &TextureShape) -> bool {
        (shape.kind, shape.levels) == (TextureKind::Flat, 1) && format.is_unorm8_with_alpha()
    }

    /// Gives the bytes in a row of cells of a texture, and the function that reads them. It may run on any thread.
    pub fn row_reader(width: u32) -> (usize, impl Fn(&[u8]) -> Row + Sync) {
        ((4 * width * CELL_HEIGHT) as usize, move |bytes| Row::of(bytes.as_chunks().0, width, cell_width(width)))
    }

    pub fn new(width: u32, rows: Vec<Row>) -> Self {
        Self { cell_width: cell_width(width), rows }
    }

    /// The mask of the cells that the columns touch, and the rows of cells that the lines touch, with their numbers.
    fn cells(&self, [columns, lines]: &[Range<u32>; 2]) -> (u64, impl Iterator<Item = (u32, Row)>) {
        let (first, last) = (columns.start / self.cell_width, (columns.end - 1) / self.cell_width);
        let rows = (lines.start / CELL_HEIGHT..lines.end.div_ceil(CELL_HEIGHT)).map(|at| (at, self.rows[at as usize]));
        (u64::MAX << first & u64::MAX >> (63 - last), rows)
    }

    /// Columns and lines that hold all that is not empty in an area, or `None` if all of it is empty.
    pub fn visible_within(&self, area: &[Range<u32>; 2]) -> Option<[Range<u32>; 2]> {
        let (mask, rows) = self.cells(area);
        let (mut columns, mut lines) = (0, None::<Range<u32>>);
        for (at, row) in rows.filter(|(_, row)| row.visible & mask != 0) {
            columns |= row.visible & mask;
            lines.get_or_insert(at * CELL_HEIGHT..0).end = (at + 1) * CELL_HEIGHT;
        }
        let columns = columns.trailing_zeros()..u64::BITS - columns.leading_zeros();
        Some([columns.start * self.cell_width..columns.end * self.cell_width, lines?])
    }

    /// The longest run of lines that are opaque all across an area. It may reach outside the area, or be empty.
    pub fn opaque_within(&self, area: &[Range<u32>; 2]) -> Range<u32> {
        let (mask, rows) = self.cells(area);
        let (mut longest, mut start) = (0..0, None);
        for (at, row) in rows {
            if row.opaque & mask != mask {
                start = None;
                continue;
            }
            let run = *start.get_or_insert(at * CELL_HEIGHT)..(at + 1) * CELL_HEIGHT;
            if run.len() > longest.len() {
                longest = run;
            }
        }
        longest
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_texel_spoils_its_cell() {
        let texel = |at: u32| match (at % 256, at / 256) {
            (40, 9) => [1, 0, 0, 0],
            (255, 100) => [9, 9, 9, 254],
            (_, 62..) => [9, 9, 9, 255],
            _ => [0; 4],
        };
        let bytes = Vec::from_iter((0..256 * 256).flat_map(texel));
        let (row_bytes, read_row) = Opacity::row_reader(256);
        let opacity = Opacity::new(256, bytes.chunks(row_bytes).map(read_row).collect());
        assert_eq!(opacity.visible_within(&[0..256, 0..50]), Some([32..64, 8..12]));
        assert_eq!(opacity.visible_within(&[64..256, 0..60]), None);
        assert_eq!(opacity.opaque_within(&[0..256, 0..256]), 104..256);
        assert_eq!(opacity.opaque_within(&[0..224, 0..256]), 64..256);
    }
}
