//! The choice between fnavk and the game's own library, which is made with a hidden window before the game has its own.

use std::ffi::{c_char, c_void};
use std::path::Path;
use std::process::Command;
use std::ptr::null_mut;
use std::{env, fs};

use ash::vk;
use fnavk_test_layer::Profile;
use libloading::Library;
use tempfile::TempDir;

use crate::desktop::*;

const VULKAN_FLAG: u32 = 0x1000_0000;
const STUB_FLAG: u32 = 2;

/// A copy of the shared library, with the command's stub as its backup. Each copy makes its own choice.
struct Installed(&'static Library, #[allow(dead_code, reason = "it holds the files")] TempDir);

impl Installed {
    fn new() -> Self {
        let (folder, root) = (tempfile::tempdir().unwrap(), Path::new(env!("CARGO_MANIFEST_DIR")));
        let path = folder.path().join("libFNA3D.so.0");
        fs::copy(env::current_exe().unwrap().with_file_name("libFNA3D.so"), &path).unwrap();
        let mut cc = Command::new("cc");
        cc.args(["-shared", "-fPIC", "-I"]).arg(root.join("include")).arg(root.join("tools/tests/mock/stub.c"));
        assert!(cc.arg("-o").arg(FNA3D::backup::path(&path)).status().unwrap().success());
        Self(sdl::load(path.to_str().unwrap()).unwrap(), folder)
    }

    fn function<F: Copy>(&self, name: &str) -> F {
        // SAFETY: each caller gives the type that the header has.
        *unsafe { self.0.get(name.as_bytes()) }.unwrap()
    }

    fn flags(&self) -> u32 {
        self.function::<extern "C" fn() -> u32>("FNA3D_PrepareWindowAttributes")()
    }

    fn create_device(&self) -> usize {
        let create = self.function::<extern "C" fn(&FNA3D_PresentationParameters, u8) -> usize>("FNA3D_CreateDevice");
        create(&window_parameters(null_mut(), [8, 8]), 0)
    }

    fn destroy_device(&self, device: usize) {
        self.function::<extern "C" fn(usize)>("FNA3D_DestroyDevice")(device);
    }
}

fn pose_as(desktop: &Desktop, device_type: vk::PhysicalDeviceType) {
    desktop.layer.set_profile(Profile { device_type: Some(device_type), ..Profile::default() });
}

fn only_a_gpu_that_can_present_keeps_the_game(desktop: &Desktop) {
    pose_as(desktop, vk::PhysicalDeviceType::CPU);
    assert_eq!(Installed::new().flags(), STUB_FLAG);

    pose_as(desktop, vk::PhysicalDeviceType::INTEGRATED_GPU);
    let installed = Installed::new();
    assert_eq!(installed.flags(), VULKAN_FLAG);
    assert_eq!(desktop.layer.calls("vkCreateDevice"), 1);
    let left = || Vec::from_iter(desktop.layer.live_objects().into_iter().filter(|&(_, count)| count != 0));
    assert_eq!(left(), [("Instance", 1)]);
    desktop.layer.reset_calls();
    installed.destroy_device(installed.create_device());
    assert_eq!((desktop.layer.calls("vkCreateInstance"), left()), (0, vec![]));
    assert!(!desktop.sdl.has_window_events());
    drop(desktop.game());

    desktop.sdl.set_hint("FNA3D_FORCE_DRIVER", "OpenGL");
    assert_eq!(installed.flags(), STUB_FLAG);
}

on_every_platform!(only_a_gpu_that_can_present_keeps_the_game);

#[test]
fn a_gpu_whose_driver_fails_does_not_keep_the_game() {
    ANY.run(|desktop| {
        pose_as(desktop, vk::PhysicalDeviceType::DISCRETE_GPU);
        for call in ["vkGetPhysicalDeviceSurfaceSupportKHR", "vkCreateDevice", "vkCreateSwapchainKHR"] {
            desktop.layer.inject(Fault::new(call, vk::Result::ERROR_INITIALIZATION_FAILED).forever());
            assert_eq!(Installed::new().flags(), STUB_FLAG, "{call} fails");
            desktop.layer.clear_faults();
        }
    });
}

#[test]
fn a_game_that_has_a_device_stays_on_fnavk() {
    ANY.run(|desktop| {
        pose_as(desktop, vk::PhysicalDeviceType::CPU);
        let installed = Installed::new();
        let device = installed.create_device();
        assert_eq!(installed.flags(), VULKAN_FLAG);
        installed.destroy_device(device);
        assert_eq!(installed.flags(), STUB_FLAG);
    });
}

/// The stub's `FNA3D_Image_Free` aborts.
#[test]
fn an_image_from_before_the_choice_is_freed_by_fnavk() {
    type Read = extern "C" fn(&mut &[u8], *mut c_char, i32) -> i32;
    type Load =
        extern "C" fn(Read, usize, usize, &mut &[u8], &mut i32, &mut i32, &mut i32, i32, i32, u8) -> *mut c_void;
    extern "C" fn read(file: &mut &[u8], data: *mut c_char, size: i32) -> i32 {
        // SAFETY: the library passes a buffer of this size.
        std::io::Read::read(file, unsafe { std::slice::from_raw_parts_mut(data.cast(), size as usize) }).unwrap() as i32
    }

    ANY.run(|desktop| {
        pose_as(desktop, vk::PhysicalDeviceType::CPU);
        let installed = Installed::new();
        let (mut file, [mut w, mut h, mut length]) = (&include_bytes!("../../docs/demo.png")[..], [0; 3]);
        let pixels = installed.function::<Load>("FNA3D_Image_Load")(
            read,
            0,
            0,
            &mut file,
            &mut w,
            &mut h,
            &mut length,
            -1,
            -1,
            0,
        );
        assert!(!pixels.is_null());
        assert_eq!(installed.flags(), STUB_FLAG);
        installed.function::<extern "C" fn(*mut c_void)>("FNA3D_Image_Free")(pixels);
    });
}
