//! Turns the checked program into a graph, by running it on symbols in the place of numbers.
//!
//! Calls are inlined, both sides of a branch run and their results are merged, and variables, structs and arrays exist
//! only here: the graph sees just their values. Constant expressions are evaluated the same way.

mod entry;
mod expressions;
mod flow;
mod functions;
mod indexing;
mod loops;
mod operators;
mod trip_count;
mod unroll;

use std::cell::Cell;
use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::diagnostic::Result;
use crate::ir::{Component, Element, Graph, Op, Range, Value};
use crate::limits::{NESTING, OPERATIONS, SHADER_NODES};
use crate::profile::Profile;
use crate::program::*;
use crate::source::Span;
use crate::syntax::Jump;
use crate::types::{Scalar, Type};
pub use entry::shader;

/// Counts the work done on one effect.
#[derive(Default)]
pub struct Budget(Cell<usize>);

impl Budget {
    pub fn spend(&self, operations: usize, span: Span) -> Result<()> {
        self.0.set(self.0.get().saturating_add(operations));
        if self.0.get() > OPERATIONS {
            return span
                .error(format!("with calls inlined and loops unrolled, the effect has over {OPERATIONS} operations"));
        }
        Ok(())
    }
}

type Values = Rc<[Value]>;

/// The variables that have been declared or assigned to.
type State = BTreeMap<VariableId, Values>;

/// A jump that has not reached its target. It is taken if its condition holds and no earlier one was taken.
#[derive(Clone)]
struct Exit {
    jump: Jump,
    condition: Value,
    state: State,
}

#[derive(Clone, Copy)]
enum Target {
    /// Parameters stand for their defaults.
    Constant,
    /// A state's value.
    Expression,
    Shader(&'static Profile),
}

struct Lowerer<'a> {
    program: &'a Program,
    budget: &'a Budget,
    target: Target,
    graph: Graph,
    /// `None` where no path leads.
    state: Option<State>,
    exits: Vec<Exit>,
    /// What globals hold before they are assigned to.
    initial: FxHashMap<VariableId, Values>,
    /// What `ExprKind::Held` stands for, innermost last.
    held: Vec<Values>,
    calls: Vec<FunctionId>,
    depth: usize,
    /// How many loops that are not unrolled are open.
    loop_depth: u32,
    /// As in `Node::loops`: those that hold a derivative, and those whose counter chooses from an array by comparisons.
    needs_neighbours: u8,
    searches_array: u8,
    /// The last error was an index outside its array.
    ran_off_array: bool,
}

/// The numbers of a default or a size.
pub fn constants(program: &Program, budget: &Budget, expr: &Expr) -> Result<Vec<f64>> {
    let mut lowerer = Lowerer::new(program, budget, Target::Constant);
    let values = lowerer.evaluate(expr)?;
    let numbers: Option<_> = values.iter().map(|&value| lowerer.graph.as_constant(value)).collect();
    numbers.ok_or_else(|| expr.span.message("this is not a constant"))
}

/// A state's value, in terms of parameters.
pub fn expression(program: &Program, budget: &Budget, expr: &Expr) -> Result<(Graph, Vec<Value>)> {
    let mut lowerer = Lowerer::new(program, budget, Target::Expression);
    let values = lowerer.evaluate(expr)?.to_vec();
    Ok((lowerer.graph, values))
}

/// The value of a scalar, if it depends on no parameter.
pub fn literal(program: &Program, budget: &Budget, expr: &Expr) -> Result<Option<f64>> {
    expression(program, budget, expr).map(|(graph, values)| graph.as_constant(values[0]))
}

fn zeros(ty: &Type) -> Values {
    vec![Value::ZERO; ty.size()].into()
}

impl<'a> Lowerer<'a> {
    fn new(program: &'a Program, budget: &'a Budget, target: Target) -> Self {
        let (exits, initial, held, calls) = Default::default();
        let (graph, state) = (Graph::new(), Some(State::new()));
        let (depth, loop_depth, needs_neighbours, searches_array, ran_off_array) = Default::default();
        Self {
            program,
            budget,
            target,
            graph,
            state,
            exits,
            initial,
            held,
            calls,
            depth,
            loop_depth,
            needs_neighbours,
            searches_array,
            ran_off_array,
        }
    }

    fn profile(&self) -> Option<&'static Profile> {
        match self.target {
            Target::Shader(profile) => Some(profile),
            Target::Constant | Target::Expression => None,
        }
    }

    fn spend(&self, operations: usize) -> Result<()> {
        if self.graph.len() > SHADER_NODES {
            let message =
                format!("with calls inlined and loops unrolled, the shader has over {SHADER_NODES} operations");
            return self.graph.span.error(message);
        }
        self.budget.spend(operations, self.graph.span)
    }

    fn nested<T>(&mut self, lower: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == 4 * NESTING {
            return self.graph.span.error(format!("with calls inlined, this is nested over {} deep", 4 * NESTING));
        }
        self.depth += 1;
        let lowered = lower(self);
        self.depth -= 1;
        lowered
    }

    /// One step that makes a value of type `ty`.
    fn each(&mut self, ty: &Type, mut component: impl FnMut(&mut Graph, usize) -> Value) -> Values {
        self.graph.begin_step();
        let made = ty.slots(false).into_iter().enumerate().map(|(index, slot)| {
            self.graph.slot = slot;
            component(&mut self.graph, index)
        });
        made.collect()
    }

    fn read(&mut self, variable: VariableId) -> Result<Values> {
        match self.state.as_ref().and_then(|state| state.get(&variable)) {
            Some(values) => Ok(values.clone()),
            None => self.initial_value(variable),
        }
    }

    fn write(&mut self, variable: VariableId, values: Values) {
        if let Some(state) = &mut self.state {
            state.insert(variable, values);
        }
    }

    fn initial_value(&mut self, id: VariableId) -> Result<Values> {
        if let Some(values) = self.initial.get(&id) {
            return Ok(values.clone());
        }
        let variable = &self.program.variables[id];
        let values = match (variable.storage, variable.ty.innermost(), self.target) {
            (Storage::Uniform, Type::Object(_), _) => {
                let element = |index| self.graph.leaf(Op::Object(Element { variable: id, index }), Range::ANY);
                (0..variable.ty.size() as u32).map(element).collect()
            }
            (Storage::Uniform, _, Target::Expression | Target::Shader(_)) => {
                let components = variable.ty.slots(variable.by_rows).into_iter().zip(variable.ty.scalars());
                let uniform = |(slot, scalar)| {
                    let range = if scalar == Some(Scalar::Bool) { Range::UNIT } else { Range::ANY };
                    self.graph.leaf(Op::Uniform(Component { variable: id, slot }), range)
                };
                components.map(uniform).collect()
            }
            (Storage::Local, _, Target::Constant) if !variable.is_const => {
                return self.graph.span.error(format!("`{}` is not a constant", variable.name));
            }
            _ => {
                // An initialiser sees the globals as they were before the shader began.
                let outer = self.state.replace(State::new());
                let values = self.initialize(variable);
                self.state = outer;
                values?
            }
        };
        self.initial.insert(id, values.clone());
        Ok(values)
    }

    fn initialize(&mut self, variable: &Variable) -> Result<Values> {
        self.spend(variable.ty.size())?;
        variable.initializer.as_ref().map_or_else(|| Ok(zeros(&variable.ty)), |value| self.evaluate(value))
    }
}
