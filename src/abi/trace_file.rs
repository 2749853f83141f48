//! The files that `FNAVK_TRACE` names, one for each device. A failure to write ends only the trace.
//!
//! Games make devices that they throw away, before the real one or beside it. So the named file is always that of the
//! device with the most frames, and files change names while they are written, since a game may crash at any time.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicU32, Ordering};

use crate::ffi::{FNA3D_Device, FNA3D_PresentationParameters};
use crate::log::{self, lock};
use crate::trace::{Call, Writer};

struct TraceFile {
    device: usize,
    path: PathBuf,
    /// `None` once the trace has ended.
    writer: Option<(Writer<File>, Subscription)>,
    /// Its frames, then its calls.
    length: (u64, u64),
}

struct TraceFiles {
    /// The first has the name that the player gave.
    files: Vec<TraceFile>,
    /// How many devices have had a file.
    count: u32,
}

/// Each call is written whole under this lock, which is never held while a device's is taken.
static FILES: Mutex<TraceFiles> = Mutex::new(TraceFiles { files: Vec::new(), count: 0 });
/// The traces and captures that want a device's calls, by the low bits of its handle.
static LISTENERS: [AtomicU32; 64] = [const { AtomicU32::new(0) }; 64];

#[inline(always)]
fn listeners(device: *mut FNA3D_Device) -> &'static AtomicU32 {
    &LISTENERS[device.addr() % LISTENERS.len()]
}

/// Whether a trace or a capture may want the device's calls.
#[inline(always)]
pub fn is_recorded(device: *mut FNA3D_Device) -> bool {
    listeners(device).load(Ordering::Relaxed) != 0
}

/// While it lives, the device's calls are published.
pub struct Subscription(&'static AtomicU32);

impl Subscription {
    pub fn new(device: *mut FNA3D_Device) -> Self {
        listeners(device).fetch_add(1, Ordering::Relaxed);
        Self(listeners(device))
    }
}

impl Drop for Subscription {
    fn drop(&mut self) {
        self.0.fetch_sub(1, Ordering::Relaxed);
    }
}

fn with_suffix(path: &Path, suffix: impl std::fmt::Display) -> PathBuf {
    let mut path = path.as_os_str().to_owned();
    path.push(format!(".{suffix}"));
    path.into()
}

/// Starts to record a new device, if the player asked for that.
pub fn start(device: *mut FNA3D_Device, parameters: FNA3D_PresentationParameters, debug_mode: u8) {
    let Some(named) = std::env::var_os("FNAVK_TRACE").filter(|path| !path.is_empty()) else { return };
    let mut all = lock(&FILES);
    all.count += 1;
    let path = if all.files.is_empty() { PathBuf::from(named) } else { with_suffix(named.as_ref(), all.count) };
    match File::create(&path).and_then(|file| Writer::new(file, parameters, debug_mode)) {
        Ok(writer) => {
            log::info!("FNAVK_TRACE: recording to {}", path.display());
            // The game may change its directory, and a link must not be renamed in place of its file.
            let path = fs::canonicalize(&path).unwrap_or(path);
            all.files.push(TraceFile {
                device: device.addr(),
                path,
                writer: Some((writer, Subscription::new(device))),
                length: (0, 0),
            });
        }
        Err(error) => log::warn!("FNAVK_TRACE: cannot record to {}: {error}", path.display()),
    }
}

pub fn write(device: *mut FNA3D_Device, created: u64, call: &Call) {
    let mut all = lock(&FILES);
    let Some(index) = all.find(device) else { return };
    let TraceFile { writer, length: (frames, calls), .. } = &mut all.files[index];
    (*frames, *calls) = (*frames + u64::from(matches!(call, Call::SwapBuffers { .. })), *calls + 1);
    match writer.as_mut().map(|(writer, _)| writer.write(call, created)) {
        Some(Err(error)) => all.close(device, Err(error)),
        Some(Ok(())) | None => all.promote(index),
    }
}

pub fn finish(device: *mut FNA3D_Device) {
    let mut all = lock(&FILES);
    if let Some(flushed) =
        all.find(device).and_then(|index| all.files[index].writer.as_mut()).map(|(writer, _)| writer.flush())
    {
        all.close(device, flushed);
    }
}

/// Writes what is held back, when the process is about to end.
pub fn flush() {
    if let Ok(mut all) = FILES.try_lock() {
        all.files.iter_mut().for_each(|file| _ = file.writer.as_mut().map(|(writer, _)| writer.flush()));
    }
}

impl TraceFiles {
    fn find(&self, device: *mut FNA3D_Device) -> Option<usize> {
        self.files.iter().position(|file| file.device == device.addr() && file.writer.is_some())
    }

    fn close(&mut self, device: *mut FNA3D_Device, outcome: io::Result<()>) {
        let Some(index) = self.find(device) else { return };
        self.files[index].writer = None;
        if let Err(error) = outcome {
            log::warn!("FNAVK_TRACE: the trace ends here, since it cannot be written: {error}");
        }
        (1..self.files.len()).for_each(|index| self.promote(index));
    }

    /// Gives a file the player's name if it has outgrown the one that has it.
    fn promote(&mut self, index: usize) {
        let Ok([named, other]) = self.files.get_disjoint_mut([0, index]) else { return };
        // Two devices that present in turn must not trade names at every frame.
        let is_longer =
            if named.writer.is_some() { other.length.0 > 2 * named.length.0 } else { other.length > named.length };
        if !is_longer {
            return;
        }
        match exchange(&named.path, &other.path) {
            Ok(()) => {
                let [named_path, other_path] = [&named.path, &other.path].map(|path| path.display());
                log::info!("FNAVK_TRACE: the longest trace is now {named_path}, and the one before it {other_path}");
                std::mem::swap(&mut named.path, &mut other.path);
                self.files.swap(0, index);
            }
            Err(error) => {
                log::warn!(
                    "FNAVK_TRACE: the longest trace is {}, and cannot be renamed: {error}",
                    other.path.display()
                );
                named.length = (u64::MAX / 4, 0);
            }
        }
    }
}

fn exchange(named: &Path, other: &Path) -> io::Result<()> {
    if !fs::metadata(named)?.is_file() {
        return Err(io::Error::other("the named one is not an ordinary file"));
    }
    let aside = with_suffix(named, "renaming");
    fs::rename(named, &aside)?;
    fs::rename(other, named).inspect_err(|_| _ = fs::rename(&aside, named))?;
    fs::rename(aside, other)
}
