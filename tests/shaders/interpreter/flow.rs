//! The order in which instructions run.

use super::*;

impl Machine<'_> {
    /// Runs up to the end of the routine or block, and says whether a `break` ended it.
    pub(super) fn run(&mut self, mut at: usize) -> bool {
        let instructions = &self.program.instructions;
        while let Some(instruction) = instructions.get(at) {
            match instruction.name {
                "ret" | "label" | "else" | "endif" | "endrep" | "endloop" => break,
                "nop" | "dcl" | "def" | "defi" | "defb" => {}
                "break" | "breakc" | "breakp" if self.holds(instruction) => return true,
                "call" | "callnz" if self.holds(instruction) => {
                    let label = instruction.operands[0].register();
                    let is_label = |other: &Instruction| other.name == "label" && other.operands[0].register() == label;
                    self.run(instructions.iter().position(is_label).unwrap() + 1);
                }
                "break" | "breakc" | "breakp" | "call" | "callnz" => {}
                "if" | "ifc" => {
                    let middle = self.end_of(at);
                    let has_else = instructions[middle].name == "else";
                    let broke =
                        if self.holds(instruction) { self.run(at + 1) } else { has_else && self.run(middle + 1) };
                    if broke {
                        return true;
                    }
                    at = if has_else { self.end_of(middle) } else { middle };
                }
                "rep" | "loop" => {
                    self.repeat(instruction, at + 1);
                    at = self.end_of(at);
                }
                "texkill" => self.kill(instruction),
                _ => {
                    let result = self.operate(instruction);
                    if let Some(partner) = instructions.get(at + 1).filter(|next| next.coissued) {
                        let its_result = self.operate(partner);
                        self.write(partner, its_result);
                        at += 1;
                    }
                    self.write(instruction, result);
                }
            }
            at += 1;
        }
        false
    }

    fn repeat(&mut self, instruction: &Instruction, body: usize) {
        let [count, start, step, _] = self.get(instruction.operands.last().unwrap().register());
        let outer = self.get((COUNTER, 0));
        for turn in 0..(count as i32).min(255) {
            if instruction.name == "loop" {
                *self.at((COUNTER, 0)) = [start + turn as f32 * step; 4];
            }
            if self.run(body) {
                break;
            }
        }
        *self.at((COUNTER, 0)) = outer;
    }

    fn holds(&mut self, instruction: &Instruction) -> bool {
        let operands = &instruction.operands;
        match instruction.name {
            "break" | "call" => true,
            "ifc" | "breakc" => compare(instruction, self.read(operands[0])[0], self.read(operands[1])[0]),
            _ => self.read(*operands.last().unwrap())[0] != 0.0,
        }
    }

    /// The `else` or end that belongs to the block that starts here.
    fn end_of(&self, start: usize) -> usize {
        let mut depth = 0;
        let mut closes = |name| match name {
            "if" | "ifc" | "rep" | "loop" => {
                depth += 1;
                false
            }
            "endif" | "endrep" | "endloop" => {
                depth -= 1;
                depth < 0
            }
            _ => name == "else" && depth == 0,
        };
        (start + 1..).find(|&at| closes(self.program.instructions[at].name)).unwrap()
    }

    fn kill(&mut self, instruction: &Instruction) {
        let register = instruction.operands[0].register();
        let tests_w = self.program.model >= 0x20;
        let value = if self.program.model < 0x14 { self.coordinates[register.1 as usize] } else { self.get(register) };
        self.killed |= self.enabled(instruction).any(|lane| value[lane] < 0.0 && (lane < 3 || tests_w));
    }
}

/// The control field has a bit each for greater, equal and less.
pub fn compare(instruction: &Instruction, a: f32, b: f32) -> bool {
    instruction.control & (u32::from(a > b) | u32::from(a == b) << 1 | u32::from(a < b) << 2) != 0
}
