//! Expressions, by precedence climbing.

use super::*;
use crate::lexer;
use crate::types::Scalar;

const ADDITIVE: u8 = 9;

/// An operator and how tightly it binds.
fn binary(mark: &str) -> Option<(Binary, u8)> {
    Some(match mark {
        "||" => (Binary::Or, 1),
        "&&" => (Binary::And, 2),
        "|" => (Binary::BitOr, 3),
        "^" => (Binary::BitXor, 4),
        "&" => (Binary::BitAnd, 5),
        "==" => (Binary::Equal, 6),
        "!=" => (Binary::NotEqual, 6),
        "<" => (Binary::Less, 7),
        "<=" => (Binary::LessEqual, 7),
        ">" => (Binary::Greater, 7),
        ">=" => (Binary::GreaterEqual, 7),
        "<<" => (Binary::ShiftLeft, 8),
        ">>" => (Binary::ShiftRight, 8),
        "+" => (Binary::Add, ADDITIVE),
        "-" => (Binary::Subtract, ADDITIVE),
        "*" => (Binary::Multiply, 10),
        "/" => (Binary::Divide, 10),
        "%" => (Binary::Remainder, 10),
        _ => return None,
    })
}

impl Parser<'_> {
    pub(super) fn expression(&mut self) -> Result<Expr> {
        let (depth, mut left) = (self.depth, self.assignment()?);
        while self.peek().is(",") {
            self.deepen()?;
            let span = self.advance().span;
            left = Expr { kind: ExprKind::Comma(left.into(), self.assignment()?.into()), span };
        }
        self.depth = depth;
        Ok(left)
    }

    /// An expression that ends at `>`.
    pub(super) fn expression_in_angles(&mut self) -> Result<Expr> {
        self.nested(|parser| parser.operators(ADDITIVE))
    }

    pub(super) fn assignment(&mut self) -> Result<Expr> {
        self.nested(|parser| {
            let left = parser.operators(0)?;
            let Token { text, span, .. } = parser.peek();
            let kind = if parser.accept("?") {
                let yes = parser.expression()?;
                parser.expect(":")?;
                ExprKind::Conditional(left.into(), yes.into(), parser.assignment()?.into())
            } else if let Some(operator) = text.strip_suffix('=') {
                parser.advance();
                let (operator, value) = (binary(operator).map(|found| found.0), parser.assignment()?.into());
                ExprKind::Assign { operator, target: left.into(), value, yields_old: false }
            } else {
                return Ok(left);
            };
            Ok(Expr { kind, span: *span })
        })
    }

    /// Takes the operators that bind at least as tightly as `loosest`.
    fn operators(&mut self, loosest: u8) -> Result<Expr> {
        let (depth, mut left) = (self.depth, self.prefixed()?);
        while let Some((operator, tightness)) = binary(&self.peek().text).filter(|found| found.1 >= loosest) {
            self.deepen()?;
            let span = self.advance().span;
            left = Expr { kind: ExprKind::Binary(operator, left.into(), self.operators(tightness + 1)?.into()), span };
        }
        self.depth = depth;
        Ok(left)
    }

    fn prefixed(&mut self) -> Result<Expr> {
        let token = self.peek();
        let operator = match &*token.text {
            "+" => Unary::Plus,
            "-" => Unary::Minus,
            "!" => Unary::Not,
            "~" => Unary::Complement,
            "++" | "--" => return Ok(increment(self.advance(), self.nested(Self::prefixed)?, false)),
            "(" if self.starts_cast() => return self.nested(Self::cast),
            _ => return self.suffixed(),
        };
        self.advance();
        Ok(Expr { kind: ExprKind::Unary(operator, self.nested(Self::prefixed)?.into()), span: token.span })
    }

    fn starts_cast(&self) -> bool {
        let (first, second, third) = (self.ahead(1), self.ahead(2), self.ahead(3));
        // A variable may have the name of a struct.
        let has_operand = third.kind != Kind::Mark || ["(", "-", "+", "!", "~", "++", "--"].contains(&&*third.text);
        first.is("const") || self.is_type(first) && (second.is(")") && has_operand || second.is("[") || second.is("<"))
    }

    fn cast(&mut self) -> Result<Expr> {
        let span = self.advance().span;
        self.modifiers();
        let (ty, dimensions) = (self.type_name()?, self.dimensions()?);
        self.expect(")")?;
        Ok(Expr { kind: ExprKind::Cast(ty, dimensions, self.prefixed()?.into()), span })
    }

    fn suffixed(&mut self) -> Result<Expr> {
        let (depth, mut left) = (self.depth, self.primary()?);
        while [".", "[", "++", "--"].contains(&&*self.peek().text) {
            self.deepen()?;
            let mark = self.advance();
            left = if mark.is(".") {
                let Name { text, span } = self.name()?;
                if self.accept("(") {
                    Expr { kind: ExprKind::Method(left.into(), text, self.separated(")", Self::assignment)?), span }
                } else {
                    Expr { kind: ExprKind::Member(left.into(), text), span }
                }
            } else if mark.is("[") {
                let index = self.expression()?;
                self.expect("]")?;
                Expr { kind: ExprKind::Index(left.into(), index.into()), span: mark.span }
            } else {
                increment(mark, left, true)
            };
        }
        self.depth = depth;
        Ok(left)
    }

    fn primary(&mut self) -> Result<Expr> {
        let (token, next) = (self.peek(), self.ahead(1));
        let is_template = next.is("<") && (token.is("vector") || token.is("matrix"));
        let kind = match token.kind {
            Kind::Number => return number(self.advance()),
            Kind::Text => {
                let mut text = String::new();
                while self.peek().kind == Kind::Text {
                    unescape(&self.advance().text, &mut text);
                }
                ExprKind::Text(text)
            }
            Kind::Name if is_template || next.is("(") && self.is_type(token) => {
                let ty = self.type_name()?;
                self.expect("(")?;
                ExprKind::Construct(ty, self.separated(")", Self::assignment)?)
            }
            Kind::Name => match &*self.advance().text {
                "true" | "false" => ExprKind::Number(u8::from(token.is("true")).into(), Scalar::Bool),
                "compile" if next.kind == Kind::Name => self.compile()?,
                "sampler_state" => ExprKind::SamplerState(self.states()?),
                word if word.eq_ignore_ascii_case("asm") && next.is("{") => {
                    ExprKind::Assembly(lexer::spell(self.braced()?))
                }
                _ if self.accept("(") => ExprKind::Call(token.text.clone(), self.separated(")", Self::assignment)?),
                _ => ExprKind::Name(token.text.clone()),
            },
            _ if self.accept("(") => {
                let inner = self.expression()?;
                return self.expect(")").map(|()| inner);
            }
            _ => return self.expected("a value"),
        };
        Ok(Expr { kind, span: token.span })
    }
}

fn increment(mark: &Token, target: Expr, yields_old: bool) -> Expr {
    let operator = Some(if mark.is("++") { Binary::Add } else { Binary::Subtract });
    let value = Expr { kind: ExprKind::Number(1.0, Scalar::Int), span: mark.span }.into();
    Expr { kind: ExprKind::Assign { operator, target: target.into(), value, yields_old }, span: mark.span }
}

/// The preprocessor takes `0.5.xxx` for one number, so a swizzle may follow.
fn number(Token { text, span, .. }: &Token) -> Result<Expr> {
    let literal = |text: &str| {
        if let Some(integer) = lexer::integer(text) {
            return Some(ExprKind::Number(integer as f64, Scalar::Int));
        }
        let digits = text.strip_suffix(['f', 'F', 'h', 'H', 'l', 'L']).unwrap_or(text);
        let value = if digits == "1.#INF" { f64::INFINITY } else { digits.parse().ok()? };
        let value = if text.ends_with(['f', 'F', 'h', 'H']) { f64::from(value as f32) } else { value };
        Some(ExprKind::Number(value, if text.ends_with(['h', 'H']) { Scalar::Half } else { Scalar::Float }))
    };
    let swizzled = || {
        let (digits, swizzle) = text.rsplit_once('.').filter(|(_, swizzle)| swizzle.starts_with(['x', 'r']))?;
        Some(ExprKind::Member(Expr { kind: literal(digits)?, span: *span }.into(), swizzle.into()))
    };
    match literal(text).or_else(swizzled) {
        Some(kind) => Ok(Expr { kind, span: *span }),
        None => span.error(format!("`{text}` is not a number")),
    }
}

fn unescape(quoted: &str, text: &mut String) {
    let mut characters = quoted[1..quoted.len() - 1].chars().filter(|&character| character != '\r');
    while let Some(character) = characters.next() {
        text.extend(match character {
            '\\' => match characters.next() {
                Some('n') => Some('\n'),
                Some('r') => Some('\r'),
                Some('t') => Some('\t'),
                Some('\n') => None,
                other => other,
            },
            _ => Some(character),
        });
    }
}
