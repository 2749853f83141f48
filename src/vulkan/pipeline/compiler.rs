//! Decides what is compiled when: at once for a draw, and otherwise in the background, in the order of [`Priority`].
//!
//! Work that no draw is known to need gives way to loading: each kind has a delay.

use std::cmp::Reverse;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use rustc_hash::{FxHashMap, FxHashSet};

use super::builder::{Builder, Pipeline};
use super::cache::PipelineCache;
use super::desc::{Desc, PipelineDesc};
use super::file::with_suffix;
use super::guess::Guesses;
use super::jobs::Jobs;
use super::layout::PipelineLayout;
use super::list::{self, KeyList};
use super::record::Record;
use super::store::Store;
use super::threads::{background_threads, compiling_thread, lower_priority, side_by_side};
use crate::log::lock;
use crate::options::{CACHE_SUFFIX, KEYS_SUFFIX, Options};
use crate::shader::{Fingerprint, Shader};
use crate::vulkan::core::{JoinOnDrop, Result};

/// Games are often killed, so new work is saved this soon.
const SAVE_DELAY: Duration = Duration::from_secs(5);
/// A linked pipeline draws the same picture, so the stages that the next scene may need come first.
const OPTIMISE_DELAY: Duration = Duration::from_secs(1);
/// After a first run, the list has what the game starts with, and the driver's cache has the guesses already.
const WARM_GUESS_DELAY: Duration = Duration::from_secs(3);

/// The most urgent comes first. A `rank` is a pass's place among those of its effect, so effects take turns.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Priority {
    Save,
    /// In the order of first use.
    Listed(usize),
    /// The effect has been drawn with, or is like a stock effect, which a game loads only to draw with it.
    LikelyGuess {
        rank: usize,
    },
    Optimise,
    Guess {
        rank: usize,
        effect: u64,
    },
}

enum Job {
    Save,
    Build(Desc),
}

/// What is known of the game's shaders.
#[derive(Default)]
struct Catalog {
    shaders: FxHashMap<Fingerprint, Arc<Shader>>,
    /// The effect that brought each shader, until that shader is drawn with.
    effects: FxHashMap<Fingerprint, u64>,
    effect_count: u64,
    guesses: Guesses,
    list: KeyList,
}

pub struct Compiler {
    builder: Builder,
    store: Store,
    jobs: Jobs<Priority, Job>,
    catalog: Mutex<Catalog>,
    guesses_start: Instant,
    is_save_queued: AtomicBool,
    has_new_keys: AtomicBool,
    /// Its lock keeps two saves apart.
    list_path: Mutex<Option<PathBuf>>,
}

impl Compiler {
    pub fn new(layout: Arc<PipelineLayout>, options: &Options) -> Result<Self> {
        let (context, beside) = (layout.handle.context.clone(), options.pipeline_cache.as_deref());
        let cache = PipelineCache::open(&context, beside.map(|path| with_suffix(path, CACHE_SUFFIX)))?;
        let list_path = beside.map(|path| with_suffix(path, KEYS_SUFFIX));
        let list = KeyList::load(list_path.as_deref(), options.shipped_keys.clone());
        Ok(Self {
            guesses_start: Instant::now() + if cache.is_warm { WARM_GUESS_DELAY } else { Duration::ZERO },
            builder: Builder { context, layout, cache },
            store: Store::default(),
            jobs: Jobs::default(),
            catalog: Mutex::new(Catalog { list, ..Catalog::default() }),
            is_save_queued: false.into(),
            has_new_keys: false.into(),
            list_path: Mutex::new(list_path),
        })
    }

    /// Queues the listed pipelines that lacked only this shader.
    pub fn add_shader(&self, shader: &Arc<Shader>) {
        let Catalog { shaders, list, .. } = &mut *lock(&self.catalog);
        shaders.insert(shader.fingerprint(), shader.clone());
        for (place, record) in list.with_shader(shader.fingerprint()) {
            if let [Some(vertex), Some(pixel)] = record.shaders.map(|shader| shaders.get(&shader))
                && let Some(desc) = record.adapt(&self.builder.context, [vertex, pixel])
            {
                let (now, priority) = (Instant::now(), Priority::Listed(place));
                match desc.libraries(&self.builder.context) {
                    // A short run leaves only the stages in the driver's cache, so they are the quick way to be ready.
                    Some(libraries) => {
                        libraries.into_iter().for_each(|library| self.jobs.add(priority, now, Job::Build(library)));
                        self.jobs.add(Priority::Optimise, now + OPTIMISE_DELAY, Job::Build(Desc::Whole(desc)));
                    }
                    None => self.jobs.add(priority, now, Job::Build(Desc::Whole(desc))),
                }
            }
        }
    }

    /// Queues guesses for an effect's passes, which come likeliest first. `has_selector` says that a parameter chooses them.
    pub fn add_effect<'a>(
        &self,
        passes: impl ExactSizeIterator<Item = (Option<&'a Arc<Shader>>, &'a Arc<Shader>)>,
        has_selector: bool,
    ) {
        let (catalog, is_alone) = (&mut *lock(&self.catalog), passes.len() == 1);
        catalog.effect_count += 1;
        let effect = catalog.effect_count;
        for (rank, (vertex, pixel)) in passes.enumerate() {
            catalog.effects.entry(pixel.fingerprint()).or_insert(effect);
            let priority = if has_selector { Priority::LikelyGuess { rank } } else { Priority::Guess { rank, effect } };
            for guess in catalog.guesses.for_pass(&self.builder.context, vertex, pixel, is_alone) {
                self.jobs.add(priority, self.guesses_start, Job::Build(guess));
            }
        }
    }

    /// Drops all that was built or queued for other shaders than these.
    pub fn keep_shaders(&self, kept: impl Fn(Fingerprint) -> bool) {
        let is_gone = |shader: &Shader| !kept(shader.fingerprint());
        let mut catalog = lock(&self.catalog);
        catalog.shaders.retain(|&shader, _| kept(shader));
        catalog.effects.retain(|&shader, _| kept(shader));
        catalog.guesses.forget(is_gone);
        drop(catalog);
        self.jobs.revise(|priority, job| match job {
            Job::Build(desc) if desc.shaders().any(is_gone) => None,
            Job::Build(_) | Job::Save => Some(priority),
        });
        self.store.remove_if(|desc| desc.shaders().any(is_gone));
    }

    /// Jobs that wait or run.
    pub fn unfinished(&self) -> usize {
        self.jobs.unfinished()
    }

    /// Starts the background's work without its delays, and waits for all of it.
    pub fn finish(&self) {
        self.jobs.finish(Duration::MAX);
    }

    /// Has the background save and end, and waits for at most `limit` until it has left the driver.
    pub fn stop(&self, limit: Duration) {
        self.jobs.revise(|priority, _| (priority == Priority::Save).then_some(priority));
        self.jobs.finish(limit);
        self.jobs.close();
    }

    pub(super) fn store(&self) -> &Store {
        &self.store
    }

    /// Notes that a draw uses `desc`, which has not been adapted to the device yet.
    pub(super) fn note_use(&self, desc: &PipelineDesc) {
        let mut catalog = lock(&self.catalog);
        if catalog.list.note(Record::of(desc)) {
            self.has_new_keys.store(true, Ordering::Release);
            self.save_soon();
        }
        if let Some(used) = catalog.effects.remove(&desc.program.pixel.fingerprint()) {
            self.jobs.revise(|priority, _| match priority {
                Priority::Guess { rank, effect } if effect == used => Some(Priority::LikelyGuess { rank }),
                other => Some(other),
            });
        }
    }

    /// What must be compiled before a draw can use `desc`.
    pub(super) fn missing(&self, desc: &PipelineDesc) -> Vec<Desc> {
        let whole = Desc::Whole(desc.clone());
        if self.store.find(&whole).is_some() {
            return Vec::new();
        }
        let Some(libraries) = desc.libraries(&self.builder.context) else { return vec![whole] };
        libraries.into_iter().filter(|library| self.store.find(library).is_none()).collect()
    }

    /// Builds them side by side, and leaves out those that fail.
    pub(super) fn build_all(&self, descs: FxHashSet<Desc>) {
        let mut descs = Vec::from_iter(descs);
        let length = |desc: &Desc| desc.shaders().map(Shader::length).sum::<usize>();
        descs.sort_by_cached_key(|desc| (self.store.has_begun(desc), Reverse(length(desc))));
        side_by_side(&descs, |desc| drop(self.build(desc)));
    }

    /// The whole pipeline if it is there, else a link of its stages. It compiles only if neither can be had.
    pub(super) fn pipeline(&self, desc: &PipelineDesc) -> Result<Arc<Pipeline>> {
        let whole = Desc::Whole(desc.clone());
        if self.store.find(&whole).is_none()
            && let Some(libraries) = desc.libraries(&self.builder.context)
            && let [Some(vertex), Some(pixel)] = libraries.map(|library| self.store.find(&library))
            && let Ok(linked) = self.builder.link(desc, [vertex, pixel])
        {
            self.jobs.add(Priority::Optimise, Instant::now() + OPTIMISE_DELAY, Job::Build(whole));
            return Ok(Arc::new(linked));
        }
        self.build(&whole)
    }

    fn build(&self, desc: &Desc) -> Result<Arc<Pipeline>> {
        self.store.find_or_build(desc, || {
            let pipeline = match desc {
                Desc::Whole(desc) => self.builder.whole(desc),
                Desc::Library(stage) => self.builder.stage(stage),
            };
            pipeline.inspect(|_| self.save_soon())
        })
    }

    fn run(&self, job: Job) {
        let context = &self.builder.context;
        match job {
            Job::Save => self.save(),
            Job::Build(desc) if context.progress.is_lost() || self.store.has_begun(&desc) => {}
            // If it fails, the first draw that needs it finds that out and reports it.
            Job::Build(desc) => match (self.build(&desc), desc) {
                (Ok(_), Desc::Whole(_)) => context.statistics.pipelines_ahead.add(1),
                (Ok(_), Desc::Library(_)) => context.statistics.stages_ahead.add(1),
                (Err(_), _) => {}
            },
        }
    }

    fn save_soon(&self) {
        if !self.is_save_queued.swap(true, Ordering::AcqRel) {
            self.jobs.add(Priority::Save, Instant::now() + SAVE_DELAY, Job::Save);
        }
    }

    fn save(&self) {
        let list_path = lock(&self.list_path);
        if self.is_save_queued.swap(false, Ordering::AcqRel) {
            self.builder.cache.save();
        }
        if let Some(path) = list_path.as_deref().filter(|_| self.has_new_keys.swap(false, Ordering::AcqRel)) {
            let contents = lock(&self.catalog).list.contents();
            list::write(path, &contents);
        }
    }
}

impl Drop for Compiler {
    fn drop(&mut self) {
        self.save();
    }
}

/// A compiler with its background threads. Dropping it waits only for the compiles that are running.
pub struct Background {
    pub compiler: Arc<Compiler>,
    threads: Vec<JoinOnDrop>,
}

impl Background {
    pub fn start(compiler: Compiler) -> std::result::Result<Self, String> {
        let mut background = Self { compiler: Arc::new(compiler), threads: Vec::new() };
        for _ in 0..background_threads() {
            let compiler = background.compiler.clone();
            background.threads.push(JoinOnDrop::spawn(compiling_thread("background"), move || {
                lower_priority();
                compiler.jobs.work(|job| compiler.run(job));
            })?);
        }
        Ok(background)
    }
}

impl Drop for Background {
    fn drop(&mut self) {
        self.compiler.jobs.close();
    }
}
