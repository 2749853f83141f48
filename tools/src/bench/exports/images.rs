//! Loading and saving image files in memory. Every library gets the same files.

use std::ffi::{c_char, c_void};
use std::io::{Cursor, Read};
use std::{ptr, slice};

use anyhow::{Result, anyhow, ensure};
use image::codecs::tga::TgaEncoder;
use image::{ExtendedColorType, ImageFormat, RgbaImage};
use zune_qoi::zune_core::{bit_depth::BitDepth, colorspace::ColorSpace, options::EncoderOptions};

use super::rig::Rig;

#[derive(Clone, Copy)]
pub enum Format {
    Png,
    Jpeg,
    Gif,
    Tga { is_packed: bool },
    Qoi,
}

type File = Cursor<Vec<u8>>;

pub fn load(rig: &mut Rig, format: Format, forced_side: Option<i32>) -> Result<f64> {
    let mut file = Cursor::new(encode(&picture(rig.size as u32), format)?);
    let (forced, mut width, mut height) = (forced_side.unwrap_or(-1), 0, 0);
    let time = rig.time_calls(|Rig { api, .. }| {
        file.set_position(0);
        let (file, load) = (ptr::from_mut(&mut file).cast(), api.FNA3D_Image_Load);
        // SAFETY: the callbacks take a `File`, and the pixels are the library's own.
        unsafe {
            let pixels =
                load(Some(read), Some(skip), Some(is_at_end), file, &mut width, &mut height, &mut 0, forced, forced, 0);
            (api.FNA3D_Image_Free)(pixels);
        }
    })?;
    ensure!([width, height] == [forced_side.unwrap_or(rig.size); 2], "the image did not load");
    Ok(time)
}

/// Saves a JPEG if there is a quality, and otherwise a PNG.
pub fn save(rig: &mut Rig, quality: Option<i32>) -> Result<f64> {
    let (side, mut pixels, mut bytes) = (rig.size, picture(rig.size as u32), Vec::<u8>::new());
    let time = rig.time_calls(|Rig { api, .. }| {
        bytes.clear();
        let (bytes, pixels) = (ptr::from_mut(&mut bytes).cast(), pixels.as_mut_ptr());
        // SAFETY: the callback takes a vector of bytes, and the picture has this size.
        unsafe {
            match quality {
                Some(quality) => (api.FNA3D_Image_SaveJPG)(Some(write), bytes, side, side, side, side, pixels, quality),
                None => (api.FNA3D_Image_SavePNG)(Some(write), bytes, side, side, side, side, pixels),
            }
        }
    })?;
    ensure!(!bytes.is_empty(), "the image was not saved");
    Ok(time)
}

/// Like a game's art: flat tiles in the upper half, and a grainy gradient below.
fn picture(side: u32) -> RgbaImage {
    let mut random = fastrand::Rng::with_seed(1);
    RgbaImage::from_fn(side, side, |x, y| {
        let tile = (x / 8 * 7 + y / 8 * 13) % 16 * 16;
        let colour =
            if y < side / 2 { [tile, tile * 3, tile * 5] } else { [x, y, x + y].map(|n| n / 4 + random.u32(..4)) };
        [colour[0] as u8, colour[1] as u8, colour[2] as u8, 255].into()
    })
}

fn encode(picture: &RgbaImage, format: Format) -> Result<Vec<u8>> {
    let (side, mut file) = (picture.width(), Vec::new());
    let short = side as u16;
    match format {
        Format::Png => picture.write_to(&mut Cursor::new(&mut file), ImageFormat::Png)?,
        Format::Jpeg => {
            jpeg_encoder::Encoder::new(&mut file, 85).encode(picture, short, short, jpeg_encoder::ColorType::Rgba)?;
        }
        Format::Gif => {
            let greys: Vec<u8> = (0..=255).flat_map(|level| [level; 3]).collect();
            let indices: Vec<u8> = picture.pixels().map(|pixel| pixel[0]).collect();
            let frame = gif::Frame::from_indexed_pixels(short, short, indices, None);
            gif::Encoder::new(&mut file, short, short, &greys)?.write_frame(&frame)?;
        }
        Format::Tga { is_packed } => {
            let encoder = TgaEncoder::new(&mut file);
            let encoder = if is_packed { encoder } else { encoder.disable_rle() };
            encoder.encode(picture, side, side, ExtendedColorType::Rgba8)?;
        }
        Format::Qoi => {
            let options = EncoderOptions::new(side as usize, side as usize, ColorSpace::RGBA, BitDepth::Eight);
            zune_qoi::QoiEncoder::new(picture, options).encode(&mut file).map_err(|error| anyhow!("{error:?}"))?;
        }
    }
    Ok(file)
}

unsafe extern "C-unwind" fn read(file: *mut c_void, data: *mut c_char, size: i32) -> i32 {
    // SAFETY: `load` passes a `File`, and the library has room for `size` bytes.
    let (file, data) = unsafe { (&mut *file.cast::<File>(), slice::from_raw_parts_mut(data.cast(), size as usize)) };
    file.read(data).unwrap_or(0) as i32
}

unsafe extern "C-unwind" fn skip(file: *mut c_void, count: i32) {
    // SAFETY: `load` passes a `File`.
    let file = unsafe { &mut *file.cast::<File>() };
    file.set_position(file.position().saturating_add_signed(count.into()));
}

unsafe extern "C-unwind" fn is_at_end(file: *mut c_void) -> i32 {
    // SAFETY: `load` passes a `File`.
    let file = unsafe { &*file.cast::<File>() };
    (file.position() >= file.get_ref().len() as u64).into()
}

unsafe extern "C-unwind" fn write(bytes: *mut c_void, data: *mut c_void, size: i32) {
    // SAFETY: `save` passes a vector of bytes, and the library gives `size` of them.
    unsafe { (*bytes.cast::<Vec<u8>>()).extend_from_slice(slice::from_raw_parts(data.cast(), size as usize)) };
}
