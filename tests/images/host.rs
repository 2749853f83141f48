//! Calls the exports as FNA does, but with no skip or end-of-file callback.

use std::ffi::{c_char, c_void};
use std::io::Read;
use std::{ptr, slice};

use crate::Rgba;
use crate::harness::{FNA3D_Image_Free, FNA3D_Image_Load, FNA3D_Image_SaveJPG, FNA3D_Image_SavePNG};

#[derive(Clone, Debug, PartialEq)]
pub struct Image {
    pub size: [i32; 2],
    pub pixels: Vec<Rgba>,
}

impl Image {
    pub fn from_fn(width: i32, height: i32, mut pixel: impl FnMut(i32, i32) -> Rgba) -> Self {
        Self { size: [width, height], pixels: (0..width * height).map(|n| pixel(n % width, n / width)).collect() }
    }

    /// Random pixels, none of which is invisible.
    pub fn noise(width: i32, height: i32) -> Self {
        let mut random = fastrand::Rng::with_seed(1);
        Self::from_fn(width, height, |_, _| [(); 4].map(|()| random.u8(1..)))
    }

    #[track_caller]
    pub fn assert_near(&self, wanted: &Self, tolerance: u8) {
        assert_eq!(self.size, wanted.size);
        for (index, (got, wanted)) in self.pixels.iter().zip(&wanted.pixels).enumerate() {
            let is_near = got.iter().zip(wanted).all(|(got, wanted)| got.abs_diff(*wanted) <= tolerance);
            assert!(is_near, "pixel {index} is {got:?}, not {wanted:?}");
        }
    }
}

pub fn load(mut file: &[u8]) -> Option<Image> {
    load_stream(&mut file)
}

pub fn load_stream(stream: &mut dyn Read) -> Option<Image> {
    load_with(stream, [-1, -1], false, copy)
}

pub fn load_scaled(mut file: &[u8], size: [i32; 2], zoom: bool) -> Option<Image> {
    load_with(&mut file, size, zoom, copy)
}

fn copy(size: [i32; 2], pixels: &[Rgba]) -> Image {
    Image { size, pixels: pixels.to_vec() }
}

/// Lends the library's own pixels to `look`.
pub fn load_with<T>(
    mut stream: &mut dyn Read,
    [force_w, force_h]: [i32; 2],
    zoom: bool,
    look: impl FnOnce([i32; 2], &[Rgba]) -> T,
) -> Option<T> {
    unsafe extern "C-unwind" fn read(context: *mut c_void, data: *mut c_char, size: i32) -> i32 {
        assert!((1..8000).contains(&size), "a read asks for {size} bytes");
        // SAFETY: the context is the stream, and the library passes a block of this size.
        let (stream, block) =
            unsafe { (&mut *context.cast::<&mut dyn Read>(), slice::from_raw_parts_mut(data.cast(), size as usize)) };
        stream.read(block).map_or(-1, |count| count as i32)
    }
    let [mut w, mut h, mut len] = [-7; 3];
    let context = ptr::from_mut(&mut stream).cast();
    // SAFETY: the callback takes this context, and the outputs are locals.
    let pixels = unsafe {
        FNA3D_Image_Load(Some(read), None, None, context, &mut w, &mut h, &mut len, force_w, force_h, zoom.into())
    };
    if pixels.is_null() {
        assert_eq!([w, h, len], [0; 3]);
        return None;
    }
    assert_eq!(len, w * h * 4);
    // SAFETY: the library returned `len` bytes.
    let result = look([w, h], unsafe { slice::from_raw_parts(pixels, len as usize) }.as_chunks().0);
    // SAFETY: the pixels came from `FNA3D_Image_Load`, and the loan of them has ended.
    unsafe { FNA3D_Image_Free(pixels) };
    Some(result)
}

pub fn save_png(image: &Image) -> Vec<u8> {
    save(image, image.size, None)
}

/// Gives a JPEG if there is a quality, and otherwise a PNG.
pub fn save(image: &Image, size: [i32; 2], quality: Option<i32>) -> Vec<u8> {
    let mut file = Vec::new();
    save_into(&mut file, image, size, quality);
    file
}

pub fn save_into(file: &mut Vec<u8>, image: &Image, [dst_w, dst_h]: [i32; 2], quality: Option<i32>) {
    unsafe extern "C-unwind" fn write(context: *mut c_void, data: *mut c_void, size: i32) {
        assert!((1..8000).contains(&size), "a write has {size} bytes");
        // SAFETY: the context is the vector, and the library passes a block of this size.
        unsafe { (*context.cast::<Vec<u8>>()).extend(slice::from_raw_parts(data.cast::<u8>(), size as usize)) }
    }
    let ([src_w, src_h], data) = (image.size, image.pixels.as_ptr().cast_mut().cast());
    let context = ptr::from_mut(file).cast();
    // SAFETY: the callback takes this context, and the image has the pixels of its size.
    unsafe {
        match quality {
            None => FNA3D_Image_SavePNG(Some(write), context, src_w, src_h, dst_w, dst_h, data),
            Some(quality) => FNA3D_Image_SaveJPG(Some(write), context, src_w, src_h, dst_w, dst_h, data, quality),
        }
    }
}
