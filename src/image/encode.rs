//! Encodes pixels as a file in memory. A PNG is always RGBA8, as XNA's are, and aims to be no larger than FNA3D's.

use std::io;

use jpeg_encoder::{ChromaSubsamplingMethod, ColorType, SamplingFactor};
use png::{DeflateCompression, Filter};

use super::error::Error;
use super::memory::check_available;
use super::scale::stretch;

/// Pixels that fit in one block of a disk gain nothing from further tries, each of which clears the compressor's tables.
const TINY_BYTES: usize = 4096;

#[derive(Clone, Copy, Debug)]
pub enum Encoding {
    Png,
    Jpeg { quality: i32 },
}

/// Encodes `rgba`, which has the size `from`, as a file of the size `to`.
pub fn encode(rgba: &[u8], from: [u32; 2], to: [u32; 2], encoding: Encoding) -> Result<Vec<u8>, Error> {
    let scaled = if from == to { None } else { Some(stretch(rgba, from, from, to)?) };
    let rgba = scaled.as_deref().unwrap_or(rgba);
    match encoding {
        Encoding::Png if rgba.len() <= TINY_BYTES => png(rgba, to, Filter::Adaptive, DeflateCompression::Level(6)),
        Encoding::Png => smallest_png(rgba, to),
        Encoding::Jpeg { quality } => jpeg(rgba, to, quality),
    }
}

/// No one setting suits every picture, and trying these still takes less time than FNA3D's single pass.
fn smallest_png(rgba: &[u8], size: [u32; 2]) -> Result<Vec<u8>, Error> {
    // Filters suit photographs and rendered scenes, but they break up the repeats in pixel art.
    let filtered = png(rgba, size, Filter::Adaptive, DeflateCompression::Level(8))?;
    let unfiltered = png(rgba, size, Filter::NoFilter, DeflateCompression::Level(6))?;
    let (best, filter) =
        if filtered.len() < unfiltered.len() { (filtered, Filter::Adaptive) } else { (unfiltered, Filter::NoFilter) };
    let other = if best.len() < rgba.len() / 100 {
        // The highest level is quick on a picture as plain as this, and slow on others.
        png(rgba, size, filter, DeflateCompression::Level(9))?
    } else if best.len() > rgba.len() {
        png(rgba, size, Filter::NoFilter, DeflateCompression::NoCompression)?
    } else {
        return Ok(best);
    };
    Ok(if other.len() < best.len() { other } else { best })
}

fn png(rgba: &[u8], size: [u32; 2], filter: Filter, compression: DeflateCompression) -> Result<Vec<u8>, Error> {
    let [width, height] = size;
    // The encoder keeps two rows, and collects the compressed rows in a vector that doubles.
    check_available((rgba.len() as u64 + u64::from(height)) * 3 + u64::from(width) * 8)?;
    let mut file = File(Vec::new());
    let mut encoder = png::Encoder::new(&mut file, width, height);
    encoder.set_color(png::ColorType::Rgba);
    encoder.set_deflate_compression(compression);
    encoder.set_filter(filter);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(rgba)?;
    writer.finish()?;
    Ok(file.0)
}

fn jpeg(rgba: &[u8], [width, height]: [u32; 2], quality: i32) -> Result<Vec<u8>, Error> {
    let (Ok(width), Ok(height)) = (u16::try_from(width), u16::try_from(height)) else {
        return Err(Error::JpegSize(width, height));
    };
    // The encoder keeps 16 rows of each of three planes, in vectors that double.
    check_available(u64::from(width) * 16 * 3 * 2)?;
    // FNA3D takes 0 to mean its default, and halves the resolution of colour at qualities up to that.
    let quality = if quality == 0 { 90 } else { quality.clamp(1, 100) as u8 };
    let mut file = File(Vec::new());
    let mut encoder = jpeg_encoder::Encoder::new(&mut file, quality);
    encoder.set_sampling_factor(if quality <= 90 { SamplingFactor::R_4_2_0 } else { SamplingFactor::R_4_4_4 });
    encoder.set_chroma_subsampling_method(ChromaSubsamplingMethod::Average);
    encoder.encode(rgba, width, height, ColorType::Rgba)?;
    Ok(file.0)
}

/// A vector whose writes fail when it cannot grow.
struct File(Vec<u8>);

impl io::Write for File {
    #[inline]
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.try_reserve(bytes.len())?;
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
