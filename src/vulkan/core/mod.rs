//! The instance and the device, and what every thread shares about them.
//!
//! Everything here is immutable after start-up, atomic, or behind a lock of its own. This folder imports nothing else
//! of the back end.

pub mod adapter;
mod context;
pub mod conv;
mod error;
mod features;
mod formats;
mod instance;
mod memory;
mod progress;
mod statistics;
mod surface;
mod thread;
mod workarounds;

pub use context::{Context, Garbage, Owned};
pub use error::{Error, Result, attempt};
pub use features::{DeviceFeatures, Features, Quirks};
pub use instance::{API_VERSION, Instance};
pub use memory::{Memory, MemoryUsage};
pub use statistics::{Counter, Statistics};
pub use surface::{Surface, SwapchainInfo};
pub use thread::{JoinOnDrop, spare_cores};
