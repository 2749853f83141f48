//! The instruction set: which shader models have each instruction, and what operands it takes.
//!
//! The table below is the only list of instructions. The decoder, the disassembler and the translator all work from it.

use super::version::{Models, Version};

/// What an instruction does with the operand that is encoded as its destination.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DestinationUse {
    Absent,
    Writes,
    /// Writes a register whose number is also a texture stage.
    WritesStage,
    Reads,
    Declares,
}

/// What a source operand must be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OperandKind {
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
    ($($(#[$doc:meta])* $category:ident($group:ident) {
        $($op:ident = $code:literal $mnemonic:literal $($models:ident)|+, $destination:ident [$($kind:ident)*];)*
    })*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Op { $($($op,)*)* }

        /// An [`Op`] as one of its own kind, so that the code for each kind can match exhaustively.
        #[derive(Clone, Copy)]
        pub enum Category { $($category($group)),* }

        $(
            $(#[$doc])*
            #[derive(Clone, Copy, PartialEq, Eq)]
            pub enum $group { $($op),* }
        )*

        impl Op {
            pub fn from_code(code: u16, version: Version) -> Option<Self> {
                match code {
                    $($($code if version.is($(Models::$models)|+) => Some(Self::$op),)*)*
                    _ => None,
                }
            }

            pub fn category(self) -> Category {
                match self { $($(Self::$op => Category::$category($group::$op),)*)* }
            }

            pub fn mnemonic(self) -> &'static str {
                match self { $($(Self::$op => $mnemonic,)*)* }
            }

            pub fn destination_use(self) -> DestinationUse {
                match self { $($(Self::$op => DestinationUse::$destination,)*)* }
            }

            pub fn operand_kinds(self) -> &'static [OperandKind] {
                match self { $($(Self::$op => &[$(OperandKind::$kind),*],)*)* }
            }
        }
    };
}

instructions! {
    /// These compute a vector from their sources alone.
    Arithmetic(ArithmeticOp) {
        Mov = 1 "mov" ALL, Writes [Value];
        Add = 2 "add" ALL, Writes [Value Value];
        Sub = 3 "sub" ALL, Writes [Value Value];
        Mad = 4 "mad" ALL, Writes [Value Value Value];
        Mul = 5 "mul" ALL, Writes [Value Value];
        Rcp = 6 "rcp" VS | FROM_SM2, Writes [Value];
        Rsq = 7 "rsq" VS | FROM_SM2, Writes [Value];
        Dp3 = 8 "dp3" ALL, Writes [Value Value];
        Dp4 = 9 "dp4" ALL, Writes [Value Value];
        Min = 10 "min" VS | FROM_SM2, Writes [Value Value];
        Max = 11 "max" VS | FROM_SM2, Writes [Value Value];
        Slt = 12 "slt" VS | FROM_SM2, Writes [Value Value];
        Sge = 13 "sge" VS | FROM_SM2, Writes [Value Value];
        Exp = 14 "exp" VS | FROM_SM2, Writes [Value];
        Log = 15 "log" VS | FROM_SM2, Writes [Value];
        Lit = 16 "lit" VS | FROM_SM2, Writes [Value];
        Dst = 17 "dst" VS | FROM_SM2, Writes [Value Value];
        Lrp = 18 "lrp" ALL, Writes [Value Value Value];
        Frc = 19 "frc" VS | FROM_SM2, Writes [Value];
        M4x4 = 20 "m4x4" VS | FROM_SM2, Writes [Value Value];
        M4x3 = 21 "m4x3" VS | FROM_SM2, Writes [Value Value];
        M3x4 = 22 "m3x4" VS | FROM_SM2, Writes [Value Value];
        M3x3 = 23 "m3x3" VS | FROM_SM2, Writes [Value Value];
        M3x2 = 24 "m3x2" VS | FROM_SM2, Writes [Value Value];
        Pow = 32 "pow" FROM_SM2, Writes [Value Value];
        Crs = 33 "crs" FROM_SM2, Writes [Value Value];
        Sgn = 34 "sgn" FROM_SM2, Writes [Value Unused Unused];
        Abs = 35 "abs" FROM_SM2, Writes [Value];
        Nrm = 36 "nrm" FROM_SM2, Writes [Value];
        SinCos2 = 37 "sincos" VS2 | PS2, Writes [Value Unused Unused];
        SinCos = 37 "sincos" VS3 | PS3, Writes [Value];
        MovA = 46 "mova" VS2 | VS3, Writes [Value];
        TexCrd = 64 "texcrd" PS14, Writes [Value];
        ExpP = 78 "expp" VS, Writes [Value];
        LogP = 79 "logp" VS, Writes [Value];
        Cnd = 80 "cnd" PS1X, Writes [Value Value Value];
        Cmp = 88 "cmp" PS, Writes [Value Value Value];
        Dp2Add = 90 "dp2add" PS2 | PS3, Writes [Value Value Value];
    }
    /// These have no destination.
    Flow(FlowOp) {
        Nop = 0 "nop" ALL, Absent [];
        Call = 25 "call" FROM_SM2, Absent [Label];
        CallNz = 26 "callnz" FROM_SM2, Absent [Label Condition];
        Loop = 27 "loop" FROM_SM2, Absent [Counter Count];
        Ret = 28 "ret" FROM_SM2, Absent [];
        EndLoop = 29 "endloop" FROM_SM2, Absent [];
        Label = 30 "label" FROM_SM2, Absent [Label];
        Rep = 38 "rep" FROM_SM2, Absent [Count];
        EndRep = 39 "endrep" FROM_SM2, Absent [];
        If = 40 "if" FROM_SM2, Absent [Condition];
        IfCompare = 41 "if" FROM_SM2, Absent [Value Value];
        Else = 42 "else" FROM_SM2, Absent [];
        EndIf = 43 "endif" FROM_SM2, Absent [];
        Break = 44 "break" FROM_SM2, Absent [];
        BreakCompare = 45 "break" FROM_SM2, Absent [Value Value];
        BreakP = 96 "breakp" FROM_SM2, Absent [Condition];
        Phase = 0xfffd "phase" PS14, Absent [];
    }
    /// These belong to pixel shaders 1.x. The destination's number is also a texture stage.
    Stage(StageOp) {
        TexCoord = 64 "texcoord" PS11, WritesStage [];
        Tex = 66 "tex" PS11, WritesStage [];
        TexLd14 = 66 "texld" PS14, WritesStage [Value];
        TexBem = 67 "texbem" PS11, WritesStage [Value];
        TexBemL = 68 "texbeml" PS11, WritesStage [Value];
        TexReg2Ar = 69 "texreg2ar" PS11, WritesStage [Value];
        TexReg2Gb = 70 "texreg2gb" PS11, WritesStage [Value];
        TexM3x2Pad = 71 "texm3x2pad" PS11, WritesStage [Value];
        TexM3x2Tex = 72 "texm3x2tex" PS11, WritesStage [Value];
        TexM3x3Pad = 73 "texm3x3pad" PS11, WritesStage [Value];
        TexM3x3Tex = 74 "texm3x3tex" PS11, WritesStage [Value];
        TexM3x3Spec = 76 "texm3x3spec" PS11, WritesStage [Value Value];
        TexM3x3VSpec = 77 "texm3x3vspec" PS11, WritesStage [Value];
        TexReg2Rgb = 82 "texreg2rgb" PS11, WritesStage [Value];
        TexDp3Tex = 83 "texdp3tex" PS11, WritesStage [Value];
        TexM3x2Depth = 84 "texm3x2depth" PS11, WritesStage [Value];
        TexDp3 = 85 "texdp3" PS11, WritesStage [Value];
        TexM3x3 = 86 "texm3x3" PS11, WritesStage [Value];
        Bem = 89 "bem" PS14, WritesStage [Value Value];
    }
    /// These sample, differentiate, discard, set the predicate or declare.
    Misc(MiscOp) {
        Dcl = 31 "dcl" VS | FROM_SM2, Declares [];
        DefB = 47 "defb" FROM_SM2, Declares [];
        DefI = 48 "defi" FROM_SM2, Declares [];
        TexKill = 65 "texkill" PS, Reads [];
        TexLd = 66 "texld" PS2 | PS3, Writes [Value Sampler];
        Def = 81 "def" ALL, Declares [];
        TexDepth = 87 "texdepth" PS14, Reads [];
        Dsx = 91 "dsx" PS2 | PS3, Writes [Value];
        Dsy = 92 "dsy" PS2 | PS3, Writes [Value];
        TexLdD = 93 "texldd" PS2 | PS3, Writes [Value Sampler Value Value];
        SetP = 94 "setp" FROM_SM2, Writes [Value Value];
        TexLdL = 95 "texldl" VS3 | PS3, Writes [Value Sampler];
    }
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
        self.destination_use() == DestinationUse::WritesStage
            && !matches!(self, TexCoord | TexM3x2Pad | TexM3x3Pad | TexM3x2Depth | TexDp3 | TexM3x3 | Bem)
    }

    /// Whether it reads the texture coordinates that have its destination's number.
    pub fn reads_stage_coordinates(self) -> bool {
        use Op::*;
        self.destination_use() == DestinationUse::WritesStage
            && !matches!(self, TexReg2Ar | TexReg2Gb | TexReg2Rgb | TexLd14 | Bem)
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
