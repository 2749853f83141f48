//! Pictures of the backbuffer and of render targets.

use FNA3D::abi::FNA3D_RENDERTARGET_TYPE_CUBE;
use FNA3D::trace::{Call, Target};
use FNA3D::xna::{Enumerated, SurfaceFormat};
use anyhow::{Context, Result};
use image::RgbImage;

use super::{Bound, Player};

impl Player {
    /// The backbuffer as the screen shows it, without alpha.
    pub fn backbuffer(&mut self) -> Result<RgbImage> {
        let [mut width, mut height] = [0; 2];
        // SAFETY: the device is live.
        let format = unsafe {
            (self.api.FNA3D_GetBackbufferSize)(self.device, &mut width, &mut height);
            (self.api.FNA3D_GetBackbufferSurfaceFormat)(self.device)
        };
        self.picture(format, [width, height], |area, data_length| Call::ReadBackbuffer { area, data_length })
    }

    /// The name and a picture of each surface that draws go to now.
    pub fn drawn_surfaces(&mut self) -> Result<Vec<(String, RgbImage)>> {
        let Bound { targets, depth_buffer, depth_format } = self.bound.clone();
        if targets.is_empty() {
            return Ok(vec![("the backbuffer".into(), self.backbuffer()?)]);
        }
        // FNA never resolves or reads a bound target. Binding the backbuffer is not enough: FNA3D's OpenGL driver can
        // then take the last target's samples for its texture, and read nothing.
        let texture =
            self.create(Call::CreateTexture2D { format: 0, width: 1, height: 1, level_count: 1, is_render_target: 1 })?;
        let aside =
            Target { width_or_size: 1, height_or_face: 1, level_count: 1, texture: Some(texture), ..Target::default() };
        self.call(Call::SetRenderTargets { targets: vec![aside], depth_buffer: None, depth_format: 0, preserve: 1 })?;
        let named = |(index, &target)| Ok((format!("render target {index}"), self.target_picture(target)?));
        let pictures = targets.iter().enumerate().map(named).collect::<Result<_>>()?;
        self.call(Call::SetRenderTargets { targets, depth_buffer, depth_format, preserve: 1 })?;
        self.call(Call::AddDisposeTexture { texture })?;
        Ok(pictures)
    }

    fn target_picture(&mut self, target: Target) -> Result<RgbImage> {
        let found = target.texture.and_then(|texture| Some((texture, self.entry(texture)?.format)));
        let (texture, format) = found.context("a bound render target has no texture")?;
        if target.color_buffer.is_some() {
            self.call(Call::ResolveTarget { target })?;
        }
        if target.kind == FNA3D_RENDERTARGET_TYPE_CUBE {
            let face = target.height_or_face;
            let read = |area, data_length| Call::GetTextureDataCube { texture, area, face, level: 0, data_length };
            self.picture(format, [target.width_or_size; 2], read)
        } else {
            let read = |area, data_length| Call::GetTextureData2D { texture, area, level: 0, data_length };
            self.picture(format, [target.width_or_size, target.height_or_face], read)
        }
    }

    fn picture(
        &mut self,
        format: i32,
        [w, h]: [i32; 2],
        read: impl Fn([i32; 4], i32) -> Call<'static>,
    ) -> Result<RgbImage> {
        let known = SurfaceFormat::from_raw(format).filter(|format| !format.is_compressed());
        let format = known.with_context(|| format!("surface format {format} cannot be drawn to"))?;
        let length = format.bytes_for([w as u32, h as u32, 1]).try_into().unwrap_or(i32::MAX);
        self.call(read([0, 0, w, h], length))?;
        let texels = self.read_back.chunks_exact(format.block_bytes() as usize);
        let rgb: Vec<[u8; 3]> = texels.map(|texel| to_rgb(format, texel)).collect();
        RgbImage::from_raw(w as u32, h as u32, rgb.into_flattened()).context("the surface has no valid size")
    }
}

/// Values outside 0 to 1 are clamped, and missing channels are black.
#[inline]
fn to_rgb(format: SurfaceFormat, texel: &[u8]) -> [u8; 3] {
    use SurfaceFormat::*;
    let packed = |fields: [(u32, u32); 3]| {
        let word = texel.iter().rev().fold(0, |word, &byte| word << 8 | u32::from(byte));
        fields.map(|(shift, bits)| (word >> shift & ((1 << bits) - 1)) as f32 / ((1 << bits) - 1) as f32)
    };
    fn channels<const N: usize>(texel: &[u8], value: fn([u8; N]) -> f32) -> [f32; 3] {
        [0, 1, 2].map(|channel| texel.as_chunks().0.get(channel).copied().map_or(0.0, value))
    }
    let values = match format {
        Color | ColorSrgb => return [texel[0], texel[1], texel[2]],
        ColorBgra => return [texel[2], texel[1], texel[0]],
        Bgr565 => packed([(11, 5), (5, 6), (0, 5)]),
        Bgra5551 => packed([(10, 5), (5, 5), (0, 5)]),
        Bgra4444 => packed([(8, 4), (4, 4), (0, 4)]),
        Rgba1010102 => packed([(0, 10), (10, 10), (20, 10)]),
        UShort | Rg32 | Rgba64 => channels(texel, |bytes| f32::from(u16::from_le_bytes(bytes)) / 65535.0),
        Single | Vector2 | Vector4 => channels(texel, f32::from_le_bytes),
        HalfSingle | HalfVector2 | HalfVector4 | HdrBlendable => {
            channels(texel, |bytes| half::f16::from_le_bytes(bytes).into())
        }
        _ => channels(texel, |[byte]| f32::from(byte) / 255.0),
    };
    values.map(|value| (value * 255.0).round() as u8)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn formats_show_their_colours() {
        assert_eq!(to_rgb(SurfaceFormat::Bgr565, &0xF810u16.to_le_bytes()), [255, 0, 132]);
        assert_eq!(to_rgb(SurfaceFormat::Rgba1010102, &0xE000_03FFu32.to_le_bytes()), [255, 0, 128]);
        assert_eq!(to_rgb(SurfaceFormat::HalfVector2, &[0, 0x38, 0, 0x44]), [128, 255, 0]);
        assert_eq!(to_rgb(SurfaceFormat::Single, &(-1f32).to_le_bytes()), [0; 3]);
    }
}
