//! Functions, their overloads, and calls.

use super::conversions::{Conversion, cost, list};
use super::expressions::held;
use super::*;

impl Checker<'_> {
    pub(super) fn function(&mut self, written: &syntax::Function) -> Result<()> {
        let syntax::Function { name, semantic, body, .. } = written;
        let ty = self.resolve(&written.result)?;
        let result = self.add_variable(Variable { semantic: semantic.clone(), ..local(name, ty) });
        self.scoped(|checker| {
            let parameters = checker.function_parameters(&written.parameters)?;
            let id = checker.overload(
                name,
                Function { name: name.text.clone(), result, parameters, body: None },
                body.is_some(),
            )?;
            if let Some(body) = body {
                let statements =
                    checker.scoped(|checker| checker.statements(body, Context { result, ..Context::default() }))?;
                if checker.program.variables[result].ty != Type::Void && !statements::may_return(&statements) {
                    return name.span.error(format!("`{}` must return a value", name.text));
                }
                checker.program.functions[id].body = Some(statements);
            }
            Ok(())
        })
    }

    fn function_parameters(&mut self, declarations: &[syntax::Declaration]) -> Result<Vec<FunctionParameter>> {
        let mut parameters = Vec::new();
        for syntax::Declaration { modifiers, ty, declarators } in declarations {
            let base = self.resolve(ty)?;
            let variable = self.variable(&base, *modifiers, &declarators[0])?;
            let is_uniform = modifiers.is_uniform || variable.ty.is_sampler();
            let (is_in, is_out) = (modifiers.is_in || !modifiers.is_out, modifiers.is_out);
            parameters.push(FunctionParameter { variable: self.declare(variable)?, is_in, is_out, is_uniform });
        }
        Ok(parameters)
    }

    /// Adds a function, or lets its definition take the place of its prototype.
    fn overload(&mut self, name: &Name, function: Function, is_definition: bool) -> Result<FunctionId> {
        let Program { functions, variables, .. } = &mut self.program;
        let overloads = self.overloads.entry(name.text.clone()).or_default();
        self.budget.spend(overloads.len(), name.span)?;
        let types = |function: &Function| {
            function.parameters.iter().map(|it| variables[it.variable].ty.clone()).collect::<Vec<_>>()
        };
        let Some(&id) = overloads.iter().find(|&&id| types(&functions[id]) == types(&function)) else {
            overloads.push(functions.len());
            functions.push(function);
            return Ok(functions.len() - 1);
        };
        if variables[functions[id].result].ty != variables[function.result].ty {
            return name.span.error(format!("`{}` was declared with another return type", name.text));
        }
        if is_definition {
            if functions[id].body.is_some() {
                return name.span.error(format!("`{}` is defined twice", name.text));
            }
            for (old, new) in functions[id].parameters.iter().zip(&function.parameters) {
                if let Some(default) = variables[old.variable].initializer.take() {
                    variables[new.variable].initializer = Some(default);
                }
            }
            functions[id] = function;
        }
        Ok(id)
    }

    /// The overload that fits best, and the cost of its conversions. Only the `wanted` parameters take arguments.
    pub(super) fn choose(
        &self,
        name: &str,
        arguments: &[Expr],
        wanted: fn(&&FunctionParameter) -> bool,
    ) -> Option<(u32, FunctionId)> {
        let total = |&id: &FunctionId| {
            let mut given = arguments.iter();
            let mut total = 0u32;
            for parameter in self.program.functions[id].parameters.iter().filter(wanted) {
                let variable = &self.program.variables[parameter.variable];
                total = total.saturating_add(match given.next() {
                    Some(argument) if parameter.is_in => cost(&argument.ty, &variable.ty)?,
                    Some(argument) => cost(&variable.ty, &argument.ty)?,
                    None => variable.initializer.as_ref().map(|_| 0)?,
                });
            }
            given.next().is_none().then_some((total, id))
        };
        self.overloads.get(name)?.iter().filter_map(total).min()
    }

    /// Converts the arguments that `choose` accepted, and adds the defaults.
    pub(super) fn bind(
        &self,
        id: FunctionId,
        arguments: Vec<Expr>,
        wanted: fn(&&FunctionParameter) -> bool,
    ) -> Result<Vec<Argument>> {
        let mut given = arguments.into_iter();
        let mut bound = Vec::new();
        for parameter in self.program.functions[id].parameters.iter().filter(wanted) {
            let Variable { ty, initializer, .. } = &self.program.variables[parameter.variable];
            let Some(argument) = given.next() else {
                bound.extend(initializer.as_ref().map(|default| {
                    Argument::In(Expr {
                        kind: ExprKind::Default(parameter.variable),
                        ty: ty.clone(),
                        span: default.span,
                    })
                }));
                continue;
            };
            bound.push(if parameter.is_out {
                self.check_target(&argument)?;
                let copy_in = if parameter.is_in {
                    held(&argument).convert(ty, Conversion::Implicit)?
                } else {
                    expressions::constant(0.0, ty.clone(), argument.span)
                };
                let copy_out =
                    Expr { ty: ty.clone(), ..held(&argument) }.convert(&argument.ty, Conversion::Implicit)?;
                Argument::Out { target: argument, copy_in, copy_out }
            } else {
                Argument::In(argument.convert(ty, Conversion::Implicit)?)
            });
        }
        Ok(bound)
    }

    pub(super) fn call(&mut self, name: &str, arguments: &[syntax::Expr], span: Span) -> Result<Expr> {
        let arguments = self.expressions(arguments)?;
        self.budget.spend(self.overloads.get(name).map_or(0, Vec::len), span)?;
        let chosen = self.choose(name, &arguments, |_| true);
        // A function of the same name as an intrinsic replaces it only for arguments of its own shapes.
        let fits_well = chosen.is_some_and(|(cost, _)| cost < conversions::SPREAD);
        if !fits_well && intrinsics::exists(name) {
            match chosen {
                None => return self.intrinsic(name, arguments, span),
                Some(_) => {
                    if let Ok(call) = self.intrinsic(name, arguments.clone(), span) {
                        return Ok(call);
                    }
                }
            }
        }
        let Some((_, id)) = chosen else { return self.no_overload(name, &arguments, span) };
        let ty = self.program.variables[self.program.functions[id].result].ty.clone();
        Ok(Expr { kind: ExprKind::Call(id, self.bind(id, arguments, |_| true)?), ty, span })
    }

    pub(super) fn no_overload<T>(&self, name: &str, arguments: &[Expr], span: Span) -> Result<T> {
        if self.overloads.contains_key(name) {
            span.error(format!("no function `{name}` takes {}", list(arguments)))
        } else {
            span.error(format!("no function `{name}` is declared"))
        }
    }
}
