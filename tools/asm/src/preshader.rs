//! Assembles preshaders: straight-line programs that an effect runs on the CPU.

use crate::binding::binding;
use crate::operand::{Parts, split_number};
use crate::scanner::{Line, real, split_instruction};
use crate::write::constant_table::ConstantTable;
use crate::write::preshader::{BOOL_OUTPUTS, FLOAT_OUTPUTS, INPUTS, INT_OUTPUTS, Operand, Program, TEMPORARIES, Use};
use crate::write::types::Variable;
use crate::{Error, Result};

const TABLES: [(&str, u32); 5] =
    [("c", INPUTS), ("oc", FLOAT_OUTPUTS), ("ob", BOOL_OUTPUTS), ("oi", INT_OUTPUTS), ("r", TEMPORARIES)];

pub fn assemble(lines: &[Line], parameters: &[Variable], role: Use) -> Result<Vec<u32>> {
    let mut table = ConstantTable::default();
    let mut program = Program::default();
    for line in lines {
        let done = match split_instruction(line.text) {
            ("bind", operands) => binding(&operands, parameters).map(|binding| table.bindings.push(binding)),
            (mnemonic, operands) => instruction(&mut program, mnemonic, &operands),
        };
        done.map_err(|message| line.error(message))?;
    }
    let line = lines.first().map_or(1, |line| line.number);
    program.encode(&table, role).map_err(|message| Error { line, message })
}

/// The expression whose value is the parameter `name`.
pub fn value_of(name: &str, line: usize, parameters: &[Variable]) -> Result<Vec<u32>> {
    let lines = [&format!("bind c0, {name}"), "mov oc0.x, c0.x"];
    assemble(&lines.map(|text| Line { number: line, text }), parameters, Use::Expression)
}

fn instruction(program: &mut Program, mnemonic: &str, operands: &[&str]) -> Result<(), String> {
    let operand = |text: &&str| {
        if text.starts_with(char::is_alphabetic) {
            return register(text);
        }
        let numbers = text.trim_matches(['(', ')']).split(',').map(|number| real(number.trim()));
        Ok(program.literal(&numbers.collect::<Result<Vec<_>, _>>()?))
    };
    let operands = operands.iter().map(operand).collect::<Result<Vec<_>, _>>()?;
    program.instruction(mnemonic, &operands)
}

fn register(text: &str) -> Result<Operand, String> {
    let parts = Parts::new(text)?;
    let (letters, number) = split_number(&parts.register);
    let table = TABLES.iter().find(|entry| entry.0 == letters).map(|entry| entry.1);
    let (table, number) = (table.zip(number.filter(|&number| number <= 0xFFFF)))
        .ok_or_else(|| format!("`{text}` is not a c, r, oc, oi or ob register"))?;
    let components = parts.components.unwrap_or_else(|| if table == BOOL_OUTPUTS { vec![0] } else { vec![0, 1, 2, 3] });
    if !components.is_sorted_by(|left, right| left + 1 == *right) {
        return Err(format!("the components of `{text}` are not consecutive"));
    }
    let index = parts.address.as_deref().map(register).transpose()?.map(|index| [index.table, index.offset]);
    Ok(Operand { index, table, offset: number * 4 + components[0], width: components.len() as u32 })
}
