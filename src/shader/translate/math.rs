//! Direct3D 9's arithmetic, which has no NaN in places where IEEE 754 has one.
//!
//! The legacy multiply gives zero for zero times anything. It is guarded only where the bounds of its factors allow an
//! infinity.

use crate::shader::builder::{Builder, Float, Float4, Floats};
use crate::shader::mask::Mask;

impl Builder {
    /// Zero times anything, infinity and NaN included, is zero.
    pub(super) fn multiply_legacy<const N: usize>(&mut self, a: Floats<N>, b: Floats<N>) -> Floats<N> {
        let (a, b) = self.guard_factors(a, b);
        self.multiply(a, b)
    }

    /// The dot product of the first `N` components.
    pub(super) fn dot_legacy<const N: usize>(&mut self, a: Float4, b: Float4) -> Float {
        let first = self.leading::<f32, N>(a);
        let second = if a == b { first } else { self.leading(b) };
        let (a, b) = self.guard_factors(first, second);
        self.dot(a, b)
    }

    pub(super) fn reciprocal(&mut self, x: Float) -> Float {
        let one = self.all(1.0);
        let result = self.divide(one, x);
        self.replace_at_zero(x, result, f32::MAX)
    }

    pub(super) fn reciprocal_root(&mut self, x: Float) -> Float {
        let magnitude = self.abs(x);
        let result = self.inverse_sqrt(magnitude);
        self.replace_at_zero(x, result, f32::MAX)
    }

    pub(super) fn logarithm(&mut self, x: Float) -> Float {
        let magnitude = self.abs(x);
        let result = self.log2(magnitude);
        self.replace_at_zero(x, result, f32::MIN)
    }

    /// Scales all four components by the length of the first three.
    pub(super) fn normalize(&mut self, vector: Float4) -> Float4 {
        /// A vector whose square underflows is scaled by the largest float, and is then at most this long.
        const LONGEST: f32 = 1e20;
        let vector = self.clamp_factor(vector);
        let square = self.dot_legacy::<3>(vector, vector);
        let factor = self.reciprocal_root(square);
        let factor = self.splat(factor);
        if vector.is_finite() {
            self.multiply(vector, factor).at_most_in(Mask::XYZ, LONGEST)
        } else {
            self.multiply_legacy(vector, factor)
        }
    }

    pub(super) fn power(&mut self, base: Float, exponent: Float) -> Float {
        let logarithm = self.logarithm(base);
        let scaled = self.multiply_legacy(logarithm, exponent);
        self.exp2(scaled)
    }

    /// Divides as pixel shaders 1.x do, where a divisor of zero gives 1.
    pub(super) fn divide_or_one<const N: usize>(&mut self, dividend: Floats<N>, divisor: Floats<N>) -> Floats<N> {
        let ratio = self.divide(dividend, divisor);
        self.unless_zero(divisor, ratio, 1.0)
    }

    /// Changes the factors so that their product is not NaN where one is zero. A square needs no change, and nor does a
    /// product with a literal that is not zero.
    fn guard_factors<const N: usize>(&mut self, a: Floats<N>, b: Floats<N>) -> (Floats<N>, Floats<N>) {
        if a == b || a.is_normal() || b.is_normal() {
            return (a, b);
        }
        let (a, b) = (self.clamp_factor(a), self.clamp_factor(b));
        if a.is_finite() && b.is_finite() {
            return (a, b);
        }
        // Drivers whose hardware has Direct3D 9's multiplication look for exactly this form.
        (self.unless_zero(b, a, 0.0), self.unless_zero(a, b, 0.0))
    }

    /// Drivers share one clamp between all the products that a value is in.
    fn clamp_factor<const N: usize>(&mut self, a: Floats<N>) -> Floats<N> {
        if self.clamps_factors && !a.is_finite() { self.clamp(a, f32::MIN, f32::MAX) } else { a }
    }

    /// `result` is a function of `x` that is finite except at zero. This gives it the value `at_zero` there.
    fn replace_at_zero(&mut self, x: Float, result: Float, at_zero: f32) -> Float {
        let (magnitude, smallest, at_zero) = (self.abs(x), self.all(f32::MIN_POSITIVE), self.all(at_zero));
        let is_zero = self.less(magnitude, smallest);
        let result = self.select(is_zero, at_zero, result);
        if x.is_finite() { result.at_most(f32::MAX) } else { result }
    }

    fn unless_zero<const N: usize>(&mut self, tested: Floats<N>, value: Floats<N>, at_zero: f32) -> Floats<N> {
        let (zero, at_zero) = (self.all(0.0), self.all(at_zero));
        let is_zero = self.equal(tested, zero);
        self.select(is_zero, at_zero, value)
    }
}
