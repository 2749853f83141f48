//! Image files in and out, as straight RGBA8. Libraries do the decoding, encoding and scaling. Games ship files that only
//! stb_image has read, so the decoders are set to be as lenient as it is.

mod decode;
mod encode;
mod error;
mod memory;
#[allow(unsafe_code)]
mod picture;
mod png_file;
mod scale;
mod stream;

pub use decode::decode;
pub use encode::{Encoding, encode};
pub use error::Error;
pub use picture::Picture;
pub use scale::Fit;
pub use stream::BLOCK;

/// The pixels of the largest texture that devices take, 16,384 on a side.
pub const MAX_PIXELS: u64 = 1 << 28;

/// Checks the size of an image.
pub fn size(width: impl Into<i64>, height: impl Into<i64>) -> Result<[u32; 2], Error> {
    let (width, height) = (width.into(), height.into());
    let fits = width > 0 && height > 0 && width.saturating_mul(height) as u64 <= MAX_PIXELS;
    if fits { Ok([width as u32, height as u32]) } else { Err(Error::Size(width, height)) }
}
