//! Everything that the workloads draw with, made before the clock starts.

use crate::Result;
use crate::commands::Use;
use crate::definition::{self, *};
use crate::gpu::{Gpu, Image, Mapped};
use crate::pipelines::{CONSTANT_BYTES, Layout, Pass};
use ash::vk::{self, ImageUsageFlags as For};
use bytemuck::cast_slice;

pub const FRAMES_IN_FLIGHT: usize = 3;
/// Each frame's share of the stream.
pub const STREAM_BYTES: usize = 2 << 20;

pub struct Texture {
    pub image: Image,
    pub set: vk::DescriptorSet,
}

pub struct Scene {
    pub layout: Layout,
    pub color: Image,
    pub depth: Image,
    pub clearing: Pass,
    pub resuming: Pass,
    pub sprites: vk::Pipeline,
    pub target_sprites: vk::Pipeline,
    pub lit: vk::Pipeline,
    /// Each frame's vertices, constants and texels.
    pub stream: Mapped,
    pub stream_constants: vk::DescriptorSet,
    pub identity_constants: vk::DescriptorSet,
    /// The room that the vertex and the pixel shader's constants take in the stream.
    pub constant_strides: [usize; 2],
    pub quad_indices: vk::Buffer,
    /// Vertices and indices.
    pub cubes: Vec<[vk::Buffer; 2]>,
    pub sheets: Vec<Texture>,
    pub unfiltered_sheet: vk::DescriptorSet,
    pub atlas: Texture,
    pub targets: Vec<(Texture, Pass)>,
}

impl Scene {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        let (layout, linear) = (gpu.layout()?, gpu.sampler(vk::Filter::LINEAR)?);
        let color = gpu.image(SCREEN, For::COLOR_ATTACHMENT | For::TRANSFER_SRC, Use::COLOR)?;
        let depth = gpu.image(SCREEN, For::DEPTH_STENCIL_ATTACHMENT, Use::DEPTH)?;
        let clearing = gpu.pass(&[&color, &depth], Some([0.0, 0.0, 0.0, 1.0]))?;
        let stream = gpu.mapped(FRAMES_IN_FLIGHT * STREAM_BYTES)?;
        let texture = |side, texels: &[u8]| -> Result<_> {
            let image = gpu.image([side; 2], For::SAMPLED | For::TRANSFER_DST, Use::COPY_TO)?;
            stream.write(0, texels);
            gpu.once(|commands| {
                commands.upload(stream.buffer, 0, &image, image.extent.into());
                commands.barrier([(&image, Use::COPY_TO, Use::SAMPLED)]);
            })?;
            Ok(Texture { set: gpu.texture_set(&layout, &image, linear)?, image })
        };
        let target = |_| -> Result<_> {
            let image = gpu.image([TARGET_SIDE; 2], For::SAMPLED | For::COLOR_ATTACHMENT, Use::SAMPLED)?;
            // White, so that the last target shows on the black backbuffer.
            let pass = gpu.pass(&[&image], Some([1.0; 4]))?;
            Ok((Texture { set: gpu.texture_set(&layout, &image, linear)?, image }, pass))
        };
        let mut random = fastrand::Rng::with_seed(0);
        let sheets = (0..SHEETS).map(|_| texture(GLYPH_SIDE, &glyph(&mut random))).collect::<Result<Vec<_>>>()?;
        let targets = (0..TARGETS).map(target).collect::<Result<Vec<_>>>()?;
        let alignment = gpu.limits.min_uniform_buffer_offset_alignment as usize;
        Ok(Self {
            resuming: gpu.pass(&[&color, &depth], None)?,
            sprites: gpu.pipeline(&layout, &clearing, SPRITE_EFFECT, size_of::<SpriteVertex>() as u32)?,
            target_sprites: gpu.pipeline(&layout, &targets[0].1, SPRITE_EFFECT, size_of::<SpriteVertex>() as u32)?,
            lit: gpu.pipeline(&layout, &clearing, LIT_EFFECT, size_of::<CubeVertex>() as u32)?,
            stream_constants: gpu.constant_set(&layout, stream.buffer)?,
            identity_constants: gpu.constant_set(&layout, gpu.buffer(cast_slice(&[IDENTITY; 2]))?)?,
            constant_strides: CONSTANT_BYTES.map(|size| size.next_multiple_of(alignment)),
            quad_indices: gpu.buffer(cast_slice(&sprite_indices()))?,
            cubes: (0..CUBES).map(|_| cube(gpu)).collect::<Result<_>>()?,
            unfiltered_sheet: gpu.texture_set(&layout, &sheets[0].image, gpu.sampler(vk::Filter::NEAREST)?)?,
            atlas: texture(ATLAS_SIDE, &vec![0; ATLAS_SIDE.pow(2) as usize * 4])?,
            layout,
            color,
            depth,
            clearing,
            stream,
            sheets,
            targets,
        })
    }
}

fn cube(gpu: &Gpu) -> Result<[vk::Buffer; 2]> {
    let (corners, indices) = definition::cube();
    Ok([gpu.buffer(cast_slice(&corners))?, gpu.buffer(cast_slice(&indices))?])
}
