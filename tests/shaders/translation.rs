//! Whatever parses must disassemble and translate, with no GPU involved.

use std::cell::RefCell;
use std::collections::HashSet;
use std::io::Write;
use std::process::{Command, Stdio};

use FNA3D::shader::*;
use FNA3D::xna::{Enumerated, Stage, TextureKind};
use fastrand::Rng;
use proptest::prelude::{Strategy, any, prop, prop_assert, prop_oneof};
use proptest::sample::Index;

use crate::programs::{self, OTHERS, assemble};
use crate::random;

fn all_bytecode() -> Vec<Vec<u8>> {
    let cases = [programs::arithmetic(), programs::flow_control(), programs::textures()].concat();
    let cases = cases.into_iter().chain(random::samples());
    cases.map(|case| case.bytecode()).chain(OTHERS.map(assemble)).collect()
}

fn translate_some_variant(shader: &Shader, random: &mut Rng) -> Vec<u32> {
    use InputKind::*;
    if shader.stage() == Stage::Vertex {
        let pixel = Shader::parse(&assemble(OTHERS[random.usize(..3)])).unwrap();
        let inputs = [(); 16].map(|()| [Missing, Float, Unsigned, Signed][random.usize(..4)]);
        let [points, legacy_multiply, storage_constants] = [(); 3].map(|()| random.bool());
        return translate_vertex(
            shader,
            pixel.inputs(),
            &VertexVariant { inputs, points, legacy_multiply, storage_constants },
        );
    }
    let sampler_kinds = [(); 6].map(|()| TextureKind::ALL[random.usize(..3)]);
    let (point_sprite, targets, alpha_targets) = (random.bool(), random.u8(..16), random.u8(..16));
    let [float_textures, huge_constants, saturated_colors, legacy_multiply] = [(); 4].map(|()| random.bool());
    translate_pixel(
        shader,
        &PixelVariant {
            point_sprite,
            sampler_kinds,
            targets,
            alpha_targets,
            float_textures,
            huge_constants,
            saturated_colors,
            legacy_multiply,
        },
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

/// One change to a shader's tokens. Some take tokens from a second shader, the donor.
#[derive(Clone, Debug)]
enum Mutation {
    FlipBit { at: Index, bit: u32 },
    Replace { at: Index, from: Index },
    TakeVersion,
    Insert { at: Index, from: Index, length: usize },
}

impl Mutation {
    fn strategy() -> impl Strategy<Value = Self> {
        prop_oneof![
            3 => (any::<Index>(), 0..32u32).prop_map(|(at, bit)| Self::FlipBit { at, bit }),
            1 => any::<[Index; 2]>().prop_map(|[at, from]| Self::Replace { at, from }),
            1 => prop::strategy::Just(Self::TakeVersion),
            1 => (any::<[Index; 2]>(), 1..6usize).prop_map(|([at, from], length)| Self::Insert { at, from, length }),
        ]
    }

    fn apply(&self, words: &mut Vec<u32>, donor: &[u32]) {
        match self {
            Self::FlipBit { at, bit } => *at.get_mut(words) ^= 1 << bit,
            Self::Replace { at, from } => *at.get_mut(words) = *from.get(donor),
            Self::TakeVersion => words[0] = donor[0],
            Self::Insert { at, from, length } => {
                let (at, from) = (at.index(words.len()), from.index(donor.len()));
                words.splice(at..at, donor[from..].iter().copied().take(*length));
            }
        }
    }
}

/// `FNAVK_MUTANTS` sets how many are tried.
#[test]
fn mutants_are_refused_or_give_valid_spirv() {
    let mutants = std::env::var("FNAVK_MUTANTS").map_or(1500, |count| count.parse().unwrap());
    let originals = Vec::from_iter(all_bytecode().iter().map(|code| bytemuck::pod_collect_to_vec::<u8, u32>(code)));
    let validated = RefCell::new(HashSet::new());
    let mutations = prop::collection::vec(Mutation::strategy(), 1..4);
    let strategy = (any::<[Index; 2]>(), mutations, any::<u64>().no_shrink());
    let outcome = random::runner(mutants, 2).run(&strategy, |([original, donor], mutations, variant)| {
        let mut words = original.get(&originals).clone();
        let donor: &Vec<u32> = donor.get(&originals);
        mutations.iter().for_each(|mutation| mutation.apply(&mut words, donor));
        match Shader::parse(bytemuck::cast_slice(&words)) {
            Err(error) => prop_assert!(error.offset <= words.len() * 4, "{error}"),
            Ok(shader) => {
                prop_assert!(shader.to_string().ends_with('\n') && shader.constants().words() <= 4096);
                let spirv = translate_some_variant(&shader, &mut Rng::with_seed(variant));
                if !validated.borrow().contains(&spirv) {
                    assert_valid(&spirv, &shader);
                    validated.borrow_mut().insert(spirv);
                }
            }
        }
        Ok(())
    });
    outcome.unwrap_or_else(|error| panic!("{error}"));
    let accepted = validated.borrow().len();
    assert!(accepted > mutants as usize / 20, "only {accepted} mutants were accepted");
}
