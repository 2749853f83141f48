//! The render and sampler states of `fx_2_0`, and the names of their values.

use crate::scanner::{boolean, integer, real};
use crate::types;

#[derive(Clone, Copy, PartialEq)]
pub enum Takes {
    Integer,
    Float,
    /// The first value, and the names from there on.
    Named(u32, &'static str),
    Object(u32),
}
use Takes::{Float, Integer, Named, Object};

const BLEND: Takes = Named(
    1,
    "Zero One SrcColor InvSrcColor SrcAlpha InvSrcAlpha DestAlpha InvDestAlpha DestColor InvDestColor SrcAlphaSat \
     BothSrcAlpha BothInvSrcAlpha BlendFactor InvBlendFactor",
);
const BLEND_OP: Takes = Named(1, "Add Subtract RevSubtract Min Max");
const COMPARE: Takes = Named(1, "Never Less Equal LessEqual Greater NotEqual GreaterEqual Always");
const STENCIL_OP: Takes = Named(1, "Keep Zero Replace IncrSat DecrSat Invert Incr Decr");
const ADDRESS: Takes = Named(1, "Wrap Mirror Clamp Border MirrorOnce");
const FILTER: Takes = Named(0, "None Point Linear Anisotropic");

/// The states that XNA has or that effects often set. The fixed-function ones are written by number.
#[rustfmt::skip]
const STATES: &[(u32, &str, Takes)] = &[
    (0, "ZEnable", Integer), (1, "FillMode", Named(1, "Point Wireframe Solid")), (3, "ZWriteEnable", Integer),
    (4, "AlphaTestEnable", Integer), (6, "SrcBlend", BLEND), (7, "DestBlend", BLEND),
    (8, "CullMode", Named(1, "None CW CCW")), (9, "ZFunc", COMPARE), (10, "AlphaRef", Integer),
    (11, "AlphaFunc", COMPARE), (13, "AlphaBlendEnable", Integer), (14, "FogEnable", Integer),
    (22, "StencilEnable", Integer), (23, "StencilFail", STENCIL_OP), (24, "StencilZFail", STENCIL_OP),
    (25, "StencilPass", STENCIL_OP), (26, "StencilFunc", COMPARE), (27, "StencilRef", Integer),
    (28, "StencilMask", Integer), (29, "StencilWriteMask", Integer), (48, "Lighting", Integer),
    (60, "PointSize", Float), (62, "PointSpriteEnable", Integer), (67, "MultiSampleAntialias", Integer),
    (68, "MultiSampleMask", Integer), (73, "ColorWriteEnable", Integer), (75, "BlendOp", BLEND_OP),
    (78, "ScissorTestEnable", Integer), (79, "SlopeScaleDepthBias", Float), (88, "TwoSidedStencilMode", Integer),
    (89, "CCW_StencilFail", STENCIL_OP), (90, "CCW_StencilZFail", STENCIL_OP), (91, "CCW_StencilPass", STENCIL_OP),
    (92, "CCW_StencilFunc", COMPARE), (93, "ColorWriteEnable1", Integer), (94, "ColorWriteEnable2", Integer),
    (95, "ColorWriteEnable3", Integer), (96, "BlendFactor", Integer), (97, "SRGBWriteEnable", Integer),
    (98, "DepthBias", Float), (99, "SeparateAlphaBlendEnable", Integer), (100, "SrcBlendAlpha", BLEND),
    (101, "DestBlendAlpha", BLEND), (102, "BlendOpAlpha", BLEND_OP),
    (112, "BumpEnvMat00", Float), (113, "BumpEnvMat01", Float), (114, "BumpEnvMat10", Float),
    (115, "BumpEnvMat11", Float), (117, "BumpEnvLScale", Float), (118, "BumpEnvLOffset", Float),
    (146, "VertexShader", Object(types::VERTEX_SHADER)), (147, "PixelShader", Object(types::PIXEL_SHADER)),
    (164, "Texture", Object(types::TEXTURE)), (165, "AddressU", ADDRESS), (166, "AddressV", ADDRESS),
    (167, "AddressW", ADDRESS), (168, "BorderColor", Integer), (169, "MagFilter", FILTER), (170, "MinFilter", FILTER),
    (171, "MipFilter", FILTER), (172, "MipMapLodBias", Float), (173, "MaxMipLevel", Integer),
    (174, "MaxAnisotropy", Integer), (175, "SRGBTexture", Integer), (178, "Sampler", Object(types::SAMPLER)),
];

/// The name of the state that has this number in a compiled effect.
pub fn state_name(number: u32) -> Option<&'static str> {
    STATES.iter().find(|state| state.0 == number).map(|state| state.1)
}

/// The name of a state's value, such as `InvSrcAlpha`, if the state has named values.
pub fn state_value_name(number: u32, value: u32) -> Option<&'static str> {
    let &(_, _, Named(first, names)) = STATES.iter().find(|state| state.0 == number)? else { return None };
    names.split(' ').nth(value.checked_sub(first)? as usize)
}

/// A state's number and what it takes, from its name or number.
pub fn find(name: &str) -> Result<(u32, Takes), String> {
    let named = STATES.iter().find(|state| state.1.eq_ignore_ascii_case(name)).map(|state| (state.0, state.2));
    named.or(integer(name).ok().map(|number| (number, Integer))).ok_or_else(|| format!("`{name}` is not a state"))
}

impl Takes {
    pub fn constant(self, text: &str) -> Result<u32, String> {
        match self {
            Float => real(text).map(f32::to_bits),
            Named(first, names) => {
                let named = names.split(' ').position(|name| name.eq_ignore_ascii_case(text));
                (named.map(|index| first + index as u32).or(integer(text).ok()))
                    .ok_or_else(|| format!("`{text}` is not one of {}", names.replace(' ', ", ")))
            }
            Integer | Object(_) => boolean(text).or_else(|_| integer(text)),
        }
    }
}
