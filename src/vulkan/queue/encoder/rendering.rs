//! Begins a pass by dynamic rendering, which `pipeline-libraries` needs. It does what the key's render pass would.

use ash::vk;

use super::CommandList;
use crate::recorder::{Aspects, Attachment, Targets};
use crate::vulkan::core::conv;
use crate::vulkan::objects::Access;
use crate::vulkan::pipeline::RenderPassKey;
use crate::xna::{MAX_TARGETS, Rect};

impl CommandList<'_> {
    /// `clear_values` are in the order of the attachments.
    pub(super) fn begin_rendering(&self, targets: &Targets, key: &RenderPassKey, clear_values: &[vk::ClearValue]) {
        let attachment = |Attachment { image, layer }, aspect, access: Access, clear_value| {
            vk::RenderingAttachmentInfo::default()
                .image_view(self.encoder.resources[image].target_views[layer as usize])
                .image_layout(access.layout())
                .load_op(key.load_op(aspect))
                .store_op(key.store_op(aspect))
                .clear_value(clear_value)
        };
        let (mut colors, count) = ([vk::RenderingAttachmentInfo::default(); MAX_TARGETS], key.formats.color_count());
        for (at, &color) in targets.colors.iter().flatten().enumerate() {
            colors[at] = attachment(color, Aspects::COLOR, Access::Color, clear_values[at]);
        }
        let [depth, stencil] = [Aspects::DEPTH, Aspects::STENCIL].map(|aspect| {
            let image = targets.depth?;
            Some(attachment(Attachment { image, layer: 0 }, aspect, Access::Depth, clear_values[count]))
        });
        let mut info = vk::RenderingInfo::default()
            .render_area(conv::rect(Rect::of_size(targets.size)))
            .layer_count(1)
            .color_attachments(&colors[..count]);
        if let Some(depth) = &depth {
            info = info.depth_attachment(depth);
        }
        if let Some(stencil) = stencil.as_ref().filter(|_| key.formats.stencil() != vk::Format::UNDEFINED) {
            info = info.stencil_attachment(stencil);
        }
        // SAFETY: no pass is open, the barriers have put the targets in these layouts, and the extension is on.
        unsafe { self.context.dynamic_rendering.cmd_begin_rendering(self.commands, &info) };
    }
}
