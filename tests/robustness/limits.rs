//! Files that are too large, or claim to be, are refused within a cap on memory and on processor time.

use std::ffi::{c_char, c_void};
use std::io::{Cursor, Read, repeat};

use FNA3D::trace;

use crate::harness::*;
use crate::process_status;

/// Past either, the system ends the test.
fn cap(mebibytes: u64, seconds: u64) {
    for (resource, limit) in
        [(libc::RLIMIT_AS, (process_status("VmSize") << 10) + (mebibytes << 20)), (libc::RLIMIT_CPU, seconds)]
    {
        // SAFETY: a plain system call.
        assert_eq!(unsafe { libc::setrlimit(resource, &libc::rlimit { rlim_cur: limit, rlim_max: limit }) }, 0);
    }
}

#[test]
fn oversized_effects_are_refused_with_an_error_in_their_reflection() {
    // Parameters that all have the type at offset 4 of the heap.
    let sharing = |parameters: u32, heap: &[u32]| {
        let (header, table) = ([0xFEFF_0901, heap.len() as u32 * 4 + 4, 0], [4, 0, 0, 0].repeat(parameters as usize));
        [&header, heap, &[parameters, 0, 0, 1], &table, &[0, 0]].concat()
    };
    on_gpu(|gpu| {
        let mut long = vec![0; 9 << 20];
        long[0] = 0xFEFF_0901;
        let effects = [
            long,
            sharing(1, &[3, 2, 0, 0, u32::MAX, 4, 4]),
            sharing(20_000, &[&[3, 0, 0, 0, 100_000, 1, 1][..], &[0; 100_000]].concat()),
            sharing(1, &[0, 5, 0, 0, 1, 1].repeat(100_000)),
            vec![0xFEFF_0901, 0, 0, 0, 0, u32::MAX],
        ];
        cap(64, 10);
        for words in &effects {
            let effect = gpu.load_effect(bytemuck::cast_slice(words));
            // SAFETY: a refused effect still has a reflection.
            let reflection = unsafe { *effect.reflection };
            assert_eq!((effect.raw.is_null(), reflection.error_count, reflection.param_count), (true, 1, 0));
            let errors = log::take_errors();
            assert!(errors.len() == 1 && errors[0].contains("byte"), "{errors:?}");
        }
    });
}

/// Returns whether the image loads.
fn load_image(mut stream: &mut dyn Read, [force_w, force_h]: [i32; 2]) -> bool {
    unsafe extern "C-unwind" fn read(stream: *mut c_void, data: *mut c_char, size: i32) -> i32 {
        // SAFETY: the context is the stream, and the library gives room for `size` bytes.
        unsafe {
            let room = std::slice::from_raw_parts_mut(data.cast(), size as usize);
            (*stream.cast::<&mut dyn Read>()).read(room).unwrap() as i32
        }
    }
    let (context, [mut w, mut h, mut length]) = ((&raw mut stream).cast(), [-1; 3]);
    // SAFETY: the callback takes this context, and the pixels are freed once.
    unsafe {
        let pixels =
            FNA3D_Image_Load(Some(read), None, None, context, &mut w, &mut h, &mut length, force_w, force_h, 1);
        FNA3D_Image_Free(pixels);
        assert_eq!(pixels.is_null(), length == 0);
        !pixels.is_null()
    }
}

#[test]
fn oversized_images_are_refused_even_from_an_endless_stream() {
    let qoi = |side: u32| [&b"qoif"[..], &side.to_be_bytes(), &side.to_be_bytes(), &[4, 0]].concat();
    let gif = [&b"GIF89a"[..], &[255; 4], &[0x80], &[0; 8], b",", &[0; 4], &[255; 4], &[0, 8, 255]].concat();
    let tga = [&[0, 0, 2][..], &[0; 9], &[255; 4], &[32, 8]].concat();
    isolated(|| {
        cap(32, 5);
        for header in [&qoi(16_385), &gif, &tga] {
            assert!(!load_image(&mut &header[..], [-1; 2]));
            assert!(!load_image(&mut header.chain(repeat(0)), [-1; 2]));
            assert_eq!(log::allow_warnings("outside the limits"), 2);
        }
        let small = [&qoi(1)[..], &[0xFE, 1, 2, 3], &[0; 7], &[1]].concat();
        assert!(load_image(&mut small.chain(repeat(0)), [-1; 2]));
        assert!(!load_image(&mut &small[..], [i32::MAX; 2]));
        log::expect_warning("outside the limits");
    });
}

#[test]
fn oversized_records_of_a_trace_are_refused_at_their_byte() {
    const CREATE_EFFECT: u8 = 44;
    const BIND_VERTICES: u8 = 17;
    isolated(|| {
        let mut file = Cursor::new(Vec::new());
        trace::Writer::new(&mut file, parameters(SIDE, SIDE), 0).unwrap().flush().unwrap();
        // Without the record that closes it.
        let start = &file.get_ref()[..file.get_ref().len() - 1];
        let claim = |call: u8, length: usize| [start, &[call], &(length as u32).to_le_bytes()].concat();
        cap(32, 5);
        for record in
            [claim(CREATE_EFFECT, trace::MAX_DATA_BYTES + 1), claim(BIND_VERTICES, trace::MAX_LIST_LENGTH + 1)]
        {
            let error = trace::survey(record.chain(repeat(0))).unwrap_err();
            assert!(matches!(error, trace::Error::Damaged { offset, .. } if offset == start.len() as u64), "{error}");
        }
        // A length within the limit costs nothing until its bytes arrive.
        let error = trace::survey(&claim(CREATE_EFFECT, trace::MAX_DATA_BYTES)[..]).unwrap_err();
        assert!(matches!(error, trace::Error::Cut { offset } if offset == start.len() as u64), "{error}");
    });
}
