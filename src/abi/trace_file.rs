//! The file that `FNAVK_TRACE` names. One device is recorded at a time, and a failure to write ends only the trace.

use std::fs::File;
use std::io;
use std::path::PathBuf;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::ffi::{FNA3D_Device, FNA3D_PresentationParameters};
use crate::log::{self, lock};
use crate::trace::{Call, Writer};

struct TraceFile {
    writer: Option<Writer<File>>,
    /// How many devices have had a file.
    files: u32,
}

/// Each call is written whole under this lock, which is never held while a device's is taken.
static FILE: Mutex<TraceFile> = Mutex::new(TraceFile { writer: None, files: 0 });
/// The handle of the device that is being recorded, or 0.
static RECORDED: AtomicUsize = AtomicUsize::new(0);

/// A null device is refused before it gets here.
#[inline(always)]
pub fn is_recorded(device: *mut FNA3D_Device) -> bool {
    RECORDED.load(Ordering::Relaxed) == device.addr()
}

/// Starts to record a new device, if the player asked for that.
pub fn start(device: *mut FNA3D_Device, parameters: FNA3D_PresentationParameters, debug_mode: u8) {
    let Some(mut path) = std::env::var_os("FNAVK_TRACE").filter(|path| !path.is_empty()) else { return };
    let mut trace = lock(&FILE);
    if trace.writer.is_some() {
        return log::warn!("FNAVK_TRACE: another device is being recorded, so this one is not");
    }
    trace.files += 1;
    if trace.files > 1 {
        path.push(format!(".{}", trace.files));
    }
    let path = PathBuf::from(path);
    match File::create(&path).and_then(|file| Writer::new(file, parameters, debug_mode)) {
        Ok(writer) => {
            trace.writer = Some(writer);
            RECORDED.store(device.addr(), Ordering::Relaxed);
            log::info!("FNAVK_TRACE: recording to {}", path.display());
        }
        Err(error) => log::warn!("FNAVK_TRACE: cannot record to {}: {error}", path.display()),
    }
}

#[cold]
pub fn write(created: u64, call: &Call) {
    let mut trace = lock(&FILE);
    if let Some(Err(error)) = trace.writer.as_mut().map(|writer| writer.write(call, created)) {
        trace.close(Err(error));
    }
}

pub fn finish(device: *mut FNA3D_Device) {
    let mut trace = lock(&FILE);
    if let Some(flushed) = trace.writer.as_mut().filter(|_| is_recorded(device)).map(Writer::flush) {
        trace.close(flushed);
    }
}

/// Writes what is held back, when the process is about to end.
pub fn flush() {
    if let Ok(mut trace) = FILE.try_lock() {
        _ = trace.writer.as_mut().map(Writer::flush);
    }
}

impl TraceFile {
    fn close(&mut self, outcome: io::Result<()>) {
        RECORDED.store(0, Ordering::Relaxed);
        self.writer = None;
        if let Err(error) = outcome {
            log::warn!("FNAVK_TRACE: the trace ends here, since it cannot be written: {error}");
        }
    }
}
