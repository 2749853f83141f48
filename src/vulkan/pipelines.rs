//! The pipelines that have been built, by key.

use std::sync::Arc;

use ash::vk;
use rustc_hash::{FxHashMap, FxHashSet};

use super::batch::Garbage;
use super::compiler::Compiler;
use super::context::Owned;
use super::error::{Error, Result};
use super::pipeline::{PipelineKey, Recipe};
use super::resources::Resources;

/// Saves the cache when it is dropped: as garbage, that is on the retiring thread, where it delays no draw.
struct SaveOnDrop(Arc<Compiler>);

impl Drop for SaveOnDrop {
    fn drop(&mut self) {
        self.0.save();
    }
}

pub struct Pipelines {
    built: FxHashMap<PipelineKey, Owned<vk::Pipeline>>,
    /// What the driver cannot build, whatever memory it has.
    rejected: FxHashMap<PipelineKey, Error>,
    compiler: Arc<Compiler>,
}

fn recipe(resources: &Resources, key: PipelineKey) -> Recipe<'_> {
    Recipe {
        key,
        vertex: &resources.shaders[&key.program.vertex],
        pixel: &resources.shaders[&key.program.pixel],
        vertex_layout: &resources.layouts[&key.program.layout],
    }
}

impl Pipelines {
    pub fn new(compiler: Arc<Compiler>) -> Self {
        Self { built: FxHashMap::default(), rejected: FxHashMap::default(), compiler }
    }

    #[inline]
    pub fn find(&self, key: &PipelineKey) -> Option<vk::Pipeline> {
        self.built.get(key).map(|pipeline| **pipeline)
    }

    /// Builds the pipeline of `key`, and at the same time those of `upcoming` that are missing.
    #[cold]
    pub fn build(
        &mut self,
        resources: &Resources,
        key: PipelineKey,
        upcoming: impl FnOnce() -> FxHashSet<PipelineKey>,
    ) -> Result<vk::Pipeline> {
        if let Some(&error) = self.rejected.get(&key) {
            return Err(error);
        }
        let is_new = |other: &PipelineKey| !self.built.contains_key(other) && !self.rejected.contains_key(other);
        let others = upcoming().into_iter().filter(|other| *other != key && is_new(other));
        let recipes = Vec::from_iter([key].into_iter().chain(others).map(|key| recipe(resources, key)));
        for (key, pipeline) in self.compiler.build_all(&recipes) {
            self.keep(key, pipeline);
        }
        // A second try has the memory to itself, and tells why it fails.
        let pipeline = self.find(&key).map_or_else(|| Ok(self.keep(key, self.compiler.build(&recipes[0])?)), Ok);
        self.rejected
            .extend(pipeline.err().filter(|error: &Error| !error.is_out_of_memory()).map(|error| (key, error)));
        pipeline
    }

    fn keep(&mut self, key: PipelineKey, pipeline: Owned<vk::Pipeline>) -> vk::Pipeline {
        pipeline.context.statistics.pipelines.add(1);
        **self.built.entry(key).or_insert(pipeline)
    }

    pub fn save_if_quiet(&mut self, garbage: &mut Garbage) {
        if self.compiler.is_due_for_saving() {
            garbage.push(Box::new(SaveOnDrop(self.compiler.clone())));
        }
    }

    pub fn forget_departed(&mut self, resources: &Resources, garbage: &mut Garbage) {
        let is_orphan = |PipelineKey { program, .. }: &PipelineKey| {
            !(resources.shaders.contains_key(&program.vertex)
                && resources.shaders.contains_key(&program.pixel)
                && resources.layouts.contains_key(&program.layout))
        };
        self.rejected.retain(|key, _| !is_orphan(key));
        garbage.extend(
            self.built.extract_if(|key, _| is_orphan(key)).map(|(_, pipeline)| Box::new(pipeline) as Box<dyn Send>),
        );
    }
}
