//! The pixels that each format gives, from proper files and from the faulty ones that games ship.

use jpeg_encoder::SamplingFactor;
use png::BitDepth::{self, Eight, One, Sixteen, Two};
use png::ColorType::{self, Grayscale, GrayscaleAlpha, Indexed, Rgb};

use crate::files::{self, Png, crc_offsets, gif, jpeg, qoi, tga};
use crate::harness::{isolated, log};
use crate::host::{Image, load, save_png};
use crate::{BLUE, CLEAR, RED, Rgba};

#[track_caller]
fn pixels(file: &[u8]) -> Vec<Rgba> {
    load(file).expect("the file loads").pixels
}

/// A PNG of two pixels.
fn pair(colour: ColorType, depth: BitDepth, chunks: &[(&[u8; 4], &[u8])], row: &[u8]) -> Vec<u8> {
    Png { size: [2, 1], colour, depth, is_interlaced: false, chunks, rows: &[row] }.bytes()
}

/// Red, half-transparent blue, clear and red, from a palette.
fn square(is_interlaced: bool) -> (Vec<u8>, Vec<Rgba>) {
    let chunks: &[(_, &[u8])] =
        &[(b"gAMA", &[0, 0, 177, 143]), (b"PLTE", &[9, 9, 9, 0, 0, 255, 255, 0, 0]), (b"tRNS", &[0, 128])];
    let rows: &[&[u8]] = if is_interlaced { &[&[2], &[1], &[0, 2]] } else { &[&[2, 1], &[0, 2]] };
    let file = Png { size: [2, 2], colour: Indexed, depth: Eight, is_interlaced, chunks, rows }.bytes();
    (file, vec![RED, [0, 0, 255, 128], CLEAR, RED])
}

#[test]
fn alpha_stays_straight_and_invisible_colour_is_cleared() {
    let wanted = [[200, 100, 200, 128], CLEAR];
    let source = vec![wanted[0], [9, 8, 7, 0]];
    assert_eq!(pixels(&tga(2, [2, 1], 32, 8, source.as_flattened())), wanted);
    assert_eq!(pixels(&qoi([2, 1], 4, &[0xFF, 200, 100, 200, 128, 0xFF, 9, 8, 7, 0])), wanted);
    assert_eq!(pixels(&save_png(&Image { size: [2, 1], pixels: source })), wanted);
}

#[test]
fn every_kind_of_png_becomes_rgba() {
    let grey = |level| [level, level, level, 255];
    assert_eq!(pixels(&pair(Grayscale, One, &[], &[0b0100_0000])), [grey(0), grey(255)]);
    assert_eq!(pixels(&pair(Grayscale, Two, &[(b"tRNS", &[0, 2])], &[0b0110_0000])), [grey(85), CLEAR]);
    assert_eq!(pixels(&pair(GrayscaleAlpha, Eight, &[], &[1, 2, 3, 4])), [[1, 1, 1, 2], [3, 3, 3, 4]]);
    assert_eq!(pixels(&pair(Rgb, Eight, &[], &[1, 2, 3, 4, 5, 6])), [[1, 2, 3, 255], [4, 5, 6, 255]]);
    let key = [0, 4, 0, 5, 0, 6];
    assert_eq!(pixels(&pair(Rgb, Eight, &[(b"tRNS", &key)], &[1, 2, 3, 4, 5, 6])), [[1, 2, 3, 255], CLEAR]);
    let rows: &[&[u8]] = &[&[255, 0, 0], &[0, 0, 255], &[0, 0, 255, 255, 0, 0]];
    let interlaced = Png { size: [2, 2], colour: Rgb, depth: Eight, is_interlaced: true, chunks: &[], rows };
    assert_eq!(pixels(&interlaced.bytes()), [RED, BLUE, BLUE, RED]);
}

#[test]
fn a_16_bit_png_keeps_its_high_bytes_and_matches_its_colour_key_in_full() {
    let file = pair(Grayscale, Sixteen, &[(b"tRNS", &[0x10, 0xFE])], &[0x10, 0xFF, 0x10, 0xFE]);
    assert_eq!(pixels(&file), [[16, 16, 16, 255], CLEAR]);
}

#[test]
fn every_checksum_of_a_png_is_ignored() {
    for (file, wanted) in [square(false), square(true)] {
        let crcs = crc_offsets(&file);
        assert_eq!(crcs.len(), 6);
        let adler = crcs[4] - 4;
        for offset in crcs.into_iter().chain([adler]) {
            let mut file = file.clone();
            file[offset] ^= 1;
            assert_eq!(pixels(&file), wanted, "with a wrong byte at {offset}");
        }
    }
}

#[test]
fn a_png_needs_no_end_chunk_and_its_metadata_may_be_broken() {
    let (file, wanted) = square(false);
    assert_eq!(pixels(&file[..file.len() - 12]), wanted);
    for name in [b"iCCP", b"zTXt", b"tEXt", b"gAMA", b"eXIf", b"mkBT"] {
        let file = pair(Rgb, Eight, &[(name, &[7; 100_000])], &[255, 0, 0, 0, 0, 255]);
        assert_eq!(pixels(&file), [RED, BLUE]);
    }
}

#[test]
fn a_tgas_depth_decides_its_layout_whatever_its_alpha_bits_and_type_say() {
    let layouts: [(u8, &[u8], Rgba); 5] = [
        (8, &[7], [7, 7, 7, 255]),
        (15, &[0, 0x7C], RED),
        (16, &[0, 0x7C], RED),
        (24, &[1, 2, 3], [3, 2, 1, 255]),
        (32, &[1, 2, 3, 4], [3, 2, 1, 4]),
    ];
    for alpha_bits in 0..16 {
        for (depth, data, colour) in layouts {
            for kind in [2, 3] {
                let wanted = if (kind, depth) == (3, 16) { [0, 0, 0, 0x7C] } else { colour };
                assert_eq!(pixels(&tga(kind, [1, 1], depth, alpha_bits, data)), [wanted]);
                assert_eq!(pixels(&tga(kind + 8, [2, 1], depth, alpha_bits, &[&[0x81], data].concat())), [wanted; 2]);
            }
        }
        let mut mapped = tga(1, [2, 1], 8, alpha_bits, &[255, 0, 0, 0, 0, 255, 1, 0]);
        (mapped[1], mapped[5], mapped[7]) = (1, 2, 24);
        assert_eq!(pixels(&mapped), [RED, BLUE]);
    }
}

#[test]
fn a_tga_starts_at_the_corner_that_it_names() {
    let from = |corner| pixels(&tga(3, [2, 2], 8, corner, &[1, 2, 3, 4])).iter().map(|p| p[0]).collect::<Vec<_>>();
    assert_eq!([from(0x08), from(0x28), from(0x38)], [[3, 4, 1, 2], [1, 2, 3, 4], [2, 1, 4, 3]]);
}

#[test]
fn a_tga_in_colour_is_the_same_with_and_without_runs() {
    let source = Image::noise(7, 3);
    for (depth, corner) in [24, 32].into_iter().flat_map(|depth| [0x00, 0x10, 0x20, 0x30].map(|at| (depth, at))) {
        let data: Vec<u8> = source.pixels.iter().flat_map(|pixel| &pixel[..usize::from(depth / 8)]).copied().collect();
        let mut plain = tga(2, [7, 3], depth, corner, &[b"name", &data[..]].concat());
        plain[0] = 4;
        assert_eq!(pixels(&plain), pixels(&tga(10, [7, 3], depth, corner, &[&[20], &data[..]].concat())));
    }
}

#[test]
fn grey_colour_and_cmyk_jpegs_load_whether_progressive_or_not_and_without_their_end() {
    use jpeg_encoder::ColorType::{Cmyk, CmykAsYcck, Luma, Rgba};
    let colour = Image::from_fn(43, 21, |x, y| [x as u8 * 2 + 40, y as u8 * 2 + 90, 200, 255]);
    let grey = Image::from_fn(43, 21, |x, y| [1, 1, 1, 0].map(|on| if on == 1 { (x + y) as u8 * 2 } else { 255 }));
    let levels: Vec<u8> = grey.pixels.iter().map(|pixel| pixel[0]).collect();
    let inks: Vec<u8> = colour.pixels.as_flattened().iter().map(|light| 255 - light).collect();
    let rgba = colour.pixels.as_flattened();
    for (kind, data, wanted) in
        [(Luma, &*levels, &grey), (Rgba, rgba, &colour), (Cmyk, &inks, &colour), (CmykAsYcck, &inks, &colour)]
    {
        for (sampling, is_progressive) in [(SamplingFactor::F_1_1, true), (SamplingFactor::F_2_2, false)] {
            let file = jpeg(wanted.size, kind, data, sampling, is_progressive);
            load(&file).unwrap().assert_near(wanted, 6);
            load(&file[..file.len() - 2]).unwrap().assert_near(wanted, 6);
        }
    }
}

const PALETTE: [u8; 12] = [255, 0, 0, 0, 0, 255, 9, 9, 9, 0, 0, 0];

#[test]
fn a_gif_gives_its_first_frame_in_its_place() {
    let first = gif::Frame::from_indexed_pixels(1, 3, [0, 2, 1], Some(2));
    let second = gif::Frame::from_indexed_pixels(1, 3, [1; 3], None);
    assert_eq!(pixels(&gif([1, 3], &PALETTE, &[first.clone(), second])), [RED, CLEAR, BLUE]);
    let interlaced = gif::Frame { interlaced: true, ..first.clone() };
    assert_eq!(pixels(&gif([1, 3], &PALETTE, &[interlaced])), [RED, BLUE, CLEAR]);
    let moved = gif::Frame { left: 1, top: 1, ..first };
    assert_eq!(pixels(&gif([2, 2], &PALETTE, &[moved])), [CLEAR, CLEAR, CLEAR, RED]);
}

#[test]
fn a_gifs_unknown_extension_is_skipped() {
    let mut encoder = gif::Encoder::new(Vec::new(), 2, 1, &PALETTE).unwrap();
    encoder.write_raw_extension(gif::AnyExtension(0x77), &[b"private"]).unwrap();
    encoder.write_frame(&gif::Frame::from_indexed_pixels(2, 1, [0, 1], None)).unwrap();
    assert_eq!(pixels(&encoder.into_inner().unwrap()), [RED, BLUE]);
}

#[test]
fn a_qoi_image_can_recall_the_colour_of_its_opening_run_and_have_a_wrong_end() {
    let black = [0, 0, 0, 255];
    for channels in [3, 4] {
        let mut file = qoi([3, 1], channels, &[0xC0, 0xFE, 255, 0, 0, 53]);
        assert_eq!(pixels(&file), [black, RED, black]);
        *file.last_mut().unwrap() = 0;
        // The colour space is unknown too.
        file[13] = 7;
        assert_eq!(pixels(&file), [black, RED, black]);
        assert_eq!(pixels(&file[..file.len() - 8]), [black, RED, black]);
    }
}

#[test]
fn a_qoi_images_runs_and_differences_cross_the_ends_of_reads() {
    // A colour, a run of 62, a small difference, a large one, and the first colour again.
    let operations = [0xFE, 255, 0, 0, 0xFD, 0x5F, 0xA4, 0x08, 50];
    let row = [&[RED; 63][..], &[[254, 1, 1, 255], [250, 5, 5, 255], RED]].concat();
    let file = qoi([66, 4000], 3, &operations.repeat(4000));
    assert!(pixels(&file) == row.repeat(4000));
}

#[test]
fn refusals_name_the_cause() {
    isolated(|| {
        let whole = save_png(&Image::noise(9, 9));
        let refusals: [(&[u8], &str); 8] = [
            (b"", "the stream is empty"),
            (b"some text that is no image", "not a PNG"),
            (b"BM\x36\0\0\0\0\0\0\0\x36\0\0\0", "Bmp image; convert"),
            (&tga(2, [65535; 2], 24, 0, &[]), "65535x65535"),
            (&whole[..whole.len() / 2], "end of file"),
            (&pair(Indexed, Eight, &[(b"PLTE", &[1; 4])], &[0, 0]), "palette has 4 bytes"),
            (&gif([1, 1], &PALETTE, &[]), "GIF"),
            (&qoi([99, 99], 4, &[0xC0]), "QOI image cannot be read"),
        ];
        for (file, cause) in refusals {
            assert_eq!(load(file), None);
            log::expect_warning(cause);
        }
    });
}

/// The decoders run outside `catch_unwind`, so a panic in one would fail this test.
#[test]
fn a_damaged_file_loads_or_is_refused() {
    isolated(|| {
        let mut files: Vec<_> = files::of_each_format(5).into_iter().map(|(_, file)| file).collect();
        files.extend([square(false).0, square(true).0]);
        let mut random = fastrand::Rng::with_seed(1);
        let mut refused = 0;
        for file in files.iter().cycle().take(3000) {
            let mut file = file.clone();
            let offset = random.usize(..file.len());
            // The high bytes of sizes stay zero, which keeps the test quick.
            if file[offset] != 0 {
                file[offset] = random.u8(..);
            }
            file.truncate(random.usize(..file.len() * 4));
            refused += usize::from(load(&file).is_none());
        }
        assert!((500..2500).contains(&refused), "{refused} files were refused");
        log::expect_warning("FNA3D_Image_Load");
    });
}
