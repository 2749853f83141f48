//! The files that save compile time: a tag, a checksum and the contents.
//!
//! A reader sees the old file or the new one, never a part. The draft has a fixed name, so drafts cannot pile up, and on
//! Linux it has no name until it is whole.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};

use xxhash_rust::xxh3::xxh3_64;

pub type Tag = [u8; 8];

pub fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

fn draft_of(path: &Path) -> PathBuf {
    with_suffix(path, ".draft")
}

/// Removes what a run that was killed while saving may have left.
pub fn remove_draft(path: &Path) {
    let _ = fs::remove_file(draft_of(path));
}

pub fn read(path: &Path, tag: &Tag, max_bytes: u64) -> io::Result<Vec<u8>> {
    let invalid = |why| io::Error::new(ErrorKind::InvalidData, why);
    let mut file = File::open(path)?.take(max_bytes + 16);
    let (mut header, mut contents) = (Vec::new(), Vec::new());
    file.by_ref().take(16).read_to_end(&mut header)?;
    let sum = header.strip_prefix(tag).ok_or_else(|| invalid("it is of another program or version"))?;
    file.read_to_end(&mut contents)?;
    if sum == xxh3_64(&contents).to_le_bytes() { Ok(contents) } else { Err(invalid("it is damaged or too large")) }
}

pub fn write(path: &Path, tag: &Tag, contents: &[u8]) -> io::Result<()> {
    let (draft, bytes) = (draft_of(path), [tag, &xxh3_64(contents).to_le_bytes()[..], contents].concat());
    let folder = std::path::absolute(path)?.with_file_name("");
    fs::create_dir_all(&folder)?;
    write_unnamed(&folder, &draft, &bytes)
        .or_else(|_| fs::write(&draft, &bytes))
        .and_then(|()| fs::rename(&draft, path))
        .inspect_err(|_| remove_draft(path))
}

/// Writes a file that gets its name only afterwards. Not every file system can.
#[cfg(target_os = "linux")]
fn write_unnamed(folder: &Path, name: &Path, bytes: &[u8]) -> io::Result<()> {
    use std::ffi::CString;
    use std::io::Write;
    use std::os::fd::AsRawFd;
    use std::os::unix::ffi::OsStrExt;
    use std::os::unix::fs::OpenOptionsExt;

    let mut file = File::options().write(true).custom_flags(libc::O_TMPFILE).open(folder)?;
    file.write_all(bytes)?;
    let from = CString::new(format!("/proc/self/fd/{}", file.as_raw_fd()))?;
    let to = CString::new(name.as_os_str().as_bytes())?;
    // SAFETY: both paths are C strings that outlive the call.
    match unsafe { libc::linkat(libc::AT_FDCWD, from.as_ptr(), libc::AT_FDCWD, to.as_ptr(), libc::AT_SYMLINK_FOLLOW) } {
        0 => Ok(()),
        _ => Err(io::Error::last_os_error()),
    }
}

#[cfg(not(target_os = "linux"))]
fn write_unnamed(_: &Path, _: &Path, _: &[u8]) -> io::Result<()> {
    Err(ErrorKind::Unsupported.into())
}
