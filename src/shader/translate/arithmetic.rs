//! Translates the instructions that compute a vector from their sources alone.
//!
//! All four components are computed, and the write mask is applied afterwards. Products and functions with a pole go
//! through `math`, which keeps Direct3D 9's results.

use super::Translator;
use crate::shader::builder::{Builder, Float, Float4, Value};
use crate::shader::instruction::{Comparison, Detail, Instruction};
use crate::shader::mask::Mask;
use crate::shader::opcode::{ArithmeticOp, OperandKind};
use crate::shader::version::Models;

/// The largest exponent that `lit` takes.
const MAX_SPECULAR_POWER: f32 = 127.9961;

impl Translator<'_> {
    pub(super) fn arithmetic(&mut self, op: ArithmeticOp, instruction: &Instruction) -> Float4 {
        use ArithmeticOp::*;
        let [a, b, c] = self.operands(instruction);
        let written = instruction.destination.mask;
        let spirv = &mut self.spirv;
        match op {
            Add => spirv.add(a, b),
            Sub => spirv.subtract(a, b),
            Mul => spirv.multiply_legacy(a, b, written),
            Mad => {
                let product = spirv.multiply_legacy(a, b, written);
                spirv.add(product, c)
            }
            Lrp => {
                let span = spirv.subtract(b, c);
                let part = spirv.multiply_legacy(a, span, written);
                spirv.add(part, c)
            }
            Min => spirv.min(a, b),
            Max => spirv.max(a, b),
            Abs => spirv.abs(a),
            Sgn => spirv.sign(a),
            Frc => spirv.fract(a),
            Slt | Sge => {
                let holds = if op == Slt { spirv.less(a, b) } else { spirv.less_equal(b, a) };
                let (one, zero) = (spirv.all(1.0), spirv.all(0.0));
                spirv.select(holds, one, zero)
            }
            Cmp => {
                let zero = spirv.all(0.0);
                let holds = spirv.less_equal(zero, a);
                spirv.select(holds, b, c)
            }
            Cnd => {
                let half = spirv.all(0.5);
                let holds = spirv.less(half, a);
                spirv.select(holds, b, c)
            }
            Dp2Add => {
                let (dot, term) = (spirv.dot_legacy::<2>(a, b), spirv.component(c, 3));
                let sum = spirv.add(dot, term);
                spirv.splat(sum)
            }
            Dp3 | Dp4 => {
                let dot = spirv.dot_for(op, a, b);
                spirv.splat(dot)
            }
            M4x4 | M4x3 | M3x4 | M3x3 | M3x2 => self.transform(op, instruction, a, b),
            Rcp => spirv.map_scalar(a, Builder::reciprocal),
            Rsq => spirv.map_scalar(a, Builder::reciprocal_root),
            Log | LogP => spirv.map_scalar(a, Builder::logarithm),
            ExpP if self.shader.version.is(Models::VS1) => spirv.exponent_parts(a),
            Exp | ExpP => spirv.map_scalar(a, Builder::exp2),
            Pow => {
                let exponent = spirv.component(b, 3);
                spirv.map_scalar(a, |spirv, base| spirv.power(base, exponent))
            }
            SinCos | SinCos2 => {
                let angle = spirv.component(a, 3);
                let parts = [spirv.cos(angle), spirv.sin(angle), spirv.all(0.0), spirv.all(0.0)];
                spirv.compose(parts)
            }
            Nrm => spirv.normalize(a, written),
            Crs => {
                let [forward, backward] = [(a, b), (b, a)].map(|(first, second)| {
                    let (first, second) = (spirv.swizzle(first, [1, 2, 0, 3]), spirv.swizzle(second, [2, 0, 1, 3]));
                    spirv.multiply_legacy(first, second, written)
                });
                spirv.subtract(forward, backward)
            }
            Dst => {
                let one = spirv.all(1.0);
                let (a, b) = (spirv.merge(Mask::Y | Mask::Z, a, one), spirv.merge(Mask::Y | Mask::W, b, one));
                spirv.multiply_legacy(a, b, written)
            }
            Lit => spirv.lighting(a),
            Mov | MovA | TexCrd => a,
        }
    }

    pub(super) fn compare(&mut self, instruction: &Instruction) -> Value<bool, 4> {
        let [a, b, _] = self.operands(instruction);
        // The decoder gives every instruction that compares its comparison.
        let Detail::Compare(comparison) = instruction.detail else { return self.spirv.equal(a, b) };
        match comparison {
            Comparison::Greater => self.spirv.less(b, a),
            Comparison::GreaterEqual => self.spirv.less_equal(b, a),
            Comparison::Less => self.spirv.less(a, b),
            Comparison::LessEqual => self.spirv.less_equal(a, b),
            Comparison::NotEqual => self.spirv.not_equal(a, b),
            Comparison::Equal => self.spirv.equal(a, b),
        }
    }

    pub(super) fn set_predicate(&mut self, instruction: &Instruction) {
        let (variable, value) = (self.predicate(), self.compare(instruction));
        self.write_variable(instruction, variable, value);
    }

    /// A repeated source gives the same value again, which is how a square is recognised.
    fn operands(&mut self, instruction: &Instruction) -> [Float4; 3] {
        let first = self.read(instruction.sources[0]);
        let mut operand = |position: usize| {
            let source = instruction.sources[position];
            let is_value = instruction.op.operand_kinds().get(position) == Some(&OperandKind::Value);
            if is_value && source != instruction.sources[0] { self.read(source) } else { first }
        };
        [first, operand(1), operand(2)]
    }

    fn transform(&mut self, op: ArithmeticOp, instruction: &Instruction, vector: Float4, first_row: Float4) -> Float4 {
        let mut parts = [self.spirv.all(0.0); 4];
        for (row, part) in (0..instruction.op.rows()).zip(&mut parts) {
            let row = if row == 0 { first_row } else { self.read(instruction.sources[1].row(row)) };
            *part = self.spirv.dot_for(op, vector, row);
        }
        self.spirv.compose(parts)
    }
}

impl Builder {
    /// Scalar instructions take a replicating swizzle. Model 1.1 lets it be left out, which means w.
    fn map_scalar(&mut self, source: Float4, function: impl FnOnce(&mut Self, Float) -> Float) -> Float4 {
        let scalar = self.component(source, 3);
        let result = function(self, scalar);
        self.splat(result)
    }

    /// The dot product of as many components as the instruction takes.
    fn dot_for(&mut self, op: ArithmeticOp, a: Float4, b: Float4) -> Float {
        if matches!(op, ArithmeticOp::Dp4 | ArithmeticOp::M4x4 | ArithmeticOp::M4x3) {
            self.dot_legacy::<4>(a, b)
        } else {
            self.dot_legacy::<3>(a, b)
        }
    }

    fn exponent_parts(&mut self, source: Float4) -> Float4 {
        let x = self.component(source, 3);
        let whole = self.floor(x);
        let parts = [self.exp2(whole), self.fract(x), self.exp2(x), self.all(1.0)];
        self.compose(parts)
    }

    fn lighting(&mut self, source: Float4) -> Float4 {
        let [diffuse, specular, exponent] = [0, 1, 3].map(|component| self.component(source, component));
        let (zero, one) = (self.all(0.0), self.all(1.0));
        let exponent = self.clamp(exponent, -MAX_SPECULAR_POWER, MAX_SPECULAR_POWER);
        let highlight = self.power(specular, exponent);
        let (lit, facing) = (self.less(zero, diffuse), self.less(zero, specular));
        let shines = self.and(lit, facing);
        let parts = [one, self.select(lit, diffuse, zero), self.select(shines, highlight, zero), one];
        self.compose(parts)
    }
}
