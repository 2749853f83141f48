//! How far the GPU has come, and any error that our own threads have met.
//!
//! Such an error has no call of the host to report it to, so it is kept until the next swap or read-back.

use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Condvar;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, Ordering};
use std::time::{Duration, Instant};

use super::error::Error;
use crate::fault::{self, DeferredError, Fault};
use crate::log::{self, lock};
use crate::recorder::Stamp;
use crate::window::messages::wait_answering;

const LONGEST_POLL: Duration = Duration::from_millis(1);

#[derive(Default)]
pub struct Progress {
    completed: AtomicU64,
    released: AtomicU64,
    /// The threads that are waiting for a read.
    readers: AtomicU32,
    lost: AtomicBool,
    deferred: DeferredError,
    advanced: Condvar,
}

fn out_of_memory(error: Error) -> String {
    format!("out of memory, in the host too: {error}")
}

impl Progress {
    /// The last recording that the GPU is done with. On a lost device, recordings finish without running.
    #[inline]
    pub fn completed(&self) -> Stamp {
        self.completed.load(Ordering::Acquire)
    }

    /// The last recording whose mapped memory the GPU will never read again.
    #[inline]
    pub fn released(&self) -> Stamp {
        self.released.load(Ordering::Acquire)
    }

    /// Parts of the last `kept` recordings may run again with the next.
    pub fn complete(&self, stamp: Stamp, kept: Stamp) {
        self.released.store(stamp - kept, Ordering::Release);
        self.completed.store(stamp, Ordering::Release);
        // Taking the lock ensures that a waiter is either before its check or asleep, so it cannot miss this.
        drop(lock(&self.deferred));
        self.advanced.notify_all();
    }

    /// The host's window procedure may run meanwhile, so the caller must hold no lock.
    pub fn wait(&self, stamp: Stamp) {
        wait_answering(|limit| self.wait_at_most(stamp, limit));
    }

    /// As [`Self::wait`], for a caller that leaves the GPU idle for as long as it takes to wake.
    pub fn wait_for_read(&self, stamp: Stamp) {
        if self.completed() < stamp {
            self.readers.fetch_add(1, Ordering::Relaxed);
            let start = Instant::now();
            while self.completed() < stamp && self.should_poll(start) {
                std::thread::yield_now();
            }
            self.wait(stamp);
            self.readers.fetch_sub(1, Ordering::Relaxed);
        }
    }

    /// Whether a wait that began at `start` should still poll. A thread that sleeps can wake half a millisecond late, which
    /// a reader would feel in full.
    pub fn should_poll(&self, start: Instant) -> bool {
        self.readers.load(Ordering::Relaxed) > 0 && start.elapsed() < LONGEST_POLL
    }

    /// Returns whether the recording has run.
    pub fn wait_at_most(&self, stamp: Stamp, limit: Duration) -> bool {
        if self.completed() < stamp {
            drop(self.advanced.wait_timeout_while(lock(&self.deferred), limit, |_| self.completed() < stamp));
        }
        self.completed() >= stamp
    }

    pub fn is_lost(&self) -> bool {
        self.lost.load(Ordering::Acquire)
    }

    /// Gives the device up. Only the first cause is reported.
    pub fn lose(&self, cause: impl Display) {
        let mut deferred = lock(&self.deferred);
        if !self.lost.swap(true, Ordering::AcqRel) {
            *deferred = Some(format!("the Vulkan device is lost, and nothing more will be drawn: {cause}"));
        }
    }

    /// Runs a step of one of our threads, and returns whether it worked. A failure or a panic loses the device, and the
    /// thread goes on, so that every wait still ends.
    pub fn guard(&self, step: impl FnOnce() -> Result<(), Error>) -> bool {
        match catch_unwind(AssertUnwindSafe(step)) {
            Ok(Ok(())) => return true,
            Ok(Err(error)) => self.lose(error),
            Err(_) => self.lose("a bug in fnavk"),
        }
        false
    }

    /// Notes a failure that cost a draw or a present.
    pub fn fail(&self, error: Error) {
        if error.is_device_lost() {
            return self.lose(error);
        }
        let mut deferred = lock(&self.deferred);
        match (self.is_lost(), error.is_out_of_memory()) {
            (true, _) => {}
            (false, true) => _ = deferred.get_or_insert_with(|| out_of_memory(error)),
            (false, false) => log::warn!("some draws were skipped: {error}"),
        }
    }

    /// Raises the deferred error, if there is one.
    pub fn check(&self) -> fault::Result {
        if lock(&self.deferred).is_some() { Err(Fault::deferred(&self.deferred)) } else { Ok(()) }
    }

    /// The fault for a failure inside a call of the host. A caller that can do without may drop it.
    #[cold]
    pub fn fault(&self, error: Error) -> Fault {
        if error.is_device_lost() {
            self.lose(error);
        }
        match (self.is_lost(), error.is_out_of_memory()) {
            (true, _) => Fault::deferred(&self.deferred),
            (false, true) => Fault::fatal(out_of_memory(error)),
            (false, false) => Fault::refused(error.to_string()),
        }
    }
}
