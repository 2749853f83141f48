//! Makes compiled Direct3D 9 effects and shaders from text, with no need for Microsoft's compiler.
//! `tools/asm/README.md` describes the language.
//!
//! The assembler checks syntax only. It encodes a register or an instruction that the shader model lacks, so that tests
//! can give a loader wrong programs.

#![forbid(unsafe_code)]

mod binding;
mod effect;
mod operand;
mod preshader;
mod scanner;
mod shader;
pub mod write;

pub use write::states::{state_name, state_value_name};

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
    Ok(write::to_bytes(&shader_words(source)?))
}

/// Assembles one shader into its tokens.
pub fn shader_words(source: &str) -> Result<Vec<u32>> {
    shader::assemble(&scanner::Scanner::new(&with_line_feeds(source)).remaining_lines(), &[])
}

/// A line may end with LF, CR LF or CR.
fn with_line_feeds(source: &str) -> String {
    source.replace("\r\n", "\n").replace('\r', "\n")
}
