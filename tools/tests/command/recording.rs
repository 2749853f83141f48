use FNA3D::trace::{Call, Effect, survey};
use image::RgbImage;

use crate::support::*;

#[test]
fn the_recorded_demo_plays_back_the_same_and_records_the_same() {
    let desk = Desk::new();
    desk.fnavk("demo --out demo.png").env("FNAVK_TRACE", "demo.trace").succeeds_without_warning();
    desk.fnavk("replay demo.trace --debug --out . --frames 1")
        .env("FNAVK_TRACE", "again.trace")
        .succeeds_without_warning();
    assert!(desk.picture("frame-1.png") == desk.picture("demo.png"));
    let [first, again] = ["demo.trace", "again.trace"].map(|name| survey(&desk.read(name)[..]).unwrap());
    assert_eq!((first.frames, first.draws), (again.frames, again.draws));
}

#[test]
fn bad_calls_threads_and_a_sudden_end_leave_a_whole_trace() {
    let desk = Desk::new();
    desk.write("sprite.fxb", fnavk_asm::effect(SPRITE_EFFECT).unwrap());
    desk.compile("host.c", "host", &["-pthread"]);
    let expected = RgbImage::from_fn(32, 8, |x, _| [[255, 0, 0], [0; 3], [0, 255, 0], [0; 3]][x as usize / 8].into());
    // A crash loses the draw after the last present.
    for (end, code, draws) in [("crash", 70, 12), ("exit", 0, 13), ("destroy", 0, 13)] {
        desk.program(&desk.path("host"), end).env("FNAVK_TRACE", "trace").exits_with(Some(code));
        assert!(desk.read("seen.rgba").chunks(4).map(|pixel| &pixel[..3]).eq(expected.chunks(3)));
        let summary = survey(&desk.read("trace")[..]).unwrap();
        assert_eq!((summary.frames, summary.draws), (3, draws), "{end}");

        let text = desk.fnavk("replay trace --out .").succeeds();
        assert!(
            text.lines().filter(|line| line.contains("warning")).all(|line| line.contains("was cut to 2")),
            "{text}"
        );
        (0..3).for_each(|frame| assert_eq!(desk.picture(&format!("frame-{frame}.png")), expected));
    }
    assert_eq!(survey(&desk.read("trace.2")[..]).unwrap().calls, 0);
}

#[test]
fn the_named_file_has_the_game_and_not_a_device_that_it_threw_away() {
    let desk = Desk::new();
    desk.write("sprite.fxb", fnavk_asm::effect(SPRITE_EFFECT).unwrap());
    desk.compile("host.c", "host", &["-pthread"]);
    for when in ["before", "beside"] {
        desk.program(&desk.path("host"), "crash").env("FNAVK_TRACE", when).env("THROW_AWAY", when).exits_with(Some(70));
        let frames = [when, &format!("{when}.2")].map(|name| survey(&desk.read(name)[..]).unwrap().frames);
        assert_eq!(frames, [3, 1], "{when}");
    }
}

#[test]
fn a_file_that_cannot_be_written_does_not_stop_the_game() {
    let desk = Desk::new();
    desk.stripes("trace", 1);
    desk.fnavk("replay trace --out .").env("FNAVK_TRACE", "absent/trace").says("cannot record to absent/trace");
    assert_eq!(desk.picture("frame-0.png"), stripes_picture(0));
}

#[test]
fn a_sampler_array_takes_the_room_that_it_has_in_fna3d() {
    let desk = Desk::new();
    let source = "texture T; sampler S[2] = { sampler_state { Texture = <T>; }, sampler_state { Texture = <T>; } };
        technique A { pass B { } }";
    let mut writer = desk.trace("trace");
    writer.write(&Call::CreateEffect { code: &fnavk_asm::effect(source).unwrap() }, 0).unwrap();
    // The texture's object, and one word for each state of the first sampler.
    writer.write(&Call::ApplyEffect { effect: Effect(0), pass: 0, values: &[0; 8] }, 0).unwrap();
    writer.write(&Call::SwapBuffers { source: None, destination: None }, 0).unwrap();
    let text = desk.fnavk("replay trace").env("FNAVK_TRACE", "again").succeeds_without_warning();
    assert_has(&text, "Played 1 frames");
    assert_eq!(survey(&desk.read("again")[..]).unwrap().frames, 1);
}
