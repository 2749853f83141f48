//! Works out on the CPU where a vertex shader puts a vertex, with a bound on how far a GPU's result can differ.

use super::Shader;
use super::expression::{Expression, Registers, Vector};
use crate::xna::Semantic;

/// Covers the roundings of a sum of four products, fused or not and in any order, as a share of the products.
const ROUNDING: f64 = 1.0 / (1 << 21) as f64;

/// The GPU's result lies within `error` of `value`. Both are NaN if nothing is known.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate {
    pub value: f64,
    pub error: f64,
}

impl Estimate {
    const UNKNOWN: Self = Self { value: f64::NAN, error: f64::NAN };

    fn exact(value: f32) -> Self {
        Self { value: value.into(), error: 0.0 }
    }

    pub fn is_at_least(self, limit: f64) -> bool {
        self.value - self.error >= limit
    }

    pub fn is_at_most(self, limit: f64) -> bool {
        self.value + self.error <= limit
    }

    /// A product with zero or one is exact, and so is a sum with zero. That is how a quad can lie on a depth plane.
    fn of_sum(products: impl Iterator<Item = [Self; 2]>) -> Self {
        let (mut sum, mut size, mut is_rounded) = (Self::exact(0.0), 0.0, false);
        for [a, b] in products {
            let error = a.value.abs() * b.error + b.value.abs() * a.error + a.error * b.error;
            let product = Self { value: a.value * b.value, error };
            if product != Self::exact(0.0) {
                let is_one = |factor: Self| (factor.value.abs(), factor.error) == (1.0, 0.0);
                is_rounded |= size > 0.0 || !(is_one(a) || is_one(b));
                size += product.value.abs() + error;
                sum = Self { value: sum.value + product.value, error: sum.error + error };
            }
        }
        if size > f32::MAX.into() {
            return Self::UNKNOWN;
        }
        // The second term covers a GPU that flushes tiny results to zero.
        let rounding = if is_rounded { size * ROUNDING + f64::from(f32::MIN_POSITIVE) } else { 0.0 };
        Self { error: sum.error + rounding, ..sum }
    }
}

/// A vertex shader's position, as a function of the vertex's own position and the constants alone.
pub struct Position(Vector);

impl Expression {
    fn depends_only_on_position(&self) -> bool {
        match self {
            Self::Unknown | Self::Texel(_) => false,
            Self::Input(semantic, _) => *semantic == Semantic::POSITION,
            Self::Constant(_) | Self::Literal(_) => true,
            Self::SumOfProducts(products) => products.as_flattened().iter().all(Self::depends_only_on_position),
        }
    }

    fn estimate(&self, position: &[f32; 4], constants: &[u32]) -> Estimate {
        let leaf =
            |value: f32| if value.is_normal() || value == 0.0 { Estimate::exact(value) } else { Estimate::UNKNOWN };
        match *self {
            Self::Unknown | Self::Texel(_) => Estimate::UNKNOWN,
            Self::Input(_, component) => leaf(position[component]),
            Self::Constant(word) => constants.get(word).map_or(Estimate::UNKNOWN, |&bits| leaf(f32::from_bits(bits))),
            Self::Literal(value) => leaf(value),
            Self::SumOfProducts(ref products) => Estimate::of_sum(
                products.iter().map(|factors| factors.each_ref().map(|it| it.estimate(position, constants))),
            ),
        }
    }
}

impl Position {
    pub(super) fn of(shader: &Shader, registers: &Registers) -> Option<Self> {
        let position = shader.output(registers, Semantic::POSITION)?;
        position.iter().all(Expression::depends_only_on_position).then_some(Self(position))
    }

    /// Gives x, y, z and w in clip space.
    pub fn estimate(&self, position: &[f32; 4], constants: &[u32]) -> [Estimate; 4] {
        self.0.each_ref().map(|component| component.estimate(position, constants))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::shader::testing::facts;

    fn estimate(body: &str, position: [f32; 4], constants: &[f32]) -> Option<[Estimate; 4]> {
        let facts = facts(&format!("vs_2_0 | def c9, 2, -2, -1, 1 | dcl_position v0 | dcl_texcoord v1 | {body}"));
        Some(facts.position?.estimate(&position, bytemuck::cast_slice(constants)))
    }

    #[test]
    fn the_shaders_own_result_lies_within_the_error() {
        let body = "mul r0.xy, v0, c0 | mad oPos.xy, r0, c9, c9.zwzw | sub oPos.z, v0.w, v0.z | mov oPos.w, v0.w";
        let [x, y, z, w] = estimate(body, [959.0, 7.0, 0.0, 1.0], &[1.0 / 960.0, 1.0 / 540.0, 0.0, 0.0]).unwrap();
        for (found, expected) in [(x, 959.0_f32 * (1.0 / 960.0) * 2.0 - 1.0), (y, 7.0_f32 * (1.0 / 540.0) * -2.0 + 1.0)]
        {
            assert!((found.value - f64::from(expected)).abs() <= found.error && found.error < 1e-5, "{found:?}");
        }
        assert_eq!([z, w], [Estimate::exact(1.0); 2]);
    }

    #[test]
    fn large_terms_that_cancel_leave_a_large_error() {
        let [x, ..] = estimate("add r0, v0, c0 | add oPos, r0, -c0", [1.0; 4], &[1e8; 4]).unwrap();
        assert!(x.value == 1.0 && x.error > 1.0, "{x:?}");
    }

    #[test]
    fn nothing_is_known_of_a_result_that_overflows_or_is_not_a_number() {
        for constant in [1e30, f32::INFINITY, f32::NAN, 1e-40] {
            let [x, ..] =
                estimate("mul r0, c0, c0 | mad oPos, r0, v0.z, v0", [1.0, 1.0, 0.0, 1.0], &[constant; 4]).unwrap();
            assert!(!x.is_at_least(f64::MIN) && !x.is_at_most(f64::MAX), "{constant}");
        }
    }

    #[test]
    fn only_what_the_position_depends_on_must_be_followed() {
        let is_known = |body: &str| estimate(body, [0.0; 4], &[0.0; 16]).is_some();
        assert!(is_known("m4x4 oPos, v0, c0 | rsq oT0, v1.x"));
        let doubling = format!("mov r0, v0 | {} mov oPos, r0", "add r0, r0, r0 | ".repeat(20));
        for body in
            ["add oPos, v0, v1", "mov oPos, v0 | rsq oPos.z, v0.z", "mov oPos.xyz, v0", "mov_sat oPos, v0", &doubling]
        {
            assert!(!is_known(body), "{body}");
        }
        assert!(!is_known("mov oPos, v0 | if b0 | mov oPos, c0 | endif"));
    }
}
