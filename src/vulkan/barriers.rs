//! Synchronisation within the queue. Callers declare each access; what they need is sent as one barrier.
//!
//! A whole image has one layout. Before a pass, every texture that is not one of its targets returns to the sampled
//! layout, so a pass needs no list of what it will sample. Buffers are tracked together, as they are rarely written on
//! the GPU: mapped pages need no barrier at all.

use std::ops::Range;

use ash::vk::{self, AccessFlags as Does, ImageLayout as Layout, PipelineStageFlags as Stage};

use super::context::Context;
use super::conv;
use super::image::Image;
use super::resources::Resources;
use crate::recorder::{ImageId, Targets};
use crate::xna::Region;

/// Writes to one image that are compared for overlap before a barrier is cheaper.
const MOST_TRACKED_WRITES: usize = 128;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Nothing,
    Sampled,
    Color,
    Depth,
    Source,
    Destination,
    /// Copied from one level to the next.
    Mips,
    /// A swapchain image, after its semaphore.
    Acquired,
    Presented,
}

impl Access {
    fn scope(self) -> (Stage, Does, Layout) {
        match self {
            Self::Nothing => (Stage::TOP_OF_PIPE, Does::empty(), Layout::UNDEFINED),
            Self::Sampled => {
                (Stage::VERTEX_SHADER | Stage::FRAGMENT_SHADER, Does::SHADER_READ, Layout::SHADER_READ_ONLY_OPTIMAL)
            }
            Self::Color => (
                Stage::COLOR_ATTACHMENT_OUTPUT,
                Does::COLOR_ATTACHMENT_READ | Does::COLOR_ATTACHMENT_WRITE,
                Layout::COLOR_ATTACHMENT_OPTIMAL,
            ),
            Self::Depth => (
                Stage::EARLY_FRAGMENT_TESTS | Stage::LATE_FRAGMENT_TESTS,
                Does::DEPTH_STENCIL_ATTACHMENT_READ | Does::DEPTH_STENCIL_ATTACHMENT_WRITE,
                Layout::DEPTH_STENCIL_ATTACHMENT_OPTIMAL,
            ),
            Self::Source => (Stage::TRANSFER, Does::TRANSFER_READ, Layout::TRANSFER_SRC_OPTIMAL),
            Self::Destination => (Stage::TRANSFER, Does::TRANSFER_WRITE, Layout::TRANSFER_DST_OPTIMAL),
            Self::Mips => (Stage::TRANSFER, Does::TRANSFER_READ | Does::TRANSFER_WRITE, Layout::GENERAL),
            Self::Acquired => (Stage::TRANSFER, Does::empty(), Layout::UNDEFINED),
            Self::Presented => (Stage::BOTTOM_OF_PIPE, Does::empty(), Layout::PRESENT_SRC_KHR),
        }
    }

    pub fn layout(self) -> Layout {
        self.scope().2
    }

    fn only_reads(self) -> bool {
        matches!(self, Self::Sampled | Self::Source)
    }
}

pub struct ImageHazards {
    access: Access,
    /// What has been copied into it since its last barrier.
    written: Vec<Region>,
}

impl ImageHazards {
    pub fn new(access: Access) -> Self {
        Self { access, written: Vec::new() }
    }
}

/// The bytes of a buffer that have been written since barrier number `epoch`.
#[derive(Default)]
pub struct BufferHazards {
    epoch: u64,
    written: Range<u32>,
}

#[derive(Default)]
pub struct Barriers {
    before: Stage,
    after: Stage,
    images: Vec<vk::ImageMemoryBarrier<'static>>,
    /// Who reads the transfers' writes next, if anyone.
    readers: Does,
    /// Textures that have left the sampled layout.
    restless: Vec<ImageId>,
    buffer_epoch: u64,
    buffers_read: bool,
    buffers_written: bool,
}

impl Barriers {
    /// For an image whose last access the caller knows.
    pub fn change(&mut self, image: vk::Image, aspects: vk::ImageAspectFlags, from: Access, to: Access) {
        let ((before, did, old_layout), (after, does, new_layout)) = (from.scope(), to.scope());
        self.before |= before;
        self.after |= after;
        self.images.push(
            vk::ImageMemoryBarrier::default()
                .src_access_mask(if from.only_reads() { Does::empty() } else { did })
                .dst_access_mask(does)
                .old_layout(old_layout)
                .new_layout(new_layout)
                .src_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
                .dst_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
                .image(image)
                .subresource_range(conv::whole_image(aspects)),
        );
    }

    /// For an image that is never sampled.
    pub fn access_unsampled(&mut self, image: &mut Image, access: Access) {
        let last = std::mem::replace(&mut image.hazards.access, access);
        if last != access || !access.only_reads() {
            image.hazards.written.clear();
            self.change(image.handle, conv::aspects(image.format), last, access);
        }
    }

    pub fn access(&mut self, id: ImageId, image: &mut Image, access: Access) {
        let was_at_rest = matches!(image.hazards.access, Access::Nothing | Access::Sampled);
        if was_at_rest && image.sampled_view != vk::ImageView::null() {
            self.restless.push(id);
        }
        self.access_unsampled(image, access);
    }

    /// Lets many images take one barrier before a run of writes.
    pub fn prepare_to_write(&mut self, id: ImageId, image: &mut Image) {
        if image.hazards.access != Access::Destination {
            self.access(id, image, Access::Destination);
        }
    }

    pub fn write(&mut self, id: ImageId, image: &mut Image, region: Region) {
        let written = &image.hazards.written;
        if image.hazards.access != Access::Destination
            || written.len() == MOST_TRACKED_WRITES
            || written.iter().any(|earlier| earlier.overlaps(&region))
        {
            self.access(id, image, Access::Destination);
        }
        image.hazards.written.push(region);
    }

    pub fn begin_pass(&mut self, resources: &mut Resources, targets: &Targets) {
        let mut restless = std::mem::take(&mut self.restless);
        restless.retain(|&id| {
            targets.include(id) || {
                self.access_unsampled(&mut resources[id], Access::Sampled);
                false
            }
        });
        self.restless = restless;
        for attachment in targets.colors.iter().flatten() {
            self.access(attachment.image, &mut resources[attachment.image], Access::Color);
        }
        if let Some(depth) = targets.depth {
            self.access_unsampled(&mut resources[depth], Access::Depth);
        }
        self.read_buffers();
    }

    pub fn forget_departed(&mut self, resources: &Resources) {
        self.restless.retain(|&id| resources.has_image(id));
    }

    pub fn read_buffers(&mut self) {
        if self.buffers_written {
            self.order_buffers();
        }
        self.buffers_read = true;
    }

    pub fn write_buffer(&mut self, hazards: &mut BufferHazards, bytes: Range<u32>) {
        let is_current = |epoch| hazards.epoch == epoch && !hazards.written.is_empty();
        let overlaps = bytes.start < hazards.written.end && hazards.written.start < bytes.end;
        if self.buffers_read || (is_current(self.buffer_epoch) && overlaps) {
            self.order_buffers();
        }
        let written = match is_current(self.buffer_epoch) {
            true => bytes.start.min(hazards.written.start)..bytes.end.max(hazards.written.end),
            false => bytes,
        };
        *hazards = BufferHazards { epoch: self.buffer_epoch, written };
        self.buffers_written = true;
    }

    fn order_buffers(&mut self) {
        self.before |= Stage::VERTEX_INPUT | Stage::TRANSFER;
        self.after |= Stage::VERTEX_INPUT | Stage::TRANSFER;
        self.readers |= Does::VERTEX_ATTRIBUTE_READ | Does::INDEX_READ | Does::TRANSFER_READ | Does::TRANSFER_WRITE;
        self.buffer_epoch += 1;
        (self.buffers_read, self.buffers_written) = (false, false);
    }

    pub fn show_to_host(&mut self) {
        self.before |= Stage::TRANSFER;
        self.after |= Stage::HOST;
        self.readers |= Does::HOST_READ;
    }

    pub fn is_pending(&self) -> bool {
        !self.after.is_empty()
    }

    pub fn flush(&mut self, context: &Context, commands: vk::CommandBuffer) {
        if !self.is_pending() {
            return;
        }
        let memory = [vk::MemoryBarrier::default().src_access_mask(Does::TRANSFER_WRITE).dst_access_mask(self.readers)];
        let memory = if self.readers.is_empty() { &[][..] } else { &memory };
        let flags = vk::DependencyFlags::empty();
        // SAFETY: callers are recording, outside a pass, and the images live until the commands have run.
        unsafe {
            context.device.cmd_pipeline_barrier(commands, self.before, self.after, flags, memory, &[], &self.images)
        };
        context.statistics.barriers.add(1);
        (self.before, self.after, self.readers) = Default::default();
        self.images.clear();
    }
}
