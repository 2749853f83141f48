use std::process::Command;

use crate::support::*;

#[test]
fn without_a_display_the_demo_is_a_picture() {
    let desk = Desk::new();
    let text = desk.fnavk("demo --debug").succeeds_without_warning();
    let seen: u32 = text.split_once("sees ").unwrap().1.split_once('%').unwrap().0.parse().unwrap();
    assert!((70..=74).contains(&seen), "{text}");

    let reference = image::load_from_memory(include_bytes!("../../../docs/demo.png")).unwrap().into_rgb8();
    let picture = desk.picture("fnavk-demo.png");
    assert_eq!(picture.dimensions(), reference.dimensions());
    let differing = picture.iter().zip(reference.iter()).filter(|(got, wanted)| got.abs_diff(**wanted) > 8).count();
    assert!(differing < picture.len() / 200, "{differing} values differ from docs/demo.png");
}

#[test]
fn the_demo_animates_in_a_window() {
    if Command::new("xvfb-run").arg("--help").output().is_err() {
        let is_forbidden = std::env::var_os("FNAVK_TEST_NO_SKIPS").is_some_and(|value| !value.is_empty());
        assert!(!is_forbidden, "FNAVK_TEST_NO_SKIPS is set, and the test needs xvfb-run");
        return eprintln!("skipped: it needs xvfb-run");
    }
    let desk = Desk::new();
    let mut command = desk.program("xvfb-run".as_ref(), "--auto-servernum");
    command.args([env!("CARGO_BIN_EXE_fnavk"), "demo", "--frames", "3"]);
    command.env("SDL_VIDEODRIVER", "x11").says("Drew 3 frames");
}

#[test]
fn only_a_window_needs_sdl() {
    let desk = Desk::new();
    desk.stripes("trace", 1);
    // The loader stops at a file of the right name that is no library.
    desk.write("broken/libSDL2-2.0.so.0", "not a library");
    desk.write("broken/libSDL3.so.0", "not a library");
    let without_sdl = |arguments| desk.fnavk(arguments).env("LD_LIBRARY_PATH", desk.path("broken")).succeeds();
    for arguments in ["info", "install --help", "replay trace --headless", "compare trace fnavk fnavk"] {
        let text = without_sdl(arguments);
        assert!(!text.contains("SDL"), "{text}");
    }
    assert_has(&without_sdl("replay trace --out frames"), "a window needs SDL2, and libSDL2-2.0.so.0 cannot be loaded");
}

#[test]
fn info_names_the_device_and_its_features() {
    let text = Desk::new().fnavk("info").env("FNAVK_DISABLE", "all").env("FNAVK_FRAMES_IN_FLIGHT", "1").succeeds();
    assert_has(&text, "Frames in flight   1");
    assert_has(&text, "Vulkan in use      1.1");
    let device = text.lines().find_map(|line| line.strip_prefix("Device  ")).unwrap().trim();
    assert!(text.matches(device).count() >= 2, "the chosen device is not in the list:\n{text}");
}

#[test]
fn no_vulkan_driver_is_a_failure_with_the_librarys_message() {
    let desk = Desk::new();
    desk.stripes("trace", 1);
    for arguments in ["demo", "info", "replay trace"] {
        for video in ["dummy", "x11"] {
            let mut command = desk.fnavk(arguments);
            command.env("VK_DRIVER_FILES", "absent.json").env("VK_ICD_FILENAMES", "absent.json");
            assert_has(&command.env("SDL_VIDEODRIVER", video).fails_with("fnavk: FNA3D_CreateDevice: "), "Vulkan");
        }
    }
}
