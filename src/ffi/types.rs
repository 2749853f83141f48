//! FNA3D's types, as C lays them out.

use std::ffi::{c_char, c_void};
use std::mem::offset_of;

// A host can pass any number for a C enum, so each is an integer until it has been checked.
/// Default and One wait for each refresh of the display, Two for every second one, and Immediate for none.
pub type FNA3D_PresentInterval = i32;
pub type FNA3D_DisplayOrientation = i32;
pub type FNA3D_RenderTargetUsage = i32;
/// Flags, which can be combined.
pub type FNA3D_ClearOptions = i32;
pub type FNA3D_PrimitiveType = i32;
pub type FNA3D_IndexElementSize = i32;
pub type FNA3D_SurfaceFormat = i32;
pub type FNA3D_DepthFormat = i32;
pub type FNA3D_CubeMapFace = i32;
pub type FNA3D_BufferUsage = i32;
/// Discard drops the rest of the buffer. NoOverwrite promises that no earlier draw reads the bytes written.
pub type FNA3D_SetDataOptions = i32;
pub type FNA3D_Blend = i32;
pub type FNA3D_BlendFunction = i32;
/// Flags, which can be combined.
pub type FNA3D_ColorWriteChannels = i32;
pub type FNA3D_StencilOperation = i32;
pub type FNA3D_CompareFunction = i32;
pub type FNA3D_CullMode = i32;
pub type FNA3D_FillMode = i32;
pub type FNA3D_TextureAddressMode = i32;
pub type FNA3D_TextureFilter = i32;
pub type FNA3D_VertexElementFormat = i32;
pub type FNA3D_VertexElementUsage = i32;
pub type FNA3D_SysRendererTypeEXT = i32;

/// `msg` is UTF-8, and lasts until the hook returns.
pub type FNA3D_LogFunc = Option<unsafe extern "C-unwind" fn(msg: *const c_char)>;

// Pointers to these are checked handles, never addresses.
pub struct FNA3D_Device;
pub struct FNA3D_Texture;
pub struct FNA3D_Buffer;
pub struct FNA3D_Renderbuffer;
pub struct FNA3D_Effect;
pub struct FNA3D_Query;

#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct FNA3D_Color {
    pub r: u8,
    pub g: u8,
    pub b: u8,
    pub a: u8,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct FNA3D_Rect {
    pub x: i32,
    pub y: i32,
    pub w: i32,
    pub h: i32,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct FNA3D_Vec4 {
    pub x: f32,
    pub y: f32,
    pub z: f32,
    pub w: f32,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct FNA3D_Viewport {
    pub x: i32,
    pub y: i32,
    pub w: i32,
    pub h: i32,
    pub min_depth: f32,
    pub max_depth: f32,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct FNA3D_PresentationParameters {
    pub back_buffer_width: i32,
    pub back_buffer_height: i32,
    pub back_buffer_format: FNA3D_SurfaceFormat,
    pub multi_sample_count: i32,
    /// An `SDL_Window*` of SDL2 or SDL3, a window from `FNAVK_CreateWindow`, or null for a headless device.
    pub device_window_handle: *mut c_void,
    pub is_full_screen: u8,
    pub depth_stencil_format: FNA3D_DepthFormat,
    pub presentation_interval: FNA3D_PresentInterval,
    pub display_orientation: FNA3D_DisplayOrientation,
    pub render_target_usage: FNA3D_RenderTargetUsage,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct FNA3D_BlendState {
    pub color_source_blend: FNA3D_Blend,
    pub color_destination_blend: FNA3D_Blend,
    pub color_blend_function: FNA3D_BlendFunction,
    pub alpha_source_blend: FNA3D_Blend,
    pub alpha_destination_blend: FNA3D_Blend,
    pub alpha_blend_function: FNA3D_BlendFunction,
    pub color_write_enable: FNA3D_ColorWriteChannels,
    pub color_write_enable1: FNA3D_ColorWriteChannels,
    pub color_write_enable2: FNA3D_ColorWriteChannels,
    pub color_write_enable3: FNA3D_ColorWriteChannels,
    pub blend_factor: FNA3D_Color,
    pub multi_sample_mask: i32,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct FNA3D_DepthStencilState {
    pub depth_buffer_enable: u8,
    pub depth_buffer_write_enable: u8,
    pub depth_buffer_function: FNA3D_CompareFunction,
    pub stencil_enable: u8,
    pub stencil_mask: i32,
    pub stencil_write_mask: i32,
    /// Without it, the `ccw` fields are ignored and both faces take the others.
    pub two_sided_stencil_mode: u8,
    pub stencil_fail: FNA3D_StencilOperation,
    pub stencil_depth_buffer_fail: FNA3D_StencilOperation,
    pub stencil_pass: FNA3D_StencilOperation,
    pub stencil_function: FNA3D_CompareFunction,
    pub ccw_stencil_fail: FNA3D_StencilOperation,
    pub ccw_stencil_depth_buffer_fail: FNA3D_StencilOperation,
    pub ccw_stencil_pass: FNA3D_StencilOperation,
    pub ccw_stencil_function: FNA3D_CompareFunction,
    pub reference_stencil: i32,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct FNA3D_RasterizerState {
    pub fill_mode: FNA3D_FillMode,
    pub cull_mode: FNA3D_CullMode,
    /// A fraction of the depth range, as in XNA.
    pub depth_bias: f32,
    pub slope_scale_depth_bias: f32,
    pub scissor_test_enable: u8,
    pub multi_sample_anti_alias: u8,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct FNA3D_SamplerState {
    pub filter: FNA3D_TextureFilter,
    pub address_u: FNA3D_TextureAddressMode,
    pub address_v: FNA3D_TextureAddressMode,
    pub address_w: FNA3D_TextureAddressMode,
    pub mip_map_level_of_detail_bias: f32,
    pub max_anisotropy: i32,
    /// The largest level that is sampled; 0 is the full size.
    pub max_mip_level: i32,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct FNA3D_VertexElement {
    pub offset: i32,
    pub vertex_element_format: FNA3D_VertexElementFormat,
    pub vertex_element_usage: FNA3D_VertexElementUsage,
    pub usage_index: i32,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct FNA3D_VertexDeclaration {
    pub vertex_stride: i32,
    pub element_count: i32,
    pub elements: *mut FNA3D_VertexElement,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct FNA3D_VertexBufferBinding {
    pub vertex_buffer: *mut FNA3D_Buffer,
    pub vertex_declaration: FNA3D_VertexDeclaration,
    /// In vertices.
    pub vertex_offset: i32,
    /// The instances that share each element, or 0 for data that is per vertex.
    pub instance_frequency: i32,
}

pub const FNA3D_RENDERTARGET_TYPE_2D: u8 = 0;
pub const FNA3D_RENDERTARGET_TYPE_CUBE: u8 = 1;

// In C the second and third fields are a union of `twod { width, height }` and `cube { size, face }`.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct FNA3D_RenderTargetBinding {
    pub r#type: u8,
    pub width_or_size: i32,
    pub height_or_face: i32,
    pub level_count: i32,
    pub multi_sample_count: i32,
    pub texture: *mut FNA3D_Texture,
    /// The samples of a multisampled target, or null.
    pub color_buffer: *mut FNA3D_Renderbuffer,
}

pub const FNA3D_SYSRENDERER_VERSION_EXT: u32 = 0;

// In C the Vulkan handles are the `renderer.vulkan` member of a 64-byte union.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct FNA3D_SysRendererEXT {
    pub version: u32,
    pub renderer_type: FNA3D_SysRendererTypeEXT,
    pub instance: *mut c_void,
    pub physical_device: *mut c_void,
    pub logical_device: *mut c_void,
    pub queue_family_index: u32,
    pub filler: [u32; 9],
}

// In C the Vulkan handles are the `texture.vulkan` member of a 64-byte union.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct FNA3D_SysTextureEXT {
    pub version: u32,
    pub renderer_type: FNA3D_SysRendererTypeEXT,
    pub image: u64,
    pub view: u64,
    pub filler: [u64; 6],
}

// The C unions are written by hand in cbindgen.toml. c_tests/layout.c holds them to these same numbers.
const _: () = {
    assert!(offset_of!(FNA3D_RenderTargetBinding, width_or_size) == 4);
    assert!(offset_of!(FNA3D_RenderTargetBinding, height_or_face) == 8);
    assert!(offset_of!(FNA3D_RenderTargetBinding, level_count) == 12);
    assert!(offset_of!(FNA3D_SysRendererEXT, instance) == 8);
    assert!(offset_of!(FNA3D_SysRendererEXT, queue_family_index) == 8 + 3 * size_of::<usize>());
    assert!(size_of::<FNA3D_SysRendererEXT>() <= 72);
    assert!(offset_of!(FNA3D_SysTextureEXT, image) == 8 && offset_of!(FNA3D_SysTextureEXT, view) == 16);
    assert!(size_of::<FNA3D_SysTextureEXT>() == 72);
};
