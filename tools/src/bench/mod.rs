//! `fnavk bench`: times libraries side by side, on the workloads, the scenes, the exports, traces or effects.

pub mod exports;
mod fna;
pub mod measure;
mod race;
mod runner;
mod workloads;

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use clap::ArgGroup;
use indicatif::ProgressBar;

use crate::files;
use crate::library::{BUILT_IN, Choice};
use fna::Program;
use measure::{FIGURES, Settings, percentile};
use race::Race;
use runner::Runner;
use workloads::definition::WORKLOADS;

const USAGE: &str = "fnavk bench [OPTIONS] <INPUT> [LIB]...
       fnavk bench [OPTIONS] <--workloads|--scenes <FNA_DLL>|--exports|--fna-exports <FNA_DLL>> [LIB]...";
/// The drivers' own shader caches would hide the cost of compiling.
const COLD_CACHES: [(&str, &str); 2] = [("__GL_SHADER_DISK_CACHE", "0"), ("MESA_SHADER_CACHE_DISABLE", "true")];
const TRACE_ENDINGS: [&str; 4] = [".trace", ".trace.zst", ".bin", ".bin.zst"];

#[derive(clap::Args)]
#[command(override_usage = USAGE)]
#[command(group = ArgGroup::new("suite").args(["workloads", "scenes", "exports", "fna_exports"])
    .conflicts_with("latency"))]
#[command(group = ArgGroup::new("fna").args(["scenes", "fna_exports"])
    .conflicts_with_all(["vsync", "headless", "skip"]))]
#[command(group = ArgGroup::new("whole-frames").args(["workloads", "scenes"]))]
#[command(group = ArgGroup::new("calls").args(["exports", "fna_exports"]).conflicts_with_all(["vsync", "skip"]))]
pub struct Arguments {
    /// A trace to play, or a directory of .fxb effects or else of traces
    #[arg(required_unless_present = "suite")]
    input: Option<PathBuf>,
    /// The libraries to time: fnavk (the default), PATH or PATH:DRIVER
    #[arg(value_name = "LIB")]
    libraries: Vec<Choice>,
    /// Plays eight workloads of FNA's call patterns instead of an input, and gives the first library's lead
    #[arg(long)]
    workloads: bool,
    /// Plays thirteen scenes of whole frames on this build of FNA
    #[arg(long, value_name = "FNA_DLL")]
    scenes: Option<PathBuf>,
    /// Times the other calls of the C interface, on small and large inputs
    #[arg(long)]
    exports: bool,
    /// Times the same calls through this build of FNA
    #[arg(long, value_name = "FNA_DLL")]
    fna_exports: Option<PathBuf>,
    #[command(flatten)]
    fna: fna::Options,
    /// Times only the workloads, scenes, cases or traces whose names contain one of these
    #[arg(long, value_name = "TEXT", value_delimiter = ',')]
    only: Vec<String>,
    /// The length of each workload, skipped frames included, or the timed frames of each scene
    #[arg(long, requires = "whole-frames", value_parser = clap::value_parser!(u16).range(2..=1000))]
    frames: Option<u16>,
    /// Varies the scenes' art and the places of their sprites
    #[arg(long, requires = "scenes", default_value_t = 1)]
    seed: u16,
    /// Tries each case of the exports only on its smallest input, once a frame
    #[arg(long, requires = "calls")]
    check: bool,
    /// Keeps each library's pictures in this directory, with the workloads' traces or the C# program
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Each figure is the median of this many runs
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u16).range(1..))]
    runs: u16,
    #[command(flatten)]
    settings: Settings,
}

pub fn run(mut arguments: Arguments) -> Result<()> {
    let mut libraries = std::mem::take(&mut arguments.libraries);
    let fna = arguments.scenes.as_ref().or(arguments.fna_exports.as_ref());
    // A suite needs no input, so the first operand is a library too.
    if (arguments.workloads || arguments.exports || fna.is_some())
        && let Some(first) = arguments.input.take()
    {
        libraries.insert(0, Choice::from(&*first.to_string_lossy()));
    }
    if libraries.is_empty() {
        libraries.push(BUILT_IN.into());
    }
    if cfg!(debug_assertions) && libraries.iter().any(Choice::is_built_in) {
        eprintln!("warning: this fnavk is a debug build, which is many times slower; build it with --release");
    }
    let runner = &Runner { libraries, runs: arguments.runs, settings: arguments.settings };
    let program = fna.map(|fna| Program::new(fna, &arguments.fna, &runner.libraries, arguments.out.as_deref()));
    match (&arguments.input, program.transpose()?) {
        (Some(directory), _) if directory.is_dir() => match &measure::effect_files(directory)?[..] {
            [] => race_traces(runner, &arguments, directory),
            paths => time_effects(runner, directory, paths),
        },
        (Some(_), _) if !arguments.only.is_empty() || arguments.out.is_some() => {
            bail!("--only and --out are for --workloads, the other suites and a directory of traces")
        }
        (Some(trace), _) => time_trace(runner, trace),
        (None, _) if arguments.workloads => race_workloads(runner, &arguments),
        (None, Some(program)) if arguments.scenes.is_some() => race_scenes(runner, &arguments, &program),
        (None, program) => race_exports(runner, &arguments, program.as_ref()),
    }
}

impl Arguments {
    /// The items that `--only` picks.
    fn chosen<T>(&self, mut items: Vec<T>, name: impl Fn(&T) -> &str) -> Result<Vec<T>> {
        let names: Vec<&str> = items.iter().map(&name).collect();
        for text in &self.only {
            ensure!(names.iter().any(|name| name.contains(text)), "{text} is in none of {}", names.join(", "));
        }
        items.retain(|item| self.only.is_empty() || self.only.iter().any(|text| name(item).contains(text)));
        Ok(items)
    }
}

fn race_workloads(runner: &Runner, arguments: &Arguments) -> Result<()> {
    let mut race = Race::new(runner, arguments.out.as_deref())?;
    for workload in arguments.chosen(WORKLOADS.iter().collect(), |workload| workload.name)? {
        let trace = race.directory.join(format!("{}.trace", workload.name));
        workloads::write_trace(workload, arguments.frames.map_or(workload.frames, usize::from), &trace)?;
        race.event(workload.name, |index, picture| {
            let library = &runner.libraries[index];
            runner::play(library, runner.command(library, &trace)?.arg("--picture").arg(picture).envs(COLD_CACHES))
        })?;
    }
    race.finish()
}

fn race_scenes(runner: &Runner, arguments: &Arguments, program: &Program) -> Result<()> {
    let mut race = Race::new(runner, arguments.out.as_deref())?;
    let numbers = [arguments.seed, arguments.frames.unwrap_or(120)].map(|number| number.to_string());
    for name in arguments.chosen(program.scenes()?, String::as_str)? {
        race.event(&name, |index, picture| {
            let mut command = program.command(index)?;
            runner::play(&runner.libraries[index], command.args(["scene", &name]).args(&numbers).arg(picture))
        })?;
    }
    race.finish()
}

fn race_exports(runner: &Runner, arguments: &Arguments, program: Option<&Program>) -> Result<()> {
    let names = program.map_or(Ok(exports::names()), Program::cases)?;
    exports::race(runner, &arguments.chosen(names, String::as_str)?, arguments.check, |index| {
        let (mut command, word) = match program {
            Some(program) => (program.command(index)?, Some("exports")),
            None => {
                let flag = runner.settings.headless.then_some("--headless");
                (runner.libraries[index].in_own_process("measure-exports")?, flag)
            }
        };
        command.args(word);
        Ok(command)
    })
}

/// Another library that cannot play a trace is left out of it.
fn race_traces(runner: &Runner, arguments: &Arguments, directory: &Path) -> Result<()> {
    ensure!(!runner.settings.latency, "--latency takes one trace");
    let stem = |name: &str| TRACE_ENDINGS.iter().find_map(|ending| name.strip_suffix(ending)).map(str::to_owned);
    let paths = files::find(directory, 0, |name| stem(name).is_some())?;
    let traces: Vec<_> = paths.iter().filter_map(|path| Some((stem(path.file_name()?.to_str()?)?, path))).collect();
    ensure!(!traces.is_empty(), "{} has no .fxb files and no traces", directory.display());
    let mut race = Race::new(runner, arguments.out.as_deref())?;
    for (name, trace) in arguments.chosen(traces, |(name, _)| name)? {
        race.event(&name, |index, picture| {
            let library = &runner.libraries[index];
            match runner::play(library, runner.command(library, trace)?.arg("--picture").arg(picture)) {
                Err(error) if index > 0 => {
                    eprintln!("warning: {name}: {error}");
                    Ok(vec![f64::NAN; FIGURES.len()])
                }
                figures => figures,
            }
        })?;
    }
    race.finish()
}

fn time_trace(runner: &Runner, trace: &Path) -> Result<()> {
    files::open_trace(trace, &ProgressBar::hidden())?;
    let medians = runner.medians(|_, library| runner::play(library, &mut runner.command(library, trace)?))?;
    let columns = if runner.settings.latency { &measure::LATENCY_FIGURES } else { &FIGURES[..4] };
    runner.print("milliseconds", columns, &medians);
    Ok(())
}

fn time_effects(runner: &Runner, directory: &Path, paths: &[PathBuf]) -> Result<()> {
    let medians = runner.medians(|_, library| {
        runner::one_by_one(library, paths.len(), |from| {
            Ok(runner.command(library, directory)?.arg(format!("--from={from}")).output()?)
        })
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
