//! The edge of every export. Our work runs inside `catch_unwind`; the host's hooks run after it, since they may throw.

use std::cell::{Cell, RefCell};
use std::ffi::CString;
use std::io::Write;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Mutex;

use super::FNA3D_LogFunc;
use crate::fault::{Fault, Kind, Result};
use crate::log::{self, Level, lock};

#[derive(Clone, Copy)]
struct Hooks {
    info: FNA3D_LogFunc,
    warn: FNA3D_LogFunc,
    error: FNA3D_LogFunc,
}

static HOOKS: Mutex<Hooks> = Mutex::new(Hooks { info: None, warn: None, error: None });

thread_local! {
    /// The text of this thread's last error. A hook that never returns leaves nothing else of ours to free.
    static ERROR: RefCell<CString> = RefCell::default();
    static DELIVERING: Cell<bool> = const { Cell::new(false) };
}

/// Sends messages to the host instead of standard error. A hook is called on a thread that is in the library, with no
/// lock held; it may call the library, and the error hook may unwind.
///
/// # Safety
/// Each hook is null, or stays callable until it is replaced.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn FNA3D_HookLogFunctions(info: FNA3D_LogFunc, warn: FNA3D_LogFunc, error: FNA3D_LogFunc) {
    *lock(&HOOKS) = Hooks { info, warn, error };
}

/// A call of an export: its name alone, or `tracing::traced!`.
pub trait Export<T>: Sized {
    fn name(&self) -> &'static str;

    /// The call has taken effect.
    fn accepted(self, _result: &T) {}
}

impl<T> Export<T> for &'static str {
    fn name(&self) -> &'static str {
        self
    }
}

/// Runs the body of an export. If it fails, the host is told why and gets the default value.
#[inline(always)]
pub fn guard<T: Default>(export: impl Export<T>, work: impl FnOnce() -> Result<T>) -> T {
    let name = export.name();
    let work = || {
        let outcome = work();
        if !outcome.as_ref().is_err_and(|fault| fault.kind() != Kind::Amended) {
            export.accepted(outcome.as_ref().unwrap_or(&T::default()));
        }
        outcome
    };
    match catch_unwind(AssertUnwindSafe(work)) {
        Ok(Ok(value)) => {
            if log::is_pending() {
                deliver();
            }
            return value;
        }
        Ok(Err(fault)) => report(name, fault),
        Err(panic) => report(name, bug(panic)),
    }
    T::default()
}

#[cold]
fn bug(panic: Box<dyn std::any::Any + Send>) -> Fault {
    let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
    Fault::refused(format!("skipped after a bug in fnavk: {}", text.unwrap_or("unknown")))
}

#[cold]
#[inline(never)]
fn report(name: &str, fault: Fault) {
    if fault.kind() != Kind::Fatal {
        log::warn!("{name}: {}", fault.into_reason().unwrap_or_default());
        return deliver();
    }
    deliver();
    // The reason is taken last: a warning hook may throw, and a thread that is ending has nowhere to keep the text.
    let keep = |error: &RefCell<CString>| {
        error.replace(c_text(format!("{name}: {}", fault.into_reason()?)));
        Some(error.borrow().as_ptr())
    };
    if let Ok(Some(text)) = ERROR.try_with(keep) {
        super::tracing::flush();
        let hook = lock(&HOOKS).error;
        // SAFETY: the text lives in `ERROR` until this thread's next error.
        unsafe { say(hook, text) };
    }
}

#[cold]
#[inline(never)]
fn deliver() {
    struct Done;
    impl Drop for Done {
        fn drop(&mut self) {
            DELIVERING.set(false);
        }
    }

    // What a hook's own calls queue is left to the outer loop, so a hook that makes bad calls cannot recurse.
    if DELIVERING.replace(true) {
        return;
    }
    let _done = Done;
    while let Some((level, message)) = log::pop() {
        let hooks = *lock(&HOOKS);
        let text = c_text(message);
        // SAFETY: `text` outlives the call.
        unsafe { say(if level == Level::Info { hooks.info } else { hooks.warn }, text.as_ptr()) };
    }
}

/// # Safety
/// `text` is a C string.
unsafe fn say(hook: FNA3D_LogFunc, text: *const std::ffi::c_char) {
    match hook {
        // SAFETY: the host vouched for the hook when it set it.
        Some(hook) => unsafe { hook(text) },
        None => {
            // SAFETY: the caller's promise.
            let text = unsafe { std::ffi::CStr::from_ptr(text) };
            let _ = writeln!(std::io::stderr(), "fnavk: {}", text.to_string_lossy());
        }
    }
}

fn c_text(message: String) -> CString {
    CString::new(message.replace('\0', " ")).unwrap_or_default()
}
