//! Images with their memory and views.

use std::sync::Arc;

use ash::vk::{self, Handle, ImageUsageFlags as Usage};
use gpu_allocator::vulkan::AllocationScheme;

use super::hazards::{Access, ImageHazards};
use super::memory::BoundMemory;
use crate::vulkan::core::{Context, Features, MemoryUsage, Owned, Result, attempt, conv};
use crate::xna::{DepthFormat, SurfaceFormat, TextureKind, TextureShape};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    Texture(SurfaceFormat),
    /// A texture that is drawn to as well.
    Target(SurfaceFormat),
    /// Drawn to and copied from, with this many samples.
    Color(SurfaceFormat, u32),
    Depth(DepthFormat, u32),
    /// Only copied to and from: the backbuffer is scaled into it on its way to a swapchain.
    Intermediate(vk::Format),
}

impl Role {
    pub fn is_drawn_to(self) -> bool {
        !matches!(self, Self::Texture(_) | Self::Intermediate(_))
    }

    /// The size of the first level, at the least.
    pub fn bytes_for(self, shape: &TextureShape) -> u64 {
        let (format, samples) = match self {
            Self::Texture(format) | Self::Target(format) => (format, 1),
            Self::Color(format, samples) => (format, samples),
            Self::Depth(_, samples) => (SurfaceFormat::UShort, samples),
            Self::Intermediate(_) => (SurfaceFormat::Byte, 1),
        };
        shape.first_level_bytes(format, samples)
    }
}

pub struct Image {
    pub handle: vk::Image,
    /// Null unless shaders can sample it.
    pub sampled_view: vk::ImageView,
    /// One for each layer, if it is drawn to.
    pub target_views: Vec<vk::ImageView>,
    pub format: vk::Format,
    /// `Color` where its role names none.
    pub surface_format: SurfaceFormat,
    pub shape: TextureShape,
    pub samples: u32,
    pub can_filter: bool,
    pub hazards: ImageHazards,
    /// These two have only what is ours to destroy.
    views: Vec<Owned<vk::ImageView>>,
    _storage: Option<(Owned<vk::Image>, BoundMemory)>,
}

fn create_info(context: &Context, shape: &TextureShape, role: Role) -> vk::ImageCreateInfo<'static> {
    let color = |format| context.formats.color(format).format;
    let copied = Usage::TRANSFER_SRC | Usage::TRANSFER_DST;
    let (format, samples, usage) = match role {
        Role::Texture(format) => (color(format), 1, copied | Usage::SAMPLED),
        Role::Target(format) => (color(format), 1, copied | Usage::SAMPLED | Usage::COLOR_ATTACHMENT),
        Role::Color(format, samples) => (color(format), samples, copied | Usage::COLOR_ATTACHMENT),
        Role::Depth(format, samples) => {
            (context.formats.depth(format).format, samples, Usage::DEPTH_STENCIL_ATTACHMENT)
        }
        Role::Intermediate(format) => (format, 1, copied),
    };
    let flags = match role {
        Role::Depth(_, 2..) if context.has(Features::SAMPLE_LOCATIONS) => {
            vk::ImageCreateFlags::SAMPLE_LOCATIONS_COMPATIBLE_DEPTH_EXT
        }
        Role::Texture(_) | Role::Target(_) if shape.kind == TextureKind::Cube => vk::ImageCreateFlags::CUBE_COMPATIBLE,
        Role::Texture(_) | Role::Target(_) | Role::Color(..) | Role::Depth(..) | Role::Intermediate(_) => {
            vk::ImageCreateFlags::empty()
        }
    };
    vk::ImageCreateInfo::default()
        .flags(flags)
        .image_type(if shape.kind == TextureKind::Volume { vk::ImageType::TYPE_3D } else { vk::ImageType::TYPE_2D })
        .format(format)
        .extent(conv::extent(shape.size))
        .mip_levels(shape.levels)
        .array_layers(shape.kind.layers())
        .samples(vk::SampleCountFlags::from_raw(samples))
        .usage(usage)
}

impl Image {
    /// Says why the device can have no image of this format, shape and size, or gives `None` if it can.
    pub fn why_unsupported(context: &Context, shape: &TextureShape, role: Role) -> Result<Option<String>> {
        let info = create_info(context, shape, role);
        let limits = context.adapter.image_limits(&context.instance.raw, &info)?;
        let vk::Extent3D { mut width, mut height, depth } = limits.max_extent;
        if role.is_drawn_to() {
            width = width.min(context.limits().max_framebuffer_width);
            height = height.min(context.limits().max_framebuffer_height);
        }
        let mut sides = ["width", "height", "depth"].into_iter().zip(shape.size).zip([width, height, depth]);
        if let Some(((name, side), longest)) = sides.find(|&((_, side), longest)| (1..side).contains(&longest)) {
            return Ok(Some(format!("{name} is {side}, not 1 to {longest}")));
        }
        let is_possible = shape.levels <= limits.max_mip_levels
            && info.array_layers <= limits.max_array_layers
            && role.bytes_for(shape) <= limits.max_resource_size
            && limits.sample_counts.contains(info.samples);
        let [width, height, depth] = shape.size;
        let none =
            || format!("this device has no image of this kind and format that is {width} by {height} by {depth}");
        Ok((!is_possible).then(none))
    }

    pub fn new(context: &Arc<Context>, shape: TextureShape, role: Role) -> Result<Self> {
        let info = create_info(context, &shape, role);
        // SAFETY: callers have checked the shape and role with `why_unsupported`, and the memory is made for the new image's requirements.
        let (handle, memory) = unsafe {
            let handle = context.own(|device| device.create_image(&info, None))?;
            let needs = context.device.get_image_memory_requirements(*handle);
            let memory =
                BoundMemory::new(context, MemoryUsage::Device, needs, AllocationScheme::DedicatedImage(*handle))?;
            let (raw, offset) = memory.memory_and_offset();
            attempt("vkBindImageMemory", || context.device.bind_image_memory(*handle, raw, offset))?;
            (handle, memory)
        };
        let surface_format = match role {
            Role::Texture(format) | Role::Target(format) | Role::Color(format, _) => format,
            Role::Depth(..) | Role::Intermediate(_) => SurfaceFormat::Color,
        };
        let support = context.formats.color(surface_format);
        let mut image = Self {
            handle: *handle,
            sampled_view: vk::ImageView::null(),
            target_views: Vec::new(),
            format: info.format,
            surface_format,
            shape,
            samples: info.samples.as_raw(),
            can_filter: support.can_filter,
            hazards: ImageHazards::new(Access::Nothing),
            views: Vec::new(),
            _storage: Some((handle, memory)),
        };

        let whole = conv::whole_image(conv::aspects(info.format));
        let view = vk::ImageViewCreateInfo::default().image(image.handle).format(info.format);
        if info.usage.contains(Usage::SAMPLED) {
            let kind = match shape.kind {
                TextureKind::Flat => vk::ImageViewType::TYPE_2D,
                TextureKind::Cube => vk::ImageViewType::CUBE,
                TextureKind::Volume => vk::ImageViewType::TYPE_3D,
            };
            let view = view.view_type(kind).components(support.swizzle).subresource_range(whole);
            image.sampled_view = image.add_view(context, &view)?;
        }
        if role.is_drawn_to() {
            for layer in 0..shape.kind.layers() {
                let range = whole.level_count(1).base_array_layer(layer).layer_count(1);
                let view =
                    image.add_view(context, &view.view_type(vk::ImageViewType::TYPE_2D).subresource_range(range))?;
                image.target_views.push(view);
            }
        }
        Ok(image)
    }

    /// An image of a swapchain, whose format is that of `surface_format`.
    pub fn of_swapchain(
        context: &Arc<Context>,
        handle: vk::Image,
        surface_format: SurfaceFormat,
        [width, height]: [u32; 2],
    ) -> Result<Self> {
        let (format, shape) = (context.formats.color(surface_format).format, TextureShape::flat(width, height));
        let mut image = Self { format, surface_format, shape, ..Self::wrap(handle.as_raw(), 0) };
        let info = vk::ImageViewCreateInfo::default()
            .image(handle)
            .format(format)
            .view_type(vk::ImageViewType::TYPE_2D)
            .subresource_range(conv::whole_image(vk::ImageAspectFlags::COLOR));
        image.target_views = vec![image.add_view(context, &info)?];
        Ok(image)
    }

    /// A 2D image that the host owns, and keeps ready for sampling.
    pub fn wrap(image: u64, view: u64) -> Self {
        Self {
            handle: vk::Image::from_raw(image),
            sampled_view: vk::ImageView::from_raw(view),
            target_views: Vec::new(),
            format: vk::Format::UNDEFINED,
            surface_format: SurfaceFormat::Color,
            shape: TextureShape::flat(1, 1),
            samples: 1,
            can_filter: true,
            hazards: ImageHazards::new(Access::Sampled),
            views: Vec::new(),
            _storage: None,
        }
    }

    pub fn is_wrapped(&self) -> bool {
        self.format == vk::Format::UNDEFINED
    }

    fn add_view(&mut self, context: &Arc<Context>, info: &vk::ImageViewCreateInfo<'_>) -> Result<vk::ImageView> {
        // SAFETY: the view is of this image, in its own format.
        let view = context.own(|device| unsafe { device.create_image_view(info, None) })?;
        let handle = *view;
        self.views.push(view);
        Ok(handle)
    }
}
