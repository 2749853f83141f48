//! Lays out an `fx_2_0` file: a heap of types and values, the tables that point into it, then the objects' bytes.

use super::types::{self, Variable};
use super::{append, text_words, to_bytes};

const SIGNATURE: u32 = 0xFEFF_0901;

/// The bytes of an object, with their length in front.
pub struct Blob(Vec<u32>);

impl Blob {
    pub fn code(words: &[u32]) -> Self {
        Self([&[words.len() as u32 * 4], words].concat())
    }

    pub fn text(text: &str) -> Self {
        Self([vec![text.len() as u32 + 1], text_words(text)].concat())
    }
}

/// Where a state gets a value that is not a constant.
pub enum Resource {
    /// A shader, or an expression.
    Code(Vec<u32>),
    Parameter(String),
    Element {
        array: String,
        index: Vec<u32>,
    },
}

pub struct State {
    pub number: u32,
    pub slot: u32,
    pub of: Variable,
    pub words: Vec<u32>,
    pub resource: Option<Resource>,
}

/// Whose state it is.
#[derive(Clone, Copy)]
pub enum Owner {
    Sampler { parameter: u32, element: u32 },
    Pass { technique: u32, pass: u32 },
}

/// Counted records of any length.
#[derive(Default)]
pub struct Table {
    pub count: u32,
    pub words: Vec<u32>,
}

impl Table {
    pub fn push(&mut self, parts: &[&[u32]]) {
        self.count += 1;
        self.words.extend(parts.concat());
    }

    /// Adds a technique with its passes, or a pass with its states.
    pub fn push_section(&mut self, name: u32, annotations: &Table, contents: &Table) {
        self.push(&[&[name, annotations.count, contents.count], &annotations.words, &contents.words]);
    }
}

#[derive(Default)]
pub struct Container {
    heap: Vec<u32>,
    pub parameters: Table,
    pub techniques: Table,
    /// Object 0 stands for none.
    last_object: u32,
    objects: Table,
    resources: Table,
}

impl Container {
    pub fn new() -> Self {
        // Offset 0 is the absent string.
        Self { heap: vec![0], ..Self::default() }
    }

    /// An empty string is absent.
    pub fn string(&mut self, text: &str) -> u32 {
        if text.is_empty() { 0 } else { self.name(text) }
    }

    /// A string that is present even if it is empty. FNA3D crashes on cloning a technique or pass that has no name.
    pub fn name(&mut self, text: &str) -> u32 {
        append(&mut self.heap, &Blob::text(text).0)
    }

    fn type_words(&mut self, variable: &Variable) -> Vec<u32> {
        let (name, semantic) = (self.string(&variable.name), self.string(&variable.semantic));
        let mut words = vec![variable.kind, variable.class, name, semantic, variable.elements];
        match variable.class {
            types::OBJECT => {}
            types::STRUCT => words.push(variable.members.len() as u32),
            types::VECTOR => words.extend([variable.columns, variable.rows]),
            _ => words.extend([variable.rows, variable.columns]),
        }
        words.extend(variable.members.iter().flat_map(|member| self.type_words(member)));
        words
    }

    /// Returns the offsets of the type and of the value.
    pub fn value(&mut self, variable: &Variable, words: &[u32]) -> [u32; 2] {
        let type_words = self.type_words(variable);
        [append(&mut self.heap, &type_words), append(&mut self.heap, words)]
    }

    /// Returns the new object's number.
    pub fn object(&mut self, contents: Option<Blob>) -> u32 {
        self.last_object += 1;
        if let Some(contents) = contents {
            self.objects.push(&[&[self.last_object], &contents.0]);
        }
        self.last_object
    }

    fn resource(&mut self, owner: Owner, state: u32, resource: &Resource) {
        let place = match owner {
            Owner::Sampler { parameter, element } => [u32::MAX, parameter, element, state],
            Owner::Pass { technique, pass } => [technique, pass, u32::MAX, state],
        };
        let (usage, contents) = match resource {
            Resource::Code(code) => (0, Blob::code(code)),
            Resource::Parameter(name) => (1, Blob::text(name)),
            Resource::Element { array, index } => {
                (2, Blob::code(&[&Blob::code(&text_words(array)).0[..], index].concat()))
            }
        };
        self.resources.push(&[&place, &[usage], &contents.0]);
    }

    /// `value` is what `Self::value` returned.
    pub fn parameter(&mut self, value: [u32; 2], is_shared: bool, annotations: &Table) {
        self.parameters.push(&[&value, &[is_shared.into(), annotations.count], &annotations.words]);
    }

    /// Adds a state to `states`. If it has a resource, `words` only hold the place of its value.
    pub fn state(&mut self, owner: Owner, states: &mut Table, state: State) {
        if let Some(resource) = &state.resource {
            self.resource(owner, states.count, resource);
        }
        states.push(&[&[state.number, state.slot], &self.value(&state.of, &state.words)]);
    }

    /// The type and word of a state that takes an object of type `kind`. Without a resource it is `NULL`.
    pub fn object_placeholder(&mut self, kind: u32, has_resource: bool) -> (Variable, Vec<u32>) {
        match kind {
            _ if !has_resource => (Variable::unnamed(types::MATRIX_ROWS, types::INT), vec![0]),
            types::SAMPLER => (Variable::unnamed(types::OBJECT, kind), vec![0]),
            _ => (Variable::unnamed(types::OBJECT, kind), vec![self.object(None)]),
        }
    }

    pub fn finish(self) -> Vec<u8> {
        let sections: [&[u32]; 8] = [
            &[SIGNATURE, self.heap.len() as u32 * 4],
            &self.heap,
            &[self.parameters.count, self.techniques.count, 0, self.last_object + 1],
            &self.parameters.words,
            &self.techniques.words,
            &[self.objects.count, self.resources.count],
            &self.objects.words,
            &self.resources.words,
        ];
        to_bytes(&sections.concat())
    }
}
