//! The live devices, each behind its one lock.
//!
//! The lock is never held across a wait, a compile, a present or a hook, so a loader thread is not held up by them.

use std::collections::BTreeSet;
use std::sync::Mutex;

use super::arguments::{handle, pointer};
use super::boundary::{Export, guard};
use super::host::Host;
use super::lock::{BiasedLock, Guard};
use crate::device::{Device, Handle};
use crate::fallback;
use crate::fault::{Fault, Result};
use crate::ffi::FNA3D_Device;
use crate::log::lock;
use crate::window::WindowKey;

type Entry = Option<(Handle, Box<Host>)>;
type Slot = BiasedLock<Entry>;

/// The locks outlive their devices, so a call that races with `DestroyDevice` is refused rather than fatal.
static FIRST_SLOTS: [Slot; 64] = [const { BiasedLock::new(None) }; 64];
static REGISTRY: Mutex<Registry> = Mutex::new(Registry { slots: Vec::new(), free: BTreeSet::new() });

struct Registry {
    /// Every slot that has had a device. Only test suites that leak devices need more than the first ones.
    slots: Vec<&'static Slot>,
    free: BTreeSet<usize>,
}

/// For a handle that is not ours, this is a slot whose device has another handle.
#[inline(always)]
fn slot(device: Handle) -> &'static Slot {
    #[cold]
    fn later_slot(index: usize) -> &'static Slot {
        lock(&REGISTRY).slots.get(index).copied().unwrap_or(&FIRST_SLOTS[0])
    }

    FIRST_SLOTS.get(device.device_index()).unwrap_or_else(|| later_slot(device.device_index()))
}

pub fn add(device: Device, window: usize) -> *mut FNA3D_Device {
    let host = Host::new(device, window);
    let mut registry = lock(&REGISTRY);
    let index = registry.free.pop_first().unwrap_or(registry.slots.len());
    if index == registry.slots.len() {
        registry.slots.push(FIRST_SLOTS.get(index).unwrap_or_else(|| Box::leak(Box::new(BiasedLock::new(None)))));
    }
    drop(registry);
    let device = Handle::for_device(index);
    *slot(device).lock() = Some((device, Box::new(host)));
    pointer(device)
}

pub fn remove(device: *mut FNA3D_Device) -> Result<Box<Host>> {
    let device = handle(device);
    let removed = slot(device).lock().take_if(|(live, _)| *live == device);
    let (_, host) = removed.ok_or_else(|| refusal(device))?;
    lock(&REGISTRY).free.insert(device.device_index());
    Ok(host)
}

pub fn is_any_live() -> bool {
    let registry = lock(&REGISTRY);
    registry.free.len() < registry.slots.len()
}

#[cold]
fn refusal(device: Handle) -> Fault {
    if fallback::is_active() {
        return Fault::refused("the game's own library, which is in use, does not have this function".into());
    }
    device.refusal("device", "device")
}

/// Makes the calling thread's calls on the device the cheapest.
pub fn bias_to_this_thread(device: *mut FNA3D_Device) {
    slot(handle(device)).bias_to_this_thread();
}

/// Runs `work` under the device's lock, then makes any wait that it deferred.
#[inline(always)]
pub fn with_host<T>(device: *mut FNA3D_Device, work: impl FnOnce(&mut Host) -> Result<T>) -> Result<T> {
    let device = handle(device);
    let mut slot = slot(device).lock();
    let Some((_, host)) = slot.as_mut().filter(|(live, _)| *live == device) else {
        return Err(refusal(device));
    };
    let outcome = work(host);
    if host.device.has_deferred_wait() {
        unlock_and_wait(slot);
    }
    outcome
}

/// Runs `work` if the lock is biased towards this thread and no trace needs the call. Returns whether it gave true.
///
/// This is outside [`guard`], so `work` must not panic, log or defer a wait.
#[inline(always)]
pub fn try_with_host(device: *mut FNA3D_Device, work: impl FnOnce(&mut Host) -> Option<bool>) -> bool {
    // Finding a later slot takes a call, around which every export would save registers.
    let Some(mut slot) = FIRST_SLOTS.get(handle(device).device_index()).and_then(Slot::lock_by_bias) else {
        return false;
    };
    match &mut *slot {
        Some((live, host)) if *live == handle(device) && !super::trace_file::is_recorded(device) => {
            work(host) == Some(true)
        }
        _ => false,
    }
}

#[cold]
#[inline(never)]
fn unlock_and_wait(mut slot: Guard<'_, Entry>) {
    let wait = slot.as_mut().map(|(_, host)| host.device.take_deferred_wait());
    drop(slot);
    if let Some(wait) = wait {
        wait.wait();
    }
}

#[inline(always)]
pub fn with_device<T>(device: *mut FNA3D_Device, work: impl FnOnce(&mut Device) -> Result<T>) -> Result<T> {
    with_host(device, |host| work(&mut host.device))
}

/// The whole of an export that takes the lock once.
#[inline(always)]
pub fn call<T: Default>(
    export: impl Export<T>,
    device: *mut FNA3D_Device,
    work: impl FnOnce(&mut Device) -> Result<T>,
) -> T {
    guard(export, || with_device(device, work))
}

/// Returns when no device refers to the window any more.
pub fn release_window(window: WindowKey) {
    let slots = lock(&REGISTRY).slots.clone();
    for device in slots.iter().filter_map(|slot| slot.lock().as_ref().map(|(device, _)| *device)) {
        let _ = with_device(pointer(device), |device| {
            device.release_window(window);
            Ok(())
        });
    }
}

/// Leaves out the devices that a thread is inside: at exit, that may be the calling thread or one that never leaves.
pub fn for_each_unlocked(mut work: impl FnMut(&mut Host)) {
    let slots = lock(&REGISTRY).slots.clone();
    for slot in slots.iter().filter(|slot| !slot.is_locked()) {
        if let Some((_, host)) = slot.lock().as_mut() {
            work(host);
        }
    }
}
