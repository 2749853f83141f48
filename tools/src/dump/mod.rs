//! `fnavk dump`: what a trace holds, what one draw saw, and what changed one pixel.
//!
//! Each report is built as JSON. Its text form is made from that, so the two cannot disagree.

mod applied;
mod calls;
mod draw;
mod names;
mod pixel;
mod render;
mod state;
mod textures;

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use anyhow::{Context, Result};

use crate::frames::Frames;

#[derive(clap::Args)]
pub struct Arguments {
    /// A trace in FNA3D's format, plain or compressed with zstd
    trace: PathBuf,
    /// The frames to look at, counted from 0, such as 3,10-20
    #[arg(long, visible_alias = "frame", value_name = "LIST", default_value = Frames::ALL)]
    frames: Frames,
    /// Describes one draw, counted from 0 at the first of those frames, and saves its textures and targets
    #[arg(long, value_name = "N", conflicts_with = "pixel")]
    draw: Option<u64>,
    /// Lists the draws and clears that changed this pixel of any target
    #[arg(long, value_name = "X,Y", value_parser = point)]
    pixel: Option<[i32; 2]>,
    /// Where --draw saves its pictures
    #[arg(long, value_name = "DIR", default_value = "fnavk-dump", requires = "draw")]
    out: PathBuf,
    /// Prints JSON
    #[arg(long)]
    json: bool,
}

fn point(text: &str) -> Result<[i32; 2]> {
    let (x, y) = text.split_once(',').context("give two numbers, such as 320,180")?;
    Ok([x.trim().parse::<u16>()?.into(), y.trim().parse::<u16>()?.into()])
}

pub fn run(Arguments { trace, frames, draw, pixel, out: directory, json }: Arguments) -> Result<()> {
    let mut out = BufWriter::new(io::stdout().lock());
    let outcome = if let Some(number) = draw {
        let report = draw::describe(&trace, &frames, number, &directory)?;
        if json { writeln!(out, "{report:#}") } else { render::outline(&mut out, &report, 0) }.map_err(Into::into)
    } else if let Some(point) = pixel {
        pixel::list(&mut out, &trace, &frames, point, json)
    } else {
        calls::list(&mut out, &trace, &frames, json)
    };
    out.flush()?;
    outcome
}
