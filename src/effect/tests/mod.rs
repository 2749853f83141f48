mod container;
mod matrices;
mod modes;
mod passes;
mod preshaders;
mod refusals;
mod states;

use super::*;
use crate::shader::RegisterSet;
use crate::xna::Stage;

pub const EVERYTHING: &str = include_str!("everything.fxa");

fn assemble(source: &str) -> Vec<u8> {
    fnavk_asm::effect(source).unwrap()
}

fn load(source: &str) -> Effect {
    Effect::parse(&assemble(source)).unwrap()
}

fn floats<const COUNT: usize>(numbers: [f32; COUNT]) -> [u32; COUNT] {
    numbers.map(f32::to_bits)
}

fn value<'a>(effect: &'a Effect, name: &str) -> &'a Value {
    let mut values = effect.parameters().iter().map(|parameter| &parameter.value);
    values.find(|value| value.ty.name.as_ref().unwrap().to_str() == Ok(name)).unwrap()
}

/// An effect of one pass with this vertex shader, applied once.
fn vertex_pass(parameters: &str, code: &str) -> Host {
    let mut host =
        Host::new(load(&format!("{parameters} technique {{ pass {{ VertexShader = asm {{ vs_2_0\n{code} }}; }} }}")));
    host.apply(0, 0);
    host
}

/// One copy of an effect, as a host would use it.
struct Host {
    effect: Effect,
    instance: Instance,
    values: Vec<u32>,
    blocks: [Option<(usize, Vec<u32>)>; 2],
}

impl Host {
    fn new(effect: Effect) -> Self {
        Self { instance: Instance::new(&effect), values: effect.defaults().to_vec(), effect, blocks: [None, None] }
    }

    fn set(&mut self, name: &str, words: &[u32]) {
        self.values[value(&self.effect, name).words.clone()][..words.len()].copy_from_slice(words);
    }

    /// Returns the shaders that the pass sets.
    fn apply(&mut self, technique: usize, pass: usize) -> [Option<usize>; 2] {
        let pass = &self.effect.techniques()[technique].passes[pass];
        let applied = self.instance.apply(&self.effect, pass, &mut self.values);
        for (stage, applied) in [Stage::Vertex, Stage::Pixel].into_iter().zip(applied) {
            let Some(Applied { shader, constants }) = applied else { continue };
            let shader = &self.effect.shaders()[shader];
            assert_eq!((shader.stage(), shader.constants().words()), (stage, constants.len()));
        }
        self.blocks = applied.map(|applied| applied.map(|applied| (applied.shader, applied.constants.to_vec())));
        applied.map(|applied| applied.map(|applied| applied.shader))
    }

    fn register(&self, stage: Stage, set: RegisterSet, register: u32) -> &[u32] {
        let (shader, block) = self.blocks[stage as usize].as_ref().unwrap();
        let slot = self.effect.shaders()[*shader].constants().slot(set, register).unwrap();
        &block[slot..][..if set == RegisterSet::Bool { 1 } else { 4 }]
    }
}
