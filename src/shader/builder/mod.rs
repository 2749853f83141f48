//! A small writer of SPIR-V 1.3.
//!
//! A [`Value`] carries its scalar type and width in its Rust type, and [`Branch`] and [`Loop`] are consumed by what
//! closes them, so mismatched operands and half-built constructs do not compile. A float value also carries a
//! [`Range`], which follows it through variables and branches.

mod control;
mod image;
mod memory;
mod range;
mod value;

pub use control::{Branch, Function, Loop};
pub use image::{Lod, Sampler};
pub use memory::{ConstantBlock, Slot, Variable};
pub use range::Range;
pub use value::*;

use crate::xna::Stage;
use rustc_hash::FxHashMap;
use spirv::{AddressingModel, Capability, Decoration, ExecutionMode, ExecutionModel, MemoryModel, Op};

type Id = u32;

const VERSION_1_3: u32 = 0x0001_0300;
/// The GLSL.std.450 instruction set.
const EXTENDED: Id = 1;
const MAIN: Id = 2;

#[derive(Default)]
struct Section(Vec<u32>);

impl Section {
    fn push(&mut self, op: Op, head: &[u32], tail: &[u32]) {
        self.0.push(((1 + head.len() + tail.len()) as u32) << 16 | op as u32);
        self.0.extend_from_slice(head);
        self.0.extend_from_slice(tail);
    }
}

/// How a product is kept from being NaN when a factor is zero.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Guard {
    /// A factor that may be infinite or NaN is replaced by zero where the other is zero.
    #[default]
    Select,
    /// Such a factor is clamped to the finite floats. One clamp serves all the products that a value is in.
    Clamp,
    /// Both factors are selected, which the driver folds into the hardware's legacy multiply.
    Native,
}

/// A module, with its entry point open for code.
#[derive(Default)]
pub struct Builder {
    next_id: Id,
    interface: Vec<Id>,
    decorations: Section,
    globals: Section,
    code: Section,
    /// Scalars and vectors, by kind and width; 0 until needed.
    numeric_types: [[Id; 4]; 4],
    /// All other types and constants, by opcode, type and operands.
    interned: FxHashMap<[u32; 9], Id>,
    ranges: memory::Ranges,
    pub guard: Guard,
}

impl Builder {
    pub fn new() -> Self {
        let mut builder = Self { next_id: MAIN + 1, ..Self::default() };
        builder.code.0.reserve(1024);
        builder.globals.0.reserve(256);
        builder.interned.reserve(32);
        builder.begin_function(Function(MAIN));
        builder
    }

    pub fn finish(mut self, stage: Stage, writes_depth: bool) -> Vec<u32> {
        self.end_function();
        let mut module = Section(Vec::with_capacity(256 + self.globals.0.len() + self.code.0.len()));
        module.0.extend([spirv::MAGIC_NUMBER, VERSION_1_3, 0, self.next_id, 0]);
        module.push(Op::Capability, &[Capability::Shader as u32], &[]);
        module.push(Op::ExtInstImport, &[EXTENDED], &string("GLSL.std.450"));
        module.push(Op::MemoryModel, &[AddressingModel::Logical as u32, MemoryModel::GLSL450 as u32], &[]);
        let model = if stage == Stage::Vertex { ExecutionModel::Vertex } else { ExecutionModel::Fragment };
        module.push(Op::EntryPoint, &[model as u32, MAIN], &[string("main"), self.interface].concat());
        if stage == Stage::Pixel {
            module.push(Op::ExecutionMode, &[MAIN, ExecutionMode::OriginUpperLeft as u32], &[]);
        }
        if writes_depth {
            module.push(Op::ExecutionMode, &[MAIN, ExecutionMode::DepthReplacing as u32], &[]);
        }
        for section in [self.decorations, self.globals, self.code] {
            module.0.extend(section.0);
        }
        module.0
    }

    fn id(&mut self) -> Id {
        self.next_id += 1;
        self.next_id - 1
    }

    /// Declares a constant, or a type if there is no `ty`, unless it is declared already.
    fn intern(&mut self, op: Op, ty: Option<Id>, operands: &[u32]) -> Id {
        let mut key = [0; 9];
        key[..2].copy_from_slice(&[op as u32, ty.unwrap_or(0)]);
        key[2..][..operands.len()].copy_from_slice(operands);
        *self.interned.entry(key).or_insert_with(|| {
            let id = self.next_id;
            self.next_id += 1;
            match ty {
                Some(ty) => self.globals.push(op, &[ty, id], operands),
                None => self.globals.push(op, &[id], operands),
            }
            id
        })
    }

    fn numeric_type(&mut self, kind: Kind, width: usize) -> Id {
        if self.numeric_types[kind as usize][width - 1] == 0 {
            self.numeric_types[kind as usize][width - 1] = match kind {
                _ if width > 1 => {
                    let scalar = self.numeric_type(kind, 1);
                    self.intern(Op::TypeVector, None, &[scalar, width as u32])
                }
                Kind::Float => self.intern(Op::TypeFloat, None, &[32]),
                Kind::Signed => self.intern(Op::TypeInt, None, &[32, 1]),
                Kind::Unsigned => self.intern(Op::TypeInt, None, &[32, 0]),
                Kind::Bool => self.intern(Op::TypeBool, None, &[]),
            };
        }
        self.numeric_types[kind as usize][width - 1]
    }

    fn decorate(&mut self, target: Id, decoration: Decoration, operands: &[u32]) {
        self.decorations.push(Op::Decorate, &[target, decoration as u32], operands);
    }

    /// Writes an instruction that has a result, and returns the result's id.
    fn instruction(&mut self, op: Op, ty: Id, operands: &[u32]) -> Id {
        let id = self.id();
        self.code.push(op, &[ty, id], operands);
        id
    }
}

fn string(text: &str) -> Vec<u32> {
    let mut bytes = text.as_bytes().to_vec();
    bytes.resize((text.len() + 1).next_multiple_of(4), 0);
    bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect()
}
