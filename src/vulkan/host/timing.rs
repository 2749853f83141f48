//! Gives batches their timers while time is measured, and keeps the reports that come back.

use crate::profile::Report;
use crate::vulkan::batch::Batch;

#[derive(Default)]
pub struct Timing {
    /// The worker's and the GPU's time are added to the statistics.
    pub wants_totals: bool,
    /// Each submission leaves a report here.
    pub reports: Option<Vec<Report>>,
}

impl Timing {
    pub(in crate::vulkan) fn equip(&self, batch: &mut Batch) {
        if self.wants_totals || self.reports.is_some() {
            let timer = batch.timer.get_or_insert_default();
            (timer.is_detailed, timer.report.submission) = (self.reports.is_some(), batch.stamp);
        } else {
            batch.timer = None;
        }
    }

    pub(in crate::vulkan) fn collect(&mut self, batch: &mut Batch) {
        if let Some((reports, timer)) = self.reports.as_mut().zip(batch.timer.as_mut().filter(|it| it.is_detailed)) {
            reports.push(timer.report.clone());
            timer.report.steps.clear();
        }
    }
}
