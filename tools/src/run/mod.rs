//! `fnavk run`. It needs glibc's loader, which lets a module choose the file that a program gets; see `tools/redirect`.

#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod redirect;
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod supervise;

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;

#[derive(clap::Args)]
pub struct Arguments {
    /// Shows frame times over the game
    #[arg(long)]
    hud: bool,
    /// Records the game's graphics calls
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
    /// The game or its script, with its arguments. In Steam's launch options, this is %command%
    #[arg(required = true, trailing_var_arg = true)]
    command: Vec<OsString>,
}

#[cfg(all(target_os = "linux", target_env = "gnu"))]
pub fn run(Arguments { hud, trace, command }: Arguments) -> Result<ExitCode> {
    let name = command[0].display();
    let mut game = std::process::Command::new(&command[0]);
    game.args(&command[1..]);
    if hud {
        game.env("FNAVK_HUD", "1");
    }
    if let Some(trace) = trace {
        // A game's script changes the directory.
        game.env("FNAVK_TRACE", std::path::absolute(trace)?);
    }
    let report = redirect::prepare(&mut game)?;

    let status = match supervise::run(game) {
        Ok(status) => status,
        Err(error) => {
            eprintln!("fnavk: cannot start {name}: {error}");
            // These are the shell's codes.
            return Ok(if error.kind() == std::io::ErrorKind::NotFound { 127 } else { 126 }.into());
        }
    };
    if !report.has_loaded() {
        eprintln!(
            "fnavk: {name} ended, and never loaded an FNA3D. If it is a Windows game under Proton or Wine, or a 32-bit \
             game, use `fnavk install`."
        );
    }
    Ok(supervise::end_as(status))
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
pub fn run(_: Arguments) -> Result<ExitCode> {
    anyhow::bail!("this system cannot give a game another library without changing its files; use `fnavk install`")
}
