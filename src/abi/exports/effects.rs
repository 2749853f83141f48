//! Effects. The host reads their reflection, and writes parameter values straight into it.

use std::sync::Arc;

use fnavk_macros::forward;

use crate::abi::arguments::{array, handle, pointer, write, write_output, write_outputs};
use crate::abi::boundary::guard;
use crate::abi::devices::with_host;
use crate::abi::host::{EffectEntry, Host};
use crate::abi::reflection::{LoadedEffect, refused};
use crate::abi::tracing::traced;
use crate::abi::{repeats, tracing};
use crate::device::{DeviceShader, Handle, Stages};
use crate::effect::Effect;
use crate::fault::{Fault, refuse};
use crate::ffi::*;

fn add(
    host: &mut Host,
    loaded: LoadedEffect,
    code: Arc<[u8]>,
    shaders: Arc<[Arc<DeviceShader>]>,
) -> (*mut FNA3D_Effect, *mut MOJOSHADER_effect) {
    let reflection = loaded.as_ptr();
    (
        pointer(host.effects.insert(EffectEntry {
            loaded,
            code,
            shaders,
            saved: Stages::default(),
            is_restoring: false,
        })),
        reflection,
    )
}

/// Loads a Direct3D 9 `fx_2_0` binary, bare or in XNA's wrapper. If it is refused, an error is raised, `effect` is null,
/// and `effectData` is an empty reflection that holds the error.
#[forward]
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn FNA3D_CreateEffect(
    device: *mut FNA3D_Device,
    effect_code: *mut u8,
    effect_code_length: u32,
    effect: *mut *mut FNA3D_Effect,
    effect_data: *mut *mut MOJOSHADER_effect,
) {
    let export = traced!(device, CreateEffect {
        code: tracing::bytes(effect_code, effect_code_length)
    } => effect.read_unaligned());
    // SAFETY: `effect_code` is null or has `effect_code_length` bytes, and each output is null or has room for a pointer.
    guard(export, || unsafe {
        write_outputs((effect, "effect"), (effect_data, "effectData"), || {
            with_host(device, |_| Ok(()))?;
            // A 32-bit slice cannot be longer, and the loader refuses far less.
            let length = (effect_code_length as usize).min(isize::MAX as usize);
            let code = array(effect_code, length, "effectCode")?;
            let parsed = match Effect::parse(code) {
                Ok(parsed) => Arc::new(parsed),
                Err(error) => {
                    write(effect_data, "effectData", refused(&error))?;
                    return Err(Fault::fatal(error.to_string()));
                }
            };
            let (loaded, code) = (LoadedEffect::new(parsed.clone()), Arc::from(code));
            with_host(device, |host| {
                let shaders = host.device.register_shaders(&parsed);
                Ok(add(host, loaded, code, shaders))
            })
        })
    })
}

/// The clone has the source's values and technique, shares its shaders, and may outlive it.
#[forward]
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn FNA3D_CloneEffect(
    device: *mut FNA3D_Device,
    clone_source: *mut FNA3D_Effect,
    effect: *mut *mut FNA3D_Effect,
    effect_data: *mut *mut MOJOSHADER_effect,
) {
    let export = traced!(device, CloneEffect { source: clone_source } => effect.read_unaligned());
    let clone = || {
        with_host(device, |host| {
            let source = host.effects.get(handle(clone_source), "cloneSource")?;
            let (loaded, code, shaders) = (source.loaded.duplicate(), source.code.clone(), source.shaders.clone());
            Ok(add(host, loaded, code, shaders))
        })
    };
    // SAFETY: `effect` and `effect_data` are each null or point to room for a result.
    guard(export, || unsafe { write_outputs((effect, "effect"), (effect_data, "effectData"), clone) })
}

/// Frees the reflection too. Shaders that are in force stay so.
#[forward]
#[unsafe(no_mangle)]
pub extern "C-unwind" fn FNA3D_AddDisposeEffect(device: *mut FNA3D_Device, effect: *mut FNA3D_Effect) {
    let export = traced!(device, AddDisposeEffect { effect });
    guard(export, || with_host(device, |host| host.effects.remove(handle(effect), "effect")).map(drop))
}

/// `technique` points into the effect's own reflection.
#[forward]
#[unsafe(no_mangle)]
pub extern "C-unwind" fn FNA3D_SetEffectTechnique(
    device: *mut FNA3D_Device,
    effect: *mut FNA3D_Effect,
    technique: *mut MOJOSHADER_effectTechnique,
) {
    let export = traced!(device, SetEffectTechnique { effect, technique: tracing::current_technique(device, effect) });
    guard(export, || {
        with_host(device, |host| match host.effects.get(handle(effect), "effect")?.loaded.set_technique(technique) {
            true => Ok(()),
            false => refuse!("technique is not one of this effect's"),
        })
    })
}

/// Reads the parameters' values and puts a pass's shaders in force; a stage that the pass does not set stays as it is.
/// The pass's render and sampler states are only listed in `stateChanges`, for the host to set.
#[forward]
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn FNA3D_ApplyEffect(
    device: *mut FNA3D_Device,
    effect: *mut FNA3D_Effect,
    pass: u32,
    state_changes: *mut MOJOSHADER_effectStateChanges,
) {
    // SAFETY: `state_changes` is null or points to room for the result.
    unsafe {
        if !repeats::effect(device, effect, pass, state_changes) {
            apply_effect(device, effect, pass, state_changes);
        }
    }
}

#[inline(never)]
unsafe fn apply_effect(
    device: *mut FNA3D_Device,
    effect: *mut FNA3D_Effect,
    pass: u32,
    state_changes: *mut MOJOSHADER_effectStateChanges,
) {
    let export = traced!(device, ApplyEffect { effect, pass, values: &*tracing::effect_values(device, effect) });
    let apply = || {
        with_host(device, |host| {
            let changes = host.effects.get(handle(effect), "effect")?.apply(&mut host.device, pass)?;
            host.repeats.effect = handle(effect);
            Ok(changes)
        })
    };
    // SAFETY: `state_changes` is null or points to room for the result.
    guard(export, || unsafe { write_output(state_changes, "stateChanges", apply) })
}

/// Applies the first pass, remembering the shaders and constants that were in force.
#[forward]
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn FNA3D_BeginPassRestore(
    device: *mut FNA3D_Device,
    effect: *mut FNA3D_Effect,
    state_changes: *mut MOJOSHADER_effectStateChanges,
) {
    let export = traced!(device, BeginPassRestore { effect });
    let begin = || {
        with_host(device, |host| {
            let entry = host.effects.get(handle(effect), "effect")?;
            if entry.is_restoring {
                refuse!("effect has begun a pass and not ended it");
            }
            host.device.save_stages(&mut entry.saved);
            host.repeats.effect = Handle::NULL;
            entry.apply(&mut host.device, 0).inspect(|_| entry.is_restoring = true)
        })
    };
    // SAFETY: `state_changes` is null or points to room for the result.
    guard(export, || unsafe { write_output(state_changes, "stateChanges", begin) })
}

/// Brings back what `FNA3D_BeginPassRestore` remembered.
#[forward]
#[unsafe(no_mangle)]
pub extern "C-unwind" fn FNA3D_EndPassRestore(device: *mut FNA3D_Device, effect: *mut FNA3D_Effect) {
    let export = traced!(device, EndPassRestore { effect });
    guard(export, || {
        with_host(device, |host| {
            let entry = host.effects.get(handle(effect), "effect")?;
            if !std::mem::take(&mut entry.is_restoring) {
                refuse!("effect has not begun a pass with FNA3D_BeginPassRestore");
            }
            host.device.restore_stages(&entry.saved);
            host.repeats.effect = Handle::NULL;
            Ok(())
        })
    })
}
