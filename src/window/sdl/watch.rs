//! Presents run on our own thread, so we must hear of a window's end before SDL frees it.

use std::ffi::{CString, c_int, c_void};
use std::panic::catch_unwind;
use std::ptr::null_mut;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};

use super::{Cleanup, Sdl, Version, Window};
use crate::window::WindowKey;

const SDL3_EVENT_HIDDEN: u32 = 0x203;
const SDL2_WINDOW_EVENT: u32 = 0x200;
const SDL2_WINDOW_HIDDEN: u8 = 2;

struct Listener {
    sdl: &'static Sdl,
    window: u32,
    closing: fn(WindowKey),
    is_listening: AtomicBool,
    /// The id of an SDL3 window's properties, while they last. Otherwise 0.
    properties: AtomicU32,
}

impl Listener {
    fn tell(&self) {
        let (closing, window) = (self.closing, WindowKey::Sdl(self.window));
        if self.is_listening.load(Ordering::Relaxed) {
            let _ = catch_unwind(|| closing(window));
        }
    }
}

/// SDL2 hides a window before it destroys it. SDL3 does not report that hiding, but always cleans up the window's
/// properties.
pub struct Watch {
    listener: Box<Listener>,
}

impl Watch {
    /// Fails if SDL3 runs out of memory. SDL2 does not say.
    ///
    /// # Safety
    /// The window is alive.
    pub(in crate::window) unsafe fn new(
        sdl: &'static Sdl,
        window: Window,
        closing: fn(WindowKey),
    ) -> Result<Self, String> {
        // SAFETY: the window is alive, and the listener lives until `drop` has taken it back from SDL.
        unsafe {
            let properties = if let Version::Three { properties, .. } = sdl.version { properties(window) } else { 0 };
            let (window, properties) = ((sdl.window_id)(window), properties.into());
            let listener = Listener { sdl, window, closing, is_listening: false.into(), properties };
            let watch = Self { listener: Box::new(listener) };
            match sdl.version {
                Version::Two { add_watch, .. } => add_watch(on_event, watch.data()),
                Version::Three { add_watch, .. } => {
                    // A property that cannot be set is cleaned up at once.
                    watch.set_property(watch.data(), Some(on_cleanup));
                    if watch.listener.properties.load(Ordering::Relaxed) == 0 || add_watch(on_event, watch.data()) == 0
                    {
                        return Err("SDL has no memory to watch the window".into());
                    }
                }
            }
            watch.listener.is_listening.store(true, Ordering::Relaxed);
            Ok(watch)
        }
    }

    fn data(&self) -> *mut c_void {
        (&raw const *self.listener).cast_mut().cast()
    }

    fn set_property(&self, value: *mut c_void, cleanup: Option<Cleanup>) {
        if let Version::Three { set_property, .. } = self.listener.sdl.version
            && let properties @ 1.. = self.listener.properties.load(Ordering::Relaxed)
        {
            let name = CString::new(format!("fnavk.watch.{:p}", self.data())).unwrap_or_default();
            // SAFETY: SDL has not cleaned these properties up.
            unsafe { set_property(properties, name.as_ptr(), value, cleanup, null_mut()) };
        }
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        self.listener.is_listening.store(false, Ordering::Relaxed);
        self.set_property(null_mut(), None);
        // SAFETY: SDL ignores a watch that it does not have, as after `SDL_Quit`.
        unsafe { (self.listener.sdl.remove_watch)(on_event, self.data()) };
    }
}

unsafe extern "C" fn on_cleanup(_: *mut c_void, listener: *mut c_void) {
    // SAFETY: the property's value is a live listener.
    let listener = unsafe { &*listener.cast::<Listener>() };
    listener.properties.store(0, Ordering::Relaxed);
    listener.tell();
}

unsafe extern "C" fn on_event(listener: *mut c_void, event: *const u32) -> c_int {
    // SAFETY: the watch's data is a live listener, and both versions' events are longer than six words.
    let (listener, words) = unsafe { (&*listener.cast::<Listener>(), |index: usize| event.add(index).read()) };
    let sdl2_hidden = |at: usize| (words(at + 1).to_ne_bytes()[0] == SDL2_WINDOW_HIDDEN).then(|| words(at));
    let hidden = match (&listener.sdl.version, words(0)) {
        (Version::Three { .. }, SDL3_EVENT_HIDDEN) => Some(words(4)),
        // sdl2-compat filters SDL3's event out, and sends SDL2's behind SDL3's longer header.
        (Version::Three { .. }, SDL2_WINDOW_EVENT) => sdl2_hidden(4),
        (Version::Two { .. }, SDL2_WINDOW_EVENT) => sdl2_hidden(2),
        _ => None,
    };
    if hidden == Some(listener.window) {
        listener.tell();
    }
    1
}
