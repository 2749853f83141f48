use crate::support::*;

/// Plays a trace for the first time, on the library in the copy of the command in `game/`.
fn first_run(desk: &Desk, disabled: &str) -> String {
    desk.program(&desk.path("game/fnavk"), "replay trace --headless --compile-ahead")
        .env("FNAVK_DISABLE", disabled)
        .succeeds()
}

#[test]
fn a_list_beside_the_library_has_a_first_runs_pipelines_ready() {
    let desk = Desk::new();
    desk.stripes("trace", 2);
    std::fs::create_dir(desk.path("game")).unwrap();
    // Another process copies it, since a thread that forks while we hold it open for writing would make it busy.
    desk.program("cp".as_ref(), "--reflink=auto").args([env!("CARGO_BIN_EXE_fnavk"), "game"]).succeeds();
    assert_has(&first_run(&desk, ""), "Pipelines: 0 ready");

    desk.fnavk("keys trace trace --out game/fnavk.keys").says("Wrote game/fnavk.keys");
    let list = desk.read("game/fnavk.keys");
    assert!(list.len() < 200);
    for disabled in ["", "all"] {
        assert_has(&first_run(&desk, disabled), "Pipelines: 1 ready, 0 linked, 0 waited for.");
    }
    assert_eq!(desk.read("game/fnavk.keys"), list);

    desk.write("game/fnavk.keys", "Some other program's keys");
    let text = first_run(&desk, "");
    assert_has(&text, "fnavk.keys is ignored: it is of another program or version");
    assert_eq!(text.matches("warning").count(), 1);
}

#[test]
fn no_list_is_written_for_a_trace_that_is_missing_or_draws_nothing() {
    let desk = Desk::new();
    desk.stripes("trace", 1);
    desk.stripes("blank", 0);
    assert!(!desk.fnavk("keys trace absent").fails_with("absent: No such file").contains("absent: absent"));
    desk.fnavk("keys blank").fails_with("the traces draw nothing");
    assert!(!desk.path("fnavk.keys").exists());
}
