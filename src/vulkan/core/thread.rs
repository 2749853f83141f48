//! Threads that are joined when their handle is dropped.

use std::thread::{Builder, JoinHandle};

use crate::window::messages::join_answering;

pub struct JoinOnDrop(Option<JoinHandle<()>>);

impl JoinOnDrop {
    pub fn spawn(builder: Builder, work: impl FnOnce() + Send + 'static) -> Result<Self, String> {
        builder.spawn(work).map(|thread| Self(Some(thread))).map_err(|why| format!("cannot start a thread: {why}"))
    }
}

impl Drop for JoinOnDrop {
    fn drop(&mut self) {
        if let Some(thread) = self.0.take() {
            join_answering(thread);
        }
    }
}

/// The cores that our helper threads may take. The other half is left to the game and the worker, since a low priority
/// does not protect a thread from sharing a core's hardware.
pub fn spare_cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from) / 2
}
