//! Lets the command link without SDL2. `src/window/delay_load.rs` has the functions that the `sdl2` crate calls.

use std::path::PathBuf;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    // `sdl2-sys` always asks the linker for SDL2. An empty archive answers it, ahead of the system's directories.
    let directory = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    let is_msvc = env::var("CARGO_CFG_TARGET_ENV").is_ok_and(|name| name == "msvc");
    fs::write(directory.join(if is_msvc { "SDL2.lib" } else { "libSDL2.a" }), "!<arch>\n")?;
    println!("cargo::rustc-link-search=native={}", directory.display());
    if is_msvc {
        // Microsoft's linker also wants the functions that only unused code calls.
        println!("cargo::rustc-link-arg=/FORCE:UNRESOLVED");
    }
    Ok(())
}
