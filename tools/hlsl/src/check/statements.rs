//! Statements.

use super::expressions::{binary, constant, unary};
use super::*;
use crate::limits::UNROLLED_ITERATIONS;
use crate::syntax::{Attribute, Binary, Jump, Statement as Written, Unary};

impl Checker<'_> {
    pub(super) fn statements(&mut self, written: &[Written], context: Context) -> Result<Vec<Statement>> {
        let mut checked = Vec::new();
        written.iter().try_for_each(|statement| self.statement(statement, context, &mut checked))?;
        Ok(checked)
    }

    fn body(&mut self, written: &Written, context: Context) -> Result<Vec<Statement>> {
        self.scoped(|checker| checker.statements(std::slice::from_ref(written), context))
    }

    fn statement(&mut self, written: &Written, context: Context, out: &mut Vec<Statement>) -> Result<()> {
        match written {
            Written::Block(block) => out.extend(self.scoped(|checker| checker.statements(block, context))?),
            Written::Declare(declaration) => self.locals(declaration, out)?,
            Written::Typedef(declaration) => self.typedef(declaration)?,
            Written::Evaluate(expr) => out.push(Statement::Evaluate(self.expression(expr)?)),
            Written::If { attribute, test, yes, no } => {
                let (hint, test) = (self.hint(attribute)?, self.expression_as(test, &Type::BOOL)?);
                let yes = self.body(yes, context)?;
                let no = no.as_ref().map_or(Ok(Vec::new()), |no| self.body(no, context))?;
                out.push(Statement::If { hint, test, yes, no });
            }
            Written::Loop(written) => self.repetition(written, context, out)?,
            Written::Switch(selector, cases) => {
                out.push(self.scoped(|checker| checker.switch(selector, cases, context))?)
            }
            Written::Jump(jump, value, span) => {
                let result = self.read(context.result, *span);
                match (jump, value) {
                    (Jump::Break, _) if !context.can_break => return span.error("`break` is outside any loop"),
                    (Jump::Continue, _) if !context.can_continue => {
                        return span.error("`continue` is outside any loop");
                    }
                    (Jump::Return, None) if result.ty != Type::Void => {
                        return span.error("`return` needs a value here");
                    }
                    (_, Some(value)) => {
                        let value = self.expression(value)?;
                        out.push(Statement::Evaluate(self.assign(result, value)?));
                    }
                    _ => {}
                }
                out.push(Statement::Jump(*jump));
            }
        }
        Ok(())
    }

    fn locals(&mut self, declaration: &syntax::Declaration, out: &mut Vec<Statement>) -> Result<()> {
        let base = self.resolve(&declaration.ty)?;
        for declarator in &declaration.declarators {
            let variable = self.variable(&base, declaration.modifiers, declarator)?;
            if declaration.modifiers.is_static {
                self.declare(Variable { storage: Storage::Static, ..variable })?;
            } else {
                out.push(Statement::Declare(self.declare(variable)?));
            }
        }
        Ok(())
    }

    fn hint(&mut self, attribute: &Attribute) -> Result<Hint> {
        Ok(match attribute {
            Attribute::None => Hint::None,
            Attribute::Keep => Hint::Keep,
            Attribute::Expand(most) => {
                Hint::Expand(most.as_ref().map(|most| self.count(most, UNROLLED_ITERATIONS)).transpose()?)
            }
        })
    }

    fn repetition(&mut self, written: &syntax::Loop, context: Context, out: &mut Vec<Statement>) -> Result<()> {
        let (span, hint) = (written.span, self.hint(&written.attribute)?);
        // The counter belongs to the scope around the loop, and hides any variable of its name there.
        self.scopes.push(Scope::default());
        written.start.iter().try_for_each(|start| self.statement(start, context, out))?;
        let counters = self.scopes.pop().unwrap_or_default().variables;
        self.scope().counters.extend(counters.values());
        self.scope().variables.extend(counters);

        let always = constant(1.0, Type::BOOL, span);
        let mut test =
            written.test.as_ref().map_or(Ok(always.clone()), |test| self.expression_as(test, &Type::BOOL))?;
        let mut step = Vec::new();
        if let Some(expr) = &written.step {
            step.push(Statement::Evaluate(self.expression(expr)?));
        }
        if written.tests_last {
            let (test, no) = (std::mem::replace(&mut test, always), vec![Statement::Jump(Jump::Break)]);
            step.push(Statement::If { hint: Hint::None, test, yes: Vec::new(), no });
        }
        let body = self.body(&written.body, Context { can_break: true, can_continue: true, ..context })?;
        out.push(Statement::Loop(Loop { span, hint, test, body, step }));
        Ok(())
    }

    /// Each case runs if its label matches, or if the case before it ran to its end.
    fn switch(
        &mut self,
        selector: &syntax::Expr,
        cases: &[(Option<syntax::Expr>, Vec<Written>)],
        context: Context,
    ) -> Result<Statement> {
        let span = selector.span;
        let initializer = Some(self.expression_as(selector, &Type::INT)?);
        let name = Name { text: "switch".into(), span };
        let chosen = self.add_variable(Variable { initializer, ..local(&name, Type::INT) });
        let [labelled, running] = [(); 2].map(|()| self.add_variable(local(&name, Type::BOOL)));
        let mut out = Vec::from([chosen, labelled, running].map(Statement::Declare));
        let include = |checker: &Self, flag, test| {
            let either = binary(Binary::Or, checker.read(flag, span), test, span)?;
            checker.assign(checker.read(flag, span), either).map(Statement::Evaluate)
        };
        let mut branches = Vec::new();
        for (label, body) in cases {
            let test = match label {
                Some(label) => {
                    let test =
                        binary(Binary::Equal, self.read(chosen, span), self.expression_as(label, &Type::INT)?, span)?;
                    out.push(include(self, labelled, test.clone())?);
                    test
                }
                None => unary(Unary::Not, self.read(labelled, span), span)?,
            };
            branches.push(include(self, running, test)?);
            let yes = self.statements(body, Context { can_break: true, ..context })?;
            branches.push(Statement::If { hint: Hint::None, test: self.read(running, span), yes, no: Vec::new() });
        }
        out.extend(branches);
        Ok(Statement::Breakable(out))
    }
}

pub fn may_return(statements: &[Statement]) -> bool {
    statements.iter().any(|statement| match statement {
        Statement::Jump(jump) => *jump == Jump::Return,
        Statement::If { yes, no, .. } => may_return(yes) || may_return(no),
        Statement::Loop(Loop { body, .. }) | Statement::Breakable(body) => may_return(body),
        Statement::Evaluate(_) | Statement::Declare(_) => false,
    })
}
