//! The syntax tree: what was written, with no name resolved.

use std::rc::Rc;

use crate::source::Span;
use crate::types::Scalar;

#[derive(Clone, Debug)]
pub struct Name {
    pub text: Rc<str>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unary {
    Plus,
    Minus,
    Not,
    Complement,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binary {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
    Equal,
    NotEqual,
    And,
    Or,
    BitAnd,
    BitOr,
    BitXor,
    ShiftLeft,
    ShiftRight,
}

impl Binary {
    /// `None` for a division by zero.
    pub fn on_integers(self, left: i64, right: i64) -> Option<i64> {
        Some(match self {
            Self::Add => left.wrapping_add(right),
            Self::Subtract => left.wrapping_sub(right),
            Self::Multiply => left.wrapping_mul(right),
            Self::Divide => left.checked_div(right)?,
            Self::Remainder => left.checked_rem(right)?,
            Self::Less => (left < right).into(),
            Self::LessEqual => (left <= right).into(),
            Self::Greater => (left > right).into(),
            Self::GreaterEqual => (left >= right).into(),
            Self::Equal => (left == right).into(),
            Self::NotEqual => (left != right).into(),
            Self::And => (left != 0 && right != 0).into(),
            Self::Or => (left != 0 || right != 0).into(),
            Self::BitAnd => left & right,
            Self::BitOr => left | right,
            Self::BitXor => left ^ right,
            Self::ShiftLeft => left.wrapping_shl(right as u32),
            Self::ShiftRight => left.wrapping_shr(right as u32),
        })
    }
}

#[derive(Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

#[derive(Debug)]
pub enum ExprKind {
    Number(f64, Scalar),
    Text(String),
    Name(Rc<str>),
    Unary(Unary, Box<Expr>),
    Binary(Binary, Box<Expr>, Box<Expr>),
    Conditional(Box<Expr>, Box<Expr>, Box<Expr>),
    Comma(Box<Expr>, Box<Expr>),
    /// `++x` is `x += 1`, and `x++` the same with `yields_old`.
    Assign {
        operator: Option<Binary>,
        target: Box<Expr>,
        value: Box<Expr>,
        yields_old: bool,
    },
    Call(Rc<str>, Vec<Expr>),
    Method(Box<Expr>, Rc<str>, Vec<Expr>),
    Construct(TypeName, Vec<Expr>),
    /// The type, its array dimensions, and the operand.
    Cast(TypeName, Vec<Option<Expr>>, Box<Expr>),
    Member(Box<Expr>, Rc<str>),
    Index(Box<Expr>, Box<Expr>),
    /// An initialiser in braces.
    List(Vec<Expr>),
    Compile {
        profile: Name,
        function: Name,
        arguments: Vec<Expr>,
    },
    Assembly(String),
    SamplerState(Vec<State>),
}

#[derive(Debug)]
pub enum TypeName {
    /// The arguments are those of `vector<float, 3>` and `matrix<float, 4, 3>`.
    Named(Name, Option<(Name, Vec<Expr>)>),
    Struct(Name, Vec<Declaration>),
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Modifiers {
    pub is_static: bool,
    pub is_const: bool,
    pub is_uniform: bool,
    pub is_shared: bool,
    pub is_row_major: bool,
    pub is_in: bool,
    pub is_out: bool,
}

/// `static const float a = 1, b[2] = { 2, 3 }`
#[derive(Debug)]
pub struct Declaration {
    pub modifiers: Modifiers,
    pub ty: TypeName,
    pub declarators: Vec<Declarator>,
}

#[derive(Debug)]
pub struct Declarator {
    pub name: Name,
    /// `None` stands for `[]`.
    pub dimensions: Vec<Option<Expr>>,
    pub semantic: Option<Rc<str>>,
    /// Each `register(profile, c4)`, whose profile is optional.
    pub registers: Vec<(Option<Name>, Name)>,
    pub annotations: Vec<Declaration>,
    pub initializer: Option<Expr>,
}

/// What an attribute asks of a branch or loop.
#[derive(Debug)]
pub enum Attribute {
    None,
    /// `[branch]` or `[loop]`.
    Keep,
    /// `[flatten]`, `[unroll]` or `[unroll(count)]`.
    Expand(Option<Expr>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Jump {
    Break,
    Continue,
    Return,
    Discard,
}

#[derive(Debug)]
pub enum Statement {
    Block(Vec<Statement>),
    Declare(Declaration),
    Typedef(Declaration),
    Evaluate(Expr),
    If {
        attribute: Attribute,
        test: Expr,
        yes: Box<Statement>,
        no: Option<Box<Statement>>,
    },
    Loop(Box<Loop>),
    /// A case with no label is the default.
    Switch(Expr, Vec<(Option<Expr>, Vec<Statement>)>),
    Jump(Jump, Option<Expr>, Span),
}

#[derive(Debug)]
pub struct Loop {
    pub span: Span,
    pub attribute: Attribute,
    pub start: Option<Statement>,
    pub test: Option<Expr>,
    /// It is a `do` loop.
    pub tests_last: bool,
    pub step: Option<Expr>,
    pub body: Statement,
}

#[derive(Debug)]
pub struct Function {
    pub result: TypeName,
    pub name: Name,
    /// Each has one declarator.
    pub parameters: Vec<Declaration>,
    pub semantic: Option<Rc<str>>,
    pub body: Option<Vec<Statement>>,
}

/// `Name[slot] = value;`
#[derive(Debug)]
pub struct State {
    pub name: Name,
    pub slot: Option<Expr>,
    pub value: Expr,
    /// The value is in `<>` or `()`, so a name in it is first a variable's.
    pub bracketed: bool,
}

/// A technique of passes, or a pass of states.
#[derive(Debug)]
pub struct Section<T> {
    pub name: Rc<str>,
    pub annotations: Vec<Declaration>,
    pub contents: Vec<T>,
}

#[derive(Debug)]
pub enum Item {
    Variables(Declaration),
    Typedef(Declaration),
    Function(Function),
    Technique(Section<Section<State>>),
}
