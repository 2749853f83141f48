//! Translates a pixel shader's inputs and outputs.
//!
//! Inputs are copied into registers at the start. Colour, depth and the discard all happen at the end, and only targets
//! that the shader writes get an output.

use super::Translator;
use crate::shader::Shader;
use crate::shader::builder::{Guard, Range, Slot};
use crate::shader::instruction::{File, Instruction, Register, TEXTURE_STAGES};
use crate::shader::mask::Mask;
use crate::shader::version::Models;
use crate::xna::{MAX_TARGETS, Semantic, TextureKind, Usage};
use spirv::BuiltIn;

/// What a pixel shader's SPIR-V depends on besides the shader.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct PixelVariant {
    /// Whether TEXCOORD0 is the position within the point.
    pub point_sprite: bool,
    /// The bound textures, for shaders before 2.0, which do not declare their samplers.
    pub sampler_kinds: [TextureKind; TEXTURE_STAGES],
    /// A bit for each bound colour target.
    pub targets: u8,
    /// A bit for each target that keeps alpha in its only channel.
    pub alpha_targets: u8,
    /// Whether a texel can lie outside -1 to 1.
    pub float_textures: bool,
    /// See [`has_huge_constants`].
    pub huge_constants: bool,
    /// See [`Shader::saturates_colors`], of the vertex shader.
    pub saturated_colors: bool,
    /// Whether the driver folds a guarded product into one instruction.
    pub legacy_multiply: bool,
}

/// A product of four constants of this size is still finite.
const LARGEST_PLAIN_CONSTANT: f32 = 1e9;
/// Interpolation can take a colour a little way past 0 and 1.
const LARGEST_SATURATED_COLOR: f32 = 2.0;

/// Whether a word of a constant block, taken as a float, is very large, infinite or NaN.
#[inline]
pub fn has_huge_constants(block: &[u32]) -> bool {
    block.iter().fold(false, |huge, word| huge | (word << 1 > LARGEST_PLAIN_CONSTANT.to_bits() << 1))
}

/// Translates `pixel`, which must be a pixel shader.
pub fn translate_pixel(pixel: &Shader, variant: &PixelVariant) -> Vec<u32> {
    let guard = match (variant.legacy_multiply, variant.huge_constants) {
        (true, _) => Guard::Native,
        (false, true) => Guard::Select,
        (false, false) => Guard::Clamp,
    };
    let mut translator = Translator::new(pixel, &variant.sampler_kinds, guard);
    if !variant.huge_constants {
        translator.constant_range = Range::up_to(LARGEST_PLAIN_CONSTANT);
    }
    if !variant.float_textures {
        translator.texel_range = Range::up_to(1.0);
    }
    translator.pixel_inputs(variant);
    translator.capture_gradients();
    if pixel.can_discard() {
        translator.killed = Some(translator.spirv.variable([false]));
    }
    translator.finish(|translator| translator.pixel_outputs(variant))
}

impl Translator<'_> {
    fn pixel_inputs(&mut self, variant: &PixelVariant) {
        let interface = &self.shader.interface;
        // A register may carry the sprite's coordinates twice, but SPIR-V allows a built-in only once.
        let mut sprite = None;
        for (location, element) in interface.inputs.iter().enumerate() {
            // Direct3D 9 samples colours at the centroid whether or not they are declared so.
            let is_color = element.semantic.usage == Usage::Color;
            let slot = if element.centroid || is_color { Slot::Centroid(location) } else { Slot::Location(location) };
            let mut value = self.spirv.input(slot);
            if is_color && variant.saturated_colors {
                value = value.within(Range::up_to(LARGEST_SATURATED_COLOR));
            }
            if variant.point_sprite && element.semantic == (Semantic { usage: Usage::TextureCoordinate, index: 0 }) {
                let within = *sprite.get_or_insert_with(|| self.spirv.input(Slot::BuiltIn(BuiltIn::PointCoord)));
                value = self.spirv.widen(within);
            }
            self.store(element.register, element.mask, value);
        }
        if interface.reads_position {
            let position = self.spirv.input(Slot::BuiltIn(BuiltIn::FragCoord));
            self.store(Register::PIXEL_POSITION, Mask::all(), position);
        }
        if interface.reads_face {
            let is_front = self.spirv.input(Slot::BuiltIn(BuiltIn::FrontFacing));
            let (is_front, front, back) = (self.spirv.splat(is_front), self.spirv.all(1.0), self.spirv.all(-1.0));
            let face = self.spirv.select(is_front, front, back);
            self.store(Register::FACE, Mask::all(), face);
        }
    }

    fn pixel_outputs(&mut self, variant: &PixelVariant) {
        if let Some(killed) = self.killed {
            let killed = self.spirv.load(killed);
            self.spirv.kill_if(killed);
        }
        let file = if self.shader.version.is(Models::FROM_SM2) { File::Color } else { File::Temporary };
        for target in
            (0..MAX_TARGETS).filter(|target| (self.shader.color_outputs() & variant.targets) >> target & 1 != 0)
        {
            let mut color = self.load(file.at(target as u16));
            if variant.alpha_targets >> target & 1 != 0 {
                color = self.spirv.swizzle(color, [3; 4]);
            }
            self.spirv.output(Slot::Location(target), color);
        }
        if self.shader.interface.writes_depth {
            let depth = self.load(File::Depth.at(0));
            let depth = self.spirv.component(depth, 0);
            let depth = self.spirv.clamp(depth, 0.0, 1.0);
            self.spirv.output(Slot::BuiltIn(BuiltIn::FragDepth), depth);
        }
    }

    /// This only marks the pixel, which runs on to the end, as in Direct3D 9, because its neighbours need it for derivatives.
    pub(super) fn kill(&mut self, instruction: &Instruction) {
        let Some(killed) = self.killed else { return };
        let Register { file, index } = instruction.destination.register;
        let value = self.load(if file == File::Texture { File::Coordinate } else { file }.at(index));
        // Pixel shaders 1.x never test w.
        let tested = instruction.destination.mask
            & if self.shader.version.is(Models::FROM_SM2) { Mask::all() } else { Mask::XYZ };
        let zero = self.spirv.all(0.0);
        let value = self.spirv.merge(tested, value, zero);
        let value = self.predicated(instruction, value, |_| zero);
        let negative = self.spirv.less(value, zero);
        let (now, before) = (self.spirv.any(negative), self.spirv.load(killed));
        let either = self.spirv.or(now, before);
        self.spirv.store(killed, either);
    }
}
