//! The `fnavk` command.

mod assemble;
mod effect;
mod effect_listing;
mod xnb;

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
enum Command {
    /// Lists a compiled effect, disassembles it, or writes its SPIR-V.
    Effect(effect::Arguments),
    /// Makes a compiled effect from an .fxa source.
    Assemble(assemble::Arguments),
}

fn run(command: Command) -> anyhow::Result<()> {
    match command {
        Command::Effect(arguments) => effect::run(arguments),
        Command::Assemble(arguments) => assemble::run(arguments),
    }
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
