//! Plans, at load, how a shader's constant block is filled from the array of values.
//!
//! Neighbouring registers are merged into one copy, and registers that the shader does not read are left out.

use super::Parameter;
use super::bindings::{self, Binding, BindingTarget};
use super::error::Result;
use super::preshader::{Output, Preshader};
use super::reader::Reader;
use super::scope::Scope;
use super::types::Scalar;
use crate::shader::{ConstantLayout, RegisterSet, Shader};
use crate::xna::{PIXEL_SAMPLERS, Stage, VERTEX_SAMPLERS};

const PRESHADER_TAG: u32 = u32::from_le_bytes(*b"PRES");

#[derive(Debug, Default)]
pub struct Program {
    pub bindings: Vec<Binding>,
    pub samplers: Vec<SamplerBinding>,
    pub preshader: Option<Preshader>,
    pub(super) copies: Vec<CopyRange>,
    conversions: Vec<Conversion>,
    /// Where the preshader's results go.
    stores: Vec<Store>,
    /// The third words of the integer registers that hold a single number. `loop` steps by them.
    loop_steps: Vec<usize>,
}

#[derive(Debug)]
pub struct SamplerBinding {
    pub register: u32,
    pub parameter: usize,
    pub element: usize,
}

/// Words that are copied as they are.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct CopyRange {
    pub from: usize,
    pub to: usize,
    pub length: usize,
}

/// A word that is moved by itself, because its type differs from its register's or its matrix is `row_major`.
#[derive(Debug)]
struct Conversion {
    from: usize,
    source: Scalar,
    to: usize,
    target: Scalar,
}

#[derive(Debug)]
struct Store {
    from: usize,
    to: usize,
    target: Scalar,
}

fn scalar_of(set: RegisterSet) -> Scalar {
    match set {
        RegisterSet::Float => Scalar::Float,
        RegisterSet::Int => Scalar::Int,
        RegisterSet::Bool => Scalar::Bool,
    }
}

impl Program {
    /// `code` is what `shader` was parsed from.
    pub(super) fn link(shader: &Shader, code: Reader, scope: &mut Scope) -> Result<Self> {
        let comment = |tag| {
            // The compiler can leave a tag with nothing after it.
            let (offset, words) = shader.comments().find(|(_, words)| words.len() > 1 && words[0] == tag)?;
            Some(code.skipping(offset + 4).and_then(|mut contents| contents.take((words.len() - 1) * 4)))
        };
        let bindings =
            comment(bindings::TAG).map(|table| bindings::read_table(table?, scope)).transpose()?.unwrap_or_default();
        let preshader = comment(PRESHADER_TAG).map(|code| Preshader::parse(code?, scope)).transpose()?;

        let (mut program, layout) = (Self::default(), shader.constants());
        for binding in &bindings {
            match binding.to {
                BindingTarget::Samplers => program.plan_samplers(binding, scope.parameters, shader.stage()),
                BindingTarget::Constants(RegisterSet::Bool) => program.plan_booleans(binding, scope.parameters, layout),
                BindingTarget::Constants(set) => program.plan_vectors(binding, set, scope.parameters, layout),
            }
        }
        program.copies.sort_by_key(|copy| copy.to);
        program.copies.dedup_by(|next, copy| {
            let adjoins = (copy.from + copy.length, copy.to + copy.length) == (next.from, next.to);
            if adjoins {
                copy.length += next.length;
            }
            adjoins
        });
        for Output { set, register, component, index } in preshader.iter().flat_map(Preshader::outputs) {
            if let Some(slot) = layout.slot(set, register) {
                program.stores.push(Store { from: index, to: slot + component, target: scalar_of(set) });
            }
        }
        Ok(Self { bindings, preshader, ..program })
    }

    fn plan_samplers(&mut self, binding: &Binding, parameters: &[Parameter], stage: Stage) {
        let registers = binding.first..if stage == Stage::Pixel { PIXEL_SAMPLERS } else { VERTEX_SAMPLERS } as u32;
        let elements = parameters[binding.parameter].value.samplers.iter().enumerate().take(binding.count as usize);
        // FNA3D lists an array once, by its first register. The host needs the others only for their states.
        let listed =
            registers.zip(elements).filter(|(_, (element, sampler))| *element == 0 || !sampler.states.is_empty());
        let parameter = binding.parameter;
        self.samplers.extend(listed.map(|(register, (element, _))| SamplerBinding { register, parameter, element }));
    }

    /// A boolean register holds one component.
    fn plan_booleans(&mut self, binding: &Binding, parameters: &[Parameter], layout: &ConstantLayout) {
        let vectors = binding.vectors(parameters).into_iter();
        let words = vectors.flat_map(|vector| vector.words().map(move |word| (word, vector.scalar)));
        for (register, (from, source)) in (binding.first..binding.first + binding.count).zip(words) {
            if let Some(to) = layout.slot(RegisterSet::Bool, register) {
                self.conversions.push(Conversion { from, source, to, target: Scalar::Bool });
            }
        }
    }

    fn plan_vectors(&mut self, binding: &Binding, set: RegisterSet, parameters: &[Parameter], layout: &ConstantLayout) {
        let target = scalar_of(set);
        for (register, vector) in (binding.first..).zip(binding.vectors(parameters)) {
            let Some(to) = layout.slot(set, register) else { continue };
            if set == RegisterSet::Int && vector.length < 3 {
                self.loop_steps.push(to + 2);
            }
            if vector.scalar == target && vector.lane.is_none() {
                // Taking the padding too lets rows merge.
                let length = if set == RegisterSet::Float { 4 } else { vector.length };
                self.copies.push(CopyRange { from: vector.row, to, length });
            } else {
                let convert = |(from, to)| Conversion { from, source: vector.scalar, to, target };
                self.conversions.extend(vector.words().zip(to..).map(convert));
            }
        }
    }

    pub(super) fn new_block(&self, shader: &Shader) -> Vec<u32> {
        let mut block = shader.constants().initial_words();
        self.loop_steps.iter().for_each(|&word| block[word] = 1);
        block
    }

    #[inline(always)]
    pub(super) fn copy_parameters(&self, values: &[u32], block: &mut [u32]) {
        for &CopyRange { from, to, length } in &self.copies {
            // Most copies are one register or one matrix, for which a call to `memcpy` costs more than the copy.
            match length {
                4 => block[to..to + 4].copy_from_slice(&values[from..from + 4]),
                16 => block[to..to + 16].copy_from_slice(&values[from..from + 16]),
                _ => block[to..to + length].copy_from_slice(&values[from..from + length]),
            }
        }
        for &Conversion { from, source, to, target } in &self.conversions {
            block[to] = target.encode(source.decode(values[from]));
        }
    }

    pub(super) fn store_results(&self, registers: &[f64], block: &mut [u32]) {
        for &Store { from, to, target } in &self.stores {
            block[to] = target.encode(registers[from]);
        }
    }
}
