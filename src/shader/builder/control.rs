//! Structured control flow. A block is always open, and every block can be reached.

use super::memory::Ranges;
use super::{Bool, Builder, Id};
use spirv::Op;

/// A function with no arguments and no result.
#[derive(Clone, Copy)]
pub struct Function(pub(super) Id);

#[must_use]
pub struct Branch {
    /// The block for a false condition, until it is begun.
    otherwise: Option<Id>,
    merge: Id,
    /// The ranges on the path that is not being written.
    other_ranges: Ranges,
}

#[must_use]
pub struct Loop {
    header: Id,
    next: Id,
    merge: Id,
}

impl Builder {
    pub fn declare_function(&mut self) -> Function {
        Function(self.id())
    }

    /// Ends the open function, and opens another.
    pub fn next_function(&mut self, function: Function) {
        self.end_function();
        self.begin_function(function);
    }

    pub fn call(&mut self, function: Function) {
        let void = self.intern(Op::TypeVoid, None, &[]);
        self.instruction(Op::FunctionCall, void, &[function.0]);
        self.ranges.forget();
    }

    pub fn begin_if(&mut self, condition: Bool) -> Branch {
        let [then, otherwise, merge] = [self.id(), self.id(), self.id()];
        self.code.push(Op::SelectionMerge, &[merge, 0], &[]);
        self.end_block(Op::BranchConditional, &[condition.id, then, otherwise], then);
        Branch { otherwise: Some(otherwise), merge, other_ranges: self.ranges.clone() }
    }

    pub fn begin_else(&mut self, branch: &mut Branch) {
        if let Some(otherwise) = branch.otherwise.take() {
            self.end_block(Op::Branch, &[branch.merge], otherwise);
            std::mem::swap(&mut self.ranges, &mut branch.other_ranges);
        }
    }

    pub fn end_if(&mut self, mut branch: Branch) {
        self.begin_else(&mut branch);
        self.end_block(Op::Branch, &[branch.merge], branch.merge);
        self.ranges.join(&branch.other_ranges);
    }

    /// A loop that only [`Self::break_if`] leaves.
    pub fn begin_loop(&mut self) -> Loop {
        let [header, body, next, merge] = [self.id(), self.id(), self.id(), self.id()];
        self.end_block(Op::Branch, &[header], header);
        self.code.push(Op::LoopMerge, &[merge, next, 0], &[]);
        self.end_block(Op::Branch, &[body], body);
        self.ranges.forget();
        Loop { header, next, merge }
    }

    pub fn break_if(&mut self, innermost: &Loop, condition: Bool) {
        self.leave_if(condition, Op::Branch, &[innermost.merge]);
    }

    pub fn end_loop(&mut self, innermost: Loop) {
        self.end_block(Op::Branch, &[innermost.next], innermost.next);
        self.end_block(Op::Branch, &[innermost.header], innermost.merge);
        self.ranges.forget();
    }

    pub fn kill_if(&mut self, condition: Bool) {
        self.leave_if(condition, Op::Kill, &[]);
    }

    pub(super) fn begin_function(&mut self, function: Function) {
        let void = self.intern(Op::TypeVoid, None, &[]);
        let signature = self.intern(Op::TypeFunction, None, &[void]);
        self.code.push(Op::Function, &[void, function.0, 0, signature], &[]);
        let entry = self.id();
        self.code.push(Op::Label, &[entry], &[]);
        self.ranges.forget();
    }

    pub(super) fn end_function(&mut self) {
        self.code.push(Op::Return, &[], &[]);
        self.code.push(Op::FunctionEnd, &[], &[]);
    }

    fn leave_if(&mut self, condition: Bool, exit: Op, operands: &[u32]) {
        let [then, merge] = [self.id(), self.id()];
        self.code.push(Op::SelectionMerge, &[merge, 0], &[]);
        self.end_block(Op::BranchConditional, &[condition.id, then, merge], then);
        self.end_block(exit, operands, merge);
    }

    fn end_block(&mut self, terminator: Op, operands: &[u32], next: Id) {
        self.code.push(terminator, operands, &[]);
        self.code.push(Op::Label, &[next], &[]);
    }
}
