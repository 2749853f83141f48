//! What the device can really do with each of XNA's formats.

use ash::vk::{self, FormatFeatureFlags as Can, ImageUsageFlags as Usage};

use super::adapter::Adapter;
use super::conv;
use super::error::Result;
use super::features::Features;
use crate::xna::{DepthFormat, Enumerated, SurfaceFormat};

#[derive(Clone, Copy, Debug, Default)]
pub struct FormatSupport {
    pub format: vk::Format,
    pub swizzle: vk::ComponentMapping,
    pub can_sample: bool,
    pub can_filter: bool,
    pub can_blend: bool,
    /// Empty if it cannot be drawn to.
    pub sample_counts: vk::SampleCountFlags,
}

impl FormatSupport {
    pub fn can_render(&self) -> bool {
        !self.sample_counts.is_empty()
    }
}

pub struct Formats {
    colors: Vec<FormatSupport>,
    depths: Vec<FormatSupport>,
}

impl Formats {
    pub fn find(instance: &ash::Instance, adapter: &Adapter) -> Result<Self> {
        let (limits, subset) = (&adapter.properties.limits, adapter.subset);
        let has = |feature| adapter.features.has(feature);
        // A count would be of no use if depth buffers or cubes lacked it.
        let useful_counts = match subset.has_multisampled_layers {
            true => limits.framebuffer_depth_sample_counts & limits.framebuffer_stencil_sample_counts,
            false => vk::SampleCountFlags::TYPE_1,
        };
        let sample_counts = |format, usage| {
            let info = vk::ImageCreateInfo::default().image_type(vk::ImageType::TYPE_2D).format(format).usage(usage);
            adapter.image_limits(instance, &info).map(|limits| limits.sample_counts & useful_counts)
        };

        let color = |&surface: &SurfaceFormat| {
            let (format, swizzle) = conv::surface_format(surface, has(Features::PACKED_4444));
            let is_swizzled = swizzle.r != vk::ComponentSwizzle::IDENTITY;
            let masked =
                (surface.is_compressed() && !has(Features::BLOCK_COMPRESSION)) || (is_swizzled && !subset.has_swizzles);
            let can = if masked { Can::empty() } else { adapter.format_features(instance, format) };
            // A swizzle does not apply to drawing. Alpha8 has its own way round that, and 4444 none.
            let can_render = can.contains(Can::COLOR_ATTACHMENT | Can::BLIT_SRC | Can::BLIT_DST)
                && (!is_swizzled || (surface == SurfaceFormat::Alpha8 && subset.has_constant_alpha));
            let usage = Usage::COLOR_ATTACHMENT | Usage::TRANSFER_SRC | Usage::TRANSFER_DST;
            Ok(FormatSupport {
                format,
                swizzle,
                can_sample: can.contains(Can::SAMPLED_IMAGE),
                can_filter: can.contains(Can::SAMPLED_IMAGE_FILTER_LINEAR),
                can_blend: can.contains(Can::COLOR_ATTACHMENT_BLEND),
                sample_counts: if can_render { sample_counts(format, usage)? } else { Default::default() },
            })
        };

        let depth = |&depth: &DepthFormat| {
            let usable = |&format: &vk::Format| {
                adapter.format_features(instance, format).contains(Can::DEPTH_STENCIL_ATTACHMENT)
                    && (format != vk::Format::D24_UNORM_S8_UINT || has(Features::D24S8))
            };
            conv::depth_candidates(depth).iter().copied().find(usable).map_or(Ok(Default::default()), |format| {
                let sample_counts = sample_counts(format, Usage::DEPTH_STENCIL_ATTACHMENT)?;
                Ok(FormatSupport { format, sample_counts, ..FormatSupport::default() })
            })
        };
        Ok(Self {
            colors: SurfaceFormat::ALL.iter().map(color).collect::<Result<_>>()?,
            depths: DepthFormat::ALL.iter().map(depth).collect::<Result<_>>()?,
        })
    }

    #[inline]
    pub fn color(&self, format: SurfaceFormat) -> &FormatSupport {
        &self.colors[format as usize]
    }

    pub fn depth(&self, format: DepthFormat) -> &FormatSupport {
        &self.depths[format as usize]
    }
}
