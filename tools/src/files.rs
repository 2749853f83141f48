//! Traces, pictures and directories on disk.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};

use FNA3D::trace::Reader;
use anyhow::{Context, Result};
use image::{ImageBuffer, PixelWithColorType};
use indicatif::ProgressBar;

const ZSTD_MAGIC: [u8; 4] = [0x28, 0xB5, 0x2F, 0xFD];

/// Opens a trace, plain or compressed with zstd. `progress` follows the reading of the file.
pub fn open_trace(path: &Path, progress: &ProgressBar) -> Result<Reader<Box<dyn Read>>> {
    let open = || -> Result<_> {
        let file = File::open(path)?;
        progress.set_length(file.metadata()?.len());
        let mut file = BufReader::new(progress.wrap_read(file));
        let source: Box<dyn Read> = if file.fill_buf()?.starts_with(&ZSTD_MAGIC) {
            let mut decoder = zstd::Decoder::with_buffer(file)?;
            // Traces repeat over long distances, so `zstd --long=31` is a likely way to pack them.
            decoder.window_log_max(if usize::BITS > 32 { 31 } else { 30 })?;
            Box::new(decoder)
        } else {
            Box::new(file)
        };
        Ok(Reader::new(source)?)
    };
    open().with_context(|| path.display().to_string())
}

pub fn save_png<P: PixelWithColorType<Subpixel = u8>>(picture: &ImageBuffer<P, Vec<u8>>, path: &Path) -> Result<()> {
    let save = || -> Result<()> {
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        Ok(picture.save_with_format(path, image::ImageFormat::Png)?)
    };
    save().with_context(|| format!("cannot write {}", path.display()))
}

/// Writes a file whole or not at all, so that a game which reloads it never sees half.
pub fn replace(path: &Path, contents: &[u8]) -> Result<()> {
    let write = || -> std::io::Result<()> {
        let target = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
        // A pipe or a device must stay what it is.
        if fs::metadata(path).is_ok_and(|metadata| !metadata.is_file()) {
            return fs::write(path, contents);
        }
        let directory = target.parent().unwrap_or(&target);
        fs::create_dir_all(directory)?;
        let mut staged = tempfile::Builder::new().make_in(directory, |path| File::create_new(path))?;
        staged.write_all(contents)?;
        Ok(staged.persist(&target).map(drop)?)
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

/// The files and links within `depth` directories of `root` whose names are wanted, in order.
pub fn find(root: &Path, depth: usize, wanted: impl Fn(&str) -> bool) -> Result<Vec<PathBuf>> {
    fs::read_dir(root).with_context(|| format!("cannot read the directory {}", root.display()))?;
    let entries = walkdir::WalkDir::new(root).max_depth(depth + 1).sort_by_file_name().into_iter().flatten();
    let found = entries.filter(|entry| !entry.file_type().is_dir() && entry.file_name().to_str().is_some_and(&wanted));
    Ok(found.map(walkdir::DirEntry::into_path).collect())
}
