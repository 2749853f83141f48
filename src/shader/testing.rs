//! Makes shaders in few words.

use super::{Facts, Shader};

/// Bars part the lines of `text`.
pub fn facts(text: &str) -> Facts {
    Facts::of(&Shader::parse(&fnavk_asm::shader(&text.replace(" | ", "\n")).unwrap()).unwrap())
}
