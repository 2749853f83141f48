//! The two threads that follow the queue: the worker, which feeds it, and the retirer, which waits for it.
//!
//! Their state is private to this folder, and the rest of the back end reaches them only by sending a [`Batch`]. Once the
//! device is lost they pass batches on without running them, so every wait still ends.

mod encoder;
mod present;
mod retirer;
mod submission;
mod worker;

use std::sync::Arc;
use std::sync::mpsc::{SyncSender, sync_channel};
use std::thread::Builder;

use self::encoder::Encoder;
use self::present::Presenter;
pub use self::present::try_swapchain;
use self::retirer::{Recycled, retire};
use self::worker::Worker;
use super::batch::Batch;
use super::core::JoinOnDrop;
use super::pipeline::{Compiler, PipelineLayout, compiling_thread};
use crate::log::lock;
use crate::options::Options;
use crate::recorder::{FinalPasses, Optimisations, Optimiser};

/// Far more than a device lets pile up, so that sending never waits.
const QUEUE_LENGTH: usize = 256;

/// The host's end of the two threads.
pub struct Queue {
    recycled: Arc<Recycled>,
    // Dropping the sender ends both threads, which are then joined.
    batches: SyncSender<Box<Batch>>,
    _threads: [JoinOnDrop; 2],
}

impl Queue {
    pub fn start(layout: Arc<PipelineLayout>, compiler: Arc<Compiler>, options: &Options) -> Result<Self, String> {
        let (context, recycled) = (layout.handle.context.clone(), Arc::<Recycled>::default());
        let (batches, batch_queue) = sync_channel(QUEUE_LENGTH);
        let (in_flight, in_flight_queue) = sync_channel(QUEUE_LENGTH);
        let retirer = {
            let (context, recycled) = (context.clone(), recycled.clone());
            JoinOnDrop::spawn(Builder::new().name("fnavk retirer".into()), move || {
                retire(&context, in_flight_queue, recycled)
            })?
        };
        let optimisations = Optimisations::without(&options.disabled);
        let worker = Worker {
            encoder: Encoder::new(layout, compiler),
            optimiser: Optimiser::new(optimisations),
            skips_present_copy: optimisations.contains(Optimisations::SKIP_PRESENT_COPY),
            final_passes: FinalPasses::default(),
            presenter: Presenter::new(context, options.clone()),
            in_flight,
            recycled: recycled.clone(),
            passes_at_present: 0,
        };
        let worker = JoinOnDrop::spawn(compiling_thread("worker"), move || worker.work(batch_queue))?;
        Ok(Self { recycled, batches, _threads: [worker, retirer] })
    }

    pub fn send(&self, batch: Box<Batch>) {
        // The worker outlives the sender, so this cannot fail.
        let _ = self.batches.send(batch);
    }

    /// Takes back the oldest batch that has run.
    pub fn take_finished(&self) -> Option<Box<Batch>> {
        lock(&self.recycled.batches).pop_front()
    }
}
