//! Turns a recording into Vulkan commands, on the worker.
//!
//! Each node is encoded as it stands: any reordering or dropping of work is the optimiser's. A failure costs the draws
//! that needed what failed, and is reported by the next swap.

mod barriers;
mod descriptors;
mod draw;
mod framebuffers;
mod pass;
mod rendering;
mod resources;
mod state;
mod timing;
mod transfer;

use std::sync::Arc;

use ash::vk;

use self::barriers::Barriers;
use self::descriptors::{Descriptors, TextureBinding};
use self::framebuffers::Framebuffers;
use self::resources::Resources;
use self::state::DrawState;
use super::submission::QueryPools;
use crate::recorder::{Attachment, ImageId, Node, Pass, Recording};
use crate::vulkan::batch::Disposal;
use crate::vulkan::core::{Context, Features, Garbage};
use crate::vulkan::objects::{Access, Buffer, Image, Timer};
use crate::vulkan::pipeline::{Compiler, PipelineLayout, Pipelines};
use crate::xna::PIXEL_SAMPLERS;

/// What lasts from one recording to the next.
pub struct Encoder {
    pub context: Arc<Context>,
    pub resources: Resources,
    pub barriers: Barriers,
    /// That of the batch being encoded, if it has one.
    pub timer: Option<Box<Timer>>,
    framebuffers: Framebuffers,
    pipelines: Pipelines,
    descriptors: Descriptors,
    /// What compressed images and missing vertex elements are read from, once one needs it.
    zeros: Option<Buffer>,
    // These two are scratch for one call's arguments.
    copies: Vec<vk::BufferImageCopy>,
    bindings: [TextureBinding; PIXEL_SAMPLERS],
}

/// The encoding of one recording. Its command buffer is recording and belongs to this thread, and every object that it
/// names lives until the batch has run.
struct CommandList<'a> {
    encoder: &'a mut Encoder,
    context: &'a Arc<Context>,
    commands: vk::CommandBuffer,
    recording: &'a Recording,
    /// `None` if there was no memory for them.
    queries: Option<QueryPools<'a>>,
    /// The end of the last pass's commands.
    position: usize,
    state: DrawState,
    bound: draw::Bound,
    /// A draw has failed for want of memory, so the rest of the recording's are not tried.
    is_out_of_memory: bool,
    draws: u64,
}

/// An acquired image of the window, which takes the place of the presented image in a recording's last nodes.
pub struct Redirection<'a> {
    /// The index of the first of those nodes.
    pub first: usize,
    pub replaced: ImageId,
    pub window: &'a mut Image,
}

impl Encoder {
    pub fn new(layout: Arc<PipelineLayout>, compiler: Arc<Compiler>) -> Self {
        Self {
            context: layout.handle.context.clone(),
            resources: Default::default(),
            barriers: Default::default(),
            timer: None,
            framebuffers: Default::default(),
            pipelines: Pipelines::new(compiler),
            descriptors: Descriptors::new(layout),
            zeros: None,
            copies: Vec::new(),
            bindings: Default::default(),
        }
    }

    pub fn encode(
        &mut self,
        commands: vk::CommandBuffer,
        recording: &Recording,
        queries: Option<QueryPools<'_>>,
        redirection: Option<Redirection<'_>>,
    ) {
        self.time_start(commands, recording);
        let context = self.context.clone();
        let mut list = CommandList {
            encoder: self,
            context: &context,
            commands,
            recording,
            queries,
            position: 0,
            state: DrawState::new(&context),
            bound: Default::default(),
            is_out_of_memory: false,
            draws: 0,
        };
        let (plain, redirected) =
            recording.nodes.split_at(redirection.as_ref().map_or(recording.nodes.len(), |it| it.first));
        for run in plain.chunk_by(|first, second| first.is_upload() && second.is_upload()) {
            list.run(run);
            list.encoder.time_step(commands, recording, run);
        }
        if let Some(Redirection { replaced, window, .. }) = redirection {
            for run in redirected.chunks(1) {
                std::mem::swap(&mut list.encoder.resources[replaced], window);
                list.run(run);
                std::mem::swap(&mut list.encoder.resources[replaced], window);
                list.encoder.time_step(commands, recording, run);
            }
            if recording.presented().is_some() {
                list.encoder.barriers.access(window, Access::Presented);
                list.flush_barriers();
            }
        }
        list.encoder.time_end(commands, recording);
        context.statistics.draws.add(list.draws);
    }

    /// Whether the pass fills its target, would need no compile for one of another format, and reads nothing that the
    /// host may change.
    pub fn can_redirect(&self, recording: &Recording, pass: &Pass) -> bool {
        let [width, height] = pass.targets.size;
        let is_filled = |color: &Attachment| self.resources[color.image].shape.size == [width, height, 1];
        self.context.has(Features::PIPELINE_LIBRARIES)
            && !self.resources.has_had_long_shader
            && pass.targets.colors.iter().flatten().all(is_filled)
            && recording.reads[pass.reads.clone()].iter().all(|&image| !self.resources[image].is_wrapped())
    }

    /// Takes the resources out of the tables, with all that refers to them, to be dropped once the batch has run.
    pub fn dispose(&mut self, disposals: &[Disposal], garbage: &mut Garbage) {
        for &disposal in disposals {
            self.resources.remove(disposal, garbage);
        }
        if disposals.iter().any(|disposal| matches!(disposal, Disposal::Image(_))) {
            self.framebuffers.forget_disposed(&self.resources, garbage);
        }
        if disposals.iter().any(|disposal| matches!(disposal, Disposal::Shader(_) | Disposal::Layout(_))) {
            self.pipelines.forget_disposed(&self.resources.programs, garbage);
        }
        self.descriptors.trim(self.resources.image_count, garbage);
        self.pipelines.replace_linked(garbage);
    }
}

impl CommandList<'_> {
    /// Encodes one node, or a run of uploads.
    fn run(&mut self, run: &[Node]) {
        match &run[0] {
            Node::Transfer(_) => self.transfers(run),
            Node::Pass(pass) => self.pass(pass),
            Node::Marker(marker) => self.marker(*marker),
        }
    }

    fn flush_barriers(&mut self) {
        self.encoder.barriers.flush(self.context, self.commands);
    }

    fn marker(&self, marker: u32) {
        let label = vk::DebugUtilsLabelEXT::default().label_name(&self.recording.markers[marker as usize]);
        if let Some(debug_utils) = &self.context.debug_utils {
            // SAFETY: the command buffer is recording, and the label's text outlives the call.
            unsafe { debug_utils.cmd_insert_debug_utils_label(self.commands, &label) };
        }
    }
}
