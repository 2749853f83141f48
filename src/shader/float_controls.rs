//! Tells a driver that a translated shader depends on infinities and NaNs.
//!
//! Without this, Vulkan lets a driver assume that there are none. Only those that really do so are given it, since it
//! keeps the others from optimisations that do us no harm.

use spirv::{Capability, ExecutionMode, Op};

const HEADER_WORDS: usize = 5;
const FLOAT_BITS: u32 = 32;
/// "SPV_KHR_float_controls", padded with zeros to whole words.
const EXTENSION: &[u8; 24] = b"SPV_KHR_float_controls\0\0";

fn instruction(op: Op, operands: &[u32]) -> Vec<u32> {
    [&[(1 + operands.len() as u32) << 16 | op as u32], operands].concat()
}

/// Adds `SignedZeroInfNanPreserve` to a module from the translator. The device needs `VK_KHR_shader_float_controls`.
pub fn preserve_special_floats(module: &[u32]) -> Vec<u32> {
    let (header, mut rest) = module.split_at(HEADER_WORDS);
    let mut declared = header.to_vec();
    while let Some(&first) = rest.first() {
        let words;
        (words, rest) = rest.split_at(first as usize >> 16);
        // The one import lies where capabilities end and extensions belong.
        if first & 0xFFFF == Op::ExtInstImport as u32 {
            let name = Vec::from_iter(EXTENSION.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)));
            declared.extend(instruction(Op::Capability, &[Capability::SignedZeroInfNanPreserve as u32]));
            declared.extend(instruction(Op::Extension, &name));
        }
        declared.extend_from_slice(words);
        if first & 0xFFFF == Op::EntryPoint as u32 {
            let mode = ExecutionMode::SignedZeroInfNanPreserve as u32;
            declared.extend(instruction(Op::ExecutionMode, &[words[2], mode, FLOAT_BITS]));
        }
    }
    declared
}
