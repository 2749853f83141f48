//! Applies passes.
//!
//! Parameters are copied at every apply, because the host writes them without a call. A preshader runs only when its
//! inputs have changed. Once a shader has been applied, applying it again allocates nothing.

use super::preshader::{InputSnapshot, Registers};
use super::states::{Computation, ComputedState, Selector};
use super::types::Scalar;
use super::{Effect, Pass, ShaderChoice};
use crate::xna::Stage;

/// A shader that a pass sets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Applied<'a> {
    /// Its index in [`Effect::shaders`].
    pub shader: usize,
    /// Its whole constant block.
    pub constants: &'a [u32],
}

/// What one copy of an effect keeps between applies.
pub struct Instance {
    /// A block is made at its shader's first use, since most copies use few of their shaders.
    blocks: Vec<Option<ConstantBlock>>,
    expressions: Vec<CachedExpression>,
    /// All preshaders share these, as only one runs at a time.
    registers: Registers,
}

struct ConstantBlock {
    /// These keep the preshader's results while its inputs stay the same.
    words: Vec<u32>,
    inputs: InputSnapshot,
}

#[derive(Default)]
struct CachedExpression {
    results: Vec<f64>,
    inputs: InputSnapshot,
}

impl Instance {
    pub fn new(effect: &Effect) -> Self {
        Self {
            blocks: effect.shaders.iter().map(|_| None).collect(),
            expressions: effect.expressions.iter().map(|_| CachedExpression::default()).collect(),
            registers: Registers::default(),
        }
    }

    /// Returns the shaders that the pass sets, by `Stage`, and writes the states that expressions compute into `values`.
    /// `pass` is one of `effect`'s, and `values` is laid out as its defaults.
    #[inline(always)]
    pub fn apply(&mut self, effect: &Effect, pass: &Pass, values: &mut [u32]) -> [Option<Applied<'_>>; 2] {
        for state in pass.computed_states.iter().chain(&effect.computed_sampler_states) {
            self.compute(effect, state, values);
        }
        let vertex = self.apply_stage(effect, pass, Stage::Vertex, values);
        let pixel = self.apply_stage(effect, pass, Stage::Pixel, values);
        [self.applied(vertex), self.applied(pixel)]
    }

    #[inline(always)]
    fn applied(&self, shader: Option<usize>) -> Option<Applied<'_>> {
        Some(Applied { shader: shader?, constants: &self.blocks[shader?].as_ref()?.words })
    }

    #[inline(always)]
    fn apply_stage(&mut self, effect: &Effect, pass: &Pass, stage: Stage, values: &[u32]) -> Option<usize> {
        let shader = self.choose(effect, &pass.shaders[stage as usize].as_ref()?.1, values)?;
        let block = self.fill(effect, shader, values);
        for bump in &pass.bump_states {
            if let Some(slot) = effect.shaders[shader].constants().bump_slot(bump.stage) {
                block[slot + bump.component] = Scalar::Float.encode(bump.scalar.decode(values[bump.word]));
            }
        }
        Some(shader)
    }

    #[inline(always)]
    fn evaluate(&mut self, effect: &Effect, expression: usize, values: &[u32]) -> &[f64] {
        let (preshader, cached) = (&effect.expressions[expression], &mut self.expressions[expression]);
        if preshader.run_if_changed(values, &mut cached.inputs, &mut self.registers) {
            preshader.results(&self.registers).clone_into(&mut cached.results);
        }
        &cached.results
    }

    /// The distance in words to the element that a selector chooses.
    #[inline(always)]
    fn select(&mut self, effect: &Effect, selector: &Selector, values: &[u32]) -> usize {
        selector.offset(self.evaluate(effect, selector.expression, values).first().copied().unwrap_or_default())
    }

    #[inline(never)]
    fn compute(&mut self, effect: &Effect, state: &ComputedState, values: &mut [u32]) {
        match &state.from {
            Computation::Copy { words, scalar, selector } => {
                let offset = selector.as_ref().map_or(0, |selector| self.select(effect, selector, values));
                state.store(values, words.len(), |values, index| scalar.decode(values[words[index] + offset]));
            }
            Computation::Expression(expression) => {
                let results = self.evaluate(effect, *expression, values);
                state.store(values, results.len().min(state.words.len()), |_, index| results[index]);
            }
        }
    }

    #[inline(always)]
    pub(super) fn choose(&mut self, effect: &Effect, choice: &ShaderChoice, values: &[u32]) -> Option<usize> {
        match choice {
            ShaderChoice::Fixed(shader) => Some(*shader),
            ShaderChoice::Element { array, selector } => {
                effect.shader_at(array + self.select(effect, selector, values))
            }
        }
    }

    #[inline(always)]
    fn fill(&mut self, effect: &Effect, shader: usize, values: &[u32]) -> &mut [u32] {
        let program = &effect.programs[shader];
        let first_use =
            || ConstantBlock { words: program.new_block(&effect.shaders[shader]), inputs: InputSnapshot::default() };
        let block = self.blocks[shader].get_or_insert_with(first_use);
        program.copy_parameters(values, &mut block.words);
        if let Some(preshader) = &program.preshader
            && preshader.run_if_changed(values, &mut block.inputs, &mut self.registers)
        {
            program.store_results(&self.registers.components, &mut block.words);
        }
        &mut block.words
    }
}
