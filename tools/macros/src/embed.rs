//! Puts a dependency's shared library inside a program, since `cargo install` installs programs and nothing else.
//!
//! Cargo builds a dependency's `cdylib` together with its `rlib`, in the same directory and under a matching name.
//! Only the compiler's command line tells that path, until cargo's artifact dependencies are stable.

use std::path::{Path, PathBuf};

use proc_macro::TokenStream;

pub fn shared_library(name: TokenStream) -> TokenStream {
    let prefix = format!("{name}=");
    let mut arguments = std::env::args_os().filter_map(|argument| argument.into_string().ok());
    let code = match arguments.find_map(|argument| beside(argument.strip_prefix(&prefix)?.as_ref())) {
        Some(path) => format!("include_bytes!({path:?})"),
        None => "&[]".into(),
    };
    code.parse().expect("both are expressions")
}

fn beside(rlib: &Path) -> Option<PathBuf> {
    let stem = rlib.file_stem()?.to_str()?.strip_prefix("lib")?;
    let names = [format!("lib{stem}.so"), format!("lib{stem}.dylib"), format!("{stem}.dll")];
    names.into_iter().find_map(|name| rlib.with_file_name(name).canonicalize().ok())
}
