//! Pictures of the backbuffer and of render targets.

use FNA3D::abi::FNA3D_RENDERTARGET_TYPE_CUBE;
use FNA3D::trace::{Call, Target, Texture};
use FNA3D::xna::{Enumerated, SurfaceFormat};
use anyhow::{Context, Result};
use image::RgbImage;

use super::{Bound, Player};

/// The backbuffer, or a bound render target.
#[derive(Clone, Copy)]
struct Surface {
    target: Option<Target>,
    format: SurfaceFormat,
    size: [i32; 2],
}

impl Player {
    /// The backbuffer as the screen shows it, without alpha.
    pub fn backbuffer(&mut self) -> Result<RgbImage> {
        self.picture(self.surface(None)?)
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
        let named = |(index, target): (usize, &Target)| {
            let name = format!("render target {index} ({})", crate::text::targets(&[*target]));
            Ok((name, self.picture(self.surface(Some(*target))?)?))
        };
        let pictures = targets.iter().enumerate().map(named).collect::<Result<_>>()?;
        self.call(Call::SetRenderTargets { targets, depth_buffer, depth_format, preserve: 1 })?;
        self.call(Call::AddDisposeTexture { texture })?;
        Ok(pictures)
    }

    /// The index, the format and one texel of each surface that draws go to now, and that is large enough to have it.
    /// Only fnavk can read a target while it is bound.
    pub fn drawn_texels(&mut self, [x, y]: [i32; 2]) -> Result<Vec<(usize, SurfaceFormat, Vec<u8>)>> {
        let mut texels = Vec::new();
        for index in 0..self.bound.targets.len().max(1) {
            let surface = self.surface(self.bound.targets.get(index).copied())?;
            if x < surface.size[0] && y < surface.size[1] {
                texels.push((index, surface.format, self.read_area(surface, [x, y, 1, 1])?.to_vec()));
            }
        }
        Ok(texels)
    }

    /// Makes a call that reads data, and gives that.
    pub fn read(&mut self, call: Call) -> Result<&[u8]> {
        self.call(call).map(|()| &self.read_back[..])
    }

    /// Whether the library made the texture, and still has it.
    pub fn is_live(&self, texture: Texture) -> bool {
        self.entry(texture).is_some_and(|entry| !entry.handle.is_null())
    }

    fn surface(&self, target: Option<Target>) -> Result<Surface> {
        let (format, size) = if let Some(target) = target {
            let entry = target.texture.and_then(|texture| self.entry(texture));
            let is_cube = target.kind == FNA3D_RENDERTARGET_TYPE_CUBE;
            let height = if is_cube { target.width_or_size } else { target.height_or_face };
            (entry.context("a bound render target has no texture")?.format, [target.width_or_size, height])
        } else {
            let [mut width, mut height] = [0; 2];
            // SAFETY: the device is live.
            unsafe {
                (self.api.FNA3D_GetBackbufferSize)(self.device, &mut width, &mut height);
                ((self.api.FNA3D_GetBackbufferSurfaceFormat)(self.device), [width, height])
            }
        };
        let known = SurfaceFormat::from_raw(format).filter(|format| !format.is_compressed());
        Ok(Surface {
            target,
            format: known.with_context(|| format!("surface format {format} cannot be drawn to"))?,
            size,
        })
    }

    fn read_area(&mut self, Surface { target, format, .. }: Surface, area: [i32; 4]) -> Result<&[u8]> {
        let data_length = format.bytes_for([area[2] as u32, area[3] as u32, 1]).try_into().unwrap_or(i32::MAX);
        let Some(target @ Target { texture: Some(texture), height_or_face: face, .. }) = target else {
            return self.read(Call::ReadBackbuffer { area, data_length });
        };
        if target.color_buffer.is_some() {
            self.call(Call::ResolveTarget { target })?;
        }
        self.read(if target.kind == FNA3D_RENDERTARGET_TYPE_CUBE {
            Call::GetTextureDataCube { texture, area, face, level: 0, data_length }
        } else {
            Call::GetTextureData2D { texture, area, level: 0, data_length }
        })
    }

    fn picture(&mut self, surface: Surface) -> Result<RgbImage> {
        let Surface { format, size: [w, h], .. } = surface;
        let texels = self.read_area(surface, [0, 0, w, h])?.chunks_exact(format.block_bytes() as usize);
        let rgb: Vec<[u8; 3]> = texels.map(|texel| to_rgb(format, texel)).collect();
        RgbImage::from_raw(w as u32, h as u32, rgb.into_flattened()).context("the surface has no valid size")
    }
}

/// Values outside 0 to 1 are clamped, missing channels are black, and a lone alpha is red.
#[inline]
fn to_rgb(format: SurfaceFormat, texel: &[u8]) -> [u8; 3] {
    match format {
        SurfaceFormat::Color | SurfaceFormat::ColorSrgb => [texel[0], texel[1], texel[2]],
        SurfaceFormat::Alpha8 => [texel[0], 0, 0],
        _ => {
            let [red, green, blue, _] = format.decode(texel);
            [red, green, blue].map(|value| (value * 255.0).round() as u8)
        }
    }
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
