//! Makes compiled Direct3D 9 effects and shaders from text, with no need for Microsoft's compiler.
//! `shaders/README.md` describes the language.
//!
//! The assembler checks syntax only. It encodes a register or an instruction that the shader model lacks, so that tests
//! can give a loader wrong programs.

#![forbid(unsafe_code)]

mod constant_table;
mod container;
mod effect;
mod opcodes;
mod operand;
mod preshader;
mod scanner;
mod shader;
mod states;
mod types;

pub use states::{state_name, state_value_name};

/// A mistake in the source.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {message}")]
pub struct Error {
    /// Counted from 1.
    pub line: usize,
    pub message: String,
}

type Result<T, E = Error> = std::result::Result<T, E>;

/// Assembles an effect into an `fx_2_0` binary.
pub fn effect(source: &str) -> Result<Vec<u8>> {
    effect::assemble(scanner::Scanner::new(&with_line_feeds(source)))
}

/// Assembles one shader into Direct3D 9 bytecode.
pub fn shader(source: &str) -> Result<Vec<u8>> {
    Ok(to_bytes(&shader::assemble(&scanner::Scanner::new(&with_line_feeds(source)).remaining_lines(), &[])?))
}

/// A line may end with LF, CR LF or CR.
fn with_line_feeds(source: &str) -> String {
    source.replace("\r\n", "\n").replace('\r', "\n")
}

fn to_bytes(words: &[u32]) -> Vec<u8> {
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
