//! The module that `fnavk run` puts in `LD_AUDIT`. glibc's loader shows it each file that it is about to open, whether
//! a program asked by name or by full path, and it answers with fnavk where that file is the game's FNA3D.
//!
//! It is loaded into every process that the game starts, so it does nothing until it sees such a file. `rtld-audit(7)`
//! describes the interface.

#![cfg(target_os = "linux")]

#[path = "../../../src/fallback/redirect.rs"]
mod shared;

use std::ffi::{CStr, CString, OsStr, c_char, c_uint};
use std::fs::{self, File};
use std::io::{Read, Write};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

pub use shared::LIBRARY_VARIABLE;
use shared::REPLACED_ALIAS;

/// The variable that names a file, to which the path of each replaced library is appended.
pub const REPORT_VARIABLE: &str = "FNAVK_RUN_REPORT";

struct Redirection {
    from: CString,
    to: CString,
}

static REDIRECTION: OnceLock<Redirection> = OnceLock::new();

/// Versions 1 and 2 of the interface differ only in functions that this module does not have.
#[unsafe(no_mangle)]
extern "C" fn la_version(version: c_uint) -> c_uint {
    version.min(2)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn la_objsearch(name: *const c_char, _cookie: *mut usize, _stage: c_uint) -> *const c_char {
    // SAFETY: the loader passes a C string.
    let asked = unsafe { CStr::from_ptr(name) };
    let answer = if asked == REPLACED_ALIAS {
        REDIRECTION.get().map(|redirection| &redirection.from)
    } else {
        redirect(OsStr::from_bytes(asked.to_bytes()).as_ref()).map(|redirection| &redirection.to)
    };
    answer.map_or(name, |path| path.as_ptr())
}

fn redirect(path: &Path) -> Option<&'static Redirection> {
    // A bare name comes back with each directory of the search path. Waiting for that finds the game's own file.
    if !path.as_os_str().as_bytes().contains(&b'/') || !is_fna3d(path.file_name()?.to_str()?) {
        return None;
    }
    // The loader passes over a file that is missing or is for another processor, and so must we.
    let library = PathBuf::from(std::env::var_os(LIBRARY_VARIABLE)?);
    if machine(path)? != machine(&library)? {
        return None;
    }
    let from = CString::new(std::path::absolute(path).ok()?.into_os_string().into_vec()).ok()?;
    let to = CString::new(library.into_os_string().into_vec()).ok()?;
    // The report is gone if the command has ended and left the game running.
    if let Ok(mut report) = fs::OpenOptions::new().append(true).open(std::env::var_os(REPORT_VARIABLE)?) {
        _ = report.write_all(from.as_bytes_with_nul());
    }
    Some(REDIRECTION.get_or_init(|| Redirection { from, to }))
}

/// .NET also tries a library's name without `lib`.
fn is_fna3d(name: &str) -> bool {
    let version = name.strip_prefix("lib").unwrap_or(name).strip_prefix("FNA3D.so");
    version.is_some_and(|version| version.chars().all(|c| c == '.' || c.is_ascii_digit()))
}

/// The word size and the processor of an ELF file.
fn machine(path: &Path) -> Option<[u8; 3]> {
    let mut header = [0; 20];
    File::open(path).ok()?.read_exact(&mut header).ok()?;
    header.starts_with(b"\x7FELF").then_some([header[4], header[18], header[19]])
}
