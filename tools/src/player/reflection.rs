//! An effect's parameters and techniques, in the library's memory.

use std::ffi::CStr;
use std::ops::RangeInclusive;

use FNA3D::abi::*;

/// Strings, textures, samplers and shaders, whose values belong to the library.
const OBJECT_TYPES: RangeInclusive<i32> = MOJOSHADER_SYMTYPE_STRING..=MOJOSHADER_SYMTYPE_VERTEXSHADER;

pub struct Reflection {
    effect: *const MOJOSHADER_effect,
    parameters: *const [MOJOSHADER_effectParam],
    values_length: usize,
}

impl Reflection {
    /// # Safety
    /// `effect` came from a library, and is not disposed while the result is used.
    pub unsafe fn new(effect: *const MOJOSHADER_effect) -> Option<Self> {
        // SAFETY: the caller's promise.
        let parameters = unsafe { traced_parameters(effect.as_ref()?) };
        Some(Self {
            effect,
            parameters,
            values_length: parameters.iter().map(|parameter| length(&parameter.value)).sum(),
        })
    }

    /// The bytes in all parameters' values, which a trace stores end to end.
    pub fn values_length(&self) -> usize {
        self.values_length
    }

    /// Where a parameter is among those bytes.
    pub fn offset_of(&self, name: &str) -> Option<usize> {
        // SAFETY: a name is null or a C string.
        let is_named = |value: &MOJOSHADER_effectValue| unsafe {
            !value.name.is_null() && CStr::from_ptr(value.name).to_bytes() == name.as_bytes()
        };
        Some(self.values().take(self.values().position(is_named)?).map(length).sum())
    }

    /// Writes the parameters as FNA does, straight into the library's memory.
    pub fn set_values(&self, mut bytes: &[u8]) {
        for value in self.values() {
            let Some(own) = bytes.split_off(..length(value)) else { return };
            if !own.is_empty() && !OBJECT_TYPES.contains(&value.r#type.parameter_type) {
                // SAFETY: the library keeps this many bytes there for the host to write.
                unsafe { value.values.cast::<u8>().copy_from_nonoverlapping(own.as_ptr(), own.len()) };
            }
        }
    }

    pub fn technique(&self, index: i32) -> Option<*mut MOJOSHADER_effectTechnique> {
        // SAFETY: the promise made to `new`.
        let effect = unsafe { &*self.effect };
        (0..effect.technique_count).contains(&index).then(|| effect.techniques.wrapping_add(index as usize))
    }

    fn values(&self) -> impl Iterator<Item = &MOJOSHADER_effectValue> {
        // SAFETY: the promise made to `new`.
        unsafe { &*self.parameters }.iter().map(|parameter| &parameter.value)
    }
}

fn length(value: &MOJOSHADER_effectValue) -> usize {
    value.value_count as usize * 4
}
