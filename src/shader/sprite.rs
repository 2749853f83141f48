//! Proves that a shader does no more than a sprite's does, so that the CPU can tell what a quad will draw.
//!
//! It follows each component through straight-line code. Any instruction or modifier that it does not know gives no.

use rustc_hash::FxHashMap;

use super::Shader;
use super::constants::RegisterSet;
use super::instruction::*;
use super::interface::SignatureElement;
use super::opcode::Op;
use crate::xna::{Semantic, TextureKind, Usage};

const POSITION: Semantic = Semantic { usage: Usage::Position, index: 0 };
const COLOR: Semantic = Semantic { usage: Usage::Color, index: 0 };
const COORDINATE: Semantic = Semantic { usage: Usage::TextureCoordinate, index: 0 };
/// The shaders that this can prove anything of are shorter.
const MAX_INSTRUCTIONS: usize = 32;

/// What one component of a register holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Value {
    #[default]
    Unknown,
    Input(Semantic, usize),
    /// The position's dot product with the constant at this word of the block.
    Transformed(usize),
    /// A channel of sampler 0 at the coordinate.
    Texel(usize),
    /// The same, times that channel of the colour.
    Tinted(usize),
}

type Registers = FxHashMap<Register, [Value; 4]>;

fn inputs(semantic: Semantic) -> [Value; 4] {
    [0, 1, 2, 3].map(|component| Value::Input(semantic, component))
}

fn is_plain(source: &Source) -> bool {
    source.relative.is_none() && source.modifier == Modifier::None && !source.negate
}

impl Shader {
    /// For a vertex shader that multiplies the position by a matrix and passes the first colour and texture coordinate
    /// on, gives the word of the constant block at which the row for each of x, y, z and w starts.
    pub fn sprite_transform(&self) -> Option<[usize; 4]> {
        let registers = self.follow()?;
        let output = |semantic| registers.get(&self.interface.output(semantic)?.register).copied();
        let [Value::Transformed(x), Value::Transformed(y), Value::Transformed(z), Value::Transformed(w)] =
            output(POSITION)?
        else {
            return None;
        };
        (output(COLOR)? == inputs(COLOR) && output(COORDINATE)?[..2] == inputs(COORDINATE)[..2]).then_some([x, y, z, w])
    }

    /// Whether a pixel shader gives just its first texture times its colour.
    pub fn only_tints_texture(&self) -> bool {
        let tinted = [0, 1, 2, 3].map(Value::Tinted);
        self.follow().is_some_and(|registers| registers.get(&File::Color.at(0)) == Some(&tinted))
    }

    /// Whether a pixel shader writes the first target at every pixel that it is run for.
    pub fn always_writes_color(&self) -> bool {
        self.color_outputs() & 1 != 0 && self.instructions.iter().all(|instruction| instruction.op != Op::TexKill)
    }

    fn follow(&self) -> Option<Registers> {
        if self.instructions.len() > MAX_INSTRUCTIONS {
            return None;
        }
        let whole_inputs = self.interface.inputs.iter().filter(|input| input.mask.bits() & 1 != 0);
        let mut registers: Registers = whole_inputs.map(|input| (input.register, declared(input))).collect();
        for instruction in self.instructions.iter().filter(|it| !matches!(it.op, Op::Dcl | Op::Def)) {
            let Destination { register, relative, mask, shift, saturate, .. } = instruction.destination;
            if relative.is_some() || shift != 0 || saturate || instruction.predicate.is_some() || instruction.coissue {
                return None;
            }
            let (values, written) = (self.result(instruction, &registers)?, registers.entry(register).or_default());
            (0..4).filter(|at| mask.bits() >> at & 1 != 0).for_each(|at| written[at] = values[at]);
        }
        Some(registers)
    }

    fn result(&self, instruction: &Instruction, registers: &Registers) -> Option<[Value; 4]> {
        let [first, second, ..] = instruction.sources;
        let read = |source: Source| {
            let values = registers.get(&source.register).filter(|_| is_plain(&source))?;
            Some(source.swizzle.components().map(|component| values[component]))
        };
        let transformed = |position, row: Source| {
            let is_row = is_plain(&row) && row.swizzle == Swizzle::IDENTITY && row.register.file == File::Float;
            let word = self.constants.slot(RegisterSet::Float, row.register.index.into())?;
            (is_row && read(position)? == inputs(POSITION)).then_some(Value::Transformed(word))
        };
        if instruction.op == Op::Mov {
            read(first)
        } else if instruction.op == Op::Dp4 {
            Some([transformed(first, second).or_else(|| transformed(second, first))?; 4])
        } else if instruction.op == Op::M4x4 {
            let row = |row| transformed(first, second.row(row));
            Some([row(0)?, row(1)?, row(2)?, row(3)?])
        } else if instruction.op == Op::TexLd && instruction.detail == Detail::None {
            let is_flat = self.samplers().first().is_some_and(|sampler| sampler.kind == Some(TextureKind::Flat));
            let is_first_sampler = second.register == File::Sampler.at(0) && second.swizzle == Swizzle::IDENTITY;
            let is_at_coordinate = read(first)?[..2] == inputs(COORDINATE)[..2];
            (is_flat && is_first_sampler && is_at_coordinate).then_some([0, 1, 2, 3].map(Value::Texel))
        } else if instruction.op == Op::Mul {
            let (a, b) = (read(first)?, read(second)?);
            Some([0, 1, 2, 3].map(|at| match (a[at], b[at]) {
                (Value::Texel(channel), color) | (color, Value::Texel(channel))
                    if color == Value::Input(COLOR, channel) =>
                {
                    Value::Tinted(channel)
                }
                _ => Value::Unknown,
            }))
        } else {
            None
        }
    }
}

/// In model 3.0 a register's other components may belong to another semantic.
fn declared(input: &SignatureElement) -> [Value; 4] {
    [0, 1, 2, 3]
        .map(|at| if input.mask.bits() >> at & 1 != 0 { Value::Input(input.semantic, at) } else { Value::Unknown })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shader(text: &str) -> Shader {
        Shader::parse(&fnavk_asm::shader(&text.replace(" | ", "\n")).unwrap()).unwrap()
    }

    #[test]
    fn a_vertex_shader_is_a_sprites_only_if_it_does_nothing_more() {
        let transform = |body: &str| {
            shader(&format!("vs_2_0 | dcl_position v0 | dcl_color v1 | dcl_texcoord v2 | {body}")).sprite_transform()
        };
        assert_eq!(transform("m4x4 oPos, v0, c4 | mov oD0, v1 | mov oT0.xy, v2"), Some([0, 4, 8, 12]));
        let rows = "dp4 r0.y, v0, c0 | dp4 r0.x, c1, v0 | dp4 r0.zw, v0, c2 | mov oPos, r0";
        assert_eq!(transform(&format!("{rows} | mov oD0, v1 | mov oT0, v2")), Some([4, 0, 8, 8]));
        for body in [
            "m4x4 oPos, -v0, c0 | mov oD0, v1 | mov oT0.xy, v2",
            "m4x4 oPos, v0, c0 | mul oD0, v1, c5 | mov oT0.xy, v2",
            "m4x4 oPos, v0, c0 | mov oD0, v1 | mov oT0.xy, v2.yx",
            "m4x4 r0, v0, c0 | add oPos, r0, c5 | mov oD0, v1 | mov oT0.xy, v2",
        ] {
            assert_eq!(transform(body), None, "{body}");
        }
    }

    #[test]
    fn a_pixel_shader_only_tints_if_every_channel_is_the_texel_times_the_colour() {
        let classify = |body: &str| {
            let shader = shader(&format!("ps_2_0 | dcl v0 | dcl t0 | dcl_2d s0 | {body} | mov oC0, r0"));
            (shader.only_tints_texture(), shader.always_writes_color())
        };
        assert_eq!(classify("texld r0, t0, s0 | mul r0, v0, r0"), (true, true));
        assert_eq!(classify("texld r0, t0, s0 | mul r0, r0, v0.w"), (false, true));
        assert_eq!(classify("texldp r0, t0, s0 | mul r0, r0, v0"), (false, true));
        assert_eq!(classify("texld r0, t0, s0 | texkill r0 | mul r0, r0, v0"), (false, false));
    }
}
