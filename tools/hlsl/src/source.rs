//! Source files, and places in them.
//!
//! Effects are mostly written on Windows, so text may be UTF-8, UTF-16 or a code page, and the name in an `#include`
//! need not match the file's case or this system's slashes.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use crate::limits::FILE_BYTES;

/// A range of bytes in one file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Span {
    pub file: u32,
    pub start: u32,
    pub end: u32,
}

pub struct Source {
    /// What messages call it.
    pub name: String,
    /// `None` for text that came from no file.
    pub path: Option<PathBuf>,
    pub text: Rc<str>,
}

#[derive(Default)]
pub struct Sources {
    pub files: Vec<Source>,
    /// Where an include that was not found might yet appear.
    pub missing: Vec<PathBuf>,
}

impl Sources {
    pub fn add(&mut self, name: &str, path: Option<PathBuf>, text: &str) -> u32 {
        self.files.push(Source { name: name.into(), path, text: text.into() });
        self.files.len() as u32 - 1
    }

    pub fn load(&mut self, path: &Path) -> io::Result<u32> {
        if let Some(known) = self.files.iter().position(|file| file.path.as_deref() == Some(path)) {
            return Ok(known as u32);
        }
        let mut bytes = Vec::new();
        File::open(path)?.take(FILE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
        if bytes.len() > FILE_BYTES {
            return Err(io::Error::other(format!("it is larger than {} MiB", FILE_BYTES >> 20)));
        }
        // A byte order mark overrides this guess. Outside comments, all code pages agree.
        let guess = if str::from_utf8(&bytes).is_ok() { encoding_rs::UTF_8 } else { encoding_rs::WINDOWS_1252 };
        Ok(self.add(&path.display().to_string(), Some(path.into()), &guess.decode(&bytes).0))
    }

    pub fn get(&self, file: u32) -> &Source {
        &self.files[file as usize]
    }

    /// The line and column at which `span` starts, counted from 1.
    pub fn position(&self, span: Span) -> (usize, usize) {
        let before = &self.get(span.file).text[..span.start as usize];
        let line = before.rsplit('\n').next().unwrap_or_default();
        (before.matches('\n').count() + 1, line.chars().count() + 1)
    }
}

/// The file that Windows would find for `name` in `directory`.
pub fn find_include(directory: &Path, name: &str) -> Option<PathBuf> {
    let mut path = directory.to_path_buf();
    for part in Path::new(&name.replace('\\', "/")).components() {
        let wanted = part.as_os_str().to_string_lossy().to_lowercase();
        if path.join(part).exists() {
            path.push(part);
        } else {
            let entries = fs::read_dir(Path::new(".").join(&path)).ok()?;
            let names = entries.flatten().map(|entry| entry.file_name());
            path.push(names.filter(|name| name.to_string_lossy().to_lowercase() == wanted).min()?);
        }
    }
    path.is_file().then_some(path)
}
