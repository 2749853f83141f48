//! `FNAVK_TRACE`: records the calls that a device accepts.

mod arguments;

use std::fs::File;
use std::io;
use std::path::PathBuf;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::boundary::Export;
use super::{FNA3D_Device, FNA3D_PresentationParameters};
use crate::log::{self, lock};
use crate::trace::{Call, Writer};
pub use arguments::traced_parameters;
pub(super) use arguments::*;

struct Recorder {
    writer: Option<Writer<File>>,
    /// How many devices have had a file.
    files: u32,
}

/// Each call is written whole under this lock, which is never held while a device's is taken.
static RECORDER: Mutex<Recorder> = Mutex::new(Recorder { writer: None, files: 0 });
/// The handle of the device that is being recorded, or 0.
static RECORDED: AtomicUsize = AtomicUsize::new(0);

/// Records a call. A field with no value takes the export's argument of that name. Needs `tracing` in scope.
macro_rules! record {
    ($device:expr, $created:expr, $call:ident { $($field:ident $(: $value:expr)?),* }) => {
        if tracing::is_recorded($device) {
            #[allow(unused_unsafe)]
            // SAFETY: the call was accepted, so its pointers lead to what the header says; see the module `abi`.
            unsafe {
                tracing::write($created, &$crate::trace::Call::$call {
                    // `identity` keeps clippy from taking a handle for a pointer that is read.
                    $($field: tracing::Argument::traced(
                        std::convert::identity(tracing::record!(@or $($value,)? $field))
                    )),*
                })
            }
        }
    };
    (@or $first:expr $(, $second:expr)?) => { $first };
}

/// Stands in for an export's name in `guard`, and records the call if it is accepted. What it creates is its result,
/// unless that follows `=>`.
macro_rules! traced {
    ($device:ident, $call:ident $fields:tt $(=> $created:expr)?) => {
        traced!(concat!("FNA3D_", stringify!($call)), $device, $call $fields $(=> $created)?)
    };
    ($name:expr, $device:ident, $call:ident $fields:tt $(=> $created:expr)?) => {
        tracing::Traced($name, move |_result: &_| {
            tracing::record!(
                $device,
                tracing::Outcome::created(tracing::record!(@or $(&$created,)? _result)),
                $call $fields
            )
        })
    };
}
pub(super) use {record, traced};

pub(super) struct Traced<F>(pub &'static str, pub F);

impl<T, F: FnOnce(&T)> Export<T> for Traced<F> {
    #[inline(always)]
    fn name(&self) -> &'static str {
        self.0
    }

    #[inline(always)]
    fn accepted(self, result: &T) {
        self.1(result);
    }
}

/// A null device is refused before it gets here.
#[inline(always)]
pub(super) fn is_recorded(device: *mut FNA3D_Device) -> bool {
    RECORDED.load(Ordering::Relaxed) == device.addr()
}

/// Starts to record a new device, if the player asked for that.
pub(super) fn start(device: *mut FNA3D_Device, parameters: FNA3D_PresentationParameters, debug_mode: u8) {
    let Some(mut path) = std::env::var_os("FNAVK_TRACE").filter(|path| !path.is_empty()) else { return };
    let mut recorder = lock(&RECORDER);
    if recorder.writer.is_some() {
        return log::warn!("FNAVK_TRACE: another device is being recorded, so this one is not");
    }
    recorder.files += 1;
    if recorder.files > 1 {
        path.push(format!(".{}", recorder.files));
    }
    let path = PathBuf::from(path);
    match File::create(&path).and_then(|file| Writer::new(file, parameters, debug_mode)) {
        Ok(writer) => {
            recorder.writer = Some(writer);
            RECORDED.store(device.addr(), Ordering::Relaxed);
            log::info!("FNAVK_TRACE: recording to {}", path.display());
        }
        Err(error) => log::warn!("FNAVK_TRACE: cannot record to {}: {error}", path.display()),
    }
}

#[cold]
pub(super) fn write(created: u64, call: &Call) {
    let mut recorder = lock(&RECORDER);
    if let Some(Err(error)) = recorder.writer.as_mut().map(|writer| writer.write(call, created)) {
        recorder.close(Err(error));
    }
}

pub(super) fn finish(device: *mut FNA3D_Device) {
    let mut recorder = lock(&RECORDER);
    if let Some(flushed) = recorder.writer.as_mut().filter(|_| is_recorded(device)).map(Writer::flush) {
        recorder.close(flushed);
    }
}

/// Writes what is held back, when the process is about to end.
pub(super) fn flush() {
    if let Ok(mut recorder) = RECORDER.try_lock() {
        _ = recorder.writer.as_mut().map(Writer::flush);
    }
}

impl Recorder {
    fn close(&mut self, outcome: io::Result<()>) {
        RECORDED.store(0, Ordering::Relaxed);
        self.writer = None;
        if let Err(error) = outcome {
            log::warn!("FNAVK_TRACE: the trace ends here, since it cannot be written: {error}");
        }
    }
}
