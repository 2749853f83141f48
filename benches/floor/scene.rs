//! Everything that the workloads draw with, made before the clock starts.

use crate::Result;
use crate::commands::Use;
use crate::gpu::{Gpu, Image, Mapped};
use crate::pipelines::{CONSTANT_BYTES, Layout, Pass};
use ash::vk::{self, ImageUsageFlags as For};
use bytemuck::cast_slice;

pub const FRAMES_IN_FLIGHT: usize = 3;
/// Each frame's share of the stream.
pub const STREAM_BYTES: usize = 2 << 20;
pub const IDENTITY: [[f32; 4]; 4] = [[1., 0., 0., 0.], [0., 1., 0., 0.], [0., 0., 1., 0.], [0., 0., 0., 1.]];
pub const SPRITE_EFFECT: &str = include_str!("../../shaders/sprite.fxa");
const LIT_EFFECT: &str = include_str!("../../shaders/lit.fxa");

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
        let color = gpu.image([640, 360], For::COLOR_ATTACHMENT | For::TRANSFER_SRC, Use::COLOR)?;
        let depth = gpu.image([640, 360], For::DEPTH_STENCIL_ATTACHMENT, Use::DEPTH)?;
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
            let image = gpu.image([64; 2], For::SAMPLED | For::COLOR_ATTACHMENT, Use::SAMPLED)?;
            // White, so that the last target shows on the black backbuffer.
            let pass = gpu.pass(&[&image], Some([1.0; 4]))?;
            Ok((Texture { set: gpu.texture_set(&layout, &image, linear)?, image }, pass))
        };
        let mut random = fastrand::Rng::with_seed(0);
        let sheets = (0..64).map(|_| texture(16, &glyph(&mut random))).collect::<Result<Vec<_>>>()?;
        let targets = (0..8).map(target).collect::<Result<Vec<_>>>()?;
        let quads: Vec<u16> = (0..2048).flat_map(|quad| [0, 1, 2, 3, 2, 1].map(|corner| 4 * quad + corner)).collect();
        let alignment = gpu.limits.min_uniform_buffer_offset_alignment as usize;
        Ok(Self {
            resuming: gpu.pass(&[&color, &depth], None)?,
            sprites: gpu.pipeline(&layout, &clearing, SPRITE_EFFECT, 24)?,
            target_sprites: gpu.pipeline(&layout, &targets[0].1, SPRITE_EFFECT, 24)?,
            lit: gpu.pipeline(&layout, &clearing, LIT_EFFECT, 32)?,
            stream_constants: gpu.constant_set(&layout, stream.buffer)?,
            identity_constants: gpu.constant_set(&layout, gpu.buffer(cast_slice(&[IDENTITY; 2]))?)?,
            constant_strides: CONSTANT_BYTES.map(|size| size.next_multiple_of(alignment)),
            quad_indices: gpu.buffer(cast_slice(&quads))?,
            cubes: (0..16).map(|_| cube(gpu)).collect::<Result<_>>()?,
            unfiltered_sheet: gpu.texture_set(&layout, &sheets[0].image, gpu.sampler(vk::Filter::NEAREST)?)?,
            atlas: texture(1024, &vec![0; 4 << 20])?,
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

/// 16 by 16 texels of noise.
pub fn glyph(random: &mut fastrand::Rng) -> [u8; 1024] {
    std::array::from_fn(|_| random.u8(..))
}

fn cube(gpu: &Gpu) -> Result<[vk::Buffer; 2]> {
    let corners: [[f32; 8]; 8] = std::array::from_fn(|corner| {
        let [x, y, z] = [4, 2, 1].map(|bit| if corner & bit == 0 { -1f32 } else { 1.0 });
        [x, y, z, x * 0.577, y * 0.577, z * 0.577, x.max(0.0), y.max(0.0)]
    });
    let faces: [[u16; 4]; 6] = [[0, 1, 2, 3], [4, 6, 5, 7], [0, 4, 1, 5], [2, 3, 6, 7], [0, 2, 4, 6], [1, 5, 3, 7]];
    let indices = faces.map(|[a, b, c, d]| [a, b, c, c, b, d]);
    Ok([gpu.buffer(cast_slice(&corners))?, gpu.buffer(cast_slice(&indices))?])
}
