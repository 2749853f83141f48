//! Stops `install` and `uninstall` at each of their writes, with `mock/interrupt.c`.

use std::fs;
use std::os::unix::fs::symlink;
use std::os::unix::process::ExitStatusExt;
use std::process::Output;

use crate::mock::*;
use crate::support::*;

const COPIES: [&str; 3] = ["game/lib64/libFNA3D.so.0", "game/linked/libFNA3D.so.0", "game/updated/libFNA3D.so.0"];
const INSTALL: &str = "install game --library ours.so";

/// A game with a plain library, a link to one, and one that an update put over an install of the first release.
fn game() -> Desk {
    let desk = Desk::with_mock_game();
    desk.cc("interrupt.c", "interrupt.so", &["-shared", "-fPIC", "-ldl"]);
    // It passes for fnavk, and is much smaller.
    desk.cc("stub.c", "ours.so", &["-shared", "-fPIC", "-DFNAVK_MARK"]);
    desk.write("game/linked/libFNA3D.so.0.22", desk.read(COPIES[0]));
    symlink("libFNA3D.so.0.22", desk.path(COPIES[1])).unwrap();
    desk.write(COPIES[2], desk.read(COPIES[0]));
    desk
}

fn add_stale_backup(desk: &Desk) {
    desk.write("game/updated/libFNA3D.so.0.before-fnavk", elf(62, "from before the update"));
}

/// `None` once the command has fewer steps than that.
fn interrupt(desk: &Desk, arguments: &str, variable: &str, step: u32) -> Option<Output> {
    let mut command = desk.fnavk(arguments);
    let output = command.env("LD_PRELOAD", desk.path("interrupt.so")).env(variable, step.to_string()).output().unwrap();
    String::from_utf8_lossy(&output.stderr).contains("interrupted").then_some(output)
}

fn assert_runs(desk: &Desk) {
    for copy in COPIES {
        desk.game(copy).says(ON_STUB);
    }
    let names = desk.files("game").into_keys();
    let strays: Vec<_> = names.filter(|name| name.contains("FNA3D") && name.contains("partial")).collect();
    assert!(strays.is_empty(), "tModLoader would load {strays:?}");
}

#[test]
fn an_install_that_is_killed_at_any_step_leaves_a_game_that_runs() {
    let desk = game();
    let original = desk.files("game");
    for install_again in [false, true] {
        for step in 1.. {
            add_stale_backup(&desk);
            let Some(output) = interrupt(&desk, INSTALL, "KILL_AT_STEP", step) else {
                assert!(step > 30, "only {step} steps were seen");
                desk.fnavk("uninstall game").succeeds();
                break;
            };
            assert_eq!(output.status.signal(), Some(libc::SIGKILL));
            assert_runs(&desk);
            if install_again {
                desk.fnavk(INSTALL).succeeds();
                assert!(COPIES.iter().all(|copy| desk.read(copy) == desk.read("ours.so")));
            }
            desk.fnavk("uninstall game").succeeds();
            assert!(desk.files("game") == original, "killed at step {step}");
        }
    }
}

#[test]
fn an_uninstall_that_is_killed_at_any_step_can_be_finished() {
    let desk = game();
    let original = desk.files("game");
    for step in 1.. {
        desk.fnavk(INSTALL).succeeds();
        if interrupt(&desk, "uninstall game", "KILL_AT_STEP", step).is_none() {
            return assert!(step > 3, "only {step} steps were seen");
        }
        assert_runs(&desk);
        desk.fnavk("uninstall game").succeeds();
        assert!(desk.files("game") == original, "killed at step {step}");
    }
}

#[test]
fn an_install_that_fails_at_any_step_changes_nothing() {
    let desk = game();
    let mut failures = 0;
    for step in 1.. {
        add_stale_backup(&desk);
        let before = desk.files("game");
        let Some(output) = interrupt(&desk, INSTALL, "FAIL_AT_STEP", step) else { break };
        // It does not matter if a leftover cannot be removed.
        if output.status.success() {
            assert!(COPIES.iter().all(|copy| desk.read(copy) == desk.read("ours.so")));
            desk.fnavk("uninstall game").succeeds();
        } else {
            assert_has(&String::from_utf8_lossy(&output.stderr), "fnavk: nothing was changed: cannot write game/");
            assert!(desk.files("game") == before, "failed at step {step}");
            failures += 1;
        }
    }
    assert!(failures > 20, "only {failures} steps failed");
    assert!(fs::symlink_metadata(desk.path(COPIES[1])).unwrap().is_file());
}
