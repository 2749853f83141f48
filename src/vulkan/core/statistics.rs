//! What the back end counts, for `FNAVK_GetCounters` and the HUD.

use std::sync::atomic::{AtomicU64, Ordering};

#[derive(Default)]
pub struct Counter(AtomicU64);

impl Counter {
    pub fn add(&self, amount: u64) {
        self.0.fetch_add(amount, Ordering::Relaxed);
    }

    pub fn subtract(&self, amount: u64) {
        self.0.fetch_sub(amount, Ordering::Relaxed);
    }

    pub fn set(&self, value: u64) {
        self.0.store(value, Ordering::Relaxed);
    }

    pub fn get(&self) -> u64 {
        self.0.load(Ordering::Relaxed)
    }
}

#[derive(Default)]
pub struct Statistics {
    pub presents: Counter,
    pub draws: Counter,
    pub passes: Counter,
    /// Those of the last frame that went to a window.
    pub passes_in_frame: Counter,
    pub barriers: Counter,
    pub submissions: Counter,
    /// Those that draws have used. The next three are parts of it.
    pub pipelines: Counter,
    pub pipelines_ready: Counter,
    pub pipelines_linked: Counter,
    pub pipelines_waited: Counter,
    pub pipelines_ahead: Counter,
    pub stages_ahead: Counter,
    pub swapchains: Counter,
    pub descriptor_pools: Counter,
    pub query_pools: Counter,
    pub device_memory: Counter,
    pub host_memory: Counter,
    /// These two grow only while batches have timers.
    pub worker_nanoseconds: Counter,
    pub gpu_nanoseconds: Counter,
}
