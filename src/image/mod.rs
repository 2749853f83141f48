//! Image files in and out, as straight RGBA8.

mod scale;
#[cfg(test)]
mod tests;

use std::io::Cursor;

use image::codecs::{jpeg::JpegEncoder, png::PngEncoder};
use image::{DynamicImage, ImageBuffer, ImageFormat, ImageReader, Limits, Rgba, RgbaImage};

pub use scale::Fit;

/// The pixels of the largest texture that devices take, 16,384 on a side.
pub const MAX_PIXELS: u64 = 1 << 28;
/// How much can come before the pixels: colour profiles, thumbnails and editors' notes.
const MAX_HEADER_BYTES: usize = 64 << 20;
const FIRST_READ: usize = 64 << 10;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the stream is empty")]
    Empty,
    #[error("the data is not a PNG, JPEG, GIF, TGA or QOI image")]
    UnknownFormat,
    #[error("the data is a {0:?} image; convert it to PNG, JPEG, GIF, TGA or QOI")]
    OtherFormat(ImageFormat),
    #[error("a size of {0}x{1} is outside the limits of 1 to {MAX_PIXELS} pixels")]
    Size(i64, i64),
    #[error(transparent)]
    Codec(#[from] image::ImageError),
}

/// Checks the size of an image.
pub fn size(width: impl Into<i64>, height: impl Into<i64>) -> Result<[u32; 2], Error> {
    let (width, height) = (width.into(), height.into());
    let fits = width > 0 && height > 0 && width.saturating_mul(height) as u64 <= MAX_PIXELS;
    if fits { Ok([width as u32, height as u32]) } else { Err(Error::Size(width, height)) }
}

/// How much of a stream to read, judging by its start.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    /// Read this many bytes in all, then ask again.
    Unknown(usize),
    /// The image ends within this many bytes.
    Within(usize),
}

/// Games load images from the middle of large archives, so the end of the stream is no guide to the end of the image.
pub fn extent(start: &[u8]) -> Result<Extent, Error> {
    if start.len() < FIRST_READ {
        return Ok(Extent::Unknown(FIRST_READ));
    }
    match reader(start)?.into_dimensions() {
        Ok((width, height)) => {
            size(width, height)?;
            // Twice what a pixel takes in an uncompressed 16-bit PNG, which is the least dense encoding.
            let pixels = (width as usize * height as usize).saturating_mul(16);
            Ok(Extent::Within(pixels.saturating_add(start.len() + FIRST_READ)))
        }
        Err(error) if start.len() >= MAX_HEADER_BYTES => Err(error.into()),
        Err(_) => Ok(Extent::Unknown(start.len() * 2)),
    }
}

/// Decodes a file, or the first frame of an animation.
pub fn decode(file: &[u8], fit: Option<Fit>) -> Result<RgbaImage, Error> {
    let (width, height) = reader(file)?.into_dimensions()?;
    size(width, height)?;
    let mut picture = reader(file)?.decode()?.into_rgba8();
    if let Some(fit) = fit {
        picture = fit.apply(&picture)?;
    }
    // Games draw these with premultiplied blending, where colour under an alpha of zero would glow.
    picture.pixels_mut().filter(|pixel| pixel[3] == 0).for_each(|pixel| *pixel = Rgba([0; 4]));
    Ok(picture)
}

#[derive(Clone, Copy, Debug)]
pub enum Encoding {
    Png,
    Jpeg { quality: i32 },
}

/// Encodes `rgba`, which has the size `from`, as a file of the size `to`.
pub fn encode(rgba: &[u8], from: [u32; 2], to: [u32; 2], encoding: Encoding) -> Result<Vec<u8>, Error> {
    let source = ImageBuffer::from_raw(from[0], from[1], rgba.to_vec());
    let source = source.ok_or(Error::Size(from[0].into(), from[1].into()))?;
    let picture = DynamicImage::ImageRgba8(if from == to { source } else { scale::stretch(&source, to)? });
    let mut file = Vec::new();
    match encoding {
        Encoding::Png => picture.write_with_encoder(PngEncoder::new(&mut file))?,
        Encoding::Jpeg { quality } => {
            // FNA3D takes 0 to mean its default.
            let quality = if quality == 0 { 90 } else { quality.clamp(1, 100) as u8 };
            picture.into_rgb8().write_with_encoder(JpegEncoder::new_with_quality(&mut file, quality))?;
        }
    }
    Ok(file)
}

fn reader(file: &[u8]) -> Result<ImageReader<Cursor<&[u8]>>, Error> {
    let mut limits = Limits::default();
    limits.max_alloc = Some(MAX_PIXELS * 9);
    let mut reader = ImageReader::with_format(Cursor::new(file), format(file)?);
    reader.limits(limits);
    Ok(reader)
}

fn format(file: &[u8]) -> Result<ImageFormat, Error> {
    use ImageFormat::{Gif, Jpeg, Png, Qoi, Tga};
    match (image::guess_format(file), file) {
        (_, []) => Err(Error::Empty),
        (Ok(format @ (Png | Jpeg | Gif | Qoi)), _) => Ok(format),
        // TGA has no signature. These are the colour map flags, image types and pixel depths that go together.
        (_, [_, 1, 1 | 9, ..] | [_, 0 | 1, 2 | 3 | 10 | 11, ..])
            if matches!(file.get(16), Some(8 | 15 | 16 | 24 | 32)) =>
        {
            Ok(Tga)
        }
        (Ok(format), _) => Err(Error::OtherFormat(format)),
        (Err(_), _) => Err(Error::UnknownFormat),
    }
}
