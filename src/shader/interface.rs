//! Works out a shader's signature: its inputs, outputs, samplers and targets.
//!
//! Only the inputs and samplers that it reads are listed, so nothing else has to be bound or interpolated.

use super::error::{Fault, MAX_VARYINGS, ShaderError};
use super::instruction::*;
use super::mask::Mask;
use super::opcode::*;
use super::version::{Models, Version};
use crate::xna::{PIXEL_SAMPLERS, Semantic, TextureKind, Usage};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SamplerUse {
    pub register: u8,
    /// `None` before pixel shader 2.0, where the bound texture decides.
    pub kind: Option<TextureKind>,
}

/// The components of a register that carry a semantic. In model 3.0 a register can carry several.
#[derive(Clone, Copy, Debug)]
pub struct SignatureElement {
    pub register: Register,
    pub mask: Mask,
    pub semantic: Semantic,
    pub centroid: bool,
}

#[derive(Debug, Default)]
pub struct Interface {
    /// An input that is declared and never read is left out.
    pub inputs: Vec<SignatureElement>,
    pub input_semantics: Vec<Semantic>,
    pub outputs: Vec<SignatureElement>,
    pub samplers: Vec<SamplerUse>,
    pub color_outputs: u8,
    pub writes_depth: bool,
    pub reads_position: bool,
    pub reads_face: bool,
}

impl Interface {
    pub fn of(version: Version, instructions: &[Instruction]) -> Result<Self, ShaderError> {
        let mut analysis = Analysis {
            version,
            interface: Self { color_outputs: u8::from(version.is(Models::PS1X)), ..Self::default() },
            declared: Vec::new(),
            sampler_kinds: [None; PIXEL_SAMPLERS],
        };
        for instruction in instructions.iter().filter(|instruction| instruction.op == Op::Dcl) {
            analysis.declare(instruction).map_err(|fault| instruction.error(fault))?;
        }
        for instruction in instructions {
            analysis.visit(instruction).map_err(|fault| instruction.error(fault))?;
        }
        let mut interface = analysis.interface;
        interface.inputs.sort_by_key(|element| (element.register.file as u8, element.register.index));
        interface.input_semantics = interface.inputs.iter().map(|element| element.semantic).collect();
        interface.samplers.sort_by_key(|sampler| sampler.register);
        Ok(interface)
    }

    pub fn output(&self, semantic: Semantic) -> Option<SignatureElement> {
        self.outputs.iter().copied().find(|element| element.semantic == semantic)
    }
}

/// Before model 3.0, the registers between the stages have fixed meanings.
fn fixed_element(register: Register, version: Version) -> Option<SignatureElement> {
    use File::*;
    let index = register.index as u8;
    let (usage, index) = match register.file {
        Input if version.is(Models::VS | Models::PS3) => return None,
        Input | VertexColor => (Usage::Color, index),
        Coordinate | VertexCoordinate => (Usage::TextureCoordinate, index),
        Rasterizer => ([Usage::Position, Usage::Fog, Usage::PointSize][usize::from(index)], 0),
        Temporary | Float | Address | Texture | Output | Int | Color | Depth | Sampler | Bool | Counter | Fragment
        | Label | Predicate => return None,
    };
    Some(SignatureElement { register, mask: Mask::all(), semantic: Semantic { usage, index }, centroid: false })
}

struct Analysis {
    version: Version,
    interface: Interface,
    declared: Vec<SignatureElement>,
    sampler_kinds: [Option<TextureKind>; PIXEL_SAMPLERS],
}

impl Analysis {
    fn declare(&mut self, instruction: &Instruction) -> Result<(), Fault> {
        let Destination { register, mask, centroid, .. } = instruction.destination;
        let element = match instruction.detail {
            Detail::Texture(kind) => {
                let earlier = self.sampler_kinds[usize::from(register.index)].replace(kind);
                if earlier.is_some_and(|earlier| earlier != kind) {
                    return Err(Fault::Redeclared(register.to_string()));
                }
                return Ok(());
            }
            // A vertex element fills its whole register.
            Detail::Semantic(semantic) if self.version.is(Models::VS) && register.file == File::Input => {
                SignatureElement { register, mask: Mask::all(), semantic, centroid: false }
            }
            Detail::Semantic(semantic) => SignatureElement { register, mask, semantic, centroid },
            Detail::None | Detail::Compare(_) | Detail::Project | Detail::Bias | Detail::Literal(_) => {
                match fixed_element(register, self.version) {
                    Some(element) => SignatureElement { centroid, ..element },
                    None => return Ok(()),
                }
            }
        };
        if element.mask.is_empty() {
            return Err(Fault::Operand(Op::Dcl.mnemonic(), format!("{register} with no components")));
        }
        if self.declared.iter().any(|other| other.register == register && other.mask.intersects(element.mask)) {
            return Err(Fault::Redeclared(register.to_string()));
        }
        self.declared.push(element);
        if register.file == File::Output {
            self.interface.outputs.push(element);
        }
        Ok(())
    }

    fn visit(&mut self, instruction: &Instruction) -> Result<(), Fault> {
        let mut outcome = Ok(());
        instruction.for_each_read(|source| {
            if !matches!(source.register.file, File::Temporary | File::Float) && outcome.is_ok() {
                outcome = self.read(source.register, source.relative.is_some());
            }
        });
        outcome?;
        let Instruction { op, destination: Destination { register, relative, .. }, .. } = *instruction;
        if op.reads_stage_coordinates() || (op == Op::TexKill && register.file == File::Texture) {
            self.read(File::Coordinate.at(register.index), false)?;
        }
        if op.samples_stage() {
            self.sample(SamplerUse { register: register.index as u8, kind: None });
        }
        self.interface.writes_depth |= matches!(op, Op::TexDepth | Op::TexM3x2Depth);
        match op.destination_use() {
            DestinationUse::Reads => self.read(register, false),
            DestinationUse::Writes if relative.is_none() => self.write(register),
            DestinationUse::Writes
            | DestinationUse::WritesStage
            | DestinationUse::Declares
            | DestinationUse::Absent => Ok(()),
        }
    }

    fn read(&mut self, register: Register, relative: bool) -> Result<(), Fault> {
        if matches!(register.file, File::Input | File::Coordinate) {
            return self.read_input(register, relative);
        }
        if register.file == File::Sampler {
            let kind = self.sampler_kinds[usize::from(register.index)];
            let kind = kind.ok_or_else(|| Fault::Undeclared(register.to_string()))?;
            self.sample(SamplerUse { register: register.index as u8, kind: Some(kind) });
        }
        self.interface.reads_position |= register == Register::PIXEL_POSITION;
        self.interface.reads_face |= register == Register::FACE;
        Ok(())
    }

    fn read_input(&mut self, register: Register, relative: bool) -> Result<(), Fault> {
        let inputs = &mut self.interface.inputs;
        let is_read =
            |inputs: &[SignatureElement], register: Register| inputs.iter().any(|element| element.register == register);
        let known = inputs.len();
        if !relative && is_read(inputs, register) {
            return Ok(());
        }
        for &element in &self.declared {
            let reachable =
                if relative { element.register.file == register.file } else { element.register == register };
            if reachable && !is_read(&inputs[..known], element.register) {
                inputs.push(element);
            }
        }
        if !relative && inputs.len() == known {
            inputs.push(fixed_element(register, self.version).ok_or_else(|| Fault::Undeclared(register.to_string()))?);
        }
        if self.version.is(Models::PS) && inputs.len() > MAX_VARYINGS { Err(Fault::TooManyVaryings) } else { Ok(()) }
    }

    fn sample(&mut self, sampler: SamplerUse) {
        if !self.interface.samplers.contains(&sampler) {
            self.interface.samplers.push(sampler);
        }
    }

    fn write(&mut self, register: Register) -> Result<(), Fault> {
        use File::*;
        let interface = &mut self.interface;
        match register.file {
            Color => interface.color_outputs |= 1 << register.index,
            Depth => interface.writes_depth = true,
            Rasterizer | VertexColor | VertexCoordinate | Output => {
                if !interface.outputs.iter().any(|element| element.register == register) {
                    let element = fixed_element(register, self.version);
                    interface.outputs.push(element.ok_or_else(|| Fault::Undeclared(register.to_string()))?);
                }
            }
            Temporary | Input | Float | Address | Texture | Coordinate | Int | Sampler | Bool | Counter | Fragment
            | Label | Predicate => {}
        }
        Ok(())
    }
}
