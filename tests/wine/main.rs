//! The share of the GPU and presentation tests that CI runs on both Windows builds, under Wine.

#![cfg(windows)]

#[path = "../gpu/harness/mod.rs"]
#[allow(unused_imports, reason = "each suite uses a part of the harness")]
mod harness;

#[path = "../gpu/backbuffer.rs"]
mod backbuffer;
#[path = "../gpu/buffers.rs"]
mod buffers;
#[path = "../gpu/drivers.rs"]
mod drivers;
#[path = "../gpu/effects.rs"]
mod effects;
#[path = "../gpu/lifetimes.rs"]
mod lifetimes;
#[path = "../gpu/queries.rs"]
mod queries;
#[path = "../gpu/textures.rs"]
mod textures;

#[path = "../presentation/desktop/mod.rs"]
#[allow(dead_code, unused_imports, reason = "each suite uses a part of the desktop")]
mod desktop;

#[path = "../presentation/faults.rs"]
mod faults;
#[path = "../presentation/modes.rs"]
mod modes;
#[path = "../presentation/pictures.rs"]
mod pictures;
#[path = "../presentation/windows.rs"]
mod windows;
