//! Follows a short shader without flow control, and gives each component of its results as an expression.
//!
//! Only moves, sums, products and the plain lookup of a sprite are followed. Whatever depends on anything else is unknown.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Shader;
use super::constants::{RegisterSet, literals};
use super::instruction::*;
use super::interface::SignatureElement;
use super::opcode::{DestinationUse, Op};
use crate::xna::{Semantic, TextureKind, Usage};

pub const COORDINATE: Semantic = Semantic { usage: Usage::TextureCoordinate, index: 0 };
/// The shaders of sprites and of full-screen passes are shorter.
const MAX_INSTRUCTIONS: usize = 32;
/// An operand counts each time that it is used, so without a bound an expression could double with each instruction.
const MAX_LEAVES: usize = 64;

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Expression {
    #[default]
    Unknown,
    Input(Semantic, usize),
    /// This word of the constant block.
    Constant(usize),
    Literal(f32),
    /// A channel of sampler 0 at the first texture coordinate.
    Texel(usize),
    SumOfProducts(Arc<[[Expression; 2]]>),
}

pub type Vector = [Expression; 4];
pub type Registers = FxHashMap<Register, Vector>;

pub fn inputs(semantic: Semantic) -> Vector {
    [0, 1, 2, 3].map(|component| Expression::Input(semantic, component))
}

/// In model 3.0 a register's other components may belong to another semantic.
fn declared(element: &SignatureElement, values: &Vector) -> Vector {
    [0, 1, 2, 3].map(|at| if element.mask.has(at) { values[at].clone() } else { Expression::Unknown })
}

impl Expression {
    fn sum<'a>(products: impl IntoIterator<Item = [&'a Self; 2]>) -> Self {
        let sum = Self::SumOfProducts(products.into_iter().map(|factors| factors.map(Self::clone)).collect());
        if sum.leaves() <= MAX_LEAVES { sum } else { Self::Unknown }
    }

    fn leaves(&self) -> usize {
        let Self::SumOfProducts(products) = self else { return 1 };
        products.as_flattened().iter().map(Self::leaves).sum()
    }
}

impl Shader {
    /// Gives what the registers hold at the end, or `None` if the shader cannot be followed at all.
    pub(super) fn follow(&self) -> Option<Registers> {
        if self.instructions.len() > MAX_INSTRUCTIONS {
            return None;
        }
        let whole_inputs = self.interface.inputs.iter().filter(|input| input.mask.has(0));
        let mut registers: Registers =
            whole_inputs.map(|input| (input.register, declared(input, &inputs(input.semantic)))).collect();
        let literal = |(register, words): (_, [u32; 4])| (register, words.map(f32::from_bits).map(Expression::Literal));
        registers.extend(literals(&self.instructions).map(literal));
        for instruction in self.instructions.iter().filter(|it| it.op.destination_use() != DestinationUse::Declares) {
            let Destination { register, relative, mask, shift, saturate, .. } = instruction.destination;
            if instruction.op.destination_use() != DestinationUse::Writes || relative.is_some() || instruction.coissue {
                return None;
            }
            let is_plain = shift == 0 && !saturate && instruction.predicate.is_none();
            let mut result = self.result(instruction, &registers).filter(|_| is_plain).unwrap_or_default();
            let written = registers.entry(register).or_default();
            mask.components().for_each(|at| written[at] = std::mem::take(&mut result[at]));
        }
        Some(registers)
    }

    /// What a vertex shader gives for a semantic, if that has a whole register or its first components.
    pub(super) fn output(&self, registers: &Registers, semantic: Semantic) -> Option<Vector> {
        let element = self.interface.output(semantic)?;
        Some(declared(&element, registers.get(&element.register)?))
    }

    fn read(&self, source: Source, registers: &Registers) -> Option<Vector> {
        if source.relative.is_some() || source.modifier != Modifier::None {
            return None;
        }
        let constant = || {
            let word = self.constants.slot(RegisterSet::Float, source.register.index.into())?;
            (source.register.file == File::Float).then(|| [0, 1, 2, 3].map(|at| Expression::Constant(word + at)))
        };
        let values = registers.get(&source.register).cloned().or_else(constant)?;
        let negated = |value| Expression::sum([[value, &Expression::Literal(-1.0)]]);
        Some(
            source.swizzle.components().map(|at| if source.negate { negated(&values[at]) } else { values[at].clone() }),
        )
    }

    fn result(&self, instruction: &Instruction, registers: &Registers) -> Option<Vector> {
        let (op, [first, second, third, _]) = (instruction.op, instruction.sources);
        let a = self.read(first, registers)?;
        if op == Op::Mov {
            return Some(a);
        }
        if op == Op::TexLd {
            let is_flat = self.samplers().first().is_some_and(|sampler| sampler.kind == Some(TextureKind::Flat));
            let is_first_sampler = second.register == File::Sampler.at(0) && second.swizzle == Swizzle::IDENTITY;
            let is_plain = instruction.detail == Detail::None && a[..2] == inputs(COORDINATE)[..2];
            return (is_flat && is_first_sampler && is_plain).then(|| [0, 1, 2, 3].map(Expression::Texel));
        }
        let (b, one) = (self.read(second, registers)?, &Expression::Literal(1.0));
        let dot = |row: &Vector, length| Expression::sum((0..length).map(|at| [&a[at], &row[at]]));
        let each = |component: &dyn Fn(usize) -> Expression| Some([0, 1, 2, 3].map(component));
        if op == Op::Add || op == Op::Sub {
            let sign = &Expression::Literal(if op == Op::Add { 1.0 } else { -1.0 });
            each(&|at| Expression::sum([[&a[at], one], [&b[at], sign]]))
        } else if op == Op::Mul {
            each(&|at| Expression::sum([[&a[at], &b[at]]]))
        } else if op == Op::Mad {
            let c = self.read(third, registers)?;
            each(&|at| Expression::sum([[&a[at], &b[at]], [&c[at], one]]))
        } else if op == Op::Dp3 || op == Op::Dp4 {
            let product = dot(&b, if op == Op::Dp3 { 3 } else { 4 });
            each(&|_| product.clone())
        } else if op == Op::M4x4 {
            each(&|at| self.read(second.row(at as u16), registers).map_or(Expression::Unknown, |row| dot(&row, 4)))
        } else {
            None
        }
    }
}
