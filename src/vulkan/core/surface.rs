//! A window's surface. It is made on the host's thread, as SDL requires, and used on the worker.

use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex};

use ash::{khr, vk};

use super::error::{Result, attempt};
use super::instance::Instance;
use crate::log::lock;
use crate::window::{WaylandSurface, Window, WindowKey};

/// What a live swapchain was made with.
#[derive(Clone, Copy, Debug)]
pub struct SwapchainInfo {
    pub(in crate::vulkan) mode: vk::PresentModeKHR,
    pub(in crate::vulkan) format: vk::SurfaceFormatKHR,
    pub size: [u32; 2],
    pub image_count: u32,
    pub has_unsynchronized_mode: bool,
}

impl SwapchainInfo {
    /// The present mode, the format and the colour space, as Vulkan numbers them.
    pub fn raw_values(&self) -> [i32; 3] {
        [self.mode.as_raw(), self.format.format.as_raw(), self.format.color_space.as_raw()]
    }
}

pub struct Surface {
    pub(in crate::vulkan) handle: vk::SurfaceKHR,
    pub(in crate::vulkan) window: WindowKey,
    pub(in crate::vulkan) wayland: Option<WaylandSurface>,
    pub(in crate::vulkan) functions: khr::surface::Instance,
    pub(in crate::vulkan) info: Mutex<Option<SwapchainInfo>>,
    /// Set by the worker. The next frame then gets a new surface.
    pub(in crate::vulkan) lost: AtomicBool,
    _instance: Arc<Instance>,
}

impl Surface {
    pub fn is_wayland(&self) -> bool {
        self.wayland.is_some()
    }

    /// `None` while it has no swapchain.
    pub fn swapchain_info(&self) -> Option<SwapchainInfo> {
        *lock(&self.info)
    }

    pub(in crate::vulkan) fn new(instance: &Arc<Instance>, window: &Window) -> std::result::Result<Self, String> {
        let failed = |why: &str| format!("the window has no Vulkan surface: {why}");
        let functions = instance.surfaces.clone().ok_or_else(|| failed("the driver cannot present at all"))?;
        let handle = window.create_surface(&instance.entry, &instance.raw).map_err(|why| failed(&why))?;
        let (info, lost) = Default::default();
        Ok(Self {
            handle,
            window: window.key,
            wayland: window.wayland_surface(),
            functions,
            info,
            lost,
            _instance: instance.clone(),
        })
    }

    pub(in crate::vulkan) fn capabilities(&self, physical: vk::PhysicalDevice) -> Result<vk::SurfaceCapabilitiesKHR> {
        // SAFETY: a plain query; callers have seen that the surface suits the device.
        let query = || unsafe { self.functions.get_physical_device_surface_capabilities(physical, self.handle) };
        attempt("vkGetPhysicalDeviceSurfaceCapabilitiesKHR", query)
    }

    pub(in crate::vulkan) fn suits(&self, physical: vk::PhysicalDevice, queue_family: u32) -> bool {
        // SAFETY: a plain query; the device has this family.
        let query =
            || unsafe { self.functions.get_physical_device_surface_support(physical, queue_family, self.handle) };
        attempt("vkGetPhysicalDeviceSurfaceSupportKHR", query).unwrap_or(false)
    }
}

impl Drop for Surface {
    fn drop(&mut self) {
        // SAFETY: a swapchain holds its surface, so none is left.
        unsafe { self.functions.destroy_surface(self.handle, None) };
    }
}
