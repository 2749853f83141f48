//! The log hooks: what a library says is printed, and its errors are kept for the caller.

use std::ffi::{CStr, c_char};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{LazyLock, OnceLock};

use anyhow::{Result, bail};
use indicatif::MultiProgress;

use super::Api;

/// Progress bars are added to this, so that messages do not tear them.
pub static PROGRESS: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);
static VERBOSE: AtomicBool = AtomicBool::new(false);
static ERROR: OnceLock<String> = OnceLock::new();

pub fn hook(api: &Api, verbose: bool) {
    VERBOSE.store(verbose, Ordering::Relaxed);
    // SAFETY: the hooks live as long as the process.
    unsafe { (api.FNA3D_HookLogFunctions)(Some(on_info), Some(on_warning), Some(on_error)) };
}

/// Fails once the library has raised an error, which is where FNA would end the game.
#[inline]
pub fn check() -> Result<()> {
    match ERROR.get() {
        Some(error) => bail!("{error}"),
        None => Ok(()),
    }
}

unsafe fn text(message: *const c_char) -> String {
    // SAFETY: libraries give their hooks C strings.
    unsafe { CStr::from_ptr(message) }.to_string_lossy().into_owned()
}

unsafe extern "C-unwind" fn on_info(message: *const c_char) {
    if VERBOSE.load(Ordering::Relaxed) {
        // SAFETY: this is a hook's argument.
        PROGRESS.suspend(|| eprintln!("{}", unsafe { text(message) }));
    }
}

unsafe extern "C-unwind" fn on_warning(message: *const c_char) {
    // SAFETY: this is a hook's argument.
    PROGRESS.suspend(|| eprintln!("warning: {}", unsafe { text(message) }));
}

unsafe extern "C-unwind" fn on_error(message: *const c_char) {
    // SAFETY: this is a hook's argument.
    ERROR.get_or_init(|| unsafe { text(message) });
}
