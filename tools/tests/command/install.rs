use std::fs;
use std::io::Read;
use std::os::unix::fs::symlink;

use crate::support::*;

const GAME_LIBRARY: &str = "game/lib64/libFNA3D.so.0";
const INSTALL: &str = "install game --library ours.so";

/// The start of an ELF library for a machine, then some text that tells it from others.
fn elf(machine: u8, text: &str) -> Vec<u8> {
    [b"\x7FELF", &[0; 14][..], &[machine, 0, 0, 0], text.as_bytes()].concat()
}

fn desk_with_game() -> Desk {
    let desk = Desk::new();
    desk.write("ours.so", elf(62, "FNAVK_GetCounters"));
    desk.write("game/lib/libFNA3D.so.0", elf(3, "32 bits"));
    desk.write(GAME_LIBRARY, elf(62, "original"));
    desk
}

#[test]
fn the_original_survives_any_number_of_installs() {
    let desk = desk_with_game();
    desk.fnavk(INSTALL).says("Installed fnavk as game/lib64/libFNA3D.so.0");
    desk.fnavk(INSTALL).says("up to date");
    desk.write("ours.so", elf(62, "FNAVK_GetCounters, newer"));
    desk.fnavk(INSTALL).says("Installed");
    assert_eq!(desk.read(GAME_LIBRARY), desk.read("ours.so"));
    assert_eq!(desk.read("game/lib/libFNA3D.so.0"), elf(3, "32 bits"));

    desk.fnavk("uninstall game").says("Restored");
    desk.fnavk("uninstall game").says("not installed");
    assert_eq!(desk.read(GAME_LIBRARY), elf(62, "original"));
    assert_eq!(fs::read_dir(desk.path("game/lib64")).unwrap().count(), 1);
}

#[test]
fn a_running_game_keeps_the_file_that_it_has_open() {
    let desk = desk_with_game();
    let (mut open, mut seen) = (fs::File::open(desk.path(GAME_LIBRARY)).unwrap(), Vec::new());
    desk.fnavk(INSTALL).succeeds();
    open.read_to_end(&mut seen).unwrap();
    assert_eq!(seen, elf(62, "original"));
}

#[test]
fn an_update_of_the_game_is_never_undone() {
    for install_again in [false, true] {
        let desk = desk_with_game();
        desk.fnavk(INSTALL).succeeds();
        desk.write(GAME_LIBRARY, elf(62, "updated"));
        if install_again {
            desk.fnavk(INSTALL).succeeds();
        }
        desk.fnavk("uninstall game").succeeds();
        assert_eq!(desk.read(GAME_LIBRARY), elf(62, "updated"));
    }
}

#[test]
fn links_come_back_as_links() {
    let desk = desk_with_game();
    fs::rename(desk.path(GAME_LIBRARY), desk.path("game/lib64/libFNA3D.so.0.22")).unwrap();
    symlink("libFNA3D.so.0.22", desk.path(GAME_LIBRARY)).unwrap();
    symlink("libFNA3D.so.0", desk.path("game/lib64/libFNA3D.so")).unwrap();
    desk.fnavk(INSTALL).succeeds();
    assert_eq!(desk.read("game/lib64/libFNA3D.so"), desk.read("ours.so"));
    desk.fnavk("uninstall game").succeeds();
    assert!(desk.path(GAME_LIBRARY).is_symlink());
    assert_eq!(desk.read("game/lib64/libFNA3D.so"), elf(62, "original"));
}

#[test]
fn the_library_is_found_from_the_command() {
    let desk = Desk::new();
    let ours = fs::read(own_library()).unwrap();
    desk.write(GAME_LIBRARY, elf(ours[18], "original"));
    fs::create_dir(desk.path("bin")).unwrap();
    // Another test's child could inherit a file that this process had open for writing, and then it would not run.
    desk.program("cp".as_ref(), "-t bin").arg(env!("CARGO_BIN_EXE_fnavk")).succeeds();
    desk.program(&desk.path("bin/fnavk"), "install game").fails_with("name it with --library");
    desk.write("lib/libFNA3D.so.0", &ours);
    desk.program(&desk.path("bin/fnavk"), "install game").succeeds();
    assert!(desk.read(GAME_LIBRARY) == ours);
}

#[test]
fn games_that_do_not_fit_are_refused_by_name() {
    let desk = desk_with_game();
    desk.fnavk("install game/lib --library ours.so")
        .fails_with("for Linux on x86-64, but game/lib/libFNA3D.so.0 is for Linux on x86.");
    desk.write("windows/x64/FNA3D.dll", [b"MZ", &[0; 58][..], &[64, 0, 0, 0], b"PE\0\0\x64\x86\0\0"].concat());
    desk.fnavk("install windows --library ours.so").fails_with("FNA3D.dll is for Windows on x86-64");
    desk.write("xna/Game.exe", "MZ");
    desk.fnavk("install xna --library ours.so").fails_with("xna has no FNA3D library");
    desk.fnavk("install absent --library ours.so").fails_with("cannot read the directory absent");
    desk.fnavk("install game --library game/lib/libFNA3D.so.0").fails_with("is not a build of fnavk");

    desk.write("second/libFNA3D.so.0", elf(62, "second game"));
    desk.fnavk("install . --library ours.so").fails_with("give the directory of the one to replace");
    assert_eq!(desk.read(GAME_LIBRARY), elf(62, "original"));
    desk.write("second/libFNA3D.so.0", desk.read("ours.so"));
    desk.fnavk("uninstall second").fails_with("has no backup");
}
