use crate::support::*;

#[test]
fn the_first_frame_and_draw_that_differ_are_found() {
    let desk = Desk::new();
    desk.stripes("trace", 3);
    desk.compile("faulty.c", "faulty.so", &["-shared", "-fPIC"]);
    let text = desk.fnavk("compare trace fnavk faulty.so --out out").fails_with("Frame 1 differs: 64 of 256 pixels");
    assert_has(&text, "after draw 2, ");

    let pixels = |name: &str| [8, 16, 24].map(|x| desk.picture(&format!("out/{name}.png"))[(x, 4)].0);
    assert_eq!(pixels("frame-a"), [stripe(1, 1), stripe(1, 2), stripe(1, 3)]);
    assert_eq!(pixels("frame-b"), [stripe(1, 1), [0; 3], stripe(1, 3)]);
    assert_eq!(pixels("draw-a"), [stripe(1, 1), stripe(1, 2), [0; 3]]);
    assert_eq!(pixels("draw-difference"), [[15; 3], [255, 0, 0], [0; 3]]);

    desk.fnavk("compare trace fnavk faulty.so --allow 64").says("All 3 frames are alike");
    desk.fnavk("compare trace fnavk faulty.so --tolerance 200").says("All 3 frames are alike");
    desk.fnavk("compare trace fnavk faulty.so").env("CRASH", "1").fails_with("faulty.so could not play the trace");
}

#[test]
fn a_draw_is_found_in_a_multisampled_target() {
    let desk = Desk::new();
    desk.fnavk("demo --out demo.png").env("FNAVK_TRACE", "trace").succeeds();
    desk.compile("faulty.c", "faulty.so", &["-shared", "-fPIC"]);
    let text = desk.fnavk("compare trace fnavk faulty.so").env("LOSE", "1").fails_with("Frame 0 differs");
    assert_has(&text, "after draw 1, ");
    assert_has(&text, "in render target 0");
}

#[test]
fn a_first_difference_need_not_hide_later_ones() {
    let desk = Desk::new();
    desk.stripes("trace", 4);
    desk.compile("faulty.c", "faulty.so", &["-shared", "-fPIC"]);
    desk.fnavk("compare trace fnavk faulty.so --from 2").says("All 2 frames are alike");
    desk.fnavk("compare trace fnavk faulty.so --from 4").fails_with("no finished frame to compare from frame 4 on");
    desk.fnavk("compare trace fnavk faulty.so --from 2").env("LOSE_TOO", "14").fails_with("Frame 3 differs: 128 of");

    let mut command = desk.fnavk("compare trace fnavk faulty.so --keep-going --out out");
    let text = command.env("LOSE_TOO", "14").fails_with("2 of 4 frames differ");
    for (frame, draw) in [(1, 2), (3, 2), (3, 3)] {
        assert_has(&text, &format!("Frame {frame} differs in 64 more after draw {draw}, "));
    }
    assert_eq!(
        [1, 3].map(|frame| desk.picture(&format!("out/frame-{frame}/frame-a.png"))),
        [1, 3].map(stripes_picture)
    );
}
