//! FNA3D's call-trace format, read and written.
//!
//! A trace is a list of records: one byte that names a function, then its arguments, little-endian and unpadded. It
//! opens with `CreateDevice` and closes with `DestroyDevice`. Results are not stored, so a new resource takes the
//! lowest free slot of its kind, and later records name it by that slot. Records do not state their length, and that of
//! `ApplyEffect` depends on the effect's parameters: whoever reads a trace has to load its effects.

mod arguments;
mod call;
mod description;
mod field;
mod reader;
mod slots;
mod stored;
mod survey;
#[cfg(test)]
mod tests;
mod writer;

pub use arguments::*;
pub use call::*;
pub use description::Description;
pub use reader::*;
pub use slots::*;
pub use stored::StoredCalls;
pub use survey::{Summary, stored_length, survey};
pub use writer::Writer;

/// The most data in one record: a whole 16,384 by 16,384 texture of four bytes a texel.
pub const MAX_DATA_BYTES: usize = 1 << 30;
/// The most vertex streams, elements in one stream, or render targets in one record.
pub const MAX_LIST_LENGTH: usize = 64;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("this is not an FNA3D trace: {0}. To record one, run the game with FNAVK_TRACE=FILE")]
    NotATrace(&'static str),
    /// Every record before `offset` was whole.
    #[error("the trace is cut off at byte {offset}")]
    Cut { offset: u64 },
    #[error("the trace is damaged at byte {offset}: {cause}")]
    Damaged { offset: u64, cause: String },
    #[error("the trace cannot be read at byte {offset}: {cause}")]
    Unreadable { offset: u64, cause: std::io::Error },
}
