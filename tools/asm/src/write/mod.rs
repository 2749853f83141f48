//! Writes the binary formats: shader tokens, constant tables, preshaders and the `fx_2_0` container. The assembler and
//! the HLSL compiler both stand on it. It checks only what the formats cannot hold.

pub mod constant_table;
pub mod container;
pub mod opcodes;
pub mod preshader;
pub mod states;
pub mod tokens;
pub mod types;

pub fn to_bytes(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

/// `text` and a terminator, padded to whole words.
fn text_words(text: &str) -> Vec<u32> {
    let mut words = vec![0; text.len() / 4 + 1];
    for (index, byte) in text.bytes().enumerate() {
        words[index / 4] |= u32::from(byte) << (index % 4 * 8);
    }
    words
}

/// Returns the byte offset of `tail`.
fn append(words: &mut Vec<u32>, tail: &[u32]) -> u32 {
    let offset = words.len() as u32 * 4;
    words.extend(tail);
    offset
}
