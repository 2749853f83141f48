//! Sampling and derivatives from model 2.0 on.
//!
//! Inside a branch that only some pixels take, Vulkan has no derivatives. Direct3D 9 has them there for inputs, and
//! only for inputs, so those are taken at the start of the shader.

use super::Translator;
use crate::shader::builder::{Float4, Lod};
use crate::shader::instruction::{Detail, File, Instruction, Modifier, Register};
use crate::shader::opcode::Op;

/// The input whose derivatives the instruction needs and cannot take itself.
fn differentiated_input(instruction: &Instruction) -> Option<Register> {
    let source = instruction.sources[0];
    let needed = instruction.divergent
        && matches!(instruction.op, Op::TexLd | Op::Dsx | Op::Dsy)
        && matches!(source.register.file, File::Input | File::Coordinate)
        && source.relative.is_none()
        && source.modifier == Modifier::None;
    needed.then_some(source.register)
}

impl Translator<'_> {
    pub(super) fn capture_gradients(&mut self) {
        for register in self.shader.instructions.iter().filter_map(differentiated_input) {
            if !self.gradients.contains_key(&register) {
                let input = self.load(register);
                let variables = [self.spirv.derivative_x(input), self.spirv.derivative_y(input)].map(|gradient| {
                    let variable = self.spirv.variable([0.0; 4]);
                    self.spirv.store(variable, gradient);
                    variable
                });
                self.gradients.insert(register, variables);
            }
        }
    }

    pub(super) fn derivative(&mut self, instruction: &Instruction) -> Float4 {
        if let Some([x, y]) = self.captured_gradients(instruction) {
            return if instruction.op == Op::Dsx { x } else { y };
        }
        let value = self.read(instruction.sources[0]);
        if instruction.op == Op::Dsx { self.spirv.derivative_x(value) } else { self.spirv.derivative_y(value) }
    }

    pub(super) fn texture_load(&mut self, instruction: &Instruction) -> Float4 {
        let [coordinates, sampler, along_x, along_y] = instruction.sources;
        let given = self.read(coordinates);
        let mut coordinates = given;
        if instruction.detail == Detail::Project {
            let w = self.spirv.swizzle(given, [3; 4]);
            coordinates = self.spirv.divide(given, w);
        }
        let captured = self.captured_gradients(instruction);
        let spirv = &mut self.spirv;
        let level = match (instruction.op, instruction.detail, captured) {
            (Op::TexLdL, ..) => Lod::Explicit(spirv.component(given, 3)),
            (Op::TexLdD, ..) => Lod::Gradients([self.read(along_x), self.read(along_y)]),
            (_, Detail::Bias, None) => Lod::Bias(spirv.component(given, 3)),
            (_, _, None) => Lod::Implicit,
            (_, Detail::Bias, Some(gradients)) => {
                let bias = spirv.swizzle(given, [3; 4]);
                let factor = spirv.exp2(bias);
                Lod::Gradients(gradients.map(|gradient| spirv.multiply(gradient, factor)))
            }
            // These are the derivatives of the projected coordinates, by the quotient rule.
            (_, Detail::Project, Some(gradients)) => Lod::Gradients(gradients.map(|gradient| {
                let (w, change_of_w) = (spirv.swizzle(given, [3; 4]), spirv.swizzle(gradient, [3; 4]));
                let correction = spirv.multiply(coordinates, change_of_w);
                let numerator = spirv.subtract(gradient, correction);
                spirv.divide(numerator, w)
            })),
            (_, _, Some(gradients)) => Lod::Gradients(gradients),
        };
        let texel = self.sample(sampler.register.index, coordinates, level);
        self.spirv.swizzle(texel, sampler.swizzle.components())
    }

    pub(super) fn sample(&mut self, sampler: u16, coordinates: Float4, level: Lod) -> Float4 {
        match self.samplers[usize::from(sampler)] {
            Some(sampler) => self.spirv.sample(sampler, coordinates, level).within(self.texel_range),
            None => self.spirv.constant(super::MISSING),
        }
    }

    fn captured_gradients(&mut self, instruction: &Instruction) -> Option<[Float4; 2]> {
        let source = instruction.sources[0];
        let variables = *self.gradients.get(&differentiated_input(instruction)?)?;
        Some(variables.map(|variable| {
            let gradient = self.spirv.load(variable);
            let gradient = self.spirv.swizzle(gradient, source.swizzle.components());
            if source.negate { self.spirv.negate(gradient) } else { gradient }
        }))
    }
}
