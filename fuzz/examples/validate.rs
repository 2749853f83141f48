//! Gives spirv-val everything that the corpora of the `shader` and `effect` targets translate to.

use std::collections::HashSet;
use std::fs;
use std::io::{self, Write};
use std::path::Path;
use std::process::{Command, ExitCode, Stdio};

use fnavk_fuzz::Modules;

fn main() -> io::Result<ExitCode> {
    let corpus = Path::new(env!("CARGO_MANIFEST_DIR")).join("corpus");
    let (mut seen, mut invalid) = (HashSet::new(), 0);
    for (name, target) in [("shader", fnavk_fuzz::shader as fn(&[u8]) -> Modules), ("effect", fnavk_fuzz::effect)] {
        for entry in fs::read_dir(corpus.join(name))? {
            let path = entry?.path();
            for module in target(&fs::read(&path)?) {
                if seen.insert(module.clone()) && !is_valid(&module)? {
                    invalid += 1;
                    eprintln!("from {}", path.display());
                }
            }
        }
    }
    println!("{} distinct modules, {invalid} invalid", seen.len());
    Ok(if invalid == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn is_valid(module: &[u32]) -> io::Result<bool> {
    let mut validator =
        Command::new("spirv-val").args(["--target-env", "vulkan1.1", "-"]).stdin(Stdio::piped()).spawn()?;
    let bytes: Vec<u8> = module.iter().flat_map(|word| word.to_le_bytes()).collect();
    validator.stdin.take().expect("piped").write_all(&bytes)?;
    Ok(validator.wait()?.success())
}
