//! Translates Direct3D 9 instructions to SPIR-V, one at a time. Each register is a variable; drivers turn those into SSA
//! form and drop the components that nothing uses.
//!
//! | Set | Binding | Resource |
//! | --- | --- | --- |
//! | 0 | 0, 1 | The vertex and the pixel shader's constants, if it has any |
//! | 1 | N | Pixel sampler N |
//! | 2 | N | Vertex sampler N |
//! | 3 | 0 | The vertex shader's constants again, if it reads them through `a0` |

mod arithmetic;
mod flow;
mod math;
mod pixel;
mod registers;
mod stages;
mod texture;
mod vertex;

pub use pixel::{PixelVariant, has_huge_constants, translate_pixel};
pub use vertex::{InputKind, VertexVariant, translate_vertex};

use super::Shader;
use super::builder::{Builder, ConstantBlock, Float4, Function, Guard, Range, Sampler, Variable};
use super::constants::literals;
use super::instruction::{Instruction, Register};
use super::opcode::{Category, MiscOp, Op};
use crate::xna::{PIXEL_SAMPLERS, Stage, TextureKind};
use rustc_hash::FxHashMap;

/// What an input holds when nothing provides it.
const MISSING: [f32; 4] = [0.0, 0.0, 0.0, 1.0];
/// What `oD0` holds until the vertex shader writes it.
const WHITE: [f32; 4] = [1.0; 4];

struct Translator<'a> {
    shader: &'a Shader,
    spirv: Builder,
    literals: FxHashMap<Register, [u32; 4]>,
    constant_range: Range,
    texel_range: Range,
    block: Option<ConstantBlock>,
    /// The same constants as a storage buffer, for reads through `a0`.
    indexed_block: Option<ConstantBlock>,
    samplers: [Option<Sampler>; PIXEL_SAMPLERS],
    registers: FxHashMap<Register, Variable<f32, 4>>,
    /// The screen-space derivatives of the inputs that divergent code needs them for.
    gradients: FxHashMap<Register, [Variable<f32, 4>; 2]>,
    address: Option<Variable<i32, 4>>,
    counter: Option<Variable<i32, 1>>,
    predicate: Option<Variable<bool, 4>>,
    killed: Option<Variable<bool, 1>>,
    iterations: Option<Variable<i32, 1>>,
    subroutines: FxHashMap<Register, Function>,
    open: Vec<flow::Construct>,
}

impl<'a> Translator<'a> {
    fn new(shader: &'a Shader, stage_kinds: &[TextureKind], guard: Guard) -> Self {
        let mut spirv = Builder::new();
        spirv.guard = guard;
        let (constants_binding, sampler_set) = if shader.stage() == Stage::Vertex { (0, 2) } else { (1, 1) };
        let vectors = shader.constants.words() / 4;
        let block = (vectors > 0).then(|| spirv.uniform_block(0, constants_binding, vectors));
        let mut samplers = [None; PIXEL_SAMPLERS];
        for sampler in shader.samplers() {
            let register = usize::from(sampler.register);
            let kind = sampler.kind.or(stage_kinds.get(register).copied()).unwrap_or_default();
            samplers[register] = Some(spirv.sampler(sampler_set, register as u32, kind));
        }
        Self {
            shader,
            spirv,
            literals: literals(&shader.instructions).collect(),
            constant_range: Range::ANY,
            texel_range: Range::ANY,
            block,
            indexed_block: None,
            samplers,
            registers: FxHashMap::default(),
            gradients: FxHashMap::default(),
            address: None,
            counter: None,
            predicate: None,
            killed: None,
            iterations: None,
            subroutines: FxHashMap::default(),
            open: Vec::new(),
        }
    }

    /// Writes the main routine, what `outputs` adds to its end, and the subroutines.
    fn finish(mut self, outputs: impl FnOnce(&mut Self)) -> Vec<u32> {
        let instructions = &self.shader.instructions;
        let first_label = instructions.iter().position(|instruction| instruction.op == Op::Label);
        let (main, subroutines) = instructions.split_at(first_label.unwrap_or(instructions.len()));
        self.run(main);
        outputs(&mut self);
        self.run(subroutines);
        self.spirv.finish(self.shader.stage(), self.shader.interface.writes_depth)
    }

    fn run(&mut self, instructions: &[Instruction]) {
        let mut rest = instructions;
        while let [first, after @ ..] = rest {
            // A co-issued pair reads all its sources before either writes.
            let partner = after.first().filter(|second| second.coissue);
            let first_result = self.evaluate(first);
            let partner_result = partner.and_then(|partner| self.evaluate(partner));
            if let Some(result) = first_result {
                self.write(first, result);
            }
            if let (Some(partner), Some(result)) = (partner, partner_result) {
                self.write(partner, result);
            }
            rest = if partner.is_some() { &after[1..] } else { after };
        }
    }

    /// Returns the value for the destination, if the instruction has a float result.
    fn evaluate(&mut self, instruction: &Instruction) -> Option<Float4> {
        match instruction.op.category() {
            Category::Arithmetic(op) => return Some(self.arithmetic(op, instruction)),
            Category::Stage(op) => return Some(self.texture_stage(op, instruction)),
            Category::Flow(op) => self.flow(op, instruction),
            Category::Misc(op) => match op {
                MiscOp::TexLd | MiscOp::TexLdD | MiscOp::TexLdL => return Some(self.texture_load(instruction)),
                MiscOp::Dsx | MiscOp::Dsy => return Some(self.derivative(instruction)),
                MiscOp::TexKill => self.kill(instruction),
                MiscOp::TexDepth => self.depth_from_register(instruction),
                MiscOp::SetP => self.set_predicate(instruction),
                MiscOp::Dcl | MiscOp::Def | MiscOp::DefI | MiscOp::DefB => {}
            },
        }
        None
    }
}
