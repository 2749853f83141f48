//! Writes preshaders: straight-line programs that an effect runs on the CPU.

use std::collections::BTreeSet;

use super::constant_table::{ConstantTable, comment};
use super::tokens::END;

/// The top digit of a code is its count of sources, except for the last three.
#[rustfmt::skip]
const OPERATIONS: [(&str, u32); 25] = [
    ("mov", 0x100), ("neg", 0x101), ("rcp", 0x103), ("frc", 0x104), ("exp", 0x105), ("log", 0x106), ("rsq", 0x107),
    ("sin", 0x108), ("cos", 0x109), ("asin", 0x10A), ("acos", 0x10B), ("atan", 0x10C), ("min", 0x200), ("max", 0x201),
    ("lt", 0x202), ("ge", 0x203), ("add", 0x204), ("mul", 0x205), ("atan2", 0x206), ("div", 0x208), ("cmp", 0x300),
    ("movc", 0x301), ("dot", DOT), ("noise", NOISE), ("dotswiz", DOT_SWIZZLED),
];
const DOT: u32 = 0x500;
const NOISE: u32 = 0x502;
const DOT_SWIZZLED: u32 = 0x70E;
const SCALAR_FIRST_SOURCE: u32 = 1 << 31;

const LITERALS: u32 = 1;
pub const INPUTS: u32 = 2;
pub const FLOAT_OUTPUTS: u32 = 4;
pub const BOOL_OUTPUTS: u32 = 5;
pub const INT_OUTPUTS: u32 = 6;
pub const TEMPORARIES: u32 = 7;

#[derive(Clone, Copy, PartialEq)]
pub enum Use {
    /// Fills a shader's constant registers.
    InShader,
    /// Gives a state's value or an array's index, in `oc0.x`.
    Expression,
}

/// A run of consecutive components in one table.
#[derive(Clone, Copy)]
pub struct Operand {
    /// The table and component that index this operand.
    pub index: Option<[u32; 2]>,
    pub table: u32,
    pub offset: u32,
    pub width: u32,
}

#[derive(Default)]
pub struct Program {
    literals: Vec<f64>,
    instructions: u32,
    code: Vec<u32>,
    float_outputs: BTreeSet<u32>,
}

impl Program {
    pub fn literal(&mut self, numbers: &[f64]) -> Operand {
        let offset = self.literals.len() as u32;
        self.literals.extend(numbers);
        self.literals.resize(self.literals.len().next_multiple_of(4), 0.0);
        Operand { index: None, table: LITERALS, offset, width: numbers.len() as u32 }
    }

    /// The destination is the first operand.
    pub fn instruction(&mut self, mnemonic: &str, operands: &[Operand]) -> Result<(), String> {
        let code = OPERATIONS.iter().find(|entry| entry.0 == mnemonic).map(|entry| entry.1);
        let code = code.ok_or_else(|| format!("`{mnemonic}` is not a preshader instruction"))?;
        let wanted = match code {
            DOT => 2,
            DOT_SWIZZLED => operands.len().clamp(5, 9) / 2 * 2,
            NOISE => 1,
            _ => code as usize >> 8,
        };
        if operands.len() != wanted + 1 {
            return Err(format!("`{mnemonic}` takes {} operands, not {}", wanted + 1, operands.len()));
        }
        let (destination, sources) = (&operands[0], &operands[1..]);
        let width = if matches!(code, DOT | NOISE) { sources[wanted - 1].width } else { destination.width };
        let scalar = wanted > 1 && sources[0].width == 1 && width > 1;
        if sources.iter().skip(scalar.into()).any(|source| source.width != width) {
            return Err(format!("the sources need {width} components each; only the first of several may have one"));
        }
        if destination.table == FLOAT_OUTPUTS {
            self.float_outputs.insert(destination.offset / 4);
        }
        self.instructions += 1;
        self.code.extend([code << 20 | width | if scalar { SCALAR_FIRST_SOURCE } else { 0 }, wanted as u32]);
        for operand in sources.iter().chain([destination]) {
            self.code.push(operand.index.is_some().into());
            self.code.extend(operand.index.iter().flatten().chain(&[operand.table, operand.offset]));
        }
        Ok(())
    }

    pub fn encode(&self, table: &ConstantTable, role: Use) -> Result<Vec<u32>, String> {
        let version = 0x4658_0200 + u32::from(role == Use::InShader);
        let mut words = vec![version];
        words.extend(table.encode(version, "tx_1_0")?);
        if role == Use::InShader {
            let first = self.float_outputs.first().copied().unwrap_or(0);
            let count = self.float_outputs.last().map_or(0, |last| last - first + 1);
            words.extend(comment(b"PRSI", &[first, 0, 0, count, 0, 0, 1, first, count, 0, 0])?);
        }
        let mut literals = vec![self.literals.len() as u32];
        literals
            .extend(self.literals.iter().flat_map(|number| [0, 32].map(|shift| (number.to_bits() >> shift) as u32)));
        words.extend(comment(b"CLIT", &literals)?);
        words.extend(comment(b"FXLC", &[&[self.instructions], &self.code[..], &[0xF0F0_F0F0, 0x0F0F_0F0F]].concat())?);
        words.push(END);
        Ok(words)
    }
}
