//! XNA's one blend state, spread over the targets of a pass.

use ash::vk;

use super::context::Context;
use super::conv;
use super::features::Feature;
use super::passes::PassFormats;
use crate::log;
use crate::xna::{BlendState, MAX_TARGETS, SurfaceFormat};

/// `written` has a bit for each target that the pixel shader writes; the others keep what they have.
pub fn attachments(
    context: &Context,
    blend: &BlendState,
    formats: &PassFormats,
    written: u8,
) -> [vk::PipelineColorBlendAttachmentState; MAX_TARGETS] {
    let independent = context.has(Feature::IndependentBlend);
    let can_blend = formats.mask(|format| context.formats.color(format).can_blend);
    let count = formats.color_count();
    if !independent && (1..count).any(|at| blend.write_masks[at] != blend.write_masks[0] || written >> at & 1 == 0) {
        log::warn_once!("this device has no independent blending: every target takes the first one's write mask");
    }
    let mut attachments = [Default::default(); MAX_TARGETS];
    for (target, attachment) in attachments[..count].iter_mut().enumerate() {
        let (target, can_blend) = match independent {
            true => (target, can_blend >> target & 1 != 0),
            false => (0, can_blend.count_ones() as usize == count),
        };
        let mask = if written >> target & 1 != 0 { blend.write_masks[target] } else { 0 };
        let (color, factor, mask): (_, fn(_) -> _, _) = match formats.colors[target] {
            Some(SurfaceFormat::Alpha8) => (blend.alpha, conv::blend_factor_for_red, mask >> 3),
            _ => (blend.color, conv::blend_factor, mask),
        };
        *attachment = vk::PipelineColorBlendAttachmentState {
            blend_enable: (blend.is_enabled() && can_blend).into(),
            src_color_blend_factor: factor(color.source),
            dst_color_blend_factor: factor(color.destination),
            color_blend_op: conv::blend_operation(color.function),
            src_alpha_blend_factor: conv::blend_factor(blend.alpha.source),
            dst_alpha_blend_factor: conv::blend_factor(blend.alpha.destination),
            alpha_blend_op: conv::blend_operation(blend.alpha.function),
            color_write_mask: vk::ColorComponentFlags::from_raw(mask.into()),
        };
    }
    attachments
}
