//! Compiled Direct3D 9 effects (`fx_2_0`): parameters, techniques, and what a pass does when it is applied.
//!
//! An [`Effect`] is immutable and shared by its clones. The values of all its parameters, annotations and states lie in
//! one array of words, of which each clone has a copy for the host to write. An [`Instance`] turns that array into
//! shader constants. [`Effect::parse`] makes every check, so that applying has no way to fail.
//! `docs/effects.md` gives the limits.

mod bindings;
mod container;
mod error;
mod instance;
mod modes;
mod objects;
mod preshader;
mod program;
mod reader;
mod scope;
mod states;
#[cfg(test)]
pub(crate) mod tests;
mod types;
mod values;

use std::ffi::CString;
use std::ops::Range;
use std::sync::Arc;

pub use bindings::{Binding, BindingTarget};
pub use error::*;
pub use instance::{Applied, Instance};
pub use modes::Mode;
pub use preshader::Preshader;
pub use program::{Program, SamplerBinding};
pub use types::*;

use crate::shader::Shader;
use states::{ComputedState, Selector};

#[derive(Debug, Default)]
pub struct Effect {
    parameters: Vec<Parameter>,
    techniques: Vec<Technique>,
    objects: Vec<Object>,
    defaults: Vec<u32>,
    shaders: Vec<Arc<Shader>>,
    /// There is one for each shader.
    programs: Vec<Program>,
    expressions: Vec<Preshader>,
    computed_sampler_states: Vec<ComputedState>,
}

impl Effect {
    pub fn parse(file: &[u8]) -> std::result::Result<Self, EffectError> {
        container::parse(file)
    }

    pub fn parameters(&self) -> &[Parameter] {
        &self.parameters
    }

    pub fn techniques(&self) -> &[Technique] {
        &self.techniques
    }

    /// What the word of a string, texture or shader value stands for.
    pub fn objects(&self) -> &[Object] {
        &self.objects
    }

    /// The array of all values, as the file gives them.
    pub fn defaults(&self) -> &[u32] {
        &self.defaults
    }

    /// Each distinct shader once, however many passes have it.
    pub fn shaders(&self) -> &[Arc<Shader>] {
        &self.shaders
    }

    /// How each of [`Self::shaders`] gets its constants and samplers.
    pub fn programs(&self) -> &[Program] {
        &self.programs
    }

    /// The preshaders that compute states and choose shaders.
    pub fn expressions(&self) -> &[Preshader] {
        &self.expressions
    }

    /// The shader of the object whose number is at `word`.
    fn shader_at(&self, word: usize) -> Option<usize> {
        self.objects[self.defaults[word] as usize].shader
    }
}

#[derive(Debug)]
pub struct Value {
    pub ty: Type,
    /// Its place in the array of values. A sampler has no words.
    pub words: Range<usize>,
    /// A sampler has one for each element, and other values have none.
    pub samplers: Vec<Sampler>,
}

#[derive(Debug)]
pub struct Sampler {
    /// The elements after the first are called `Name[1]` and so on.
    pub element_name: Name,
    pub states: Vec<State>,
}

#[derive(Debug)]
pub struct Parameter {
    pub value: Value,
    pub annotations: Vec<Value>,
}

#[derive(Debug)]
pub struct Technique {
    pub name: Name,
    pub annotations: Vec<Value>,
    pub passes: Vec<Pass>,
}

#[derive(Debug)]
pub struct Pass {
    pub name: Name,
    pub annotations: Vec<Value>,
    pub states: Vec<State>,
    /// These are indexed by `Stage`. Each comes with the index of its state.
    shaders: [Option<(u32, ShaderChoice)>; 2],
    computed_states: Vec<ComputedState>,
    bump_states: Vec<BumpState>,
}

impl Pass {
    /// Whether it sets each stage, indexed by `Stage`.
    pub fn sets_stages(&self) -> [bool; 2] {
        self.shaders.each_ref().map(Option::is_some)
    }
}

#[derive(Debug)]
pub struct State {
    /// Which state it is, as the file numbers render and sampler states together.
    pub number: u32,
    /// The `n` of `State[n]`.
    pub slot: u32,
    pub value: Value,
    pub source: Source,
}

/// Where a state gets its value. Numbers are indices in the effect's lists.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Source {
    Constant,
    Shader(usize),
    /// A parameter, or an element such as `Name[2]`.
    Named(CString),
    Expression(usize),
    Element {
        parameter: usize,
        expression: usize,
    },
}

#[derive(Clone, Debug, Default)]
pub struct Object {
    pub kind: Kind,
    /// A string's text, or the name of the parameter that a `Texture` state takes.
    pub text: Name,
    pub shader: Option<usize>,
}

#[derive(Debug)]
enum ShaderChoice {
    Fixed(usize),
    /// `array` is the first word of a parameter.
    Element {
        array: usize,
        selector: Selector,
    },
}

/// One of the six numbers that the bump mapping instructions read from a texture stage.
#[derive(Debug)]
struct BumpState {
    stage: u32,
    component: usize,
    word: usize,
    scalar: Scalar,
}
