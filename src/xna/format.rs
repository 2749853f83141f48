//! Texture formats and shapes.
//!
//! Sizes are those of the host's tightly packed data, and compressed levels round up to whole blocks. What a device
//! stores is not decided here.

use super::enumerated;
use super::geometry::Region;

enumerated! {
    SurfaceFormat {
        Color, Bgr565, Bgra5551, Bgra4444, Dxt1, Dxt3, Dxt5, NormalizedByte2, NormalizedByte4, Rgba1010102, Rg32,
        Rgba64, Alpha8, Single, Vector2, Vector4, HalfSingle, HalfVector2, HalfVector4, HdrBlendable, ColorBgra,
        ColorSrgb, Dxt5Srgb, Bc7, Bc7Srgb, Byte, UShort,
    }
    DepthFormat { None, D16, D24, D24S8 }
    TextureKind { Flat, Cube, Volume }
    CubeMapFace { PositiveX, NegativeX, PositiveY, NegativeY, PositiveZ, NegativeZ }
    PresentInterval { Default, One, Two, Immediate }
}

impl SurfaceFormat {
    /// The side, in texels, of the smallest unit that can be addressed.
    pub fn block_side(self) -> u32 {
        use SurfaceFormat::*;
        match self {
            Dxt1 | Dxt3 | Dxt5 | Dxt5Srgb | Bc7 | Bc7Srgb => 4,
            Color | Bgr565 | Bgra5551 | Bgra4444 | NormalizedByte2 | NormalizedByte4 | Rgba1010102 | Rg32 | Rgba64 => 1,
            Alpha8 | Single | Vector2 | Vector4 | HalfSingle | HalfVector2 | HalfVector4 | HdrBlendable => 1,
            ColorBgra | ColorSrgb | Byte | UShort => 1,
        }
    }

    pub fn block_bytes(self) -> u32 {
        use SurfaceFormat::*;
        match self {
            Alpha8 | Byte => 1,
            Bgr565 | Bgra5551 | Bgra4444 | NormalizedByte2 | HalfSingle | UShort => 2,
            Color | NormalizedByte4 | Rgba1010102 | Rg32 | Single | HalfVector2 | ColorBgra | ColorSrgb => 4,
            Dxt1 | Rgba64 | Vector2 | HalfVector4 | HdrBlendable => 8,
            Dxt3 | Dxt5 | Vector4 | Dxt5Srgb | Bc7 | Bc7Srgb => 16,
        }
    }

    pub fn is_compressed(self) -> bool {
        self.block_side() > 1
    }

    /// Whether a texel is four plain bytes, of which the last is alpha.
    pub fn is_unorm8_with_alpha(self) -> bool {
        matches!(self, Self::Color | Self::ColorBgra)
    }

    pub fn is_float(self) -> bool {
        use SurfaceFormat::*;
        matches!(self, Single | Vector2 | Vector4 | HalfSingle | HalfVector2 | HalfVector4 | HdrBlendable)
    }

    /// The size of a tightly packed box of texels, rounded up to whole blocks.
    pub fn bytes_for(self, [width, height, depth]: [u32; 3]) -> u64 {
        let blocks = |texels: u32| u64::from(texels.div_ceil(self.block_side()));
        (blocks(width) * blocks(height)).saturating_mul(u64::from(depth) * u64::from(self.block_bytes()))
    }
}

impl TextureKind {
    pub fn layers(self) -> u32 {
        if self == Self::Cube { 6 } else { 1 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TextureShape {
    pub kind: TextureKind,
    pub size: [u32; 3],
    pub levels: u32,
}

impl TextureShape {
    pub fn flat(width: u32, height: u32) -> Self {
        Self { kind: TextureKind::Flat, size: [width, height, 1], levels: 1 }
    }

    /// The length of a mip chain that ends at one texel.
    pub fn max_levels(&self) -> u32 {
        u32::BITS - (self.size[0] | self.size[1] | self.size[2]).leading_zeros()
    }

    pub fn level_size(&self, level: u32) -> [u32; 3] {
        self.size.map(|side| (side >> level).max(1))
    }

    /// The size of the first level of every layer.
    pub fn first_level_bytes(&self, format: SurfaceFormat, samples: u32) -> u64 {
        format.bytes_for(self.size) * u64::from(samples * self.kind.layers())
    }

    pub fn whole_level(&self, layer: u32, level: u32) -> Region {
        Region { origin: [0; 3], size: self.level_size(level), layer, level }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn compressed_sizes_round_up_to_blocks() {
        assert_eq!(SurfaceFormat::Dxt1.bytes_for([1, 1, 1]), 8);
        assert_eq!(SurfaceFormat::Bc7.bytes_for([5, 4, 3]), 96);
        assert_eq!(SurfaceFormat::Bgr565.bytes_for([5, 3, 1]), 30);
    }

    #[test]
    fn mip_chains_follow_the_longest_side() {
        let shape = TextureShape::flat(20, 3);
        assert_eq!(shape.max_levels(), 5);
        assert_eq!(shape.level_size(3), [2, 1, 1]);
    }
}
