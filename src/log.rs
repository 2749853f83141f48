//! Messages for the host. Any thread queues them; `abi` delivers them at the end of a call, with no lock held.

use std::hash::BuildHasher;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use rustc_hash::{FxBuildHasher, FxHashMap};

/// Repeats of a warning that all get through. After them, only the 32nd, the 64th and so on do.
const FREE_REPEATS: u64 = 16;
const MAX_QUEUED: usize = 1024;
const MAX_TOPICS: usize = 4096;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    Info,
    Warning,
}

struct Log {
    queue: std::collections::VecDeque<(Level, String)>,
    repeats: FxHashMap<u64, u64>,
}

static LOG: Mutex<Log> =
    Mutex::new(Log { queue: std::collections::VecDeque::new(), repeats: FxHashMap::with_hasher(FxBuildHasher) });
static PENDING: AtomicBool = AtomicBool::new(false);

macro_rules! info {
    ($($format:tt)*) => { $crate::log::push($crate::log::Level::Info, format!($($format)*)) };
}
macro_rules! warning {
    ($($format:tt)*) => { $crate::log::push($crate::log::Level::Warning, format!($($format)*)) };
}
/// For a limit of the device, which the game cannot do anything about.
macro_rules! warn_once {
    ($($format:tt)*) => {{
        static SAID: std::sync::Once = std::sync::Once::new();
        SAID.call_once(|| $crate::log::warn!($($format)*));
    }};
}
pub(crate) use {info, warn_once, warning as warn};

/// Locks a mutex even if a panic poisoned it: a panic ends one call, not the game.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cold]
pub fn push(level: Level, mut message: String) {
    let mut log = lock(&LOG);
    if level == Level::Warning {
        if log.repeats.len() == MAX_TOPICS {
            log.repeats.clear();
        }
        let count = log.repeats.entry(topic(&message)).or_default();
        *count += 1;
        match *count {
            ..=FREE_REPEATS => {}
            count if count.is_power_of_two() => message += &format!(" ({count} times so far)"),
            _ => return,
        }
    }
    if log.queue.len() < MAX_QUEUED {
        log.queue.push_back((level, message));
        PENDING.store(true, Ordering::Relaxed);
    }
}

#[inline]
pub fn is_pending() -> bool {
    PENDING.load(Ordering::Relaxed)
}

/// One at a time, so that a hook which unwinds loses no other message.
pub fn pop() -> Option<(Level, String)> {
    let mut log = lock(&LOG);
    let message = log.queue.pop_front();
    PENDING.store(!log.queue.is_empty(), Ordering::Relaxed);
    message
}

/// Lets a new device's warnings through, whatever an earlier one said.
pub fn forget_repeats() {
    lock(&LOG).repeats.clear();
}

/// Messages that differ only in their numbers are repeats.
fn topic(message: &str) -> u64 {
    let is_number = |word: &&str| word.trim_start_matches(['(', '[', '-']).starts_with(|c: char| c.is_ascii_digit());
    FxBuildHasher.hash_one(message.split(' ').filter(|word| !is_number(word)).collect::<Vec<_>>())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_do_not_make_a_new_topic() {
        assert_eq!(topic("SetTextureData2D: x is -3, not 0 to 7"), topic("SetTextureData2D: x is 90, not 0 to 15"));
        assert_ne!(topic("SetTextureData2D: x is 9"), topic("SetTextureData3D: x is 9"));
    }
}
