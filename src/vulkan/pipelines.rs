//! The pipelines that have been built, by key.

use std::sync::Arc;

use ash::vk;
use rustc_hash::{FxHashMap, FxHashSet};

use super::batch::Garbage;
use super::compiler::Compiler;
use super::context::Owned;
use super::error::Result;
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
        Self { built: FxHashMap::default(), compiler }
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
        upcoming: FxHashSet<PipelineKey>,
    ) -> Result<vk::Pipeline> {
        let others = upcoming.into_iter().filter(|other| *other != key && !self.built.contains_key(other));
        let recipes = Vec::from_iter([key].into_iter().chain(others).map(|key| recipe(resources, key)));
        for (key, pipeline) in self.compiler.build_all(&recipes) {
            self.keep(key, pipeline);
        }
        // A second try has the memory to itself, and tells why it fails.
        self.find(&key).map_or_else(|| Ok(self.keep(key, self.compiler.build(&recipes[0])?)), Ok)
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
        let is_orphan = |PipelineKey { program, .. }: &PipelineKey, _: &mut _| {
            !(resources.shaders.contains_key(&program.vertex)
                && resources.shaders.contains_key(&program.pixel)
                && resources.layouts.contains_key(&program.layout))
        };
        garbage.extend(self.built.extract_if(is_orphan).map(|(_, pipeline)| Box::new(pipeline) as Box<dyn Send>));
    }
}
