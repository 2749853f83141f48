//! Tests of the library on a Vulkan device, through the C interface. `harness` says how to write one.

mod harness;

mod backbuffer;
mod blending;
mod buffer_memory;
mod buffers;
mod capabilities;
mod clears;
mod compiling;
mod depth_stencil;
mod drivers;
mod effects;
mod formats;
mod geometry;
mod hot_path;
mod interop;
mod layer;
mod lifetimes;
mod model;
mod pipeline_cache;
mod queries;
mod rasterizer;
mod reads;
mod repeats;
mod samplers;
mod savings;
mod targets;
mod textures;
