//! Reads `bind` lines.

use crate::operand::split_number;
use crate::scanner::integer;
use crate::write::constant_table::{Binding, RegisterSet};
use crate::write::types::{self, Variable};

/// Takes the operands of `bind register, parameter[, count]`.
pub fn binding<'a>(operands: &[&str], parameters: &'a [Variable]) -> Result<Binding<'a>, String> {
    let ([register, name] | [register, name, _]) = operands else {
        return Err("`bind` takes a register, a parameter and optionally a count of registers".into());
    };
    let parameter = types::find(parameters, name)?;
    let (set, first) = match split_number(register) {
        ("b", Some(first)) => (RegisterSet::Bool, first),
        ("i", Some(first)) => (RegisterSet::Int, first),
        ("c", Some(first)) => (RegisterSet::Float, first),
        ("s", Some(first)) => (RegisterSet::Sampler, first),
        _ => return Err(format!("`{register}` is not a b, i, c or s register")),
    };
    let count = match operands.get(2) {
        Some(count) => integer(count)?,
        None if set == RegisterSet::Bool => parameter.scalars(),
        None => parameter.registers(),
    };
    if first.max(count) > 0xFFFF {
        return Err("a binding's register and count are at most 65535".into());
    }
    Ok(Binding { parameter, set, first, count })
}
