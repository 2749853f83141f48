//! Reads a preshader: a version, then comment blocks with its constant table, literals and code.
//!
//! The tables are sized here to hold every operand, so a run has to check only indexed reads.

use super::operation::Operation;
use super::{Gather, Instruction, Load, Location, Operand, Preshader, TABLES, Table};
use crate::effect::Parameter;
use crate::effect::bindings::{self, BindingTarget};
use crate::effect::error::{Fault, MAX_PRESHADER_REGISTERS, Result};
use crate::effect::reader::Reader;
use crate::effect::scope::Scope;
use crate::shader::RegisterSet;

const VERSION_TAG: u32 = 0x4658;
const COMMENT: u32 = 0xFFFE;
const LITERALS_TAG: u32 = u32::from_le_bytes(*b"CLIT");
const CODE_TAG: u32 = u32::from_le_bytes(*b"FXLC");
const SCALAR_FIRST_SOURCE: u32 = 1 << 31;

impl Preshader {
    pub(in crate::effect) fn parse(mut code: Reader, scope: &mut Scope) -> Result<Self> {
        let offset = code.offset();
        if code.word()? >> 16 != VERSION_TAG {
            return Err(Fault::Preshader("has an unknown version").at(offset));
        }
        let mut preshader = Self::default();
        while let Some(token) = code.word().ok().filter(|token| token & 0xFFFF == COMMENT) {
            let mut block = code.take((token >> 16) as usize * 4)?;
            match block.word() {
                Ok(bindings::TAG) => preshader.bindings = bindings::read_table(block, scope)?,
                Ok(LITERALS_TAG) => {
                    let count = block.word()?;
                    let join = |[low, high]: [u32; 2]| f64::from_bits(u64::from(high) << 32 | u64::from(low));
                    preshader.literals = block.list(count, |block| block.words().map(join))?;
                }
                Ok(CODE_TAG) => {
                    let count = block.word()?;
                    preshader.instructions = block.list(count, |block| instruction(block, &mut preshader.sources))?;
                }
                _ => {}
            }
        }
        preshader.plan_loads(scope.parameters).and_then(|()| preshader.lay_out()).map_err(|fault| fault.at(offset))?;
        scope.budget.spend(preshader.starts[TABLES], offset)?;
        Ok(preshader)
    }

    fn plan_loads(&mut self, parameters: &[Parameter]) -> std::result::Result<(), Fault> {
        for binding in &self.bindings {
            if binding.to != BindingTarget::Constants(RegisterSet::Float) {
                return Err(Fault::Preshader("has an input that is not in a float register"));
            }
            for (register, vector) in (binding.first as usize..).zip(binding.vectors(parameters)) {
                let (row, scalar, component) = (vector.row, vector.scalar, register * 4);
                if let Some(lane) = vector.lane {
                    let gather = |index| Gather { row: row + index * 4, lane, scalar, component: component + index };
                    self.gathers.extend((0..vector.length).map(gather));
                    continue;
                }
                let load = Load { words: row..row + 4, scalar, component };
                let next = |last: &Load| (last.words.end, last.scalar, last.component + last.words.len());
                match self.loads.last_mut() {
                    Some(last) if next(last) == (row, scalar, component) => last.words.end += 4,
                    _ => self.loads.push(load),
                }
            }
        }
        Ok(())
    }

    /// Sizes each table to hold all that is read or written without an index.
    fn lay_out(&mut self) -> std::result::Result<(), Fault> {
        let mut sizes = [0; TABLES];
        let mut reach = |location: Location, width: usize| {
            sizes[location.table as usize] = sizes[location.table as usize].max(location.component + width);
        };
        for operand in self.sources.iter().chain(self.instructions.iter().map(|instruction| &instruction.destination)) {
            reach(operand.location, operand.width);
            operand.index.into_iter().for_each(|index| reach(index, 1));
        }
        for load in &self.loads {
            reach(Location { table: Table::Input, component: load.component }, load.words.len());
        }
        for gather in &self.gathers {
            reach(Location { table: Table::Input, component: gather.component }, 1);
        }
        if sizes[Table::Literal as usize] > self.literals.len() {
            return Err(Fault::Preshader("reads past the end of its literals"));
        }
        sizes[Table::Literal as usize] = self.literals.len();
        for (table, size) in sizes.into_iter().enumerate() {
            if size > MAX_PRESHADER_REGISTERS * 4 {
                return Err(Fault::PreshaderRegisters);
            }
            self.starts[table + 1] = self.starts[table] + size;
        }
        Ok(())
    }
}

fn instruction(code: &mut Reader, sources: &mut Vec<Operand>) -> Result<Instruction> {
    let offset = code.offset();
    let [token, source_count] = code.words()?;
    let (opcode, width) = (token >> 20 & 0x7FF, token as usize & 0xFFFF);
    let wrong = || Fault::PreshaderInstruction(token).at(offset);
    let operation = Operation::decode(opcode, source_count).filter(|_| (1..=4).contains(&width)).ok_or_else(wrong)?;
    let first = sources.len();
    for source in 0..source_count {
        sources.push(operand(code, if source == 0 && token & SCALAR_FIRST_SOURCE != 0 { 1 } else { width })?);
    }
    let destination = operand(code, if operation.reduction().is_some() { 1 } else { width })?;
    if destination.index.is_some() || matches!(destination.location.table, Table::Literal | Table::Input) {
        return Err(wrong());
    }
    Ok(Instruction { operation, width, sources: first..sources.len(), destination })
}

fn operand(code: &mut Reader, width: usize) -> Result<Operand> {
    let offset = code.offset();
    let index = match code.word()? {
        0 => None,
        1 => Some(location(code)?),
        _ => return Err(Fault::Preshader("has an operand with several indices").at(offset)),
    };
    Ok(Operand { location: location(code)?, index, width })
}

fn location(code: &mut Reader) -> Result<Location> {
    let offset = code.offset();
    let [table, component] = code.words()?;
    let table = match table {
        1 => Table::Literal,
        2 => Table::Input,
        4 => Table::FloatOutput,
        5 => Table::BoolOutput,
        6 => Table::IntOutput,
        7 => Table::Temporary,
        _ => return Err(Fault::Missing("preshader register table", table).at(offset)),
    };
    if component as usize >= MAX_PRESHADER_REGISTERS * 4 {
        return Err(Fault::PreshaderRegisters.at(offset));
    }
    Ok(Location { table, component: component as usize })
}
