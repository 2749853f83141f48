//! Checks how instructions fit together: blocks, subroutines and the rows of texture matrices.

use super::error::*;
use super::instruction::{File, Instruction};
use super::opcode::Op;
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

/// What a routine comes to with its callees inlined.
#[derive(Clone, Copy, Default)]
struct Cost {
    instructions: usize,
    call_depth: usize,
    loop_depth: usize,
}

#[derive(Clone, Copy)]
struct Block {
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
    let mut open: Vec<Block> = Vec::new();
    let length = body.len();
    for (position, instruction) in body.iter_mut().enumerate() {
        let Instruction { op, offset, .. } = *instruction;
        let register = instruction.sources[0].register;
        let (divergent, loop_depth) = open.last().map_or((is_subroutine, 0), |top| (top.divergent, top.loop_depth));
        instruction.divergent = divergent;
        cost.instructions += 1;
        let mut close = |openers: &[Op]| open.pop().filter(|block| openers.contains(&block.opener));
        let in_place = match op {
            Op::If | Op::IfCompare | Op::Loop | Op::Rep => {
                let loop_depth = loop_depth + usize::from(matches!(op, Op::Loop | Op::Rep));
                cost.loop_depth = cost.loop_depth.max(loop_depth);
                let divergent = divergent || register.file != File::Bool;
                open.push(Block { opener: op, offset, divergent, loop_depth });
                true
            }
            Op::Else => close(&[Op::If, Op::IfCompare]).map(|block| open.push(Block { opener: op, ..block })).is_some(),
            Op::EndIf => close(&[Op::If, Op::IfCompare, Op::Else]).is_some(),
            Op::EndLoop => close(&[Op::Loop]).is_some(),
            Op::EndRep => close(&[Op::Rep]).is_some(),
            Op::Break | Op::BreakCompare | Op::BreakP => loop_depth > 0,
            Op::Ret => position + 1 == length,
            Op::Call | Op::CallNz => {
                let callee = subroutines.get(&register.index).ok_or(instruction.error(Fault::Label(register.index)))?;
                cost.instructions += callee.instructions;
                cost.call_depth = cost.call_depth.max(callee.call_depth + 1);
                cost.loop_depth = cost.loop_depth.max(callee.loop_depth + loop_depth);
                true
            }
            _ => true,
        };
        let fault = match cost {
            _ if !in_place => Fault::Misplaced(op.mnemonic()),
            _ if open.len() > MAX_NESTING => Fault::Nesting,
            Cost { call_depth, .. } if call_depth > MAX_CALL_DEPTH => Fault::CallDepth,
            Cost { instructions, .. } if instructions > MAX_INSTRUCTIONS => Fault::TooManyInstructions,
            _ => continue,
        };
        return Err(instruction.error(fault));
    }
    match open.pop() {
        Some(block) => Err(Fault::Unclosed(block.opener.mnemonic()).at(block.offset as usize)),
        None => Ok(cost),
    }
}
