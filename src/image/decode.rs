//! Decodes a stream into the picture that the host will get. A decoder whose pixels are narrower than RGBA8 writes them
//! at the start of the picture, and they are widened in place.

use std::cell::Cell;
use std::io::{BufRead, Read};

use image::codecs::tga::TgaDecoder;
use image::{ImageDecoder, ImageFormat};
use rapid_qoi::Qoi;
use zune_jpeg::zune_core::{colorspace::ColorSpace, options::DecoderOptions};

use super::error::Error;
use super::memory::check_available;
use super::picture::Picture;
use super::stream::Stream;

/// The trial allocation before the header also covers a picture, with its working memory, of up to this size.
const SMALL_BYTES: u64 = 64 << 10;
const QOI_HEADER_BYTES: usize = 14;
const QOI_MAX_PIXEL_BYTES: usize = 5;
const QOI_SLOT_OF_BLACK: usize = 53;
const TGA_HEADER_BYTES: usize = 18;
/// The bits of a TGA's descriptor that name the corner where its pixels start.
const TGA_FROM_RIGHT: u8 = 0x10;
const TGA_FROM_TOP: u8 = 0x20;

/// Decodes a file, or the first frame of an animation. `source` fills the start of the block that it is given and returns
/// the number of bytes, which is 0 at the end of the stream.
pub fn decode(source: &mut dyn FnMut(&mut [u8]) -> usize) -> Result<Picture, Error> {
    let is_in_header = Cell::new(true);
    let stream = &mut Stream::new(source, &is_in_header);
    let allocate = |width, height, working_bytes| {
        is_in_header.set(false);
        // Trying the sum first also stops glibc from returning the picture's pages to the system after every load.
        let bytes = super::size(width, height).map(|_| u64::from(width * height) * 4 + working_bytes)?;
        if bytes > SMALL_BYTES {
            check_available(bytes)?;
        }
        Picture::new(width, height)
    };
    let start = stream.peek(TGA_HEADER_BYTES)?;
    // The decoders of QOI, and of TGA without a colour map, have no tables to allocate.
    let (decoder, has_tables): (Decoder, _) = match *start {
        [] => return Err(Error::Empty),
        // TGA has no signature. These are the colour map flags, image types and pixel depths that exist.
        [_, map @ (0 | 1), 1..=3 | 9..=11, .., 8 | 15 | 16 | 24 | 32, _] => (tga, map == 1),
        [b'q', b'o', b'i', b'f', ..] => (qoi, false),
        _ => match image::guess_format(start) {
            Ok(ImageFormat::Png) => (png, true),
            Ok(ImageFormat::Jpeg) => (jpeg, true),
            Ok(ImageFormat::Gif) => (gif, true),
            Ok(format) => return Err(Error::OtherFormat(format)),
            Err(_) => return Err(Error::UnknownFormat),
        },
    };
    if has_tables {
        check_available(SMALL_BYTES)?;
    }
    decoder(stream, &allocate)
}

type Decoder = fn(&mut Stream, Allocate) -> Result<Picture, Error>;
/// Ends the header. Takes the width, the height, and the bytes that the decoder will allocate with no check of its own.
type Allocate<'a> = &'a dyn Fn(u32, u32, u64) -> Result<Picture, Error>;

fn png(stream: &mut Stream, allocate: Allocate) -> Result<Picture, Error> {
    let mut decoder = png::Decoder::new_with_limits(stream, png::Limits { bytes: usize::MAX });
    decoder.ignore_checksums(true);
    decoder.set_ignore_text_chunk(true);
    decoder.set_ignore_iccp_chunk(true);
    let header = decoder.read_header_info()?;
    let (width, height) = header.size();
    let mut transformations = png::Transformations::EXPAND | png::Transformations::STRIP_16;
    if header.color_type == png::ColorType::Indexed {
        transformations |= png::Transformations::ALPHA;
    }
    decoder.set_transformations(transformations);
    let mut reader = decoder.read_info()?;
    // The decoder would panic on such a palette.
    if let Some(palette) = reader.info().palette.as_ref().filter(|palette| palette.len() % 3 != 0) {
        return Err(Error::Palette(palette.len()));
    }
    // The decoder keeps a few rows, of up to 8 bytes a pixel, in a vector that doubles.
    let mut picture = allocate(width, height, u64::from(width) * 8 * 16)?;
    let channels = reader.output_color_type().0.samples();
    picture.is_opaque = matches!(channels, 1 | 3);
    if reader.info().interlaced {
        reader.next_frame(&mut picture)?;
        widen(&mut picture, channels);
    } else {
        // Reading by rows stops at the last pixel, so it does not matter what follows.
        for row in picture.chunks_exact_mut(width as usize * 4) {
            reader.read_row(row)?;
            widen(row, channels);
        }
    }
    Ok(picture)
}

fn jpeg(stream: &mut Stream, allocate: Allocate) -> Result<Picture, Error> {
    let mut decoder = zune_jpeg::JpegDecoder::new_with_options(stream, lenient());
    decoder.decode_headers()?;
    // The decoder cannot add alpha to the few files that store RGB.
    let output = if decoder.input_colorspace() == Some(ColorSpace::RGB) { ColorSpace::RGB } else { ColorSpace::RGBA };
    decoder.set_options(lenient().jpeg_set_out_colorspace(output));
    let (width, height) = decoder.dimensions().unwrap_or_default();
    let mut picture = allocate(width as u32, height as u32, 0)?;
    decoder.decode_into(&mut picture)?;
    picture.is_opaque = true;
    widen(&mut picture, output.num_components());
    Ok(picture)
}

fn gif(stream: &mut Stream, allocate: Allocate) -> Result<Picture, Error> {
    let mut options = gif::DecodeOptions::new();
    options.set_color_output(gif::ColorOutput::RGBA);
    options.allow_unknown_blocks(true);
    let mut decoder = options.read_info(stream)?;
    let size @ [width, height] = [decoder.width(), decoder.height()].map(u32::from);
    let frame = decoder.next_frame_info()?.ok_or(Error::NoFrame)?;
    let [left, top, frame_width, frame_height] = [frame.left, frame.top, frame.width, frame.height].map(u32::from);
    // The decoder keeps an index for each pixel.
    let mut frame = allocate(frame_width, frame_height, u64::from(frame_width * frame_height))?;
    decoder.read_into_buffer(&mut frame)?;
    if (left, top, frame.size()) == (0, 0, size) {
        return Ok(frame);
    }
    let mut picture = Picture::new(width, height)?;
    picture.paste(&frame, left, top);
    Ok(picture)
}

fn qoi(stream: &mut Stream, allocate: Allocate) -> Result<Picture, Error> {
    let header = stream.peek(QOI_HEADER_BYTES)?;
    // The colour space changes no pixel, but the decoder refuses one that it does not know.
    if let [.., colour_space] = header {
        *colour_space = 0;
    }
    let header = Qoi::decode_header(header)?;
    stream.consume(QOI_HEADER_BYTES);
    let mut picture = allocate(header.width, header.height, 0)?;
    let (mut seen, mut pixel, mut run) = ([[0; 4]; 64], [0, 0, 0, 255], 0);
    // A file that opens with a run can recall that colour, which the decoder would not have stored.
    seen[QOI_SLOT_OF_BLACK] = pixel;
    let mut rest = &mut picture[..];
    while !rest.is_empty() {
        // The decoder cannot resume inside a pixel, so it gets only as many as the bytes at hand are sure to hold.
        stream.peek(QOI_MAX_PIXEL_BYTES)?;
        let bytes = stream.fill_buf()?;
        let length = (bytes.len() / QOI_MAX_PIXEL_BYTES * 4).clamp(4, rest.len());
        let pixels;
        (pixels, rest) = rest.split_at_mut(length);
        let used = Qoi::decode_range(&mut seen, &mut pixel, &mut run, bytes, pixels)?;
        stream.consume(used);
    }
    Ok(picture)
}

fn tga(stream: &mut Stream, allocate: Allocate) -> Result<Picture, Error> {
    // Writers get the count of alpha bits wrong, and confuse grey with colour. The decoder has no option to overlook
    // either, so both are set from the pixel depth.
    if let [_, _, kind, .., depth, descriptor] = stream.peek(TGA_HEADER_BYTES)? {
        match (*kind, *depth) {
            (2 | 10, 8) => *kind += 1,
            (3 | 11, 15 | 24 | 32) => *kind -= 1,
            _ => {}
        }
        let alpha_bits = if matches!((*kind, *depth), (3 | 11, 16)) { 8 } else { 0 };
        *descriptor = (*descriptor & 0xF0) | alpha_bits;
    }
    // Uncompressed colour of 24 or 32 bits, in rows from left to right.
    let plain_descriptor = match *stream.peek(TGA_HEADER_BYTES)? {
        [_, _, 2, .., 24 | 32, descriptor] if descriptor & TGA_FROM_RIGHT == 0 => Some(descriptor),
        _ => None,
    };
    let decoder = TgaDecoder::new(&mut *stream)?;
    let (width, height) = decoder.dimensions();
    let mut picture = allocate(width, height, 0)?;
    let (length, channels) = (decoder.total_bytes() as usize, decoder.color_type().channel_count());
    picture.is_opaque = matches!(channels, 1 | 3);
    if let Some(descriptor) = plain_descriptor {
        read_bgr_rows(stream, &mut picture, channels.into(), descriptor & TGA_FROM_TOP != 0)?;
    } else {
        decoder.read_image(&mut picture[..length])?;
        widen(&mut picture, channels.into());
    }
    Ok(picture)
}

/// Finishes each row while it is in the cache. The TGA decoder would pass over the whole picture three times.
fn read_bgr_rows(stream: &mut Stream, picture: &mut Picture, channels: usize, is_from_top: bool) -> Result<(), Error> {
    let width = picture.size()[0] as usize;
    let mut rows = picture.chunks_exact_mut(width * 4);
    while let Some(row) = if is_from_top { rows.next() } else { rows.next_back() } {
        stream.read_exact(&mut row[..width * channels])?;
        widen(row, channels);
        for pixel in row.as_chunks_mut().0 {
            let bgra = u32::from_le_bytes(*pixel);
            *pixel = (bgra & 0xFF00_FF00 | (bgra & 0x00FF_00FF).rotate_left(16)).to_le_bytes();
        }
    }
    Ok(())
}

/// The options of the JPEG decoder. [`Picture::new`] has the limit on size.
fn lenient() -> DecoderOptions {
    DecoderOptions::default().set_strict_mode(false).set_max_width(usize::MAX).set_max_height(usize::MAX)
}

/// Fills `rgba` from the pixels of grey, grey and alpha, or RGB at its start.
fn widen(rgba: &mut [u8], channels: usize) {
    match channels {
        1 => widen_with(rgba, |[grey]| [grey, grey, grey, 255]),
        2 => widen_with(rgba, |[grey, alpha]| [grey, grey, grey, alpha]),
        3 => widen_rgb(rgba),
        _ => {}
    }
}

/// Moves whole words, which is several times as fast as moving bytes. Alpha replaces the byte of the next pixel.
fn widen_rgb(rgba: &mut [u8]) {
    for index in (0..rgba.len() / 4).rev() {
        let word = u32::from_le_bytes(rgba[index * 3..].as_chunks().0[0]);
        rgba.as_chunks_mut().0[index] = (word | 0xFF00_0000).to_le_bytes();
    }
}

fn widen_with<const N: usize>(rgba: &mut [u8], convert: impl Fn([u8; N]) -> [u8; 4]) {
    // Going backwards never overwrites a pixel that is still to be read.
    for index in (0..rgba.len() / 4).rev() {
        let pixel = convert(rgba.as_chunks().0[index]);
        rgba.as_chunks_mut().0[index] = pixel;
    }
}
