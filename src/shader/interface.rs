//! What a shader takes in and gives out: semantics, samplers and targets.

use super::error::{Fault, MAX_VARYINGS, ShaderError};
use super::instruction::*;
use super::opcode::*;
use crate::xna::{PIXEL_SAMPLERS, Semantic, TextureKind, Usage};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SamplerUse {
    pub register: u8,
    /// `None` before pixel shader 2.0, where the bound texture decides.
    pub kind: Option<TextureKind>,
}

/// The components of a register that carry a semantic. In model 3.0 a register can carry several.
#[derive(Clone, Copy, Debug)]
pub struct Port {
    pub register: Register,
    pub mask: Mask,
    pub semantic: Semantic,
    pub centroid: bool,
}

#[derive(Debug, Default)]
pub struct Interface {
    /// Only those that are read.
    pub inputs: Vec<Port>,
    pub input_semantics: Vec<Semantic>,
    pub outputs: Vec<Port>,
    pub samplers: Vec<SamplerUse>,
    pub color_outputs: u8,
    pub writes_depth: bool,
    pub reads_position: bool,
    pub reads_face: bool,
}

impl Interface {
    pub fn of(version: Version, instructions: &[Instruction]) -> Result<Self, ShaderError> {
        let mut survey = Survey {
            version,
            interface: Self { color_outputs: u8::from(version.is(PS1 | PS14)), ..Self::default() },
            declared: Vec::new(),
            sampler_kinds: [None; PIXEL_SAMPLERS],
        };
        for instruction in instructions.iter().filter(|instruction| instruction.op == Op::Dcl) {
            survey.declare(instruction).map_err(|fault| instruction.error(fault))?;
        }
        for instruction in instructions {
            survey.visit(instruction).map_err(|fault| instruction.error(fault))?;
        }
        let mut interface = survey.interface;
        interface.inputs.sort_by_key(|port| (port.register.file as u8, port.register.index));
        interface.input_semantics = interface.inputs.iter().map(|port| port.semantic).collect();
        interface.samplers.sort_by_key(|sampler| sampler.register);
        Ok(interface)
    }

    pub fn output(&self, semantic: Semantic) -> Option<Port> {
        self.outputs.iter().copied().find(|port| port.semantic == semantic)
    }
}

/// Before model 3.0, the registers between the stages have fixed meanings.
fn fixed_port(register: Register, version: Version) -> Option<Port> {
    let index = register.index as u8;
    let (usage, index) = match register.file {
        File::Input if version.is(VS | PS3) => return None,
        File::Input | File::VertexColor => (Usage::Color, index),
        File::Coordinate | File::VertexCoordinate => (Usage::TextureCoordinate, index),
        File::Rasterizer => ([Usage::Position, Usage::Fog, Usage::PointSize][usize::from(index)], 0),
        _ => return None,
    };
    Some(Port { register, mask: Mask::ALL, semantic: Semantic { usage, index }, centroid: false })
}

struct Survey {
    version: Version,
    interface: Interface,
    declared: Vec<Port>,
    sampler_kinds: [Option<TextureKind>; PIXEL_SAMPLERS],
}

impl Survey {
    fn declare(&mut self, instruction: &Instruction) -> Result<(), Fault> {
        let Destination { register, mask, centroid, .. } = instruction.destination;
        let port = match instruction.detail {
            Detail::Texture(kind) => {
                return match self.sampler_kinds[usize::from(register.index)].replace(kind) {
                    Some(earlier) if earlier != kind => Err(Fault::Redeclared(register.to_string())),
                    _ => Ok(()),
                };
            }
            // A vertex element fills its whole register.
            Detail::Semantic(semantic) if self.version.is(VS) && register.file == File::Input => {
                Port { register, mask: Mask::ALL, semantic, centroid: false }
            }
            Detail::Semantic(semantic) => Port { register, mask, semantic, centroid },
            _ => match fixed_port(register, self.version) {
                Some(port) => Port { centroid, ..port },
                None => return Ok(()),
            },
        };
        if port.mask.0 == 0 {
            return Err(Fault::Operand(Op::Dcl.mnemonic(), format!("{register} with no components")));
        }
        if self.declared.iter().any(|other| other.register == register && other.mask.0 & port.mask.0 != 0) {
            return Err(Fault::Redeclared(register.to_string()));
        }
        self.declared.push(port);
        if register.file == File::Output {
            self.interface.outputs.push(port);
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
        match op.target() {
            Target::Reads => self.read(register, false),
            Target::Writes if relative.is_none() => self.write(register),
            _ => Ok(()),
        }
    }

    fn read(&mut self, register: Register, relative: bool) -> Result<(), Fault> {
        match register.file {
            File::Input | File::Coordinate => return self.read_input(register, relative),
            File::Sampler => match self.sampler_kinds[usize::from(register.index)] {
                None => return Err(Fault::Undeclared(register.to_string())),
                kind => self.sample(SamplerUse { register: register.index as u8, kind }),
            },
            _ => {}
        }
        self.interface.reads_position |= register == Register::PIXEL_POSITION;
        self.interface.reads_face |= register == Register::FACE;
        Ok(())
    }

    fn read_input(&mut self, register: Register, relative: bool) -> Result<(), Fault> {
        let inputs = &mut self.interface.inputs;
        let is_read = |inputs: &[Port], register: Register| inputs.iter().any(|port| port.register == register);
        let known = inputs.len();
        if !relative && is_read(inputs, register) {
            return Ok(());
        }
        for &port in &self.declared {
            let reachable = if relative { port.register.file == register.file } else { port.register == register };
            if reachable && !is_read(&inputs[..known], port.register) {
                inputs.push(port);
            }
        }
        if !relative && inputs.len() == known {
            inputs.push(fixed_port(register, self.version).ok_or_else(|| Fault::Undeclared(register.to_string()))?);
        }
        if self.version.is(PS) && inputs.len() > MAX_VARYINGS { Err(Fault::TooManyVaryings) } else { Ok(()) }
    }

    fn sample(&mut self, sampler: SamplerUse) {
        if !self.interface.samplers.contains(&sampler) {
            self.interface.samplers.push(sampler);
        }
    }

    fn write(&mut self, register: Register) -> Result<(), Fault> {
        let interface = &mut self.interface;
        match register.file {
            File::Color => interface.color_outputs |= 1 << register.index,
            File::Depth => interface.writes_depth = true,
            File::Rasterizer | File::VertexColor | File::VertexCoordinate | File::Output
                if !interface.outputs.iter().any(|port| port.register == register) =>
            {
                let port = fixed_port(register, self.version).ok_or_else(|| Fault::Undeclared(register.to_string()))?;
                interface.outputs.push(port);
            }
            _ => {}
        }
        Ok(())
    }
}
