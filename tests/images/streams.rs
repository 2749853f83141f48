//! How the host's stream is read. `host` checks the size of every read.

use std::io::{self, Read};
use std::panic::{catch_unwind, resume_unwind};
use std::ptr::null_mut;

use crate::files::of_each_format;
use crate::harness::{FNA3D_Image_Load, isolated, log};
use crate::host::{Image, load, load_stream, save_png};

/// A stream whose reads are a closure.
struct Reads<F>(F);

impl<F: FnMut(&mut [u8]) -> io::Result<usize>> Read for Reads<F> {
    fn read(&mut self, block: &mut [u8]) -> io::Result<usize> {
        self.0(block)
    }
}

#[test]
fn no_read_starts_after_the_end_of_an_image_in_an_archive() {
    for (name, file) in [3, 150].into_iter().flat_map(of_each_format) {
        let wanted = load(&file).expect(name);
        for filler in [0, 0xFF] {
            let mut archive = file.chain(io::repeat(filler));
            let mut position = 0;
            let image = load_stream(&mut Reads(|block: &mut [u8]| {
                assert!(position < file.len(), "{name}");
                position += block.len();
                archive.read_exact(block).map(|()| block.len())
            }));
            assert!(image.as_ref() == Some(&wanted), "{name}");
        }
    }
}

#[test]
fn a_stream_may_give_fewer_bytes_than_were_asked_for() {
    for (name, file) in of_each_format(40) {
        for step in [1, 7, 1000] {
            let mut rest = &file[..];
            let image = load_stream(&mut Reads(|block: &mut [u8]| (&mut rest).take(step).read(block)));
            assert!(image.is_some() && image == load(&file), "{name} in steps of {step}");
        }
    }
}

#[test]
fn an_exception_from_any_read_reaches_the_host() {
    for (name, file) in of_each_format(20) {
        for length in [0, 30, file.len() - 50] {
            let load = || load_stream(&mut file[..length].chain(Reads(|_: &mut [u8]| resume_unwind(Box::new(17)))));
            assert_eq!(catch_unwind(load).expect_err(name).downcast_ref(), Some(&17));
        }
    }
}

#[test]
fn a_failing_endless_or_missing_stream_is_refused() {
    isolated(|| {
        assert_eq!(load_stream(&mut Reads(|_: &mut [u8]| Err(io::ErrorKind::Other.into()))), None);
        log::expect_warning("the stream is empty");

        let header = &save_png(&Image::noise(1, 1))[..33];
        assert_eq!(load_stream(&mut header.chain(&b"\x7F\0\0\0junk"[..]).chain(io::repeat(0))), None);
        log::expect_warning("the header is longer than the limit");

        // SAFETY: every pointer may be null.
        let pixels =
            unsafe { FNA3D_Image_Load(None, None, None, null_mut(), null_mut(), null_mut(), null_mut(), -1, -1, 0) };
        assert!(pixels.is_null());
        log::expect_warning("readFunc is null");
    });
}
