//! Turns a recording into Vulkan commands.
//!
//! Every `unsafe` block here records into the encoder's command buffer, which is open and belongs to this thread, with
//! objects that live until the batch has run.

mod draw;
mod state;
mod transfer;

use std::sync::Arc;

use ash::vk;
use state::DrawState;

use super::barriers::Barriers;
use super::batch::{Departure, Garbage};
use super::buffer::Buffer;
use super::context::Context;
use super::conv;
use super::descriptors::{Descriptors, TextureBinding};
use super::error::Result;
use super::features::Feature;
use super::passes::{PassFormats, Passes};
use super::pipelines::Pipelines;
use super::resources::Resources;
use super::submission::SpanQueries;
use crate::recorder::{Clear, Command, ImageId, Pass, Recording};
use crate::xna::{MAX_TARGETS, PIXEL_SAMPLERS, Rect, SurfaceFormat, TextureKind};

/// What lasts from one recording to the next.
pub struct Backend {
    pub context: Arc<Context>,
    pub resources: Resources,
    pub barriers: Barriers,
    pub passes: Passes,
    pub pipelines: Pipelines,
    pub descriptors: Descriptors,
    /// What compressed images are zeroed from, once one needs it.
    pub zeros: Option<Buffer>,
    // Room for one call's arguments.
    pub copies: Vec<vk::BufferImageCopy>,
    pub bindings: [TextureBinding; PIXEL_SAMPLERS],
}

/// The image that stands in for a missing texture of each kind. They are the first that a device makes.
pub fn stand_in(kind: TextureKind) -> ImageId {
    ImageId(kind as u32)
}

struct Encoder<'a> {
    backend: &'a mut Backend,
    context: &'a Arc<Context>,
    commands: vk::CommandBuffer,
    recording: &'a Recording,
    /// False in a pass that could not begin.
    in_pass: bool,
    state: DrawState,
    bound: draw::Bound,
    /// A draw has failed for want of memory, so the rest of the recording's are not tried.
    starved: bool,
    draws: u64,
}

impl Backend {
    pub fn encode(&mut self, commands: vk::CommandBuffer, recording: &Recording, spans: Option<SpanQueries<'_>>) {
        let context = self.context.clone();
        let mut encoder = Encoder {
            backend: self,
            state: DrawState::new(&context),
            context: &context,
            commands,
            recording,
            in_pass: false,
            bound: Default::default(),
            starved: false,
            draws: 0,
        };
        encoder.hoisted(&recording.hoisted);
        for command in &recording.commands {
            encoder.command(command, spans);
        }
        context.statistics.draws.add(encoder.draws);
        context.statistics.passes.add(recording.passes.len() as u64);
    }

    pub fn depart(&mut self, departures: &[Departure], garbage: &mut Garbage) {
        for &departure in departures {
            self.resources.depart(departure, garbage);
        }
        if departures.iter().any(|departure| matches!(departure, Departure::Image(_))) {
            self.barriers.forget_departed(&self.resources);
            self.passes.forget_departed(&self.resources, garbage);
        }
        if departures.iter().any(|departure| matches!(departure, Departure::Shader(_) | Departure::Layout(_))) {
            self.pipelines.forget_departed(&self.resources, garbage);
        }
        self.descriptors.trim(self.resources.image_count, garbage);
        self.pipelines.save_if_quiet(garbage);
    }
}

fn color_value(format: SurfaceFormat, color: [f32; 4]) -> vk::ClearValue {
    let float32 = if format == SurfaceFormat::Alpha8 { [color[3]; 4] } else { color };
    vk::ClearValue { color: vk::ClearColorValue { float32 } }
}

fn depth_value(clear: &Clear) -> vk::ClearValue {
    let (depth, stencil) = (clear.depth.unwrap_or(0.0), clear.stencil.unwrap_or(0).into());
    vk::ClearValue { depth_stencil: vk::ClearDepthStencilValue { depth, stencil } }
}

impl Encoder<'_> {
    fn flush_barriers(&mut self) {
        self.backend.barriers.flush(self.context, self.commands);
    }

    #[inline]
    fn command(&mut self, command: &Command, spans: Option<SpanQueries<'_>>) {
        let (device, commands, recording) = (&self.context.device, self.commands, self.recording);
        self.state.set(command, &self.backend.resources);
        match *command {
            Command::Draw(draw) => self.draw(draw),
            Command::BeginPass(pass) => {
                if let Err(error) = self.begin_pass(&recording.passes[pass as usize]) {
                    self.context.progress.fail(error);
                }
            }
            Command::EndPass if self.in_pass => {
                self.in_pass = false;
                // SAFETY: see the module.
                unsafe { device.cmd_end_render_pass(commands) };
            }
            Command::Clear(clear) if self.in_pass => self.clear(&recording.clears[clear as usize]),
            Command::Transfer(transfer) => self.transfer(&recording.transfers[transfer as usize]),
            Command::BeginSpan(span) => {
                let precise = self.context.has(Feature::PreciseQueries);
                let flags = if precise { vk::QueryControlFlags::PRECISE } else { vk::QueryControlFlags::empty() };
                if let Some((pool, query)) = spans.map(|spans| spans.query(span)) {
                    // SAFETY: see the module; the submission has reset the query.
                    unsafe { device.cmd_begin_query(commands, pool, query, flags) };
                }
            }
            Command::EndSpan(span) => {
                if let Some((pool, query)) = spans.map(|spans| spans.query(span)) {
                    // SAFETY: see the module.
                    unsafe { device.cmd_end_query(commands, pool, query) };
                }
            }
            Command::Marker(marker) => {
                let label = vk::DebugUtilsLabelEXT::default().label_name(&recording.markers[marker as usize]);
                if let Some(debug_utils) = &self.context.debug_utils {
                    // SAFETY: see the module.
                    unsafe { debug_utils.cmd_insert_debug_utils_label(commands, &label) };
                }
            }
            _ => self.pass_on(command),
        }
    }

    fn begin_pass(&mut self, Pass { targets, load }: &Pass) -> Result {
        let Backend { resources, barriers, passes, .. } = &mut *self.backend;
        let formats = PassFormats::of(resources, targets);
        let pass = passes.render_pass(self.context, formats, load)?;
        let framebuffer = passes.framebuffer(self.context, resources, targets, pass)?;
        barriers.begin_pass(resources, targets);
        self.flush_barriers();

        let mut values = [depth_value(load); MAX_TARGETS + 1];
        for (value, format) in values.iter_mut().zip(formats.colors.into_iter().flatten()) {
            *value = color_value(format, load.color.unwrap_or_default());
        }
        let info = vk::RenderPassBeginInfo::default()
            .render_pass(pass)
            .framebuffer(framebuffer)
            .render_area(conv::rect(Rect::of_size(targets.size)))
            .clear_values(&values[..targets.attachments().count()]);
        // SAFETY: see the module; the barriers have put the targets in the pass's layouts.
        unsafe { self.context.device.cmd_begin_render_pass(self.commands, &info, vk::SubpassContents::INLINE) };
        self.in_pass = true;
        self.state.enter_pass(targets, formats);
        Ok(())
    }

    fn clear(&mut self, clear: &Clear) {
        use vk::ImageAspectFlags as Aspect;
        let formats = self.state.key.formats;
        let aspect_if = |wanted: bool, aspect| if wanted { aspect } else { Aspect::empty() };
        let colors = (0..).zip(formats.colors.into_iter().flatten()).filter_map(|(color_attachment, format)| {
            let clear_value = color_value(format, clear.color?);
            Some(vk::ClearAttachment { aspect_mask: Aspect::COLOR, color_attachment, clear_value })
        });
        let aspect_mask = conv::aspects(formats.depth)
            & (aspect_if(clear.depth.is_some(), Aspect::DEPTH) | aspect_if(clear.stencil.is_some(), Aspect::STENCIL));
        let depth = vk::ClearAttachment { aspect_mask, color_attachment: 0, clear_value: depth_value(clear) };
        let rect = vk::ClearRect {
            rect: conv::rect(Rect::of_size(self.state.targets.size)),
            base_array_layer: 0,
            layer_count: 1,
        };
        for attachment in colors.chain((!aspect_mask.is_empty()).then_some(depth)) {
            // SAFETY: see the module; the pass has this attachment and aspect.
            unsafe { self.context.device.cmd_clear_attachments(self.commands, &[attachment], &[rect]) };
        }
    }
}
