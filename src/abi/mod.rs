//! The C interface: it checks raw arguments, turns them into Rust values, and keeps panics and hooks apart.
//!
//! # Safety
//! Handles (devices, textures, buffers, renderbuffers, effects, queries, techniques) are never dereferenced, so any
//! value is safe. Every other pointer is null or points to what the header says, for as long as the call lasts; a window
//! is one of SDL's or from `FNAVK_CreateWindow`.

#![allow(non_camel_case_types)]
#![allow(clippy::missing_safety_doc, reason = "one rule covers every export, and is stated above")]

mod arguments;
mod backbuffer;
mod boundary;
mod buffers;
mod constants;
mod declarations;
mod devices;
mod drawing;
mod effects;
mod exit;
mod extension_types;
mod extensions;
mod image;
mod interop;
mod lifecycle;
mod lock;
mod queries;
pub mod reflection;
mod repeats;
mod states;
mod targets;
mod textures;
mod tracing;
mod types;

pub use backbuffer::*;
pub use boundary::FNA3D_HookLogFunctions;
pub use buffers::*;
pub use constants::*;
pub use drawing::*;
pub use effects::*;
pub use extension_types::*;
pub use extensions::*;
pub use image::*;
pub use interop::*;
pub use lifecycle::*;
pub use queries::*;
pub use reflection::types::*;
pub use states::*;
pub use targets::*;
pub use textures::*;
pub use tracing::traced_parameters;
pub use types::*;
