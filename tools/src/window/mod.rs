//! A window from the SDL that the library expects. No SDL is loaded until a window is wanted.

mod delay_load;

use std::ffi::{CStr, c_char, c_void};

use anyhow::{Context, Error, Result, bail, ensure};
use sdl2::event::Event;
use sdl2::keyboard::Keycode;

use crate::library::Library;

const SDL3_FILE_NAME: &str = if cfg!(windows) {
    "SDL3.dll"
} else if cfg!(target_os = "macos") {
    "libSDL3.0.dylib"
} else {
    "libSDL3.so.0"
};

/// These numbers are the same in SDL2 and SDL3.
const INIT_VIDEO: u32 = 0x20;
const WINDOW_HIDDEN: u32 = 0x8;
const EVENT_QUIT: u32 = 0x100;
const EVENT_KEY_DOWN: u32 = 0x300;

pub enum Window {
    Sdl2 { window: sdl2::video::Window, events: sdl2::EventPump },
    Sdl3 { window: *mut c_void, sdl: Sdl3 },
}

pub struct Sdl3 {
    poll_event: unsafe extern "C" fn(*mut Sdl3Event) -> bool,
    set_window_size: unsafe extern "C" fn(*mut c_void, i32, i32) -> bool,
}

#[repr(C, align(8))]
struct Sdl3Event([u32; 32]);

impl Window {
    /// `None` if there is no display or no SDL2, and the library can do without one.
    pub fn open(library: &Library, size: [i32; 2], hidden: bool) -> Result<Option<Self>> {
        if let Some(sdl) = library.sdl3 {
            return Self::open_sdl3(sdl, library, size, hidden).map(Some);
        }
        // Only SDL3's offscreen driver has Vulkan surfaces.
        if library.is_fnavk && std::env::var("SDL_VIDEO_DRIVER").is_ok_and(|driver| driver == "offscreen") {
            // SAFETY: SDL's initialisers are sound.
            let sdl = unsafe { libloading::Library::new(SDL3_FILE_NAME) };
            let sdl = sdl.context("SDL_VIDEO_DRIVER=offscreen needs SDL3")?;
            return Self::open_sdl3(Box::leak(Box::new(sdl)), library, size, hidden).map(Some);
        }

        match delay_load::load() {
            Err(error) if library.is_fnavk => {
                eprintln!("fnavk: {error}");
                return Ok(None);
            }
            loaded => loaded?,
        }
        let sdl = sdl2::init().map_err(Error::msg)?;
        let video = sdl.video();
        let has_display = |video: &sdl2::VideoSubsystem| !matches!(video.current_video_driver(), "offscreen" | "dummy");
        if library.is_fnavk && !video.as_ref().is_ok_and(has_display) {
            return Ok(None);
        }
        let video = video.map_err(Error::msg).context("this library needs a display")?;
        let window = video
            .window("fnavk", size[0] as u32, size[1] as u32)
            .set_window_flags(flags(library, hidden))
            .position_centered()
            .build();
        match window {
            Ok(window) => Ok(Some(Self::Sdl2 { window, events: sdl.event_pump().map_err(Error::msg)? })),
            Err(error) => Err(error.into()),
        }
    }

    fn open_sdl3(sdl: &'static libloading::Library, library: &Library, size: [i32; 2], hidden: bool) -> Result<Self> {
        // SAFETY: these are SDL3's signatures, and it is never unloaded.
        unsafe {
            let init = sdl.get::<unsafe extern "C" fn(u32) -> bool>(b"SDL_Init")?;
            let get_error = sdl.get::<unsafe extern "C" fn() -> *const c_char>(b"SDL_GetError")?;
            let create =
                sdl.get::<unsafe extern "C" fn(*const c_char, i32, i32, u64) -> *mut c_void>(b"SDL_CreateWindow")?;
            let error = || CStr::from_ptr(get_error()).to_string_lossy();
            if !init(INIT_VIDEO) {
                bail!("this library needs a display, or SDL_VIDEO_DRIVER=offscreen: {}", error());
            }
            let window = create(c"fnavk".as_ptr(), size[0], size[1], flags(library, hidden).into());
            ensure!(!window.is_null(), "{}", error());
            let sdl =
                Sdl3 { poll_event: *sdl.get(b"SDL_PollEvent")?, set_window_size: *sdl.get(b"SDL_SetWindowSize")? };
            Ok(Self::Sdl3 { window, sdl })
        }
    }

    pub fn handle(&self) -> *mut c_void {
        match self {
            Self::Sdl2 { window, .. } => window.raw().cast(),
            Self::Sdl3 { window, .. } => *window,
        }
    }

    /// Asks for a size, which the window system is free to refuse.
    pub fn resize(&mut self, [width, height]: [i32; 2]) {
        match self {
            Self::Sdl2 { window, .. } => _ = window.set_size(width as u32, height as u32),
            // SAFETY: the window is never destroyed.
            Self::Sdl3 { window, sdl } => _ = unsafe { (sdl.set_window_size)(*window, width, height) },
        }
    }

    /// Takes the waiting events, and says whether the user closed the window or pressed Escape.
    pub fn is_closed(&mut self) -> bool {
        match self {
            Self::Sdl2 { events, .. } => events.poll_iter().any(|event| {
                matches!(event, Event::Quit { .. } | Event::KeyDown { keycode: Some(Keycode::ESCAPE), .. })
            }),
            Self::Sdl3 { sdl, .. } => {
                let mut event = Sdl3Event([0; 32]);
                // SAFETY: the event has the size and alignment of `SDL_Event`.
                while unsafe { (sdl.poll_event)(&mut event) } {
                    let [kind, _, _, _, _, _, _, key, ..] = event.0;
                    if kind == EVENT_QUIT || (kind == EVENT_KEY_DOWN && key == 0x1B) {
                        return true;
                    }
                }
                false
            }
        }
    }
}

/// The library picks its driver here, so SDL's video has to be running.
fn flags(library: &Library, hidden: bool) -> u32 {
    // SAFETY: it takes no arguments.
    let wanted = unsafe { (library.api.FNA3D_PrepareWindowAttributes)() };
    wanted | if hidden { WINDOW_HIDDEN } else { 0 }
}
