//! `fnavk bench`: times libraries side by side, on the workloads, a trace or a directory of effects.

pub mod measure;
mod race;
mod runner;
mod workloads;

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use indicatif::ProgressBar;

use crate::files;
use crate::library::{BUILT_IN, Choice};
use measure::{Settings, percentile};
use runner::{Runner, failure, figures};

#[derive(clap::Args)]
#[command(override_usage = "fnavk bench [OPTIONS] <INPUT> [LIB]...\n       fnavk bench [OPTIONS] --workloads [LIB]...")]
pub struct Arguments {
    /// A trace to play, or a directory whose .fxb effects are loaded
    #[arg(required_unless_present = "workloads")]
    input: Option<PathBuf>,
    /// The libraries to time: fnavk (the default), PATH or PATH:DRIVER
    #[arg(value_name = "LIB")]
    libraries: Vec<Choice>,
    /// Plays eight workloads of FNA's call patterns instead of an input, and gives the first library's lead
    #[arg(long, conflicts_with = "latency")]
    workloads: bool,
    #[command(flatten)]
    race: race::Options,
    /// Each figure is the median of this many runs
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u16).range(1..))]
    runs: u16,
    #[command(flatten)]
    settings: Settings,
}

pub fn run(Arguments { mut input, mut libraries, workloads, race, runs, settings }: Arguments) -> Result<()> {
    // The workloads need no input, so the first operand is a library too.
    if workloads && let Some(first) = input.take() {
        libraries.insert(0, Choice::from(&*first.to_string_lossy()));
    }
    if libraries.is_empty() {
        libraries.push(BUILT_IN.into());
    }
    if cfg!(debug_assertions) && libraries.iter().any(Choice::is_built_in) {
        eprintln!("warning: this fnavk is a debug build, which is many times slower; build it with --release");
    }
    let runner = Runner { libraries, runs, settings };
    match input {
        None => race::run(&runner, &race),
        Some(directory) if directory.is_dir() => time_effects(&runner, &directory),
        Some(trace) => time_trace(&runner, &trace),
    }
}

fn time_trace(runner: &Runner, trace: &Path) -> Result<()> {
    files::open_trace(trace, &ProgressBar::hidden())?;
    let medians = runner.medians(|_, library| runner::play(library, &mut runner.command(library, trace)?))?;
    let columns = if runner.settings.latency { &measure::LATENCY_FIGURES } else { &measure::FIGURES[..4] };
    runner.print("milliseconds", columns, &medians);
    Ok(())
}

fn time_effects(runner: &Runner, directory: &Path) -> Result<()> {
    let paths = measure::effect_files(directory)?;
    ensure!(!paths.is_empty(), "{} has no .fxb files", directory.display());
    let medians = runner.medians(|_, library| {
        let mut times = Vec::new();
        while times.len() < paths.len() {
            let output = runner.command(library, directory)?.arg(format!("--from={}", times.len())).output()?;
            if !String::from_utf8_lossy(&output.stdout).contains(measure::READY) {
                return Err(failure(library, &output));
            }
            times.extend(figures(&output).concat());
            // The library refused the next effect or crashed on it. Another process takes the rest.
            if times.len() < paths.len() {
                times.push(f64::NAN);
            }
        }
        Ok(times)
    })?;

    for (library, times) in runner.libraries.iter().zip(&medians) {
        for (path, _) in paths.iter().zip(times).filter(|(_, time)| time.is_nan()) {
            eprintln!("warning: {library} does not load {}", path.display());
        }
    }
    let shared: Vec<usize> = (0..paths.len()).filter(|&i| medians.iter().all(|times| !times[i].is_nan())).collect();
    ensure!(!shared.is_empty(), "no effect loads in all the libraries");
    println!("CreateEffect on the {} of {} effects that every library loads", shared.len(), paths.len());
    let rows = medians.iter().map(|times| {
        let times: Vec<f64> = shared.iter().map(|&index| times[index]).collect();
        vec![times.iter().sum(), percentile(&times, 0.5), percentile(&times, 1.0)]
    });
    runner.print("milliseconds", &["total", "median effect", "longest effect"], &rows.collect::<Vec<_>>());
    Ok(())
}
