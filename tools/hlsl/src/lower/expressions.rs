//! Expressions and calls.

use super::*;
use crate::ir::Graph;

impl Lowerer<'_> {
    pub(super) fn evaluate(&mut self, expr: &Expr) -> Result<Values> {
        self.graph.span = expr.span;
        // Reading a variable copies nothing.
        self.spend(if let ExprKind::Variable(_) = expr.kind { 1 } else { expr.ty.parts() })?;
        self.nested(|lowerer| lowerer.compute(expr))
    }

    fn evaluate_all(&mut self, exprs: &[Expr], span: Span) -> Result<Vec<Values>> {
        let values = exprs.iter().map(|expr| self.evaluate(expr)).collect();
        self.graph.span = span;
        values
    }

    fn compute(&mut self, Expr { kind, ty, span }: &Expr) -> Result<Values> {
        Ok(match kind {
            ExprKind::Constant(number) => vec![self.graph.constant(*number); ty.size()].into(),
            ExprKind::Variable(variable) => self.read(*variable)?,
            ExprKind::Default(parameter) => self.initialize(&self.program.variables[*parameter])?,
            ExprKind::Held => self.held[self.held.len() - 1].clone(),
            ExprKind::Pick(whole, picked) => {
                let whole = self.evaluate(whole)?;
                picked.iter().map(|&index| whole[index]).collect()
            }
            ExprKind::Index(whole, index) => {
                let (whole, position) = (self.evaluate(whole)?, self.evaluate(index)?[0]);
                self.element(&whole, position, ty, *span)?
            }
            ExprKind::Join(parts) => {
                let values = self.evaluate_all(parts, *span)?.concat();
                self.convert(&values, parts.iter().flat_map(|part| part.ty.scalars()).collect(), ty)
            }
            ExprKind::Convert(operand) => {
                let values = self.evaluate(operand)?;
                self.convert(&values, operand.ty.scalars(), ty)
            }
            ExprKind::Binary(operator, operands) => {
                let values = self.evaluate_all(&operands[..], *span)?;
                self.binary(*operator, &values[0], &values[1], &operands[0].ty)?
            }
            ExprKind::Intrinsic(function, arguments) => {
                let values = self.evaluate_all(arguments, *span)?;
                self.intrinsic(*function, &values, &arguments[0].ty, ty)?
            }
            ExprKind::Assign(target, value) => {
                let (values, place) = (self.evaluate(value)?, self.place(target)?);
                self.store(&place, &values)?;
                values
            }
            ExprKind::Update { target, value, yields_old } => {
                let place = self.place(target)?;
                let old = self.load(&place)?;
                let new = self.holding(old.clone(), std::slice::from_ref(value))?;
                self.store(&place, &new)?;
                if *yields_old { old } else { new }
            }
            ExprKind::With(exprs) => {
                let first = self.evaluate(&exprs[0])?;
                self.holding(first, &exprs[1..])?
            }
            ExprKind::Call(function, arguments) => self.call(*function, arguments, *span)?,
        })
    }

    /// The value of the last of `exprs`.
    fn holding(&mut self, held: Values, exprs: &[Expr]) -> Result<Values> {
        self.held.push(held.clone());
        let last = exprs.iter().try_fold(held, |_, expr| self.evaluate(expr));
        self.held.pop();
        last
    }

    fn convert(&mut self, values: &[Value], from: Vec<Option<Scalar>>, ty: &Type) -> Values {
        let to = ty.scalars();
        self.each(ty, |graph: &mut Graph, index| match (from[index], to[index]) {
            (Some(from), Some(Scalar::Bool)) if from > Scalar::Bool => graph.differs(values[index], Value::ZERO),
            (Some(from), Some(Scalar::Int)) if from > Scalar::Int => graph.truncate(values[index]),
            _ => values[index],
        })
    }

    fn call(&mut self, id: FunctionId, arguments: &[Argument], span: Span) -> Result<Values> {
        let (mut inputs, mut targets) = (Vec::new(), Vec::new());
        for (position, argument) in arguments.iter().enumerate() {
            inputs.push(match argument {
                Argument::In(value) => self.evaluate(value)?,
                Argument::Out { target, copy_in, copy_out } => {
                    let place = self.place(target)?;
                    let old = self.load(&place)?;
                    targets.push((position, place, copy_out));
                    self.holding(old, std::slice::from_ref(copy_in))?
                }
            });
        }
        let (result, parameters) = self.inline(id, inputs, span)?;
        for (position, place, copy_out) in targets {
            let values = self.holding(parameters[position].clone(), std::slice::from_ref(copy_out))?;
            self.store(&place, &values)?;
        }
        Ok(result)
    }

    /// Returns the function's result, and what its parameters hold in the end.
    pub(super) fn inline(&mut self, id: FunctionId, inputs: Vec<Values>, span: Span) -> Result<(Values, Vec<Values>)> {
        let (variables, function) = (&self.program.variables, &self.program.functions[id]);
        let Some(body) = &function.body else { return span.error(format!("`{}` has no body", function.name)) };
        if self.calls.contains(&id) {
            return span.error(format!("`{}` calls itself, which a shader cannot do", function.name));
        }
        let callers: Vec<VariableId> = self.state.iter().flat_map(State::keys).copied().collect();
        self.spend(callers.len())?;
        self.write(function.result, zeros(&variables[function.result].ty));
        for (parameter, values) in function.parameters.iter().zip(inputs) {
            self.write(parameter.variable, values);
        }
        let first_exit = self.exits.len();
        self.calls.push(id);
        let ran = self.run(body);
        self.calls.pop();
        ran?;
        self.land(Jump::Return, first_exit)?;
        let result = self.read(function.result)?;
        let parameters =
            function.parameters.iter().map(|parameter| self.read(parameter.variable)).collect::<Result<_>>()?;
        if let Some(state) = &mut self.state {
            state.retain(|variable, _| {
                variables[*variable].storage != Storage::Local || callers.binary_search(variable).is_ok()
            });
        }
        Ok((result, parameters))
    }
}
