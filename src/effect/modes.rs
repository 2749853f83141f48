//! Lists the pairs of shaders that an effect's passes can set, so that they can be compiled before a draw.
//!
//! Where parameters choose the shaders, as `ShaderIndex` does in the stock effects, each is tried with small whole numbers.

use std::cmp::Reverse;

use rustc_hash::FxHashSet;

use super::{Effect, Instance, Pass, ShaderChoice};

/// The values that a parameter is tried with.
const VALUES: u32 = 128;
/// How many steps the expressions of one effect may take in all.
const BUDGET: usize = 1 << 19;

/// Indices in [`Effect::shaders`]. A pass without a vertex shader is drawn with the one that is in force.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Mode {
    pub vertex: Option<usize>,
    pub pixel: usize,
}

impl Effect {
    /// Each once, likeliest first: what the passes set as the effect is loaded, then the others from the longest. Lit
    /// models are the usual case, and a draw waits least for a short shader.
    pub fn modes(&self) -> Vec<Mode> {
        let (mut instance, mut values, mut budget) = (Instance::new(self), self.defaults.clone(), BUDGET);
        let (mut first, mut others) = (Vec::new(), Vec::new());
        for pass in self.techniques.iter().flat_map(|technique| &technique.passes) {
            let expressions = pass.shaders.iter().flatten().filter_map(|(_, choice)| match choice {
                ShaderChoice::Fixed(_) => None,
                ShaderChoice::Element { selector, .. } => Some(&self.expressions[selector.expression]),
            });
            let cost: usize = expressions.clone().map(|expression| expression.cost()).sum();
            let Some(left) = budget.checked_sub(cost) else { continue };
            budget = left;
            first.extend(self.mode(&mut instance, pass, &values));

            let mut parameters = Vec::from_iter(expressions.flat_map(|it| it.bindings()).map(|it| it.parameter));
            parameters.sort_unstable();
            parameters.dedup();
            for value in parameters.into_iter().map(|parameter| &self.parameters[parameter].value) {
                let Some(scalar) = value.ty.kind.scalar().filter(|_| value.ty.components().nth(1).is_none()) else {
                    continue;
                };
                let Some(left) = budget.checked_sub(cost * VALUES as usize) else { break };
                budget = left;
                let word = value.words.start;
                for number in 0..VALUES {
                    values[word] = scalar.encode(number.into());
                    others.extend(self.mode(&mut instance, pass, &values));
                }
                values[word] = self.defaults[word];
            }
        }
        let length = |shader: usize| self.shaders[shader].length();
        others.sort_by_key(|mode: &Mode| Reverse(mode.vertex.map_or(0, length) + length(mode.pixel)));
        let mut seen = FxHashSet::default();
        first.into_iter().chain(others).filter(|&mode| seen.insert(mode)).collect()
    }

    /// Whether a parameter chooses any of its shaders.
    pub fn has_selector(&self) -> bool {
        let passes = self.techniques.iter().flat_map(|technique| &technique.passes);
        passes.flat_map(|pass| pass.shaders.iter().flatten()).any(|(_, it)| matches!(it, ShaderChoice::Element { .. }))
    }

    fn mode(&self, instance: &mut Instance, pass: &Pass, values: &[u32]) -> Option<Mode> {
        let [vertex, pixel] = pass.shaders.each_ref().map(|it| instance.choose(self, &it.as_ref()?.1, values));
        Some(Mode { vertex, pixel: pixel? })
    }
}
