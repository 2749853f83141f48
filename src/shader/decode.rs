//! Decodes tokens into instructions.
//!
//! Every check that needs only one instruction is made here. A model's limits on slots and read ports are not enforced,
//! since they change no result.

use super::error::{Fault, MAX_BYTES, MAX_INSTRUCTIONS, ShaderError};
use super::instruction::*;
use super::mask::Mask;
use super::opcode::*;
use super::version::{Models, Version};
use crate::xna::{Semantic, TextureKind};
use std::ops::Range;

const END: u32 = 0xffff;
const COMMENT: u32 = 0xfffe;
const PREDICATED: u32 = 1 << 28;
const COISSUE: u32 = 1 << 30;
const RELATIVE: u32 = 1 << 13;

pub struct Program {
    pub version: Version,
    pub tokens: Vec<u32>,
    pub comments: Vec<Range<usize>>,
    pub instructions: Vec<Instruction>,
}

pub fn program(bytecode: &[u8]) -> Result<Program, ShaderError> {
    if bytecode.len() > MAX_BYTES {
        return Err(Fault::TooLarge.at(MAX_BYTES));
    }
    let mut tokens: Vec<u32> = bytecode.as_chunks().0.iter().map(|&bytes| u32::from_le_bytes(bytes)).collect();
    let &first = tokens.first().ok_or(Fault::Truncated.at(0))?;
    let version = Version::from_token(first).ok_or(Fault::Version(first).at(0))?;
    let mut decoder = Decoder { tokens: &tokens, next: 1, version };
    let mut comments = Vec::new();
    let mut instructions = Vec::with_capacity((tokens.len() / 6).min(1024));
    loop {
        let offset = decoder.next * 4;
        let token = decoder.token().map_err(|fault| fault.at(offset))?;
        if token == END {
            break;
        } else if token & 0xffff == COMMENT {
            let contents = decoder.next..decoder.next + field(token, 16, 15) as usize;
            if contents.end > tokens.len() {
                return Err(Fault::Truncated.at(offset));
            }
            decoder.next = contents.end;
            comments.push(contents);
        } else if instructions.len() == MAX_INSTRUCTIONS {
            return Err(Fault::TooManyInstructions.at(offset));
        } else {
            instructions.push(decoder.instruction(token, offset as u32).map_err(|fault| fault.at(offset))?);
        }
    }
    tokens.truncate(decoder.next);
    Ok(Program { version, tokens, comments, instructions })
}

fn field(token: u32, shift: u32, bits: u32) -> u32 {
    token >> shift & ((1 << bits) - 1)
}

struct Decoder<'a> {
    tokens: &'a [u32],
    next: usize,
    version: Version,
}

impl Decoder<'_> {
    fn token(&mut self) -> Result<u32, Fault> {
        let Some(&token) = self.tokens.get(self.next) else { return Err(Fault::Truncated) };
        self.next += 1;
        Ok(token)
    }

    /// The top bit of an operand token is set, and that of an instruction token is clear.
    fn operand_token(&mut self, op: Op) -> Result<u32, Fault> {
        match self.token()? {
            token if token >> 31 == 1 => Ok(token),
            _ => Err(Fault::Length(op.mnemonic())),
        }
    }

    fn instruction(&mut self, token: u32, offset: u32) -> Result<Instruction, Fault> {
        let Some(op) = Op::from_code(token as u16, self.version) else { return Err(Fault::Opcode(token as u16)) };
        let start = self.next;
        let declaration = if op == Op::Dcl { self.token()? } else { 0 };
        let destination =
            if op.destination_use() == DestinationUse::Absent { Destination::default() } else { self.destination(op)? };
        let predicate = if token & PREDICATED == 0 { None } else { Some(self.predicate(op)?) };
        let mut sources = [Source::default(); 4];
        for (source, &kind) in sources.iter_mut().zip(op.operand_kinds()) {
            *source = self.source(op, kind)?;
        }
        if op.rows() > 1 {
            self.in_range(sources[1].row(op.rows() - 1).register)?;
        }
        let detail = match op {
            Op::Dcl => self.declaration(declaration, destination.register)?,
            Op::Def | Op::DefI => Detail::Literal([self.token()?, self.token()?, self.token()?, self.token()?]),
            Op::DefB => Detail::Literal([u32::from(self.token()? != 0); 4]),
            _ => control(op, field(token, 16, 8))?,
        };
        if self.version.is(Models::FROM_SM2) && self.next - start != field(token, 24, 4) as usize {
            return Err(Fault::Length(op.mnemonic()));
        }
        let coissue = token & COISSUE != 0 && self.version.is(Models::PS1X);
        Ok(Instruction { offset, op, detail, coissue, divergent: false, predicate, destination, sources })
    }

    fn declaration(&self, token: u32, register: Register) -> Result<Detail, Fault> {
        match register.file {
            File::Sampler => match field(token, 27, 4) {
                // Type 0 is "unknown", which Direct3D 9 accepts.
                0 | 2 => Ok(Detail::Texture(TextureKind::Flat)),
                3 => Ok(Detail::Texture(TextureKind::Cube)),
                4 => Ok(Detail::Texture(TextureKind::Volume)),
                _ => Err(Fault::Declaration(token)),
            },
            File::Input | File::Output if self.version.is(Models::VS | Models::PS3) => {
                let &(usage, _) = USAGES.get(field(token, 0, 5) as usize).ok_or(Fault::Declaration(token))?;
                Ok(Detail::Semantic(Semantic { usage, index: field(token, 16, 4) as u8 }))
            }
            _ => Ok(Detail::None),
        }
    }

    fn register(&self, token: u32) -> Result<Register, Fault> {
        let code = field(token, 28, 3) | field(token, 11, 2) << 3;
        let Some(file) = File::from_code(code, self.version) else { return Err(Fault::RegisterType(code)) };
        self.in_range(file.at(field(token, 0, 11) as u16))
    }

    fn in_range(&self, register: Register) -> Result<Register, Fault> {
        if usize::from(register.index) < register.file.registers(self.version) {
            Ok(register)
        } else {
            Err(Fault::RegisterIndex(register.to_string()))
        }
    }

    fn relative(&mut self, op: Op, token: u32, file: File) -> Result<Option<Relative>, Fault> {
        if token & RELATIVE == 0 {
            return Ok(None);
        }
        let models = match file {
            File::Float => Models::VS | Models::PS3,
            File::Input | File::Output => Models::VS3 | Models::PS3,
            _ => Models::empty(),
        };
        if !self.version.is(models) || matches!(op.destination_use(), DestinationUse::Declares | DestinationUse::Reads)
        {
            return Err(Fault::Relative);
        }
        if self.version.is(Models::VS1) {
            return Ok(Some(Relative::Address(0)));
        }
        let address = self.operand_token(op)?;
        match self.register(address)?.file {
            File::Address => Ok(Some(Relative::Address(field(address, 16, 2) as u8))),
            File::Counter => Ok(Some(Relative::Counter)),
            _ => Err(Fault::Relative),
        }
    }

    fn destination(&mut self, op: Op) -> Result<Destination, Fault> {
        use File::*;
        let token = self.operand_token(op)?;
        let register = self.register(token)?;
        let file = register.file;
        let allowed = match op {
            Op::Def => file == Float,
            Op::DefI => file == Int,
            Op::DefB => file == Bool,
            Op::Dcl => matches!(file, Input | Coordinate | Output | Sampler | Fragment),
            Op::SetP => file == Predicate,
            Op::MovA => file == Address,
            Op::Mov if file == Address => true,
            Op::TexKill => matches!(file, Temporary | Texture | Coordinate | Input),
            Op::TexDepth | Op::TexLd14 | Op::Bem => file == Temporary,
            _ if op.destination_use() == DestinationUse::WritesStage => file == Texture,
            _ => matches!(
                file,
                Temporary | Texture | Rasterizer | VertexColor | VertexCoordinate | Output | Color | Depth
            ),
        };
        if !allowed {
            return Err(Fault::Operand(op.mnemonic(), register.to_string()));
        }
        let shift = (field(token, 24, 4) as i8) << 4 >> 4;
        if !(-3..=3).contains(&shift) {
            return Err(Fault::Modifier(field(token, 24, 4)));
        }
        Ok(Destination {
            register,
            relative: self.relative(op, token, file)?,
            mask: Mask::from_bits_truncate(field(token, 16, 4) as u8),
            shift,
            saturate: field(token, 20, 1) != 0,
            partial_precision: field(token, 21, 1) != 0,
            centroid: field(token, 22, 1) != 0,
        })
    }

    fn predicate(&mut self, op: Op) -> Result<Source, Fault> {
        if !self.version.is(Models::FROM_SM2)
            || !matches!(op.destination_use(), DestinationUse::Writes | DestinationUse::Reads)
        {
            return Err(Fault::Predicated(op.mnemonic()));
        }
        self.source(op, OperandKind::Condition)
    }

    fn source(&mut self, op: Op, kind: OperandKind) -> Result<Source, Fault> {
        use File::*;
        let token = self.operand_token(op)?;
        let register = self.register(token)?;
        let file = register.file;
        let allowed = match kind {
            OperandKind::Value | OperandKind::Unused => {
                matches!(file, Temporary | Input | Float | Texture | Coordinate | Fragment)
            }
            OperandKind::Sampler => file == Sampler,
            OperandKind::Condition => matches!(file, Bool | Predicate),
            OperandKind::Count => file == Int,
            OperandKind::Counter => file == Counter,
            OperandKind::Label => file == Label,
        };
        if !allowed {
            return Err(Fault::Operand(op.mnemonic(), register.to_string()));
        }
        let (modifier, negate) = match (kind, field(token, 24, 4)) {
            (_, 0) => (Modifier::None, false),
            (OperandKind::Condition, 13) | (OperandKind::Value | OperandKind::Unused, 1) => (Modifier::None, true),
            (OperandKind::Value, code @ (2 | 3)) => (Modifier::Bias, code == 3),
            (OperandKind::Value, code @ (4 | 5)) => (Modifier::SignedScale, code == 5),
            (OperandKind::Value, 6) => (Modifier::Complement, false),
            (OperandKind::Value, code @ (7 | 8)) => (Modifier::Double, code == 8),
            (OperandKind::Value, 9) if self.version.is(Models::PS14) => (Modifier::DivideByZ, false),
            (OperandKind::Value, 10) if self.version.is(Models::PS14) => (Modifier::DivideByW, false),
            (OperandKind::Value, code @ (11 | 12)) => (Modifier::Absolute, code == 12),
            (_, code) => return Err(Fault::Modifier(code)),
        };
        let relative = self.relative(op, token, file)?;
        Ok(Source { register, relative, swizzle: Swizzle(field(token, 16, 8) as u8), modifier, negate })
    }
}

fn control(op: Op, bits: u32) -> Result<Detail, Fault> {
    use Comparison::*;
    match (op, bits) {
        (Op::IfCompare | Op::BreakCompare | Op::SetP, 1..=6) => {
            Ok(Detail::Compare([Greater, Equal, GreaterEqual, Less, NotEqual, LessEqual][bits as usize - 1]))
        }
        (Op::TexLd, 1) => Ok(Detail::Project),
        (Op::TexLd, 2) => Ok(Detail::Bias),
        (Op::IfCompare | Op::BreakCompare | Op::SetP, _) | (Op::TexLd, 3..) => Err(Fault::Control(op.mnemonic())),
        _ => Ok(Detail::None),
    }
}
