//! Each window's surface, found by the window. SDL may be called on the host's thread only, so they are made here.

use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex};

use rustc_hash::FxHashMap;

use crate::log::lock;
use crate::vulkan::core::{Context, Surface};
use crate::window::{Watch, Window, WindowKey};

/// Shared outside the device's lock: SDL calls back into us, so it is never called with a lock held.
pub struct Surfaces {
    context: Arc<Context>,
    known: Mutex<FxHashMap<WindowKey, Arc<Surface>>>,
    watches: Mutex<FxHashMap<WindowKey, Watch>>,
    closing: fn(WindowKey),
}

impl Surfaces {
    pub(in crate::vulkan) fn new(context: Arc<Context>, closing: fn(WindowKey)) -> Self {
        Self { context, known: Mutex::default(), watches: Mutex::default(), closing }
    }

    pub(in crate::vulkan) fn add(&self, window: &Window, surface: Arc<Surface>) -> Result<Arc<Surface>, String> {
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
        self.add(window, Arc::new(surface))
    }

    /// Returns whether the window had a surface.
    pub(in crate::vulkan) fn forget(&self, window: WindowKey) -> bool {
        lock(&self.known).remove(&window).is_some()
    }
}
