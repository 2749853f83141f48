//! The texture instructions of pixel shaders before 2.0, where the destination's number also picks the sampler, the
//! coordinates and the bump matrix.

use super::{MISSING, Translator};
use crate::shader::builder::{Float, Float4, Level};
use crate::shader::instruction::{File, Instruction, Mask};
use crate::shader::opcode::Op;

impl Translator<'_> {
    pub(super) fn texture_stage(&mut self, instruction: &Instruction) -> Float4 {
        let Instruction { op, sources: [first, second, ..], .. } = *instruction;
        let stage = instruction.destination.register.index;
        let own = self.load(File::Coordinate.at(stage));
        let source = if op.roles().is_empty() { own } else { self.read(first) };
        // The coordinates to sample at or, for an instruction that does not sample, its result.
        let vector = match op {
            Op::Tex | Op::TexLd14 | Op::TexReg2Rgb => source,
            Op::TexCoord => {
                let (color, opaque) = (self.spirv.clamp(own, 0.0, 1.0), self.spirv.constant(MISSING));
                self.spirv.merge(0b0111, color, opaque)
            }
            Op::TexReg2Ar => self.spirv.swizzle(source, [3, 0, 0, 0]),
            Op::TexReg2Gb => self.spirv.swizzle(source, [1, 2, 2, 2]),
            Op::TexBem | Op::TexBemL => self.perturb(stage, own, source),
            Op::Bem => {
                let bump = self.read(second);
                self.perturb(stage, source, bump)
            }
            // A pad leaves its row's product in its own register, for the last row to collect.
            Op::TexDp3 | Op::TexM3x2Pad | Op::TexM3x3Pad => {
                let dot = self.spirv.inner_product::<3>(own, source);
                self.spirv.splat(dot)
            }
            _ => {
                let last = self.spirv.inner_product::<3>(own, source);
                self.matrix_product(instruction, last)
            }
        };
        if !op.samples_stage() {
            return vector;
        }
        let texel = self.sample(stage, vector, Level::Implicit);
        if op != Op::TexBemL {
            return texel;
        }
        let luminance = self.bump_state(stage, 4);
        let [scale, offset] = [0, 1].map(|component| self.spirv.swizzle(luminance, [component; 4]));
        let blue = self.spirv.swizzle(source, [2; 4]);
        let scaled = self.spirv.product(blue, scale);
        let factor = self.spirv.add(scaled, offset);
        self.spirv.product(texel, factor)
    }

    pub(super) fn depth_from_register(&mut self, instruction: &Instruction) {
        let vector = self.load(instruction.destination.register);
        self.depth_from(vector);
    }

    fn depth_from(&mut self, vector: Float4) {
        let divisor = self.spirv.swizzle(vector, [1; 4]);
        let depth = self.spirv.ratio_or_one(vector, divisor);
        self.store(File::Depth.at(0), Mask::ALL, depth);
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
        let eye = match instruction.op {
            Op::TexM3x3Spec => self.read(instruction.sources[1]),
            Op::TexM3x3VSpec => {
                let parts = [0, 1, 2, 2].map(|row| {
                    let coordinates = self.load(File::Coordinate.at(first + row));
                    self.spirv.component(coordinates, 3)
                });
                self.spirv.compose(parts)
            }
            Op::TexM3x2Depth => {
                self.depth_from(product);
                return product;
            }
            _ => return product,
        };
        self.reflect(eye, product)
    }

    /// 2 (N . E) / (N . N) N - E.
    fn reflect(&mut self, eye: Float4, normal: Float4) -> Float4 {
        let spirv = &mut self.spirv;
        let (along, square) = (spirv.inner_product::<3>(normal, eye), spirv.inner_product::<3>(normal, normal));
        let (twice, inverse) = (spirv.scale(along, 2.0), spirv.reciprocal(square));
        let factor = spirv.product(twice, inverse);
        let factor = spirv.splat(factor);
        let projected = spirv.product(normal, factor);
        spirv.subtract(projected, eye)
    }

    /// Adds the red and green of `bump`, through the stage's 2x2 matrix, to the first two coordinates.
    fn perturb(&mut self, stage: u16, coordinates: Float4, bump: Float4) -> Float4 {
        let matrix = self.bump_state(stage, 0);
        let spirv = &mut self.spirv;
        let [u, v] = [[0, 2, 0, 0], [1, 3, 0, 0]].map(|column| {
            let column = spirv.swizzle(matrix, column);
            spirv.inner_product::<2>(column, bump)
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
