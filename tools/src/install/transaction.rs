//! Changes several files as one step.
//!
//! Every new file is first written in full under another name. They are then renamed into place in order, so a process
//! that is killed leaves each file whole, old or new. If a change fails, those before it are undone.

use std::fs::{self, File, Permissions};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

pub enum Content {
    File(Vec<u8>, Permissions),
    #[cfg(unix)]
    Link(PathBuf),
    Nothing,
}

impl Content {
    /// A symbolic link is read as the link itself, except on Windows, where few users may make one.
    pub fn read(path: &Path) -> Result<Self> {
        let read = || -> io::Result<Self> {
            #[cfg(unix)]
            if path.is_symlink() {
                return Ok(Self::Link(fs::read_link(path)?));
            }
            Ok(Self::File(fs::read(path)?, fs::metadata(path)?.permissions()))
        };
        match read() {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(Self::Nothing),
            result => result.with_context(|| format!("cannot read {}", path.display())),
        }
    }
}

pub struct Change {
    pub path: PathBuf,
    pub content: Content,
    /// Where the content waits, in the same directory.
    pub staged: PathBuf,
}

impl Change {
    fn stage(&self, content: &Content) -> io::Result<()> {
        remove(&self.staged)?;
        match content {
            Content::File(bytes, permissions) => {
                let mut file = File::create_new(&self.staged)?;
                file.write_all(bytes)?;
                file.set_permissions(permissions.clone())?;
                file.sync_all()
            }
            #[cfg(unix)]
            Content::Link(target) => std::os::unix::fs::symlink(target, &self.staged),
            Content::Nothing => Ok(()),
        }
    }

    fn commit(&self, content: &Content) -> io::Result<()> {
        if matches!(content, Content::Nothing) { remove(&self.path) } else { fs::rename(&self.staged, &self.path) }
    }

    fn failure(&self) -> String {
        let hint = if cfg!(windows) { " (if the game is running, close it)" } else { "" };
        format!("cannot write {}{hint}", self.path.display())
    }
}

pub fn apply(changes: &[Change]) -> Result<()> {
    let result = stage_and_commit(changes);
    if result.is_err() {
        for change in changes {
            _ = remove(&change.staged);
        }
    }
    result
}

fn stage_and_commit(changes: &[Change]) -> Result<()> {
    let mut previous = Vec::new();
    for change in changes {
        previous.push(Content::read(&change.path)?);
        change.stage(&change.content).with_context(|| change.failure()).context("nothing was changed")?;
    }
    for (index, change) in changes.iter().enumerate() {
        if let Err(error) = change.commit(&change.content) {
            // Undoing stops at its first failure, so that no backup is removed from under an installed library.
            let mut done = changes[..index].iter().zip(&previous).rev();
            let outcome = match done.try_for_each(|(change, old)| change.stage(old).and_then(|()| change.commit(old))) {
                Ok(()) => "nothing was changed",
                Err(_) => "some files were changed, which `fnavk uninstall` undoes",
            };
            return Err(error).context(change.failure()).context(outcome);
        }
    }
    Ok(())
}

/// A file that is not there counts as removed.
pub fn remove(path: &Path) -> io::Result<()> {
    match fs::remove_file(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        result => result,
    }
}
