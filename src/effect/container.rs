//! Reads the outline of an `fx_2_0` file: a heap of types and values, then parameters, techniques and objects.
//!
//! A file of another known format is refused by name, with what to do about it.

use super::error::{Budget, Fault, MAX_BYTES, Result};
use super::reader::Reader;
use super::values::Heap;
use super::{BumpState, Effect, Object, Parameter, Pass, State, Technique, objects};

const SIGNATURE: u32 = 0xFEFF_0901;
const XNA_4_WRAPPER: u32 = 0xBCF0_0BCF;
/// An object takes this much memory in the reflection.
const OBJECT_BYTES: usize = 72;
/// `BumpEnvMat00` to `BumpEnvMat11`, `BumpEnvLScale` and `BumpEnvLOffset`.
const BUMP_STATES: [u32; 6] = [112, 113, 114, 115, 117, 118];

pub fn parse(file: &[u8]) -> Result<Effect> {
    if file.len() > MAX_BYTES {
        return Err(Fault::TooLarge.at(MAX_BYTES));
    }
    let mut budget = Budget::for_file(file.len());
    let mut tables = after_signature(Reader::new(file))?;
    let heap_length = tables.word()?;
    let base = tables;
    tables.take(heap_length as usize)?;

    let [parameter_count, technique_count, _, object_count] = tables.words()?;
    budget.spend(OBJECT_BYTES.saturating_mul(object_count as usize), tables.offset() - 4)?;
    let objects = vec![Object::default(); object_count as usize];
    let mut heap = Heap { base, budget, objects, words: Vec::new() };
    let parameters = tables.list(parameter_count, |tables| parameter(tables, &mut heap))?;
    let techniques = tables.list(technique_count, |tables| technique(tables, &mut heap))?;

    let effect = Effect { parameters, techniques, objects: heap.objects, defaults: heap.words, ..Effect::default() };
    let mut effect = objects::attach(effect, tables, heap.budget)?;
    // This comes last, because a computed state changes its type.
    for pass in effect.techniques.iter_mut().flat_map(|technique| &mut technique.passes) {
        pass.bump_states = pass.states.iter().filter_map(bump_state).collect();
    }
    Ok(effect)
}

fn after_signature(file: Reader) -> Result<Reader> {
    let mut header = file;
    let mut effect = if header.word() == Ok(XNA_4_WRAPPER) { header.pointer(file)? } else { file };
    let start = effect;
    let fault = match (effect.word(), start.rest()) {
        (Ok(SIGNATURE), _) => return Ok(effect),
        (Ok(word), _) if [SIGNATURE, XNA_4_WRAPPER].contains(&word.swap_bytes()) => Fault::Xbox360,
        (_, [b'X', b'N', b'B', ..]) => Fault::Xnb,
        (_, [b'M', b'G', b'F', b'X', ..]) => Fault::OtherFormat("a MonoGame (MGFX) effect"),
        (_, [b'K', b'N', b'I', b'F', ..]) => Fault::OtherFormat("a KNI effect"),
        (_, [b'D', b'X', b'B', b'C', ..] | [_, 0x10 | 0x20, 0xFF, 0xFE, ..]) => {
            Fault::OtherFormat("Direct3D 10 or 11 code")
        }
        (_, [_, 1..=3, 0xFE | 0xFF, 0xFF, ..]) => Fault::OtherFormat("a single shader"),
        (_, []) => Fault::OtherFormat("an empty file"),
        _ => Fault::OtherFormat("some other kind of data"),
    };
    Err(fault.at(start.offset()))
}

fn parameter(tables: &mut Reader, heap: &mut Heap) -> Result<Parameter> {
    let value = heap.value(tables)?;
    let [_flags, annotation_count] = tables.words()?;
    Ok(Parameter { value, annotations: tables.list(annotation_count, |tables| heap.value(tables))? })
}

fn technique(tables: &mut Reader, heap: &mut Heap) -> Result<Technique> {
    let name = heap.name(tables)?;
    let [annotation_count, pass_count] = tables.words()?;
    let annotations = tables.list(annotation_count, |tables| heap.value(tables))?;
    Ok(Technique { name, annotations, passes: tables.list(pass_count, |tables| pass(tables, heap))? })
}

fn pass(tables: &mut Reader, heap: &mut Heap) -> Result<Pass> {
    let name = heap.name(tables)?;
    let [annotation_count, state_count] = tables.words()?;
    let annotations = tables.list(annotation_count, |tables| heap.value(tables))?;
    let states = tables.list(state_count, |tables| heap.render_state(tables))?;
    Ok(Pass { name, annotations, states, shaders: [None, None], computed_states: Vec::new(), bump_states: Vec::new() })
}

fn bump_state(state: &State) -> Option<BumpState> {
    let component = BUMP_STATES.iter().position(|&number| number == state.number)?;
    Some(BumpState {
        stage: state.slot,
        component,
        word: state.value.words.start,
        scalar: state.value.ty.kind.scalar()?,
    })
}
