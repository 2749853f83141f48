//! Evaluates the condition of an `#if`, which the language's own parser reads.

use crate::diagnostic::Result;
use crate::lexer::{Kind, Token};
use crate::source::Span;
use crate::syntax::{self, Binary, Expr, ExprKind, Unary};

pub fn evaluate(mut tokens: Vec<Token>, directive: Span) -> Result<bool> {
    for token in &mut tokens {
        if token.kind == Kind::Name {
            *token = Token::new(Kind::Number, "0", token.span);
        }
    }
    tokens.push(Token::new(Kind::End, "", tokens.last().map_or(directive, |last| last.span)));
    Ok(value(&syntax::parse_expression(&tokens)?)? != 0)
}

fn value(expr: &Expr) -> Result<i64> {
    Ok(match &expr.kind {
        ExprKind::Number(number, _) => *number as i64,
        ExprKind::Unary(Unary::Plus, operand) => value(operand)?,
        ExprKind::Unary(Unary::Minus, operand) => value(operand)?.wrapping_neg(),
        ExprKind::Unary(Unary::Not, operand) => (value(operand)? == 0).into(),
        ExprKind::Unary(Unary::Complement, operand) => !value(operand)?,
        ExprKind::Binary(Binary::And, left, _) if value(left)? == 0 => 0,
        ExprKind::Binary(Binary::Or, left, _) if value(left)? != 0 => 1,
        ExprKind::Binary(Binary::And | Binary::Or, _, right) => (value(right)? != 0).into(),
        ExprKind::Binary(operator, left, right) => {
            operator.on_integers(value(left)?, value(right)?).ok_or_else(|| expr.span.message("division by zero"))?
        }
        ExprKind::Conditional(test, yes, no) => value(if value(test)? != 0 { yes } else { no })?,
        _ => return expr.span.error("`#if` takes only integers and operators"),
    })
}
