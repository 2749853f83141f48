//! What a game does to its process: forks, threads that end, sandboxes, and devices that are never destroyed.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::thread;
use std::time::Duration;

use crate::harness::*;

/// Leaves a frame on a GPU that is held, so that any wait for it would last.
fn with_a_frame_stuck(gpu: &Gpu, layer: &Layer) {
    layer.hold();
    gpu.fill(WHOLE, GREEN);
    gpu.swap();
    while layer.held_submissions() == 0 {
        thread::sleep(Duration::from_millis(1));
    }
}

#[test]
fn a_forked_child_that_exits_waits_for_no_device() {
    /// Ends the child before the driver's own handlers, which would wait for threads that it does not have.
    extern "C" fn end_child() {
        if IS_CHILD.load(Relaxed) {
            // SAFETY: it may be called at any time.
            unsafe { libc::_exit(0) };
        }
    }
    static IS_CHILD: AtomicBool = AtomicBool::new(false);
    on_layered_gpu(|gpu, layer| {
        with_a_frame_stuck(gpu, layer);
        let mut status = -1;
        // SAFETY: the child only exits, as after an `exec` that failed.
        unsafe {
            // The library adds its handler again as this thread exits, so that one still runs before this.
            libc::atexit(end_child);
            match libc::fork() {
                0 => {
                    IS_CHILD.store(true, Relaxed);
                    libc::alarm(4);
                    libc::exit(0)
                }
                child => libc::waitpid(child, &mut status, 0),
            };
        }
        layer.release();
        assert!(libc::WIFEXITED(status), "the child was still waiting when its alarm rang");
        gpu.backbuffer().assert_all(GREEN);
    });
}

#[test]
fn a_thread_that_made_a_device_ends_without_waiting_for_any() {
    isolated(|| {
        let layer = install_layer();
        let (made, gpu) = std::sync::mpsc::channel();
        let (end, ended) = std::sync::mpsc::channel::<()>();
        let maker = thread::spawn(move || {
            made.send(Gpu::new()).unwrap();
            let _ = ended.recv();
        });
        let gpu = gpu.recv().unwrap();
        with_a_frame_stuck(&gpu, &layer);
        drop(end);
        let (joined, has_joined) = std::sync::mpsc::channel();
        thread::spawn(move || joined.send(maker.join().is_ok()));
        // A wait for the device would last 5 s.
        let outcome = has_joined.recv_timeout(Duration::from_secs(4));
        layer.release();
        assert_eq!(outcome, Ok(true));
        gpu.backbuffer().assert_all(GREEN);
    });
}

/// Gives `membarrier` a seccomp action in this thread and those that it starts.
fn intercept_membarrier(action: u32) {
    use libc::{BPF_ABS, BPF_JEQ, BPF_JMP, BPF_K, BPF_LD, BPF_RET, BPF_W};
    let step = |code: u32, skip_if_false, k| libc::sock_filter { code: code as u16, jt: 0, jf: skip_if_false, k };
    let mut steps = [
        step(BPF_LD | BPF_W | BPF_ABS, 0, 0),
        step(BPF_JMP | BPF_JEQ | BPF_K, 1, libc::SYS_membarrier as u32),
        step(BPF_RET | BPF_K, 0, action),
        step(BPF_RET | BPF_K, 0, libc::SECCOMP_RET_ALLOW),
    ];
    let filter = libc::sock_fprog { len: steps.len() as u16, filter: steps.as_mut_ptr() };
    // SAFETY: the filter outlives the call, and only restricts this process.
    unsafe {
        assert_eq!(libc::prctl(libc::PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), 0);
        assert_eq!(libc::prctl(libc::PR_SET_SECCOMP, libc::SECCOMP_MODE_FILTER, &filter), 0);
    }
}

#[test]
fn loaders_go_on_when_a_sandbox_takes_the_barrier_away() {
    Process::new().time_limit(60).run(|| {
        let (gpu, mut tiles) = (&Gpu::new(), Tiles::new());
        gpu.swap();
        intercept_membarrier(libc::SECCOMP_RET_ERRNO | libc::EPERM as u32);
        for color in [RED, GREEN, BLUE] {
            let texture = thread::scope(|scope| scope.spawn(|| gpu.solid_texture(color)).join().unwrap());
            gpu.show(tiles.expect(color, "a loader's texture"), texture);
            gpu.swap();
        }
        tiles.check(&gpu.backbuffer());
    });
}

/// A thread runs a barrier when it finds the device's lock biased to another, so the barriers show who has the cheap lock.
#[test]
fn the_game_gets_the_cheap_lock_back_after_a_splash_thread_has_presented() {
    static BARRIERS: AtomicUsize = AtomicUsize::new(0);
    extern "C" fn count(_: libc::c_int) {
        BARRIERS.fetch_add(1, Relaxed);
    }
    isolated(|| {
        let gpu = &Gpu::new();
        thread::scope(|scope| scope.spawn(|| gpu.swap()).join().unwrap());
        gpu.swap();
        // SAFETY: the handler only adds to an atomic.
        unsafe { libc::signal(libc::SIGSYS, count as *const () as libc::sighandler_t) };
        intercept_membarrier(libc::SECCOMP_RET_TRAP);
        gpu.fill(WHOLE, GREEN);
        assert_eq!(BARRIERS.load(Relaxed), 0, "another thread has the bias");
        thread::scope(|scope| scope.spawn(|| gpu.solid_texture(RED)).join().unwrap());
        assert_eq!(BARRIERS.load(Relaxed), 1, "no thread has the bias");
    });
}

#[test]
fn any_number_of_devices_can_be_alive() {
    isolated(|| {
        let gpus = Vec::from_iter((0..70).map(|_| Gpu::try_create(parameters(1, 1), false).expect("a device")));
        gpus.iter().enumerate().for_each(|(number, gpu)| gpu.clear(numbered(number)));
        gpus.iter().enumerate().for_each(|(number, gpu)| gpu.backbuffer().assert_all(numbered(number)));
    });
}
