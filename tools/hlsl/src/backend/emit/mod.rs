//! Turns the scheduled steps into instructions. This file has control flow and outputs.

mod arithmetic;
mod operands;

use rustc_hash::FxHashMap;

use super::instruction::*;
use super::interface::is_scalar_output;
use super::legalize::{Code, Lane, Place, Read, is_one_register};
use super::pack::{self, Homes};
use super::pool::Pool;
use super::schedule::Step;
use super::select::{Operand, Operation, Selection};
use crate::ir::{Op, Value};

struct Emitter<'a> {
    selection: &'a Selection<'a>,
    homes: FxHashMap<Value, (Register, u8)>,
    code: Code,
    /// The addresses that the address register holds, with their lanes, the latest last.
    addresses: Vec<(Value, u8)>,
}

pub fn run(selection: &Selection, Homes { of, mut taken }: Homes, steps: &[Step], repeats_literals: bool) -> Code {
    let mut homes = of;
    for &value in &selection.live {
        let node = &selection.graph[value];
        let home = match node.op {
            Op::Channel(lane) => homes.get(&node.arguments[0]).map(|home| (home.0, lane)),
            Op::Final(id, index) => homes.get(&selection.graph.loops[id].carried[index].value).copied(),
            _ => continue,
        };
        if let Some((Register::Temporary(index), lane)) = home {
            taken[index] |= 1 << lane;
        }
        homes.extend(home.map(|home| (value, home)));
    }
    let (instructions, profile) = (Vec::new(), selection.profile);
    let code = Code { instructions, literals: Pool::new(), computed: Pool::new(), taken, profile, repeats_literals };
    let mut emitter = Emitter { selection, homes, code, addresses: Vec::new() };
    emitter.steps(steps);
    emitter.code
}

fn in_order(reads: &[Read]) -> Lanes<Read> {
    std::array::from_fn(|lane| reads.get(lane).copied())
}

impl Emitter<'_> {
    fn steps(&mut self, steps: &[Step]) {
        let selection = self.selection;
        for step in steps {
            match step {
                Step::Vector(values) => self.vector(values),
                Step::Branch { test, selects, arms } => {
                    let test = self.read(*test);
                    self.compare(Opcode::IfNotNegative, test);
                    for (side, end) in [Opcode::Else, Opcode::EndIf].into_iter().enumerate() {
                        self.steps(&arms[side]);
                        self.assign(selects.iter().copied(), |select| selection.graph[select].arguments[1 + side]);
                        self.control(end, &[]);
                    }
                }
                Step::Loop(id, body) => self.repeat(*id, body),
                Step::Break(exit) => {
                    let test = self.read(selection.operand(*exit));
                    self.compare(Opcode::BreakIfNegative, test);
                }
                Step::Kill(test) => {
                    let (test, register) = (self.read(selection.operand(*test)), self.code.scratch(15));
                    self.code.copy(register, &[Some(test); 4]);
                    self.code.append(Opcode::Kill, None, &[Source::plain(register, 15)]);
                }
                Step::Output(index) => self.output(*index),
            }
        }
    }

    fn compare(&mut self, opcode: Opcode, test: Read) {
        self.code.push(opcode, None, &[in_order(&[test]), in_order(&[Read::literal(0.0)])]);
    }

    /// Where paths join, the address register may hold anything.
    fn control(&mut self, opcode: Opcode, sources: &[Source]) {
        self.addresses.clear();
        self.code.append(opcode, None, sources);
    }

    fn assign(&mut self, targets: impl Iterator<Item = Value>, source: impl Fn(Value) -> Value) {
        for vector in pack::vectors(self.selection, targets) {
            let reads = self.read_values(vector.iter().map(|&target| source(target)));
            self.write(Opcode::Mov, false, &vector, &reads);
        }
    }

    fn repeat(&mut self, id: usize, body: &[Step]) {
        let selection = self.selection;
        let carried: FxHashMap<_, _> = selection.live_carried(id).map(|it| (it.value, it)).collect();
        let values = || selection.live_carried(id).map(|it| it.value);
        self.assign(values(), |value| carried[&value].initial);
        self.control(Opcode::Rep, &[Source::plain(Register::Counter(selection.graph.loops[id].count), 15)]);
        self.steps(body);
        // The variables change all at once, so one that is read from another's register is set aside first.
        let reads_carried = |next: Value| {
            let value = selection.operand(next).value;
            carried.contains_key(&value) || matches!(selection.graph[value].op, Op::Indexed(_))
        };
        let (moved, computed): (Vec<Value>, Vec<Value>) =
            values().partition(|value| reads_carried(carried[value].next));
        let mut saved = Vec::new();
        for value in moved {
            let read = self.read(selection.operand(carried[&value].next));
            saved.push((value, self.detach(read)));
        }
        self.assign(computed.into_iter(), |value| carried[&value].next);
        saved.into_iter().for_each(|(value, read)| self.write(Opcode::Mov, false, &[value], &[read]));
        self.control(Opcode::EndRep, &[]);
    }

    fn output(&mut self, index: usize) {
        let (profile, output, register) =
            (self.selection.profile, &self.selection.shader.outputs[index], Register::Output(index));
        let reads = self.read_values(output.values.iter().copied());
        let mut lanes = in_order(&reads);
        if is_scalar_output(output, profile) {
            lanes = [lanes[0]; 4];
        } else if profile.is_pixel() || output.semantic.usage == "POSITION" && output.semantic.index == 0 {
            // These must be written whole.
            (reads.len()..4).for_each(|lane| lanes[lane] = Some(Read::literal(f32::from(lane == 3))));
        }
        if profile.is_pixel() && !profile.is_model_3() && !self.code.is_one_source(&lanes) {
            lanes = self.code.gather(&lanes);
        }
        self.code.copy(
            register,
            &IDENTITY.map(|lane| lanes[usize::from(lane)].filter(|read| *read != Read::at(register, lane))),
        );
    }
}
