//! Hosts with two SDLs, with none, or with no manners.

use std::ffi::{c_int, c_uint, c_ulong, c_void};

use crate::desktop::sdl::{foreign, load};
use crate::desktop::*;

const X11_SDL3: Platform = Platform { system: System::X11, sdl: 3 };

fn is_loaded(library: &str) -> bool {
    std::fs::read_to_string("/proc/self/maps").unwrap().contains(library)
}

#[test]
fn the_sdl_with_video_is_used_and_no_other_is_loaded() {
    assert_eq!(FNA3D_PrepareWindowAttributes(), 0x1000_0000);
    for (used, other) in [(2, 3), (3, 2)] {
        X11_SDL3.run_bare(Process::new(), || {
            let (layer, sdl) = (install_layer(), Sdl::load(used));
            sdl.start();
            // SAFETY: a plain look-up.
            assert!(unsafe { libc::dlsym(libc::RTLD_DEFAULT, c"SDL_WasInit".as_ptr()) }.is_null());
            let mut desktop = Desktop { system: System::X11, sdl, layer };
            drop(desktop.game());
            assert!(!is_loaded(&format!("libSDL{other}")));

            let other = Sdl::load(other);
            drop(desktop.game());
            desktop.sdl.quit();
            other.start();
            desktop.sdl = other;
            drop(desktop.game());
        });
    }
}

#[test]
fn sdl3_is_preferred_when_both_have_video() {
    X11_SDL3.run_bare(Process::new(), || {
        let (layer, [two, three]) = (install_layer(), [2, 3].map(Sdl::load));
        two.start();
        drop(Gpu::new());
        three.start();
        drop(Desktop { system: System::X11, sdl: three, layer }.game());
    });
}

/// A copy of the system's loader under another soname stands in for a game's bundled MoltenVK.
#[test]
fn vulkan_is_the_library_that_sdl_chose_and_stays_when_sdl_unloads_it() {
    let folder = tempfile::tempdir().unwrap();
    let bundled = folder.path().join("libbundle.so.1");
    if std::env::var_os("SDL_VULKAN_LIBRARY").is_none() {
        load("libvulkan.so.1").unwrap();
        let maps = std::fs::read_to_string("/proc/self/maps").unwrap();
        let mut bytes = std::fs::read(maps.split_whitespace().find(|it| it.contains("libvulkan.so")).unwrap()).unwrap();
        let soname = bytes.windows(15).position(|it| it == b"libvulkan.so.1\0").unwrap();
        bytes[soname..][..9].copy_from_slice(b"libbundle");
        std::fs::write(&bundled, bytes).unwrap();
    }
    for platform in [ANY, X11_SDL3] {
        platform.run_in(Process::new().env("SDL_VULKAN_LIBRARY", &bundled), |desktop| {
            let (gpu, window) = desktop.game();
            assert!(is_loaded("libbundle.so") && !is_loaded("libvulkan.so"));
            desktop.sdl.destroy(window);
            desktop.sdl.quit();
            gpu.fill(gpu.backbuffer_area(), GREEN);
            gpu.backbuffer().assert_all(GREEN);
        });
    }
}

#[test]
fn a_headless_device_needs_neither_sdl_nor_a_display() {
    Process::new().without_env("DISPLAY").without_env("WAYLAND_DISPLAY").env("FNA3D_FORCE_DRIVER", "OpenGL").run(
        || {
            let gpu = Gpu::new();
            gpu.fill(WHOLE, GREEN);
            gpu.swap();
            gpu.backbuffer().assert_all(GREEN);
            assert!(log::take_infos().iter().any(|info| info.contains("FNA3D_FORCE_DRIVER is OpenGL")));
            assert!(!is_loaded("libSDL"));
        },
    );
}

#[test]
fn a_window_without_the_vulkan_flag_or_a_gpu_that_is_not_there_is_an_error_with_its_cause() {
    ANY.run(|desktop| {
        assert!(Gpu::try_create(window_parameters(desktop.sdl.window_with(SIZE, 0), SIZE), true).is_none());
        assert!(log::take_errors()[0].contains("the window has no Vulkan surface"));
        desktop.sdl.set_hint("FNAVK_DEVICE", "Voodoo");
        assert!(Gpu::try_create(window_parameters(desktop.sdl.window(SIZE), SIZE), true).is_none());
        assert!(log::take_errors()[0].contains("FNAVK_DEVICE asks for \"Voodoo\""));
        assert_eq!(desktop.layer.live_objects(), [].into());
    });
}

/// Presents to a native window, resizes it, and destroys it right after a swap.
fn drive_native(layer: &Layer, native: FNAVK_NativeWindow, resize: impl Fn([i32; 2])) {
    // SAFETY: the native window outlives the handle.
    let window = unsafe { FNAVK_CreateWindow(&native) };
    let gpu = Gpu::with(window_parameters(window, SIZE));
    for size in [SIZE, [153, 41]] {
        resize(size);
        FNAVK_SetWindowSize(window, size[0], size[1]);
        gpu.reset(window_parameters(window, size));
        let picture = fresh_picture(size);
        gpu.paint(&picture);
        eventually("the native window shows the picture", || {
            resize(size);
            gpu.swap();
            Screenshot::take().shows(&picture, 0)
        });
    }
    gpu.finish();
    let presents = gpu.counters().presents;
    FNAVK_SetWindowSize(window, 0, 0);
    gpu.swap();
    FNAVK_SetWindowSize(window, 153, 41);
    gpu.swap();
    FNAVK_DestroyWindow(window);
    assert_eq!(gpu.counters().presents, presents + 1);
    assert!(!layer.live_objects().contains_key("SurfaceKHR"));
    gpu.swap();
    log::expect_warning("the window has been destroyed");
}

#[test]
fn xlib_and_xcb_windows_need_no_sdl() {
    type Display = *mut c_void;
    ANY.run_bare(Process::new(), || {
        let (layer, xlib, [width, height]) = (install_layer(), load("libX11.so.6").unwrap(), SIZE);
        foreign!(xlib, XInitThreads());
        let display = foreign!(xlib, XOpenDisplay(0 => usize) -> Display);
        let bridge = load("libX11-xcb.so.1").unwrap();
        let connection = foreign!(bridge, XGetXCBConnection(display => Display) -> Display);
        let root = foreign!(xlib, XDefaultRootWindow(display => Display) -> c_ulong);
        for (system, handle) in [(FNAVK_WINDOW_XLIB, display), (FNAVK_WINDOW_XCB, connection)] {
            let window = foreign!(xlib, XCreateSimpleWindow(
                display => Display, root => c_ulong, 0 => c_int, 0 => c_int, width => c_int, height => c_int,
                0 => c_uint, 0 => c_ulong, 0 => c_ulong
            ) -> c_ulong);
            foreign!(xlib, XMapWindow(display => Display, window => c_ulong));
            let resize = |[w, h]: [i32; 2]| {
                foreign!(xlib, XResizeWindow(display => Display, window => c_ulong, w => c_int, h => c_int));
                foreign!(xlib, XSync(display => Display, 0 => c_int));
            };
            resize(SIZE);
            let native = FNAVK_NativeWindow { system, display: handle, window: window as usize, width, height };
            drive_native(&layer, native, resize);
            foreign!(xlib, XDestroyWindow(display => Display, window => c_ulong));
        }
        assert!(!is_loaded("libSDL"));
    });
}

#[test]
fn a_wayland_surface_serves_as_a_native_window() {
    Platform { system: System::Wayland, sdl: 3 }.run(|Desktop { sdl, layer, .. }| {
        let (window, [width, height]) = (sdl.window(SIZE), SIZE);
        let display = sdl.property(window, c"SDL.window.wayland.display");
        let surface = sdl.property(window, c"SDL.window.wayland.surface").expose_provenance();
        let native = FNAVK_NativeWindow { system: FNAVK_WINDOW_WAYLAND, display, window: surface, width, height };
        drive_native(layer, native, |size| {
            sdl.resize(window, size);
            sdl.pump();
        });
    });
}

on_every_platform!(a_game_can_exit_in_mid_frame_without_destroying_its_device);

/// The process must still end, and with a status of 0.
fn a_game_can_exit_in_mid_frame_without_destroying_its_device(desktop: &Desktop) {
    let window = desktop.sdl.window(SIZE);
    // As games run. The validation layer's own exit code is not made for live devices.
    let gpu = Gpu::try_create(window_parameters(window, SIZE), false).unwrap();
    desktop.assert_presents(&gpu, window);
    for shader in [Shader::Colored, Shader::CubeLevel, Shader::VolumeLevel] {
        gpu.swap();
        gpu.draw_with(shader, quad(WHOLE));
    }
    std::mem::forget(gpu);
}
