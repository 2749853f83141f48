//! The C interface: it checks raw arguments, turns them into Rust values, and keeps panics and hooks apart.
//!
//! # Safety
//! Handles (devices, textures, buffers, renderbuffers, effects, queries, techniques) are never dereferenced, so any
//! value is safe. Every other pointer is null or points to what the header says, for as long as the call lasts; a window
//! is one of SDL's or from `FNAVK_CreateWindow`.

#![allow(non_camel_case_types)]
#![allow(clippy::missing_safety_doc, reason = "one rule covers every export, and is stated above")]

mod arguments;
mod boundary;
mod debugging;
mod declarations;
mod devices;
mod exit;
mod exports;
mod host;
mod lock;
pub mod profiling;
pub mod reflection;
mod repeats;
mod stack;
mod trace_file;
mod tracing;

pub use boundary::FNA3D_HookLogFunctions;
pub use exports::*;
pub use tracing::traced_parameters;

pub use crate::ffi::*;
