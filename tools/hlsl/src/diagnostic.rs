//! Errors and warnings.

use std::fmt;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use crate::source::{Sources, Span};

/// A message about a place in the source, before that place has a line and column.
#[derive(Clone, Debug, PartialEq)]
pub struct Message {
    pub span: Span,
    pub text: String,
}

pub type Result<T> = std::result::Result<T, Message>;

impl Span {
    pub fn message(self, text: impl Into<String>) -> Message {
        Message { span: self, text: text.into() }
    }

    pub fn error<T>(self, text: impl Into<String>) -> Result<T> {
        Err(self.message(text))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Warning,
    Error,
}

/// It prints as a line in the form that MSBuild and editors parse, and then the source line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub severity: Severity,
    pub file: String,
    /// Counted from 1, as is the column. Both are 0 if the message is about the whole file.
    pub line: usize,
    pub column: usize,
    pub message: String,
    excerpt: String,
}

impl Diagnostic {
    pub(crate) fn new(severity: Severity, Message { span, text }: Message, sources: &Sources) -> Self {
        let source = sources.get(span.file);
        let (line, column) = sources.position(span);
        let start = source.text[..span.start as usize].rfind('\n').map_or(0, |newline| newline + 1);
        let shown = source.text[start..].lines().next().unwrap_or_default();
        let [from, to] = [span.start, span.end].map(|offset| (offset as usize - start).min(shown.len()));
        let snippet = Snippet::source(shown).line_start(line).annotation(AnnotationKind::Primary.span(from..to));
        let excerpt = Renderer::plain().render(&[Group::with_level(Level::ERROR).element(snippet)]);
        Self { severity, file: source.name.clone(), line, column, message: text, excerpt }
    }

    pub(crate) fn about_file(file: String, message: String) -> Self {
        Self { severity: Severity::Error, file, line: 0, column: 0, message, excerpt: String::new() }
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Self { file, line, column, message, excerpt, .. } = self;
        // Some editors match only a message that has a code.
        let kind = match self.severity {
            Severity::Error => "error FX1000",
            Severity::Warning => "warning FX2000",
        };
        if *line == 0 {
            return write!(out, "{file}: {kind}: {message}");
        }
        write!(out, "{file}({line},{column}): {kind}: {message}\n{excerpt}")
    }
}

impl std::error::Error for Diagnostic {}
