//! Direct3D 9 shaders: parsing, translation, and their results on the GPU.

#[path = "../gpu/harness/mod.rs"]
#[allow(unused_imports, unused_macros, reason = "these tests need only part of the harness")]
mod harness;

mod against_interpreter;
mod arithmetic;
mod derivatives;
mod interpreter;
mod linking;
mod parsing;
mod pixels;
mod programs;
mod random;
mod snapshots;
mod translation;

use harness::*;
use programs::lines;

/// Loads and applies a pair of shaders, whose instructions are separated by `|`.
#[track_caller]
fn use_pair(gpu: &Gpu, vertex: &str, pixel: &str) {
    gpu.use_shaders(&lines(vertex), &lines(pixel));
}
