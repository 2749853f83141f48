//! Loads SDL2 when the first window is opened, so that the command starts without it.
//!
//! The `sdl2` crate expects to be linked with SDL2. It is linked with these functions instead, which pass each call on.
//! A new use of the crate that needs another function fails to link on Linux, and the linker names it.

#![allow(non_snake_case, reason = "the functions have SDL's names")]

use std::ffi::{c_char, c_int, c_uint, c_void};
use std::sync::LazyLock;

use anyhow::{Result, anyhow};
use libloading::Library;
use sdl2::sys::{SDL_Event, SDL_Window};

const FILE_NAME: &str = if cfg!(windows) {
    "SDL2.dll"
} else if cfg!(target_os = "macos") {
    "libSDL2-2.0.0.dylib"
} else {
    "libSDL2-2.0.so.0"
};

static SDL2: LazyLock<Result<Functions, libloading::Error>> = LazyLock::new(Functions::load);

/// Call this before any use of the `sdl2` crate.
pub fn load() -> Result<()> {
    match &*SDL2 {
        Ok(_) => Ok(()),
        Err(error) => Err(anyhow!("a window needs SDL2, and {FILE_NAME} cannot be loaded ({error})")),
    }
}

macro_rules! functions {
    ($($name:ident($($argument:ident: $type:ty),*) $(-> $result:ty)?;)*) => {
        struct Functions {
            $($name: unsafe extern "C" fn($($type),*) $(-> $result)?,)*
        }

        impl Functions {
            fn load() -> Result<Self, libloading::Error> {
                // SAFETY: SDL's initialisers are sound, it is never unloaded, and the types are checked below.
                unsafe {
                    let library = Box::leak(Box::new(Library::new(FILE_NAME)?));
                    Ok(Self { $($name: *library.get(stringify!($name).as_bytes())?),* })
                }
            }
        }

        /// This compiles only if each signature is the one that the crate declares.
        const _: Functions = Functions { $($name: sdl2::sys::$name),* };

        $(
            #[unsafe(no_mangle)]
            unsafe extern "C" fn $name($($argument: $type),*) $(-> $result)? {
                let functions = SDL2.as_ref().expect("`load` has succeeded");
                // SAFETY: the crate calls this as it would call SDL's own function.
                unsafe { (functions.$name)($($argument),*) }
            }
        )*
    };
}

functions! {
    SDL_CreateShapedWindow(title: *const c_char, x: c_uint, y: c_uint, w: c_uint, h: c_uint, flags: u32) -> *mut SDL_Window;
    SDL_CreateWindow(title: *const c_char, x: c_int, y: c_int, w: c_int, h: c_int, flags: u32) -> *mut SDL_Window;
    SDL_DestroyWindow(window: *mut SDL_Window);
    SDL_GetCurrentVideoDriver() -> *const c_char;
    SDL_GetError() -> *const c_char;
    SDL_Init(flags: u32) -> c_int;
    SDL_InitSubSystem(flags: u32) -> c_int;
    SDL_PollEvent(event: *mut SDL_Event) -> c_int;
    SDL_Quit();
    SDL_QuitSubSystem(flags: u32);
    SDL_SetWindowSize(window: *mut SDL_Window, w: c_int, h: c_int);
    SDL_free(memory: *mut c_void);
}

#[cfg(windows)]
include!(concat!(env!("OUT_DIR"), "/unused_sdl2.rs"));

/// On macOS the crate refers to these too, but calls them only for a window with a Metal view.
#[cfg(target_os = "macos")]
mod metal {
    #[unsafe(no_mangle)]
    extern "C" fn SDL_Metal_CreateView() {
        unreachable!()
    }

    #[unsafe(no_mangle)]
    extern "C" fn SDL_Metal_DestroyView() {
        unreachable!()
    }
}
