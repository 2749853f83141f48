//! The host's windows: SDL2's, SDL3's, or native ones. SDL is called on the host's own thread only.

pub mod messages;
pub mod native;
mod sdl;
mod wayland;

use std::ffi::c_void;

use ash::vk;
use native::{NativeWindow, System};
pub use sdl::{Keys, VULKAN_WINDOW_FLAG, Watch};
use sdl::{Sdl, TrialWindow};
pub use wayland::{FrameCallbacks, WaylandSurface};

/// Tells windows apart, even when a new one has the address of a destroyed one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum WindowKey {
    Sdl(u32),
    Native(usize),
}

enum Source {
    Sdl(&'static Sdl, *mut c_void),
    Native(NativeWindow),
}

/// A live window, as it is during one call.
pub struct Window {
    source: Source,
    pub key: WindowKey,
    /// In pixels.
    pub size: [u32; 2],
    pub visible: bool,
}

impl Window {
    /// # Safety
    /// `handle` is a native window's, or one that SDL can check.
    pub unsafe fn find(handle: *mut c_void) -> Result<Self, String> {
        if native::is_native(handle.addr()) {
            let window = native::find(handle.addr()).ok_or("the window has been destroyed")?;
            let key = WindowKey::Native(handle.addr());
            return Ok(Self { key, size: window.size, visible: true, source: Source::Native(window) });
        }
        let sdl = Sdl::attach().ok_or(
            "the window is not from FNAVK_CreateWindow, and no shared SDL (2.0.6 or later) has its video initialised",
        )?;
        // SAFETY: the handle is not a native one, so it is one that SDL can check.
        let (id, size, visible) = unsafe { sdl.describe(handle) }.ok_or("the window is not a live SDL window")?;
        Ok(Self { source: Source::Sdl(sdl, handle), key: WindowKey::Sdl(id), size, visible })
    }

    /// The caller destroys the surface.
    pub fn create_surface(&self, entry: &ash::Entry, instance: &ash::Instance) -> Result<vk::SurfaceKHR, String> {
        match &self.source {
            // SAFETY: `find` saw the window alive during this call.
            Source::Sdl(sdl, window) => unsafe { sdl.create_surface(*window, instance.handle()) },
            Source::Native(window) => window.create_surface(entry, instance),
        }
    }

    pub fn wayland_surface(&self) -> Option<WaylandSurface> {
        match self.source {
            // SAFETY: `find` saw the window alive during this call.
            Source::Sdl(sdl, window) => unsafe { sdl.wayland_surface(window) },
            Source::Native(NativeWindow { system, display, window, .. }) => {
                (system == System::Wayland).then_some(WaylandSurface { display, surface: window })
            }
        }
    }

    /// Calls `closing` whenever SDL hides the window or is about to destroy it, until the watch is dropped.
    pub fn watch(&self, closing: fn(WindowKey)) -> Option<Result<Watch, String>> {
        match self.source {
            // SAFETY: `find` saw the window alive during this call.
            Source::Sdl(sdl, window) => Some(unsafe { Watch::new(sdl, window, closing) }),
            Source::Native(_) => None,
        }
    }
}

/// Runs `work` with a hidden Vulkan window of the host's SDL, or with none if the host has no SDL.
pub fn with_trial_window(work: impl FnOnce(Option<&Window>) -> Result<(), String>) -> Result<(), String> {
    let Some(sdl) = Sdl::attach() else { return work(None) };
    let trial = TrialWindow::new(sdl)?;
    // SAFETY: the window lives until `trial` is dropped.
    work(Some(&unsafe { Window::find(trial.handle) }?))
}

/// An option's value: the SDL hint, else the environment variable.
pub fn hint(name: &str) -> Option<String> {
    Sdl::attach().and_then(|sdl| sdl.hint(name)).or_else(|| Some(std::env::var_os(name)?.to_string_lossy().into()))
}

/// The way into the Vulkan library that SDL makes its surfaces with. That need not be the system's loader: a game may
/// name another, and on macOS SDL prefers a MoltenVK that the game has bundled.
pub fn vulkan_entry_point() -> Option<vk::PFN_vkGetInstanceProcAddr> {
    Sdl::attach()?.vulkan_entry_point()
}
