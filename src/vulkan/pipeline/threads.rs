//! The threads on which the driver compiles: as many as help for a draw that waits, and a few of low priority otherwise.

use std::sync::Mutex;
use std::thread::{self, Builder};

use crate::log::lock;
use crate::vulkan::core::spare_cores;

/// Each costs the driver's compiler some memory.
const MAX_THREADS: usize = if cfg!(target_pointer_width = "64") { 16 } else { 4 };

pub fn compiling_thread(name: &str) -> Builder {
    Builder::new().name(format!("fnavk {name}")).stack_size(16 << 20)
}

fn usable_cores() -> usize {
    thread::available_parallelism().map_or(1, usize::from).min(MAX_THREADS)
}

pub fn background_threads() -> usize {
    spare_cores().clamp(1, MAX_THREADS / 2)
}

/// Works through `items` in their order, on this thread and others.
pub fn side_by_side<T: Sync>(items: &[T], work: impl Fn(&T) + Sync) {
    let queue = Mutex::new(items.iter());
    let next = || lock(&queue).next();
    let work = || std::iter::from_fn(next).for_each(&work);
    thread::scope(|threads| {
        if items.len() > 1 {
            for _ in 1..items.len().min(usable_cores()) {
                // If a thread cannot be started, this one does its share.
                let _ = compiling_thread("compiler").spawn_scoped(threads, work);
            }
        }
        work();
    });
}

/// Not the lowest priority, since this thread takes the driver's locks and must end when the device does.
pub fn lower_priority() {
    #[cfg(target_os = "linux")]
    // SAFETY: it takes no pointer. On Linux it applies to the calling thread alone.
    unsafe {
        libc::nice(10);
    }
    #[cfg(target_vendor = "apple")]
    // SAFETY: it takes no pointer, and applies to the calling thread.
    unsafe {
        libc::pthread_set_qos_class_self_np(libc::qos_class_t::QOS_CLASS_UTILITY, 0);
    }
    #[cfg(windows)]
    // SAFETY: the handle stands for the calling thread, and need not be closed.
    unsafe {
        use windows_sys::Win32::System::Threading::*;
        SetThreadPriority(GetCurrentThread(), THREAD_PRIORITY_LOWEST);
    }
}
