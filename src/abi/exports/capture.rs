//! Capturing frames at the host's request.

use crate::abi::arguments::within;
use crate::abi::boundary::guard;
use crate::abi::devices::with_host;
use crate::ffi::*;

/// Writes the `count` frames that follow the next `FNA3D_SwapBuffers` as one trace that stands alone, in
/// `FNAVK_CAPTURE_DIR`. The file is complete when the last of their swaps returns, and its path goes to the log.
#[unsafe(no_mangle)]
pub extern "C-unwind" fn FNAVK_CaptureFrames(device: *mut FNA3D_Device, count: i32) {
    guard("FNAVK_CaptureFrames", || {
        with_host(device, |host| {
            host.debugging.requested = Some(within(count, "count", 1..=i32::MAX as u32)?.into());
            Ok(())
        })
    })
}
