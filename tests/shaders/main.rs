//! Direct3D 9 shaders: parsing, translation, and their results on the GPU.

#[path = "../gpu/harness/mod.rs"]
#[allow(unused_imports, unused_macros, reason = "these tests need only part of the harness")]
mod harness;

mod against_interpreter;
mod arithmetic;
mod derivatives;
mod guards;
mod indexing;
mod interpreter;
mod linking;
mod parsing;
mod pixels;
mod programs;
mod random;
mod snapshots;
mod translation;

use fnavk_test_layer::Profile;
use harness::*;
use programs::lines;

/// Loads and applies a pair of shaders, whose instructions are separated by `|`.
#[track_caller]
fn use_pair(gpu: &Gpu, vertex: &str, pixel: &str) {
    gpu.use_shaders(&lines(vertex), &lines(pixel));
}

/// Runs `test` on the driver as it is, and again on one that gets the guards which RADV folds.
fn with_each_kind_of_guard(test: impl Fn(&Gpu)) {
    on_gpu(&test);
    Process::new().without_env("FNAVK_DISABLE").run(|| {
        let profile = Profile { driver: Some(vk::DriverId::MESA_RADV), ..Profile::default() };
        // SAFETY: the only other thread of an isolated test is the runner's, which is waiting for this one.
        let _layer = unsafe { Layer::install_as(profile) };
        let gpu = Gpu::new();
        assert!(gpu.has("legacy-multiply"));
        test(&gpu);
    });
}
