//! Injected results.

use ash::vk;

use crate::state::{SHARED, matches};
use crate::{SUBMITS_AND_WAITS, pace};

/// A result to give in place of the driver's.
///
/// An error, `TIMEOUT` or `NOT_READY` replaces the call. `SUBOPTIMAL_KHR` and `INCOMPLETE` follow a call that was made,
/// as does any surface error from a present, which still consumes its semaphores. After `ERROR_DEVICE_LOST` every
/// submit and wait reports the loss.
#[derive(Clone, Copy, Debug)]
pub struct Fault {
    pub(crate) pattern: &'static str,
    result: vk::Result,
    spared: u64,
    times: u64,
}

impl Fault {
    /// Fails the next call that matches, once.
    pub fn new(pattern: &'static str, result: vk::Result) -> Self {
        Self { pattern, result, spared: 0, times: 1 }
    }

    /// Lets this many matching calls through first.
    pub fn after(self, spared: u64) -> Self {
        Self { spared, ..self }
    }

    pub fn times(self, times: u64) -> Self {
        Self { times, ..self }
    }

    pub fn forever(self) -> Self {
        self.times(u64::MAX)
    }

    fn fires(&mut self) -> bool {
        if self.spared > 0 {
            self.spared -= 1;
            return false;
        }
        let fires = self.times > 0;
        self.times -= u64::from(fires);
        fires
    }
}

#[derive(Default)]
pub struct Faults {
    pub pending: Vec<Fault>,
    pub injected: Vec<&'static str>,
    pub device_lost: bool,
}

impl Faults {
    fn result_for(&mut self, name: &'static str) -> Option<vk::Result> {
        if self.device_lost && matches(SUBMITS_AND_WAITS, name) {
            return Some(vk::Result::ERROR_DEVICE_LOST);
        }
        let matching = self.pending.iter_mut().filter(|fault| matches(fault.pattern, name));
        let result = matching.filter_map(|fault| fault.fires().then_some(fault.result)).reduce(|first, _| first)?;
        self.injected.push(name);
        self.device_lost |= result == vk::Result::ERROR_DEVICE_LOST;
        Some(result)
    }
}

/// Counts a call, and makes it unless a fault stands in for it.
pub fn fallible(name: &'static str, call: impl FnOnce() -> vk::Result) -> vk::Result {
    SHARED.count_call(name);
    let Some(injected) = SHARED.lock().faults.result_for(name) else { return call() };
    let still_called = match injected {
        vk::Result::SUBOPTIMAL_KHR | vk::Result::INCOMPLETE => true,
        vk::Result::ERROR_OUT_OF_DATE_KHR | vk::Result::ERROR_SURFACE_LOST_KHR => name == "vkQueuePresentKHR",
        vk::Result::ERROR_DEVICE_LOST => {
            // A lost device's objects are no longer in use, and validation must agree.
            pace::finish_everything();
            false
        }
        _ => false,
    };
    match still_called.then(call) {
        Some(real) if real.as_raw() < 0 => real,
        // The driver has given no image to call suboptimal, so the fault waits for the next call.
        Some(real @ (vk::Result::NOT_READY | vk::Result::TIMEOUT)) => {
            SHARED.lock().faults.pending.push(Fault::new(name, injected));
            real
        }
        _ => injected,
    }
}

/// As [`fallible`], for a call that makes one object.
pub fn creation(name: &'static str, call: impl FnOnce() -> vk::Result) -> vk::Result {
    let result = fallible(name, call);
    if result == vk::Result::SUCCESS {
        SHARED.count_objects(kind_of(name), 1);
    }
    result
}

pub fn destruction(name: &'static str, handle: u64) {
    SHARED.count_call(name);
    if handle != 0 {
        SHARED.count_objects(kind_of(name), -1);
    }
}

fn kind_of(name: &'static str) -> &'static str {
    if name.ends_with("SurfaceKHR") || name.ends_with("SurfaceEXT") {
        return "SurfaceKHR";
    }
    ["vkCreate", "vkDestroy", "vkAllocate", "vkFree"].iter().find_map(|verb| name.strip_prefix(verb)).unwrap_or(name)
}
