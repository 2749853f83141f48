//! A desktop of its own for each test, and a small game on it.

mod screenshot;
pub mod sdl;
#[cfg_attr(windows, path = "win32.rs")]
mod server;
#[cfg(unix)]
pub mod weston;

use std::cell::Cell;
use std::io::Write;
use std::ptr::null_mut;
use std::time::{Duration, Instant};
use std::{env, thread};

pub use FNA3D::xna::PresentInterval;
pub use fnavk_test_layer::Surface;
pub use screenshot::Screenshot;
pub use sdl::{Sdl, Window};
pub(crate) use server::on_every_platform;
pub use server::{ANY, System};

pub use crate::harness::*;

/// The size of a window and its backbuffer, unless a test says otherwise.
pub const SIZE: [i32; 2] = [160, 48];
/// Set in the process that has the desktop.
const ADMITTED: &str = "FNAVK_TEST_DESKTOP";

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Platform {
    pub system: System,
    pub sdl: u8,
}

#[track_caller]
pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < Duration::from_secs(20), "it never happens that {what}");
        thread::sleep(Duration::from_millis(10));
    }
}

impl Platform {
    fn missing(self) -> Option<&'static str> {
        let sdl = sdl::file_name(self.sdl);
        self.system.missing().or_else(|| sdl::load(sdl).is_err().then_some(sdl))
    }

    /// Runs `test` in its own process, which has a display server but has not loaded SDL.
    pub fn run_bare(self, process: Process, test: impl FnOnce()) {
        if env::var_os(ADMITTED).is_some() {
            return process.run(test);
        }
        if let Some(missing) = self.missing() {
            let is_forbidden = env::var_os("FNAVK_TEST_NO_SKIPS").is_some_and(|value| !value.is_empty());
            assert!(!is_forbidden, "FNAVK_TEST_NO_SKIPS is set, and the test needs {missing}");
            // Past the runner's capture, which would hide it.
            let name = thread::current().name().unwrap_or_default().to_owned();
            return std::io::stderr().write_all(format!("SKIPPED {name}: it needs {missing}\n").as_bytes()).unwrap();
        }
        let server = self.system.start();
        server.admit(process).env(ADMITTED, "1").time_limit(90).run(test);
    }

    pub fn run(self, test: impl FnOnce(&Desktop)) {
        self.run_in(Process::new(), test);
    }

    pub fn run_in(self, process: Process, test: impl FnOnce(&Desktop)) {
        self.run_bare(process, || {
            let (layer, sdl) = (install_layer(), Sdl::load(self.sdl));
            sdl.start();
            test(&Desktop { system: self.system, sdl, layer });
        });
    }
}

pub struct Desktop {
    pub system: System,
    pub sdl: Sdl,
    pub layer: Layer,
}

pub fn window_parameters(window: Window, [width, height]: [i32; 2]) -> FNA3D_PresentationParameters {
    FNA3D_PresentationParameters { device_window_handle: window, ..parameters(width, height) }
}

impl Gpu {
    pub fn present_to(&self, window: Window) {
        call!(self, FNA3D_SwapBuffers, null_mut(), null_mut(), window);
    }

    /// Waits for the frames that have been swapped.
    pub fn present_info(&self, window: Window) -> Option<FNAVK_PresentInfo> {
        let mut info = FNAVK_PresentInfo::default();
        (call!(self, FNAVK_GetPresentInfo, window, &mut info) != 0).then_some(info)
    }

    /// Fills the backbuffer with the picture.
    pub fn paint(&self, picture: &Picture) {
        let texture = self.texture_of(picture);
        self.show(self.backbuffer_area(), texture);
        self.dispose_texture(texture);
    }
}

/// No two calls give the same picture. Its alpha varies, which a window must ignore.
pub fn fresh_picture([width, height]: [i32; 2]) -> Picture {
    thread_local!(static USED: Cell<usize> = const { Cell::new(0) });
    let mut picture = Picture::numbered(width, height, USED.replace(USED.get() + (width * height) as usize));
    picture.pixels.iter_mut().enumerate().for_each(|(index, pixel)| pixel[3] = (index % 3) as f32 / 2.0);
    picture
}

impl Desktop {
    /// A window and a device for it, with a first frame on the screen.
    pub fn game(&self) -> (Gpu, Window) {
        self.game_with(SIZE, PresentInterval::Default)
    }

    pub fn game_with(&self, size: [i32; 2], interval: PresentInterval) -> (Gpu, Window) {
        let (window, presentation_interval) = (self.sdl.window(size), interval as i32);
        let gpu = Gpu::with(FNA3D_PresentationParameters { presentation_interval, ..window_parameters(window, size) });
        self.assert_presents(&gpu, window);
        (gpu, window)
    }

    /// Repeats a frame until the screen has the picture, since a window system drops frames while a window appears.
    #[track_caller]
    pub fn repeat_until(&self, picture: &Picture, tolerance: u8, mut frame: impl FnMut()) {
        eventually("the screen shows the picture", || {
            self.sdl.pump();
            frame();
            Screenshot::take().shows(picture, tolerance)
        });
    }

    /// Waits for a frame that has been swapped.
    #[track_caller]
    pub fn assert_shows(&self, picture: &Picture) {
        eventually("the screen shows the picture", || {
            self.system.keep_up(&self.sdl);
            Screenshot::take().shows(picture, 0)
        });
    }

    /// A new picture of the backbuffer's size reaches the screen byte for byte.
    #[track_caller]
    pub fn assert_presents(&self, gpu: &Gpu, window: Window) {
        let area = gpu.backbuffer_area();
        let picture = fresh_picture([area.w, area.h]);
        gpu.paint(&picture);
        self.repeat_until(&picture, 0, || gpu.present_to(window));
    }
}
