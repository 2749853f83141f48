use std::io::{BufRead, BufReader, Read};
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, Stdio};

use crate::mock::*;
use crate::support::*;

const NEVER_LOADED: &str = "never loaded an FNA3D";

/// `fnavk run` on a shell script. Naming a device keeps the game on fnavk where there is no GPU.
fn run_script(desk: &Desk, options: &str, script: &str) -> Command {
    desk.write("start.sh", script);
    let mut command = desk.fnavk(&format!("run {options}sh start.sh"));
    command.env("FNAVK_DEVICE", "llvmpipe");
    command
}

#[test]
fn a_game_gets_fnavk_however_it_asks_for_its_library() {
    let desk = Desk::with_mock_game();
    desk.write("game/lib/libFNA3D.so.0", [b"\x7FELF\x01", &elf(3, "32 bits")[5..], &[0; 64]].concat());
    desk.write("game/dotnet/libFNA3D.so", desk.read("game/lib64/libFNA3D.so.0"));
    desk.cc(
        "game.c",
        "game/linked",
        &["-ldl", "-Wl,--no-as-needed,-rpath,$ORIGIN/lib64", "-Lgame/lib64", "-l:libFNA3D.so.0"],
    );
    let before = desk.files("game");
    for script in [
        "cd game && LD_PRELOAD= LD_LIBRARY_PATH=absent:lib:lib64 ./game libFNA3D.so.0",
        "exec game/game $PWD/game/lib64/libFNA3D.so.0",
        "cd game/dotnet && ../game ./libFNA3D.so",
        "game/linked libFNA3D.so.0",
    ] {
        desk.program("sh".as_ref(), "-c").arg(script).says(ON_STUB);
        let text = run_script(&desk, "", script).succeeds();
        assert!(text.contains(ON_FNAVK) && !text.contains(NEVER_LOADED), "{script}: {text}");
    }
    assert!(desk.files("game") == before);
    assert_eq!(desk.files("cache/fnavk/run").len(), 2, "a report was left behind");
}

#[test]
fn a_game_that_never_loads_fna3d_is_told_so() {
    let desk = Desk::with_mock_game();
    assert_has(&run_script(&desk, "", "true").succeeds(), NEVER_LOADED);
    let text = run_script(&desk, "", "game/game $PWD/absent/libFNA3D.so.0").fails_with(NEVER_LOADED);
    assert_has(&text, "use `fnavk install`");
    assert_has(&desk.fnavk("run ./absent").exits_with(Some(127)), "cannot start ./absent");
}

#[test]
fn options_come_before_the_command_and_the_rest_is_the_games() {
    let desk = Desk::with_mock_game();
    let script = r#"printf '[%s]' "$FNAVK_HUD" "$@"; cd game; ./game lib64/libFNA3D.so.0; exit 42"#;
    let mut command = run_script(&desk, "--hud --trace game.trace ", script);
    let text = command.args(["--hud", "two words", "", "--", "--help"]).exits_with(Some(42));
    assert_has(&text, "[1][--hud][two words][][--][--help]");
    desk.fnavk("replay game.trace --headless").succeeds();
}

/// Starts a script that prints a line when it is ready, and signals the command.
fn signal(desk: &Desk, script: &str, signal: i32) -> Child {
    let mut child = run_script(desk, "", script).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut String::new()).unwrap();
    // SAFETY: the child has not been waited for, so this is still its id.
    unsafe { libc::kill(child.id() as i32, signal) };
    child
}

#[test]
fn signals_reach_the_game_and_its_end_is_ours() {
    let desk = Desk::new();
    for number in [libc::SIGTERM, libc::SIGUSR1] {
        let script = format!("trap 'exit 7' {number}; echo ready; for i in $(seq 600); do sleep 0.1; done");
        assert_eq!(signal(&desk, &script, number).wait().unwrap().code(), Some(7));
    }
    assert_eq!(signal(&desk, "echo ready; exec sleep 60", libc::SIGTERM).wait().unwrap().signal(), Some(libc::SIGTERM));
    assert_eq!(run_script(&desk, "", "kill -KILL $$").output().unwrap().status.signal(), Some(libc::SIGKILL));

    // The pipe ends only when the game has ended too.
    let mut child = signal(&desk, "echo ready; for i in $(seq 600); do sleep 0.1; done; echo alive", libc::SIGKILL);
    let mut rest = String::new();
    child.stdout.take().unwrap().read_to_string(&mut rest).unwrap();
    assert_eq!((child.wait().unwrap().signal(), &*rest), (Some(libc::SIGKILL), ""));
}
