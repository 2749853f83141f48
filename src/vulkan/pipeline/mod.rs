//! Pipelines: their keys, how one is built, and where they are kept.
//!
//! Any thread may build one, from plain data and through the driver's cache. No draw is ever skipped to hide a compile.

mod blend;
mod cache;
mod compiler;
mod desc;
mod key;
mod layout;
mod render_pass;
mod store;
mod warm_up;

pub use blend::Blending;
pub use cache::PipelineCache;
pub use compiler::{Compiler, compiling_thread};
pub use key::{OutputStates, PassFormats, PipelineKey, TestStates};
pub use layout::{CONSTANTS_RANGE, CONSTANTS_SET, PipelineLayout, textures_set};
pub use render_pass::RenderPassKey;
pub use store::{Pipelines, Programs};
pub use warm_up::WarmUp;
