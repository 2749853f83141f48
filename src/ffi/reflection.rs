//! What a host sees of an effect, laid out as MojoShader's structs are.

use std::ffi::{c_char, c_void};

pub type MOJOSHADER_symbolClass = i32;
pub const MOJOSHADER_SYMCLASS_SCALAR: MOJOSHADER_symbolClass = 0;
pub const MOJOSHADER_SYMCLASS_VECTOR: MOJOSHADER_symbolClass = 1;
pub const MOJOSHADER_SYMCLASS_MATRIX_ROWS: MOJOSHADER_symbolClass = 2;
pub const MOJOSHADER_SYMCLASS_MATRIX_COLUMNS: MOJOSHADER_symbolClass = 3;
pub const MOJOSHADER_SYMCLASS_OBJECT: MOJOSHADER_symbolClass = 4;
pub const MOJOSHADER_SYMCLASS_STRUCT: MOJOSHADER_symbolClass = 5;

pub type MOJOSHADER_symbolType = i32;
pub const MOJOSHADER_SYMTYPE_VOID: MOJOSHADER_symbolType = 0;
pub const MOJOSHADER_SYMTYPE_BOOL: MOJOSHADER_symbolType = 1;
pub const MOJOSHADER_SYMTYPE_INT: MOJOSHADER_symbolType = 2;
pub const MOJOSHADER_SYMTYPE_FLOAT: MOJOSHADER_symbolType = 3;
pub const MOJOSHADER_SYMTYPE_STRING: MOJOSHADER_symbolType = 4;
pub const MOJOSHADER_SYMTYPE_TEXTURE: MOJOSHADER_symbolType = 5;
pub const MOJOSHADER_SYMTYPE_TEXTURE1D: MOJOSHADER_symbolType = 6;
pub const MOJOSHADER_SYMTYPE_TEXTURE2D: MOJOSHADER_symbolType = 7;
pub const MOJOSHADER_SYMTYPE_TEXTURE3D: MOJOSHADER_symbolType = 8;
pub const MOJOSHADER_SYMTYPE_TEXTURECUBE: MOJOSHADER_symbolType = 9;
pub const MOJOSHADER_SYMTYPE_SAMPLER: MOJOSHADER_symbolType = 10;
pub const MOJOSHADER_SYMTYPE_SAMPLER1D: MOJOSHADER_symbolType = 11;
pub const MOJOSHADER_SYMTYPE_SAMPLER2D: MOJOSHADER_symbolType = 12;
pub const MOJOSHADER_SYMTYPE_SAMPLER3D: MOJOSHADER_symbolType = 13;
pub const MOJOSHADER_SYMTYPE_SAMPLERCUBE: MOJOSHADER_symbolType = 14;
pub const MOJOSHADER_SYMTYPE_PIXELSHADER: MOJOSHADER_symbolType = 15;
pub const MOJOSHADER_SYMTYPE_VERTEXSHADER: MOJOSHADER_symbolType = 16;

/// A render state, by its number in a compiled effect.
pub type MOJOSHADER_renderStateType = i32;
pub const MOJOSHADER_RS_VERTEXSHADER: MOJOSHADER_renderStateType = 146;
pub const MOJOSHADER_RS_PIXELSHADER: MOJOSHADER_renderStateType = 147;

pub type MOJOSHADER_samplerStateType = i32;
pub const MOJOSHADER_SAMP_TEXTURE: MOJOSHADER_samplerStateType = 4;
pub const MOJOSHADER_SAMP_ADDRESSU: MOJOSHADER_samplerStateType = 5;
pub const MOJOSHADER_SAMP_ADDRESSV: MOJOSHADER_samplerStateType = 6;
pub const MOJOSHADER_SAMP_ADDRESSW: MOJOSHADER_samplerStateType = 7;
pub const MOJOSHADER_SAMP_BORDERCOLOR: MOJOSHADER_samplerStateType = 8;
pub const MOJOSHADER_SAMP_MAGFILTER: MOJOSHADER_samplerStateType = 9;
pub const MOJOSHADER_SAMP_MINFILTER: MOJOSHADER_samplerStateType = 10;
pub const MOJOSHADER_SAMP_MIPFILTER: MOJOSHADER_samplerStateType = 11;
pub const MOJOSHADER_SAMP_MIPMAPLODBIAS: MOJOSHADER_samplerStateType = 12;
pub const MOJOSHADER_SAMP_MAXMIPLEVEL: MOJOSHADER_samplerStateType = 13;
pub const MOJOSHADER_SAMP_MAXANISOTROPY: MOJOSHADER_samplerStateType = 14;
pub const MOJOSHADER_SAMP_SRGBTEXTURE: MOJOSHADER_samplerStateType = 15;

#[repr(C)]
#[derive(Clone, Copy)]
pub struct MOJOSHADER_error {
    pub error: *const c_char,
    pub filename: *const c_char,
    /// A byte offset in the effect.
    pub error_position: i32,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct MOJOSHADER_symbolTypeInfo {
    pub parameter_class: MOJOSHADER_symbolClass,
    pub parameter_type: MOJOSHADER_symbolType,
    pub rows: u32,
    pub columns: u32,
    /// Zero if it is not an array.
    pub elements: u32,
    pub member_count: u32,
    pub members: *mut MOJOSHADER_symbolStructMember,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct MOJOSHADER_symbolStructMember {
    pub name: *const c_char,
    pub info: MOJOSHADER_symbolTypeInfo,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct MOJOSHADER_effectValue {
    pub name: *const c_char,
    pub semantic: *const c_char,
    pub r#type: MOJOSHADER_symbolTypeInfo,
    pub value_count: u32,
    /// To set a parameter, write here before FNA3D_ApplyEffect. Numbers are 32 bits wide, in rows of four whatever the
    /// columns; a matrix has one row for each of its XNA columns. Strings, textures and shaders are indices in the
    /// effect's objects. A sampler has an array of MOJOSHADER_effectSamplerState.
    pub values: *mut c_void,
}

pub type MOJOSHADER_effectAnnotation = MOJOSHADER_effectValue;

#[repr(C)]
#[derive(Clone, Copy)]
pub struct MOJOSHADER_effectState {
    pub r#type: MOJOSHADER_renderStateType,
    pub value: MOJOSHADER_effectValue,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct MOJOSHADER_effectSamplerState {
    pub r#type: MOJOSHADER_samplerStateType,
    pub value: MOJOSHADER_effectValue,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct MOJOSHADER_effectParam {
    pub value: MOJOSHADER_effectValue,
    pub annotation_count: u32,
    pub annotations: *mut MOJOSHADER_effectAnnotation,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct MOJOSHADER_effectPass {
    pub name: *const c_char,
    pub state_count: u32,
    pub states: *mut MOJOSHADER_effectState,
    pub annotation_count: u32,
    pub annotations: *mut MOJOSHADER_effectAnnotation,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct MOJOSHADER_effectTechnique {
    pub name: *const c_char,
    pub pass_count: u32,
    pub passes: *mut MOJOSHADER_effectPass,
    pub annotation_count: u32,
    pub annotations: *mut MOJOSHADER_effectAnnotation,
}

/// A shader shows only its type.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct MOJOSHADER_effectShader {
    pub r#type: MOJOSHADER_symbolType,
    pub reserved_words: [u32; 4],
    pub reserved_pointers: [usize; 6],
}

/// What a sampler's texture state points to.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct MOJOSHADER_effectSamplerMap {
    pub r#type: MOJOSHADER_symbolType,
    /// The texture parameter's name.
    pub name: *const c_char,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct MOJOSHADER_effectString {
    pub r#type: MOJOSHADER_symbolType,
    pub string: *const c_char,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub union MOJOSHADER_effectObject {
    pub r#type: MOJOSHADER_symbolType,
    pub shader: MOJOSHADER_effectShader,
    pub mapping: MOJOSHADER_effectSamplerMap,
    pub string: MOJOSHADER_effectString,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct MOJOSHADER_samplerStateRegister {
    /// The same pointer as the sampler parameter's name.
    pub sampler_name: *const c_char,
    pub sampler_register: u32,
    pub sampler_state_count: u32,
    pub sampler_states: *const MOJOSHADER_effectSamplerState,
}

/// The states that a pass asks the host to set. The lists live as long as the effect.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct MOJOSHADER_effectStateChanges {
    pub render_state_change_count: u32,
    pub render_state_changes: *const MOJOSHADER_effectState,
    pub sampler_state_change_count: u32,
    pub sampler_state_changes: *const MOJOSHADER_samplerStateRegister,
    pub vertex_sampler_state_change_count: u32,
    pub vertex_sampler_state_changes: *const MOJOSHADER_samplerStateRegister,
}

/// A refused effect has one error and nothing else.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct MOJOSHADER_effect {
    pub error_count: i32,
    pub errors: *mut MOJOSHADER_error,
    pub param_count: i32,
    pub params: *mut MOJOSHADER_effectParam,
    pub technique_count: i32,
    pub techniques: *mut MOJOSHADER_effectTechnique,
    pub object_count: i32,
    pub objects: *mut MOJOSHADER_effectObject,
    pub current_technique: *const MOJOSHADER_effectTechnique,
}
