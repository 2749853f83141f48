//! The `fnavk` command.

mod assemble;
mod bench;
mod compare;
mod compile;
mod demo;
mod dump;
mod effect;
mod effect_listing;
mod files;
mod frames;
mod info;
mod install;
mod keys;
mod library;
mod player;
mod profile;
mod replay;
mod run;
mod text;
mod window;
mod xnb;

use std::io;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

/// Tools for fnavk, a Vulkan replacement for the graphics library under FNA games.
#[derive(Parser)]
#[command(name = "fnavk", version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Shows an animated scene, or saves a picture of it where there is no display
    Demo(demo::Arguments),
    /// Lists the Vulkan devices, the one that games will get, and its features
    Info,
    /// Starts a game on fnavk, and changes none of its files
    Run(run::Arguments),
    /// Lists the FNA games in Steam's libraries, and whether fnavk is installed in each
    Games(install::steam::Arguments),
    /// Says whether fnavk is installed in a game, and whether an update has undone that
    Status(install::status::Arguments),
    /// Puts fnavk in the place of a game's FNA3D, and keeps a backup
    Install(install::Install),
    /// Gives a game its own FNA3D back
    Uninstall(install::Uninstall),
    /// Plays a recorded trace
    Replay(replay::Arguments),
    /// Lists the calls of a trace, all that one draw saw, or the draws that changed a pixel
    Dump(dump::Arguments),
    /// Lists each pass of a trace with its time on the GPU
    Profile(profile::Arguments),
    /// Makes the list of pipelines that a game can ship, from its traces
    Keys(keys::Arguments),
    /// Finds the first frame and draw of a trace at which two libraries differ
    Compare(compare::Arguments),
    /// Times workloads, scenes, exports, traces or the loading of effects on several libraries
    Bench(bench::Arguments),
    /// Lists a compiled effect, disassembles it, or writes its SPIR-V.
    Effect(effect::Arguments),
    /// Compiles an HLSL effect (.fx) for FNA, in the place of fxc
    Compile(compile::Arguments),
    /// Makes a compiled effect from an .fxa source.
    Assemble(assemble::Arguments),
    #[command(hide = true)]
    Probe(compare::probe::Arguments),
    #[command(hide = true)]
    Measure(bench::measure::Arguments),
    #[command(hide = true)]
    MeasureExports(bench::exports::Arguments),
}

fn run(command: Command) -> anyhow::Result<ExitCode> {
    let outcome = match command {
        Command::Demo(arguments) => demo::run(arguments),
        Command::Info => info::run(),
        Command::Run(arguments) => return run::run(arguments),
        Command::Games(arguments) => install::steam::run(arguments),
        Command::Status(arguments) => install::status::run(arguments),
        Command::Install(arguments) => install::install(arguments),
        Command::Uninstall(arguments) => install::uninstall(arguments),
        Command::Replay(arguments) => replay::run(arguments),
        Command::Dump(arguments) => dump::run(arguments),
        Command::Profile(arguments) => profile::run(arguments),
        Command::Keys(arguments) => keys::run(arguments),
        Command::Compare(arguments) => compare::run(arguments),
        Command::Bench(arguments) => bench::run(arguments),
        Command::Effect(arguments) => effect::run(arguments),
        Command::Compile(arguments) => return compile::run(arguments),
        Command::Assemble(arguments) => assemble::run(arguments),
        Command::Probe(arguments) => compare::probe::run(arguments),
        Command::Measure(arguments) => bench::measure::run(arguments),
        Command::MeasureExports(arguments) => bench::exports::measure(arguments),
    };
    outcome.map(|()| ExitCode::SUCCESS)
}

fn main() -> ExitCode {
    let is_subcommand = |word: &_| Arguments::command().find_subcommand(word).is_some();
    let words = compile::fxc::rewrite(std::env::args_os().collect(), is_subcommand);
    match words.and_then(|words| run(Arguments::parse_from(words).command)) {
        Ok(code) => code,
        // A reader such as `head` has seen enough.
        Err(error) if error.downcast_ref::<io::Error>().is_some_and(|it| it.kind() == io::ErrorKind::BrokenPipe) => {
            ExitCode::FAILURE
        }
        Err(error) => {
            eprintln!("fnavk: {error:#}");
            ExitCode::FAILURE
        }
    }
}
