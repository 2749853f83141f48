//! Typed values, and the operations on them.
//!
//! Each float value carries an upper bound on its magnitude. A bound may be too large, which only costs a guard on a
//! product, but it is never too small.

use super::{Builder, EXTENDED, Id};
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
    /// The components that are known to be normal floats: finite and not zero.
    normal: Mask,
    /// The largest magnitude that each component can have.
    pub(super) bounds: [f32; N],
    scalar: PhantomData<T>,
}

/// The bound of a component that may be infinite or NaN.
pub const UNBOUNDED: f32 = f32::INFINITY;

pub type Floats<const N: usize> = Value<f32, N>;
pub type Float = Floats<1>;
pub type Float4 = Floats<4>;
pub type Int = Value<i32, 1>;
pub type Bool = Value<bool, 1>;

impl<T: Copy, const N: usize> Value<T, N> {
    pub fn is_normal(&self) -> bool {
        (0..N).all(|component| self.normal.has(component))
    }

    pub fn is_finite(&self) -> bool {
        self.bounds.iter().all(|bound| bound.is_finite())
    }

    /// Lets the components outside `mask` count as normal, because nothing will use them.
    pub fn used_only_in(self, mask: Mask) -> Self {
        Self { normal: self.normal | !mask, ..self }.at_most_in(!mask, 0.0)
    }

    /// Tightens the bound with what the caller knows.
    pub fn at_most(self, bound: f32) -> Self {
        self.at_most_in(Mask::all(), bound)
    }

    pub fn at_most_in(self, mask: Mask, bound: f32) -> Self {
        self.bounded(|at| if mask.has(at) { self.bounds[at].min(bound) } else { self.bounds[at] })
    }

    pub(super) fn bounded(self, bound: impl Fn(usize) -> f32) -> Self {
        Self { bounds: std::array::from_fn(bound).map(|bound| if bound.is_nan() { UNBOUNDED } else { bound }), ..self }
    }
}

/// Each line may end with the bound of its result, from the bounds of its operands.
macro_rules! operations {
    ($($name:ident($($operand:ident),*): $from:ty => $to:ty = $op:expr $(, $bound:expr)?;)*) => {$(
        pub fn $name<const N: usize>(&mut self, $($operand: Value<$from, N>),*) -> Value<$to, N> {
            #[allow(unused_variables, unused_labels, unreachable_code, reason = "not every line has a bound")]
            let bound = |at: usize| 'bound: {
                $(let $operand = $operand.bounds[at];)*
                $(break 'bound $bound;)?
                UNBOUNDED
            };
            $op.emit(self, &[$($operand.id),*]).bounded(bound)
        }
    )*};
}

fn one_if_finite(bound: f32) -> f32 {
    if bound.is_finite() { 1.0 } else { UNBOUNDED }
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
        add(a, b): f32 => f32 = Op::FAdd, a + b;
        subtract(a, b): f32 => f32 = Op::FSub, a + b;
        multiply(a, b): f32 => f32 = Op::FMul, a * b;
        divide(a, b): f32 => f32 = Op::FDiv;
        derivative_x(a): f32 => f32 = Op::DPdx;
        derivative_y(a): f32 => f32 = Op::DPdy;
        abs(a): f32 => f32 = GLOp::FAbs, a;
        sign(a): f32 => f32 = GLOp::FSign, one_if_finite(a);
        floor(a): f32 => f32 = GLOp::Floor, a + 1.0;
        fract(a): f32 => f32 = GLOp::Fract, one_if_finite(a);
        sin(a): f32 => f32 = GLOp::Sin, 2.0 * one_if_finite(a);
        cos(a): f32 => f32 = GLOp::Cos, 2.0 * one_if_finite(a);
        exp2(a): f32 => f32 = GLOp::Exp2, 2.0 * a.exp2();
        log2(a): f32 => f32 = GLOp::Log2;
        inverse_sqrt(a): f32 => f32 = GLOp::InverseSqrt;
        min(a, b): f32 => f32 = GLOp::NMin, a.max(b);
        max(a, b): f32 => f32 = GLOp::NMax, a.max(b);
        // The range includes zero.
        clamp_between(a, low, high): f32 => f32 = GLOp::NClamp, a.min(low.max(high));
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
        int_equal(a, b): i32 => bool = Op::IEqual;
        int_not_equal(a, b): i32 => bool = Op::INotEqual;
        int_less(a, b): i32 => bool = Op::SLessThan;
        less_as_unsigned(a, b): i32 => bool = Op::ULessThan;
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
        Value {
            id: self.instruction(op, ty, operands),
            normal: Mask::empty(),
            bounds: [UNBOUNDED; N],
            scalar: PhantomData,
        }
    }

    pub fn constant<T: Scalar, const N: usize>(&mut self, components: [T; N]) -> Value<T, N> {
        let (scalar, ty) = (self.type_of::<T, 1>(), self.type_of::<T, N>());
        let ids = components.map(|component| match (T::KIND, component.bits()) {
            (Kind::Bool, 0) => self.intern(Op::ConstantFalse, Some(scalar), &[]),
            (Kind::Bool, _) => self.intern(Op::ConstantTrue, Some(scalar), &[]),
            (_, bits) => self.intern(Op::Constant, Some(scalar), &[bits]),
        });
        let id = if N == 1 { ids[0] } else { self.intern(Op::ConstantComposite, Some(ty), &ids) };
        let floats =
            components.map(|value| if T::KIND == Kind::Float { f32::from_bits(value.bits()) } else { UNBOUNDED });
        Value { id, normal: Mask::from_flags(floats.map(f32::is_normal)), bounds: floats, scalar: PhantomData }
            .bounded(|at| floats[at].abs())
    }

    /// A constant whose components are all the same.
    pub fn all<T: Scalar, const N: usize>(&mut self, component: T) -> Value<T, N> {
        self.constant([component; N])
    }

    pub fn compose<T: Scalar, const N: usize>(&mut self, components: [Value<T, 1>; N]) -> Value<T, N> {
        let op = if N == 1 { Op::CopyObject } else { Op::CompositeConstruct };
        self.value(op, &components.map(|component| component.id)).bounded(|at| components[at].bounds[0])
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
        let normal = Mask::from_flags(components.map(|component| vector.normal.has(component)));
        Value { id, normal, bounds: components.map(|component| vector.bounds[component]), scalar: PhantomData }
    }

    pub fn component<T: Scalar>(&mut self, vector: Value<T, 4>, component: usize) -> Value<T, 1> {
        self.swizzle(vector, [component])
    }

    /// The first `N` components.
    pub fn leading<T: Scalar, const N: usize>(&mut self, vector: Value<T, 4>) -> Value<T, N> {
        self.swizzle(vector, std::array::from_fn(|component| component))
    }

    /// The components of `inside` that are in `mask`, and of `outside` elsewhere.
    pub fn merge<T: Scalar>(&mut self, mask: Mask, inside: Value<T, 4>, outside: Value<T, 4>) -> Value<T, 4> {
        if mask.is_all() {
            return inside;
        }
        let [x, y, z, w] = [0, 1, 2, 3].map(|index| if mask.has(index as usize) { index } else { index + 4 });
        self.value(Op::VectorShuffle, &[inside.id, outside.id, x, y, z, w])
            .bounded(|at| if mask.has(at) { inside } else { outside }.bounds[at])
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
            .bounded(|at| then.bounds[at].max(otherwise.bounds[at]))
    }

    pub fn negate<const N: usize>(&mut self, a: Floats<N>) -> Floats<N> {
        Value { id: self.value::<f32, N>(Op::FNegate, &[a.id]).id, ..a }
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
        self.value(Op::Dot, &[a.id, b.id]).bounded(|_| (0..N).map(|at| a.bounds[at] * b.bounds[at]).sum())
    }

    pub fn any(&mut self, conditions: Value<bool, 4>) -> Bool {
        self.value(Op::Any, &[conditions.id])
    }
}
