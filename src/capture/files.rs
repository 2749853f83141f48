//! Where captures and screenshots go. No file is overwritten, and none is left half written.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use crate::log;
use crate::xna::SurfaceFormat;

pub fn default_directory() -> PathBuf {
    dirs::data_local_dir().unwrap_or_default().join("fnavk").join("captures")
}

/// Makes `frame-N.EXTENSION`, or else `frame-N-2.EXTENSION` and so on.
pub(super) fn save(
    directory: &Path,
    frame: u64,
    extension: &str,
    write: impl FnOnce(&File) -> io::Result<()>,
) -> Result<PathBuf, String> {
    fs::create_dir_all(directory).map_err(|error| format!("cannot make {}: {error}", directory.display()))?;
    let (mut path, mut number) = (directory.join(format!("frame-{frame}.{extension}")), 1u64);
    let written = loop {
        match File::create_new(&path) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => number += 1,
            Err(error) => break Err(error),
            Ok(file) => break write(&file).inspect_err(|_| _ = fs::remove_file(&path)),
        }
        path.set_file_name(format!("frame-{frame}-{number}.{extension}"));
    };
    written.map_err(|error| format!("cannot write {}: {error}", path.display()))?;
    Ok(path)
}

/// Writes the backbuffer's texels as a PNG without alpha, as the screen shows them, and tells the player.
pub fn save_screenshot(directory: &Path, frame: u64, format: SurfaceFormat, [width, height]: [u32; 2], texels: &[u8]) {
    let write = |mut file: &File| {
        let pixels = texels.chunks_exact(format.block_bytes() as usize).flat_map(|texel| {
            let [red, green, blue, _] = format.decode(texel).map(|value| (value * 255.0).round() as u8);
            [red, green, blue]
        });
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, width, height);
        encoder.set_color(png::ColorType::Rgb);
        // The game waits for this.
        encoder.set_compression(png::Compression::Fast);
        encoder.write_header()?.write_image_data(&Vec::from_iter(pixels))?;
        file.write_all(&bytes)
    };
    match save(directory, frame, "png", write) {
        Ok(path) => log::info!("Saved a screenshot to {}", path.display()),
        Err(cause) => log::warn!("the screenshot was not saved: {cause}"),
    }
}
