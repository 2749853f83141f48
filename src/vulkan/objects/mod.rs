//! Images and buffers with their memory.
//!
//! The host's thread makes them, so that a failure has a caller to report to. They then go to the worker in a batch,
//! and the retirer drops them once the GPU is done with them.

mod buffer;
mod hazards;
mod image;
mod memory;
mod timer;

pub use buffer::Buffer;
pub use hazards::{Access, BufferHazards};
pub use image::{Image, Role};
pub use timer::Timer;
