//! Synchronisation within the queue. Callers declare each access; what they need is sent as one barrier.
//!
//! A whole image has one layout, which it keeps until something needs another. Buffers are tracked together, as they are
//! rarely written on the GPU: mapped pages need no barrier at all.

use std::ops::Range;

use ash::vk::{self, AccessFlags, PipelineStageFlags as Stage};

use super::resources::Resources;
use crate::recorder::{ImageId, Targets};
use crate::vulkan::core::{Context, conv};
use crate::vulkan::objects::{Access, BufferHazards, Image};
use crate::xna::Region;

/// Writes to one image that are compared for overlap before a barrier is cheaper.
const MAX_TRACKED_WRITES: usize = 128;

#[derive(Default)]
pub struct Barriers {
    before: Stage,
    after: Stage,
    images: Vec<vk::ImageMemoryBarrier<'static>>,
    /// Who reads the transfers' writes next, if anyone.
    readers: AccessFlags,
    buffer_epoch: u64,
    buffers_read: bool,
    buffers_written: bool,
}

impl Barriers {
    /// For an image whose last access the caller knows.
    pub fn change(&mut self, image: vk::Image, aspects: vk::ImageAspectFlags, from: Access, to: Access) {
        let ((before, source, old_layout), (after, destination, new_layout)) = (from.scope(), to.scope());
        self.before |= before;
        self.after |= after;
        self.images.push(
            vk::ImageMemoryBarrier::default()
                .src_access_mask(if from.only_reads() { AccessFlags::empty() } else { source })
                .dst_access_mask(destination)
                .old_layout(old_layout)
                .new_layout(new_layout)
                .src_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
                .dst_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
                .image(image)
                .subresource_range(conv::whole_image(aspects)),
        );
    }

    pub fn access(&mut self, image: &mut Image, access: Access) {
        let last = std::mem::replace(&mut image.hazards.access, access);
        if last != access || !access.only_reads() {
            image.hazards.written.clear();
            self.change(image.handle, conv::aspects(image.format), last, access);
        }
    }

    /// Lets many images take one barrier before a run of writes.
    pub fn prepare_to_write(&mut self, image: &mut Image) {
        if image.hazards.access != Access::Destination {
            self.access(image, Access::Destination);
        }
    }

    pub fn write(&mut self, image: &mut Image, region: Region) {
        let written = &image.hazards.written;
        if image.hazards.access != Access::Destination
            || written.len() == MAX_TRACKED_WRITES
            || written.iter().any(|earlier| earlier.overlaps(&region))
        {
            self.access(image, Access::Destination);
        }
        image.hazards.written.push(region);
    }

    /// No image is both a target and among `reads`, since a draw that samples its target is given a copy.
    pub fn begin_pass(&mut self, resources: &mut Resources, targets: &Targets, reads: impl Iterator<Item = ImageId>) {
        for image in reads {
            self.access(&mut resources[image], Access::Sampled);
        }
        for attachment in targets.colors.iter().flatten() {
            self.access(&mut resources[attachment.image], Access::Color);
        }
        if let Some(depth) = targets.depth {
            self.access(&mut resources[depth], Access::Depth);
        }
        self.read_buffers();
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
        let written = if is_current(self.buffer_epoch) {
            bytes.start.min(hazards.written.start)..bytes.end.max(hazards.written.end)
        } else {
            bytes
        };
        *hazards = BufferHazards { epoch: self.buffer_epoch, written };
        self.buffers_written = true;
    }

    fn order_buffers(&mut self) {
        self.before |= Stage::VERTEX_INPUT | Stage::TRANSFER;
        self.after |= Stage::VERTEX_INPUT | Stage::TRANSFER;
        self.readers |= AccessFlags::VERTEX_ATTRIBUTE_READ
            | AccessFlags::INDEX_READ
            | AccessFlags::TRANSFER_READ
            | AccessFlags::TRANSFER_WRITE;
        self.buffer_epoch += 1;
        (self.buffers_read, self.buffers_written) = (false, false);
    }

    pub fn make_visible_to_host(&mut self) {
        self.before |= Stage::TRANSFER;
        self.after |= Stage::HOST;
        self.readers |= AccessFlags::HOST_READ;
    }

    pub fn is_pending(&self) -> bool {
        !self.after.is_empty()
    }

    pub fn flush(&mut self, context: &Context, commands: vk::CommandBuffer) {
        if !self.is_pending() {
            return;
        }
        let memory =
            [vk::MemoryBarrier::default().src_access_mask(AccessFlags::TRANSFER_WRITE).dst_access_mask(self.readers)];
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
