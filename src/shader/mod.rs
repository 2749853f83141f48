//! Direct3D 9 shader bytecode: parsed, disassembled and translated to SPIR-V.
//!
//! [`Shader::parse`] makes every check, so that translation, which happens at a draw, has no way to fail.
//! `docs/shaders.md` gives the arithmetic rules and the limits.

mod builder;
mod constants;
mod decode;
mod disassemble;
mod error;
mod expression;
mod facts;
mod float_controls;
mod instruction;
mod interface;
mod mask;
mod opcode;
mod position;
mod sprite;
mod structure;
#[cfg(test)]
mod testing;
mod translate;
mod version;

pub use constants::{ConstantLayout, RegisterSet};
pub use error::*;
pub use facts::Facts;
pub use float_controls::preserve_special_floats;
pub use interface::SamplerUse;
pub use position::{Estimate, Position};
pub use translate::{InputKind, PixelVariant, VertexVariant, has_huge_constants, translate_pixel, translate_vertex};

use crate::xna::{Semantic, Stage, Usage};
use instruction::Instruction;
use interface::Interface;
use std::hash::{Hash, Hasher};
use std::ops::Range;
use version::{Models, Version};

/// A hash of bytecode that is the same in every run and on every machine, and long enough to stand for it.
pub type Fingerprint = u128;

/// A vertex or pixel shader that is known to be valid. Shaders are equal if their bytecode is.
#[derive(Debug)]
pub struct Shader {
    version: Version,
    tokens: Vec<u32>,
    fingerprint: Fingerprint,
    comments: Vec<Range<usize>>,
    instructions: Vec<Instruction>,
    interface: Interface,
    constants: ConstantLayout,
    /// How deep loops nest, through calls too.
    loop_depth: usize,
}

impl PartialEq for Shader {
    fn eq(&self, other: &Self) -> bool {
        self.fingerprint == other.fingerprint
    }
}

impl Eq for Shader {}

impl Hash for Shader {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.fingerprint.hash(hasher);
    }
}

impl Shader {
    /// Bytes after the end token are ignored.
    pub fn parse(bytecode: &[u8]) -> Result<Self, ShaderError> {
        let decode::Program { version, tokens, comments, mut instructions } = decode::program(bytecode)?;
        let loop_depth = structure::check(&mut instructions)?;
        let interface = Interface::of(version, &instructions)?;
        let constants = ConstantLayout::of(&instructions, comments.iter().map(|range| &tokens[range.clone()]));
        let fingerprint = xxhash_rust::xxh3::xxh3_128(&bytecode[..tokens.len() * 4]);
        Ok(Self { version, tokens, fingerprint, comments, instructions, interface, constants, loop_depth })
    }

    pub fn stage(&self) -> Stage {
        self.version.stage
    }

    /// The bytecode, from the version token to the end token.
    pub fn tokens(&self) -> &[u32] {
        &self.tokens
    }

    pub fn fingerprint(&self) -> Fingerprint {
        self.fingerprint
    }

    /// The number of instructions.
    pub fn length(&self) -> usize {
        self.instructions.len()
    }

    /// The contents of each comment block, with the byte offset of their first word.
    pub fn comments(&self) -> impl Iterator<Item = (usize, &[u32])> {
        self.comments.iter().map(|range| (range.start * 4, &self.tokens[range.clone()]))
    }

    /// The inputs that the shader reads. Each one's SPIR-V location is its index here.
    pub fn inputs(&self) -> &[Semantic] {
        &self.interface.input_semantics
    }

    /// The samplers that the shader reads, in ascending order.
    pub fn samplers(&self) -> &[SamplerUse] {
        &self.interface.samplers
    }

    pub fn constants(&self) -> &ConstantLayout {
        &self.constants
    }

    /// A bit for each colour target that the shader writes.
    pub fn color_outputs(&self) -> u8 {
        self.interface.color_outputs
    }

    /// Whether a pixel shader may leave out a pixel that it is run for.
    fn can_discard(&self) -> bool {
        self.instructions.iter().any(|instruction| instruction.op == opcode::Op::TexKill)
    }

    /// Whether this is a vertex shader whose colour outputs lie from 0 to 1.
    pub fn saturates_colors(&self) -> bool {
        self.stage() == Stage::Vertex && !self.version.is(Models::VS3)
    }

    pub fn writes_point_size(&self) -> bool {
        self.interface.output(Semantic { usage: Usage::PointSize, index: 0 }).is_some()
    }
}
