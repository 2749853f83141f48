//! Preshaders: straight-line programs over parameters, into which the compiler moves work that is the same for every
//! vertex or pixel. They also compute states and the indices of shader arrays.
//!
//! A run has one array of `f64`, in which the tables lie end to end. Operands address components, not registers.

mod decode;
mod disassemble;
mod operation;

use std::ops::Range;

use super::Scalar;
use super::bindings::Binding;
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
struct Place {
    table: Table,
    component: usize,
}

#[derive(Clone, Copy, Debug)]
struct Operand {
    place: Place,
    /// Holds a count of registers to add.
    index: Option<Place>,
    /// 1 repeats a component across the instruction's width.
    width: usize,
}

#[derive(Debug)]
struct Instruction {
    operation: Operation,
    width: usize,
    /// In `Preshader::sources`.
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

#[derive(Debug, Default)]
pub struct Preshader {
    bindings: Vec<Binding>,
    loads: Vec<Load>,
    /// Where the loads' rows of four words start.
    rows: Vec<usize>,
    literals: Vec<f64>,
    instructions: Vec<Instruction>,
    sources: Vec<Operand>,
    /// Where each table starts, then where the last ends.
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

/// The rows that a preshader read when it last ran.
#[derive(Default)]
pub(super) struct Inputs(Option<Vec<[u32; 4]>>);

#[inline(always)]
fn row(values: &[u32], start: usize) -> [u32; 4] {
    values[start..].first_chunk().copied().unwrap_or_default()
}

impl Preshader {
    pub fn bindings(&self) -> &[Binding] {
        &self.bindings
    }

    fn locate(&self, place: Place) -> usize {
        self.starts[place.table as usize] + place.component
    }

    pub(super) fn outputs(&self) -> impl Iterator<Item = Output> {
        let written =
            self.instructions.iter().flat_map(|Instruction { destination: Operand { place, width, .. }, .. }| {
                (place.component..place.component + width).map(|component| Place { component, ..*place })
            });
        written.filter_map(|place| {
            let (set, component) = match place.table {
                Table::FloatOutput => (RegisterSet::Float, place.component % 4),
                Table::IntOutput => (RegisterSet::Int, place.component % 4),
                Table::BoolOutput => (RegisterSet::Bool, 0),
                _ => return None,
            };
            Some(Output { set, register: (place.component / 4) as u32, component, index: self.locate(place) })
        })
    }

    /// Where a shader array's index is just a parameter, FNA3D reads its bits as a float. So an `int` or a `bool` always
    /// chooses the first shader, and `DualTextureEffect` has never used vertex colours under FNA. Turning them on would
    /// change how shipped games look, and draw their meshes black where they have no colours.
    pub(super) fn read_bare_parameter_as_float(&mut self) {
        if let ([Instruction { operation: Operation::Mov, .. }], [Operand { index: None, .. }]) =
            (&self.instructions[..], &self.sources[..])
        {
            self.loads.iter_mut().for_each(|load| load.scalar = Scalar::Float);
        }
    }

    /// The value of an expression, after its run.
    pub(super) fn result(&self, registers: &[f64]) -> f64 {
        registers.get(self.starts[Table::FloatOutput as usize]).copied().unwrap_or_default()
    }

    /// Returns whether it ran, leaving its results in `registers`.
    #[inline(always)]
    pub(super) fn run_if_changed(&self, values: &[u32], last: &mut Inputs, registers: &mut Vec<f64>) -> bool {
        let changed = !last.0.as_deref().is_some_and(|last| self.reads_the_same(values, last));
        if changed {
            self.run(values, last, registers);
        }
        changed
    }

    #[inline(never)]
    fn run(&self, values: &[u32], last: &mut Inputs, registers: &mut Vec<f64>) {
        let last = last.0.get_or_insert_default();
        last.clear();
        last.extend(self.rows.iter().map(|&start| row(values, start)));
        registers.clear();
        registers.extend(&self.literals);
        registers.resize(self.starts[TABLES], 0.0);
        for load in &self.loads {
            let words = &values[load.words.clone()];
            let inputs = &mut registers[self.starts[Table::Input as usize] + load.component..];
            inputs.iter_mut().zip(words).for_each(|(input, &word)| *input = load.scalar.decode(word));
        }
        self.instructions.iter().for_each(|instruction| self.execute(instruction, registers));
    }

    #[inline(always)]
    fn reads_the_same(&self, values: &[u32], last: &[[u32; 4]]) -> bool {
        std::iter::zip(&self.rows, last).fold(true, |same, (&start, last)| same & (row(values, start) == *last))
    }

    fn execute(&self, instruction: &Instruction, registers: &mut [f64]) {
        let sources = &self.sources[instruction.sources.clone()];
        let mut results = [0.0; 4];
        for (lane, result) in results[..instruction.width].iter_mut().enumerate() {
            *result = instruction.operation.apply(sources.len(), |source| self.read(&sources[source], lane, registers));
        }
        if let Some(reduce) = instruction.operation.reduction() {
            results[0] = reduce(results);
        }
        let Operand { place, width, .. } = instruction.destination;
        registers[self.locate(place)..].iter_mut().zip(&results[..width]).for_each(|(to, result)| *to = *result);
    }

    fn read(&self, operand: &Operand, lane: usize, registers: &[f64]) -> f64 {
        let lane = lane.min(operand.width - 1);
        let Some(index) = operand.index else { return registers[self.locate(operand.place) + lane] };
        let table = operand.place.table as usize;
        let distance = (registers[self.locate(index)].round() as isize).saturating_mul(4);
        let component = (operand.place.component + lane).checked_add_signed(distance);
        // Outside its table it reads zero, as a shader's relative address does.
        component.and_then(|at| registers[self.starts[table]..self.starts[table + 1]].get(at)).copied().unwrap_or(0.0)
    }
}
