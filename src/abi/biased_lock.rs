//! The device's lock. The thread that presents takes it with plain loads and stores; any other thread pays instead.
//!
//! An atomic instruction waits for every store before it, and a draw's stores go to memory that the worker or the GPU
//! read last. With an ordinary mutex, those waits were most of what a draw cost.
//!
//! The favoured thread sets `busy`, then checks `biased`. Another thread takes the mutex, clears `biased`, has the
//! kernel run a memory barrier on every core, then waits for `busy` to clear. One of the two must see the other's store.
//! From then on everyone uses the mutex, until the next present restores the bias: at most one such barrier a frame.

use std::cell::UnsafeCell;
use std::mem::ManuallyDrop;
use std::ops::{Deref, DerefMut};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering, compiler_fence};
use std::sync::{Mutex, MutexGuard};

use crate::log::lock;

#[repr(align(64))]
pub struct BiasedLock<T> {
    /// Set once, so that only one thread ever writes `busy`.
    favored: AtomicUsize,
    biased: AtomicBool,
    busy: AtomicBool,
    value: UnsafeCell<T>,
    mutex: Mutex<()>,
}

// SAFETY: only one thread at a time has a guard; see the module.
unsafe impl<T: Send> Sync for BiasedLock<T> {}

pub struct Guard<'a, T> {
    lock: &'a BiasedLock<T>,
    /// `None` when it is held by the bias. Dropped by hand, which keeps the guard's drop small enough to inline.
    mutex: Option<ManuallyDrop<MutexGuard<'a, ()>>>,
}

/// Not zero, and no two live threads have the same.
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
#[inline(always)]
fn this_thread() -> usize {
    let block;
    // SAFETY: the ELF ABI has a thread's control block begin with its own address. A call would spill every argument.
    unsafe { std::arch::asm!("mov {}, fs:0", out(reg) block, options(nostack, preserves_flags, pure, nomem)) };
    block
}

#[cfg(all(unix, not(all(target_os = "linux", target_arch = "x86_64"))))]
#[inline]
fn this_thread() -> usize {
    // SAFETY: it has no preconditions. In a shared library it is cheaper than a thread-local.
    unsafe { libc::pthread_self() as usize }
}

#[cfg(not(unix))]
#[inline]
fn this_thread() -> usize {
    thread_local!(static MARK: u8 = const { 0 });
    MARK.with(|mark| std::ptr::from_ref(mark).addr())
}

impl<T> BiasedLock<T> {
    pub const fn new(value: T) -> Self {
        Self {
            favored: AtomicUsize::new(0),
            biased: AtomicBool::new(false),
            busy: AtomicBool::new(false),
            value: UnsafeCell::new(value),
            mutex: Mutex::new(()),
        }
    }

    /// As with a mutex, a thread that holds it must not lock it again.
    #[inline(always)]
    pub fn lock(&self) -> Guard<'_, T> {
        self.lock_by_bias().unwrap_or_else(|| Guard { lock: self, mutex: Some(ManuallyDrop::new(self.lock_mutex())) })
    }

    /// `None` where it would take the mutex.
    #[inline(always)]
    pub fn lock_by_bias(&self) -> Option<Guard<'_, T>> {
        if self.favored.load(Ordering::Relaxed) == this_thread() {
            self.busy.store(true, Ordering::Relaxed);
            compiler_fence(Ordering::SeqCst);
            if self.biased.load(Ordering::Acquire) {
                return Some(Guard { lock: self, mutex: None });
            }
            self.busy.store(false, Ordering::Release);
        }
        None
    }

    #[cold]
    #[inline(never)]
    fn lock_mutex(&self) -> MutexGuard<'_, ()> {
        let guard = lock(&self.mutex);
        if self.biased.load(Ordering::Relaxed) {
            self.biased.store(false, Ordering::SeqCst);
            all_cores::barrier();
            // The favoured thread is inside one call at most, and never waits there.
            while self.busy.load(Ordering::Acquire) {
                std::thread::yield_now();
            }
        }
        guard
    }

    /// Whether some thread is inside it just now.
    pub fn is_taken(&self) -> bool {
        self.busy.load(Ordering::Relaxed) || matches!(self.mutex.try_lock(), Err(std::sync::TryLockError::WouldBlock))
    }

    /// Biases it towards the calling thread, unless another has been favoured or the system has no barrier for it.
    pub fn favor_this_thread(&self) {
        if self.biased.load(Ordering::Relaxed) || !all_cores::is_ready() {
            return;
        }
        let _guard = lock(&self.mutex);
        if [0, this_thread()].contains(&self.favored.load(Ordering::Relaxed)) {
            self.favored.store(this_thread(), Ordering::Relaxed);
            self.biased.store(true, Ordering::Release);
        }
    }
}

impl<T> Deref for Guard<'_, T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        // SAFETY: a guard is the only access.
        unsafe { &*self.lock.value.get() }
    }
}

impl<T> DerefMut for Guard<'_, T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut T {
        // SAFETY: a guard is the only access.
        unsafe { &mut *self.lock.value.get() }
    }
}

impl<T> Drop for Guard<'_, T> {
    #[inline(always)]
    fn drop(&mut self) {
        #[cold]
        #[inline(never)]
        fn unlock(mutex: Option<ManuallyDrop<MutexGuard<'_, ()>>>) {
            drop(mutex.map(ManuallyDrop::into_inner));
        }

        // Taking a `None` would load the bytes that it leaves unwritten, and wait for whatever last stored there.
        match self.mutex {
            None => self.lock.busy.store(false, Ordering::Release),
            Some(_) => unlock(self.mutex.take()),
        }
    }
}

#[cfg(target_os = "linux")]
pub mod all_cores {
    use std::sync::OnceLock;

    static REGISTERED: OnceLock<bool> = OnceLock::new();

    fn membarrier(command: libc::c_int) -> bool {
        // SAFETY: the call takes no pointer.
        unsafe { libc::syscall(libc::SYS_membarrier, command, 0, 0) == 0 }
    }

    /// Takes some milliseconds, so it runs beside the making of a device.
    pub fn prepare() {
        REGISTERED.get_or_init(|| membarrier(libc::MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED));
    }

    pub fn is_ready() -> bool {
        REGISTERED.get() == Some(&true)
    }

    pub fn barrier() {
        // Once registered, it fails only while the kernel is short of memory.
        while !membarrier(libc::MEMBARRIER_CMD_PRIVATE_EXPEDITED) {
            std::thread::yield_now();
        }
    }
}

#[cfg(not(target_os = "linux"))]
pub mod all_cores {
    pub fn prepare() {}

    pub fn is_ready() -> bool {
        cfg!(windows)
    }

    pub fn barrier() {
        #[cfg(windows)]
        {
            #[link(name = "kernel32")]
            unsafe extern "system" {
                safe fn FlushProcessWriteBuffers();
            }
            FlushProcessWriteBuffers();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_update_is_lost_while_the_bias_comes_and_goes() {
        const ROUNDS: u64 = 2000;
        all_cores::prepare();
        let (counter, others_done) = (BiasedLock::new(0u64), AtomicUsize::new(0));
        let add_one = || {
            let mut guard = counter.lock();
            let seen = *guard;
            (0..20).for_each(|_| std::hint::spin_loop());
            *guard = std::hint::black_box(seen) + 1;
            guard.mutex.is_none()
        };
        let (mut mine, mut by_bias) = (0, 0);
        std::thread::scope(|scope| {
            for _ in 0..2 {
                scope.spawn(|| {
                    for _ in 0..ROUNDS {
                        assert!(!add_one());
                        std::thread::sleep(std::time::Duration::from_micros(20));
                    }
                    others_done.fetch_add(1, Ordering::Relaxed);
                });
            }
            while others_done.load(Ordering::Relaxed) < 2 {
                counter.favor_this_thread();
                (mine, by_bias) = (mine + 1, by_bias + u64::from(add_one()));
            }
        });
        assert_eq!(*counter.lock(), mine + 2 * ROUNDS);
        assert_eq!(by_bias > 0, all_cores::is_ready());
    }
}
