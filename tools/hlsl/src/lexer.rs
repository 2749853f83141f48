//! Cuts text into the tokens of the C preprocessor. It refuses nothing, since `#if` may skip any text.

use std::rc::Rc;

use logos::{Lexer, Logos};

use crate::source::Span;

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    #[regex("[A-Za-z_][A-Za-z0-9_]*")]
    Name,
    #[regex(r"\.?[0-9]([A-Za-z0-9_.]|[eE][+-]|\.#INF)*")]
    Number,
    #[regex(r#""([^"\\\n]|\\[^\r\n]|\\\r?\n)*""#)]
    Text,
    #[regex(r"[-+*/%&|^<>=!]=?|<<=?|>>=?|&&|\|\||\+\+|--|##?|\.\.\.|[~?:;,.(){}\[\]]")]
    Mark,
    #[regex(r"\r\n?|\n")]
    Newline,
    #[regex(r"[ \t\x0B\x0C\x1A\u{A0}\u{FEFF}]+|\\[ \t]*\r?\n")]
    #[token("//", line_comment)]
    #[token("/*", block_comment)]
    Space,
    /// A character that HLSL has no use for, or a comment or string with no end.
    Stray,
    End,
}

fn line_comment(lexer: &mut Lexer<Kind>) {
    let mut length = 0;
    for line in lexer.remainder().split_inclusive('\n') {
        let text = line.trim_end_matches(['\r', '\n']);
        // In Shift JIS and GBK, the second byte of a character can look like a backslash.
        if !text.strip_suffix('\\').is_some_and(|rest| rest.chars().next_back().is_none_or(|last| last.is_ascii())) {
            length += text.find('\r').unwrap_or(text.len());
            break;
        }
        length += line.len();
    }
    lexer.bump(length);
}

fn block_comment(lexer: &mut Lexer<Kind>) -> bool {
    let end = lexer.remainder().find("*/");
    lexer.bump(end.map_or(lexer.remainder().len(), |end| end + 2));
    end.is_some()
}

#[derive(Clone, Debug)]
pub struct Token {
    pub kind: Kind,
    pub text: Rc<str>,
    pub span: Span,
    pub starts_line: bool,
    pub follows_space: bool,
    /// It named a macro within that macro's own expansion, so it is never expanded.
    pub painted: bool,
}

impl Token {
    pub fn new(kind: Kind, text: &str, span: Span) -> Self {
        Self { kind, text: text.into(), span, starts_line: false, follows_space: true, painted: false }
    }

    pub fn is(&self, text: &str) -> bool {
        &*self.text == text
    }
}

pub fn tokens(text: &str, file: u32) -> impl Iterator<Item = Token> {
    let (mut starts_line, mut follows_space) = (true, false);
    Kind::lexer(text).spanned().filter_map(move |(kind, range)| {
        let kind = kind.unwrap_or(Kind::Stray);
        if matches!(kind, Kind::Newline | Kind::Space) {
            starts_line |= kind == Kind::Newline;
            follows_space = true;
            return None;
        }
        let span = Span { file, start: range.start as u32, end: range.end as u32 };
        let token = Token { starts_line, follows_space, ..Token::new(kind, &text[range], span) };
        (starts_line, follows_space) = (false, false);
        Some(token)
    })
}

/// The tokens as text again, with their lines.
pub fn spell(tokens: &[Token]) -> String {
    let mut text = String::new();
    for token in tokens {
        if token.follows_space && !text.is_empty() {
            text.push(if token.starts_line { '\n' } else { ' ' });
        }
        text += &token.text;
    }
    text
}

/// The value of a decimal, octal or hexadecimal integer.
pub fn integer(text: &str) -> Option<i64> {
    let digits = text.trim_end_matches(['u', 'U', 'l', 'L']);
    match digits.strip_prefix("0x").or(digits.strip_prefix("0X")) {
        Some(digits) => i64::from_str_radix(digits, 16).ok(),
        None => i64::from_str_radix(digits, if digits.starts_with('0') { 8 } else { 10 }).ok(),
    }
}
