//! The checked program: names are resolved, every expression has a type, and every conversion is written out.
//!
//! Since a value is a flat list of components, members, swizzles and changes of shape are all `Pick`.

use std::rc::Rc;

use crate::intrinsic::Intrinsic;
use crate::profile::Profile;
use crate::source::Span;
use crate::syntax::{Binary, Jump};
use crate::types::Type;

/// An index into `Program::variables`. Functions cannot recurse, so each local has just one.
pub type VariableId = usize;
pub type FunctionId = usize;

#[derive(Default)]
pub struct Program {
    pub variables: Vec<Variable>,
    pub functions: Vec<Function>,
    /// What the host sees, in order.
    pub parameters: Vec<Parameter>,
    pub techniques: Vec<Section<Section<State>>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Storage {
    Uniform,
    Static,
    Local,
}

pub struct Variable {
    pub name: Rc<str>,
    pub span: Span,
    pub ty: Type,
    pub storage: Storage,
    pub is_const: bool,
    /// Its matrices take a register for each row.
    pub by_rows: bool,
    pub semantic: Option<Rc<str>>,
    pub registers: Vec<Reservation>,
    /// For a function's parameter, its default.
    pub initializer: Option<Expr>,
}

/// `register(ps, s1)`
pub struct Reservation {
    /// The start of the names of the profiles that it is for.
    pub profile: String,
    pub set: char,
    pub number: u32,
}

impl Variable {
    pub fn reserved_register(&self, set: char, profile: &Profile) -> Option<u32> {
        let fitting = self.registers.iter().filter(|it| it.set == set && profile.name.starts_with(&it.profile));
        fitting.max_by_key(|it| it.profile.len()).map(|it| it.number)
    }
}

pub struct Function {
    pub name: Rc<str>,
    /// A local that holds what it returns, and has its semantic.
    pub result: VariableId,
    pub parameters: Vec<FunctionParameter>,
    pub body: Option<Vec<Statement>>,
}

#[derive(Clone, Copy)]
pub struct FunctionParameter {
    pub variable: VariableId,
    pub is_in: bool,
    pub is_out: bool,
    pub is_uniform: bool,
}

#[derive(Clone)]
pub struct Expr {
    pub kind: ExprKind,
    pub ty: Type,
    pub span: Span,
}

#[derive(Clone)]
pub enum ExprKind {
    /// Every component has this value.
    Constant(f64),
    Variable(VariableId),
    /// The default of a function's parameter.
    Default(VariableId),
    /// The value that the nearest `Update`, `With` or `Argument` around it holds.
    Held,
    /// These components of the operand.
    Pick(Box<Expr>, Rc<[usize]>),
    Index(Box<Expr>, Box<Expr>),
    /// The components of the operands, end to end, each converted to its new scalar type.
    Join(Vec<Expr>),
    /// Changes the scalar type of each component.
    Convert(Box<Expr>),
    /// Both operands have one type.
    Binary(Binary, Box<[Expr; 2]>),
    Intrinsic(Intrinsic, Vec<Expr>),
    Assign(Box<Expr>, Box<Expr>),
    /// An assignment that holds the target's old value while the new one is computed.
    Update {
        target: Box<Expr>,
        value: Box<Expr>,
        yields_old: bool,
    },
    /// Holds the first expression's value while it computes the others, and gives the last.
    With(Vec<Expr>),
    Call(FunctionId, Vec<Argument>),
}

#[derive(Clone)]
pub enum Argument {
    In(Expr),
    /// `copy_in` converts the target's held value, and `copy_out` the parameter's.
    Out {
        target: Expr,
        copy_in: Expr,
        copy_out: Expr,
    },
}

/// What the source asks of a branch or loop.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Hint {
    None,
    Keep,
    /// With the most iterations to unroll.
    Expand(Option<usize>),
}

pub enum Statement {
    Evaluate(Expr),
    /// Gives a local its initialiser, or zeros.
    Declare(VariableId),
    If {
        hint: Hint,
        test: Expr,
        yes: Vec<Statement>,
        no: Vec<Statement>,
    },
    Loop(Loop),
    /// What `break` leaves: a `switch`, whose cases have become branches.
    Breakable(Vec<Statement>),
    Jump(Jump),
}

pub struct Loop {
    pub span: Span,
    pub hint: Hint,
    pub test: Expr,
    pub body: Vec<Statement>,
    /// Where `continue` goes. It holds the test of a `do` loop.
    pub step: Vec<Statement>,
}

/// A parameter of the effect, or an annotation.
pub struct Parameter {
    pub variable: VariableId,
    pub is_shared: bool,
    /// If it is made of objects, one for each element.
    pub objects: Vec<Object>,
    pub annotations: Vec<Parameter>,
}

#[derive(Clone)]
pub enum Object {
    Null,
    Text(String),
    Sampler(Vec<State>),
    Shader(Rc<Shader>),
    Assembled(Rc<[u32]>),
}

/// `compile profile function(arguments)`
pub struct Shader {
    pub span: Span,
    pub profile: &'static Profile,
    pub function: FunctionId,
    /// The values of the uniform parameters.
    pub arguments: Vec<Expr>,
}

#[derive(Clone)]
pub struct State {
    pub number: u32,
    pub slot: u32,
    pub value: StateValue,
}

#[derive(Clone)]
pub enum StateValue {
    Numbers(Expr),
    /// The object's type, and the object.
    Object(u32, Object),
    /// The object's type, and the name of a parameter or of its element.
    Named(u32, String),
    /// The object's type, an array, and an index that depends on parameters.
    Element(u32, VariableId, Expr),
}

/// A technique of passes, or a pass of states.
pub struct Section<T> {
    pub name: Rc<str>,
    pub annotations: Vec<Parameter>,
    pub contents: Vec<T>,
}
