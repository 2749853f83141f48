//! The thread that owns the queue: it encodes, submits and presents each batch while the game records the next.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, SyncSender};

use super::batch::{Batch, Departure};
use super::encoder::Backend;
use super::error::Result;
use super::present::{Acquired, PresentRequest, Presenter};
use super::retirer::{Flight, Returns};
use super::submission::{Part, Submission};
use crate::log::lock;
use crate::recorder::Recording;

pub struct Worker {
    pub backend: Backend,
    pub presenter: Presenter,
    pub flights: SyncSender<Flight>,
    pub returns: Arc<Returns>,
}

impl Worker {
    pub fn work(mut self, batches: Receiver<Box<Batch>>) {
        let context = self.backend.context.clone();
        for mut batch in batches {
            // Barriers are tracked as if all that is encoded will run, so there is no going on after a failure.
            context.progress.guard(|| self.run(&mut batch));
            context.progress.guard(|| {
                self.see_off(&mut batch);
                Ok(())
            });
            let _ = self.flights.send(Flight::Batch(batch));
        }
        context.wait_idle();
    }

    fn run(&mut self, batch: &mut Batch) -> Result {
        let (context, request) = (&self.backend.context, batch.present.take());
        for arrival in batch.arrivals.drain(..) {
            self.backend.resources.arrive(context, arrival);
        }
        if context.progress.is_lost() {
            return Ok(());
        }
        let submission = self.encode(&batch.recording)?;
        match request {
            Some(request) => self.present(submission, &request),
            None => self.submit(submission, None),
        }
    }

    fn see_off(&mut self, batch: &mut Batch) {
        self.backend.depart(&batch.departures, &mut batch.garbage);
        for departure in &batch.departures {
            if let Departure::Window(window) = departure {
                self.presenter.close(*window);
            }
        }
    }

    /// Without the memory for a new one, it waits for one that is in flight.
    fn fresh_submission(&self) -> Result<Submission> {
        let context = &self.backend.context;
        loop {
            let returned = lock(&self.returns.submissions).pop();
            let will_return = || context.statistics.submissions.get() > 0 && !context.progress.is_lost();
            // Each failed try has slept.
            match returned.map_or_else(|| Submission::new(context), Ok) {
                Err(error) if error.is_out_of_memory() && will_return() => {}
                outcome => return outcome,
            }
        }
    }

    fn encode(&mut self, recording: &Recording) -> Result<Submission> {
        let mut submission = self.fresh_submission()?;
        let commands = submission.begin(Part::Work)?;
        let spans = submission.prepare_queries(recording.spans.len() as u32);
        let spans = spans.inspect_err(|&error| self.backend.context.progress.fail(error)).ok();
        self.backend.encode(commands, recording, spans);
        submission.end(Part::Work)?;
        Ok(submission)
    }

    fn submit(&self, submission: Submission, presentable: Option<ash::vk::Semaphore>) -> Result {
        submission.submit(presentable)?;
        let _ = self.flights.send(Flight::Submission(submission));
        Ok(())
    }

    /// The image is acquired as late as can be. If one is ready, the frame takes one submit; if not, its work goes first.
    fn present(&mut self, work: Submission, request: &PresentRequest) -> Result {
        let (mut turns, mut shown) = (request.turns(), false);
        match self.presenter.acquire(request, *work.acquired, false) {
            Acquired::Image(image) => {
                shown = self.show(work, request, image)?;
                turns -= 1;
            }
            Acquired::NotYet => self.submit(work, None)?,
            Acquired::Never => return self.submit(work, None),
        }
        for _ in 0..turns {
            let submission = self.fresh_submission()?;
            let Acquired::Image(image) = self.presenter.acquire(request, *submission.acquired, true) else {
                lock(&self.returns.submissions).push(submission);
                break;
            };
            shown |= self.show(submission, request, image)?;
        }
        self.backend.context.statistics.presents.add(shown.into());
        Ok(())
    }

    fn show(&mut self, mut submission: Submission, request: &PresentRequest, image: u32) -> Result<bool> {
        let commands = submission.begin(Part::Present)?;
        let presentable = self.presenter.encode(&mut self.backend, commands, request, image);
        submission.end(Part::Present)?;
        self.submit(submission, presentable)?;
        Ok(self.presenter.present(request, image))
    }
}
