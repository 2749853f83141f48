//! `fnavk install` and `fnavk uninstall`. Files change only by renaming, so an interruption leaves a game that runs.

mod platform;

use std::cmp::Reverse;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use crate::files;
use platform::Platform;

const NAMES: [&str; 5] = ["libFNA3D.so.0", "libFNA3D.so", "FNA3D.dll", "libFNA3D.0.dylib", "libFNA3D.dylib"];
const BACKUP: &str = ".before-fnavk";
/// Enough for `Game.app/Contents/MacOS/osx` and `game/runtimes/linux-x64/native`.
const SEARCH_DEPTH: usize = 4;

#[derive(clap::Args)]
pub struct Install {
    /// The directory of an FNA game
    game_dir: PathBuf,
    /// The build of fnavk to install [default: the one beside this command, or in ../lib]
    #[arg(long, value_name = "FILE")]
    library: Option<PathBuf>,
}

#[derive(clap::Args)]
pub struct Uninstall {
    /// The directory of an FNA game
    game_dir: PathBuf,
}

pub fn install(Install { game_dir, library }: Install) -> Result<()> {
    let library = library.map_or_else(find_own_library, Ok)?;
    let ours = read(&library)?;
    let platform = Platform::of(&ours).filter(|_| is_fnavk(&ours));
    let platform = platform.with_context(|| format!("{} is not a build of fnavk", library.display()))?;

    for path in libraries_for(&platform, &game_dir)? {
        let present = read(&path)?;
        if present == ours {
            println!("{} is up to date.", path.display());
            continue;
        }
        // A library that is not ours is the game's own, even beside a backup: an update of the game put it there.
        if !is_fnavk(&present) {
            let backup = with_suffix(&path, BACKUP);
            // A hard link to a symbolic link is that link again, so `uninstall` brings back the link.
            replace(&backup, |new| if path.is_symlink() { fs::hard_link(&path, new) } else { copy(&path, new) })?;
            println!("Kept the game's library as {}.", backup.display());
        }
        replace(&path, |new| copy(&library, new))?;
        println!("Installed fnavk as {}.", path.display());
    }
    Ok(())
}

pub fn uninstall(Uninstall { game_dir }: Uninstall) -> Result<()> {
    let backups = files::find(&game_dir, SEARCH_DEPTH, |name| name.strip_suffix(BACKUP).is_some_and(is_library_name))?;
    for backup in &backups {
        let path = backup.with_extension("");
        if path.exists() && !is_fnavk(&read(&path)?) {
            fs::remove_file(backup).with_context(|| format!("cannot remove {}", backup.display()))?;
            println!("{} is the game's own again, so its backup is removed.", path.display());
        } else {
            fs::rename(backup, &path).with_context(|| format!("cannot restore {}", path.display()))?;
            println!("Restored {}.", path.display());
        }
    }
    for path in libraries(&game_dir)? {
        ensure!(
            !is_fnavk(&read(&path)?),
            "{} is fnavk, and has no backup; verify or reinstall the game's files",
            path.display()
        );
    }
    if backups.is_empty() {
        println!("fnavk is not installed in {}.", game_dir.display());
    }
    Ok(())
}

fn libraries(game_dir: &Path) -> Result<Vec<PathBuf>> {
    let mut found = files::find(game_dir, SEARCH_DEPTH, is_library_name)?;
    found.retain(|path| path.exists());
    ensure!(
        !found.is_empty(),
        "{} has no FNA3D library ({}). Games on XNA, on MonoGame or on an FNA from before 2020 do not use one",
        game_dir.display(),
        NAMES.join(", ")
    );
    Ok(found)
}

/// The game's libraries that ours can stand in for, with links after what they may point to.
fn libraries_for(platform: &Platform, game_dir: &Path) -> Result<Vec<PathBuf>> {
    let (mut fitting, mut others) = (Vec::new(), Vec::new());
    for path in libraries(game_dir)? {
        match Platform::of(&read(&path)?) {
            Some(theirs) if theirs.overlaps(platform) => fitting.push(path),
            Some(theirs) => others.push(format!("{} is for {theirs}", path.display())),
            None => others.push(format!("{} is not a library", path.display())),
        }
    }
    let Some(first) = fitting.first() else {
        bail!("this fnavk is for {platform}, but {}. --library takes another build", others.join(", and "));
    };
    if let Some(other) = fitting.iter().find(|path| path.parent() != first.parent()) {
        bail!("both {} and {} fit; give the directory of the one to replace", first.display(), other.display());
    }
    fitting.sort_by_key(|path| (path.is_symlink(), Reverse(path.as_os_str().len())));
    Ok(fitting)
}

fn find_own_library() -> Result<PathBuf> {
    let command = fs::canonicalize(std::env::current_exe()?)?;
    let places = ["", "../lib", "../lib64"].map(|place| command.with_file_name(place));
    let mut candidates = places.iter().flat_map(|place| NAMES.map(|name| place.join(name)));
    candidates.find(|path| fs::read(path).is_ok_and(|file| is_fnavk(&file))).context(
        "fnavk's library is neither beside this command nor in ../lib; \
         build it with `cargo build --release`, and name it with --library",
    )
}

fn is_library_name(name: &str) -> bool {
    NAMES.iter().any(|known| known.eq_ignore_ascii_case(name))
}

fn is_fnavk(file: &[u8]) -> bool {
    // Mach-O splits the names of exports at their shared prefixes, so only that prefix is sure to be in one piece.
    memchr::memmem::find(file, b"FNAVK_").is_some()
}

fn read(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).with_context(|| format!("cannot read {}", path.display()))
}

fn copy(from: &Path, to: &Path) -> io::Result<()> {
    let (mut from, mut to) = (File::open(from)?, File::create_new(to)?);
    io::copy(&mut from, &mut to)?;
    to.set_permissions(from.metadata()?.permissions())?;
    to.sync_all()
}

/// Has `make` write a file beside `path`, and moves it into place.
fn replace(path: &Path, make: impl FnOnce(&Path) -> io::Result<()>) -> Result<()> {
    let new = with_suffix(path, ".partial");
    // An interrupted run may have left one.
    _ = fs::remove_file(&new);
    let result = make(&new).and_then(|()| fs::rename(&new, path));
    result.inspect_err(|_| _ = fs::remove_file(&new)).with_context(|| format!("cannot write {}", path.display()))
}

fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}
