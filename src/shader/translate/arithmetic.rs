//! The instructions that compute a vector from their sources alone.

use super::Translator;
use crate::shader::builder::{Builder, Float, Float4, Value};
use crate::shader::instruction::{Comparison, Detail, Instruction};
use crate::shader::opcode::{Op, Role, VS1};

/// The largest exponent that `lit` takes.
const MAX_SPECULAR_POWER: f32 = 127.9961;

impl Translator<'_> {
    pub(super) fn arithmetic(&mut self, instruction: &Instruction) -> Float4 {
        let [a, b, c] = self.operands(instruction);
        let written = |value: Float4| value.used_only_in(instruction.destination.mask.0);
        let spirv = &mut self.spirv;
        match instruction.op {
            Op::Add => spirv.add(a, b),
            Op::Sub => spirv.subtract(a, b),
            Op::Mul => spirv.product(written(a), written(b)),
            Op::Mad => {
                let product = spirv.product(written(a), written(b));
                spirv.add(product, c)
            }
            Op::Lrp => {
                let span = spirv.subtract(b, c);
                let part = spirv.product(written(a), written(span));
                spirv.add(part, c)
            }
            Op::Min => spirv.min(a, b),
            Op::Max => spirv.max(a, b),
            Op::Abs => spirv.abs(a),
            Op::Sgn => spirv.sign(a),
            Op::Frc => spirv.fract(a),
            Op::Slt | Op::Sge => {
                let holds = if instruction.op == Op::Slt { spirv.less(a, b) } else { spirv.less_equal(b, a) };
                let (one, zero) = (spirv.all(1.0), spirv.all(0.0));
                spirv.select(holds, one, zero)
            }
            Op::Cmp => {
                let zero = spirv.all(0.0);
                let holds = spirv.less_equal(zero, a);
                spirv.select(holds, b, c)
            }
            Op::Cnd => {
                let half = spirv.all(0.5);
                let holds = spirv.less(half, a);
                spirv.select(holds, b, c)
            }
            Op::Dp2Add => {
                let (dot, term) = (spirv.inner_product::<2>(a, b), spirv.component(c, 3));
                let sum = spirv.add(dot, term);
                spirv.splat(sum)
            }
            Op::Dp3 | Op::Dp4 => {
                let dot = spirv.dot_for(instruction.op, a, b);
                spirv.splat(dot)
            }
            Op::M4x4 | Op::M4x3 | Op::M3x4 | Op::M3x3 | Op::M3x2 => self.transform(instruction, a, b),
            Op::Rcp => spirv.of_scalar(a, Builder::reciprocal),
            Op::Rsq => spirv.of_scalar(a, Builder::reciprocal_root),
            Op::Log | Op::LogP => spirv.of_scalar(a, Builder::logarithm),
            Op::ExpP if self.shader.version.is(VS1) => spirv.exponent_parts(a),
            Op::Exp | Op::ExpP => spirv.of_scalar(a, Builder::exp2),
            Op::Pow => {
                let exponent = spirv.component(b, 3);
                spirv.of_scalar(a, |spirv, base| spirv.power(base, exponent))
            }
            Op::SinCos | Op::SinCos2 => {
                let angle = spirv.component(a, 3);
                let parts = [spirv.cos(angle), spirv.sin(angle), spirv.all(0.0), spirv.all(0.0)];
                spirv.compose(parts)
            }
            Op::Nrm => spirv.normalize(a.used_only_in(instruction.destination.mask.0 | 0b0111)),
            Op::Crs => {
                let [forward, backward] = [(a, b), (b, a)].map(|(first, second)| {
                    let (first, second) = (spirv.swizzle(first, [1, 2, 0, 3]), spirv.swizzle(second, [2, 0, 1, 3]));
                    spirv.product(first, second)
                });
                spirv.subtract(forward, backward)
            }
            Op::Dst => {
                let one = spirv.all(1.0);
                let (a, b) = (spirv.merge(0b0110, a, one), spirv.merge(0b1010, b, one));
                spirv.product(a, b)
            }
            Op::Lit => spirv.lighting(a),
            // `mov`, `mova` and `texcrd`.
            _ => a,
        }
    }

    pub(super) fn compare(&mut self, instruction: &Instruction) -> Value<bool, 4> {
        let [a, b, _] = self.operands(instruction);
        match instruction.detail {
            Detail::Compare(Comparison::Greater) => self.spirv.less(b, a),
            Detail::Compare(Comparison::GreaterEqual) => self.spirv.less_equal(b, a),
            Detail::Compare(Comparison::Less) => self.spirv.less(a, b),
            Detail::Compare(Comparison::LessEqual) => self.spirv.less_equal(a, b),
            Detail::Compare(Comparison::NotEqual) => self.spirv.not_equal(a, b),
            _ => self.spirv.equal(a, b),
        }
    }

    /// A repeated source gives the same value again, which is how a square is recognised.
    fn operands(&mut self, instruction: &Instruction) -> [Float4; 3] {
        let first = self.read(instruction.sources[0]);
        let mut operand = |position: usize| {
            let source = instruction.sources[position];
            let is_value = instruction.op.roles().get(position) == Some(&Role::Value);
            if is_value && source != instruction.sources[0] { self.read(source) } else { first }
        };
        [first, operand(1), operand(2)]
    }

    fn transform(&mut self, instruction: &Instruction, vector: Float4, first_row: Float4) -> Float4 {
        let mut parts = [self.spirv.all(0.0); 4];
        for (row, part) in (0..instruction.op.rows()).zip(&mut parts) {
            let row = if row == 0 { first_row } else { self.read(instruction.sources[1].row(row)) };
            *part = self.spirv.dot_for(instruction.op, vector, row);
        }
        self.spirv.compose(parts)
    }
}

impl Builder {
    /// Scalar instructions take a replicating swizzle. Model 1.1 lets it be left out, which means w.
    fn of_scalar(&mut self, source: Float4, function: impl FnOnce(&mut Self, Float) -> Float) -> Float4 {
        let scalar = self.component(source, 3);
        let result = function(self, scalar);
        self.splat(result)
    }

    fn dot_for(&mut self, op: Op, a: Float4, b: Float4) -> Float {
        match op {
            Op::Dp4 | Op::M4x4 | Op::M4x3 => self.inner_product::<4>(a, b),
            _ => self.inner_product::<3>(a, b),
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
