//! Each job runs under a limit on the address space, which rises in steps until the job succeeds. An allocation that
//! nothing checks fails at one of the steps, and aborts the test.

use jpeg_encoder::{ColorType, SamplingFactor};

use crate::files::{Png, jpeg, of_each_format};
use crate::harness::{Process, log};
use crate::host::{Image, load_with, save_into, save_png};

const STEP: u64 = 128 << 10;

fn with_plain_heap(test: impl FnOnce()) {
    // Otherwise glibc serves allocations from address space that it reserved earlier.
    Process::new().env("GLIBC_TUNABLES", "glibc.malloc.arena_max=1:glibc.malloc.mmap_threshold=16384").run(test);
}

fn set_limit(bytes: u64) {
    let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
    // SAFETY: both calls get a pointer to a local of the right type.
    unsafe {
        assert_eq!(libc::getrlimit(libc::RLIMIT_AS, &mut limit), 0);
        limit.rlim_cur = bytes.min(limit.rlim_max);
        assert_eq!(libc::setrlimit(libc::RLIMIT_AS, &limit), 0);
    }
}

fn bytes_in_use() -> u64 {
    let pages: u64 = std::fs::read_to_string("/proc/self/statm").unwrap().split(' ').next().unwrap().parse().unwrap();
    // SAFETY: `sysconf` has no requirements.
    pages * unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as u64
}

/// Returns how much room `job` needed.
fn room_for(name: &str, mut job: impl FnMut() -> bool) -> u64 {
    let succeeds = |room: &u64| {
        set_limit(bytes_in_use() + room);
        let is_done = job();
        set_limit(u64::MAX);
        is_done
    };
    let room = (2..1000).map(|steps| steps * STEP).find(succeeds).expect(name);
    assert!(room > 2 * STEP, "{name} never ran out of memory");
    room
}

fn loads(mut file: &[u8], size: [i32; 2]) -> bool {
    load_with(&mut file, size, true, |_, _| ()).is_some()
}

#[test]
fn a_load_without_memory_is_a_warning() {
    with_plain_heap(|| {
        let mut files = of_each_format(600);
        let (colour, depth) = (png::ColorType::Rgba, png::BitDepth::Sixteen);
        let wide = Png { size: [100_000, 3], colour, depth, is_interlaced: false, chunks: &[], rows: &[] };
        files.push(("wide PNG", Png { rows: &[&vec![1; 800_000][..]; 3], ..wide }.bytes()));
        let chunks: &[(_, &[u8])] = &[(b"eXIf", &vec![0; 1_200_000])];
        files.push(("PNG with metadata", Png { size: [1, 1], chunks, rows: &[&[1; 8]], ..wide }.bytes()));
        for is_progressive in [false, true] {
            let pixels = vec![9; 30_000 * 17 * 3];
            files.push((
                "wide JPEG",
                jpeg([30_000, 17], ColorType::Rgb, &pixels, SamplingFactor::F_2_2, is_progressive),
            ));
        }
        for (name, file) in files {
            room_for(name, || loads(&file, [-1, -1]));
        }
        log::expect_warning("no memory");
        log::take_warnings();
    });
}

#[test]
fn a_load_needs_room_for_only_one_copy_of_the_pixels() {
    with_plain_heap(|| {
        let file = save_png(&Image::from_fn(1024, 1024, |x, _| [x as u8; 4]));
        assert!(room_for("a PNG of 4 MiB", || loads(&file, [-1, -1])) < 6 << 20);
        log::expect_warning("no memory");
    });
}

#[test]
fn scaling_or_saving_without_memory_is_a_warning() {
    with_plain_heap(|| {
        let image = Image::noise(400, 400);
        let file = save_png(&image);
        for size in [[900, 900], [40_000, 1]] {
            room_for("a scaled load", || loads(&file, size));
        }
        let mut saved = Vec::with_capacity(4 << 20);
        for (size, quality) in [(image.size, None), ([1, 1000], None), ([500, 500], Some(100))] {
            saved.clear();
            room_for("saving", || {
                save_into(&mut saved, &image, size, quality);
                !saved.is_empty()
            });
            assert_eq!(load_with(&mut &saved[..], [-1, -1], false, |size, _| size), Some(size));
        }
        log::expect_warning("memory");
    });
}
