//! The C interface.

#![allow(non_camel_case_types)]

#[allow(dead_code)]
mod boundary;
mod constants;
mod extension_types;
mod image;
pub mod reflection;
mod types;

pub use boundary::FNA3D_HookLogFunctions;
pub use constants::*;
pub use extension_types::*;
pub use image::*;
pub use reflection::types::*;
pub use types::*;
