//! Techniques, passes, states and shaders.

use super::*;

impl<'a> Parser<'a> {
    pub(super) fn technique(&mut self) -> Result<Section<Section<State>>> {
        let (name, annotations) = self.heading()?;
        self.expect("{")?;
        let passes = self.until("}", |parser| {
            if !parser.accept_in_any_case("pass") {
                return parser.expected("`pass`");
            }
            let (name, annotations) = parser.heading()?;
            Ok(Section { name, annotations, contents: parser.states()? })
        })?;
        Ok(Section { name, annotations, contents: passes })
    }

    pub(super) fn heading(&mut self) -> Result<(Rc<str>, Vec<Declaration>)> {
        let name = if self.peek().kind == Kind::Name { self.name()?.text } else { "".into() };
        Ok((name, self.annotations()?))
    }

    pub(super) fn states(&mut self) -> Result<Vec<State>> {
        self.expect("{")?;
        self.nested(|parser| parser.until("}", Self::state))
    }

    fn state(&mut self) -> Result<State> {
        let name = self.name()?;
        let slot = self.dimensions()?.pop().flatten();
        self.expect("=")?;
        let bracketed = self.peek().is("<") || self.peek().is("(");
        let value = if self.accept("<") {
            let value = self.expression_in_angles()?;
            self.expect(">")?;
            value
        } else {
            self.initializer()?
        };
        if !self.peek().is("}") {
            self.expect(";")?;
        }
        Ok(State { name, slot, value, bracketed })
    }

    /// What follows `compile`.
    pub(super) fn compile(&mut self) -> Result<ExprKind> {
        let (profile, function) = (self.name()?, self.name()?);
        self.expect("(")?;
        Ok(ExprKind::Compile { profile, function, arguments: self.separated(")", Self::assignment)? })
    }

    /// The tokens up to the brace that matches the next one.
    pub(super) fn braced(&mut self) -> Result<&'a [Token]> {
        self.expect("{")?;
        let (start, mut depth) = (self.position, 0);
        while (depth > 0 || !self.peek().is("}")) && self.peek().kind != Kind::End {
            let token = self.advance();
            depth += i32::from(token.is("{")) - i32::from(token.is("}"));
        }
        let tokens = &self.tokens[start..self.position];
        self.expect("}").map(|()| tokens)
    }
}
