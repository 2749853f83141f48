//! Where `fnavk install` keeps a game's own library. These names are a stored format: every later release reads them.
//!
//! The backup of `libFNA3D.so.0` is `libFNA-3D.so.0.before-fnavk`. The hyphen is there because tModLoader loads the first
//! file that matches `*FNA3D*`. Release 0.1.0 left it out.

use std::path::{Path, PathBuf};

const SUFFIX: &str = ".before-fnavk";

/// Where a backup of the library is written.
pub fn path(library: &Path) -> PathBuf {
    library.with_file_name(file_name(library).replacen('3', "-3", 1) + SUFFIX)
}

/// Where release 0.1.0 wrote it.
pub fn legacy_path(library: &Path) -> PathBuf {
    library.with_file_name(file_name(library) + SUFFIX)
}

/// The library's backup. An install removes one of the legacy name, so if both exist, that is the newer.
pub fn find(library: &Path) -> Option<PathBuf> {
    [legacy_path(library), path(library)].into_iter().find(|path| path.symlink_metadata().is_ok())
}

/// The name of the library that a backup of either name belongs to.
pub fn library_name(backup_name: &str) -> Option<String> {
    Some(backup_name.strip_suffix(SUFFIX)?.replacen("-3", "3", 1))
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_backup_hides_the_name_and_gives_it_back_in_its_own_case() {
        for (name, backup) in
            [("libFNA3D.so.0", "libFNA-3D.so.0.before-fnavk"), ("fna3d.DLL", "fna-3d.DLL.before-fnavk")]
        {
            let library = Path::new("game-3/FNA3D").join(name);
            assert_eq!(path(&library), library.with_file_name(backup));
            assert_eq!(library_name(backup).unwrap(), name);
            assert_eq!(library_name(&file_name(&legacy_path(&library))).unwrap(), name);
        }
    }
}
