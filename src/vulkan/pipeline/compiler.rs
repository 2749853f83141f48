//! Builds pipelines, on any thread, through the driver's cache.

use std::sync::{Arc, Mutex};
use std::thread::{self, Builder};
use std::time::{Duration, Instant};

use ash::vk;

use super::cache::PipelineCache;
use super::desc::PipelineDesc;
use super::key::PipelineKey;
use super::layout::PipelineLayout;
use crate::log::lock;
use crate::vulkan::core::{Owned, Result};

/// Games are often killed, so the cache is also saved once compiling has been quiet for this long.
const QUIET_TIME: Duration = Duration::from_secs(20);
/// Each costs the driver's compiler some memory.
const MAX_THREADS: usize = 8;

/// For a thread on which the driver compiles shaders.
pub fn compiling_thread(name: &str) -> Builder {
    Builder::new().name(format!("fnavk {name}")).stack_size(16 << 20)
}

pub struct Compiler {
    layout: Arc<PipelineLayout>,
    cache: PipelineCache,
    /// The time of the last compile, unless the cache has been saved since.
    unsaved: Mutex<Option<Instant>>,
}

impl Compiler {
    pub fn new(layout: Arc<PipelineLayout>, cache: PipelineCache) -> Self {
        Self { layout, cache, unsaved: Mutex::new(None) }
    }

    pub fn build(&self, desc: &PipelineDesc<'_>) -> Result<Owned<vk::Pipeline>> {
        let pipeline = desc.build(&self.layout.handle.context, *self.layout.handle, *self.cache.handle)?;
        *lock(&self.unsaved) = Some(Instant::now());
        Ok(pipeline)
    }

    /// Builds them side by side, and leaves out those that fail.
    pub fn build_all(&self, descs: &[PipelineDesc<'_>]) -> Vec<(PipelineKey, Owned<vk::Pipeline>)> {
        let (queue, built) = (Mutex::new(descs.iter()), Mutex::new(Vec::new()));
        let next = || lock(&queue).next();
        let work = || {
            while let Some(desc) = next() {
                let pipeline = self.build(desc);
                lock(&built).extend(pipeline.map(|pipeline| (desc.key, pipeline)));
            }
        };
        let cores = thread::available_parallelism().map_or(1, usize::from);
        thread::scope(|threads| {
            for _ in 1..descs.len().min(cores).min(MAX_THREADS) {
                // If a thread cannot be started, this one does its share.
                let _ = compiling_thread("compiler").spawn_scoped(threads, work);
            }
            work();
        });
        std::mem::take(&mut lock(&built))
    }

    pub fn is_due_for_saving(&self) -> bool {
        lock(&self.unsaved).is_some_and(|compiled| compiled.elapsed() > QUIET_TIME)
    }

    pub fn save(&self) {
        if lock(&self.unsaved).take().is_some() {
            self.cache.save();
        }
    }
}

impl Drop for Compiler {
    fn drop(&mut self) {
        self.save();
    }
}
