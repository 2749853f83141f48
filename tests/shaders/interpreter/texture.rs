//! The texture instructions, on textures of one level with point filtering and clamping.

use super::*;

/// Of flat and volume textures. A cube's faces have one texel each.
pub const TEXTURE_SIDE: i32 = 4;

/// The texel at an index into all the data of the texture in a slot.
pub fn texel(slot: i32, index: i32) -> [u8; 4] {
    fastrand::Rng::with_seed((slot * 100 + index) as u64).u32(..).to_le_bytes()
}

impl Machine<'_> {
    pub(super) fn texture_operation(&mut self, instruction: &Instruction, a: Vector, b: Vector) -> Vector {
        let stage = instruction.operands[0].register().1;
        if self.program.model >= 0x20 {
            let sampler = instruction.operands[2];
            let at = if instruction.control == 1 { a.map(|lane| lane / a[3]) } else { a };
            let color = self.sample(sampler.register().1, at);
            return [0, 1, 2, 3].map(|lane| color[sampler.lane(lane)]);
        }
        let own = self.coordinates.get(stage as usize).copied().unwrap_or_default();
        let is_1_4 = self.program.model == 0x14;
        match instruction.name {
            "texcoord" if is_1_4 => a,
            "texcoord" => [own[0], own[1], own[2], 1.0].map(|lane| lane.clamp(0.0, 1.0)),
            "tex" => self.sample(stage, if is_1_4 { a } else { own }),
            "texreg2ar" => self.sample(stage, [a[3], a[0], 0.0, 0.0]),
            "texreg2gb" => self.sample(stage, [a[1], a[2], 0.0, 0.0]),
            "texreg2rgb" => self.sample(stage, a),
            "bem" => self.bumped(a, b),
            "texbem" | "texbeml" => {
                let [.., scale, offset] = self.inputs.bump;
                let luminance = if instruction.name == "texbeml" { a[2] * scale + offset } else { 1.0 };
                let at = self.bumped(own, a);
                self.sample(stage, at).map(|lane| lane * luminance)
            }
            name => {
                let product = self.dot(&own[..3], &a);
                self.rows.push(product);
                if name.ends_with("pad") { [0.0; 4] } else { self.last_row(name, stage, b) }
            }
        }
    }

    fn last_row(&mut self, name: &str, stage: i32, constant_eye: Vector) -> Vector {
        let mut vector = [0.0, 0.0, 0.0, 1.0];
        vector.iter_mut().zip(self.rows.drain(..)).for_each(|(lane, row)| *lane = row);
        let eye = match name {
            "texdp3" => return [vector[0]; 4],
            "texm3x3" => return vector,
            "texdp3tex" | "texm3x2tex" | "texm3x3tex" => return self.sample(stage, vector),
            "texm3x3spec" => constant_eye,
            "texm3x3vspec" => [2, 1, 0, 0].map(|back| self.coordinates[stage as usize - back][3]),
            _ => panic!("the interpreter has no `{name}`"),
        };
        let factor = 2.0 * self.dot(&vector[..3], &eye) / self.dot(&vector[..3], &vector);
        self.sample(stage, [0, 1, 2, 2].map(|lane| factor * vector[lane] - eye[lane]))
    }

    fn bumped(&mut self, at: Vector, [red, green, ..]: Vector) -> Vector {
        let [m00, m01, m10, m11, ..] = self.inputs.bump;
        [self.dot(&[at[0], m00, m10], &[1.0, red, green]), self.dot(&[at[1], m01, m11], &[1.0, red, green]), at[2], 0.0]
    }

    fn sample(&mut self, slot: i32, [u, v, w, _]: Vector) -> Vector {
        self.undefined |= ![u, v, w].iter().all(|lane| lane.abs() < 1e4);
        // Hardware snaps coordinates to a fraction of a texel, so one near an edge can go either way.
        let at = [u, v, w].map(|lane| lane + (self.noise.f32() - 0.5) / 64.0);
        let [x, y, z] = at.map(|lane| ((lane * TEXTURE_SIDE as f32) as i32).clamp(0, TEXTURE_SIDE - 1));
        let index = match self.inputs.texture_kind {
            TextureKind::Flat => y * TEXTURE_SIDE + x,
            TextureKind::Volume => (z * TEXTURE_SIDE + y) * TEXTURE_SIDE + x,
            TextureKind::Cube => {
                let axis = (0..3).max_by(|&one, &other| at[one].abs().total_cmp(&at[other].abs())).unwrap();
                2 * axis as i32 + i32::from(at[axis] < 0.0)
            }
        };
        texel(slot, index).map(|byte| self.approximately(f64::from(byte) / 255.0))
    }
}
