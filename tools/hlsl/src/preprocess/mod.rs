//! The C preprocessor, from files to one list of tokens.
//!
//! A token that a macro made has the place of the macro's call, since that is what its reader can change.

mod condition;
mod macros;

use std::fs;
use std::path::{Path, PathBuf};

use crate::diagnostic::Result;
use crate::lexer::{self, Kind, Token};
use crate::limits::INCLUDE_DEPTH;
use crate::source::{Sources, Span, find_include};
use macros::Macros;

/// An `#if` whose `#endif` is yet to come.
struct Conditional {
    span: Span,
    /// Its current group is being read.
    active: bool,
    /// No later group will be.
    settled: bool,
    in_else: bool,
}

struct Preprocessor<'a> {
    sources: &'a mut Sources,
    directories: &'a [PathBuf],
    macros: Macros,
    /// The files being read, outermost first.
    open: Vec<u32>,
    /// The files that said `#pragma once`.
    once: Vec<PathBuf>,
    output: Vec<Token>,
}

/// Reads `files` one after the other. The last token is `Kind::End`.
pub fn run(sources: &mut Sources, files: &[u32], directories: &[PathBuf]) -> Result<Vec<Token>> {
    let (macros, open, once, output) = Default::default();
    let mut preprocessor = Preprocessor { sources, directories, macros, open, once, output };
    files.iter().try_for_each(|&file| preprocessor.file(file))?;
    let mut tokens = preprocessor.output;
    let last = tokens.last().map(|token| token.span).unwrap_or_default();
    tokens.push(Token::new(Kind::End, "", Span { start: last.end, ..last }));
    Ok(tokens)
}

impl Preprocessor<'_> {
    fn file(&mut self, file: u32) -> Result<()> {
        let text = self.sources.get(file).text.clone();
        // Comments take time to read, too.
        self.macros.spend(text.len() / 16 + 64, Span { file, start: 0, end: 0 })?;
        let mut tokens = lexer::tokens(&text, file).peekable();
        let mut conditionals: Vec<Conditional> = Vec::new();
        let starts_directive = |token: &Token| token.starts_line && token.is("#");
        self.open.push(file);
        while let Some(first) = tokens.next() {
            let (span, is_directive) = (first.span, starts_directive(&first));
            let mut run = vec![first];
            let continues = |token: &Token| if is_directive { !token.starts_line } else { !starts_directive(token) };
            while let Some(token) = tokens.next_if(continues) {
                self.macros.spend(1, span)?;
                run.push(token);
            }
            let active = conditionals.last().is_none_or(|conditional| conditional.active);
            match (is_directive, &run[1..]) {
                (true, [name, rest @ ..]) => {
                    let is_conditional = self.conditional(name, rest, active, &mut conditionals)?;
                    if active && !is_conditional {
                        self.directive(name, rest)?;
                    }
                }
                (false, _) if active => self.output.extend(self.macros.expand(run, self.sources)?),
                _ => {}
            }
        }
        self.open.pop();
        conditionals.last().map_or(Ok(()), |open| open.span.error("this has no `#endif`"))
    }

    /// Returns whether the directive was one of a conditional.
    fn conditional(&mut self, name: &Token, rest: &[Token], active: bool, open: &mut Vec<Conditional>) -> Result<bool> {
        match &*name.text {
            "if" | "ifdef" | "ifndef" => {
                let holds = active && self.holds(name, rest)?;
                open.push(Conditional { span: name.span, active: holds, settled: holds || !active, in_else: false });
            }
            "elif" | "else" | "endif" => {
                let Some(last) = open.pop() else { return name.span.error(format!("`#{}` has no `#if`", name.text)) };
                if !name.is("endif") {
                    if last.in_else {
                        return name.span.error(format!("`#{}` follows `#else`", name.text));
                    }
                    let active = !last.settled && (name.is("else") || self.holds(name, rest)?);
                    let (settled, in_else) = (last.settled || active, name.is("else"));
                    open.push(Conditional { span: last.span, active, settled, in_else });
                }
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn holds(&mut self, directive: &Token, rest: &[Token]) -> Result<bool> {
        if directive.is("if") || directive.is("elif") {
            let tokens = self.macros.expand_condition(rest.to_vec(), self.sources)?;
            return condition::evaluate(tokens, directive.span);
        }
        Ok(self.macros.is_defined(&macro_name(directive, rest)?.text) == directive.is("ifdef"))
    }

    fn directive(&mut self, name: &Token, rest: &[Token]) -> Result<()> {
        match &*name.text {
            "define" => self.macros.define(macro_name(name, rest)?, &rest[1..])?,
            "undef" => self.macros.undefine(&macro_name(name, rest)?.text),
            "include" => self.include(name.span, rest)?,
            "error" => return name.span.error(format!("#error {}", lexer::spell(rest))),
            "pragma" if rest.first().is_some_and(|word| word.is("once")) => {
                let path = self.sources.get(name.span.file).path.as_ref();
                self.once.extend(path.and_then(|path| fs::canonicalize(path).ok()));
            }
            "pragma" | "line" | "warning" => {}
            other => return name.span.error(format!("`#{other}` is not a directive")),
        }
        Ok(())
    }

    fn include(&mut self, directive: Span, rest: &[Token]) -> Result<()> {
        let span = rest.first().map_or(directive, |token| token.span);
        let written = match rest.first() {
            Some(first) if first.kind == Kind::Name => lexer::spell(&self.macros.expand(rest.to_vec(), self.sources)?),
            _ => lexer::spell(rest),
        };
        let Some((name, _)) = written.strip_prefix(['"', '<']).and_then(|rest| rest.split_once(['"', '>'])) else {
            return span.error("`#include` takes a file's name in quotes");
        };
        if self.open.len() >= INCLUDE_DEPTH {
            return span.error(format!("includes are nested over {INCLUDE_DEPTH} deep; does `{name}` include itself?"));
        }
        let beside = self.open.iter().rev().filter_map(|&file| self.sources.get(file).path.as_deref()?.parent());
        let directories: Vec<&Path> = beside.chain(self.directories.iter().map(PathBuf::as_path)).collect();
        let Some(path) = directories.iter().find_map(|directory| find_include(directory, name)) else {
            self.sources.missing = directories.iter().map(|place| place.join(name.replace('\\', "/"))).collect();
            return span.error(format!("cannot find `{name}`"));
        };
        if !self.once.is_empty() && fs::canonicalize(&path).is_ok_and(|path| self.once.contains(&path)) {
            return Ok(());
        }
        let file = self.sources.load(&path).map_err(|error| span.message(format!("cannot read `{name}`: {error}")))?;
        self.file(file)
    }
}

fn macro_name<'a>(directive: &Token, rest: &'a [Token]) -> Result<&'a Token> {
    let name = rest.first().filter(|name| name.kind == Kind::Name);
    name.ok_or_else(|| directive.span.message(format!("`#{}` takes a macro's name", directive.text)))
}
