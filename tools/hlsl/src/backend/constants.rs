//! Gives parameters, literals, samplers and loop counts their registers.
//!
//! Games set textures by slot, so samplers are numbered as Microsoft's compiler numbers them: those with a `register`
//! take it, and the others that the shader uses take the free slots in the order of their declarations.

use std::collections::BTreeMap;

use fnavk_asm::write::constant_table::{Binding, ConstantTable, RegisterSet};

use super::Descriptions;
use super::instruction::{Opcode, Register};
use super::legalize::Code;
use crate::diagnostic::Result;
use crate::intrinsic::Dimension;
use crate::ir::{Count, Element};
use crate::program::{Program, Shader, VariableId};

const LOOP_REGISTERS: usize = 16;

pub struct Layout<'a> {
    pub table: ConstantTable<'a>,
    /// The first register of each parameter.
    pub starts: BTreeMap<VariableId, u32>,
    pub literals: Vec<u32>,
    pub computed: Vec<u32>,
    pub samplers: BTreeMap<Element, Dimension>,
    /// What each loop register holds.
    pub counters: Vec<Count>,
    /// How many constant registers are spanned.
    pub constants: u32,
}

/// The ranges of one register file that are in use.
#[derive(Default)]
struct File(Vec<bool>);

impl File {
    fn is_free(&self, first: u32, count: u32) -> bool {
        !self.0.iter().skip(first as usize).take(count as usize).any(|taken| *taken)
    }

    fn take(&mut self, first: u32, count: u32) -> u32 {
        let range = first as usize..(first + count) as usize;
        self.0.resize(self.0.len().max(range.end), false);
        self.0[range].fill(true);
        first
    }

    fn take_first_free(&mut self, count: u32) -> u32 {
        // No profile has more registers, so past them it is enough to count.
        let first = (0..256).find(|&first| self.is_free(first, count));
        self.take(first.unwrap_or(self.0.len() as u32), count)
    }
}

pub fn run<'a>(program: &Program, descriptions: &'a Descriptions, code: &Code, source: &Shader) -> Result<Layout<'a>> {
    let (table, starts, literals, computed, samplers, counters) = Default::default();
    let mut layout = Layout { table, starts, literals, computed, samplers, counters, constants: 0 };
    let mut counts = BTreeMap::<VariableId, u32>::new();
    let mut reach = |variable, count: u32| {
        *counts.entry(variable).or_default() = count.max(counts.get(&variable).copied().unwrap_or(0))
    };
    for instruction in &code.instructions {
        for read in &instruction.sources {
            match (read.register, instruction.opcode) {
                (Register::Uniform(variable, _), _) if read.relative.is_some() => {
                    reach(variable, descriptions[&variable].registers())
                }
                (Register::Uniform(variable, offset), _) => reach(variable, offset + 1),
                (Register::Sampler(element), Opcode::Sample(lookup)) => {
                    reach(element.variable, element.index + 1);
                    if *layout.samplers.entry(element).or_insert(lookup.dimension) != lookup.dimension {
                        let name = &program.variables[element.variable].name;
                        return source.span.error(format!("this shader uses `{name}` for two kinds of texture"));
                    }
                }
                (Register::Counter(count), _) if !layout.counters.contains(&count) => layout.counters.push(count),
                _ => {}
            }
        }
    }

    let (mut floats, mut slots) = (File::default(), File::default());
    for (&id, &count) in &counts {
        let variable = &program.variables[id];
        let (file, set) = if variable.ty.is_sampler() { (&mut slots, 's') } else { (&mut floats, 'c') };
        match variable.reserved_register(set, source.profile) {
            Some(first) if file.is_free(first, count) => drop(layout.starts.insert(id, file.take(first, count))),
            Some(first) if set == 's' => {
                return variable.span.error(format!("this shader has another sampler in s{first}"));
            }
            _ => {}
        }
    }
    // A sampler keeps its slot from the others even where it is not used.
    for variable in program.parameters.iter().map(|parameter| &program.variables[parameter.variable]) {
        if let Some(first) = variable.reserved_register('s', source.profile).filter(|_| variable.ty.is_sampler()) {
            slots.take(first, 1);
        }
    }
    for (&id, &count) in &counts {
        let is_sampler = program.variables[id].ty.is_sampler();
        let (file, set) =
            if is_sampler { (&mut slots, RegisterSet::Sampler) } else { (&mut floats, RegisterSet::Float) };
        let first = *layout.starts.entry(id).or_insert_with(|| file.take_first_free(count));
        if is_sampler && first + count > source.profile.samplers() {
            return source.span.error(format!(
                "{} has only {} samplers",
                source.profile.name,
                source.profile.samplers()
            ));
        }
        layout.table.bindings.push(Binding { parameter: &descriptions[&id], set, first, count });
    }
    // The preshader's results are described as one range.
    let first = floats.take_first_free(code.computed.registers.len() as u32);
    layout.computed = (first..).take(code.computed.registers.len()).collect();
    layout.literals = code.literals.registers.iter().map(|_| floats.take_first_free(1)).collect();
    layout.constants = floats.0.len() as u32;

    if layout.counters.len() > LOOP_REGISTERS {
        return source.span.error(format!("a shader's loops have at most {LOOP_REGISTERS} different counts"));
    }
    for (first, count) in (0..).zip(&layout.counters) {
        if let Count::Parameter(id) = count {
            layout.table.bindings.push(Binding {
                parameter: &descriptions[id],
                set: RegisterSet::Int,
                first,
                count: 1,
            });
        }
    }
    layout.table.bindings.sort_by_key(|binding| &binding.parameter.name);
    Ok(layout)
}
