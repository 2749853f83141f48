//! Makes shaders in few words.

use super::Shader;

/// Bars part the lines of `text`.
pub fn shader(text: &str) -> Shader {
    Shader::parse(&fnavk_asm::shader(&text.replace(" | ", "\n")).unwrap()).unwrap()
}
