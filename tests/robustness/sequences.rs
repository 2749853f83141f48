//! Seeded runs of the fuzz target for call sequences.

use crate::calls::Game;
use crate::scaled;

#[test]
fn any_sequence_of_calls_leaves_a_sound_device() {
    scaled(12, 200, |sequences| {
        let (mut game, mut draws) = (Game::start(), 0);
        for seed in 0..sequences as u64 {
            let mut bytes = [0; 1500];
            fastrand::Rng::with_seed(seed).fill(&mut bytes);
            eprintln!("seed {seed}");
            draws = game.play(&bytes);
        }
        // Each sequence has two draws of its own. Without more, the bytes would have made only refused calls.
        assert!(draws > 8 * sequences as u64, "only {draws} draws");
    });
}
