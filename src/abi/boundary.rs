//! The edge of every export. Our work runs inside `catch_unwind`; the host's hooks run after it, since they may throw.

use std::cell::Cell;
use std::ffi::{CStr, c_char};
use std::io::Write;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Mutex;

use super::stack;
use crate::fallback;
use crate::fault::{Fault, Kind, Result};
use crate::ffi::FNA3D_LogFunc;
use crate::log::{self, Level, lock};

#[derive(Clone, Copy)]
struct Hooks {
    info: FNA3D_LogFunc,
    warn: FNA3D_LogFunc,
    error: FNA3D_LogFunc,
}

/// Longer messages are cut.
const LONGEST_MESSAGE: usize = 8191;

static HOOKS: Mutex<Hooks> = Mutex::new(Hooks { info: None, warn: None, error: None });

thread_local! {
    /// Set while this thread passes messages on. A hook that does not return leaves it set, so it is only a hint.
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
    // SAFETY: the caller vouches for the hooks.
    unsafe { fallback::set_hooks(callable_hooks()) };
}

/// The hooks for information, warnings and errors, with standard error in the place of each that is null.
pub fn callable_hooks() -> [fallback::Hook; 3] {
    unsafe extern "C-unwind" fn print(text: *const c_char) {
        // SAFETY: a hook is given a C string.
        say(None, unsafe { CStr::from_ptr(text) }.to_string_lossy().into());
    }

    let Hooks { info, warn, error } = *lock(&HOOKS);
    [info, warn, error].map(|hook| hook.unwrap_or(print))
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
        if !outcome.as_ref().is_err_and(|fault| fault.kind() != Kind::Partial) {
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
    match fault.kind() {
        Kind::Ignored => deliver(),
        Kind::Refused | Kind::Partial => {
            log::warn!("{name}: {}", fault.into_reason().unwrap_or_default());
            deliver();
        }
        Kind::Fatal => {
            deliver();
            // The reason is taken last, since a warning hook may throw.
            if let Some(message) = fault.into_reason().map(|reason| format!("{name}: {reason}")) {
                super::trace_file::flush();
                let hook = lock(&HOOKS).error;
                say(hook, message);
            }
        }
    }
}

#[cold]
#[inline(never)]
fn deliver() {
    // What a hook's own calls queue is left to the outer loop, so that a hook which makes bad calls is not re-entered.
    // Where the stack cannot be walked, the limit on repeated warnings bounds the recursion.
    if DELIVERING.replace(true) && stack::is_inside_marked() {
        return;
    }
    stack::marked(|| {
        while let Some((level, message)) = log::pop() {
            let hooks = *lock(&HOOKS);
            say(if level == Level::Info { hooks.info } else { hooks.warn }, message);
        }
        DELIVERING.replace(false)
    });
}

/// Each call has its own text, on the stack: a hook may call the library, and one that never returns leaks nothing.
fn say(hook: FNA3D_LogFunc, message: String) {
    let Some(hook) = hook else {
        let _ = writeln!(std::io::stderr(), "fnavk: {message}");
        return;
    };
    let mut text = [0; LONGEST_MESSAGE + 1];
    let length = (0..=LONGEST_MESSAGE.min(message.len())).rfind(|&end| message.is_char_boundary(end)).unwrap_or(0);
    for (to, from) in text[..length].iter_mut().zip(message.into_bytes()) {
        *to = if from == 0 { b' ' } else { from };
    }
    // SAFETY: the host vouched for the hook when it set it, and the text ends in a zero.
    unsafe { hook(text.as_ptr().cast()) };
}
