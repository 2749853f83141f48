//! A command buffer with its pool and fence. A method that adds a command is called only inside `record`.

use crate::Result;
use crate::gpu::{Gpu, Image};
use crate::pipelines::Pass;
use ash::vk::{self, AccessFlags as Access, ImageLayout as Layout, PipelineStageFlags as Stage};

/// One side of an image barrier.
#[derive(Clone, Copy)]
pub struct Use(pub Stage, pub Access, pub Layout);

impl Use {
    pub const NONE: Self = Self(Stage::TOP_OF_PIPE, Access::NONE, Layout::UNDEFINED);
    pub const COPY_FROM: Self = Self(Stage::TRANSFER, Access::TRANSFER_READ, Layout::TRANSFER_SRC_OPTIMAL);
    pub const COPY_TO: Self = Self(Stage::TRANSFER, Access::TRANSFER_WRITE, Layout::TRANSFER_DST_OPTIMAL);
    pub const SAMPLED: Self = Self(Stage::FRAGMENT_SHADER, Access::SHADER_READ, Layout::SHADER_READ_ONLY_OPTIMAL);
    /// Sampled before, and its contents no longer matter.
    pub const SPENT: Self = Self(Stage::FRAGMENT_SHADER, Access::NONE, Layout::UNDEFINED);
    pub const COLOR: Self = Self(
        Stage::COLOR_ATTACHMENT_OUTPUT,
        Access::from_raw(Access::COLOR_ATTACHMENT_READ.as_raw() | Access::COLOR_ATTACHMENT_WRITE.as_raw()),
        Layout::COLOR_ATTACHMENT_OPTIMAL,
    );
    pub const DEPTH: Self = Self(
        Stage::from_raw(Stage::EARLY_FRAGMENT_TESTS.as_raw() | Stage::LATE_FRAGMENT_TESTS.as_raw()),
        Access::from_raw(
            Access::DEPTH_STENCIL_ATTACHMENT_READ.as_raw() | Access::DEPTH_STENCIL_ATTACHMENT_WRITE.as_raw(),
        ),
        Layout::DEPTH_STENCIL_ATTACHMENT_OPTIMAL,
    );
}

pub struct Commands<'a> {
    pub gpu: &'a Gpu,
    pub buffer: vk::CommandBuffer,
    pool: vk::CommandPool,
    fence: vk::Fence,
}

/// Adds one command, of the core unless an extension's table is named.
macro_rules! command {
    ($commands:expr, $table:ident.$name:ident($($argument:expr),*)) => {
        // SAFETY: the buffer is recording on this thread, and no handle is ever destroyed.
        unsafe { $commands.gpu.$table.$name($commands.buffer, $($argument),*) }
    };
    ($commands:expr, $name:ident($($argument:expr),*)) => { command!($commands, device.$name($($argument),*)) };
}
pub(crate) use command;

impl Gpu {
    pub fn commands(&self) -> Result<Commands<'_>> {
        let pool = vk::CommandPoolCreateInfo::default().queue_family_index(self.family);
        let fence = vk::FenceCreateInfo::default().flags(vk::FenceCreateFlags::SIGNALED);
        // SAFETY: the descriptions are complete.
        unsafe {
            let pool = self.device.create_command_pool(&pool, None)?;
            let buffer = vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1);
            let buffer = self.device.allocate_command_buffers(&buffer)?[0];
            Ok(Commands { gpu: self, buffer, pool, fence: self.device.create_fence(&fence, None)? })
        }
    }
}

impl Commands<'_> {
    pub fn wait(&self) -> Result {
        // SAFETY: the fence is signalled or submitted.
        unsafe { self.gpu.device.wait_for_fences(&[self.fence], true, u64::MAX) }.map_err(Into::into)
    }

    pub fn record(&self, record: impl FnOnce()) -> Result {
        let begin = vk::CommandBufferBeginInfo::default().flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
        // SAFETY: callers wait for the last submission first.
        unsafe {
            self.gpu.device.reset_command_pool(self.pool, vk::CommandPoolResetFlags::empty())?;
            self.gpu.device.begin_command_buffer(self.buffer, &begin)?;
            record();
            Ok(self.gpu.device.end_command_buffer(self.buffer)?)
        }
    }

    pub fn submit(&self) -> Result {
        let (device, buffers) = (&self.gpu.device, [self.buffer]);
        // SAFETY: the buffer has been recorded, and only this thread uses the queue.
        unsafe {
            device.reset_fences(&[self.fence])?;
            Ok(device.queue_submit(
                self.gpu.queue,
                &[vk::SubmitInfo::default().command_buffers(&buffers)],
                self.fence,
            )?)
        }
    }

    /// Both timestamps wait for all earlier work, so that overlapping frames are not counted twice.
    pub fn timed(&self, queries: vk::QueryPool, first: u32, record: impl FnOnce()) {
        command!(self, cmd_reset_query_pool(queries, first, 2));
        command!(self, cmd_write_timestamp(Stage::BOTTOM_OF_PIPE, queries, first));
        record();
        command!(self, cmd_write_timestamp(Stage::BOTTOM_OF_PIPE, queries, first + 1));
    }

    /// One barrier that takes each image from one use to the next.
    pub fn barrier<const N: usize>(&self, changes: [(&Image, Use, Use); N]) {
        let (mut before, mut after) = (Stage::NONE, Stage::NONE);
        let barriers = changes.map(|(image, from, to)| {
            (before, after) = (before | from.0, after | to.0);
            let barrier = vk::ImageMemoryBarrier::default().image(image.handle).subresource_range(image.range);
            barrier.src_access_mask(from.1).dst_access_mask(to.1).old_layout(from.2).new_layout(to.2)
        });
        command!(self, cmd_pipeline_barrier(before, after, vk::DependencyFlags::empty(), &[], &[], &barriers));
    }

    pub fn publish_copies(&self) {
        let barrier = vk::MemoryBarrier::default().src_access_mask(Access::TRANSFER_WRITE);
        let barriers = [barrier.dst_access_mask(Access::MEMORY_READ | Access::HOST_READ)];
        let after = Stage::ALL_COMMANDS | Stage::HOST;
        command!(self, cmd_pipeline_barrier(Stage::TRANSFER, after, vk::DependencyFlags::empty(), &barriers, &[], &[]));
    }

    pub fn upload(&self, from: vk::Buffer, offset: usize, to: &Image, area: vk::Rect2D) {
        let region = region(area).buffer_offset(offset as u64);
        command!(self, cmd_copy_buffer_to_image(from, to.handle, Use::COPY_TO.2, &[region]));
    }

    pub fn download(&self, from: &Image, to: vk::Buffer) {
        command!(self, cmd_copy_image_to_buffer(from.handle, Use::COPY_FROM.2, to, &[region(from.extent.into())]));
    }

    pub fn pass(&self, pass: &Pass, draw: impl FnOnce()) {
        let begin = vk::RenderPassBeginInfo::default().render_pass(pass.handle).framebuffer(pass.framebuffer);
        let begin = begin.render_area(pass.extent.into()).clear_values(&pass.clears);
        command!(self, cmd_begin_render_pass(&begin, vk::SubpassContents::INLINE));
        draw();
        command!(self, cmd_end_render_pass());
    }

    /// Sets the viewport, with y upwards, and the scissor.
    pub fn cover(&self, extent: vk::Extent2D) {
        let (width, height) = (extent.width as f32, extent.height as f32);
        let viewport = vk::Viewport { x: 0.0, y: height, width, height: -height, min_depth: 0.0, max_depth: 1.0 };
        command!(self, cmd_set_viewport(0, &[viewport]));
        command!(self, cmd_set_scissor(0, &[extent.into()]));
    }

    pub fn blend(&self, source: vk::BlendFactor, destination: vk::BlendFactor, function: vk::BlendOp) {
        let equation = vk::ColorBlendEquationEXT {
            src_color_blend_factor: source,
            dst_color_blend_factor: destination,
            color_blend_op: function,
            src_alpha_blend_factor: source,
            dst_alpha_blend_factor: destination,
            alpha_blend_op: function,
        };
        command!(self, blending.cmd_set_color_blend_equation(0, &[equation]));
    }

    pub fn depth(&self, test: bool, write: bool, compare: vk::CompareOp) {
        command!(self, cmd_set_depth_test_enable(test));
        command!(self, cmd_set_depth_write_enable(write));
        command!(self, cmd_set_depth_compare_op(compare));
    }
}

fn region(vk::Rect2D { offset: vk::Offset2D { x, y }, extent }: vk::Rect2D) -> vk::BufferImageCopy {
    let layer = vk::ImageSubresourceLayers::default().aspect_mask(vk::ImageAspectFlags::COLOR).layer_count(1);
    let region = vk::BufferImageCopy::default().image_subresource(layer);
    region.image_offset(vk::Offset3D { x, y, z: 0 }).image_extent(extent.into())
}
