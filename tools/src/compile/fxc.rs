//! Rewrites the command line of Microsoft's fxc as that of `fnavk compile`.
//!
//! fxc's options start with `/` or `-`, and their values may follow at once, after a colon, or as the next word. On
//! Unix an absolute path looks like one, so a word that names an existing file is never an option.

use std::ffi::OsString;
use std::path::Path;

use anyhow::{Result, bail, ensure};

const WITH_VALUES: [&str; 8] = ["Fo", "Fc", "Fh", "Fe", "T", "D", "I", "E"];
/// These tune fxc's own code or messages, and change nothing that an effect computes.
#[rustfmt::skip]
const IGNORED: [&str; 23] = [
    "nologo", "Od", "Op", "O0", "O1", "O2", "O3", "Vd", "Zi", "Zpc", "Zpr", "Gpp", "Gfa", "Gfp", "Gdp", "Gec", "Ges",
    "Gis", "LD", "WX", "Qstrip_debug", "Qstrip_reflect", "Qstrip_priv",
];
/// Ours, whose values are never options.
const OWN_WITH_VALUES: [&str; 5] = ["-o", "--output", "--define", "--include", "--depfile"];

/// The name of the option that `word` is, and the rest of the word.
fn option(word: &OsString) -> Option<(&'static str, &str)> {
    let text = word.to_str().filter(|_| !Path::new(word).is_file())?.strip_prefix(['/', '-'])?;
    let ignored = IGNORED.iter().find(|name| name.eq_ignore_ascii_case(text)).map(|name| (*name, ""));
    let (name, rest) =
        ignored.or_else(|| WITH_VALUES.iter().find_map(|name| Some((*name, text.strip_prefix(name)?))))?;
    // What is left of a mistyped path, such as /Data/Bloom.fx, is no value.
    let is_path = !matches!(name, "Fo" | "Fc" | "Fh" | "Fe") && rest.to_ascii_lowercase().ends_with(".fx");
    (!is_path).then_some((name, rest.strip_prefix(':').unwrap_or(rest)))
}

/// `words` starts with the program's name. Any other subcommand's are returned as they are.
pub fn rewrite(words: Vec<OsString>, is_subcommand: impl Fn(&OsString) -> bool) -> Result<Vec<OsString>> {
    let says_compile = words.get(1).is_some_and(|first| first == "compile");
    let names_profile = words.iter().skip(1).any(|word| matches!(option(word), Some(("T", _))));
    if !says_compile && (words.get(1).is_none_or(is_subcommand) || !names_profile) {
        return Ok(words);
    }
    let mut rewritten = vec![words[0].clone(), "compile".into()];
    let mut rest = words[1 + usize::from(says_compile)..].iter();
    while let Some(word) = rest.next() {
        let Some((name, attached)) = option(word) else {
            rewritten.push(word.clone());
            if OWN_WITH_VALUES.iter().any(|own| word == own) {
                rewritten.extend(rest.next().cloned());
            }
            continue;
        };
        if IGNORED.contains(&name) {
            continue;
        }
        let value = if attached.is_empty() { rest.next().cloned() } else { Some(attached.into()) };
        let Some(value) = value else { bail!("{} needs a value", word.display()) };
        match name {
            "T" => ensure!(value.eq_ignore_ascii_case("fx_2_0"), "FNA loads only fx_2_0, not {}", value.display()),
            "Fo" => rewritten.extend(["--output".into(), value]),
            "D" => rewritten.extend(["--define".into(), value]),
            "I" => rewritten.extend(["--include".into(), value]),
            // An effect's passes name its entry points.
            "E" => {}
            _ => bail!("/{name} is not supported; for a listing, run `fnavk effect --disassemble` on the output"),
        }
    }
    Ok(rewritten)
}
