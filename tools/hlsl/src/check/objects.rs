//! The effect's parameters and annotations, and the strings, samplers and shaders that they hold.

use fnavk_asm::write::types::{PIXEL_SHADER, STRING, VERTEX_SHADER};

use super::declarations::{described, flatten};
use super::*;
use crate::profile::Profile;
use crate::syntax::{Declaration, Declarator, ExprKind as Written, Modifiers};
use crate::types::Shape;

impl Checker<'_> {
    pub(super) fn parameter(
        &mut self,
        base: &Type,
        modifiers: Modifiers,
        declarator: &Declarator,
    ) -> Result<Parameter> {
        let (span, annotations) = (declarator.name.span, self.annotations(&declarator.annotations)?);
        let mut objects = Vec::new();
        let variable = if let &Type::Object(kind) = base.innermost() {
            for part in declarator.initializer.iter().flat_map(flatten) {
                objects.push(self.object(kind, part)?);
            }
            let given = declarator.initializer.as_ref().map(|_| objects.len());
            let ty = self.array_of(base, &declarator.dimensions, given, span)?;
            if let Some(given) = given.filter(|&given| given != ty.size()) {
                return span.error(format!("`{ty}` takes {} values, not {given}", ty.size()));
            }
            self.budget.spend(ty.size(), span)?;
            objects.resize(ty.size(), if kind == STRING { Object::Text(String::new()) } else { Object::Null });
            described(ty, modifiers, declarator)?
        } else {
            let variable = self.variable(base, modifiers, declarator)?;
            if variable.ty.size() == 0 || variable.ty.scalars().contains(&None) {
                return span.error("a struct that is a parameter holds numbers, and nothing else");
            }
            variable
        };
        // The host fills either layout from the same matrix, but FNA3D knows only columns. So rows are used just where
        // a shader may depend on the registers that they save.
        let by_rows = match (&variable.ty, variable.ty.innermost()) {
            (Type::Array(..), Type::Numeric(_, Shape::Matrix(rows, columns))) => variable.by_rows && rows < columns,
            _ => false,
        };
        let variable = self.declare(Variable { storage: Storage::Uniform, by_rows, ..variable })?;
        Ok(Parameter { variable, is_shared: modifiers.is_shared, objects, annotations })
    }

    pub(super) fn annotations(&mut self, declarations: &[Declaration]) -> Result<Vec<Parameter>> {
        let mut annotations = Vec::new();
        for declaration in declarations {
            let base = self.resolve(&declaration.ty)?;
            for declarator in &declaration.declarators {
                if base.is_sampler() {
                    return declarator.name.span.error("a sampler cannot be an annotation");
                }
                annotations.push(self.scoped(|checker| checker.parameter(&base, declaration.modifiers, declarator))?);
            }
        }
        Ok(annotations)
    }

    /// The parameter of the effect that is this variable.
    pub(super) fn parameter_position(&self, variable: VariableId) -> Option<usize> {
        self.program.parameters.binary_search_by_key(&variable, |parameter| parameter.variable).ok()
    }

    /// An object of type `kind`, written in place or copied from a parameter.
    pub(super) fn object(&mut self, kind: u32, written: &syntax::Expr) -> Result<Object> {
        let span = written.span;
        let (object, found) = match &written.kind {
            _ if is_null(written) => (Object::Null, kind),
            Written::Text(text) => (Object::Text(text.clone()), STRING),
            Written::SamplerState(states) if Type::Object(kind).is_sampler() => {
                (Object::Sampler(self.states(states, true)?), kind)
            }
            Written::Compile { profile, function, arguments } => {
                let shader = self.shader(profile, function, arguments)?;
                let found = if shader.profile.is_pixel() { PIXEL_SHADER } else { VERTEX_SHADER };
                (Object::Shader(shader.into()), found)
            }
            Written::Assembly(text) => {
                let code = fnavk_asm::shader_words(text);
                let code = code.map_err(|error| span.message(format!("in this assembly: {}", error.message)))?;
                let found = if fnavk_asm::write::tokens::is_pixel_shader(&code) { PIXEL_SHADER } else { VERTEX_SHADER };
                (Object::Assembled(code.into()), found)
            }
            _ => match self.reference(kind, written)? {
                (position, Ok(element)) => (self.program.parameters[position].objects[element].clone(), kind),
                (_, Err(index)) => return index.span.error("this index must be a constant"),
            },
        };
        if found != kind {
            return span.error(format!("expected `{}`, found `{}`", Type::Object(kind), Type::Object(found)));
        }
        Ok(object)
    }

    /// Reads `Name` or `Name[index]`. Returns the parameter's position, and the element or the index that is not
    /// constant.
    pub(super) fn reference(
        &mut self,
        kind: u32,
        written: &syntax::Expr,
    ) -> Result<(usize, std::result::Result<usize, Expr>)> {
        let Expr { kind: found, ty, span } = self.expression(written)?;
        let family = |ty: &Type| match ty {
            Type::Object(kind) => Some(fnavk_asm::write::types::family(*kind)),
            _ => None,
        };
        let (whole, index) = match found {
            ExprKind::Index(whole, index) => (whole.kind, Some(*index)),
            whole => (whole, None),
        };
        let position = if let ExprKind::Variable(variable) = whole { self.parameter_position(variable) } else { None };
        let Some(position) = position.filter(|_| family(&ty) == family(&Type::Object(kind))) else {
            return span.error(format!("expected a parameter of type `{}`, found `{ty}`", Type::Object(kind)));
        };
        let Some(index) = index else { return Ok((position, Ok(0))) };
        let count = self.program.parameters[position].objects.len();
        match lower::literal(&self.program, self.budget, &index)? {
            Some(element) if (0.0..count as f64).contains(&element) => Ok((position, Ok(element as usize))),
            Some(element) => index.span.error(format!("index {element} is outside the array of {count}")),
            None => Ok((position, Err(index))),
        }
    }

    fn shader(&mut self, profile: &Name, name: &Name, arguments: &[syntax::Expr]) -> Result<Shader> {
        let Some(profile) = Profile::find(&profile.text) else {
            return profile.span.error(format!(
                "`{}` is not a Direct3D 9 profile (vs_1_1 to vs_3_0, ps_1_1 to ps_3_0); does the source need a macro defined?",
                profile.text
            ));
        };
        let outer_state = self.state.take();
        let arguments = self.expressions(arguments)?;
        self.state = outer_state;
        let Some((_, function)) = self.choose(&name.text, &arguments, |parameter| parameter.is_uniform) else {
            return self.no_overload(&name.text, &arguments, name.span).map_err(|mut error| {
                error.text += if self.overloads.contains_key(&name.text) { " as its uniform parameters" } else { "" };
                error
            });
        };
        let value = |argument| match argument {
            Argument::In(value) | Argument::Out { copy_in: value @ Expr { kind: ExprKind::Constant(_), .. }, .. } => {
                Ok(value)
            }
            Argument::Out { target, .. } => target.span.error("a uniform parameter cannot be `out`"),
        };
        let arguments = self.bind(function, arguments, |parameter| parameter.is_uniform)?;
        Ok(Shader {
            span: name.span,
            profile,
            function,
            arguments: arguments.into_iter().map(value).collect::<Result<_>>()?,
        })
    }
}

pub fn is_null(written: &syntax::Expr) -> bool {
    match &written.kind {
        Written::Name(name) => name.eq_ignore_ascii_case("null"),
        Written::Number(value, _) => *value == 0.0,
        _ => false,
    }
}
