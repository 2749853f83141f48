//! Splits a large copy among threads. One core cannot fill the memory bus, and a frame of video is 8 MB.

use std::iter::zip;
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

/// The caller takes the first share.
fn run_side_by_side<S: Send>(pool: &ThreadPool, mut shares: impl Iterator<Item = S>, run: impl Fn(S) + Sync) {
    let (own, run) = (shares.next(), &run);
    pool.in_place_scope(|scope| {
        shares.for_each(|share| scope.spawn(move |_| run(share)));
        own.into_iter().for_each(run);
    });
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
        let Some((pool, shares)) = self.shares_for(total) else { return to.copy_from_slice(from) };
        let share = from.len().div_ceil(shares).next_multiple_of(64);
        run_side_by_side(pool, zip(from.chunks(share), to.chunks_mut(share)), |(from, to)| to.copy_from_slice(from));
    }

    /// As [`Self::copy`], and gives what `map` makes of each chunk. A chunk is read from memory only once for both.
    pub fn copy_and_map<T: Clone + Default + Send>(
        &self,
        from: &[u8],
        to: &mut [u8],
        chunk: usize,
        map: impl Fn(&[u8]) -> T + Sync,
    ) -> Vec<T> {
        let mut results = vec![T::default(); from.len().div_ceil(chunk)];
        let run = |((from, to), results): ((&[u8], &mut [u8]), &mut [T])| {
            for ((from, to), result) in zip(from.chunks(chunk), to.chunks_mut(chunk)).zip(results) {
                to.copy_from_slice(from);
                *result = map(from);
            }
        };
        if let Some((pool, shares)) = self.shares_for(from.len()) {
            let chunks = results.len().div_ceil(shares);
            let bytes = zip(from.chunks(chunks * chunk), to.chunks_mut(chunks * chunk));
            run_side_by_side(pool, bytes.zip(results.chunks_mut(chunks)), run);
        } else {
            run(((from, to), &mut results));
        }
        results
    }

    /// The helpers, and the number of shares that they and the caller are to copy. `None` if the caller copies alone.
    #[inline]
    fn shares_for(&self, total: usize) -> Option<(&ThreadPool, usize)> {
        if total < 2 * MIN_SHARE {
            return None;
        }
        let pool = self.pool.get_or_init(|| self.start()).as_ref()?;
        Some((pool, (pool.current_num_threads() + 1).min(total / MIN_SHARE)))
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
            to.fill(0);
            let chunks = copier.copy_and_map(&from, &mut to, 1000, <[u8]>::to_vec);
            assert!(from == to && chunks.iter().eq(from.chunks(1000)), "{length} bytes in chunks");
        }
    }
}
