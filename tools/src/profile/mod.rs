//! `fnavk profile`: plays a trace with a timestamp after each pass and each run of transfers.

mod listing;
mod measure;
mod trace_events;

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use anyhow::{Context, Result};

use crate::frames::Frames;
use measure::Frame;

#[derive(clap::Args)]
pub struct Arguments {
    /// A trace in FNA3D's format, plain or compressed with zstd
    trace: PathBuf,
    /// The frames to list, counted from 0, such as 3,10-20
    #[arg(long, visible_alias = "frame", value_name = "LIST", default_value = Frames::ALL)]
    frames: Frames,
    /// Plays the trace this often, and lists each frame's fastest run
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
    runs: u32,
    /// Presents to a window without vsync, and times the copy to it too
    #[arg(long)]
    window: bool,
    /// Also writes trace-event JSON, which Perfetto opens
    #[arg(long, visible_alias = "perfetto", value_name = "FILE")]
    json: Option<PathBuf>,
}

pub fn run(Arguments { trace, frames: chosen, runs, window, json }: Arguments) -> Result<()> {
    let play = || measure::play(&trace, &chosen, window);
    let mut frames = play()?;
    for _ in 1..runs {
        for (best, next) in frames.iter_mut().zip(play()?) {
            if next.gpu_time() < best.gpu_time() {
                *best = next;
            }
        }
    }
    if let Some(path) = json {
        trace_events::save(&frames, &path).with_context(|| format!("cannot write {}", path.display()))?;
    }
    let mut out = BufWriter::new(io::stdout().lock());
    listing::write(&mut out, &frames)?;
    Ok(out.flush()?)
}
