//! Interval arithmetic: what one component of a float value can be.
//!
//! A range may be too wide, which only costs a guard, but it is never too narrow. So it allows for a device that
//! flushes denormals, fuses a product with a sum, or approximates a function.

/// The error of a sum whose terms were not rounded first, relative to the terms.
const FUSING_ERROR: f32 = 1e-6;
/// No device gets a function wrong by this factor.
const APPROXIMATION: f32 = 2.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Range {
    /// The ends belong to the range, infinite ones too. Neither is NaN.
    low: f32,
    high: f32,
    may_be_nan: bool,
}

impl Range {
    pub const ANY: Self = Self { low: f32::NEG_INFINITY, high: f32::INFINITY, may_be_nan: true };

    /// The numbers from `low` to `high`.
    pub fn new(low: f32, high: f32) -> Self {
        if low.is_nan() || high.is_nan() {
            return Self::ANY;
        }
        let low = if low < f32::MIN_POSITIVE { low.min(0.0) } else { low };
        let high = if high > -f32::MIN_POSITIVE { high.max(0.0) } else { high };
        Self { low, high, may_be_nan: false }
    }

    /// The numbers of at most this magnitude.
    pub fn up_to(magnitude: f32) -> Self {
        Self::new(-magnitude, magnitude)
    }

    pub fn or_nan(self) -> Self {
        self.or_nan_if(true)
    }

    fn or_nan_if(self, may_be_nan: bool) -> Self {
        Self { may_be_nan: self.may_be_nan || may_be_nan, ..self }
    }

    pub fn may_be_zero(self) -> bool {
        self.low <= 0.0 && self.high >= 0.0
    }

    pub fn is_finite(self) -> bool {
        self.is_at_most(f32::MAX)
    }

    /// Whether it has only numbers of at most this magnitude.
    pub fn is_at_most(self, magnitude: f32) -> bool {
        !self.may_be_nan && self.low >= -magnitude && self.high <= magnitude
    }

    pub fn union(self, other: Self) -> Self {
        Self::new(self.low.min(other.low), self.high.max(other.high)).or_nan_if(self.may_be_nan || other.may_be_nan)
    }

    pub fn intersection(self, other: Self) -> Self {
        Self::new(self.low.max(other.low), self.high.min(other.high)).or_nan_if(self.may_be_nan && other.may_be_nan)
    }

    pub fn negation(self) -> Self {
        Self { low: -self.high, high: -self.low, ..self }
    }

    pub fn abs(self) -> Self {
        Self { low: self.low.max(-self.high).max(0.0), high: self.high.max(-self.low), ..self }
    }

    pub fn sum(self, other: Self) -> Self {
        // Only terms that cancel can make the error matter.
        let error = |a: f32, b: f32| if (a < 0.0) == (b < 0.0) { 0.0 } else { a.abs().min(b.abs()) * FUSING_ERROR };
        let low = self.low + other.low - error(self.low, other.low);
        let high = self.high + other.high + error(self.high, other.high);
        let cancels_infinity = (self.low + other.high).is_nan() || (self.high + other.low).is_nan();
        Self::new(low, high).or_nan_if(self.may_be_nan || other.may_be_nan || cancels_infinity)
    }

    /// By IEEE 754, where zero times infinity is NaN.
    pub fn product(self, other: Self) -> Self {
        if (self.may_be_zero() && !other.is_finite()) || (other.may_be_zero() && !self.is_finite()) {
            return Self::ANY;
        }
        let [a, b, c, d] = [self.low * other.low, self.low * other.high, self.high * other.low, self.high * other.high];
        Self::new(a.min(b).min(c).min(d), a.max(b).max(c).max(d)).or_nan_if(self.may_be_nan || other.may_be_nan)
    }

    pub fn square(self) -> Self {
        let Self { low, high, may_be_nan } = self.abs();
        Self::new(low * low, high * high).or_nan_if(may_be_nan)
    }

    pub fn reciprocal(self) -> Self {
        if self.may_be_zero() {
            return Self::up_to(f32::INFINITY).or_nan_if(self.may_be_nan);
        }
        let magnitude = self.abs().approximately(f32::recip);
        if self.low < 0.0 { magnitude.negation() } else { magnitude }
    }

    pub fn inverse_sqrt(self) -> Self {
        if self.low < 0.0 { Self::ANY } else { self.approximately(|x| x.abs().sqrt().recip()) }
    }

    pub fn exp2(self) -> Self {
        self.approximately(f32::exp2)
    }

    /// Its error is absolute.
    pub fn log2(self) -> Self {
        Self::new(self.low.log2() - 1.0, self.high.log2() + 1.0).or_nan_if(self.may_be_nan)
    }

    pub fn floor(self) -> Self {
        Self::new(self.low.floor(), self.high.floor()).or_nan_if(self.may_be_nan)
    }

    /// With one NaN, the result is the other operand.
    pub fn min(self, other: Self) -> Self {
        let high = match (self.may_be_nan, other.may_be_nan) {
            (false, false) => self.high.min(other.high),
            (false, true) => self.high,
            (true, false) => other.high,
            (true, true) => self.high.max(other.high),
        };
        Self::new(self.low.min(other.low), high).or_nan_if(self.may_be_nan && other.may_be_nan)
    }

    pub fn max(self, other: Self) -> Self {
        self.negation().min(other.negation()).negation()
    }

    /// For a function that maps the finite numbers to those from `low` to `high`.
    pub fn maps_to(self, low: f32, high: f32) -> Self {
        if self.is_finite() { Self::new(low, high) } else { Self::ANY }
    }

    /// For a monotonic function with no negative result.
    fn approximately(self, function: impl Fn(f32) -> f32) -> Self {
        let (a, b) = (function(self.low), function(self.high));
        Self::new(a.min(b).min(f32::MAX) / APPROXIMATION, a.max(b) * APPROXIMATION).or_nan_if(self.may_be_nan)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const MAGNITUDES: [f32; 8] = [0.0, 1e-40, 1e-30, 0.3, 1.0, 200.0, f32::MAX, f32::INFINITY];

    fn holds(range: Range, x: f32) -> bool {
        if x.is_nan() { range.may_be_nan } else { range.low <= x && x <= range.high }
    }

    fn flushed(x: f32) -> f32 {
        if x.is_subnormal() { 0.0 * x } else { x }
    }

    /// Every range between two edge values, with each edge value that it holds.
    fn samples() -> Vec<(Range, f32)> {
        let numbers = Vec::from_iter(MAGNITUDES.into_iter().flat_map(|x| [x, -x]));
        let ends = numbers.iter().flat_map(|&low| numbers.iter().map(move |&high| (low, high)));
        let ranges = ends.filter(|(low, high)| low <= high).map(|(low, high)| Range::new(low, high));
        let values = |range| numbers.iter().map(move |&x| (range, x)).chain([(Range::or_nan(range), f32::NAN)]);
        ranges.flat_map(values).filter(|&(range, x)| holds(range, x)).collect()
    }

    #[test]
    fn a_result_lies_in_its_range_whether_or_not_denormals_are_flushed() {
        let samples = samples();
        let check = |name, range, result| {
            assert!(holds(range, result) && holds(range, flushed(result)), "{name}: {result} is not in {range:?}");
        };
        for &(a, x) in &samples {
            check("abs", a.abs(), x.abs());
            check("square", a.square(), x * x);
            check("reciprocal", a.reciprocal(), x.recip());
            check("inverse_sqrt", a.abs().inverse_sqrt(), x.abs().sqrt().recip());
            check("exp2", a.exp2(), x.exp2());
            check("log2", a.abs().log2(), x.abs().log2());
            check("floor", a.floor(), x.floor());
            for &(b, y) in &samples {
                check("sum", a.sum(b), x + y);
                check("product", a.product(b), x * y);
                check("min", a.min(b), x.min(y));
                check("max", a.max(b), x.max(y));
                check("union", a.union(b), y);
            }
        }
    }

    #[test]
    fn a_fused_product_and_sum_lies_in_its_range() {
        let exactly = |x| Range::new(x, x);
        let (a, b) = (0.1f32, 0.7);
        let range = exactly(a).product(exactly(b)).sum(exactly(-(a * b)));
        let fused = a.mul_add(b, -(a * b));
        assert!(fused != 0.0 && holds(range, fused));
    }
}
