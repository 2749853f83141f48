//! One pipeline key as a key list stores it: in XNA's terms, with nothing of the GPU or the driver.
//!
//! A record has the two shaders' fingerprints, then each field in turn. Numbers are little-endian, and an enum is one byte
//! with XNA's number. Games ship these files, so a change of layout needs a new tag in `list.rs`, and a reader for this one.

use std::sync::Arc;

use ash::vk;

use super::desc::{PipelineDesc, ProgramDesc};
use super::key::{OutputStates, PassFormats, PipelineKey, TestStates};
use crate::shader::{Fingerprint, Shader};
use crate::vulkan::capabilities::SampleCounts;
use crate::vulkan::core::{Context, Features, conv};
use crate::xna::*;

/// What every Vulkan device allows.
const MAX_STRIDE: u32 = 2048;

pub trait Field: Sized {
    fn put(&self, bytes: &mut Vec<u8>);
    fn take(bytes: &mut &[u8]) -> Option<Self>;
}

macro_rules! numbers {
    ($($type:ty),*) => {$(
        impl Field for $type {
            fn put(&self, bytes: &mut Vec<u8>) {
                bytes.extend(self.to_le_bytes());
            }

            fn take(bytes: &mut &[u8]) -> Option<Self> {
                Some(Self::from_le_bytes(bytes.split_off(..size_of::<Self>())?.try_into().ok()?))
            }
        }
    )*};
}

/// Types that are stored as another: how to get that, and how to come back.
macro_rules! converted {
    ($($type:ty as $stored:ty: $there:expr, $back:expr;)*) => {$(
        impl Field for $type {
            fn put(&self, bytes: &mut Vec<u8>) {
                <$stored>::put(&$there(*self), bytes);
            }

            fn take(bytes: &mut &[u8]) -> Option<Self> {
                $back(<$stored>::take(bytes)?)
            }
        }
    )*};
}

macro_rules! structures {
    ($($type:ty { $($field:ident),* })*) => {$(
        impl Field for $type {
            fn put(&self, bytes: &mut Vec<u8>) {
                $(self.$field.put(bytes);)*
            }

            fn take(bytes: &mut &[u8]) -> Option<Self> {
                Some(Self { $($field: Field::take(bytes)?),* })
            }
        }
    )*};
}

numbers!(u8, u16, u32, u128);

converted! {
    bool as u8: u8::from, |byte| (byte < 2).then_some(byte == 1);
    ColorWriteChannels as u8: |channels: Self| channels.bits(), Self::from_bits;
    // Only depth formats are Vulkan's in a key. `adapt` finds what the device has for each.
    vk::Format as DepthFormat: conv::applied_depth,
        |depth| Some(conv::depth_candidates(depth).first().copied().unwrap_or_default());
}

structures! {
    PipelineKey<VertexLayout> {
        program, formats, primitive, sampler_kinds, float_textures, huge_constants, centered_samples, bresenham_lines,
        tests, output
    }
    VertexLayout { streams, elements }
    StreamLayout { stride, frequency }
    VertexElement { stream, offset, format, semantic }
    Semantic { usage, index }
    PassFormats { colors, depth, samples }
    TestStates { depth, stencil_test, stencil_faces, cull }
    DepthState { test, write, function }
    StencilFace { fail, depth_fail, pass, function }
    OutputStates { blend, sample_mask, fill }
    BlendState { color, alpha, write_masks }
    BlendEquation { source, destination, function }
}

impl<T: Enumerated + PartialEq> Field for T {
    fn put(&self, bytes: &mut Vec<u8>) {
        bytes.extend(T::ALL.iter().position(|value| value == self).map(|number| number as u8));
    }

    fn take(bytes: &mut &[u8]) -> Option<Self> {
        T::from_raw(u8::take(bytes)?.into())
    }
}

impl<T: Field> Field for Option<T> {
    fn put(&self, bytes: &mut Vec<u8>) {
        self.is_some().put(bytes);
        self.iter().for_each(|value| value.put(bytes));
    }

    fn take(bytes: &mut &[u8]) -> Option<Self> {
        if bool::take(bytes)? { T::take(bytes).map(Some) } else { Some(None) }
    }
}

impl<T: Field, const N: usize> Field for [T; N] {
    fn put(&self, bytes: &mut Vec<u8>) {
        self.iter().for_each(|value| value.put(bytes));
    }

    fn take(bytes: &mut &[u8]) -> Option<Self> {
        (0..N).map(|_| T::take(bytes)).collect::<Option<Vec<_>>>()?.try_into().ok()
    }
}

impl<T: Field> Field for Vec<T> {
    fn put(&self, bytes: &mut Vec<u8>) {
        (self.len() as u16).put(bytes);
        self.iter().for_each(|value| value.put(bytes));
    }

    fn take(bytes: &mut &[u8]) -> Option<Self> {
        (0..u16::take(bytes)?).map(|_| T::take(bytes)).collect()
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Record {
    /// The vertex shader, then the pixel shader.
    pub shaders: [Fingerprint; 2],
    key: PipelineKey<VertexLayout>,
}

structures!(Record { shaders, key });

impl Record {
    pub fn of(desc: &PipelineDesc) -> Self {
        let ProgramDesc { vertex, pixel, layout } = &desc.program;
        let mut key = desc.with(layout.clone());
        let depths = conv::depth_candidates(conv::applied_depth(key.formats.depth));
        key.formats.depth = depths.first().copied().unwrap_or_default();
        Self { shaders: [vertex.fingerprint(), pixel.fingerprint()], key }
    }

    /// The pipeline that the same draw needs on this device, if the device can make that draw. A file may hold anything.
    pub fn adapt(&self, context: &Context, [vertex, pixel]: [&Arc<Shader>; 2]) -> Option<PipelineDesc> {
        let mut key = self.key.clone();
        key.formats = adapt_formats(context, key.formats)?;
        for stream in &mut key.program.streams {
            if stream.frequency > context.adapter.features.max_divisor {
                stream.frequency = 1;
            }
        }
        if let Some(output) = key.output.as_mut().filter(|_| !context.has(Features::WIREFRAME)) {
            output.fill = FillMode::Solid;
        }
        let is_valid = [vertex.stage(), pixel.stage()] == Stage::ALL && can_read(context, &key.program);
        is_valid.then(|| key.with(ProgramDesc::new(vertex.clone(), pixel.clone(), &key.program)).for_device(context))
    }
}

fn adapt_formats(context: &Context, PassFormats { colors, depth, samples }: PassFormats) -> Option<PassFormats> {
    let count = colors.iter().flatten().count();
    if count == 0 || colors[..count].contains(&None) {
        return None;
    }
    let depth = context.formats.depth(conv::applied_depth(depth));
    let color_counts = colors.iter().flatten().map(|&format| context.formats.color(format).sample_counts);
    let counts = color_counts.chain(depth.can_render().then_some(depth.sample_counts)).reduce(|a, b| a & b)?;
    let samples = SampleCounts(counts.as_raw()).nearest(samples);
    (!counts.is_empty()).then_some(PassFormats { colors, depth: depth.format, samples })
}

fn can_read(context: &Context, layout: &VertexLayout) -> bool {
    let subset = context.adapter.subset;
    let fits = |&VertexElement { stream, offset, format, .. }: &VertexElement| {
        layout.streams.get(usize::from(stream)).is_some_and(|&StreamLayout { stride, .. }| {
            stride <= MAX_STRIDE
                && offset < MAX_STRIDE
                && (offset | stride).is_multiple_of(format.component_bytes())
                && subset.stride_step.is_none_or(|step| stride >= step && stride.is_multiple_of(step))
                && (subset.reads_past_stride || offset + format.bytes() <= stride)
        })
    };
    layout.streams.len() <= MAX_STREAMS && layout.elements.iter().all(fits)
}
