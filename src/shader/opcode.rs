//! The instruction set: which shader models have each instruction, and what operands it takes.

use crate::xna::Stage;

/// A set of shader models. Models that are encoded alike are not told apart: 2.0 may use what 2.x has.
pub type Models = u8;

pub const VS1: Models = 1;
pub const VS2: Models = 2;
pub const VS3: Models = 4;
/// Pixel shaders up to 1.3.
pub const PS1: Models = 8;
pub const PS14: Models = 16;
pub const PS2: Models = 32;
pub const PS3: Models = 64;
pub const VS: Models = VS1 | VS2 | VS3;
pub const PS: Models = PS1 | PS14 | PS2 | PS3;
pub const ALL: Models = VS | PS;
/// Model 2.0 and later.
pub const MODERN: Models = VS2 | VS3 | PS2 | PS3;

#[derive(Clone, Copy, Debug)]
pub struct Version {
    pub stage: Stage,
    pub major: u8,
    pub minor: u8,
    model: Models,
}

impl Version {
    pub fn from_token(token: u32) -> Option<Self> {
        let (stage, model) = match token {
            0xfffe_0100..=0xfffe_0101 => (Stage::Vertex, VS1),
            0xfffe_0200..=0xfffe_0201 => (Stage::Vertex, VS2),
            0xfffe_0300 => (Stage::Vertex, VS3),
            0xffff_0100..=0xffff_0103 => (Stage::Pixel, PS1),
            0xffff_0104 => (Stage::Pixel, PS14),
            0xffff_0200..=0xffff_0201 => (Stage::Pixel, PS2),
            0xffff_0300 => (Stage::Pixel, PS3),
            _ => return None,
        };
        Some(Self { stage, major: (token >> 8) as u8, minor: token as u8, model })
    }

    pub fn is(self, models: Models) -> bool {
        self.model & models != 0
    }
}

/// What an instruction does with the operand that is encoded as its destination.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    Absent,
    Writes,
    /// Writes a register whose number is also a texture stage.
    Staged,
    Reads,
    Declares,
}

/// What a source operand must be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Value,
    /// A register that the instruction may spoil, or a constant that only old hardware needs.
    Unused,
    Sampler,
    Condition,
    Count,
    Counter,
    Label,
}

macro_rules! instructions {
    ($($op:ident = $code:literal $mnemonic:literal $models:expr, $target:ident [$($role:ident)*];)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Op { $($op),* }

        impl Op {
            pub fn from_code(code: u16, version: Version) -> Option<Self> {
                match code {
                    $($code if version.is($models) => Some(Self::$op),)*
                    _ => None,
                }
            }

            pub fn mnemonic(self) -> &'static str {
                match self { $(Self::$op => $mnemonic),* }
            }

            pub fn target(self) -> Target {
                match self { $(Self::$op => Target::$target),* }
            }

            pub fn roles(self) -> &'static [Role] {
                match self { $(Self::$op => &[$(Role::$role),*]),* }
            }
        }
    };
}

instructions! {
    Nop = 0 "nop" ALL, Absent [];
    Mov = 1 "mov" ALL, Writes [Value];
    Add = 2 "add" ALL, Writes [Value Value];
    Sub = 3 "sub" ALL, Writes [Value Value];
    Mad = 4 "mad" ALL, Writes [Value Value Value];
    Mul = 5 "mul" ALL, Writes [Value Value];
    Rcp = 6 "rcp" VS | MODERN, Writes [Value];
    Rsq = 7 "rsq" VS | MODERN, Writes [Value];
    Dp3 = 8 "dp3" ALL, Writes [Value Value];
    Dp4 = 9 "dp4" ALL, Writes [Value Value];
    Min = 10 "min" VS | MODERN, Writes [Value Value];
    Max = 11 "max" VS | MODERN, Writes [Value Value];
    Slt = 12 "slt" VS | MODERN, Writes [Value Value];
    Sge = 13 "sge" VS | MODERN, Writes [Value Value];
    Exp = 14 "exp" VS | MODERN, Writes [Value];
    Log = 15 "log" VS | MODERN, Writes [Value];
    Lit = 16 "lit" VS | MODERN, Writes [Value];
    Dst = 17 "dst" VS | MODERN, Writes [Value Value];
    Lrp = 18 "lrp" ALL, Writes [Value Value Value];
    Frc = 19 "frc" VS | MODERN, Writes [Value];
    M4x4 = 20 "m4x4" VS | MODERN, Writes [Value Value];
    M4x3 = 21 "m4x3" VS | MODERN, Writes [Value Value];
    M3x4 = 22 "m3x4" VS | MODERN, Writes [Value Value];
    M3x3 = 23 "m3x3" VS | MODERN, Writes [Value Value];
    M3x2 = 24 "m3x2" VS | MODERN, Writes [Value Value];
    Call = 25 "call" MODERN, Absent [Label];
    CallNz = 26 "callnz" MODERN, Absent [Label Condition];
    Loop = 27 "loop" MODERN, Absent [Counter Count];
    Ret = 28 "ret" MODERN, Absent [];
    EndLoop = 29 "endloop" MODERN, Absent [];
    Label = 30 "label" MODERN, Absent [Label];
    Dcl = 31 "dcl" VS | MODERN, Declares [];
    Pow = 32 "pow" MODERN, Writes [Value Value];
    Crs = 33 "crs" MODERN, Writes [Value Value];
    Sgn = 34 "sgn" MODERN, Writes [Value Unused Unused];
    Abs = 35 "abs" MODERN, Writes [Value];
    Nrm = 36 "nrm" MODERN, Writes [Value];
    SinCos2 = 37 "sincos" VS2 | PS2, Writes [Value Unused Unused];
    SinCos = 37 "sincos" VS3 | PS3, Writes [Value];
    Rep = 38 "rep" MODERN, Absent [Count];
    EndRep = 39 "endrep" MODERN, Absent [];
    If = 40 "if" MODERN, Absent [Condition];
    IfCompare = 41 "if" MODERN, Absent [Value Value];
    Else = 42 "else" MODERN, Absent [];
    EndIf = 43 "endif" MODERN, Absent [];
    Break = 44 "break" MODERN, Absent [];
    BreakCompare = 45 "break" MODERN, Absent [Value Value];
    MovA = 46 "mova" VS2 | VS3, Writes [Value];
    DefB = 47 "defb" MODERN, Declares [];
    DefI = 48 "defi" MODERN, Declares [];
    TexCoord = 64 "texcoord" PS1, Staged [];
    TexCrd = 64 "texcrd" PS14, Writes [Value];
    TexKill = 65 "texkill" PS, Reads [];
    Tex = 66 "tex" PS1, Staged [];
    TexLd14 = 66 "texld" PS14, Staged [Value];
    TexLd = 66 "texld" PS2 | PS3, Writes [Value Sampler];
    TexBem = 67 "texbem" PS1, Staged [Value];
    TexBemL = 68 "texbeml" PS1, Staged [Value];
    TexReg2Ar = 69 "texreg2ar" PS1, Staged [Value];
    TexReg2Gb = 70 "texreg2gb" PS1, Staged [Value];
    TexM3x2Pad = 71 "texm3x2pad" PS1, Staged [Value];
    TexM3x2Tex = 72 "texm3x2tex" PS1, Staged [Value];
    TexM3x3Pad = 73 "texm3x3pad" PS1, Staged [Value];
    TexM3x3Tex = 74 "texm3x3tex" PS1, Staged [Value];
    TexM3x3Spec = 76 "texm3x3spec" PS1, Staged [Value Value];
    TexM3x3VSpec = 77 "texm3x3vspec" PS1, Staged [Value];
    ExpP = 78 "expp" VS, Writes [Value];
    LogP = 79 "logp" VS, Writes [Value];
    Cnd = 80 "cnd" PS1 | PS14, Writes [Value Value Value];
    Def = 81 "def" ALL, Declares [];
    TexReg2Rgb = 82 "texreg2rgb" PS1, Staged [Value];
    TexDp3Tex = 83 "texdp3tex" PS1, Staged [Value];
    TexM3x2Depth = 84 "texm3x2depth" PS1, Staged [Value];
    TexDp3 = 85 "texdp3" PS1, Staged [Value];
    TexM3x3 = 86 "texm3x3" PS1, Staged [Value];
    TexDepth = 87 "texdepth" PS14, Reads [];
    Cmp = 88 "cmp" PS, Writes [Value Value Value];
    Bem = 89 "bem" PS14, Staged [Value Value];
    Dp2Add = 90 "dp2add" PS2 | PS3, Writes [Value Value Value];
    Dsx = 91 "dsx" PS2 | PS3, Writes [Value];
    Dsy = 92 "dsy" PS2 | PS3, Writes [Value];
    TexLdD = 93 "texldd" PS2 | PS3, Writes [Value Sampler Value Value];
    SetP = 94 "setp" MODERN, Writes [Value Value];
    TexLdL = 95 "texldl" VS3 | PS3, Writes [Value Sampler];
    BreakP = 96 "breakp" MODERN, Absent [Condition];
    Phase = 0xfffd "phase" PS14, Absent [];
}

impl Op {
    /// How many consecutive registers the second source stands for.
    pub fn rows(self) -> u16 {
        match self {
            Self::M4x4 | Self::M3x4 => 4,
            Self::M4x3 | Self::M3x3 => 3,
            Self::M3x2 => 2,
            _ => 1,
        }
    }

    /// Whether it samples the texture stage that has its destination's number.
    pub fn samples_stage(self) -> bool {
        use Op::*;
        self.target() == Target::Staged
            && !matches!(self, TexCoord | TexM3x2Pad | TexM3x3Pad | TexM3x2Depth | TexDp3 | TexM3x3 | Bem)
    }

    /// Whether it reads the texture coordinates that have its destination's number.
    pub fn reads_stage_coordinates(self) -> bool {
        use Op::*;
        self.target() == Target::Staged && !matches!(self, TexReg2Ar | TexReg2Gb | TexReg2Rgb | TexLd14 | Bem)
    }

    /// The instructions that must come directly before it, with the first rows of its matrix.
    pub fn pads(self) -> &'static [Op] {
        use Op::*;
        match self {
            TexM3x2Tex | TexM3x2Depth => &[TexM3x2Pad],
            TexM3x3Tex | TexM3x3Spec | TexM3x3VSpec | TexM3x3 => &[TexM3x3Pad, TexM3x3Pad],
            _ => &[],
        }
    }
}
