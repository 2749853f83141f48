//! Lets the command link without SDL2. `src/window/delay_load.rs` has the functions that the `sdl2` crate calls.

use std::collections::BTreeSet;
use std::error::Error;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

const DELAY_LOADED: &str = include_str!("src/window/delay_load.rs");

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=build.rs");
    // `sdl2-sys` always asks the linker for SDL2. An empty archive answers it, ahead of the system's directories.
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let is_msvc = env::var("CARGO_CFG_TARGET_ENV")? == "msvc";
    fs::write(out.join(if is_msvc { "SDL2.lib" } else { "libSDL2.a" }), "!<arch>\n")?;
    println!("cargo::rustc-link-search=native={}", out.display());

    // Linkers for Windows also want the functions that only dead code calls.
    if env::var_os("CARGO_CFG_WINDOWS").is_some() {
        let mut names = declared_functions(env::var("DEP_SDL2_INCLUDE")?.as_ref())?;
        names.retain(|name| !DELAY_LOADED.contains(&format!("{name}(")));
        let stub = |name| format!("#[unsafe(no_mangle)] extern \"C\" fn {name}() {{ unreachable!() }}\n");
        fs::write(out.join("unused_sdl2.rs"), names.iter().map(stub).collect::<String>())?;
    }
    Ok(())
}

/// The functions in SDL's headers, which declare each as `SDLCALL SDL_Name(`.
fn declared_functions(headers: &Path) -> io::Result<BTreeSet<String>> {
    let mut names = BTreeSet::new();
    for header in fs::read_dir(headers)? {
        let text = fs::read(header?.path())?;
        for rest in String::from_utf8_lossy(&text).split("SDLCALL").skip(1) {
            let name = rest.split('(').next().unwrap_or_default().trim();
            if name.starts_with("SDL_") && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') {
                names.insert(name.to_owned());
            }
        }
    }
    Ok(names)
}
