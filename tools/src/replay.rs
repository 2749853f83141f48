//! `fnavk replay`.

use std::path::{Path, PathBuf};
use std::time::Instant;
use std::{env, fs};

use FNA3D::abi::{FNAVK_CompileCounters, FNAVK_FinishCompiling, FNAVK_GetCompileCounters};
use anyhow::{Context, Result, bail, ensure};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::files;
use crate::library::{BUILT_IN, Choice, messages};
use crate::player::{Event, Options, Player};

#[derive(clap::Args)]
pub struct Arguments {
    /// A trace in FNA3D's format, plain or compressed with zstd
    trace: PathBuf,
    /// Plays through another libFNA3D: PATH or PATH:DRIVER
    #[arg(long, value_name = "LIB", default_value = BUILT_IN)]
    library: Choice,
    /// Shows no window
    #[arg(long)]
    headless: bool,
    /// Does not wait for the display
    #[arg(long)]
    no_vsync: bool,
    /// Turns on the library's debug mode, and prints all its messages
    #[arg(long)]
    debug: bool,
    /// Gives the background compiler all the time it needs, and counts the pipelines that draws still wait for
    #[arg(long, conflicts_with = "library")]
    compile_ahead: bool,
    /// Saves frames as DIR/frame-N.png
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// The frames to save, counted from 0 [default: all]
    #[arg(long, value_name = "N,...", value_delimiter = ',', requires = "out")]
    frames: Vec<u64>,
}

pub fn run(arguments: Arguments) -> Result<()> {
    let Arguments { trace, library, headless, no_vsync, debug, compile_ahead, out, frames: wanted } = arguments;
    ensure!(!is_being_recorded(&trace), "FNAVK_TRACE names this trace, and would overwrite it; unset it");
    let style = ProgressStyle::with_template("{wide_bar} {percent:>3}% {msg}")?;
    let progress =
        messages::PROGRESS.add(ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear));
    let mut reader = files::open_trace(&trace, &progress)?;
    let mut player =
        Player::new(&library, reader.parameters(), Options { headless, vsync: !(headless || no_vsync), debug })?;
    if !headless && !player.has_window() {
        progress.suspend(|| eprintln!("There is no display, so nothing is shown. --out DIR saves the frames."));
    }

    let (start, mut frames, mut draws) = (Instant::now(), 0, 0u64);
    while let Some(event) = player.step(&mut reader).with_context(|| format!("{}, frame {frames}", trace.display()))? {
        match event {
            Event::Draw => draws += 1,
            Event::Frame(present) => {
                if let Some(out) = out.as_ref().filter(|_| wanted.is_empty() || wanted.contains(&frames)) {
                    files::save_png(&player.backbuffer()?, &out.join(format!("frame-{frames}.png")))?;
                }
                player.call(present)?;
                frames += 1;
                progress.set_message(format!("frame {frames}"));
            }
            Event::Other if compile_ahead => FNAVK_FinishCompiling(player.device()),
            Event::Clear | Event::Other => {}
        }
    }
    player.finish()?;
    progress.finish_and_clear();
    println!("Played {frames} frames and {draws} draws in {:.2} s.", start.elapsed().as_secs_f64());
    if compile_ahead {
        print_compile_counters(&player);
    }
    match wanted.iter().find(|&&frame| frame >= frames) {
        Some(missing) if !player.is_closed() => {
            bail!("frame {missing} is not saved: the trace has {frames}, counted from 0")
        }
        _ => Ok(()),
    }
}

fn print_compile_counters(player: &Player) {
    let mut counters = FNAVK_CompileCounters::default();
    // SAFETY: there is room for the result.
    unsafe { FNAVK_GetCompileCounters(player.device(), &mut counters) };
    let FNAVK_CompileCounters { ready, linked, waited, .. } = counters;
    println!("Pipelines: {ready} ready, {linked} linked, {waited} waited for.");
}

fn is_being_recorded(trace: &Path) -> bool {
    let recording = env::var_os("FNAVK_TRACE").and_then(|path| fs::canonicalize(path).ok());
    recording.is_some() && recording == fs::canonicalize(trace).ok()
}
