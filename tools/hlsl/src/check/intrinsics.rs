//! Calls of the built-in functions.

use fnavk_asm::write::types as binary_types;

use super::conversions::{Conversion, common, convert_all, join, list};
use super::expressions::{binary, constant, each, held, unary, with};
use super::*;
use crate::diagnostic::Message;
use crate::intrinsic::{self, Componentwise, Dimension, Intrinsic, Lookup, Mode, Signature};
use crate::syntax::{Binary, Unary};
use crate::types::{Scalar, Shape};

pub fn exists(name: &str) -> bool {
    ["mul", "transpose", "determinant", "sincos", "modf", "frexp"].contains(&name)
        || intrinsic::find(name).is_some()
        || Lookup::find(name, 0).is_some()
}

fn counted<const COUNT: usize>(name: &str, arguments: Vec<Expr>, span: Span) -> Result<[Expr; COUNT]> {
    arguments.try_into().map_err(|given: Vec<Expr>| miscount(name, COUNT, given.len(), span))
}

fn check_count(name: &str, arguments: &[Expr], wanted: usize, span: Span) -> Result<()> {
    if arguments.len() == wanted { Ok(()) } else { Err(miscount(name, wanted, arguments.len(), span)) }
}

fn miscount(name: &str, wanted: usize, given: usize, span: Span) -> Message {
    span.message(format!("`{name}` takes {wanted} argument{}, not {given}", if wanted == 1 { "" } else { "s" }))
}

fn as_floats(argument: Expr) -> Result<Expr> {
    let (scalar, shape) = argument.numeric()?;
    argument.convert(&Type::Numeric(floating(scalar), shape), Conversion::Implicit)
}

fn floating(scalar: Scalar) -> Scalar {
    if scalar > Scalar::Int { scalar } else { Scalar::Float }
}

impl Checker<'_> {
    pub(super) fn intrinsic(&self, name: &str, arguments: Vec<Expr>, span: Span) -> Result<Expr> {
        if let Some((function, count, signature)) = intrinsic::find(name) {
            check_count(name, &arguments, count, span)?;
            return regular(function, signature, arguments, span);
        }
        if let Some(lookup) = Lookup::find(name, arguments.len()) {
            return sample(name, lookup, arguments, span);
        }
        let of = |function, operand: &Expr| each(function, vec![held(operand)], span);
        match name {
            "mul" => multiply(counted(name, arguments, span)?, span),
            "transpose" | "determinant" => {
                let [matrix] = counted(name, arguments, span)?;
                match (name, matrix.numeric()?) {
                    ("transpose", (scalar, Shape::Matrix(rows, columns))) => {
                        let picked = (0..rows * columns).map(|index| index % rows * columns + index / rows);
                        Ok(matrix.pick(picked.collect(), Type::Numeric(scalar, Shape::Matrix(columns, rows))))
                    }
                    (_, (_, Shape::Matrix(rows, columns))) if rows == columns => Ok(Expr {
                        kind: ExprKind::Intrinsic(Intrinsic::Determinant, vec![matrix]),
                        ty: Type::FLOAT,
                        span,
                    }),
                    _ => span.error(format!("`{name}` does not take `{}`", matrix.ty)),
                }
            }
            "sincos" => {
                let [angle, sine, cosine] = counted(name, arguments, span)?;
                let angle = as_floats(angle)?;
                let sine = self.assign(sine, of(Componentwise::Sin, &angle))?;
                let cosine = self.assign(cosine, of(Componentwise::Cos, &angle))?;
                Ok(with(angle, vec![sine, cosine]))
            }
            _ => {
                let [value, target] = counted(name, arguments, span)?;
                let value = as_floats(value)?;
                let part = of(if name == "modf" { Componentwise::Trunc } else { Componentwise::Exponent }, &value);
                let rest = if name == "modf" {
                    binary(Binary::Subtract, held(&value), part.clone(), span)?
                } else {
                    each(Componentwise::Ldexp, vec![held(&value), unary(Unary::Minus, part.clone(), span)?], span)
                };
                Ok(with(value, vec![self.assign(target, part)?, rest]))
            }
        }
    }

    /// `Texture.Sample(Sampler, place)`, from Direct3D 10. Here a sampler has one texture, so this ties the two.
    pub(super) fn method(
        &mut self,
        object: &syntax::Expr,
        name: &str,
        arguments: &[syntax::Expr],
        span: Span,
    ) -> Result<Expr> {
        let (texture, mut arguments) = (self.expression(object)?, self.expressions(arguments)?);
        let dimension = match &texture.ty {
            Type::Object(kind @ binary_types::TEXTURE..binary_types::SAMPLER) => {
                use Dimension::*;
                [Plane, Line, Plane, Volume, Cube][(kind - binary_types::TEXTURE) as usize]
            }
            other => return span.error(format!("`{other}` has no methods")),
        };
        let mode = match name {
            "Sample" => Mode::Plain,
            "SampleBias" => Mode::Biased,
            "SampleLevel" => Mode::Level,
            "SampleGrad" => Mode::Gradients,
            _ => return span.error(format!("Direct3D 9 has nothing like `{name}`")),
        };
        if let Mode::Biased | Mode::Level = mode {
            let [sampler, place, level] = counted(name, arguments, span)?;
            let used = dimension.coordinates();
            let mut parts = vec![place.convert(&Type::floats(used), Conversion::Implicit)?];
            parts.extend((used..3).map(|_| constant(0.0, Type::FLOAT, span)));
            parts.push(level.convert(&Type::FLOAT, Conversion::Implicit)?);
            arguments = vec![sampler, join(parts, &Type::floats(4), span)?];
        }
        if let Some(sampler) = arguments.first() {
            self.tie(sampler, &texture)?;
        }
        sample(name, Lookup { dimension, mode }, arguments, span)
    }
}

fn regular(function: Intrinsic, signature: Signature, arguments: Vec<Expr>, span: Span) -> Result<Expr> {
    let call = |arguments, ty| Ok(Expr { kind: ExprKind::Intrinsic(function, arguments), ty, span });
    if let Signature::Fixed(lengths, result) = signature {
        let convert = |(argument, &length): (Expr, _)| argument.convert(&Type::floats(length), Conversion::Implicit);
        return call(arguments.into_iter().zip(lengths).map(convert).collect::<Result<_>>()?, Type::floats(result));
    }
    let (scalar, shape) = common(&arguments, span)?;
    let (floats, numbers) = (Type::Numeric(floating(scalar), shape), Type::Numeric(scalar.max(Scalar::Int), shape));
    let (within, result) = match signature {
        Signature::Vectors | Signature::VectorsToScalar if shape.size() > 4 => {
            return span.error(format!("this takes vectors, not {}", list(&arguments)));
        }
        Signature::Floats | Signature::Vectors | Signature::Fixed(..) => (floats.clone(), floats),
        Signature::Numbers => (numbers.clone(), numbers),
        Signature::FloatsToBools => (floats, Type::Numeric(Scalar::Bool, shape)),
        Signature::NumbersToInts => (numbers, Type::Numeric(Scalar::Int, shape)),
        Signature::VectorsToScalar if function == Intrinsic::Dot => {
            (numbers, Type::Numeric(scalar.max(Scalar::Int), Shape::Scalar))
        }
        Signature::VectorsToScalar => (floats, Type::Numeric(floating(scalar), Shape::Scalar)),
        Signature::BoolsToBool => (Type::Numeric(scalar, shape), Type::BOOL),
        Signature::FloatsToNothing => (floats, Type::Void),
    };
    call(convert_all(arguments, &within)?, result)
}

/// A vector is a row on the left and a column on the right. Where the inner sizes differ, the larger is cut.
fn multiply([left, right]: [Expr; 2], span: Span) -> Result<Expr> {
    let ((left_scalar, left_shape), (right_scalar, right_shape)) = (left.numeric()?, right.numeric()?);
    let scalar = left_scalar.max(right_scalar).max(Scalar::Int);
    let (inner, shape) = match (left_shape, right_shape) {
        (Shape::Scalar, _) | (_, Shape::Scalar) => return binary(Binary::Multiply, left, right, span),
        (Shape::Vector(left), Shape::Vector(right)) => (left.min(right), Shape::Scalar),
        (Shape::Vector(length), Shape::Matrix(rows, columns)) => (length.min(rows), Shape::Vector(columns)),
        (Shape::Matrix(rows, columns), Shape::Vector(length)) => (length.min(columns), Shape::Vector(rows)),
        (Shape::Matrix(rows, left), Shape::Matrix(right, columns)) => (left.min(right), Shape::Matrix(rows, columns)),
    };
    let rows = left_shape.rows_and_columns().0;
    let left = left.convert(&Type::Numeric(scalar, Shape::Matrix(rows, inner)), Conversion::Implicit)?;
    let right =
        right.convert(&Type::Numeric(scalar, Shape::Matrix(inner, shape.size() / rows)), Conversion::Implicit)?;
    Ok(Expr { kind: ExprKind::Intrinsic(Intrinsic::Mul, vec![left, right]), ty: Type::Numeric(scalar, shape), span })
}

fn sample(name: &str, lookup: Lookup, mut arguments: Vec<Expr>, span: Span) -> Result<Expr> {
    let (count, length) = match lookup.mode {
        Mode::Plain => (2, lookup.dimension.coordinates()),
        Mode::Projected | Mode::Biased | Mode::Level => (2, 4),
        Mode::Gradients => (4, lookup.dimension.coordinates()),
    };
    check_count(name, &arguments, count, span)?;
    if !arguments[0].ty.is_sampler() || arguments[0].ty.size() != 1 {
        return arguments[0].span.error(format!("`{name}` takes a sampler, not `{}`", arguments[0].ty));
    }
    let places = convert_all(arguments.split_off(1), &Type::floats(length))?;
    arguments.extend(places);
    Ok(Expr { kind: ExprKind::Intrinsic(Intrinsic::Sample(lookup), arguments), ty: Type::floats(4), span })
}
