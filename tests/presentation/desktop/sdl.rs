//! SDL2 or SDL3, loaded with local symbols as .NET and Mono load it.

use std::cell::Cell;
use std::ffi::{CStr, CString, c_char, c_int, c_void};

use libloading::Library;

use crate::harness::FNA3D_PrepareWindowAttributes;

pub const HIDDEN: u32 = 0x8;
pub const MINIMIZED: u32 = 0x40;
const RESIZABLE: u32 = 0x20;
const INIT_VIDEO: u32 = 0x20;

pub type Window = *mut c_void;

/// Calls a function of a library that was loaded at run time: `foreign!(library, abs(-1 => c_int) -> c_int)`.
macro_rules! foreign {
    ($library:expr, $name:ident($($argument:expr => $type:ty),*) $(-> $result:ty)?) => {{
        type Function = unsafe extern "C" fn($($type),*) $(-> $result)?;
        // SAFETY: each use gives the function's own signature, less an unused result, and live arguments.
        let result = unsafe { $library.get::<Function>(stringify!($name).as_bytes()).unwrap()($($argument),*) };
        result
    }};
}
pub(crate) use foreign;

pub fn load(name: &str) -> Result<&'static Library, libloading::Error> {
    // SAFETY: these libraries are made to be loaded this way, and stay loaded.
    unsafe { Library::new(name) }.map(|library| &*Box::leak(Box::new(library)))
}

pub fn file_name(version: u8) -> &'static str {
    let [sdl2, sdl3] = if cfg!(windows) { ["SDL2.dll", "SDL3.dll"] } else { ["libSDL2-2.0.so.0", "libSDL3.so.0"] };
    if version == 2 { sdl2 } else { sdl3 }
}

pub struct Sdl {
    pub version: u8,
    library: &'static Library,
}

impl Sdl {
    pub fn load(version: u8) -> Self {
        Self { version, library: load(file_name(version)).expect("SDL") }
    }

    pub fn start(&self) {
        // The low byte of SDL2's zero for success, or SDL3's true.
        let result = foreign!(self.library, SDL_Init(INIT_VIDEO => u32) -> u8);
        assert_eq!(result, u8::from(self.version == 3), "{}", self.error());
    }

    /// As FNA does when its process ends, whether or not the game has destroyed its window and its device.
    pub fn quit(&self) {
        foreign!(self.library, SDL_QuitSubSystem(INIT_VIDEO => u32));
    }

    fn error(&self) -> String {
        let text = foreign!(self.library, SDL_GetError() -> *const c_char);
        // SAFETY: SDL returns a C string.
        unsafe { CStr::from_ptr(text) }.to_string_lossy().into()
    }

    pub fn set_hint(&self, name: &str, value: &str) {
        let [name, value] = [name, value].map(|text| CString::new(text).unwrap());
        foreign!(self.library, SDL_SetHint(name.as_ptr() => *const c_char, value.as_ptr() => *const c_char));
    }

    /// Fails one of SDL's allocations during `work`, after sparing some. Returns whether there were that many.
    pub fn starve(&self, spared: i64, work: impl FnOnce()) -> bool {
        thread_local!(static SPARED: Cell<i64> = const { Cell::new(-1) });
        macro_rules! failing {
            ($name:ident($($argument:ident: $type:ty),*)) => {{
                unsafe extern "C" fn $name($($argument: $type),*) -> *mut c_void {
                    match SPARED.replace(SPARED.get() - 1) {
                        0 => std::ptr::null_mut(),
                        // SAFETY: SDL's arguments, for the allocator that it uses anyway.
                        _ => unsafe { libc::$name($($argument),*) },
                    }
                }
                $name as *const ()
            }};
        }
        let (malloc, calloc) = (failing!(malloc(size: usize)), failing!(calloc(count: usize, size: usize)));
        let (realloc, free) = (failing!(realloc(old: *mut c_void, size: usize)), libc::free as *const ());
        foreign!(
            self.library,
            SDL_SetMemoryFunctions(malloc => *const (), calloc => *const (), realloc => *const (), free => *const ())
        );
        SPARED.set(spared);
        work();
        SPARED.replace(-1) < 0
    }

    pub fn window(&self, size: [i32; 2]) -> Window {
        self.window_with(size, FNA3D_PrepareWindowAttributes())
    }

    pub fn window_with(&self, [w, h]: [i32; 2], flags: u32) -> Window {
        const ANYWHERE: c_int = 0x1FFF_0000;
        let (title, flags) = (c"fnavk".as_ptr(), flags | RESIZABLE);
        let window = match self.version {
            2 => foreign!(self.library, SDL_CreateWindow(
                title => *const c_char, ANYWHERE => c_int, ANYWHERE => c_int, w => c_int, h => c_int, flags => u32
            ) -> Window),
            _ => foreign!(self.library, SDL_CreateWindow(
                title => *const c_char, w => c_int, h => c_int, flags.into() => u64
            ) -> Window),
        };
        assert!(!window.is_null(), "{}", self.error());
        window
    }

    pub fn has_window_events(&self) -> bool {
        foreign!(self.library, SDL_HasEvents(0x200 => u32, 0x2FF => u32) -> u8) != 0
    }

    pub fn has_key_events(&self) -> bool {
        foreign!(self.library, SDL_PumpEvents());
        foreign!(self.library, SDL_HasEvents(0x300 => u32, 0x301 => u32) -> u8) != 0
    }

    pub fn pump(&self) {
        let mut event = [0u64; 16];
        while foreign!(self.library, SDL_PollEvent(event.as_mut_ptr() => *mut u64) -> u8) != 0 {}
    }

    pub fn has_flag(&self, window: Window, flag: u32) -> bool {
        foreign!(self.library, SDL_GetWindowFlags(window => Window) -> u32) & flag != 0
    }

    pub fn resize(&self, window: Window, [w, h]: [i32; 2]) {
        foreign!(self.library, SDL_SetWindowSize(window => Window, w => c_int, h => c_int));
    }

    /// Has no effect on Wayland.
    pub fn place(&self, window: Window, [x, y]: [i32; 2]) {
        foreign!(self.library, SDL_SetWindowPosition(window => Window, x => c_int, y => c_int));
    }

    pub fn minimize(&self, window: Window) {
        foreign!(self.library, SDL_MinimizeWindow(window => Window));
    }

    pub fn restore(&self, window: Window) {
        foreign!(self.library, SDL_RestoreWindow(window => Window));
    }

    pub fn hide(&self, window: Window) {
        foreign!(self.library, SDL_HideWindow(window => Window));
    }

    pub fn show(&self, window: Window) {
        foreign!(self.library, SDL_ShowWindow(window => Window));
    }

    pub fn destroy(&self, window: Window) {
        foreign!(self.library, SDL_DestroyWindow(window => Window));
    }

    /// Only in SDL3.
    pub fn property(&self, window: Window, name: &CStr) -> *mut c_void {
        let properties = foreign!(self.library, SDL_GetWindowProperties(window => Window) -> u32);
        foreign!(self.library, SDL_GetPointerProperty(
            properties => u32, name.as_ptr() => *const c_char, 0 => usize
        ) -> *mut c_void)
    }
}
