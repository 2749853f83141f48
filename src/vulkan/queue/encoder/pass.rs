//! Encodes one pass: its barriers, its load operations and its commands.

use ash::vk::{self, ImageAspectFlags};

use super::{CommandList, Encoder};
use crate::recorder::{Aspects, Clear, Command, ImageId, Pass};
use crate::vulkan::core::{Features, Result, conv};
use crate::vulkan::pipeline::RenderPassKey;
use crate::xna::{Enumerated, MAX_TARGETS, Rect, SurfaceFormat, TextureKind};

fn color_value(format: SurfaceFormat, color: [f32; 4]) -> vk::ClearValue {
    let float32 = if format == SurfaceFormat::Alpha8 { [color[3]; 4] } else { color };
    vk::ClearValue { color: vk::ClearColorValue { float32 } }
}

fn depth_value(clear: &Clear) -> vk::ClearValue {
    let (depth, stencil) = (clear.depth, clear.stencil.into());
    vk::ClearValue { depth_stencil: vk::ClearDepthStencilValue { depth, stencil } }
}

impl CommandList<'_> {
    pub(super) fn pass(&mut self, pass: &Pass) {
        // A pass that cannot begin is skipped whole, and the next one then sets its own opening state.
        if let Err(error) = self.begin_pass(pass) {
            self.context.progress.fail(error);
            // Its queries are still read when the submission has run, so they count nothing rather than never end.
            for command in &self.recording.commands[pass.commands.clone()] {
                if matches!(command, Command::BeginQuery(_) | Command::EndQuery(_)) {
                    self.command(command);
                }
            }
            return;
        }
        for commands in self.recording.commands_of(pass, &mut self.position) {
            commands.iter().for_each(|command| self.command(command));
        }
        // SAFETY: the pass has begun in the same way, and the recorder ends a query's segment before its pass.
        unsafe {
            if self.context.has(Features::PIPELINE_LIBRARIES) {
                self.context.dynamic_rendering.cmd_end_rendering(self.commands);
            } else {
                self.context.device.cmd_end_render_pass(self.commands);
            }
        }
    }

    fn begin_pass(&mut self, pass: &Pass) -> Result {
        let Encoder { resources, barriers, framebuffers, .. } = &mut *self.encoder;
        let (targets, formats) = (&pass.targets, resources.formats_of(&pass.targets));
        let key = RenderPassKey { formats, clear: pass.clear.aspects, load: pass.load, store: pass.store };
        let mut classic = None;
        if !self.context.has(Features::PIPELINE_LIBRARIES) {
            let render_pass = framebuffers.render_pass(self.context, key)?;
            classic = Some((render_pass, framebuffers.framebuffer(self.context, resources, targets, render_pass)?));
        }
        // Any draw may sample a null image, in place of a texture that is missing or of the wrong kind.
        let null_images = TextureKind::ALL.iter().map(|&kind| ImageId::null(kind));
        let reads = self.recording.reads[pass.reads.clone()].iter().copied().chain(null_images);
        barriers.begin_pass(resources, targets, reads);
        self.flush_barriers();

        let mut values = [depth_value(&pass.clear); MAX_TARGETS + 1];
        for (value, format) in values.iter_mut().zip(formats.colors.into_iter().flatten()) {
            *value = color_value(format, pass.clear.color);
        }
        if let Some((render_pass, framebuffer)) = classic {
            let info = vk::RenderPassBeginInfo::default()
                .render_pass(render_pass)
                .framebuffer(framebuffer)
                .render_area(conv::rect(Rect::of_size(targets.size)))
                .clear_values(&values[..targets.attachments().count()]);
            // SAFETY: no pass is open, and the barriers have put the targets in this one's layouts.
            unsafe { self.context.device.cmd_begin_render_pass(self.commands, &info, vk::SubpassContents::INLINE) };
        } else {
            self.begin_rendering(targets, &key, &values);
        }
        self.context.statistics.passes.add(1);
        self.state.enter_pass(targets, formats);
        Ok(())
    }

    #[inline(always)]
    fn command(&mut self, command: &Command) {
        self.state.set(command, &self.encoder.resources);
        match *command {
            Command::Draw(draw) => self.draw(draw),
            Command::Sprite(sprite) => self.sprite(sprite),
            Command::Clear(clear) => self.clear(&clear),
            Command::Marker(marker) => self.marker(marker),
            Command::BeginQuery(segment) => self.begin_query(segment),
            Command::EndQuery(segment) => self.end_query(segment),
            Command::Vertices { stream, location } => self.bind_vertices(stream, location),
            Command::Indices { buffer, size } => self.bind_indices(buffer, size),
            Command::Scissor(scissor) => self.set_scissor(scissor),
            Command::Viewport(viewport) => self.set_viewport(viewport),
            Command::BlendFactor(factor) => self.set_blend_factor(factor),
            Command::StencilReference(reference) => self.set_stencil_reference(reference),
            Command::DepthStencil(_, stencil) => self.set_stencil_masks([stencil.read_mask, stencil.write_mask]),
            // What these mean to Vulkan depends on other state too, so they wait for the next draw.
            Command::Program { .. }
            | Command::Blend(_)
            | Command::SampleMask(_)
            | Command::Rasterizer(_)
            | Command::Constants { .. }
            | Command::Texture { .. } => {}
            Command::Nop | Command::Discard(_) => {}
        }
    }

    #[inline(never)]
    fn sprite(&mut self, sprite: u32) {
        self.recording.sprites[sprite as usize].for_each_command(|command| self.command(&command));
    }

    fn begin_query(&self, segment: u32) {
        let is_precise = self.context.has(Features::PRECISE_QUERIES);
        let flags = if is_precise { vk::QueryControlFlags::PRECISE } else { vk::QueryControlFlags::empty() };
        if let Some((pool, query)) = self.queries.map(|queries| queries.query(segment)) {
            // SAFETY: the submission has reset the query, and no other is active.
            unsafe { self.context.device.cmd_begin_query(self.commands, pool, query, flags) };
        }
    }

    fn end_query(&self, segment: u32) {
        if let Some((pool, query)) = self.queries.map(|queries| queries.query(segment)) {
            // SAFETY: the query was begun in the same pass.
            unsafe { self.context.device.cmd_end_query(self.commands, pool, query) };
        }
    }

    fn clear(&self, clear: &Clear) {
        let (formats, area) = (self.state.key.formats, Rect::of_size(self.state.targets.size));
        let rects = [vk::ClearRect { rect: conv::rect(area), base_array_layer: 0, layer_count: 1 }];
        let clear_attachment = |aspect_mask, color_attachment, clear_value| {
            let attachments = [vk::ClearAttachment { aspect_mask, color_attachment, clear_value }];
            // SAFETY: the open pass has this attachment and aspect, and the rectangle is its render area.
            unsafe { self.context.device.cmd_clear_attachments(self.commands, &attachments, &rects) };
        };
        if clear.aspects.contains(Aspects::COLOR) {
            for (index, format) in (0..).zip(formats.colors.into_iter().flatten()) {
                clear_attachment(ImageAspectFlags::COLOR, index, color_value(format, clear.color));
            }
        }
        let mut aspects = ImageAspectFlags::empty();
        if clear.aspects.contains(Aspects::DEPTH) {
            aspects |= ImageAspectFlags::DEPTH;
        }
        if clear.aspects.contains(Aspects::STENCIL) {
            aspects |= ImageAspectFlags::STENCIL;
        }
        aspects &= conv::aspects(formats.depth);
        if !aspects.is_empty() {
            clear_attachment(aspects, 0, depth_value(clear));
        }
    }
}
