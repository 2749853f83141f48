//! Prints a preshader, one instruction a line, as `tools/asm/README.md` writes them.

use std::fmt::{self, Display, Formatter, Write};

use super::{Operand, Preshader, Table};

impl Display for Preshader {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        for instruction in &self.instructions {
            write!(out, "{} ", format!("{:?}", instruction.operation).to_lowercase())?;
            self.write_operand(&instruction.destination, out)?;
            for source in &self.sources[instruction.sources.clone()] {
                out.write_str(", ")?;
                self.write_operand(source, out)?;
            }
            writeln!(out)?;
        }
        Ok(())
    }
}

impl Preshader {
    fn write_operand(&self, &Operand { location, index, width }: &Operand, out: &mut Formatter) -> fmt::Result {
        let components = location.component..location.component + width;
        let letters = match location.table {
            Table::Literal if index.is_none() => {
                let numbers: Vec<_> = self.literals[components].iter().map(|number| format!("{number:?}")).collect();
                return write!(out, "({})", numbers.join(", "));
            }
            Table::Literal => "literals",
            Table::Input => "c",
            Table::Temporary => "r",
            Table::FloatOutput => "oc",
            Table::IntOutput => "oi",
            Table::BoolOutput => "ob",
        };
        write!(out, "{letters}{}", location.component / 4)?;
        if let Some(location) = index {
            out.write_char('[')?;
            self.write_operand(&Operand { location, index: None, width: 1 }, out)?;
            out.write_char(']')?;
        }
        if components == (location.component / 4 * 4..location.component / 4 * 4 + 4) {
            return Ok(());
        }
        out.write_char('.')?;
        components.into_iter().try_for_each(|component| out.write_char(['x', 'y', 'z', 'w'][component % 4]))
    }
}
