//! Branches, loops and subroutines. Parsing has checked that they nest properly.

use super::Translator;
use crate::shader::builder::{Bool, Branch, Function, Int, Loop, Variable};
use crate::shader::instruction::{Instruction, Source};
use crate::shader::opcode::{FlowOp, OperandKind};
use crate::shader::{MAX_ITERATIONS, MAX_LOOP_COUNT, RegisterSet};

pub(super) enum Construct {
    Branch(Branch),
    Loop(Loop, Option<Stepping>),
}

/// How a `loop` changes `aL`, which a `rep` leaves alone.
pub(super) struct Stepping {
    step: Int,
    /// The value that `aL` gets back when the loop ends.
    outer: Int,
}

impl Translator<'_> {
    pub(super) fn flow(&mut self, op: FlowOp, instruction: &Instruction) {
        let [first, second, ..] = instruction.sources;
        match op {
            FlowOp::If | FlowOp::IfCompare => {
                let condition = self.condition(instruction);
                self.open.push(Construct::Branch(self.spirv.begin_if(condition)));
            }
            FlowOp::Else => {
                if let Some(Construct::Branch(branch)) = self.open.last_mut() {
                    self.spirv.begin_else(branch);
                }
            }
            FlowOp::Rep => self.begin_loop(first, false),
            FlowOp::Loop => self.begin_loop(second, true),
            FlowOp::EndIf | FlowOp::EndRep | FlowOp::EndLoop => self.close(),
            FlowOp::Break | FlowOp::BreakCompare | FlowOp::BreakP => {
                let condition = self.condition(instruction);
                let innermost = self.open.iter().rfind(|construct| matches!(construct, Construct::Loop(..)));
                if let Some(Construct::Loop(innermost, _)) = innermost {
                    self.spirv.break_if(innermost, condition);
                }
            }
            FlowOp::Call | FlowOp::CallNz => {
                let (condition, subroutine) = (self.condition(instruction), self.subroutine(first));
                let branch = self.spirv.begin_if(condition);
                self.spirv.call(subroutine);
                self.spirv.end_if(branch);
            }
            FlowOp::Label => {
                let subroutine = self.subroutine(first);
                self.spirv.next_function(subroutine);
            }
            // A `ret` is always the last instruction of its routine.
            FlowOp::Nop | FlowOp::Phase | FlowOp::Ret => {}
        }
    }

    fn condition(&mut self, instruction: &Instruction) -> Bool {
        let conditions = match instruction.op.operand_kinds() {
            [OperandKind::Value, OperandKind::Value] => self.compare(instruction),
            [before @ .., OperandKind::Condition] => self.conditions(instruction.sources[before.len()]),
            _ => return self.spirv.all(true),
        };
        self.spirv.component(conditions, 0)
    }

    fn subroutine(&mut self, label: Source) -> Function {
        *self.subroutines.entry(label.register).or_insert_with(|| self.spirv.declare_function())
    }

    fn begin_loop(&mut self, parameters: Source, steps: bool) {
        let parameters = self.constant(RegisterSet::Int, parameters.register);
        let [count, start, step] = [0, 1, 2].map(|component| self.spirv.component(parameters, component));
        let stepping = steps.then(|| {
            let counter = self.counter();
            let outer = self.spirv.load(counter);
            self.spirv.store(counter, start);
            Stepping { step, outer }
        });
        let (completed, zero, largest) = (self.spirv.variable([0]), self.spirv.all(0), self.spirv.all(MAX_LOOP_COUNT));
        let count = self.spirv.int_min(count, largest);
        self.spirv.store(completed, zero);
        let body = self.spirv.begin_loop();
        self.count_up(&body, completed, count);
        // Two levels are bounded well enough by their counts; four could take 2^32 iterations.
        if self.shader.loop_depth > 2 {
            let iterations = *self.iterations.get_or_insert_with(|| self.spirv.variable([0]));
            let limit = self.spirv.all(MAX_ITERATIONS);
            self.count_up(&body, iterations, limit);
        }
        self.open.push(Construct::Loop(body, stepping));
    }

    /// Leaves the loop if `iterations` has reached `limit`, and otherwise adds one to it.
    fn count_up(&mut self, body: &Loop, iterations: Variable<i32, 1>, limit: Int) {
        let (so_far, one) = (self.spirv.load(iterations), self.spirv.all(1));
        let below = self.spirv.int_less(so_far, limit);
        let reached = self.spirv.not(below);
        self.spirv.break_if(body, reached);
        let next = self.spirv.int_add(so_far, one);
        self.spirv.store(iterations, next);
    }

    fn close(&mut self) {
        match self.open.pop() {
            Some(Construct::Branch(branch)) => self.spirv.end_if(branch),
            Some(Construct::Loop(body, None)) => self.spirv.end_loop(body),
            Some(Construct::Loop(body, Some(Stepping { step, outer }))) => {
                let counter = self.counter();
                let current = self.spirv.load(counter);
                let next = self.spirv.int_add(current, step);
                self.spirv.store(counter, next);
                self.spirv.end_loop(body);
                self.spirv.store(counter, outer);
            }
            None => {}
        }
    }
}
