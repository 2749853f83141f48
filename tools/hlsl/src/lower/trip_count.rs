//! Finds how many times a loop runs.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::ir::{Carried, Count, Graph, Op, Range, Value};
use crate::limits::UNROLLED_ITERATIONS;
use crate::program::Program;
use crate::types::Type;

/// The largest count that `rep` takes.
pub const MAX_COUNT: u32 = 255;
/// Stands for any count that is too large to unroll.
const TOO_MANY: u32 = UNROLLED_ITERATIONS as u32 + 1;

#[derive(Clone, Copy)]
pub struct Trips {
    pub most: u32,
    /// The test alone ends the loop after just so many.
    pub is_exact: bool,
}

/// Runs the loop's test on ranges until it must fail. Also returns how many steps that took.
pub fn find(
    graph: &Graph,
    carried: &[Carried],
    continuing: &[Value],
    test: Value,
    leaves: Value,
) -> (Option<Trips>, usize) {
    let counters: FxHashMap<Value, usize> = carried.iter().enumerate().map(|(index, it)| (it.value, index)).collect();
    // A loop with no test of its own ends by a jump.
    let leaves = if test == Value::ONE { leaves } else { Value::ZERO };
    let nodes = graph.reach([test, leaves], |value| match counters.get(&value) {
        Some(&index) => [continuing[index]][..].into(),
        None if graph[value].loops == 0 => SmallVec::new(),
        None => graph[value].arguments.clone(),
    });
    let at = |value: Value| nodes.binary_search(&value).unwrap_or_default();
    let start = |value: &Value| graph[counters.get(value).map_or(*value, |&index| carried[index].initial)].range;
    let mut ranges: Vec<Range> = nodes.iter().map(start).collect();
    let (mut is_exact, mut steps) = (true, 0);
    for trips in 0..TOO_MANY {
        steps += nodes.len();
        for (position, node) in nodes.iter().map(|&value| &graph[value]).enumerate() {
            if node.loops != 0 && !node.arguments.is_empty() {
                let arguments: SmallVec<[Range; 8]> = node.arguments.iter().map(|&it| ranges[at(it)]).collect();
                ranges[position] = Range::of(node.op, &arguments);
            }
        }
        if ranges[at(test)].high == 0.0 {
            return (Some(Trips { most: trips, is_exact }), steps);
        }
        is_exact &= ranges[at(test)].low == 1.0;
        if ranges[at(leaves)].low == 1.0 {
            return (Some(Trips { most: trips + 1, is_exact }), steps);
        }
        let next = |(value, range): (&Value, &Range)| {
            counters.get(value).map_or(*range, |&index| ranges[at(continuing[index])])
        };
        let next: Vec<Range> = nodes.iter().zip(&ranges).map(next).collect();
        if next == ranges {
            return (None, steps);
        }
        ranges = next;
    }
    ((is_exact && test != Value::ONE).then_some(Trips { most: TOO_MANY, is_exact }), steps)
}

/// Recognises `for (int i = 0; i < Count; i++)`, whose count the host can put in a loop register.
pub fn parameter(
    graph: &mut Graph,
    program: &Program,
    carried: &[Carried],
    continuing: &[Value],
    test: Value,
) -> Option<Count> {
    let [difference, Value::ZERO, Value::ONE] = graph.matching(Op::Select, test)? else { return None };
    let [counter, negated] = graph.matching(Op::Add, difference)?;
    let [limit] = graph.matching(Op::Negate, negated)?;
    let Op::Uniform(component) = graph[limit].op else { return None };
    let index = carried.iter().position(|carried| carried.value == counter)?;
    let counts_up = carried[index].initial == Value::ZERO && continuing[index] == graph.add(counter, Value::ONE);
    (counts_up && program.variables[component.variable].ty == Type::INT).then_some(Count::Parameter(component.variable))
}
