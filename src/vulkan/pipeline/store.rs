//! The one store of pipelines and libraries, keyed by content. Any thread fills it, and nothing is built twice.
//!
//! The worker holds its own reference to whatever it binds, so the store may drop an entry at any time.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::Duration;

use rustc_hash::FxHashMap;

use super::builder::Pipeline;
use super::desc::Desc;
use crate::log::lock;
use crate::vulkan::core::Result;

/// How long a build waits for another thread's build of the same thing. That thread may have a low priority on a busy
/// machine, and no system lets us raise it again.
const PATIENCE: Duration = Duration::from_millis(250);

enum Slot {
    Building,
    Ready(Arc<Pipeline>),
}

#[derive(Default)]
pub struct Store {
    slots: Mutex<FxHashMap<Desc, Slot>>,
    changed: Condvar,
    whole_pipelines: AtomicU64,
}

/// Ends a build. If it failed or panicked, whoever waits for it then tries for itself.
struct Claim<'a>(&'a Store, &'a Desc);

impl Drop for Claim<'_> {
    fn drop(&mut self) {
        let Self(store, desc) = self;
        let mut slots = lock(&store.slots);
        if matches!(slots.get(desc), Some(Slot::Building)) {
            slots.remove(desc);
        }
        store.changed.notify_all();
    }
}

impl Store {
    pub fn find(&self, desc: &Desc) -> Option<Arc<Pipeline>> {
        match lock(&self.slots).get(desc)? {
            Slot::Building => None,
            Slot::Ready(pipeline) => Some(pipeline.clone()),
        }
    }

    /// Whether it is there, or a thread is building it.
    pub fn has_begun(&self, desc: &Desc) -> bool {
        lock(&self.slots).contains_key(desc)
    }

    /// How many whole pipelines have ever been added.
    #[inline]
    pub fn whole_pipelines(&self) -> u64 {
        self.whole_pipelines.load(Ordering::Acquire)
    }

    pub fn find_or_build(&self, desc: &Desc, build: impl FnOnce() -> Result<Pipeline>) -> Result<Arc<Pipeline>> {
        let is_building = |slots: &mut FxHashMap<_, _>| matches!(slots.get(desc), Some(Slot::Building));
        let waited = self.changed.wait_timeout_while(lock(&self.slots), PATIENCE, is_building);
        let (mut slots, _) = waited.unwrap_or_else(PoisonError::into_inner);
        if let Slot::Ready(pipeline) = slots.entry(desc.clone()).or_insert(Slot::Building) {
            return Ok(pipeline.clone());
        }
        drop(slots);

        let _claim = Claim(self, desc);
        let pipeline = Arc::new(build()?);
        let _twin = lock(&self.slots).insert(desc.clone(), Slot::Ready(pipeline.clone()));
        if let Desc::Whole(_) = desc {
            self.whole_pipelines.fetch_add(1, Ordering::Release);
        }
        Ok(pipeline)
    }

    pub fn remove_if(&self, is_unwanted: impl Fn(&Desc) -> bool) {
        // They are destroyed after the lock is released.
        let _removed = Vec::from_iter(lock(&self.slots).extract_if(|desc, _| is_unwanted(desc)));
    }
}
