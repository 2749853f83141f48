use std::hint::{black_box, spin_loop};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::thread;
use std::time::Duration;

use super::*;

fn biased_lock() -> BiasedLock<u64> {
    prepare_barrier();
    let lock = BiasedLock::new(0);
    lock.bias_to_this_thread();
    assert_eq!(lock.lock_by_bias().is_some(), has_barrier());
    lock
}

fn await_round(counter: &AtomicUsize, round: usize) {
    for spins in 0.. {
        if counter.load(Acquire) >= round {
            break;
        }
        if spins < 1000 {
            spin_loop();
        } else if cfg!(target_os = "linux") {
            // A pinned thread that yields on a busy core waits for a whole time slice.
            thread::sleep(Duration::from_micros(1));
        } else {
            thread::yield_now();
        }
    }
}

/// Keeps this thread on the nth of its cores, if it has that many. A busy scheduler would put two threads that take turns
/// on one core, where no store is ever seen late.
#[cfg(target_os = "linux")]
fn pin_to_core(nth: usize) {
    // SAFETY: a set of cores is plain bits, and each call is given its size.
    unsafe {
        let mut cores: libc::cpu_set_t = std::mem::zeroed();
        assert_eq!(libc::sched_getaffinity(0, size_of_val(&cores), &mut cores), 0);
        if let Some(core) = (0..libc::CPU_SETSIZE as usize).filter(|&core| libc::CPU_ISSET(core, &cores)).nth(nth) {
            libc::CPU_ZERO(&mut cores);
            libc::CPU_SET(core, &mut cores);
            assert_eq!(libc::sched_setaffinity(0, size_of_val(&cores), &cores), 0);
        }
    }
}

#[cfg(not(target_os = "linux"))]
fn pin_to_core(_: usize) {}

/// A litmus test for store buffering. The owner stores to pages that are in no cache just before it locks, so its flag
/// waits behind those stores while it is already inside. Only the barrier on all cores makes the other thread see it.
#[test]
fn a_thread_that_revokes_the_bias_sees_an_owner_whose_stores_are_buffered() {
    const ROUNDS: usize = 20_000;
    let (lock, [started, finished]) = (biased_lock(), [(); 2].map(|()| AtomicUsize::new(0)));
    let mut cold = vec![1u8; 128 << 20];
    // A pointer for each store is worked out beforehand, so that an unoptimised build makes them back to back.
    let (cold, mut random) = (cold.as_mut_ptr(), fastrand::Rng::with_seed(1));
    thread::scope(|scope| {
        scope.spawn(|| {
            pin_to_core(1);
            let mut random = fastrand::Rng::with_seed(2);
            for round in 1..=ROUNDS {
                await_round(&started, round);
                (0..random.u32(..40)).for_each(|_| spin_loop());
                *lock.lock() += 1;
                finished.store(round, Release);
            }
        });
        pin_to_core(0);
        for round in 1..=ROUNDS {
            lock.bias_to_this_thread();
            let [a, b, c, d, e, f, g, h] = [(); 8].map(|()| cold.wrapping_add(random.usize(..128 << 20)));
            started.store(round, Release);
            // SAFETY: each pointer lies within the vector, which only this thread uses.
            unsafe { (*a, *b, *c, *d, *e, *f, *g, *h) = (0, 0, 0, 0, 0, 0, 0, 0) };
            let mut guard = lock.lock();
            let seen = *guard;
            (0..30).for_each(|_| spin_loop());
            *guard = black_box(seen) + 1;
            drop(guard);
            await_round(&finished, round);
        }
    });
    assert_eq!(*lock.lock(), 2 * ROUNDS as u64);
}

#[test]
fn no_update_is_lost_while_threads_take_the_bias_from_each_other() {
    let (lock, by_bias) = (biased_lock(), AtomicUsize::new(0));
    let add_ones = || {
        for round in 0..3000 {
            if round % 10 == 0 {
                lock.bias_to_this_thread();
            }
            let mut guard = lock.lock();
            let seen = *guard;
            (0..20).for_each(|_| spin_loop());
            *guard = black_box(seen) + 1;
            by_bias.fetch_add(matches!(guard.hold, Hold::Bias(_)).into(), Relaxed);
        }
    };
    thread::scope(|scope| (0..3).for_each(|_| drop(scope.spawn(add_ones))));
    assert_eq!((*lock.lock(), by_bias.load(Relaxed) > 0), (9000, has_barrier()));
}

#[test]
fn the_bias_follows_the_last_thread_that_asked() {
    let lock = biased_lock();
    let takes_the_bias = || {
        lock.bias_to_this_thread();
        lock.lock_by_bias().is_some()
    };
    assert_eq!(thread::scope(|scope| scope.spawn(takes_the_bias).join().unwrap()), has_barrier());
    assert!(lock.lock_by_bias().is_none());
    assert_eq!(takes_the_bias(), has_barrier());
}

#[cfg(any(target_os = "linux", windows))]
#[test]
fn the_owner_gets_no_second_guard() {
    let lock = biased_lock();
    let _first = lock.lock_by_bias().expect("the system has a barrier");
    assert!(lock.lock_by_bias().is_none());
    assert!(catch_unwind(AssertUnwindSafe(|| drop(lock.lock()))).is_err());
    assert!(lock.is_locked());
}
