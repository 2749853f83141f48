//! Keeps a waiting thread's windows answering.
//!
//! On Windows, any swapchain function may send the window a message and wait for the answer. On macOS, MoltenVK 1.2.7
//! and 1.2.8 wait for the main thread while they make a swapchain. Those functions run on the worker, so whenever the
//! host's thread waits for the worker, it waits through [`wait_answering`].
//!
//! The host's window procedure then runs inside our call and may call the library again, so no lock may be held.

use std::thread::JoinHandle;
use std::time::Duration;

pub use system::answer;

const DRIVERS_CALL_BACK: bool = cfg!(any(windows, target_os = "macos"));
/// How long a driver may have to wait for its answer.
const POLL_INTERVAL: Duration = Duration::from_millis(1);
/// The limit of a wait that cannot answer, because it holds a lock.
pub const LONGEST_UNANSWERED: Duration = if DRIVERS_CALL_BACK { Duration::from_millis(250) } else { Duration::MAX };

/// Calls `wait` until it returns true. It must return false when it has waited for as long as it is given.
pub fn wait_answering(mut wait: impl FnMut(Duration) -> bool) {
    while !wait(if DRIVERS_CALL_BACK { POLL_INTERVAL } else { Duration::MAX }) {
        answer();
    }
}

/// Joins a thread that may be in a swapchain function.
pub fn join_answering(thread: JoinHandle<()>) {
    while DRIVERS_CALL_BACK && !thread.is_finished() {
        answer();
        std::thread::sleep(POLL_INTERVAL);
    }
    let _ = thread.join();
}

#[cfg(windows)]
mod system {
    use std::ptr::null_mut;

    use windows_sys::Win32::Foundation::{HWND, LPARAM, LRESULT, WPARAM};
    use windows_sys::Win32::System::Threading::GetCurrentThreadId;
    use windows_sys::Win32::UI::Shell::{DefSubclassProc, RemoveWindowSubclass, SetWindowSubclass};
    use windows_sys::Win32::UI::WindowsAndMessaging::*;
    use windows_sys::core::BOOL;

    /// Delivers the messages that other threads are waiting on. Posted ones, such as input, stay in the queue.
    pub fn answer() {
        // SAFETY: these act on the calling thread's own queue and windows, and `message` is room for one message.
        unsafe {
            // The host may have called us while it handles the very message that holds the worker up.
            if InSendMessageEx(null_mut()) & (ISMEX_SEND | ISMEX_REPLIED) == ISMEX_SEND {
                ReplyMessage(0);
            }
            if GetQueueStatus(QS_SENDMESSAGE) >> 16 == 0 {
                return;
            }
            let mut message = MSG::default();
            // The address tells the subclasses of nested waits apart.
            let id = (&raw const message).addr() as LPARAM;
            EnumThreadWindows(GetCurrentThreadId(), Some(add_subclass), id);
            PeekMessageW(&mut message, null_mut(), 0, 0, PM_NOREMOVE | PM_QS_SENDMESSAGE);
            EnumThreadWindows(GetCurrentThreadId(), Some(remove_subclass), id);
        }
    }

    unsafe extern "system" fn add_subclass(window: HWND, id: LPARAM) -> BOOL {
        // SAFETY: the window is this thread's, and the subclass is removed before `answer` returns.
        unsafe { SetWindowSubclass(window, Some(defer_painting), id as usize, 0) };
        1
    }

    unsafe extern "system" fn remove_subclass(window: HWND, id: LPARAM) -> BOOL {
        // SAFETY: the window is this thread's. One without the subclass is left alone.
        unsafe { RemoveWindowSubclass(window, Some(defer_painting), id as usize) };
        1
    }

    /// FNA answers `WM_PAINT` by drawing a frame, which would land in the middle of the one that is waiting. The window
    /// stays invalid, so the host's own message loop gets the message later.
    unsafe extern "system" fn defer_painting(
        window: HWND,
        id: u32,
        w: WPARAM,
        l: LPARAM,
        _: usize,
        _: usize,
    ) -> LRESULT {
        // SAFETY: this passes the system's own arguments on, from inside a subclass procedure.
        if id == WM_PAINT { 0 } else { unsafe { DefSubclassProc(window, id, w, l) } }
    }
}

#[cfg(target_os = "macos")]
mod system {
    use std::ffi::c_void;

    type RunLoop = unsafe extern "C" fn(mode: *const c_void, seconds: f64, only_one: u8) -> i32;

    /// The main thread's run loop drains the main dispatch queue. Input is left for the host.
    pub fn answer() {
        // SAFETY: it takes no arguments.
        if unsafe { libc::pthread_main_np() } == 0 {
            return;
        }
        // A process with a window has loaded it.
        let name = "/System/Library/Frameworks/CoreFoundation.framework/CoreFoundation";
        let Some(library) = crate::loaded::find(name) else { return };
        // SAFETY: these are the two symbols' types in `CFRunLoop.h`.
        unsafe {
            if let Ok(run) = library.get::<RunLoop>(b"CFRunLoopRunInMode")
                && let Ok(mode) = library.get::<*const *const c_void>(b"kCFRunLoopDefaultMode")
            {
                run(**mode, 0.0, 1);
            }
        }
    }
}

#[cfg(not(any(windows, target_os = "macos")))]
mod system {
    pub fn answer() {}
}
