//! What a game or a driver can do to the library. `FNAVK_TEST_FULL=1` runs the long form of each test.

#![cfg(target_os = "linux")]

#[path = "../../fuzz/src/calls/mod.rs"]
mod calls;
#[path = "../gpu/harness/mod.rs"]
#[allow(unused_imports, reason = "each suite uses a part of the harness")]
mod harness;

mod failures;
mod lesser_devices;
mod limits;
mod memory;
mod process;
mod scene;
mod sequences;
mod soak;
mod threads;

fn is_full() -> bool {
    std::env::var_os("FNAVK_TEST_FULL").is_some()
}

/// Runs `test` in its own process, with the amount of work for the quick form or the full one.
fn scaled(quick: usize, full: usize, test: impl FnOnce(usize)) {
    let (amount, seconds) = if is_full() { (full, 3600) } else { (quick, 300) };
    harness::Process::new().time_limit(seconds).run(|| test(amount));
}

/// A figure of `/proc/self/status`. Sizes are in KiB.
fn process_status(name: &str) -> u64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let line = status.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(':')).unwrap();
    line.trim().trim_end_matches(" kB").parse().unwrap()
}
