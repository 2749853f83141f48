//! `fnavk assemble` and `fnavk effect`.

use std::fs;
use std::path::Path;
use std::process::Command;

use tempfile::TempDir;

const EVERYTHING: &str = include_str!("../../src/effect/tests/everything.fxa");
const EFFECT_READER: &str = "Microsoft.Xna.Framework.Content.EffectReader, Microsoft.Xna.Framework.Graphics";

/// Runs the command where `contents` is a file called `in`. Gives its output, or its complaint.
fn fnavk_in(directory: &Path, contents: &[u8], arguments: &[&str]) -> Result<String, String> {
    fs::write(directory.join("in"), contents).unwrap();
    let output = Command::new(env!("CARGO_BIN_EXE_fnavk")).args(arguments).current_dir(directory).output().unwrap();
    match output.status.code() {
        Some(0) => Ok(String::from_utf8(output.stdout).unwrap()),
        Some(1) => Err(String::from_utf8(output.stderr).unwrap()),
        _ => panic!("{output:?}"),
    }
}

fn list(contents: &[u8]) -> Result<String, String> {
    fnavk_in(TempDir::new().unwrap().path(), contents, &["effect", "in", "--disassemble"])
}

fn xnb_body(reader: &str, asset: &[u8]) -> Vec<u8> {
    [&[1, reader.len() as u8], reader.as_bytes(), &[0, 0, 0, 0, 0, 1], &(asset.len() as u32).to_le_bytes(), asset]
        .concat()
}

fn xnb(flags: u8, body: &[u8]) -> Vec<u8> {
    [&b"XNBw\x05"[..], &[flags], &(body.len() as u32 + 10).to_le_bytes(), body].concat()
}

/// One stored LZX block, cut into XNB's frames.
fn lzx(body: &[u8]) -> Vec<u8> {
    let [first, second, third, fourth] = (3 << 28 | (body.len() as u32) << 4).to_be_bytes();
    let mut block_header = vec![second, first, fourth, third, 1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0];
    let mut packed = (body.len() as u32).to_le_bytes().to_vec();
    for chunk in body.chunks(0x8000) {
        if chunk.len() < 0x8000 {
            packed.push(0xFF);
            packed.extend((chunk.len() as u16).to_be_bytes());
        }
        packed.extend(((block_header.len() + chunk.len()) as u16).to_be_bytes());
        packed.append(&mut block_header);
        packed.extend(chunk);
    }
    packed
}

#[test]
fn an_assembled_effect_is_listed_and_disassembled() {
    let directory = TempDir::new().unwrap();
    fnavk_in(directory.path(), EVERYTHING.as_bytes(), &["assemble", "in", "-o", "out.fxb"]).unwrap();
    let short = fnavk_in(directory.path(), &[], &["effect", "out.fxb"]).unwrap();
    let long = fnavk_in(directory.path(), &[], &["effect", "-d", "out.fxb"]).unwrap();
    insta::assert_snapshot!("listing", short);
    insta::assert_snapshot!("disassembly", long.strip_prefix(&short).unwrap());
}

#[test]
fn matrices_structs_and_states_are_listed_as_their_source_has_them() {
    let source = "row_major float2x3 M = { 1, 2, 3, 4, 5, 6 };
        struct Lamp { int2x2 Turn; bool On; }; Lamp Key = { 1, 2, 3, 4, true }; int Index; float Table[2];
        technique T { pass P { 125 = { 1, 2, 3, 4, 5 }; ZFunc = Table[Index]; ZWriteEnable = <Key.On>; } }";
    insta::assert_snapshot!("values", list(&fnavk_asm::effect(source).unwrap()).unwrap());
}

#[test]
fn the_spirv_that_it_writes_is_valid() {
    let directory = TempDir::new().unwrap();
    fnavk_in(directory.path(), &fnavk_asm::effect(EVERYTHING).unwrap(), &["effect", "in", "--spirv", "made"]).unwrap();
    for name in ["shader0.frag.spv", "shader1.frag.spv", "shader2.vert.spv"] {
        let file = directory.path().join("made").join(name);
        let status = Command::new("spirv-val").args(["--target-env", "vulkan1.1"]).arg(file).status();
        assert!(status.expect("spirv-val is in the package spirv-tools").success(), "{name}");
    }
}

#[test]
fn an_xnb_file_lists_as_its_effect() {
    let code = fnavk_asm::effect(&format!("{EVERYTHING} float4 SpansFrames[5000];")).unwrap();
    let (body, expected) = (xnb_body(EFFECT_READER, &code), list(&code).unwrap());
    assert_eq!(list(&xnb(0, &body)).unwrap(), expected);
    assert_eq!(list(&xnb(0x80, &lzx(&body))).unwrap(), expected);
}

#[test]
fn other_files_are_refused_by_name() {
    let packed = xnb(0x80, &lzx(&xnb_body(EFFECT_READER, &[0; 100])));
    let cases = [
        b"MGFX\x0a".to_vec(),
        xnb(0, &xnb_body(EFFECT_READER, b"MGFX\x0a")),
        xnb(0, &xnb_body(EFFECT_READER, b"\xFE\xFF\x09\x01")),
        xnb(0, &xnb_body("Microsoft.Xna.Framework.Content.Texture2DReader", &[])),
        xnb(0x40, &[]),
        xnb(0x80, &[0xFF; 4]),
        packed[..packed.len() - 1].to_vec(),
        xnb(0x80, &[9, 0, 0, 0, 0, 4, 0xFF, 0xFF, 0xFF, 0xFF]),
    ];
    insta::assert_snapshot!("refusals", String::from_iter(cases.iter().map(|file| list(file).unwrap_err())));
}

#[test]
fn a_wrong_source_is_reported_and_nothing_is_written() {
    let directory = TempDir::new().unwrap();
    let assemble = |source: &[u8]| fnavk_in(directory.path(), source, &["assemble", "in", "-o", "out"]).unwrap_err();
    assert_eq!(assemble(b"\xEF\xBB\xBF// caf\xE9\r\nflot x;"), "fnavk: in:2: `flot` is not a type\n");
    assert!(assemble(b"\xFF\xFEf\0l\0").contains("not UTF-8"));
    assert!(assemble(b"pixelshader P = asm { ps_2_0\n mov oC0, r99 };").contains("r99"));
    assert!(!directory.path().join("out").exists());
}
