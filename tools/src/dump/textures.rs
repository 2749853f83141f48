//! Pictures of the textures that a draw samples.

use FNA3D::trace::{Call, Texture};
use FNA3D::xna::{Enumerated, SurfaceFormat};
use anyhow::{Context, Result};
use image::{GenericImage, GenericImageView, Rgba, RgbaImage};

use crate::player::Player;

/// The first level, with a cube's faces or a volume's slices one below the other. `creation` made the texture.
pub fn picture(player: &mut Player, texture: Texture, creation: &Call) -> Result<RgbaImage> {
    let (format, [width, height, layers]) = match *creation {
        Call::CreateTexture2D { format, width, height, .. } => (format, [width, height, 1]),
        Call::CreateTextureCube { format, size, .. } => (format, [size, size, 6]),
        Call::CreateTexture3D { format, width, height, depth, .. } => (format, [width, height, depth]),
        _ => unreachable!("only these calls make a texture"),
    };
    let format = SurfaceFormat::from_raw(format).context("its format is unknown")?;
    let (size, area, level) = ([width as u32, height as u32], [0, 0, width, height], 0);
    let data_length = format.bytes_for([size[0], size[1], 1]).try_into()?;
    let mut picture = RgbaImage::new(size[0], size[1] * layers as u32);
    for layer in 0..layers {
        let texels = player.read(match creation {
            Call::CreateTextureCube { .. } => {
                Call::GetTextureDataCube { texture, area, face: layer, level, data_length }
            }
            Call::CreateTexture3D { .. } => {
                Call::GetTextureData3D { texture, volume: [0, 0, layer, width, height, 1], level, data_length }
            }
            _ => Call::GetTextureData2D { texture, area, level, data_length },
        })?;
        picture.copy_from(&decode(format, size, texels), 0, layer as u32 * size[1])?;
    }
    Ok(picture)
}

/// Values outside 0 to 1 are clamped.
fn decode(format: SurfaceFormat, [width, height]: [u32; 2], texels: &[u8]) -> RgbaImage {
    let blocks = texels.chunks_exact(format.block_bytes() as usize);
    let decode_block = match format {
        SurfaceFormat::Dxt1 => bcdec_rs::bc1,
        SurfaceFormat::Dxt3 => bcdec_rs::bc2,
        SurfaceFormat::Dxt5 | SurfaceFormat::Dxt5Srgb => bcdec_rs::bc3,
        SurfaceFormat::Bc7 | SurfaceFormat::Bc7Srgb => bcdec_rs::bc7,
        _ => {
            let mut picture = RgbaImage::new(width, height);
            for (pixel, texel) in picture.pixels_mut().zip(blocks) {
                *pixel = Rgba(format.decode(texel).map(|value| (value * 255.0).round() as u8));
            }
            return picture;
        }
    };
    let mut padded = RgbaImage::new(width.next_multiple_of(4), height.next_multiple_of(4));
    let (columns, pitch) = (width.div_ceil(4) as usize, padded.width() as usize * 4);
    for (index, block) in blocks.enumerate() {
        decode_block(block, &mut (*padded)[index / columns * 4 * pitch + index % columns * 16..], pitch);
    }
    padded.view(0, 0, width, height).to_image()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn compressed_blocks_land_in_their_places() {
        let block = |color: u16| [color.to_le_bytes(), [0; 2], [0; 2], [0; 2]].concat();
        let picture = decode(SurfaceFormat::Dxt1, [5, 6], &[0xF800, 0x07E0, 0x001F, 0xFFFF].map(block).concat());
        let corners = [(0, 0), (4, 3), (3, 4), (4, 5)].map(|point| picture[point].0);
        assert_eq!(corners, [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255], [255; 4]]);
    }
}
