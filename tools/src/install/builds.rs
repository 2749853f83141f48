//! The builds of fnavk that the command can install.
//!
//! In order of preference, they are in `builds/` beside the command, as in a player's download; beside it or in `../lib`,
//! as in cargo's and CMake's directories; and inside it, which is all that `cargo install` leaves.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::{env, fs};

use FNA3D::backup;
use anyhow::{Context, Result};

use super::platform::Platform;
use super::search::NAMES;

/// The shared library that was built together with this command.
static EMBEDDED: &[u8] = fnavk_macros::shared_library!(FNA3D);

pub struct Build {
    pub bytes: Cow<'static, [u8]>,
    pub platform: Platform,
    /// The canonical path, unless it is the embedded one.
    path: Option<PathBuf>,
}

impl Build {
    fn new(bytes: Cow<'static, [u8]>, path: Option<PathBuf>) -> Option<Self> {
        let platform = Platform::of(&bytes).filter(|_| is_fnavk(&bytes))?;
        Some(Self { bytes, platform, path })
    }

    fn read(path: &Path) -> Result<Self> {
        let bytes = fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
        Self::new(bytes.into(), fs::canonicalize(path).ok())
            .with_context(|| format!("{} is not a build of fnavk", path.display()))
    }
}

pub struct Builds(Vec<Build>);

impl Builds {
    /// Exactly these files.
    pub fn named(paths: &[PathBuf]) -> Result<Self> {
        Ok(Self(paths.iter().map(|path| Build::read(path)).collect::<Result<_>>()?))
    }

    /// Those that came with the command.
    pub fn own() -> Result<Self> {
        let command = env::current_exe().and_then(fs::canonicalize).context("cannot find this command's own file")?;
        let directory = command.parent().unwrap_or(&command);
        let prefix = directory.parent().unwrap_or(directory);

        let downloaded = fs::read_dir(directory.join("builds")).into_iter().flatten().flatten();
        let mut paths: Vec<PathBuf> = downloaded.map(|entry| entry.path()).collect();
        paths.sort();
        for place in [directory, &prefix.join("lib"), &prefix.join("lib64")] {
            paths.extend(NAMES.map(|name| place.join(name)));
        }
        // The command may have been copied into a game. A library with a backup is an earlier install, not a build.
        paths.retain(|path| backup::find(path).is_none());

        let files = paths.iter().filter_map(|path| Build::read(path).ok());
        Ok(Self(files.chain(Build::new(EMBEDDED.into(), None)).collect()))
    }

    /// The build that can stand in for a library of this platform.
    pub fn fitting(&self, platform: &Platform) -> Option<&Build> {
        self.0.iter().find(|build| build.platform.covers(platform))
    }

    pub fn has_file(&self, path: &Path) -> bool {
        fs::canonicalize(path).is_ok_and(|path| self.0.iter().any(|build| build.path.as_ref() == Some(&path)))
    }

    /// Their platforms, for a message.
    pub fn platforms(&self) -> String {
        let mut names: Vec<String> = self.0.iter().map(|build| build.platform.to_string()).collect();
        names.sort();
        names.dedup();
        if names.is_empty() { "no system".into() } else { names.join(", ") }
    }
}

pub fn is_fnavk(file: &[u8]) -> bool {
    // Mach-O splits the names of exports at their shared prefixes, so only that prefix is sure to be in one piece.
    memchr::memmem::find(file, b"FNAVK_").is_some()
}
