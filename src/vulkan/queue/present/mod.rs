//! Gets a frame onto its window, on the worker.
//!
//! Whatever the window system answers, only the present is skipped: the frame's work is still done, and no wait is
//! without a limit.

mod compose;
mod presenter;
mod swapchain;

pub use presenter::{Acquired, Presenter};
pub use swapchain::try_swapchain;
