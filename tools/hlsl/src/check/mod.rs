//! Resolves names and overloads, and gives every expression its type.
//!
//! It accepts what Microsoft's compiler accepted for effects, which is more than later HLSL does: a global may be
//! assigned to, a loop's counter outlives the loop, and a vector is silently cut to fit.

mod calls;
mod conversions;
mod declarations;
mod expressions;
mod intrinsics;
mod objects;
mod statements;
mod states;

use std::rc::Rc;

use fnavk_asm::write::states::Takes;
use fnavk_asm::write::types::{SAMPLER, TEXTURE};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::diagnostic::Result;
use crate::lower::{self, Budget};
use crate::program::*;
use crate::source::Span;
use crate::syntax::{self, Item, Name};
use crate::types::Type;

#[derive(Default)]
struct Scope {
    variables: FxHashMap<Rc<str>, VariableId>,
    /// The loop counters among them, which may be declared again.
    counters: Vec<VariableId>,
    types: FxHashMap<Rc<str>, Type>,
}

/// Where a statement stands.
#[derive(Clone, Copy, Default)]
struct Context {
    result: VariableId,
    can_break: bool,
    can_continue: bool,
}

struct Checker<'a> {
    program: Program,
    budget: &'a Budget,
    /// Outermost first.
    scopes: Vec<Scope>,
    overloads: FxHashMap<Rc<str>, Vec<FunctionId>>,
    /// The names of all global textures, which a sampler may use before their declarations.
    textures: FxHashSet<Rc<str>>,
    /// While a state's value is read: what the state takes, and whether a variable hides the names of its values.
    state: Option<(Takes, bool)>,
}

pub fn run(items: &[Item], budget: &Budget) -> Result<Program> {
    let (program, overloads) = Default::default();
    let mut checker = Checker {
        program,
        budget,
        scopes: vec![Scope::default()],
        overloads,
        textures: texture_names(items),
        state: None,
    };
    let mut techniques = Vec::new();
    for item in items {
        match item {
            Item::Variables(declaration) => checker.globals(declaration)?,
            Item::Typedef(declaration) => checker.typedef(declaration)?,
            Item::Function(function) => checker.function(function)?,
            Item::Technique(technique) => techniques.push(technique),
        }
    }
    // A state may name what is declared after it.
    techniques.into_iter().try_for_each(|technique| checker.technique(technique))?;
    Ok(checker.program)
}

fn texture_names(items: &[Item]) -> FxHashSet<Rc<str>> {
    let mut names = FxHashSet::default();
    for item in items {
        if let Item::Variables(syntax::Declaration { ty: syntax::TypeName::Named(ty, _), declarators, .. }) = item
            && let Some(Type::Object(TEXTURE..SAMPLER)) = Type::built_in(&ty.text)
        {
            names.extend(declarators.iter().filter(|it| it.dimensions.is_empty()).map(|it| it.name.text.clone()));
        }
    }
    names
}

impl Checker<'_> {
    fn scope(&mut self) -> &mut Scope {
        let innermost = self.scopes.len() - 1;
        &mut self.scopes[innermost]
    }

    fn scoped<T>(&mut self, check: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.scopes.push(Scope::default());
        let checked = check(self);
        self.scopes.pop();
        checked
    }

    fn find_variable(&self, name: &str) -> Option<VariableId> {
        self.scopes.iter().rev().find_map(|scope| scope.variables.get(name).copied())
    }

    /// Adds a variable that no name leads to.
    fn add_variable(&mut self, variable: Variable) -> VariableId {
        self.program.variables.push(variable);
        self.program.variables.len() - 1
    }

    fn declare(&mut self, variable: Variable) -> Result<VariableId> {
        let (name, span) = (variable.name.clone(), variable.span);
        let id = self.add_variable(variable);
        let scope = self.scope();
        match scope.variables.insert(name.clone(), id) {
            Some(earlier) if !scope.counters.contains(&earlier) => span.error(format!("`{name}` is declared twice")),
            _ => Ok(id),
        }
    }

    fn read(&self, variable: VariableId, span: Span) -> Expr {
        Expr { kind: ExprKind::Variable(variable), ty: self.program.variables[variable].ty.clone(), span }
    }

    /// The value of an array's size or the like.
    fn count(&mut self, expr: &syntax::Expr, most: usize) -> Result<usize> {
        let checked = self.expression_as(expr, &Type::INT)?;
        let value = lower::constants(&self.program, self.budget, &checked)?[0];
        if !(0.0..=most as f64).contains(&value) {
            return expr.span.error(format!("this is {value}, and must be from 0 to {most}"));
        }
        Ok(value as usize)
    }
}

fn local(Name { text, span }: &Name, ty: Type) -> Variable {
    let (semantic, registers, initializer) = Default::default();
    let (name, span, storage) = (text.clone(), *span, Storage::Local);
    Variable { name, span, ty, storage, is_const: false, by_rows: false, semantic, registers, initializer }
}
