//! XNA's surface formats on the CPU, written from their descriptions and independent of the library's tables.

use half::f16;

use super::Color;
use super::SurfaceFormat::{self, *};

/// The side of a block in texels, and its size in bytes.
pub fn block(format: SurfaceFormat) -> (i32, usize) {
    match format {
        Dxt1 => (4, 8),
        Dxt3 | Dxt5 | Dxt5Srgb | Bc7 | Bc7Srgb => (4, 16),
        Alpha8 | Byte => (1, 1),
        Bgr565 | Bgra5551 | Bgra4444 | NormalizedByte2 | HalfSingle | UShort => (1, 2),
        Rgba64 | Vector2 | HalfVector4 | HdrBlendable => (1, 8),
        Vector4 => (1, 16),
        _ => (1, 4),
    }
}

pub fn length(format: SurfaceFormat, [width, height, depth]: [i32; 3]) -> usize {
    let (side, bytes) = block(format);
    ((width + side - 1) / side * ((height + side - 1) / side) * depth) as usize * bytes
}

/// Where the block that holds a texel starts.
pub fn offset(format: SurfaceFormat, [width, height, _]: [i32; 3], [x, y, z]: [i32; 3]) -> usize {
    let side = block(format).0;
    length(format, [width, height, z]) + length(format, [width, y - y % side, 1]) + length(format, [x - x % side, 1, 1])
}

/// How far a sampled value may be from [`decode`]'s.
pub fn tolerance(format: SurfaceFormat) -> f32 {
    match format {
        Dxt1 | Dxt3 | Dxt5 | Dxt5Srgb | Bc7Srgb => 0.02,
        Bgr565 | Bgra5551 | Bgra4444 | ColorSrgb => 0.005,
        _ => 0.0002,
    }
}

/// Random texels that every GPU decodes alike: floats are ordinary, and compressed texels are their block's endpoints.
pub fn random(format: SurfaceFormat, size: [i32; 3], random: &mut fastrand::Rng) -> Vec<u8> {
    const LOW_OF_2: u128 = 0x5555_5555;
    const LOW_OF_3: u128 = 0x2492_4924_9249;
    let bytes = block(format).1;
    let one_block = |_| {
        let noise = random.u128(..);
        let number = |index: u32| f32::from((noise >> (8 * index)) as i8) / 32.0;
        let colors = (noise >> 64) & (LOW_OF_2 << 32 | 0xFFFF_FFFF);
        let value = match format {
            Single | Vector2 | Vector4 => (0..4).map(|at| u128::from(number(at).to_bits()) << (32 * at)).sum(),
            HalfSingle | HalfVector2 | HalfVector4 | HdrBlendable => {
                (0..4).map(|at| u128::from(f16::from_f32(number(at)).to_bits()) << (16 * at)).sum()
            }
            // With the endpoints in this order, index 3 is transparent.
            Dxt1 if colors as u16 <= (colors >> 16) as u16 => colors | (colors & noise & LOW_OF_2 << 32) << 1,
            Dxt1 => colors,
            Dxt3 => colors << 64 | u128::from(noise as u64),
            Dxt5 | Dxt5Srgb => colors << 64 | noise & (LOW_OF_3 << 16 | 0xFFFF),
            // Mode 6. The first texel's index is a bit short, so it stays 0; the others are 0 or 15.
            Bc7 | Bc7Srgb => 1 << 6 | noise & ((1 << 65) - (1 << 7)) | ((noise & 0x111_1111_1111_1111 << 68) * 15),
            _ => noise,
        };
        value.to_le_bytes().into_iter().take(bytes)
    };
    (0..length(format, size) / bytes).flat_map(one_block).collect()
}

/// What a shader reads at a texel. Compressed data must come from [`random`].
pub fn decode(format: SurfaceFormat, size: [i32; 3], bytes: &[u8], at: [i32; 3]) -> Color {
    let (mut padded, length) = ([0; 16], block(format).1);
    padded[..length].copy_from_slice(&bytes[offset(format, size, at)..][..length]);
    let value = u128::from_le_bytes(padded);
    let texel = (at[1] % 4 * 4 + at[0] % 4) as u32;

    let bits = |from: u32, count: u32| (value >> from) as u32 & (u32::MAX >> (32 - count));
    let unorm = |from, count| bits(from, count) as f32 / (u32::MAX >> (32 - count)) as f32;
    let snorm = |index: u32| (f32::from(bits(8 * index, 8) as i8) / 127.0).max(-1.0);
    let half = |index: u32| f16::from_bits(bits(16 * index, 16) as u16).to_f32();
    let float = |index: u32| f32::from_bits(bits(32 * index, 32));
    let bgr565 = |from: u32, alpha| [unorm(from + 11, 5), unorm(from + 5, 6), unorm(from, 5), alpha];
    let dxt = |from: u32, alpha| match bits(from + 32 + 2 * texel, 2) {
        3 => [0.0; 4],
        index => bgr565(from + 16 * index, alpha),
    };
    let channels = |count: u32, channel: &dyn Fn(u32) -> f32| {
        [0, 1, 2, 3].map(|index| if index < count { channel(index) } else { f32::from(index == 3) })
    };

    let color = match format {
        SurfaceFormat::Color | ColorSrgb => channels(4, &|index| unorm(8 * index, 8)),
        ColorBgra => [unorm(16, 8), unorm(8, 8), unorm(0, 8), unorm(24, 8)],
        Bgr565 => bgr565(0, 1.0),
        Bgra5551 => [unorm(10, 5), unorm(5, 5), unorm(0, 5), unorm(15, 1)],
        Bgra4444 => [unorm(8, 4), unorm(4, 4), unorm(0, 4), unorm(12, 4)],
        Rgba1010102 => [unorm(0, 10), unorm(10, 10), unorm(20, 10), unorm(30, 2)],
        Alpha8 => [0.0, 0.0, 0.0, unorm(0, 8)],
        Byte => channels(1, &|_| unorm(0, 8)),
        UShort | Rg32 | Rgba64 => channels(length as u32 / 2, &|index| unorm(16 * index, 16)),
        NormalizedByte2 | NormalizedByte4 => channels(length as u32, &snorm),
        Single | Vector2 | Vector4 => channels(length as u32 / 4, &float),
        HalfSingle | HalfVector2 | HalfVector4 | HdrBlendable => channels(length as u32 / 2, &half),
        Dxt1 => dxt(0, 1.0),
        Dxt3 => dxt(64, unorm(4 * texel, 4)),
        Dxt5 | Dxt5Srgb => dxt(64, unorm(8 * bits(16 + 3 * texel, 3), 8)),
        Bc7 | Bc7Srgb => {
            let end = bits(65 + 4 * texel, 1);
            channels(4, &|index| (bits(7 + 14 * index + 7 * end, 7) << 1 | bits(63 + end, 1)) as f32 / 255.0)
        }
    };
    match format {
        ColorSrgb | Dxt5Srgb | Bc7Srgb => [linear(color[0]), linear(color[1]), linear(color[2]), color[3]],
        _ => color,
    }
}

/// Decodes an sRGB channel.
pub fn linear(encoded: f32) -> f32 {
    if encoded <= 0.04045 { encoded / 12.92 } else { ((encoded + 0.055) / 1.055).powf(2.4) }
}
