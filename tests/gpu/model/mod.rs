//! Random calls, made on the library and on a model that executes each at once. The library queues, merges and
//! reorders them; any read must still agree with the model.

mod bytes;
mod player;
mod surface;

use std::time::Duration;

use crate::harness::*;
use player::{Player, Step};

/// Plays seeded steps, each chosen with the weight that `weigh` gives it.
fn play(gpu: &Gpu, seed: u64, steps: usize, weigh: impl Fn(Step) -> usize) {
    println!("seed {seed}");
    let mut random = fastrand::Rng::with_seed(seed);
    let choices = Vec::from_iter(Step::ALL.into_iter().flat_map(|step| std::iter::repeat_n(step, weigh(step))));
    let mut player = Player::new(gpu, random.fork());
    for _ in 0..steps {
        player.step(choices[random.usize(..choices.len())]);
    }
    player.finish();
}

fn usual_weight(step: Step) -> usize {
    match step {
        Step::Draw | Step::DrawStored => 12,
        Step::Bind | Step::Upload | Step::WriteBuffer | Step::Snapshot => 6,
        Step::Clear | Step::SetStates => 4,
        Step::Query | Step::Replace => 2,
        Step::Swap | Step::Read => 1,
    }
}

#[test]
fn random_frames_match_the_model() {
    on_gpu(|gpu| (1..=4).for_each(|seed| play(gpu, seed, 1500, usual_weight)));
}

#[test]
fn random_frames_with_few_draws_match_the_model() {
    // Here clears, uploads and binds meet each other directly.
    let weigh = |step| match step {
        Step::Draw | Step::DrawStored | Step::SetStates | Step::WriteBuffer => 1,
        _ => 2 * usual_weight(step),
    };
    on_gpu(|gpu| (5..=8).for_each(|seed| play(gpu, seed, 1000, weigh)));
}

#[test]
fn random_frames_match_the_model_on_a_slow_discrete_gpu() {
    isolated(|| {
        let layer = install_layer();
        layer.pose_as_discrete();
        layer.slow_down(Duration::from_millis(4));
        play(&Gpu::new(), 9, 3000, |step| if step == Step::Swap { 3 } else { usual_weight(step) });
    });
}

#[test]
fn one_very_long_frame_matches_the_model() {
    on_gpu(|gpu| {
        let weigh = |step| match step {
            Step::Swap | Step::Read => 0,
            Step::Draw | Step::DrawStored => 40,
            _ => usual_weight(step),
        };
        play(gpu, 10, 8000, weigh);
    });
}
