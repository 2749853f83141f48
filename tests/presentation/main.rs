//! Tests in real windows, on an X server and a Wayland compositor that each test starts for itself.

#![cfg(target_os = "linux")]

#[path = "../gpu/harness/mod.rs"]
#[allow(unused_imports, reason = "each suite uses a part of the harness")]
mod harness;

mod debugging;
mod desktop;
mod fallback;
mod faults;
mod final_copy;
mod hosts;
mod keys;
mod modes;
mod pacing;
mod pictures;
mod present_copy;
mod split_frames;
mod windows;
