//! The pipelines that have been built, by key.

use std::sync::Arc;
use std::time::{Duration, Instant};

use ash::vk;
use rustc_hash::FxHashMap;

use super::batch::Garbage;
use super::context::{Context, Owned};
use super::error::Result;
use super::pipeline::{PipelineKey, Recipe};
use super::pipeline_cache::PipelineCache;
use super::resources::Resources;

/// Games are often killed, so the cache is also saved once compiling has been quiet for this long.
const QUIET_TIME: Duration = Duration::from_secs(20);

/// Saves the cache when it is dropped: as garbage, that is on the retiring thread, where it delays no draw.
struct SaveOnDrop(Arc<PipelineCache>);

impl Drop for SaveOnDrop {
    fn drop(&mut self) {
        self.0.save();
    }
}

pub struct Pipelines {
    built: FxHashMap<PipelineKey, Owned<vk::Pipeline>>,
    cache: Arc<PipelineCache>,
    /// With the time of the last compile.
    unsaved: Option<(SaveOnDrop, Instant)>,
}

impl Pipelines {
    pub fn new(cache: PipelineCache) -> Self {
        Self { built: FxHashMap::default(), cache: Arc::new(cache), unsaved: None }
    }

    #[inline]
    pub fn find(&self, key: &PipelineKey) -> Option<vk::Pipeline> {
        self.built.get(key).map(|pipeline| **pipeline)
    }

    #[cold]
    pub fn build(
        &mut self,
        context: &Arc<Context>,
        resources: &Resources,
        key: PipelineKey,
        pass: vk::RenderPass,
        layout: vk::PipelineLayout,
    ) -> Result<vk::Pipeline> {
        let recipe = Recipe {
            key,
            vertex: &resources.shaders[&key.program.vertex],
            pixel: &resources.shaders[&key.program.pixel],
            vertex_layout: &resources.layouts[&key.program.layout],
            pass,
            layout,
            cache: *self.cache.handle,
        };
        let pipeline = recipe.build(context)?;
        context.statistics.pipelines.add(1);
        let save = self.unsaved.take().map_or_else(|| SaveOnDrop(self.cache.clone()), |(save, _)| save);
        self.unsaved = Some((save, Instant::now()));
        Ok(**self.built.entry(key).or_insert(pipeline))
    }

    pub fn save_if_quiet(&mut self, garbage: &mut Garbage) {
        if let Some((save, _)) = self.unsaved.take_if(|(_, compiled)| compiled.elapsed() > QUIET_TIME) {
            garbage.push(Box::new(save));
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
