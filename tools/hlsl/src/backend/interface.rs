//! Gives a shader's inputs and outputs their registers. An input that nothing reads gets none, so any semantic will do
//! for it.

use std::collections::BTreeMap;

use fnavk_asm::write::opcodes::USAGES;
use fnavk_asm::write::tokens::{self, File};

use super::instruction::{Instruction, Register};
use crate::diagnostic::Result;
use crate::ir::{self, Output, Semantic};
use crate::profile::Profile;
use crate::program::Shader;

pub struct Port {
    pub file: File,
    pub number: u32,
    pub mask: u8,
    /// The token after `dcl`, if it needs one.
    pub declaration: Option<u32>,
}

pub struct Interface {
    pub inputs: BTreeMap<usize, Port>,
    pub outputs: Vec<Port>,
}

/// Whether the output's register has just one component.
pub fn is_scalar_output(output: &Output, profile: &Profile) -> bool {
    match output.semantic.usage.as_str() {
        "DEPTH" => profile.is_pixel(),
        "FOG" => !profile.is_model_3(),
        usage => usage == "PSIZE",
    }
}

pub fn run(shader: &ir::Shader, instructions: &[Instruction], source: &Shader) -> Result<Interface> {
    let (profile, span) = (source.profile, source.span);
    let (mut read, mut written) = (BTreeMap::<usize, u8>::new(), vec![0; shader.outputs.len()]);
    for Instruction { destination, sources, .. } in instructions {
        for source in sources {
            if let Register::Input(input) = source.register {
                *read.entry(input).or_default() |= source.mask();
            }
        }
        if let Some((Register::Output(output), mask)) = destination.map(|it| (it.register, it.mask)) {
            written[output] |= mask;
        }
    }
    let lacks =
        |direction, Semantic { usage, index }: &Semantic| format!("{} has no {direction} {usage}{index}", profile.name);
    let (mut interface, mut next) = (Interface { inputs: BTreeMap::new(), outputs: Vec::new() }, 0);
    for (index, mask) in read {
        let semantic = &shader.inputs[index];
        let port = input(semantic, mask, next, profile).ok_or_else(|| span.message(lacks("input", semantic)))?;
        next += u32::from(port.file == File::Input);
        interface.inputs.insert(index, port);
    }
    for ((number, it), mask) in (0..).zip(&shader.outputs).zip(written) {
        interface.outputs.push(
            output(&it.semantic, mask, number, profile)
                .ok_or_else(|| it.span.message(lacks("output", &it.semantic)))?,
        );
    }
    let most_inputs = if profile.is_pixel() { 10 } else { 16 };
    for (what, count, most) in [
        ("inputs", next as usize, most_inputs),
        ("outputs", shader.outputs.len(), 12 + usize::from(!profile.is_model_3())),
    ] {
        if count > most {
            return span.error(format!("this shader has {count} {what}, and {} has {most}", profile.name));
        }
    }
    let required = Semantic { usage: if profile.is_pixel() { "COLOR" } else { "POSITION" }.into(), index: 0 };
    if !shader.outputs.iter().any(|output| output.semantic == required) {
        return span.error(format!("this shader must write {}0", required.usage));
    }
    Ok(interface)
}

fn declaration(semantic: &Semantic) -> Option<u32> {
    let usage = USAGES.iter().position(|usage| usage.eq_ignore_ascii_case(&semantic.usage))?;
    (semantic.index < 16).then(|| tokens::usage_declaration(usage as u32, semantic.index))
}

fn input(semantic: &Semantic, mask: u8, next: u32, profile: &Profile) -> Option<Port> {
    let bare =
        |file, number, mask| Some(Port { file, number, mask, declaration: Some(tokens::usage_declaration(0, 0)) });
    let declared =
        |mask| Some(Port { file: File::Input, number: next, mask, declaration: Some(declaration(semantic)?) });
    // A mask runs from x, as Microsoft's do.
    let mask = (mask + 1).next_power_of_two() - 1;
    match (semantic.usage.as_str(), semantic.index, profile.is_model_3()) {
        _ if !profile.is_pixel() => declared(15),
        ("VPOS", 0, true) => bare(File::Miscellaneous, 0, 3),
        ("VFACE", 0, true) => bare(File::Miscellaneous, 1, 15),
        ("POSITION", 0, _) => None,
        (_, _, true) => declared(mask),
        ("COLOR", index @ 0..2, false) => bare(File::Input, index, mask),
        ("TEXCOORD", index @ 0..8, false) => bare(File::AddressOrTexture, index, mask),
        _ => None,
    }
}

fn output(semantic: &Semantic, mask: u8, next: u32, profile: &Profile) -> Option<Port> {
    let fixed = |file, number| Some(Port { file, number, mask, declaration: None });
    match (semantic.usage.as_str(), semantic.index, profile.is_pixel()) {
        ("COLOR", index @ 0..4, true) => fixed(File::Color, index),
        ("DEPTH", 0, true) => fixed(File::Depth, 0),
        (_, _, true) => None,
        _ if profile.is_model_3() => {
            Some(Port { file: File::Output, number: next, mask, declaration: Some(declaration(semantic)?) })
        }
        ("POSITION", 0, _) => fixed(File::Rasterizer, 0),
        ("FOG", 0, _) => fixed(File::Rasterizer, 1),
        ("PSIZE", 0, _) => fixed(File::Rasterizer, 2),
        ("COLOR", index @ 0..2, _) => fixed(File::VertexColor, index),
        ("TEXCOORD", index @ 0..8, _) => fixed(File::Output, index),
        _ => None,
    }
}
