//! `fnavk games`. A library or a game that cannot be read gets a warning, and the others are still listed.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use steamlocate::SteamDir;

use super::builds::Builds;
use super::game::Game;
use super::status::summary;

/// Steam's runtimes and Proton have this file. Proton holds an FNA3D of its own, in Wine's Mono.
const TOOL_MANIFEST: &str = "toolmanifest.vdf";

#[derive(clap::Args)]
pub struct Arguments {
    /// Steam's directory [default: each that is found]
    #[arg(long, value_name = "DIR")]
    steam: Option<PathBuf>,
}

pub fn run(Arguments { steam }: Arguments) -> Result<()> {
    const NOT_FOUND: &str = "Steam was not found; name its directory with --steam";
    let installations = match steam {
        Some(path) => vec![SteamDir::from_dir(&path).with_context(|| format!("{} is not Steam's", path.display()))?],
        None => steamlocate::locate_all().context(NOT_FOUND)?,
    };
    ensure!(!installations.is_empty(), NOT_FOUND);

    let builds = Builds::own()?;
    let mut apps = apps(&installations);
    apps.sort_by_key(|app| app.name.to_lowercase());
    let mut has_any = false;
    for App { name, directory } in &apps {
        let Some(game) = or_warn(Game::read(directory, &builds)) else { continue };
        let status = match (game.libraries.is_empty(), game.has_fna) {
            (false, _) => summary(&game.libraries, &builds),
            (true, true) => "cannot use fnavk, since its FNA has no FNA3D",
            (true, false) => continue,
        };
        println!("{name}: {status}\n  {}", directory.display());
        has_any = true;
    }
    if !has_any {
        println!("No FNA game is among the {} in Steam's libraries.", apps.len());
    }
    Ok(())
}

struct App {
    name: String,
    directory: PathBuf,
}

/// Each game that is on disk, once: several of Steam's directories are usually links to the same one.
fn apps(installations: &[SteamDir]) -> Vec<App> {
    let mut apps = BTreeMap::new();
    let libraries = installations.iter().filter_map(|steam| or_warn(steam.libraries())).flatten();
    for library in libraries.filter_map(or_warn) {
        for app in library.apps().filter_map(or_warn) {
            let directory = library.resolve_app_dir(&app);
            if let Ok(place) = fs::canonicalize(&directory)
                && !directory.join(TOOL_MANIFEST).exists()
            {
                apps.entry(place).or_insert(App { name: app.name.unwrap_or(app.install_dir), directory });
            }
        }
    }
    apps.into_values().collect()
}

fn or_warn<T>(result: Result<T, impl Into<anyhow::Error>>) -> Option<T> {
    result.map_err(|error| eprintln!("fnavk: warning: {:#}", error.into())).ok()
}
