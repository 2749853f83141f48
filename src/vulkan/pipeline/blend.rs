//! XNA's one blend state, spread over the targets of a pass.

use ash::vk;

use super::key::PassFormats;
use crate::log;
use crate::vulkan::core::{Context, Features, conv};
use crate::xna::{BlendState, ColorWriteChannels, MAX_TARGETS, SurfaceFormat};

/// What each of a pass's `count` targets gets.
#[derive(Default)]
pub struct Blending {
    pub count: usize,
    pub enables: [bool; MAX_TARGETS],
    pub equations: [vk::ColorBlendEquationEXT; MAX_TARGETS],
    pub masks: [ColorWriteChannels; MAX_TARGETS],
}

impl Blending {
    /// `written` has a bit for each target that the pixel shader writes; the others keep what they have.
    #[inline]
    pub fn new(context: &Context, blend: &BlendState, formats: &PassFormats, written: u8) -> Self {
        let (independent, count) = (context.has(Features::INDEPENDENT_BLEND), formats.color_count());
        let can_blend = |format: &Option<_>| format.is_some_and(|format| context.formats.color(format).can_blend);
        let is_unlike_first = |at: usize| blend.write_masks[at] != blend.write_masks[0] || written >> at & 1 == 0;
        if !independent && (1..count).any(is_unlike_first) {
            log::warn_once!("this device has no independent blending: every target takes the first one's write mask");
        }
        let mut blending = Self { count, ..Self::default() };
        for at in 0..count {
            let (target, can_blend) = if independent {
                (at, can_blend(&formats.colors[at]))
            } else {
                (0, formats.colors[..count].iter().all(can_blend))
            };
            let mask = if written >> target & 1 != 0 { blend.write_masks[target] } else { ColorWriteChannels::empty() };
            let alpha_is_red = formats.colors[target] == Some(SurfaceFormat::Alpha8);
            let (color, mask) = if alpha_is_red {
                (
                    blend.alpha,
                    if mask.contains(ColorWriteChannels::ALPHA) {
                        ColorWriteChannels::RED
                    } else {
                        ColorWriteChannels::empty()
                    },
                )
            } else {
                (blend.color, mask)
            };
            let factor = |it| if alpha_is_red { conv::blend_factor_for_red(it) } else { conv::blend_factor(it) };
            blending.enables[at] = blend.is_enabled() && can_blend;
            blending.masks[at] = mask;
            blending.equations[at] = vk::ColorBlendEquationEXT {
                src_color_blend_factor: factor(color.source),
                dst_color_blend_factor: factor(color.destination),
                color_blend_op: conv::blend_operation(color.function),
                src_alpha_blend_factor: conv::blend_factor(blend.alpha.source),
                dst_alpha_blend_factor: conv::blend_factor(blend.alpha.destination),
                alpha_blend_op: conv::blend_operation(blend.alpha.function),
            };
        }
        blending
    }

    /// The form that a pipeline takes.
    pub fn attachments(&self) -> [vk::PipelineColorBlendAttachmentState; MAX_TARGETS] {
        std::array::from_fn(|at| vk::PipelineColorBlendAttachmentState {
            blend_enable: self.enables[at].into(),
            src_color_blend_factor: self.equations[at].src_color_blend_factor,
            dst_color_blend_factor: self.equations[at].dst_color_blend_factor,
            color_blend_op: self.equations[at].color_blend_op,
            src_alpha_blend_factor: self.equations[at].src_alpha_blend_factor,
            dst_alpha_blend_factor: self.equations[at].dst_alpha_blend_factor,
            alpha_blend_op: self.equations[at].alpha_blend_op,
            color_write_mask: conv::write_mask(self.masks[at]),
        })
    }
}
