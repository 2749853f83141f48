//! Reads one texel's channels on the CPU, for pictures and listings.

use super::SurfaceFormat::{self, *};

fn channels<const N: usize>(texel: &[u8], value: fn([u8; N]) -> f32) -> [f32; 4] {
    let mut channels = [0.0, 0.0, 0.0, 1.0];
    channels.iter_mut().zip(texel.as_chunks().0).for_each(|(channel, &bytes)| *channel = value(bytes));
    channels
}

impl SurfaceFormat {
    /// Gives red, green, blue and alpha as a shader samples them, except that sRGB stays encoded. A compressed format
    /// has no texels of its own, and gives zeros.
    #[inline]
    pub fn decode(self, texel: &[u8]) -> [f32; 4] {
        let packed = |fields: [(u32, u32); 4]| {
            let word = texel.iter().rev().fold(0, |word, &byte| word << 8 | u32::from(byte));
            fields.map(|(shift, bits)| match (1 << bits) - 1 {
                0 => 1.0,
                most => (word >> shift & most) as f32 / most as f32,
            })
        };
        match self {
            Color | ColorSrgb | Byte => channels(texel, |[byte]| f32::from(byte) / 255.0),
            ColorBgra => packed([(16, 8), (8, 8), (0, 8), (24, 8)]),
            Bgr565 => packed([(11, 5), (5, 6), (0, 5), (0, 0)]),
            Bgra5551 => packed([(10, 5), (5, 5), (0, 5), (15, 1)]),
            Bgra4444 => packed([(8, 4), (4, 4), (0, 4), (12, 4)]),
            Rgba1010102 => packed([(0, 10), (10, 10), (20, 10), (30, 2)]),
            Alpha8 => [0.0, 0.0, 0.0, Byte.decode(texel)[0]],
            NormalizedByte2 | NormalizedByte4 => channels(texel, |[byte]| (f32::from(byte as i8) / 127.0).max(-1.0)),
            UShort | Rg32 | Rgba64 => channels(texel, |bytes| f32::from(u16::from_le_bytes(bytes)) / 65535.0),
            Single | Vector2 | Vector4 => channels(texel, f32::from_le_bytes),
            HalfSingle | HalfVector2 | HalfVector4 | HdrBlendable => {
                channels(texel, |bytes| half::f16::from_le_bytes(bytes).into())
            }
            Dxt1 | Dxt3 | Dxt5 | Dxt5Srgb | Bc7 | Bc7Srgb => [0.0; 4],
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn formats_give_their_channels() {
        assert_eq!(Bgr565.decode(&0xF810u16.to_le_bytes()), [1.0, 0.0, 16.0 / 31.0, 1.0]);
        assert_eq!(Rgba1010102.decode(&0xA000_03FFu32.to_le_bytes()), [1.0, 0.0, 512.0 / 1023.0, 2.0 / 3.0]);
        assert_eq!(ColorBgra.decode(&[255, 0, 51, 0]), [0.2, 0.0, 1.0, 0.0]);
        assert_eq!(HalfVector2.decode(&[0, 0x38, 0, 0x44]), [0.5, 4.0, 0.0, 1.0]);
        assert_eq!(NormalizedByte2.decode(&[0x80, 0x7F]), [-1.0, 1.0, 0.0, 1.0]);
        assert_eq!(Alpha8.decode(&[51]), [0.0, 0.0, 0.0, 0.2]);
    }
}
