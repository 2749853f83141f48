//! Where each constant register lies in a shader's uniform block.
//!
//! The block holds the float registers in ascending order, then the integer registers, the bump matrices and the
//! booleans. It leaves out what the shader does not read. The registers that a relative address can reach are followed by
//! a vector of zeros, which stands for every address out of range.

use super::instruction::*;
use super::opcode::Op;
use std::ops::Range;

const HARDWARE_FLOAT_CONSTANTS: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum RegisterSet {
    Float,
    Int,
    Bool,
}

/// A set of register numbers.
#[derive(Clone, Copy, Debug, Default)]
struct Registers([u64; FLOAT_CONSTANTS / 64]);

impl Registers {
    fn insert(&mut self, register: usize) {
        self.0[register / 64] |= 1 << (register % 64);
    }

    fn contains(&self, register: usize) -> bool {
        self.0.get(register / 64).is_some_and(|word| word >> (register % 64) & 1 != 0)
    }

    fn len(&self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }

    /// How many members come before this one.
    fn rank(&self, register: usize) -> Option<usize> {
        self.contains(register).then(|| {
            let mut below = *self;
            below.0[register / 64] &= (1 << (register % 64)) - 1;
            below.0[register / 64 + 1..].fill(0);
            below.len()
        })
    }
}

#[derive(Clone, Debug, Default)]
pub struct ConstantLayout {
    /// The registers in the block, for each `RegisterSet`.
    stored: [Registers; 3],
    /// The registers that the shader gives a value itself, which no parameter overrides.
    defined: [Registers; 3],
    bump_stages: Registers,
    /// Relative addresses reach the float registers below this, which all lie at their own numbers.
    indexable: usize,
    is_read_through_address: bool,
    indexable_literals: Vec<(usize, [u32; 4])>,
}

impl ConstantLayout {
    pub(super) fn of<'a>(instructions: &[Instruction], mut comments: impl Iterator<Item = &'a [u32]>) -> Self {
        let mut layout = Self::default();
        let mut bases = Registers::default();
        for (register, _) in literals(instructions) {
            if let Some(set) = RegisterSet::of(register.file) {
                layout.defined[set as usize].insert(register.index.into());
            }
        }
        for instruction in instructions {
            instruction.for_each_read(|Source { register, relative, .. }| {
                let index = usize::from(register.index);
                let Some(set) = RegisterSet::of(register.file) else { return };
                if relative.is_some() {
                    bases.insert(index);
                    layout.is_read_through_address |= matches!(relative, Some(Relative::Address(_)));
                } else if !layout.defined[set as usize].contains(index) {
                    layout.stored[set as usize].insert(index);
                }
            });
            if matches!(instruction.op, Op::TexBem | Op::TexBemL | Op::Bem) {
                layout.bump_stages.insert(instruction.destination.register.index.into());
            }
        }
        if bases.len() > 0 {
            layout.make_indexable(bases, &comments.find_map(float_parameters).unwrap_or_default(), instructions);
        }
        layout
    }

    /// Stores every float register up to the end of the constant table. A relative address that starts outside the
    /// table, among literals or a preshader's results, has no known bound but the hardware's.
    fn make_indexable(&mut self, bases: Registers, parameters: &[Range<usize>], instructions: &[Instruction]) {
        let in_table = |base| parameters.iter().any(|range| range.contains(&base));
        let bounded = (0..FLOAT_CONSTANTS).filter(|&base| bases.contains(base)).all(in_table);
        let table_end = parameters.iter().map(|range| range.end).max().unwrap_or(0);
        self.indexable = table_end.clamp(if bounded { 0 } else { HARDWARE_FLOAT_CONSTANTS }, FLOAT_CONSTANTS);
        (0..self.indexable).for_each(|register| self.stored[RegisterSet::Float as usize].insert(register));
        self.indexable_literals = literals(instructions)
            .filter(|(register, _)| register.file == File::Float && usize::from(register.index) < self.indexable)
            .map(|(register, value)| (register.index.into(), value))
            .collect();
    }

    /// The size of the block: a multiple of 4, and 0 if there is none.
    pub fn words(&self) -> usize {
        self.start(RegisterSet::Bool) + self.stored[RegisterSet::Bool as usize].len().next_multiple_of(4)
    }

    /// The word at which a register's value goes, if the shader takes it from outside: four `f32`, four `i32`, or one
    /// word that is 0 or 1.
    pub fn slot(&self, set: RegisterSet, register: u32) -> Option<usize> {
        if self.defined[set as usize].contains(register as usize) {
            return None;
        }
        let rank = self.stored[set as usize].rank(register as usize)?;
        let offset = match set {
            RegisterSet::Float if rank >= self.indexable => rank * 4 + self.zero_words(),
            RegisterSet::Float | RegisterSet::Int => rank * 4,
            RegisterSet::Bool => rank,
        };
        Some(self.start(set) + offset)
    }

    /// The word at which a texture stage's bump mapping state goes, if the shader reads it. It is six `f32`:
    /// `BumpEnvMat00`, `01`, `10` and `11`, `BumpEnvLScale` and `BumpEnvLOffset`.
    pub fn bump_slot(&self, stage: u32) -> Option<usize> {
        Some(self.bump_start() + self.bump_stages.rank(stage as usize)? * 8)
    }

    /// What a block holds before any slot is written: zeros, and the literals that a relative address can reach.
    pub fn initial_words(&self) -> Vec<u32> {
        let mut words = vec![0; self.words()];
        for (register, value) in &self.indexable_literals {
            words[register * 4..][..4].copy_from_slice(value);
        }
        words
    }

    /// Whether a register is chosen by `a0`, and so may be another for each vertex.
    pub fn is_read_through_address(&self) -> bool {
        self.is_read_through_address
    }

    pub(super) fn indexable(&self) -> usize {
        self.indexable
    }

    fn start(&self, set: RegisterSet) -> usize {
        match set {
            RegisterSet::Float => 0,
            RegisterSet::Int => self.stored[RegisterSet::Float as usize].len() * 4 + self.zero_words(),
            RegisterSet::Bool => self.bump_start() + self.bump_stages.len() * 8,
        }
    }

    fn zero_words(&self) -> usize {
        if self.indexable > 0 { 4 } else { 0 }
    }

    fn bump_start(&self) -> usize {
        self.start(RegisterSet::Int) + self.stored[RegisterSet::Int as usize].len() * 4
    }
}

impl RegisterSet {
    fn of(file: File) -> Option<Self> {
        use File::*;
        match file {
            Float => Some(Self::Float),
            Int => Some(Self::Int),
            Bool => Some(Self::Bool),
            Temporary | Input | Address | Texture | Coordinate | Rasterizer | VertexColor | VertexCoordinate
            | Output | Color | Depth | Sampler | Counter | Fragment | Label | Predicate => None,
        }
    }
}

/// What `def`, `defi` and `defb` give. They hold for the whole shader, and the last one for a register wins.
pub(super) fn literals(instructions: &[Instruction]) -> impl Iterator<Item = (Register, [u32; 4])> {
    instructions.iter().filter_map(|instruction| {
        let Detail::Literal(value) = instruction.detail else { return None };
        Some((instruction.destination.register, value))
    })
}

/// The float registers of each parameter, if the comment is a constant table.
fn float_parameters(comment: &[u32]) -> Option<Vec<Range<usize>>> {
    const TAG: u32 = u32::from_le_bytes(*b"CTAB");
    const FLOAT_SET: u32 = 2;
    let [TAG, table @ ..] = comment else { return None };
    let &[_size, _creator, _version, count, offset, ..] = table else { return None };
    let entries = table.get(offset as usize / 4..)?.as_chunks().0.get(..count as usize)?;
    let registers = |&[_name, set_and_first, count, _type, _default]: &[u32; 5]| {
        let first = (set_and_first >> 16) as usize;
        (set_and_first & 0xffff == FLOAT_SET).then_some(first..first + (count & 0xffff) as usize)
    };
    Some(entries.iter().filter_map(registers).collect())
}
