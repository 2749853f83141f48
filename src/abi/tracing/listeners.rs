//! Gives an accepted call to the device's trace file and to its capture.

use super::arguments::effect_values;
use crate::abi::arguments::pointer;
use crate::abi::devices::with_host;
use crate::abi::trace_file;
use crate::device::Handle;
use crate::ffi::FNA3D_Device;
use crate::trace::Call;

/// # Safety
/// The host has written nothing but values in the reflection of an effect that the call names.
#[cold]
pub unsafe fn publish(device: *mut FNA3D_Device, created: u64, call: &Call) {
    trace_file::write(device, created, call);
    let values = if let Call::BeginPassRestore { effect } = call {
        // SAFETY: the caller promises that the effect's reflection is intact.
        Some((Handle(effect.0 as usize), unsafe { effect_values(device, pointer(Handle(effect.0 as usize))) }))
    } else {
        None
    };
    _ = with_host(device, |host| {
        let Some((capture, _)) = &mut host.debugging.capture else { return Ok(()) };
        if let Call::ApplyEffect { effect, pass, .. } = *call {
            let loaded = &host.effects.get(Handle(effect.0 as usize), "effect")?.loaded;
            let passes = loaded.effect().techniques().get(loaded.technique()).map(|technique| &technique.passes);
            capture.note_stages(passes.and_then(|it| it.get(pass as usize)).map_or([false; 2], |it| it.sets_stages()));
        }
        if let Some((effect, values)) = values
            && let Some(snapshot) = capture.effects.get_mut(&effect)
        {
            snapshot.values.get_or_insert(values);
        }
        capture.add(&mut host.device, call, created);
        Ok(())
    });
}
