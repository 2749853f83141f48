//! Expected tokens are worked out from the bit layouts in Microsoft's "Direct3D Shader Codes" reference.

fn words(bytes: &[u8]) -> Vec<u32> {
    bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect()
}

#[test]
fn instructions_have_their_documented_tokens() {
    let cases: &[(&str, &str, &[u32])] = &[
        ("vs_1_1", "dcl_texcoord3 v2", &[0x1F, 0x8003_0005, 0x900F_0002]),
        ("vs.1.1", "mov oPos, c[a0.x + 5]", &[1, 0xC00F_0000, 0xA0E4_2005]),
        ("vs_2_0", "mov oT1.xz, -c5[a0.y].wx", &[0x0300_0001, 0xE005_0001, 0xA103_2005, 0xB055_0000]),
        ("vs_3_0", "mov o[aL + 2], v0", &[0x0300_0001, 0xE00F_2002, 0xF0E4_0800, 0x90E4_0000]),
        ("vs_3_0", "(!p0.x) add r0, r1, r2", &[0x1400_0002, 0x800F_0000, 0xBD00_1000, 0x80E4_0001, 0x80E4_0002]),
        ("vs_2_x", "if_le r0.x, -r1_abs.y", &[0x0206_0029, 0x8000_0000, 0x8C55_0001]),
        ("vs_2_x", "break_pred p0.w", &[0x0100_0060, 0xB0FF_1000]),
        ("vs_2_0", "callnz l3, !b1", &[0x0200_001A, 0xA0E4_1003, 0xEDE4_0801]),
        ("vs_2_0", "defi i1, 3, -1, 2, 0", &[0x0500_0030, 0xF00F_0001, 3, u32::MAX, 2, 0]),
        ("vs_2_0", "defb b2, true", &[0x0200_002F, 0xE00F_0802, 1]),
        ("ps_1_1", "+mul_d2_sat r0.a, 1 - t0, v0_bx2", &[0x4000_0005, 0x8F18_0000, 0xB6E4_0000, 0x94E4_0000]),
        ("ps_1_4", "texld r1, t0_dw.xyw", &[0x42, 0x800F_0001, 0xBAF4_0000]),
        ("ps_1_4", "phase ; second half", &[0xFFFD]),
        ("ps_2_0", "def c1, 1, -2.0f, inf, 0", &[0x0500_0051, 0xA00F_0001, 0x3F80_0000, 0xC000_0000, 0x7F80_0000, 0]),
        ("ps_2_0", "dcl_cube s3", &[0x0200_001F, 0x9800_0000, 0xA00F_0803]),
        ("ps_2_0", "texldp_pp r0, t0, s1", &[0x0301_0042, 0x802F_0000, 0xB0E4_0000, 0xA0E4_0801]),
        ("ps_3_0", "dcl_color1_centroid v0.rg", &[0x0200_001F, 0x8001_000A, 0x9043_0000]),
        ("ps_3_0", "mov oDepth, vFace // comment", &[0x0200_0001, 0x900F_0800, 0x90E4_1001]),
        ("ps_3_0", "dword 0xABCD, 7", &[0xABCD, 7]),
    ];
    for (model, instruction, expected) in cases {
        let code = words(&fnavk_asm::shader(&format!("{model}\n{instruction}")).unwrap());
        assert_eq!(&code[1..code.len() - 1], *expected, "{instruction}");
    }
    assert_eq!(words(&fnavk_asm::shader("ps_2_x").unwrap()), [0xFFFF_0201, 0xFFFF]);
}

#[test]
fn a_byte_order_mark_and_other_line_ends_change_nothing() {
    for source in [include_str!("../examples/sprite.fxa"), include_str!("../examples/lit.fxa")] {
        for line_end in ["\r\n", "\r"] {
            let other = format!("\u{feff}{}", source.replace('\n', line_end));
            assert_eq!(fnavk_asm::effect(&other).unwrap(), fnavk_asm::effect(source).unwrap());
        }
    }
    assert_eq!(fnavk_asm::shader("ps_2_0 ; comment\rnop\r").unwrap(), fnavk_asm::shader("ps_2_0\nnop").unwrap());
}

#[test]
fn the_manuals_example_assembles() {
    let example = include_str!("../README.md").split("```").nth(1).unwrap();
    assert_eq!(words(&fnavk_asm::effect(example).unwrap())[0], 0xFEFF_0901);
}

#[test]
fn errors_name_their_line_and_cause() {
    let cases = [
        ("\nflot x;", "line 2: `flot` is not a type"),
        ("// one\r\r\nflot x;", "line 3: `flot` is not a type"),
        ("", "line 1: the source has no parameter and no technique"),
        ("\u{feff}// nothing\n;", "line 2: the source has no parameter and no technique"),
        ("shader S { ps_2_0 }", "line 1: the source has no parameter and no technique"),
        ("row_major float4 x;", "line 1: `float4` is not a matrix, so it has no packing order"),
        ("technique { pass { ZFunc = float 1; } }", "line 1: expected an expression, found `1`"),
        ("float2 x = { 1 };", "line 1: `x` needs 2 values"),
        ("float x = { 1, 2 };", "line 1: expected `;`, found `2`"),
        ("float x;\nint x;", "line 2: the parameter `x` is declared twice"),
        ("float4 x[4000000000];", "line 1: a variable holds at most 1048576 values"),
        ("shader S {\nps_2_0\n\nmove r0, r1\n}", "line 4: `move` is not an instruction"),
        ("shader S {\nps_2_0\nadd r0, r1 }", "line 3: `add` takes 3 operands, not 2"),
        ("shader S {\nps_2_0\nmov r0.yx, r1 }", "line 3: `r0.yx` is not a register with a write mask"),
        ("shader S {\nps_2_0\nmov r0, q1 }", "line 3: `q1` is not a register"),
        ("shader S {\nps_2_0\nbind c0, X }", "line 3: no parameter `X` is declared above"),
        (
            "shader S {\nps_2_0\npreshader {\nmov oc0.xz, c0.xy } }",
            "line 4: the components of `oc0.xz` are not consecutive",
        ),
        ("shader S {\nps_2_0", "line 1: this `{` is never closed"),
        ("shader S { ps_2_0 }\ntechnique { pass { VertexShader = S; } }", "line 2: `S` is a shader of the other stage"),
        ("technique { pass {\nCullMode = Back; } }", "line 2: `Back` is not one of None, CW, CCW"),
        ("technique {", "line 1: expected `pass`, but the source ends"),
    ];
    for (source, message) in cases {
        assert_eq!(fnavk_asm::effect(source).unwrap_err().to_string(), message);
    }
}

#[test]
fn every_prefix_of_a_source_assembles_or_fails_within_it() {
    let source = include_str!("../examples/lit.fxa");
    for end in 0..source.len() {
        if let Err(error) = fnavk_asm::effect(&source[..end]) {
            assert!(error.line <= source[..end].split('\n').count(), "{error}");
        }
    }
}
