//! What a file costs besides its pixels, counted without a clock.

use crate::files::{qoi, tga};
use crate::harness::{heap, isolated};
use crate::host::{Image, load, save_png};

fn bytes_allocated_by<T>(job: impl FnOnce() -> T) -> usize {
    let before = heap::allocated_bytes();
    job();
    heap::allocated_bytes() - before
}

#[test]
fn saving_a_tiny_png_makes_no_tables() {
    isolated(|| {
        save_png(&Image::noise(2, 2));
        // A large picture has a compressor of its own, and must leave the spare one.
        save_png(&Image::noise(100, 100));
        for image in [1, 4, 8].map(|side| Image::noise(side, side)) {
            let bytes = bytes_allocated_by(|| save_png(&image));
            assert!(bytes < 16 << 10, "{bytes} bytes for a size of {:?}", image.size);
        }
    });
}

#[test]
fn loading_a_tiny_tga_or_qoi_image_tries_no_allocation() {
    isolated(|| {
        let run = [0x8F, 1, 2, 3, 4];
        for file in [tga(2, [4, 4], 32, 8, &[9; 64]), tga(10, [4, 4], 32, 8, &run), qoi([4, 4], 4, &[0xCF])] {
            let bytes = bytes_allocated_by(|| load(&file).unwrap());
            assert!(bytes < 1 << 10, "{bytes} bytes");
        }
    });
}

#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[test]
fn one_load_after_another_takes_no_new_pages() {
    fn page_faults() -> libc::c_long {
        // SAFETY: the structure holds only integers, and the call gets a pointer to it.
        unsafe {
            let mut usage = std::mem::zeroed();
            assert_eq!(libc::getrusage(libc::RUSAGE_THREAD, &mut usage), 0);
            usage.ru_minflt
        }
    }
    // A game's main thread has glibc's main arena.
    crate::harness::Process::new().env("GLIBC_TUNABLES", "glibc.malloc.arena_max=1").run(|| {
        // Making a larger file would free large blocks, which raises the heap's thresholds.
        let (colour, depth, rows) = (png::ColorType::Grayscale, png::BitDepth::Eight, &[&[7; 512][..]; 512]);
        let file =
            crate::files::Png { size: [512, 512], colour, depth, is_interlaced: false, chunks: &[], rows }.bytes();
        let load = || crate::host::load_with(&mut &file[..], [-1, -1], false, |_, _| ()).unwrap();
        (0..3).for_each(|_| load());
        let before = page_faults();
        (0..10).for_each(|_| load());
        let faults = page_faults() - before;
        assert!(faults < 256, "{faults} page faults, where the picture has 256 pages");
    });
}
