//! `fnavk compare`: plays a trace on two libraries in step, first by frames and then by the draws of one frame.

pub mod probe;

use std::cmp::Reverse;
use std::collections::HashMap;
use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use image::{Rgb, RgbImage};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::files;
use crate::library::Choice;
use probe::Probe;

#[derive(clap::Args)]
pub struct Arguments {
    /// A trace in FNA3D's format, plain or compressed with zstd
    trace: PathBuf,
    /// A libFNA3D: fnavk, PATH or PATH:DRIVER
    lib_a: Choice,
    /// The libFNA3D to compare it with
    lib_b: Choice,
    /// How far apart, of 255, a channel may be before its pixel differs
    #[arg(long, value_name = "LEVELS", default_value_t = 3)]
    tolerance: u8,
    /// How many pixels of a picture may differ
    #[arg(long, value_name = "PIXELS", default_value_t = 0)]
    allow: usize,
    /// The first frame to compare, counted from 0
    #[arg(long, value_name = "FRAME", default_value_t = 0)]
    from: u64,
    /// Lists every frame that differs, and in the worst of them every draw that adds to the difference
    #[arg(long)]
    keep_going: bool,
    /// Where to write the pictures
    #[arg(long, value_name = "DIR", default_value = "fnavk-compare")]
    out: PathBuf,
}

/// With `--keep-going`, the draws of this many frames are looked at. Reading back after each draw is slow.
const MOST_EXAMINED: usize = 4;

pub fn run(arguments: Arguments) -> Result<()> {
    files::open_trace(&arguments.trace, &ProgressBar::hidden())?;
    let (mut frame, mut differing, mut worst) = (arguments.from, 0, Vec::new());
    arguments.walk(None, |difference| {
        if difference.pixels > arguments.allow {
            println!("Frame {frame} differs: {difference}.");
            differing += 1;
            worst.push((frame, difference));
            worst.sort_by_key(|(_, difference)| Reverse(difference.pixels));
            worst.truncate(MOST_EXAMINED);
        }
        frame += 1;
        arguments.keep_going || differing == 0
    })?;
    let compared = frame - arguments.from;
    ensure!(compared > 0, "the trace has no finished frame to compare from frame {frame} on");
    if worst.is_empty() {
        println!("All {compared} frames are alike.");
        return Ok(());
    }
    if arguments.keep_going {
        println!("{differing} of {compared} frames differ.");
    }
    for (frame, difference) in worst {
        arguments.examine(frame, &difference)?;
    }
    bail!("the libraries differ; the pictures are in {}", arguments.out.display())
}

impl Arguments {
    /// Gives `visit` each pair of pictures, until it returns false: those of the frames, or of the draws within one.
    fn walk(&self, within: Option<u64>, mut visit: impl FnMut(Difference) -> bool) -> Result<()> {
        let mut a = Probe::start(&self.lib_a, &self.trace, self.from, within)?;
        let mut b = Probe::start(&self.lib_b, &self.trace, self.from, within)?;
        let style = ProgressStyle::with_template("{spinner} {pos} pictures compared")?;
        let progress = ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear);
        loop {
            let difference = match (a.receive()?, b.receive()?) {
                (None, None) => return Ok(()),
                (Some((place, a)), Some((_, b))) => Difference::new(place, a, b, self.tolerance)?,
                _ => bail!("one library stopped before the other"),
            };
            if !progress.suspend(|| visit(difference)) {
                return Ok(());
            }
            progress.inc(1);
        }
    }

    /// Names the first draw of a frame that differs or, with `--keep-going`, each that makes more pixels differ.
    fn examine(&self, frame: u64, difference: &Difference) -> Result<()> {
        let out = if self.keep_going { self.out.join(format!("frame-{frame}")) } else { self.out.clone() };
        self.save(&out, "frame", difference)?;
        let (mut differing, mut worst) = (HashMap::new(), None::<(usize, Difference)>);
        self.walk(Some(frame), |difference| {
            let surface = difference.place.rsplit_once(", in ").map_or("", |(_, surface)| surface).to_owned();
            let added = difference.pixels.saturating_sub(differing.insert(surface, difference.pixels).unwrap_or(0));
            if added == 0 || difference.pixels <= self.allow {
                return true;
            }
            match worst {
                None if !self.keep_going => println!("It first differs after {}: {difference}.", difference.place),
                _ => println!("Frame {frame} differs in {added} more after {}: {difference}.", difference.place),
            }
            if worst.as_ref().is_none_or(|(most, _)| added > *most) {
                worst = Some((added, difference));
            }
            self.keep_going
        })?;
        let Some((_, difference)) = worst else {
            println!("No single draw or clear of frame {frame} shows a difference.");
            return Ok(());
        };
        self.save(&out, "draw", &difference)
    }

    fn save(&self, out: &Path, name: &str, Difference { a, b, .. }: &Difference) -> Result<()> {
        // What differs is red, brighter for a wider gap, over a dim copy of the scene.
        let map = RgbImage::from_fn(a.width(), a.height(), |x, y| match gap(&a[(x, y)].0, &b[(x, y)].0) {
            gap if gap > self.tolerance => Rgb([gap.saturating_add(150), 0, 0]),
            _ => Rgb([a[(x, y)][1] / 4; 3]),
        });
        [("a", a), ("b", b), ("difference", &map)]
            .into_iter()
            .try_for_each(|(suffix, picture)| files::save_png(picture, &out.join(format!("{name}-{suffix}.png"))))
    }
}

struct Difference {
    place: String,
    a: RgbImage,
    b: RgbImage,
    pixels: usize,
    widest_gap: u8,
}

impl Difference {
    fn new(place: String, a: RgbImage, b: RgbImage, tolerance: u8) -> Result<Self> {
        ensure!(
            a.dimensions() == b.dimensions(),
            "the libraries drew at {:?} and {:?}",
            a.dimensions(),
            b.dimensions()
        );
        let (mut pixels, mut widest_gap) = (0, 0);
        if a.as_raw() != b.as_raw() {
            for gap in a.as_chunks().0.iter().zip(b.as_chunks().0).map(|(a, b)| gap(a, b)) {
                pixels += usize::from(gap > tolerance);
                widest_gap = widest_gap.max(gap);
            }
        }
        Ok(Self { place, a, b, pixels, widest_gap })
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{} of {} pixels, by up to {} of 255", self.pixels, self.a.len() / 3, self.widest_gap)
    }
}

fn gap(a: &[u8; 3], b: &[u8; 3]) -> u8 {
    a[0].abs_diff(b[0]).max(a[1].abs_diff(b[1])).max(a[2].abs_diff(b[2]))
}
