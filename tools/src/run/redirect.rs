//! Sets up a command so that the loader gives it fnavk for FNA3D.
//!
//! The library and the loader's module are kept in the user's cache directory. Steam's containers share that with the
//! host, and the files are still there for a game whose launcher has already ended.

use std::fs::{self, Permissions};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use fnavk_redirect::{LIBRARY_VARIABLE, REPORT_VARIABLE};
use tempfile::NamedTempFile;

use crate::install::builds::Builds;
use crate::install::platform::Platform;
use crate::install::transaction::{self, Change, Content};

static MODULE: &[u8] = fnavk_macros::shared_library!(fnavk_redirect);

/// The file in which the module notes each library that it replaces.
pub struct Report(NamedTempFile);

impl Report {
    pub fn has_loaded(self) -> bool {
        self.0.as_file().metadata().is_ok_and(|metadata| metadata.len() > 0)
    }
}

pub fn prepare(game: &mut Command) -> Result<Report> {
    let builds = Builds::own()?;
    let build = Platform::of(MODULE).and_then(|platform| builds.fitting(&platform));
    let build = build.context("this command was built without its libraries; use `fnavk install --library`")?;

    let directory = dirs::cache_dir().context("there is no cache directory; set HOME")?.join("fnavk/run");
    let shown = directory.display();
    ensure!(
        !directory.as_os_str().as_bytes().contains(&b':'),
        "the loader cannot use {shown}, which has a colon; set XDG_CACHE_HOME, or use `fnavk install`"
    );
    let report = fs::create_dir_all(&directory).and_then(|()| NamedTempFile::with_prefix_in("report-", &directory));
    let report = report.with_context(|| format!("cannot write in {shown}"))?;

    // The name of the report is unique, so two games that start together do not stage in the same place.
    let staged = report.path().with_extension("partial");
    let library = keep(directory.join("libfnavk.so"), &build.bytes, &staged)?;
    let mut modules = keep(directory.join("libfnavk-redirect.so"), MODULE, &staged)?.into_os_string();
    if let Some(others) = std::env::var_os("LD_AUDIT").filter(|others| !others.is_empty()) {
        modules.push(":");
        modules.push(others);
    }
    game.env("LD_AUDIT", modules).env(LIBRARY_VARIABLE, library).env(REPORT_VARIABLE, report.path());
    Ok(Report(report))
}

/// Writes the file unless it is there already. A game that is running keeps the one that it has open.
fn keep(path: PathBuf, bytes: &[u8], staged: &Path) -> Result<PathBuf> {
    if !fs::read(&path).is_ok_and(|present| present == bytes) {
        let content = Content::File(bytes.to_vec(), Permissions::from_mode(0o755));
        transaction::apply(&[Change { path: path.clone(), content, staged: staged.to_owned() }])?;
    }
    Ok(path)
}
