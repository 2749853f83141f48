//! Operators, members and assignments.

use super::conversions::{Conversion, common, convert_all, join};
use super::*;
use crate::intrinsic::{Componentwise, Intrinsic};
use crate::syntax::{Binary, ExprKind as Written, Unary};
use crate::types::{Scalar, Shape};

impl Checker<'_> {
    pub(super) fn expression_as(&mut self, expr: &syntax::Expr, ty: &Type) -> Result<Expr> {
        self.expression(expr)?.convert(ty, Conversion::Implicit)
    }

    pub(super) fn expressions(&mut self, exprs: &[syntax::Expr]) -> Result<Vec<Expr>> {
        exprs.iter().map(|expr| self.expression(expr)).collect()
    }

    pub(super) fn expression(&mut self, expr: &syntax::Expr) -> Result<Expr> {
        let span = expr.span;
        let checked = match &expr.kind {
            Written::Number(value, scalar) => constant(*value, Type::Numeric(*scalar, Shape::Scalar), span),
            Written::Name(name) => self.name(name, span)?,
            Written::Unary(operator, operand) => unary(*operator, self.expression(operand)?, span)?,
            Written::Binary(operator, left, right) => {
                binary(*operator, self.expression(left)?, self.expression(right)?, span)?
            }
            Written::Conditional(test, yes, no) => {
                conditional([self.expression(test)?, self.expression(yes)?, self.expression(no)?], span)?
            }
            Written::Comma(first, second) => with(self.expression(first)?, vec![self.expression(second)?]),
            Written::Assign { operator, target, value, yields_old } => {
                let (target, value) = (self.expression(target)?, self.expression(value)?);
                match operator {
                    Some(operator) => self.update(*operator, target, value, *yields_old, span)?,
                    None => self.assign(target, value)?,
                }
            }
            Written::Call(name, arguments) => self.call(name, arguments, span)?,
            Written::Method(object, name, arguments) => self.method(object, name, arguments, span)?,
            Written::Construct(ty, arguments) => {
                let (ty, mut parts) = (self.resolve(ty)?, self.expressions(arguments)?);
                match parts.pop_if(|only| arguments.len() == 1 && only.ty.size() != ty.size()) {
                    Some(only) if only.ty.size() == 1 => only.convert(&ty, Conversion::Cast)?,
                    only => join(only.into_iter().chain(parts).collect(), &ty, span)?,
                }
            }
            Written::Cast(ty, dimensions, operand) => {
                let base = self.resolve(ty)?;
                let ty = self.array_of(&base, dimensions, None, span)?;
                self.expression(operand)?.convert(&ty, Conversion::Cast)?
            }
            Written::Member(whole, name) => Expr { span, ..member(self.expression(whole)?, name, span)? },
            Written::Index(whole, position) => index(self.expression(whole)?, self.expression(position)?)?,
            Written::List(_) => return span.error("a list in braces can only initialise a variable"),
            Written::Text(_) | Written::Compile { .. } | Written::Assembly(_) | Written::SamplerState(_) => {
                return span.error("this can only be the value of a parameter or a state");
            }
        };
        self.budget.spend(checked.ty.parts() / 16, span)?;
        Ok(checked)
    }

    fn name(&self, name: &str, span: Span) -> Result<Expr> {
        let variable = self.find_variable(name);
        if let Some((takes, hidden)) = self.state
            && !(hidden && variable.is_some())
            && let Some(value) = takes.named(name)
        {
            return Ok(constant(value.into(), Type::INT, span));
        }
        match (variable, self.state.and_then(|(takes, _)| takes.names())) {
            (Some(variable), _) => Ok(self.read(variable, span)),
            (None, Some(names)) => span.error(format!("`{name}` is not a variable, nor one of {names}")),
            (None, None) if name == "TRUE" || name == "FALSE" => {
                Ok(constant(f64::from(name == "TRUE"), Type::BOOL, span))
            }
            (None, None) => span.error(format!("`{name}` is not declared")),
        }
    }

    pub(super) fn check_target(&self, target: &Expr) -> Result<()> {
        match &target.kind {
            ExprKind::Variable(variable) => match &self.program.variables[*variable] {
                Variable { is_const: true, name, .. } => target.span.error(format!("`{name}` is constant")),
                _ => Ok(()),
            },
            ExprKind::Pick(_, picked)
                if picked.len() <= 4 && (1..picked.len()).any(|it| picked[..it].contains(&picked[it])) =>
            {
                target.span.error("a component cannot be assigned to twice")
            }
            ExprKind::Pick(whole, _) | ExprKind::Index(whole, _) => self.check_target(whole),
            ExprKind::Convert(whole) if whole.ty.scalars() == target.ty.scalars() => self.check_target(whole),
            _ => target.span.error("this cannot be assigned to"),
        }
    }

    pub(super) fn assign(&self, target: Expr, value: Expr) -> Result<Expr> {
        self.check_target(&target)?;
        let (ty, span) = (target.ty.clone(), target.span);
        Ok(Expr { kind: ExprKind::Assign(target.into(), value.convert(&ty, Conversion::Implicit)?.into()), ty, span })
    }

    fn update(&self, operator: Binary, target: Expr, value: Expr, yields_old: bool, span: Span) -> Result<Expr> {
        self.check_target(&target)?;
        let ty = target.ty.clone();
        let value = binary(operator, held(&target), value, span)?.convert(&ty, Conversion::Implicit)?;
        Ok(Expr { kind: ExprKind::Update { target: target.into(), value: value.into(), yields_old }, ty, span })
    }
}

pub fn constant(value: f64, ty: Type, span: Span) -> Expr {
    Expr { kind: ExprKind::Constant(value), ty, span }
}

/// Stands for the value of `expr`, where that is held.
pub fn held(expr: &Expr) -> Expr {
    Expr { kind: ExprKind::Held, ty: expr.ty.clone(), span: expr.span }
}

pub fn with(first: Expr, rest: Vec<Expr>) -> Expr {
    let Expr { ty, span, .. } = rest.last().unwrap_or(&first);
    Expr { ty: ty.clone(), span: *span, kind: ExprKind::With([first].into_iter().chain(rest).collect()) }
}

/// Its operands have one shape, and its result the type of the last.
pub fn each(function: Componentwise, operands: Vec<Expr>, span: Span) -> Expr {
    let ty = operands.last().map_or(Type::Void, |last| last.ty.clone());
    Expr { kind: ExprKind::Intrinsic(Intrinsic::Each(function), operands), ty, span }
}

pub fn unary(operator: Unary, operand: Expr, span: Span) -> Result<Expr> {
    let (scalar, shape) = operand.numeric()?;
    let promoted = Type::Numeric(scalar.max(Scalar::Int), shape);
    match operator {
        Unary::Plus => operand.convert(&promoted, Conversion::Implicit),
        Unary::Minus => Ok(each(Componentwise::Negate, convert_all(vec![operand], &promoted)?, span)),
        Unary::Not => binary(Binary::Equal, operand, constant(0.0, Type::BOOL, span), span),
        Unary::Complement => binary(Binary::BitXor, operand, constant(-1.0, Type::INT, span), span),
    }
}

pub fn binary(operator: Binary, left: Expr, right: Expr, span: Span) -> Result<Expr> {
    use Binary::*;
    let operands = [left, right];
    let (scalar, shape) = common(&operands, span)?;
    let (within, result) = match operator {
        Add | Subtract | Multiply | Divide | Remainder => (scalar.max(Scalar::Int), scalar.max(Scalar::Int)),
        Less | LessEqual | Greater | GreaterEqual | Equal | NotEqual => (scalar, Scalar::Bool),
        And | Or => (Scalar::Bool, Scalar::Bool),
        BitAnd | BitOr | BitXor | ShiftLeft | ShiftRight if scalar > Scalar::Int => {
            return span.error("this operator takes integers");
        }
        BitAnd | BitOr | BitXor | ShiftLeft | ShiftRight => (Scalar::Int, Scalar::Int),
    };
    let [left, right] = operands.map(|operand| operand.convert(&Type::Numeric(within, shape), Conversion::Implicit));
    Ok(Expr { kind: ExprKind::Binary(operator, [left?, right?].into()), ty: Type::Numeric(result, shape), span })
}

/// As with `&&` and `||`, all operands are computed, and each component is chosen alone.
fn conditional(operands: [Expr; 3], span: Span) -> Result<Expr> {
    let (test_type, ty) = if let Type::Numeric(..) = operands[1].ty {
        let (scalar, shape) = (common(&operands[1..], span)?.0, common(&operands, span)?.1);
        (Type::Numeric(Scalar::Bool, shape), Type::Numeric(scalar, shape))
    } else {
        (Type::BOOL, operands[1].ty.clone())
    };
    let [test, yes, no] = operands;
    let mut test = test.convert(&test_type, Conversion::Implicit)?;
    if test_type.size() != ty.size() {
        test = test.pick(vec![0; ty.size()], Type::Array(Type::BOOL.into(), ty.size()));
    }
    Ok(each(Componentwise::Select, [test].into_iter().chain(convert_all(vec![yes, no], &ty)?).collect(), span))
}

fn member(whole: Expr, name: &str, span: Span) -> Result<Expr> {
    let found = match &whole.ty {
        Type::Struct(structure) => structure.members.iter().position(|member| &*member.name == name).map(|position| {
            let start: usize = structure.members[..position].iter().map(|member| member.ty.size()).sum();
            let ty = structure.members[position].ty.clone();
            ((start..start + ty.size()).collect(), ty)
        }),
        Type::Numeric(scalar, shape) => swizzle(name, *shape).map(|picked| {
            let shape = if picked.len() == 1 { Shape::Scalar } else { Shape::Vector(picked.len()) };
            (picked, Type::Numeric(*scalar, shape))
        }),
        Type::Void | Type::Object(_) | Type::Array(..) => None,
    };
    match found {
        Some((picked, ty)) => Ok(whole.pick(picked, ty)),
        None => span.error(format!("`{}` has no member `{name}`", whole.ty)),
    }
}

/// The components that `xyz`, `rgb`, `_m00_m11` or `_11_22` name.
fn swizzle(name: &str, shape: Shape) -> Option<Vec<usize>> {
    let picked: Option<Vec<usize>> = if let Shape::Matrix(rows, columns) = shape {
        let element = |digits: &str| {
            let (row, column) = match *digits.as_bytes() {
                [b'm', row, column] => (row.checked_sub(b'0')?, column.checked_sub(b'0')?),
                [row, column] => (row.checked_sub(b'1')?, column.checked_sub(b'1')?),
                _ => return None,
            };
            let (row, column) = (usize::from(row), usize::from(column));
            (row < rows && column < columns).then_some(row * columns + column)
        };
        name.strip_prefix('_')?.split('_').map(element).collect()
    } else {
        ["xyzw", "rgba"].iter().find_map(|set| name.chars().map(|letter| set[..shape.size()].find(letter)).collect())
    };
    picked.filter(|picked| picked.len() <= 4)
}

fn index(whole: Expr, position: Expr) -> Result<Expr> {
    let ty = match &whole.ty {
        Type::Array(element, _) => Type::clone(element),
        Type::Numeric(scalar, Shape::Matrix(_, columns)) => Type::Numeric(*scalar, Shape::Vector(*columns)),
        Type::Numeric(scalar, _) => Type::Numeric(*scalar, Shape::Scalar),
        other => return whole.span.error(format!("`{other}` cannot be indexed")),
    };
    let span = position.span;
    // A valid index is not negative, and rounding down is cheaper than rounding towards zero.
    let position = if position.numeric()?.0 > Scalar::Int {
        each(Componentwise::Floor, convert_all(vec![position], &Type::FLOAT)?, span)
    } else {
        position.convert(&Type::INT, Conversion::Implicit)?
    };
    Ok(Expr { kind: ExprKind::Index(whole.into(), position.into()), ty, span })
}
