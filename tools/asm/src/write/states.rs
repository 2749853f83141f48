//! The render and sampler states of `fx_2_0`, and the names of their values.

use std::ops::RangeInclusive;

use super::types;
use crate::scanner::{integer, real};

pub const TEXTURE_STATE: u32 = 164;
pub const SAMPLER_STATES: RangeInclusive<u32> = TEXTURE_STATE..=177;

#[derive(Clone, Copy, PartialEq)]
pub enum Takes {
    Integer,
    Float,
    /// The first value, and the names from there on.
    Named(u32, &'static str),
    /// Bits, which `|` joins.
    Flags(&'static [(&'static str, u32)]),
    Object(u32),
}
use Takes::{Flags, Float, Integer, Named, Object};

/// In a list of names, a value that has none.
const UNNAMED: &str = "-";

const BLEND: Takes = Named(
    1,
    "Zero One SrcColor InvSrcColor SrcAlpha InvSrcAlpha DestAlpha InvDestAlpha DestColor InvDestColor SrcAlphaSat \
     BothSrcAlpha BothInvSrcAlpha BlendFactor InvBlendFactor",
);
const BLEND_OP: Takes = Named(1, "Add Subtract RevSubtract Min Max");
const COMPARE: Takes = Named(1, "Never Less Equal LessEqual Greater NotEqual GreaterEqual Always");
const STENCIL_OP: Takes = Named(1, "Keep Zero Replace IncrSat DecrSat Invert Incr Decr");
const ADDRESS: Takes = Named(1, "Wrap Mirror Clamp Border MirrorOnce");
const FILTER: Takes = Named(0, "None Point Linear Anisotropic - - PyramidalQuad GaussianQuad");
const FOG: Takes = Named(0, "None Exp Exp2 Linear");
const MATERIAL: Takes = Named(0, "Material Color1 Color2");
const DEGREE: Takes = Named(1, "Linear Quadratic Cubic - Quintic");
const TEXTURE_OP: Takes = Named(
    1,
    "Disable SelectArg1 SelectArg2 Modulate Modulate2X Modulate4X Add AddSigned AddSigned2X Subtract AddSmooth \
     BlendDiffuseAlpha BlendTextureAlpha BlendFactorAlpha BlendTextureAlphaPM BlendCurrentAlpha PreModulate \
     ModulateAlpha_AddColor ModulateColor_AddAlpha ModulateInvAlpha_AddColor ModulateInvColor_AddAlpha BumpEnvMap \
     BumpEnvMapLuminance DotProduct3 MultiplyAdd Lerp",
);
const CHANNELS: Takes = Flags(&[("Red", 1), ("Green", 2), ("Blue", 4), ("Alpha", 8), ("None", 0), ("All", 15)]);
const WRAP: Takes = Flags(&[("U", 1), ("V", 2), ("W", 4), ("Coord0", 1), ("Coord1", 2), ("Coord2", 4), ("Coord3", 8)]);
#[rustfmt::skip]
const ARGUMENT: Takes = Flags(&[
    ("Diffuse", 0), ("Current", 1), ("Texture", 2), ("TFactor", 3), ("Specular", 4), ("Temp", 5), ("Constant", 6),
    ("Complement", 0x10), ("AlphaReplicate", 0x20),
]);
#[rustfmt::skip]
const GENERATION: Takes = Flags(&[
    ("PassThru", 0), ("CameraSpaceNormal", 1 << 16), ("CameraSpacePosition", 2 << 16),
    ("CameraSpaceReflectionVector", 3 << 16), ("SphereMap", 4 << 16),
]);
const TRANSFORM: Takes =
    Flags(&[("Disable", 0), ("Count1", 1), ("Count2", 2), ("Count3", 3), ("Count4", 4), ("Projected", 256)]);

/// Every state, in the order of their numbers. Neighbours that take the same share an entry.
#[rustfmt::skip]
const STATES: &[(&str, Takes)] = &[
    ("ZEnable", Flags(&[("UseW", 2)])), ("FillMode", Named(1, "Point Wireframe Solid")),
    ("ShadeMode", Named(1, "Flat Gouraud Phong")), ("ZWriteEnable AlphaTestEnable LastPixel", Integer),
    ("SrcBlend DestBlend", BLEND), ("CullMode", Named(1, "None CW CCW")), ("ZFunc", COMPARE), ("AlphaRef", Integer),
    ("AlphaFunc", COMPARE), ("DitherEnable AlphaBlendEnable FogEnable SpecularEnable FogColor", Integer),
    ("FogTableMode", FOG), ("FogStart FogEnd FogDensity", Float), ("RangeFogEnable StencilEnable", Integer),
    ("StencilFail StencilZFail StencilPass", STENCIL_OP), ("StencilFunc", COMPARE),
    ("StencilRef StencilMask StencilWriteMask TextureFactor", Integer),
    ("Wrap0 Wrap1 Wrap2 Wrap3 Wrap4 Wrap5 Wrap6 Wrap7 Wrap8 Wrap9 Wrap10 Wrap11 Wrap12 Wrap13 Wrap14 Wrap15", WRAP),
    ("Clipping Lighting Ambient", Integer), ("FogVertexMode", FOG), ("ColorVertex LocalViewer NormalizeNormals", Integer),
    ("DiffuseMaterialSource SpecularMaterialSource AmbientMaterialSource EmissiveMaterialSource", MATERIAL),
    ("VertexBlend", Flags(&[("Disable", 0), ("Tweening", 255)])), ("ClipPlaneEnable", Integer),
    ("PointSize PointSize_Min", Float), ("PointSpriteEnable PointScaleEnable", Integer),
    ("PointScale_A PointScale_B PointScale_C", Float), ("MultiSampleAntialias MultiSampleMask", Integer),
    ("PatchEdgeStyle", Named(0, "Discrete Continuous")), ("DebugMonitorToken", Integer), ("PointSize_Max", Float),
    ("IndexedVertexBlendEnable", Integer), ("ColorWriteEnable", CHANNELS), ("TweenFactor", Float),
    ("BlendOp", BLEND_OP), ("PositionDegree NormalDegree", DEGREE), ("ScissorTestEnable", Integer),
    ("SlopeScaleDepthBias", Float), ("AntialiasedLineEnable", Integer),
    ("MinTessellationLevel MaxTessellationLevel AdaptiveTess_X AdaptiveTess_Y AdaptiveTess_Z AdaptiveTess_W", Float),
    ("EnableAdaptiveTessellation TwoSidedStencilMode", Integer),
    ("CCW_StencilFail CCW_StencilZFail CCW_StencilPass", STENCIL_OP), ("CCW_StencilFunc", COMPARE),
    ("ColorWriteEnable1 ColorWriteEnable2 ColorWriteEnable3", CHANNELS), ("BlendFactor SRGBWriteEnable", Integer),
    ("DepthBias", Float), ("SeparateAlphaBlendEnable", Integer), ("SrcBlendAlpha DestBlendAlpha", BLEND),
    ("BlendOpAlpha", BLEND_OP),
    // The fixed-function pipeline's, from 103.
    ("ColorOp", TEXTURE_OP), ("ColorArg0 ColorArg1 ColorArg2", ARGUMENT), ("AlphaOp", TEXTURE_OP),
    ("AlphaArg0 AlphaArg1 AlphaArg2 ResultArg", ARGUMENT), ("BumpEnvMat00 BumpEnvMat01 BumpEnvMat10 BumpEnvMat11", Float),
    ("TexCoordIndex", GENERATION), ("BumpEnvLScale BumpEnvLOffset", Float), ("TextureTransformFlags", TRANSFORM),
    ("Constant", Integer), ("PatchSegments", Float), ("FVF", Integer),
    ("ProjectionTransform ViewTransform WorldTransform TextureTransform", Float),
    ("MaterialDiffuse MaterialAmbient MaterialSpecular MaterialEmissive MaterialPower", Float),
    ("LightType", Named(1, "Point Spot Directional")),
    ("LightDiffuse LightSpecular LightAmbient LightPosition LightDirection LightRange LightFalloff", Float),
    ("LightAttenuation0 LightAttenuation1 LightAttenuation2 LightTheta LightPhi", Float), ("LightEnable", Integer),
    // Shaders and their constants, from 146.
    ("VertexShader", Object(types::VERTEX_SHADER)), ("PixelShader", Object(types::PIXEL_SHADER)),
    ("VertexShaderConstantF", Float), ("VertexShaderConstantB VertexShaderConstantI", Integer),
    ("VertexShaderConstant VertexShaderConstant1 VertexShaderConstant2 VertexShaderConstant3 VertexShaderConstant4", Float),
    ("PixelShaderConstantF", Float), ("PixelShaderConstantB PixelShaderConstantI", Integer),
    ("PixelShaderConstant PixelShaderConstant1 PixelShaderConstant2 PixelShaderConstant3 PixelShaderConstant4", Float),
    // A sampler's, from 164.
    ("Texture", Object(types::TEXTURE)), ("AddressU AddressV AddressW", ADDRESS), ("BorderColor", Integer),
    ("MagFilter MinFilter MipFilter", FILTER), ("MipMapLodBias", Float),
    ("MaxMipLevel MaxAnisotropy SRGBTexture ElementIndex DMapOffset", Integer), ("Sampler", Object(types::SAMPLER)),
];

fn states() -> impl Iterator<Item = (&'static str, Takes)> {
    STATES.iter().flat_map(|&(names, takes)| names.split(' ').map(move |name| (name, takes)))
}

/// The name of the state that has this number in a compiled effect.
pub fn state_name(number: u32) -> Option<&'static str> {
    states().nth(number as usize).map(|state| state.0)
}

/// The name of a state's value, such as `InvSrcAlpha`, if the state has named values.
pub fn state_value_name(number: u32, value: u32) -> Option<&'static str> {
    let (_, Named(first, names)) = states().nth(number as usize)? else { return None };
    names.split(' ').nth(value.checked_sub(first)? as usize).filter(|name| *name != UNNAMED)
}

/// A state's number and what it takes, from its name or number.
pub fn find(name: &str) -> Result<(u32, Takes), String> {
    let named = (0..)
        .zip(states())
        .find(|(_, state)| state.0.eq_ignore_ascii_case(name))
        .map(|(number, state)| (number, state.1));
    named.or(integer(name).ok().map(|number| (number, Integer))).ok_or_else(|| format!("`{name}` is not a state"))
}

impl Takes {
    fn values(self) -> Vec<(&'static str, u32)> {
        match self {
            Named(first, names) => names.split(' ').zip(first..).filter(|(name, _)| *name != UNNAMED).collect(),
            Flags(flags) => flags.to_vec(),
            Integer | Float | Object(_) => Vec::new(),
        }
    }

    /// The value that has this name, in any case.
    pub fn named(self, name: &str) -> Option<u32> {
        let mut values = self.values().into_iter().chain([("False", 0), ("True", 1)]);
        values.find(|value| value.0.eq_ignore_ascii_case(name)).map(|value| value.1)
    }

    /// The names of the values, for a message.
    pub fn names(self) -> Option<String> {
        let names: Vec<_> = self.values().into_iter().map(|value| value.0).collect();
        (!names.is_empty()).then(|| names.join(", "))
    }

    pub(crate) fn constant(self, text: &str) -> Result<u32, String> {
        match self {
            Float => real(text).map(f32::to_bits),
            Named(..) => (self.named(text).or(integer(text).ok()))
                .ok_or_else(|| format!("`{text}` is not one of {}", self.names().unwrap_or_default())),
            Integer | Flags(_) | Object(_) => self.named(text).map_or_else(|| integer(text), Ok),
        }
    }
}
