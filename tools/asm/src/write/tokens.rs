//! Encodes the tokens of Direct3D 9 shaders.

pub const END: u32 = 0xFFFF;
const PARAMETER: u32 = 1 << 31;
pub const RELATIVE: u32 = 1 << 13;
pub const SATURATE: u32 = 1 << 20;
/// The source modifier `abs`. One more also negates.
pub const ABSOLUTE: u32 = 11;

/// A register file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum File {
    Temporary = 0,
    Input = 1,
    Constant = 2,
    /// `a0` in a vertex shader, and `t0` and so on in a pixel shader.
    AddressOrTexture = 3,
    /// `oPos`, `oFog` and `oPts`.
    Rasterizer = 4,
    VertexColor = 5,
    Output = 6,
    Integer = 7,
    Color = 8,
    Depth = 9,
    Sampler = 10,
    Bool = 14,
    Loop = 15,
    /// `vPos` and `vFace`.
    Miscellaneous = 17,
    Label = 18,
    Predicate = 19,
}

pub fn version(is_pixel: bool, major: u32, minor: u32) -> u32 {
    (0xFFFE | u32::from(is_pixel)) << 16 | major << 8 | minor
}

pub fn is_pixel_shader(code: &[u32]) -> bool {
    code[0] >> 16 == 0xFFFF
}

pub fn register(file: File, number: u32) -> u32 {
    PARAMETER | (file as u32 & 7) << 28 | (file as u32 >> 3) << 11 | number
}

/// The bits of a destination that writes these lanes, one bit each.
pub fn mask(lanes: u32) -> u32 {
    lanes << 16
}

/// The bits of a source with this swizzle and modifier.
pub fn swizzle(components: [u32; 4], modifier: u32) -> u32 {
    (0..4).fold(modifier << 24, |bits, lane| bits | components[lane] << (16 + 2 * lane))
}

/// The token after `dcl`, for an input or output.
pub fn usage_declaration(usage: u32, index: u32) -> u32 {
    PARAMETER | usage | index << 16
}

/// The token after `dcl`, for a sampler. The dimensions are 2D, cube and volume, from 0.
pub fn sampler_declaration(dimension: u32) -> u32 {
    PARAMETER | (dimension + 2) << 27
}

/// From shader model 2 on, an instruction's first token counts the others.
pub fn set_length(instruction: &mut [u32], major: u32) {
    if major >= 2 {
        instruction[0] |= (instruction.len() as u32 - 1) << 24;
    }
}
