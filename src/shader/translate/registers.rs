//! Reads sources and writes destinations, with their modifiers, predicates and relative addresses.
//!
//! Every register has a defined value before it is written, and a relative address out of range reads zero.

use super::{MISSING, Translator, WHITE};
use crate::shader::RegisterSet;
use crate::shader::builder::{Builder, Float4, Int, Scalar, Value, Variable};
use crate::shader::instruction::*;
use crate::shader::mask::Mask;
use crate::shader::opcode::Op;
use crate::shader::version::Models;

impl Translator<'_> {
    pub(super) fn read(&mut self, source: Source) -> Float4 {
        let value = match (source.register.file, source.relative) {
            (File::Float, None) => self.float_constant(source.register),
            (File::Float, Some(relative)) => self.indexed_constant(source.register, relative),
            (_, None) => self.load(source.register),
            (_, Some(relative)) => self.indexed_input(source.register, relative),
        };
        let spirv = &mut self.spirv;
        let value = spirv.swizzle(value, source.swizzle.components());
        let value = match source.modifier {
            Modifier::None => value,
            Modifier::Bias => spirv.offset(value, -0.5),
            Modifier::SignedScale => {
                let biased = spirv.offset(value, -0.5);
                spirv.scale(biased, 2.0)
            }
            Modifier::Complement => {
                let one = spirv.all(1.0);
                spirv.subtract(one, value)
            }
            Modifier::Double => spirv.scale(value, 2.0),
            Modifier::DivideByZ | Modifier::DivideByW => {
                let divisor = spirv.swizzle(value, [if source.modifier == Modifier::DivideByZ { 2 } else { 3 }; 4]);
                spirv.divide_or_one(value, divisor)
            }
            Modifier::Absolute => spirv.abs(value),
        };
        if source.negate { spirv.negate(value) } else { value }
    }

    /// Reads a `b#` or `p0` operand.
    pub(super) fn conditions(&mut self, source: Source) -> Value<bool, 4> {
        let value = if source.register.file == File::Predicate {
            let predicate = self.predicate();
            let predicate = self.spirv.load(predicate);
            self.spirv.swizzle(predicate, source.swizzle.components())
        } else {
            let (words, zero) = (self.constant(RegisterSet::Bool, source.register), self.spirv.all(0));
            self.spirv.int_not_equal(words, zero)
        };
        if source.negate { self.spirv.not(value) } else { value }
    }

    pub(super) fn write(&mut self, instruction: &Instruction, mut value: Float4) {
        let Destination { register, relative, mask, shift, saturate, .. } = instruction.destination;
        if shift != 0 {
            value = self.spirv.scale(value, 2f32.powi(shift.into()));
        }
        if saturate {
            value = self.spirv.clamp(value, 0.0, 1.0);
        }
        if register.file == File::Address {
            let (variable, integers) = (self.address(), self.spirv.address_from(value, instruction.op == Op::MovA));
            return self.write_variable(instruction, variable, integers);
        }
        let Some(relative) = relative else {
            let variable = self.variable(register);
            return self.write_variable(instruction, variable, value);
        };
        let index = self.index(register, relative);
        for element in &self.shader.interface.outputs {
            let (chosen, old) = (self.spirv.is_register(index, element.register), self.load(element.register));
            let value = self.predicated(instruction, value, |_| old);
            let value = self.spirv.select(chosen, value, old);
            self.store(element.register, mask, value);
        }
    }

    /// Returns `value` where the instruction's predicate holds, and `otherwise` elsewhere.
    pub(super) fn predicated<T: Scalar>(
        &mut self,
        instruction: &Instruction,
        value: Value<T, 4>,
        otherwise: impl FnOnce(&mut Builder) -> Value<T, 4>,
    ) -> Value<T, 4> {
        let Some(predicate) = instruction.predicate else { return value };
        let (holds, otherwise) = (self.conditions(predicate), otherwise(&mut self.spirv));
        self.spirv.select(holds, value, otherwise)
    }

    pub(super) fn load(&mut self, register: Register) -> Float4 {
        let variable = self.variable(register);
        self.spirv.load(variable)
    }

    pub(super) fn store(&mut self, register: Register, mask: Mask, value: Float4) {
        let variable = self.variable(register);
        self.spirv.store_masked(variable, mask, value);
    }

    /// The words of a constant register. A boolean is in every component.
    pub(super) fn constant(&mut self, set: RegisterSet, register: Register) -> Value<i32, 4> {
        if let Some(words) = self.literals.get(&register) {
            return self.spirv.constant(words.map(u32::cast_signed));
        }
        let slot = self.shader.constants.slot(set, register.index.into()).unwrap_or(0);
        let words = self.uniform_at(slot);
        if set == RegisterSet::Bool { self.spirv.swizzle(words, [slot % 4; 4]) } else { words }
    }

    /// The vector of the uniform block that holds a word.
    pub(super) fn uniform_at(&mut self, word: usize) -> Value<i32, 4> {
        let index = self.spirv.all(word as i32 / 4);
        self.uniform(index)
    }

    pub(super) fn counter(&mut self) -> Variable<i32, 1> {
        *self.counter.get_or_insert_with(|| self.spirv.variable([0]))
    }

    fn address(&mut self) -> Variable<i32, 4> {
        *self.address.get_or_insert_with(|| self.spirv.variable([0; 4]))
    }

    pub(super) fn predicate(&mut self) -> Variable<bool, 4> {
        *self.predicate.get_or_insert_with(|| self.spirv.variable([false; 4]))
    }

    fn variable(&mut self, register: Register) -> Variable<f32, 4> {
        let initial = if matches!(register.file, File::Temporary | File::Texture) {
            [0.0; 4]
        } else if register == File::VertexColor.at(0) {
            WHITE
        } else {
            MISSING
        };
        *self.registers.entry(register).or_insert_with(|| self.spirv.variable(initial))
    }

    pub(super) fn write_variable<T: Scalar>(
        &mut self,
        instruction: &Instruction,
        variable: Variable<T, 4>,
        value: Value<T, 4>,
    ) {
        let value = self.predicated(instruction, value, |spirv| spirv.load(variable));
        self.spirv.store_masked(variable, instruction.destination.mask, value);
    }

    fn uniform(&mut self, index: Int) -> Value<i32, 4> {
        match self.block {
            Some(block) => self.spirv.load_from(block, index),
            None => self.spirv.all(0),
        }
    }

    fn float_constant(&mut self, register: Register) -> Float4 {
        // Pixel shaders 1.x keep their constants in fixed point, from -1 to 1.
        let is_clamped = self.shader.version.is(Models::PS1X);
        if let Some(words) = self.literals.get(&register) {
            let numbers = words.map(f32::from_bits);
            return self.spirv.constant(if is_clamped { numbers.map(|it| it.clamp(-1.0, 1.0)) } else { numbers });
        }
        let words = self.constant(RegisterSet::Float, register);
        let value = self.spirv.float_from_bits(words).within(self.constant_range);
        if is_clamped { self.spirv.clamp(value, -1.0, 1.0) } else { value }
    }

    fn index(&mut self, base: Register, relative: Relative) -> Int {
        let offset = match relative {
            Relative::Address(component) => {
                let address = self.address();
                let address = self.spirv.load(address);
                self.spirv.component(address, component.into())
            }
            Relative::Counter => {
                let counter = self.counter();
                self.spirv.load(counter)
            }
        };
        let base = self.spirv.all(base.index.into());
        self.spirv.int_add(base, offset)
    }

    fn indexed_constant(&mut self, base: Register, relative: Relative) -> Float4 {
        let index = self.index(base, relative);
        // The block has a vector of zeros just after the registers that can be indexed.
        let zeros = self.spirv.all(self.shader.constants.indexable() as i32);
        let index = self.spirv.min_as_unsigned(index, zeros);
        // The loop counter is the same for all vertices, which is what a uniform block is quick at.
        let words = match (relative, self.indexed_block) {
            (Relative::Address(_), Some(block)) => self.spirv.load_from(block, index),
            (Relative::Address(_), None) | (Relative::Counter, _) => self.uniform(index),
        };
        self.spirv.float_from_bits(words)
    }

    /// With at most 16 inputs, a chain of selections costs less than an array in memory, and has no bounds to leave.
    fn indexed_input(&mut self, base: Register, relative: Relative) -> Float4 {
        let index = self.index(base, relative);
        let mut value = self.spirv.all(0.0);
        for element in &self.shader.interface.inputs {
            let (chosen, input) = (self.spirv.is_register(index, element.register), self.load(element.register));
            value = self.spirv.select(chosen, input, value);
        }
        value
    }
}

impl Builder {
    fn store_masked<T: Scalar>(&mut self, variable: Variable<T, 4>, mask: Mask, mut value: Value<T, 4>) {
        if mask != Mask::all() {
            let old = self.load(variable);
            value = self.merge(mask, value, old);
        }
        self.store(variable, value);
    }

    fn is_register(&mut self, index: Int, register: Register) -> Value<bool, 4> {
        let number = self.all(register.index.into());
        let same = self.int_equal(index, number);
        self.splat(same)
    }

    /// `mova` rounds halves away from zero; `mov`, which is all that model 1.1 has, rounds down.
    fn address_from(&mut self, value: Float4, to_nearest: bool) -> Value<i32, 4> {
        // Converting what an integer cannot hold is undefined.
        const LARGEST: f32 = 1e6;
        let value = if value.is_at_most(LARGEST) { value } else { self.clamp(value, -LARGEST, LARGEST) };
        let rounded = if to_nearest {
            let sign = self.sign(value);
            let half = self.scale(sign, 0.5);
            self.add(value, half)
        } else {
            self.floor(value)
        };
        self.truncate(rounded)
    }
}
