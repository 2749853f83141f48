//! Pipelines: their keys, how one is built, and when.
//!
//! Any thread may build one, from plain data, into one store. No draw is ever skipped to hide a compile: a draw takes the
//! whole pipeline if it is there, else links its two stages, and else waits for a compiler.

mod blend;
mod builder;
mod cache;
mod compiler;
mod desc;
mod file;
mod guess;
mod jobs;
mod key;
mod layout;
mod list;
mod record;
mod render_pass;
mod store;
mod table;
mod threads;

pub use blend::Blending;
pub use compiler::{Background, Compiler};
pub use desc::{ZEROS_STREAM, is_short};
pub use key::{OutputStates, PassFormats, PipelineKey, TestStates};
pub use layout::{CONSTANTS_RANGE, CONSTANTS_SET, PipelineLayout, STORAGE_CONSTANTS_SET, textures_set};
pub use render_pass::RenderPassKey;
pub use table::{Pipelines, Programs};
pub use threads::compiling_thread;
