//! A hidden window of our own, with which Vulkan is tried before the host has made its window.
//!
//! It leaves no event behind: FNA takes every window event for one of the game's window.

use std::ffi::{c_char, c_int, c_void};
use std::ops::Range;

use super::{EventFilter, Sdl, VULKAN_WINDOW_FLAG, Version, Window, owned};

const HIDDEN: u32 = 0x8;
const SIDE: c_int = 64;

type CreateTwo = unsafe extern "C" fn(*const c_char, c_int, c_int, c_int, c_int, u32) -> Window;
type CreateThree = unsafe extern "C" fn(*const c_char, c_int, c_int, u64) -> Window;

pub struct TrialWindow {
    pub handle: Window,
    events: Events,
    destroy: unsafe extern "C" fn(Window),
    filter_events: unsafe extern "C" fn(EventFilter, *mut c_void),
}

/// How to tell one window's events.
struct Events {
    types: Range<u32>,
    /// Which 32-bit word of the event holds the window's id.
    id_word: usize,
    id: u32,
}

impl TrialWindow {
    /// Call this on the thread that may make windows.
    pub fn new(sdl: &Sdl) -> Result<Self, String> {
        let (title, flags) = (c"fnavk".as_ptr(), VULKAN_WINDOW_FLAG | HIDDEN);
        let missing = |error: libloading::Error| error.to_string();
        // SAFETY: these are the signatures in each version of SDL, whose video is initialised.
        unsafe {
            let destroy = *sdl.library.get(b"SDL_DestroyWindow").map_err(missing)?;
            let filter_events = *sdl.library.get(b"SDL_FilterEvents").map_err(missing)?;
            let (handle, types, id_word) = match sdl.version {
                Version::Two { .. } => {
                    let create = sdl.library.get::<CreateTwo>(b"SDL_CreateWindow").map_err(missing)?;
                    (create(title, 0, 0, SIDE, SIDE, flags), 0x200..0x201, 2)
                }
                Version::Three { .. } => {
                    let create = sdl.library.get::<CreateThree>(b"SDL_CreateWindow").map_err(missing)?;
                    (create(title, SIDE, SIDE, flags.into()), 0x200..0x300, 4)
                }
            };
            if handle.is_null() {
                let why = owned((sdl.get_error)()).unwrap_or_default();
                return Err(format!("SDL cannot make a Vulkan window: {why}"));
            }
            let events = Events { types, id_word, id: (sdl.window_id)(handle) };
            Ok(Self { handle, events, destroy, filter_events })
        }
    }
}

impl Drop for TrialWindow {
    fn drop(&mut self) {
        // SAFETY: the window is ours, its surface has been destroyed, and SDL calls the filter only before it returns.
        unsafe {
            (self.destroy)(self.handle);
            (self.filter_events)(is_kept, (&raw mut self.events).cast());
        }
    }
}

unsafe extern "C" fn is_kept(events: *mut c_void, event: *const u32) -> c_int {
    // SAFETY: the data is the one that `drop` gave, and every event has more than five words.
    let is_ours = unsafe {
        let Events { types, id_word, id } = &*events.cast::<Events>();
        types.contains(&event.read()) && event.add(*id_word).read() == *id
    };
    c_int::from(!is_ours)
}
