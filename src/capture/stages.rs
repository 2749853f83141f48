//! Puts back the shaders and constants that were in force when a capture began.
//!
//! The effect that set them may since have been changed or disposed. So each gets an effect of its own, with the same
//! instructions, and with arrays of registers for parameters.

use std::fmt::Write;
use std::io::Result;

use super::script::Script;
use crate::device::Stages;
use crate::shader::{RegisterSet, Shader};
use crate::trace::Call;
use crate::xna::{Enumerated, Stage};

/// More registers than any shader model has.
const MOST_REGISTERS: u32 = 8192;
const BUMP_STATES: [&str; 6] =
    ["BumpEnvMat00", "BumpEnvMat01", "BumpEnvMat10", "BumpEnvMat11", "BumpEnvLScale", "BumpEnvLOffset"];

/// `are_wanted` is indexed by `Stage`.
pub fn restore(script: &mut Script, stages: &Stages, are_wanted: [bool; 2]) -> Result<()> {
    for &stage in Stage::ALL.iter().filter(|&&stage| are_wanted[stage as usize]) {
        let Some((shader, constants)) = stages.get(stage) else { continue };
        let (source, values) = effect_for(shader, constants);
        let effect = script.create_effect(&source)?;
        script.call(Call::ApplyEffect { effect, pass: 0, values: bytemuck::cast_slice(&values) })?;
    }
    Ok(())
}

/// Gives the source of the effect, and the values of its parameters.
fn effect_for(shader: &Shader, constants: &[u32]) -> (String, Vec<u32>) {
    let (layout, tokens) = (shader.constants(), shader.tokens());
    let (mut parameters, mut body, mut states, mut values) = <(String, String, String, Vec<u32>)>::default();
    let sets = [
        (RegisterSet::Float, "float4", 'c', 4),
        (RegisterSet::Int, "int4", 'i', 4),
        (RegisterSet::Bool, "bool", 'b', 1),
    ];
    for (set, kind, letter, words) in sets {
        let Some(last) = (0..MOST_REGISTERS).rfind(|&register| layout.slot(set, register).is_some()) else { continue };
        _ = writeln!(parameters, "{kind} {set:?}Registers[{}];", last + 1);
        _ = writeln!(body, "bind {letter}0, {set:?}Registers");
        for register in 0..=last {
            let end = values.len() + 4;
            values.extend(layout.slot(set, register).into_iter().flat_map(|slot| &constants[slot..slot + words]));
            values.resize(end, 0);
        }
    }
    for (stage, slot) in (0..8).filter_map(|stage| Some((stage, layout.bump_slot(stage)?))) {
        for (name, &word) in BUMP_STATES.iter().zip(&constants[slot..]) {
            _ = writeln!(states, "{name}[{stage}] = {:?};", f32::from_bits(word));
        }
    }
    // The comments name the parameters of the old effect. Each starts one token before its contents.
    let mut next = 1;
    let comments = shader.comments().map(|(offset, words)| offset / 4 - 1..offset / 4 + words.len());
    for skipped in comments.chain(std::iter::once(tokens.len() - 1..tokens.len())) {
        tokens[next..skipped.start].iter().for_each(|token| _ = writeln!(body, "dword {token:#x}"));
        next = skipped.end;
    }
    let (model, state) = match shader.stage() {
        Stage::Vertex => ("vs", "VertexShader"),
        Stage::Pixel => ("ps", "PixelShader"),
    };
    let [minor, major, ..] = tokens[0].to_le_bytes();
    let technique = format!("technique LeftInForce {{ pass {state}Only {{\n{states}{state} = Kept;\n}} }}");
    (format!("{parameters}shader Kept {{\n{model}_{major}_{minor}\n{body}}}\n{technique}\n"), values)
}
