//! What the device can do, as a plain value in XNA's terms. It is all that the rest of the library knows of the device.

use std::ops::BitAnd;

use super::core::{API_VERSION, Context, Features, conv};
use crate::xna::{DepthFormat, Enumerated, SurfaceFormat};

/// The longest side of a texture, whatever the device allows: a recording has room for 16 levels.
pub const MAX_SIDE: u32 = 1 << 15;

/// The sample counts that a target can have. Each count is its own bit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SampleCounts(pub(super) u32);

impl SampleCounts {
    /// The next count up that is there, else the highest. One sample is never rounded up.
    pub fn nearest(self, asked: u32) -> u32 {
        let counts = || (0..7).map(|bit| 1 << bit).filter(move |count| (self.0 | 1) & count != 0);
        counts().find(|&count| count >= asked).or(counts().next_back()).unwrap_or(1)
    }
}

impl BitAnd for SampleCounts {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct ColorSupport {
    pub can_sample: bool,
    pub can_render: bool,
    pub sample_counts: SampleCounts,
}

#[derive(Clone, Copy, Debug)]
pub struct DepthSupport {
    /// The format that a game which asks for this one is told that it got.
    pub applied: DepthFormat,
    pub sample_counts: SampleCounts,
}

#[derive(Clone, Debug)]
pub struct Capabilities {
    pub device_name: String,
    /// The optional features in use, as `FNAVK_DISABLE` names them, with spaces between.
    pub features: String,
    pub api_version: u32,
    pub is_validated: bool,
    pub max_texture_size: u32,
    pub max_cube_size: u32,
    pub max_volume_size: u32,
    pub max_backbuffer_size: u32,
    pub max_viewport_size: [u32; 2],
    /// The least and the greatest coordinate of a viewport.
    pub viewport_bounds: [i64; 2],
    /// A power of two.
    pub constants_alignment: u32,
    /// The largest instance frequency that the device steps by itself.
    pub max_divisor: u32,
    pub has_wireframe: bool,
    /// On a device of the portability subset, what a stride must be a positive multiple of.
    pub stride_step: Option<u32>,
    pub reads_past_stride: bool,
    colors: Vec<ColorSupport>,
    depths: Vec<DepthSupport>,
}

impl Capabilities {
    pub(super) fn of(context: &Context) -> Self {
        let (adapter, limits) = (&context.adapter, context.limits());
        let color = |&format| {
            let support = context.formats.color(format);
            let sample_counts = SampleCounts(support.sample_counts.as_raw());
            ColorSupport { can_sample: support.can_sample, can_render: support.can_render(), sample_counts }
        };
        let depth = |&format| {
            let support = context.formats.depth(format);
            let sample_counts = SampleCounts(support.sample_counts.as_raw());
            DepthSupport { applied: conv::applied_depth(support.format), sample_counts }
        };
        let max_texture_size = limits.max_image_dimension2_d.min(MAX_SIDE);
        Self {
            device_name: adapter.name.clone(),
            features: adapter.features.names(),
            api_version: API_VERSION,
            is_validated: context.instance.validating,
            max_texture_size,
            max_cube_size: limits.max_image_dimension_cube.min(MAX_SIDE),
            max_volume_size: limits.max_image_dimension3_d.min(MAX_SIDE),
            max_backbuffer_size: max_texture_size.min(limits.max_framebuffer_width).min(limits.max_framebuffer_height),
            max_viewport_size: limits.max_viewport_dimensions,
            viewport_bounds: limits.viewport_bounds_range.map(|bound| bound as i64),
            constants_alignment: limits
                .min_uniform_buffer_offset_alignment
                .max(limits.min_storage_buffer_offset_alignment)
                .max(16) as u32,
            max_divisor: adapter.features.max_divisor,
            has_wireframe: context.has(Features::WIREFRAME),
            stride_step: adapter.subset.stride_step,
            reads_past_stride: adapter.subset.reads_past_stride,
            colors: SurfaceFormat::ALL.iter().map(color).collect(),
            depths: DepthFormat::ALL.iter().map(depth).collect(),
        }
    }

    pub fn color(&self, format: SurfaceFormat) -> ColorSupport {
        self.colors[format as usize]
    }

    pub fn depth(&self, format: DepthFormat) -> DepthSupport {
        self.depths[format as usize]
    }
}
