//! The share of the GPU tests that CI runs on both Windows builds, under Wine.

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
