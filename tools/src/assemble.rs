//! `fnavk assemble`.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, ensure};

#[derive(clap::Args)]
pub struct Arguments {
    /// The effect's source, as tools/asm/README.md describes it.
    source: PathBuf,
    /// Where to write the compiled effect.
    #[arg(short, long)]
    output: PathBuf,
}

pub fn run(Arguments { source, output }: Arguments) -> Result<()> {
    let name = source.display();
    let text = fs::read(&source).with_context(|| format!("cannot read {name}"))?;
    ensure!(!text.contains(&0), "{name} is not UTF-8 text");
    let code = fnavk_asm::effect(&String::from_utf8_lossy(&text));
    let code = code.map_err(|error| anyhow!("{name}:{}: {}", error.line, error.message))?;
    // The assembler checks only syntax.
    FNA3D::effect::Effect::parse(&code)
        .with_context(|| format!("{name} assembles to an effect that cannot be loaded"))?;
    crate::files::replace(&output, &code)
}
