//! Acquires and presents swapchain images, and makes each window's swapchain again when it no longer suits.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use ash::vk;
use rustc_hash::FxHashMap;

use super::compose::compose;
use super::swapchain::{Swapchain, waits_for_display};
use crate::log::{self, lock};
use crate::options::Options;
use crate::vulkan::batch::{PresentRequest, Screen};
use crate::vulkan::core::{Context, Error, Features, Result, attempt};
use crate::vulkan::objects::{Access, Image};
use crate::vulkan::queue::encoder::Encoder;
use crate::vulkan::queue::submission::Submission;
use crate::window::WindowKey;

/// Long enough for a slow frame to give its image back.
const ACQUIRE_LIMIT: Duration = Duration::from_millis(500);
/// For a window that has stopped taking frames, so that the game keeps moving.
const STALLED_LIMIT: Duration = Duration::from_millis(30);
/// Without vsync an image is never long in coming, and a frame that has one before it is encoded can be drawn to it.
const UNSYNCHRONIZED_LIMIT: Duration = Duration::from_millis(1);
const PRESENT_WAIT_LIMIT: Duration = Duration::from_millis(50);

pub enum Acquired {
    Image(u32),
    NotYet,
    /// The window takes no image in this frame.
    Never,
}

pub struct Presenter {
    context: Arc<Context>,
    options: Options,
    swapchains: FxHashMap<WindowKey, Swapchain>,
}

impl Presenter {
    pub fn new(context: Arc<Context>, options: Options) -> Self {
        Self { context, options, swapchains: FxHashMap::default() }
    }

    pub fn close(&mut self, window: WindowKey) {
        self.swapchains.remove(&window);
    }

    /// Where the next frame is sure to go, if passes can draw there.
    pub fn only_screen(&self) -> Option<Screen> {
        let only = self.swapchains.values().next().filter(|it| self.swapchains.len() == 1 && !it.targets.is_empty())?;
        Some(Screen { surface: only.surface.clone(), desc: only.desc })
    }

    fn swapchain(&mut self, Screen { surface, desc }: &Screen) -> Result<Option<&mut Swapchain>> {
        let is_of_surface = |swapchain: &Swapchain| Arc::ptr_eq(&swapchain.surface, surface);
        if !self.swapchains.get(&surface.window).is_some_and(|it| is_of_surface(it) && it.suits(*desc)) {
            let old = self.swapchains.remove(&surface.window).filter(is_of_surface);
            let new = Swapchain::new(&self.context, surface, *desc, old.as_ref(), &self.options)?;
            drop(old);
            self.context.statistics.swapchains.add(new.is_some().into());
            *lock(&surface.info) = new.as_ref().map(|new| new.info);
            self.swapchains.extend(new.map(|new| (surface.window, new)));
        }
        Ok(self.swapchains.get_mut(&surface.window))
    }

    fn try_acquire(&mut self, screen: &Screen, submission: &mut Submission, wait: bool) -> Result<Acquired> {
        let Some(swapchain) = self.swapchain(screen)? else { return Ok(Acquired::Never) };
        if let Some(image) = swapchain.acquired {
            return Ok(Acquired::Image(image));
        }
        let limit = match (wait, swapchain.timed_out) {
            (false, _) if waits_for_display(swapchain.info.mode) => Duration::ZERO,
            (false, _) => UNSYNCHRONIZED_LIMIT,
            (true, false) => ACQUIRE_LIMIT,
            (true, true) => STALLED_LIMIT,
        };
        if swapchain.frame_callbacks.as_mut().is_some_and(|callbacks| !callbacks.wait(limit)) {
            swapchain.timed_out |= wait;
            return Ok(Acquired::NotYet);
        }
        let (nanoseconds, functions) = (limit.as_nanos() as u64, &swapchain.handle.context.swapchains);
        let acquired = *submission.acquired;
        // SAFETY: only this thread uses the swapchain, and the semaphore has nothing pending.
        let acquire =
            || unsafe { functions.acquire_next_image(*swapchain.handle, nanoseconds, acquired, vk::Fence::null()) };
        match attempt("vkAcquireNextImageKHR", acquire) {
            Ok((image, suboptimal)) => {
                (swapchain.is_suboptimal, swapchain.timed_out) = (suboptimal, false);
                (swapchain.acquired, submission.has_acquired) = (Some(image), true);
                if let Some(target) = swapchain.targets.get_mut(image as usize) {
                    target.hazards.access = Access::Acquired;
                }
                Ok(Acquired::Image(image))
            }
            Err(Error { result: vk::Result::NOT_READY | vk::Result::TIMEOUT, .. }) => {
                swapchain.timed_out |= wait;
                Ok(Acquired::NotYet)
            }
            Err(error) => Err(error),
        }
    }

    /// Gives the same image until that has been presented. If it gives one, the submission must be submitted.
    pub fn acquire(&mut self, screen: &Screen, submission: &mut Submission, wait: bool) -> Acquired {
        if screen.surface.lost.load(Ordering::Relaxed) {
            return Acquired::Never;
        }
        self.try_acquire(screen, submission, wait).unwrap_or_else(|error| {
            self.recover(screen, error);
            // The try that waits makes a new swapchain.
            if error.result == vk::Result::ERROR_OUT_OF_DATE_KHR { Acquired::NotYet } else { Acquired::Never }
        })
    }

    fn recover(&mut self, screen: &Screen, error: Error) {
        match error.result {
            vk::Result::ERROR_OUT_OF_DATE_KHR | vk::Result::TIMEOUT | vk::Result::NOT_READY => {}
            vk::Result::ERROR_SURFACE_LOST_KHR => screen.surface.lost.store(true, Ordering::Relaxed),
            // Not a lack of video memory: the next frame tries again, with the old swapchain's memory to spare.
            vk::Result::ERROR_DEVICE_LOST | vk::Result::ERROR_OUT_OF_HOST_MEMORY => self.context.progress.fail(error),
            _ => log::warn!("a frame was not presented: {error}"),
        }
        self.close(screen.surface.window);
    }

    /// The acquired image, if it can stand for `replaced`. A pass gives the same colours in either order of channels, but
    /// a resolve cannot change the order.
    pub fn target(&mut self, screen: &Screen, image: u32, replaced: &Image, is_resolve: bool) -> Option<&mut Image> {
        let target = self.swapchains.get_mut(&screen.surface.window)?.targets.get_mut(image as usize)?;
        let suits =
            if is_resolve { target.format == replaced.format } else { replaced.surface_format.is_unorm8_with_alpha() };
        (suits && target.shape.size == replaced.shape.size).then_some(target)
    }

    /// Copies the frame to the acquired image.
    pub fn encode(&mut self, encoder: &mut Encoder, commands: vk::CommandBuffer, request: &PresentRequest, image: u32) {
        if let Some(swapchain) = self.swapchains.get_mut(&request.screen.surface.window) {
            compose(encoder, commands, request, swapchain, image, self.options.scale_nearest);
        }
    }

    /// The semaphore that must be signalled when the acquired image has its picture.
    pub fn presentable(&self, request: &PresentRequest, image: u32) -> Option<vk::Semaphore> {
        Some(*self.swapchains.get(&request.screen.surface.window)?.images[image as usize].1)
    }

    /// Returns whether the window took the image.
    pub fn present(&mut self, request: &PresentRequest, image: u32) -> bool {
        let Some(swapchain) = self.swapchains.get_mut(&request.screen.surface.window) else { return false };
        let context = &self.context;
        let paced = self.options.frames_in_flight == 1
            && context.has(Features::PRESENT_WAIT)
            && waits_for_display(swapchain.info.mode);
        swapchain.acquired = None;
        swapchain.last_present_id += 1;
        let (handles, images, ids) = ([*swapchain.handle], [image], [swapchain.last_present_id]);
        let (presentable, mut id) =
            ([*swapchain.images[image as usize].1], vk::PresentIdKHR::default().present_ids(&ids));
        let mut info =
            vk::PresentInfoKHR::default().wait_semaphores(&presentable).swapchains(&handles).image_indices(&images);
        if paced {
            info = info.push_next(&mut id);
        }
        if let Some(callbacks) = &mut swapchain.frame_callbacks {
            callbacks.request();
        }
        // SAFETY: the image is acquired, its semaphore's signal is submitted, and the lock gives this thread the queue.
        let present = || unsafe { context.swapchains.queue_present(*lock(&context.queue), &info) };
        match attempt("vkQueuePresentKHR", present) {
            Ok(suboptimal) => swapchain.is_suboptimal |= suboptimal,
            Err(error) => {
                self.recover(&request.screen, error);
                return false;
            }
        }
        swapchain.stays_suboptimal &= swapchain.is_suboptimal;
        if paced {
            // The frame counts as in flight until it is on the screen.
            let limit = PRESENT_WAIT_LIMIT.as_nanos() as u64;
            // SAFETY: only this thread uses the swapchain, and the id has been presented.
            let wait = || unsafe { context.present_wait.wait_for_present(handles[0], ids[0], limit) };
            // Trouble with the window shows at the next acquire, but a lost device may be reported only here.
            if let Some(error) = attempt("vkWaitForPresentKHR", wait).err().filter(Error::is_device_lost) {
                context.progress.lose(error);
            }
        }
        true
    }
}
