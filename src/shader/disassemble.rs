//! Prints shaders in the syntax of Microsoft's assembler.
//!
//! The text assembles back to the same instructions. Comments, and so constant tables, are left out.

use super::Shader;
use super::instruction::*;
use super::mask::Mask;
use super::opcode::{DestinationUse, Op};
use super::version::Version;
use crate::xna::{Stage, TextureKind};
use std::fmt::{Display, Formatter, Result, Write};

const COMPONENTS: [char; 4] = ['x', 'y', 'z', 'w'];

impl Display for Shader {
    fn fmt(&self, f: &mut Formatter) -> Result {
        writeln!(f, "{}", self.version)?;
        let mut depth = 0;
        for instruction in &self.instructions {
            depth -= usize::from(matches!(instruction.op, Op::Else | Op::EndIf | Op::EndLoop | Op::EndRep));
            writeln!(f, "{:indent$}{instruction}", "", indent = depth * 2)?;
            depth += usize::from(matches!(instruction.op, Op::If | Op::IfCompare | Op::Else | Op::Loop | Op::Rep));
        }
        Ok(())
    }
}

impl Display for Version {
    fn fmt(&self, f: &mut Formatter) -> Result {
        let stage = if self.stage == Stage::Vertex { "vs" } else { "ps" };
        match (self.major, self.minor) {
            (2, 1) => write!(f, "{stage}_2_x"),
            (major, minor) => write!(f, "{stage}_{major}_{minor}"),
        }
    }
}

impl Display for Instruction {
    fn fmt(&self, f: &mut Formatter) -> Result {
        if self.coissue {
            f.write_char('+')?;
        }
        if let Some(predicate) = self.predicate {
            write!(f, "({predicate}) ")?;
        }
        write!(f, "{}{}", self.op.mnemonic(), self.detail)?;
        let mut separator = " ";
        if self.op.destination_use() != DestinationUse::Absent {
            write!(f, "{}", self.destination)?;
            separator = ", ";
        }
        for source in &self.sources[..self.op.operand_kinds().len()] {
            write!(f, "{separator}{source}")?;
            separator = ", ";
        }
        let Detail::Literal(words) = self.detail else { return Ok(()) };
        if self.op == Op::DefB {
            write!(f, ", {}", words[0] != 0)
        } else if self.op == Op::DefI {
            words.iter().try_for_each(|&word| write!(f, ", {}", word.cast_signed()))
        } else {
            words.iter().try_for_each(|&word| write_float(f, f32::from_bits(word)))
        }
    }
}

fn write_float(f: &mut Formatter, value: f32) -> Result {
    if value == 0.0 || (1e-5..1e9).contains(&value.abs()) { write!(f, ", {value}") } else { write!(f, ", {value:e}") }
}

/// What follows the mnemonic.
impl Display for Detail {
    fn fmt(&self, f: &mut Formatter) -> Result {
        f.write_str(match *self {
            Self::None | Self::Literal(_) => "",
            Self::Compare(comparison) => ["_gt", "_eq", "_ge", "_lt", "_ne", "_le"][comparison as usize],
            Self::Project => "p",
            Self::Bias => "b",
            Self::Texture(TextureKind::Flat) => "_2d",
            Self::Texture(TextureKind::Cube) => "_cube",
            Self::Texture(TextureKind::Volume) => "_volume",
            Self::Semantic(semantic) => {
                let name = USAGES.iter().find(|(usage, _)| *usage == semantic.usage).map_or("", |(_, name)| name);
                return if semantic.index == 0 { write!(f, "_{name}") } else { write!(f, "_{name}{}", semantic.index) };
            }
        })
    }
}

/// The instruction's modifiers, then the operand.
impl Display for Destination {
    fn fmt(&self, f: &mut Formatter) -> Result {
        if self.shift != 0 {
            write!(f, "_{}{}", if self.shift > 0 { 'x' } else { 'd' }, 1 << self.shift.abs())?;
        }
        for (set, suffix) in [(self.saturate, "_sat"), (self.partial_precision, "_pp"), (self.centroid, "_centroid")] {
            if set {
                f.write_str(suffix)?;
            }
        }
        write!(f, " {}", self.register)?;
        self.relative.iter().try_for_each(|relative| relative.fmt(f))?;
        if self.mask != Mask::all() {
            write_components(f, self.mask.components())?;
        }
        Ok(())
    }
}

impl Display for Source {
    fn fmt(&self, f: &mut Formatter) -> Result {
        if self.negate {
            f.write_char(if matches!(self.register.file, File::Bool | File::Predicate) { '!' } else { '-' })?;
        }
        let (prefix, suffix) = match self.modifier {
            Modifier::None => ("", ""),
            Modifier::Bias => ("", "_bias"),
            Modifier::SignedScale => ("", "_bx2"),
            Modifier::Complement => ("1-", ""),
            Modifier::Double => ("", "_x2"),
            Modifier::DivideByZ => ("", "_dz"),
            Modifier::DivideByW => ("", "_dw"),
            Modifier::Absolute => ("", "_abs"),
        };
        write!(f, "{prefix}{}{suffix}", self.register)?;
        self.relative.iter().try_for_each(|relative| relative.fmt(f))?;
        match self.swizzle.components() {
            _ if self.swizzle == Swizzle::IDENTITY => Ok(()),
            [x, rest @ ..] if rest == [x; 3] => write_components(f, [x]),
            components => write_components(f, components),
        }
    }
}

fn write_components(f: &mut Formatter, components: impl IntoIterator<Item = usize>) -> Result {
    f.write_char('.')?;
    components.into_iter().try_for_each(|component| f.write_char(COMPONENTS[component]))
}

impl Display for Relative {
    fn fmt(&self, f: &mut Formatter) -> Result {
        match *self {
            Self::Address(component) => write!(f, "[a0.{}]", COMPONENTS[usize::from(component)]),
            Self::Counter => f.write_str("[aL]"),
        }
    }
}

impl Display for Register {
    fn fmt(&self, f: &mut Formatter) -> Result {
        let (prefix, names): (&str, &[&str]) = match self.file {
            File::Temporary => ("r", &[]),
            File::Input => ("v", &[]),
            File::Float => ("c", &[]),
            File::Address => ("a", &[]),
            File::Texture | File::Coordinate => ("t", &[]),
            File::Rasterizer => ("oRast", &["oPos", "oFog", "oPts"]),
            File::VertexColor => ("oD", &[]),
            File::VertexCoordinate => ("oT", &[]),
            File::Output => ("o", &[]),
            File::Int => ("i", &[]),
            File::Color => ("oC", &[]),
            File::Depth => ("oDepth", &["oDepth"]),
            File::Sampler => ("s", &[]),
            File::Bool => ("b", &[]),
            File::Counter => ("aL", &["aL"]),
            File::Fragment => ("vMisc", &["vPos", "vFace"]),
            File::Label => ("l", &[]),
            File::Predicate => ("p", &[]),
        };
        match names.get(usize::from(self.index)) {
            Some(name) => f.write_str(name),
            None => write!(f, "{prefix}{}", self.index),
        }
    }
}
