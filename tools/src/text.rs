//! Words for what a trace holds. A game's own text is quoted and escaped, so that a terminal shows it and never obeys it.

use std::ffi::CStr;

use FNA3D::abi::FNA3D_RENDERTARGET_TYPE_CUBE;
use FNA3D::trace::Target;

pub fn marker(text_with_nul: &[u8]) -> String {
    let text = CStr::from_bytes_until_nul(text_with_nul).map_or(text_with_nul, CStr::to_bytes);
    String::from_utf8_lossy(text).into_owned()
}

pub fn quoted(text: &str) -> String {
    format!("{text:?}")
}

/// Names what draws go to, by the trace's slots.
pub fn targets(targets: &[Target]) -> String {
    let name = |target: &Target| match target.texture {
        Some(texture) if target.kind == FNA3D_RENDERTARGET_TYPE_CUBE => {
            format!("texture {} face {}", texture.0, target.height_or_face)
        }
        Some(texture) => format!("texture {}", texture.0),
        None => "null".into(),
    };
    if targets.is_empty() { "backbuffer".into() } else { Vec::from_iter(targets.iter().map(name)).join(" + ") }
}

/// Such as `1 draw` and `2 draws`.
pub fn counted(count: usize, noun: &str) -> String {
    match (count, noun.strip_suffix('y')) {
        (1, _) => format!("1 {noun}"),
        (_, Some(stem)) => format!("{count} {stem}ies"),
        (_, None) => format!("{count} {noun}{}", if noun.ends_with('s') { "es" } else { "s" }),
    }
}
