//! What a game's directory holds: each copy of FNA3D, and what has been done to it. The files are the only record.

use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use FNA3D::backup;
use anyhow::{Context, Result, ensure};

use super::builds::{Builds, is_fnavk};
use super::platform::Platform;
use super::search::{self, NAMES, is_library_name};

/// As many as Linux follows.
const MOST_LINKS: usize = 40;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// The game's own library. If it has a backup, an update of the game has undone an install.
    Own,
    Fnavk,
    /// A symbolic link to another of the game's libraries, whose fate it shares.
    Link,
    /// Only the backup is there.
    Missing,
}

pub struct Library {
    pub path: PathBuf,
    pub kind: Kind,
    pub backup: Option<PathBuf>,
    /// Empty for a link or a missing file.
    pub bytes: Vec<u8>,
    /// That of the backup if the file is missing. `None` for a link, and for a file that is no library.
    pub platform: Option<Platform>,
}

pub struct Game {
    pub libraries: Vec<Library>,
    /// Whether it has an `FNA.dll`. Some games keep that inside their program instead.
    pub has_fna: bool,
}

impl Game {
    pub fn read(game_dir: &Path, builds: &Builds) -> Result<Self> {
        let is_fna = |name: &str| name.eq_ignore_ascii_case("FNA.dll");
        let backed_up = |name: &str| backup::library_name(name).filter(|name| is_library_name(name));
        let found = search::find(game_dir, |name| is_library_name(name) || is_fna(name) || backed_up(name).is_some())?;

        let (mut paths, mut has_fna) = (BTreeSet::new(), false);
        for path in found {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            if let Some(library) = backed_up(&name) {
                paths.insert(path.with_file_name(library));
            } else if is_fna(&name) {
                has_fna = true;
            } else if path.is_file() {
                paths.insert(path);
            }
        }

        let places: HashSet<PathBuf> = paths.iter().filter_map(|path| place(path)).collect();
        let mut libraries = paths.into_iter().map(|path| Library::read(path, &places)).collect::<Result<Vec<_>>>()?;
        // fnavk's own archive may have been unpacked inside the game.
        libraries.retain(|library| library.backup.is_some() || !builds.has_file(&library.path));
        Ok(Self { libraries, has_fna })
    }

    /// Refuses a game that has no FNA3D.
    pub fn read_fna3d(game_dir: &Path, builds: &Builds) -> Result<Vec<Library>> {
        let Self { libraries, .. } = Self::read(game_dir, builds)?;
        ensure!(
            !libraries.is_empty(),
            "{} has no FNA3D library ({}). Games on XNA, on MonoGame or on an FNA from before 2020 do not use one",
            game_dir.display(),
            NAMES.join(", ")
        );
        Ok(libraries)
    }
}

impl Library {
    fn read(path: PathBuf, places: &HashSet<PathBuf>) -> Result<Self> {
        let backup = backup::find(&path);
        if leads_to(&path, places) {
            return Ok(Self { path, kind: Kind::Link, backup, bytes: Vec::new(), platform: None });
        }
        if !path.is_file() {
            let platform = backup.as_ref().and_then(|backup| Platform::of(&fs::read(backup).ok()?));
            return Ok(Self { path, kind: Kind::Missing, backup, bytes: Vec::new(), platform });
        }
        let bytes = fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?;
        let kind = if is_fnavk(&bytes) { Kind::Fnavk } else { Kind::Own };
        Ok(Self { path, kind, backup, platform: Platform::of(&bytes), bytes })
    }
}

/// The one path of a directory entry: its directory is resolved, but not the entry itself.
fn place(path: &Path) -> Option<PathBuf> {
    Some(fs::canonicalize(path.parent()?).ok()?.join(path.file_name()?))
}

/// Whether the path is a symbolic link that passes through one of the places.
fn leads_to(path: &Path, places: &HashSet<PathBuf>) -> bool {
    let follow = |link: &PathBuf| place(&link.parent()?.join(fs::read_link(link).ok()?));
    std::iter::successors(Some(path.to_owned()), follow).skip(1).take(MOST_LINKS).any(|hop| places.contains(&hop))
}
