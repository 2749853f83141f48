use crate::support::*;

#[test]
fn frames_are_saved_from_plain_and_compressed_traces() {
    let desk = Desk::new();
    desk.stripes("plain", 3);
    desk.write("packed", zstd::encode_all(&desk.read("plain")[..], 1).unwrap());
    assert_has(&desk.fnavk("replay plain --debug --out all").succeeds_without_warning(), "3 frames and 12 draws");
    (0..3).for_each(|frame| assert_eq!(desk.picture(&format!("all/frame-{frame}.png")), stripes_picture(frame)));

    desk.fnavk("replay packed --headless --out some --frames 2").arg("--library").arg(own_library()).succeeds();
    assert_eq!(desk.picture("some/frame-2.png"), stripes_picture(2));
    assert!(!desk.path("some/frame-1.png").exists());
    desk.fnavk("replay plain --out some --frames 3").fails_with("frame 3 is not saved");
}

#[test]
fn a_trace_that_is_cut_off_plays_up_to_the_cut() {
    let desk = Desk::new();
    desk.stripes("whole", 3);
    let whole = desk.read("whole");
    desk.write("cut", &whole[..whole.len() - 10]);
    let text = desk.fnavk("replay cut --out frames").succeeds();
    assert_has(&text, &format!("cut off at byte {}", whole.len() - 17));
    assert_has(&text, "2 frames and 11 draws");
    assert_eq!(desk.picture("frames/frame-1.png"), stripes_picture(1));
}

#[test]
fn wrong_files_are_refused_by_name() {
    let desk = Desk::new();
    desk.write("notes.txt", "These are not the calls of a game.");
    desk.fnavk("replay notes.txt").fails_with("notes.txt: this is not an FNA3D trace");
    desk.fnavk("replay absent").fails_with("absent: No such file");

    desk.stripes("trace", 1);
    desk.fnavk("replay trace --library notes.txt").fails_with("cannot load notes.txt");
    let mut damaged = desk.read("trace");
    *damaged.last_mut().unwrap() = 99;
    desk.write("damaged", &damaged);
    desk.fnavk("replay damaged").fails_with(&format!("damaged at byte {}", damaged.len() - 1));
    // The signature of the effect in the first call.
    damaged[40..44].fill(7);
    desk.write("damaged", &damaged);
    desk.fnavk("replay damaged").fails_with("the call at byte 35 failed: FNA3D_CreateEffect");
}

#[test]
fn a_trace_is_not_recorded_over_while_it_plays() {
    let desk = Desk::new();
    desk.stripes("trace", 1);
    let before = desk.read("trace");
    desk.fnavk("replay trace").env("FNAVK_TRACE", "./trace").fails_with("would overwrite it");
    assert_eq!(desk.read("trace"), before);
}
