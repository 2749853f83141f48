//! Writes a shader's tokens.

use fnavk_asm::write::constant_table::comment;
use fnavk_asm::write::opcodes::{self, COMPARISONS, DCL, DEF, DEFI};
use fnavk_asm::write::preshader::Use;
use fnavk_asm::write::tokens::{self, File};

use super::constants::Layout;
use super::instruction::*;
use super::interface::Interface;
use super::legalize::Code;
use super::{Descriptions, preshader};
use crate::intrinsic::Dimension;
use crate::ir::{Count, Graph};
use crate::profile::Profile;

struct Encoder<'a> {
    interface: &'a Interface,
    layout: Layout<'a>,
    profile: &'a Profile,
    words: Vec<u32>,
}

pub fn run(
    graph: &Graph,
    descriptions: &Descriptions,
    code: &Code,
    interface: &Interface,
    layout: Layout,
    profile: &Profile,
) -> Result<Vec<u32>, String> {
    let version = tokens::version(profile.is_pixel(), profile.version.0, profile.version.1);
    let mut words = vec![version];
    words.extend(layout.table.encode(version, profile.name)?);
    if !layout.computed.is_empty() {
        let registers = layout.computed.iter().zip(&code.computed.registers);
        let results = registers
            .flat_map(|(number, lanes)| (number * 4..).zip(lanes).filter_map(|(at, value)| Some((at, (*value)?))));
        words.extend(comment(
            b"PRES",
            &preshader::write(graph, descriptions, &results.collect::<Vec<_>>(), Use::InShader)?,
        )?);
    }
    let mut encoder = Encoder { interface, layout, profile, words };
    encoder.definitions(code);
    encoder.declarations();
    code.instructions.iter().try_for_each(|instruction| encoder.instruction(instruction))?;
    encoder.words.push(tokens::END);
    Ok(encoder.words)
}

impl Encoder<'_> {
    fn push(&mut self, parts: &[&[u32]]) {
        let mut instruction = parts.concat();
        tokens::set_length(&mut instruction, self.profile.version.0);
        self.words.extend(instruction);
    }

    fn whole(&self, register: Register) -> u32 {
        self.register(register) | tokens::mask(15)
    }

    fn definitions(&mut self, code: &Code) {
        for (index, lanes) in code.literals.registers.iter().enumerate() {
            self.push(&[&[DEF, self.whole(Register::Literal(index))], &lanes.map(Option::unwrap_or_default)]);
        }
        for counter in self.layout.counters.clone() {
            if let Count::Fixed(count) = counter {
                self.push(&[&[DEFI, self.whole(Register::Counter(counter)), count, 0, 0, 0]]);
            }
        }
    }

    fn declarations(&mut self) {
        for port in self.interface.inputs.values().chain(&self.interface.outputs) {
            if let Some(declaration) = port.declaration {
                self.push(&[&[
                    DCL,
                    declaration,
                    tokens::register(port.file, port.number) | tokens::mask(port.mask.into()),
                ]]);
            }
        }
        for (element, dimension) in self.layout.samplers.clone() {
            let dimension = match dimension {
                Dimension::Line | Dimension::Plane => 0,
                Dimension::Cube => 1,
                Dimension::Volume => 2,
            };
            self.push(&[&[DCL, tokens::sampler_declaration(dimension), self.whole(Register::Sampler(element))]]);
        }
    }

    fn register(&self, register: Register) -> u32 {
        let Self { layout, interface, .. } = self;
        let (file, number) = match register {
            Register::Temporary(number) => (File::Temporary, number as u32),
            Register::Uniform(variable, offset) => (File::Constant, layout.starts[&variable] + offset),
            Register::Literal(index) => (File::Constant, layout.literals[index]),
            Register::Computed(index) => (File::Constant, layout.computed[index]),
            Register::Input(index) => (interface.inputs[&index].file, interface.inputs[&index].number),
            Register::Output(index) => (interface.outputs[index].file, interface.outputs[index].number),
            Register::Sampler(element) => (File::Sampler, layout.starts[&element.variable] + element.index),
            Register::Counter(count) => {
                (File::Integer, layout.counters.iter().take_while(|other| **other != count).count() as u32)
            }
            Register::Address => (File::AddressOrTexture, 0),
        };
        tokens::register(file, number)
    }

    fn instruction(&mut self, Instruction { opcode, destination, sources }: &Instruction) -> Result<(), String> {
        let (mnemonic, comparison) = opcode.mnemonic();
        let code =
            opcodes::find(mnemonic, comparison.is_some()).ok_or_else(|| format!("`{mnemonic}` has no opcode"))?.code;
        let control = COMPARISONS.iter().position(|name| Some(*name) == comparison).map_or(0, |index| index as u32 + 1);
        let mut words = vec![code | control << 16];
        if let Some(Destination { register, mask, saturate }) = *destination {
            words.push(
                self.register(register) | tokens::mask(mask.into()) | if saturate { tokens::SATURATE } else { 0 },
            );
        }
        for source in sources {
            if *opcode == Opcode::Kill {
                words.push(self.whole(source.register));
                continue;
            }
            let swizzle = complete(source.swizzle, self.profile).ok_or("a swizzle is not in the profile")?;
            let modifier = u32::from(source.negate) + if source.absolute { tokens::ABSOLUTE } else { 0 };
            let relative = source.relative.map_or(0, |_| tokens::RELATIVE);
            words.push(self.register(source.register) | tokens::swizzle(swizzle.map(u32::from), modifier) | relative);
            if let Some(lane) = source.relative.filter(|_| !self.profile.is_model_1()) {
                words.push(self.register(Register::Address) | tokens::swizzle([lane.into(); 4], 0));
            }
        }
        self.push(&[&words]);
        Ok(())
    }
}
