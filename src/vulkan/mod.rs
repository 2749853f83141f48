//! The Vulkan back end. [`Gpu`] is its one door, and no Vulkan type passes through it.
//!
//! The folders go by the thread that owns them, and each uses only those below it in this list:
//!
//! | Folder | Owner |
//! | --- | --- |
//! | `host` | The host's threads, under the device's lock |
//! | `queue` | The worker and the retirer. It and `host` share nothing but the batches that go between them |
//! | `pipeline` | Any thread that compiles |
//! | `objects` | Made by the host's thread, used by the worker, dropped by the retirer |
//! | `core` | Shared by all |

mod batch;
mod capabilities;
mod core;
mod gpu;
mod host;
mod objects;
mod pipeline;
mod queue;

pub use self::batch::{PresentRequest, Screen, SwapchainDesc};
pub use self::capabilities::{Capabilities, MAX_SIDE};
pub use self::core::adapter::{describe_devices, without_advice};
pub use self::core::{Statistics, Surface};
pub use self::gpu::{Fence, Gpu, RawHandles};
pub use self::host::{PageKind, Readback, Slice, Storage, Surfaces};
pub use self::objects::Role;
pub use self::pipeline::Compiler;
