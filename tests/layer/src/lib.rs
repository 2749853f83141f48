//! A Vulkan layer for tests. It sits between the library and the validation layer, so the library needs no test
//! switches, and whatever it does about an injected fault is still validated. To pose as a lesser device, it
//! sits below the validation layer instead, which then holds the library to that device's limits.
//!
//! The crate is built twice. The loader opens the shared library; a test links the rlib and steers that shared library
//! through [`Layer`]. It serves one driver and one queue at a time.
//!
//! Functions are named by patterns: `vkQueueSubmit`, `vkCmd*`, or `vkCreate*|vkAllocate*`.

mod barriers;
mod faults;
mod forward;
mod loader;
mod loads;
mod memory;
mod pace;
mod pixels;
mod present_wait;
mod profile;
mod state;
mod surface;

use std::collections::BTreeMap;
use std::env::{self, consts};
use std::time::Duration;

pub use ash::vk;
pub use barriers::Barriers;
pub use faults::Fault;
pub use memory::Allocated;
pub use profile::Profile;
pub use surface::{Surface, Swapchain};

use pace::Pace;
use state::{Shared, matches};

/// Every function that makes an object or allocates memory.
pub const CREATIONS: &str = "vkCreate*|vkAllocate*";
/// Every function that can find the device lost.
pub const SUBMITS_AND_WAITS: &str =
    "vkQueue*|vkDeviceWaitIdle|vkWaitFor*|vkGetFenceStatus|vkGetQueryPoolResults|vkAcquire*";

const NAME: &str = "VK_LAYER_FNAVK_test";
const SYSTEM_LAYERS: &str = "/usr/local/share/vulkan/explicit_layer.d:/usr/share/vulkan/explicit_layer.d";

pub struct Layer {
    shared: &'static Shared,
    _manifest: tempfile::TempDir,
}

impl Layer {
    /// Puts the layer into every Vulkan instance that this process creates from now on. The shared library must lie
    /// beside the executable, where Cargo leaves it.
    ///
    /// # Safety
    /// This sets environment variables, so no other thread may be reading them.
    pub unsafe fn install() -> Self {
        let file = format!("{}fnavk_test_layer{}", consts::DLL_PREFIX, consts::DLL_SUFFIX);
        let path = env::current_exe().expect("the test has a path").with_file_name(file);
        // SAFETY: the library is this crate, from the same compilation, so the function and `Shared` are as declared.
        // It is never unloaded, which keeps the state alive between instances.
        let shared = unsafe {
            let library = libloading::Library::new(&path).expect("the layer lies beside the test executable");
            let entry = Box::leak(Box::new(library)).get::<extern "C" fn() -> &'static Shared>(b"fnavk_layer_state");
            entry.expect("the layer exports its state")()
        };

        let folder = tempfile::tempdir().expect("a temporary folder");
        let manifest = format!(
            r#"{{"file_format_version": "1.1.2", "layer": {{"name": "{NAME}", "type": "GLOBAL",
            "library_path": {path:?}, "api_version": "1.4.0", "implementation_version": "1",
            "description": "fnavk's fault injection",
            "device_extensions": [{{"name": "VK_KHR_portability_subset", "spec_version": "1"}},
            {{"name": "VK_KHR_present_id", "spec_version": "1"}},
            {{"name": "VK_KHR_present_wait", "spec_version": "1"}}]}}}}"#
        );
        std::fs::write(folder.path().join("layer.json"), manifest).expect("the manifest is written");

        // The loader ignores the additional path when the overriding one is set.
        let variable = if env::var_os("VK_LAYER_PATH").is_some() { "VK_LAYER_PATH" } else { "VK_ADD_LAYER_PATH" };
        let others = env::var_os(variable);
        let folders = others.iter().flat_map(env::split_paths).chain([folder.path().to_owned()]);
        let folders = env::join_paths(folders).expect("the folders make a search path");
        // SAFETY: the caller's promise.
        unsafe {
            env::set_var(variable, folders);
            env::set_var("VK_INSTANCE_LAYERS", NAME);
        }
        Self { shared, _manifest: folder }
    }

    /// As [`Layer::install`], but below the validation layer, and posing as a lesser device.
    ///
    /// # Safety
    /// As for [`Layer::install`].
    pub unsafe fn install_as(profile: Profile) -> Self {
        // SAFETY: the caller's promise.
        let layer = unsafe {
            // Older loaders order layers by where they found them, and newer ones as they are named.
            if env::var_os("VK_LAYER_PATH").is_none() {
                env::set_var("VK_LAYER_PATH", SYSTEM_LAYERS);
            }
            let layer = Self::install();
            env::set_var("VK_INSTANCE_LAYERS", format!("VK_LAYER_KHRONOS_validation:{NAME}"));
            layer
        };
        layer.shared.lock().profile = profile;
        layer
    }

    /// Whether the last instance had no layer below this one.
    pub fn is_on_driver(&self) -> bool {
        self.shared.lock().is_on_driver
    }

    /// Changes what the device reports. The validation layer learns of it only if it lies above this one.
    pub fn set_profile(&self, profile: Profile) {
        self.shared.lock().profile = profile;
    }

    /// How often the matching functions have been called, failed calls included.
    pub fn calls(&self, pattern: &str) -> u64 {
        assert_intercepted(pattern);
        self.all_calls().into_iter().filter(|(name, _)| matches(pattern, name)).map(|(_, count)| count).sum()
    }

    pub fn all_calls(&self) -> BTreeMap<&'static str, u64> {
        self.shared.lock().calls.clone()
    }

    pub fn reset_calls(&self) {
        self.shared.lock().calls.clear();
    }

    /// The objects that exist now, by kind: `Image`, `DescriptorPool`, `SwapchainKHR`, `Memory`. Command buffers and
    /// descriptor sets go with their pools and are left out.
    pub fn live_objects(&self) -> BTreeMap<&'static str, i64> {
        self.shared.lock().live.clone().into_iter().filter(|(_, count)| *count != 0).collect()
    }

    pub fn allocated(&self) -> Allocated {
        self.shared.lock().memory.allocated
    }

    /// The initial data of the last pipeline cache that was created.
    pub fn pipeline_cache_seed(&self) -> Vec<u8> {
        self.shared.lock().pipeline_cache_seed.clone()
    }

    /// The anisotropy limit of the last sampler that was created: 1 if it has none.
    pub fn anisotropy(&self) -> f32 {
        self.shared.lock().anisotropy
    }

    /// The time-out of the first acquire since the last call.
    pub fn take_acquire_timeout(&self) -> Option<Duration> {
        self.shared.lock().first_acquire_timeout.take()
    }

    /// The pixels in the scissor rectangles of all indexed draws since the last call.
    pub fn take_scissored_pixels(&self) -> u64 {
        std::mem::take(&mut self.shared.lock().pixels.total)
    }

    /// The pixels that load operations have cleared since the last call. Each target counts, and depth and stencil each do.
    pub fn take_cleared_pixels(&self) -> u64 {
        std::mem::take(&mut self.shared.lock().loads.cleared_pixels)
    }

    /// Has each pass start with other contents where it does not load them.
    pub fn spoil_what_is_not_loaded(&self) {
        self.shared.lock().loads.spoils = true;
    }

    pub fn inject(&self, fault: Fault) {
        assert_intercepted(fault.pattern);
        self.shared.lock().faults.pending.push(fault);
    }

    /// The calls that were given an injected result since the faults were last cleared.
    pub fn injected(&self) -> Vec<&'static str> {
        self.shared.lock().faults.injected.clone()
    }

    /// Withdraws all faults. A lost device stays lost; the next one created is sound.
    pub fn clear_faults(&self) {
        let faults = &mut self.shared.lock().faults;
        faults.pending.clear();
        faults.injected.clear();
    }

    /// Makes a device with a single memory type look like a discrete card, with unmappable video memory and a separate
    /// host heap. Call it before the device is created.
    pub fn pose_as_discrete(&self) {
        self.pose_with_memory(memory::DISCRETE);
    }

    /// As [`Layer::pose_as_discrete`], with any memory types.
    pub fn pose_with_memory(&self, types: &'static [vk::MemoryPropertyFlags]) {
        self.shared.lock().memory.pose = Some(types);
    }

    /// Refuses video memory that can be mapped, as when a small BAR is full.
    pub fn fill_bar(&self) {
        self.shared.lock().memory.is_bar_full = true;
    }

    /// The size of the live allocations that have been mapped.
    pub fn mapped_bytes(&self) -> u64 {
        self.shared.lock().memory.mapped.values().sum()
    }

    /// The SPIR-V of the last shader module that was created.
    pub fn last_shader(&self) -> Vec<u32> {
        self.shared.lock().last_shader.clone()
    }

    /// Refuses allocations that would take video memory past `bytes`. The heap still reports its full size, as it does
    /// when other programs have filled it.
    pub fn limit_video_memory(&self, bytes: u64) {
        self.shared.lock().memory.video_limit = Some(bytes);
    }

    pub fn limit_host_memory(&self, bytes: u64) {
        self.shared.lock().memory.host_limit = Some(bytes);
    }

    pub fn set_barriers(&self, barriers: Barriers) {
        self.shared.lock().barriers = barriers;
    }

    /// Stops the GPU until [`Layer::release`]. Submits return at once, but their work does not start. A present waits
    /// for the work ahead of it.
    pub fn hold(&self) {
        pace::set(self.shared, Pace::Held);
    }

    /// Makes every submission take at least `time` on the GPU, until [`Layer::release`]. Its commands run at the end of
    /// that time, so they see whatever the CPU has overwritten meanwhile.
    pub fn slow_down(&self, time: Duration) {
        pace::set(self.shared, Pace::Slow(time));
    }

    pub fn release(&self) {
        pace::set(self.shared, Pace::Free);
    }

    /// Submissions that the layer is keeping from the GPU.
    pub fn held_submissions(&self) -> usize {
        self.shared.queue().len()
    }

    /// Changes what every surface reports from now on.
    pub fn set_surface(&self, surface: Surface) {
        self.shared.lock().surface = surface;
    }

    /// The swapchains that are neither retired nor destroyed, oldest first.
    pub fn swapchains(&self) -> Vec<Swapchain> {
        self.shared.lock().swapchains.clone()
    }
}

/// A misspelt name would otherwise count nothing and fail nothing, and its test would pass.
fn assert_intercepted(pattern: &str) {
    for part in pattern.split('|') {
        assert!(loader::hooks().any(|hook| matches(part, hook.name)), "the layer does not intercept {part}");
    }
}
