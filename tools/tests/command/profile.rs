use FNA3D::trace::{Call, Target, Texture};
use serde_json::Value;

use crate::support::*;

#[test]
fn each_pass_is_listed_with_its_draws_and_its_time() {
    let desk = Desk::new();
    desk.stripes("game.trace", 5);
    let text = desk.fnavk("profile game.trace --frames 1,3- --runs 2").succeeds_without_warning();
    let headings = Vec::from_iter(text.lines().filter_map(|line| line.strip_prefix("Frame ")?.split(':').next()));
    assert_eq!(headings, ["1", "3", "4"]);
    assert_has(&text, "4  0-3          pass: backbuffer (32x8, Color); folded 1 clear");
    assert_has(&text, "Of 3 frames, the median");
    desk.fnavk("profile game.trace --frames 5").fails_with("there is no frame 5: the trace has 5");
    desk.fnavk("profile game.trace --json /dev/full").fails_with("cannot write /dev/full: No space left");
}

#[test]
fn markers_head_their_passes_and_stay_text() {
    let (desk, marker) = (Desk::new(), "sky \"\x1b[2J\n\\");
    let mut writer = desk.trace("game.trace");
    let texture = Some(Texture(0));
    let target = Target { width_or_size: 4, height_or_face: 4, level_count: 1, texture, ..Target::default() };
    let bind = |targets| Call::SetRenderTargets { targets, depth_buffer: None, depth_format: 0, preserve: 0 };
    let clear = Call::Clear { options: 1, color: <_>::default(), depth: 1.0, stencil: 0 };
    for call in [
        Call::CreateTexture2D { format: 0, width: 4, height: 4, level_count: 1, is_render_target: 1 },
        Call::SetStringMarker { text_with_nul: format!("{marker}\0").as_bytes() },
        bind(vec![target]),
        clear.clone(),
        bind(vec![]),
        Call::GetTextureData2D { texture: Texture(0), area: [0, 0, 4, 4], level: 0, data_length: 64 },
        Call::SwapBuffers { source: None, destination: None },
    ] {
        writer.write(&call, 0).unwrap();
    }
    let text = desk.fnavk("profile game.trace --json out.json").succeeds_without_warning();
    let (_, under) = text.split_once(r#"  "sky \"\u{1b}[2J\n\\""#).expect(&text);
    assert_has(under, "pass: texture 0 (4x4, Color)");
    assert_has(under, "1 image read-back (4x4)");

    let json: Value = serde_json::from_slice(&desk.read("out.json")).unwrap();
    let named =
        |name: &str| json["traceEvents"].as_array().unwrap().iter().find(|event| event["name"] == name).unwrap();
    assert_eq!(named(marker)["ts"], named("pass: texture 0 (4x4, Color)")["ts"]);
    assert!(named("frame 0")["dur"].as_f64().unwrap() > 0.0);
}
