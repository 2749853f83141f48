//! Presents run on our own thread, so we must hear of a window's end before SDL frees it.

use std::ffi::{CString, c_int, c_void};
use std::panic::catch_unwind;
use std::ptr::null_mut;
use std::sync::atomic::{AtomicBool, Ordering};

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
}

impl Listener {
    fn tell(&self) {
        let (closing, window) = (self.closing, WindowKey::Sdl(self.window));
        if self.is_listening.load(Ordering::Relaxed) {
            let _ = catch_unwind(|| closing(window));
        }
    }
}

/// SDL2 hides a window before it destroys it. SDL3 sends no event while its video shuts down, but always cleans up the
/// window's properties.
pub struct Watch {
    listener: Box<Listener>,
    /// Only in SDL3.
    properties: u32,
}

impl Watch {
    /// # Safety
    /// The window is alive.
    pub(in crate::window) unsafe fn new(sdl: &'static Sdl, window: Window, closing: fn(WindowKey)) -> Self {
        // SAFETY: the caller's promise. The listener lives until `drop` has taken it back from SDL.
        unsafe {
            let listener = Listener { sdl, window: (sdl.window_id)(window), closing, is_listening: true.into() };
            let properties = if let Version::Three { properties, .. } = sdl.version { properties(window) } else { 0 };
            let watch = Self { listener: Box::new(listener), properties };
            (sdl.add_watch)(on_event, watch.data());
            watch.set_property(watch.data(), Some(on_cleanup));
            watch
        }
    }

    fn data(&self) -> *mut c_void {
        (&raw const *self.listener).cast_mut().cast()
    }

    fn set_property(&self, value: *mut c_void, cleanup: Option<Cleanup>) {
        if let Version::Three { set_property, .. } = self.listener.sdl.version {
            let name = CString::new(format!("fnavk.watch.{:p}", self.data())).unwrap_or_default();
            // SAFETY: SDL refuses the id of properties that are gone, and never gives it out again.
            unsafe { set_property(self.properties, name.as_ptr(), value, cleanup, null_mut()) };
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
    unsafe { &*listener.cast::<Listener>() }.tell();
}

unsafe extern "C" fn on_event(listener: *mut c_void, event: *const u32) -> c_int {
    // SAFETY: the watch's data is a live listener, and both versions' events are longer than five words.
    let (listener, words) = unsafe { (&*listener.cast::<Listener>(), |index: usize| event.add(index).read()) };
    let hidden = match (&listener.sdl.version, words(0)) {
        (Version::Three { .. }, SDL3_EVENT_HIDDEN) => Some(words(4)),
        (Version::Two { .. }, SDL2_WINDOW_EVENT) if words(3).to_ne_bytes()[0] == SDL2_WINDOW_HIDDEN => Some(words(2)),
        _ => None,
    };
    if hidden == Some(listener.window) {
        listener.tell();
    }
    1
}
