//! Random calls, made on the library and on a model that executes each at once. The library queues, merges and
//! reorders them; any read must still agree with the model, with the optimisations and without them.

mod bytes;
mod layers;
mod on_and_off;
mod player;
mod quads;
mod surface;

use std::time::Duration;

use proptest::prelude::*;
use proptest::test_runner::{RngSeed, TestRunner};
use strum::IntoEnumIterator;

use crate::harness::*;
use player::{Player, Step};

/// Plays seeded sequences, whose steps are chosen with the weights that `weigh` gives. Each step has a seed of its own, so
/// a failing sequence shrinks by losing steps.
fn play(gpu: &Gpu, [cases, length]: [usize; 2], weigh: impl Fn(Step) -> usize) {
    let choices = Vec::from_iter(Step::iter().flat_map(|step| std::iter::repeat_n(step, weigh(step))));
    let step = (prop::sample::select(choices), any::<u32>()).no_shrink();
    // The steps come in runs, so that shrinking can drop many at once. There are `length` of them on average.
    let runs = prop::collection::vec(prop::collection::vec(step, 0..=40), 0..=length / 10);
    let (rng_seed, failure_persistence) = (RngSeed::Fixed(length as u64), None);
    let config = ProptestConfig {
        cases: cases as u32,
        rng_seed,
        failure_persistence,
        max_shrink_time: 120_000,
        ..<_>::default()
    };
    let outcome = TestRunner::new(ProptestConfig { max_shrink_iters: 5000, ..config }).run(&runs, |runs| {
        let mut player = Player::new(gpu);
        runs.concat().into_iter().for_each(|(step, seed)| player.step(step, seed));
        player.finish();
        log::assert_quiet();
        Ok(())
    });
    outcome.unwrap_or_else(|failure| panic!("{failure}"));
}

/// The seeds are fixed, so both processes play the same sequences.
fn with_and_without_optimisations(test: impl Fn()) {
    isolated(&test);
    Process::new().disable("optimisations").run(test);
}

fn usual_weight(step: Step) -> usize {
    match step {
        Step::Draw | Step::DrawStored => 12,
        Step::Bind | Step::Upload | Step::WriteBuffer | Step::Snapshot => 6,
        Step::Clear | Step::SetStates => 4,
        Step::Query | Step::Replace => 2,
        Step::Swap | Step::Read | Step::RefuseTargets => 1,
    }
}

#[test]
fn random_frames_match_the_model() {
    with_and_without_optimisations(|| play(&Gpu::new(), [10, 600], usual_weight));
}

#[test]
fn random_frames_with_few_draws_match_the_model() {
    // Here clears, uploads and binds meet each other directly.
    let weigh = |step| match step {
        Step::Draw | Step::DrawStored | Step::SetStates | Step::WriteBuffer => 1,
        _ => 2 * usual_weight(step),
    };
    with_and_without_optimisations(|| play(&Gpu::new(), [10, 400], weigh));
}

#[test]
fn random_frames_match_the_model_on_a_slow_discrete_gpu() {
    with_and_without_optimisations(|| {
        let layer = install_layer();
        layer.pose_as_discrete();
        layer.slow_down(Duration::from_millis(4));
        play(&Gpu::new(), [3, 700], |step| if step == Step::Swap { 3 } else { usual_weight(step) });
    });
}

#[test]
fn very_long_frames_match_the_model() {
    with_and_without_optimisations(|| {
        let weigh = |step| match step {
            Step::Swap | Step::Read => 0,
            Step::Draw | Step::DrawStored => 40,
            _ => usual_weight(step),
        };
        play(&Gpu::new(), [2, 4000], weigh);
    });
}
