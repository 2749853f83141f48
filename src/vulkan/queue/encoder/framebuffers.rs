//! Cached render passes and framebuffers. A framebuffer lives until one of its images is disposed.

use std::sync::Arc;

use ash::vk;
use rustc_hash::FxHashMap;

use super::resources::Resources;
use crate::recorder::Targets;
use crate::vulkan::core::{Context, Garbage, Owned, Result};
use crate::vulkan::pipeline::RenderPassKey;

#[derive(Default)]
pub struct Framebuffers {
    passes: FxHashMap<RenderPassKey, Owned<vk::RenderPass>>,
    framebuffers: FxHashMap<Targets, Owned<vk::Framebuffer>>,
}

impl Framebuffers {
    pub fn render_pass(&mut self, context: &Arc<Context>, key: RenderPassKey) -> Result<vk::RenderPass> {
        if let Some(pass) = self.passes.get(&key) {
            return Ok(**pass);
        }
        Ok(**self.passes.entry(key).or_insert(key.create(context)?))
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

    pub fn forget_disposed(&mut self, resources: &Resources, garbage: &mut Garbage) {
        let is_broken = |targets: &Targets, _: &mut _| targets.attachments().any(|it| !resources.has_image(it.image));
        garbage.extend(self.framebuffers.extract_if(is_broken).map(|(_, it)| Box::new(it) as Box<dyn Send>));
    }
}
