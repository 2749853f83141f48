//! Races the libraries on whole frames, one event after another, and checks that the first one draws what another does,
//! since a library that drew nothing would be fast too.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use tempfile::TempDir;

use super::measure::FIGURES;
use super::runner::{Runner, geometric_mean, lead};

/// The places in [`FIGURES`] of those for which a lead is given: wall time, the game's thread and the whole process.
const COMPARED: [usize; 3] = [0, 4, 5];

pub struct Race<'a> {
    runner: &'a Runner,
    /// Holds the pictures, and whatever the events are made from.
    pub directory: PathBuf,
    _scratch: TempDir,
    leads: Vec<(String, [f64; 3])>,
    misdrawn: Vec<String>,
}

impl<'a> Race<'a> {
    /// Its files are removed at the end, unless they are in `out`.
    pub fn new(runner: &'a Runner, out: Option<&Path>) -> Result<Self> {
        let scratch = tempfile::tempdir()?;
        let directory = std::path::absolute(out.unwrap_or(scratch.path()))?;
        fs::create_dir_all(&directory)?;
        Ok(Self { runner, directory, _scratch: scratch, leads: Vec::new(), misdrawn: Vec::new() })
    }

    /// `run` is given a library's place in the list and a path for its picture. It returns the [`FIGURES`], which are
    /// NaN for a library that is left out.
    pub fn event(&mut self, name: &str, run: impl Fn(usize, &Path) -> Result<Vec<f64>>) -> Result<()> {
        let picture = |index: usize| self.directory.join(format!("{name}-{}.png", index + 1));
        let medians = self.runner.medians(|index, _| run(index, &picture(index)))?;
        self.runner.print(name, &FIGURES, &medians);
        println!();
        let others: Vec<usize> = (1..medians.len()).filter(|&index| !medians[index][0].is_nan()).collect();
        if others.is_empty() {
            return Ok(());
        }
        let mut is_confirmed = false;
        for other in others {
            is_confirmed |= are_alike(&picture(0), &picture(other))?;
        }
        if !is_confirmed {
            self.misdrawn.push(name.to_owned());
        }
        self.leads.push((name.to_owned(), COMPARED.map(|figure| lead(&medians, figure))));
        Ok(())
    }

    pub fn finish(self) -> Result<()> {
        if !self.leads.is_empty() {
            print_leads(&self.leads);
        }
        let (first, names) = (&self.runner.libraries[0], self.misdrawn.join(", "));
        ensure!(names.is_empty(), "{first} draws {names} unlike every other library");
        Ok(())
    }
}

fn print_leads(leads: &[(String, [f64; 3])]) {
    let width = leads.iter().map(|(name, _)| name.chars().count()).fold(22, usize::max);
    println!("{:width$}{}", "lead over the best", COMPARED.map(|figure| format!("{:>17}", FIGURES[figure])).concat());
    let means = std::array::from_fn(|column| geometric_mean(leads.iter().map(|(_, row)| row[column])));
    for (name, row) in leads.iter().chain([&("geometric mean".to_owned(), means)]) {
        println!("{name:width$}{}", row.map(|lead| format!("{lead:17.2}")).concat());
    }
}

/// Libraries round and filter a little differently. The share is of what is drawn, since most of a picture is black.
fn are_alike(a: &Path, b: &Path) -> Result<bool> {
    let (a, b) = (image::open(a)?.into_rgb8(), image::open(b)?.into_rgb8());
    let pairs = || a.iter().zip(b.iter());
    let drawn = pairs().filter(|&(&a, &b)| a != 0 || b != 0).count();
    Ok(pairs().filter(|&(a, b)| a.abs_diff(*b) > 8).count() <= drawn / 20)
}
