//! `fnavk compile`.

pub mod fxc;

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::{Duration, SystemTime};
use std::{fs, thread};

use anyhow::{Context, Result, ensure};
use fnavk_hlsl::{Compilation, Options};

use crate::files;

const WATCH_INTERVAL: Duration = Duration::from_millis(100);

#[derive(clap::Args)]
#[command(after_help = "It also takes fxc's options, with or without the word `compile`:\n  \
                        fnavk /T fx_2_0 /Fo Bloom.fxb /D QUALITY=2 /I include Bloom.fx")]
pub struct Arguments {
    /// The effect's HLSL source
    source: PathBuf,
    /// Where to write the compiled effect [default: the source's name, with .fxb]
    #[arg(short, long)]
    output: Option<PathBuf>,
    /// Defines a macro, as 1 if no value is given
    #[arg(short = 'D', long = "define", value_name = "NAME[=VALUE]")]
    defines: Vec<String>,
    /// Also looks for includes in this directory
    #[arg(short = 'I', long = "include", value_name = "DIRECTORY")]
    include_directories: Vec<PathBuf>,
    /// Keeps running, and compiles again whenever the source or one of its includes changes
    #[arg(long)]
    watch: bool,
    /// Writes the files that the effect was made from, as a rule for Make or Ninja
    #[arg(long, value_name = "FILE")]
    depfile: Option<PathBuf>,
}

pub fn run(Arguments { source, output, defines, include_directories, watch, depfile }: Arguments) -> Result<ExitCode> {
    let (output, options) = (output.unwrap_or(source.with_extension("fxb")), Options { defines, include_directories });
    let compile = |files: &mut Vec<PathBuf>| {
        let Compilation { binary, warnings, files: read } = fnavk_hlsl::compile_file(&source, &options);
        *files = read;
        warnings.iter().chain(binary.as_ref().err()).for_each(|diagnostic| eprintln!("{diagnostic}"));
        let Ok(binary) = binary else { return Ok(false) };
        let target = fs::canonicalize(&output).ok();
        let is_source = target.is_some() && files.iter().any(|file| fs::canonicalize(file).ok() == target);
        ensure!(!is_source, "{} is a source of the effect, so it cannot be the output", output.display());
        FNA3D::effect::Effect::parse(&binary)
            .with_context(|| format!("{} compiles to an effect that cannot be loaded", source.display()))?;
        files::replace(&output, &binary)?;
        depfile.as_ref().map_or(Ok(()), |path| files::replace(path, make_rule(&output, files).as_bytes()))?;
        Ok(true)
    };
    let mut files = vec![source.clone()];
    if !watch {
        return Ok(if compile(&mut files)? { ExitCode::SUCCESS } else { ExitCode::FAILURE });
    }
    loop {
        // Taken before the files are read, so that a change during the compile is not missed.
        let (watched, before) = (files.clone(), stamps(&files));
        let outcome = compile(&mut files);
        let earlier = |file: &PathBuf| watched.iter().position(|other| other == file).map(|index| before[index]);
        let seen: Vec<_> = files.iter().zip(stamps(&files)).map(|(file, now)| earlier(file).unwrap_or(now)).collect();
        match outcome {
            Ok(true) => println!("Wrote {}", output.display()),
            Ok(false) => {}
            Err(error) => eprintln!("fnavk: {error:#}"),
        }
        // Polling also works on network drives, and with editors that save by renaming.
        while stamps(&files) == seen {
            thread::sleep(WATCH_INTERVAL);
        }
    }
}

fn stamps(files: &[PathBuf]) -> Vec<Option<(SystemTime, u64)>> {
    let stamp = |file| fs::metadata(file).and_then(|metadata| Ok((metadata.modified()?, metadata.len()))).ok();
    files.iter().map(stamp).collect()
}

fn make_rule(output: &Path, sources: &[PathBuf]) -> String {
    let escape = |path: &Path| {
        let text = path.display().to_string().replace(std::path::MAIN_SEPARATOR, "/");
        text.replace(' ', "\\ ").replace('#', "\\#").replace('$', "$$")
    };
    let sources: Vec<String> = sources.iter().map(|source| escape(source)).collect();
    format!("{}: {}\n", escape(output), sources.join(" "))
}
