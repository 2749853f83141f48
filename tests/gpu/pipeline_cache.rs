//! What one run leaves for the next: the driver's cache and the list of keys.

use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, fs};

use crate::harness::*;

const OPTION: &str = "FNA3D_VULKAN_PIPELINE_CACHE_FILE_NAME";
const CACHE: &str = "game.blob.fnavk-cache";
const KEYS: &str = "game.blob.fnavk-keys";

/// The folder that the processes of one test share.
struct Folder {
    path: PathBuf,
    _owner: Option<tempfile::TempDir>,
}

impl Folder {
    fn new() -> Self {
        match env::var_os(OPTION).filter(|name| !name.is_empty()) {
            Some(name) => Self { path: Path::new(&name).parent().unwrap().into(), _owner: None },
            None => tempfile::tempdir().map(|it| Self { path: it.path().into(), _owner: Some(it) }).unwrap(),
        }
    }

    fn process(&self) -> Process {
        Process::new().env(OPTION, self.file("game.blob"))
    }

    fn file(&self, name: &str) -> PathBuf {
        self.path.join(name)
    }

    fn names(&self) -> Vec<String> {
        let entries = fs::read_dir(&self.path).unwrap();
        let mut names = Vec::from_iter(entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()));
        names.sort();
        names
    }
}

fn in_folder(test: impl FnOnce(&Folder)) {
    let folder = Folder::new();
    folder.process().run(|| test(&folder));
}

/// Loads a shader of its own for each number, has a loading screen, and draws in three ways.
fn play_on(gpu: &Gpu, number: u8) -> FNAVK_CompileCounters {
    gpu.use_shaders(PASS_THROUGH, &red_shader(number));
    gpu.finish_compiling();
    let target = gpu.target_in(SurfaceFormat::Alpha8, SIDE, SIDE, 0);
    gpu.set_targets(&[target], Some(gpu.depth_for(target, DepthFormat::D24)));
    gpu.set_blend(blending(Blend::One, Blend::One));
    gpu.set_depth_stencil(depth_test(CompareFunction::Less));
    gpu.draw(quad(WHOLE));
    gpu.bind_backbuffer();
    gpu.set_blend(OPAQUE);
    gpu.set_depth_stencil(NO_DEPTH);
    gpu.draw_user(PrimitiveType::PointList, &gpu.corners(quad(WHOLE)), 1);
    gpu.draw(quad(WHOLE));
    gpu.swap();
    gpu.backbuffer().assert_all(rgba(number, 0, 0, 255));
    gpu.compile_counters()
}

/// One run of a game. Returns how many of its three pipelines were ready.
fn play(number: u8) -> u64 {
    play_on(&Gpu::new(), number).ready
}

fn damaged_forms(sound: &[u8]) -> [Vec<u8>; 5] {
    let mut flipped = sound.to_vec();
    *flipped.last_mut().unwrap() ^= 1;
    [sound[..sound.len() - 1].into(), sound[..5].into(), vec![], flipped, vec![0xAB; 4096]]
}

#[test]
fn the_cache_is_saved_beside_fna3ds_own_and_given_back_to_the_driver() {
    in_folder(|folder| {
        let layer = install_layer();
        fs::write(folder.file("game.blob"), "FNA3D's cache").unwrap();
        play(1);
        assert_eq!(layer.pipeline_cache_seed(), []);
        assert_eq!(folder.names(), ["game.blob", CACHE, KEYS]);
        let saved = fs::read(folder.file(CACHE)).unwrap();
        play(1);
        let seed = layer.pipeline_cache_seed();
        assert!(!seed.is_empty() && saved.ends_with(&seed));
        assert_eq!(fs::read(folder.file("game.blob")).unwrap(), b"FNA3D's cache");
    });
}

#[test]
fn a_later_run_finds_the_pipelines_of_all_earlier_ones_ready() {
    in_folder(|_| assert_eq!([1, 2, 1, 2, 3].map(play), [0, 0, 3, 3, 0]));
}

#[test]
fn a_run_that_never_ends_saves_its_work_too() {
    in_folder(|folder| {
        let first = Gpu::new();
        play_on(&first, 1);
        while !folder.file(KEYS).exists() || first.compile_counters().pending > 0 {
            std::thread::sleep(Duration::from_millis(20));
        }
        assert_eq!(folder.names(), [CACHE, KEYS]);
        assert_eq!(play(1), 3);
    });
}

#[test]
fn a_run_that_exits_without_destroying_its_device_saves_its_work() {
    let folder = Folder::new();
    folder.process().run(|| _ = play_on(Box::leak(Box::new(Gpu::new())), 1));
    folder.process().run(|| assert_eq!(play(1), 3));
}

#[test]
fn a_list_serves_devices_with_other_features() {
    let folder = Folder::new();
    folder.process().disable("all").run(|| assert_eq!(play(1), 0));
    for features in ["", "dynamic-state", "dynamic-state3,d24s8", "pipeline-libraries,bresenham-lines"] {
        folder.process().disable(features).run(|| assert_eq!(play(1), 3));
    }
}

/// Games ship lists, so every later version must read this one.
#[test]
fn a_list_of_the_first_version_is_read() {
    in_folder(|folder| {
        fs::write(folder.file(KEYS), include_bytes!("version-1.keys")).unwrap();
        assert_eq!(play(1), 3);
    });
}

#[test]
fn a_damaged_or_foreign_list_is_ignored_with_one_line_and_is_replaced() {
    in_folder(|folder| {
        play(1);
        for damaged in damaged_forms(&fs::read(folder.file(KEYS)).unwrap()) {
            fs::write(folder.file(KEYS), damaged).unwrap();
            assert_eq!([1, 1].map(play), [0, 3]);
            let warnings = log::take_warnings();
            assert!(warnings.len() == 1 && warnings[0].contains(&format!("{KEYS} is ignored")), "{warnings:?}");
        }
    });
}

/// The validation layer fails the test if a key that no draw could have reaches the driver.
#[test]
fn a_list_with_a_sound_checksum_may_hold_anything() {
    in_folder(|folder| {
        let sound = include_bytes!("version-1.keys");
        let mut random = fastrand::Rng::with_seed(1);
        // A file that does not parse is ignored whole, so the changes are small and each gets a file.
        for _ in 0..24 {
            let mut contents = sound[16..].to_vec();
            (0..2).for_each(|_| contents[random.usize(32..sound.len() - 16)] = random.u8(..5));
            let sum = xxhash_rust::xxh3::xxh3_64(&contents).to_le_bytes();
            fs::write(folder.file(KEYS), [&sound[..8], &sum, &contents].concat()).unwrap();
            let gpu = Gpu::new();
            gpu.use_shaders(PASS_THROUGH, &red_shader(1));
            gpu.finish_compiling();
            assert!(log::take_warnings().iter().all(|it| it.contains("is ignored") || it.contains("this device")));
        }
    });
}

#[test]
fn a_damaged_cache_never_reaches_the_driver_and_is_replaced() {
    in_folder(|folder| {
        let (layer, file) = (install_layer(), folder.file(CACHE));
        play(1);
        for (number, damaged) in (2..).zip(damaged_forms(&fs::read(&file).unwrap())) {
            fs::write(&file, &damaged).unwrap();
            play(number);
            assert_eq!(layer.pipeline_cache_seed(), [], "case {number}");
            assert_ne!(fs::read(&file).unwrap(), damaged, "case {number}");
        }
    });
}

#[test]
fn the_cache_is_replaced_whole_and_no_draft_stays() {
    in_folder(|folder| {
        // A second name for the old file would see any write to it.
        fs::write(folder.file(CACHE), "the old cache").unwrap();
        fs::hard_link(folder.file(CACHE), folder.file("witness")).unwrap();
        [CACHE, KEYS].iter().for_each(|name| fs::write(folder.file(&format!("{name}.draft")), "half").unwrap());
        drop(Gpu::new());
        assert_eq!(folder.names(), [CACHE, "witness"]);
        play(1);
        assert_eq!(fs::read(folder.file("witness")).unwrap(), b"the old cache");
        assert_ne!(fs::read(folder.file(CACHE)).unwrap(), b"the old cache");
        assert_eq!(folder.names(), [CACHE, KEYS, "witness"]);
    });
}

#[test]
fn files_that_cannot_be_written_do_not_stop_the_game() {
    in_folder(|folder| {
        // Unlike permissions, these stop every user.
        [CACHE, KEYS].iter().for_each(|name| fs::create_dir(folder.file(name)).unwrap());
        play(1);
        assert_eq!(folder.names(), [CACHE, KEYS]);
        fs::remove_dir_all(&folder.path).unwrap();
        fs::write(&folder.path, "not a folder").unwrap();
        play(2);
        fs::remove_file(&folder.path).unwrap();
        assert_eq!(log::take_warnings().len(), 1);
    });
}
