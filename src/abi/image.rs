//! The exports of `FNA3D_Image.h`. The host's callbacks can throw, so they run outside [`guard`].

use std::ffi::{c_char, c_void};
use std::{ptr, slice};

use super::boundary::guard;
use crate::fault::{Fault, refuse};
use crate::image::{self, Encoding, Extent, Fit};

pub type FNA3D_Image_ReadFunc =
    Option<unsafe extern "C-unwind" fn(context: *mut c_void, data: *mut c_char, size: i32) -> i32>;
pub type FNA3D_Image_SkipFunc = Option<unsafe extern "C-unwind" fn(context: *mut c_void, n: i32)>;
pub type FNA3D_Image_EOFFunc = Option<unsafe extern "C-unwind" fn(context: *mut c_void) -> i32>;
pub type FNA3D_Image_WriteFunc =
    Option<unsafe extern "C-unwind" fn(context: *mut c_void, data: *mut c_void, size: i32)>;

/// FNA allocates an array for each callback, and this size keeps it out of .NET's large object heap.
const BLOCK: usize = 64 << 10;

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

    let read = |block: &mut [u8]| {
        // SAFETY: the block is writable for the length given, and the caller vouches for the callback.
        read_func.map(|read| unsafe { read(context, block.as_mut_ptr().cast(), block.len() as i32) })
    };
    let mut file = Vec::new();
    loop {
        let Some(extent) = guard(NAME, || Ok(Some(image::extent(&file)?))) else { return ptr::null_mut() };
        let (Extent::Unknown(length) | Extent::Within(length)) = extent;
        if !fill(&mut file, length, read) || extent == Extent::Within(length) {
            break;
        }
    }

    guard(NAME, || {
        if read_func.is_none() {
            refuse!("readFunc is null");
        }
        let forced = (force_w != -1 && force_h != -1).then(|| image::size(force_w, force_h)).transpose()?;
        let picture = image::decode(&file, forced.map(if zoom == 0 { Fit::LongerSide } else { Fit::Zoom }))?;
        // SAFETY: `malloc` has no requirements. It remembers the length, which `FNA3D_Image_Free` is not given.
        let pixels = unsafe { libc::malloc(picture.len()) }.cast::<u8>();
        if pixels.is_null() {
            refuse!("there is no memory for {} bytes of pixels", picture.len());
        }
        // SAFETY: the block is new, and has this length.
        unsafe { pixels.copy_from_nonoverlapping(picture.as_ptr(), picture.len()) };
        report([picture.width() as i32, picture.height() as i32, picture.len() as i32]);
        Ok(pixels)
    })
}

/// Reads until `file` has `length` bytes. False if the stream ends first.
fn fill(file: &mut Vec<u8>, length: usize, read: impl Fn(&mut [u8]) -> Option<i32>) -> bool {
    let mut block = vec![0; BLOCK];
    while file.len() < length {
        let room = BLOCK.min(length - file.len());
        match read(&mut block[..room]) {
            Some(count @ 1..) => file.extend_from_slice(&block[..room.min(count as usize)]),
            _ => return false,
        }
    }
    true
}

/// Frees the result of `FNA3D_Image_Load`.
///
/// # Safety
/// `mem` must be null, or such a result that has not been freed.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn FNA3D_Image_Free(mem: *mut u8) {
    // SAFETY: it came from `malloc`.
    unsafe { libc::free(mem.cast()) }
}

/// Encodes RGBA8 pixels as a PNG file of `dst_w` by `dst_h` pixels.
///
/// # Safety
/// `write_func` must accept `context`, and `data` must hold `src_w` by `src_h` pixels.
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

#[cfg(test)]
mod tests {
    use std::io::Read;
    use std::panic::{catch_unwind, resume_unwind};

    use super::*;

    /// Gives a few bytes at a time, as a decompressing stream does.
    unsafe extern "C-unwind" fn trickle(context: *mut c_void, data: *mut c_char, size: i32) -> i32 {
        // SAFETY: `load` passes its stream, and the library a block of this size.
        let (stream, block) =
            unsafe { (&mut *context.cast::<&[u8]>(), slice::from_raw_parts_mut(data.cast(), size as usize)) };
        stream.take(1000).read(block).unwrap() as i32
    }

    unsafe extern "C-unwind" fn append(context: *mut c_void, data: *mut c_void, size: i32) {
        // SAFETY: `png` passes its vector, and the library a block of this size.
        unsafe { (*context.cast::<Vec<u8>>()).extend(slice::from_raw_parts(data.cast::<u8>(), size as usize)) }
    }

    fn png(pixels: &mut [u8], side: i32) -> Vec<u8> {
        let mut file = Vec::new();
        // SAFETY: the callback takes a vector, and the tests pass enough pixels.
        unsafe {
            FNA3D_Image_SavePNG(Some(append), (&raw mut file).cast(), side, side, side, side, pixels.as_mut_ptr())
        };
        file
    }

    fn load(read: FNA3D_Image_ReadFunc, stream: &mut &[u8]) -> ([i32; 3], Option<Vec<u8>>) {
        let [mut w, mut h, mut len] = [-7; 3];
        // SAFETY: the callbacks take a slice, and the result is read for its reported length.
        unsafe {
            let pixels =
                FNA3D_Image_Load(read, None, None, ptr::from_mut(stream).cast(), &mut w, &mut h, &mut len, -1, -1, 0);
            let copy = (!pixels.is_null()).then(|| slice::from_raw_parts(pixels, len as usize).to_vec());
            FNA3D_Image_Free(pixels);
            ([w, h, len], copy)
        }
    }

    #[test]
    fn an_image_is_loaded_from_an_archive_without_reading_it_all() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut pixels: Vec<u8> = (0..200 * 200 * 4).map(|_| random.u8(1..)).collect();
        let mut archive = png(&mut pixels, 200);
        assert!(archive.len() > 2 * BLOCK);
        archive.resize(8 << 20, 0);
        let mut stream = &archive[..];
        assert_eq!(load(Some(trickle), &mut stream), ([200, 200, 160_000], Some(pixels)));
        assert!(stream.len() > 7 << 20);
    }

    #[test]
    fn failure_gives_null_and_zeros() {
        assert_eq!(load(Some(trickle), &mut &b"not an image"[..]), ([0; 3], None));
        assert_eq!(load(Some(trickle), &mut &vec![b'x'; 1 << 20][..]), ([0; 3], None));
        assert_eq!(load(None, &mut &png(&mut [9; 4], 1)[..]), ([0; 3], None));
        assert_eq!(png(&mut [], -1), []);
    }

    #[test]
    fn an_exception_from_the_host_passes_through() {
        unsafe extern "C-unwind" fn throw(_: *mut c_void, _: *mut c_char, _: i32) -> i32 {
            resume_unwind(Box::new(17))
        }
        let thrown = catch_unwind(|| load(Some(throw), &mut &[][..])).unwrap_err();
        assert_eq!(thrown.downcast_ref(), Some(&17));
    }
}
