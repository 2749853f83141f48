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
