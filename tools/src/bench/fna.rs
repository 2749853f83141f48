//! The C# program of `benches/scenes`, laid out for each library as a game has it, on .NET or Mono.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use serde_json::json;
use tempfile::TempDir;

use crate::install::builds::Builds;
use crate::install::platform::Platform;
use crate::library::Choice;

macro_rules! sources {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("../../../benches/scenes/", $name)))),*] };
}

const SOURCES: [(&str, &str); 7] =
    sources!["Program.cs", "Stage.cs", "Sprites.cs", "Models.cs", "Transfers.cs", "Exports.cs", "Scenes.csproj"];
const READS: [(&str, &str); 2] = [
    ("PendingRead.cs", include_str!("../../../examples/fna/PendingRead.cs")),
    ("Fnavk.g.cs", include_str!("../../../examples/fna/Fnavk.g.cs")),
];
const PROGRAM: &str = "Scenes.exe";

#[derive(Clone, Copy, clap::ValueEnum)]
enum Runtime {
    Dotnet,
    Mono,
}

#[derive(clap::Args)]
#[group(id = "fna-options", requires = "fna")]
pub struct Options {
    /// What runs FNA
    #[arg(long, default_value = "dotnet")]
    runtime: Runtime,
    /// The Scenes.exe that --out kept, for a machine without a C# compiler
    #[arg(long, value_name = "FILE")]
    program: Option<PathBuf>,
    /// The picking and recording scenes use fnavk's reads that do not wait
    #[arg(long)]
    async_reads: bool,
}

pub struct Program<'a> {
    runtime: Runtime,
    async_reads: bool,
    libraries: &'a [Choice],
    games: Vec<TempDir>,
}

impl<'a> Program<'a> {
    /// A program that has to be built is also left in `out`.
    pub fn new(fna: &Path, options: &Options, libraries: &'a [Choice], out: Option<&Path>) -> Result<Self> {
        ensure!(cfg!(target_os = "linux"), "the FNA benchmarks run only on Linux");
        let fna = fs::canonicalize(fna).with_context(|| format!("cannot read {}", fna.display()))?;
        let program = match &options.program {
            Some(path) => read(path)?,
            None => build(&fna, options.runtime)?,
        };
        if let Some(out) = out {
            fs::create_dir_all(out)?;
            fs::write(out.join(PROGRAM), &program)?;
        }
        let games = libraries.iter().map(|library| lay_out(&fna, &program, library)).collect::<Result<_>>()?;
        Ok(Self { runtime: options.runtime, async_reads: options.async_reads, libraries, games })
    }

    /// Starts the program on the library at this place in the list.
    pub fn command(&self, index: usize) -> Result<Command> {
        let game = self.games[index].path();
        let mut command = Command::new(match self.runtime {
            Runtime::Dotnet => "dotnet",
            Runtime::Mono => "mono",
        });
        let others = env::var_os("LD_LIBRARY_PATH").filter(|others| !others.is_empty());
        let search = [game.to_owned()].into_iter().chain(others.iter().flat_map(env::split_paths));
        command.arg(game.join(PROGRAM)).env("LD_LIBRARY_PATH", env::join_paths(search)?);
        command.env("SCENES_ASYNC_READS", if self.async_reads { "1" } else { "0" });
        self.libraries[index].configure(&mut command);
        Ok(command)
    }

    pub fn scenes(&self) -> Result<Vec<String>> {
        self.list("list-scenes")
    }

    /// The cases of the exports that FNA's API can reach.
    pub fn cases(&self) -> Result<Vec<String>> {
        self.list("list-exports")
    }

    fn list(&self, request: &str) -> Result<Vec<String>> {
        Ok(output_of(self.command(0)?.arg(request))?.lines().map(str::to_owned).collect())
    }
}

fn build(fna: &Path, runtime: Runtime) -> Result<Vec<u8>> {
    let scratch = tempfile::tempdir()?;
    let directory = scratch.path();
    SOURCES.iter().chain(&READS).try_for_each(|(name, text)| fs::write(directory.join(name), text))?;
    let (compiler, arguments, fna_option) = match runtime {
        Runtime::Dotnet => ("dotnet", "build -c Release --disable-build-servers --source . -o out", "-p:FnaDll="),
        Runtime::Mono => ("mcs", "-optimize+ -warnaserror -recurse:*.cs -out:out/Scenes.dll", "-reference:"),
    };
    fs::create_dir(directory.join("out"))?;
    let mut command = Command::new(compiler);
    output_of(command.args(arguments.split(' ')).arg(format!("{fna_option}{}", fna.display())).current_dir(directory))?;
    read(&directory.join("out/Scenes.dll"))
}

fn lay_out(fna: &Path, program: &[u8], library: &Choice) -> Result<TempDir> {
    let game = tempfile::tempdir()?;
    let file = |name: &str| game.path().join(name);
    fs::write(file(PROGRAM), program)?;
    fs::copy(fna, file("FNA.dll"))?;
    fs::write(file("FNA.dll.config"), read(&fna.with_file_name("FNA.dll.config"))?)?;
    // FNA's map of libraries gives the longer name. .NET asks for the shorter one where FNA was built for Mono.
    fs::write(file("libFNA3D.so.0"), bytes_of(library)?)?;
    fs::hard_link(file("libFNA3D.so.0"), file("libFNA3D.so"))?;
    // With tiers, .NET would still be compiling while the clock runs.
    let settings = json!({ "runtimeOptions": {
        "framework": { "name": "Microsoft.NETCore.App", "version": "8.0.0" },
        "rollForward": "Major",
        "configProperties": { "System.Globalization.Invariant": true, "System.Runtime.TieredCompilation": false },
    }});
    fs::write(file("Scenes.runtimeconfig.json"), settings.to_string())?;
    Ok(game)
}

fn bytes_of(library: &Choice) -> Result<Vec<u8>> {
    if !library.is_built_in() {
        return read(library.path());
    }
    let builds = Builds::own()?;
    let build = Platform::of(&read(&env::current_exe()?)?).and_then(|platform| builds.fitting(&platform));
    Ok(build.context("this command was built without its library; name one by its path")?.bytes.to_vec())
}

fn read(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).with_context(|| format!("cannot read {}", path.display()))
}

fn output_of(command: &mut Command) -> Result<String> {
    let name = command.get_program().display().to_string();
    let output = command.output().with_context(|| format!("cannot start {name}"))?;
    let [text, errors] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    ensure!(output.status.success(), "{name} failed ({})\n{text}{errors}", output.status);
    Ok(text.into_owned())
}
