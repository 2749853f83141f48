//! Defines and expands macros.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::diagnostic::Result;
use crate::lexer::{self, Kind, Token};
use crate::limits::{NESTING, TOKENS};
use crate::source::{Sources, Span};

struct Macro {
    /// `None` if it is used without parentheses.
    parameters: Option<Vec<Rc<str>>>,
    body: Vec<Token>,
}

const VARIADIC: &str = "__VA_ARGS__";

/// What is left to scan, last first.
enum Input {
    Token(Token),
    /// The end of this macro's expansion.
    Leave(Rc<str>),
}

#[derive(Default)]
pub struct Macros {
    defined: FxHashMap<Rc<str>, Rc<Macro>>,
    expanding: FxHashSet<Rc<str>>,
    in_condition: bool,
    depth: usize,
    spent: usize,
}

impl Macros {
    pub fn spend(&mut self, tokens: usize, span: Span) -> Result<()> {
        self.spent += tokens;
        if self.spent > TOKENS {
            return span.error(format!("with its includes and macros, the source has over {TOKENS} tokens"));
        }
        Ok(())
    }

    pub fn is_defined(&self, name: &str) -> bool {
        self.defined.contains_key(name)
    }

    pub fn undefine(&mut self, name: &str) {
        self.defined.remove(name);
    }

    pub fn define(&mut self, name: &Token, mut body: &[Token]) -> Result<()> {
        let mut parameters = None;
        if body.first().is_some_and(|open| open.is("(") && !open.follows_space) {
            let close = body.iter().position(|token| token.is(")"));
            let close = close.ok_or_else(|| name.span.message("the macro's parameters have no `)`"))?;
            let parameter = |tokens: &[Token]| match tokens {
                [only] if only.kind == Kind::Name => Ok(only.text.clone()),
                [only] if only.is("...") => Ok(VARIADIC.into()),
                _ => name.span.error("a macro's parameters are names, with commas between them"),
            };
            let list = body[1..close].split(|token| token.is(",")).filter(|_| close > 1);
            parameters = Some(list.map(parameter).collect::<Result<_>>()?);
            body = &body[close + 1..];
        }
        self.defined.insert(name.text.clone(), Rc::new(Macro { parameters, body: body.to_vec() }));
        Ok(())
    }

    /// Also replaces `defined NAME` with 0 or 1.
    pub fn expand_condition(&mut self, tokens: Vec<Token>, sources: &Sources) -> Result<Vec<Token>> {
        self.in_condition = true;
        let expanded = self.expand(tokens, sources);
        self.in_condition = false;
        expanded
    }

    pub fn expand(&mut self, tokens: Vec<Token>, sources: &Sources) -> Result<Vec<Token>> {
        let mut output = Vec::with_capacity(tokens.len());
        let mut input: Vec<Input> = tokens.into_iter().rev().map(Input::Token).collect();
        while let Some(token) = self.next(&mut input) {
            if token.kind != Kind::Name || token.painted {
                output.push(token);
                continue;
            }
            let Some(definition) = self.defined.get(&token.text).cloned() else {
                output.push(self.built_in(token, &mut input, sources)?);
                continue;
            };
            let mut arguments = Vec::new();
            if let Some(parameters) = &definition.parameters {
                if !self.accept("(", &mut input) {
                    output.push(token);
                    continue;
                }
                arguments = self.arguments(&token, parameters, &mut input)?;
            }
            let mut body = self.substitute(&token, &definition, &arguments, sources)?;
            if let Some(first) = body.first_mut() {
                (first.starts_line, first.follows_space) = (token.starts_line, token.follows_space);
            }
            self.expanding.insert(token.text.clone());
            input.push(Input::Leave(token.text));
            input.extend(body.into_iter().rev().map(Input::Token));
        }
        Ok(output)
    }

    fn next(&mut self, input: &mut Vec<Input>) -> Option<Token> {
        loop {
            match input.pop()? {
                Input::Leave(name) => self.expanding.remove(&name),
                Input::Token(mut token) => {
                    token.painted |= self.expanding.contains(&token.text);
                    return Some(token);
                }
            };
        }
    }

    fn accept(&mut self, mark: &str, input: &mut Vec<Input>) -> bool {
        let Some(token) = self.next(input) else { return false };
        let found = token.is(mark);
        if !found {
            input.push(Input::Token(token));
        }
        found
    }

    fn built_in(&mut self, token: Token, input: &mut Vec<Input>, sources: &Sources) -> Result<Token> {
        let span = token.span;
        let number = |value: usize| Token::new(Kind::Number, &value.to_string(), span);
        Ok(match &*token.text {
            "__LINE__" => {
                self.spend(span.start as usize / 1024, span)?;
                number(sources.position(span).0)
            }
            "__FILE__" => Token::new(Kind::Text, &format!("{:?}", sources.get(span.file).name), span),
            "defined" if self.in_condition => {
                let parenthesised = self.accept("(", input);
                let name = self.next(input).filter(|name| name.kind == Kind::Name);
                match name {
                    Some(name) if !parenthesised || self.accept(")", input) => {
                        number(self.is_defined(&name.text).into())
                    }
                    _ => return span.error("`defined` takes a macro's name"),
                }
            }
            _ => token,
        })
    }

    /// Reads up to the call's closing parenthesis.
    fn arguments(&mut self, call: &Token, parameters: &[Rc<str>], input: &mut Vec<Input>) -> Result<Vec<Vec<Token>>> {
        let is_variadic = parameters.last().is_some_and(|last| &**last == VARIADIC);
        let (mut arguments, mut current, mut depth) = (Vec::new(), Vec::new(), 0);
        loop {
            let Some(token) = self.next(input) else {
                return call.span.error(format!("the call of the macro `{}` has no `)`", call.text));
            };
            self.spend(1, call.span)?;
            match &*token.text {
                ")" if depth == 0 => break,
                "," if depth == 0 && !(is_variadic && arguments.len() + 1 == parameters.len()) => {
                    arguments.push(std::mem::take(&mut current));
                }
                text => {
                    depth += i32::from(text == "(") - i32::from(text == ")");
                    current.push(token);
                }
            }
        }
        if !(parameters.is_empty() && current.is_empty()) {
            arguments.push(current);
        }
        if is_variadic && arguments.len() + 1 == parameters.len() {
            arguments.push(Vec::new());
        }
        if arguments.len() != parameters.len() {
            let (wanted, given) = (parameters.len(), arguments.len());
            return call.span.error(format!("the macro `{}` takes {wanted} arguments, not {given}", call.text));
        }
        Ok(arguments)
    }

    fn substitute(
        &mut self,
        call: &Token,
        of: &Macro,
        arguments: &[Vec<Token>],
        sources: &Sources,
    ) -> Result<Vec<Token>> {
        let argument =
            |token: &Token| Some(&arguments[of.parameters.as_ref()?.iter().position(|it| *it == token.text)?]);
        let mut output: Vec<Token> = Vec::new();
        let (mut pastes, mut left_is_empty) = (false, true);
        let mut body = of.body.iter().peekable();
        while let Some(token) = body.next() {
            if token.is("##") {
                pastes = true;
                continue;
            }
            let quoted = body.next_if(|next| token.is("#") && argument(next).is_some()).and_then(argument);
            let mut part = match (quoted, argument(token)) {
                (Some(tokens), _) => vec![Token::new(Kind::Text, &format!("{:?}", lexer::spell(tokens)), call.span)],
                (None, Some(tokens)) if pastes || body.peek().is_some_and(|next| next.is("##")) => tokens.clone(),
                (None, Some(tokens)) => self.expand_argument(call, tokens, sources)?,
                (None, None) => vec![Token { span: call.span, ..token.clone() }],
            };
            let cost: usize = part.iter().map(|token| 1 + token.text.len() / 16).sum();
            self.spend(cost + 1 + arguments.len() / 16, call.span)?;
            if let Some(first) = part.first_mut() {
                first.follows_space = token.follows_space;
            }
            let is_empty = part.is_empty();
            if let Some(left) = output.pop_if(|_| pastes && !left_is_empty && !is_empty) {
                // As in Microsoft's preprocessor, what does not make one token stays two.
                let text = format!("{}{}", left.text, part.remove(0).text);
                self.spend(text.len() / 16, call.span)?;
                let place =
                    |token| Token { span: call.span, starts_line: false, follows_space: left.follows_space, ..token };
                output.extend(lexer::tokens(&text, 0).map(place));
            }
            output.extend(part);
            left_is_empty = is_empty && (left_is_empty || !pastes);
            pastes = false;
        }
        Ok(output)
    }

    fn expand_argument(&mut self, call: &Token, tokens: &[Token], sources: &Sources) -> Result<Vec<Token>> {
        if self.depth == NESTING {
            return call.span.error(format!("macro calls are nested over {NESTING} deep"));
        }
        self.spend(tokens.len(), call.span)?;
        self.depth += 1;
        let expanded = self.expand(tokens.to_vec(), sources);
        self.depth -= 1;
        expanded
    }
}
