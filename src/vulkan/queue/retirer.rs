//! The thread that follows the GPU: it waits for each submission, frees what that used, and publishes the progress.

use std::collections::VecDeque;
use std::sync::mpsc::Receiver;
use std::sync::{Arc, Mutex};

use super::submission::Submission;
use crate::log::lock;
use crate::vulkan::batch::Batch;
use crate::vulkan::core::Context;

/// What the worker passes to the retirer. A batch follows its submissions.
pub enum InFlight {
    Submission(Submission),
    Batch(Box<Batch>),
}

/// What the GPU is done with, ready to be used again.
#[derive(Default)]
pub struct Recycled {
    pub submissions: Mutex<Vec<Submission>>,
    pub batches: Mutex<VecDeque<Box<Batch>>>,
}

pub fn retire(context: &Context, in_flight: Receiver<InFlight>, recycled: Arc<Recycled>) {
    let mut counts = Vec::new();
    for item in in_flight {
        match item {
            InFlight::Submission(mut submission) => {
                if context.progress.guard(|| submission.finish(&mut counts)) {
                    lock(&recycled.submissions).push(submission);
                } else {
                    context.progress.guard(|| {
                        context.wait_idle();
                        drop(submission);
                        Ok(())
                    });
                }
            }
            InFlight::Batch(mut batch) => {
                let (stamp, kept) = (batch.stamp, std::mem::take(&mut batch.kept));
                context.progress.guard(|| {
                    batch.garbage.clear();
                    if let Some(timer) = &mut batch.timer {
                        timer.finish(context);
                    }
                    Ok(())
                });
                batch.query_counts.append(&mut counts);
                lock(&recycled.batches).push_back(batch);
                context.progress.complete(stamp, kept);
            }
        }
    }
}
