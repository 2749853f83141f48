//! Why an image is refused. Each message names the cause, since it is all that a player's log will have.

use image::ImageFormat;

use super::MAX_PIXELS;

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
    #[error("there is no memory for another {0} bytes")]
    Memory(u64),
    #[error("the PNG's palette has {0} bytes, which is not a whole number of colours")]
    Palette(usize),
    #[error(transparent)]
    Stream(#[from] std::io::Error),
    #[error("the PNG cannot be read: {0}")]
    Png(#[from] png::DecodingError),
    #[error("the PNG cannot be written: {0}")]
    PngEncoding(#[from] png::EncodingError),
    #[error("the PNG's rows cannot be compressed: {0:?}")]
    Compression(yazi::Error),
    #[error("the JPEG cannot be read: {0}")]
    Jpeg(#[from] zune_jpeg::errors::DecodeErrors),
    #[error("a size of {0}x{1} is over a JPEG's limit of 65535 on a side")]
    JpegSize(u32, u32),
    #[error("the JPEG cannot be written: {0}")]
    JpegEncoding(#[from] jpeg_encoder::EncodingError),
    #[error("the QOI image cannot be read: {0}")]
    Qoi(#[from] rapid_qoi::DecodeError),
    #[error("the GIF cannot be read: {0}")]
    Gif(#[from] gif::DecodingError),
    #[error("the GIF has no frame")]
    NoFrame,
    #[error(transparent)]
    Codec(#[from] image::ImageError),
    #[error(transparent)]
    Scaling(#[from] fast_image_resize::ResizeError),
    #[error(transparent)]
    Buffer(#[from] fast_image_resize::ImageBufferError),
}
