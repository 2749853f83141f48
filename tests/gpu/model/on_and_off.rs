//! For sequences whose model is the library itself with its optimisations off. The pictures must be the same byte for byte.

use fastrand::Rng;

use crate::harness::*;

pub fn most_samples(gpu: &Gpu) -> i32 {
    call!(gpu, FNA3D_GetMaxMultiSampleCount, SurfaceFormat::Color as i32, 16)
}

pub fn pick<T: Copy>(random: &mut Rng, choices: &[T]) -> T {
    choices[random.usize(..choices.len())]
}

/// The usual value, or now and then one of the others.
pub fn mostly<T: Copy>(random: &mut Rng, usual: T, others: &[T]) -> T {
    if random.u8(..8) > 0 { usual } else { pick(random, others) }
}

/// `take_work` gives what the sequence invites the `disabled` optimisations to save, which they must.
pub fn assert_same_without<Frame: PartialEq>(
    disabled: &str,
    play: fn(&Gpu) -> Vec<Frame>,
    take_work: fn(&Layer) -> u64,
) {
    isolated(|| {
        let layer = install_layer();
        layer.spoil_what_is_not_loaded();
        let [(found, work), (expected, all_work), (plain, _)] = ["", disabled, "optimisations"]
            .map(|disabled| (play(&Gpu::without(disabled, parameters(8, 8))), take_work(&layer)));
        log::allow_warnings("has no wireframe");
        let wrong = Vec::from_iter((0..found.len()).filter(|&at| found[at] != plain[at] || expected[at] != plain[at]));
        assert!(wrong.is_empty(), "these frames differ: {wrong:?}");
        assert!(work < all_work * 97 / 100, "too little was left out to show anything: {work} of {all_work}");
    });
}
