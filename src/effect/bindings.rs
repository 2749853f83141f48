//! Reads constant tables (`CTAB`), which bind parameters by name to the registers of a shader or preshader.

use std::collections::HashMap;
use std::fmt;

use super::error::{Budget, Fault, Result};
use super::reader::Reader;
use super::{Class, Parameter, Scalar};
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
}

/// One row of a bound parameter.
pub(super) struct BoundRow {
    pub word: usize,
    pub scalar: Scalar,
    pub columns: usize,
}

impl Binding {
    /// The parameter's rows, for as many registers as are bound at most.
    pub(super) fn rows<'a>(&self, parameters: &'a [Parameter]) -> impl Iterator<Item = BoundRow> + 'a {
        let value = &parameters[self.parameter].value;
        let rows = value.of.layout().zip(value.words.clone().step_by(4));
        let numbers =
            rows.filter_map(|(row, word)| Some(BoundRow { word, scalar: row.kind.scalar()?, columns: row.columns }));
        numbers.take(self.count as usize)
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
        let [set_and_first, count, _type, _default] = entry.words()?;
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
        Ok(Binding { parameter, to, first: set_and_first >> 16, count })
    }
}

/// The start of a name from the file, fit for a message.
pub(super) fn printable(name: &[u8]) -> String {
    name[..name.len().min(100)].escape_ascii().to_string()
}
