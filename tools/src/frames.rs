//! A choice of frames on the command line, such as `3,10-20`.

use std::ops::RangeInclusive;
use std::str::FromStr;

use anyhow::{Result, ensure};

#[derive(Clone, Debug)]
pub struct Frames(Vec<RangeInclusive<u64>>);

impl Frames {
    /// The text of the choice of every frame.
    pub const ALL: &str = "0-";

    pub fn contains(&self, frame: u64) -> bool {
        self.0.iter().any(|range| range.contains(&frame))
    }

    /// Whether no frame from this one on is chosen.
    pub fn are_before(&self, frame: u64) -> bool {
        self.0.iter().all(|range| *range.end() < frame)
    }

    /// Fails if a trace of so many frames lacks the start of one of the ranges.
    pub fn check(&self, count: u64) -> Result<()> {
        let last = self.0.iter().map(|range| *range.start()).max().unwrap_or(0);
        ensure!(last < count, "there is no frame {last}: the trace has {count}, counted from 0");
        Ok(())
    }
}

impl FromStr for Frames {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        let range = |text: &str| -> Result<_> {
            let (first, last) = text.split_once('-').unwrap_or((text, text));
            let range = first.parse()?..=if last.is_empty() { u64::MAX } else { last.parse()? };
            ensure!(!range.is_empty(), "{text} ends before it starts");
            Ok(range)
        };
        text.split(',').map(range).collect::<Result<_>>().map(Self)
    }
}
