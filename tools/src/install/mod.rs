//! `fnavk install` and `fnavk uninstall`.
//!
//! Every copy of FNA3D for which there is a build is replaced, since we cannot tell which one the game will load. No
//! library is replaced before all backups are in place, and files change only by renaming, so an interruption leaves a
//! game that runs.

pub mod builds;
mod game;
pub mod platform;
mod search;
pub mod status;
pub mod steam;
pub mod transaction;

use std::fs;
use std::path::{Path, PathBuf};

use FNA3D::backup;
use anyhow::{Context, Result, ensure};

use builds::{Build, Builds};
use game::{Game, Kind, Library};
use transaction::{Change, Content};

#[derive(clap::Args)]
pub struct Install {
    /// The directory of an FNA game
    game_dir: PathBuf,
    /// A build of fnavk to install; repeat it for several systems [default: those that came with this command]
    #[arg(long, value_name = "FILE")]
    library: Vec<PathBuf>,
    /// Shows what would be done, and changes nothing
    #[arg(long)]
    dry_run: bool,
}

#[derive(clap::Args)]
pub struct Uninstall {
    /// The directory of an FNA game
    game_dir: PathBuf,
    /// Shows what would be done, and changes nothing
    #[arg(long)]
    dry_run: bool,
}

pub fn install(Install { game_dir, library, dry_run }: Install) -> Result<()> {
    let builds = if library.is_empty() { Builds::own()? } else { Builds::named(&library)? };
    let libraries = Game::read_fna3d(&game_dir, &builds)?;
    let build_for = |library: &Library| builds.fitting(library.platform.as_ref()?);
    ensure!(
        libraries.iter().any(|library| build_for(library).is_some()),
        "this fnavk is for {}, but {}. A player's download has more builds, and --library takes any",
        builds.platforms(),
        libraries.iter().map(describe).collect::<Vec<_>>().join(", and ")
    );

    let mut plan = Plan { dry_run, ..Plan::default() };
    for library in &libraries {
        let build = build_for(library);
        plan.keep_original(library, build.is_some())?;
        match build {
            Some(build) => plan.replace(library, build)?,
            None if library.kind == Kind::Link => plan.report.push(format!("{}.", describe(library))),
            None => plan.report.push(format!("No build fits, so it stays: {}.", describe(library))),
        }
    }
    if !dry_run {
        libraries.iter().for_each(remove_leftovers);
        plan.backups.append(&mut plan.libraries);
        transaction::apply(&plan.backups)?;
    }
    println!("{}", plan.report.join("\n"));
    Ok(())
}

#[derive(Default)]
struct Plan {
    dry_run: bool,
    backups: Vec<Change>,
    libraries: Vec<Change>,
    report: Vec<String>,
}

impl Plan {
    /// Leaves the game's own library, if it has one to keep, as the only backup and under the present name.
    fn keep_original(&mut self, library: &Library, is_replaced: bool) -> Result<()> {
        let (path, legacy_path) = (backup::path(&library.path), backup::legacy_path(&library.path));
        let has_legacy = library.backup.as_ref() == Some(&legacy_path);
        // A library that is not ours is the game's own, even beside a backup: an update of the game put it there.
        let original = if library.kind == Kind::Own && is_replaced {
            self.say(["Kept", "Would keep"], format!("the game's library as {}", path.display()));
            let original = Content::read(&library.path)?;
            // Another install may have got there first, and its backup must not be overwritten with fnavk.
            let has_changed = matches!(&original, Content::File(bytes, _) if builds::is_fnavk(bytes));
            ensure!(!has_changed, "{} changed while it was being read; try again", library.path.display());
            original
        } else if has_legacy {
            self.say(["Renamed", "Would rename"], format!("{} to {}", legacy_path.display(), path.display()));
            Content::read(&legacy_path)?
        } else {
            return Ok(());
        };
        let staged = staged_backup(&library.path);
        self.backups.push(Change { path, content: original, staged: staged.clone() });
        if has_legacy {
            self.backups.push(Change {
                path: legacy_path,
                content: Content::Nothing,
                staged: staged_library(&library.path),
            });
        }
        Ok(())
    }

    fn replace(&mut self, library: &Library, build: &Build) -> Result<()> {
        let path = library.path.clone();
        if *library.bytes == *build.bytes {
            self.report.push(format!("{} is up to date.", path.display()));
            return Ok(());
        }
        self.say(["Installed", "Would install"], format!("fnavk as {} ({})", path.display(), build.platform));
        let model = if library.kind == Kind::Missing { library.backup.as_ref().unwrap_or(&path) } else { &path };
        let permissions =
            fs::metadata(model).with_context(|| format!("cannot read {}", model.display()))?.permissions();
        let content = Content::File(build.bytes.to_vec(), permissions);
        self.libraries.push(Change { staged: staged_library(&path), path, content });
        Ok(())
    }

    fn say(&mut self, verbs: [&str; 2], rest: String) {
        self.report.push(sentence(self.dry_run, verbs, rest));
    }
}

pub fn uninstall(Uninstall { game_dir, dry_run }: Uninstall) -> Result<()> {
    let libraries = Game::read_fna3d(&game_dir, &Builds::own()?)?;
    for library in &libraries {
        if !dry_run {
            remove_leftovers(library);
        }
        let Some(backup) = &library.backup else { continue };
        let path = library.path.display();
        let is_restored = matches!(library.kind, Kind::Fnavk | Kind::Missing);
        if !dry_run {
            restore(library, backup, is_restored).with_context(|| format!("cannot restore {path}"))?;
        }
        let (verbs, rest) = if is_restored {
            (["Restored", "Would restore"], path.to_string())
        } else {
            (["Removed", "Would remove"], format!("the backup of {path}, which is the game's own again"))
        };
        println!("{}", sentence(dry_run, verbs, rest));
    }
    for Library { path, kind, backup, .. } in &libraries {
        ensure!(
            *kind != Kind::Fnavk || backup.is_some(),
            "{} is fnavk, and has no backup; verify or reinstall the game's files",
            path.display()
        );
    }
    if libraries.iter().all(|library| library.backup.is_none()) {
        println!("fnavk is not installed in {}.", game_dir.display());
    }
    Ok(())
}

/// Puts the backup in the library's place if asked, and leaves no backup of either name.
fn restore(library: &Library, backup: &Path, is_restored: bool) -> std::io::Result<()> {
    if is_restored {
        fs::rename(backup, &library.path)?;
    }
    transaction::remove(&backup::path(&library.path))?;
    transaction::remove(&backup::legacy_path(&library.path))
}

/// The first verb tells what was done, and the second what would be.
fn sentence(dry_run: bool, verbs: [&str; 2], rest: String) -> String {
    format!("{} {rest}.", verbs[usize::from(dry_run)])
}

fn describe(library: &Library) -> String {
    let path = library.path.display();
    match (&library.platform, library.kind) {
        (Some(platform), _) => format!("{path} is for {platform}"),
        (None, Kind::Link) => format!("{path} is a link to another of these"),
        (None, Kind::Own | Kind::Fnavk | Kind::Missing) => format!("{path} is not a library"),
    }
}

/// Staged files are named after the backup, so that no mod loader takes one for the library.
fn staged_library(library: &Path) -> PathBuf {
    backup::path(library).with_extension("partial")
}

fn staged_backup(library: &Path) -> PathBuf {
    backup::path(library).with_extension("partial-backup")
}

/// Removes what an interrupted install of this release or of 0.1.0 may have left.
fn remove_leftovers(Library { path, .. }: &Library) {
    let legacy = |extension| backup::legacy_path(path).with_extension(extension);
    for leftover in [staged_library(path), staged_backup(path), legacy("partial"), legacy("before-fnavk.partial")] {
        _ = fs::remove_file(leftover);
    }
}
