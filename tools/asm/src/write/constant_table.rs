//! Writes the `CTAB` comment, which says what parameter each register of a shader or preshader holds.

use super::types::{self, Variable};
use super::{append, text_words};

const HEADER_WORDS: usize = 7;
const BINDING_WORDS: usize = 5;

pub fn comment(tag: &[u8; 4], words: &[u32]) -> Result<Vec<u32>, String> {
    let length = words.len() as u32 + 1;
    if length > 0x7FFF {
        return Err(format!("the {} comment needs {length} words, and 32767 fit", tag.escape_ascii()));
    }
    Ok([&[0xFFFE | length << 16, u32::from_le_bytes(*tag)], words].concat())
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum RegisterSet {
    Bool,
    Int,
    Float,
    Sampler,
}

pub struct Binding<'a> {
    pub parameter: &'a Variable,
    pub set: RegisterSet,
    pub first: u32,
    pub count: u32,
}

#[derive(Default)]
pub struct ConstantTable<'a> {
    pub bindings: Vec<Binding<'a>>,
}

impl ConstantTable<'_> {
    pub fn encode(&self, version: u32, target: &str) -> Result<Vec<u32>, String> {
        let mut words = vec![0; HEADER_WORDS + BINDING_WORDS * self.bindings.len()];
        for (index, binding) in self.bindings.iter().enumerate() {
            let kind = append_type(&mut words, binding.parameter);
            let name = append(&mut words, &text_words(&binding.parameter.name));
            let entry = [name, binding.set as u32 | binding.first << 16, binding.count, kind, 0];
            words[HEADER_WORDS + BINDING_WORDS * index..][..BINDING_WORDS].copy_from_slice(&entry);
        }
        let creator = append(&mut words, &text_words("fnavk-asm"));
        let target = append(&mut words, &text_words(target));
        let size = HEADER_WORDS as u32 * 4;
        words[..HEADER_WORDS].copy_from_slice(&[size, creator, version, self.bindings.len() as u32, size, 0, target]);
        comment(b"CTAB", &words)
    }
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
