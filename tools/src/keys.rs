//! `fnavk keys`: makes the pipeline key list that a game ships, by playing its traces.

use std::io::Read;
use std::path::PathBuf;
use std::{env, fs};

use FNA3D::options::{KEYS_SUFFIX, SHIPPED_KEYS};
use FNA3D::trace::Reader;
use anyhow::{Context, Result, ensure};
use indicatif::ProgressBar;

use crate::files;
use crate::library::BUILT_IN;
use crate::player::{Event, Options, Player};

#[derive(clap::Args)]
pub struct Arguments {
    /// Traces in FNA3D's format, plain or compressed with zstd
    #[arg(required = true)]
    traces: Vec<PathBuf>,
    /// Where the list goes. The library looks for this name beside itself
    #[arg(long, value_name = "FILE", default_value = SHIPPED_KEYS)]
    out: PathBuf,
}

pub fn run(Arguments { traces, out }: Arguments) -> Result<()> {
    let folder = tempfile::tempdir().context("cannot make a temporary folder")?;
    // SAFETY: there is no other thread to read the environment yet.
    unsafe {
        env::set_var("FNA3D_VULKAN_PIPELINE_CACHE_FILE_NAME", folder.path().join("game"));
        // The keys then hold every state, as the players whose GPUs cannot set states dynamically need.
        env::set_var("FNAVK_DISABLE", "dynamic-state,dynamic-state3");
        env::remove_var("FNAVK_TRACE");
    }
    // Each device adds its keys to those of the one before.
    for trace in &traces {
        let reader = files::open_trace(trace, &ProgressBar::hidden())?;
        play(reader).with_context(|| trace.display().to_string())?;
    }
    let list = folder.path().join(format!("game{KEYS_SUFFIX}"));
    ensure!(list.exists(), "the traces draw nothing, so there is no list to write");
    let bytes = fs::copy(list, &out).with_context(|| format!("cannot write {}", out.display()))?;
    println!("Wrote {}: {bytes} bytes.", out.display());
    Ok(())
}

fn play(mut reader: Reader<impl Read>) -> Result<()> {
    let mut player = Player::new(&BUILT_IN.into(), reader.parameters(), Options { headless: true, ..<_>::default() })?;
    while let Some(event) = player.step(&mut reader)? {
        if let Event::Frame(present) = event {
            player.call(present)?;
        }
    }
    player.finish()
}
