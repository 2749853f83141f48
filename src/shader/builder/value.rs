//! Typed values, and the operations on them.
//!
//! Each component of a float value carries the [`Range`] of what it can be.

use super::{Builder, EXTENDED, Id, Range};
use crate::shader::mask::Mask;
use spirv::{GLOp, Op};
use std::marker::PhantomData;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Float,
    Signed,
    Unsigned,
    Bool,
}

pub trait Scalar: Copy + PartialEq {
    const KIND: Kind;

    fn bits(self) -> u32;
}

macro_rules! scalars {
    ($($ty:ty => $kind:ident $bits:expr;)*) => {$(
        impl Scalar for $ty {
            const KIND: Kind = Kind::$kind;

            fn bits(self) -> u32 {
                $bits(self)
            }
        }
    )*};
}

scalars! {
    f32 => Float f32::to_bits;
    i32 => Signed i32::cast_unsigned;
    u32 => Unsigned u32::from;
    bool => Bool u32::from;
}

/// A result of `N` components, from 1 to 4.
#[derive(Clone, Copy, PartialEq)]
pub struct Value<T, const N: usize> {
    pub(super) id: Id,
    pub(super) ranges: [Range; N],
    scalar: PhantomData<T>,
}

pub type Floats<const N: usize> = Value<f32, N>;
pub type Float = Floats<1>;
pub type Float4 = Floats<4>;
pub type Int = Value<i32, 1>;
pub type Bool = Value<bool, 1>;

impl<T: Copy, const N: usize> Value<T, N> {
    /// The components that may be infinite or NaN.
    pub fn not_finite(self) -> Mask {
        Mask::from_flags(self.ranges.map(|range| !range.is_finite()))
    }

    pub fn maybe_zero(self) -> Mask {
        Mask::from_flags(self.ranges.map(Range::may_be_zero))
    }

    /// Whether every component is a number of at most this magnitude.
    pub fn is_at_most(self, magnitude: f32) -> bool {
        self.ranges.iter().all(|range| range.is_at_most(magnitude))
    }

    /// Narrows the ranges with what the caller knows.
    pub fn within(self, known: Range) -> Self {
        self.within_in(Mask::all(), known)
    }

    pub fn within_in(self, mask: Mask, known: Range) -> Self {
        self.with_ranges(|at| if mask.has(at) { self.ranges[at].intersection(known) } else { self.ranges[at] })
    }

    pub(super) fn with_ranges(self, range: impl Fn(usize) -> Range) -> Self {
        Self { ranges: std::array::from_fn(range), ..self }
    }
}

impl<const N: usize> Floats<N> {
    fn product_range(self, other: Self, at: usize) -> Range {
        if self.id == other.id { self.ranges[at].square() } else { self.ranges[at].product(other.ranges[at]) }
    }
}

/// Each line may end with the range of its result, from the ranges of its operands.
macro_rules! operations {
    ($($name:ident($($operand:ident),*): $from:ty => $to:ty = $op:expr $(, $range:expr)?;)*) => {$(
        pub fn $name<const N: usize>(&mut self, $($operand: Value<$from, N>),*) -> Value<$to, N> {
            #[allow(unused_variables, unused_labels, unreachable_code, reason = "not every line has a range")]
            let range = |at: usize| 'range: {
                $(let $operand = $operand.ranges[at];)*
                $(break 'range $range;)?
                Range::ANY
            };
            $op.emit(self, &[$($operand.id),*]).with_ranges(range)
        }
    )*};
}

trait Operation {
    fn emit<T: Scalar, const N: usize>(self, builder: &mut Builder, operands: &[Id]) -> Value<T, N>;
}

impl Operation for Op {
    fn emit<T: Scalar, const N: usize>(self, builder: &mut Builder, operands: &[Id]) -> Value<T, N> {
        builder.value(self, operands)
    }
}

impl Operation for GLOp {
    fn emit<T: Scalar, const N: usize>(self, builder: &mut Builder, operands: &[Id]) -> Value<T, N> {
        let mut words = [EXTENDED, self as u32, 0, 0, 0];
        words[2..][..operands.len()].copy_from_slice(operands);
        builder.value(Op::ExtInst, &words[..2 + operands.len()])
    }
}

impl Builder {
    operations! {
        add(a, b): f32 => f32 = Op::FAdd, a.sum(b);
        subtract(a, b): f32 => f32 = Op::FSub, a.sum(b.negation());
        negate(a): f32 => f32 = Op::FNegate, a.negation();
        divide(a, b): f32 => f32 = Op::FDiv, a.product(b.reciprocal());
        derivative_x(a): f32 => f32 = Op::DPdx;
        derivative_y(a): f32 => f32 = Op::DPdy;
        abs(a): f32 => f32 = GLOp::FAbs, a.abs();
        sign(a): f32 => f32 = GLOp::FSign, a.maps_to(-1.0, 1.0);
        floor(a): f32 => f32 = GLOp::Floor, a.floor();
        fract(a): f32 => f32 = GLOp::Fract, a.maps_to(0.0, 1.0);
        sin(a): f32 => f32 = GLOp::Sin, a.maps_to(-2.0, 2.0);
        cos(a): f32 => f32 = GLOp::Cos, a.maps_to(-2.0, 2.0);
        exp2(a): f32 => f32 = GLOp::Exp2, a.exp2();
        log2(a): f32 => f32 = GLOp::Log2, a.log2();
        inverse_sqrt(a): f32 => f32 = GLOp::InverseSqrt, a.inverse_sqrt();
        min(a, b): f32 => f32 = GLOp::NMin, a.min(b);
        max(a, b): f32 => f32 = GLOp::NMax, a.max(b);
        clamp_between(a, low, high): f32 => f32 = GLOp::NClamp, a.max(low).min(high);
        equal(a, b): f32 => bool = Op::FOrdEqual;
        not_equal(a, b): f32 => bool = Op::FUnordNotEqual;
        less(a, b): f32 => bool = Op::FOrdLessThan;
        less_equal(a, b): f32 => bool = Op::FOrdLessThanEqual;
        truncate(a): f32 => i32 = Op::ConvertFToS;
        signed_to_float(a): i32 => f32 = Op::ConvertSToF;
        unsigned_to_float(a): u32 => f32 = Op::ConvertUToF;
        float_from_bits(a): i32 => f32 = Op::Bitcast;
        int_add(a, b): i32 => i32 = Op::IAdd;
        int_min(a, b): i32 => i32 = GLOp::SMin;
        min_as_unsigned(a, b): i32 => i32 = GLOp::UMin;
        int_equal(a, b): i32 => bool = Op::IEqual;
        int_not_equal(a, b): i32 => bool = Op::INotEqual;
        int_less(a, b): i32 => bool = Op::SLessThan;
        not(a): bool => bool = Op::LogicalNot;
        and(a, b): bool => bool = Op::LogicalAnd;
        or(a, b): bool => bool = Op::LogicalOr;
    }

    pub(super) fn type_of<T: Scalar, const N: usize>(&mut self) -> Id {
        const { assert!(N >= 1 && N <= 4) };
        self.numeric_type(T::KIND, N)
    }

    pub(super) fn value<T: Scalar, const N: usize>(&mut self, op: Op, operands: &[u32]) -> Value<T, N> {
        let ty = self.type_of::<T, N>();
        Value { id: self.instruction(op, ty, operands), ranges: [Range::ANY; N], scalar: PhantomData }
    }

    pub fn constant<T: Scalar, const N: usize>(&mut self, components: [T; N]) -> Value<T, N> {
        let (scalar, ty) = (self.type_of::<T, 1>(), self.type_of::<T, N>());
        let ids = components.map(|component| match (T::KIND, component.bits()) {
            (Kind::Bool, 0) => self.intern(Op::ConstantFalse, Some(scalar), &[]),
            (Kind::Bool, _) => self.intern(Op::ConstantTrue, Some(scalar), &[]),
            (_, bits) => self.intern(Op::Constant, Some(scalar), &[bits]),
        });
        let id = if N == 1 { ids[0] } else { self.intern(Op::ConstantComposite, Some(ty), &ids) };
        let floats = components.map(|value| f32::from_bits(value.bits()));
        let ranges =
            if T::KIND == Kind::Float { floats.map(|value| Range::new(value, value)) } else { [Range::ANY; N] };
        Value { id, ranges, scalar: PhantomData }
    }

    /// A constant whose components are all the same.
    pub fn all<T: Scalar, const N: usize>(&mut self, component: T) -> Value<T, N> {
        self.constant([component; N])
    }

    pub fn compose<T: Scalar, const N: usize>(&mut self, components: [Value<T, 1>; N]) -> Value<T, N> {
        let op = if N == 1 { Op::CopyObject } else { Op::CompositeConstruct };
        self.value(op, &components.map(|component| component.id)).with_ranges(|at| components[at].ranges[0])
    }

    pub fn splat<T: Scalar, const N: usize>(&mut self, component: Value<T, 1>) -> Value<T, N> {
        self.compose([component; N])
    }

    pub fn swizzle<T: Scalar, const N: usize>(&mut self, vector: Value<T, 4>, components: [usize; N]) -> Value<T, N> {
        let indices = components.map(|component| component as u32);
        let mut words = [vector.id; 6];
        words[2..][..N].copy_from_slice(&indices);
        let id = match *indices.as_slice() {
            [0, 1, 2, 3] => vector.id,
            [index] => self.value::<T, N>(Op::CompositeExtract, &[vector.id, index]).id,
            _ => self.value::<T, N>(Op::VectorShuffle, &words[..2 + N]).id,
        };
        Value { id, ranges: components.map(|component| vector.ranges[component]), scalar: PhantomData }
    }

    pub fn component<T: Scalar>(&mut self, vector: Value<T, 4>, component: usize) -> Value<T, 1> {
        self.swizzle(vector, [component])
    }

    /// The first `N` components.
    pub fn leading<T: Scalar, const N: usize>(&mut self, vector: Value<T, 4>) -> Value<T, N> {
        self.swizzle(vector, std::array::from_fn(|component| component))
    }

    /// The components of `inside` that are in `mask`, and of `outside` elsewhere.
    pub fn merge<T: Scalar, const N: usize>(
        &mut self,
        mask: Mask,
        inside: Value<T, N>,
        outside: Value<T, N>,
    ) -> Value<T, N> {
        if (0..N).all(|at| mask.has(at)) {
            return inside;
        }
        let [x, y, z, w] = [0, 1, 2, 3].map(|at| if mask.has(at) { at } else { at + N } as u32);
        self.value(Op::VectorShuffle, &[inside.id, outside.id, x, y, z, w][..2 + N])
            .with_ranges(|at| if mask.has(at) { inside } else { outside }.ranges[at])
    }

    /// Returns (x, y, 0, 1).
    pub fn widen(&mut self, pair: Floats<2>) -> Float4 {
        let rest = self.constant([0.0, 1.0]);
        self.value(Op::CompositeConstruct, &[pair.id, rest.id])
    }

    pub fn select<T: Scalar, const N: usize>(
        &mut self,
        condition: Value<bool, N>,
        then: Value<T, N>,
        otherwise: Value<T, N>,
    ) -> Value<T, N> {
        self.value(Op::Select, &[condition.id, then.id, otherwise.id])
            .with_ranges(|at| then.ranges[at].union(otherwise.ranges[at]))
    }

    pub fn multiply<const N: usize>(&mut self, a: Floats<N>, b: Floats<N>) -> Floats<N> {
        self.value(Op::FMul, &[a.id, b.id]).with_ranges(|at| a.product_range(b, at))
    }

    pub fn scale<const N: usize>(&mut self, a: Floats<N>, factor: f32) -> Floats<N> {
        let factor = self.all(factor);
        self.multiply(a, factor)
    }

    pub fn offset<const N: usize>(&mut self, a: Floats<N>, term: f32) -> Floats<N> {
        let term = self.all(term);
        self.add(a, term)
    }

    /// NaN becomes `low`.
    pub fn clamp<const N: usize>(&mut self, a: Floats<N>, low: f32, high: f32) -> Floats<N> {
        let (low, high) = (self.all(low), self.all(high));
        self.clamp_between(a, low, high)
    }

    pub fn dot<const N: usize>(&mut self, a: Floats<N>, b: Floats<N>) -> Float {
        const { assert!(N > 1) };
        let range = (1..N).fold(a.product_range(b, 0), |sum, at| sum.sum(a.product_range(b, at)));
        self.value(Op::Dot, &[a.id, b.id]).with_ranges(|_| range)
    }

    pub fn any(&mut self, conditions: Value<bool, 4>) -> Bool {
        self.value(Op::Any, &[conditions.id])
    }
}
