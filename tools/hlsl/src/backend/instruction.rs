//! Instructions, before their registers have numbers.

use smallvec::SmallVec;

use crate::intrinsic::{Lookup, Mode};
use crate::ir::{Count, Element};
use crate::profile::Profile;
use crate::program::VariableId;

#[rustfmt::skip]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Opcode {
    Mov, Add, Mul, Mad, Min, Max, Abs, Frc, Cmp, Sge, Slt, Dsx, Dsy,
    Rcp, Rsq, Exp, Log, Dp3, Dp4, SinCos, Sample(Lookup), Kill, Mova,
    IfNotNegative, Else, EndIf, Rep, BreakIfNegative, EndRep,
}

impl Opcode {
    /// It reads one component and computes one number.
    pub fn is_scalar(self) -> bool {
        matches!(self, Self::Rcp | Self::Rsq | Self::Exp | Self::Log)
    }

    /// The swizzles of its sources do not line up with the lanes that it writes.
    pub fn reads_whole_vectors(self) -> bool {
        matches!(self, Self::Dp3 | Self::Dp4 | Self::SinCos | Self::Sample(_))
    }

    /// How many of its `operands` make each source, if it reads whole vectors.
    pub fn source_width(self, operands: usize) -> usize {
        match self {
            Self::Dp3 | Self::Dp4 => operands / 2,
            Self::Sample(Lookup { mode: Mode::Gradients, .. }) => operands / 3,
            _ => operands,
        }
    }

    /// Each of its results has a lane of its own.
    pub fn has_channels(self) -> bool {
        matches!(self, Self::SinCos | Self::Sample(_))
    }

    /// The name in assembly, and any comparison.
    #[rustfmt::skip]
    pub fn mnemonic(self) -> (&'static str, Option<&'static str>) {
        let plain = match self {
            Self::IfNotNegative => return ("if", Some("ge")),
            Self::BreakIfNegative => return ("break", Some("lt")),
            Self::Mov => "mov", Self::Add => "add", Self::Mul => "mul", Self::Mad => "mad", Self::Min => "min",
            Self::Max => "max", Self::Abs => "abs", Self::Frc => "frc", Self::Cmp => "cmp", Self::Sge => "sge",
            Self::Slt => "slt", Self::Dsx => "dsx", Self::Dsy => "dsy", Self::Rcp => "rcp", Self::Rsq => "rsq",
            Self::Exp => "exp", Self::Log => "log", Self::Dp3 => "dp3", Self::Dp4 => "dp4", Self::SinCos => "sincos",
            Self::Kill => "texkill", Self::Mova => "mova", Self::Else => "else", Self::EndIf => "endif",
            Self::Rep => "rep", Self::EndRep => "endrep",
            Self::Sample(lookup) => match lookup.mode {
                Mode::Plain => "texld", Mode::Projected => "texldp", Mode::Biased => "texldb", Mode::Level => "texldl",
                Mode::Gradients => "texldd",
            },
        };
        (plain, None)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Register {
    Temporary(usize),
    /// A parameter, and a register within it.
    Uniform(VariableId, u32),
    Literal(usize),
    /// One that the preshader fills.
    Computed(usize),
    Input(usize),
    Output(usize),
    Sampler(Element),
    Counter(Count),
    Address,
}

impl Register {
    pub fn is_constant(self) -> bool {
        matches!(self, Self::Uniform(..) | Self::Literal(_) | Self::Computed(_))
    }
}

/// Something for each lane that matters.
pub type Lanes<T> = [Option<T>; 4];

pub fn mask<T>(lanes: &Lanes<T>) -> u8 {
    (0..4).fold(0, |mask, lane| mask | u8::from(lanes[lane].is_some()) << lane)
}

pub fn lanes_of(mask: u8) -> impl DoubleEndedIterator<Item = u8> + Clone {
    (0..4).filter(move |lane| mask >> lane & 1 == 1)
}

pub const IDENTITY: [u8; 4] = [0, 1, 2, 3];

/// A swizzle of the profile that reads the wanted components.
pub fn complete(wanted: Lanes<u8>, profile: &Profile) -> Option<[u8; 4]> {
    let fits = |swizzle: &[u8; 4]| wanted.iter().zip(swizzle).all(|(wanted, read)| wanted.is_none_or(|it| it == *read));
    let basic =
        [[0; 4], [1; 4], [2; 4], [3; 4], IDENTITY, [1, 2, 0, 3], [2, 0, 1, 3], [3, 2, 1, 0]].into_iter().find(fits);
    let any = wanted.iter().flatten().last().map(|&last| wanted.map(|component| component.unwrap_or(last)));
    basic.or(any.filter(|_| profile.has_any_swizzle()))
}

#[derive(Clone, Copy, PartialEq)]
pub struct Source {
    pub register: Register,
    pub swizzle: Lanes<u8>,
    pub negate: bool,
    pub absolute: bool,
    /// The lane of the address register that is added to the register's number.
    pub relative: Option<u8>,
}

impl Source {
    /// Reads these lanes as they lie.
    pub fn plain(register: Register, mask: u8) -> Self {
        let swizzle = IDENTITY.map(|lane| (mask >> lane & 1 == 1).then_some(lane));
        Self { register, swizzle, negate: false, absolute: false, relative: None }
    }

    /// The components that it reads.
    pub fn mask(&self) -> u8 {
        self.swizzle.iter().flatten().fold(0, |mask, component| mask | 1 << component)
    }
}

#[derive(Clone, Copy)]
pub struct Destination {
    pub register: Register,
    pub mask: u8,
    pub saturate: bool,
}

pub struct Instruction {
    pub opcode: Opcode,
    pub destination: Option<Destination>,
    pub sources: SmallVec<[Source; 3]>,
}

impl Instruction {
    pub fn changes_nothing(&self) -> bool {
        match (self.opcode, self.destination, &self.sources[..]) {
            (Opcode::Mov, Some(Destination { register, mask, saturate: false }), [source]) => {
                *source == Source::plain(register, mask)
            }
            _ => false,
        }
    }

    /// What it counts towards a profile's limit.
    pub fn slots(&self) -> u32 {
        match self.opcode {
            Opcode::SinCos => 8,
            Opcode::IfNotNegative | Opcode::BreakIfNegative | Opcode::Rep => 3,
            Opcode::Sample(Lookup { mode: Mode::Gradients, .. }) => 3,
            Opcode::Dsx | Opcode::Dsy | Opcode::EndRep | Opcode::Sample(Lookup { mode: Mode::Level, .. }) => 2,
            _ => 1,
        }
    }
}
