//! Runs the processes that take measurements. The libraries take turns, so that a drift of the machine is shared.

use std::path::Path;
use std::process::{Command, Output};

use anyhow::Result;
use indicatif::{ProgressBar, ProgressFinish};

use super::measure::{self, Settings, percentile};
use crate::library::Choice;

pub struct Runner {
    pub libraries: Vec<Choice>,
    pub runs: u16,
    pub settings: Settings,
}

impl Runner {
    /// For each library, the median of each figure that `run` gives. It is also given the library's place in the list.
    pub fn medians(&self, run: impl Fn(usize, &Choice) -> Result<Vec<f64>>) -> Result<Vec<Vec<f64>>> {
        let count = u64::from(self.runs) * self.libraries.len() as u64;
        let progress = ProgressBar::new(count).with_finish(ProgressFinish::AndClear);
        let mut results = vec![Vec::new(); self.libraries.len()];
        for _ in 0..self.runs {
            for (index, library) in self.libraries.iter().enumerate() {
                results[index].push(run(index, library)?);
                progress.inc(1);
            }
        }
        let median = |runs: &[Vec<f64>], index| percentile(&runs.iter().map(|run| run[index]).collect::<Vec<_>>(), 0.5);
        Ok(results.iter().map(|runs| (0..runs[0].len()).map(|index| median(runs, index)).collect()).collect())
    }

    pub fn command(&self, library: &Choice, input: &Path) -> Result<Command> {
        let Settings { skip, latency, vsync, headless } = self.settings;
        let flags = [(latency, "--latency"), (vsync, "--vsync"), (headless, "--headless")];
        let mut command = library.in_own_process("measure")?;
        command.args(flags.into_iter().filter_map(|(on, flag)| on.then_some(flag)));
        command.arg(format!("--skip={skip}")).arg("--input").arg(std::path::absolute(input)?);
        Ok(command)
    }

    /// Prints a row for each library. A row's figures past the last column are left out.
    pub fn print(&self, title: &str, columns: &[&str], rows: &[Vec<f64>]) {
        let names: Vec<String> = self.libraries.iter().map(Choice::to_string).collect();
        let width = names.iter().map(|name| name.chars().count()).fold(title.len().max(16), usize::max);
        println!("{title:width$}{}", columns.iter().map(|column| format!("{column:>17}")).collect::<String>());
        for (name, row) in names.iter().zip(rows) {
            let cells = row.iter().take(columns.len()).map(|figure| format!("{figure:17.3}"));
            println!("{name:width$}{}", cells.collect::<String>());
        }
    }
}

/// The figures of a command that plays a trace or a scene.
pub fn play(library: &Choice, command: &mut Command) -> Result<Vec<f64>> {
    let output = command.output()?;
    figures(&output).pop().ok_or_else(|| failure(library, &output))
}

/// A figure for each of `count` items. `run` starts a process at the item that it is given, which reports until one
/// fails or crashes it. That one gets NaN, and another process takes the rest.
pub fn one_by_one(library: &Choice, count: usize, run: impl Fn(usize) -> Result<Output>) -> Result<Vec<f64>> {
    let mut times = Vec::new();
    while times.len() < count {
        let output = run(times.len())?;
        if !String::from_utf8_lossy(&output.stdout).contains(measure::READY) {
            return Err(failure(library, &output));
        }
        times.extend(figures(&output).concat());
        if times.len() < count {
            times.push(f64::NAN);
        }
    }
    Ok(times)
}

/// How many times as long as the first library the best of the others takes. It is infinite if they are all left out.
pub fn lead(medians: &[Vec<f64>], figure: usize) -> f64 {
    medians[1..].iter().map(|figures| figures[figure]).fold(f64::INFINITY, f64::min) / medians[0][figure]
}

pub fn geometric_mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let logarithms: Vec<f64> = values.into_iter().map(f64::ln).collect();
    (logarithms.iter().sum::<f64>() / logarithms.len() as f64).exp()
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
