//! Gives each result a temporary and a lane.
//!
//! The results of one vector instruction start out together. Going backwards, values that are read as one vector then
//! join in one temporary, in the lanes that their reader wants, which saves the moves that would gather them.

use rustc_hash::FxHashMap;

use super::instruction::Register;
use super::interface::is_scalar_output;
use super::schedule::Step;
use super::select::Selection;
use crate::ir::{Op, Value};

pub struct Homes {
    pub of: FxHashMap<Value, (Register, u8)>,
    /// For each temporary, the lanes that hold something.
    pub taken: Vec<u8>,
}

struct Pack {
    members: Vec<Value>,
    /// No other value may join, since its instruction writes all lanes.
    is_closed: bool,
}

struct Packer<'a> {
    selection: &'a Selection<'a>,
    packs: Vec<Pack>,
    pack_of: FxHashMap<Value, usize>,
    lanes: FxHashMap<Value, u8>,
    direct: FxHashMap<Value, (Register, u8)>,
}

pub fn run(selection: &Selection, steps: &[Step]) -> Homes {
    let (packs, pack_of, lanes, direct) = Default::default();
    let mut packer = Packer { selection, packs, pack_of, lanes, direct };
    packer.start(steps);
    packer.choose_lanes(steps);
    let mut homes = Homes { of: packer.direct, taken: vec![0; packer.packs.len()] };
    for (value, pack) in packer.pack_of {
        let lane = packer.lanes.get(&value).copied().unwrap_or(0);
        homes.of.insert(value, (Register::Temporary(pack), lane));
        homes.taken[pack] |= 1 << lane;
    }
    homes
}

/// Splits values of one step into the vectors that they were in the source.
pub fn vectors(selection: &Selection, values: impl IntoIterator<Item = Value>) -> Vec<Vec<Value>> {
    let origin = |value: &Value| selection.graph[*value].origin;
    let mut values: Vec<Value> = values.into_iter().collect();
    values.sort_by_key(origin);
    let same = |one: &Value, next: &Value| {
        (origin(one).step, origin(one).slot / 4) == (origin(next).step, origin(next).slot / 4)
    };
    values.chunk_by(same).flat_map(|run| run.chunks(4)).map(<[Value]>::to_vec).collect()
}

impl Packer<'_> {
    fn add(&mut self, members: Vec<Value>, is_closed: bool) {
        self.pack_of.extend(members.iter().map(|&member| (member, self.packs.len())));
        self.packs.push(Pack { members, is_closed });
    }

    fn start(&mut self, steps: &[Step]) {
        let selection = self.selection;
        for step in steps {
            match step {
                Step::Vector(values) if self.write_to_output(values) => {}
                Step::Vector(values) => {
                    self.add(values.clone(), matches!(selection.graph[values[0]].op, Op::SinCos | Op::Sample(..)))
                }
                Step::Branch { selects, arms, .. } => {
                    vectors(selection, selects.iter().copied()).into_iter().for_each(|vector| self.add(vector, false));
                    arms.iter().for_each(|arm| self.start(arm));
                }
                Step::Loop(id, body) => {
                    let carried = selection.live_carried(*id).map(|carried| carried.value);
                    vectors(selection, carried).into_iter().for_each(|vector| self.add(vector, false));
                    self.start(body);
                }
                Step::Break(_) | Step::Kill(_) | Step::Output(_) => {}
            }
        }
    }

    /// Lets an instruction write straight to an output that is its only reader.
    fn write_to_output(&mut self, values: &[Value]) -> bool {
        let Selection { shader, profile, graph, uses, .. } = self.selection;
        let home = |&value: &Value| {
            let is_fit = uses[value.index()] == 1 && !matches!(graph[value].op, Op::Ddx | Op::Ddy);
            let outputs =
                shader.outputs.iter().enumerate().filter(|(_, output)| is_fit && !is_scalar_output(output, profile));
            let mut lanes =
                outputs.filter_map(|(index, output)| Some((index, output.values.iter().position(|it| *it == value)?)));
            lanes.next().map(|(index, lane)| (value, (Register::Output(index), lane as u8)))
        };
        // Before 3.0, a colour is written by one `mov`.
        let homes: Option<Vec<_>> = values.iter().map(home).collect();
        homes.filter(|_| !profile.is_pixel() || profile.is_model_3()).map(|homes| self.direct.extend(homes)).is_some()
    }

    fn choose_lanes(&mut self, steps: &[Step]) {
        let selection = self.selection;
        let graph = selection.graph;
        for step in steps.iter().rev() {
            match step {
                Step::Output(index) => self.want((0..).zip(selection.shader.outputs[*index].values.iter().copied())),
                Step::Vector(values) => self.vector(values),
                Step::Branch { selects, arms, .. } => {
                    selects.iter().for_each(|&select| self.settle(select, None));
                    for (side, arm) in arms.iter().enumerate() {
                        self.want_copies(selects.iter().copied(), |select| graph[select].arguments[1 + side]);
                        self.choose_lanes(arm);
                    }
                }
                Step::Loop(id, body) => {
                    let carried: FxHashMap<_, _> = selection.live_carried(*id).map(|it| (it.value, it)).collect();
                    let values = || selection.live_carried(*id).map(|it| it.value);
                    values().for_each(|value| self.settle(value, None));
                    self.want_copies(values(), |value| carried[&value].next);
                    self.choose_lanes(body);
                    self.want_copies(values(), |value| carried[&value].initial);
                }
                Step::Break(_) | Step::Kill(_) => {}
            }
        }
    }

    fn lane(&self, value: Value) -> u8 {
        self.direct.get(&value).map_or_else(|| self.lanes[&value], |home| home.1)
    }

    fn want_copies(&mut self, targets: impl Iterator<Item = Value>, source: impl Fn(Value) -> Value) {
        for vector in vectors(self.selection, targets) {
            let wanted: Vec<_> = vector.iter().map(|&target| (self.lane(target), source(target))).collect();
            self.want(wanted);
        }
    }

    fn vector(&mut self, values: &[Value]) {
        let selection = self.selection;
        let operations: Vec<_> =
            values.iter().filter_map(|value| selection.operations[value.index()].as_ref()).collect();
        let (opcode, count) = (operations[0].opcode, operations[0].operands.len());
        // Where swizzles are few, a result is best left in the lane of an operand that cannot move.
        let fixed_lane =
            |position: usize, lane: usize| match selection.graph[operations[lane].operands[position].value].op {
                Op::Input(_, lane) | Op::Channel(lane) => Some(lane),
                Op::Uniform(component) => Some(component.slot as u8 % 4),
                _ => None,
            };
        let varies = |&position: &usize| fixed_lane(position, 0) != fixed_lane(position, values.len() - 1);
        let guide = (0..count).find(varies).filter(|_| !opcode.reads_whole_vectors());
        for (lane, &value) in values.iter().enumerate() {
            self.settle(value, guide.and_then(|position| fixed_lane(position, lane)));
        }
        if opcode.reads_whole_vectors() {
            let width = opcode.source_width(count);
            for vector in operations.iter().flat_map(|operation| operation.operands.chunks(width)) {
                self.want((0..).zip(vector.iter().map(|operand| operand.value)));
            }
        } else if !opcode.is_scalar() {
            for position in 0..count {
                let reads =
                    values.iter().zip(&operations).map(|(&value, it)| (self.lane(value), it.operands[position].value));
                self.want(reads.collect::<Vec<_>>());
            }
        }
    }

    fn taken(&self, pack: usize) -> u8 {
        self.packs[pack]
            .members
            .iter()
            .filter_map(|member| self.lanes.get(member))
            .fold(0, |mask, lane| mask | 1 << lane)
    }

    /// Gives a value a lane, if it has none.
    fn settle(&mut self, value: Value, preferred: Option<u8>) {
        let Some(&pack) = self.pack_of.get(&value).filter(|_| !self.lanes.contains_key(&value)) else { return };
        let (taken, natural) = (self.taken(pack), self.selection.graph[value].origin.slot as u8 % 4);
        let free = preferred.into_iter().chain([natural, 0, 1, 2, 3]).find(|lane| taken >> lane & 1 == 0);
        self.lanes.extend(free.map(|lane| (value, lane)));
    }

    /// Tries to bring values into these lanes of one temporary.
    fn want(&mut self, wanted: impl IntoIterator<Item = (u8, Value)>) {
        let graph = self.selection.graph;
        let holder = |value| match graph[value].op {
            Op::Final(id, index) => graph.loops[id].carried[index].value,
            _ => value,
        };
        let wanted: Vec<_> =
            wanted.into_iter().map(|(lane, value)| (lane, holder(self.selection.operand(value).value))).collect();
        if wanted.iter().all(|(_, value)| *value == wanted[0].1) {
            return;
        }
        let mut target = None;
        for (lane, value) in wanted {
            let Some(&pack) = self.pack_of.get(&value).filter(|&&pack| !self.packs[pack].is_closed) else { continue };
            let into = *target.get_or_insert(pack);
            let has_room = self.packs[into].members.len() + self.packs[pack].members.len() <= 4;
            if pack != into && has_room && self.taken(into) & self.taken(pack) == 0 {
                let members = std::mem::take(&mut self.packs[pack].members);
                self.pack_of.extend(members.iter().map(|&member| (member, into)));
                self.packs[into].members.extend(members);
            }
            if self.taken(self.pack_of[&value]) >> lane & 1 == 0 {
                self.lanes.entry(value).or_insert(lane);
            }
        }
    }
}
