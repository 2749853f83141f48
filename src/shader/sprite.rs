//! Proves that a shader does no more than a sprite's does, so that the CPU can tell what a quad will draw.

use super::Shader;
use super::expression::{COORDINATE, Expression, Registers, inputs};
use super::instruction::File;
use crate::xna::{Semantic, Usage};

const COLOR: Semantic = Semantic { usage: Usage::Color, index: 0 };

/// Whether an expression is the sum of these products, whichever factor of each comes first.
fn is_sum(expression: &Expression, expected: &[[Expression; 2]]) -> bool {
    let Expression::SumOfProducts(products) = expression else { return false };
    let is_same = |(found, [a, b]): (&[Expression; 2], &[Expression; 2])| found.contains(a) && found.contains(b);
    products.len() == expected.len() && products.iter().zip(expected).all(is_same)
}

/// If it is the position's dot product with a constant, gives the word of the block at which that starts.
fn row_of(expression: &Expression) -> Option<usize> {
    let Expression::SumOfProducts(products) = expression else { return None };
    let ([Expression::Constant(word), _] | [_, Expression::Constant(word)]) = *products.first()? else { return None };
    let product = |at| [Expression::Input(Semantic::POSITION, at), Expression::Constant(word + at)];
    is_sum(expression, &[0, 1, 2, 3].map(product)).then_some(word)
}

pub fn transform(shader: &Shader, registers: &Registers) -> Option<[usize; 4]> {
    let output = |semantic| shader.output(registers, semantic);
    let [x, y, z, w] = output(Semantic::POSITION)?.each_ref().map(row_of);
    (output(COLOR)? == inputs(COLOR) && output(COORDINATE)?[..2] == inputs(COORDINATE)[..2]).then_some([x?, y?, z?, w?])
}

pub fn only_tints_texture(registers: &Registers) -> bool {
    let is_tinted = |(at, channel)| is_sum(channel, &[[Expression::Texel(at), Expression::Input(COLOR, at)]]);
    registers.get(&File::Color.at(0)).is_some_and(|color| color.iter().enumerate().all(is_tinted))
}

#[cfg(test)]
mod tests {
    use crate::shader::testing::facts;

    #[test]
    fn a_vertex_shader_is_a_sprites_only_if_it_transforms_the_position_and_passes_the_rest_on() {
        let transform = |body: &str| {
            facts(&format!("vs_2_0 | dcl_position v0 | dcl_color v1 | dcl_texcoord v2 | {body}")).sprite_transform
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
            let facts = facts(&format!("ps_2_0 | dcl v0 | dcl t0 | dcl_2d s0 | {body} | mov oC0, r0"));
            (facts.only_tints_texture, !facts.can_discard)
        };
        assert_eq!(classify("texld r0, t0, s0 | mul r0, v0, r0"), (true, true));
        assert_eq!(classify("texld r0, t0, s0 | mul r0, r0, v0.w"), (false, true));
        assert_eq!(classify("texldp r0, t0, s0 | mul r0, r0, v0"), (false, true));
        assert_eq!(classify("texld r0, t0, s0 | texkill r0 | mul r0, r0, v0"), (false, false));
    }
}
