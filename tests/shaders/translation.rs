//! Whatever parses must disassemble and translate, with no GPU involved.

use std::collections::HashSet;
use std::io::Write;
use std::process::{Command, Stdio};

use FNA3D::shader::*;
use FNA3D::xna::{Enumerated, Stage, TextureKind};
use fastrand::Rng;

use crate::programs::{self, OTHERS, assemble};
use crate::random;

fn all_bytecode() -> Vec<Vec<u8>> {
    let cases = [programs::arithmetic(), programs::flow_control(), programs::textures()].concat();
    let cases = cases.into_iter().chain((0..14).map(random::program));
    cases.map(|case| case.bytecode()).chain(OTHERS.map(assemble)).collect()
}

fn translate_some_variant(shader: &Shader, random: &mut Rng) -> Vec<u32> {
    use InputKind::*;
    if shader.stage() == Stage::Vertex {
        let pixel = Shader::parse(&assemble(OTHERS[random.usize(..3)])).unwrap();
        let inputs = [(); 16].map(|()| [Missing, Float, Unsigned, Signed][random.usize(..4)]);
        return translate_vertex(shader, &pixel, &VertexVariant { inputs, points: random.bool() });
    }
    let sampler_kinds = [(); 6].map(|()| TextureKind::ALL[random.usize(..3)]);
    let (point_sprite, targets, alpha_targets) = (random.bool(), random.u8(..16), random.u8(..16));
    let (float_textures, huge_constants) = (random.bool(), random.bool());
    translate_pixel(
        shader,
        &PixelVariant { point_sprite, sampler_kinds, targets, alpha_targets, float_textures, huge_constants },
    )
}

fn assert_valid(spirv: &[u32], shader: &Shader) {
    let mut command = Command::new("spirv-val");
    command.args(["--target-env", "vulkan1.1", "-"]).stdin(Stdio::piped()).stderr(Stdio::piped());
    let mut validator = command.spawn().expect("the tests need spirv-val, from SPIRV-Tools");
    validator.stdin.take().unwrap().write_all(bytemuck::cast_slice(spirv)).unwrap();
    let output = validator.wait_with_output().unwrap();
    assert!(output.status.success(), "{}\n{shader}", String::from_utf8_lossy(&output.stderr));
}

#[test]
fn disassembly_assembles_to_the_same_bytecode() {
    for bytecode in all_bytecode() {
        let text = Shader::parse(&bytecode).unwrap().to_string();
        assert!(assemble(&text) == bytecode, "{text}");
    }
}

#[test]
fn disassembly_is_in_microsofts_syntax() {
    let text = "vs_2_x\ndef c0, 1, -0.25, 1e-7, 0\ndcl_texcoord2 v0\nrep i0\n  if_lt v0.x, c0.y\n    \
                (!p0.w) mad_sat oT0.xz, -v0_abs.yxzw, c4[a0.y], r1\n  endif\nendrep\n";
    assert_eq!(Shader::parse(&assemble(text)).unwrap().to_string(), text);
}

#[test]
fn every_instruction_gives_valid_spirv() {
    let mut random = Rng::with_seed(1);
    for bytecode in all_bytecode() {
        let shader = Shader::parse(&bytecode).unwrap();
        assert_valid(&translate_some_variant(&shader, &mut random), &shader);
    }
}

#[test]
fn a_pixel_shader_protects_only_the_products_that_need_it() {
    let source =
        "ps_3_0|dcl_texcoord v0|dcl_2d s0|texld r0, v0, s0|dp3 r1, r0, c0|if b0|mul r1, r1, c1|endif|mul oC0, r0, r1";
    let shader = Shader::parse(&assemble(&programs::lines(source))).unwrap();
    let selections_and_clamps = |float_textures, huge_constants| {
        let spirv =
            translate_pixel(&shader, &PixelVariant { targets: 1, float_textures, huge_constants, ..<_>::default() });
        let starts = std::iter::successors(Some(5), |&at| Some(at + (spirv.get(at)? >> 16) as usize));
        let opcodes = Vec::from_iter(starts.filter_map(|at| Some(spirv.get(at)? & 0xFFFF)));
        [spirv::Op::Select, spirv::Op::ExtInst].map(|op| opcodes.iter().filter(|&&code| code == op as u32).count())
    };
    assert_eq!(selections_and_clamps(false, false), [0, 0]);
    assert_eq!(selections_and_clamps(true, false), [0, 4]);
    assert_eq!(selections_and_clamps(false, true), [6, 0]);
}

/// `FNAVK_MUTANTS` sets how many are tried.
#[test]
fn mutants_are_refused_or_give_valid_spirv() {
    let mutants = std::env::var("FNAVK_MUTANTS").map_or(1500, |count| count.parse().unwrap());
    let (originals, mut random, mut seen) = (all_bytecode(), Rng::with_seed(2), HashSet::new());
    for _ in 0..mutants {
        let [original, donor] = [(); 2].map(|()| &originals[random.usize(..originals.len())]);
        let mut words: Vec<u32> = bytemuck::pod_collect_to_vec(original);
        let donor: Vec<u32> = bytemuck::pod_collect_to_vec(donor);
        for _ in 0..random.u32(1..4) {
            let (at, from) = (random.usize(..words.len()), random.usize(..donor.len()));
            match random.u32(..6) {
                0 => words[at] = donor[from],
                1 => words[0] = donor[0],
                2 => drop(words.splice(at..at, donor[from..].iter().copied().take(random.usize(1..6)))),
                _ => words[at] ^= 1 << random.u32(..32),
            }
        }
        match Shader::parse(bytemuck::cast_slice(&words)) {
            Err(error) => assert!(error.offset <= words.len() * 4, "{error}"),
            Ok(shader) => {
                assert!(shader.to_string().ends_with('\n') && shader.constants().words() <= 4096);
                let spirv = translate_some_variant(&shader, &mut random);
                if seen.insert(spirv.clone()) {
                    assert_valid(&spirv, &shader);
                }
            }
        }
    }
    assert!(seen.len() > mutants / 20, "only {} mutants were accepted", seen.len());
}
