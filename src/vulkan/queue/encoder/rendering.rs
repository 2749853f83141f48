//! Begins a pass by dynamic rendering, which `pipeline-libraries` needs. It does what the key's render pass would.

use ash::vk;

use super::CommandList;
use crate::recorder::{Aspects, Targets};
use crate::vulkan::core::conv;
use crate::vulkan::objects::Access;
use crate::vulkan::pipeline::RenderPassKey;
use crate::xna::{MAX_TARGETS, Rect};

impl CommandList<'_> {
    /// `clear_values` are in the order of the attachments.
    pub(super) fn begin_rendering(&self, targets: &Targets, key: &RenderPassKey, clear_values: &[vk::ClearValue]) {
        let mut attachments = [vk::RenderingAttachmentInfo::default(); MAX_TARGETS + 1];
        for ((info, target), &value) in attachments.iter_mut().zip(targets.attachments()).zip(clear_values) {
            info.image_view = self.encoder.resources[target.image].target_views[target.layer as usize];
            info.clear_value = value;
        }
        let used_as = |info: vk::RenderingAttachmentInfo<'static>, aspect, access: Access| {
            info.image_layout(access.layout()).load_op(key.load_op(aspect)).store_op(key.store_op(aspect))
        };
        let count = key.formats.color_count();
        let colors = attachments.map(|info| used_as(info, Aspects::COLOR, Access::Color));
        let [depth, stencil] =
            [Aspects::DEPTH, Aspects::STENCIL].map(|it| used_as(attachments[count], it, Access::Depth));
        let mut info = vk::RenderingInfo::default()
            .render_area(conv::rect(Rect::of_size(targets.size)))
            .layer_count(1)
            .color_attachments(&colors[..count]);
        if key.formats.depth != vk::Format::UNDEFINED {
            info = info.depth_attachment(&depth);
        }
        if key.formats.stencil() != vk::Format::UNDEFINED {
            info = info.stencil_attachment(&stencil);
        }
        // SAFETY: no pass is open, the barriers have put the targets in these layouts, and the extension is on.
        unsafe { self.context.dynamic_rendering.cmd_begin_rendering(self.commands, &info) };
    }
}
