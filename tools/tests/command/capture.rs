use std::os::unix::process::CommandExt;

use FNA3D::trace::survey;

use crate::support::*;

#[test]
fn chosen_frames_become_a_trace_of_their_own_and_no_file_is_overwritten() {
    let desk = Desk::new();
    desk.stripes("game", 6);
    for (frames, file, first, count) in
        [("3:2", "frame-3", 3, 2), ("3", "frame-3-2", 3, 1), ("0", "frame-0", 0, 1), ("4:9", "frame-4", 4, 2)]
    {
        desk.fnavk("replay game")
            .env("FNAVK_CAPTURE", frames)
            .env("FNAVK_CAPTURE_DIR", "a/b")
            .succeeds_without_warning();
        desk.fnavk(&format!("replay a/b/{file}.trace --debug --out ."))
            .says(&format!("Played {count} frames and {} draws", 4 * count));
        (0..count)
            .for_each(|frame| assert_eq!(desk.picture(&format!("frame-{frame}.png")), stripes_picture(first + frame)));
    }
    assert_eq!(survey(&desk.read("a/b/frame-3.trace")[..]).unwrap().frames, 2);
}

#[test]
fn a_capture_goes_to_the_users_data_and_runs_beside_a_trace() {
    let desk = Desk::new();
    let mut demo = desk.fnavk("demo --out demo.png");
    demo.env("FNAVK_CAPTURE", "1").env("FNAVK_TRACE", "whole").env("XDG_DATA_HOME", desk.path("data"));
    demo.succeeds_without_warning();
    desk.fnavk("replay data/fnavk/captures/frame-1.trace --debug --out .").succeeds_without_warning();
    desk.fnavk("replay whole --out . --frames 1").succeeds_without_warning();
    assert!(["frame-0.png", "frame-1.png"].iter().all(|name| desk.picture(name) == desk.picture("demo.png")));
}

#[test]
fn a_capture_that_fails_says_why_and_the_game_goes_on() {
    let desk = Desk::new();
    desk.stripes("game", 3);
    let play = |frames, directory| {
        let mut command = desk.fnavk("replay game");
        command.env("FNAVK_CAPTURE", frames).env("FNAVK_CAPTURE_DIR", directory);
        command
    };
    play("soon", ".").says("not FRAME or FRAME:COUNT");
    play("1", "game/inside").says("frame 1 was not captured: cannot make game/inside");

    // A limit on the size of files fails a write as a full disk does.
    let mut command = play("1", "full");
    command.env("MESA_SHADER_CACHE_DISABLE", "true");
    // SAFETY: both calls are safe between `fork` and `exec`.
    unsafe {
        command.pre_exec(|| {
            libc::signal(libc::SIGXFSZ, libc::SIG_IGN);
            libc::setrlimit(libc::RLIMIT_FSIZE, &libc::rlimit { rlim_cur: 512, rlim_max: 512 });
            Ok(())
        });
    }
    let text = command.succeeds();
    assert_has(&text, "frame 1 was not captured: cannot write full/frame-1.trace: File too large");
    assert_has(&text, "Played 3 frames");
    assert_eq!(std::fs::read_dir(desk.path("full")).unwrap().count(), 0);
}
