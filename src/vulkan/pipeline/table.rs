//! The worker's own table of the pipelines that it binds, by ids, so that a draw takes no lock.
//!
//! A linked pipeline is replaced between recordings, once the whole one has been built.

use std::sync::Arc;

use ash::vk;
use rustc_hash::{FxHashMap, FxHashSet};

use super::builder::Pipeline;
use super::compiler::Compiler;
use super::desc::{Desc, PipelineDesc, ProgramDesc};
use super::key::PipelineKey;
use crate::recorder::{LayoutId, ShaderId};
use crate::shader::Shader;
use crate::vulkan::core::{Context, Error, Garbage, Result};
use crate::xna::VertexLayout;

/// What a draw needs to know of its pipeline.
#[derive(Clone, Copy)]
pub struct Binding {
    pub handle: vk::Pipeline,
    /// A linked pipeline takes its fill and line modes dynamically, since its vertex stage came before the draw.
    pub is_linked: bool,
    pub reads_zeros: bool,
}

struct Entry {
    binding: Binding,
    pipeline: Arc<Pipeline>,
    /// Boxed, to keep the table small.
    whole: Box<Desc>,
}

pub struct Pipelines {
    entries: FxHashMap<PipelineKey, Entry>,
    /// What the driver cannot build, whatever memory it has.
    rejected: FxHashMap<PipelineKey, Error>,
    /// The store's count of whole pipelines when the linked ones were last looked at.
    seen: u64,
    compiler: Arc<Compiler>,
}

/// The shaders and vertex layouts that keys refer to.
#[derive(Default)]
pub struct Programs {
    pub shaders: FxHashMap<ShaderId, Arc<Shader>>,
    pub layouts: FxHashMap<LayoutId, VertexLayout>,
}

impl Programs {
    fn desc(&self, key: &PipelineKey) -> PipelineDesc {
        let [vertex, pixel] = [key.program.vertex, key.program.pixel].map(|shader| self.shaders[&shader].clone());
        key.with(ProgramDesc::new(vertex, pixel, &self.layouts[&key.program.layout]))
    }
}

impl Binding {
    fn of(pipeline: &Pipeline) -> Self {
        Self { handle: *pipeline.handle, is_linked: pipeline.is_linked(), reads_zeros: pipeline.reads_zeros }
    }
}

impl Pipelines {
    pub fn new(compiler: Arc<Compiler>) -> Self {
        Self { entries: FxHashMap::default(), rejected: FxHashMap::default(), seen: 0, compiler }
    }

    #[inline]
    pub fn find(&self, key: &PipelineKey) -> Option<Binding> {
        self.entries.get(key).map(|entry| entry.binding)
    }

    /// Adds the pipeline of `key`. If that needs a compiler, all that `upcoming` lacks is compiled at the same time.
    #[cold]
    pub fn add(
        &mut self,
        context: &Context,
        programs: &Programs,
        key: PipelineKey,
        upcoming: impl FnOnce() -> Vec<PipelineKey>,
    ) -> Result<Binding> {
        if let Some(&error) = self.rejected.get(&key) {
            return Err(error);
        }
        let (mut missing, compiler) = (FxHashSet::default(), &self.compiler);
        let mut plan = |key: PipelineKey| {
            let desc = programs.desc(&key);
            compiler.note_use(&desc);
            let desc = desc.for_device(context);
            let lacking = compiler.missing(&desc);
            let waits = !lacking.is_empty();
            missing.extend(lacking);
            (key, desc, waits)
        };
        let (_, desc, waits) = plan(key);
        let mut others = Vec::new();
        if waits {
            let is_known = |key: &PipelineKey| self.entries.contains_key(key) || self.rejected.contains_key(key);
            others.extend(upcoming().into_iter().filter(|other| *other != key && !is_known(other)).map(plan));
            compiler.build_all(missing);
        }
        // What failed above is tried again here, where it has the memory to itself and tells why it fails.
        let binding = self.insert(context, key, desc, waits)?;
        for (key, desc, waits) in others {
            let _ = self.insert(context, key, desc, waits);
        }
        Ok(binding)
    }

    fn insert(&mut self, context: &Context, key: PipelineKey, desc: PipelineDesc, waited: bool) -> Result<Binding> {
        let pipeline = self.compiler.pipeline(&desc).inspect_err(|&error| {
            if !error.is_out_of_memory() {
                self.rejected.insert(key, error);
            }
        })?;
        let (binding, statistics) = (Binding::of(&pipeline), &context.statistics);
        statistics.pipelines.add(1);
        if waited {
            statistics.pipelines_waited.add(1);
        } else if binding.is_linked {
            statistics.pipelines_linked.add(1);
        } else {
            statistics.pipelines_ready.add(1);
        }
        self.entries.insert(key, Entry { binding, pipeline, whole: Box::new(Desc::Whole(desc)) });
        Ok(binding)
    }

    #[inline]
    pub fn replace_linked(&mut self, garbage: &mut Garbage) {
        let store = self.compiler.store();
        if std::mem::replace(&mut self.seen, store.whole_pipelines()) == self.seen {
            return;
        }
        for entry in self.entries.values_mut().filter(|entry| entry.binding.is_linked) {
            if let Some(whole) = store.find(&entry.whole) {
                entry.binding = Binding::of(&whole);
                garbage.push(Box::new(std::mem::replace(&mut entry.pipeline, whole)));
            }
        }
    }

    pub fn forget_disposed(&mut self, programs: &Programs, garbage: &mut Garbage) {
        let is_orphan = |PipelineKey { program, .. }: &PipelineKey| {
            !(programs.shaders.contains_key(&program.vertex)
                && programs.shaders.contains_key(&program.pixel)
                && programs.layouts.contains_key(&program.layout))
        };
        self.rejected.retain(|key, _| !is_orphan(key));
        let mut unused = FxHashSet::default();
        for (_, Entry { pipeline, whole, .. }) in self.entries.extract_if(|key, _| is_orphan(key)) {
            garbage.push(Box::new(pipeline));
            unused.insert(*whole);
        }
        self.compiler.store().remove_if(|desc| unused.contains(desc));
    }
}
