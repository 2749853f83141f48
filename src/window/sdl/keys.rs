//! Hears the player's debugging keys through an event watch. The game still gets every event.
//!
//! Keys are known by their place on the keyboard, and count only with exactly their modifiers.

use std::ffi::{CString, c_int, c_void};
use std::sync::atomic::{AtomicBool, Ordering};

use super::{Sdl, Version};
use crate::log;

const KEY_DOWN: u32 = 0x300;
/// Each with the bits of its left and its right key, which are the same in both versions.
const MODIFIERS: [(&str, u16); 4] = [("Shift", 0x3), ("Ctrl", 0xC0), ("Alt", 0x300), ("Super", 0xC00)];

#[derive(Clone, Copy, PartialEq, Eq)]
struct Chord {
    scancode: u32,
    modifiers: [bool; MODIFIERS.len()],
}

struct Listener {
    sdl: &'static Sdl,
    keys: [(Option<Chord>, AtomicBool); 3],
}

pub struct Keys(Box<Listener>);

impl Chord {
    /// Reads a name such as `Ctrl+Shift+F6`.
    fn parse(sdl: &Sdl, name: &str) -> Option<Self> {
        let (mut modifiers, mut rest) = ([false; MODIFIERS.len()], name.trim());
        while let Some((first, after)) = rest.split_once('+')
            && let Some(index) = MODIFIERS.iter().position(|(known, _)| known.eq_ignore_ascii_case(first.trim()))
        {
            (modifiers[index], rest) = (true, after.trim());
        }
        let key = CString::new(rest).ok()?;
        // SAFETY: SDL takes a C string, and looks it up in a table.
        let scancode = unsafe { (sdl.scancode_from_name)(key.as_ptr()) };
        (scancode != 0).then_some(Self { scancode, modifiers })
    }
}

impl Keys {
    /// `None` without SDL. A key that is named `none` is left out.
    pub fn watch(names: &[String; 3]) -> Option<Self> {
        let sdl = Sdl::attach()?;
        let key = |name: &String| {
            let chord = Chord::parse(sdl, name);
            if chord.is_none() && !name.eq_ignore_ascii_case("none") {
                log::warn!("{name:?} is not a key. Give a name that SDL knows, such as F9 or Ctrl+Alt+P, or none");
            }
            (chord, AtomicBool::new(false))
        };
        let keys = Self(Box::new(Listener { sdl, keys: names.each_ref().map(key) }));
        // SAFETY: the listener lives until `drop` has taken it back from SDL.
        unsafe {
            match sdl.version {
                Version::Two { add_watch, .. } => add_watch(on_event, keys.data()),
                Version::Three { add_watch, .. } => _ = add_watch(on_event, keys.data()),
            }
        }
        Some(keys)
    }

    /// Says which keys have been pressed since the last call, in the order of their names.
    pub fn take_presses(&self) -> [bool; 3] {
        self.0.keys.each_ref().map(|(_, is_pressed)| is_pressed.swap(false, Ordering::Relaxed))
    }

    fn data(&self) -> *mut c_void {
        (&raw const *self.0).cast_mut().cast()
    }
}

impl Drop for Keys {
    fn drop(&mut self) {
        // SAFETY: SDL ignores a watch that it does not have, as after `SDL_Quit`.
        unsafe { (self.0.sdl.remove_watch)(on_event, self.data()) };
    }
}

unsafe extern "C" fn on_event(listener: *mut c_void, event: *const u32) -> c_int {
    // SAFETY: the watch's data is a live listener, and both versions' events are longer than ten words.
    let (listener, word) = unsafe { (&*listener.cast::<Listener>(), |index: usize| event.add(index).read()) };
    if word(0) != KEY_DOWN {
        return 1;
    }
    // The modifiers are the first half of their word, and the repeat flag is the second byte of its own.
    let [scancode, held, repeat] = match listener.sdl.version {
        Version::Two { .. } => [4, 6, 3].map(word),
        Version::Three { .. } => [6, 8, 9].map(word),
    };
    let [low, high, ..] = held.to_ne_bytes();
    let chord = Chord { scancode, modifiers: MODIFIERS.map(|(_, bits)| u16::from_ne_bytes([low, high]) & bits != 0) };
    for (_, is_pressed) in listener.keys.iter().filter(|(key, _)| *key == Some(chord) && repeat.to_ne_bytes()[1] == 0) {
        is_pressed.store(true, Ordering::Relaxed);
    }
    1
}
