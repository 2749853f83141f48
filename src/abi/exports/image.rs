//! The exports of `FNA3D_Image.h`. The host's callbacks can throw, and an exception that meets `catch_unwind` aborts, so
//! they run outside [`guard`]. So does the decoder, which calls the read callback: it must refuse bad files without a
//! panic, and the fuzz target `image` checks that.

use std::collections::BTreeSet;
use std::ffi::{c_char, c_void};
use std::slice;
use std::sync::Mutex;

use fnavk_macros::forward;

use crate::abi::boundary::guard;
use crate::fault::{Fault, refuse};
use crate::image::{self, BLOCK, Encoding, Fit};
use crate::log::lock;

pub type FNA3D_Image_ReadFunc =
    Option<unsafe extern "C-unwind" fn(context: *mut c_void, data: *mut c_char, size: i32) -> i32>;
pub type FNA3D_Image_SkipFunc = Option<unsafe extern "C-unwind" fn(context: *mut c_void, n: i32)>;
pub type FNA3D_Image_EOFFunc = Option<unsafe extern "C-unwind" fn(context: *mut c_void) -> i32>;
pub type FNA3D_Image_WriteFunc =
    Option<unsafe extern "C-unwind" fn(context: *mut c_void, data: *mut c_void, size: i32)>;

/// The images that the host has yet to free. They are still ours to free if the game falls back to its own library.
static LOADED: Mutex<BTreeSet<usize>> = Mutex::new(BTreeSet::new());

impl From<image::Error> for Fault {
    fn from(error: image::Error) -> Self {
        Self::refused(error.to_string())
    }
}

/// Decodes a PNG, JPEG, GIF, TGA or QOI image to RGBA8 with straight alpha. Free the result with `FNA3D_Image_Free`.
///
/// Only `read_func` is called, so the stream need not be seekable; it may be read past the image's end. Unless
/// `force_w` or `force_h` is -1, the image is scaled by its longer side, or with `zoom` cropped to exactly that size.
/// Failure gives a warning, null, and zero in `w`, `h` and `len`.
///
/// # Safety
/// `read_func` must accept `context`, and `w`, `h` and `len` must be null or writable.
#[forward]
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn FNA3D_Image_Load(
    read_func: FNA3D_Image_ReadFunc,
    skip_func: FNA3D_Image_SkipFunc,
    eof_func: FNA3D_Image_EOFFunc,
    context: *mut c_void,
    w: *mut i32,
    h: *mut i32,
    len: *mut i32,
    force_w: i32,
    force_h: i32,
    zoom: u8,
) -> *mut u8 {
    const NAME: &str = "FNA3D_Image_Load";
    // FNA's versions of these throw on a stream that cannot seek.
    let _ = (skip_func, eof_func);
    let report = |values: [i32; 3]| {
        for (output, value) in [w, h, len].into_iter().zip(values).filter(|(output, _)| !output.is_null()) {
            // SAFETY: the caller passes writable pointers.
            unsafe { output.write(value) };
        }
    };
    report([0; 3]);

    let Some(read) = read_func else { return guard(NAME, || refuse!("readFunc is null")) };
    let decoded = image::decode(&mut |block| {
        // SAFETY: the block is writable for the length given, and the caller vouches for the callback.
        let count = unsafe { read(context, block.as_mut_ptr().cast(), block.len() as i32) };
        count.max(0) as usize
    });

    guard(NAME, || {
        let mut picture = decoded?;
        if force_w != -1 && force_h != -1 {
            let size = image::size(force_w, force_h)?;
            let fit = if zoom == 0 { Fit::LongerSide(size) } else { Fit::Zoom(size) };
            picture = fit.apply(&picture)?;
        }
        picture.clear_invisible_colour();
        let [width, height] = picture.size();
        report([width as i32, height as i32, picture.len() as i32]);
        let pixels = picture.into_raw();
        lock(&LOADED).insert(pixels.addr());
        Ok(pixels)
    })
}

/// Frees the result of `FNA3D_Image_Load`.
///
/// # Safety
/// `mem` must be null, or such a result that has not been freed.
#[forward(!lock(&LOADED).contains(&mem.addr()))]
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn FNA3D_Image_Free(mem: *mut u8) {
    lock(&LOADED).remove(&mem.addr());
    // SAFETY: it came from `Picture::into_raw`, which gives a block of the C heap.
    unsafe { libc::free(mem.cast()) }
}

/// Encodes RGBA8 pixels as a PNG file of `dst_w` by `dst_h` pixels.
///
/// # Safety
/// `write_func` must accept `context`, and `data` must hold `src_w` by `src_h` pixels.
#[forward]
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn FNA3D_Image_SavePNG(
    write_func: FNA3D_Image_WriteFunc,
    context: *mut c_void,
    src_w: i32,
    src_h: i32,
    dst_w: i32,
    dst_h: i32,
    data: *mut u8,
) {
    // SAFETY: the caller's promises are the same.
    unsafe { save("FNA3D_Image_SavePNG", write_func, context, [src_w, src_h, dst_w, dst_h], data, Encoding::Png) }
}

/// Encodes RGBA8 pixels, without their alpha, as a JPEG file of `dst_w` by `dst_h` pixels. `quality` is 1 to 100.
///
/// # Safety
/// `write_func` must accept `context`, and `data` must hold `src_w` by `src_h` pixels.
#[forward]
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn FNA3D_Image_SaveJPG(
    write_func: FNA3D_Image_WriteFunc,
    context: *mut c_void,
    src_w: i32,
    src_h: i32,
    dst_w: i32,
    dst_h: i32,
    data: *mut u8,
    quality: i32,
) {
    let encoding = Encoding::Jpeg { quality };
    // SAFETY: the caller's promises are the same.
    unsafe { save("FNA3D_Image_SaveJPG", write_func, context, [src_w, src_h, dst_w, dst_h], data, encoding) }
}

unsafe fn save(
    name: &'static str,
    write_func: FNA3D_Image_WriteFunc,
    context: *mut c_void,
    [src_w, src_h, dst_w, dst_h]: [i32; 4],
    data: *const u8,
    encoding: Encoding,
) {
    let encoded = guard(name, || {
        let Some(write) = write_func else { refuse!("writeFunc is null") };
        if data.is_null() {
            refuse!("data is null");
        }
        let (from, to) = (image::size(src_w, src_h)?, image::size(dst_w, dst_h)?);
        // SAFETY: the caller passes this many pixels.
        let rgba = unsafe { slice::from_raw_parts(data, from[0] as usize * from[1] as usize * 4) };
        Ok(Some((write, image::encode(rgba, from, to, encoding)?)))
    });
    let Some((write, mut file)) = encoded else { return };
    for block in file.chunks_mut(BLOCK) {
        // SAFETY: the block has the length given, and the caller vouches for the callback.
        unsafe { write(context, block.as_mut_ptr().cast(), block.len() as i32) };
    }
}
