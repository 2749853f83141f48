//! The SDL that the host has loaded. We link neither version, since loading a second SDL would split its state.

mod keys;
mod trial;
mod watch;

use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::sync::Mutex;

use ash::vk;
pub use keys::Keys;
use libloading::Library;
pub use trial::TrialWindow;
pub use watch::Watch;

use super::WaylandSurface;
use crate::loaded;
use crate::log::lock;

/// `SDL_WINDOW_VULKAN`, in both versions.
pub const VULKAN_WINDOW_FLAG: u32 = 0x1000_0000;
const INIT_VIDEO: u32 = 0x20;
const HIDDEN_OR_MINIMIZED: u64 = 0x8 | 0x40;
const SDL3_OCCLUDED: u64 = 0x4;
const SDL2_SYSTEM_WAYLAND: c_int = 6;

/// SDL3 first: under sdl2-compat both are loaded, and the windows are SDL3's.
const FILE_NAMES: [&str; 2] = if cfg!(windows) {
    ["SDL3.dll", "SDL2.dll"]
} else if cfg!(target_os = "macos") {
    ["libSDL3.0.dylib", "libSDL2-2.0.0.dylib"]
} else {
    ["libSDL3.so.0", "libSDL2-2.0.so.0"]
};

type Window = *mut c_void;
/// SDL3 reads the result as a `bool`, which is the low byte of a 1.
type EventFilter = unsafe extern "C" fn(*mut c_void, *const u32) -> c_int;
type Cleanup = unsafe extern "C" fn(*mut c_void, *mut c_void);

/// SDL2's `SDL_SysWMinfo`.
#[repr(C)]
struct SystemInfo {
    version: [u8; 3],
    system: c_int,
    /// On Wayland, the display and the surface come first.
    handles: [usize; 16],
}

/// The functions whose signatures differ.
enum Version {
    Two {
        window_flags: unsafe extern "C" fn(Window) -> u32,
        create_surface: unsafe extern "C" fn(Window, vk::Instance, *mut vk::SurfaceKHR) -> c_int,
        system_info: unsafe extern "C" fn(Window, *mut SystemInfo) -> c_int,
        add_watch: unsafe extern "C" fn(EventFilter, *mut c_void),
        load_vulkan: unsafe extern "C" fn(*const c_char) -> c_int,
    },
    Three {
        load_vulkan: unsafe extern "C" fn(*const c_char) -> u8,
        window_flags: unsafe extern "C" fn(Window) -> u64,
        create_surface: unsafe extern "C" fn(Window, vk::Instance, *const c_void, *mut vk::SurfaceKHR) -> u8,
        windows: unsafe extern "C" fn(*mut c_int) -> *mut Window,
        free: unsafe extern "C" fn(*mut Window),
        properties: unsafe extern "C" fn(Window) -> u32,
        pointer_property: unsafe extern "C" fn(u32, *const c_char, usize) -> usize,
        set_property: unsafe extern "C" fn(u32, *const c_char, *mut c_void, Option<Cleanup>, *mut c_void),
        add_watch: unsafe extern "C" fn(EventFilter, *mut c_void) -> u8,
    },
}

pub struct Sdl {
    version: Version,
    was_init: unsafe extern "C" fn(u32) -> u32,
    get_hint: unsafe extern "C" fn(*const c_char) -> *const c_char,
    get_error: unsafe extern "C" fn() -> *const c_char,
    window_id: unsafe extern "C" fn(Window) -> u32,
    pixel_size: unsafe extern "C" fn(Window, *mut c_int, *mut c_int),
    remove_watch: unsafe extern "C" fn(EventFilter, *mut c_void),
    vulkan_entry_point: unsafe extern "C" fn() -> Option<vk::PFN_vkGetInstanceProcAddr>,
    unload_vulkan: unsafe extern "C" fn(),
    scancode_from_name: unsafe extern "C" fn(*const c_char) -> u32,
    library: Library,
}

/// Each SDL seen so far. They stay loaded, so their functions stay valid.
static FOUND: Mutex<[Option<&'static Sdl>; 2]> = Mutex::new([None; 2]);

/// # Safety
/// `text` is null or a C string.
unsafe fn owned(text: *const c_char) -> Option<String> {
    // SAFETY: the pointer is not null, so it is a C string.
    (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) }.to_string_lossy().into())
}

impl Sdl {
    /// The SDL that has video initialised.
    pub fn attach() -> Option<&'static Self> {
        // SAFETY: `SDL_WasInit` only reads a count, also before `SDL_Init` and after `SDL_Quit`.
        let has_video = |sdl: &&Self| unsafe { (sdl.was_init)(INIT_VIDEO) } != 0;
        let mut found = lock(&FOUND);
        // Asking for a library that is not loaded searches the disk, so not on every frame.
        found.into_iter().flatten().find(has_video).or_else(|| {
            for (index, slot) in found.iter_mut().enumerate().filter(|(_, slot)| slot.is_none()) {
                let sdl = loaded::find(FILE_NAMES[index]).and_then(|library| Self::bind(library, index == 0));
                *slot = sdl.map(|sdl| &*Box::leak(Box::new(sdl)));
            }
            found.into_iter().flatten().find(has_video)
        })
    }

    fn bind(library: Library, three: bool) -> Option<Self> {
        macro_rules! function {
            ($name:expr) => {
                // SAFETY: each field has its function's signature in that version of SDL, less unused results.
                *unsafe { library.get($name.as_bytes()) }.ok()?
            };
        }
        let (flags, surface, watch) = ("SDL_GetWindowFlags", "SDL_Vulkan_CreateSurface", "SDL_AddEventWatch");
        Some(Self {
            version: match three {
                true => Version::Three {
                    window_flags: function!(flags),
                    create_surface: function!(surface),
                    windows: function!("SDL_GetWindows"),
                    free: function!("SDL_free"),
                    properties: function!("SDL_GetWindowProperties"),
                    pointer_property: function!("SDL_GetPointerProperty"),
                    set_property: function!("SDL_SetPointerPropertyWithCleanup"),
                    add_watch: function!(watch),
                    load_vulkan: function!("SDL_Vulkan_LoadLibrary"),
                },
                false => Version::Two {
                    window_flags: function!(flags),
                    create_surface: function!(surface),
                    system_info: function!("SDL_GetWindowWMInfo"),
                    add_watch: function!(watch),
                    load_vulkan: function!("SDL_Vulkan_LoadLibrary"),
                },
            },
            was_init: function!("SDL_WasInit"),
            get_hint: function!("SDL_GetHint"),
            get_error: function!("SDL_GetError"),
            window_id: function!("SDL_GetWindowID"),
            pixel_size: function!(if three { "SDL_GetWindowSizeInPixels" } else { "SDL_Vulkan_GetDrawableSize" }),
            remove_watch: function!(if three { "SDL_RemoveEventWatch" } else { "SDL_DelEventWatch" }),
            vulkan_entry_point: function!("SDL_Vulkan_GetVkGetInstanceProcAddr"),
            unload_vulkan: function!("SDL_Vulkan_UnloadLibrary"),
            scancode_from_name: function!("SDL_GetScancodeFromName"),
            library,
        })
    }

    pub fn hint(&self, name: &str) -> Option<String> {
        let name = CString::new(name).ok()?;
        // SAFETY: SDL takes a C string, and returns one or null.
        unsafe { owned((self.get_hint)(name.as_ptr())) }
    }

    /// SDL unloads Vulkan with its last window, which a device may outlive, so the library is pinned.
    pub fn vulkan_entry_point(&self) -> Option<vk::PFN_vkGetInstanceProcAddr> {
        // SAFETY: video is initialised, a null path asks for SDL's own choice, and SDL counts loads and unloads.
        unsafe {
            let is_loaded = match self.version {
                Version::Two { load_vulkan, .. } => load_vulkan(std::ptr::null()) == 0,
                Version::Three { load_vulkan, .. } => load_vulkan(std::ptr::null()) != 0,
            };
            if !is_loaded {
                return None;
            }
            let entry_point = (self.vulkan_entry_point)().inspect(|&function| loaded::pin(function as *const c_void));
            (self.unload_vulkan)();
            entry_point
        }
    }

    /// SDL3 checks a window's pointer itself, unless a hint has turned that off. Only then is its list walked, since no
    /// lock guards the list and some hosts swap on another thread.
    fn is_known_dead(&self, window: Window) -> bool {
        let Version::Three { windows, free, .. } = self.version else { return false };
        let mut count = 0;
        // SAFETY: the list is null or has `count` entries, and is ours to free.
        unsafe {
            if (self.get_hint)(c"SDL_INVALID_PARAM_CHECKS".as_ptr()).is_null() {
                return false;
            }
            let list = windows(&mut count);
            let is_listed = (0..count as usize).any(|index| list.add(index).read() == window);
            free(list);
            !is_listed
        }
    }

    /// The window's id, its size in pixels and whether it can be seen.
    ///
    /// # Safety
    /// With SDL3 any pointer will do. SDL2 reads the first word behind it.
    pub unsafe fn describe(&self, window: Window) -> Option<(u32, [u32; 2], bool)> {
        if self.is_known_dead(window) {
            return None;
        }
        let [mut width, mut height] = [0; 2];
        // SAFETY: SDL can check the pointer in the first call, and the others are made only for a live window.
        unsafe {
            let id = Some((self.window_id)(window)).filter(|&id| id != 0)?;
            (self.pixel_size)(window, &mut width, &mut height);
            let unseen = match self.version {
                Version::Two { window_flags, .. } => u64::from(window_flags(window)) & HIDDEN_OR_MINIMIZED,
                Version::Three { window_flags, .. } => window_flags(window) & (HIDDEN_OR_MINIMIZED | SDL3_OCCLUDED),
            };
            Some((id, [width, height].map(|side| side.max(0) as u32), unseen == 0))
        }
    }

    /// # Safety
    /// The window and the instance are alive.
    pub unsafe fn create_surface(&self, window: Window, instance: vk::Instance) -> Result<vk::SurfaceKHR, String> {
        let mut surface = vk::SurfaceKHR::null();
        // SAFETY: the window is alive, and `SDL_GetError` returns a C string.
        unsafe {
            let made = match self.version {
                Version::Two { create_surface, .. } => create_surface(window, instance, &mut surface) != 0,
                Version::Three { create_surface, .. } => {
                    create_surface(window, instance, std::ptr::null(), &mut surface) != 0
                }
            };
            if made { Ok(surface) } else { Err(owned((self.get_error)()).unwrap_or_default()) }
        }
    }

    /// # Safety
    /// The window is alive.
    pub unsafe fn wayland_surface(&self, window: Window) -> Option<WaylandSurface> {
        // SAFETY: the window is alive, and `SystemInfo` has more room than SDL fills.
        let [display, surface] = unsafe {
            match self.version {
                Version::Two { system_info, .. } => {
                    let mut info = SystemInfo { version: [2, 0, 6], system: 0, handles: [0; 16] };
                    let found = system_info(window, &mut info) != 0 && info.system == SDL2_SYSTEM_WAYLAND;
                    found.then_some([info.handles[0], info.handles[1]])?
                }
                Version::Three { properties, pointer_property, .. } => {
                    [c"SDL.window.wayland.display", c"SDL.window.wayland.surface"]
                        .map(|name| pointer_property(properties(window), name.as_ptr(), 0))
                }
            }
        };
        (display != 0 && surface != 0).then_some(WaylandSurface { display, surface })
    }
}
