//! Builds pipelines, on any thread, through the driver's cache.

use std::sync::{Arc, Mutex};
use std::thread::{self, Builder};
use std::time::{Duration, Instant};

use ash::vk;

use super::context::Owned;
use super::error::Result;
use super::pipeline::{PipelineKey, Recipe};
use super::pipeline_cache::PipelineCache;
use crate::log::lock;

/// Games are often killed, so the cache is also saved once compiling has been quiet for this long.
const QUIET_TIME: Duration = Duration::from_secs(20);
/// Each costs the driver's compiler some memory.
const MOST_THREADS: usize = 8;

/// For a thread on which the driver compiles shaders.
pub fn compiling_thread(name: &str) -> Builder {
    Builder::new().name(format!("fnavk {name}")).stack_size(16 << 20)
}

pub struct Compiler {
    layout: Arc<Owned<vk::PipelineLayout>>,
    cache: PipelineCache,
    /// The time of the last compile, unless the cache has been saved since.
    unsaved: Mutex<Option<Instant>>,
}

impl Compiler {
    pub fn new(layout: Arc<Owned<vk::PipelineLayout>>, cache: PipelineCache) -> Self {
        Self { layout, cache, unsaved: Mutex::new(None) }
    }

    pub fn build(&self, recipe: &Recipe<'_>) -> Result<Owned<vk::Pipeline>> {
        let pipeline = recipe.build(&self.layout.context, **self.layout, *self.cache.handle)?;
        *lock(&self.unsaved) = Some(Instant::now());
        Ok(pipeline)
    }

    /// Builds them side by side, and leaves out those that fail.
    pub fn build_all(&self, recipes: &[Recipe<'_>]) -> Vec<(PipelineKey, Owned<vk::Pipeline>)> {
        let (queue, built) = (Mutex::new(recipes.iter()), Mutex::new(Vec::new()));
        let next = || lock(&queue).next();
        let work = || {
            while let Some(recipe) = next() {
                let pipeline = self.build(recipe);
                lock(&built).extend(pipeline.map(|pipeline| (recipe.key, pipeline)));
            }
        };
        let cores = thread::available_parallelism().map_or(1, usize::from);
        thread::scope(|threads| {
            for _ in 1..recipes.len().min(cores).min(MOST_THREADS) {
                // This thread does what a missing one would have.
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
