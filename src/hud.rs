//! The picture that `FNAVK_HUD` lays over the window: recent frame times and the last frame's figures.

use std::collections::VecDeque;
use std::time::Duration;

use font8x8::legacy::BASIC_LEGACY;

pub const SIZE: [u32; 2] = [WIDTH as u32, HEIGHT as u32];

const WIDTH: usize = 256;
const HEIGHT: usize = 112;
const MARGIN: usize = 8;
const GLYPH: usize = 8;
const LINE: usize = 12;
const GRAPH_WIDTH: usize = WIDTH - 2 * MARGIN;
const GRAPH_HEIGHT: usize = 56;
const GRAPH_BOTTOM: usize = HEIGHT - MARGIN;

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
        if self.bars.len() == GRAPH_WIDTH {
            self.bars.pop_front();
        }
        let compiled = sample.pipelines > std::mem::replace(&mut self.pipelines, sample.pipelines);
        self.bars.push_back(Bar { milliseconds: sample.frame_time.as_secs_f32() * 1e3, compiled });

        let mut canvas = Canvas(rgba.as_chunks_mut().0);
        canvas.0.fill(PANEL);
        // One frame's time flickers too fast to read.
        let recent = self.bars.iter().rev().take(30);
        let mean = recent.clone().map(|bar| bar.milliseconds).sum::<f32>() / recent.len() as f32;
        let figures = [
            ("ms", format!("{mean:.2}")),
            ("fps", format!("{:.0}", 1e3 / mean.max(0.001))),
            ("draws", sample.draws.to_string()),
            ("passes", sample.passes.to_string()),
            ("pipelines", sample.pipelines.to_string()),
            ("MiB", (sample.memory_bytes >> 20).to_string()),
        ];
        for (index, (label, figure)) in figures.iter().enumerate() {
            let (left, right) = if index % 2 == 0 { (MARGIN, 128) } else { (144, WIDTH - MARGIN) };
            let y = MARGIN + index / 2 * LINE;
            canvas.text(left, y, label, LABEL);
            canvas.text(right.saturating_sub(figure.len() * GLYPH), y, figure, FIGURE);
        }
        self.paint_graph(&mut canvas);
    }

    fn paint_graph(&self, canvas: &mut Canvas) {
        let mut sorted: Vec<f32> = self.bars.iter().map(|bar| bar.milliseconds).collect();
        let median = *sorted.select_nth_unstable_by(self.bars.len() / 2, f32::total_cmp).1;
        // The scale follows the median in powers of two, so that it holds still and a spike does not flatten the rest.
        let top = (median * 1.75).max(1.0).log2().ceil().exp2();
        canvas.fill(MARGIN, GRAPH_BOTTOM - GRAPH_HEIGHT, GRAPH_WIDTH, GRAPH_HEIGHT, WELL);
        for (age, bar) in self.bars.iter().rev().enumerate() {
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
    fn every_figure_shows_and_the_panel_is_opaque() {
        let plain = frame(4, 0);
        for changed in [
            Sample { draws: u64::MAX, ..plain },
            Sample { passes: 3, ..plain },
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
