//! Reads constant tables (`CTAB`), which bind parameters by name to the registers of a shader or preshader.

use std::collections::HashMap;
use std::fmt;

use super::error::{Budget, Fault, Result};
use super::reader::Reader;
use super::{Class, Parameter, Scalar, Type};
use crate::shader::RegisterSet;

pub const TAG: u32 = u32::from_le_bytes(*b"CTAB");

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bound {
    Constants(RegisterSet),
    Samplers,
}

#[derive(Clone, Debug)]
pub struct Binding {
    pub parameter: usize,
    pub to: Bound,
    pub first: u32,
    /// Fewer than the parameter would fill, if the program does not read its end.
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
        self.add_vectors(&value.of, &self.packing, value.words.start, &mut vectors);
        vectors.truncate(self.count as usize);
        vectors
    }

    fn add_vectors(&self, of: &Type, packing: &Packing, start: usize, vectors: &mut Vec<BoundVector>) {
        let (rows, columns) = (of.rows as usize, of.columns as usize);
        for start in (start..start + of.words()).step_by(of.stride()) {
            if vectors.len() >= self.count as usize {
                return;
            }
            if of.class == Class::Struct {
                for (index, (member, offset)) in of.placed_members().enumerate() {
                    let packing = packing.members.get(index).unwrap_or(const { &Packing::COLUMN_MAJOR });
                    self.add_vectors(member, packing, start + offset, vectors);
                }
                continue;
            }
            // An object takes no constant register.
            let Some(scalar) = of.kind.scalar() else { return };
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

    /// Reads from `record` the offset in `table` of the type that the program gives to `of`.
    fn read(of: &Type, record: &mut Reader, table: Reader) -> Result<Self> {
        let mut description = record.pointer(table)?;
        let [class_and_kind, _shape, elements_and_members] = description.words()?;
        let mut members = Vec::new();
        if of.class == Class::Struct {
            let mut entries = description.pointer(table)?;
            for member in of.members.iter().take(elements_and_members as usize >> 16) {
                let _name = entries.word()?;
                members.push(Self::read(member, &mut entries, table)?);
            }
        }
        let is_matrix = matches!(of.class, Class::MatrixRows | Class::MatrixColumns);
        Ok(Self { row_major: is_matrix && class_and_kind & 0xFFFF == Class::MatrixRows as u32, members })
    }
}

/// The first register, such as `c4`.
impl fmt::Display for Binding {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let letter = match self.to {
            Bound::Constants(RegisterSet::Float) => 'c',
            Bound::Constants(RegisterSet::Int) => 'i',
            Bound::Constants(RegisterSet::Bool) => 'b',
            Bound::Samplers => 's',
        };
        write!(out, "{letter}{}", self.first)
    }
}

/// An effect's parameters by name.
pub(super) struct Scope<'a> {
    pub parameters: &'a [Parameter],
    by_name: HashMap<&'a [u8], usize>,
    pub budget: Budget,
}

impl<'a> Scope<'a> {
    pub fn new(parameters: &'a [Parameter], budget: Budget) -> Self {
        let named = parameters.iter().enumerate().rev();
        let by_name =
            named.filter_map(|(index, parameter)| Some((parameter.value.of.name.as_ref()?.to_bytes(), index)));
        Self { parameters, by_name: by_name.collect(), budget }
    }

    pub fn find(&self, name: &[u8], offset: usize) -> Result<usize> {
        self.by_name.get(name).copied().ok_or_else(|| Fault::UnknownParameter(printable(name)).at(offset))
    }

    /// The first word and the type of what a path such as `Name`, `Name[2]` or `Name[2].Member` refers to.
    pub fn resolve(&mut self, path: Reader) -> Result<(usize, &'a Type)> {
        let unknown = || Fault::UnknownParameter(printable(path.text())).at(path.offset());
        let mut found: Option<(usize, &'a Type)> = None;
        for step in path.text().split(|&byte| byte == b'.') {
            let (name, index) = split_subscript(step).unwrap_or((step, 0));
            let (start, of) = match found {
                None => {
                    let value = &self.parameters[self.find(name, path.offset())?].value;
                    (value.words.start, &value.of)
                }
                Some((start, outer)) => {
                    self.budget.spend(outer.members.len(), path.offset())?;
                    let is_named = |member: &Type| member.name.as_deref().is_some_and(|it| it.to_bytes() == name);
                    let (member, offset) = outer.placed_members().find(|it| is_named(it.0)).ok_or_else(unknown)?;
                    (start + offset, member)
                }
            };
            if index >= of.count() {
                return Err(unknown());
            }
            found = Some((start + index * of.stride(), of));
        }
        found.ok_or_else(unknown)
    }

    /// `table` starts after the tag.
    pub fn constant_table(&mut self, table: Reader) -> Result<Vec<Binding>> {
        let mut header = table;
        let [_size, _creator, _version, count] = header.words()?;
        if count == 0 {
            return Ok(Vec::new());
        }
        header.pointer(table)?.list(count, |entry| self.binding(entry, table))
    }

    fn binding(&mut self, entry: &mut Reader, table: Reader) -> Result<Binding> {
        let offset = entry.offset();
        let name = entry.pointer(table)?.text();
        let [set_and_first, count] = entry.words()?;
        let mut type_and_default = entry.take(8)?;
        let parameter = self.find(name, offset)?;
        let to = match set_and_first & 0xFFFF {
            0 => Bound::Constants(RegisterSet::Bool),
            1 => Bound::Constants(RegisterSet::Int),
            2 => Bound::Constants(RegisterSet::Float),
            3 => Bound::Samplers,
            set => return Err(Fault::Missing("register set", set).at(offset)),
        };
        let of = &self.parameters[parameter].value.of;
        let fits = match to {
            Bound::Samplers => of.kind.is_sampler() || of.class == Class::Struct,
            Bound::Constants(_) => of.class != Class::Object,
        };
        if !fits {
            return Err(Fault::ParameterUse(printable(name)).at(offset));
        }
        let count = count & 0xFFFF;
        // Any number of a struct's rows may be objects, which take no register.
        let walked = if of.class == Class::Struct { of.words() / 4 } else { count as usize };
        self.budget.spend(name.len() + walked * 4, offset)?;
        let packing = Packing::read(of, &mut type_and_default, table)?;
        Ok(Binding { parameter, to, first: set_and_first >> 16, count, packing })
    }
}

/// The parts of `Name[2]`.
fn split_subscript(text: &[u8]) -> Option<(&[u8], usize)> {
    let (name, index) = str::from_utf8(text).ok()?.strip_suffix(']')?.split_once('[')?;
    Some((name.as_bytes(), index.parse().ok()?))
}

/// The start of a name from the file, fit for a message.
pub(super) fn printable(name: &[u8]) -> String {
    name[..name.len().min(100)].escape_ascii().to_string()
}
