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
        self.unless_zero(x, result, f32::MAX)
    }

    pub(super) fn reciprocal_root(&mut self, x: Float) -> Float {
        let magnitude = self.abs(x);
        let result = self.inverse_sqrt(magnitude);
        self.unless_zero(x, result, f32::MAX)
    }

    pub(super) fn logarithm(&mut self, x: Float) -> Float {
        let magnitude = self.abs(x);
        let result = self.log2(magnitude);
        self.unless_zero(x, result, f32::MIN)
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

    /// Makes each factor zero where the other is. Drivers whose hardware has Direct3D 9's multiplication look for
    /// exactly this form.
    fn factors<const N: usize>(&mut self, a: Floats<N>, b: Floats<N>) -> (Floats<N>, Floats<N>) {
        if a == b || a.is_normal() || b.is_normal() {
            (a, b)
        } else {
            (self.unless_zero(b, a, 0.0), self.unless_zero(a, b, 0.0))
        }
    }

    fn unless_zero<const N: usize>(&mut self, tested: Floats<N>, value: Floats<N>, at_zero: f32) -> Floats<N> {
        let (zero, at_zero) = (self.all(0.0), self.all(at_zero));
        let is_zero = self.equal(tested, zero);
        self.select(is_zero, at_zero, value)
    }
}
