//! The thread that owns the queue: it optimises, encodes, submits and presents each batch while the game records the next.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, SyncSender};

use super::encoder::{Encoder, Redirection};
use super::present::{Acquired, Presenter};
use super::retirer::{InFlight, Recycled};
use super::submission::{Part, Submission};
use crate::log::lock;
use crate::recorder::{FinalPasses, Node, Optimiser, Recording, final_resolve};
use crate::vulkan::batch::{Batch, Disposal, PresentRequest};
use crate::vulkan::core::Result;

pub struct Worker {
    pub encoder: Encoder,
    pub optimiser: Optimiser,
    /// `None` if every frame is to be copied to the window.
    pub final_passes: Option<FinalPasses>,
    pub presenter: Presenter,
    pub in_flight: SyncSender<InFlight>,
    pub recycled: Arc<Recycled>,
    /// The count of passes at the last present.
    pub passes_at_present: u64,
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
        let is_owed = self.final_passes.as_mut().is_some_and(|last| last.are_owed_before(&batch.recording));
        let first = request.as_ref().and_then(|request| self.first_node_for_window(batch, request));
        let request = request.zip(batch.recording.presented());
        let request = request.map(|(request, image)| PresentRequest { image, ..request });
        let try_acquire = |(request, _)| self.presenter.acquire(request, *submission.acquired, false);
        let acquired = request.as_ref().zip(first).map(try_acquire);
        let is_resolve = first.is_some_and(|first| batch.recording.nodes[first].as_pass().is_none());
        let redirection = match (&request, first, &acquired) {
            (Some(request), Some(first), &Some(Acquired::Image(image))) => {
                let window = self.presenter.target(request, image, &self.encoder.resources[request.image], is_resolve);
                window.map(|window| Redirection { first, replaced: request.image, window })
            }
            _ => None,
        };
        let is_drawn = redirection.is_some();
        batch.is_kept = is_drawn && !is_resolve;
        let owed = self.final_passes.as_ref().filter(|_| is_owed).map(FinalPasses::kept);
        encode(&mut self.encoder, &mut submission, owed, &batch.recording, redirection)?;
        if let Some((last, first)) = self.final_passes.as_mut().zip(first).filter(|_| batch.is_kept) {
            last.keep(&mut batch.recording, first);
        }
        match request {
            Some(request) => self.present(submission, &request, acquired, is_drawn),
            None => self.submit(submission, None),
        }
    }

    /// The node from which on the batch could draw to the window's image. The request still names the backbuffer.
    fn first_node_for_window(&mut self, batch: &mut Batch, request: &PresentRequest) -> Option<usize> {
        let is_only_a_copy = request.overlay.is_none() && request.present_count() == 1;
        let final_passes = self.final_passes.as_mut().filter(|_| is_only_a_copy)?;
        final_resolve(&batch.recording, request.image).or_else(|| {
            let first = final_passes.consider(&mut batch.recording)?;
            let passes = batch.recording.nodes[first..].iter().filter_map(Node::as_pass);
            // What a batch disposes of would be gone before its passes could be drawn again.
            let can_redirect = passes.clone().all(|pass| self.encoder.can_redirect(&batch.recording, pass));
            (can_redirect && !batch.disposes_of_any_used_by(passes)).then_some(first)
        })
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
        work: Submission,
        request: &PresentRequest,
        acquired: Option<Acquired>,
        is_drawn: bool,
    ) -> Result {
        let (statistics, mut present_count, mut shown) =
            (&self.encoder.context.statistics, request.present_count(), false);
        let passes = statistics.passes.get();
        statistics.passes_in_frame.set(passes - std::mem::replace(&mut self.passes_at_present, passes));
        match acquired.unwrap_or_else(|| self.presenter.acquire(request, *work.acquired, false)) {
            Acquired::Image(image) => {
                shown =
                    if is_drawn { self.show(work, request, image)? } else { self.copy_and_show(work, request, image)? };
                present_count -= 1;
            }
            Acquired::NotYet => self.submit(work, None)?,
            Acquired::Never => return self.submit(work, None),
        }
        for _ in 0..present_count {
            let submission = self.fresh_submission()?;
            let Acquired::Image(image) = self.presenter.acquire(request, *submission.acquired, true) else {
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
    owed: Option<&Recording>,
    recording: &Recording,
    redirection: Option<Redirection<'_>>,
) -> Result {
    let part = if redirection.is_some() { Part::Present } else { Part::Work };
    let commands = submission.begin(part)?;
    let segments = submission.prepare_queries(part, recording.query_segments.len() as u32);
    let segments = segments.inspect_err(|&error| encoder.context.progress.fail(error)).ok();
    if let Some(owed) = owed {
        // The timer describes only the batch's own recording.
        let timer = encoder.timer.take();
        encoder.encode(commands, owed, None, None);
        encoder.timer = timer;
    }
    encoder.encode(commands, recording, segments, redirection);
    submission.end(part)
}
