//! Logic and mathematical functions, in terms of the graph's few operations.

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use super::{Graph, Op, Value};

/// `acos(x) / sqrt(1 - x)` from 0 to 1, to within 7e-5 (Abramowitz and Stegun, 4.4.45). The highest power is first.
const ARC_COSINE: [f64; 4] = [-0.018_729_3, 0.074_261, -0.212_114_4, 1.570_728_8];
/// `atan(x) / x` in powers of x², from -1 to 1, to within 1e-5 (Abramowitz and Stegun, 4.4.47).
const ARC_TANGENT: [f64; 5] = [0.020_835_1, -0.085_133, 0.180_141, -0.330_299_5, 0.999_866];
/// Taylor's series for `cos(x)` in powers of x², which is within 5e-6 from -π to π.
const COSINE: [f64; 8] = [
    -1.0 / 87_178_291_200.0,
    1.0 / 479_001_600.0,
    -1.0 / 3_628_800.0,
    1.0 / 40_320.0,
    -1.0 / 720.0,
    1.0 / 24.0,
    -0.5,
    1.0,
];

impl Graph {
    pub fn negate(&mut self, x: Value) -> Value {
        self.make(Op::Negate, &[x])
    }

    pub fn abs(&mut self, x: Value) -> Value {
        self.make(Op::Abs, &[x])
    }

    pub fn add(&mut self, x: Value, y: Value) -> Value {
        self.make(Op::Add, &[x, y])
    }

    pub fn subtract(&mut self, x: Value, y: Value) -> Value {
        let negated = self.negate(y);
        self.add(x, negated)
    }

    pub fn multiply(&mut self, x: Value, y: Value) -> Value {
        self.make(Op::Mul, &[x, y])
    }

    /// `x * y + z`
    pub fn mad(&mut self, x: Value, y: Value, z: Value) -> Value {
        let product = self.multiply(x, y);
        self.add(z, product)
    }

    pub fn offset(&mut self, x: Value, by: f64) -> Value {
        let by = self.constant(by);
        self.add(x, by)
    }

    pub fn scale(&mut self, x: Value, by: f64) -> Value {
        let by = self.constant(by);
        self.multiply(x, by)
    }

    /// The constant `exact(x, y)`, where the formula for other values would round it.
    pub fn exactly(&mut self, x: Value, y: Value, exact: impl Fn(f64, f64) -> f64) -> Option<Value> {
        let number = exact(self.as_constant(x)?, self.as_constant(y)?);
        (!number.is_nan()).then(|| self.constant(number))
    }

    pub fn divide(&mut self, x: Value, y: Value) -> Value {
        self.exactly(x, y, |x, y| x / y).unwrap_or_else(|| {
            let reciprocal = self.make(Op::Rcp, &[y]);
            self.multiply(x, reciprocal)
        })
    }

    pub fn select(&mut self, test: Value, not_negative: Value, negative: Value) -> Value {
        self.make(Op::Select, &[test, not_negative, negative])
    }

    /// `condition` is 0 or 1.
    pub fn choose(&mut self, condition: Value, yes: Value, no: Value) -> Value {
        let test = self.negative_if(condition);
        self.select(test, no, yes)
    }

    pub fn negative_if(&mut self, condition: Value) -> Value {
        match self.matching(Op::Select, condition) {
            Some([test, Value::ZERO, Value::ONE]) => test,
            _ => self.negate(condition),
        }
    }

    pub fn not(&mut self, condition: Value) -> Value {
        self.choose(condition, Value::ZERO, Value::ONE)
    }

    pub fn and(&mut self, one: Value, other: Value) -> Value {
        if other == Value::ONE { one } else { self.choose(one, other, Value::ZERO) }
    }

    pub fn or(&mut self, one: Value, other: Value) -> Value {
        if other == Value::ZERO { one } else { self.choose(one, Value::ONE, other) }
    }

    pub fn less(&mut self, x: Value, y: Value) -> Value {
        self.exactly(x, y, |x, y| f64::from(x < y)).unwrap_or_else(|| {
            let difference = self.subtract(x, y);
            self.select(difference, Value::ZERO, Value::ONE)
        })
    }

    pub fn at_least(&mut self, x: Value, y: Value) -> Value {
        self.exactly(x, y, |x, y| f64::from(x >= y)).unwrap_or_else(|| {
            let difference = self.subtract(x, y);
            self.select(difference, Value::ONE, Value::ZERO)
        })
    }

    pub fn differs(&mut self, x: Value, y: Value) -> Value {
        let difference = self.subtract(x, y);
        let distance = self.abs(difference);
        self.less(Value::ZERO, distance)
    }

    pub fn clamp(&mut self, x: Value, low: Value, high: Value) -> Value {
        let raised = self.make(Op::Max, &[x, low]);
        self.make(Op::Min, &[raised, high])
    }

    /// `magnitude`, negated if `sign` is negative.
    pub fn signed_like(&mut self, sign: Value, magnitude: Value) -> Value {
        let negated = self.negate(magnitude);
        self.select(sign, magnitude, negated)
    }

    pub fn floor(&mut self, x: Value) -> Value {
        self.exactly(x, x, |x, _| x.floor()).unwrap_or_else(|| {
            let fraction = self.make(Op::Frac, &[x]);
            self.subtract(x, fraction)
        })
    }

    pub fn truncate(&mut self, x: Value) -> Value {
        let size = self.abs(x);
        let whole = self.floor(size);
        self.signed_like(x, whole)
    }

    pub fn integer_quotient(&mut self, x: Value, y: Value) -> Value {
        self.exactly(x, y, |x, y| (x / y).trunc()).unwrap_or_else(|| {
            let [dividend, divisor] = [x, y].map(|it| self.abs(it));
            // Without the half, a reciprocal that is a little low would make 6 / 3 come to 1.
            let raised = self.offset(dividend, 0.5);
            let quotient = self.divide(raised, divisor);
            let whole = self.floor(quotient);
            let signed = self.signed_like(y, whole);
            self.signed_like(x, signed)
        })
    }

    /// It has the sign of `x`.
    pub fn remainder(&mut self, x: Value, y: Value) -> Value {
        self.exactly(x, y, |x, y| x % y).unwrap_or_else(|| {
            let [dividend, divisor] = [x, y].map(|it| self.abs(it));
            let quotient = self.divide(dividend, divisor);
            let fraction = self.make(Op::Frac, &[quotient]);
            let size = self.multiply(fraction, divisor);
            self.signed_like(x, size)
        })
    }

    pub fn square_root(&mut self, x: Value) -> Value {
        self.exactly(x, x, |x, _| x.sqrt()).unwrap_or_else(|| {
            let reciprocal = self.make(Op::Rsq, &[x]);
            self.make(Op::Rcp, &[reciprocal])
        })
    }

    /// A small whole exponent keeps the sign of the base. Any other takes its absolute value.
    pub fn power(&mut self, base: Value, exponent: Value) -> Value {
        if let Some(exact) = self.exactly(base, exponent, f64::powf) {
            return exact;
        }
        match self.as_constant(exponent) {
            Some(count) if count.fract() == 0.0 && (0.0..=8.0).contains(&count) => {
                (0..4).rev().fold(Value::ONE, |power, bit| {
                    let square = self.multiply(power, power);
                    if count as u32 >> bit & 1 == 1 { self.multiply(square, base) } else { square }
                })
            }
            _ => {
                // Direct3D's `log` takes the absolute value itself, but FNA3D's does not.
                let size = self.abs(base);
                let logarithm = self.make(Op::Log2, &[size]);
                let product = self.multiply(logarithm, exponent);
                self.make(Op::Exp2, &[product])
            }
        }
    }

    fn polynomial(&mut self, x: Value, coefficients: &[f64]) -> Value {
        coefficients.iter().fold(Value::ZERO, |sum, &coefficient| {
            let product = self.multiply(sum, x);
            self.offset(product, coefficient)
        })
    }

    /// The same angle from -π to π, after `turns` more of a circle.
    fn reduce_angle(&mut self, angle: Value, turns: f64) -> Value {
        let scaled = self.scale(angle, TAU.recip());
        let shifted = self.offset(scaled, 0.5 + turns);
        let fraction = self.make(Op::Frac, &[shifted]);
        let radians = self.scale(fraction, TAU);
        self.offset(radians, -PI)
    }

    pub fn sine_or_cosine(&mut self, angle: Value, is_sine: bool, has_instruction: bool) -> Value {
        if let Some(exact) = self.exactly(angle, angle, |angle, _| if is_sine { angle.sin() } else { angle.cos() }) {
            return exact;
        }
        if !has_instruction && !self[angle].is_uniform {
            let reduced = self.reduce_angle(angle, if is_sine { -0.25 } else { 0.0 });
            let square = self.multiply(reduced, reduced);
            return self.polynomial(square, &COSINE);
        }
        let range = self[angle].range;
        let reduced = if range.low >= -PI && range.high <= PI { angle } else { self.reduce_angle(angle, 0.0) };
        let both = self.make(Op::SinCos, &[reduced]);
        self.make(Op::Channel(is_sine.into()), &[both])
    }

    pub fn arc_cosine(&mut self, x: Value) -> Value {
        self.exactly(x, x, |x, _| x.acos()).unwrap_or_else(|| {
            let size = self.abs(x);
            let (factor, rest) = (self.polynomial(size, &ARC_COSINE), self.subtract(Value::ONE, size));
            let root = self.square_root(rest);
            let angle = self.multiply(factor, root);
            let mirrored = self.subtract_from(PI, angle);
            self.select(x, angle, mirrored)
        })
    }

    pub fn arc_tangent(&mut self, y: Value, x: Value) -> Value {
        self.exactly(y, x, f64::atan2).unwrap_or_else(|| {
            let [height, width] = [y, x].map(|it| self.abs(it));
            let [smaller, larger] = [Op::Min, Op::Max].map(|op| self.make(op, &[height, width]));
            let ratio = self.divide(smaller, larger);
            let square = self.multiply(ratio, ratio);
            let factor = self.polynomial(square, &ARC_TANGENT);
            let in_octant = self.multiply(factor, ratio);
            let (flatness, steep) = (self.subtract(width, height), self.subtract_from(FRAC_PI_2, in_octant));
            let in_quadrant = self.select(flatness, in_octant, steep);
            let mirrored = self.subtract_from(PI, in_quadrant);
            let in_half = self.select(x, in_quadrant, mirrored);
            self.signed_like(y, in_half)
        })
    }

    pub fn subtract_from(&mut self, number: f64, x: Value) -> Value {
        let negated = self.negate(x);
        self.offset(negated, number)
    }
}
