//! Checks and counts the calls of a trace.
//!
//! It needs no device. It parses effects only to learn how long their `ApplyEffect` records are.

use std::io::Read;

use super::{Call, Effect, Error, Reader, Slots, Visitor};
use crate::effect::Parameter;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Summary {
    pub calls: u64,
    pub draws: u64,
    pub frames: u64,
}

/// The bytes that a parameter has in an `ApplyEffect` record.
pub fn stored_length(Parameter { value, .. }: &Parameter) -> usize {
    4 * value.samplers.first().map_or(value.words.len(), |sampler| sampler.states.len())
}

/// Reads a whole trace, and loads its effects, without a device.
pub fn survey(source: impl Read) -> Result<Summary, Error> {
    survey_with(source, |code| {
        let effect = crate::effect::Effect::parse(code).ok()?;
        Some(effect.parameters().iter().map(stored_length).sum())
    })
}

/// `measure` gives the bytes in the parameter values of an effect's code.
pub(super) fn survey_with(source: impl Read, measure: impl Fn(&[u8]) -> Option<usize>) -> Result<Summary, Error> {
    let mut reader = Reader::new(source)?;
    let mut survey = Survey { measure, effects: Slots::default(), summary: Summary::default() };
    while reader.next(&mut survey)?.is_some() {}
    Ok(survey.summary)
}

struct Survey<F> {
    measure: F,
    effects: Slots<Option<usize>>,
    summary: Summary,
}

impl<F: Fn(&[u8]) -> Option<usize>> Visitor for Survey<F> {
    type Output = ();

    fn values_length(&self, effect: Effect) -> Option<usize> {
        *self.effects.get(effect.0)?
    }

    fn visit(&mut self, call: Call) {
        self.summary.calls += 1;
        self.summary.draws += u64::from(call.is_draw());
        match call {
            Call::SwapBuffers { .. } => self.summary.frames += 1,
            Call::CreateEffect { code } => _ = self.effects.insert((self.measure)(code)),
            Call::CloneEffect { source } => _ = self.effects.insert(self.values_length(source)),
            Call::AddDisposeEffect { effect } => _ = self.effects.remove(effect.0),
            _ => {}
        }
    }
}
