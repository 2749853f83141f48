//! A Vulkan replacement for `libFNA3D`. The product is the C interface in [`abi`]; the other public modules serve the
//! `fnavk` command and the tests. `docs/architecture.md` follows a call through them.

#![allow(non_snake_case, reason = "the crate's name gives the library its file name")]
#![deny(unsafe_code)]
#![cfg_attr(not(test), deny(clippy::unwrap_used, clippy::expect_used))]

#[allow(unsafe_code)]
pub mod abi;
pub mod backup;
mod capture;
mod device;
pub mod effect;
#[allow(unsafe_code)]
mod fallback;
pub mod fault;
pub mod ffi;
pub mod hud;
pub mod image;
#[allow(unsafe_code)]
mod loaded;
mod log;
pub mod options;
pub mod profile;
mod recorder;
pub mod shader;
pub mod trace;
#[allow(unsafe_code)]
mod vulkan;
#[allow(unsafe_code)]
mod window;
pub mod xna;
