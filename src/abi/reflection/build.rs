//! Lays an effect out as the structs that hosts read.

use std::any::Any;
use std::ffi::c_char;
use std::ptr;

use crate::effect::{Effect, Name, Object, Parameter, Pass, Sampler, State, Technique, Type, Value};
use crate::ffi::*;

/// The file numbers sampler states from here.
const SAMPLER_STATE_BITS: u32 = 0xA0;

/// An array in the reflection, by our own record of where it is.
pub struct List<T> {
    pub first: *mut T,
    pub count: u32,
}

/// Owns arrays that only the host touches once they are stored.
#[derive(Default)]
pub struct Arena(Vec<Box<dyn Any>>);

impl Arena {
    pub fn store<T: Copy + 'static>(&mut self, mut items: Vec<T>) -> List<T> {
        if items.is_empty() {
            return List { first: ptr::null_mut(), count: 0 };
        }
        let list = List { first: items.as_mut_ptr(), count: items.len() as u32 };
        self.0.push(Box::new(items));
        list
    }
}

/// Names point into the `Effect`, which must outlive this.
pub struct Reflection {
    _arena: Arena,
    pub root: *mut MOJOSHADER_effect,
    pub techniques: *mut MOJOSHADER_effectTechnique,
    pub values: *mut [u32],
    /// By technique and pass.
    pub render_states: Vec<Vec<List<MOJOSHADER_effectState>>>,
    /// By shader.
    pub samplers: Vec<List<MOJOSHADER_samplerStateRegister>>,
}

struct Builder {
    arena: Arena,
    values: *mut u32,
    render_states: Vec<Vec<List<MOJOSHADER_effectState>>>,
}

fn text(name: &Name) -> *const c_char {
    name.as_ref().map_or(ptr::null(), |name| name.as_ptr())
}

impl Reflection {
    /// `values` is laid out as the effect's defaults.
    pub fn new(effect: &Effect, mut values: Vec<u32>) -> Self {
        let words = ptr::slice_from_raw_parts_mut(values.as_mut_ptr(), values.len());
        let mut builder = Builder { arena: Arena::default(), values: words.cast(), render_states: Vec::new() };
        builder.arena.store(values);

        // FNA finds a sampler's texture through the parameter with the same name pointer. So the later elements of a
        // sampler array are parameters too, after the effect's own. FNA does not show samplers to the game.
        let mut parameters: Vec<_> = effect.parameters().iter().map(|parameter| builder.parameter(parameter)).collect();
        let mut elements = std::collections::HashMap::new();
        for (index, Parameter { value, .. }) in effect.parameters().iter().enumerate() {
            for (element, sampler) in value.samplers.iter().enumerate().skip(1).filter(|(_, it)| !it.states.is_empty())
            {
                let mut value = MOJOSHADER_effectValue { name: text(&sampler.element_name), ..parameters[index].value };
                value.r#type.elements = 0;
                builder.point_at_states(&mut value, sampler);
                elements.insert((index, element), parameters.len());
                parameters.push(MOJOSHADER_effectParam { value, annotation_count: 0, annotations: ptr::null_mut() });
            }
        }
        let samplers = effect.programs().iter().map(|program| {
            builder.list(&program.samplers, |_, binding| {
                let parameter = elements.get(&(binding.parameter, binding.element)).unwrap_or(&binding.parameter);
                let value = &parameters[*parameter].value;
                MOJOSHADER_samplerStateRegister {
                    sampler_name: value.name,
                    sampler_register: binding.register,
                    sampler_state_count: value.value_count,
                    sampler_states: value.values.cast(),
                }
            })
        });
        let samplers = samplers.collect();

        let parameters = builder.arena.store(parameters);
        let techniques = builder.list(effect.techniques(), Builder::technique);
        let objects = builder.list(effect.objects(), |_, object| reflect_object(object));
        let root = builder.arena.store(vec![MOJOSHADER_effect {
            param_count: parameters.count.cast_signed(),
            params: parameters.first,
            technique_count: techniques.count.cast_signed(),
            techniques: techniques.first,
            object_count: objects.count.cast_signed(),
            objects: objects.first,
            current_technique: techniques.first,
            ..MOJOSHADER_effect::default()
        }]);
        let Builder { arena, render_states, .. } = builder;
        Self { _arena: arena, root: root.first, techniques: techniques.first, values: words, render_states, samplers }
    }
}

fn reflect_object(object: &Object) -> MOJOSHADER_effectObject {
    let r#type = object.kind.0.cast_signed();
    let shader = MOJOSHADER_effectShader { r#type, reserved_words: [0; 4], reserved_pointers: [0; 6] };
    let mut reflected = MOJOSHADER_effectObject { shader };
    reflected.string.string = text(&object.text);
    reflected
}

impl Builder {
    fn list<S, T: Copy + 'static>(&mut self, items: &[S], mut reflect: impl FnMut(&mut Self, &S) -> T) -> List<T> {
        let reflected = items.iter().map(|item| reflect(self, item)).collect();
        self.arena.store(reflected)
    }

    fn type_info(&mut self, ty: &Type) -> MOJOSHADER_symbolTypeInfo {
        let members = self.list(&ty.members, |builder, member| MOJOSHADER_symbolStructMember {
            name: text(&member.name),
            info: builder.type_info(member),
        });
        MOJOSHADER_symbolTypeInfo {
            parameter_class: ty.class as i32,
            parameter_type: ty.kind.0.cast_signed(),
            rows: ty.rows,
            columns: ty.columns,
            elements: ty.elements,
            member_count: members.count,
            members: members.first,
        }
    }

    fn value(&mut self, value: &Value) -> MOJOSHADER_effectValue {
        let mut reflected = MOJOSHADER_effectValue {
            name: text(&value.ty.name),
            semantic: text(&value.ty.semantic),
            r#type: self.type_info(&value.ty),
            value_count: value.words.len() as u32,
            values: self.values.wrapping_add(value.words.start).cast(),
        };
        if let Some(sampler) = value.samplers.first() {
            self.point_at_states(&mut reflected, sampler);
        }
        reflected
    }

    fn point_at_states(&mut self, value: &mut MOJOSHADER_effectValue, sampler: &Sampler) {
        let states = self.list(&sampler.states, |builder, state| MOJOSHADER_effectSamplerState {
            r#type: (state.number & !SAMPLER_STATE_BITS).cast_signed(),
            value: builder.value(&state.value),
        });
        (value.value_count, value.values) = (states.count, states.first.cast());
    }

    fn parameter(&mut self, parameter: &Parameter) -> MOJOSHADER_effectParam {
        let List { first: annotations, count: annotation_count } = self.list(&parameter.annotations, Self::value);
        MOJOSHADER_effectParam { value: self.value(&parameter.value), annotation_count, annotations }
    }

    fn technique(&mut self, technique: &Technique) -> MOJOSHADER_effectTechnique {
        let List { first: annotations, count: annotation_count } = self.list(&technique.annotations, Self::value);
        let passes: Vec<_> = technique.passes.iter().map(|pass| self.pass(pass)).collect();
        self.render_states
            .push(passes.iter().map(|pass| List { first: pass.states, count: pass.state_count }).collect());
        let List { first: passes, count: pass_count } = self.arena.store(passes);
        MOJOSHADER_effectTechnique { name: text(&technique.name), pass_count, passes, annotation_count, annotations }
    }

    fn pass(&mut self, pass: &Pass) -> MOJOSHADER_effectPass {
        let List { first: annotations, count: annotation_count } = self.list(&pass.annotations, Self::value);
        let List { first: states, count: state_count } = self.list(&pass.states, Self::render_state);
        MOJOSHADER_effectPass { name: text(&pass.name), state_count, states, annotation_count, annotations }
    }

    fn render_state(&mut self, state: &State) -> MOJOSHADER_effectState {
        MOJOSHADER_effectState { r#type: state.number.cast_signed(), value: self.value(&state.value) }
    }
}
