//! Cuts source text into the tokens of an effect and the lines of its assembly blocks.

use crate::{Error, Result};

/// One line of assembly, without its comment. A brace is a line of its own.
#[derive(Clone, Copy)]
pub struct Line<'a> {
    pub number: usize,
    pub text: &'a str,
}

impl Line<'_> {
    pub fn error(&self, message: impl Into<String>) -> Error {
        Error { line: self.number, message: message.into() }
    }
}

/// Splits an instruction into its mnemonic and its operands. Commas inside parentheses do not separate.
pub fn split_instruction(text: &str) -> (&str, Vec<&str>) {
    let Some((mnemonic, rest)) = text.split_once(char::is_whitespace) else { return (text, Vec::new()) };
    let mut depth = 0;
    let separates = |character| {
        depth += i32::from(character == '(') - i32::from(character == ')');
        character == ',' && depth == 0
    };
    (mnemonic, rest.split(separates).map(str::trim).collect())
}

/// Takes a signed or unsigned 32-bit number, in decimal or hexadecimal.
pub fn integer(text: &str) -> Result<u32, String> {
    let parsed = match text.strip_prefix("0x") {
        Some(digits) => u32::from_str_radix(digits, 16).ok(),
        None => text.parse().ok().or(text.parse().ok().map(i32::cast_unsigned)),
    };
    parsed.ok_or_else(|| format!("`{text}` is not a 32-bit integer"))
}

pub fn real<T: std::str::FromStr>(text: &str) -> Result<T, String> {
    let parsed = text.parse().ok().or_else(|| text.strip_suffix('f')?.parse().ok());
    parsed.ok_or_else(|| format!("`{text}` is not a number"))
}

pub fn boolean(text: &str) -> Result<u32, String> {
    match text.to_ascii_lowercase().as_str() {
        "true" | "1" => Ok(1),
        "false" | "0" => Ok(0),
        _ => Err(format!("`{text}` is neither true nor false")),
    }
}

pub struct Scanner<'a> {
    rest: &'a str,
    line: usize,
}

impl<'a> Scanner<'a> {
    pub fn new(source: &'a str) -> Self {
        Self { rest: source.trim_start_matches('\u{feff}'), line: 1 }
    }

    pub fn error(&self, message: impl Into<String>) -> Error {
        Error { line: self.line, message: message.into() }
    }

    pub fn line(&self) -> usize {
        self.line
    }

    fn take(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(length);
        self.line += taken.matches('\n').count();
        self.rest = rest;
        taken
    }

    fn take_until(&mut self, stop: impl FnMut(char) -> bool) -> &'a str {
        self.take(self.rest.find(stop).unwrap_or(self.rest.len()))
    }

    /// The next word, number, quoted string or punctuation mark. Empty at the end of the source.
    pub fn peek(&mut self) -> &'a str {
        loop {
            self.take_until(|character| !character.is_whitespace());
            if !self.rest.starts_with("//") {
                break;
            }
            self.take_until(|character| character == '\n');
        }
        let in_word = |character: char| character.is_alphanumeric() || "_.+-".contains(character);
        let length = match self.rest.chars().next() {
            None => 0,
            Some('"') => self.rest[1..].find('"').map_or(1, |end| end + 2),
            Some(first) if in_word(first) => self.rest.find(|next| !in_word(next)).unwrap_or(self.rest.len()),
            Some(mark) => mark.len_utf8(),
        };
        &self.rest[..length]
    }

    pub fn token(&mut self) -> &'a str {
        let length = self.peek().len();
        self.take(length)
    }

    /// Takes the next token if it is `token`, in any case.
    pub fn accept(&mut self, token: &str) -> bool {
        self.peek().eq_ignore_ascii_case(token) && !self.token().is_empty()
    }

    pub fn expect(&mut self, token: &str) -> Result<()> {
        if self.accept(token) { Ok(()) } else { Err(self.unexpected(&format!("`{token}`"))) }
    }

    pub fn unexpected(&mut self, wanted: &str) -> Error {
        match self.peek() {
            "" => self.error(format!("expected {wanted}, but the source ends")),
            found => self.error(format!("expected {wanted}, found `{found}`")),
        }
    }

    pub fn optional_name(&mut self) -> Option<&'a str> {
        self.peek().starts_with(|first: char| first.is_alphabetic() || first == '_').then(|| self.token())
    }

    pub fn name(&mut self) -> Result<&'a str> {
        self.optional_name().ok_or_else(|| self.unexpected("a name"))
    }

    pub fn string(&mut self) -> Result<&'a str> {
        let text = self.peek().strip_prefix('"').and_then(|text| text.strip_suffix('"'));
        let text = text.ok_or_else(|| self.unexpected("a quoted string"))?;
        self.token();
        Ok(text)
    }

    pub fn parsed<T>(&mut self, parse: impl FnOnce(&str) -> Result<T, String>) -> Result<T> {
        parse(self.token()).map_err(|message| self.error(message))
    }

    /// The number in `[n]`, if that comes next.
    pub fn subscript(&mut self) -> Result<Option<u32>> {
        if !self.accept("[") {
            return Ok(None);
        }
        let index = self.parsed(integer)?;
        self.expect("]")?;
        Ok(Some(index))
    }

    fn assembly_line(&mut self) -> Option<Line<'a>> {
        while self.peek() == ";" {
            self.take_until(|character| character == '\n');
        }
        let number = self.line;
        let text = match self.peek() {
            "" => return None,
            "{" | "}" => self.token(),
            _ => {
                let line = self.rest.split(['\n', ';', '{', '}']).next().unwrap_or_default();
                self.take(line.find("//").unwrap_or(line.len())).trim_end()
            }
        };
        Some(Line { number, text })
    }

    pub fn remaining_lines(&mut self) -> Vec<Line<'a>> {
        std::iter::from_fn(|| self.assembly_line()).collect()
    }

    /// The lines between `{` and its `}`.
    pub fn block(&mut self) -> Result<Vec<Line<'a>>> {
        self.expect("{")?;
        let unclosed = self.error("this `{` is never closed");
        let (mut lines, mut depth) = (Vec::new(), 0);
        while let Some(line) = self.assembly_line() {
            depth += i32::from(line.text == "{") - i32::from(line.text == "}");
            if depth < 0 {
                return if lines.is_empty() { Err(line.error("the block is empty")) } else { Ok(lines) };
            }
            lines.push(line);
        }
        Err(unclosed)
    }
}
