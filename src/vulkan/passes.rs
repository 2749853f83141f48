//! Cached render passes and framebuffers. They change no layout and have no dependencies: barriers do both.

use std::sync::Arc;

use ash::vk;
use rustc_hash::FxHashMap;

use super::barriers::Access;
use super::batch::Garbage;
use super::context::{Context, Owned};
use super::error::Result;
use super::resources::Resources;
use crate::recorder::{Clear, Targets};
use crate::xna::{MAX_TARGETS, SurfaceFormat};

/// What a pipeline must know of its pass.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct PassFormats {
    pub colors: [Option<SurfaceFormat>; MAX_TARGETS],
    pub depth: vk::Format,
    pub samples: u32,
}

impl PassFormats {
    pub fn of(resources: &Resources, targets: &Targets) -> Self {
        Self {
            colors: targets.colors.map(|color| color.map(|color| resources[color.image].surface_format)),
            depth: targets.depth.map_or(vk::Format::UNDEFINED, |depth| resources[depth].format),
            samples: targets.attachments().next().map_or(1, |first| resources[first.image].samples),
        }
    }

    pub fn color_count(&self) -> usize {
        self.colors.iter().flatten().count()
    }

    /// A bit for each target whose format passes the test.
    pub fn mask(&self, test: impl Fn(SurfaceFormat) -> bool) -> u8 {
        (0..).zip(self.colors).map(|(index, format)| u8::from(format.is_some_and(&test)) << index).sum()
    }
}

#[derive(Default)]
pub struct Passes {
    /// By formats, and by whether colour, depth and stencil are cleared.
    passes: FxHashMap<(PassFormats, [bool; 3]), Owned<vk::RenderPass>>,
    framebuffers: FxHashMap<Targets, Owned<vk::Framebuffer>>,
}

impl Passes {
    pub fn render_pass(
        &mut self,
        context: &Arc<Context>,
        formats: PassFormats,
        load: &Clear,
    ) -> Result<vk::RenderPass> {
        let clears = [load.color.is_some(), load.depth.is_some(), load.stencil.is_some()];
        if let Some(pass) = self.passes.get(&(formats, clears)) {
            return Ok(**pass);
        }
        let [color_load, depth_load, stencil_load] =
            clears.map(|clear| if clear { vk::AttachmentLoadOp::CLEAR } else { vk::AttachmentLoadOp::LOAD });
        let mut attachments = Vec::new();
        let mut attach = |format, load, access: Access| {
            attachments.push(
                vk::AttachmentDescription::default()
                    .format(format)
                    .samples(vk::SampleCountFlags::from_raw(formats.samples))
                    .load_op(load)
                    .store_op(vk::AttachmentStoreOp::STORE)
                    .stencil_load_op(stencil_load)
                    .stencil_store_op(vk::AttachmentStoreOp::STORE)
                    .initial_layout(access.layout())
                    .final_layout(access.layout()),
            );
            vk::AttachmentReference { attachment: attachments.len() as u32 - 1, layout: access.layout() }
        };
        let color = |format| attach(context.formats.color(format).format, color_load, Access::Color);
        let colors: Vec<_> = formats.colors.into_iter().flatten().map(color).collect();
        let depth = (formats.depth != vk::Format::UNDEFINED).then(|| attach(formats.depth, depth_load, Access::Depth));
        let subpass = vk::SubpassDescription::default().color_attachments(&colors);
        let subpasses = [depth.as_ref().map_or(subpass, |depth| subpass.depth_stencil_attachment(depth))];
        let info = vk::RenderPassCreateInfo::default().attachments(&attachments).subpasses(&subpasses);
        // SAFETY: the formats and the sample count are those of live attachments.
        let pass = context.own(|device| unsafe { device.create_render_pass(&info, None) })?;
        Ok(**self.passes.entry((formats, clears)).or_insert(pass))
    }

    pub fn framebuffer(
        &mut self,
        context: &Arc<Context>,
        resources: &Resources,
        targets: &Targets,
        pass: vk::RenderPass,
    ) -> Result<vk::Framebuffer> {
        if let Some(framebuffer) = self.framebuffers.get(targets) {
            return Ok(**framebuffer);
        }
        let views: Vec<_> =
            targets.attachments().map(|it| resources[it.image].target_views[it.layer as usize]).collect();
        let [width, height] = targets.size;
        let info = vk::FramebufferCreateInfo::default()
            .render_pass(pass)
            .attachments(&views)
            .width(width)
            .height(height)
            .layers(1);
        // SAFETY: the views match the pass, and each covers the size.
        let framebuffer = context.own(|device| unsafe { device.create_framebuffer(&info, None) })?;
        Ok(**self.framebuffers.entry(*targets).or_insert(framebuffer))
    }

    pub fn forget_departed(&mut self, resources: &Resources, garbage: &mut Garbage) {
        let is_broken = |targets: &Targets, _: &mut _| targets.attachments().any(|it| !resources.has_image(it.image));
        garbage.extend(self.framebuffers.extract_if(is_broken).map(|(_, it)| Box::new(it) as Box<dyn Send>));
    }
}
