//! Starts the back end, and hands it recordings.

use std::sync::Arc;
use std::sync::mpsc::{SyncSender, sync_channel};
use std::thread::{Builder, JoinHandle};

use super::adapter;
use super::batch::Batch;
use super::compiler::{Compiler, compiling_thread};
use super::context::Context;
use super::descriptors::Descriptors;
use super::encoder::Backend;
use super::instance::Instance;
use super::pipeline_cache::PipelineCache;
use super::pipelines::Pipelines;
use super::present::{PresentRequest, Presenter};
use super::retirer::{Returns, retire};
use super::storage::Storage;
use super::surface::{Surface, Surfaces};
use super::warm_up::WarmUp;
use super::worker::Worker;
use crate::log::lock;
use crate::options::Options;
use crate::recorder::{QueryRun, Recorder, Stamp};
use crate::window::{Window, WindowKey};

/// Far more than a device lets pile up, so that sending never waits.
const QUEUE_LENGTH: usize = 256;

pub struct Gpu {
    pub context: Arc<Context>,
    pub storage: Storage,
    pub surfaces: Arc<Surfaces>,
    pub warm_up: WarmUpThread,
    returns: Arc<Returns>,
    #[allow(clippy::vec_box, reason = "batches travel in their boxes")]
    spare_batches: Vec<Box<Batch>>,
    /// The last stamp whose batch has come back through [`Gpu::collect`].
    collected: Stamp,
    // Dropping the sender ends the other two threads, which are then joined.
    batches: SyncSender<Box<Batch>>,
    _threads: [Joined; 2],
}

struct Joined(Option<JoinHandle<()>>);

impl Joined {
    fn spawn(builder: Builder, work: impl FnOnce() + Send + 'static) -> Result<Self, String> {
        builder.spawn(work).map(|thread| Self(Some(thread))).map_err(|why| format!("cannot start a thread: {why}"))
    }
}

impl Drop for Joined {
    fn drop(&mut self) {
        let _ = self.0.take().map(JoinHandle::join);
    }
}

pub struct WarmUpThread {
    pub queue: Arc<WarmUp>,
    _thread: Joined,
}

impl WarmUpThread {
    fn spawn(context: Arc<Context>, compiler: Arc<Compiler>) -> Result<Self, String> {
        let queue = Arc::<WarmUp>::default();
        let own = queue.clone();
        Ok(Self { queue, _thread: Joined::spawn(compiling_thread("warm-up"), move || own.work(&context, &compiler))? })
    }
}

impl Drop for WarmUpThread {
    fn drop(&mut self) {
        self.queue.close();
    }
}

impl Gpu {
    /// `closing` is told of windows that SDL hides or destroys.
    pub fn new(
        options: &Options,
        debug: bool,
        window: Option<&Window>,
        closing: fn(WindowKey),
    ) -> Result<Self, String> {
        let instance = Arc::new(Instance::new(debug).map_err(|cause| adapter::no_device(&cause))?);
        let surface = window.map(|window| Surface::new(&instance, window)).transpose()?;
        let start = |adapter| Context::new(instance.clone(), adapter);
        let context = adapter::choose(&instance, surface.as_ref(), options, start)?;
        let failed = |error: super::error::Error| format!("cannot start {}: {error}", context.adapter.name);
        let descriptors = Descriptors::new(&context).map_err(failed)?;
        let cache = PipelineCache::open(&context, options.pipeline_cache.clone()).map_err(failed)?;
        let compiler = Arc::new(Compiler::new(descriptors.layout.clone(), cache));
        let warm_up = WarmUpThread::spawn(context.clone(), compiler.clone())?;
        let backend = Backend {
            context: context.clone(),
            resources: Default::default(),
            barriers: Default::default(),
            passes: Default::default(),
            pipelines: Pipelines::new(compiler),
            descriptors,
            zeros: None,
            copies: Vec::new(),
            bindings: Default::default(),
        };
        let surfaces = Arc::new(Surfaces::new(context.clone(), closing));
        if let Some((window, surface)) = window.zip(surface) {
            // If this fails, the first swap tries again and says why.
            let _ = surfaces.add(window, surface);
        }

        let returns = Arc::<Returns>::default();
        let ((batches, batch_queue), (flights, flight_queue)) =
            (sync_channel(QUEUE_LENGTH), sync_channel(QUEUE_LENGTH));
        let retirer = {
            let (context, returns) = (context.clone(), returns.clone());
            Joined::spawn(Builder::new().name("fnavk retirer".into()), move || retire(&context, flight_queue, returns))?
        };
        let presenter = Presenter::new(context.clone(), options.clone());
        let worker = Worker { backend, presenter, flights, returns: returns.clone() };
        let _threads = [Joined::spawn(compiling_thread("worker"), move || worker.work(batch_queue))?, retirer];
        let storage = Storage::new(context.clone());
        Ok(Self {
            context,
            storage,
            surfaces,
            warm_up,
            returns,
            spare_batches: Vec::new(),
            collected: 0,
            batches,
            _threads,
        })
    }

    /// Sends the recorder's recording on its way, and returns its stamp.
    pub fn submit(&mut self, recorder: &mut Recorder, present: Option<PresentRequest>) -> Stamp {
        let mut batch = self.spare_batches.pop().unwrap_or_default();
        recorder.finish(&mut batch.recording);
        self.storage.finish(&mut batch);
        batch.present = present;
        let stamp = batch.stamp;
        // The worker outlives the sender.
        let _ = self.batches.send(batch);
        stamp
    }

    /// Takes back the batches that have run, giving each query span's count to `counted`.
    pub fn collect(&mut self, mut counted: impl FnMut(QueryRun, u64)) {
        for mut batch in lock(&self.returns.batches).drain(..) {
            for (&run, count) in batch.recording.spans.iter().zip(batch.span_counts.drain(..)) {
                counted(run, count);
            }
            batch.recording.clear();
            batch.departures.clear();
            self.collected = batch.stamp;
            self.spare_batches.push(batch);
        }
    }

    pub fn collected(&self) -> Stamp {
        self.collected
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn a_panic_on_the_retirer_loses_the_device_and_ends_every_wait() {
        struct Panics;
        impl Drop for Panics {
            fn drop(&mut self) {
                panic!("injected");
            }
        }
        let (mut gpu, mut recorder) =
            (Gpu::new(&Options::default(), false, None, |_| {}).unwrap(), Recorder::default());
        gpu.spare_batches.push(Box::new(Batch { garbage: vec![Box::new(Panics)], ..Batch::default() }));
        let [_, last] = [(); 2].map(|()| gpu.submit(&mut recorder, None));
        gpu.context.progress.wait_at_most(last, Duration::from_secs(30));
        assert_eq!((gpu.context.progress.completed(), gpu.context.progress.is_lost()), (last, true));
    }
}
