//! Finds parameters by the names that constant tables and states use.
//!
//! Of two parameters with one name, the first counts. Names are looked up only at load.

use std::collections::HashMap;

use super::Parameter;
use super::error::{Budget, Fault, Result};
use super::reader::Reader;
use super::types::Type;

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
            named.filter_map(|(index, parameter)| Some((parameter.value.ty.name.as_ref()?.to_bytes(), index)));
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
            let (start, ty) = match found {
                None => {
                    let value = &self.parameters[self.find(name, path.offset())?].value;
                    (value.words.start, &value.ty)
                }
                Some((start, outer)) => {
                    self.budget.spend(outer.members.len(), path.offset())?;
                    let is_named = |member: &Type| member.name.as_deref().is_some_and(|it| it.to_bytes() == name);
                    let (member, offset) = outer.placed_members().find(|it| is_named(it.0)).ok_or_else(unknown)?;
                    (start + offset, member)
                }
            };
            if index >= ty.count() {
                return Err(unknown());
            }
            found = Some((start + index * ty.stride(), ty));
        }
        found.ok_or_else(unknown)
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
