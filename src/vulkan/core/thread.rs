//! Threads that are joined when their handle is dropped.

use std::thread::{Builder, JoinHandle};

pub struct JoinOnDrop(Option<JoinHandle<()>>);

impl JoinOnDrop {
    pub fn spawn(builder: Builder, work: impl FnOnce() + Send + 'static) -> Result<Self, String> {
        builder.spawn(work).map(|thread| Self(Some(thread))).map_err(|why| format!("cannot start a thread: {why}"))
    }
}

impl Drop for JoinOnDrop {
    fn drop(&mut self) {
        let _ = self.0.take().map(JoinHandle::join);
    }
}
