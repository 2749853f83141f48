//! What one submit needs. It is used again only after its fence.

use std::sync::Arc;
use std::time::Instant;

use ash::vk;

use crate::log::lock;
use crate::vulkan::core::{Context, Error, Owned, Result, attempt};

const QUERIES_IN_POOL: u32 = 256;

/// Only the present part waits for the window. It has the copy to the window, or else all of a recording that draws there.
#[derive(Clone, Copy)]
pub enum Part {
    Work,
    Present,
}

/// Has a query for each of a recording's query segments.
#[derive(Clone, Copy)]
pub struct QueryPools<'a>(&'a [Owned<vk::QueryPool>]);

impl QueryPools<'_> {
    pub fn query(&self, segment: u32) -> (vk::QueryPool, u32) {
        (*self.0[(segment / QUERIES_IN_POOL) as usize], segment % QUERIES_IN_POOL)
    }
}

pub struct Submission {
    pool: Owned<vk::CommandPool>,
    buffers: [vk::CommandBuffer; 2],
    has_begun: [bool; 2],
    fence: Owned<vk::Fence>,
    /// Signalled when the swapchain image may be written.
    pub acquired: Owned<vk::Semaphore>,
    /// Whether an image has been acquired with that semaphore, and not by an earlier submission.
    pub has_acquired: bool,
    query_pools: Vec<Owned<vk::QueryPool>>,
    segments: u32,
}

impl Submission {
    pub fn new(context: &Arc<Context>) -> Result<Self> {
        let info = vk::CommandPoolCreateInfo::default()
            .flags(vk::CommandPoolCreateFlags::TRANSIENT)
            .queue_family_index(context.adapter.queue_family);
        // SAFETY: plain creations; the buffers go with their pool.
        unsafe {
            let pool = context.own(|device| device.create_command_pool(&info, None))?;
            let info = vk::CommandBufferAllocateInfo::default().command_pool(*pool).command_buffer_count(2);
            let buffers = attempt("vkAllocateCommandBuffers", || context.device.allocate_command_buffers(&info))?;
            Ok(Self {
                pool,
                buffers: [buffers[0], buffers[1]],
                has_begun: [false; 2],
                has_acquired: false,
                fence: context.own(|device| device.create_fence(&Default::default(), None))?,
                acquired: context.own(|device| device.create_semaphore(&Default::default(), None))?,
                query_pools: Vec::new(),
                segments: 0,
            })
        }
    }

    pub fn begin(&mut self, part: Part) -> Result<vk::CommandBuffer> {
        let (device, commands) = (&self.pool.context.device, self.buffers[part as usize]);
        let info = vk::CommandBufferBeginInfo::default().flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
        // SAFETY: the pool is new or has been reset, and each part is begun once.
        attempt("vkBeginCommandBuffer", || unsafe { device.begin_command_buffer(commands, &info) })?;
        self.has_begun[part as usize] = true;
        Ok(commands)
    }

    /// Not tried again: a command buffer that fails to end is void.
    pub fn end(&self, part: Part) -> Result {
        // SAFETY: the part has been begun, and has no open pass or query.
        unsafe { self.pool.context.device.end_command_buffer(self.buffers[part as usize]) }
            .map_err(|result| Error { call: "vkEndCommandBuffer", result })
    }

    /// Resets a query for each segment, at the start of the part that has the recording.
    pub fn prepare_queries(&mut self, part: Part, segments: u32) -> Result<QueryPools<'_>> {
        let context = &self.pool.context;
        let info = vk::QueryPoolCreateInfo::default().query_type(vk::QueryType::OCCLUSION).query_count(QUERIES_IN_POOL);
        while (self.query_pools.len() as u32) < segments.div_ceil(QUERIES_IN_POOL) {
            // SAFETY: a plain creation.
            self.query_pools.push(context.own(|device| unsafe { device.create_query_pool(&info, None) })?);
            context.statistics.query_pools.add(1);
        }
        self.segments = segments;
        for (pool, count) in self.used_query_pools() {
            // SAFETY: the part is being recorded, and has no pass yet.
            unsafe { context.device.cmd_reset_query_pool(self.buffers[part as usize], pool, 0, count) };
        }
        Ok(QueryPools(&self.query_pools))
    }

    fn used_query_pools(&self) -> impl Iterator<Item = (vk::QueryPool, u32)> {
        let counts =
            (0..self.segments).step_by(QUERIES_IN_POOL as usize).map(|at| (self.segments - at).min(QUERIES_IN_POOL));
        self.query_pools.iter().map(|pool| **pool).zip(counts)
    }

    /// The present part signals `presentable`.
    pub fn submit(&self, presentable: Option<vk::Semaphore>) -> Result {
        let (context, [has_work, has_present]) = (&self.pool.context, self.has_begun);
        let acquired = self.has_acquired.then_some(*self.acquired);
        let parts = [
            vk::SubmitInfo::default().command_buffers(&self.buffers[..1]),
            // The first two calls set the same count, so their order matters.
            vk::SubmitInfo::default()
                .wait_dst_stage_mask(&[vk::PipelineStageFlags::TRANSFER])
                .wait_semaphores(acquired.as_slice())
                .command_buffers(&self.buffers[1..][..has_present.into()])
                .signal_semaphores(presentable.as_slice()),
        ];
        let parts = &parts[usize::from(!has_work)..1 + usize::from(has_present || self.has_acquired)];
        let queue = lock(&context.queue);
        // SAFETY: the fence is not in use, the parts have ended, and the lock gives this thread the queue.
        unsafe {
            attempt("vkResetFences", || context.device.reset_fences(&[*self.fence]))?;
            attempt("vkQueueSubmit", || context.device.queue_submit(*queue, parts, *self.fence))?;
        }
        context.statistics.submissions.add(1);
        Ok(())
    }

    /// Waits for the GPU, appends each segment's count, and makes the submission as new.
    pub fn finish(&mut self, counts: &mut Vec<u64>) -> Result {
        let (context, start) = (&self.pool.context, Instant::now());
        let device = &context.device;
        // SAFETY: it has been submitted; everything else happens after the fence.
        unsafe {
            // Vulkan promises that this ends, at worst with a lost device.
            loop {
                let limit = if context.progress.should_poll(start) { 0 } else { u64::MAX };
                match attempt("vkWaitForFences", || device.wait_for_fences(&[*self.fence], true, limit)) {
                    Err(error) if error.result == vk::Result::TIMEOUT => std::thread::yield_now(),
                    outcome => break outcome?,
                }
            }
            for (pool, count) in self.used_query_pools() {
                let (start, flags) = (counts.len(), vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WAIT);
                counts.resize(start + count as usize, 0);
                attempt("vkGetQueryPoolResults", || {
                    device.get_query_pool_results(pool, 0, &mut counts[start..], flags)
                })?;
            }
            attempt("vkResetCommandPool", || device.reset_command_pool(*self.pool, Default::default()))?;
        }
        (self.has_begun, self.has_acquired, self.segments) = Default::default();
        Ok(())
    }
}
