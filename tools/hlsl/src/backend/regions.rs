//! Puts each instruction in the innermost branch that needs it, and outside every loop that does not change it.
//!
//! The selects that one `if` left behind become a real branch again, if there is enough work that only one side uses.
//! A derivative or an ordinary texture lookup stays outside, since all neighbouring pixels must run it.

use rustc_hash::FxHashMap;

use super::instruction::Opcode;
use super::select::{Operand, Selection};
use crate::ir::{Op, Value};
use crate::program::Hint;

/// In operations on single numbers: what makes a branch worth its cost, and what a lookup and a loop count for.
const WORTH_A_BRANCH: u32 = 40;
const LOOKUP_COST: u32 = 20;
const LOOP_COST: u32 = 100;
/// Direct3D allows 24, and loops count.
const MAX_DEPTH: u32 = 16;

pub const ROOT: usize = 0;

pub struct Region {
    pub parent: usize,
    depth: u32,
    /// If it is a loop's body, the loop's bit in `Node::loops`.
    loop_bit: u8,
    cost: u32,
}

pub struct Branch {
    pub test: Operand,
    pub selects: Vec<Value>,
    pub arms: [usize; 2],
}

pub struct Regions {
    /// A region comes after its parent.
    pub all: Vec<Region>,
    /// The region of each instruction and loop.
    pub of: FxHashMap<Value, usize>,
    pub branches: Vec<Branch>,
    /// The region inside each loop.
    pub bodies: FxHashMap<Value, usize>,
}

pub fn run(selection: &Selection) -> Regions {
    let (of, branches, bodies) = Default::default();
    let mut regions =
        Regions { all: vec![Region { parent: ROOT, depth: 0, loop_bit: 0, cost: 0 }], of, branches, bodies };
    regions.place(selection);
    regions.flatten_cheap_branches(selection);
    regions
}

impl Regions {
    fn add(&mut self, parent: usize, loop_bit: u8) -> usize {
        self.all.push(Region { parent, depth: self.all[parent].depth + 1, loop_bit, cost: 0 });
        self.all.len() - 1
    }

    fn enclosing(&self, region: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(region), |&inner| Some(self.all[inner].parent)).take_while(|&it| it != ROOT)
    }

    fn use_in(&mut self, selection: &Selection, value: Value, mut region: usize) {
        let Some(producer) = selection.producer(value) else { return };
        let other = self.of.entry(producer).or_insert(region);
        while *other != region {
            let deeper = if self.all[*other].depth > self.all[region].depth { &mut *other } else { &mut region };
            *deeper = self.all[*deeper].parent;
        }
    }

    /// Users come later in the graph, so going backwards finds each node's users already placed.
    fn place(&mut self, selection: &Selection) {
        let Selection { graph, shader, profile, .. } = selection;
        for &root in shader.outputs.iter().flat_map(|output| &output.values).chain(&shader.kills) {
            self.use_in(selection, root, ROOT);
        }
        let mut known = FxHashMap::default();
        for &value in selection.live.iter().rev() {
            let (Some(&used_in), node) = (self.of.get(&value), &graph[value]) else { continue };
            let needs_neighbours =
                if let Op::Loop(id) = node.op { graph.loops[id].needs_neighbours } else { node.op.needs_neighbours() };
            let inside = self.enclosing(used_in).take_while(|&it| self.all[it].loop_bit & node.loops == 0);
            let left = inside.filter(|&it| needs_neighbours || self.all[it].loop_bit != 0).last();
            let region = left.map_or(used_in, |outermost| self.all[outermost].parent);
            self.of.insert(value, region);

            if let Op::Loop(id) = node.op {
                let body = self.add(region, graph.loops[id].bit);
                self.bodies.insert(value, body);
                self.all[region].cost += LOOP_COST;
                for carried in selection.live_carried(id) {
                    self.use_in(selection, carried.initial, region);
                    self.use_in(selection, carried.next, body);
                }
                graph.loops[id].exit.into_iter().for_each(|exit| self.use_in(selection, exit, body));
            }
            let Some(operation) = &selection.operations[value.index()] else { continue };
            self.all[region].cost += match operation.opcode {
                Opcode::Sample(_) => LOOKUP_COST,
                // A vertex shader chooses by multiplying, and on FNA3D an infinity on the other side would make that NaN.
                opcode if opcode.is_scalar() && !profile.is_pixel() => WORTH_A_BRANCH,
                _ => 1,
            };
            let mut places = [region; 3];
            if operation.opcode == Opcode::Cmp && profile.is_model_3() && self.all[region].depth < MAX_DEPTH {
                let test = operation.operands[0];
                let branch = *known.entry((node.origin.step, node.origin.depth, test, region)).or_insert_with(|| {
                    let arms = [self.add(region, 0), self.add(region, 0)];
                    self.branches.push(Branch { test, selects: Vec::new(), arms });
                    self.branches.len() - 1
                });
                self.branches[branch].selects.insert(0, value);
                places[1..].copy_from_slice(&self.branches[branch].arms);
            }
            for (position, operand) in operation.operands.iter().enumerate() {
                self.use_in(selection, operand.value, places[position.min(2)]);
            }
        }
    }

    fn flatten_cheap_branches(&mut self, selection: &Selection) {
        for region in (1..self.all.len()).rev() {
            let Region { parent, cost, .. } = self.all[region];
            self.all[parent].cost += cost;
        }
        let mut is_flattened = vec![false; self.all.len()];
        self.branches.retain(|Branch { selects, arms, .. }| {
            let cost = self.all[arms[0]].cost.max(self.all[arms[1]].cost);
            let is_kept = match selection.graph.hints.get(&selection.graph[selects[0]].origin.step) {
                Some(Hint::Keep) => cost > 0,
                Some(Hint::Expand(_)) => false,
                Some(Hint::None) | None => cost >= WORTH_A_BRANCH,
            };
            arms.iter().for_each(|&arm| is_flattened[arm] = !is_kept);
            is_kept
        });
        let mut becomes = vec![ROOT; self.all.len()];
        for (index, region) in self.all.iter_mut().enumerate() {
            region.parent = becomes[region.parent];
            becomes[index] = if is_flattened[index] { region.parent } else { index };
        }
        self.of.values_mut().for_each(|region| *region = becomes[*region]);
    }
}
