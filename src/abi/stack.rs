//! Tells whether a call is still on the stack.
//!
//! Mono's exceptions, Windows' on x86, and `longjmp` leave a function without running any of our code, so a flag would
//! stay set. Only return addresses are compared, since no more is known of a frame on Windows and macOS.

use std::hint::black_box;

const MOST_FRAMES: usize = 256;

/// Runs `work` in a frame that [`is_inside_marked`] can find.
#[inline(never)]
pub fn marked(work: fn() -> bool) -> bool {
    // The call must be neither inlined nor a tail call.
    black_box(black_box(work)())
}

/// Where the stack cannot be walked, this says no.
pub fn is_inside_marked() -> bool {
    // Two marks of our own make theirs the first return address that repeats.
    marked(|| {
        marked(|| {
            let stack = return_addresses();
            let mut counts = stack.iter().map(|address| stack.iter().filter(|&other| other == address).count());
            counts.find(|&count| count > 1).is_some_and(|count| count > 2)
        })
    })
}

#[cfg(not(windows))]
fn return_addresses() -> Vec<*mut std::ffi::c_void> {
    let mut stack = Vec::new();
    backtrace::trace(|frame| {
        stack.push(frame.ip());
        stack.len() < MOST_FRAMES
    });
    stack
}

/// The `backtrace` crate would load dbghelp.dll into a 32-bit game.
#[cfg(windows)]
fn return_addresses() -> Vec<*mut std::ffi::c_void> {
    use windows_sys::Win32::System::Diagnostics::Debug::RtlCaptureStackBackTrace;

    let mut stack = vec![std::ptr::null_mut(); MOST_FRAMES];
    // SAFETY: the array has room for this many addresses, and the hash is optional.
    let count = unsafe { RtlCaptureStackBackTrace(0, MOST_FRAMES as u32, stack.as_mut_ptr(), std::ptr::null_mut()) };
    stack.truncate(count.into());
    stack
}
