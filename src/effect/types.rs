//! The types of values, and their layout in the memory that the host writes.
//!
//! Numbers lie in rows of four words, whatever their columns. A matrix has one row for each of its HLSL
//! columns, as FNA's `SetValue` writes it.

use std::ffi::CString;

use crate::xna::Stage;

pub type Name = Option<CString>;

/// The classes are numbered as in `D3DXPARAMETER_CLASS`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Scalar,
    Vector,
    MatrixRows,
    MatrixColumns,
    Object,
    Struct,
}

impl Class {
    pub(super) const ALL: [Self; 6] =
        [Self::Scalar, Self::Vector, Self::MatrixRows, Self::MatrixColumns, Self::Object, Self::Struct];
}

/// A `D3DXPARAMETER_TYPE`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Kind(pub u32);

impl Kind {
    pub const STRING: Self = Self(4);
    const PIXEL_SHADER: Self = Self(15);
    const VERTEX_SHADER: Self = Self(16);

    pub fn scalar(self) -> Option<Scalar> {
        [Scalar::Bool, Scalar::Int, Scalar::Float].get(self.0.checked_sub(1)? as usize).copied()
    }

    pub fn is_object(self) -> bool {
        (Self::STRING.0..=Self::VERTEX_SHADER.0).contains(&self.0)
    }

    pub fn is_texture(self) -> bool {
        (5..10).contains(&self.0)
    }

    pub fn is_sampler(self) -> bool {
        (10..15).contains(&self.0)
    }

    pub fn shader_stage(self) -> Option<Stage> {
        match self {
            Self::VERTEX_SHADER => Some(Stage::Vertex),
            Self::PIXEL_SHADER => Some(Stage::Pixel),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scalar {
    Bool,
    Int,
    Float,
}

impl Scalar {
    pub fn kind(self) -> Kind {
        Kind(self as u32 + 1)
    }

    pub fn decode(self, word: u32) -> f64 {
        match self {
            Self::Bool => u8::from(word != 0).into(),
            Self::Int => word.cast_signed().into(),
            Self::Float => f32::from_bits(word).into(),
        }
    }

    pub fn encode(self, number: f64) -> u32 {
        match self {
            Self::Bool => (number != 0.0).into(),
            // Masks and colours use all 32 bits, with either sign.
            Self::Int => number.round() as i64 as u32,
            Self::Float => (number as f32).to_bits(),
        }
    }
}

#[derive(Debug)]
pub struct Type {
    pub name: Name,
    pub semantic: Name,
    pub class: Class,
    pub kind: Kind,
    /// A `float4x3` has three rows of four columns, and a struct one row of all its words. An object has none, unless it
    /// is a member. Only a state's row can be longer than four.
    pub rows: u32,
    pub columns: u32,
    /// This is zero if it is not an array.
    pub elements: u32,
    pub members: Vec<Type>,
}

/// One number or object of a value.
#[derive(Clone, Copy)]
pub struct Component {
    pub kind: Kind,
    /// Its distance in words from the start of the value.
    pub offset: usize,
}

impl Type {
    pub fn count(&self) -> usize {
        self.elements.max(1) as usize
    }

    /// The words of one element.
    pub fn stride(&self) -> usize {
        match self.class {
            Class::Struct => self.columns as usize,
            Class::Scalar | Class::Vector | Class::MatrixRows | Class::MatrixColumns | Class::Object => {
                (self.columns.div_ceil(4) as usize).saturating_mul(4).saturating_mul(self.rows as usize).max(1)
            }
        }
    }

    pub fn words(&self) -> usize {
        self.stride().saturating_mul(self.count())
    }

    /// A struct's members, each with its distance in words from the start of an element.
    pub fn placed_members(&self) -> impl Iterator<Item = (&Type, usize)> {
        self.members.iter().scan(0, |next, member| Some((member, std::mem::replace(next, *next + member.words()))))
    }

    /// The components in the order of the file, which is that of an HLSL initializer. Any prefix of them costs only its
    /// own length.
    pub fn components(&self) -> impl Iterator<Item = Component> {
        self.components_from(0)
    }

    fn components_from(&self, start: usize) -> Box<dyn Iterator<Item = Component> + '_> {
        let elements = (0..self.count()).map(move |element| start + element * self.stride());
        if self.class == Class::Struct {
            return Box::new(elements.flat_map(move |start| {
                self.placed_members().flat_map(move |(member, offset)| member.components_from(start + offset))
            }));
        }
        let (rows, columns) = (self.rows.max(1) as usize, self.columns.max(1) as usize);
        let component = move |start: usize, index: usize| {
            // The file lists such a matrix by its HLSL rows, which are our columns.
            let (row, column) = if self.class == Class::MatrixRows {
                (index % rows, index / rows)
            } else {
                (index / columns, index % columns)
            };
            Component { kind: self.kind, offset: start + row * 4 + column }
        };
        Box::new(elements.flat_map(move |start| (0..rows * columns).map(move |index| component(start, index))))
    }
}
