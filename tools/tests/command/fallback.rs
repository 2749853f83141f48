//! A game with fnavk goes back to its own library. `tests/presentation/fallback.rs` has the choice of GPU with a window.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::mock::*;
use crate::support::*;

const LIBRARY: &str = "game/lib64/libFNA3D.so.0";
const BACKUP: &str = "game/lib64/libFNA-3D.so.0.before-fnavk";
const FALLS_BACK: &str = "info: fnavk falls back to the game's own library";

fn installed() -> Desk {
    let desk = Desk::with_mock_game();
    desk.fnavk("install game").succeeds();
    desk
}

fn without_vulkan(command: &mut Command) -> &mut Command {
    command.env("VK_DRIVER_FILES", "absent.json").env("VK_ICD_FILENAMES", "absent.json")
}

/// The stub has drawn, and its own message has reached the hook after our one line.
#[track_caller]
fn assert_falls_back(command: &mut Command, reason: &str) -> String {
    let text = command.succeeds_without_warning();
    let lines: Vec<_> = text.lines().filter(|line| line.starts_with("info: ")).collect();
    assert!(lines.len() == 2 && lines[0].starts_with(FALLS_BACK) && lines[0].contains(reason), "{text}");
    assert_eq!(lines[1], "info: FNA3D Driver: Stub");
    assert_has(&text, ON_STUB);
    text
}

/// Replaces the backup with a library of this source.
fn back_up(desk: &Desk, source: &str) {
    desk.write("backup.c", source);
    desk.cc(desk.path("backup.c").to_str().unwrap(), BACKUP, &["-shared", "-fPIC"]);
}

#[test]
fn a_game_without_vulkan_runs_on_its_backup_of_either_name() {
    let desk = installed();
    assert_has(&assert_falls_back(without_vulkan(&mut desk.game(LIBRARY)), "no hardware Vulkan device"), BACKUP);
    fs::rename(desk.path(BACKUP), desk.path("game/lib64/libFNA3D.so.0.before-fnavk")).unwrap();
    assert_falls_back(without_vulkan(&mut desk.game(LIBRARY)), "libFNA3D.so.0.before-fnavk");
}

#[test]
fn the_backup_is_found_from_a_relative_path_to_a_link() {
    let desk = installed();
    std::os::unix::fs::symlink("lib64/libFNA3D.so.0", desk.path("game/libFNA3D.so")).unwrap();
    let mut game = desk.program(&desk.path("game/game"), "game/libFNA3D.so");
    assert_falls_back(without_vulkan(&mut game), BACKUP);
}

#[test]
fn a_forced_driver_goes_to_the_games_library_unless_a_device_is_named() {
    let desk = installed();
    for driver in ["OpenGL", "d3d11"] {
        let mut game = desk.game(LIBRARY);
        assert_falls_back(game.env("FNA3D_FORCE_DRIVER", driver), &format!("since FNA3D_FORCE_DRIVER is {driver}"));
        let text = game.env("FNAVK_DEVICE", "llvmpipe").succeeds();
        assert!(text.contains(ON_FNAVK) && !text.contains("falls back"), "{text}");
    }
}

#[test]
fn under_run_the_games_library_is_the_one_that_was_replaced() {
    let desk = Desk::with_mock_game();
    for own in [LIBRARY, BACKUP] {
        for name in ["libFNA3D.so.0", desk.path(LIBRARY).to_str().unwrap()] {
            let mut run = desk.fnavk("run game/game");
            assert_falls_back(without_vulkan(run.arg(name).env("LD_LIBRARY_PATH", "game/lib64")), own);
        }
        desk.fnavk("install game").succeeds();
    }
}

#[test]
fn every_export_is_forwarded() {
    let include = Path::new(env!("CARGO_MANIFEST_DIR")).join("../include");
    let headers = fs::read_dir(include).unwrap().map(|header| fs::read_to_string(header.unwrap().path()).unwrap());
    let headers: String = headers.collect();
    let before_arguments = headers.split("\nFNA3DAPI").skip(1).filter_map(|declaration| declaration.split('(').next());
    let mut exports: Vec<_> = before_arguments.filter_map(|start| start.rsplit([' ', '*', '\n']).next()).collect();
    exports.retain(|name| name.starts_with("FNA3D_"));
    assert!(exports.len() >= 86, "{exports:?}");

    let desk = installed();
    let define = |name| format!("int {name}(void) {{ puts(\"own: {name}\"); return 2; }}\n");
    back_up(&desk, &exports.iter().map(define).fold("#include <stdio.h>\n".into(), |all: String, one| all + &one));
    let text = without_vulkan(desk.game(LIBRARY).args(&exports)).succeeds_without_warning();
    for name in exports {
        assert_has(&text, &format!("own: {name}\ngame: {name} gave"));
    }
}

#[test]
fn an_export_that_the_older_library_lacks_is_refused_or_done_by_us() {
    let desk = installed();
    let lacking = ["FNA3D_SupportsBC7", "FNA3D_SetTextureName", "FNA3D_ApplyBlendState", "FNA3D_LinkedVersion"];
    let text = without_vulkan(desk.game(LIBRARY).args(lacking).arg("FNAVK_GetCounters")).succeeds();
    assert_has(
        &text,
        "warning: FNA3D_SupportsBC7: the game's own library, which is in use, does not have this function",
    );
    assert_has(&text, "game: FNA3D_SupportsBC7 gave 0");
    assert_has(&text, &format!("game: FNA3D_LinkedVersion gave {}", FNA3D::abi::FNA3D_LinkedVersion() as u8));
    assert_has(&text, ON_STUB);
}

#[test]
fn a_game_stays_on_fnavk_if_its_own_library_is_of_no_use() {
    let desk = installed();
    let stays = |words| {
        let text = desk.game(LIBRARY).env("FNA3D_FORCE_DRIVER", "D3D11").succeeds();
        assert_has(&text, words);
        assert_has(&text, ON_FNAVK);
    };
    back_up(
        &desk,
        "typedef void (*Hook)(const char *);
         static Hook error;
         void FNA3D_HookLogFunctions(Hook a, Hook b, Hook c) { error = a && b ? c : 0; }
         int FNA3D_PrepareWindowAttributes(void) { error(\"no such driver\"); return 0; }",
    );
    stays("warning: the game's own library cannot start, so the game stays on fnavk: no such driver");
    back_up(&desk, "int other;");
    stays("cannot fall back to the game's own library: ");
    desk.write(BACKUP, desk.read(LIBRARY));
    stays("is fnavk too");
    desk.write(BACKUP, "damaged");
    stays("cannot fall back to the game's own library: ");
    fs::remove_file(desk.path(BACKUP)).unwrap();
    stays("FNA3D_FORCE_DRIVER is D3D11, but fnavk has only Vulkan");
}
