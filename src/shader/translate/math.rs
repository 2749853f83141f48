//! Direct3D 9's arithmetic, which has no NaN in places where IEEE 754 has one.

use crate::shader::builder::{Builder, Float, Float4, Floats};

impl Builder {
    /// Zero times anything, infinity and NaN included, is zero.
    pub(super) fn product<const N: usize>(&mut self, a: Floats<N>, b: Floats<N>) -> Floats<N> {
        let (a, b) = self.factors(a, b);
        self.multiply(a, b)
    }

    /// The dot product of the first `N` components.
    pub(super) fn inner_product<const N: usize>(&mut self, a: Float4, b: Float4) -> Float {
        let first = self.leading::<f32, N>(a);
        let second = if a == b { first } else { self.leading(b) };
        let (a, b) = self.factors(first, second);
        self.dot(a, b)
    }

    pub(super) fn reciprocal(&mut self, x: Float) -> Float {
        let one = self.all(1.0);
        let result = self.divide(one, x);
        self.off_pole(x, result, f32::MAX)
    }

    pub(super) fn reciprocal_root(&mut self, x: Float) -> Float {
        let magnitude = self.abs(x);
        let result = self.inverse_sqrt(magnitude);
        self.off_pole(x, result, f32::MAX)
    }

    pub(super) fn logarithm(&mut self, x: Float) -> Float {
        let magnitude = self.abs(x);
        let result = self.log2(magnitude);
        self.off_pole(x, result, f32::MIN)
    }

    /// Scales all four components by the length of the first three.
    pub(super) fn normalize(&mut self, vector: Float4) -> Float4 {
        /// A vector too short for its square, times the largest float.
        const LONGEST: f32 = 1e20;
        let vector = self.clamp_factor(vector);
        let square = self.inner_product::<3>(vector, vector);
        let factor = self.reciprocal_root(square);
        let factor = self.splat(factor);
        match vector.is_finite() {
            true => self.multiply(vector, factor).at_most_in(0b0111, LONGEST),
            false => self.product(vector, factor),
        }
    }

    pub(super) fn power(&mut self, base: Float, exponent: Float) -> Float {
        let logarithm = self.logarithm(base);
        let scaled = self.product(logarithm, exponent);
        self.exp2(scaled)
    }

    /// The division of pixel shaders before 2.0.
    pub(super) fn ratio_or_one<const N: usize>(&mut self, dividend: Floats<N>, divisor: Floats<N>) -> Floats<N> {
        let ratio = self.divide(dividend, divisor);
        self.unless_zero(divisor, ratio, 1.0)
    }

    /// Factors that give no NaN where one is zero. A square, or a product with a literal that is not zero, needs nothing.
    fn factors<const N: usize>(&mut self, a: Floats<N>, b: Floats<N>) -> (Floats<N>, Floats<N>) {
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

    /// `result` is of a function of `x` that is finite except at zero.
    fn off_pole(&mut self, x: Float, result: Float, at_zero: f32) -> Float {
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
