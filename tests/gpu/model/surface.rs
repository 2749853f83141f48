//! The model's rasteriser: rectangles of whole pixels.

use crate::harness::*;

/// The side of every texture and target.
pub const SIZE: i32 = 8;
pub const AREA: Rect = rect(0, 0, SIZE, SIZE);

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Test {
    #[default]
    Off,
    Depth,
    /// Draws where the stencil value is at most this, and adds one to it.
    Stencil(u8),
}

#[derive(Clone, Copy, Debug, Default)]
pub struct States {
    pub additive: bool,
    pub test: Test,
    pub scissor: Option<Rect>,
}

impl States {
    pub fn apply(self, gpu: &Gpu) {
        gpu.set_blend(if self.additive { ADDITIVE } else { OPAQUE });
        gpu.set_depth_stencil(match self.test {
            Test::Off => NO_DEPTH,
            Test::Depth => DEPTH,
            Test::Stencil(most) => {
                stencil_test(CompareFunction::GreaterEqual, StencilOperation::Increment, most.into())
            }
        });
        gpu.set_rasterizer(if self.scissor.is_some() { SCISSORED } else { SOLID });
        gpu.set_scissor(self.scissor.unwrap_or(AREA));
    }
}

#[derive(Clone)]
pub struct Depths(Vec<(f32, u8)>);

impl Depths {
    pub fn new() -> Self {
        Self(vec![(1.0, 0); (SIZE * SIZE) as usize])
    }

    pub fn clear(&mut self, aspects: i32, depth: f32, stencil: u8) {
        for pixel in &mut self.0 {
            pixel.0 = if aspects & CLEAR_DEPTH != 0 { depth } else { pixel.0 };
            pixel.1 = if aspects & CLEAR_STENCIL != 0 { stencil } else { pixel.1 };
        }
    }

    fn passes(&mut self, test: Test, x: i32, y: i32, depth: f32) -> bool {
        let (stored, stencil) = &mut self.0[(y * SIZE + x) as usize];
        match test {
            Test::Off => {}
            Test::Depth if depth <= *stored => *stored = depth,
            Test::Stencil(most) if *stencil <= most => *stencil += 1,
            _ => return false,
        }
        true
    }
}

/// The pixels of a quad that pass the tests, with what the shader gives them: the texel at the same place, less the
/// quad's colour.
pub fn shade(quad: Quad, texture: &Picture, states: States, mut depths: Option<&mut Depths>) -> Vec<(i32, i32, Color)> {
    pixels_of(quad.area)
        .filter(|&(x, y)| contains(states.scissor.unwrap_or(AREA), x, y))
        .filter(|&(x, y)| depths.as_mut().is_none_or(|depths| depths.passes(states.test, x, y, quad.depth)))
        .map(|(x, y)| (x, y, [0, 1, 2, 3].map(|channel| (texture.at(x, y)[channel] - quad.color[channel]).abs())))
        .collect()
}

/// Does what [`shade`] says, to two targets. Taking a difference keeps an earlier error visible in later pictures.
pub const PIXEL_SHADER: &str = "ps_3_0
    dcl_color v0
    dcl_texcoord v1
    dcl_2d s0
    texld r0, v1, s0
    add r0, r0, -v0
    abs r0, r0
    mov oC0, r0
    mov oC1, r0";

pub fn blend(target: &mut Picture, pixels: &[(i32, i32, Color)], additive: bool) {
    for &(x, y, color) in pixels {
        let (over, under) = (bytes_of(color), if additive { bytes_of(target.at(x, y)) } else { [0; 4] });
        let [r, g, b, a] = [0, 1, 2, 3].map(|channel| over[channel].saturating_add(under[channel]));
        target.set(x, y, rgba(r, g, b, a));
    }
}
