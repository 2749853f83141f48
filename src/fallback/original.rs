//! Finds the game's own library: the one that `fnavk run` replaced, or the backup that `fnavk install` left beside ours.

use std::ffi::{OsStr, c_void};
use std::path::PathBuf;

use libloading::Library;

use super::redirect::{LIBRARY_VARIABLE, REPLACED_ALIAS};
use crate::{backup, loaded};

/// Whether there is one to try. This loads nothing.
pub fn is_at_hand() -> bool {
    is_redirected() || backup_beside(own_address()).is_some()
}

/// The library is never unloaded.
pub fn load() -> Result<&'static Library, String> {
    let mut installed = own_address();
    let mut failure = "there is none".to_owned();
    if is_redirected() {
        match open(REPLACED_ALIAS.to_string_lossy().as_ref().as_ref()) {
            Ok(replaced) => match fnavk_address(replaced) {
                // fnavk is installed in the game as well, so the game's own is the backup beside that copy.
                Some(address) => installed = address,
                None => return Ok(replaced),
            },
            Err(error) => failure = error,
        }
    }
    let path = backup_beside(installed).ok_or(failure)?;
    let library = open(path.as_os_str())?;
    match fnavk_address(library) {
        Some(_) => Err(format!("{} is fnavk too", path.display())),
        None => Ok(library),
    }
}

fn is_redirected() -> bool {
    cfg!(target_os = "linux") && std::env::var_os(LIBRARY_VARIABLE).is_some()
}

fn own_address() -> *const c_void {
    own_address as *const c_void
}

fn backup_beside(address: *const c_void) -> Option<PathBuf> {
    backup::find(&loaded::path_of(address)?)
}

/// An address inside the library, if it is a build of fnavk.
fn fnavk_address(library: &Library) -> Option<*const c_void> {
    // SAFETY: the symbol is only used as an address.
    unsafe { library.get(b"FNAVK_DescribeDevices") }.ok().map(|symbol| *symbol)
}

fn open(path: &OsStr) -> Result<&'static Library, String> {
    // SAFETY: the game would have run this library's initialisers itself.
    #[cfg(unix)]
    let library = unsafe { Library::new(path) };
    // SAFETY: the game would have run this library's initialisers itself. With the flag, it finds its DLLs beside it.
    #[cfg(windows)]
    let library = unsafe {
        use libloading::os::windows::{LOAD_WITH_ALTERED_SEARCH_PATH, Library};
        Library::load_with_flags(path, LOAD_WITH_ALTERED_SEARCH_PATH).map(Into::into)
    };
    match library {
        Ok(library) => Ok(Box::leak(Box::new(library))),
        Err(error) => Err(error.to_string()),
    }
}
