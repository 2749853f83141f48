//! `fnavk compare`: plays a trace on two libraries in step, first by frames and then by the draws of one frame.

pub mod probe;

use std::fmt;
use std::path::PathBuf;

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
    /// Where to write the pictures
    #[arg(long, value_name = "DIR", default_value = "fnavk-compare")]
    out: PathBuf,
}

pub fn run(arguments: Arguments) -> Result<()> {
    files::open_trace(&arguments.trace, &ProgressBar::hidden())?;
    let (frame, difference) = arguments.search(None)?;
    let Some(difference) = difference else {
        ensure!(frame > 0, "the trace has no finished frame to compare");
        println!("All {frame} frames are alike.");
        return Ok(());
    };
    println!("Frame {frame} differs: {difference}.");
    arguments.save("frame", &difference)?;
    match arguments.search(Some(frame))?.1 {
        Some(difference) => {
            println!("It first differs after {}: {difference}.", difference.place);
            arguments.save("draw", &difference)?;
        }
        None => println!("No single draw or clear of that frame shows a difference."),
    }
    bail!("the libraries differ; the pictures are in {}", arguments.out.display())
}

impl Arguments {
    /// Gives the number of pairs of pictures that are alike, and the first pair that is not.
    fn search(&self, within: Option<u64>) -> Result<(u64, Option<Difference>)> {
        let mut a = Probe::start(&self.lib_a, &self.trace, within)?;
        let mut b = Probe::start(&self.lib_b, &self.trace, within)?;
        let style = ProgressStyle::with_template("{spinner} {pos} pictures alike")?;
        let alike = ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear);
        loop {
            let difference = match (a.receive()?, b.receive()?) {
                (None, None) => return Ok((alike.position(), None)),
                (Some((place, a)), Some((_, b))) => Difference::new(place, a, b, self.tolerance)?,
                _ => bail!("one library stopped before the other"),
            };
            if difference.pixels > self.allow {
                return Ok((alike.position(), Some(difference)));
            }
            alike.inc(1);
        }
    }

    fn save(&self, name: &str, Difference { a, b, .. }: &Difference) -> Result<()> {
        // What differs is red, brighter for a wider gap, over a dim copy of the scene.
        let map = RgbImage::from_fn(a.width(), a.height(), |x, y| match gap(&a[(x, y)].0, &b[(x, y)].0) {
            gap if gap > self.tolerance => Rgb([gap.saturating_add(150), 0, 0]),
            _ => Rgb([a[(x, y)][1] / 4; 3]),
        });
        [("a", a), ("b", b), ("difference", &map)]
            .into_iter()
            .try_for_each(|(suffix, picture)| files::save_png(picture, &self.out.join(format!("{name}-{suffix}.png"))))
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
