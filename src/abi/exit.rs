//! Brings our threads to rest when the process exits.
//!
//! Many games exit without destroying their device, and a driver's own exit code must not find our threads inside it.
//! On Windows there is nothing to do, since threads are gone before a library's exit code runs.

use std::sync::Once;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use super::{debugging, devices, trace_file};

/// The longest wait for a device's compiles, and again for its submitted work.
const LONGEST_WAIT: Duration = Duration::from_secs(5);

/// The process that made the last device. A child of `fork` has our handlers and our devices, but none of our threads.
static PROCESS: AtomicU32 = AtomicU32::new(0);

extern "C" fn on_exit() {
    let process = std::process::id();
    if PROCESS.load(Ordering::Relaxed) == process {
        trace_file::flush();
        devices::for_each_unlocked(|host| {
            if host.process == process {
                debugging::finish(host);
                host.device.drain(LONGEST_WAIT);
            }
        });
    }
}

fn register() {
    unsafe extern "C" {
        safe fn atexit(handler: extern "C" fn()) -> std::ffi::c_int;
    }
    atexit(on_exit);
}

/// A driver adds exit handlers as it compiles, and the latest run first. The destructors of the exiting thread come
/// before them all, so a handler that is added there is the first to run. A thread that merely ends waits for nothing.
struct RegisterAgain;

impl Drop for RegisterAgain {
    fn drop(&mut self) {
        register();
    }
}

/// Called by the threads that are likely to call `exit`: those that make a device or present.
pub fn watch_this_thread() {
    thread_local!(static WATCH: RegisterAgain = const { RegisterAgain });
    if cfg!(unix) {
        let _ = WATCH.try_with(|_| {});
    }
}

/// Called for each new device.
pub fn watch_this_process() {
    static ONCE: Once = Once::new();
    // A host may unload us with a device alive, and our threads and exit handler would then have no code.
    crate::loaded::pin(on_exit as *const _);
    PROCESS.store(std::process::id(), Ordering::Relaxed);
    if cfg!(unix) {
        ONCE.call_once(register);
    }
    watch_this_thread();
}
