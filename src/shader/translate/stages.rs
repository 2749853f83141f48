//! The texture instructions of pixel shaders before 2.0, where the destination's number also picks the sampler, the
//! coordinates and the bump matrix.

use super::{MISSING, Translator};
use crate::shader::builder::{Float, Float4, Lod};
use crate::shader::instruction::{File, Instruction};
use crate::shader::mask::Mask;
use crate::shader::opcode::{Op, StageOp};

impl Translator<'_> {
    pub(super) fn texture_stage(&mut self, op: StageOp, instruction: &Instruction) -> Float4 {
        use StageOp::*;
        let [first, second, ..] = instruction.sources;
        let stage = instruction.destination.register.index;
        let own = self.load(File::Coordinate.at(stage));
        let source = if instruction.op.operand_kinds().is_empty() { own } else { self.read(first) };
        // This is where to sample or, for an instruction that does not sample, its result.
        let vector = match op {
            Tex | TexLd14 | TexReg2Rgb => source,
            TexCoord => {
                let (color, opaque) = (self.spirv.clamp(own, 0.0, 1.0), self.spirv.constant(MISSING));
                self.spirv.merge(Mask::XYZ, color, opaque)
            }
            TexReg2Ar => self.spirv.swizzle(source, [3, 0, 0, 0]),
            TexReg2Gb => self.spirv.swizzle(source, [1, 2, 2, 2]),
            TexBem | TexBemL => self.perturb(stage, own, source),
            Bem => {
                let bump = self.read(second);
                self.perturb(stage, source, bump)
            }
            // A pad leaves its row's product in its own register, for the last row to collect.
            TexDp3 | TexM3x2Pad | TexM3x3Pad => {
                let dot = self.spirv.dot_legacy::<3>(own, source);
                self.spirv.splat(dot)
            }
            TexDp3Tex | TexM3x2Tex | TexM3x2Depth | TexM3x3 | TexM3x3Tex | TexM3x3Spec | TexM3x3VSpec => {
                let last = self.spirv.dot_legacy::<3>(own, source);
                self.matrix_product(instruction, last)
            }
        };
        if !instruction.op.samples_stage() {
            return vector;
        }
        let texel = self.sample(stage, vector, Lod::Implicit);
        if op != TexBemL {
            return texel;
        }
        let luminance = self.bump_state(stage, 4);
        let [scale, offset] = [0, 1].map(|component| self.spirv.swizzle(luminance, [component; 4]));
        let blue = self.spirv.swizzle(source, [2; 4]);
        let scaled = self.spirv.multiply_legacy(blue, scale, Mask::all());
        let factor = self.spirv.add(scaled, offset);
        self.spirv.multiply_legacy(texel, factor, Mask::all())
    }

    pub(super) fn depth_from_register(&mut self, instruction: &Instruction) {
        let vector = self.load(instruction.destination.register);
        self.depth_from(vector);
    }

    fn depth_from(&mut self, vector: Float4) {
        let divisor = self.spirv.swizzle(vector, [1; 4]);
        let depth = self.spirv.divide_or_one(vector, divisor);
        self.store(File::Depth.at(0), Mask::all(), depth);
    }

    fn matrix_product(&mut self, instruction: &Instruction, last: Float) -> Float4 {
        let stage = instruction.destination.register.index;
        let pads = instruction.op.pads().len();
        let first = stage - pads as u16;
        let mut rows = MISSING.map(|component| self.spirv.all(component));
        for (row, pad) in rows.iter_mut().zip(first..stage) {
            let product = self.load(File::Texture.at(pad));
            *row = self.spirv.component(product, 0);
        }
        rows[pads] = last;
        let product = self.spirv.compose(rows);
        if instruction.op == Op::TexM3x3Spec {
            let eye = self.read(instruction.sources[1]);
            return self.reflect(eye, product);
        }
        if instruction.op == Op::TexM3x3VSpec {
            // The eye vector lies in the w of the three rows' coordinates.
            let parts = [0, 1, 2, 2].map(|row| {
                let coordinates = self.load(File::Coordinate.at(first + row));
                self.spirv.component(coordinates, 3)
            });
            let eye = self.spirv.compose(parts);
            return self.reflect(eye, product);
        }
        if instruction.op == Op::TexM3x2Depth {
            self.depth_from(product);
        }
        product
    }

    /// Returns 2 (N . E) / (N . N) N - E.
    fn reflect(&mut self, eye: Float4, normal: Float4) -> Float4 {
        let spirv = &mut self.spirv;
        let (along, square) = (spirv.dot_legacy::<3>(normal, eye), spirv.dot_legacy::<3>(normal, normal));
        let (twice, inverse) = (spirv.scale(along, 2.0), spirv.reciprocal(square));
        let factor = spirv.multiply_legacy(twice, inverse, Mask::all());
        let factor = spirv.splat(factor);
        let projected = spirv.multiply_legacy(normal, factor, Mask::all());
        spirv.subtract(projected, eye)
    }

    /// Adds the red and green of `bump`, through the stage's 2x2 matrix, to the first two coordinates.
    fn perturb(&mut self, stage: u16, coordinates: Float4, bump: Float4) -> Float4 {
        let matrix = self.bump_state(stage, 0);
        let spirv = &mut self.spirv;
        let [u, v] = [[0, 2, 0, 0], [1, 3, 0, 0]].map(|column| {
            let column = spirv.swizzle(matrix, column);
            spirv.dot_legacy::<2>(column, bump)
        });
        let zero = spirv.all(0.0);
        let shift = spirv.compose([u, v, zero, zero]);
        spirv.add(coordinates, shift)
    }

    fn bump_state(&mut self, stage: u16, word: usize) -> Float4 {
        let words = self.uniform_at(self.shader.constants.bump_slot(stage.into()).unwrap_or(0) + word);
        self.spirv.float_from_bits(words)
    }
}
