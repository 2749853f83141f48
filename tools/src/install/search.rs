//! Finds files anywhere in a game's directory, at any depth and behind symbolic links.
//!
//! Each directory is read once, under its own path where it has one in the game. A link is not followed to a directory
//! that holds the game, since that would reach every other game too.

use std::collections::{HashSet, VecDeque};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use walkdir::{DirEntry, WalkDir};

/// What FNA3D's file is called on each system.
pub const NAMES: [&str; 5] = ["libFNA3D.so.0", "libFNA3D.so", "FNA3D.dll", "libFNA3D.0.dylib", "libFNA3D.dylib"];
const MOST_ENTRIES: usize = 2_000_000;
/// The directory in which a Wine prefix links to each of the machine's drives.
const WINE_DRIVES: &str = "dosdevices";

pub fn is_library_name(name: &str) -> bool {
    NAMES.iter().any(|known| known.eq_ignore_ascii_case(name))
}

/// The files, and links to files or to nothing, whose names are wanted. Directories that cannot be read are skipped.
pub fn find(game_dir: &Path, wanted: impl Fn(&str) -> bool) -> Result<Vec<PathBuf>> {
    let root = fs::read_dir(game_dir).and_then(|_| fs::canonicalize(game_dir));
    let root = root.with_context(|| format!("cannot read the directory {}", game_dir.display()))?;

    // Each tree to walk has its canonical path, and the path by which the user reaches it.
    let mut pending = VecDeque::from([(root.clone(), game_dir.to_owned())]);
    let mut walked = HashSet::new();
    let (mut found, mut entries) = (Vec::new(), 0);
    while let Some((tree, shown_tree)) = pending.pop_front() {
        if tree.ancestors().any(|ancestor| walked.contains(ancestor)) {
            continue;
        }
        let is_new = |entry: &DirEntry| entry.file_name() != WINE_DRIVES && !walked.contains(entry.path());
        for entry in WalkDir::new(&tree).min_depth(1).sort_by_file_name().into_iter().filter_entry(is_new).flatten() {
            entries += 1;
            ensure!(
                entries <= MOST_ENTRIES,
                "{} has over {MOST_ENTRIES} files; give the directory of one game",
                game_dir.display()
            );
            let shown = || entry.path().strip_prefix(&tree).map(|relative| shown_tree.join(relative));
            if entry.path_is_symlink() && entry.path().is_dir() {
                if let Ok(target) = fs::canonicalize(entry.path())
                    && !root.starts_with(&target)
                {
                    pending.push_back((target, shown()?));
                }
            } else if !entry.file_type().is_dir() && entry.file_name().to_str().is_some_and(&wanted) {
                found.push(shown()?);
            }
        }
        walked.insert(tree);
    }
    Ok(found)
}
