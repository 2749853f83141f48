//! How far the GPU has come, and what went wrong where no call of the host was there to be told.

use std::fmt::Display;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Condvar, Mutex};
use std::time::Duration;

use super::error::Error;
use crate::fault::{Fault, Result};
use crate::log::lock;
use crate::recorder::Stamp;

#[derive(Default)]
pub struct Progress {
    completed: AtomicU64,
    lost: AtomicBool,
    /// The error that the host has not been told yet.
    untold: Mutex<Option<String>>,
    advanced: Condvar,
}

fn explain(error: Error) -> String {
    if error.is_out_of_memory() { format!("out of memory, in the host too: {error}") } else { error.to_string() }
}

impl Progress {
    /// The last recording that the GPU is done with. On a lost device, recordings finish without running.
    #[inline]
    pub fn completed(&self) -> Stamp {
        self.completed.load(Ordering::Acquire)
    }

    pub fn complete(&self, stamp: Stamp) {
        self.completed.store(stamp, Ordering::Release);
        // A waiter is either before its check or asleep.
        drop(lock(&self.untold));
        self.advanced.notify_all();
    }

    pub fn wait(&self, stamp: Stamp) {
        if self.completed() < stamp {
            drop(self.advanced.wait_while(lock(&self.untold), |_| self.completed() < stamp));
        }
    }

    pub fn wait_at_most(&self, stamp: Stamp, limit: Duration) {
        drop(self.advanced.wait_timeout_while(lock(&self.untold), limit, |_| self.completed() < stamp));
    }

    pub fn is_lost(&self) -> bool {
        self.lost.load(Ordering::Acquire)
    }

    /// Gives the device up. Only the first cause is told.
    pub fn lose(&self, cause: impl Display) {
        let mut untold = lock(&self.untold);
        if !self.lost.swap(true, Ordering::AcqRel) {
            *untold = Some(format!("the Vulkan device is lost, and nothing more will be drawn: {cause}"));
        }
    }

    /// Notes a failure that cost a draw or a present.
    pub fn fail(&self, error: Error) {
        if error.is_device_lost() {
            self.lose(error);
        } else if !self.is_lost() {
            lock(&self.untold).get_or_insert_with(|| explain(error));
        }
    }

    /// Raises what has not been told.
    pub fn check(&self) -> Result {
        lock(&self.untold).take().map_or(Ok(()), |message| Err(Fault::fatal(message)))
    }

    /// The fault for a failure inside a call of the host.
    #[cold]
    pub fn fault(&self, error: Error) -> Fault {
        self.fail(error);
        self.check().err().unwrap_or_else(Fault::reported)
    }
}
