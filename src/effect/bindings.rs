//! Reads constant tables (`CTAB`), which bind parameters by name to the registers of a shader or preshader.
//!
//! A value's type comes from its parameter. The table gives only its registers and the packing order of its matrices.

use std::fmt;

use super::Parameter;
use super::error::{Fault, Result};
use super::reader::Reader;
use super::scope::{Scope, printable};
use super::types::{Class, Scalar, Type};
use crate::shader::RegisterSet;

pub const TAG: u32 = u32::from_le_bytes(*b"CTAB");

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BindingTarget {
    Constants(RegisterSet),
    Samplers,
}

#[derive(Clone, Debug)]
pub struct Binding {
    pub parameter: usize,
    pub to: BindingTarget,
    pub first: u32,
    /// This is less than the parameter would fill if the program does not read its end.
    pub count: u32,
    packing: Packing,
}

/// How a program wants a parameter's matrices in its registers. Only the constant table says.
#[derive(Clone, Debug)]
struct Packing {
    /// The host writes every matrix by columns, so a `row_major` one is transposed on its way.
    row_major: bool,
    members: Vec<Packing>,
}

/// The part of a parameter that fills one four-component register.
#[derive(Clone, Copy, Debug)]
pub(super) struct BoundVector {
    /// The start of the row of four words that holds its first component.
    pub row: usize,
    /// For a `row_major` matrix, the word that it takes from each row from there on.
    pub lane: Option<usize>,
    pub scalar: Scalar,
    pub length: usize,
}

impl BoundVector {
    /// Where its components lie in the array of values.
    pub fn words(self) -> impl Iterator<Item = usize> {
        (0..self.length).map(move |index| match self.lane {
            Some(lane) => self.row + index * 4 + lane,
            None => self.row + index,
        })
    }
}

impl Binding {
    /// The parameter's vectors, for as many registers as are bound at most.
    pub(super) fn vectors(&self, parameters: &[Parameter]) -> Vec<BoundVector> {
        let (value, mut vectors) = (&parameters[self.parameter].value, Vec::new());
        self.add_vectors(&value.ty, &self.packing, value.words.start, &mut vectors);
        vectors.truncate(self.count as usize);
        vectors
    }

    fn add_vectors(&self, ty: &Type, packing: &Packing, start: usize, vectors: &mut Vec<BoundVector>) {
        let (rows, columns) = (ty.rows as usize, ty.columns as usize);
        for start in (start..start + ty.words()).step_by(ty.stride()) {
            if vectors.len() >= self.count as usize {
                return;
            }
            if ty.class == Class::Struct {
                for (index, (member, offset)) in ty.placed_members().enumerate() {
                    let packing = packing.members.get(index).unwrap_or(const { &Packing::COLUMN_MAJOR });
                    self.add_vectors(member, packing, start + offset, vectors);
                }
                continue;
            }
            // An object takes no constant register.
            let Some(scalar) = ty.kind.scalar() else { return };
            if packing.row_major {
                vectors.extend((0..columns).map(|lane| BoundVector {
                    row: start,
                    lane: Some(lane),
                    scalar,
                    length: rows,
                }));
            } else {
                vectors.extend((0..rows).map(|row| BoundVector {
                    row: start + row * 4,
                    lane: None,
                    scalar,
                    length: columns,
                }));
            }
        }
    }
}

impl Packing {
    const COLUMN_MAJOR: Self = Self { row_major: false, members: Vec::new() };

    /// Reads from `record` the offset in `table` of the type that the program gives to `ty`.
    fn read(ty: &Type, record: &mut Reader, table: Reader) -> Result<Self> {
        let mut description = record.pointer(table)?;
        let [class_and_kind, _shape, elements_and_members] = description.words()?;
        let mut members = Vec::new();
        if ty.class == Class::Struct {
            let mut entries = description.pointer(table)?;
            for member in ty.members.iter().take(elements_and_members as usize >> 16) {
                let _name = entries.word()?;
                members.push(Self::read(member, &mut entries, table)?);
            }
        }
        let is_matrix = matches!(ty.class, Class::MatrixRows | Class::MatrixColumns);
        Ok(Self { row_major: is_matrix && class_and_kind & 0xFFFF == Class::MatrixRows as u32, members })
    }
}

/// The first register, such as `c4`.
impl fmt::Display for Binding {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let letter = match self.to {
            BindingTarget::Constants(RegisterSet::Float) => 'c',
            BindingTarget::Constants(RegisterSet::Int) => 'i',
            BindingTarget::Constants(RegisterSet::Bool) => 'b',
            BindingTarget::Samplers => 's',
        };
        write!(out, "{letter}{}", self.first)
    }
}

/// Reads a constant table. `table` starts after the tag.
pub(super) fn read_table(table: Reader, scope: &mut Scope) -> Result<Vec<Binding>> {
    let mut header = table;
    let [_size, _creator, _version, count] = header.words()?;
    if count == 0 {
        return Ok(Vec::new());
    }
    header.pointer(table)?.list(count, |entry| read_binding(entry, table, scope))
}

fn read_binding(entry: &mut Reader, table: Reader, scope: &mut Scope) -> Result<Binding> {
    let offset = entry.offset();
    let name = entry.pointer(table)?.text();
    let [set_and_first, count] = entry.words()?;
    let mut type_and_default = entry.take(8)?;
    let parameter = scope.find(name, offset)?;
    let to = match set_and_first & 0xFFFF {
        0 => BindingTarget::Constants(RegisterSet::Bool),
        1 => BindingTarget::Constants(RegisterSet::Int),
        2 => BindingTarget::Constants(RegisterSet::Float),
        3 => BindingTarget::Samplers,
        set => return Err(Fault::Missing("register set", set).at(offset)),
    };
    let ty = &scope.parameters[parameter].value.ty;
    let fits = match to {
        BindingTarget::Samplers => ty.kind.is_sampler() || ty.class == Class::Struct,
        BindingTarget::Constants(_) => ty.class != Class::Object,
    };
    if !fits {
        return Err(Fault::ParameterUse(printable(name)).at(offset));
    }
    let count = count & 0xFFFF;
    // Any number of a struct's rows may be objects, which take no register.
    let walked = if ty.class == Class::Struct { ty.words() / 4 } else { count as usize };
    scope.budget.spend(name.len() + walked * 4, offset)?;
    let packing = Packing::read(ty, &mut type_and_default, table)?;
    Ok(Binding { parameter, to, first: set_and_first >> 16, count, packing })
}
