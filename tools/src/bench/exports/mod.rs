//! `fnavk bench --exports`: times the calls that frames make few of, each on a small and a large input.
//!
//! One table has the cases and their inputs. A child process, ours or the C# program, is given those that remain, so a
//! library that crashes or lacks a feature loses only that case.

mod cases;
mod images;
mod objects;
mod rig;

use std::process::Command;
use std::str::FromStr;

use anyhow::{Context, Result, ensure};

use super::measure::{READY, report};
use super::runner::{self, Runner, geometric_mean, lead};
use crate::library::Choice;
use crate::player::{Options, Player};
use cases::CASES;
use rig::Rig;

/// A case on one input, which is repeated `count` times a frame. Its text is `NAME:SIZE:COUNT`.
#[derive(Clone)]
struct Trial {
    name: String,
    size: i32,
    count: usize,
}

impl FromStr for Trial {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        let [name, size, count] = text.splitn(3, ':').collect::<Vec<_>>()[..] else {
            anyhow::bail!("{text} is not NAME:SIZE:COUNT")
        };
        Ok(Self { name: name.to_owned(), size: size.parse()?, count: count.parse()? })
    }
}

#[derive(clap::Args)]
pub struct Arguments {
    #[arg(long)]
    library: Choice,
    #[arg(long)]
    headless: bool,
    trials: Vec<Trial>,
}

/// The child process for the C interface.
pub fn measure(Arguments { library, headless, trials }: Arguments) -> Result<()> {
    let player = Player::new(&library, rig::parameters(rig::SCREEN), Options { headless, ..<_>::default() })?;
    ensure!(player.has_window() || headless, "there is no display; use --headless or SDL_VIDEO_DRIVER=offscreen");
    let mut rig = Rig::new(player)?;
    println!("{READY}");
    for Trial { name, size, count } in trials {
        let case = CASES.iter().find(|case| case.name == name).with_context(|| format!("{name} is no case"))?;
        (rig.size, rig.count) = (size, count);
        report(&[(case.run)(&mut rig)?]);
    }
    Ok(())
}

pub fn names() -> Vec<String> {
    CASES.iter().map(|case| case.name.to_owned()).collect()
}

/// `command` gives the child process for the library at a place in the list. `is_check` makes the least of each case.
pub fn race(
    runner: &Runner,
    names: &[String],
    is_check: bool,
    command: impl Fn(usize) -> Result<Command>,
) -> Result<()> {
    let mut trials = Vec::new();
    for case in CASES.iter().filter(|case| names.iter().any(|name| name == case.name)) {
        let inputs = if is_check { &[(case.inputs[0].0, 1)] } else { case.inputs };
        trials.extend(inputs.iter().map(|&(size, count)| Trial { name: case.name.to_owned(), size, count }));
    }
    let texts: Vec<String> =
        trials.iter().map(|Trial { name, size, count }| format!("{name}:{size}:{count}")).collect();
    let medians = runner.medians(|index, library| {
        runner::one_by_one(library, texts.len(), |from| Ok(command(index)?.args(&texts[from..]).output()?))
    })?;
    print(runner, &trials, &medians);
    let failed = texts.iter().zip(&medians[0]).filter(|(_, time)| time.is_nan()).map(|(text, _)| &**text);
    let failed = failed.collect::<Vec<_>>().join(", ");
    ensure!(failed.is_empty(), "{} fails {failed}", runner.libraries[0]);
    Ok(())
}

fn print(runner: &Runner, trials: &[Trial], medians: &[Vec<f64>]) {
    let mut heading = format!("{:24}{:>9}{:>9}", "microseconds", "size", "a frame");
    for (index, library) in runner.libraries.iter().enumerate() {
        println!("{}: {library}", index + 1);
        heading += &format!("{:13}", index + 1);
    }
    println!("\n{heading}{:>9}", "lead");
    let mut leads = Vec::new();
    for (row, Trial { name, size, count }) in trials.iter().enumerate() {
        let cell = |time: f64| if time.is_nan() { format!("{:>13}", "-") } else { format!("{time:13.3}") };
        print!("{name:24}{size:9}{count:9}{}", medians.iter().map(|times| cell(times[row])).collect::<String>());
        let lead = lead(medians, row);
        if lead.is_finite() {
            print!("{lead:9.2}");
            leads.push(lead);
        }
        println!();
    }
    if !leads.is_empty() {
        let (behind, count) = (leads.iter().filter(|&&lead| lead < 1.0).count(), leads.len());
        println!("\nThe geometric mean of the leads is {:.2}; behind on {behind} of {count}.", geometric_mean(leads));
    }
}
