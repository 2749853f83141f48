//! The types of values, and their layout in the memory that the host writes.
//!
//! Numbers lie in rows of four words, whatever their columns. The rows are the registers that the value fills.

use std::ffi::CString;

use crate::xna::Stage;

pub type Name = Option<CString>;

/// Numbered as `D3DXPARAMETER_CLASS`.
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
    /// is a member.
    pub rows: u32,
    pub columns: u32,
    /// Zero if it is not an array.
    pub elements: u32,
    pub members: Vec<Type>,
}

/// The used part of four words.
#[derive(Clone, Copy)]
pub struct Row {
    pub kind: Kind,
    pub columns: usize,
    pub in_array: bool,
}

impl Type {
    pub fn count(&self) -> usize {
        self.elements.max(1) as usize
    }

    /// The words of one element.
    pub fn stride(&self) -> usize {
        match self.class {
            Class::Struct => self.columns as usize,
            _ => (self.rows as usize * 4).max(1),
        }
    }

    pub fn words(&self) -> usize {
        self.stride().saturating_mul(self.count())
    }

    /// The rows in order. Any prefix of them costs only its own length.
    pub fn layout(&self) -> Box<dyn Iterator<Item = Row> + '_> {
        if self.class == Class::Struct {
            return Box::new((0..self.count()).flat_map(|_| &self.members).flat_map(Self::layout));
        }
        let row = Row { kind: self.kind, columns: self.columns as usize, in_array: self.elements > 0 };
        Box::new(std::iter::repeat_n(row, self.words() / 4))
    }
}
