//! Gathers operations into vector instructions again, and orders them to keep few values alive.
//!
//! An instruction waits until a result needs it, unless it frees as much as it makes: then it runs as soon as it can.

use rustc_hash::FxHashMap;

use super::regions::{ROOT, Regions};
use super::select::{Operand, Selection};
use crate::ir::{Op, Origin, Value};

pub enum Step {
    /// Up to four operations with one opcode, none of which reads another.
    Vector(Vec<Value>),
    /// Each arm ends by giving the selects their values.
    Branch {
        test: Operand,
        selects: Vec<Value>,
        arms: [Vec<Step>; 2],
    },
    /// The body ends by giving the loop's variables their next values.
    Loop(usize, Vec<Step>),
    Break(Value),
    Kill(Value),
    Output(usize),
}

/// A step, with its place among the others of its region.
#[derive(Default)]
struct Unit {
    /// `None` for the end of an arm or of a loop's body.
    step: Option<Step>,
    region: usize,
    inner_regions: Vec<usize>,
    origin: Origin,
    /// How many lanes its results take.
    width: usize,
    reads: Vec<Value>,
    needs: Vec<usize>,
    users: Vec<usize>,
    /// The longest chain of units that leads to it.
    height: usize,
    needs_left: usize,
    users_left: usize,
    is_done: bool,
}

struct Scheduler {
    units: Vec<Unit>,
    /// For each region, its units that have an effect, in order.
    roots: Vec<Vec<usize>>,
    producers: FxHashMap<Value, usize>,
}

pub fn run(selection: &Selection, regions: &Regions, keeps_source_order: bool) -> Vec<Step> {
    let mut scheduler =
        Scheduler { units: Vec::new(), roots: vec![Vec::new(); regions.all.len()], producers: FxHashMap::default() };
    scheduler.add_control_flow(selection, regions);
    scheduler.add_vectors(selection, regions);
    let sorted = scheduler.link(selection, regions);
    if keeps_source_order {
        for &unit in sorted.iter().rev().filter(|&&unit| scheduler.units[unit].width > 0) {
            scheduler.roots[scheduler.units[unit].region].push(unit);
        }
    }
    scheduler.order(ROOT)
}

impl Scheduler {
    fn add(&mut self, unit: Unit, results: &[Value]) {
        self.producers.extend(results.iter().map(|&result| (result, self.units.len())));
        self.units.push(unit);
    }

    /// Roots are kept last first.
    fn add_root(&mut self, step: Option<Step>, region: usize, reads: Vec<Value>) {
        self.roots[region].insert(0, self.units.len());
        let origin = Origin { step: u32::MAX, ..Origin::default() };
        self.add(Unit { step, region, origin, reads, ..Unit::default() }, &[]);
    }

    fn add_control_flow(&mut self, selection: &Selection, regions: &Regions) {
        let Selection { graph, shader, .. } = selection;
        shader.kills.iter().for_each(|&kill| self.add_root(Some(Step::Kill(kill)), ROOT, vec![kill]));
        for (index, output) in shader.outputs.iter().enumerate() {
            self.add_root(Some(Step::Output(index)), ROOT, output.values.clone());
        }
        for branch in &regions.branches {
            let (test, selects, first) = (branch.test, &branch.selects, branch.selects[0]);
            let step = Some(Step::Branch { test, selects: selects.clone(), arms: Default::default() });
            let (region, inner_regions, origin) = (regions.of[&first], branch.arms.to_vec(), graph[first].origin);
            self.add(
                Unit {
                    step,
                    region,
                    inner_regions,
                    origin,
                    width: selects.len(),
                    reads: vec![test.value],
                    ..Unit::default()
                },
                selects,
            );
            for (side, arm) in branch.arms.into_iter().enumerate() {
                self.add_root(None, arm, selects.iter().map(|&select| graph[select].arguments[1 + side]).collect());
            }
        }
        for &value in &selection.live {
            let (Op::Loop(id), Some(&body)) = (graph[value].op, regions.bodies.get(&value)) else { continue };
            let (reads, nexts): (Vec<_>, _) = selection.live_carried(id).map(|it| (it.initial, it.next)).unzip();
            let (step, region, origin) = (Some(Step::Loop(id, Vec::new())), regions.of[&value], graph[value].origin);
            self.add(
                Unit { step, region, inner_regions: vec![body], origin, width: reads.len(), reads, ..Unit::default() },
                &[value],
            );
            if let Some(exit) = graph.loops[id].exit {
                self.add_root(Some(Step::Break(exit)), body, vec![exit]);
            }
            self.add_root(None, body, nexts);
        }
    }

    fn add_vectors(&mut self, selection: &Selection, regions: &Regions) {
        let graph = selection.graph;
        let mut candidates: FxHashMap<_, Vec<usize>> = FxHashMap::default();
        for &value in &selection.live {
            let Some(operation) =
                selection.operations[value.index()].as_ref().filter(|_| !self.producers.contains_key(&value))
            else {
                continue;
            };
            let (origin, region, has_channels) =
                (graph[value].origin, regions.of[&value], operation.opcode.has_channels());
            let similar = candidates
                .entry((origin.step, origin.depth, origin.slot / 4, region, operation.opcode, operation.saturate))
                .or_default();
            let has_room = |&unit: &usize| match &self.units[unit].step {
                Some(Step::Vector(lanes)) => {
                    !has_channels && lanes.iter().all(|&lane| graph[lane].origin.slot != origin.slot)
                }
                _ => false,
            };
            let index = similar.iter().copied().find(has_room).unwrap_or_else(|| {
                similar.push(self.units.len());
                self.units.push(Unit { step: Some(Step::Vector(Vec::new())), region, origin, ..Unit::default() });
                self.units.len() - 1
            });
            let unit = &mut self.units[index];
            if let Some(Step::Vector(lanes)) = &mut unit.step {
                lanes.push(value);
            }
            unit.width += usize::from(!has_channels);
            unit.reads.extend(operation.operands.iter().map(|operand| operand.value));
            self.producers.insert(value, index);
        }
        for &value in selection.live.iter().filter(|&&value| matches!(graph[value].op, Op::Channel(_))) {
            selection.producer(value).into_iter().for_each(|whole| self.units[self.producers[&whole]].width += 1);
        }
    }

    /// Finds who needs whom. A read from within a branch or loop counts for that whole unit. Returns the source's
    /// order.
    fn link(&mut self, selection: &Selection, regions: &Regions) -> Vec<usize> {
        let mut owners = vec![0; regions.all.len()];
        for (index, unit) in self.units.iter().enumerate() {
            unit.inner_regions.iter().for_each(|&region| owners[region] = index);
        }
        for reader in 0..self.units.len() {
            for read in std::mem::take(&mut self.units[reader].reads) {
                let Some(producer) = selection.producer(read).map(|producer| self.producers[&producer]) else {
                    continue;
                };
                let mut user = reader;
                while self.units[user].region != self.units[producer].region {
                    assert_ne!(self.units[user].region, ROOT, "a value is read outside the region that makes it");
                    user = owners[self.units[user].region];
                }
                self.units[user].needs.push(producer);
            }
        }
        let mut sorted: Vec<usize> = (0..self.units.len()).collect();
        sorted.sort_by_key(|&unit| self.units[unit].origin);
        for &index in &sorted {
            let mut needs = std::mem::take(&mut self.units[index].needs);
            // The last is taken first: the longest chain, while nothing else is waiting in a register.
            needs.sort_by_key(|&need| (self.units[need].height, std::cmp::Reverse((self.units[need].origin, need))));
            needs.dedup();
            for &need in &needs {
                self.units[need].users.push(index);
                self.units[need].users_left += 1;
            }
            let height = needs.last().map_or(0, |&need| self.units[need].height) + 1;
            let unit = &mut self.units[index];
            (unit.height, unit.needs_left, unit.needs) = (height, needs.len(), needs);
        }
        sorted
    }

    fn order(&mut self, region: usize) -> Vec<Step> {
        let mut steps = Vec::new();
        let mut pending = std::mem::take(&mut self.roots[region]);
        while let Some(&index) = pending.last() {
            let unit = &self.units[index];
            if unit.is_done {
                pending.pop();
            } else if unit.needs_left > 0 {
                pending.extend(unit.needs.iter().filter(|&&need| !self.units[need].is_done));
            } else {
                pending.extend(self.finish(index));
                steps.extend(self.fill(index));
            }
        }
        steps
    }

    /// Marks a unit as done, and returns those that should follow at once.
    fn finish(&mut self, index: usize) -> Vec<usize> {
        self.units[index].is_done = true;
        let mut candidates = self.units[index].users.clone();
        candidates.iter().for_each(|&user| self.units[user].needs_left -= 1);
        for need in self.units[index].needs.clone() {
            self.units[need].users_left -= 1;
            if self.units[need].users_left == 1 {
                candidates.extend(&self.units[need].users);
            }
        }
        candidates.retain(|&candidate| {
            let unit = &self.units[candidate];
            let freed =
                || unit.needs.iter().map(|&need| &self.units[need]).filter(|it| it.users_left == 1).map(|it| it.width);
            !unit.is_done && unit.needs_left == 0 && freed().sum::<usize>() >= unit.width
        });
        candidates.reverse();
        candidates
    }

    /// Takes a unit's step, with the steps inside it.
    fn fill(&mut self, index: usize) -> Option<Step> {
        let (mut step, inner) = (self.units[index].step.take()?, self.units[index].inner_regions.clone());
        match &mut step {
            Step::Branch { arms, .. } => *arms = [self.order(inner[0]), self.order(inner[1])],
            Step::Loop(_, body) => *body = self.order(inner[0]),
            Step::Vector(_) | Step::Break(_) | Step::Kill(_) | Step::Output(_) => {}
        }
        Some(step)
    }
}
