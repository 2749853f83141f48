//! The thread that follows the GPU: it waits for each submission, frees what that used, and publishes the progress.

use std::collections::VecDeque;
use std::sync::mpsc::Receiver;
use std::sync::{Arc, Mutex};

use super::batch::Batch;
use super::context::Context;
use super::submission::Submission;
use crate::log::lock;

/// A batch follows its submissions.
pub enum Flight {
    Submission(Submission),
    Batch(Box<Batch>),
}

/// What has come back, for its next use.
#[derive(Default)]
pub struct Returns {
    pub submissions: Mutex<Vec<Submission>>,
    pub batches: Mutex<VecDeque<Box<Batch>>>,
}

pub fn retire(context: &Context, flights: Receiver<Flight>, returns: Arc<Returns>) {
    let mut counts = Vec::new();
    for flight in flights {
        match flight {
            Flight::Submission(mut submission) => {
                if context.progress.guard(|| submission.finish(&mut counts)) {
                    lock(&returns.submissions).push(submission);
                } else {
                    context.progress.guard(|| {
                        context.wait_idle();
                        drop(submission);
                        Ok(())
                    });
                }
            }
            Flight::Batch(mut batch) => {
                let stamp = batch.stamp;
                context.progress.guard(|| {
                    batch.garbage.clear();
                    Ok(())
                });
                batch.span_counts.append(&mut counts);
                lock(&returns.batches).push_back(batch);
                context.progress.complete(stamp);
            }
        }
    }
}
