//! The sizes that `Texture2D.FromStream` and `SaveAsPng` can force.

use image::RgbaImage;
use image::imageops::{self, FilterType};

use super::{Error, size};

#[derive(Clone, Copy, Debug)]
pub enum Fit {
    /// Keeps the shape. The source's longer side takes the length given for it; the other length is ignored.
    LongerSide([u32; 2]),
    /// Fills this size with the centre of the source.
    Zoom([u32; 2]),
}

impl Fit {
    pub(super) fn apply(self, source: &RgbaImage) -> Result<RgbaImage, Error> {
        let (width, height) = source.dimensions();
        match self {
            Self::LongerSide([to, _]) if width > height => stretch(source, [to, scaled(height, to, width)]),
            Self::LongerSide([_, to]) => stretch(source, [scaled(width, to, height), to]),
            Self::Zoom(to @ [to_width, to_height]) => {
                let kept_width = scaled(height, to_width, to_height).min(width);
                let kept_height = scaled(width, to_height, to_width).min(height);
                let (x, y) = ((width - kept_width) / 2, (height - kept_height) / 2);
                stretch(&imageops::crop_imm(source, x, y, kept_width, kept_height).to_image(), to)
            }
        }
    }
}

fn scaled(length: u32, numerator: u32, denominator: u32) -> u32 {
    (u64::from(length) * u64::from(numerator) / u64::from(denominator)).clamp(1, u32::MAX.into()) as u32
}

pub(super) fn stretch(source: &RgbaImage, [width, height]: [u32; 2]) -> Result<RgbaImage, Error> {
    size(width, height)?;
    // The height is scaled first, into an image of this size.
    size(source.width(), height)?;
    Ok(imageops::resize(source, width, height, FilterType::Triangle))
}
