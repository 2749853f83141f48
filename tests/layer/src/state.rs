//! What the layer and the test share.

use std::collections::BTreeMap;
use std::sync::{Condvar, LazyLock, Mutex, MutexGuard, PoisonError};

use ash::vk;

use crate::{Barriers, Profile, Surface, Swapchain, faults::Faults, memory::Memory, pace::Backlog};

pub type Function = unsafe extern "system" fn();

#[derive(Default)]
pub struct State {
    /// The functions of the layer below.
    pub next: BTreeMap<&'static str, Function>,
    pub instance: vk::Instance,
    pub physical_device: vk::PhysicalDevice,
    pub calls: BTreeMap<&'static str, u64>,
    pub live: BTreeMap<&'static str, i64>,
    pub pipeline_cache_seed: Vec<u8>,
    pub last_shader: Vec<u32>,
    pub anisotropy: f32,
    pub first_acquire_timeout: Option<std::time::Duration>,
    pub pixels: crate::pixels::Pixels,
    pub loads: crate::loads::Loads,
    pub faults: Faults,
    pub memory: Memory,
    pub barriers: Barriers,
    pub profile: Profile,
    /// No other layer lies between this one and the driver.
    pub is_on_driver: bool,
    pub surface: Surface,
    pub swapchains: Vec<Swapchain>,
    /// With its id.
    pub last_present: (vk::SwapchainKHR, u64),
}

/// `state` is never held across a call down. `queue` is, and is taken first.
#[derive(Default)]
pub struct Shared {
    state: Mutex<State>,
    queue: Mutex<Backlog>,
    pub pace_changed: Condvar,
}

pub static SHARED: LazyLock<Shared> = LazyLock::new(Shared::default);

#[unsafe(no_mangle)]
extern "C" fn fnavk_layer_state() -> &'static Shared {
    &SHARED
}

impl Shared {
    pub fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn queue(&self) -> MutexGuard<'_, Backlog> {
        self.queue.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// # Safety
    /// `F` must be the type of the named function.
    pub unsafe fn next<F>(&self, name: &str) -> F {
        let function = *self.lock().next.get(name).unwrap_or_else(|| panic!("nobody has asked the layer for {name}"));
        // SAFETY: the caller's promise.
        unsafe { std::mem::transmute_copy(&function) }
    }

    pub fn count_call(&self, name: &'static str) {
        *self.lock().calls.entry(name).or_default() += 1;
    }

    pub fn count_objects(&self, kind: &'static str, change: i64) {
        *self.lock().live.entry(kind).or_default() += change;
    }
}

/// The function of the layer below that has the given ash type.
macro_rules! next {
    ($function:ident) => {
        $crate::state::next!($crate::state::SHARED, $function)
    };
    ($shared:expr, $function:ident) => {
        $shared.next::<ash::vk::$function>(&stringify!($function)["PFN_".len()..])
    };
}
pub(crate) use next;

pub fn matches(pattern: &str, name: &str) -> bool {
    pattern.split('|').any(|part| part.strip_suffix('*').map_or(part == name, |prefix| name.starts_with(prefix)))
}
