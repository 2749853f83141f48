//! The `fnavk` command.

use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// Tools for fnavk, a Vulkan replacement for the graphics library under FNA games.
#[derive(Parser)]
#[command(name = "fnavk", version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {}

fn run(command: Command) -> anyhow::Result<()> {
    match command {}
}

fn main() -> ExitCode {
    match run(Arguments::parse().command) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("fnavk: {error:#}");
            ExitCode::FAILURE
        }
    }
}
