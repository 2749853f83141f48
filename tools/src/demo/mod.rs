//! `fnavk demo`: a lit mesh, sprites, a multisampled render target and an occlusion query.

mod art;
mod gpu;
mod scene;
mod sprites;

use std::path::PathBuf;
use std::time::Instant;

use FNA3D::abi::FNA3D_PresentationParameters;
use FNA3D::trace::Call;
use anyhow::Result;

use crate::files;
use crate::library::{BUILT_IN, Choice};
use crate::player::{Options, Player};
use scene::Scene;

/// When the knot hides a part of the sun. The animation starts here, and pictures show it.
const POSE: f32 = 2.0;
const PRESENT: Call = Call::SwapBuffers { source: None, destination: None };

#[derive(clap::Args)]
pub struct Arguments {
    /// Saves a picture instead of opening a window [default where there is no display: fnavk-demo.png]
    #[arg(long, value_name = "PNG")]
    out: Option<PathBuf>,
    /// Closes the window after this many frames
    #[arg(long, value_name = "COUNT", conflicts_with = "out")]
    frames: Option<u64>,
    /// Draws with another libFNA3D: PATH or PATH:DRIVER
    #[arg(long, value_name = "LIB", default_value = BUILT_IN)]
    library: Choice,
    /// Turns on the library's debug mode, and prints all its messages
    #[arg(long)]
    debug: bool,
}

pub fn run(Arguments { out, frames, library, debug }: Arguments) -> Result<()> {
    let [back_buffer_width, back_buffer_height] = scene::SIZE;
    let parameters = FNA3D_PresentationParameters { back_buffer_width, back_buffer_height, ..<_>::default() };
    let mut player =
        Player::new(&library, parameters, Options { headless: out.is_some(), vsync: out.is_none(), debug })?;
    let mut scene = Scene::new(&mut player)?;

    if out.is_none() && player.has_window() {
        println!("Escape closes the window.");
        let (start, mut drawn) = (Instant::now(), 0);
        while !player.is_closed() && frames != Some(drawn) {
            scene.draw(&mut player, POSE + start.elapsed().as_secs_f32())?;
            player.call(PRESENT)?;
            drawn += 1;
        }
        println!("Drew {drawn} frames, {:.0} a second.", drawn as f64 / start.elapsed().as_secs_f64());
        return Ok(());
    }

    // The glare follows the query of the frame before.
    scene.draw(&mut player, POSE)?;
    player.call(PRESENT)?;
    player.finish()?;
    scene.draw(&mut player, POSE)?;
    let picture = player.backbuffer()?;
    player.call(PRESENT)?;
    let path = out.unwrap_or_else(|| {
        println!("There is no display, so the demo is saved as a picture.");
        "fnavk-demo.png".into()
    });
    files::save_png(&picture, &path)?;
    println!("Saved {}. {}.", path.display(), scene.query_report());
    Ok(())
}
