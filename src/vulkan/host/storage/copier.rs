//! Splits a large copy among threads. One core cannot fill the memory bus, and a frame of video is 8 MB.

use std::sync::Mutex;
use std::thread::Builder;

use once_cell::sync::OnceCell;
use rayon_core::{ThreadPool, ThreadPoolBuilder};

use crate::log::lock;
use crate::vulkan::core::{JoinOnDrop, spare_cores};

/// A smaller share is copied in less time than a thread takes to wake.
const MIN_SHARE: usize = 512 << 10;
/// These are enough to fill the bus.
const MAX_THREADS: usize = 4;

/// The threads start with the first large copy, so most games never have them.
#[derive(Default)]
pub struct Copier {
    // Dropping the pool ends the threads, which are then joined.
    pool: OnceCell<Option<ThreadPool>>,
    threads: Mutex<Vec<JoinOnDrop>>,
}

impl Copier {
    /// The slices have the same length.
    #[inline]
    pub fn copy(&self, from: &[u8], to: &mut [u8]) {
        self.copy_part(from, to, from.len());
    }

    /// Copies one of the parts of `total` bytes. The threads that the first part wakes are still awake for the next.
    #[inline]
    pub fn copy_part(&self, from: &[u8], to: &mut [u8], total: usize) {
        if total < 2 * MIN_SHARE { to.copy_from_slice(from) } else { self.copy_in_parallel(from, to, total) }
    }

    fn copy_in_parallel(&self, from: &[u8], to: &mut [u8], total: usize) {
        let Some(pool) = self.pool.get_or_init(|| self.start()) else { return to.copy_from_slice(from) };
        let shares = (pool.current_num_threads() + 1).min(total / MIN_SHARE);
        let share = from.len().div_ceil(shares).next_multiple_of(64);
        let mut parts = std::iter::zip(from.chunks(share), to.chunks_mut(share));
        let own = parts.next();
        pool.in_place_scope(|scope| {
            parts.for_each(|(from, to)| scope.spawn(move |_| to.copy_from_slice(from)));
            own.into_iter().for_each(|(from, to)| to.copy_from_slice(from));
        });
    }

    /// Gives `None` if the caller is to copy alone.
    fn start(&self) -> Option<ThreadPool> {
        let helpers = spare_cores().min(MAX_THREADS).checked_sub(1).filter(|&helpers| helpers > 0)?;
        self.start_pool(helpers)
    }

    fn start_pool(&self, helpers: usize) -> Option<ThreadPool> {
        let spawn = |thread: rayon_core::ThreadBuilder| {
            let thread = JoinOnDrop::spawn(Builder::new().name("fnavk copier".into()), || thread.run());
            lock(&self.threads).push(thread.map_err(std::io::Error::other)?);
            Ok(())
        };
        ThreadPoolBuilder::new().num_threads(helpers).spawn_handler(spawn).build().ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_copy_of_any_length_arrives_whole() {
        let copier = Copier::default();
        assert!(copier.pool.get_or_init(|| copier.start_pool(3)).is_some());
        for length in [0, 2 * MIN_SHARE - 1, 2 * MIN_SHARE, 3 * MIN_SHARE + 1, 9 * MIN_SHARE + 63] {
            let (mut from, mut to) = (vec![0; length], vec![0; length]);
            fastrand::Rng::with_seed(1).fill(&mut from);
            copier.copy(&from, &mut to);
            assert!(from == to, "{length} bytes");
        }
    }
}
