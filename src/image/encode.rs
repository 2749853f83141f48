//! Encodes pixels as a file in memory.

use std::io;

use jpeg_encoder::{ChromaSubsamplingMethod, ColorType, SamplingFactor};

use super::error::Error;
use super::memory::check_available;
use super::png_file::png_file;
use super::scale::stretch;

/// Room for the tables that start every JPEG.
const JPEG_HEADER_BYTES: usize = 1000;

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
        Encoding::Png => png_file(rgba, to),
        Encoding::Jpeg { quality } => jpeg(rgba, to, quality),
    }
}

fn jpeg(rgba: &[u8], [width, height]: [u32; 2], quality: i32) -> Result<Vec<u8>, Error> {
    let (Ok(width), Ok(height)) = (u16::try_from(width), u16::try_from(height)) else {
        return Err(Error::JpegSize(width, height));
    };
    // The encoder keeps 16 rows of each of three planes, in vectors that double.
    check_available(u64::from(width) * 16 * 3 * 2)?;
    // FNA3D takes 0 to mean its default, and halves the resolution of colour at qualities up to that.
    let quality = if quality == 0 { 90 } else { quality.clamp(1, 100) as u8 };
    let mut file = File(Vec::with_capacity(JPEG_HEADER_BYTES));
    let mut encoder = jpeg_encoder::Encoder::new(&mut file, quality);
    encoder.set_sampling_factor(if quality <= 90 { SamplingFactor::R_4_2_0 } else { SamplingFactor::R_4_4_4 });
    encoder.set_chroma_subsampling_method(ChromaSubsamplingMethod::Average);
    encoder.encode(rgba, width, height, ColorType::Rgba)?;
    Ok(file.0)
}

/// A vector whose writes fail when it cannot grow.
struct File(Vec<u8>);

impl io::Write for File {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.write_all(bytes).map(|()| bytes.len())
    }

    /// The encoder writes a few bytes at a time.
    #[inline]
    fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.0.try_reserve(bytes.len())?;
        self.0.write_all(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
