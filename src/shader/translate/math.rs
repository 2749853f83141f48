//! Direct3D 9's arithmetic, which has no NaN in places where IEEE 754 has one.
//!
//! The legacy multiply gives zero for zero times anything, and functions with a pole are finite there. A component is
//! guarded only where the ranges of its operands allow the case.

use crate::shader::builder::{Builder, Float, Float4, Floats, Guard, Range};
use crate::shader::mask::Mask;

impl Builder {
    /// Zero times anything, infinity and NaN included, is zero. Components outside `used` can come out as anything.
    pub(super) fn multiply_legacy<const N: usize>(&mut self, a: Floats<N>, b: Floats<N>, used: Mask) -> Floats<N> {
        let (a, b) = self.guard_factors(a, b, used);
        self.multiply(a, b)
    }

    /// The dot product of the first `N` components.
    pub(super) fn dot_legacy<const N: usize>(&mut self, a: Float4, b: Float4) -> Float {
        let first = self.leading::<f32, N>(a);
        let second = if a == b { first } else { self.leading(b) };
        let (a, b) = self.guard_factors(first, second, Mask::all());
        self.dot(a, b)
    }

    pub(super) fn reciprocal(&mut self, x: Float) -> Float {
        let one = self.all(1.0);
        let result = self.divide(one, x);
        self.replace_at_zero(x, result, f32::MAX).within(Range::up_to(f32::MAX).or_nan())
    }

    pub(super) fn reciprocal_root(&mut self, x: Float) -> Float {
        let magnitude = self.abs(x);
        let result = self.inverse_sqrt(magnitude);
        self.replace_at_zero(x, result, f32::MAX).within(Range::up_to(f32::MAX).or_nan())
    }

    pub(super) fn logarithm(&mut self, x: Float) -> Float {
        let magnitude = self.abs(x);
        let result = self.log2(magnitude);
        self.replace_at_zero(x, result, f32::MIN).within(Range::new(f32::MIN, f32::INFINITY).or_nan())
    }

    /// Scales the `used` components by the length of the first three.
    pub(super) fn normalize(&mut self, mut vector: Float4, used: Mask) -> Float4 {
        /// A vector whose square underflows is scaled by the largest float, and is then at most this long.
        const LONGEST: f32 = 1e20;
        if self.guard == Guard::Clamp {
            // This also keeps the factor finite, so no product needs a guard of its own.
            vector = self.guard_in(vector.not_finite(), used | Mask::XYZ, vector, Self::clamp_to_finite);
        }
        let square = self.dot_legacy::<3>(vector, vector);
        let factor = self.reciprocal_root(square);
        let factor = self.splat(factor);
        let result = self.multiply_legacy(vector, factor, used);
        if vector.not_finite().intersects(Mask::XYZ) {
            result
        } else {
            result.within_in(Mask::XYZ, Range::up_to(LONGEST))
        }
    }

    pub(super) fn power(&mut self, base: Float, exponent: Float) -> Float {
        let logarithm = match self.guard {
            Guard::Select | Guard::Clamp => self.logarithm(base),
            // Such hardware gives minus infinity at zero, which leads to the same power as the lowest float.
            Guard::Native => {
                let magnitude = self.abs(base);
                self.log2(magnitude)
            }
        };
        let scaled = self.multiply_legacy(logarithm, exponent, Mask::X);
        self.exp2(scaled)
    }

    /// Divides as pixel shaders 1.x do, where a divisor of zero gives 1.
    pub(super) fn divide_or_one<const N: usize>(&mut self, dividend: Floats<N>, divisor: Floats<N>) -> Floats<N> {
        let ratio = self.divide(dividend, divisor);
        self.unless_zero(divisor, ratio, 1.0)
    }

    /// Changes the factors so that their product is not NaN where one is zero. A square needs no change.
    fn guard_factors<const N: usize>(&mut self, a: Floats<N>, b: Floats<N>, used: Mask) -> (Floats<N>, Floats<N>) {
        if a == b {
            return (a, b);
        }
        let [risky_a, risky_b] = [a, b].map(Floats::not_finite);
        let (in_a, in_b) = match self.guard {
            Guard::Select | Guard::Clamp => (risky_a & b.maybe_zero(), risky_b & a.maybe_zero()),
            // RADV folds only a selection on both sides. A literal factor gets one too, since RADV would otherwise move
            // it into the selection of an earlier product, and fold neither.
            Guard::Native => (risky_a | risky_b, risky_a | risky_b),
        };
        let mut guarded = |needed, factor, other| {
            self.guard_in(needed, used, factor, |spirv, factor| match spirv.guard {
                Guard::Select | Guard::Native => spirv.unless_zero(other, factor, 0.0),
                Guard::Clamp => spirv.clamp_to_finite(factor),
            })
        };
        (guarded(in_a, a, b), guarded(in_b, b, a))
    }

    /// Applies `guard` to the components in `needed`, and perhaps to those that are not `used`.
    fn guard_in<const N: usize>(
        &mut self,
        needed: Mask,
        used: Mask,
        value: Floats<N>,
        guard: impl FnOnce(&mut Self, Floats<N>) -> Floats<N>,
    ) -> Floats<N> {
        if !needed.intersects(used) {
            return value;
        }
        let guarded = guard(self, value);
        self.merge(needed | !used, guarded, value)
    }

    fn clamp_to_finite<const N: usize>(&mut self, a: Floats<N>) -> Floats<N> {
        self.clamp(a, f32::MIN, f32::MAX)
    }

    /// `result` is a function of `x` with a pole at zero. This gives it the value `at_zero` there.
    fn replace_at_zero(&mut self, x: Float, result: Float, at_zero: f32) -> Float {
        if x.maybe_zero().is_empty() {
            return result;
        }
        let (magnitude, smallest, at_zero) = (self.abs(x), self.all(f32::MIN_POSITIVE), self.all(at_zero));
        let is_zero = self.less(magnitude, smallest);
        self.select(is_zero, at_zero, result)
    }

    fn unless_zero<const N: usize>(&mut self, tested: Floats<N>, value: Floats<N>, at_zero: f32) -> Floats<N> {
        let (zero, at_zero) = (self.all(0.0), self.all(at_zero));
        let is_zero = self.equal(tested, zero);
        self.select(is_zero, at_zero, value)
    }
}
