//! The device's lock. The thread that presents takes it with plain loads and stores; any other thread pays instead.
//!
//! An atomic instruction waits for every store before it, and a draw's stores go to memory that the worker or the GPU
//! read last. With an ordinary mutex, those waits were most of what a draw cost.
//!
//! The owner of the bias sets its `is_inside` flag, then checks that it is still the owner. Another thread takes the
//! mutex, revokes the bias, has the kernel run a memory barrier on every core, then waits for that flag to clear. One
//! of the two must see the other's store. From then on everyone uses the mutex, until a present gives the bias to its
//! thread. So there is at most one such barrier for each present.

mod system;
#[cfg(test)]
mod tests;

use std::cell::UnsafeCell;
use std::mem::ManuallyDrop;
use std::ops::{Deref, DerefMut};
use std::ptr;
use std::sync::atomic::{AtomicBool, AtomicPtr, Ordering, compiler_fence};
use std::sync::{Mutex, MutexGuard, TryLockError};

pub use system::prepare_barrier;
use system::{barrier_on_all_cores, has_barrier, this_thread};

use crate::log::lock;

/// Each thread has a flag of its own, since one that has just lost the bias may still set and clear it.
#[repr(align(64))]
struct Owner {
    thread: usize,
    is_inside: AtomicBool,
}

static NOBODY: Owner = Owner { thread: 0, is_inside: AtomicBool::new(false) };

/// Every thread that has had the bias. They are never freed, as a thread may be about to read a former owner.
type Owners = Vec<&'static Owner>;

#[repr(align(64))]
pub struct BiasedLock<T> {
    /// Changed only under the mutex, and [`NOBODY`] while a guard holds the mutex.
    owner: AtomicPtr<Owner>,
    value: UnsafeCell<T>,
    mutex: Mutex<Owners>,
}

// SAFETY: the value is reached only through a guard, and the protocol above lets only one guard exist at a time.
unsafe impl<T: Send> Sync for BiasedLock<T> {}

pub struct Guard<'a, T> {
    lock: &'a BiasedLock<T>,
    hold: Hold<'a>,
}

enum Hold<'a> {
    Bias(&'static Owner),
    /// Dropped by hand, which keeps the guard's drop small enough to inline.
    Mutex(ManuallyDrop<MutexGuard<'a, Owners>>),
}

impl<T> BiasedLock<T> {
    pub const fn new(value: T) -> Self {
        let owner = AtomicPtr::new((&raw const NOBODY).cast_mut());
        Self { owner, value: UnsafeCell::new(value), mutex: Mutex::new(Vec::new()) }
    }

    #[inline(always)]
    fn owner(&self) -> &'static Owner {
        // SAFETY: the pointer always comes from a `&'static Owner`.
        unsafe { &*self.owner.load(Ordering::Acquire) }
    }

    fn set_owner(&self, owner: &'static Owner) {
        self.owner.store(ptr::from_ref(owner).cast_mut(), Ordering::SeqCst);
    }

    /// As with a mutex, a thread that locks it twice panics or deadlocks.
    #[inline(always)]
    pub fn lock(&self) -> Guard<'_, T> {
        let by_mutex = || Guard { lock: self, hold: Hold::Mutex(ManuallyDrop::new(self.lock_mutex())) };
        self.lock_by_bias().unwrap_or_else(by_mutex)
    }

    /// Returns `None` where [`Self::lock`] would take the mutex.
    #[inline(always)]
    pub fn lock_by_bias(&self) -> Option<Guard<'_, T>> {
        let owner = self.owner();
        if owner.thread == this_thread() && !owner.is_inside.load(Ordering::Relaxed) {
            owner.is_inside.store(true, Ordering::Relaxed);
            compiler_fence(Ordering::SeqCst);
            if ptr::eq(self.owner(), owner) {
                return Some(Guard { lock: self, hold: Hold::Bias(owner) });
            }
            owner.is_inside.store(false, Ordering::Release);
        }
        None
    }

    #[cold]
    #[inline(never)]
    fn lock_mutex(&self) -> MutexGuard<'_, Owners> {
        let (guard, owner) = (lock(&self.mutex), self.owner());
        if !ptr::eq(owner, &NOBODY) {
            let is_held_here = owner.thread == this_thread() && owner.is_inside.load(Ordering::Relaxed);
            assert!(!is_held_here, "a thread locked the device twice");
            self.set_owner(&NOBODY);
            barrier_on_all_cores();
            // The owner is inside one call at most, and never waits for the mutex there.
            while owner.is_inside.load(Ordering::Acquire) {
                std::thread::yield_now();
            }
        }
        guard
    }

    /// Whether some thread holds it just now.
    pub fn is_locked(&self) -> bool {
        self.owner().is_inside.load(Ordering::Relaxed) || matches!(self.mutex.try_lock(), Err(TryLockError::WouldBlock))
    }

    /// Gives the bias to the calling thread, unless the system has no barrier with which to take it back.
    pub fn bias_to_this_thread(&self) {
        let thread = this_thread();
        if self.owner().thread == thread || !has_barrier() {
            return;
        }
        let mut owners = self.lock_mutex();
        let known = owners.iter().position(|owner| owner.thread == thread).unwrap_or_else(|| {
            owners.push(Box::leak(Box::new(Owner { thread, is_inside: AtomicBool::new(false) })));
            owners.len() - 1
        });
        self.set_owner(owners[known]);
    }
}

impl<T> Deref for Guard<'_, T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        // SAFETY: only one guard exists at a time, and this borrows it.
        unsafe { &*self.lock.value.get() }
    }
}

impl<T> DerefMut for Guard<'_, T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut T {
        // SAFETY: only one guard exists at a time, and this borrows it.
        unsafe { &mut *self.lock.value.get() }
    }
}

impl<T> Drop for Guard<'_, T> {
    #[inline(always)]
    fn drop(&mut self) {
        #[cold]
        #[inline(never)]
        fn unlock(mutex: MutexGuard<'_, Owners>) {
            drop(mutex);
        }

        match &mut self.hold {
            Hold::Bias(owner) => owner.is_inside.store(false, Ordering::Release),
            // SAFETY: the guard is being dropped, so the mutex's guard is not used again.
            Hold::Mutex(mutex) => unlock(unsafe { ManuallyDrop::take(mutex) }),
        }
    }
}
