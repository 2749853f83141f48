//! Writes preshaders: the work on parameters alone, which the effect does on the CPU when they change.
//!
//! The code keeps to what FNA3D also gets right. There `exp` and `log` have base e where Direct3D's have base 2, `dot`
//! writes all its lanes, and an operand must not run from one temporary register into the next.

use std::collections::BTreeMap;

use fnavk_asm::write::constant_table::{Binding, ConstantTable, RegisterSet};
use fnavk_asm::write::preshader::{FLOAT_OUTPUTS, INPUTS, Operand, Program, TEMPORARIES, Use};
use rustc_hash::FxHashMap;

use super::Descriptions;
use crate::ir::{Graph, Op, Value};

/// What our loader allows.
const MAX_REGISTERS: u32 = 4096;

#[derive(Clone, Copy, PartialEq)]
enum Place {
    Literal(f64),
    /// A table and a component.
    At(u32, u32),
    /// A component of the inputs, and the table and component that hold a count of registers to add.
    Indexed(u32, [u32; 2]),
}

/// An instruction's operands, the destination first, each with a place for every lane.
struct Pending {
    mnemonic: &'static str,
    operands: Vec<Vec<Place>>,
}

#[derive(Default)]
struct Writer {
    pending: Vec<Pending>,
    places: FxHashMap<Value, Place>,
    /// The next free component among the temporaries.
    next: u32,
}

/// `results` gives the values, each with the component of the float outputs that it goes to.
pub fn write(
    graph: &Graph,
    descriptions: &Descriptions,
    results: &[(u32, Value)],
    role: Use,
) -> Result<Vec<u32>, String> {
    let mut nodes = graph.reach(results.iter().map(|result| result.1), |value| graph[value].arguments.clone());
    let mut counts = BTreeMap::new();
    for &value in &nodes {
        if let Op::Uniform(component) | Op::Indexed(component) = graph[value].op {
            // For an expression, FNA3D copies the whole parameter.
            let needed = if role == Use::Expression {
                descriptions[&component.variable].registers()
            } else {
                component.slot / 4 + 1
            };
            let count = counts.entry(component.variable).or_insert(0);
            *count = needed.max(*count);
        }
    }
    let (mut table, mut starts, mut first) = (ConstantTable::default(), BTreeMap::new(), 0);
    for (variable, count) in counts {
        table.bindings.push(Binding { parameter: &descriptions[&variable], set: RegisterSet::Float, first, count });
        starts.insert(variable, first * 4);
        first += count;
    }

    let mut writer = Writer::default();
    nodes.sort_by_key(|&value| {
        (graph[value].origin.step, graph[value].origin.depth, graph[value].op == Op::Negate, value)
    });
    let mut last_vector = None;
    for value in nodes {
        let node = &graph[value];
        let vector = Some((node.origin.step, node.origin.depth, node.origin.slot / 4));
        if !node.arguments.is_empty() && std::mem::replace(&mut last_vector, vector) != vector {
            writer.start_register();
        }
        let arguments: Vec<Place> = node.arguments.iter().map(|argument| writer.places[argument]).collect();
        let place = match node.op {
            Op::Constant(bits) => Place::Literal(rounded(f64::from_bits(bits))),
            Op::Uniform(component) => Place::At(INPUTS, starts[&component.variable] + component.slot),
            Op::Indexed(component) => writer.indexed(starts[&component.variable] + component.slot, arguments[0]),
            op => writer.operation(op, &arguments).ok_or("only arithmetic on parameters can be computed here")?,
        };
        writer.places.insert(value, place);
    }
    for (component, value) in results {
        writer.add("mov", Place::At(FLOAT_OUTPUTS, *component), &[writer.places[value]]);
    }
    if first.max(writer.next / 4 + 1) > MAX_REGISTERS {
        return Err(format!("the preshader needs over {MAX_REGISTERS} registers"));
    }
    let mut program = Program::default();
    for Pending { mnemonic, operands } in &writer.pending {
        let mut operands: Vec<Operand> = operands.iter().map(|places| operand(&mut program, places)).collect();
        if is_commutative(mnemonic) && operands[2].width < operands[1].width {
            operands.swap(1, 2);
        }
        program.instruction(mnemonic, &operands)?;
    }
    program.encode(&table, role)
}

/// Rounds as a shader would, so that a parameter set to 0.1 equals 0.1. Whole numbers stay exact, since a state's mask
/// uses all 32 bits.
fn rounded(number: f64) -> f64 {
    if number.fract() == 0.0 && number.abs() <= f64::from(u32::MAX) { number } else { f64::from(number as f32) }
}

fn operand(program: &mut Program, places: &[Place]) -> Operand {
    match places[0] {
        Place::At(table, offset) => {
            let width = if places.iter().all(|place| *place == places[0]) { 1 } else { places.len() as u32 };
            Operand { index: None, table, offset, width }
        }
        Place::Indexed(offset, index) => Operand { index: Some(index), table: INPUTS, offset, width: 1 },
        Place::Literal(_) => {
            let numbers = places.iter().map(|place| if let Place::Literal(number) = place { *number } else { 0.0 });
            program.literal(&numbers.collect::<Vec<_>>())
        }
    }
}

/// Whether the places can be one operand.
fn is_run(places: &[Place]) -> bool {
    places.len() <= 4
        && places.windows(2).all(|pair| match (pair[0], pair[1]) {
            (Place::Literal(_), Place::Literal(_)) => true,
            (Place::At(table, at), Place::At(next_table, next)) => {
                table == next_table && next == at + 1 && next % 4 != 0
            }
            _ => false,
        })
}

impl Writer {
    fn start_register(&mut self) {
        self.next = self.next.next_multiple_of(4);
    }

    fn compute(&mut self, mnemonic: &'static str, sources: &[Place]) -> Place {
        let destination = Place::At(TEMPORARIES, self.next);
        self.next += 1;
        self.add(mnemonic, destination, sources);
        destination
    }

    /// Adds a lane to the last instruction if it can, and else starts another.
    fn add(&mut self, mnemonic: &'static str, destination: Place, sources: &[Place]) {
        let lane = [&[destination], sources].concat();
        if let Some(last) = self.pending.last_mut().filter(|last| last.mnemonic == mnemonic)
            && !sources.iter().any(|source| last.operands[0].contains(source))
        {
            let wider: Vec<Vec<Place>> =
                last.operands.iter().zip(&lane).map(|(old, new)| [&old[..], &[*new]].concat()).collect();
            // The first of two sources may be one number for all lanes.
            let is_repeated =
                |places: &[Place]| matches!(places[0], Place::At(..)) && places.iter().all(|place| *place == places[0]);
            let spread = (1..wider.len()).find(|&at| sources.len() == 2 && is_repeated(&wider[at]));
            let spread = spread.filter(|&at| at == 1 || is_commutative(mnemonic));
            if wider.iter().enumerate().all(|(at, places)| Some(at) == spread || is_run(places)) {
                last.operands = wider;
                return;
            }
        }
        self.pending.push(Pending { mnemonic, operands: lane.into_iter().map(|place| vec![place]).collect() });
    }

    fn indexed(&mut self, first: u32, address: Place) -> Place {
        match address {
            Place::At(table, component) => self.compute("mov", &[Place::Indexed(first, [table, component])]),
            other => {
                let held = self.compute("mov", &[other]);
                self.indexed(first, held)
            }
        }
    }

    fn operation(&mut self, op: Op, arguments: &[Place]) -> Option<Place> {
        let mnemonic = match op {
            Op::Negate => "neg",
            Op::Add => "add",
            Op::Mul => "mul",
            Op::Min => "min",
            Op::Max => "max",
            Op::Rcp => "rcp",
            Op::Rsq => "rsq",
            Op::Frac => "frc",
            Op::Select => "cmp",
            Op::Channel(0) => "cos",
            Op::Channel(_) => "sin",
            Op::SinCos => return Some(arguments[0]),
            Op::Abs => return Some(self.abs(arguments[0])),
            Op::Dot => return Some(self.dot(arguments)),
            // Going through `log(2)` makes these two right in either base.
            Op::Exp2 => {
                let base = self.compute("log", &[Place::Literal(2.0)]);
                let exponent = self.compute("mul", &[arguments[0], base]);
                return Some(self.compute("exp", &[exponent]));
            }
            Op::Log2 => {
                // Unlike a shader's, a preshader's `log` of zero is zero, so it is given the least positive number
                // instead.
                let size = self.abs(arguments[0]);
                let positive = self.compute("max", &[size, Place::Literal(f64::MIN_POSITIVE)]);
                let [logarithm, base] = [positive, Place::Literal(2.0)].map(|it| self.compute("log", &[it]));
                return Some(self.compute("div", &[logarithm, base]));
            }
            _ => return None,
        };
        Some(self.compute(mnemonic, arguments))
    }

    fn abs(&mut self, x: Place) -> Place {
        let negated = self.compute("neg", &[x]);
        self.compute("max", &[x, negated])
    }

    fn dot(&mut self, arguments: &[Place]) -> Place {
        let mut operands = Vec::new();
        for vector in arguments.chunks(arguments.len() / 2) {
            self.start_register();
            operands.push(if is_run(vector) {
                vector.to_vec()
            } else {
                vector.iter().map(|&it| self.compute("mov", &[it])).collect()
            });
        }
        self.start_register();
        let destination = Place::At(TEMPORARIES, self.next);
        self.next += 4;
        operands.insert(0, vec![destination]);
        self.pending.push(Pending { mnemonic: "dot", operands });
        destination
    }
}

fn is_commutative(mnemonic: &str) -> bool {
    matches!(mnemonic, "add" | "mul" | "min" | "max")
}
