//! Writes the `CTAB` comment, which says what parameter each register of a shader or preshader holds.

use crate::operand::split_number;
use crate::scanner::integer;
use crate::text_words;
use crate::types::{self, Variable};

const HEADER_WORDS: usize = 7;
const BINDING_WORDS: usize = 5;
const REGISTER_SETS: [&str; 4] = ["b", "i", "c", "s"];

pub fn comment(tag: &[u8; 4], words: &[u32]) -> Result<Vec<u32>, String> {
    let length = words.len() as u32 + 1;
    if length > 0x7FFF {
        return Err(format!("the {} comment needs {length} words, and 32767 fit", tag.escape_ascii()));
    }
    Ok([&[0xFFFE | length << 16, u32::from_le_bytes(*tag)], words].concat())
}

struct Binding<'a> {
    parameter: &'a Variable,
    set: u32,
    first: u32,
    count: u32,
}

pub struct ConstantTable<'a> {
    parameters: &'a [Variable],
    bindings: Vec<Binding<'a>>,
}

impl<'a> ConstantTable<'a> {
    pub fn new(parameters: &'a [Variable]) -> Self {
        Self { parameters, bindings: Vec::new() }
    }

    pub fn is_empty(&self) -> bool {
        self.bindings.is_empty()
    }

    /// Takes the operands of `bind register, parameter[, count]`.
    pub fn bind(&mut self, operands: &[&str]) -> Result<(), String> {
        let ([register, name] | [register, name, _]) = operands else {
            return Err("`bind` takes a register, a parameter and optionally a count of registers".into());
        };
        let parameter = types::find(self.parameters, name)?;
        let (letter, first) = split_number(register);
        let (set, first) = (REGISTER_SETS.iter().position(|set| *set == letter).zip(first))
            .ok_or_else(|| format!("`{register}` is not a b, i, c or s register"))?;
        let count = match operands.get(2) {
            Some(count) => integer(count)?,
            None if letter == "b" => parameter.scalars(),
            None => parameter.registers(),
        };
        if first.max(count) > 0xFFFF {
            return Err("a binding's register and count are at most 65535".into());
        }
        self.bindings.push(Binding { parameter, set: set as u32, first, count });
        Ok(())
    }

    pub fn encode(&self, version: u32, target: &str) -> Result<Vec<u32>, String> {
        let mut words = vec![0; HEADER_WORDS + BINDING_WORDS * self.bindings.len()];
        for (index, binding) in self.bindings.iter().enumerate() {
            let kind = append_type(&mut words, binding.parameter);
            let name = append(&mut words, &text_words(&binding.parameter.name));
            let entry = [name, binding.set | binding.first << 16, binding.count, kind, 0];
            words[HEADER_WORDS + BINDING_WORDS * index..][..BINDING_WORDS].copy_from_slice(&entry);
        }
        let creator = append(&mut words, &text_words("fnavk-asm"));
        let target = append(&mut words, &text_words(target));
        let size = HEADER_WORDS as u32 * 4;
        words[..HEADER_WORDS].copy_from_slice(&[size, creator, version, self.bindings.len() as u32, size, 0, target]);
        comment(b"CTAB", &words)
    }
}

/// Returns the byte offset of `tail`.
pub fn append(words: &mut Vec<u32>, tail: &[u32]) -> u32 {
    let offset = words.len() as u32 * 4;
    words.extend(tail);
    offset
}

fn append_type(words: &mut Vec<u32>, variable: &Variable) -> u32 {
    let entry = |member: &Variable| [append(words, &text_words(&member.name)), append_type(words, member)];
    let members: Vec<u32> = variable.members.iter().flat_map(entry).collect();
    let members = append(words, &members);
    let class = if variable.is_column_major() { types::MATRIX_COLUMNS } else { variable.class };
    let kind = if variable.kind == types::SAMPLER { types::SAMPLER_2D } else { variable.kind };
    let counts = variable.elements.max(1) | (variable.members.len() as u32) << 16;
    append(words, &[class | kind << 16, variable.rows | variable.columns << 16, counts, members])
}
