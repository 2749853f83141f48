//! `fnavk bench`: times libraries side by side. Their runs take turns, so that a drift of the machine is shared.

pub mod measure;

use std::path::PathBuf;
use std::process::Output;

use anyhow::{Result, ensure};
use indicatif::{ProgressBar, ProgressFinish};

use crate::files;
use crate::library::{BUILT_IN, Choice};

#[derive(clap::Args)]
pub struct Arguments {
    /// A trace to play, or a directory whose .fxb effects are loaded
    input: PathBuf,
    /// The libraries to time: fnavk, PATH or PATH:DRIVER
    #[arg(value_name = "LIB", default_value = BUILT_IN)]
    libraries: Vec<Choice>,
    /// Each figure is the median of this many runs
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u16).range(1..))]
    runs: u16,
    #[command(flatten)]
    settings: Settings,
}

#[derive(clap::Args)]
struct Settings {
    /// Frames to play before the clock starts
    #[arg(long, value_name = "FRAMES", default_value_t = 10, value_parser = clap::value_parser!(u32).range(1..))]
    skip: u32,
    /// Reports how long frames take to complete, instead of how fast they follow each other
    #[arg(long)]
    latency: bool,
    /// Waits for the display
    #[arg(long, conflicts_with = "headless")]
    vsync: bool,
    /// Shows no window. fnavk then presents nothing, while other libraries present to a hidden window
    #[arg(long)]
    headless: bool,
}

pub fn run(arguments: Arguments) -> Result<()> {
    if cfg!(debug_assertions) && arguments.libraries.iter().any(Choice::is_built_in) {
        eprintln!("warning: this fnavk is a debug build, which is many times slower; build it with --release");
    }
    if arguments.input.is_dir() { arguments.time_effects() } else { arguments.time_trace() }
}

impl Arguments {
    fn time_trace(&self) -> Result<()> {
        files::open_trace(&self.input, &ProgressBar::hidden())?;
        let medians = self.medians(|library| {
            let output = self.measure(library, 0)?;
            match figures(&output).pop() {
                Some(figures) => Ok(figures),
                None => Err(failure(library, &output)),
            }
        })?;
        let columns = match self.settings.latency {
            true => ["start to done", "longest", "present to done", "idle read-back"],
            false => ["mean frame", "median frame", "longest frame", "first frame"],
        };
        self.print(&columns, medians);
        Ok(())
    }

    fn time_effects(&self) -> Result<()> {
        let paths = measure::effect_files(&self.input)?;
        ensure!(!paths.is_empty(), "{} has no .fxb files", self.input.display());
        let medians = self.medians(|library| {
            let mut times = Vec::new();
            while times.len() < paths.len() {
                let output = self.measure(library, times.len())?;
                if !String::from_utf8_lossy(&output.stdout).contains(measure::READY) {
                    return Err(failure(library, &output));
                }
                times.extend(figures(&output).concat());
                // The library refused the next effect or crashed on it. Another process takes the rest.
                times.extend((times.len() < paths.len()).then_some(f64::NAN));
            }
            Ok(times)
        })?;

        for (library, times) in self.libraries.iter().zip(&medians) {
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
        self.print(&["total", "median effect", "longest effect"], rows.collect());
        Ok(())
    }

    /// For each library, the median of each figure that `run` gives.
    fn medians(&self, run: impl Fn(&Choice) -> Result<Vec<f64>>) -> Result<Vec<Vec<f64>>> {
        let count = u64::from(self.runs) * self.libraries.len() as u64;
        let progress = ProgressBar::new(count).with_finish(ProgressFinish::AndClear);
        let mut results = vec![Vec::new(); self.libraries.len()];
        for _ in 0..self.runs {
            for (library, runs) in self.libraries.iter().zip(&mut results) {
                runs.push(run(library)?);
                progress.inc(1);
            }
        }
        let median = |runs: &[Vec<f64>], index| percentile(&runs.iter().map(|run| run[index]).collect::<Vec<_>>(), 0.5);
        Ok(results.iter().map(|runs| (0..runs[0].len()).map(|index| median(runs, index)).collect()).collect())
    }

    fn measure(&self, library: &Choice, from: usize) -> Result<Output> {
        let Settings { skip, latency, vsync, headless } = self.settings;
        let flags = [(latency, "--latency"), (vsync, "--vsync"), (headless, "--headless")];
        let mut command = library.in_own_process("measure")?;
        command.args(flags.into_iter().filter_map(|(on, flag)| on.then_some(flag)));
        Ok(command.arg(format!("--skip={skip}")).arg(format!("--from={from}")).arg("--").arg(&self.input).output()?)
    }

    fn print(&self, columns: &[&str], rows: Vec<Vec<f64>>) {
        let names: Vec<String> = self.libraries.iter().map(Choice::to_string).collect();
        let width = names.iter().map(|name| name.chars().count()).fold("milliseconds".len(), usize::max);
        println!(
            "{:width$}{}",
            "milliseconds",
            columns.iter().map(|column| format!("{column:>17}")).collect::<String>()
        );
        for (name, row) in names.iter().zip(rows) {
            println!("{name:width$}{}", row.iter().map(|figure| format!("{figure:17.3}")).collect::<String>());
        }
    }
}

fn figures(output: &Output) -> Vec<Vec<f64>> {
    let text = String::from_utf8_lossy(&output.stdout);
    let lines = text.lines().filter_map(|line| Some(line.split_once(measure::HEADING)?.1));
    lines.map(|line| line.split_whitespace().flat_map(str::parse).collect()).collect()
}

fn failure(library: &Choice, output: &Output) -> anyhow::Error {
    eprint!("{}", String::from_utf8_lossy(&output.stderr));
    anyhow::anyhow!("{library} could not be timed ({})", output.status)
}

/// Of a list that is not empty.
fn percentile(values: &[f64], fraction: f64) -> f64 {
    let index = ((values.len() - 1) as f64 * fraction).round() as usize;
    *values.to_vec().select_nth_unstable_by(index, f64::total_cmp).1
}
