//! The picture that `FNAVK_HUD` lays over the window: recent frame times, where they go, and the last frame's counts.

use std::collections::VecDeque;
use std::time::Duration;

use font8x8::legacy::BASIC_LEGACY;

pub const SIZE: [u32; 2] = [WIDTH as u32, HEIGHT as u32];

const WIDTH: usize = 256;
const HEIGHT: usize = 148;
const MARGIN: usize = 8;
const GLYPH: usize = 8;
const LINE: usize = 12;
const GRAPH_WIDTH: usize = WIDTH - 2 * MARGIN;
const GRAPH_HEIGHT: usize = 56;
const GRAPH_BOTTOM: usize = HEIGHT - MARGIN;

/// One frame's time flickers too fast to read, so the figures are means of this many.
const AVERAGED: usize = 30;
/// The frames whose slowest hundredth gives the 1% low.
const REMEMBERED: usize = 1000;
/// The share of a frame for which something must be busy to be what bounds it.
const BOUNDING_SHARE: f32 = 0.75;

type Color = [u8; 4];
const PANEL: Color = [16, 18, 26, 255];
const WELL: Color = [28, 32, 44, 255];
const LABEL: Color = [140, 150, 170, 255];
const FIGURE: Color = [240, 243, 250, 255];
const STEADY: Color = [80, 200, 130, 255];
const SPIKE: Color = [245, 95, 85, 255];
const COMPILE: Color = [250, 195, 70, 255];

#[derive(Clone, Copy, Debug, Default)]
pub struct Sample {
    pub frame_time: Duration,
    /// For how much of it the game's thread, the worker and the GPU were each busy.
    pub game_time: Duration,
    pub worker_time: Duration,
    pub gpu_time: Duration,
    /// Draws in this frame.
    pub draws: u64,
    /// Render passes in this frame.
    pub passes: u64,
    /// Pipelines compiled so far.
    pub pipelines: u64,
    pub memory_bytes: u64,
}

struct Bar {
    milliseconds: f32,
    /// The game's thread, the worker and the GPU.
    busy: [f32; 3],
    compiled: bool,
}

#[derive(Default)]
pub struct Hud {
    bars: VecDeque<Bar>,
    pipelines: u64,
}

impl Hud {
    /// Adds a frame, and paints all of `rgba`, which has [`SIZE`].
    pub fn paint(&mut self, sample: Sample, rgba: &mut [u8]) {
        if self.bars.len() == REMEMBERED {
            self.bars.pop_front();
        }
        let compiled = sample.pipelines > std::mem::replace(&mut self.pipelines, sample.pipelines);
        let times = [sample.frame_time, sample.game_time, sample.worker_time, sample.gpu_time];
        let [milliseconds, busy @ ..] = times.map(|time| time.as_secs_f32() * 1e3);
        self.bars.push_back(Bar { milliseconds, busy, compiled });

        let mut canvas = Canvas(rgba.as_chunks_mut().0);
        canvas.0.fill(PANEL);
        for (index, (label, figure)) in self.figures(&sample).iter().enumerate() {
            let (left, right) = if index % 2 == 0 { (MARGIN, 128) } else { (144, WIDTH - MARGIN) };
            let y = MARGIN + index / 2 * LINE;
            canvas.text(left, y, label, LABEL);
            canvas.text(right.saturating_sub(figure.len() * GLYPH), y, figure, FIGURE);
        }
        self.paint_graph(&mut canvas);
    }

    /// Two to a line.
    fn figures(&self, sample: &Sample) -> [(&'static str, String); 11] {
        let recent = || self.bars.iter().rev().take(AVERAGED);
        let mean = |time: &dyn Fn(&Bar) -> f32| recent().map(time).sum::<f32>() / recent().len() as f32;
        let (frame, busy) = (mean(&|bar| bar.milliseconds), [0, 1, 2].map(|index| mean(&|bar| bar.busy[index])));
        let busiest = ["game", "worker", "GPU"].into_iter().zip(busy).max_by(|a, b| a.1.total_cmp(&b.1));
        let bound = busiest.filter(|&(_, time)| time >= frame * BOUNDING_SHARE).map_or("waiting", |(name, _)| name);
        let mut times = Vec::from_iter(self.bars.iter().map(|bar| bar.milliseconds));
        let slowest = times.len().div_ceil(100);
        times.select_nth_unstable_by(slowest - 1, |a, b| b.total_cmp(a));
        let rate = |milliseconds: f32| format!("{:.0}", 1e3 / milliseconds.max(0.01));
        [
            ("ms", format!("{frame:.2}")),
            ("fps", rate(frame)),
            ("game", format!("{:.2}", busy[0])),
            ("1% low", rate(times[..slowest].iter().sum::<f32>() / slowest as f32)),
            ("worker", format!("{:.2}", busy[1])),
            ("draws", sample.draws.to_string()),
            ("GPU", format!("{:.2}", busy[2])),
            ("passes", sample.passes.to_string()),
            ("bound", bound.into()),
            ("MiB", (sample.memory_bytes >> 20).to_string()),
            ("pipelines", sample.pipelines.to_string()),
        ]
    }

    fn paint_graph(&self, canvas: &mut Canvas) {
        let shown = || self.bars.iter().rev().take(GRAPH_WIDTH);
        let mut sorted: Vec<f32> = shown().map(|bar| bar.milliseconds).collect();
        let median = *sorted.select_nth_unstable_by(shown().len() / 2, f32::total_cmp).1;
        // The scale follows the median in powers of two, so that it holds still and a spike does not flatten the rest.
        let top = (median * 1.75).max(1.0).log2().ceil().exp2();
        canvas.fill(MARGIN, GRAPH_BOTTOM - GRAPH_HEIGHT, GRAPH_WIDTH, GRAPH_HEIGHT, WELL);
        for (age, bar) in shown().enumerate() {
            let height = ((bar.milliseconds / top * GRAPH_HEIGHT as f32) as usize).clamp(1, GRAPH_HEIGHT);
            let color = match bar {
                Bar { compiled: true, .. } => COMPILE,
                Bar { milliseconds, .. } if *milliseconds > median * 1.5 => SPIKE,
                _ => STEADY,
            };
            canvas.fill(WIDTH - MARGIN - 1 - age, GRAPH_BOTTOM - height, 1, height, color);
        }
        canvas.text(MARGIN + 2, GRAPH_BOTTOM - GRAPH_HEIGHT + 2, &format!("{top} ms"), LABEL);
    }
}

struct Canvas<'a>(&'a mut [Color]);

impl Canvas<'_> {
    fn fill(&mut self, x: usize, y: usize, width: usize, height: usize, color: Color) {
        for row in self.0.chunks_exact_mut(WIDTH).skip(y).take(height) {
            row[x.min(WIDTH)..(x + width).min(WIDTH)].fill(color);
        }
    }

    fn text(&mut self, x: usize, y: usize, text: &str, color: Color) {
        for (place, character) in text.bytes().enumerate() {
            for (row, bits) in BASIC_LEGACY[usize::from(character & 127)].into_iter().enumerate() {
                for column in (0..GLYPH).filter(|column| bits >> column & 1 != 0) {
                    self.fill(x + place * GLYPH + column, y + row, 1, 1, color);
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn paint(samples: impl IntoIterator<Item = Sample>) -> Vec<Color> {
        let (mut hud, mut picture) = (Hud::default(), vec![[0; 4]; WIDTH * HEIGHT]);
        samples.into_iter().for_each(|sample| hud.paint(sample, picture.as_flattened_mut()));
        picture
    }

    fn frame(milliseconds: u64, pipelines: u64) -> Sample {
        Sample { frame_time: Duration::from_millis(milliseconds), pipelines, ..Sample::default() }
    }

    #[test]
    fn bars_show_time_spikes_and_compiles() {
        let picture = paint([frame(4, 0), frame(4, 0), frame(4, 0), frame(900, 0), frame(2, 1), frame(4, 1)]);
        let bar = |age: usize, color| {
            let column = (GRAPH_BOTTOM - GRAPH_HEIGHT..HEIGHT).map(|y| picture[y * WIDTH + WIDTH - MARGIN - 1 - age]);
            column.filter(|&pixel| pixel == color).count()
        };
        assert_eq!(
            [bar(0, STEADY), bar(1, COMPILE), bar(2, SPIKE)],
            [GRAPH_HEIGHT / 2, GRAPH_HEIGHT / 4, GRAPH_HEIGHT]
        );
    }

    #[test]
    fn the_busiest_bounds_the_frame_and_the_slowest_hundredth_gives_the_low() {
        let figures = |busy: [u64; 3]| {
            let [game_time, worker_time, gpu_time] = busy.map(Duration::from_millis);
            let (mut hud, sample) = (Hud::default(), Sample { game_time, worker_time, gpu_time, ..frame(10, 0) });
            let steady = || Bar { milliseconds: 10.0, busy: busy.map(|time| time as f32), compiled: false };
            hud.bars.extend([30.0, 50.0].map(|milliseconds| Bar { milliseconds, ..steady() }));
            hud.bars.extend(std::iter::repeat_with(steady).take(198));
            std::collections::BTreeMap::from(hud.figures(&sample))
        };
        let shown = figures([2, 1, 9]);
        assert_eq!(
            ["fps", "1% low", "game", "worker", "GPU"].map(|it| &shown[it]),
            ["100", "25", "2.00", "1.00", "9.00"]
        );
        let bounds = [[2, 1, 9], [10, 1, 9], [2, 8, 3], [2, 1, 3]].map(|busy| figures(busy)["bound"].clone());
        assert_eq!(bounds, ["GPU", "game", "worker", "waiting"]);
    }

    #[test]
    fn every_figure_shows_and_the_panel_is_opaque() {
        let plain = frame(4, 0);
        for changed in [
            Sample { draws: u64::MAX, ..plain },
            Sample { passes: 3, ..plain },
            Sample { gpu_time: Duration::from_millis(1), ..plain },
            Sample { pipelines: 3, ..plain },
            Sample { memory_bytes: 5 << 20, ..plain },
            Sample { frame_time: Duration::ZERO, ..plain },
            Sample { frame_time: Duration::MAX, ..plain },
        ] {
            let (picture, text) = (paint([changed]), ..WIDTH * (GRAPH_BOTTOM - GRAPH_HEIGHT));
            assert!(picture[text] != paint([plain])[text], "{changed:?}");
            assert!(picture.iter().all(|pixel| pixel[3] == 255));
        }
    }
}
