//! Assembles a shader: its version, constant table, preshader and instructions.

use crate::binding::binding;
use crate::operand::{self, split_number};
use crate::scanner::{Line, boolean, integer, real, split_instruction};
use crate::write::constant_table::{ConstantTable, comment};
use crate::write::opcodes::{self, COMPARISONS, USAGES};
use crate::write::preshader::Use;
use crate::write::tokens::{self, END};
use crate::write::types::Variable;
use crate::{Error, Result, preshader};

const PREDICATED: u32 = 1 << 28;
const COISSUE: u32 = 1 << 30;

pub fn assemble(lines: &[Line], parameters: &[Variable]) -> Result<Vec<u32>> {
    let Some((first, mut lines)) = lines.split_first() else {
        return Err(Error { line: 1, message: "the shader is empty".into() });
    };
    let version = version(first.text).ok_or_else(|| first.error("a shader starts with its model, such as `ps_2_0`"))?;
    let mut table = ConstantTable::default();
    let (mut preshader, mut body) = (Vec::new(), Vec::new());
    while let Some((line, rest)) = lines.split_first() {
        lines = rest;
        let done = match split_instruction(line.text) {
            ("bind", operands) => binding(&operands, parameters).map(|binding| table.bindings.push(binding)),
            ("dword", operands) => operands.iter().try_for_each(|text| integer(text).map(|word| body.push(word))),
            ("preshader", _) => {
                let end = rest.iter().position(|line| line.text == "}").filter(|_| rest[0].text == "{");
                let end = end.ok_or_else(|| line.error("a preshader is a block in braces"))?;
                let code = preshader::assemble(&rest[1..end], parameters, Use::InShader)?;
                lines = &rest[end + 1..];
                comment(b"PRES", &code).map(|words| preshader = words)
            }
            _ => instruction(line.text, version >> 8 & 0xFF).map(|words| body.extend(words)),
        };
        done.map_err(|message| line.error(message))?;
    }
    let table = if table.bindings.is_empty() { Ok(Vec::new()) } else { table.encode(version, first.text) };
    Ok([vec![version], table.map_err(|message| first.error(message))?, preshader, body, vec![END]].concat())
}

fn version(text: &str) -> Option<u32> {
    let text = text.to_ascii_lowercase();
    let [stage, major, minor] = text.split(['_', '.']).collect::<Vec<_>>()[..] else { return None };
    let is_pixel = ["vs", "ps"].iter().position(|name| *name == stage)? == 1;
    let minor: u8 = match minor {
        "x" | "a" | "b" => 1,
        "sw" => 0xFF,
        digit => digit.parse().ok()?,
    };
    Some(tokens::version(is_pixel, major.parse::<u8>().ok()?.into(), minor.into()))
}

/// What the `_suffixes` of a mnemonic say.
#[derive(Default)]
struct Suffixes {
    result: u32,
    comparison: u32,
    declaration: u32,
}

impl Suffixes {
    fn add(&mut self, suffix: &str, declares: bool) -> Option<()> {
        let find = |names: &[&str], name: &str| names.iter().position(|entry| *entry == name).map(|at| at as u32);
        let (usage, index) = split_number(suffix);
        if let Some(bit) = find(&["sat", "pp", "centroid"], suffix) {
            self.result |= 1 << (20 + bit);
        } else if let Some(step) = find(&["d8", "d4", "d2", "x1", "x2", "x4", "x8"], suffix) {
            self.result |= (step.wrapping_sub(3) & 0xF) << 24;
        } else if !declares {
            self.comparison = find(&COMPARISONS, suffix)? + 1;
        } else if let Some(dimension) = find(&["2d", "cube", "volume"], suffix) {
            self.declaration = tokens::sampler_declaration(dimension);
        } else {
            let index = Some(index.unwrap_or(0)).filter(|&index| index < 16)?;
            self.declaration = tokens::usage_declaration(find(&USAGES, usage)?, index);
        }
        Some(())
    }
}

fn instruction(text: &str, major: u32) -> Result<Vec<u32>, String> {
    let (text, coissue) = text.strip_prefix('+').map_or((text, 0), |rest| (rest.trim_start(), COISSUE));
    let (predicate, text) = match text.strip_prefix('(').and_then(|rest| rest.split_once(')')) {
        Some((predicate, rest)) => (Some(predicate.trim()), rest.trim_start()),
        None => (None, text),
    };
    let (written, operands) = split_instruction(text);
    let lowercase = written.to_ascii_lowercase().replace("break_pred", "breakp").replace("_pred", "");
    let mut names = lowercase.split('_');
    let mnemonic = names.next().unwrap_or_default();
    let mut suffixes = Suffixes::default();
    for suffix in names {
        suffixes
            .add(suffix, mnemonic == "dcl")
            .ok_or_else(|| format!("`{written}` has the unknown suffix `_{suffix}`"))?;
    }

    type Literal = fn(&str) -> Result<u32, String>;
    let writing = |code, sources| opcodes::Opcode { code, writes: true, sources };
    let (opcode, literal): (_, Option<Literal>) = match mnemonic {
        "dcl" => (writing(opcodes::DCL, &[0]), None),
        "def" => (writing(opcodes::DEF, &[4]), Some(|text| real(text).map(f32::to_bits))),
        "defi" => (writing(opcodes::DEFI, &[4]), Some(integer)),
        "defb" => (writing(opcodes::DEFB, &[1]), Some(boolean)),
        _ => {
            let opcode = opcodes::find(mnemonic, suffixes.comparison != 0);
            (opcode.ok_or_else(|| format!("`{written}` is not an instruction"))?, None)
        }
    };
    let destinations = usize::from(opcode.writes);
    if !opcode.sources.iter().any(|count| count + destinations == operands.len()) {
        let counts: Vec<_> = opcode.sources.iter().map(|count| (count + destinations).to_string()).collect();
        return Err(format!("`{written}` takes {} operands, not {}", counts.join(" or "), operands.len()));
    }

    let mut words = vec![opcode.code | suffixes.comparison << 16 | coissue | predicate.map_or(0, |_| PREDICATED)];
    if opcode.code == opcodes::DCL {
        words.push(tokens::usage_declaration(0, 0) | suffixes.declaration);
    }
    if opcode.writes {
        operand::destination(operands[0], suffixes.result, major, &mut words)?;
    }
    for text in predicate.iter().chain(&operands[destinations..]) {
        match literal {
            Some(literal) => words.push(literal(text)?),
            None => operand::source(text, major, &mut words)?,
        }
    }
    tokens::set_length(&mut words, major);
    Ok(words)
}
