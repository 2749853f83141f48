//! The C interface.

#![allow(non_camel_case_types)]

mod extension_types;
mod types;

pub use extension_types::*;
pub use types::*;
