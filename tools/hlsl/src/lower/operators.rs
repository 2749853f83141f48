//! Operators, and the built-in functions that work on each component alone.

use std::f64::consts::{FRAC_PI_2, LN_2, LOG2_E, LOG10_2, PI};

use super::*;
use crate::intrinsic::Componentwise;
use crate::syntax::Binary;

impl Lowerer<'_> {
    /// Both operands have type `ty`.
    pub(super) fn binary(&mut self, operator: Binary, left: &[Value], right: &[Value], ty: &Type) -> Result<Values> {
        let are_integers = matches!(ty, Type::Numeric(Scalar::Int, _));
        let mut possible = true;
        let values = self.each(ty, |graph, at| {
            binary(graph, operator, left[at], right[at], are_integers).unwrap_or_else(|| {
                possible = false;
                Value::ZERO
            })
        });
        if possible { Ok(values) } else { self.graph.span.error("Direct3D 9 has bitwise operators only for constants") }
    }

    pub(super) fn componentwise(&mut self, function: Componentwise, arguments: &[Values], ty: &Type) -> Values {
        let has_sincos = !self.profile().is_some_and(Profile::is_model_1);
        let values = self.each(ty, |graph, at| {
            let argument = |position: usize| arguments.get(position).map_or(Value::ZERO, |values| values[at]);
            apply(graph, function, [argument(0), argument(1), argument(2)], has_sincos)
        });
        if matches!(function, Componentwise::Ddx | Componentwise::Ddy | Componentwise::Fwidth) {
            self.needs_neighbours |= values.iter().fold(0, |loops, &value| loops | self.graph[value].loops);
        }
        values
    }
}

fn binary(graph: &mut Graph, operator: Binary, x: Value, y: Value, are_integers: bool) -> Option<Value> {
    Some(match operator {
        Binary::Add => graph.add(x, y),
        Binary::Subtract => graph.subtract(x, y),
        Binary::Multiply => graph.multiply(x, y),
        Binary::Divide if are_integers => graph.integer_quotient(x, y),
        Binary::Divide => graph.divide(x, y),
        Binary::Remainder if are_integers => {
            let quotient = graph.integer_quotient(x, y);
            let product = graph.multiply(quotient, y);
            graph.subtract(x, product)
        }
        Binary::Remainder => graph.remainder(x, y),
        Binary::Less => graph.less(x, y),
        Binary::LessEqual => graph.at_least(y, x),
        Binary::Greater => graph.less(y, x),
        Binary::GreaterEqual => graph.at_least(x, y),
        Binary::NotEqual => graph.differs(x, y),
        Binary::Equal => {
            let differs = graph.differs(x, y);
            graph.not(differs)
        }
        Binary::And => graph.and(x, y),
        Binary::Or => graph.or(x, y),
        Binary::BitAnd | Binary::BitOr | Binary::BitXor | Binary::ShiftLeft | Binary::ShiftRight => {
            let bits = operator.on_integers(graph.as_constant(x)? as i64, graph.as_constant(y)? as i64)?;
            graph.constant((bits as i32).into())
        }
    })
}

fn exponential(graph: &mut Graph, x: Value) -> Value {
    let scaled = graph.scale(x, LOG2_E);
    graph.make(Op::Exp2, &[scaled])
}

fn apply(graph: &mut Graph, function: Componentwise, [x, y, z]: [Value; 3], has_sincos: bool) -> Value {
    use Componentwise::*;
    match function {
        Abs => graph.abs(x),
        Acos => graph.arc_cosine(x),
        Asin => {
            let complement = graph.arc_cosine(x);
            graph.subtract_from(FRAC_PI_2, complement)
        }
        Atan => graph.arc_tangent(x, Value::ONE),
        Atan2 => graph.arc_tangent(x, y),
        Ceil => {
            let negated = graph.negate(x);
            let floor = graph.floor(negated);
            graph.negate(floor)
        }
        Clamp => graph.clamp(x, y, z),
        Cos | Sin => graph.sine_or_cosine(x, function == Sin, has_sincos),
        Cosh | Sinh => {
            let negated = graph.negate(x);
            let [rising, falling] = [x, negated].map(|it| exponential(graph, it));
            let twice = if function == Cosh { graph.add(rising, falling) } else { graph.subtract(rising, falling) };
            graph.scale(twice, 0.5)
        }
        Ddx => graph.make(Op::Ddx, &[x]),
        Ddy => graph.make(Op::Ddy, &[x]),
        Degrees => graph.scale(x, 180.0 / PI),
        Exp => exponential(graph, x),
        Exp2 => graph.make(Op::Exp2, &[x]),
        Exponent => {
            let (logarithm, is_some) = (graph.make(Op::Log2, &[x]), graph.differs(x, Value::ZERO));
            let floor = graph.floor(logarithm);
            let exponent = graph.offset(floor, 1.0);
            graph.choose(is_some, exponent, Value::ZERO)
        }
        Floor => graph.floor(x),
        Fmod => graph.remainder(x, y),
        Frac => graph.make(Op::Frac, &[x]),
        Fwidth => {
            let [across, down] = [Op::Ddx, Op::Ddy].map(|op| graph.make(op, &[x])).map(|change| graph.abs(change));
            graph.add(across, down)
        }
        IsFinite | IsInf => {
            // FNA3D's OpenGL driver garbles a literal as large as the largest float.
            let reciprocal = graph.make(Op::Rcp, &[x]);
            let is_finite = graph.differs(reciprocal, Value::ZERO);
            if function == IsInf { graph.not(is_finite) } else { is_finite }
        }
        // Direct3D 9 has no way to tell.
        IsNan => Value::ZERO,
        Ldexp => {
            let power = graph.make(Op::Exp2, &[y]);
            graph.multiply(x, power)
        }
        Lerp if z == Value::ONE => y,
        Lerp => {
            let distance = graph.subtract(y, x);
            graph.mad(z, distance, x)
        }
        Log | Log10 => {
            let exact = graph.exactly(x, x, |x, _| if function == Log { x.ln() } else { x.log10() });
            let logarithm = graph.make(Op::Log2, &[x]);
            exact.unwrap_or_else(|| graph.scale(logarithm, if function == Log { LN_2 } else { LOG10_2 }))
        }
        Log2 => graph.make(Op::Log2, &[x]),
        Mad => graph.mad(x, y, z),
        Max => graph.make(Op::Max, &[x, y]),
        Min => graph.make(Op::Min, &[x, y]),
        Negate => graph.negate(x),
        Pow => graph.power(x, y),
        Radians => graph.scale(x, PI / 180.0),
        Rcp => graph.make(Op::Rcp, &[x]),
        Round => {
            let raised = graph.offset(x, 0.5);
            graph.floor(raised)
        }
        Rsqrt => graph.make(Op::Rsq, &[x]),
        Saturate => graph.clamp(x, Value::ZERO, Value::ONE),
        Select => graph.choose(x, y, z),
        Sign => {
            let (positive, negative) = (graph.less(Value::ZERO, x), graph.less(x, Value::ZERO));
            graph.subtract(positive, negative)
        }
        Smoothstep => {
            let (along, width) = (graph.subtract(z, x), graph.subtract(y, x));
            let ratio = graph.divide(along, width);
            let t = graph.clamp(ratio, Value::ZERO, Value::ONE);
            let (square, slope) = (graph.multiply(t, t), graph.scale(t, -2.0));
            let factor = graph.offset(slope, 3.0);
            graph.multiply(square, factor)
        }
        Sqrt => graph.square_root(x),
        Step => graph.at_least(y, x),
        Tan => {
            let [sine, cosine] = [true, false].map(|is_sine| graph.sine_or_cosine(x, is_sine, has_sincos));
            graph.divide(sine, cosine)
        }
        Tanh => {
            // In this form a large argument gives 1, and not infinity over infinity.
            let twice = graph.scale(x, 2.0);
            let power = exponential(graph, twice);
            let (divisor, two) = (graph.offset(power, 1.0), graph.constant(2.0));
            let rest = graph.divide(two, divisor);
            graph.subtract(Value::ONE, rest)
        }
        Trunc => graph.truncate(x),
    }
}
