//! What each arithmetic instruction computes.

use std::array::from_fn;

use super::flow::compare;
use super::*;

impl Machine<'_> {
    pub(super) fn operate(&mut self, instruction: &Instruction) -> Vector {
        let sources = &instruction.operands[1..];
        let [a, b, c] = from_fn(|index| sources.get(index).map_or([0.0; 4], |&source| self.read(source)));
        let (x, truth) = (f64::from(a[3]), |holds: bool| f32::from(holds));
        match instruction.name {
            "mov" if !self.program.is_pixel && instruction.operands[0].register().0 == ADDRESS_OR_TEXTURE => {
                a.map(f32::floor)
            }
            "mov" => a,
            "mova" => a.map(f32::round),
            "add" => from_fn(|i| self.add(a[i], b[i])),
            "sub" => from_fn(|i| self.add(a[i], -b[i])),
            "mul" => from_fn(|i| self.multiply(a[i], b[i])),
            "mad" => from_fn(|i| self.dot(&[a[i], c[i]], &[b[i], 1.0])),
            "lrp" => from_fn(|i| {
                let span = self.add(b[i], -c[i]);
                self.dot(&[a[i], c[i]], &[span, 1.0])
            }),
            "min" => from_fn(|i| a[i].min(b[i])),
            "max" => from_fn(|i| a[i].max(b[i])),
            "slt" => from_fn(|i| truth(a[i] < b[i])),
            "sge" => from_fn(|i| truth(a[i] >= b[i])),
            "setp" => from_fn(|i| truth(compare(instruction, a[i], b[i]))),
            "cmp" => from_fn(|i| if a[i] >= 0.0 { b[i] } else { c[i] }),
            "cnd" => from_fn(|i| if a[i] > 0.5 { b[i] } else { c[i] }),
            "abs" => a.map(f32::abs),
            "sgn" => a.map(|lane| truth(lane > 0.0) - truth(lane < 0.0)),
            "frc" => a.map(|lane| self.add(lane, -lane.floor())),
            "dp2add" => [self.dot(&[a[0], a[1], c[0]], &[b[0], b[1], 1.0]); 4],
            "dp3" => [self.dot(&a[..3], &b); 4],
            "dp4" => [self.dot(&a, &b); 4],
            "m4x4" | "m4x3" | "m3x4" | "m3x3" | "m3x2" => from_fn(|row| {
                let row = self.read(sources[1].next_register(row as u32));
                self.dot(&a[..if instruction.name.starts_with("m4") { 4 } else { 3 }], &row)
            }),
            "crs" => from_fn(|i| self.dot(&[a[(i + 1) % 3], -a[(i + 2) % 3]], &[b[(i + 2) % 3], b[(i + 1) % 3]])),
            "dst" => [1.0, self.multiply(a[1], b[1]), a[2], b[3]],
            "rcp" | "rsq" if x == 0.0 => [f32::MAX; 4],
            "rcp" => [self.approximately(1.0 / x); 4],
            "rsq" => [self.approximately(1.0 / x.abs().sqrt()); 4],
            "log" | "logp" if x == 0.0 => [-f32::MAX; 4],
            "log" | "logp" => [self.roughly(x.abs().log2()); 4],
            "expp" if self.program.model < 0x20 => {
                [x.floor().exp2(), x - x.floor(), x.exp2(), 1.0].map(|part| self.approximately(part))
            }
            "exp" | "expp" => [self.approximately(x.exp2()); 4],
            "pow" => [self.power(a[3], b[3]); 4],
            "sincos" if x.abs() > std::f64::consts::PI => [f32::NAN; 4],
            "sincos" => [self.roughly(x.cos()), self.roughly(x.sin()), 0.0, 0.0],
            "nrm" => {
                let square = f64::from(self.dot(&a[..3], &a));
                let factor = if square == 0.0 { f32::MAX } else { self.approximately(1.0 / square.sqrt()) };
                a.map(|lane| self.multiply(lane, factor))
            }
            "lit" => {
                let shines = a[0] > 0.0 && a[1] > 0.0;
                let highlight = if shines { self.power(a[1], a[3].clamp(-127.9961, 127.9961)) } else { 0.0 };
                [1.0, a[0].max(0.0), highlight, 1.0]
            }
            _ => self.texture_operation(instruction, a, b),
        }
    }

    pub(super) fn dot(&mut self, a: &[f32], b: &[f32]) -> f32 {
        a.iter().zip(b).fold(0.0, |sum, (&a, &b)| {
            let product = self.multiply(a, b);
            self.add(sum, product)
        })
    }

    fn add(&mut self, a: f32, b: f32) -> f32 {
        // A sum in f64 can drop a small term and still look exact.
        let lopsided = a != 0.0 && b != 0.0 && a.abs().max(b.abs()) > 1e7 * a.abs().min(b.abs());
        let sum = f64::from(a) + f64::from(b);
        if lopsided { self.approximately(sum) } else { self.rounded(sum) }
    }

    fn multiply(&mut self, a: f32, b: f32) -> f32 {
        if a == 0.0 || b == 0.0 { 0.0 } else { self.rounded(f64::from(a) * f64::from(b)) }
    }

    fn power(&mut self, base: f32, exponent: f32) -> f32 {
        let base = self.approximately(base.abs().into());
        self.approximately(f64::from(base).powf(exponent.into()))
    }
}
