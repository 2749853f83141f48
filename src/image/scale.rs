//! The sizes that `Texture2D.FromStream` and `SaveAsPng` can force. The filter is bilinear, widened when it shrinks so
//! that every pixel counts.

use fast_image_resize::images::{TypedCroppedImage, TypedImage, TypedImageRef};
use fast_image_resize::pixels::U8x4;
use fast_image_resize::{FilterType, ResizeAlg, ResizeError, ResizeOptions, Resizer};

use super::error::Error;
use super::memory::check_available;
use super::picture::Picture;
use super::size;

#[derive(Clone, Copy, Debug)]
pub enum Fit {
    /// Keeps the shape. The source's longer side takes the length given for it; the other length is ignored.
    LongerSide([u32; 2]),
    /// Fills this size with the centre of the source.
    Zoom([u32; 2]),
}

impl Fit {
    pub fn apply(self, source: &Picture) -> Result<Picture, Error> {
        let from @ [width, height] = source.size();
        let (kept, to) = match self {
            Self::LongerSide([to, _]) if width > height => (from, [to, scaled(height, to, width)]),
            Self::LongerSide([_, to]) => (from, [scaled(width, to, height), to]),
            Self::Zoom(to @ [to_width, to_height]) => {
                ([scaled(height, to_width, to_height).min(width), scaled(width, to_height, to_width).min(height)], to)
            }
        };
        stretch(source, from, kept, to)
    }
}

fn scaled(length: u32, numerator: u32, denominator: u32) -> u32 {
    (u64::from(length) * u64::from(numerator) / u64::from(denominator)).clamp(1, u32::MAX.into()) as u32
}

/// Stretches the centre of `rgba`, which has the size `from`, so that a part of the size `kept` gets the size `to`.
pub(super) fn stretch(rgba: &[u8], from: [u32; 2], kept: [u32; 2], to: [u32; 2]) -> Result<Picture, Error> {
    let mut picture = Picture::new(to[0], to[1])?;
    // The height is scaled first, into an image of this size. The filters' weights grow with the four sides.
    let [width, height] = size(kept[0], to[1])?.map(u64::from);
    let sides: u64 = kept.into_iter().chain(to).map(u64::from).sum();
    check_available(width * height * 4 + sides * 128)?;

    let whole = TypedImageRef::<U8x4>::from_buffer(from[0], from[1], rgba)?;
    let (left, top) = ((from[0] - kept[0]) / 2, (from[1] - kept[1]) / 2);
    let centre = TypedCroppedImage::from_ref(&whole, left, top, kept[0], kept[1]).map_err(ResizeError::from)?;
    let options = ResizeOptions::new().resize_alg(ResizeAlg::Convolution(FilterType::Bilinear)).use_alpha(false);
    Resizer::new().resize_typed(&centre, &mut TypedImage::from_buffer(to[0], to[1], &mut picture)?, &options)?;
    Ok(picture)
}
