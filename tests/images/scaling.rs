//! Forced sizes.

use crate::host::{Image, load, load_scaled, save, save_png};
use crate::{BLUE, RED};

#[test]
fn a_forced_size_follows_the_longer_side() {
    let fitted = |w, h| load_scaled(&save_png(&Image::noise(w, h)), [8, 6], false).unwrap().size;
    assert_eq!([fitted(32, 16), fitted(16, 32), fitted(4, 4), fitted(64, 1)], [[8, 4], [3, 6], [6, 6], [8, 1]]);
}

#[test]
fn zoom_keeps_the_centre() {
    let stripe = |position| if (4..8).contains(&position) { RED } else { BLUE };
    for source in [Image::from_fn(12, 4, |x, _| stripe(x)), Image::from_fn(4, 12, |_, y| stripe(y))] {
        assert_eq!(load_scaled(&save_png(&source), [2, 2], true), Some(Image::from_fn(2, 2, |_, _| RED)));
    }
}

#[test]
fn scaling_is_bilinear() {
    let ramp = |levels: &[u8]| Image::from_fn(levels.len() as i32, 1, |x, _| [levels[x as usize], 0, 0, 255]);
    load(&save(&ramp(&[0, 200]), [4, 1], None)).unwrap().assert_near(&ramp(&[0, 50, 150, 200]), 0);
    load(&save(&ramp(&[0, 200]), [1, 1], None)).unwrap().assert_near(&ramp(&[100]), 0);
}

#[test]
fn saving_scales_and_jpeg_drops_alpha() {
    let flat = |w, h, alpha| Image::from_fn(w, h, |_, _| [200, 100, 50, alpha]);
    assert_eq!(load(&save(&flat(4, 4, 77), [2, 6], None)), Some(flat(2, 6, 77)));
    load(&save(&flat(4, 4, 77), [8, 2], Some(100))).unwrap().assert_near(&flat(8, 2, 255), 2);
}
