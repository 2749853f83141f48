//! The Vulkan back end. [`Gpu`] is its one door: it makes storage, takes recordings and reports their progress.
//!
//! Behind it are three threads. The worker encodes, submits and presents; the retirer waits for fences and frees; the
//! warm-up compiles shaders ahead of their use. Whatever a recording uses lives until that recording's stamp has
//! completed, so nothing keeps a list of what is in use.

mod adapter;
mod barriers;
mod batch;
mod blend;
mod buffer;
mod compiler;
mod compose;
mod context;
mod conv;
mod descriptors;
mod encoder;
mod error;
mod features;
mod formats;
mod gpu;
mod image;
mod instance;
mod memory;
mod pages;
mod passes;
mod pipeline;
mod pipeline_cache;
mod pipelines;
mod present;
mod progress;
mod readback;
mod resources;
mod retirer;
mod statistics;
mod storage;
mod submission;
mod surface;
mod swapchain;
mod warm_up;
mod worker;

pub use adapter::describe_devices;
pub use context::Context;
pub use conv::applied_depth;
pub use encoder::stand_in;
pub use features::Feature;
pub use formats::nearest_sample_count;
pub use gpu::Gpu;
pub use image::Role;
pub use instance::API_VERSION;
pub use pages::{Slice, Stream};
pub use present::PresentRequest;
pub use readback::Readback;
pub use storage::Storage;
pub use surface::{Surface, Surfaces};
pub use swapchain::Wish;
