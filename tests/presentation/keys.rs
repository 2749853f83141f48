//! The debugging keys, pressed on the X server's keyboard.

use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

use crate::desktop::*;

const PANEL: Color = rgba(16, 18, 26, 255);
const SDL_HAS_FOCUS: u32 = 0x200;

struct Game<'a> {
    desktop: &'a Desktop,
    gpu: Gpu,
    picture: Picture,
}

impl Game<'_> {
    fn frame(&self) {
        self.desktop.sdl.pump();
        self.gpu.paint(&self.picture);
        self.gpu.swap();
    }

    fn press(&self, keys: &[&str]) {
        let pressed = Command::new("xdotool").arg("key").args(keys).status();
        assert!(pressed.unwrap().success());
    }

    fn files(&self) -> Vec<PathBuf> {
        let entries = fs::read_dir(env::var_os("FNAVK_CAPTURE_DIR").unwrap()).unwrap();
        entries.map(|entry| entry.unwrap().path()).collect()
    }

    fn await_file(&self, extension: &str) -> Vec<u8> {
        let find = || self.files().into_iter().find(|path| path.extension().unwrap() == extension);
        eventually("a key writes its file", || {
            self.frame();
            find().is_some()
        });
        fs::read(find().unwrap()).unwrap()
    }

    fn await_hud(&self, is_shown: bool) {
        let [width, height] = FNA3D::hud::SIZE.map(|side| side as i32);
        let expected = self.picture.clone().with(rect(0, 0, if is_shown { width } else { 0 }, height), PANEL);
        self.desktop.repeat_until(&expected.cropped(rect(0, height - 4, width + 16, 12)), 0, || self.frame());
    }
}

fn play(sdl: u8, options: &[(&str, &str)], test: impl FnOnce(&Game)) {
    let directory = tempfile::tempdir().unwrap();
    let process = Process::new().env("FNAVK_CAPTURE_DIR", directory.path());
    let process = options.iter().fold(process, |process, (name, value)| process.env(name, value));
    Platform { system: System::X11, sdl }.run_in(process, |desktop| {
        let size = FNA3D::hud::SIZE.map(|side| side as i32 + 16);
        let window = desktop.sdl.window(size);
        let game = Game { desktop, gpu: Gpu::with(window_parameters(window, size)), picture: fresh_picture(size) };
        eventually("the window has the keyboard", || {
            game.frame();
            desktop.sdl.has_flag(window, SDL_HAS_FOCUS)
        });
        test(&game);
    });
}

fn use_every_key(game: &Game) {
    game.await_hud(true);
    game.press(&["F8", "ctrl+F8", "ctrl+shift+F7"]);
    let screenshot = image::load_from_memory(&game.await_file("png")).unwrap().into_rgb8();
    assert!(screenshot.chunks(3).eq(game.picture.bytes().chunks(4).map(|pixel| &pixel[..3])));
    game.await_hud(true);

    game.press(&["ctrl+shift+F6"]);
    let capture = FNA3D::trace::survey(&game.await_file("trace")[..]).unwrap();
    assert_eq!((capture.frames, game.files().len()), (1, 2));
    for is_shown in [false, true] {
        game.press(&["ctrl+shift+F8"]);
        game.await_hud(is_shown);
    }
}

#[test]
fn the_hud_brings_the_keys_on_sdl2() {
    play(2, &[("FNAVK_HUD", "1")], use_every_key);
}

#[test]
fn the_hud_brings_the_keys_on_sdl3() {
    play(3, &[("FNAVK_HUD", "1")], use_every_key);
}

#[test]
fn keys_can_be_changed_and_work_without_the_hud() {
    let keys = [("FNAVK_KEY_HUD", "alt + h"), ("FNAVK_KEY_CAPTURE", "none"), ("FNAVK_KEY_SCREENSHOT", "Ctrl+Nothing")];
    play(3, &[&keys[..], &[("FNAVK_KEYS", "1")]].concat(), |game| {
        log::expect_warning("\"Ctrl+Nothing\" is not a key");
        game.await_hud(false);
        game.press(&["ctrl+shift+F6", "ctrl+shift+F7", "alt+h"]);
        game.await_hud(true);
        assert!(game.files().is_empty());
    });
}

#[test]
fn the_keys_are_off_until_they_are_turned_on() {
    play(2, &[], |game| {
        game.press(&["ctrl+shift+F6", "ctrl+shift+F7", "ctrl+shift+F8"]);
        eventually("the keys arrive", || game.desktop.sdl.has_key_events());
        (0..3).for_each(|_| game.frame());
        game.await_hud(false);
        assert!(game.files().is_empty());
    });
}
