//! The types of our own additions to the interface, `fnavk.h`.

use std::ffi::{c_char, c_void};

/// A read of texels that has been started, and not yet fetched or cancelled.
pub struct FNAVK_Read;

/// What a device runs on, and which optional features are in effect.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct FNAVK_Capabilities {
    pub device_name: [c_char; 256],
    /// The names of the optional features in use, separated by spaces, as `FNAVK_DISABLE` takes them.
    pub features: [c_char; 512],
    /// The Vulkan version in use, as `VK_MAKE_API_VERSION` packs it.
    pub api_version: u32,
    pub max_texture_size: u32,
    pub max_cube_size: u32,
    pub max_volume_size: u32,
    /// Bit N is set if a 2D texture can have surface format N.
    pub texture_formats: u32,
    /// Bit N is set if a render target can have surface format N.
    pub target_formats: u32,
    pub frames_in_flight: u32,
    /// Whether the validation layer is checking this device.
    pub validation: u8,
}

/// Totals since the device was created, then amounts that are held now.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FNAVK_Counters {
    pub frames: u64,
    /// Frames that reached a window. The others were drawn, and only their present was skipped.
    pub presents: u64,
    /// Draw calls accepted from the host.
    pub draws: u64,
    /// Draw commands given to Vulkan, after merging.
    pub vulkan_draws: u64,
    pub passes: u64,
    pub barriers: u64,
    pub submissions: u64,
    /// Those that draws needed, wherever they were compiled. `FNAVK_GetCompileCounters` tells more.
    pub pipelines_compiled: u64,
    pub swapchains_created: u64,
    pub bytes_uploaded: u64,
    pub descriptor_pools: u64,
    pub query_pools: u64,
    /// Bytes of video memory in resources and pages.
    pub device_memory: u64,
    /// Bytes of host memory in resources and pages.
    pub host_memory: u64,
}

/// How pipelines have come to the draws, in totals since the device was created.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FNAVK_CompileCounters {
    /// Pipelines that were whole when a draw first needed them.
    pub ready: u64,
    /// Pipelines that a draw linked from stages that were compiled already.
    pub linked: u64,
    /// Pipelines for which a draw waited for a compiler.
    pub waited: u64,
    /// Stages compiled in the background.
    pub background_stages: u64,
    /// Whole pipelines compiled in the background.
    pub background_pipelines: u64,
    /// Jobs that the background has not finished now.
    pub pending: u64,
}

/// The live swapchain of a window.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FNAVK_PresentInfo {
    /// A `VkPresentModeKHR`.
    pub present_mode: i32,
    /// A `VkFormat`.
    pub format: i32,
    /// A `VkColorSpaceKHR`.
    pub color_space: i32,
    pub width: u32,
    pub height: u32,
    pub image_count: u32,
    /// Whether the surface offers a mode that does not wait for the display.
    pub has_unsynchronized_mode: u8,
}

/// `display` is a `Display*` and `window` a `Window`.
pub const FNAVK_WINDOW_XLIB: i32 = 0;
/// `display` is an `xcb_connection_t*` and `window` an `xcb_window_t`.
pub const FNAVK_WINDOW_XCB: i32 = 1;
/// `display` is a `wl_display*` and `window` a `wl_surface*`.
pub const FNAVK_WINDOW_WAYLAND: i32 = 2;
/// `display` is an `HINSTANCE` and `window` an `HWND`.
pub const FNAVK_WINDOW_WIN32: i32 = 3;
/// `display` is unused and `window` is a `CAMetalLayer*`.
pub const FNAVK_WINDOW_METAL: i32 = 4;

/// A window that does not belong to SDL.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct FNAVK_NativeWindow {
    /// One of `FNAVK_WINDOW_*`.
    pub system: i32,
    pub display: *mut c_void,
    pub window: usize,
    /// The size in pixels.
    pub width: i32,
    pub height: i32,
}
