//! A slow or stopped GPU. Submissions wait in a backlog, and are passed down by whichever call first finds them due.

use std::collections::VecDeque;
use std::sync::{MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use ash::vk;

use crate::faults::fallible;
use crate::forward::copied;
use crate::loader::{Hook, typed_hooks};
use crate::state::{SHARED, Shared, next};

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Pace {
    #[default]
    Free,
    Slow(Duration),
    Held,
}

/// A copy of a `VkSubmitInfo` without extensions.
struct Batch {
    waits: Vec<vk::Semaphore>,
    stages: Vec<vk::PipelineStageFlags>,
    commands: Vec<vk::CommandBuffer>,
    signals: Vec<vk::Semaphore>,
}

struct Submission {
    batches: Vec<Batch>,
    fence: vk::Fence,
    due: Instant,
}

/// Its lock also stands for the queue, which the layer uses from several of the library's threads.
#[derive(Default)]
pub struct Backlog {
    pace: Pace,
    queue: Option<vk::Queue>,
    waiting: VecDeque<Submission>,
}

impl Backlog {
    pub fn len(&self) -> usize {
        self.waiting.len()
    }

    pub fn forget_queue(&mut self) {
        self.queue = None;
        self.waiting.clear();
    }

    fn holds_any(&self, fences: &[vk::Fence]) -> bool {
        self.waiting.iter().any(|submission| fences.contains(&submission.fence))
    }

    /// How long until the oldest submission may run.
    fn delay(&self) -> Duration {
        match (self.pace, self.waiting.front()) {
            (Pace::Held, _) | (_, None) => Duration::MAX,
            (Pace::Free, _) => Duration::ZERO,
            (Pace::Slow(_), Some(oldest)) => oldest.due.saturating_duration_since(Instant::now()),
        }
    }

    fn pass_down_due(&mut self, shared: &Shared) {
        while self.delay().is_zero() && self.pass_down_oldest(shared).is_some() {}
    }

    fn pass_down_oldest(&mut self, shared: &Shared) -> Option<()> {
        let (queue, submission) = (self.queue?, self.waiting.pop_front()?);
        let infos = Vec::from_iter(submission.batches.iter().map(|batch| {
            let info = vk::SubmitInfo::default().wait_semaphores(&batch.waits).wait_dst_stage_mask(&batch.stages);
            info.command_buffers(&batch.commands).signal_semaphores(&batch.signals)
        }));
        // SAFETY: the library must keep a submission's objects until its fence signals, and `self` guards the queue.
        let result =
            unsafe { next!(shared, PFN_vkQueueSubmit)(queue, infos.len() as u32, infos.as_ptr(), submission.fence) };
        assert_eq!(result, vk::Result::SUCCESS, "a held submission failed");
        Some(())
    }
}

pub fn set(shared: &Shared, pace: Pace) {
    let mut backlog = shared.queue();
    backlog.pace = pace;
    backlog.pass_down_due(shared);
    shared.pace_changed.notify_all();
}

/// Passes submissions down as they fall due, until `done`. Gives nothing if the limit comes first.
fn wait_until(limit: Duration, done: impl Fn(&Backlog) -> bool) -> Option<MutexGuard<'static, Backlog>> {
    let (start, mut backlog) = (Instant::now(), SHARED.queue());
    loop {
        backlog.pass_down_due(&SHARED);
        if done(&backlog) {
            return Some(backlog);
        }
        let nap = limit.checked_sub(start.elapsed())?.min(backlog.delay());
        backlog = SHARED.pace_changed.wait_timeout(backlog, nap).unwrap_or_else(PoisonError::into_inner).0;
    }
}

/// Uses the queue once everything submitted so far has been passed down.
pub fn in_turn(call: impl FnOnce() -> vk::Result) -> vk::Result {
    let _queue = wait_until(Duration::MAX, |backlog| backlog.waiting.is_empty());
    call()
}

pub fn finish_everything() {
    let mut backlog = SHARED.queue();
    while backlog.pass_down_oldest(&SHARED).is_some() {}
    SHARED.pace_changed.notify_all();
    if let Some(queue) = backlog.queue {
        // SAFETY: the queue's device is alive, and `backlog` guards the queue.
        let _ = unsafe { next!(PFN_vkQueueWaitIdle)(queue) };
    }
}

pub const HOOKS: &[Hook] = &typed_hooks! {
    PFN_vkQueueSubmit => submit,
    PFN_vkQueueWaitIdle => wait_for_queue,
    PFN_vkDeviceWaitIdle => wait_for_device,
    PFN_vkWaitForFences => wait_for_fences,
    PFN_vkGetFenceStatus => fence_status,
};

unsafe extern "system" fn submit(
    queue: vk::Queue,
    count: u32,
    infos: *const vk::SubmitInfo,
    fence: vk::Fence,
) -> vk::Result {
    // SAFETY: the caller's arguments, passed down or copied.
    fallible("vkQueueSubmit", || unsafe {
        let mut backlog = SHARED.queue();
        backlog.queue = Some(queue);
        let time = match backlog.pace {
            Pace::Free => return next!(PFN_vkQueueSubmit)(queue, count, infos, fence),
            Pace::Slow(time) => time,
            Pace::Held => Duration::ZERO,
        };
        let batches = copied(infos, count).into_iter().map(|info| {
            assert!(info.p_next.is_null(), "the layer cannot hold back a submission with extensions");
            Batch {
                waits: copied(info.p_wait_semaphores, info.wait_semaphore_count),
                stages: copied(info.p_wait_dst_stage_mask, info.wait_semaphore_count),
                commands: copied(info.p_command_buffers, info.command_buffer_count),
                signals: copied(info.p_signal_semaphores, info.signal_semaphore_count),
            }
        });
        let start = backlog.waiting.back().map_or(Instant::now(), |last| last.due.max(Instant::now()));
        backlog.waiting.push_back(Submission { batches: batches.collect(), fence, due: start + time });
        backlog.pass_down_due(&SHARED);
        vk::Result::SUCCESS
    })
}

unsafe extern "system" fn wait_for_queue(queue: vk::Queue) -> vk::Result {
    // SAFETY: the caller's argument, passed down.
    fallible("vkQueueWaitIdle", || in_turn(|| unsafe { next!(PFN_vkQueueWaitIdle)(queue) }))
}

unsafe extern "system" fn wait_for_device(device: vk::Device) -> vk::Result {
    // SAFETY: the caller's argument, passed down.
    fallible("vkDeviceWaitIdle", || in_turn(|| unsafe { next!(PFN_vkDeviceWaitIdle)(device) }))
}

unsafe extern "system" fn wait_for_fences(
    device: vk::Device,
    count: u32,
    fences: *const vk::Fence,
    all: vk::Bool32,
    timeout: u64,
) -> vk::Result {
    // SAFETY: the caller's arguments, passed down.
    let wait = || unsafe {
        let wanted = copied(fences, count);
        if wait_until(Duration::from_nanos(timeout), |backlog| !backlog.holds_any(&wanted)).is_none() {
            return vk::Result::TIMEOUT;
        }
        next!(PFN_vkWaitForFences)(device, count, fences, all, timeout)
    };
    // How many polls come too early depends on timing, so they are not counted and meet no fault.
    if timeout == 0 && wait() == vk::Result::TIMEOUT {
        return vk::Result::TIMEOUT;
    }
    fallible("vkWaitForFences", wait)
}

unsafe extern "system" fn fence_status(device: vk::Device, fence: vk::Fence) -> vk::Result {
    fallible("vkGetFenceStatus", || {
        if wait_until(Duration::ZERO, |backlog| !backlog.holds_any(&[fence])).is_none() {
            return vk::Result::NOT_READY;
        }
        // SAFETY: the caller's arguments, passed down.
        unsafe { next!(PFN_vkGetFenceStatus)(device, fence) }
    })
}
