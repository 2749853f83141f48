//! Types and variables.

use super::conversions::{Conversion, join};
use super::*;
use crate::limits::COMPONENTS;
use crate::syntax::{Declaration, Declarator, Modifiers, TypeName};
use crate::types::{Member, Shape, Struct};

impl Checker<'_> {
    fn named_type(&self, name: &Name) -> Result<Type> {
        let declared = self.scopes.iter().rev().find_map(|scope| scope.types.get(&name.text).cloned());
        let ty = declared.or_else(|| Type::built_in(&name.text));
        ty.ok_or_else(|| name.span.message(format!("`{}` is not a type", name.text)))
    }

    pub(super) fn resolve(&mut self, ty: &TypeName) -> Result<Type> {
        match ty {
            TypeName::Named(name, None) => self.named_type(name),
            TypeName::Named(name, Some((element, counts))) => {
                let counts = counts.iter().map(|count| self.count(count, 4)).collect::<Result<Vec<_>>>()?;
                match (self.named_type(name)?, self.named_type(element)?, &counts[..]) {
                    (texture @ Type::Object(_), ..) => Ok(texture),
                    (Type::Numeric(_, Shape::Vector(_)), Type::Numeric(scalar, Shape::Scalar), &[length @ 1..=4]) => {
                        Ok(Type::Numeric(scalar, Shape::Vector(length)))
                    }
                    (
                        Type::Numeric(_, Shape::Matrix(..)),
                        Type::Numeric(scalar, _),
                        &[rows @ 1..=4, columns @ 1..=4],
                    ) => Ok(Type::Numeric(scalar, Shape::Matrix(rows, columns))),
                    _ => name.span.error("expected a type such as `vector<float, 3>` or `matrix<float, 4, 3>`"),
                }
            }
            TypeName::Struct(name, declarations) => self.structure(name, declarations),
        }
    }

    fn structure(&mut self, name: &Name, declarations: &[Declaration]) -> Result<Type> {
        let mut members: Vec<Member> = Vec::new();
        for declaration in declarations {
            let base = self.resolve(&declaration.ty)?;
            for Declarator { name, dimensions, semantic, .. } in &declaration.declarators {
                self.budget.spend(members.len(), name.span)?;
                if members.iter().any(|member| member.name == name.text) {
                    return name.span.error(format!("`{}` is declared twice", name.text));
                }
                let ty = self.array_of(&base, dimensions, None, name.span)?;
                members.push(Member {
                    name: name.text.clone(),
                    ty,
                    semantic: semantic.clone(),
                    by_rows: declaration.modifiers.is_row_major,
                });
            }
        }
        let size = members.iter().map(|member| member.ty.size()).sum();
        let parts = 1 + members.iter().map(|member| member.ty.parts()).sum::<usize>();
        let ty = limited(Type::Struct(Struct { name: name.text.clone(), members, size, parts }.into()), name.span)?;
        self.scope().types.insert(name.text.clone(), ty.clone());
        Ok(ty)
    }

    /// `given` counts the components of the initialiser, which sizes a first dimension of `[]`.
    pub(super) fn array_of(
        &mut self,
        base: &Type,
        dimensions: &[Option<syntax::Expr>],
        given: Option<usize>,
        span: Span,
    ) -> Result<Type> {
        if *base == Type::Void {
            return span.error("a variable cannot be `void`");
        }
        let mut ty = base.clone();
        for (position, dimension) in dimensions.iter().enumerate().rev() {
            self.budget.spend(ty.parts(), span)?;
            let count = match (dimension, given) {
                (Some(count), _) => self.count(count, COMPONENTS)?,
                (None, Some(given)) if position == 0 => given.div_ceil(ty.size().max(1)),
                (None, _) => return span.error("this array needs a size, or an initialiser"),
            };
            if count == 0 {
                return span.error("an array needs at least one element");
            }
            ty = limited(Type::Array(ty.into(), count), span)?;
        }
        Ok(ty)
    }

    pub(super) fn typedef(&mut self, declaration: &Declaration) -> Result<()> {
        let base = self.resolve(&declaration.ty)?;
        for Declarator { name, dimensions, .. } in &declaration.declarators {
            let ty = self.array_of(&base, dimensions, None, name.span)?;
            self.scope().types.insert(name.text.clone(), ty);
        }
        Ok(())
    }

    pub(super) fn globals(&mut self, declaration: &Declaration) -> Result<()> {
        let (base, modifiers) = (self.resolve(&declaration.ty)?, declaration.modifiers);
        for declarator in &declaration.declarators {
            // A static sampler may be another's second name, and nothing can read a static string. Any other object needs
            // its place in the effect.
            let names_another =
                matches!(declarator.initializer, Some(syntax::Expr { kind: syntax::ExprKind::Name(_), .. }));
            if modifiers.is_static && base == Type::Object(fnavk_asm::write::types::STRING) {
                continue;
            }
            if modifiers.is_static && (!matches!(base.innermost(), Type::Object(_)) || names_another) {
                let variable = self.variable(&base, modifiers, declarator)?;
                self.declare(Variable { storage: Storage::Static, ..variable })?;
            } else {
                let parameter = self.parameter(&base, modifiers, declarator)?;
                self.program.parameters.push(parameter);
            }
        }
        Ok(())
    }

    /// A local variable, with its initialiser.
    pub(super) fn variable(&mut self, base: &Type, modifiers: Modifiers, declarator: &Declarator) -> Result<Variable> {
        let Declarator { name, dimensions, initializer, .. } = declarator;
        let mut parts = Vec::new();
        for part in initializer.iter().flat_map(flatten) {
            parts.push(self.expression(part)?);
        }
        let given = initializer.as_ref().map(|_| parts.iter().map(|part| part.ty.size()).sum());
        let ty = self.array_of(base, dimensions, given, name.span)?;
        self.budget.spend(ty.parts(), name.span)?;
        let initializer = match initializer {
            Some(syntax::Expr { kind: syntax::ExprKind::List(_), span }) => Some(join(parts, &ty, *span)?),
            _ => parts.pop().map(|value| value.convert(&ty, Conversion::Implicit)).transpose()?,
        };
        Ok(Variable { initializer, ..described(ty, modifiers, declarator)? })
    }
}

/// A local variable with no initialiser.
pub fn described(ty: Type, modifiers: Modifiers, declarator: &Declarator) -> Result<Variable> {
    Ok(Variable {
        is_const: modifiers.is_const,
        by_rows: modifiers.is_row_major,
        semantic: declarator.semantic.clone(),
        registers: declarator.registers.iter().map(reservation).collect::<Result<_>>()?,
        ..local(&declarator.name, ty)
    })
}

fn reservation((profile, register): &(Option<Name>, Name)) -> Result<Reservation> {
    let (set, number) = register.text.split_at(1);
    let (Some(set), Ok(number)) = (set.to_ascii_lowercase().chars().next(), number.parse::<u16>()) else {
        return register.span.error("expected a register such as `c4` or `s1`");
    };
    let profile = profile.as_ref().map(|profile| profile.text.to_ascii_lowercase()).unwrap_or_default();
    Ok(Reservation { profile, set, number: number.into() })
}

/// The values in an initialiser. Braces only group them for the reader.
pub fn flatten(initializer: &syntax::Expr) -> Vec<&syntax::Expr> {
    match &initializer.kind {
        syntax::ExprKind::List(parts) => parts.iter().flat_map(flatten).collect(),
        _ => vec![initializer],
    }
}

fn limited(ty: Type, span: Span) -> Result<Type> {
    if ty.size() > COMPONENTS || ty.parts() > 2 * COMPONENTS {
        return span.error(format!("a type holds at most {COMPONENTS} values"));
    }
    Ok(ty)
}
