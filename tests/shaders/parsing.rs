//! What parsing reports about a shader, and what it refuses.

use FNA3D::shader::RegisterSet::{Bool, Float, Int};
use FNA3D::shader::*;
use FNA3D::xna::{Semantic, Stage, TextureKind, Usage};

use crate::programs::{assemble, lines};

fn parse(text: &str) -> Shader {
    Shader::parse(&assemble(text)).unwrap()
}

#[track_caller]
fn assert_refused(text: &str, offset: usize, fault: Fault) {
    assert_eq!(Shader::parse(&assemble(text)).unwrap_err(), ShaderError { offset, fault }, "{text}");
}

#[track_caller]
fn fault_of(text: &str) -> Fault {
    Shader::parse(&assemble(text)).unwrap_err().fault
}

#[test]
fn only_what_is_used_is_listed() {
    let vertex = parse("vs_2_0|dcl_normal v9|dcl_color1 v1|dcl_position v0|add oPos, v9, v0|mov oPts, v0.x");
    let semantics = [Usage::Position, Usage::Normal].map(|usage| Semantic { usage, index: 0 });
    assert_eq!((vertex.stage(), vertex.inputs(), vertex.writes_point_size()), (Stage::Vertex, &semantics[..], true));

    let pixel =
        parse("ps_2_0|dcl t0|dcl_2d s0|dcl_cube s9|dcl_volume s2|texld r0, t0, s9|texld oC2, r0, s2|mov oC0, r0");
    let used = |register, kind| SamplerUse { register, kind };
    assert_eq!(pixel.samplers(), [used(2, Some(TextureKind::Volume)), used(9, Some(TextureKind::Cube))]);
    assert_eq!((pixel.color_outputs(), pixel.constants().words()), (0b101, 0));

    let old = parse("ps_1_1|texcoord t0|tex t3|mul r0, t0, t3");
    assert_eq!((old.samplers(), old.color_outputs()), (&[used(3, None)][..], 1));
}

#[test]
fn constants_are_packed() {
    let shader = parse(
        "vs_2_0|def c7, 1, 2, 3, 4|m3x2 r0.xy, c200, c63|rep i5|if b9|mov oPos, c7|endif|if b2|endif|endrep|\
         sincos r0.x, r0.x, c1, c2",
    );
    let layout = shader.constants();
    assert_eq!([63, 64, 200].map(|register| layout.slot(Float, register)), [Some(0), Some(4), Some(8)]);
    assert_eq!([layout.slot(Int, 5), layout.slot(Bool, 2), layout.slot(Bool, 9)], [Some(12), Some(16), Some(17)]);
    assert_eq!([1, 7, 65, u32::MAX].map(|register| layout.slot(Float, register)), [None; 4]);
    assert_eq!(layout.initial_words(), [0; 20]);
}

#[test]
fn the_constant_table_bounds_relative_addresses() {
    let words_for = |base: u32| {
        let shader = format!("vs_2_0|bind c2, Bones|def c0, 1, 0, 0, 0|mov oPos, c{base}[a0.x]");
        let effect = format!("float4 Bones[10]; technique {{ pass {{ VertexShader = asm {{|{shader}|}}; }} }}");
        let effect = fnavk_asm::effect(&lines(&effect)).unwrap();
        let start = effect.windows(4).position(|word| word == 0xfffe_0200_u32.to_le_bytes()).unwrap();
        let shader = Shader::parse(&effect[start..]).unwrap();
        assert_eq!(shader.comments().map(|(at, words)| (at, words[0].to_le_bytes())).next(), Some((8, *b"CTAB")));
        assert_eq!((shader.constants().slot(Float, 0), shader.constants().slot(Float, 11)), (None, Some(44)));
        shader.constants().initial_words()
    };
    // A vector of zeros follows the registers.
    assert_eq!((words_for(3).len(), words_for(3)[0]), (13 * 4, 1f32.to_bits()));
    assert_eq!(words_for(12).len(), 257 * 4);
}

#[test]
fn every_cut_is_refused() {
    let bytecode = assemble("vs_3_0|dword 0x0002FFFE, 1, 2|dcl_position o0|def c0, 1, 2, 3, 4|mov o0, c0[a0.x]");
    for length in 0..bytecode.len() {
        let error = Shader::parse(&bytecode[..length]).unwrap_err();
        assert!(error.fault == Fault::Truncated && error.offset <= length, "{length}: {error}");
    }
    let padded = [&bytecode[..], &[7; 9]].concat();
    assert_eq!(Shader::parse(&padded).unwrap().tokens().len() * 4, bytecode.len());
}

#[test]
fn wrong_instructions_are_refused_with_their_offset() {
    let operand = |mnemonic, register: &str| Fault::Operand(mnemonic, register.into());
    assert_refused("vs_4_0", 0, Fault::Version(0xfffe_0400));
    assert_refused("vs_2_0|nop|dword 49", 8, Fault::Opcode(49));
    assert_refused("vs_3_0|texkill r0", 4, Fault::Opcode(65));
    assert_refused("ps_3_0|sincos r0.x, c0.x, c1, c2", 4, Fault::Length("sincos"));
    assert_refused("ps_1_4|tex t0", 4, operand("texld", "t0"));
    assert_refused("ps_1_1|dword 1, 0x800F0000, 0", 4, Fault::Length("mov"));
    assert_refused("ps_3_0|dword 0x02070029, 0x80000000, 0x80000000|endif", 4, Fault::Control("if"));
    assert_refused("ps_2_0|mov oPos, c0", 4, Fault::RegisterType(4));
    assert_refused("ps_2_0|nop|mov oC4, c0", 8, Fault::RegisterIndex("oC4".into()));
    assert_refused("vs_2_0|m4x4 r0, r0, c957", 4, Fault::RegisterIndex("c960".into()));
    assert_refused("vs_3_0|dcl_2d s4", 4, Fault::RegisterIndex("s4".into()));
    assert_refused("vs_2_0|mov c0, r0", 4, operand("mov", "c0"));
    assert_refused("vs_2_0|mov r0, oT0", 4, operand("mov", "oT0"));
    assert_refused("vs_2_0|rep c0|endrep", 4, operand("rep", "c0"));
    assert_refused("ps_2_0|mov r0, !r0", 4, Fault::Modifier(13));
    assert_refused("ps_2_0|mov r0, r0_dz", 4, Fault::Modifier(9));
    assert_refused("vs_3_0|mov r0, r1[a0.x]", 4, Fault::Relative);
    assert_refused("vs_3_0|mov r0, c1[r0.x]", 4, Fault::Relative);
    assert_refused("vs_3_0|(p0) ret", 4, Fault::Predicated("ret"));
    assert_refused("vs_3_0|dword 0x0200001F, 0x8000000E, 0x900F0000", 4, Fault::Declaration(0x8000_000e));
    assert_refused("vs_1_1|mov oPos, v0", 4, Fault::Undeclared("v0".into()));
    assert_refused("vs_3_0|mov o2, c0", 4, Fault::Undeclared("o2".into()));
    assert_refused("ps_2_0|texld r0, r0, s1", 4, Fault::Undeclared("s1".into()));
    assert_refused("ps_2_0|dcl_2d s1|dcl_cube s1", 16, Fault::Redeclared("s1".into()));
    assert_refused("ps_3_0|dcl_color v0.xy|dcl_fog v0.y", 16, Fault::Redeclared("v0".into()));
    assert_refused("ps_1_1|tex t0|texm3x3pad t1, t0|texm3x3tex t2, t0", 24, Fault::MatrixRows("texm3x3tex"));
}

#[test]
fn wrong_flow_control_is_refused_with_its_offset() {
    assert_refused("vs_3_0|endif", 4, Fault::Misplaced("endif"));
    assert_refused("vs_3_0|if b0|else|else|endif", 16, Fault::Misplaced("else"));
    assert_refused("vs_3_0|rep i0|endloop", 12, Fault::Misplaced("endloop"));
    assert_refused("vs_3_0|if b0|ret|endif", 12, Fault::Misplaced("ret"));
    assert_refused("vs_3_0|rep i0|call l0|endrep|ret|label l0|break|ret", 36, Fault::Misplaced("break"));
    assert_refused("vs_3_0|nop|rep i0", 8, Fault::Unclosed("rep"));
    assert_refused("vs_3_0|call l1", 4, Fault::Label(1));
    assert_refused("vs_3_0|call l0|ret|label l0|call l0|ret", 24, Fault::Label(0));
    assert_refused("vs_3_0|ret|label l0|ret|label l0|ret", 8, Fault::Redeclared("l0".into()));
}

#[test]
fn limits_are_exact() {
    let nested = |depth| format!("vs_3_0|{}{}", "if b0|".repeat(depth), "endif|".repeat(depth));
    parse(&nested(MAX_NESTING));
    assert_eq!(fault_of(&nested(MAX_NESTING + 1)), Fault::Nesting);

    let calls = |depth, times| {
        let routine = |label| format!("{}ret|label l{label}|", format!("call l{label}|").repeat(times));
        format!("vs_3_0|{}ret", String::from_iter((0..depth).map(routine)))
    };
    parse(&calls(MAX_CALL_DEPTH, 1));
    assert_eq!(fault_of(&calls(MAX_CALL_DEPTH + 1, 1)), Fault::CallDepth);
    assert_eq!(fault_of(&calls(MAX_CALL_DEPTH, 5)), Fault::TooManyInstructions);

    let varyings = |count| {
        format!("ps_3_0|{}", String::from_iter((0..count).map(|n| format!("dcl_texcoord{n} v{n}|mov oC0, v{n}|"))))
    };
    parse(&varyings(MAX_VARYINGS));
    assert_eq!(fault_of(&varyings(MAX_VARYINGS + 1)), Fault::TooManyVaryings);

    let nops = |count: usize| [&assemble("vs_3_0")[..4], &vec![0; count * 4], &[0xff, 0xff, 0, 0]].concat();
    Shader::parse(&nops(MAX_INSTRUCTIONS)).unwrap();
    assert_eq!(Shader::parse(&nops(MAX_INSTRUCTIONS + 1)).unwrap_err().fault, Fault::TooManyInstructions);
    assert_eq!(Shader::parse(&nops(MAX_BYTES / 4)).unwrap_err().fault, Fault::TooLarge);
}
