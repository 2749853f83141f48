//! `fnavk status`.

use std::path::PathBuf;

use anyhow::Result;

use super::builds::Builds;
use super::game::{Game, Kind, Library};

#[derive(clap::Args)]
pub struct Arguments {
    /// The directory of an FNA game
    game_dir: PathBuf,
}

pub fn run(Arguments { game_dir }: Arguments) -> Result<()> {
    let builds = Builds::own()?;
    let libraries = Game::read_fna3d(&game_dir, &builds)?;
    println!("{}: {}", game_dir.display(), summary(&libraries, &builds));
    for library in &libraries {
        let path = library.path.strip_prefix(&game_dir).unwrap_or(&library.path).display();
        let platform = library.platform.as_ref().map(|platform| format!(" ({platform})")).unwrap_or_default();
        println!("  {path}{platform}: {}", state(library, &builds));
    }
    Ok(())
}

/// The state of a whole game, and what to do about it.
pub fn summary(libraries: &[Library], builds: &Builds) -> &'static str {
    let of_kind = |kind| libraries.iter().filter(move |library| library.kind == kind);
    // A copy for another system is no gap in the install: the game cannot load both.
    let is_gap = |own: &Library| of_kind(Kind::Fnavk).any(|ours| ours.platform == own.platform);
    if of_kind(Kind::Missing).next().is_some() {
        "a library is missing; `fnavk install` or `fnavk uninstall` repairs it"
    } else if of_kind(Kind::Own).any(|library| library.backup.is_some()) {
        "undone by an update; run `fnavk install` again"
    } else if of_kind(Kind::Fnavk).next().is_none() {
        "not installed"
    } else if of_kind(Kind::Own).any(is_gap) {
        "partly installed; run `fnavk install` again"
    } else if of_kind(Kind::Fnavk).any(|library| is_other_build(library, builds)) {
        "installed, in another build; `fnavk install` changes it to this one"
    } else {
        "installed"
    }
}

fn state(library: &Library, builds: &Builds) -> &'static str {
    let has_build = library.platform.as_ref().is_some_and(|platform| builds.fitting(platform).is_some());
    match (library.kind, library.backup.is_some()) {
        (Kind::Own, true) => "the game's own again, since an update or a check of the game's files",
        (Kind::Own, false) if has_build => "the game's own",
        (Kind::Own, false) => "the game's own, which no build here fits",
        (Kind::Fnavk, false) => "fnavk, with no backup to fall back to or to restore",
        (Kind::Fnavk, true) if is_other_build(library, builds) => "another build of fnavk",
        (Kind::Fnavk, true) => "fnavk",
        (Kind::Link, _) => "a link to another of these",
        (Kind::Missing, _) => "missing, but its backup is there",
    }
}

fn is_other_build(library: &Library, builds: &Builds) -> bool {
    let build = library.platform.as_ref().and_then(|platform| builds.fitting(platform));
    build.is_some_and(|build| *build.bytes != *library.bytes)
}
