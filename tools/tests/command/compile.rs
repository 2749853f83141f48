use std::io::{BufRead, BufReader};
use std::process::Stdio;

use FNA3D::effect::Effect;

use crate::support::*;

const SOURCE: &str = "#include \"Parts\\COLOURS.fxh\"
float4 Tint = TINT;
float4 Pixel() : COLOR { return Tint; }
technique { pass { PixelShader = compile ps_2_0 Pixel(); } }";

fn desk() -> Desk {
    let desk = Desk::new();
    desk.write("Glow.fx", SOURCE);
    desk.write("library/parts/Colours.fxh", "#ifndef TINT\n#define TINT 0.25\n#endif");
    desk
}

fn tint(desk: &Desk, name: &str) -> f32 {
    f32::from_bits(Effect::parse(&desk.read(name)).unwrap().defaults()[0])
}

#[test]
fn it_takes_its_own_options_and_those_of_fxc() {
    let desk = desk();
    let absolute = format!(
        "/T fx_2_0 {} /I{} /Fo {}",
        desk.path("Glow.fx").display(),
        desk.path("library").display(),
        desk.path("e").display()
    );
    let cases = [
        ("compile Glow.fx -I library", "Glow.fxb", 0.25),
        ("compile Glow.fx -o new/a -D TINT=2 -I library", "new/a", 2.0),
        ("compile /nologo /T fx_2_0 /Fo b /D TINT /I library Glow.fx", "b", 1.0),
        ("/Tfx_2_0 /O3 /Foc /DTINT=3 /Ilibrary Glow.fx", "c", 3.0),
        ("Glow.fx -T:fx_2_0 -Fo:d -DTINT=4 -Ilibrary", "d", 4.0),
        (&absolute, "e", 0.25),
    ];
    for (arguments, output, expected) in cases {
        assert_eq!(desk.fnavk(arguments).succeeds(), "");
        assert_eq!(tint(&desk, output), expected, "{arguments}");
    }
    desk.fnavk("/T ps_2_0 Glow.fx").fails_with("FNA loads only fx_2_0, not ps_2_0");
    desk.fnavk("compile Glow.fx /Fc listing").fails_with("/Fc is not supported");
    desk.fnavk("compile /Data/Missing.fx").fails_with("/Data/Missing.fx: error FX1000: cannot read it");
}

#[test]
fn a_failure_names_its_place_and_leaves_the_old_output() {
    let desk = desk();
    desk.write("Glow.fxb", "old");
    let text = desk.fnavk("compile Glow.fx -I library -D TINT=Green").fails_with("2 | float4 Tint = TINT;");
    assert_eq!(text.lines().next(), Some("Glow.fx(2,15): error FX1000: `Green` is not declared"));
    assert_eq!(desk.read("Glow.fxb"), b"old");
    desk.fnavk("compile Glow.fx -I library -o ./Glow.fx").fails_with("is a source of the effect");
    assert_eq!(desk.read("Glow.fx"), SOURCE.as_bytes());
}

#[test]
fn a_depfile_lists_the_includes() {
    let desk = desk();
    desk.fnavk("compile Glow.fx -I library --depfile rule").succeeds();
    assert_eq!(desk.read("rule"), b"Glow.fxb: Glow.fx library/parts/Colours.fxh\n");
}

#[test]
fn watching_follows_an_include_through_an_error() {
    let desk = desk();
    let (reader, writer) = std::io::pipe().unwrap();
    let mut command = desk.fnavk("compile Glow.fx -I library --watch");
    let mut watcher =
        command.stdout(Stdio::from(writer.try_clone().unwrap())).stderr(Stdio::from(writer)).spawn().unwrap();
    drop(command);
    let mut lines = BufReader::new(reader).lines().map(Result::unwrap);
    let mut tints = Vec::new();
    for (include, awaited) in
        [(None, "Wrote"), (Some("#error broken"), "#error broken"), (Some("#define TINT 7.0"), "Wrote")]
    {
        if let Some(text) = include {
            desk.write("staged", text);
            std::fs::rename(desk.path("staged"), desk.path("library/parts/Colours.fxh")).unwrap();
        }
        lines.find(|line| line.contains(awaited));
        tints.push(tint(&desk, "Glow.fxb"));
    }
    watcher.kill().unwrap();
    watcher.wait().unwrap();
    assert_eq!(tints, [0.25, 0.25, 7.0]);
}
