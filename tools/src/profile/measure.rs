//! Plays a trace, and puts the library's reports in the trace's own terms: frames, draws, slots and markers.

use std::collections::VecDeque;
use std::ops::{Range, RangeInclusive};
use std::path::Path;
use std::rc::Rc;
use std::time::{Duration, Instant};

use FNA3D::abi::profiling;
use FNA3D::profile::{Position, Report, Work};
use FNA3D::trace::Call;
use anyhow::{Context, Result};
use indicatif::ProgressBar;

use crate::frames::Frames;
use crate::library::BUILT_IN;
use crate::player::{Event, Options, Player};
use crate::{files, text};

#[derive(Default)]
pub struct Frame {
    pub number: u64,
    pub rows: Vec<Row>,
    /// When the worker started on each submission, from the start of the run, and for how long it worked.
    pub worker: Vec<Range<Duration>>,
    pub dropped_transfers: Vec<(&'static str, usize)>,
}

pub struct Row {
    pub work: Work,
    pub gpu: Option<Range<Duration>>,
    /// Which of the frame's submissions it is in.
    pub submission: usize,
    /// These three are empty for all but the passes that the game asked for.
    pub targets: Rc<str>,
    pub draws: Option<RangeInclusive<u64>>,
    pub markers: Vec<Rc<str>>,
}

impl Row {
    pub fn gpu_time(&self) -> Option<Duration> {
        self.gpu.as_ref().map(|span| span.end - span.start)
    }
}

impl Frame {
    pub fn gpu_time(&self) -> Duration {
        self.rows.iter().filter_map(Row::gpu_time).sum()
    }

    pub fn worker_time(&self) -> Duration {
        self.worker.iter().map(|span| span.end - span.start).sum()
    }
}

/// A draw or a clear whose report has yet to come.
struct Action {
    position: Position,
    draw: Option<u64>,
    targets: Rc<str>,
    marker: Option<Rc<str>>,
}

struct Log<'a> {
    chosen: &'a Frames,
    start: Instant,
    actions: VecDeque<Action>,
    /// The last submission of each frame.
    frame_ends: Vec<u64>,
    frames: Vec<Frame>,
}

pub fn play(trace: &Path, chosen: &Frames, window: bool) -> Result<Vec<Frame>> {
    let mut reader = files::open_trace(trace, &ProgressBar::hidden())?;
    let options = Options { headless: !window, ..Options::default() };
    let mut player = Player::new(&BUILT_IN.into(), reader.parameters(), options)?;
    let device = player.device();
    let (actions, frame_ends, frames) = Default::default();
    let mut log = Log { chosen, start: Instant::now(), actions, frame_ends, frames };
    let (mut frame, mut draws, mut targets, mut marker) = (0, 0, Rc::<str>::from(text::targets(&[])), None);
    log.add(profiling::take_reports(device));
    while !chosen.are_before(frame) {
        let watch = |_: &mut Player, call: &Call| {
            if let Call::SetRenderTargets { targets: bound, .. } = call {
                targets = text::targets(bound).into();
            } else if let Call::SetStringMarker { text_with_nul } = call {
                marker = Some(text::marker(text_with_nul).into());
            } else if chosen.contains(frame) && (call.is_draw() || matches!(call, Call::Clear { .. })) {
                let (position, draw) = (profiling::position(device), call.is_draw().then_some(draws));
                log.actions.push_back(Action { position, draw, targets: targets.clone(), marker: marker.clone() });
            }
            Ok(())
        };
        let event = player.step_watched(&mut reader, watch);
        match event.with_context(|| format!("{}, frame {frame}", trace.display()))? {
            None => break,
            Some(Event::Draw) => draws += 1,
            Some(Event::Frame(present)) => {
                log.frame_ends.push(profiling::position(device).submission);
                player.call(present)?;
                log.add(profiling::take_reports(device));
                (frame, draws, marker) = (frame + 1, 0, None);
            }
            Some(Event::Clear | Event::Other) => {}
        }
    }
    player.finish()?;
    log.add(profiling::take_reports(device));
    chosen.check(frame)?;
    Ok(log.frames)
}

impl Log<'_> {
    fn add(&mut self, reports: Vec<Report>) {
        for Report { submission, started, worker, steps, dropped_transfers } in reports {
            let count = self.actions.partition_point(|action| action.position.submission <= submission);
            let actions = Vec::from_iter(self.actions.drain(..count));
            let number = self.frame_ends.partition_point(|&end| end < submission) as u64;
            if number == self.frame_ends.len() as u64 || !self.chosen.contains(number) {
                continue;
            }
            let mut frame = self.frames.pop_if(|last| last.number == number).unwrap_or_default();
            frame.number = number;
            for step in steps {
                let commands = if let Work::Pass(pass) = &step.work { pass.commands.clone() } else { 0..0 };
                let before = |command| actions.partition_point(|it| it.position < Position { submission, command });
                let own = &actions[before(commands.start)..before(commands.end)];
                let mut draws = own.iter().filter_map(|action| action.draw);
                let mut markers = Vec::from_iter(own.iter().filter_map(|action| action.marker.clone()));
                markers.dedup();
                frame.rows.push(Row {
                    work: step.work,
                    gpu: step.gpu,
                    submission: frame.worker.len(),
                    targets: own.last().map(|action| action.targets.clone()).unwrap_or_default(),
                    draws: draws.next().map(|first| first..=draws.next_back().unwrap_or(first)),
                    markers,
                });
            }
            let started = started.saturating_duration_since(self.start);
            frame.worker.push(started..started + worker);
            frame.dropped_transfers.extend(dropped_transfers);
            self.frames.push(frame);
        }
    }
}
