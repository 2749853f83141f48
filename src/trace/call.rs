//! The records of a trace.
//!
//! One table gives each call's opcode and its fields in stored order. Both reading and writing are generated from it, so
//! they cannot disagree.

use super::arguments::{Binding, IndexedRange, Target, VertexSpan};
use super::description::Description;
use super::field::{DecodeError, Decoder, Encoder, Field};
use super::slots::{Effect, IndexBuffer, Kind, Query, Renderbuffer, Resource, Texture, VertexBuffer};
use crate::ffi::{
    FNA3D_BlendState, FNA3D_Color, FNA3D_DepthStencilState, FNA3D_PresentationParameters, FNA3D_RasterizerState,
    FNA3D_Rect, FNA3D_SamplerState, FNA3D_Vec4, FNA3D_Viewport,
};

/// A field is decoded by its type, unless `= length` says how many bytes it has.
macro_rules! calls {
    ($decoder:ident; $($opcode:literal $name:ident { $($field:ident: $type:ty $(= $length:expr)?),* })*) => {
        /// A call to the export of the same name. Its arguments are as the host gave them, unchecked.
        #[derive(Clone, Debug, PartialEq)]
        pub enum Call<'a> {
            $($name { $($field: $type),* }),*
        }

        impl<'a> Call<'a> {
            #[inline]
            pub(super) fn decode($decoder: &mut Decoder<'a, '_>) -> Result<Self, DecodeError> {
                match u8::decode($decoder)? {
                    $($opcode => {
                        $(let $field: $type = calls!(@decode $decoder $($length)?);)*
                        Ok(Self::$name { $($field),* })
                    })*
                    opcode => Err(DecodeError::Damaged(format!("no call has the number {opcode}"))),
                }
            }

            /// Gives its name, and its arguments with theirs.
            pub fn describe(&self) -> (&'static str, Vec<(&'static str, Description)>) {
                match self {
                    $(Self::$name { $($field),* } => {
                        (stringify!($name), vec![$((stringify!($field), $field.describe())),*])
                    })*
                }
            }

            pub(super) fn encode(&self, encoder: &mut Encoder) -> Option<()> {
                match self {
                    $(Self::$name { $($field),* } => {
                        encoder.bytes.push($opcode);
                        $(calls!(@encode encoder $field $($length)?);)*
                    })*
                }
                Some(())
            }
        }
    };
    (@decode $decoder:ident) => { Field::decode($decoder)? };
    (@decode $decoder:ident $length:expr) => {{ let length = $length; $decoder.data(length)? }};
    (@encode $encoder:ident $field:ident) => { $field.encode($encoder)? };
    (@encode $encoder:ident $field:ident $length:expr) => { $encoder.data($field)? };
}

calls! { decoder;
    0 CreateDevice { parameters: FNA3D_PresentationParameters, debug_mode: u8 }
    1 DestroyDevice {}
    2 SwapBuffers { source: Option<FNA3D_Rect>, destination: Option<FNA3D_Rect> }
    3 Clear { options: i32, color: FNA3D_Vec4, depth: f32, stencil: i32 }
    4 DrawIndexedPrimitives { range: IndexedRange, indices: IndexBuffer, index_element_size: i32 }
    5 DrawInstancedPrimitives {
        range: IndexedRange, instance_count: i32, indices: IndexBuffer, index_element_size: i32
    }
    6 DrawPrimitives { primitive_type: i32, vertex_start: i32, primitive_count: i32 }
    7 SetViewport { viewport: FNA3D_Viewport }
    8 SetScissorRect { scissor: FNA3D_Rect }
    9 SetBlendFactor { blend_factor: FNA3D_Color }
    10 SetMultiSampleMask { mask: i32 }
    11 SetReferenceStencil { reference: i32 }
    12 SetBlendState { state: FNA3D_BlendState }
    13 SetDepthStencilState { state: FNA3D_DepthStencilState }
    14 ApplyRasterizerState { state: FNA3D_RasterizerState }
    15 VerifySampler { index: i32, texture: Texture, sampler: FNA3D_SamplerState }
    16 VerifyVertexSampler { index: i32, texture: Texture, sampler: FNA3D_SamplerState }
    17 ApplyVertexBufferBindings { bindings: Vec<Binding<'a>>, bindings_updated: u8, base_vertex: i32 }
    18 SetRenderTargets { targets: Vec<Target>, depth_buffer: Option<Renderbuffer>, depth_format: i32, preserve: u8 }
    19 ResolveTarget { target: Target }
    20 ResetBackbuffer { parameters: FNA3D_PresentationParameters }
    21 ReadBackbuffer { area: [i32; 4], data_length: i32 }
    22 CreateTexture2D { format: i32, width: i32, height: i32, level_count: i32, is_render_target: u8 }
    23 CreateTexture3D { format: i32, width: i32, height: i32, depth: i32, level_count: i32 }
    24 CreateTextureCube { format: i32, size: i32, level_count: i32, is_render_target: u8 }
    25 AddDisposeTexture { texture: Texture }
    26 SetTextureData2D { texture: Texture, area: [i32; 4], level: i32, data: &'a [u8] }
    27 SetTextureData3D { texture: Texture, volume: [i32; 6], level: i32, data: &'a [u8] }
    28 SetTextureDataCube { texture: Texture, area: [i32; 4], face: i32, level: i32, data: &'a [u8] }
    29 SetTextureDataYUV { y: Texture, u: Texture, v: Texture, sizes: [i32; 4], data: &'a [u8] }
    30 GetTextureData2D { texture: Texture, area: [i32; 4], level: i32, data_length: i32 }
    31 GetTextureData3D { texture: Texture, volume: [i32; 6], level: i32, data_length: i32 }
    32 GetTextureDataCube { texture: Texture, area: [i32; 4], face: i32, level: i32, data_length: i32 }
    33 GenColorRenderbuffer { width: i32, height: i32, format: i32, multi_sample_count: i32, texture: Option<Texture> }
    34 GenDepthStencilRenderbuffer { width: i32, height: i32, format: i32, multi_sample_count: i32 }
    35 AddDisposeRenderbuffer { renderbuffer: Renderbuffer }
    36 GenVertexBuffer { dynamic: u8, usage: i32, size_in_bytes: i32 }
    37 AddDisposeVertexBuffer { buffer: VertexBuffer }
    38 SetVertexBufferData {
        buffer: VertexBuffer, span: VertexSpan, options: i32, data: &'a [u8] = span.stored_bytes()
    }
    39 GetVertexBufferData { buffer: VertexBuffer, span: VertexSpan }
    40 GenIndexBuffer { dynamic: u8, usage: i32, size_in_bytes: i32 }
    41 AddDisposeIndexBuffer { buffer: IndexBuffer }
    42 SetIndexBufferData {
        buffer: IndexBuffer, offset_in_bytes: i32, data_length: i32, options: i32, data: &'a [u8] = data_length.into()
    }
    43 GetIndexBufferData { buffer: IndexBuffer, offset_in_bytes: i32, data_length: i32 }
    44 CreateEffect { code: &'a [u8] }
    45 CloneEffect { source: Effect }
    46 AddDisposeEffect { effect: Effect }
    47 SetEffectTechnique { effect: Effect, technique: i32 }
    48 ApplyEffect { effect: Effect, pass: u32, values: &'a [u8] = decoder.values_length(effect)? }
    49 BeginPassRestore { effect: Effect }
    50 EndPassRestore { effect: Effect }
    51 CreateQuery {}
    52 AddDisposeQuery { query: Query }
    53 QueryBegin { query: Query }
    54 QueryEnd { query: Query }
    55 QueryPixelCount { query: Query }
    56 SetStringMarker { text_with_nul: &'a [u8] }
}

impl Call<'_> {
    /// The kind of resource that this call makes.
    #[inline]
    pub fn creates(&self) -> Option<Kind> {
        Some(match self {
            Self::CreateTexture2D { .. } | Self::CreateTexture3D { .. } | Self::CreateTextureCube { .. } => {
                Kind::Texture
            }
            Self::GenColorRenderbuffer { .. } | Self::GenDepthStencilRenderbuffer { .. } => Kind::Renderbuffer,
            Self::GenVertexBuffer { .. } => Kind::VertexBuffer,
            Self::GenIndexBuffer { .. } => Kind::IndexBuffer,
            Self::CreateEffect { .. } | Self::CloneEffect { .. } => Kind::Effect,
            Self::CreateQuery {} => Kind::Query,
            _ => return None,
        })
    }

    /// The resource that this call disposes.
    #[inline]
    pub fn disposes(&self) -> Option<(Kind, u64)> {
        fn named<R: Resource>(resource: R) -> Option<(Kind, u64)> {
            Some((R::KIND, resource.id()))
        }
        match *self {
            Self::AddDisposeTexture { texture } => named(texture),
            Self::AddDisposeRenderbuffer { renderbuffer } => named(renderbuffer),
            Self::AddDisposeVertexBuffer { buffer } => named(buffer),
            Self::AddDisposeIndexBuffer { buffer } => named(buffer),
            Self::AddDisposeEffect { effect } => named(effect),
            Self::AddDisposeQuery { query } => named(query),
            _ => None,
        }
    }

    #[inline]
    pub fn is_draw(&self) -> bool {
        matches!(
            self,
            Self::DrawPrimitives { .. } | Self::DrawIndexedPrimitives { .. } | Self::DrawInstancedPrimitives { .. }
        )
    }
}
