//! A recursive-descent parser, from tokens to a syntax tree. It stops at the first error.
//!
//! HLSL reserves few words in effects: `Texture` and `Pass` are both keywords and common names. So a word is a keyword
//! only where one fits. The parser remembers the names of types, to tell a cast from parentheses.

mod declarations;
mod expressions;
mod statements;
mod techniques;
mod tree;

use std::rc::Rc;

use rustc_hash::FxHashSet;

use crate::diagnostic::Result;
use crate::lexer::{Kind, Token};
use crate::limits::NESTING;
use crate::source::Span;
pub use tree::*;

/// `tokens` ends with `Kind::End`.
pub fn parse(tokens: &[Token]) -> Result<Vec<Item>> {
    let mut parser = Parser::new(tokens);
    let mut items = Vec::new();
    while parser.peek().kind != Kind::End {
        parser.item(&mut items)?;
    }
    Ok(items)
}

pub fn parse_expression(tokens: &[Token]) -> Result<Expr> {
    let mut parser = Parser::new(tokens);
    let expr = parser.expression()?;
    if parser.peek().kind == Kind::End { Ok(expr) } else { parser.expected("an operator") }
}

struct Parser<'a> {
    tokens: &'a [Token],
    position: usize,
    depth: usize,
    declared_types: FxHashSet<Rc<str>>,
}

impl<'a> Parser<'a> {
    fn new(tokens: &'a [Token]) -> Self {
        Self { tokens, position: 0, depth: 0, declared_types: FxHashSet::default() }
    }

    fn ahead(&self, distance: usize) -> &'a Token {
        &self.tokens[(self.position + distance).min(self.tokens.len() - 1)]
    }

    fn peek(&self) -> &'a Token {
        self.ahead(0)
    }

    fn advance(&mut self) -> &'a Token {
        let token = self.peek();
        self.position += usize::from(token.kind != Kind::End);
        token
    }

    fn accept(&mut self, text: &str) -> bool {
        let found = self.peek().is(text);
        self.position += usize::from(found);
        found
    }

    fn accept_in_any_case(&mut self, word: &str) -> bool {
        let found = self.peek().text.eq_ignore_ascii_case(word);
        self.position += usize::from(found);
        found
    }

    fn expect(&mut self, text: &str) -> Result<()> {
        if self.accept(text) {
            return Ok(());
        }
        let mut error = self.expected(&format!("`{text}`"));
        // A forgotten semicolon belongs to the line before.
        if let (Err(error), ";", Some(last)) = (&mut error, text, self.tokens[..self.position].last())
            && self.peek().starts_line
        {
            error.span = Span { start: last.span.end, ..last.span };
        }
        error
    }

    fn expected<T>(&self, wanted: &str) -> Result<T> {
        let token = self.peek();
        token.span.error(match token.kind {
            Kind::End => format!("expected {wanted}, but nothing follows"),
            Kind::Stray if token.text.starts_with("/*") => "this comment has no end".into(),
            Kind::Stray if token.text.starts_with('"') => "this string has no end".into(),
            _ => format!("expected {wanted}, found `{}`", token.text.escape_debug()),
        })
    }

    fn name(&mut self) -> Result<Name> {
        if self.peek().kind != Kind::Name {
            return self.expected("a name");
        }
        let token = self.advance();
        Ok(Name { text: token.text.clone(), span: token.span })
    }

    /// Reads with `item` up to and including `close`.
    fn until<T>(&mut self, close: &str, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = Vec::new();
        while !self.accept(close) {
            if self.peek().kind == Kind::End {
                return self.expected(&format!("`{close}`"));
            }
            if !self.accept(";") {
                items.push(item(self)?);
            }
        }
        Ok(items)
    }

    /// Reads items with commas between them, up to and including `close`.
    fn separated<T>(&mut self, close: &str, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = Vec::new();
        while !self.accept(close) {
            items.push(item(self)?);
            if !self.accept(",") {
                self.expect(close)?;
                break;
            }
        }
        Ok(items)
    }

    /// Counts one more level of the tree, until the enclosing `nested` ends.
    fn deepen(&mut self) -> Result<()> {
        self.depth += 1;
        if self.depth > NESTING {
            return self.peek().span.error(format!("this is nested over {NESTING} deep"));
        }
        Ok(())
    }

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let depth = self.depth;
        self.deepen()?;
        let parsed = parse(self);
        self.depth = depth;
        parsed
    }
}
