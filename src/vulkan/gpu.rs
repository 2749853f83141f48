//! The one door to the back end: it starts it, hands it recordings, and reports their progress.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use ash::vk::Handle;

use super::batch::{Batch, PresentRequest};
use super::capabilities::Capabilities;
use super::core::{Context, DeviceFeatures, Error, Instance, Statistics, Surface, adapter};
use super::host::{Storage, Surfaces, Timing};
use super::pipeline::{Background, Compiler, PipelineLayout};
use super::queue::{Queue, try_swapchain};
use crate::fault;
use crate::log;
use crate::options::Options;
use crate::recorder::{Optimisations, QueryRun, Recorder, Stamp};
use crate::window::{Window, WindowKey};

/// Recordings that may be unfinished before the host waits.
const MAX_UNFINISHED: Stamp = 12;

/// What [`Gpu::end_trial`] has left for the next device.
static KEPT_INSTANCE: Mutex<Option<Arc<Instance>>> = Mutex::new(None);

pub struct Gpu {
    context: Arc<Context>,
    capabilities: Capabilities,
    storage: Storage,
    surfaces: Arc<Surfaces>,
    timing: Timing,
    background: Background,
    #[allow(clippy::vec_box, reason = "batches travel in their boxes")]
    spare_batches: Vec<Box<Batch>>,
    /// The last stamp whose batch has come back through [`Gpu::collect`].
    collected: Stamp,
    queue: Queue,
}

/// A wait for a recording, which can be made after the device's lock has been released.
pub struct Fence {
    context: Arc<Context>,
    stamp: Stamp,
}

impl Fence {
    pub fn wait(self) {
        self.context.progress.wait(self.stamp);
    }
}

/// The Vulkan objects under a device, for a host that draws for itself.
pub struct RawHandles {
    pub instance: u64,
    pub physical_device: u64,
    pub device: u64,
    pub queue_family: u32,
}

fn warn_of_unknown_names(disabled: &[String]) {
    let features = DeviceFeatures::known_names().map(str::to_owned);
    let known = Vec::from_iter(features.chain(Optimisations::names().map(|(name, _)| name)));
    for name in disabled.iter().filter(|name| !known.contains(name)) {
        log::warn!("FNAVK_DISABLE names {name}, which is not one of: {}", known.join(", "));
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
        warn_of_unknown_names(&options.disabled);
        let kept = log::lock(&KEPT_INSTANCE).take().filter(|_| !debug);
        let instance = kept.map_or_else(|| Instance::new(debug).map(Arc::new), Ok);
        let instance = instance.map_err(|cause| adapter::no_device(&cause))?;
        let surface = window.map(|window| Surface::new(&instance, window).map(Arc::new)).transpose()?;
        let start = |adapter| {
            let context = Context::new(instance.clone(), adapter)?;
            if let Some((window, surface)) = window.zip(surface.as_ref()) {
                try_swapchain(&context, surface, window.size, options)?;
            }
            Ok(context)
        };
        let context = adapter::choose(&instance, surface.as_deref(), options, start)?;
        let failed = |error: Error| format!("cannot start {}: {error}", context.adapter.name);
        let layout = Arc::new(PipelineLayout::new(&context).map_err(failed)?);
        let background = Background::start(Compiler::new(layout.clone(), options).map_err(failed)?)?;
        let surfaces = Arc::new(Surfaces::new(context.clone(), closing));
        if let Some((window, surface)) = window.zip(surface) {
            // If this fails, the first swap tries again and says why.
            let _ = surfaces.add(window, surface);
        }
        Ok(Self {
            queue: Queue::start(layout, background.compiler.clone(), options)?,
            capabilities: Capabilities::of(&context),
            storage: Storage::new(context.clone()),
            context,
            surfaces,
            timing: Timing::default(),
            background,
            spare_batches: Vec::new(),
            collected: 0,
        })
    }

    /// Destroys all but the instance, which the next device takes unless it is in debug mode. The loader would otherwise
    /// unload the drivers and load them again, which takes NVIDIA's 100 ms.
    pub fn end_trial(self) {
        *log::lock(&KEPT_INSTANCE) = Some(self.context.instance.clone());
    }

    #[inline]
    pub fn capabilities(&self) -> &Capabilities {
        &self.capabilities
    }

    pub fn statistics(&self) -> &Statistics {
        &self.context.statistics
    }

    pub fn raw_handles(&self) -> RawHandles {
        RawHandles {
            instance: self.context.instance.raw.handle().as_raw(),
            physical_device: self.context.adapter.physical.as_raw(),
            device: self.context.device.handle().as_raw(),
            queue_family: self.context.adapter.queue_family,
        }
    }

    /// Makes and frees resources, and lends mapped memory.
    #[inline]
    pub fn storage(&mut self) -> &mut Storage {
        &mut self.storage
    }

    pub fn timing(&mut self) -> &mut Timing {
        &mut self.timing
    }

    pub fn surfaces(&self) -> Arc<Surfaces> {
        self.surfaces.clone()
    }

    /// Has the recording being made destroy the window's swapchain. Returns whether the window had a surface.
    pub fn release_window(&mut self, window: WindowKey) -> bool {
        let had_surface = self.surfaces.forget(window);
        if had_surface {
            self.storage.free_window(window);
        }
        had_surface
    }

    /// Is told of shaders and effects, and compiles for them in the background.
    pub fn compiler(&self) -> &Arc<Compiler> {
        &self.background.compiler
    }

    /// The stamp of the recording being made.
    #[inline]
    pub fn stamp(&self) -> Stamp {
        self.storage.stamp()
    }

    /// Sends the recorder's recording to the worker, and returns its stamp.
    pub fn submit(&mut self, recorder: &mut Recorder, present: Option<PresentRequest>) -> Stamp {
        let mut batch = self.spare_batches.pop().unwrap_or_default();
        recorder.finish(&mut batch.recording);
        self.storage.finish(&mut batch);
        self.timing.equip(&mut batch);
        batch.present = present;
        let stamp = batch.stamp;
        self.queue.send(batch);
        stamp
    }

    /// The recording that the host must wait for so as not to run too far ahead of the GPU, or 0.
    pub fn backlog_limit(&self) -> Stamp {
        (self.stamp() - 1).saturating_sub(MAX_UNFINISHED).max(self.storage.stamp_over_budget())
    }

    /// Whether a caller that may not wait can still submit.
    pub fn has_room(&self) -> bool {
        self.stamp() - self.collected <= 2 * MAX_UNFINISHED
    }

    pub fn fence(&self, stamp: Stamp) -> Fence {
        Fence { context: self.context.clone(), stamp }
    }

    /// Takes back the batches that have run, giving the count of each query segment to `counted`.
    pub fn collect(&mut self, mut counted: impl FnMut(QueryRun, u64)) {
        while let Some(mut batch) = self.queue.take_finished() {
            for (&run, count) in batch.recording.query_segments.iter().zip(batch.query_counts.drain(..)) {
                counted(run, count);
            }
            self.timing.collect(&mut batch);
            batch.recording.clear();
            batch.disposals.clear();
            self.collected = batch.stamp;
            self.spare_batches.push(batch);
        }
    }

    pub fn collected(&self) -> Stamp {
        self.collected
    }

    pub fn is_lost(&self) -> bool {
        self.context.progress.is_lost()
    }

    /// Raises an error that our own threads have met.
    pub fn check(&self) -> fault::Result {
        self.context.progress.check()
    }

    /// Waits, for at most twice `limit`, until none of our threads is inside the driver.
    pub fn drain(&self, limit: Duration) {
        self.context.progress.wait_at_most(self.stamp() - 1, limit);
        self.compiler().stop(limit);
    }
}

#[cfg(test)]
mod tests {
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
