//! Preshaders: straight-line programs over parameters, into which the compiler moves work that is the same for every
//! vertex or pixel. They also compute states and the indices of shader arrays.
//!
//! A run has one array of `f64`, in which the tables lie end to end. Operands address components, not registers.

mod decode;
mod disassemble;
mod operation;

use std::ops::Range;

use super::bindings::Binding;
use super::types::Scalar;
use crate::shader::RegisterSet;
use operation::Operation;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Table {
    Literal,
    Input,
    Temporary,
    FloatOutput,
    IntOutput,
    BoolOutput,
}

const TABLES: usize = Table::BoolOutput as usize + 1;

#[derive(Clone, Copy, Debug)]
struct Location {
    table: Table,
    component: usize,
}

#[derive(Clone, Copy, Debug)]
struct Operand {
    location: Location,
    /// This location holds a count of registers to add.
    index: Option<Location>,
    /// A width of 1 repeats a component across the instruction's width.
    width: usize,
}

#[derive(Debug)]
struct Instruction {
    operation: Operation,
    width: usize,
    /// These are indices in `Preshader::sources`.
    sources: Range<usize>,
    destination: Operand,
}

/// Words of the array of values, which go to the input table from `component` on.
#[derive(Debug)]
struct Load {
    words: Range<usize>,
    scalar: Scalar,
    component: usize,
}

/// One component of a `row_major` matrix, which goes to the input table by itself.
#[derive(Debug)]
struct Gather {
    /// The start of its row of four words in the array of values.
    row: usize,
    lane: usize,
    scalar: Scalar,
    component: usize,
}

#[derive(Debug, Default)]
pub struct Preshader {
    bindings: Vec<Binding>,
    loads: Vec<Load>,
    gathers: Vec<Gather>,
    literals: Vec<f64>,
    instructions: Vec<Instruction>,
    sources: Vec<Operand>,
    /// These say where each table starts, and then where the last one ends.
    starts: [usize; TABLES + 1],
}

/// A component of a shader's register that a preshader writes.
pub(super) struct Output {
    pub set: RegisterSet,
    pub register: u32,
    pub component: usize,
    /// Where a run leaves it.
    pub index: usize,
}

/// The rows of four words that a preshader read when it last ran, and where they start. Of an indexed array, such as
/// the stock effects' table of shaders, that is one row in dozens.
#[derive(Default)]
pub(super) struct InputSnapshot(Option<Vec<(usize, [u32; 4])>>);

/// The registers of a run, which leaves its results in them.
#[derive(Default)]
pub(super) struct Registers {
    pub components: Vec<f64>,
    was_read: Vec<bool>,
}

impl Registers {
    fn read(&mut self, component: usize) -> f64 {
        self.was_read[component] = true;
        self.components[component]
    }
}

#[inline(always)]
fn row(values: &[u32], start: usize) -> [u32; 4] {
    values[start..].first_chunk().copied().unwrap_or_default()
}

impl Preshader {
    pub fn bindings(&self) -> &[Binding] {
        &self.bindings
    }

    /// About how many steps a run takes.
    pub(super) fn cost(&self) -> usize {
        self.instructions.len() + self.starts[TABLES]
    }

    fn locate(&self, location: Location) -> usize {
        self.starts[location.table as usize] + location.component
    }

    pub(super) fn outputs(&self) -> impl Iterator<Item = Output> {
        let written = self.instructions.iter().flat_map(
            |Instruction { destination: Operand { location, width, .. }, .. }| {
                (location.component..location.component + width).map(|component| Location { component, ..*location })
            },
        );
        written.filter_map(|location| {
            let (set, component) = match location.table {
                Table::FloatOutput => (RegisterSet::Float, location.component % 4),
                Table::IntOutput => (RegisterSet::Int, location.component % 4),
                Table::BoolOutput => (RegisterSet::Bool, 0),
                Table::Literal | Table::Input | Table::Temporary => return None,
            };
            Some(Output { set, register: (location.component / 4) as u32, component, index: self.locate(location) })
        })
    }

    /// The components of an expression's value, after its run.
    pub(super) fn results<'a>(&self, registers: &'a Registers) -> &'a [f64] {
        let table = Table::FloatOutput as usize;
        &registers.components[self.starts[table]..self.starts[table + 1]]
    }

    /// Runs the preshader unless all that it last read is unchanged. Returns whether it ran.
    #[inline(always)]
    pub(super) fn run_if_changed(&self, values: &[u32], last: &mut InputSnapshot, registers: &mut Registers) -> bool {
        let is_same = |&(start, words): &(usize, [u32; 4])| row(values, start) == words;
        let changed = !last.0.as_deref().is_some_and(|rows| rows.iter().all(is_same));
        if changed {
            self.run(values, last, registers);
        }
        changed
    }

    #[inline(never)]
    fn run(&self, values: &[u32], last: &mut InputSnapshot, registers: &mut Registers) {
        let (Registers { components, was_read }, inputs) = (&mut *registers, self.starts[Table::Input as usize]);
        components.clear();
        components.extend(&self.literals);
        components.resize(self.starts[TABLES], 0.0);
        was_read.clear();
        was_read.resize(components.len(), false);
        for load in &self.loads {
            let loaded = components[inputs + load.component..].iter_mut().zip(&values[load.words.clone()]);
            loaded.for_each(|(input, &word)| *input = load.scalar.decode(word));
        }
        for gather in &self.gathers {
            components[inputs + gather.component] = gather.scalar.decode(values[gather.row + gather.lane]);
        }
        self.instructions.iter().for_each(|instruction| self.execute(instruction, registers));

        // There is room for every row, so that a run which reads more than the last one allocates nothing.
        let rows = self.loads.iter().map(|load| load.words.len() / 4);
        let last = last.0.get_or_insert_with(|| Vec::with_capacity(rows.sum::<usize>() + self.gathers.len()));
        last.clear();
        for load in &self.loads {
            let rows = load.words.clone().step_by(4).zip(registers.was_read[inputs + load.component..].chunks(4));
            last.extend(rows.filter(|(_, read)| read.contains(&true)).map(|(start, _)| (start, row(values, start))));
        }
        let gathered = self.gathers.iter().filter(|gather| registers.was_read[inputs + gather.component]);
        last.extend(gathered.map(|gather| (gather.row, row(values, gather.row))));
    }

    fn execute(&self, instruction: &Instruction, registers: &mut Registers) {
        let sources = &self.sources[instruction.sources.clone()];
        let mut results = [0.0; 4];
        for (lane, result) in results[..instruction.width].iter_mut().enumerate() {
            *result = instruction.operation.apply(sources.len(), |source| self.read(&sources[source], lane, registers));
        }
        if let Some(reduce) = instruction.operation.reduction() {
            results[0] = reduce(results);
        }
        let Operand { location, width, .. } = instruction.destination;
        registers.components[self.locate(location)..][..width].copy_from_slice(&results[..width]);
    }

    fn read(&self, operand: &Operand, lane: usize, registers: &mut Registers) -> f64 {
        let direct = self.locate(operand.location) + lane.min(operand.width - 1);
        let Some(index) = operand.index else { return registers.read(direct) };
        let table = operand.location.table as usize;
        let distance = (registers.read(self.locate(index)).round() as isize).saturating_mul(4);
        let is_in_table = |component: &usize| (self.starts[table]..self.starts[table + 1]).contains(component);
        // Outside its table it reads zero, as a shader's relative address does.
        direct.checked_add_signed(distance).filter(is_in_table).map_or(0.0, |component| registers.read(component))
    }
}
