//! Each window's surface. They are made on the host's thread, as SDL requires, and used on the worker.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use ash::{khr, vk};
use rustc_hash::FxHashMap;

use super::context::Context;
use super::error::attempt;
use super::instance::Instance;
use crate::log::lock;
use crate::window::{Watch, WaylandSurface, Window, WindowKey};

/// What a live swapchain was made with.
#[derive(Clone, Copy, Debug)]
pub struct SwapchainFacts {
    pub mode: vk::PresentModeKHR,
    pub format: vk::SurfaceFormatKHR,
    pub size: [u32; 2],
    pub image_count: u32,
    pub has_unsynchronized_mode: bool,
}

pub struct Surface {
    pub handle: vk::SurfaceKHR,
    pub window: WindowKey,
    pub wayland: Option<WaylandSurface>,
    pub functions: khr::surface::Instance,
    pub facts: Mutex<Option<SwapchainFacts>>,
    /// Set by the worker. The next frame then gets a new surface.
    pub lost: AtomicBool,
    _instance: Arc<Instance>,
}

impl Surface {
    pub fn new(instance: &Arc<Instance>, window: &Window) -> Result<Self, String> {
        let failed = |why: &str| format!("the window has no Vulkan surface: {why}");
        let functions = instance.surfaces.clone().ok_or_else(|| failed("the driver cannot present at all"))?;
        let handle = window.create_surface(&instance.entry, &instance.raw).map_err(|why| failed(&why))?;
        let (facts, lost) = Default::default();
        Ok(Self {
            handle,
            window: window.key,
            wayland: window.wayland_surface(),
            functions,
            facts,
            lost,
            _instance: instance.clone(),
        })
    }

    pub fn capabilities(&self, physical: vk::PhysicalDevice) -> super::error::Result<vk::SurfaceCapabilitiesKHR> {
        // SAFETY: a plain query; callers have seen that the surface suits the device.
        let query = || unsafe { self.functions.get_physical_device_surface_capabilities(physical, self.handle) };
        attempt("vkGetPhysicalDeviceSurfaceCapabilitiesKHR", query)
    }

    pub fn suits(&self, physical: vk::PhysicalDevice, queue_family: u32) -> bool {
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

/// Shared outside the device's lock: SDL calls back into us, so it is never called with a lock held.
pub struct Surfaces {
    context: Arc<Context>,
    known: Mutex<FxHashMap<WindowKey, Arc<Surface>>>,
    watches: Mutex<FxHashMap<WindowKey, Watch>>,
    closing: fn(WindowKey),
}

impl Surfaces {
    pub fn new(context: Arc<Context>, closing: fn(WindowKey)) -> Self {
        Self { context, known: Mutex::default(), watches: Mutex::default(), closing }
    }

    pub fn add(&self, window: &Window, surface: Surface) -> Result<Arc<Surface>, String> {
        let surface = Arc::new(surface);
        // SDL2 tells nobody when it destroys a window that it has not shown.
        if !window.visible {
            return Ok(surface);
        }
        let has_ended = |key: &WindowKey, _: &mut Watch| *key == window.key || self.find(*key).is_none();
        let ended = Vec::from_iter(lock(&self.watches).extract_if(has_ended));
        drop(ended);
        if let Some(watch) = window.watch(self.closing).transpose()? {
            lock(&self.watches).insert(window.key, watch);
        }
        lock(&self.known).insert(window.key, surface.clone());
        Ok(surface)
    }

    pub fn find(&self, window: WindowKey) -> Option<Arc<Surface>> {
        lock(&self.known).get(&window).cloned()
    }

    pub fn find_or_make(&self, window: &Window) -> Result<Arc<Surface>, String> {
        if let Some(surface) = self.find(window.key).filter(|surface| !surface.lost.load(Ordering::Relaxed)) {
            return Ok(surface);
        }
        let (surface, adapter) = (Surface::new(&self.context.instance, window)?, &self.context.adapter);
        if !adapter.features.has_swapchain || !surface.suits(adapter.physical, adapter.queue_family) {
            return Err(format!("{} cannot present to the window", adapter.name));
        }
        self.add(window, surface)
    }

    /// Returns whether the window had a surface.
    pub fn forget(&self, window: WindowKey) -> bool {
        lock(&self.known).remove(&window).is_some()
    }
}
