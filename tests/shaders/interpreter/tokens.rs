//! Splits valid bytecode into instructions.

use super::{Program, Vector};

pub const TEMPORARY: u32 = 0;
pub const INPUT: u32 = 1;
pub const FLOAT: u32 = 2;
pub const ADDRESS_OR_TEXTURE: u32 = 3;
pub const INT: u32 = 7;
pub const BOOL: u32 = 14;
pub const COUNTER: u32 = 15;

/// By opcode; the second line starts at 64.
const NAMES: [&str; 2] = [
    "nop mov add sub mad mul rcp rsq dp3 dp4 min max slt sge exp log lit dst lrp frc m4x4 m4x3 m3x4 m3x3 m3x2 call \
     callnz loop ret endloop label dcl pow crs sgn abs nrm sincos rep endrep if ifc else endif break breakc mova defb defi",
    "texcoord texkill tex texbem texbeml texreg2ar texreg2gb texm3x2pad texm3x2tex texm3x3pad texm3x3tex - texm3x3spec \
     texm3x3vspec expp logp cnd def texreg2rgb texdp3tex texm3x2depth texdp3 texm3x3 texdepth cmp bem dp2add dsx dsy \
     texldd setp texldl breakp",
];

/// A register's token, and that of its relative address.
#[derive(Clone, Copy)]
pub struct Operand(u32, Option<u32>);

impl Operand {
    pub fn register(self) -> (u32, i32) {
        (self.0 >> 28 & 7 | self.0 >> 8 & 0x18, self.0 as i32 & 0x7ff)
    }

    pub fn address(self) -> Option<Self> {
        self.1.map(|token| Self(token, None))
    }

    pub fn next_register(self, step: u32) -> Self {
        Self(self.0 + step, self.1)
    }

    pub fn lane(self, lane: usize) -> usize {
        (self.0 >> (16 + 2 * lane) & 3) as usize
    }

    pub fn modifier(self) -> u32 {
        self.0 >> 24 & 15
    }

    pub fn writes(self, lane: usize) -> bool {
        self.0 >> (16 + lane) & 1 != 0
    }

    pub fn saturates(self) -> bool {
        self.0 >> 20 & 1 != 0
    }

    pub fn scale(self) -> f32 {
        2f32.powi((self.0 as i32) << 4 >> 28)
    }
}

pub struct Instruction {
    pub name: &'static str,
    pub control: u32,
    pub coissued: bool,
    pub predicate: Option<Operand>,
    pub operands: Vec<Operand>,
    pub literal: Option<Vector>,
}

impl Program {
    pub fn new(bytecode: &[u8]) -> Self {
        const A0_X: u32 = 0xb000_0000;
        let mut tokens = bytecode.as_chunks().0.iter().map(|&bytes| u32::from_le_bytes(bytes)).peekable();
        let version = tokens.next().unwrap();
        let model = version >> 4 & 0xf0 | version & 15;
        let mut instructions = Vec::new();
        while let Some(token) = tokens.next().filter(|&token| token != 0xffff) {
            let code = token as usize & 0xffff;
            assert_ne!(code, 0xfffe, "the interpreter takes no comments");
            let name = NAMES.get(code / 64).map_or("nop", |names| names.split(' ').nth(code % 64).unwrap());
            let mut operands = Vec::new();
            let mut literal = None;
            while literal.is_none()
                && let Some(operand) = tokens.next_if(|token| token >> 31 == 1)
            {
                let address = (operand & 0x2000 != 0).then(|| if model < 0x20 { A0_X } else { tokens.next().unwrap() });
                operands.push(Operand(operand, address));
                literal = match name {
                    "def" => Some([(); 4].map(|()| f32::from_bits(tokens.next().unwrap()))),
                    "defi" => Some([(); 4].map(|()| tokens.next().unwrap() as i32 as f32)),
                    "defb" => Some([f32::from(tokens.next().unwrap() != 0); 4]),
                    _ => None,
                };
            }
            let predicate = (token >> 28 & 1 != 0).then(|| operands.remove(1));
            let (control, coissued) = (token >> 16 & 0xff, token >> 30 & 1 != 0);
            instructions.push(Instruction { name, control, coissued, predicate, operands, literal });
        }
        Self { is_pixel: version >> 16 == 0xffff, model, instructions }
    }
}
