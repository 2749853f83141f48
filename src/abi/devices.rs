//! The live devices, each behind its one lock.

use std::time::Duration;

use super::FNA3D_Device;
use super::arguments::{handle, pointer};
use super::biased_lock::{BiasedLock, Guard};
use super::boundary::{Export, guard};
use super::declarations::Declarations;
use super::effects::EffectEntry;
use super::repeats::Repeats;
use crate::device::{Device, Handle, Table};
use crate::fault::{Fault, Result};
use crate::window::WindowKey;

const MOST_DEVICES: usize = 64;

/// A device, with what only the C interface knows of it.
pub(super) struct Host {
    pub device: Device,
    pub effects: Table<EffectEntry>,
    pub declarations: Declarations,
    pub repeats: Repeats,
    /// The address of the window that takes a present which names none.
    pub window: usize,
}

type Occupant = Option<(Handle, Box<Host>)>;
type Slot = BiasedLock<Occupant>;

/// The locks outlive their devices, so a call that races with `DestroyDevice` is refused rather than fatal.
static DEVICES: [Slot; MOST_DEVICES] = [const { BiasedLock::new(None) }; MOST_DEVICES];

#[inline]
fn slot(device: Handle) -> &'static Slot {
    &DEVICES[device.index() % MOST_DEVICES]
}

pub fn add(device: Device, window: usize) -> Result<*mut FNA3D_Device> {
    drain_at_exit();
    let (declarations, repeats) = Default::default();
    let host = Box::new(Host { device, effects: Table::new("effect"), declarations, repeats, window });
    let mut slots = DEVICES.iter().map(BiasedLock::lock).enumerate();
    let Some((index, mut slot)) = slots.find(|(_, slot)| slot.is_none()) else {
        return Err(Fault::fatal(format!("{MOST_DEVICES} devices are alive, which is the most; destroy one first")));
    };
    Ok(pointer(slot.insert((Handle::fresh(index), host)).0))
}

pub fn remove(device: *mut FNA3D_Device) -> Result<Box<Host>> {
    let device = handle(device);
    let removed = slot(device).lock().take_if(|(live, _)| *live == device);
    removed.map(|(_, host)| host).ok_or_else(|| device.refusal("device", "device"))
}

/// Makes the calling thread's calls on the device the cheapest.
pub fn favor_this_thread(device: *mut FNA3D_Device) {
    slot(handle(device)).favor_this_thread();
}

/// Runs `work` under the device's lock, then makes any wait that it left owing.
#[inline(always)]
pub fn with_host<T>(device: *mut FNA3D_Device, work: impl FnOnce(&mut Host) -> Result<T>) -> Result<T> {
    let device = handle(device);
    let mut slot = slot(device).lock();
    let Some((_, host)) = slot.as_mut().filter(|(live, _)| *live == device) else {
        return Err(device.refusal("device", "device"));
    };
    let outcome = work(host);
    if host.device.is_owed() {
        pay_debt(slot);
    }
    outcome
}

/// Runs `work` if the lock is biased towards this thread and no trace needs the call. Returns whether it gave true.
///
/// This is outside [`guard`], so `work` must not panic, log or leave a debt.
#[inline(always)]
pub fn try_with_host(device: *mut FNA3D_Device, work: impl FnOnce(&mut Host) -> Option<bool>) -> bool {
    let Some(mut slot) = slot(handle(device)).lock_by_bias() else { return false };
    match &mut *slot {
        Some((live, host)) if *live == handle(device) && !super::tracing::is_recorded(device) => {
            work(host) == Some(true)
        }
        _ => false,
    }
}

#[cold]
#[inline(never)]
fn pay_debt(mut slot: Guard<'_, Occupant>) {
    let debt = slot.as_mut().map(|(_, host)| host.device.take_debt());
    drop(slot);
    if let Some(debt) = debt {
        debt.pay();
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
    for device in DEVICES.iter().filter_map(|slot| slot.lock().as_ref().map(|(device, _)| *device)) {
        let _ = with_device(pointer(device), |device| {
            device.release_window(window);
            Ok(())
        });
    }
}

/// Many games exit without destroying their device, and a driver's own exit code must not find our threads inside it.
fn drain_at_exit() {
    fn drain() {
        for slot in &DEVICES {
            if !slot.is_taken()
                && let Some((_, host)) = slot.lock().as_mut()
            {
                host.device.quieten(Duration::from_secs(5));
            }
        }
    }
    extern "C" fn finish() {
        super::tracing::flush();
        drain();
    }
    struct Drain;
    impl Drop for Drain {
        fn drop(&mut self) {
            drain();
        }
    }
    // A driver adds exit handlers as it compiles, and the latest run first. Only the exiting thread's own destructors
    // come before them all.
    thread_local!(static FIRST: Drain = const { Drain });
    unsafe extern "C" {
        safe fn atexit(handler: extern "C" fn()) -> std::ffi::c_int;
    }
    static ONCE: std::sync::Once = std::sync::Once::new();
    // On Windows, threads are gone before a library's exit code runs.
    if cfg!(unix) {
        ONCE.call_once(|| _ = atexit(finish));
        let _ = FIRST.try_with(|_| {});
    }
}
