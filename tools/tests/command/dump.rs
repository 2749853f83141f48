use FNA3D::trace::Call;
use image::RgbImage;
use serde_json::{Value, json};

use crate::support::*;

fn json_of(desk: &Desk, arguments: &str) -> Value {
    serde_json::from_slice(&desk.fnavk(arguments).output().unwrap().stdout).unwrap()
}

#[test]
fn calls_are_listed_by_frame_with_enums_by_name() {
    let desk = Desk::new();
    desk.stripes("trace", 3);
    let text = desk.fnavk("dump trace --frames 0,2").succeeds_without_warning();
    assert!(text.contains("\nFrame 2\n") && !text.contains("Frame 1"), "{text}");
    assert_has(
        &text,
        "CreateTexture2D format=Color width=1 height=1 level_count=1 is_render_target=false -> Texture 0",
    );
    assert_has(&text, "draw 3  DrawPrimitives primitive_type=TriangleStrip vertex_start=12 primitive_count=2");
    assert_has(&text, "Clear options=Target ");
    assert_has(&text, "vertex_element_format=Color vertex_element_usage=Color");
    assert_has(&text, "technique_name=Sprite pass_name=Draw");

    let listing = json_of(&desk, "dump trace --json");
    assert_eq!(listing["frames"].as_array().unwrap().len(), 3);
    assert_eq!(listing["frames"][1]["calls"][1]["arguments"]["options"], "Discard");
    assert_eq!(listing["frames"][1]["calls"][8]["draw"], 3);
    desk.fnavk("dump trace --frames 3").fails_with("there is no frame 3: the trace has 3");
}

#[test]
fn a_damaged_trace_is_listed_up_to_the_damage() {
    let desk = Desk::new();
    desk.stripes("trace", 2);
    let mut bytes = desk.read("trace");
    let offset = json_of(&desk, "dump trace --json")["frames"][1]["calls"][2]["byte"].as_u64().unwrap() as usize;
    desk.write("cut", &bytes[..offset + 3]);
    desk.fnavk("dump cut").says(&format!("cut off at byte {offset}"));
    bytes[offset] = 200;
    desk.write("damaged", bytes);
    for command in ["dump damaged", "dump damaged --draw 7", "dump damaged --pixel 0,0", "profile damaged"] {
        desk.fnavk(command).fails_with(&format!("damaged, frame 1: the trace is damaged at byte {offset}"));
    }
    assert_eq!(json_of(&desk, "dump damaged --json")["frames"][1]["calls"].as_array().unwrap().len(), 2);
}

#[test]
fn a_marker_stays_text() {
    let (desk, marker) = (Desk::new(), "a\"\n\x1b]0;b\x07\u{9b}");
    let mut writer = desk.trace("trace");
    writer.write(&Call::SetStringMarker { text_with_nul: format!("{marker}\0").as_bytes() }, 0).unwrap();
    writer.flush().unwrap();
    desk.fnavk("dump trace").says(r#"text="a\"\n\u{1b}]0;b\u{7}\u{9b}""#);
    assert_eq!(json_of(&desk, "dump trace --json")["frames"][0]["calls"][0]["arguments"]["text"], marker);
}

#[test]
fn a_draw_shows_its_states_parameters_textures_and_targets() {
    let desk = Desk::new();
    desk.stripes("trace", 3);
    let report = json_of(&desk, "dump trace --frame 1 --draw 2 --out out --json");
    assert_eq!(report, json_of(&desk, "dump trace --draw 6 --out out --json"));
    assert_eq!(report["states"]["rasterizer"]["cull_mode"], "None");
    assert_eq!(report["effects"][0]["parameters"]["MatrixTransform"][3], json!([-1.0, -1.0, 0.0, 1.0]));
    assert_eq!(
        [&report["textures"][0]["name"], &report["targets"][0]["changed_pixels"]],
        [&json!("TextureSampler"), &json!(64)]
    );
    let stripes =
        |count| RgbImage::from_fn(32, 8, |x, _| if x / 8 < count { stripe(1, x as u8 / 8) } else { [0; 3] }.into());
    assert_eq!(
        [desk.picture("out/target-0-before.png"), desk.picture("out/target-0-after.png")],
        [stripes(2), stripes(3)]
    );
    assert_eq!(desk.picture("out/texture-0.png").as_raw(), &[255; 3]);
    desk.fnavk("dump trace --draw 0").says("technique: Sprite");
    desk.fnavk("dump trace --frame 1 --draw 4").fails_with("there is no draw 4: the frames have 4");
}

#[test]
fn a_pixel_lists_what_changed_it() {
    let desk = Desk::new();
    desk.stripes("trace", 3);
    let text = String::from_utf8(desk.fnavk("dump trace --frame 1 --pixel 17,3").output().unwrap().stdout).unwrap();
    assert_eq!(text, "frame 1, clear: [0, 0, 0, 0] in backbuffer\nframe 1, draw 2: [8, 120, 200, 255] in backbuffer\n");
    assert_eq!(json_of(&desk, "dump trace --pixel 0,0 --json")["changes"].as_array().unwrap().len(), 5);
    desk.fnavk("dump trace --pixel 32,0").fails_with("a target that has a pixel at 32,0");

    // The demo draws to a multisampled target first.
    desk.fnavk("demo --out demo.png").env("FNAVK_TRACE", "demo").succeeds();
    let history = json_of(&desk, "dump demo --frame 1 --pixel 200,100 --json");
    let changes = history["changes"].as_array().unwrap();
    assert!(changes.iter().any(|change| change["target"].as_str().unwrap().starts_with("texture")), "{history:#}");
    let last = changes.last().unwrap()["after"].as_array().unwrap();
    assert_eq!(json!(last[..3]), json!(desk.picture("demo.png")[(200, 100)].0));
}
