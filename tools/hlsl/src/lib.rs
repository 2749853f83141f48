//! Compiles HLSL effects to `fx_2_0`, the binary form that XNA and FNA load. `docs/writing-effects.md` describes the
//! language.
//!
//! | Module | Makes |
//! | --- | --- |
//! | `lexer`, `preprocess` | Tokens |
//! | `syntax` | A syntax tree |
//! | `check` | A typed `program` |
//! | `lower` | For each shader, an `ir` graph of operations on single numbers, simplified as it grows |
//! | `backend` | Vector instructions, registers, preshaders and bytecode |
//! | `effect` | The container |

#![forbid(unsafe_code)]

mod backend;
mod check;
mod diagnostic;
mod effect;
mod intrinsic;
mod ir;
mod lexer;
mod limits;
mod lower;
mod preprocess;
mod profile;
mod program;
mod source;
mod syntax;
mod types;

use std::path::{Path, PathBuf};
use std::thread;

use diagnostic::Message;
pub use diagnostic::{Diagnostic, Severity};
use source::Sources;

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Macros, as `NAME` or `NAME=VALUE`.
    pub defines: Vec<String>,
    /// Where to look for an include that is not beside the files that include it.
    pub include_directories: Vec<PathBuf>,
}

#[derive(Debug)]
pub struct Compilation {
    pub binary: Result<Vec<u8>, Diagnostic>,
    pub warnings: Vec<Diagnostic>,
    /// The files whose change, or appearance, could change the result.
    pub files: Vec<PathBuf>,
}

pub fn compile_file(path: &Path, options: &Options) -> Compilation {
    let name = path.display().to_string();
    run(&name, options, |sources| {
        sources.load(path).map_err(|error| {
            sources.missing.push(path.into());
            format!("cannot read it: {error}")
        })
    })
}

/// It reads no file unless `options` has include directories.
pub fn compile_text(name: &str, text: &str, options: &Options) -> Compilation {
    run(name, options, |sources| Ok(sources.add(name, None, text)))
}

/// Compiles an effect that needs no options.
pub fn effect(source: &str) -> Result<Vec<u8>, Diagnostic> {
    compile_text("effect.fx", source, &Options::default()).binary
}

fn run(name: &str, options: &Options, open: impl FnOnce(&mut Sources) -> Result<u32, String> + Send) -> Compilation {
    let refusal = |message| Diagnostic::about_file(name.into(), message);
    let work = || {
        let (mut sources, mut warnings) = (Sources::default(), Vec::new());
        let binary = open(&mut sources).map_err(refusal).and_then(|file| {
            compile(&mut sources, file, options, &mut warnings)
                .map_err(|error| Diagnostic::new(Severity::Error, error, &sources))
        });
        warnings.dedup();
        let warnings =
            warnings.into_iter().map(|warning| Diagnostic::new(Severity::Warning, warning, &sources)).collect();
        let files = sources.files.into_iter().filter_map(|file| file.path).chain(sources.missing).collect();
        Compilation { binary, warnings, files }
    };
    // The passes recurse, and the caller's stack may be small.
    thread::scope(|scope| match thread::Builder::new().stack_size(limits::STACK_BYTES).spawn_scoped(scope, work) {
        Ok(worker) => worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
        Err(error) => {
            let binary = Err(refusal(format!("cannot start a thread: {error}")));
            Compilation { binary, warnings: Vec::new(), files: Vec::new() }
        }
    })
}

fn compile(
    sources: &mut Sources,
    file: u32,
    options: &Options,
    warnings: &mut Vec<Message>,
) -> diagnostic::Result<Vec<u8>> {
    let directive = |define: &String| {
        let (name, value) = define.split_once('=').unwrap_or((define, "1"));
        format!("#define {name} {value}\n")
    };
    let defines = sources.add("command line", None, &options.defines.iter().map(directive).collect::<String>());
    let tokens = preprocess::run(sources, &[defines, file], &options.include_directories)?;
    let budget = lower::Budget::default();
    let program = check::run(&syntax::parse(&tokens)?, &budget)?;
    if program.techniques.is_empty() {
        return source::Span { file, start: 0, end: 0 }.error("the effect has no `technique`");
    }
    effect::write(&program, &budget, warnings)
}
