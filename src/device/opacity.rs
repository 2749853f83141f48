//! Where a texture is opaque and where it is empty, learnt once when it is uploaded.
//!
//! The texture is divided into cells, at most 64 across, so that a row of cells is one word of each kind.

use std::ops::Range;

use crate::xna::{SurfaceFormat, TextureKind, TextureShape};

/// A smaller texture is one cell, which is the quickest to read. It covers much only if it is stretched or tiled.
const MIN_DIVIDED_TEXELS: u32 = 32 << 10;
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

/// How a texture is divided into cells.
#[derive(Clone, Copy)]
pub struct Grid {
    width: u32,
    cell_width: u32,
    cell_height: u32,
}

pub struct Opacity {
    pub grid: Grid,
    pub rows: Vec<Row>,
}

impl Grid {
    /// Gives `None` for a texture of which there is nothing to say. One with mips could be sampled at any level.
    pub fn of(format: SurfaceFormat, shape: &TextureShape) -> Option<Self> {
        let [width, height, _] = shape.size;
        let is_plain = (shape.kind, shape.levels) == (TextureKind::Flat, 1) && format.is_unorm8_with_alpha();
        let divided = (width.div_ceil(u64::BITS).next_multiple_of(CELL_STEP), CELL_HEIGHT);
        let (cell_width, cell_height) = if width * height < MIN_DIVIDED_TEXELS { (width, height) } else { divided };
        is_plain.then_some(Self { width, cell_width, cell_height })
    }

    pub fn row_bytes(&self) -> usize {
        4 * (self.width * self.cell_height) as usize
    }

    pub fn read_row(&self, bytes: &[u8]) -> Row {
        let (texels, mut translucent, mut visible) = (bytes.as_chunks::<4>().0, 0, 0);
        // The lines of a lone cell are read in one sweep.
        let [line, cell] = [self.width, self.cell_width].map(|it| it as usize);
        let [line, cell] = if cell >= line { [texels.len(); 2] } else { [line, cell] };
        for line in texels.chunks(line) {
            for (cell, texels) in line.chunks(cell).enumerate() {
                if (translucent & visible) >> cell & 1 == 0 {
                    let words = texels.iter().map(|&texel| u32::from_le_bytes(texel));
                    let (all, any) = words.fold((u32::MAX, 0), |(all, any), word| (all & word, any | word));
                    translucent |= u64::from(all >> 24 != 255) << cell;
                    visible |= u64::from(any != 0) << cell;
                }
            }
        }
        Row { opaque: !translucent, visible }
    }
}

impl Opacity {
    /// The mask of the cells that the columns touch, and the rows of cells that the lines touch, with their numbers.
    fn cells(&self, [columns, lines]: &[Range<u32>; 2]) -> (u64, impl Iterator<Item = (u32, Row)>) {
        let Grid { cell_width, cell_height, .. } = self.grid;
        let (first, last) = (columns.start / cell_width, (columns.end - 1) / cell_width);
        let rows = (lines.start / cell_height..lines.end.div_ceil(cell_height)).map(|at| (at, self.rows[at as usize]));
        (u64::MAX << first & u64::MAX >> (63 - last), rows)
    }

    /// Columns and lines that hold all that is not empty in an area, or `None` if all of it is empty.
    pub fn visible_within(&self, area: &[Range<u32>; 2]) -> Option<[Range<u32>; 2]> {
        let ((mask, rows), Grid { cell_width, cell_height, .. }) = (self.cells(area), self.grid);
        let (mut columns, mut lines) = (0, None::<Range<u32>>);
        for (at, row) in rows.filter(|(_, row)| row.visible & mask != 0) {
            columns |= row.visible & mask;
            lines.get_or_insert(at * cell_height..0).end = (at + 1) * cell_height;
        }
        let columns = columns.trailing_zeros()..u64::BITS - columns.leading_zeros();
        Some([columns.start * cell_width..columns.end * cell_width, lines?])
    }

    /// The longest run of lines that are opaque all across an area. It may reach outside the area, or be empty.
    pub fn opaque_within(&self, area: &[Range<u32>; 2]) -> Range<u32> {
        let ((mask, rows), cell_height) = (self.cells(area), self.grid.cell_height);
        let (mut longest, mut start) = (0..0, None);
        for (at, row) in rows {
            if row.opaque & mask != mask {
                start = None;
                continue;
            }
            let run = *start.get_or_insert(at * cell_height)..(at + 1) * cell_height;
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
        let grid = Grid::of(SurfaceFormat::Color, &TextureShape::flat(256, 256)).unwrap();
        let opacity = Opacity { grid, rows: bytes.chunks(grid.row_bytes()).map(|row| grid.read_row(row)).collect() };
        assert_eq!(opacity.visible_within(&[0..256, 0..50]), Some([32..64, 8..12]));
        assert_eq!(opacity.visible_within(&[64..256, 0..60]), None);
        assert_eq!(opacity.opaque_within(&[0..256, 0..256]), 104..256);
        assert_eq!(opacity.opaque_within(&[0..224, 0..256]), 64..256);
    }
}
