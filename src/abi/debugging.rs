//! What happens between two frames when someone has asked for it: keys are read, and captures begin and end.
//!
//! Files are written on the game's thread with no lock held, so one is complete when the swap that ends it returns.

use std::path::PathBuf;

use super::devices::with_host;
use super::host::Host;
use super::trace_file::Subscription;
use crate::capture::{self, Capture, EffectSnapshot};
use crate::fault::Result;
use crate::ffi::FNA3D_Device;
use crate::log;
use crate::window::Keys;
use crate::xna::Rect;

/// Follows the making of a device.
pub fn start(device: *mut FNA3D_Device) -> Result {
    let names = with_host(device, |host| Ok(host.device.options().keys.clone()))?;
    // SDL holds a lock of its own while it tells us of a closing window, so it is not called under the device's.
    let keys = names.as_ref().and_then(Keys::watch);
    with_host(device, |host| {
        (host.debugging.keys, host.debugging.scheduled) = (keys, host.device.options().capture);
        Ok(())
    })?;
    between_frames(device)
}

/// Follows each swap, unless the device's `Debugging` is idle.
pub fn between_frames(device: *mut FNA3D_Device) -> Result {
    let (mut save_capture, mut save_screenshot) = (None, None);
    let outcome = with_host(device, |host| {
        let [wants_capture, wants_screenshot, toggles_hud] =
            host.debugging.keys.as_ref().map_or([false; 3], Keys::take_presses);
        if host.debugging.capture.as_ref().is_some_and(|(capture, _)| capture.is_complete()) {
            save_capture = end_capture(host);
        }
        let (frame, applied) = (host.device.totals().frames, host.device.presentation());
        let scheduled = host.debugging.scheduled.take_if(|&mut (first, _)| first <= frame).map(|(_, count)| count);
        if let Some(count) = scheduled.or(host.debugging.requested.take()).or(wants_capture.then_some(1)) {
            begin_capture(device, host, count);
        }
        if wants_screenshot {
            let (readback, directory) = (host.device.read_backbuffer(Rect::of_size(applied.size))?, directory(host));
            let shown = frame.saturating_sub(1);
            save_screenshot = Some(move || {
                capture::save_screenshot(&directory, shown, applied.format, applied.size, readback.wait())
            });
        }
        if toggles_hud { host.device.toggle_hud() } else { Ok(()) }
    });
    save_capture.into_iter().for_each(|save| save());
    save_screenshot.into_iter().for_each(|save| save());
    outcome
}

/// Writes the finished frames of a capture that the end of the device or of the process has cut short.
pub fn finish(host: &mut Host) {
    if let Some(save) = end_capture(host) {
        save();
    }
}

fn directory(host: &Host) -> PathBuf {
    host.device.options().capture_directory.clone().unwrap_or_else(capture::default_directory)
}

fn begin_capture(device: *mut FNA3D_Device, host: &mut Host, count: u64) {
    if host.debugging.capture.is_some() {
        return log::warn!("a capture is under way, so no other has begun");
    }
    let effects = host.effects.iter().map(|(handle, entry)| {
        let (code, technique) = (entry.code.clone(), entry.loaded.technique());
        (
            handle,
            EffectSnapshot { code, technique, saved: entry.is_restoring.then(|| entry.saved.clone()), values: None },
        )
    });
    let capture = Capture::begin(&mut host.device, count, effects.collect(), host.declarations.last_elements());
    host.debugging.capture = Some((Box::new(capture), Subscription::new(device)));
}

/// Ends the capture, if there is one. The result writes it.
fn end_capture(host: &mut Host) -> Option<impl FnOnce() + use<>> {
    let ((capture, _), snapshot) = host.debugging.capture.take().zip(host.device.close_snapshot())?;
    let directory = directory(host);
    Some(move || capture.save(snapshot, &directory))
}
