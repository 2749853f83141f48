//! Checks how instructions fit together: branches, loops, subroutines and the rows of texture matrices.
//!
//! What passes here nests properly and has no recursion, so it maps directly to SPIR-V's structured control flow.

use super::error::*;
use super::instruction::{File, Instruction};
use super::opcode::{Category, FlowOp, Op};
use rustc_hash::FxHashMap;

/// Marks the divergent instructions, and returns how deep loops nest.
pub fn check(instructions: &mut [Instruction]) -> Result<usize, ShaderError> {
    check_matrix_rows(instructions)?;
    // Calls go forward only, so going backward meets each subroutine before its callers, and there is no recursion.
    let mut subroutines = FxHashMap::default();
    let mut end = instructions.len();
    while let Some(start) = instructions[..end].iter().rposition(|instruction| instruction.op == Op::Label) {
        let label = instructions[start];
        let cost = check_routine(&mut instructions[start + 1..end], true, &subroutines)?;
        if subroutines.insert(label.sources[0].register.index, cost).is_some() {
            return Err(label.error(Fault::Redeclared(label.sources[0].register.to_string())));
        }
        end = start;
    }
    Ok(check_routine(&mut instructions[..end], false, &subroutines)?.loop_depth)
}

fn check_matrix_rows(instructions: &[Instruction]) -> Result<(), ShaderError> {
    for (position, last) in instructions.iter().enumerate() {
        let mut earlier = instructions[..position].iter().rev();
        for (distance, &pad) in (1..).zip(last.op.pads()) {
            let stage = last.destination.register.index.checked_sub(distance);
            if !earlier.next().is_some_and(|row| row.op == pad && Some(row.destination.register.index) == stage) {
                return Err(last.error(Fault::MatrixRows(last.op.mnemonic())));
            }
        }
    }
    Ok(())
}

/// The size and depth of a routine once its callees are inlined.
#[derive(Clone, Copy, Default)]
struct Cost {
    instructions: usize,
    call_depth: usize,
    loop_depth: usize,
}

#[derive(Clone, Copy)]
struct OpenConstruct {
    opener: Op,
    offset: u32,
    divergent: bool,
    loop_depth: usize,
}

fn check_routine(
    body: &mut [Instruction],
    is_subroutine: bool,
    subroutines: &FxHashMap<u16, Cost>,
) -> Result<Cost, ShaderError> {
    let mut cost = Cost::default();
    let mut open: Vec<OpenConstruct> = Vec::new();
    let length = body.len();
    for (position, instruction) in body.iter_mut().enumerate() {
        let Instruction { op, offset, .. } = *instruction;
        let register = instruction.sources[0].register;
        let (divergent, loop_depth) = open.last().map_or((is_subroutine, 0), |top| (top.divergent, top.loop_depth));
        instruction.divergent = divergent;
        cost.instructions += 1;
        let mut close = |openers: &[Op]| open.pop().filter(|construct| openers.contains(&construct.opener));
        let flow = if let Category::Flow(flow) = op.category() { flow } else { FlowOp::Nop };
        let is_well_placed = match flow {
            FlowOp::If | FlowOp::IfCompare | FlowOp::Loop | FlowOp::Rep => {
                let loop_depth = loop_depth + usize::from(matches!(op, Op::Loop | Op::Rep));
                cost.loop_depth = cost.loop_depth.max(loop_depth);
                let divergent = divergent || register.file != File::Bool;
                open.push(OpenConstruct { opener: op, offset, divergent, loop_depth });
                true
            }
            FlowOp::Else => {
                let then = close(&[Op::If, Op::IfCompare]);
                if let Some(then) = then {
                    open.push(OpenConstruct { opener: op, ..then });
                }
                then.is_some()
            }
            FlowOp::EndIf => close(&[Op::If, Op::IfCompare, Op::Else]).is_some(),
            FlowOp::EndLoop => close(&[Op::Loop]).is_some(),
            FlowOp::EndRep => close(&[Op::Rep]).is_some(),
            FlowOp::Break | FlowOp::BreakCompare | FlowOp::BreakP => loop_depth > 0,
            FlowOp::Ret => position + 1 == length,
            FlowOp::Call | FlowOp::CallNz => {
                let callee = subroutines.get(&register.index).ok_or(instruction.error(Fault::Label(register.index)))?;
                cost.instructions += callee.instructions;
                cost.call_depth = cost.call_depth.max(callee.call_depth + 1);
                cost.loop_depth = cost.loop_depth.max(callee.loop_depth + loop_depth);
                true
            }
            FlowOp::Nop | FlowOp::Phase | FlowOp::Label => true,
        };
        if !is_well_placed {
            return Err(instruction.error(Fault::Misplaced(op.mnemonic())));
        }
        if open.len() > MAX_NESTING {
            return Err(instruction.error(Fault::Nesting));
        }
        if cost.call_depth > MAX_CALL_DEPTH {
            return Err(instruction.error(Fault::CallDepth));
        }
        if cost.instructions > MAX_INSTRUCTIONS {
            return Err(instruction.error(Fault::TooManyInstructions));
        }
    }
    match open.pop() {
        Some(construct) => Err(Fault::Unclosed(construct.opener.mnemonic()).at(construct.offset as usize)),
        None => Ok(cost),
    }
}
