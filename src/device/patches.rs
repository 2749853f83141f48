//! Small writes to a texture that is in use, such as new glyphs. Each one splits the pass, and the GPU stands idle
//! while it is copied. So the texels go ahead of the recording into a sheet, and only an image-to-image copy stays in
//! order, which does not have to switch to the GPU's copy engine and back.

use super::Device;
use crate::fault::Result;
use crate::recorder::{ImageId, Location, Stamp};
use crate::vulkan::Role;
use crate::xna::{Region, SurfaceFormat, TextureShape};

const SHEET_SIDE: u32 = 256;
const LARGEST_PATCH: u32 = 64;

/// Filled in shelves, afresh for each recording.
pub struct Sheet {
    format: SurfaceFormat,
    image: ImageId,
    stamp: Stamp,
    next: [u32; 2],
    shelf_bottom: u32,
}

impl Sheet {
    fn place(&mut self, stamp: Stamp, [width, height, _]: [u32; 3]) -> Option<[u32; 2]> {
        if std::mem::replace(&mut self.stamp, stamp) != stamp {
            (self.next, self.shelf_bottom) = ([0; 2], 0);
        }
        let [x, y] = if self.next[0] + width > SHEET_SIDE { [0, self.shelf_bottom] } else { self.next };
        (y + height <= SHEET_SIDE).then(|| {
            (self.next, self.shelf_bottom) = ([x + width, y], self.shelf_bottom.max(y + height));
            [x, y]
        })
    }
}

impl Device {
    /// Returns false if the write is not one that gains by this.
    pub(super) fn write_patch(
        &mut self,
        from: Location,
        to: ImageId,
        format: SurfaceFormat,
        region: Region,
    ) -> Result<bool> {
        if !self.recorder.has_used(to) || format.is_compressed() || region.size.iter().any(|&side| side > LARGEST_PATCH)
        {
            return Ok(false);
        }
        let shape = TextureShape::flat(SHEET_SIDE, SHEET_SIDE);
        let index = self.sheets.iter().position(|sheet| sheet.format == format).unwrap_or(self.sheets.len());
        if index == self.sheets.len() {
            let image =
                self.gpu.storage.create_image(shape, Role::Canvas(self.gpu.context.formats.color(format).format))?;
            self.recorder.add_filled_image(image);
            self.sheets.push(Sheet { format, image, stamp: 0, next: [0; 2], shelf_bottom: 0 });
        }
        let sheet = &mut self.sheets[index];
        let Some([x, y]) = sheet.place(self.recorder.stamp(), region.size) else { return Ok(false) };
        let on_sheet = Region { origin: [x, y, 0], size: region.size, layer: 0, level: 0 };
        self.recorder.write_image(from, sheet.image, on_sheet, &shape);
        self.recorder.copy_patch(sheet.image, [x, y], to, region);
        Ok(true)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patches_of_one_recording_never_overlap() {
        let mut sheet =
            Sheet { format: SurfaceFormat::Color, image: ImageId(0), stamp: 0, next: [0; 2], shelf_bottom: 0 };
        let (mut random, mut placed) = (fastrand::Rng::with_seed(1), Vec::<Region>::new());
        for _ in 0..200 {
            let size = [random.u32(1..=LARGEST_PATCH), random.u32(1..=LARGEST_PATCH), 1];
            let Some([x, y]) = sheet.place(1, size) else { continue };
            let region = Region { origin: [x, y, 0], size, layer: 0, level: 0 };
            assert!(x + size[0] <= SHEET_SIDE && y + size[1] <= SHEET_SIDE);
            assert!(placed.iter().all(|earlier| !earlier.overlaps(&region)));
            placed.push(region);
        }
        assert!((16..200).contains(&placed.len()));
        assert_eq!(sheet.place(2, [8, 8, 1]), Some([0, 0]));
    }
}
