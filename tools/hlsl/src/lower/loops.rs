//! Loops.
//!
//! Where the profile has loops, one is built first, and then unrolled instead if it is short, or if it has what a loop
//! does badly: an array to search on each iteration, or a derivative after some pixels have left.

use std::collections::BTreeSet;

use super::trip_count::{self, MAX_COUNT};
use super::*;
use crate::ir::{self, Count};
use crate::limits::UNROLLED_ITERATIONS;

/// Up to how many operations a loop is unrolled, in a profile with many instruction slots and in one with few.
const SHORT: usize = 2000;
const SHORT_IN_FEW_SLOTS: usize = 400;

/// A component of a variable.
type Slot = (VariableId, usize);

/// One iteration, in terms of what the variables that it changes hold at its start.
struct Iteration {
    id: usize,
    slots: Vec<Slot>,
    carried: Vec<ir::Carried>,
    /// What they hold next if no jump leaves the loop.
    continuing: Vec<Value>,
    test: Value,
    /// Whether this iteration leaves the loop, returns, and discards.
    jumps: [Value; 3],
    size: usize,
}

impl Lowerer<'_> {
    pub(super) fn repeat(&mut self, repeated: &Loop) -> Result<()> {
        let profile = self.profile().filter(|profile| self.loop_depth < profile.loop_depth());
        let Some(profile) = profile else { return self.unroll(repeated, UNROLLED_ITERATIONS) };
        if let Hint::Expand(_) = repeated.hint {
            return self
                .attempt(|lowerer| lowerer.unroll(repeated, UNROLLED_ITERATIONS))
                .or_else(|_| self.keep(repeated, profile));
        }
        self.attempt(|lowerer| lowerer.keep(repeated, profile))
            .or_else(|error| self.unroll(repeated, UNROLLED_ITERATIONS).map_err(|_| error))
    }

    fn keep(&mut self, repeated: &Loop, profile: &Profile) -> Result<()> {
        let bit = 1 << self.loop_depth;
        self.loop_depth += 1;
        let iteration = self.find_iteration(repeated, bit);
        self.loop_depth -= 1;
        let iteration = iteration?;
        let Iteration { test, jumps: [leaves, ..], size, .. } = iteration;
        let (trips, steps) = trip_count::find(&self.graph, &iteration.carried, &iteration.continuing, test, leaves);
        self.spend(steps)?;
        let count = match trips {
            Some(trips) if trips.is_exact => Some(Count::Fixed(trips.most)),
            _ => trip_count::parameter(&mut self.graph, self.program, &iteration.carried, &iteration.continuing, test),
        };
        let can_break = profile.has_dynamic_flow();
        let ends_early = count.is_none() || leaves != Value::ZERO;
        let most = trips.map(|trips| trips.most as usize);
        let short = if profile.is_model_3() && !ends_early { SHORT } else { SHORT_IN_FEW_SLOTS };
        let is_worse = self.searches_array & bit != 0 || most.is_some_and(|most| most * size <= short);
        let is_wrong = ends_early && most.is_some() && self.needs_neighbours & bit != 0;
        if (is_wrong || is_worse && repeated.hint != Hint::Keep)
            && self
                .attempt(|lowerer| {
                    lowerer.unroll(repeated, most.unwrap_or(MAX_COUNT as usize).min(UNROLLED_ITERATIONS))
                })
                .is_ok()
        {
            return Ok(());
        }
        if most.is_some_and(|most| most > MAX_COUNT as usize) {
            return repeated.span.error(format!(
                "a loop runs at most {MAX_COUNT} times, or {UNROLLED_ITERATIONS} if it can be unrolled"
            ));
        }
        if ends_early && !can_break {
            return repeated
                .span
                .error(format!("{} cannot end a loop on a computed condition; vs_3_0 can", profile.name));
        }
        let test = if count.is_some() { Value::ONE } else { test };
        let count = count.unwrap_or(Count::Fixed(trips.map_or(MAX_COUNT, |trips| trips.most)));
        self.finish_loop(Iteration { test, ..iteration }, count, bit)
    }

    /// Runs the body until it changes no variable that was not taken to change.
    fn find_iteration(&mut self, repeated: &Loop, bit: u8) -> Result<Iteration> {
        let mut before = self.state.clone().unwrap_or_default();
        let mut changing = BTreeSet::<Slot>::new();
        loop {
            let (id, first_node, first_exit) = (self.graph.loops.len(), self.graph.len(), self.exits.len());
            let (count, exit, carried) = (Count::Fixed(0), None, Vec::new());
            self.graph.loops.push(ir::Loop { count, exit, carried, bit, needs_neighbours: false });
            self.needs_neighbours &= !bit;
            self.searches_array &= !bit;
            let slots: Vec<Slot> = changing.iter().copied().collect();
            let mut start = before.clone();
            self.assign_slots(&mut start, &slots, |graph, index| graph.loop_leaf(Op::Carried(id, index), bit));
            self.state = Some(start.clone());

            let mut test = self.evaluate(&repeated.test)?[0];
            if self.state.as_ref() != Some(&start) || test == Value::ZERO {
                // What the test assigns also counts when it fails.
                self.break_unless(std::mem::replace(&mut test, Value::ONE))?;
            }
            self.run_once(repeated)?;
            let continuing = self.state.clone();
            let jumps = self.gather_jumps(first_exit)?;
            let end = self.state.replace(before.clone()).unwrap_or_default();

            for (&variable, values) in &end {
                self.spend(1 + values.len() / 4)?;
                if !start.contains_key(&variable) && self.program.variables[variable].storage != Storage::Local {
                    let initial = self.initial_value(variable)?;
                    before.insert(variable, initial.clone());
                    start.insert(variable, initial);
                }
                let pairs = start.get(&variable).into_iter().flat_map(|old| old.iter().zip(&**values).enumerate());
                changing.extend(pairs.filter(|(_, (old, new))| old != new).map(|(index, _)| (variable, index)));
            }
            if changing.len() == slots.len() {
                let get = |state: &State, &(variable, index): &Slot| {
                    state.get(&variable).map_or(Value::ZERO, |values| values[index])
                };
                let carry =
                    |slot| ir::Carried { value: get(&start, slot), initial: get(&before, slot), next: get(&end, slot) };
                let carried = slots.iter().map(carry).collect();
                let continuing = slots.iter().map(|slot| get(continuing.as_ref().unwrap_or(&end), slot)).collect();
                self.state = Some(before);
                return Ok(Iteration {
                    id,
                    slots,
                    carried,
                    continuing,
                    test,
                    jumps,
                    size: self.graph.len() - first_node,
                });
            }
        }
    }

    /// Ends an iteration's jumps at the end of the body, and returns `Iteration::jumps`.
    fn gather_jumps(&mut self, first_exit: usize) -> Result<[Value; 3]> {
        let [mut leaves, mut returns, mut discards] = [Value::ZERO; 3];
        for exit in &mut self.exits[first_exit..] {
            self.graph.begin_step();
            let taken = self.graph.choose(leaves, Value::ZERO, exit.condition);
            if exit.jump == Jump::Discard {
                discards = self.graph.or(discards, taken);
                continue;
            }
            if exit.jump == Jump::Return {
                returns = self.graph.or(returns, taken);
            }
            (leaves, exit.jump) = (self.graph.or(leaves, exit.condition), Jump::Break);
        }
        self.land(Jump::Break, first_exit)?;
        self.exits.truncate(first_exit);
        Ok([leaves, returns, discards])
    }

    /// Gives each slot a new value, in one step that keeps the lanes of a vector together.
    fn assign_slots(&mut self, state: &mut State, slots: &[Slot], mut make: impl FnMut(&mut Graph, usize) -> Value) {
        self.graph.begin_step();
        let (mut first_slot, mut position) = (0, 0);
        for run in slots.chunk_by(|one, next| one.0 == next.0) {
            let lanes = self.program.variables[run[0].0].ty.slots(false);
            let Some(values) = state.get_mut(&run[0].0).map(Rc::make_mut) else { continue };
            for &(_, index) in run {
                self.graph.slot = first_slot + lanes[index];
                values[index] = make(&mut self.graph, position);
                position += 1;
            }
            first_slot += 4 * lanes.len() as u32;
        }
        self.graph.begin_step();
    }

    fn finish_loop(
        &mut self,
        Iteration { id, slots, mut carried, test, jumps, .. }: Iteration,
        count: Count,
        bit: u8,
    ) -> Result<()> {
        // A jump raises a flag, which the next iteration and the code after the loop read.
        let flags = jumps.map(|taken| {
            self.graph.begin_step();
            let value = self.graph.loop_leaf(Op::Carried(id, carried.len()), bit);
            carried.push(ir::Carried { value, initial: Value::ZERO, next: self.graph.or(taken, value) });
            (taken != Value::ZERO).then_some((carried.len() - 1, value))
        });
        let ends = self.graph.choose(test, flags[0].map_or(Value::ZERO, |flag| flag.1), Value::ONE);
        let exit = (ends != Value::ZERO).then(|| self.graph.negative_if(ends));
        let used = carried.iter().flat_map(|carried| [carried.initial, carried.next]).chain(exit);
        let loops = used.fold(0, |loops, value| loops | self.graph[value].loops) & (bit - 1);
        let needs_neighbours = self.needs_neighbours & bit != 0;
        self.needs_neighbours |= if needs_neighbours { loops } else { 0 };
        self.graph.loops[id] = ir::Loop { count, exit, carried, bit, needs_neighbours };

        self.graph.begin_step();
        let whole = self.graph.loop_leaf(Op::Loop(id), loops);
        let mut state = self.state.take().unwrap_or_default();
        self.assign_slots(&mut state, &slots, |graph, index| graph.make(Op::Final(id, index), &[whole]));
        self.state = Some(state);
        for (jump, flag) in [(Jump::Discard, flags[2]), (Jump::Return, flags[1])] {
            if let Some((index, _)) = flag {
                let raised = self.graph.make(Op::Final(id, index), &[whole]);
                self.jump(jump, raised)?;
            }
        }
        Ok(())
    }
}
