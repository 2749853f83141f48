//! Windows of hosts without SDL. Their handles are odd numbers, which no `SDL_Window*` is.

use std::collections::BTreeMap;
use std::ffi::c_void;
use std::num::NonZero;
use std::ptr::{NonNull, with_exposed_provenance_mut};
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use ash::{ext, khr, vk};
use raw_window_handle::*;

use crate::log::lock;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum System {
    Xlib,
    Xcb,
    Wayland,
    Win32,
    Metal,
}

#[derive(Clone, Copy, Debug)]
pub struct NativeWindow {
    pub system: System,
    pub display: usize,
    pub window: usize,
    pub size: [u32; 2],
}

static WINDOWS: Mutex<BTreeMap<usize, NativeWindow>> = Mutex::new(BTreeMap::new());

pub fn is_native(handle: usize) -> bool {
    handle % 2 == 1
}

/// # Safety
/// The display and the window are what `system` says, and stay alive until [`remove`].
pub unsafe fn add(window: NativeWindow) -> usize {
    static NEXT: AtomicUsize = AtomicUsize::new(0x1001);
    let handle = NEXT.fetch_add(2, Ordering::Relaxed);
    lock(&WINDOWS).insert(handle, window);
    handle
}

pub fn find(handle: usize) -> Option<NativeWindow> {
    lock(&WINDOWS).get(&handle).copied()
}

pub fn resize(handle: usize, size: [u32; 2]) -> bool {
    lock(&WINDOWS).get_mut(&handle).map(|window| window.size = size).is_some()
}

pub fn remove(handle: usize) -> bool {
    lock(&WINDOWS).remove(&handle).is_some()
}

impl NativeWindow {
    fn raw_handles(&self) -> Option<(RawDisplayHandle, RawWindowHandle)> {
        let pointer = |address| NonNull::<c_void>::new(with_exposed_provenance_mut(address));
        Some(match self.system {
            System::Xlib => (
                XlibDisplayHandle::new(pointer(self.display), 0).into(),
                XlibWindowHandle::new(self.window as _).into(),
            ),
            System::Xcb => (
                XcbDisplayHandle::new(pointer(self.display), 0).into(),
                XcbWindowHandle::new(NonZero::new(self.window as u32)?).into(),
            ),
            System::Wayland => (
                WaylandDisplayHandle::new(pointer(self.display)?).into(),
                WaylandWindowHandle::new(pointer(self.window)?).into(),
            ),
            System::Win32 => {
                let mut window = Win32WindowHandle::new(NonZero::new(self.window as isize)?);
                window.hinstance = NonZero::new(self.display as isize);
                (WindowsDisplayHandle::new().into(), window.into())
            }
            // `raw-window-handle` has a variant for a view, but none for a bare layer.
            System::Metal => return None,
        })
    }

    pub(super) fn create_surface(
        &self,
        entry: &ash::Entry,
        instance: &ash::Instance,
    ) -> Result<vk::SurfaceKHR, String> {
        let function = match self.system {
            System::Xlib => c"vkCreateXlibSurfaceKHR",
            System::Xcb => c"vkCreateXcbSurfaceKHR",
            System::Wayland => c"vkCreateWaylandSurfaceKHR",
            System::Win32 => c"vkCreateWin32SurfaceKHR",
            System::Metal => c"vkCreateMetalSurfaceEXT",
        };
        // SAFETY: the host vouched for its handles in `add`, and the function is called only if the driver has it.
        unsafe {
            if entry.get_instance_proc_addr(instance.handle(), function.as_ptr()).is_none() {
                return Err(format!("the Vulkan driver cannot present to {:?} windows", self.system));
            }
            if self.system == System::Metal {
                let info = vk::MetalSurfaceCreateInfoEXT::default().layer(with_exposed_provenance_mut(self.window));
                ext::metal_surface::Instance::new(entry, instance).create_metal_surface(&info, None)
            } else {
                let (display, window) = self.raw_handles().ok_or("the window has a null handle")?;
                create_surface(entry, instance, display, window)
            }
        }
        .map_err(|result| format!("{result:?}"))
    }
}

/// # Safety
/// The handles are alive, and the instance has their window system's extension.
unsafe fn create_surface(
    entry: &ash::Entry,
    instance: &ash::Instance,
    display: RawDisplayHandle,
    window: RawWindowHandle,
) -> ash::prelude::VkResult<vk::SurfaceKHR> {
    let pointer = |handle: Option<NonNull<c_void>>| handle.map_or(std::ptr::null_mut(), NonNull::as_ptr);
    // SAFETY: the caller keeps the window's handles alive, and each call is of an extension that the instance has.
    unsafe {
        match (display, window) {
            (RawDisplayHandle::Xlib(display), RawWindowHandle::Xlib(window)) => {
                let info = vk::XlibSurfaceCreateInfoKHR::default().dpy(pointer(display.display)).window(window.window);
                khr::xlib_surface::Instance::new(entry, instance).create_xlib_surface(&info, None)
            }
            (RawDisplayHandle::Xcb(display), RawWindowHandle::Xcb(window)) => {
                let info = vk::XcbSurfaceCreateInfoKHR::default().connection(pointer(display.connection));
                khr::xcb_surface::Instance::new(entry, instance)
                    .create_xcb_surface(&info.window(window.window.get()), None)
            }
            (RawDisplayHandle::Wayland(display), RawWindowHandle::Wayland(window)) => {
                let info = vk::WaylandSurfaceCreateInfoKHR::default().display(display.display.as_ptr());
                let info = info.surface(window.surface.as_ptr());
                khr::wayland_surface::Instance::new(entry, instance).create_wayland_surface(&info, None)
            }
            (_, RawWindowHandle::Win32(window)) => {
                let info = vk::Win32SurfaceCreateInfoKHR::default().hwnd(window.hwnd.get());
                let info = info.hinstance(window.hinstance.map_or(0, NonZero::get));
                khr::win32_surface::Instance::new(entry, instance).create_win32_surface(&info, None)
            }
            _ => Err(vk::Result::ERROR_EXTENSION_NOT_PRESENT),
        }
    }
}
