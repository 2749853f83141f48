//! One window's swapchain: its format, its mode and its images.

use std::sync::Arc;

use ash::vk::{self, ColorSpaceKHR as Space, Format, PresentModeKHR as Mode};

use crate::log::lock;
use crate::options::Options;
use crate::vulkan::batch::SwapchainDesc;
use crate::vulkan::core::{Context, Error, Owned, Result, Surface, SwapchainInfo, attempt};
use crate::vulkan::objects::{Image, Role};
use crate::window::FrameCallbacks;
use crate::xna::{Enumerated, PresentInterval, SurfaceFormat, TextureShape};

pub struct Swapchain {
    /// The images as targets, or none if no pass can draw to them. Their views must go before the swapchain.
    pub targets: Vec<Image>,
    pub handle: Owned<vk::SwapchainKHR>,
    /// Each has the semaphore that its present waits for, which is free again only when the image comes back.
    pub images: Vec<(vk::Image, Owned<vk::Semaphore>)>,
    /// Where the picture is scaled first, if a blit to the swapchain's format would change its encoding.
    pub intermediate: Option<Image>,
    pub info: SwapchainInfo,
    pub desc: SwapchainDesc,
    /// The image that has been acquired and not yet presented.
    pub acquired: Option<u32>,
    /// What the driver said of the last frame.
    pub is_suboptimal: bool,
    /// It replaced a suboptimal swapchain and has been suboptimal too, so making another would not help.
    pub stays_suboptimal: bool,
    pub frame_callbacks: Option<FrameCallbacks>,
    pub timed_out: bool,
    pub last_present_id: u64,
    pub surface: Arc<Surface>,
}

/// The eight-bit formats, by whether they are sRGB.
const BYTE_FORMATS: [[Format; 3]; 2] = [
    [Format::B8G8R8A8_UNORM, Format::R8G8B8A8_UNORM, Format::A8B8G8R8_UNORM_PACK32],
    [Format::B8G8R8A8_SRGB, Format::R8G8B8A8_SRGB, Format::A8B8G8R8_SRGB_PACK32],
];

/// The format, and that of the intermediate image if one is needed.
fn choose_format(
    offered: &[vk::SurfaceFormatKHR],
    backbuffer: SurfaceFormat,
    options: &Options,
) -> Option<(vk::SurfaceFormatKHR, Option<Format>)> {
    let offer =
        |format, color_space| Some(vk::SurfaceFormatKHR { format, color_space }).filter(|it| offered.contains(it));
    let hdr = match backbuffer {
        _ if !options.hdr => None,
        SurfaceFormat::Rgba1010102 => [Format::A2B10G10R10_UNORM_PACK32, Format::A2R10G10B10_UNORM_PACK32]
            .into_iter()
            .find_map(|format| offer(format, Space::HDR10_ST2084_EXT)),
        SurfaceFormat::HalfVector4 | SurfaceFormat::HdrBlendable => {
            offer(Format::R16G16B16A16_SFLOAT, Space::EXTENDED_SRGB_LINEAR_EXT)
        }
        _ => None,
    };
    let srgb = usize::from(backbuffer == SurfaceFormat::ColorSrgb);
    let (alike, unlike) = (BYTE_FORMATS[srgb], BYTE_FORMATS[1 - srgb]);
    let ordinary = |format| offer(format, Space::SRGB_NONLINEAR);
    let direct = hdr.or_else(|| alike.into_iter().find_map(ordinary)).map(|format| (format, None));
    direct
        .or_else(|| {
            unlike
                .into_iter()
                .zip(alike)
                .find_map(|(format, intermediate)| Some((ordinary(format)?, Some(intermediate))))
        })
        .or_else(|| {
            Some((*offered.iter().find(|it| it.color_space == Space::SRGB_NONLINEAR).or(offered.first())?, None))
        })
}

fn choose_mode(offered: &[Mode], interval: PresentInterval, options: &Options) -> Mode {
    let wanted = match interval {
        PresentInterval::Immediate => [Some(Mode::IMMEDIATE), Some(Mode::MAILBOX)],
        PresentInterval::Default | PresentInterval::One => {
            [options.late_swap_tear.then_some(Mode::FIFO_RELAXED), options.mailbox_vsync.then_some(Mode::MAILBOX)]
        }
        PresentInterval::Two => [None; 2],
    };
    wanted.into_iter().flatten().find(|mode| offered.contains(mode)).unwrap_or(Mode::FIFO)
}

fn choose_size(limits: &vk::SurfaceCapabilitiesKHR, desc: SwapchainDesc) -> [u32; 2] {
    let sides = |extent: vk::Extent2D| [extent.width, extent.height];
    let (least, most) = (sides(limits.min_image_extent), sides(limits.max_image_extent));
    match sides(limits.current_extent) {
        [u32::MAX, _] => [0, 1].map(|axis| desc.size[axis].max(least[axis]).min(most[axis])),
        current => current,
    }
}

pub fn waits_for_display(mode: Mode) -> bool {
    matches!(mode, Mode::FIFO | Mode::FIFO_RELAXED)
}

/// Fails if the device can make no swapchain for the surface, which on a machine with two GPUs it may still claim to suit.
pub fn try_swapchain(context: &Arc<Context>, surface: &Arc<Surface>, size: [u32; 2], options: &Options) -> Result {
    let desc = SwapchainDesc { size, interval: PresentInterval::Default, backbuffer: SurfaceFormat::Color };
    match Swapchain::new(context, surface, desc, None, options) {
        // These come from the window's state of the moment, and say nothing of the device.
        Err(Error {
            result:
                vk::Result::ERROR_OUT_OF_DATE_KHR
                | vk::Result::ERROR_SURFACE_LOST_KHR
                | vk::Result::ERROR_NATIVE_WINDOW_IN_USE_KHR,
            ..
        }) => Ok(()),
        outcome => outcome.map(drop),
    }
}

impl Swapchain {
    /// `None` while the window has no area. The surface has no other swapchain than `old`.
    pub fn new(
        context: &Arc<Context>,
        surface: &Arc<Surface>,
        desc: SwapchainDesc,
        old: Option<&Self>,
        options: &Options,
    ) -> Result<Option<Self>> {
        let (functions, physical, raw) = (&surface.functions, context.adapter.physical, surface.handle);
        let limits = surface.capabilities(physical)?;
        // SAFETY: plain queries of a live surface that suits the device.
        let (mut formats, modes) = unsafe {
            (
                attempt("vkGetPhysicalDeviceSurfaceFormatsKHR", || {
                    functions.get_physical_device_surface_formats(physical, raw)
                })?,
                attempt("vkGetPhysicalDeviceSurfacePresentModesKHR", || {
                    functions.get_physical_device_surface_present_modes(physical, raw)
                })?,
            )
        };
        // A surface promises only that its formats can be drawn to.
        let needed = vk::FormatFeatureFlags::BLIT_DST | vk::FormatFeatureFlags::TRANSFER_DST;
        formats.retain(|it| context.adapter.format_features(&context.instance.raw, it.format).contains(needed));
        let size = choose_size(&limits, desc);
        if size.contains(&0) {
            return Ok(None);
        }
        let unusable = Error { call: "vkCreateSwapchainKHR", result: vk::Result::ERROR_FORMAT_NOT_SUPPORTED };
        let can_copy = limits.supported_usage_flags.contains(vk::ImageUsageFlags::TRANSFER_DST);
        let (format, intermediate) =
            choose_format(&formats, desc.backbuffer, options).filter(|_| can_copy).ok_or(unusable)?;
        let mode = choose_mode(&modes, desc.interval, options);
        // Each image more is a frame more of lag behind the display.
        let wanted_images = if waits_for_display(mode) { options.frames_in_flight as u32 + 1 } else { 3 };
        let most_images = if limits.max_image_count == 0 { u32::MAX } else { limits.max_image_count };
        let upright = limits.supported_transforms.contains(vk::SurfaceTransformFlagsKHR::IDENTITY);
        // The lowest bit is opaque.
        let alpha = limits.supported_composite_alpha.as_raw();
        let mut create_info = vk::SwapchainCreateInfoKHR::default()
            .surface(raw)
            .min_image_count(wanted_images.max(limits.min_image_count).min(most_images))
            .image_format(format.format)
            .image_color_space(format.color_space)
            .image_extent(vk::Extent2D { width: size[0], height: size[1] })
            .image_array_layers(1)
            .image_usage(vk::ImageUsageFlags::TRANSFER_DST | vk::ImageUsageFlags::COLOR_ATTACHMENT)
            .pre_transform(if upright { vk::SurfaceTransformFlagsKHR::IDENTITY } else { limits.current_transform })
            .composite_alpha(vk::CompositeAlphaFlagsKHR::from_raw(alpha & alpha.wrapping_neg()))
            .present_mode(mode)
            .clipped(true);
        // A driver may otherwise make a borderless window exclusive, which breaks Alt+Tab and overlays.
        let mut not_exclusive = vk::SurfaceFullScreenExclusiveInfoEXT::default()
            .full_screen_exclusive(vk::FullScreenExclusiveEXT::DISALLOWED);
        if context.adapter.features.can_forbid_exclusive {
            create_info = create_info.push_next(&mut not_exclusive);
        }
        let stays_suboptimal = old.is_some_and(|old| old.is_suboptimal);
        // The old one is retired even by a try that fails.
        let mut old = old.map(|old| *old.handle);
        // SAFETY: every value is one that the surface has just offered.
        let (handle, images) = unsafe {
            let swapchains = &context.swapchains;
            let handle = context.own(|_| {
                swapchains.create_swapchain(&create_info.old_swapchain(old.take().unwrap_or_default()), None)
            })?;
            let images = attempt("vkGetSwapchainImagesKHR", || swapchains.get_swapchain_images(*handle))?;
            let with_semaphore =
                |image| Ok((image, context.own(|device| device.create_semaphore(&Default::default(), None))?));
            (handle, images.into_iter().map(with_semaphore).collect::<Result<Vec<_>>>()?)
        };
        let intermediate = intermediate
            .map(|format| Image::new(context, TextureShape::flat(size[0], size[1]), Role::Intermediate(format)));
        let mut drawable = SurfaceFormat::ALL.iter().copied().filter(|it| it.is_unorm8_with_alpha());
        let drawable = drawable.find(|&it| context.formats.color(it).format == format.format);
        let targets = match drawable.filter(|_| intermediate.is_none()) {
            Some(format) => images.iter().map(|it| Image::of_swapchain(context, it.0, format, size)).collect(),
            None => Ok(Vec::new()),
        }?;
        let info = SwapchainInfo {
            mode,
            format,
            size,
            image_count: images.len() as u32,
            has_unsynchronized_mode: modes.iter().any(|mode| matches!(*mode, Mode::IMMEDIATE | Mode::MAILBOX)),
        };
        // SAFETY: a window's swapchain is destroyed before the window.
        let listen = |wayland| unsafe { FrameCallbacks::new(wayland) };
        let frame_callbacks = surface.wayland.filter(|_| waits_for_display(mode)).and_then(listen);
        let (intermediate, surface) = (intermediate.transpose()?, surface.clone());
        Ok(Some(Self {
            targets,
            handle,
            images,
            intermediate,
            info,
            desc,
            acquired: None,
            is_suboptimal: false,
            stays_suboptimal,
            frame_callbacks,
            timed_out: false,
            last_present_id: 0,
            surface,
        }))
    }

    /// Some surfaces are suboptimal for good, such as those of a rotated screen, and a new swapchain stalls the queue.
    pub fn suits(&self, desc: SwapchainDesc) -> bool {
        let limits = || self.surface.capabilities(self.handle.context.adapter.physical);
        let has_right_size = || limits().is_ok_and(|limits| choose_size(&limits, desc) == self.info.size);
        self.desc == desc && (!self.is_suboptimal || (self.stays_suboptimal && has_right_size()))
    }
}

impl Drop for Swapchain {
    fn drop(&mut self) {
        // Core Vulkan has no fence for a present, so an idle queue stands in for one.
        self.handle.context.wait_idle();
        *lock(&self.surface.info) = None;
    }
}
