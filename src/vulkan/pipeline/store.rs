//! The pipelines that have been built, by key.

use std::sync::Arc;

use ash::vk;
use rustc_hash::{FxHashMap, FxHashSet};

use super::compiler::Compiler;
use super::desc::PipelineDesc;
use super::key::PipelineKey;
use crate::recorder::{LayoutId, ShaderId};
use crate::shader::Shader;
use crate::vulkan::core::{Error, Garbage, Owned, Result};
use crate::xna::VertexLayout;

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

/// The shaders and vertex layouts that keys refer to.
#[derive(Default)]
pub struct Programs {
    pub shaders: FxHashMap<ShaderId, Arc<Shader>>,
    pub layouts: FxHashMap<LayoutId, VertexLayout>,
}

impl Programs {
    fn desc(&self, key: PipelineKey) -> PipelineDesc<'_> {
        PipelineDesc {
            key,
            vertex: &self.shaders[&key.program.vertex],
            pixel: &self.shaders[&key.program.pixel],
            vertex_layout: &self.layouts[&key.program.layout],
        }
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
        programs: &Programs,
        key: PipelineKey,
        upcoming: impl FnOnce() -> FxHashSet<PipelineKey>,
    ) -> Result<vk::Pipeline> {
        if let Some(&error) = self.rejected.get(&key) {
            return Err(error);
        }
        let is_new = |other: &PipelineKey| !self.built.contains_key(other) && !self.rejected.contains_key(other);
        let others = upcoming().into_iter().filter(|other| *other != key && is_new(other));
        let descs = Vec::from_iter([key].into_iter().chain(others).map(|key| programs.desc(key)));
        for (key, pipeline) in self.compiler.build_all(&descs) {
            self.keep(key, pipeline);
        }
        if let Some(pipeline) = self.find(&key) {
            return Ok(pipeline);
        }
        // A second try has the memory to itself, and tells why it fails.
        match self.compiler.build(&descs[0]) {
            Ok(pipeline) => Ok(self.keep(key, pipeline)),
            Err(error) => {
                if !error.is_out_of_memory() {
                    self.rejected.insert(key, error);
                }
                Err(error)
            }
        }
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

    pub fn forget_disposed(&mut self, programs: &Programs, garbage: &mut Garbage) {
        let is_orphan = |PipelineKey { program, .. }: &PipelineKey| {
            !(programs.shaders.contains_key(&program.vertex)
                && programs.shaders.contains_key(&program.pixel)
                && programs.layouts.contains_key(&program.layout))
        };
        self.rejected.retain(|key, _| !is_orphan(key));
        garbage.extend(
            self.built.extract_if(|key, _| is_orphan(key)).map(|(_, pipeline)| Box::new(pipeline) as Box<dyn Send>),
        );
    }
}
