//! Reads the end of the file: the contents of objects, and the shaders, names and expressions that states take.
//!
//! Every name is resolved and every shader is checked here, so that applying a pass cannot fail.

use std::collections::HashMap;
use std::sync::Arc;

use super::error::{Budget, EffectError, Fault, Result};
use super::preshader::Preshader;
use super::program::Program;
use super::reader::Reader;
use super::scope::{Scope, printable};
use super::states::{Computation, ComputedState, Selector, StateType};
use super::types::{Class, Scalar, Type};
use super::values::text;
use super::{Effect, ShaderChoice, Source, State};
use crate::shader::Shader;
use crate::xna::Stage;

/// As a technique, this means that the state is a sampler's. As an element, it means that the sampler is not an array.
const NONE: u32 = u32::MAX;
const VERTEX_SHADER_STATE: u32 = 146;
const PIXEL_SHADER_STATE: u32 = 147;

/// How a state's bytes give its value.
const CODE: u32 = 0;
const NAME: u32 = 1;
const ARRAY_AND_INDEX: u32 = 2;

/// What a state does when its pass is applied.
enum Action {
    None,
    SetShader(Stage, ShaderChoice),
    Compute(ComputedState),
}

struct Loader<'file, 'parameters> {
    effect: Effect,
    scope: Scope<'parameters>,
    /// The compiler repeats a shader for every pass that has it.
    shaders_by_code: HashMap<&'file [u8], usize>,
}

pub fn attach(mut effect: Effect, mut tables: Reader, budget: Budget) -> Result<Effect> {
    let mut parameters = std::mem::take(&mut effect.parameters);
    let mut techniques = std::mem::take(&mut effect.techniques);
    let mut loader = Loader { effect, scope: Scope::new(&parameters, budget), shaders_by_code: HashMap::new() };
    let [object_count, state_count] = tables.words()?;
    tables.list(object_count, |tables| loader.object(tables))?;

    let mut sampler_sources = Vec::new();
    for _ in 0..state_count {
        let offset = tables.offset();
        let [technique, owner, element, state, usage] = tables.words()?;
        let contents = tables.blob()?;
        let missing = |what, number| move || Fault::Missing(what, number).at(offset);
        if technique == NONE {
            let element = if element == NONE { 0 } else { element };
            let parameter = parameters.get(owner as usize).ok_or_else(missing("parameter", owner))?;
            if parameter.value.ty.class == Class::Struct {
                // The reflection has no place for the states of a sampler inside a struct.
                continue;
            }
            let sampler = parameter.value.samplers.get(element as usize).ok_or_else(missing("sampler", element))?;
            let target = sampler.states.get(state as usize).ok_or_else(missing("state", state))?;
            let (source, action) = loader.state(target, usage, contents)?;
            if let Action::Compute(computed) = action {
                loader.effect.computed_sampler_states.push(computed);
            }
            sampler_sources.push(([owner, element, state].map(|index| index as usize), source));
        } else {
            let technique = techniques.get_mut(technique as usize).ok_or_else(missing("technique", technique))?;
            let pass = technique.passes.get_mut(owner as usize).ok_or_else(missing("pass", owner))?;
            let target = pass.states.get_mut(state as usize).ok_or_else(missing("state", state))?;
            let (source, action) = loader.state(target, usage, contents)?;
            set_source(target, source);
            match action {
                Action::None => {}
                // Of two states for one stage the later counts, in whichever order their code is stored.
                Action::SetShader(stage, choice) => match &mut pass.shaders[stage as usize] {
                    Some((later, _)) if *later > state => {}
                    slot => *slot = Some((state, choice)),
                },
                Action::Compute(computed) => pass.computed_states.push(computed),
            }
        }
    }
    let effect = loader.effect;
    for ([parameter, element, state], source) in sampler_sources {
        set_source(&mut parameters[parameter].value.samplers[element].states[state], source);
    }
    Ok(Effect { parameters, techniques, ..effect })
}

/// A computed state takes the type that its value is converted to.
fn set_source(state: &mut State, source: Source) {
    if source != Source::Constant && state.value.ty.kind.scalar().is_some() {
        state.value.ty.kind = StateType::of(state.number).scalar().kind();
    }
    state.source = source;
}

fn misused(name: Reader) -> EffectError {
    Fault::ParameterUse(printable(name.text())).at(name.offset())
}

impl<'file> Loader<'file, '_> {
    fn object(&mut self, tables: &mut Reader<'file>) -> Result<()> {
        let offset = tables.offset();
        let (number, contents) = (tables.word()?, tables.blob()?);
        let object =
            self.effect.objects.get(number as usize).ok_or_else(|| Fault::Missing("object", number).at(offset))?;
        match object.kind.shader_stage() {
            Some(_) => self.effect.objects[number as usize].shader = self.shader(contents)?,
            None => self.effect.objects[number as usize].text = text(contents),
        }
        Ok(())
    }

    /// Loads a shader, unless the same code is loaded already. Empty code stands for `NULL`.
    fn shader(&mut self, code: Reader<'file>) -> Result<Option<usize>> {
        if let known @ Some(_) = self.shaders_by_code.get(code.rest()) {
            return Ok(known.copied());
        }
        if code.rest().is_empty() {
            return Ok(None);
        }
        let shader = Shader::parse(code.rest());
        let shader = shader.map_err(|error| Fault::Shader(error.fault).at(code.offset() + error.offset))?;
        let index = self.effect.shaders.len();
        self.effect.programs.push(Program::link(&shader, code, &mut self.scope)?);
        self.effect.shaders.push(Arc::new(shader));
        self.shaders_by_code.insert(code.rest(), index);
        Ok(Some(index))
    }

    fn expression(&mut self, code: Reader) -> Result<usize> {
        self.effect.expressions.push(Preshader::parse(code, &mut self.scope)?);
        Ok(self.effect.expressions.len() - 1)
    }

    fn state(&mut self, state: &State, usage: u32, mut contents: Reader<'file>) -> Result<(Source, Action)> {
        let offset = contents.offset();
        let is_numeric = state.value.ty.kind.scalar().is_some();
        let stage = match state.number {
            VERTEX_SHADER_STATE => Some(Stage::Vertex),
            PIXEL_SHADER_STATE => Some(Stage::Pixel),
            _ => None,
        };
        let (source, action) = match (usage, stage) {
            (_, _) if contents.rest().is_empty() => (Source::Constant, Action::None),
            (CODE, Some(stage)) => {
                let shader = self.shader(contents)?;
                (shader.map_or(Source::Constant, Source::Shader), self.fixed_shader(stage, shader, offset)?)
            }
            (CODE, None) if !is_numeric => (Source::Constant, Action::None),
            (CODE, None) => {
                let expression = self.expression(contents)?;
                (Source::Expression(expression), self.computed(state, Computation::Expression(expression), offset)?)
            }
            (NAME, _) => {
                let action = if let Some(stage) = stage {
                    let (word, ty) = self.scope.resolve(contents)?;
                    ty.kind.shader_stage().ok_or_else(|| misused(contents))?;
                    self.fixed_shader(stage, self.effect.shader_at(word), offset)?
                } else if is_numeric {
                    let (start, ty) = self.scope.resolve(contents)?;
                    self.copied(state, (start, ty), None, contents)?
                } else {
                    self.name_texture(state, contents);
                    Action::None
                };
                (Source::Named(text(contents).unwrap_or_default()), action)
            }
            (ARRAY_AND_INDEX, _) => {
                let name = contents.blob()?;
                let (parameter, expression) = (self.scope.find(name.text(), offset)?, self.expression(contents)?);
                let value = &self.scope.parameters[parameter].value;
                let selector = Selector { expression, elements: value.ty.count(), stride: value.ty.stride() };
                let action = if let Some(stage) = stage {
                    let array = self.shader_array(stage, parameter, name)?;
                    Action::SetShader(stage, ShaderChoice::Element { array, selector })
                } else if is_numeric {
                    self.copied(state, (value.words.start, &value.ty), Some(selector), name)?
                } else {
                    self.name_texture(state, name);
                    Action::None
                };
                (Source::Element { parameter, expression }, action)
            }
            _ => return Err(Fault::Missing("way to give a state's value numbered", usage).at(offset)),
        };
        Ok((source, action))
    }

    fn computed(&mut self, state: &State, from: Computation, offset: usize) -> Result<Action> {
        let value = &state.value;
        self.scope.budget.spend(value.words.len() * 2, offset)?;
        let words = value.ty.components().map(|component| value.words.start + component.offset).collect();
        Ok(Action::Compute(ComputedState { words, state_type: StateType::of(state.number), from }))
    }

    /// A state that takes the numbers of the parameter that `path` names.
    fn copied(
        &mut self,
        state: &State,
        (start, ty): (usize, &Type),
        selector: Option<Selector>,
        path: Reader,
    ) -> Result<Action> {
        let scalar = ty.kind.scalar().ok_or_else(|| misused(path))?;
        let is_color = StateType::of(state.number) == StateType::Color && scalar == Scalar::Float;
        let wanted = if is_color { 4 } else { state.value.ty.components().count() };
        let words = element_words(ty, start).take(wanted).collect();
        self.computed(state, Computation::Copy { words, scalar, selector }, path.offset())
    }

    /// The host finds a sampler's texture by this name.
    fn name_texture(&mut self, state: &State, name: Reader) {
        if state.value.ty.kind.is_texture() {
            self.effect.objects[self.effect.defaults[state.value.words.start] as usize].text = text(name);
        }
    }

    fn check_stage(&self, stage: Stage, shader: Option<usize>, offset: usize) -> Result<()> {
        let wrong = shader.is_some_and(|shader| self.effect.shaders[shader].stage() != stage);
        if wrong { Err(Fault::WrongStage.at(offset)) } else { Ok(()) }
    }

    fn fixed_shader(&self, stage: Stage, shader: Option<usize>, offset: usize) -> Result<Action> {
        self.check_stage(stage, shader, offset)?;
        Ok(shader.map_or(Action::None, |shader| Action::SetShader(stage, ShaderChoice::Fixed(shader))))
    }

    /// Returns the first word of the array.
    fn shader_array(&mut self, stage: Stage, parameter: usize, name: Reader) -> Result<usize> {
        let value = &self.scope.parameters[parameter].value;
        value.ty.kind.shader_stage().ok_or_else(|| misused(name))?;
        self.scope.budget.spend(value.words.len(), name.offset())?;
        value.words.clone().try_for_each(|word| self.check_stage(stage, self.effect.shader_at(word), name.offset()))?;
        Ok(value.words.start)
    }
}

/// Where the components of the element at `start` lie.
fn element_words(ty: &Type, start: usize) -> impl Iterator<Item = usize> {
    ty.components()
        .take_while(|component| component.offset < ty.stride())
        .map(move |component| start + component.offset)
}
