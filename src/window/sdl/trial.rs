//! A hidden window of our own, with which Vulkan is tried before the host has made its window.

use std::ffi::{c_char, c_int};

use super::{Sdl, VULKAN_WINDOW_FLAG, Version, Window, owned};

const HIDDEN: u32 = 0x8;
const SIDE: c_int = 64;

type CreateTwo = unsafe extern "C" fn(*const c_char, c_int, c_int, c_int, c_int, u32) -> Window;
type CreateThree = unsafe extern "C" fn(*const c_char, c_int, c_int, u64) -> Window;

pub struct TrialWindow {
    pub handle: Window,
    destroy: unsafe extern "C" fn(Window),
}

impl TrialWindow {
    /// Call this on the thread that may make windows.
    pub fn new(sdl: &Sdl) -> Result<Self, String> {
        let (title, flags) = (c"fnavk".as_ptr(), VULKAN_WINDOW_FLAG | HIDDEN);
        // SAFETY: these are the signatures in each version of SDL, whose video is initialised.
        let create = || unsafe {
            let destroy = *sdl.library.get(b"SDL_DestroyWindow")?;
            let handle = match sdl.version {
                Version::Two { .. } => {
                    sdl.library.get::<CreateTwo>(b"SDL_CreateWindow")?(title, 0, 0, SIDE, SIDE, flags)
                }
                Version::Three { .. } => {
                    sdl.library.get::<CreateThree>(b"SDL_CreateWindow")?(title, SIDE, SIDE, flags.into())
                }
            };
            Ok::<_, libloading::Error>((handle, destroy))
        };
        let (handle, destroy) = create().map_err(|error| error.to_string())?;
        if handle.is_null() {
            // SAFETY: `SDL_GetError` returns a C string.
            let why = unsafe { owned((sdl.get_error)()) }.unwrap_or_default();
            return Err(format!("SDL cannot make a Vulkan window: {why}"));
        }
        Ok(Self { handle, destroy })
    }
}

impl Drop for TrialWindow {
    fn drop(&mut self) {
        // SAFETY: the window is ours, and its surface has been destroyed.
        unsafe { (self.destroy)(self.handle) };
    }
}
