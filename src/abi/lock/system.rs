//! What the biased lock needs of the system: a cheap thread id, and a memory barrier on every core.

use std::sync::atomic::{AtomicBool, Ordering};

/// Not zero, and no two live threads have the same.
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
#[inline(always)]
pub fn this_thread() -> usize {
    let block;
    // SAFETY: the ELF ABI has a thread's control block begin with its own address. A call would spill every argument.
    unsafe { std::arch::asm!("mov {}, fs:0", out(reg) block, options(nostack, preserves_flags, pure, nomem)) };
    block
}

#[cfg(all(unix, not(all(target_os = "linux", target_arch = "x86_64"))))]
#[inline]
pub fn this_thread() -> usize {
    // SAFETY: it has no preconditions. In a shared library it is cheaper than a thread-local.
    unsafe { libc::pthread_self() as usize }
}

#[cfg(not(unix))]
#[inline]
pub fn this_thread() -> usize {
    thread_local!(static MARK: u8 = const { 0 });
    MARK.with(|mark| std::ptr::from_ref(mark).addr())
}

/// Windows always has the barrier. Linux has it once the process has registered, and until a sandbox denies it.
static HAS_BARRIER: AtomicBool = AtomicBool::new(cfg!(windows));

#[cfg(target_os = "linux")]
fn membarrier(command: libc::c_int) -> bool {
    // SAFETY: the call takes no pointer.
    unsafe { libc::syscall(libc::SYS_membarrier, command, 0, 0) == 0 }
}

/// Takes some milliseconds, so it runs beside the making of a device.
pub fn prepare_barrier() {
    #[cfg(target_os = "linux")]
    {
        static ONCE: std::sync::Once = std::sync::Once::new();
        ONCE.call_once(|| {
            HAS_BARRIER.store(membarrier(libc::MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED), Ordering::Relaxed);
        });
    }
}

pub fn has_barrier() -> bool {
    HAS_BARRIER.load(Ordering::Relaxed)
}

/// Returns once every thread's earlier stores are visible to this one, and this one's to them.
pub fn barrier_on_all_cores() {
    #[cfg(target_os = "linux")]
    if !membarrier(libc::MEMBARRIER_CMD_PRIVATE_EXPEDITED) {
        // No lock is biased after this. A timer interrupt empties a core's store buffer too, and one comes every 10 ms.
        HAS_BARRIER.store(false, Ordering::Relaxed);
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
    #[cfg(windows)]
    {
        #[link(name = "kernel32")]
        unsafe extern "system" {
            safe fn FlushProcessWriteBuffers();
        }
        FlushProcessWriteBuffers();
    }
}
