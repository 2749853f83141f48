//! Every mapping from XNA's values to Vulkan's.

use ash::vk;

use crate::shader::InputKind;
use crate::xna::*;

pub fn surface_format(format: SurfaceFormat, has_argb4444: bool) -> (vk::Format, vk::ComponentMapping) {
    use SurfaceFormat::*;
    use vk::{ComponentSwizzle as From, Format};
    let swizzled = |format, [r, g, b, a]: [From; 4]| (format, vk::ComponentMapping { r, g, b, a });
    let format = match format {
        Alpha8 => return swizzled(Format::R8_UNORM, [From::ZERO, From::ZERO, From::ZERO, From::R]),
        Bgra4444 if has_argb4444 => Format::A4R4G4B4_UNORM_PACK16,
        Bgra4444 => return swizzled(Format::B4G4R4A4_UNORM_PACK16, [From::G, From::R, From::A, From::B]),
        Color => Format::R8G8B8A8_UNORM,
        Bgr565 => Format::R5G6B5_UNORM_PACK16,
        Bgra5551 => Format::A1R5G5B5_UNORM_PACK16,
        Dxt1 => Format::BC1_RGBA_UNORM_BLOCK,
        Dxt3 => Format::BC2_UNORM_BLOCK,
        Dxt5 => Format::BC3_UNORM_BLOCK,
        NormalizedByte2 => Format::R8G8_SNORM,
        NormalizedByte4 => Format::R8G8B8A8_SNORM,
        Rgba1010102 => Format::A2B10G10R10_UNORM_PACK32,
        Rg32 => Format::R16G16_UNORM,
        Rgba64 => Format::R16G16B16A16_UNORM,
        Single => Format::R32_SFLOAT,
        Vector2 => Format::R32G32_SFLOAT,
        Vector4 => Format::R32G32B32A32_SFLOAT,
        HalfSingle => Format::R16_SFLOAT,
        HalfVector2 => Format::R16G16_SFLOAT,
        HalfVector4 | HdrBlendable => Format::R16G16B16A16_SFLOAT,
        ColorBgra => Format::B8G8R8A8_UNORM,
        ColorSrgb => Format::R8G8B8A8_SRGB,
        Dxt5Srgb => Format::BC3_SRGB_BLOCK,
        Bc7 => Format::BC7_UNORM_BLOCK,
        Bc7Srgb => Format::BC7_SRGB_BLOCK,
        Byte => Format::R8_UNORM,
        UShort => Format::R16_UNORM,
    };
    (format, vk::ComponentMapping::default())
}

/// From best to worst.
pub fn depth_candidates(format: DepthFormat) -> &'static [vk::Format] {
    use vk::Format as F;
    match format {
        DepthFormat::None => &[],
        DepthFormat::D16 => &[F::D16_UNORM],
        DepthFormat::D24 => &[F::X8_D24_UNORM_PACK32, F::D32_SFLOAT, F::D16_UNORM],
        DepthFormat::D24S8 => &[F::D24_UNORM_S8_UINT, F::D32_SFLOAT_S8_UINT, F::X8_D24_UNORM_PACK32, F::D32_SFLOAT],
    }
}

/// What a game should be told that it got.
pub fn applied_depth(format: vk::Format) -> DepthFormat {
    match format {
        vk::Format::D16_UNORM => DepthFormat::D16,
        vk::Format::X8_D24_UNORM_PACK32 | vk::Format::D32_SFLOAT => DepthFormat::D24,
        vk::Format::D24_UNORM_S8_UINT | vk::Format::D32_SFLOAT_S8_UINT => DepthFormat::D24S8,
        _ => DepthFormat::None,
    }
}

pub fn aspects(format: vk::Format) -> vk::ImageAspectFlags {
    match applied_depth(format) {
        DepthFormat::None => vk::ImageAspectFlags::COLOR,
        DepthFormat::D16 | DepthFormat::D24 => vk::ImageAspectFlags::DEPTH,
        DepthFormat::D24S8 => vk::ImageAspectFlags::DEPTH | vk::ImageAspectFlags::STENCIL,
    }
}

/// XNA's bias is a fraction of the depth range, and Vulkan's counts the format's smallest steps. A float has the steps
/// of 24-bit depth from 0.5 to 1, and everywhere with `depth-bias-control`.
pub fn depth_bias_scale(format: vk::Format) -> f32 {
    match applied_depth(format) {
        DepthFormat::None => 0.0,
        DepthFormat::D16 => 65_536.0,
        DepthFormat::D24 | DepthFormat::D24S8 => 16_777_216.0,
    }
}

/// Scaled formats are optional. Without them integers arrive as such, and the shader converts them.
pub fn vertex_format(format: VertexFormat, has_scaled: bool) -> (vk::Format, InputKind) {
    use vk::Format as F;
    match format {
        VertexFormat::Single => (F::R32_SFLOAT, InputKind::Float),
        VertexFormat::Vector2 => (F::R32G32_SFLOAT, InputKind::Float),
        VertexFormat::Vector3 => (F::R32G32B32_SFLOAT, InputKind::Float),
        VertexFormat::Vector4 => (F::R32G32B32A32_SFLOAT, InputKind::Float),
        VertexFormat::Color => (F::R8G8B8A8_UNORM, InputKind::Float),
        VertexFormat::Byte4 if has_scaled => (F::R8G8B8A8_USCALED, InputKind::Float),
        VertexFormat::Short2 if has_scaled => (F::R16G16_SSCALED, InputKind::Float),
        VertexFormat::Short4 if has_scaled => (F::R16G16B16A16_SSCALED, InputKind::Float),
        VertexFormat::Byte4 => (F::R8G8B8A8_UINT, InputKind::Unsigned),
        VertexFormat::Short2 => (F::R16G16_SINT, InputKind::Signed),
        VertexFormat::Short4 => (F::R16G16B16A16_SINT, InputKind::Signed),
        VertexFormat::NormalizedShort2 => (F::R16G16_SNORM, InputKind::Float),
        VertexFormat::NormalizedShort4 => (F::R16G16B16A16_SNORM, InputKind::Float),
        VertexFormat::HalfVector2 => (F::R16G16_SFLOAT, InputKind::Float),
        VertexFormat::HalfVector4 => (F::R16G16B16A16_SFLOAT, InputKind::Float),
    }
}

pub fn topology(primitive: PrimitiveType) -> vk::PrimitiveTopology {
    match primitive {
        PrimitiveType::TriangleList => vk::PrimitiveTopology::TRIANGLE_LIST,
        PrimitiveType::TriangleStrip => vk::PrimitiveTopology::TRIANGLE_STRIP,
        PrimitiveType::LineList => vk::PrimitiveTopology::LINE_LIST,
        PrimitiveType::LineStrip => vk::PrimitiveTopology::LINE_STRIP,
        PrimitiveType::PointList => vk::PrimitiveTopology::POINT_LIST,
    }
}

pub fn index_type(size: IndexSize) -> vk::IndexType {
    match size {
        IndexSize::Sixteen => vk::IndexType::UINT16,
        IndexSize::ThirtyTwo => vk::IndexType::UINT32,
    }
}

#[inline]
pub fn blend_factor(blend: Blend) -> vk::BlendFactor {
    use vk::BlendFactor as F;
    match blend {
        Blend::One => F::ONE,
        Blend::Zero => F::ZERO,
        Blend::SourceColor => F::SRC_COLOR,
        Blend::InverseSourceColor => F::ONE_MINUS_SRC_COLOR,
        Blend::SourceAlpha => F::SRC_ALPHA,
        Blend::InverseSourceAlpha => F::ONE_MINUS_SRC_ALPHA,
        Blend::DestinationColor => F::DST_COLOR,
        Blend::InverseDestinationColor => F::ONE_MINUS_DST_COLOR,
        Blend::DestinationAlpha => F::DST_ALPHA,
        Blend::InverseDestinationAlpha => F::ONE_MINUS_DST_ALPHA,
        Blend::BlendFactor => F::CONSTANT_COLOR,
        Blend::InverseBlendFactor => F::ONE_MINUS_CONSTANT_COLOR,
        Blend::SourceAlphaSaturation => F::SRC_ALPHA_SATURATE,
    }
}

/// An alpha factor, for a target that keeps its alpha in the red channel.
pub fn blend_factor_for_red(blend: Blend) -> vk::BlendFactor {
    match blend {
        Blend::DestinationAlpha => vk::BlendFactor::DST_COLOR,
        Blend::InverseDestinationAlpha => vk::BlendFactor::ONE_MINUS_DST_COLOR,
        Blend::BlendFactor => vk::BlendFactor::CONSTANT_ALPHA,
        Blend::InverseBlendFactor => vk::BlendFactor::ONE_MINUS_CONSTANT_ALPHA,
        Blend::SourceAlphaSaturation => vk::BlendFactor::ONE,
        Blend::One
        | Blend::Zero
        | Blend::SourceColor
        | Blend::InverseSourceColor
        | Blend::SourceAlpha
        | Blend::InverseSourceAlpha
        | Blend::DestinationColor
        | Blend::InverseDestinationColor => blend_factor(blend),
    }
}

/// XNA's channels have Vulkan's bits.
pub fn write_mask(channels: ColorWriteChannels) -> vk::ColorComponentFlags {
    vk::ColorComponentFlags::from_raw(channels.bits().into())
}

#[inline]
pub fn blend_operation(function: BlendFunction) -> vk::BlendOp {
    match function {
        BlendFunction::Add => vk::BlendOp::ADD,
        BlendFunction::Subtract => vk::BlendOp::SUBTRACT,
        BlendFunction::ReverseSubtract => vk::BlendOp::REVERSE_SUBTRACT,
        BlendFunction::Max => vk::BlendOp::MAX,
        BlendFunction::Min => vk::BlendOp::MIN,
    }
}

pub fn comparison(function: CompareFunction) -> vk::CompareOp {
    match function {
        CompareFunction::Always => vk::CompareOp::ALWAYS,
        CompareFunction::Never => vk::CompareOp::NEVER,
        CompareFunction::Less => vk::CompareOp::LESS,
        CompareFunction::LessEqual => vk::CompareOp::LESS_OR_EQUAL,
        CompareFunction::Equal => vk::CompareOp::EQUAL,
        CompareFunction::GreaterEqual => vk::CompareOp::GREATER_OR_EQUAL,
        CompareFunction::Greater => vk::CompareOp::GREATER,
        CompareFunction::NotEqual => vk::CompareOp::NOT_EQUAL,
    }
}

/// Without the masks and the reference, which are always dynamic.
pub fn stencil_face(face: StencilFace) -> vk::StencilOpState {
    let operation = |operation| match operation {
        StencilOperation::Keep => vk::StencilOp::KEEP,
        StencilOperation::Zero => vk::StencilOp::ZERO,
        StencilOperation::Replace => vk::StencilOp::REPLACE,
        StencilOperation::Increment => vk::StencilOp::INCREMENT_AND_WRAP,
        StencilOperation::Decrement => vk::StencilOp::DECREMENT_AND_WRAP,
        StencilOperation::IncrementSaturation => vk::StencilOp::INCREMENT_AND_CLAMP,
        StencilOperation::DecrementSaturation => vk::StencilOp::DECREMENT_AND_CLAMP,
        StencilOperation::Invert => vk::StencilOp::INVERT,
    };
    vk::StencilOpState::default()
        .fail_op(operation(face.fail))
        .pass_op(operation(face.pass))
        .depth_fail_op(operation(face.depth_fail))
        .compare_op(comparison(face.function))
}

/// Clockwise is the front.
pub fn cull_mode(mode: CullMode) -> vk::CullModeFlags {
    match mode {
        CullMode::None => vk::CullModeFlags::NONE,
        CullMode::Clockwise => vk::CullModeFlags::FRONT,
        CullMode::CounterClockwise => vk::CullModeFlags::BACK,
    }
}

pub fn polygon_mode(mode: FillMode) -> vk::PolygonMode {
    match mode {
        FillMode::Solid => vk::PolygonMode::FILL,
        FillMode::Wireframe => vk::PolygonMode::LINE,
    }
}

pub fn address_mode(mode: AddressMode) -> vk::SamplerAddressMode {
    match mode {
        AddressMode::Wrap => vk::SamplerAddressMode::REPEAT,
        AddressMode::Clamp => vk::SamplerAddressMode::CLAMP_TO_EDGE,
        AddressMode::Mirror => vk::SamplerAddressMode::MIRRORED_REPEAT,
    }
}

pub fn filter(linear: bool) -> vk::Filter {
    if linear { vk::Filter::LINEAR } else { vk::Filter::NEAREST }
}

/// For minifying, for magnifying and between levels.
pub fn filters(texture_filter: TextureFilter) -> (vk::Filter, vk::Filter, vk::SamplerMipmapMode) {
    let [min, mag, mip] = match texture_filter {
        TextureFilter::Linear | TextureFilter::Anisotropic => [true, true, true],
        TextureFilter::Point => [false, false, false],
        TextureFilter::LinearMipPoint => [true, true, false],
        TextureFilter::PointMipLinear => [false, false, true],
        TextureFilter::MinLinearMagPointMipLinear => [true, false, true],
        TextureFilter::MinLinearMagPointMipPoint => [true, false, false],
        TextureFilter::MinPointMagLinearMipLinear => [false, true, true],
        TextureFilter::MinPointMagLinearMipPoint => [false, true, false],
    };
    (filter(min), filter(mag), if mip { vk::SamplerMipmapMode::LINEAR } else { vk::SamplerMipmapMode::NEAREST })
}

/// Direct3D's y points up, so the height is negative.
pub fn viewport(Viewport { area, min_depth, max_depth }: Viewport) -> vk::Viewport {
    let [x, y, width, height] = [area.x, area.y, area.w, area.h].map(|value| value as f32);
    vk::Viewport { x, y: y + height, width, height: -height, min_depth, max_depth }
}

pub fn rect(Rect { x, y, w, h }: Rect) -> vk::Rect2D {
    vk::Rect2D { offset: vk::Offset2D { x, y }, extent: vk::Extent2D { width: w as u32, height: h as u32 } }
}

pub fn extent([width, height, depth]: [u32; 3]) -> vk::Extent3D {
    vk::Extent3D { width, height, depth }
}

pub fn offset(point: [u32; 3]) -> vk::Offset3D {
    let [x, y, z] = point.map(|value| value as i32);
    vk::Offset3D { x, y, z }
}

pub fn color_layer(layer: u32, level: u32) -> vk::ImageSubresourceLayers {
    let aspect_mask = vk::ImageAspectFlags::COLOR;
    vk::ImageSubresourceLayers { aspect_mask, mip_level: level, base_array_layer: layer, layer_count: 1 }
}

pub fn buffer_image_copy(offset_in_buffer: u32, region: Region) -> vk::BufferImageCopy {
    vk::BufferImageCopy::default()
        .buffer_offset(offset_in_buffer.into())
        .image_subresource(color_layer(region.layer, region.level))
        .image_offset(offset(region.origin))
        .image_extent(extent(region.size))
}

/// Every level of every layer.
pub fn whole_image(aspect_mask: vk::ImageAspectFlags) -> vk::ImageSubresourceRange {
    vk::ImageSubresourceRange::default()
        .aspect_mask(aspect_mask)
        .level_count(vk::REMAINING_MIP_LEVELS)
        .layer_count(vk::REMAINING_ARRAY_LAYERS)
}
