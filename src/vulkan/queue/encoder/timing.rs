//! Times and describes what is encoded, for a batch that has a timer. A batch without one costs a test for each node.

use std::time::Instant;

use ash::vk;

use super::Encoder;
use super::resources::Resources;
use crate::profile::{Outline, PassWork, Step, Work};
use crate::recorder::{Node, Pass, Recording};

fn with_formats(resources: &Resources, pass: &Pass, work: PassWork) -> Work {
    let formats = resources.formats_of(&pass.targets);
    Work::Pass(PassWork { formats: formats.colors.into_iter().flatten().collect(), samples: formats.samples, ..work })
}

impl Encoder {
    /// Comes before the optimiser.
    pub fn start_timing(&mut self, recording: &Recording) {
        if let Some(timer) = &mut self.timer {
            timer.outline = timer.is_detailed.then(|| Outline::new(recording));
            timer.report.started = Instant::now();
        }
    }

    pub(super) fn time_start(&mut self, commands: vk::CommandBuffer, recording: &Recording) {
        if let Some(timer) = &mut self.timer {
            timer.begin(&self.context, commands, recording.nodes.len());
        }
    }

    /// Follows the encoding of one pass, or of a run of transfers.
    #[inline]
    pub(super) fn time_step(&mut self, commands: vk::CommandBuffer, recording: &Recording, nodes: &[Node]) {
        let Some(timer) = &mut self.timer else { return };
        let Some(outline) = &timer.outline else { return };
        let work = if let Some(pass) = nodes.iter().find_map(Node::as_pass) {
            with_formats(&self.resources, pass, outline.describe(recording, pass))
        } else {
            let counts = Outline::count_transfers(nodes);
            if counts.is_empty() {
                return;
            }
            let image = if let [Node::Transfer(only)] = nodes { only.images().next() } else { None };
            let size = image.map(|image| self.resources[image].shape.size).map(|[width, height, _]| [width, height]);
            Work::Transfers(counts, size)
        };
        timer.end_span(commands, Some(work));
    }

    pub(super) fn time_end(&mut self, commands: vk::CommandBuffer, recording: &Recording) {
        let Some(timer) = &mut self.timer else { return };
        timer.report.worker = timer.report.started.elapsed();
        let Some(outline) = timer.outline.take() else { return timer.end_span(commands, None) };
        for (pass, work) in outline.dropped_passes(recording) {
            timer.report.steps.push(Step { work: with_formats(&self.resources, pass, work), gpu: None });
        }
        timer.report.dropped_transfers = outline.dropped_transfers(recording);
    }

    /// Times the copy to the window, which `encode` adds to `commands`.
    pub fn time_present(&mut self, commands: vk::CommandBuffer, encode: impl FnOnce(&mut Self)) {
        if let Some(timer) = &mut self.timer {
            timer.start_span(commands);
        }
        encode(self);
        if let Some(timer) = &mut self.timer {
            timer.end_span(commands, Some(Work::Present));
        }
    }
}
