//! Writes include/ and the C# bindings from src/abi and src/ffi. With `--check`, fails if they are out of date instead.

mod c;
mod csharp;
mod interface;

use std::fs;

use anyhow::{Context, Result, bail, ensure};

const NOTICE: &str = "Part of fnavk, under the zlib licence. Generated from src/abi by scripts/headers: do not edit.";

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let check = match &arguments[..] {
        [] => false,
        [flag] if flag == "--check" => true,
        _ => bail!("usage: scripts/headers [--check]"),
    };
    let items = interface::read(&["src/abi", "src/ffi"])?;
    for (path, text) in c::files(&items)?.into_iter().chain(csharp::files(&items)?) {
        if !fs::read_to_string(&path).is_ok_and(|old| old.lines().eq(text.lines())) {
            ensure!(!check, "{path} is out of date: run scripts/headers");
            fs::write(&path, text).with_context(|| format!("cannot write {path}"))?;
            println!("wrote {path}");
        }
    }
    Ok(())
}
