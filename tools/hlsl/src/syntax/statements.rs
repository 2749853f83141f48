//! Statements.

use super::*;

impl Parser<'_> {
    pub(super) fn block(&mut self) -> Result<Vec<Statement>> {
        self.expect("{")?;
        self.until("}", Self::statement)
    }

    /// Reads any number of attributes, and drops those that are for other platforms.
    pub(super) fn attribute(&mut self) -> Result<Attribute> {
        let mut attribute = Attribute::None;
        while self.accept("[") {
            let name = self.name()?;
            let mut arguments = if self.accept("(") { self.separated(")", Self::assignment)? } else { Vec::new() };
            self.expect("]")?;
            match name.text.to_ascii_lowercase().as_str() {
                "branch" | "loop" | "fastopt" => attribute = Attribute::Keep,
                "flatten" | "unroll" => attribute = Attribute::Expand(arguments.pop()),
                _ => {}
            }
        }
        Ok(attribute)
    }

    fn statement(&mut self) -> Result<Statement> {
        self.nested(|parser| {
            let attribute = parser.attribute()?;
            match &*parser.peek().text {
                "{" => Ok(Statement::Block(parser.block()?)),
                "if" => parser.branch(attribute),
                "for" | "while" | "do" => parser.repetition(attribute),
                "switch" => parser.switch(),
                "break" => parser.jump(Jump::Break),
                "continue" => parser.jump(Jump::Continue),
                "return" => parser.jump(Jump::Return),
                "discard" => parser.jump(Jump::Discard),
                "else" => parser.peek().span.error("this `else` has no `if`"),
                _ => parser.simple_statement(),
            }
        })
    }

    fn simple_statement(&mut self) -> Result<Statement> {
        if self.accept("typedef") {
            Ok(Statement::Typedef(self.typedef()?))
        } else if self.starts_declaration() {
            Ok(Statement::Declare(self.declaration()?))
        } else {
            Ok(self.optional_expression(";")?.map_or(Statement::Block(Vec::new()), Statement::Evaluate))
        }
    }

    fn optional_expression(&mut self, close: &str) -> Result<Option<Expr>> {
        let expr = if self.peek().is(close) { None } else { Some(self.expression()?) };
        self.expect(close)?;
        Ok(expr)
    }

    /// `keyword (expression)`
    fn test(&mut self, keyword: &str) -> Result<Expr> {
        self.expect(keyword)?;
        self.expect("(")?;
        let test = self.expression()?;
        self.expect(")")?;
        Ok(test)
    }

    fn jump(&mut self, jump: Jump) -> Result<Statement> {
        let span = self.advance().span;
        let value =
            if jump == Jump::Return { self.optional_expression(";")? } else { self.expect(";").map(|()| None)? };
        Ok(Statement::Jump(jump, value, span))
    }

    fn branch(&mut self, attribute: Attribute) -> Result<Statement> {
        let (test, yes) = (self.test("if")?, Box::new(self.statement()?));
        let no = if self.accept("else") { Some(Box::new(self.statement()?)) } else { None };
        Ok(Statement::If { attribute, test, yes, no })
    }

    fn repetition(&mut self, attribute: Attribute) -> Result<Statement> {
        let span = self.peek().span;
        let (mut start, mut step) = (None, None);
        let tests_last = self.accept("do");
        let (test, body);
        if tests_last {
            (body, test) = (self.statement()?, Some(self.test("while")?));
            self.expect(";")?;
        } else if self.accept("for") {
            self.expect("(")?;
            start = Some(self.simple_statement()?);
            (test, step, body) = (self.optional_expression(";")?, self.optional_expression(")")?, self.statement()?);
        } else {
            (test, body) = (Some(self.test("while")?), self.statement()?);
        }
        Ok(Statement::Loop(Box::new(Loop { span, attribute, start, test, tests_last, step, body })))
    }

    fn switch(&mut self) -> Result<Statement> {
        let selector = self.test("switch")?;
        self.expect("{")?;
        let cases = self.until("}", |parser| {
            let mut label = None;
            if !parser.accept("default") {
                parser.expect("case")?;
                label = Some(parser.expression()?);
            }
            parser.expect(":")?;
            let mut body = Vec::new();
            while !["case", "default", "}"].contains(&&*parser.peek().text) {
                body.push(parser.statement()?);
            }
            Ok((label, body))
        })?;
        Ok(Statement::Switch(selector, cases))
    }
}
