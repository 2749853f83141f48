//! What `fnavk profile` asks of a device. It is not part of the C interface.

use super::devices::with_device;
use crate::ffi::FNA3D_Device;
use crate::profile::{Position, Report};

/// Where the next call's work will be recorded.
pub fn position(device: *mut FNA3D_Device) -> Position {
    with_device(device, |device| Ok(device.position())).unwrap_or_default()
}

/// Gives the reports of the submissions that have run. From the first call on, each submission leaves one.
pub fn take_reports(device: *mut FNA3D_Device) -> Vec<Report> {
    with_device(device, |device| Ok(device.take_reports())).unwrap_or_default()
}
