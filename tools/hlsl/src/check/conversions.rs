//! HLSL's conversions between types.

use crate::diagnostic::Result;
use crate::program::{Expr, ExprKind};
use crate::source::Span;
use crate::types::{Scalar, Shape, Type};

#[derive(Clone, Copy, PartialEq)]
pub enum Conversion {
    Implicit,
    Cast,
}

/// The cost of spreading a scalar over a vector, which is above that of any change of scalar type.
pub const SPREAD: u32 = 1 << 8;

/// Which components of `from` make a `to`, if any do.
fn components(from: &Type, to: &Type, conversion: Conversion) -> Option<Vec<usize>> {
    let (have, need) = (from.size(), to.size());
    let first = || Some((0..need).collect());
    match (from, to) {
        (Type::Void, _) | (_, Type::Void) => None,
        (Type::Object(_), Type::Object(_)) if from.is_sampler() == to.is_sampler() => first(),
        (Type::Object(_), _) | (_, Type::Object(_)) => None,
        (Type::Numeric(..), Type::Numeric(..)) if have == 1 => Some(vec![0; need]),
        (Type::Numeric(_, Shape::Matrix(rows, columns)), Type::Numeric(_, Shape::Matrix(height, width))) => {
            let corner = (0..need).map(|index| index / width * columns + index % width);
            (height <= rows && width <= columns).then(|| corner.collect())
        }
        (Type::Numeric(_, from), Type::Numeric(_, to)) => {
            let is_line = |shape: &Shape| matches!(shape.rows_and_columns(), (1, _) | (_, 1));
            if have == need || need == 1 || need < have && is_line(from) && is_line(to) { first() } else { None }
        }
        (Type::Numeric(..), _) if have == 1 && conversion == Conversion::Cast => Some(vec![0; need]),
        _ if have == need || have > need && conversion == Conversion::Cast => {
            let objects = |ty: &Type| ty.scalars().into_iter().take(need).map(|scalar| scalar.is_none());
            if objects(from).eq(objects(to)) { first() } else { None }
        }
        _ => None,
    }
}

impl Expr {
    pub(super) fn convert(self, to: &Type, conversion: Conversion) -> Result<Self> {
        if self.ty == *to {
            return Ok(self);
        }
        let Some(picked) = components(&self.ty, to, conversion) else {
            return self.span.error(format!("cannot convert `{}` to `{to}`", self.ty));
        };
        let (span, scalars) = (self.span, self.ty.scalars());
        if picked.len() == scalars.len() {
            return Ok(Self { kind: ExprKind::Convert(self.into()), ty: to.clone(), span });
        }
        // `Convert` needs the old scalar type of each component that is picked.
        let parts = match (&self.ty, to) {
            (Type::Numeric(scalar, _), Type::Numeric(_, shape)) => Type::Numeric(*scalar, *shape),
            _ => {
                let all_floats = scalars.iter().all(Option::is_some);
                let floats = |count| Type::Array(Type::FLOAT.into(), count);
                if all_floats { floats(picked.len()) } else { to.clone() }
            }
        };
        self.pick(picked, parts).convert(to, conversion)
    }

    pub(super) fn pick(self, components: Vec<usize>, ty: Type) -> Self {
        Self { span: self.span, kind: ExprKind::Pick(self.into(), components.into()), ty }
    }

    pub(super) fn numeric(&self) -> Result<(Scalar, Shape)> {
        match self.ty {
            Type::Numeric(scalar, shape) => Ok((scalar, shape)),
            _ => self.span.error(format!("expected a scalar, vector or matrix, found `{}`", self.ty)),
        }
    }
}

/// How poor a match an argument is for a parameter, if it is one. A change of shape outweighs a change of scalar.
pub fn cost(from: &Type, to: &Type) -> Option<u32> {
    if from == to {
        return Some(0);
    }
    components(from, to, Conversion::Implicit)?;
    let (Type::Numeric(from_scalar, from_shape), Type::Numeric(to_scalar, to_shape)) = (from, to) else {
        return Some(1 << 16);
    };
    let shape = match from_shape.size().cmp(&to_shape.size()) {
        std::cmp::Ordering::Equal => (from_shape != to_shape).into(),
        std::cmp::Ordering::Less => SPREAD,
        std::cmp::Ordering::Greater => 1 << 12,
    };
    let scalar = match (*from_scalar, *to_scalar) {
        (from, to) if from == to => 0,
        (from, to) if from >= Scalar::Half && to > from => 2,
        (from, to) if from >= Scalar::Half && to >= Scalar::Half => 4,
        (_, Scalar::Float) => 6,
        (from, to) if to > from => 8,
        _ => 10,
    };
    Some(shape + scalar)
}

/// The scalar type and shape in which an operator works on these operands: scalars spread, and the larger is cut.
pub fn common(operands: &[Expr], span: Span) -> Result<(Scalar, Shape)> {
    let (mut scalar, mut shape) = (Scalar::Bool, Shape::Scalar);
    for operand in operands {
        let (next_scalar, next) = operand.numeric()?;
        scalar = scalar.max(next_scalar);
        shape = match (shape, next) {
            (Shape::Scalar, _) => next,
            _ if next.size() == 1 => shape,
            _ if shape.size() == 1 => next,
            (Shape::Matrix(rows, columns), Shape::Matrix(height, width)) => {
                Shape::Matrix(rows.min(height), columns.min(width))
            }
            _ if next.size() < shape.size() => next,
            _ => shape,
        };
    }
    let ty = Type::Numeric(scalar, shape);
    if operands.iter().any(|operand| operand.ty != ty && cost(&operand.ty, &ty).is_none()) {
        return span.error(format!("the types {} do not go together", list(operands)));
    }
    Ok((scalar, shape))
}

pub fn convert_all(operands: Vec<Expr>, to: &Type) -> Result<Vec<Expr>> {
    operands.into_iter().map(|operand| operand.convert(to, Conversion::Implicit)).collect()
}

/// The operands' types, for a message.
pub fn list(operands: &[Expr]) -> String {
    format!("({})", operands.iter().map(|operand| operand.ty.to_string()).collect::<Vec<_>>().join(", "))
}

/// A value of type `ty` from the components of `parts`, as a constructor or a list in braces makes it.
pub fn join(parts: Vec<Expr>, ty: &Type, span: Span) -> Result<Expr> {
    let given: usize = parts.iter().map(|part| part.ty.size()).sum();
    if given != ty.size() {
        return span.error(format!("`{ty}` takes {} values, not {given}", ty.size()));
    }
    let objects = parts.iter().flat_map(|part| part.ty.scalars()).map(|scalar| scalar.is_none());
    if !objects.eq(ty.scalars().iter().map(Option::is_none)) {
        return span.error(format!("cannot make `{ty}` from {}", list(&parts)));
    }
    Ok(Expr { kind: ExprKind::Join(parts), ty: ty.clone(), span })
}
