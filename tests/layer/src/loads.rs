//! Follows the load operations of passes: it adds up what they clear, and on request spoils what they do not load.
//!
//! Lavapipe keeps the contents that a pass does not load, as most GPUs usually do, so a wrong `DONT_CARE` would not show.

use std::collections::BTreeMap;

use ash::vk::{self, AttachmentLoadOp as LoadOp, Format, ImageAspectFlags as Aspect};

use crate::forward::copied;
use crate::loader::Hook;
use crate::state::{SHARED, next};

/// An aspect, the number of its colour target, and its operation.
type Load = (Aspect, u32, LoadOp);

#[derive(Default)]
pub struct Loads {
    of_render_passes: BTreeMap<vk::RenderPass, Vec<Load>>,
    pub spoils: bool,
    pub cleared_pixels: u64,
}

const BEGIN_RENDERING: &str = "vkCmdBeginRenderingKHR";

pub const HOOKS: &[Hook] = &[
    Hook { name: "vkCmdBeginRenderPass", function: begin_render_pass as vk::PFN_vkCmdBeginRenderPass as *const () },
    Hook { name: BEGIN_RENDERING, function: begin_rendering as vk::PFN_vkCmdBeginRendering as *const () },
];

/// The colour targets must come first among the attachments.
pub fn note_render_pass(pass: vk::RenderPass, attachments: &[vk::AttachmentDescription]) {
    let loads_of = |(index, it): (u32, &vk::AttachmentDescription)| match it.format {
        Format::D16_UNORM | Format::X8_D24_UNORM_PACK32 | Format::D32_SFLOAT => vec![(Aspect::DEPTH, 0, it.load_op)],
        Format::D16_UNORM_S8_UINT | Format::D24_UNORM_S8_UINT | Format::D32_SFLOAT_S8_UINT => {
            vec![(Aspect::DEPTH, 0, it.load_op), (Aspect::STENCIL, 0, it.stencil_load_op)]
        }
        _ => vec![(Aspect::COLOR, index, it.load_op)],
    };
    SHARED.lock().loads.of_render_passes.insert(pass, (0..).zip(attachments).flat_map(loads_of).collect());
}

/// # Safety
/// A pass with these loads and this area has just begun.
unsafe fn follow(commands: vk::CommandBuffer, loads: &[Load], rect: vk::Rect2D) {
    let with = |wanted| loads.iter().filter(move |&&(.., operation)| operation == wanted);
    SHARED.lock().loads.cleared_pixels +=
        with(LoadOp::CLEAR).count() as u64 * u64::from(rect.extent.width * rect.extent.height);
    if SHARED.lock().loads.spoils {
        for &(aspect_mask, color_attachment, _) in with(LoadOp::DONT_CARE) {
            // As a depth and a stencil value, these bytes are as unlikely.
            let clear_value = vk::ClearValue { color: vk::ClearColorValue { float32: [0.123, 0.987, 0.456, 0.789] } };
            let attachment = vk::ClearAttachment { aspect_mask, color_attachment, clear_value };
            let area = vk::ClearRect { rect, base_array_layer: 0, layer_count: 1 };
            // SAFETY: the open pass has this attachment and this area.
            unsafe { next!(PFN_vkCmdClearAttachments)(commands, 1, &attachment, 1, &area) };
        }
    }
}

unsafe extern "system" fn begin_render_pass(
    commands: vk::CommandBuffer,
    info: *const vk::RenderPassBeginInfo,
    contents: vk::SubpassContents,
) {
    SHARED.count_call("vkCmdBeginRenderPass");
    // SAFETY: the caller's arguments, read and passed down.
    unsafe {
        next!(PFN_vkCmdBeginRenderPass)(commands, info, contents);
        let loads = SHARED.lock().loads.of_render_passes[&(*info).render_pass].clone();
        follow(commands, &loads, (*info).render_area);
    }
}

unsafe extern "system" fn begin_rendering(commands: vk::CommandBuffer, info: *const vk::RenderingInfo) {
    SHARED.count_call(BEGIN_RENDERING);
    // SAFETY: the caller's arguments, read and passed down. The extension's function has the core one's type.
    unsafe {
        SHARED.next::<vk::PFN_vkCmdBeginRendering>(BEGIN_RENDERING)(commands, info);
        let info = &*info;
        let colors = (0..).zip(copied(info.p_color_attachments, info.color_attachment_count));
        let mut loads = Vec::from_iter(colors.map(|(index, it)| (Aspect::COLOR, index, it.load_op)));
        for (aspect, it) in [(Aspect::DEPTH, info.p_depth_attachment), (Aspect::STENCIL, info.p_stencil_attachment)] {
            loads.extend(it.as_ref().map(|it| (aspect, 0, it.load_op)));
        }
        follow(commands, &loads, info.render_area);
    }
}
