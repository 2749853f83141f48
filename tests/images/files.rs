//! Makes image files, with the details that ordinary encoders do not let a test choose.

use jpeg_encoder::{ColorType, SamplingFactor};

use crate::host::{Image, save_png};

pub struct Png<'a> {
    pub size: [u32; 2],
    pub colour: png::ColorType,
    pub depth: png::BitDepth,
    pub is_interlaced: bool,
    /// The chunks between the header and the pixels.
    pub chunks: &'a [(&'a [u8; 4], &'a [u8])],
    /// The unfiltered rows, pass after pass.
    pub rows: &'a [&'a [u8]],
}

impl Png<'_> {
    pub fn bytes(&self) -> Vec<u8> {
        let mut info = png::Info::with_size(self.size[0], self.size[1]);
        (info.color_type, info.bit_depth, info.interlaced) = (self.colour, self.depth, self.is_interlaced);
        let mut file = Vec::new();
        let mut writer = png::Encoder::with_info(&mut file, info).unwrap().write_header().unwrap();
        for (name, data) in self.chunks {
            writer.write_chunk(png::chunk::ChunkType(**name), data).unwrap();
        }
        let rows: Vec<u8> = self.rows.iter().flat_map(|row| [&[0], *row].concat()).collect();
        writer.write_chunk(png::chunk::IDAT, &fdeflate::compress_to_vec(&rows)).unwrap();
        drop(writer);
        file
    }
}

/// Where the CRC of each chunk begins.
pub fn crc_offsets(png: &[u8]) -> Vec<usize> {
    let after = |chunk: usize| Some(chunk + 8 + u32::from_be_bytes(*png.get(chunk..)?.first_chunk()?) as usize);
    std::iter::successors(after(8), |crc| after(crc + 4)).collect()
}

pub fn tga(kind: u8, [width, height]: [u16; 2], depth: u8, descriptor: u8, data: &[u8]) -> Vec<u8> {
    [&[0, 0, kind][..], &[0; 9], &width.to_le_bytes(), &height.to_le_bytes(), &[depth, descriptor], data].concat()
}

pub fn qoi([width, height]: [u32; 2], channels: u8, operations: &[u8]) -> Vec<u8> {
    [&b"qoif"[..], &width.to_be_bytes(), &height.to_be_bytes(), &[channels, 0], operations, &1u64.to_be_bytes()]
        .concat()
}

pub fn gif([width, height]: [u16; 2], palette: &[u8], frames: &[gif::Frame]) -> Vec<u8> {
    let mut encoder = gif::Encoder::new(Vec::new(), width, height, palette).unwrap();
    frames.iter().for_each(|frame| encoder.write_frame(frame).unwrap());
    encoder.into_inner().unwrap()
}

pub fn jpeg(size: [i32; 2], colour: ColorType, data: &[u8], sampling: SamplingFactor, is_progressive: bool) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = jpeg_encoder::Encoder::new(&mut file, 100);
    encoder.set_sampling_factor(sampling);
    encoder.set_progressive(is_progressive);
    encoder.encode(data, size[0] as u16, size[1] as u16, colour).unwrap();
    file
}

/// A file of noise in each format, and in each variant that has a decoding path of its own.
pub fn of_each_format(side: u16) -> Vec<(&'static str, Vec<u8>)> {
    let image = Image::noise(side.into(), side.into());
    let bytes = image.pixels.as_flattened();
    let indices = &bytes[..image.pixels.len()];
    let each_pixel =
        |prefix: u8| image.pixels.iter().flat_map(|&[r, g, b, a]| [prefix, r, g, b, a]).collect::<Vec<_>>();
    let jpeg = |is_progressive| jpeg(image.size, ColorType::Rgba, bytes, SamplingFactor::F_2_2, is_progressive);
    let gif = |size| gif(size, &[200; 768], &[gif::Frame::from_indexed_pixels(side, side, indices, None)]);
    vec![
        ("PNG", save_png(&image)),
        ("JPEG", jpeg(false)),
        ("progressive JPEG", jpeg(true)),
        ("GIF", gif([side; 2])),
        ("GIF with a margin", gif([side + 1; 2])),
        ("TGA", tga(2, [side; 2], 32, 8, bytes)),
        ("16-bit TGA", tga(2, [side; 2], 16, 0, &bytes[..bytes.len() / 2])),
        ("run-length TGA", tga(10, [side; 2], 32, 8, &each_pixel(0))),
        ("QOI", qoi([side.into(); 2], 4, &each_pixel(0xFF))),
    ]
}
