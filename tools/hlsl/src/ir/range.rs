//! Interval arithmetic. An operation whose range is one point is a constant, so this is also the constant folder.
//! Like Microsoft's, it works in double precision.

use super::Op;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Range {
    pub low: f64,
    pub high: f64,
}

/// In Direct3D 9, zero times infinity is zero.
fn multiply(left: f64, right: f64) -> f64 {
    if left == 0.0 || right == 0.0 { 0.0 } else { left * right }
}

impl Range {
    pub const ANY: Self = Self { low: f64::NEG_INFINITY, high: f64::INFINITY };
    pub const UNIT: Self = Self { low: 0.0, high: 1.0 };

    pub fn point(number: f64) -> Self {
        Self::between(number, number)
    }

    fn between(one: f64, other: f64) -> Self {
        if one.is_nan() || other.is_nan() { Self::ANY } else { Self { low: one.min(other), high: one.max(other) } }
    }

    pub fn as_point(self) -> Option<f64> {
        (self.low == self.high).then_some(self.low)
    }

    fn union(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    /// `function` is monotonic over the range.
    fn map(self, function: impl Fn(f64) -> f64) -> Self {
        Self::between(function(self.low), function(self.high))
    }

    fn abs(self) -> Self {
        let ends = self.map(f64::abs);
        if self.low < 0.0 && self.high > 0.0 { Self { low: 0.0, ..ends } } else { ends }
    }

    fn plus(self, other: Self) -> Self {
        Self::between(self.low + other.low, self.high + other.high)
    }

    fn times(self, other: Self) -> Self {
        other.map(|end| multiply(self.low, end)).union(other.map(|end| multiply(self.high, end)))
    }

    /// The range of an operation whose arguments have these ranges.
    pub fn of(op: Op, arguments: &[Self]) -> Self {
        match (op, arguments) {
            (Op::Negate, [x]) => x.map(|x| -x),
            (Op::Abs, [x]) => x.abs(),
            (Op::Add, [x, y]) => x.plus(*y),
            (Op::Mul, [x, y]) => x.times(*y),
            (Op::Min, [x, y]) => Self::between(x.low.min(y.low), x.high.min(y.high)),
            (Op::Max, [x, y]) => Self::between(x.low.max(y.low), x.high.max(y.high)),
            (Op::Rcp, [x]) if x.low >= 0.0 || x.high < 0.0 => x.map(|x| (x + 0.0).recip()),
            (Op::Rsq, [x]) => x.abs().map(|x| x.sqrt().recip()),
            (Op::Exp2, [x]) => x.map(f64::exp2),
            (Op::Log2, [x]) => x.abs().map(f64::log2),
            (Op::Frac, [x]) => x.as_point().map_or(Self::UNIT, |x| Self::point(x - x.floor())),
            (Op::Dot, _) => {
                let (left, right) = arguments.split_at(arguments.len() / 2);
                left.iter().zip(right).fold(Self::point(0.0), |sum, (x, y)| sum.plus(x.times(*y)))
            }
            (Op::Select, [test, yes, _]) if test.low >= 0.0 => *yes,
            (Op::Select, [test, _, no]) if test.high < 0.0 => *no,
            (Op::Select, [_, yes, no]) => yes.union(*no),
            _ => Self::ANY,
        }
    }
}
