//! Render passes. They change no layout and have no dependencies, since barriers do both.

use std::sync::Arc;

use ash::vk::{self, AttachmentLoadOp as LoadOp, AttachmentStoreOp as StoreOp};

use super::key::PassFormats;
use crate::recorder::Aspects;
use crate::vulkan::core::{Context, Owned, Result};
use crate::vulkan::objects::Access;

/// Passes that differ only in their aspects are compatible: they share pipelines and framebuffers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RenderPassKey {
    pub formats: PassFormats,
    pub clear: Aspects,
    pub load: Aspects,
    pub store: Aspects,
}

impl RenderPassKey {
    pub fn compatible_with(formats: PassFormats) -> Self {
        Self { formats, clear: Aspects::empty(), load: Aspects::all(), store: Aspects::all() }
    }

    pub fn load_op(&self, aspect: Aspects) -> LoadOp {
        if self.clear.contains(aspect) {
            LoadOp::CLEAR
        } else if self.load.contains(aspect) {
            LoadOp::LOAD
        } else {
            LoadOp::DONT_CARE
        }
    }

    pub fn store_op(&self, aspect: Aspects) -> StoreOp {
        if self.store.contains(aspect) { StoreOp::STORE } else { StoreOp::DONT_CARE }
    }

    pub fn create(&self, context: &Arc<Context>) -> Result<Owned<vk::RenderPass>> {
        let formats = self.formats;
        let mut attachments = Vec::new();
        let mut attach = |format, aspect, access: Access| {
            attachments.push(
                vk::AttachmentDescription::default()
                    .format(format)
                    .samples(vk::SampleCountFlags::from_raw(formats.samples))
                    .load_op(self.load_op(aspect))
                    .store_op(self.store_op(aspect))
                    .stencil_load_op(self.load_op(Aspects::STENCIL))
                    .stencil_store_op(self.store_op(Aspects::STENCIL))
                    .initial_layout(access.layout())
                    .final_layout(access.layout()),
            );
            vk::AttachmentReference { attachment: attachments.len() as u32 - 1, layout: access.layout() }
        };
        let color = |format| attach(context.formats.color(format).format, Aspects::COLOR, Access::Color);
        let colors: Vec<_> = formats.colors.into_iter().flatten().map(color).collect();
        let depth =
            (formats.depth != vk::Format::UNDEFINED).then(|| attach(formats.depth, Aspects::DEPTH, Access::Depth));
        let subpass = vk::SubpassDescription::default().color_attachments(&colors);
        let subpasses = [depth.as_ref().map_or(subpass, |depth| subpass.depth_stencil_attachment(depth))];
        let info = vk::RenderPassCreateInfo::default().attachments(&attachments).subpasses(&subpasses);
        // SAFETY: the formats and the sample count are those of live attachments.
        context.own(|device| unsafe { device.create_render_pass(&info, None) })
    }
}
