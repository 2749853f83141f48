//! Techniques, and the states of passes and samplers.

use fnavk_asm::write::states::{self, SAMPLER_STATES, TEXTURE_STATE};
use fnavk_asm::write::types::PIXEL_SHADER;

use super::conversions::{Conversion, join};
use super::declarations::flatten;
use super::expressions::constant;
use super::objects::is_null;
use super::*;
use crate::syntax::ExprKind as Written;

impl Checker<'_> {
    pub(super) fn technique(&mut self, technique: &syntax::Section<syntax::Section<syntax::State>>) -> Result<()> {
        let annotations = self.annotations(&technique.annotations)?;
        let mut passes = Vec::new();
        for pass in &technique.contents {
            let (annotations, contents) = (self.annotations(&pass.annotations)?, self.states(&pass.contents, false)?);
            passes.push(Section { name: pass.name.clone(), annotations, contents });
        }
        self.program.techniques.push(Section { name: technique.name.clone(), annotations, contents: passes });
        Ok(())
    }

    pub(super) fn states(&mut self, written: &[syntax::State], in_sampler: bool) -> Result<Vec<State>> {
        let mut checked = Vec::new();
        for state in written {
            let Name { text: name, span } = &state.name;
            if in_sampler && name.eq_ignore_ascii_case("filter") {
                checked.extend(filters(&state.value)?);
                continue;
            }
            let (number, takes) = states::find(name).map_err(|message| span.message(message))?;
            if in_sampler && !SAMPLER_STATES.contains(&number) {
                return span.error(format!("`{name}` is not a state of a sampler"));
            }
            // A sampler with no texture leaves its slot alone. FNA3D crashes on cloning one that says so.
            if in_sampler && number == TEXTURE_STATE && is_null(&state.value) {
                continue;
            }
            let slot = state.slot.as_ref().map_or(Ok(0), |slot| self.count(slot, u16::MAX.into()))? as u32;
            self.state = Some((takes, state.bracketed));
            let value = self.state_value(takes, &state.value);
            self.state = None;
            checked.push(State { number, slot, value: value? });
        }
        Ok(checked)
    }

    fn state_value(&mut self, takes: Takes, written: &syntax::Expr) -> Result<StateValue> {
        let Takes::Object(kind) = takes else { return self.numbers(takes, written).map(StateValue::Numbers) };
        if let (TEXTURE, Written::Name(name)) = (kind, &written.kind)
            && self.textures.contains(name)
        {
            return Ok(StateValue::Named(kind, name.to_string()));
        }
        let is_shader = kind >= PIXEL_SHADER;
        if is_null(written) || !matches!(written.kind, Written::Name(_) | Written::Index(..)) {
            return Ok(StateValue::Object(kind, self.object(kind, written)?));
        }
        let (position, element) = self.reference(kind, written)?;
        let parameter = &self.program.parameters[position];
        let Variable { name, ty, .. } = &self.program.variables[parameter.variable];
        Ok(match element {
            // FNA3D cannot follow a name to a shader.
            Ok(element) if is_shader => StateValue::Object(kind, parameter.objects[element].clone()),
            Ok(element) if matches!(ty, Type::Array(..)) => StateValue::Named(kind, format!("{name}[{element}]")),
            Ok(_) => StateValue::Named(kind, name.to_string()),
            Err(index) => StateValue::Element(kind, parameter.variable, index),
        })
    }

    fn numbers(&mut self, takes: Takes, written: &syntax::Expr) -> Result<Expr> {
        let mut parts = flatten(written).into_iter().map(|part| self.expression(part)).collect::<Result<Vec<_>>>()?;
        let size: usize = parts.iter().map(|part| part.ty.size()).sum();
        if size == 0 || parts.iter().any(|part| part.ty.scalars().contains(&None)) {
            return written.span.error("this state takes numbers");
        }
        match parts.pop_if(|only| size == 1 && only.ty.size() == 1) {
            Some(only) if takes == Takes::Float => only.convert(&Type::FLOAT, Conversion::Implicit),
            Some(only) => only.convert(&Type::INT, Conversion::Implicit),
            None if size <= 4 => join(parts, &Type::floats(size), written.span),
            None => join(parts, &Type::Array(Type::FLOAT.into(), size), written.span),
        }
    }

    /// Makes `texture` the texture of `sampler`, where both are parameters.
    pub(super) fn tie(&mut self, sampler: &Expr, texture: &Expr) -> Result<()> {
        let position = |expr: &Expr| match expr.kind {
            ExprKind::Variable(variable) => self.parameter_position(variable),
            _ => None,
        };
        let (Some(sampler_position), Some(texture_position)) = (position(sampler), position(texture)) else {
            return texture
                .span
                .error("Direct3D 9 samples a texture through its sampler: use `tex2D` and the like here");
        };
        let name = self.program.variables[self.program.parameters[texture_position].variable].name.to_string();
        let Some(object) = self.program.parameters[sampler_position].objects.first_mut() else { return Ok(()) };
        let mut states = if let Object::Sampler(states) = object { std::mem::take(states) } else { Vec::new() };
        match states.iter().find(|state| state.number == TEXTURE_STATE).map(|state| &state.value) {
            Some(StateValue::Named(_, tied)) if *tied == name => {}
            Some(_) => {
                return sampler.span.error(format!("this sampler has another texture; give `{name}` one of its own"));
            }
            None => states.insert(0, State { number: TEXTURE_STATE, slot: 0, value: StateValue::Named(TEXTURE, name) }),
        }
        *object = Object::Sampler(states);
        Ok(())
    }
}

/// The three states that `Filter = Linear` or `Filter = MIN_MAG_LINEAR_MIP_POINT` stands for.
fn filters(value: &syntax::Expr) -> Result<Vec<State>> {
    let text = if let Written::Name(name) = &value.kind { name.to_ascii_uppercase() } else { String::new() };
    let state = |(word, name): (&str, &str)| {
        let (number, takes) = states::find(name).ok()?;
        let after = text.split_once(word).map_or(text.as_str(), |(_, after)| after);
        let filter = after.split('_').find_map(|word| takes.named(word))?;
        Some(State { number, slot: 0, value: StateValue::Numbers(constant(filter.into(), Type::INT, value.span)) })
    };
    let states: Option<_> =
        [("MIN", "MinFilter"), ("MAG", "MagFilter"), ("MIP", "MipFilter")].map(state).into_iter().collect();
    states.ok_or_else(|| value.span.message("expected a filter such as `Linear` or `MIN_MAG_MIP_POINT`"))
}
