//! Reads types and values from the file's heap into the array of values.
//!
//! Every default is stored where FNA's `SetValue` would put it. Each record is paid for from the budget before it is built.

use std::ffi::CString;

use super::error::{Budget, Fault, MAX_STRUCT_DEPTH, Result};
use super::reader::Reader;
use super::types::{Class, Component, Kind, Name, Type};
use super::{Object, Sampler, Source, State, Value};

/// A decoded type and its value take about this much memory.
const RECORD_BYTES: usize = 128;
const STATE_BYTES: usize = 16;
const TEXTURE_STATE: u32 = 164;

/// What a value belongs to, which limits its type.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Owner {
    /// A parameter or an annotation.
    Variable,
    PassState,
    SamplerState,
}

pub struct Heap<'a> {
    /// What the file's offsets count from.
    pub base: Reader<'a>,
    pub budget: Budget,
    pub objects: Vec<Object>,
    pub words: Vec<u32>,
}

/// The text in a blob. An empty blob is no text at all.
pub fn text(blob: Reader) -> Name {
    if blob.rest().is_empty() { None } else { CString::new(blob.text()).ok() }
}

/// The reflection has no place for the states of a sampler inside a struct.
fn skip_states(data: &mut Reader) -> Result<()> {
    let count = data.word()? as usize;
    data.take(count.saturating_mul(STATE_BYTES)).map(drop)
}

impl Heap<'_> {
    /// Reads the offset of a name.
    pub fn name(&mut self, record: &mut Reader) -> Result<Name> {
        let blob = record.pointer(self.base)?.blob()?;
        self.budget.spend(blob.rest().len(), blob.offset())?;
        Ok(text(blob))
    }

    /// Reads the offsets of a type and a value.
    pub fn value(&mut self, record: &mut Reader) -> Result<Value> {
        self.typed_value(record, Owner::Variable)
    }

    pub fn render_state(&mut self, record: &mut Reader) -> Result<State> {
        self.state(record, Owner::PassState)
    }

    fn state(&mut self, record: &mut Reader, owner: Owner) -> Result<State> {
        let [number, slot] = record.words()?;
        Ok(State { number, slot, value: self.typed_value(record, owner)?, source: Source::Constant })
    }

    fn typed_value(&mut self, record: &mut Reader, owner: Owner) -> Result<Value> {
        let ty = self.read_type(&mut record.pointer(self.base)?, 0, owner)?;
        let mut data = record.pointer(self.base)?;
        if ty.kind.is_sampler() {
            let samplers = (0..ty.count()).map(|element| self.sampler(&ty, element, &mut data));
            return Ok(Value { samplers: samplers.collect::<Result<_>>()?, ty, words: 0..0 });
        }
        self.budget.spend(ty.words().saturating_mul(4), data.offset())?;
        let words = self.words.len()..self.words.len() + ty.words();
        self.words.resize(words.end, 0);
        for Component { kind, offset } in ty.components() {
            if kind.is_sampler() {
                skip_states(&mut data)?;
            } else {
                self.words[words.start + offset] =
                    if kind.is_object() { self.object(kind, &mut data)? } else { data.word()? };
            }
        }
        Ok(Value { ty, words, samplers: Vec::new() })
    }

    /// Reads an object's number.
    fn object(&mut self, kind: Kind, data: &mut Reader) -> Result<u32> {
        let offset = data.offset();
        let number = data.word()?;
        self.objects.get_mut(number as usize).ok_or_else(|| Fault::Missing("object", number).at(offset))?.kind = kind;
        Ok(number)
    }

    fn sampler(&mut self, ty: &Type, element: usize, data: &mut Reader) -> Result<Sampler> {
        let name = ty.name.as_deref().unwrap_or_default().to_bytes();
        self.budget.spend(RECORD_BYTES + name.len(), data.offset())?;
        let count = data.word()?;
        let states = data.list(count, |data| self.state(data, Owner::SamplerState))?;
        // In the reflection, the object behind a texture state has the type of its sampler.
        for state in states.iter().filter(|state| state.number == TEXTURE_STATE && state.value.ty.kind.is_texture()) {
            self.objects[self.words[state.value.words.start] as usize].kind = ty.kind;
        }
        let subscripted = || CString::new([name, format!("[{element}]").as_bytes()].concat()).ok();
        Ok(Sampler { element_name: (element > 0).then(subscripted).flatten(), states })
    }

    fn read_type(&mut self, record: &mut Reader, depth: usize, owner: Owner) -> Result<Type> {
        let offset = record.offset();
        self.budget.spend(RECORD_BYTES, offset)?;
        let [kind, class] = record.words()?;
        let (name, semantic, elements) = (self.name(record)?, self.name(record)?, record.word()?);
        let wrong_type = || Fault::Type { class, kind }.at(offset);
        let (kind, class) = (Kind(kind), *Class::ALL.get(class as usize).ok_or_else(wrong_type)?);

        let mut members = Vec::new();
        let [columns, rows] = match class {
            Class::Struct if depth == MAX_STRUCT_DEPTH => return Err(Fault::StructDepth.at(offset)),
            Class::Struct if kind == Kind::default() => {
                let count = record.word()?;
                members = record.list(count, |record| self.read_type(record, depth + 1, owner))?;
                let words = members.iter().fold(0, |sum, member| member.words().saturating_add(sum));
                if words == 0 {
                    return Err(wrong_type());
                }
                [words.try_into().map_err(|_| Fault::Expansion.at(offset))?, 1]
            }
            Class::Object if kind.is_object() && (owner != Owner::SamplerState || !kind.is_sampler()) => {
                [(depth > 0).into(); 2]
            }
            Class::Struct | Class::Object => return Err(wrong_type()),
            Class::Scalar | Class::Vector | Class::MatrixRows | Class::MatrixColumns if kind.scalar().is_none() => {
                return Err(wrong_type());
            }
            Class::Scalar | Class::Vector | Class::MatrixRows | Class::MatrixColumns => match record.words()? {
                shape @ [1..=4, 1..=4] => shape,
                // The compiler writes a state's list of numbers, such as a transform's 16, as one row.
                shape @ ([(1..), 1] | [1, (1..)]) if owner != Owner::Variable && depth == 0 => shape,
                [columns, rows] => return Err(Fault::Shape(columns, rows).at(offset)),
            },
        };
        Ok(Type { name, semantic, class, kind, rows, columns, elements, members })
    }
}
