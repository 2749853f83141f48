//! The pipeline cache on disk.

use std::fs;
use std::path::{Path, PathBuf};

use crate::harness::*;

const OPTION: &str = "FNA3D_VULKAN_PIPELINE_CACHE_FILE_NAME";

/// Runs `test` with the option naming a file in an empty folder.
fn with_cache_file(test: impl FnOnce(&Path)) {
    let folder = std::env::var_os(OPTION).is_none_or(|name| name.is_empty()).then(|| tempfile::tempdir().unwrap());
    let file = folder.as_ref().map(|folder| folder.path().join("pipelines.blob")).unwrap_or_default();
    Process::new().env(OPTION, file).run(|| test(&PathBuf::from(std::env::var_os(OPTION).unwrap())));
}

/// One run of a game. Each number draws with a shader of its own.
fn play(number: u8) {
    let gpu = Gpu::new();
    gpu.use_shaders(PASS_THROUGH, &format!("ps_3_0\n def c0, {}, 0, 0, 1\n mov oC0, c0", f32::from(number) * STEP));
    gpu.draw(quad(WHOLE));
    gpu.swap();
    gpu.backbuffer().assert_all(rgba(number, 0, 0, 255));
}

fn neighbours(file: &Path) -> Vec<PathBuf> {
    fs::read_dir(file.parent().unwrap())
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .filter(|path| path != file)
        .collect()
}

#[test]
fn the_cache_is_saved_and_given_back_to_the_driver() {
    with_cache_file(|file| {
        let layer = install_layer();
        play(1);
        assert_eq!((layer.pipeline_cache_seed(), neighbours(file)), (vec![], vec![]));
        let saved = fs::read(file).unwrap();
        play(1);
        let seed = layer.pipeline_cache_seed();
        assert!(!seed.is_empty() && saved.windows(seed.len()).any(|part| part == seed));
    });
}

#[test]
fn a_damaged_cache_never_reaches_the_driver_and_is_replaced() {
    with_cache_file(|file| {
        let layer = install_layer();
        play(1);
        let sound = fs::read(file).unwrap();
        let mut flipped = sound.clone();
        *flipped.last_mut().unwrap() ^= 1;
        for (number, damaged) in (2..).zip([&sound[..sound.len() - 1], &sound[..5], &[], &flipped, &[0xAB; 4096]]) {
            fs::write(file, damaged).unwrap();
            play(number);
            assert_eq!(layer.pipeline_cache_seed(), [], "case {number}");
            assert_ne!(fs::read(file).unwrap(), damaged, "case {number}");
        }
    });
}

#[test]
fn the_cache_is_replaced_whole_and_never_written_in_place() {
    with_cache_file(|file| {
        // A second name for the old file would see any write to it.
        let witness = file.with_extension("old");
        fs::write(file, "the old cache").unwrap();
        fs::hard_link(file, &witness).unwrap();
        play(1);
        assert_eq!(fs::read(&witness).unwrap(), b"the old cache");
        assert_ne!(fs::read(file).unwrap(), b"the old cache");
        assert_eq!(neighbours(file), [witness]);
    });
}

#[test]
fn a_cache_that_cannot_be_written_does_not_stop_the_game() {
    with_cache_file(|file| {
        // Unlike permissions, these stop every user.
        fs::create_dir(file).unwrap();
        play(1);
        assert_eq!(neighbours(file), [] as [PathBuf; 0]);
        let folder = file.parent().unwrap();
        fs::remove_dir_all(folder).unwrap();
        fs::write(folder, "not a folder").unwrap();
        play(2);
        fs::remove_file(folder).unwrap();
        assert!(log::take_warnings().len() <= 2);
    });
}
