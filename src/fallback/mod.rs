//! Hands a game back to its own FNA3D where fnavk would stop it or slow it to a crawl.
//!
//! The choice is made in `FNA3D_PrepareWindowAttributes`, since the window's flags depend on it, and holds until the
//! process ends. Each export has `#[forward]`, which costs it one test of [`is_active`]. An export that the game's older
//! library lacks runs our own code, which refuses that library's device as it refuses any unknown handle.

mod original;
mod redirect;

use std::ffi::{CStr, CString, c_char, c_void};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, OnceLock};

use libloading::Library;

use crate::log::{self, lock};
use crate::options::Options;
use crate::vulkan::{Gpu, without_advice};
use crate::{loaded, window};

/// The values of `FNA3D_FORCE_DRIVER` that only the game's own library can honour.
const OTHER_DRIVERS: [&str; 2] = ["OpenGL", "D3D11"];

pub type Hook = unsafe extern "C-unwind" fn(*const c_char);
type SetHooks = unsafe extern "C-unwind" fn(info: Hook, warn: Hook, error: Hook);
type Prepare = unsafe extern "C-unwind" fn() -> u32;

static IS_ACTIVE: AtomicBool = AtomicBool::new(false);
static ACTIVE: OnceLock<Original> = OnceLock::new();
/// What the game's library has sent to the error hook while it started.
static START_ERROR: Mutex<Option<String>> = Mutex::new(None);

#[inline(always)]
pub fn is_active() -> bool {
    /// A call of this keeps the forwarding out of an export's usual path.
    #[cold]
    fn unlikely() {}

    let is_active = IS_ACTIVE.load(Ordering::Relaxed);
    if is_active {
        unlikely();
    }
    is_active
}

/// A function of the game's library, which is looked up at its first use.
pub struct Export<F> {
    name: &'static str,
    function: OnceLock<Option<F>>,
}

impl<F: Copy> Export<F> {
    /// Only `#[forward]` calls this, with an export's own name and type.
    pub const fn new(name: &'static str) -> Self {
        Self { name, function: OnceLock::new() }
    }

    #[inline(always)]
    pub fn is_known_missing(&self) -> bool {
        matches!(self.function.get(), Some(None))
    }

    /// Call this only while the fallback is active.
    pub fn find(&self) -> Option<F> {
        let library = ACTIVE.wait().library;
        // SAFETY: every FNA3D gives this name this type, and the library is never unloaded.
        *self.function.get_or_init(|| unsafe { library.get(self.name.as_bytes()) }.ok().map(|function| *function))
    }
}

/// The game's own library.
#[derive(Clone, Copy)]
pub struct Original {
    library: &'static Library,
    set_hooks: SetHooks,
    prepare: Prepare,
}

impl Original {
    /// The library, if the game should run on it. One log line says why.
    pub fn choose() -> Option<Self> {
        if !original::is_at_hand() {
            return None;
        }
        let reason = reason(Options::read(window::hint))?;
        match Self::load() {
            Ok(original) => {
                let path = loaded::path_of(original.prepare as *const c_void).unwrap_or_default();
                log::info!("fnavk falls back to the game's own library, {}, since {reason}", path.display());
                Some(original)
            }
            Err(why) => {
                log::warn!("{reason}, but fnavk cannot fall back to the game's own library: {why}");
                None
            }
        }
    }

    fn load() -> Result<Self, String> {
        let library = original::load()?;
        // SAFETY: every FNA3D gives these names these types.
        let functions =
            unsafe { (library.get(b"FNA3D_HookLogFunctions"), library.get(b"FNA3D_PrepareWindowAttributes")) };
        match functions {
            (Ok(set_hooks), Ok(prepare)) => Ok(Self { library, set_hooks: *set_hooks, prepare: *prepare }),
            (Err(error), _) | (_, Err(error)) => Err(error.to_string()),
        }
    }

    /// Has the library choose its driver, and gives the window's flags. From then on it gets every call.
    ///
    /// If it has no driver that works, the game stays on fnavk, which may yet run it. The hooks may throw.
    ///
    /// # Safety
    /// Each hook is callable with a C string.
    pub unsafe fn start(self, hooks: impl Fn() -> [Hook; 3]) -> Option<u32> {
        unsafe extern "C-unwind" fn keep_error(text: *const c_char) {
            // SAFETY: FNA3D passes a C string.
            *lock(&START_ERROR) = Some(unsafe { CStr::from_ptr(text) }.to_string_lossy().into());
        }

        let [info, warn, _] = hooks();
        // SAFETY: the caller vouches for the hooks, and the other function takes nothing.
        let flags = unsafe {
            (self.set_hooks)(info, warn, keep_error);
            (self.prepare)()
        };
        let error = lock(&START_ERROR).take();
        // Direct3D and SDL_GPU need no flags, so only an error tells that no driver was found.
        if let Some(error) = error.as_ref().filter(|_| flags == 0) {
            log::warn!("the game's own library cannot start, so the game stays on fnavk: {error}");
            return None;
        }
        ACTIVE.get_or_init(|| self);
        IS_ACTIVE.store(true, Ordering::Release);
        // SAFETY: the caller vouches for the hooks.
        unsafe { set_hooks(hooks()) };
        if let Some(text) = error.and_then(|error| CString::new(error).ok()) {
            let [_, _, error_hook] = hooks();
            // SAFETY: the caller vouches for the hook.
            unsafe { error_hook(text.as_ptr()) };
        }
        Some(flags)
    }
}

/// Gives the hooks to the game's library, if that is in use. It does not check them for null.
///
/// # Safety
/// Each hook is callable with a C string.
pub unsafe fn set_hooks([info, warn, error]: [Hook; 3]) {
    if let Some(original) = ACTIVE.get() {
        // SAFETY: the caller vouches for the hooks.
        unsafe { (original.set_hooks)(info, warn, error) };
    }
}

/// Why the game should not run on fnavk.
fn reason(options: Options) -> Option<String> {
    if options.device.is_some() {
        return None;
    }
    if let Some(driver) = &options.forced_driver
        && OTHER_DRIVERS.iter().any(|other| other.eq_ignore_ascii_case(driver))
    {
        return Some(format!("FNA3D_FORCE_DRIVER is {driver}"));
    }
    // A driver can list a GPU and then fail to start it, so the trial goes as far as `FNA3D_CreateDevice` will.
    let options = Options { hardware_only: true, pipeline_cache: None, ..options };
    let why =
        window::with_trial_window(|window| Gpu::new(&options, false, window, |_| {}).map(Gpu::end_trial)).err()?;
    Some(format!("no hardware Vulkan device can present: {}", without_advice(&why)))
}
