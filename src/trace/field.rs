//! How each type of argument is stored.
//!
//! Decoding borrows from the reader's buffer and checks only lengths. A value that a trace cannot hold fails to encode,
//! and its whole call is left out.

use rustc_hash::{FxHashMap, FxHashSet};

use super::arguments::{Binding, IndexedRange, Target, VertexSpan};
use super::description::Description;
use super::slots::{Effect, Kind, Resource};
use super::{MAX_DATA_BYTES, MAX_LIST_LENGTH};
use crate::ffi::{
    FNA3D_BlendState, FNA3D_Color, FNA3D_DepthStencilState, FNA3D_PresentationParameters, FNA3D_RasterizerState,
    FNA3D_Rect, FNA3D_SamplerState, FNA3D_Vec4, FNA3D_Viewport,
};

pub(super) enum DecodeError {
    /// The record needs at least this many more bytes.
    Incomplete(usize),
    Damaged(String),
}

pub(super) struct Decoder<'a, 'b> {
    pub rest: &'a [u8],
    pub values_length: &'b dyn Fn(Effect) -> Option<usize>,
}

impl<'a> Decoder<'a, '_> {
    #[inline]
    fn array<const N: usize>(&mut self) -> Result<[u8; N], DecodeError> {
        let (bytes, rest) = self.rest.split_first_chunk().ok_or(DecodeError::Incomplete(N))?;
        self.rest = rest;
        Ok(*bytes)
    }

    #[inline]
    pub fn data(&mut self, length: i64) -> Result<&'a [u8], DecodeError> {
        let length = within(length, MAX_DATA_BYTES, "bytes of data")?;
        self.rest.split_off(..length).ok_or_else(|| DecodeError::Incomplete(length - self.rest.len()))
    }

    #[inline]
    fn list_length(&mut self) -> Result<usize, DecodeError> {
        within(i32::decode(self)?.into(), MAX_LIST_LENGTH, "items in a list")
    }

    #[inline]
    pub fn values_length(&self, effect: Effect) -> Result<i64, DecodeError> {
        let length = (self.values_length)(effect).map(|length| length as i64);
        length.ok_or_else(|| DecodeError::Damaged(format!("effect {} is applied, but is not loaded", effect.0)))
    }
}

#[inline]
fn within(count: i64, limit: usize, what: &str) -> Result<usize, DecodeError> {
    let fitting = usize::try_from(count).ok().filter(|&count| count <= limit);
    fitting.ok_or_else(|| DecodeError::Damaged(format!("a call has {count} {what}, and the limits are 0 to {limit}")))
}

#[derive(Default)]
pub(super) struct Encoder {
    pub bytes: Vec<u8>,
    /// The slot of each of the host's handles.
    pub slots: FxHashMap<(Kind, u64), u64>,
    /// The slot that stands for an unknown handle, in a call where that means null.
    pub null_slot: Option<u64>,
    /// If present, handles are written as they are, and gathered here.
    pub named: Option<FxHashSet<(Kind, u64)>>,
}

impl Encoder {
    pub fn data(&mut self, data: &[u8]) -> Option<()> {
        if data.len() > MAX_DATA_BYTES {
            return None;
        }
        self.bytes.extend_from_slice(data);
        Some(())
    }

    fn list_length(&mut self, length: usize) -> Option<()> {
        if length > MAX_LIST_LENGTH {
            return None;
        }
        (length as i32).encode(self)
    }
}

pub(super) trait Field<'a>: Sized {
    fn decode(decoder: &mut Decoder<'a, '_>) -> Result<Self, DecodeError>;
    /// Returns `None` if a trace cannot hold this value.
    fn encode(&self, encoder: &mut Encoder) -> Option<()>;
    fn describe(&self) -> Description;
}

macro_rules! numbers {
    ($($type:ty: $described:ident),*) => {$(
        impl Field<'_> for $type {
            #[inline]
            fn decode(decoder: &mut Decoder) -> Result<Self, DecodeError> {
                decoder.array().map(Self::from_le_bytes)
            }

            fn encode(&self, encoder: &mut Encoder) -> Option<()> {
                encoder.data(&self.to_le_bytes())
            }

            fn describe(&self) -> Description {
                Description::$described(*self as _)
            }
        }
    )*};
}

numbers!(u8: Integer, i32: Integer, u32: Integer, u64: Integer, f32: Float);

impl<R: Resource> Field<'_> for R {
    #[inline]
    fn decode(decoder: &mut Decoder) -> Result<Self, DecodeError> {
        u64::decode(decoder).map(R::new)
    }

    fn encode(&self, encoder: &mut Encoder) -> Option<()> {
        if let Some(named) = &mut encoder.named {
            named.insert((R::KIND, self.id()));
            return self.id().encode(encoder);
        }
        encoder.slots.get(&(R::KIND, self.id())).copied().or(encoder.null_slot)?.encode(encoder)
    }

    fn describe(&self) -> Description {
        Description::Resource(R::KIND, self.id())
    }
}

impl<const N: usize> Field<'_> for [i32; N] {
    #[inline]
    fn decode(decoder: &mut Decoder) -> Result<Self, DecodeError> {
        let mut numbers = [0; N];
        for number in &mut numbers {
            *number = i32::decode(decoder)?;
        }
        Ok(numbers)
    }

    fn encode(&self, encoder: &mut Encoder) -> Option<()> {
        self.iter().try_for_each(|number| number.encode(encoder))
    }

    fn describe(&self) -> Description {
        Description::List(self.iter().map(Field::describe).collect())
    }
}

impl<'a, T: Field<'a>> Field<'a> for Option<T> {
    fn decode(decoder: &mut Decoder<'a, '_>) -> Result<Self, DecodeError> {
        (u8::decode(decoder)? != 0).then(|| T::decode(decoder)).transpose()
    }

    fn encode(&self, encoder: &mut Encoder) -> Option<()> {
        encoder.bytes.push(self.is_some().into());
        self.iter().try_for_each(|value| value.encode(encoder))
    }

    fn describe(&self) -> Description {
        self.as_ref().map_or(Description::Null, Field::describe)
    }
}

impl<'a, T: Field<'a>> Field<'a> for Vec<T> {
    #[inline]
    fn decode(decoder: &mut Decoder<'a, '_>) -> Result<Self, DecodeError> {
        (0..decoder.list_length()?).map(|_| T::decode(decoder)).collect()
    }

    fn encode(&self, encoder: &mut Encoder) -> Option<()> {
        encoder.list_length(self.len())?;
        self.iter().try_for_each(|item| item.encode(encoder))
    }

    fn describe(&self) -> Description {
        Description::List(self.iter().map(Field::describe).collect())
    }
}

impl<'a> Field<'a> for &'a [u8] {
    #[inline]
    fn decode(decoder: &mut Decoder<'a, '_>) -> Result<Self, DecodeError> {
        let length = i32::decode(decoder)?;
        decoder.data(length.into())
    }

    fn encode(&self, encoder: &mut Encoder) -> Option<()> {
        (self.len() as i32).encode(encoder)?;
        encoder.data(self)
    }

    fn describe(&self) -> Description {
        Description::Bytes(self.len())
    }
}

impl<'a> Field<'a> for &'a [[u8; 16]] {
    #[inline]
    fn decode(decoder: &mut Decoder<'a, '_>) -> Result<Self, DecodeError> {
        let length = decoder.list_length()?;
        Ok(decoder.data(length as i64 * 16)?.as_chunks().0)
    }

    fn encode(&self, encoder: &mut Encoder) -> Option<()> {
        encoder.list_length(self.len())?;
        encoder.data(self.as_flattened())
    }

    fn describe(&self) -> Description {
        const NAMES: [&str; 4] = ["offset", "vertex_element_format", "vertex_element_usage", "usage_index"];
        let element = |&bytes| {
            let numbers = bytemuck::cast::<[u8; 16], [i32; 4]>(bytes).map(|number| number.describe());
            Description::Struct(NAMES.into_iter().zip(numbers).collect())
        };
        Description::List(self.iter().map(element).collect())
    }
}

macro_rules! structs {
    ($($type:ty { $($field:ident),* $(; ..$rest:expr)? })*) => {$(
        impl<'a> Field<'a> for $type {
            #[inline]
            fn decode(decoder: &mut Decoder<'a, '_>) -> Result<Self, DecodeError> {
                Ok(Self { $($field: Field::decode(decoder)?,)* $(..$rest)? })
            }

            fn encode(&self, encoder: &mut Encoder) -> Option<()> {
                $(self.$field.encode(encoder)?;)*
                Some(())
            }

            fn describe(&self) -> Description {
                Description::Struct(vec![$((stringify!($field), self.$field.describe())),*])
            }
        }
    )*};
}

structs! {
    FNA3D_Color { r, g, b, a }
    FNA3D_Rect { x, y, w, h }
    FNA3D_Vec4 { x, y, z, w }
    FNA3D_Viewport { x, y, w, h, min_depth, max_depth }
    FNA3D_PresentationParameters {
        back_buffer_width, back_buffer_height, back_buffer_format, multi_sample_count, is_full_screen,
        depth_stencil_format, presentation_interval, display_orientation, render_target_usage; ..Self::default()
    }
    FNA3D_BlendState {
        color_source_blend, color_destination_blend, color_blend_function, alpha_source_blend, alpha_destination_blend,
        alpha_blend_function, color_write_enable, color_write_enable1, color_write_enable2, color_write_enable3,
        blend_factor, multi_sample_mask
    }
    FNA3D_DepthStencilState {
        depth_buffer_enable, depth_buffer_write_enable, depth_buffer_function, stencil_enable, stencil_mask,
        stencil_write_mask, two_sided_stencil_mode, stencil_fail, stencil_depth_buffer_fail, stencil_pass,
        stencil_function, ccw_stencil_fail, ccw_stencil_depth_buffer_fail, ccw_stencil_pass, ccw_stencil_function,
        reference_stencil
    }
    FNA3D_RasterizerState {
        fill_mode, cull_mode, depth_bias, slope_scale_depth_bias, scissor_test_enable, multi_sample_anti_alias
    }
    FNA3D_SamplerState {
        filter, address_u, address_v, address_w, mip_map_level_of_detail_bias, max_anisotropy, max_mip_level
    }
    IndexedRange { primitive_type, base_vertex, min_vertex_index, num_vertices, start_index, primitive_count }
    VertexSpan { offset_in_bytes, element_count, element_size_in_bytes, vertex_stride }
    Binding<'a> { buffer, vertex_stride, elements, vertex_offset, instance_frequency }
    Target { kind, width_or_size, height_or_face, level_count, multi_sample_count, texture, color_buffer }
}
