//! `FNA3D_Image_*`, on files that the tests make. No device is needed.

#[path = "../gpu/harness/mod.rs"]
#[allow(unused_imports, reason = "each suite uses a part of the harness")]
mod harness;

mod costs;
mod files;
mod formats;
mod host;
#[cfg(target_os = "linux")]
mod memory;
mod saving;
mod scaling;
mod streams;

type Rgba = [u8; 4];

const CLEAR: Rgba = [0; 4];
const RED: Rgba = [255, 0, 0, 255];
const BLUE: Rgba = [0, 0, 255, 255];
