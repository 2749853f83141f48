//! The thread that owns the queue: it optimises, encodes, submits and presents each batch while the game records the next.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, SyncSender};

use super::encoder::Encoder;
use super::present::{Acquired, Presenter};
use super::retirer::{InFlight, Recycled};
use super::submission::{Part, Submission};
use crate::log::lock;
use crate::recorder::{Optimiser, Recording};
use crate::vulkan::batch::{Batch, Disposal, PresentRequest};
use crate::vulkan::core::Result;

pub struct Worker {
    pub encoder: Encoder,
    pub optimiser: Optimiser,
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
        let submission = self.encode(&batch.recording)?;
        match request.zip(batch.recording.presented()) {
            Some((request, image)) => self.present(submission, &PresentRequest { image, ..request }),
            None => self.submit(submission, None),
        }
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

    fn encode(&mut self, recording: &Recording) -> Result<Submission> {
        let mut submission = self.fresh_submission()?;
        let commands = submission.begin(Part::Work)?;
        let segments = submission.prepare_queries(recording.query_segments.len() as u32);
        let segments = segments.inspect_err(|&error| self.encoder.context.progress.fail(error)).ok();
        self.encoder.encode(commands, recording, segments);
        submission.end(Part::Work)?;
        Ok(submission)
    }

    fn submit(&self, submission: Submission, presentable: Option<ash::vk::Semaphore>) -> Result {
        submission.submit(presentable)?;
        let _ = self.in_flight.send(InFlight::Submission(submission));
        Ok(())
    }

    /// The image is acquired as late as can be. If one is ready, the frame takes one submit; if not, its work goes first.
    fn present(&mut self, work: Submission, request: &PresentRequest) -> Result {
        let (statistics, mut present_count, mut shown) =
            (&self.encoder.context.statistics, request.present_count(), false);
        let passes = statistics.passes.get();
        statistics.passes_in_frame.set(passes - std::mem::replace(&mut self.passes_at_present, passes));
        match self.presenter.acquire(request, *work.acquired, false) {
            Acquired::Image(image) => {
                shown = self.show(work, request, image)?;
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
            shown |= self.show(submission, request, image)?;
        }
        self.encoder.context.statistics.presents.add(shown.into());
        Ok(())
    }

    fn show(&mut self, mut submission: Submission, request: &PresentRequest, image: u32) -> Result<bool> {
        let commands = submission.begin(Part::Present)?;
        let presentable =
            self.encoder.time_present(commands, |encoder| self.presenter.encode(encoder, commands, request, image));
        submission.end(Part::Present)?;
        self.submit(submission, presentable)?;
        Ok(self.presenter.present(request, image))
    }
}
