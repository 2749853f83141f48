//! Timestamps around the steps of one batch. The timer travels with its batch, and exists only while time is measured.
//!
//! Each timestamp is written once all earlier work has finished, so the steps add up to the whole. A GPU that overlaps
//! two steps charges the overlap to the first. A failure costs the measurement and nothing else.

use std::sync::Arc;
use std::time::{Duration, Instant};

use ash::vk;

use crate::profile::{Outline, Report, Step, Work};
use crate::vulkan::core::{Context, Owned};

/// The ends of the work, and of each of two presents.
const FIXED_TIMESTAMPS: u32 = 6;

pub struct Timer {
    /// Whether each step is timed and described. Otherwise only the totals reach the statistics.
    pub is_detailed: bool,
    pub outline: Option<Outline>,
    pub report: Report,
    pool: Option<(Owned<vk::QueryPool>, u32)>,
    written: u32,
    /// The timestamp that ends each timed span, and the span's step in the report. It starts at the timestamp before.
    spans: Vec<(u32, Option<usize>)>,
}

impl Default for Timer {
    fn default() -> Self {
        let (steps, dropped_transfers, spans) = Default::default();
        let report =
            Report { submission: 0, started: Instant::now(), worker: Duration::ZERO, steps, dropped_transfers };
        Self { is_detailed: false, outline: None, report, pool: None, written: 0, spans }
    }
}

impl Timer {
    /// Makes room for the timestamps of so many steps, and writes the first. No pass is open in `commands`.
    pub fn begin(&mut self, context: &Arc<Context>, commands: vk::CommandBuffer, steps: usize) {
        let needed = (FIXED_TIMESTAMPS + if self.is_detailed { steps as u32 } else { 0 }).next_power_of_two();
        if context.adapter.timestamp_bits > 0 && self.pool.as_ref().is_none_or(|&(_, count)| count < needed) {
            let info = vk::QueryPoolCreateInfo::default().query_type(vk::QueryType::TIMESTAMP).query_count(needed);
            // SAFETY: a plain creation.
            let pool = context.own(|device| unsafe { device.create_query_pool(&info, None) });
            self.pool = pool.ok().map(|pool| (pool, needed));
        }
        if let Some((pool, count)) = &self.pool {
            // SAFETY: the command buffer is recording outside a pass, and the pool's last batch has run.
            unsafe { context.device.cmd_reset_query_pool(commands, **pool, 0, *count) };
        }
        self.start_span(commands);
    }

    /// Returns whether there was room for the timestamp.
    pub fn start_span(&mut self, commands: vk::CommandBuffer) -> bool {
        let Some((pool, _)) = self.pool.as_ref().filter(|&&(_, count)| self.written < count) else { return false };
        let stage = vk::PipelineStageFlags::BOTTOM_OF_PIPE;
        // SAFETY: the command buffer is recording, and the query has been reset and not written since.
        unsafe { pool.context.device.cmd_write_timestamp(commands, stage, **pool, self.written) };
        self.written += 1;
        true
    }

    /// Ends the span that the last timestamp started, and starts the next.
    pub fn end_span(&mut self, commands: vk::CommandBuffer, work: Option<Work>) {
        let step = work.filter(|_| self.is_detailed).map(|work| {
            self.report.steps.push(Step { work, gpu: None });
            self.report.steps.len() - 1
        });
        if self.start_span(commands) {
            self.spans.push((self.written - 1, step));
        }
    }

    /// Reads the timestamps of a batch that has run, into the report and the statistics.
    pub fn finish(&mut self, context: &Context) {
        context.statistics.worker_nanoseconds.add(self.report.worker.as_nanos() as u64);
        let (mut ticks, spans) = (vec![0u64; std::mem::take(&mut self.written) as usize], self.spans.drain(..));
        let Some((pool, _)) = self.pool.as_ref().filter(|_| !ticks.is_empty() && !context.progress.is_lost()) else {
            return;
        };
        // SAFETY: these queries have been written, and their submissions have finished.
        if unsafe { context.device.get_query_pool_results(**pool, 0, &mut ticks, vk::QueryResultFlags::TYPE_64) }
            .is_err()
        {
            return;
        }
        let mask = u64::MAX >> (u64::BITS - context.adapter.timestamp_bits.min(u64::BITS));
        let period = f64::from(context.limits().timestamp_period);
        let time = |ticks: u64| Duration::from_nanos(((ticks & mask) as f64 * period) as u64);
        for (end, step) in spans {
            let (start, end) = (ticks[end as usize - 1], ticks[end as usize]);
            // The counter wraps around. A span of half its range is a pair of timestamps that came out of order.
            let elapsed = end.wrapping_sub(start) & mask;
            let length = if elapsed <= mask / 2 { time(elapsed) } else { Duration::ZERO };
            context.statistics.gpu_nanoseconds.add(length.as_nanos() as u64);
            if let Some(step) = step {
                self.report.steps[step].gpu = Some(time(start)..time(start) + length);
            }
        }
    }
}
