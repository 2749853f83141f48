//! `fnavk bench --workloads`: times the libraries on each workload, with cold caches, and checks that the first one draws
//! what another does, since a library that drew nothing would be fast too.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::builder::PossibleValuesParser;

use super::measure::FIGURES;
use super::runner::{self, Runner};
use super::workloads::definition::WORKLOADS;
use super::workloads::write_trace;

/// The places in [`FIGURES`] of those for which a lead is given: wall time, the game's thread and the whole process.
const COMPARED: [usize; 3] = [0, 4, 5];
/// The drivers' own shader caches would hide the cost of compiling.
const COLD_CACHES: [(&str, &str); 2] = [("__GL_SHADER_DISK_CACHE", "0"), ("MESA_SHADER_CACHE_DISABLE", "true")];

#[derive(clap::Args)]
#[group(id = "race", requires = "workloads")]
pub struct Options {
    /// Plays only these workloads
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    #[arg(value_parser = PossibleValuesParser::new(WORKLOADS.map(|workload| workload.name)))]
    only: Vec<String>,
    /// The length of each workload, skipped frames included, instead of its own 30 to 60
    #[arg(long, value_parser = clap::value_parser!(u16).range(2..=1000))]
    frames: Option<u16>,
    /// Keeps each workload's trace, and each library's picture of it, in this directory
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

pub fn run(runner: &Runner, options: &Options) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let directory = options.out.as_deref().unwrap_or(scratch.path());
    fs::create_dir_all(directory)?;
    let (mut leads, mut misdrawn) = (Vec::new(), Vec::new());
    for workload in &WORKLOADS {
        let name = workload.name;
        if !options.only.is_empty() && !options.only.iter().any(|wanted| wanted == name) {
            continue;
        }
        let trace = directory.join(format!("{name}.trace"));
        write_trace(workload, options.frames.map_or(workload.frames, usize::from), &trace)?;
        let picture = |index: usize| directory.join(format!("{name}-{}.png", index + 1));
        let medians = runner.medians(|index, library| {
            runner::play(
                library,
                runner.command(library, &trace)?.arg("--picture").arg(picture(index)).envs(COLD_CACHES),
            )
        })?;
        runner.print(name, &FIGURES, &medians);
        println!();
        if let [first, others @ ..] = &medians[..]
            && !others.is_empty()
        {
            leads.push((name, COMPARED.map(|figure| lead(first, others, figure))));
            let mut is_confirmed = false;
            for other in 1..medians.len() {
                is_confirmed |= are_alike(&picture(0), &picture(other))?;
            }
            if !is_confirmed {
                misdrawn.push(name);
            }
        }
    }
    if !leads.is_empty() {
        print_leads(&leads);
    }
    ensure!(misdrawn.is_empty(), "{} draws {} unlike every other library", runner.libraries[0], misdrawn.join(", "));
    Ok(())
}

/// How many times as long as the first library the best of the others takes.
fn lead(first: &[f64], others: &[Vec<f64>], figure: usize) -> f64 {
    others.iter().map(|figures| figures[figure]).fold(f64::INFINITY, f64::min) / first[figure]
}

fn print_leads(leads: &[(&str, [f64; 3])]) {
    println!("{:22}{}", "lead over the best", COMPARED.map(|figure| format!("{:>17}", FIGURES[figure])).concat());
    let product = |column: usize| leads.iter().map(|(_, row)| row[column]).product::<f64>();
    let mean = ("geometric mean", std::array::from_fn(|column| product(column).powf(1.0 / leads.len() as f64)));
    for (name, row) in leads.iter().chain([&mean]) {
        println!("{name:22}{}", row.map(|lead| format!("{lead:17.2}")).concat());
    }
}

/// Libraries round and filter a little differently. The share is of what is drawn, since most of a picture is black.
fn are_alike(a: &Path, b: &Path) -> Result<bool> {
    let (a, b) = (image::open(a)?.into_rgb8(), image::open(b)?.into_rgb8());
    let pairs = || a.iter().zip(b.iter());
    let drawn = pairs().filter(|&(&a, &b)| a != 0 || b != 0).count();
    Ok(pairs().filter(|&(a, b)| a.abs_diff(*b) > 8).count() <= drawn / 20)
}
