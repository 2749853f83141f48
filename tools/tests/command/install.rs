use std::fs;
use std::io::Read;
use std::os::unix::fs::symlink;

use crate::mock::*;
use crate::support::*;

const GAME_LIBRARY: &str = "game/lib64/libFNA3D.so.0";
const INSTALL: &str = "install game --library ours.so";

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
fn the_command_has_the_library_inside_it_and_prefers_one_beside_it() {
    let desk = Desk::new();
    let ours = fs::read(own_library()).unwrap();
    desk.write(GAME_LIBRARY, elf(ours[18], "original"));
    let command = desk.copy_command("bin");
    desk.program(&command, "install game").succeeds();
    assert!(desk.read(GAME_LIBRARY) == ours);

    desk.write("lib/libFNA3D.so.0", elf(ours[18], "FNAVK_ beside"));
    desk.program(&command, "status game").says("game: installed, in another build");
    desk.program(&command, "install game").succeeds();
    assert_eq!(desk.read(GAME_LIBRARY), desk.read("lib/libFNA3D.so.0"));
}

#[test]
fn each_library_gets_the_build_that_fits_it() {
    let desk = Desk::new();
    let libraries = [
        ("Linux/libFNA3D.so.0", elf(183, "original"), elf(183, "FNAVK_")),
        (
            "OSX/libFNA3D.0.dylib",
            universal(&[MAC_X64, MAC_ARM64], "original"),
            universal(&[MAC_X64, MAC_ARM64], "FNAVK_"),
        ),
        ("Windows/FNA3D.dll", pe(0x8664, "original"), pe(0x8664, "FNAVK_")),
        ("Windows32/fna3d.DLL", pe(0x14C, "original"), pe(0x14C, "FNAVK_")),
    ];
    // The download is unpacked inside the game, and its first build has only half of the universal library.
    let command = desk.copy_command("game/fnavk");
    desk.write("game/fnavk/builds/0", universal(&[MAC_ARM64], "FNAVK_"));
    for (index, (name, original, ours)) in libraries.iter().enumerate() {
        desk.write(&format!("game/Libraries/Native/{name}"), original);
        desk.write(&format!("game/fnavk/builds/{}", index + 1), ours);
    }
    desk.write("game/arm/libFNA3D.so.0", elf(40, "original"));
    let before = desk.files("game");

    let text = desk.program(&command, "install game").succeeds();
    assert_has(&text, "No build fits, so it stays: game/arm/libFNA3D.so.0 is for Linux on 32-bit Arm.");
    for (name, _, ours) in &libraries {
        assert_has(&text, &format!("Installed fnavk as game/Libraries/Native/{name}"));
        assert_eq!(&desk.read(&format!("game/Libraries/Native/{name}")), ours);
    }
    desk.program(&command, "status game").says("game: installed\n");
    desk.program(&command, "uninstall game").succeeds();
    assert!(desk.files("game") == before);
}

#[test]
fn every_copy_is_replaced_at_any_depth_and_behind_links() {
    let desk = desk_with_game();
    let copies =
        [GAME_LIBRARY, "game/orig/lib64/libFNA3D.so.0", "game/a/b/c/d/e/f/g/libFNA3D.so", "disk/libFNA3D.so.0"];
    for copy in copies {
        desk.write(copy, elf(62, copy));
    }
    for (target, link) in [("../disk", "linked"), ("lib64", "again"), (".", "loop"), ("absent", "broken")] {
        symlink(target, desk.path("game").join(link)).unwrap();
    }
    // Neither a link to a directory that holds the game, nor a drive of Wine, leads to other games.
    desk.write("other/libFNA3D.so.0", elf(62, "another game"));
    fs::create_dir(desk.path("game/dosdevices")).unwrap();
    symlink("../../other", desk.path("game/dosdevices/d:")).unwrap();
    symlink("..", desk.path("game/up")).unwrap();
    let before = desk.files("");

    let text = desk.fnavk(INSTALL).succeeds();
    assert_eq!(text.matches("Installed fnavk as").count(), copies.len(), "{text}");
    assert_has(&text, "game/linked/libFNA3D.so.0");
    assert!(copies.iter().all(|copy| desk.read(copy) == desk.read("ours.so")));
    assert_eq!(desk.read("other/libFNA3D.so.0"), elf(62, "another game"));
    desk.fnavk("uninstall game").succeeds();
    assert_eq!(desk.files(""), before);
}

#[test]
fn a_backup_of_the_first_release_is_restored_or_renamed() {
    for install_again in [false, true] {
        let desk = desk_with_game();
        let before = desk.files("game");
        fs::rename(desk.path(GAME_LIBRARY), desk.path("game/lib64/libFNA3D.so.0.before-fnavk")).unwrap();
        desk.write(GAME_LIBRARY, desk.read("ours.so"));
        desk.write("game/lib64/libFNA3D.so.0.partial", "left by an interrupted install");
        if install_again {
            desk.fnavk(INSTALL).says("Renamed");
            let names: Vec<_> = desk.files("game/lib64").into_keys().collect();
            assert_eq!(names, ["libFNA-3D.so.0.before-fnavk", "libFNA3D.so.0"]);
        }
        desk.fnavk("uninstall game").says("Restored");
        assert_eq!(desk.files("game"), before);
    }
}

#[test]
fn a_dry_run_shows_the_plan_and_changes_nothing() {
    let desk = desk_with_game();
    let before = desk.files("game");
    let text = desk.fnavk(INSTALL).arg("--dry-run").succeeds();
    assert_has(&text, "Would keep the game's library as game/lib64/libFNA-3D.so.0.before-fnavk.");
    assert_has(&text, "Would install fnavk as game/lib64/libFNA3D.so.0 (Linux on x86-64).");
    assert_eq!(desk.files("game"), before);

    desk.fnavk(INSTALL).succeeds();
    let before = desk.files("game");
    desk.fnavk("uninstall game --dry-run").says("Would restore game/lib64/libFNA3D.so.0.");
    assert_eq!(desk.files("game"), before);
}

#[test]
fn status_follows_installs_and_updates() {
    let desk = desk_with_game();
    let command = desk.copy_command("bin");
    desk.write("bin/builds/linux", desk.read("ours.so"));
    let status = |words| desk.program(&command, "status game").says(words);
    let install = || desk.program(&command, "install game").succeeds();
    status("game: not installed");
    install();
    status("game: installed\n");
    status("lib64/libFNA3D.so.0 (Linux on x86-64): fnavk\n");
    status("lib/libFNA3D.so.0 (Linux on x86): the game's own, which no build here fits");
    desk.write("game/mods/libFNA3D.so.0", elf(62, "a mod loader's"));
    status("game: partly installed");
    desk.write(GAME_LIBRARY, elf(62, "updated"));
    status("game: undone by an update");
    install();
    fs::remove_file(desk.path(GAME_LIBRARY)).unwrap();
    status("game: a library is missing");
    install();
    status("game: installed\n");
    desk.fnavk("uninstall game").succeeds();
    assert_eq!(desk.read(GAME_LIBRARY), elf(62, "updated"));
}

#[test]
fn games_that_do_not_fit_are_refused_by_name() {
    let desk = desk_with_game();
    desk.fnavk("install game/lib --library ours.so")
        .fails_with("for Linux on x86-64, but game/lib/libFNA3D.so.0 is for Linux on x86.");
    desk.write("windows/x64/FNA3D.dll", pe(0x8664, "original"));
    desk.fnavk("install windows --library ours.so").fails_with("FNA3D.dll is for Windows on x86-64");
    desk.write("xna/Game.exe", "MZ");
    desk.fnavk("install xna --library ours.so").fails_with("xna has no FNA3D library");
    desk.fnavk("status xna").fails_with("xna has no FNA3D library");
    desk.fnavk("install absent --library ours.so").fails_with("cannot read the directory absent");
    desk.fnavk("install game --library game/lib/libFNA3D.so.0").fails_with("is not a build of fnavk");
    desk.write("second/libFNA3D.so.0", desk.read("ours.so"));
    desk.fnavk("uninstall second").fails_with("has no backup");
}
