//! A pass as it was applied: its parameters by name, and the samplers of its shaders.

use std::ffi::CString;
use std::rc::Rc;

use FNA3D::effect::{Class, Effect, Instance, Scalar, Type};
use FNA3D::trace;
use FNA3D::xna::{Enumerated, Stage};
use serde_json::{Map, Value, json};

use super::names;

pub struct Applied {
    pub slot: u64,
    pub effect: Rc<Effect>,
    /// The effect has this technique, and that has this pass.
    pub technique: usize,
    pub pass: usize,
    /// As the trace stores them.
    pub values: Rc<[u8]>,
}

pub fn name(name: &Option<CString>) -> String {
    name.as_ref().map(|name| name.to_string_lossy().into_owned()).unwrap_or_default()
}

impl Applied {
    /// The effect's whole array of values, with the trace's numbers in it.
    fn words(&self) -> Vec<u32> {
        let (mut words, mut stored) = (self.effect.defaults().to_vec(), &self.values[..]);
        for parameter in self.effect.parameters() {
            let Some(own) = stored.split_off(..trace::stored_length(parameter)) else { break };
            let value = &parameter.value;
            for component in value.ty.components().filter(|component| component.kind.scalar().is_some()) {
                if let Some(&bytes) = own.as_chunks().0.get(component.offset) {
                    words[value.words.start + component.offset] = u32::from_le_bytes(bytes);
                }
            }
        }
        words
    }

    /// The registers that a stage's shader samples, each with its parameter's name if it has one.
    pub fn samplers(&self, stage: Stage) -> Vec<(i32, Option<String>)> {
        let (effect, mut instance) = (&*self.effect, Instance::new(&self.effect));
        let pass = &effect.techniques()[self.technique].passes[self.pass];
        let Some(applied) = instance.apply(effect, pass, &mut self.words())[stage as usize] else { return Vec::new() };
        let named = |register: u8| {
            let binding =
                effect.programs()[applied.shader].samplers.iter().find(|it| it.register == u32::from(register));
            (register.into(), binding.map(|binding| name(&effect.parameters()[binding.parameter].value.ty.name)))
        };
        effect.shaders()[applied.shader].samplers().iter().map(|sampler| named(sampler.register)).collect()
    }

    /// `is_in_force` says for each stage whether this pass's shader still is.
    pub fn describe(&self, is_in_force: [bool; 2]) -> Value {
        let (technique, words) = (&self.effect.techniques()[self.technique], self.words());
        let numeric = self.effect.parameters().iter().filter(|parameter| parameter.value.ty.class != Class::Object);
        let parameters =
            numeric.map(|it| (name(&it.value.ty.name), value_of(&it.value.ty, &words[it.value.words.clone()])));
        let stages = Stage::ALL.iter().filter(|&&stage| is_in_force[stage as usize]);
        json!({
            "effect": self.slot,
            "technique": name(&technique.name),
            "pass": name(&technique.passes[self.pass].name),
            "stages": Vec::from_iter(stages.map(|stage| format!("{stage:?}"))),
            "parameters": Map::from_iter(parameters),
        })
    }
}

/// A matrix is given by rows, as HLSL and XNA write it.
fn value_of(ty: &Type, words: &[u32]) -> Value {
    let element = |words: &[u32]| -> Value {
        let number = |index: usize| match (ty.kind.scalar(), words.get(index)) {
            (Some(Scalar::Float), Some(&word)) => names::float(f32::from_bits(word)),
            (Some(Scalar::Int), Some(&word)) => word.cast_signed().into(),
            (Some(Scalar::Bool), Some(&word)) => (word != 0).into(),
            (None, _) | (_, None) => Value::Null,
        };
        let (rows, columns) = (ty.rows as usize, ty.columns as usize);
        match ty.class {
            Class::Scalar | Class::Object => number(0),
            Class::Vector => (0..columns).map(number).collect(),
            Class::MatrixRows | Class::MatrixColumns => {
                (0..columns).map(|column| Value::from_iter((0..rows).map(|row| number(row * 4 + column)))).collect()
            }
            Class::Struct => {
                let member =
                    |(ty, offset): (&Type, _)| (name(&ty.name), value_of(ty, words.get(offset..).unwrap_or(&[])));
                Map::from_iter(ty.placed_members().map(member)).into()
            }
        }
    };
    if ty.elements == 0 {
        element(words)
    } else {
        words.chunks(ty.stride().max(1)).take(ty.count()).map(element).collect()
    }
}
