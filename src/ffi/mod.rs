//! The types and constants of the C headers, as plain data.
//!
//! This module imports nothing of ours, so both the exports and the trace format can use it. A published struct never
//! changes its size.

#![allow(non_camel_case_types)]

mod constants;
mod extensions;
mod reflection;
mod types;

pub use constants::*;
pub use extensions::*;
pub use reflection::*;
pub use types::*;
