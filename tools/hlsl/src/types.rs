//! HLSL's types.
//!
//! A value of any type is a flat list of components: elements and members in order, and a matrix row by row.

use std::fmt;
use std::rc::Rc;

use fnavk_asm::write::types as binary;

/// In order of promotion. All but the first two are computed as `float`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scalar {
    Bool,
    Int,
    Half,
    Float,
    Double,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Scalar,
    Vector(usize),
    /// Rows and columns.
    Matrix(usize, usize),
}

impl Shape {
    pub fn rows_and_columns(self) -> (usize, usize) {
        match self {
            Self::Scalar => (1, 1),
            Self::Vector(length) => (1, length),
            Self::Matrix(rows, columns) => (rows, columns),
        }
    }

    pub fn size(self) -> usize {
        let (rows, columns) = self.rows_and_columns();
        rows * columns
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Type {
    Void,
    Numeric(Scalar, Shape),
    /// A string, texture, sampler or shader, by its number in an effect.
    Object(u32),
    Array(Rc<Type>, usize),
    Struct(Rc<Struct>),
}

#[derive(Debug)]
pub struct Struct {
    pub name: Rc<str>,
    pub members: Vec<Member>,
    pub size: usize,
    /// See `Type::parts`.
    pub parts: usize,
}

impl PartialEq for Struct {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

#[derive(Debug)]
pub struct Member {
    pub name: Rc<str>,
    pub ty: Type,
    pub semantic: Option<Rc<str>>,
    /// It is `row_major`.
    pub by_rows: bool,
}

const SCALARS: [(&str, Scalar); 10] = [
    ("bool", Scalar::Bool),
    ("int", Scalar::Int),
    ("half", Scalar::Half),
    ("float", Scalar::Float),
    ("double", Scalar::Double),
    ("uint", Scalar::Int),
    ("dword", Scalar::Int),
    ("min16float", Scalar::Half),
    ("min10float", Scalar::Half),
    ("min16int", Scalar::Int),
];

impl Type {
    pub const BOOL: Self = Self::Numeric(Scalar::Bool, Shape::Scalar);
    pub const INT: Self = Self::Numeric(Scalar::Int, Shape::Scalar);
    pub const FLOAT: Self = Self::Numeric(Scalar::Float, Shape::Scalar);

    pub const fn floats(length: usize) -> Self {
        Self::Numeric(Scalar::Float, if length == 1 { Shape::Scalar } else { Shape::Vector(length) })
    }

    /// A type such as `float` or `half4x3`.
    pub fn numeric(name: &str) -> Option<Self> {
        let (suffix, scalar) =
            SCALARS.iter().find_map(|&(prefix, scalar)| Some((name.strip_prefix(prefix)?, scalar)))?;
        let count = |digit: u8| usize::from(digit - b'0');
        let shape = match *suffix.as_bytes() {
            [] => Shape::Scalar,
            [length @ b'1'..=b'4'] => Shape::Vector(count(length)),
            [rows @ b'1'..=b'4', b'x', columns @ b'1'..=b'4'] => Shape::Matrix(count(rows), count(columns)),
            _ => return None,
        };
        Some(Self::Numeric(scalar, shape))
    }

    /// Any type that needs no declaration. Effects may write those that have no digits in any case.
    pub fn built_in(name: &str) -> Option<Self> {
        Self::numeric(name).or_else(|| match name.to_ascii_lowercase().as_str() {
            "void" => Some(Self::Void),
            "float" => Some(Self::FLOAT),
            "dword" => Some(Self::INT),
            "vector" => Some(Self::floats(4)),
            "matrix" => Some(Self::Numeric(Scalar::Float, Shape::Matrix(4, 4))),
            "samplerstate" => Some(Self::Object(binary::SAMPLER)),
            other => binary::object_kind(other).map(Self::Object),
        })
    }

    /// The number of components.
    pub fn size(&self) -> usize {
        match self {
            Self::Void => 0,
            Self::Numeric(_, shape) => shape.size(),
            Self::Object(_) => 1,
            Self::Array(element, count) => element.size() * count,
            Self::Struct(structure) => structure.size,
        }
    }

    /// What it costs to walk through the type. Unlike its size, this counts empty and nested structs.
    pub fn parts(&self) -> usize {
        match self {
            Self::Void | Self::Numeric(..) | Self::Object(_) => self.size().max(1),
            Self::Array(element, count) => element.parts().saturating_mul(*count).saturating_add(1),
            Self::Struct(structure) => structure.parts,
        }
    }

    /// The type without its array dimensions.
    pub fn innermost(&self) -> &Self {
        if let Self::Array(element, _) = self { element.innermost() } else { self }
    }

    pub fn is_sampler(&self) -> bool {
        matches!(self.innermost(), Self::Object(binary::SAMPLER..binary::PIXEL_SHADER))
    }

    /// Visits the scalars, vectors, matrices and objects in order.
    pub fn for_each_leaf(&self, visit: &mut impl FnMut(&Self)) {
        match self {
            Self::Void => {}
            Self::Numeric(..) | Self::Object(_) => visit(self),
            Self::Array(element, count) => (0..*count).for_each(|_| element.for_each_leaf(visit)),
            Self::Struct(structure) => structure.members.iter().for_each(|member| member.ty.for_each_leaf(visit)),
        }
    }

    /// The scalar type of each component, or `None` for an object.
    pub fn scalars(&self) -> Vec<Option<Scalar>> {
        let mut scalars = Vec::new();
        self.for_each_leaf(&mut |leaf| match leaf {
            Self::Numeric(scalar, shape) => scalars.extend(std::iter::repeat_n(Some(*scalar), shape.size())),
            _ => scalars.push(None),
        });
        scalars
    }

    /// For each component, four times its register plus its lane. A matrix has a register for each column, unless
    /// `by_rows`.
    pub fn slots(&self, by_rows: bool) -> Vec<u32> {
        let (mut slots, mut register) = (Vec::with_capacity(self.size()), 0);
        self.for_each_leaf(&mut |leaf| {
            let shape = if let Self::Numeric(_, shape) = leaf { *shape } else { Shape::Scalar };
            let (rows, columns) = shape.rows_and_columns();
            let by_columns = matches!(shape, Shape::Matrix(..)) && !by_rows;
            for (row, column) in (0..rows * columns).map(|index| (index / columns, index % columns)) {
                let (offset, lane) = if by_columns { (column, row) } else { (row, column) };
                slots.push(((register + offset) * 4 + lane) as u32);
            }
            register += if by_columns { columns } else { rows };
        });
        slots
    }
}

impl fmt::Display for Type {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Void => write!(out, "void"),
            Self::Numeric(scalar, shape) => {
                out.write_str(SCALARS[*scalar as usize].0)?;
                match shape {
                    Shape::Scalar => Ok(()),
                    Shape::Vector(length) => write!(out, "{length}"),
                    Shape::Matrix(rows, columns) => write!(out, "{rows}x{columns}"),
                }
            }
            Self::Object(kind) => out.write_str(binary::object_name(*kind)),
            Self::Array(element, count) => write!(out, "{element}[{count}]"),
            Self::Struct(structure) => out.write_str(&structure.name),
        }
    }
}
