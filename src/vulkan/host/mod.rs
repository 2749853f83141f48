//! What belongs to the host's threads: making resources, mapped memory, and the windows' surfaces.

mod storage;
mod surfaces;
mod timing;

pub use storage::{PageKind, Readback, Slice, Storage};
pub use surfaces::Surfaces;
pub use timing::Timing;
