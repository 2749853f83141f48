//! The thread that owns the queue: it optimises, encodes, submits and presents each batch while the game records the next.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, SyncSender};

use super::encoder::{Encoder, Redirection};
use super::present::{Acquired, Presenter};
use super::retirer::{InFlight, Recycled};
use super::submission::{Part, Submission};
use crate::log::lock;
use crate::recorder::{FinalPasses, ImageId, Node, Optimiser, Recording, Stamp, final_resolve};
use crate::vulkan::batch::{Batch, Disposal, PresentRequest, Screen};
use crate::vulkan::core::Result;

pub struct Worker {
    pub encoder: Encoder,
    pub optimiser: Optimiser,
    /// Without it every frame is copied to the window, and `final_passes` stays empty.
    pub skips_present_copy: bool,
    pub final_passes: FinalPasses,
    pub presenter: Presenter,
    pub in_flight: SyncSender<InFlight>,
    pub recycled: Arc<Recycled>,
    /// The count of passes at the last present.
    pub passes_at_present: u64,
}

/// The nodes of a recording that could draw to a window's image, in place of the image `replaced`.
struct Plan {
    screen: Screen,
    first: usize,
    replaced: ImageId,
    is_resolve: bool,
}

impl Worker {
    pub fn work(mut self, batches: Receiver<Box<Batch>>) {
        let context = self.encoder.context.clone();
        for mut batch in batches {
            self.encoder.timer = batch.timer.take();
            // Barriers are tracked as if all that is encoded will run, so there is no going on after a failure.
            context.progress.guard(|| self.run(&mut batch));
            batch.timer = self.encoder.timer.take();
            context.progress.guard(|| {
                self.dispose_resources(&mut batch);
                Ok(())
            });
            let _ = self.in_flight.send(InFlight::Batch(batch));
        }
        context.wait_idle();
    }

    fn run(&mut self, batch: &mut Batch) -> Result {
        let (context, request) = (&self.encoder.context, batch.present.take());
        for creation in batch.creations.drain(..) {
            self.encoder.resources.add(context, creation);
        }
        if context.progress.is_lost() {
            return Ok(());
        }
        self.encoder.start_timing(&batch.recording);
        let image_of = |disposal: &Disposal| if let Disposal::Image(image) = *disposal { Some(image) } else { None };
        self.optimiser.run(&mut batch.recording, batch.disposals.iter().filter_map(image_of));
        let mut submission = self.fresh_submission()?;
        let is_missed = self.final_passes.are_owed_before(&batch.recording, !batch.disposals.is_empty());
        let is_continued = self.final_passes.are_continued();
        let planned = self.plan_for_window(batch, request.as_ref());
        let acquired = planned.as_ref().map(|plan| self.presenter.acquire(&plan.screen, &mut submission, false));
        let redirection = match (&planned, &acquired) {
            // A new image, of another window or swapchain, lacks the start of the frame.
            _ if is_continued && submission.has_acquired => None,
            (&Some(Plan { ref screen, first, replaced, is_resolve }), &Some(Acquired::Image(image))) => {
                let window = self.presenter.target(screen, image, &self.encoder.resources[replaced], is_resolve);
                window.map(|window| Redirection { first, replaced, window })
            }
            _ => None,
        };
        let is_drawn = redirection.is_some();
        let is_broken_off = is_continued && !is_drawn;
        if is_broken_off {
            self.final_passes.break_off();
        }
        let owed = if is_missed || is_broken_off { self.final_passes.kept() } else { &[] };
        encode(&mut self.encoder, &mut submission, owed, &batch.recording, redirection)?;
        let request = request.zip(batch.recording.presented());
        if let Some(plan) = planned.filter(|it| is_drawn && !it.is_resolve) {
            self.final_passes.keep(&mut batch.recording, plan.first);
            batch.kept = self.final_passes.kept().len() as Stamp;
        }
        match request {
            Some((request, image)) => {
                self.present(submission, &PresentRequest { image, ..request }, acquired, is_drawn)
            }
            None => self.submit(submission, None),
        }
    }

    /// The request still names the backbuffer.
    fn plan_for_window(&mut self, batch: &mut Batch, request: Option<&PresentRequest>) -> Option<Plan> {
        let is_only_a_copy = request.is_none_or(|it| it.overlay.is_none() && it.present_count() == 1);
        if !self.skips_present_copy || !is_only_a_copy {
            return None;
        }
        let resolve = request.and_then(|it| Some((final_resolve(&batch.recording, it.image)?, it.image)));
        let (first, replaced) = resolve.or_else(|| {
            let found @ (first, _) = self.final_passes.consider(&mut batch.recording)?;
            let passes = batch.recording.nodes[first..].iter().filter_map(Node::as_pass);
            // What a batch disposes of would be gone before its passes could be drawn again.
            let can_redirect = passes.clone().all(|pass| self.encoder.can_redirect(&batch.recording, pass));
            (can_redirect && !batch.disposes_of_any_used_by(passes)).then_some(found)
        })?;
        let screen = request.map(|it| it.screen.clone()).or_else(|| self.presenter.only_screen())?;
        Some(Plan { screen, first, replaced, is_resolve: resolve.is_some() })
    }

    fn dispose_resources(&mut self, batch: &mut Batch) {
        self.encoder.dispose(&batch.disposals, &mut batch.garbage);
        for disposal in &batch.disposals {
            if let Disposal::Window(window) = disposal {
                self.presenter.close(*window);
            }
        }
    }

    /// Without the memory for a new one, it waits for one that is in flight.
    fn fresh_submission(&self) -> Result<Submission> {
        let context = &self.encoder.context;
        loop {
            let returned = lock(&self.recycled.submissions).pop();
            let will_return = || context.statistics.submissions.get() > 0 && !context.progress.is_lost();
            // This does not spin, since `attempt` sleeps between its tries.
            match returned.map_or_else(|| Submission::new(context), Ok) {
                Err(error) if error.is_out_of_memory() && will_return() => {}
                outcome => return outcome,
            }
        }
    }

    fn submit(&self, submission: Submission, presentable: Option<ash::vk::Semaphore>) -> Result {
        submission.submit(presentable)?;
        let _ = self.in_flight.send(InFlight::Submission(submission));
        Ok(())
    }

    /// Unless it has been `acquired`, the image is acquired as late as can be. If one is ready, the frame takes one submit;
    /// if not, its work goes first. `is_drawn` says that the work has drawn to that image.
    fn present(
        &mut self,
        mut work: Submission,
        request: &PresentRequest,
        acquired: Option<Acquired>,
        is_drawn: bool,
    ) -> Result {
        let (statistics, mut present_count, mut shown) =
            (&self.encoder.context.statistics, request.present_count(), false);
        let passes = statistics.passes.get();
        statistics.passes_in_frame.set(passes - std::mem::replace(&mut self.passes_at_present, passes));
        match acquired.unwrap_or_else(|| self.presenter.acquire(&request.screen, &mut work, false)) {
            Acquired::Image(image) => {
                shown =
                    if is_drawn { self.show(work, request, image)? } else { self.copy_and_show(work, request, image)? };
                present_count -= 1;
            }
            Acquired::NotYet => self.submit(work, None)?,
            Acquired::Never => return self.submit(work, None),
        }
        for _ in 0..present_count {
            let mut submission = self.fresh_submission()?;
            let Acquired::Image(image) = self.presenter.acquire(&request.screen, &mut submission, true) else {
                lock(&self.recycled.submissions).push(submission);
                break;
            };
            shown |= self.copy_and_show(submission, request, image)?;
        }
        self.encoder.context.statistics.presents.add(shown.into());
        Ok(())
    }

    fn copy_and_show(&mut self, mut submission: Submission, request: &PresentRequest, image: u32) -> Result<bool> {
        let commands = submission.begin(Part::Present)?;
        self.encoder.time_present(commands, |encoder| self.presenter.encode(encoder, commands, request, image));
        submission.end(Part::Present)?;
        self.show(submission, request, image)
    }

    fn show(&mut self, submission: Submission, request: &PresentRequest, image: u32) -> Result<bool> {
        self.submit(submission, self.presenter.presentable(request, image))?;
        Ok(self.presenter.present(request, image))
    }
}

/// Encodes the passes that are `owed`, and then the recording.
fn encode(
    encoder: &mut Encoder,
    submission: &mut Submission,
    owed: &[Recording],
    recording: &Recording,
    redirection: Option<Redirection<'_>>,
) -> Result {
    let part = if redirection.is_some() { Part::Present } else { Part::Work };
    let commands = submission.begin(part)?;
    let segments = submission.prepare_queries(part, recording.query_segments.len() as u32);
    let segments = segments.inspect_err(|&error| encoder.context.progress.fail(error)).ok();
    // The timer describes only the batch's own recording, and the owed passes' queries have been counted.
    let timer = encoder.timer.take();
    owed.iter().for_each(|owed| encoder.encode(commands, owed, None, None));
    encoder.timer = timer;
    encoder.encode(commands, recording, segments, redirection);
    submission.end(part)
}
