//! Saved files.

use crate::harness::{isolated, log};
use crate::host::{Image, load, save, save_png};

#[test]
fn a_png_is_exact_and_no_larger_than_fna3ds() {
    let noise = Image::noise(256, 256);
    let random = |x: i32, y: i32| noise.pixels[(y * 256 + x) as usize];
    let tile = |x, y| i32::from(random(x / 16, y / 16)[0] % 8);
    let pixel_art =
        Image::from_fn(256, 256, |x, y| random(i32::from(random(x % 16 + 16 * tile(x, y), y % 16)[1] % 16), 0));
    let photo = Image::from_fn(256, 256, |x, y| {
        let [r, g, b, _] = random(x, y).map(|grain| grain % 8);
        [(x / 2) as u8 + r, (y / 2) as u8 + g, ((x + y) / 3) as u8 + b, 255]
    });
    let gradient = Image::from_fn(256, 256, |x, y| [x as u8, y as u8, ((x + y) / 2) as u8, 255]);
    let flat = Image::from_fn(256, 256, |_, _| [100, 149, 237, 255]);
    // The sizes of FNA3D 26.07's files.
    for (image, limit) in [(&noise, 262_508), (&pixel_art, 45_427), (&photo, 118_274), (&gradient, 1_031), (&flat, 860)]
    {
        let file = save_png(image);
        assert!(file.len() <= limit, "{} bytes, where FNA3D takes {limit}", file.len());
        assert!(load(&file).as_ref() == Some(image));
    }
}

#[test]
fn a_sprites_png_is_no_larger_than_fna3ds_at_any_size() {
    let glow = |side: i32| {
        Image::from_fn(side, side, |x, y| {
            let distance = (2 * x + 1 - side).pow(2) + (2 * y + 1 - side).pow(2);
            [255, 255, 255, (255 - 254 * distance / (side * side)).max(1) as u8]
        })
    };
    let button = |side: i32| {
        Image::from_fn(side, side, |x, y| {
            let shade = (200 - 120 * y / side + (x * y) % 3) as u8;
            if x.min(y) == 0 || x.max(y) == side - 1 { [20, 20, 30, 255] } else { [shade / 2, shade, 255 - shade, 255] }
        })
    };
    // The sizes of FNA3D 26.07's files.
    for (side, limits) in
        [(4, [100, 114]), (8, [152, 155]), (16, [266, 187]), (32, [512, 228]), (64, [1277, 298]), (128, [3916, 672])]
    {
        for (image, limit) in [glow(side), button(side)].into_iter().zip(limits) {
            let file = save_png(&image);
            assert!(file.len() <= limit, "{} bytes at a side of {side}, where FNA3D takes {limit}", file.len());
            assert!(load(&file) == Some(image));
        }
    }
}

#[test]
fn a_tiny_png_is_exact() {
    for side in [1, 32, 33] {
        let image = Image::from_fn(side, side, |x, y| [x as u8, y as u8, 7, 200]);
        assert!(load(&save_png(&image)) == Some(image));
    }
}

#[test]
fn a_small_png_is_exact_and_the_same_whatever_was_saved_before() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut images = Vec::from_iter((0..500).map(|_| {
        let (width, height, levels) = (random.i32(1..=18), random.i32(1..=18), random.u8(1..5));
        let image = Image::from_fn(width, height, |_, _| [random.u8(..levels), random.u8(..levels), 7, 200]);
        (save_png(&image), image)
    }));
    random.shuffle(&mut images);
    for (file, image) in images {
        assert_eq!(save_png(&image), file);
        assert!(load(&file) == Some(image));
    }
}

#[test]
fn a_very_wide_or_tall_png_is_exact() {
    for (width, height) in [(9000, 3), (1, 9000)] {
        let image = Image::noise(width, height);
        assert!(load(&save_png(&image)) == Some(image));
    }
}

#[test]
fn a_jpeg_halves_its_colour_up_to_the_default_quality_as_fna3ds_does() {
    // Averaging these stripes gives one colour, and taking every other column gives another.
    let stripes = Image::from_fn(33, 17, |x, _| if x % 2 == 0 { [200, 89, 50, 255] } else { [50, 136, 200, 255] });
    for (quality, wanted) in [(0, [125, 112, 125]), (90, [125, 112, 125]), (91, [200, 89, 50]), (100, [200, 89, 50])] {
        let pixel = load(&save(&stripes, stripes.size, Some(quality))).unwrap().pixels[33 * 8 + 16];
        assert!((0..3).all(|i| pixel[i].abs_diff(wanted[i]) <= 16), "{pixel:?} at quality {quality}");
    }
}

#[test]
fn a_bad_size_writes_nothing() {
    isolated(|| {
        assert_eq!(save(&Image::noise(1, 1), [-1, 1], None), []);
        log::expect_warning("-1x1");
        assert_eq!(save(&Image::noise(1, 1), [70_000, 1], Some(90)), []);
        log::expect_warning("FNA3D_Image_SaveJPG");
    });
}
