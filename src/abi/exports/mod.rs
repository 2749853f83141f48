//! The exported functions, by subject. Their doc comments become those of the C headers and the C# bindings.
//!
//! An export only checks and converts its arguments. XNA's rules are in `device`. Each of FNA3D's exports has
//! `#[forward]`, for when the game runs on its own library; see `fallback`.

#![allow(
    clippy::not_unsafe_ptr_arg_deref,
    reason = "only the shared library has a backup to forward to, and Rust never calls that"
)]

mod backbuffer;
mod buffers;
mod capture;
mod drawing;
mod effects;
mod extensions;
mod image;
mod interop;
mod lifecycle;
mod queries;
mod reads;
mod states;
mod targets;
mod textures;

pub use backbuffer::*;
pub use buffers::*;
pub use capture::*;
pub use drawing::*;
pub use effects::*;
pub use extensions::*;
pub use image::*;
pub use interop::*;
pub use lifecycle::*;
pub use queries::*;
pub use reads::*;
pub use states::*;
pub use targets::*;
pub use textures::*;
