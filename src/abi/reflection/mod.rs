//! An effect as the host holds it: structs that it reads directly, and values that it writes with no call.
//!
//! The host can write anywhere in that memory. So only the values are ever read back, and any bits are valid there.

mod build;
#[cfg(test)]
mod tests;

use std::cell::RefCell;
use std::collections::VecDeque;
use std::ffi::CString;
use std::ptr;
use std::sync::Arc;

use crate::effect::{Applied, Effect, EffectError, Instance};
use crate::ffi::*;
use build::{Arena, Reflection};

/// An effect with no more words of values than this, such as SpriteBatch's, is quicker to compare than to apply.
const SMALL_EFFECT: usize = 64;

pub struct LoadedEffect {
    reflection: Reflection,
    effect: Arc<Effect>,
    instance: Instance,
    technique: usize,
    /// The technique and pass of the last apply, its answer, and the values that it left. Only for a small effect.
    last: Option<(usize, u32, MOJOSHADER_effectStateChanges)>,
    last_values: Vec<u32>,
}

// SAFETY: the pointers lead only to heap memory that this value owns or that its `Effect` keeps unchanged.
unsafe impl Send for LoadedEffect {}

impl LoadedEffect {
    pub fn new(effect: Arc<Effect>) -> Self {
        Self::with_values(effect.defaults().to_vec(), effect)
    }

    fn with_values(values: Vec<u32>, effect: Arc<Effect>) -> Self {
        let (reflection, instance) = (Reflection::new(&effect, values), Instance::new(&effect));
        Self { reflection, instance, effect, technique: 0, last: None, last_values: Vec::new() }
    }

    /// A copy with the current values and technique, which does not depend on this one.
    pub fn duplicate(&self) -> Self {
        // SAFETY: the reflection owns the values, and the host does not write them during a call on their effect.
        let mut copy = Self::with_values(unsafe { &*self.reflection.values }.to_vec(), self.effect.clone());
        copy.set_technique(copy.reflection.techniques.wrapping_add(self.technique));
        copy
    }

    pub fn effect(&self) -> &Arc<Effect> {
        &self.effect
    }

    /// Stays valid when `self` moves.
    pub fn as_ptr(&self) -> *mut MOJOSHADER_effect {
        self.reflection.root
    }

    /// The index of the current technique.
    pub fn technique(&self) -> usize {
        self.technique
    }

    /// Returns false, and changes nothing, if the address is not that of one of this effect's techniques.
    pub fn set_technique(&mut self, technique: *const MOJOSHADER_effectTechnique) -> bool {
        let distance = technique.addr().wrapping_sub(self.reflection.techniques.addr());
        let size = size_of::<MOJOSHADER_effectTechnique>();
        let ours = distance.is_multiple_of(size) && distance / size < self.effect.techniques().len();
        if ours {
            self.technique = distance / size;
            // SAFETY: the reflection owns its root.
            unsafe { (*self.reflection.root).current_technique = technique };
        }
        ours
    }

    pub fn pass_count(&self) -> u32 {
        self.effect.techniques().get(self.technique).map_or(0, |technique| technique.passes.len() as u32)
    }

    /// Reads the values as they are now, and returns the shaders that the pass sets, by `Stage`. If there is no such
    /// pass, returns `None` and empties `changes`.
    #[inline(always)]
    pub fn apply(
        &mut self,
        pass: u32,
        changes: &mut MOJOSHADER_effectStateChanges,
    ) -> Option<[Option<Applied<'_>>; 2]> {
        *changes = MOJOSHADER_effectStateChanges::default();
        let states = self.reflection.render_states.get(self.technique)?.get(pass as usize)?;
        // SAFETY: the reflection owns the values, and the host does not touch them during a call on their effect.
        let values = unsafe { &mut *self.reflection.values };
        let applied =
            self.instance.apply(&self.effect, &self.effect.techniques()[self.technique].passes[pass as usize], values);

        (changes.render_state_changes, changes.render_state_change_count) = (states.first, states.count);
        let [vertex, pixel] = applied.map(|applied| {
            let samplers = applied.map(|applied| &self.reflection.samplers[applied.shader]);
            samplers.map_or((ptr::null(), 0), |samplers| (samplers.first.cast_const(), samplers.count))
        });
        (changes.vertex_sampler_state_changes, changes.vertex_sampler_state_change_count) = vertex;
        (changes.sampler_state_changes, changes.sampler_state_change_count) = pixel;
        if values.len() <= SMALL_EFFECT {
            self.last = Some((self.technique, pass, *changes));
            values[..].clone_into(&mut self.last_values);
        }
        Some(applied)
    }

    /// The last apply's answer, if applying `pass` now is known to give just what that did.
    #[inline(always)]
    pub fn same_as_last(&self, pass: u32) -> Option<&MOJOSHADER_effectStateChanges> {
        let (technique, last_pass, changes) = self.last.as_ref()?;
        // SAFETY: the reflection owns the values, and the host does not write them during a call on their effect.
        let values = unsafe { &*self.reflection.values };
        ((*technique, *last_pass) == (self.technique, pass) && *values == *self.last_values).then_some(changes)
    }
}

/// A reflection with nothing in it but the error. Nobody frees a refused effect, so it belongs to the thread, and lasts
/// until its end or its 64th later refusal: the error hook may load other effects before the host has read this one.
pub fn refused(error: &EffectError) -> *mut MOJOSHADER_effect {
    const KEPT: usize = 64;
    thread_local!(static RECENT: RefCell<VecDeque<Arena>> = RefCell::default());
    let mut arena = Arena::default();
    let message = arena.store(CString::new(error.to_string()).unwrap_or_default().into_bytes_with_nul()).first.cast();
    let error_position = error.offset.try_into().unwrap_or(i32::MAX);
    let errors = arena.store(vec![MOJOSHADER_error { error: message, filename: ptr::null(), error_position }]).first;
    let root = arena.store(vec![MOJOSHADER_effect { error_count: 1, errors, ..MOJOSHADER_effect::default() }]).first;
    let keep = |recent: &RefCell<VecDeque<Arena>>| {
        let mut recent = recent.borrow_mut();
        recent.truncate(KEPT - 1);
        recent.push_front(arena);
        root
    };
    RECENT.try_with(keep).unwrap_or(ptr::null_mut())
}
