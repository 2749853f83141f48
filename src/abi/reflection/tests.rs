use std::ffi::{CStr, c_char};
use std::mem::offset_of;

use super::*;
use crate::effect::tests::EVERYTHING;

fn everything() -> LoadedEffect {
    LoadedEffect::new(Effect::parse(&fnavk_asm::effect(EVERYTHING).unwrap()).unwrap().into())
}

fn list<'a, T>(first: *const T, count: impl TryInto<usize>) -> &'a [T] {
    // SAFETY: the tests pass arrays of a reflection that is still alive.
    if first.is_null() { &[] } else { unsafe { std::slice::from_raw_parts(first, count.try_into().ok().unwrap()) } }
}

fn text<'a>(text: *const c_char) -> &'a str {
    // SAFETY: the reflection's texts are C strings, which live as long as it does.
    unsafe { CStr::from_ptr(text) }.to_str().unwrap()
}

fn root(loaded: &LoadedEffect) -> MOJOSHADER_effect {
    list(loaded.as_ptr(), 1)[0]
}

fn parameter(loaded: &LoadedEffect, name: &str) -> MOJOSHADER_effectParam {
    *list(root(loaded).params, root(loaded).param_count).iter().find(|it| text(it.value.name) == name).unwrap()
}

fn first_word(value: &MOJOSHADER_effectValue) -> u32 {
    list(value.values.cast(), 1)[0]
}

fn set_mode(loaded: &LoadedEffect, mode: u32) {
    // SAFETY: the parameter has four words.
    unsafe { parameter(loaded, "Mode").value.values.cast::<u32>().write(mode) };
}

fn object_text<'a>(loaded: &LoadedEffect, value: &MOJOSHADER_effectValue) -> &'a str {
    // SAFETY: strings and sampler maps have their text in the same place.
    text(unsafe { list(root(loaded).objects, root(loaded).object_count)[first_word(value) as usize].string.string })
}

#[test]
#[cfg(target_pointer_width = "64")]
fn the_structs_have_the_layout_that_fna_declares() {
    assert_eq!([size_of::<MOJOSHADER_effectValue>(), offset_of!(MOJOSHADER_effectValue, values)], [64, 56]);
    assert_eq!([size_of::<MOJOSHADER_effectParam>(), size_of::<MOJOSHADER_effectState>()], [80, 72]);
    assert_eq!([size_of::<MOJOSHADER_effectTechnique>(), size_of::<MOJOSHADER_effectPass>()], [40, 40]);
    assert_eq!([size_of::<MOJOSHADER_effectObject>(), size_of::<MOJOSHADER_symbolStructMember>()], [72, 40]);
    assert_eq!([size_of::<MOJOSHADER_effectStateChanges>(), size_of::<MOJOSHADER_samplerStateRegister>()], [48, 24]);
    assert_eq!(offset_of!(MOJOSHADER_effect, objects), 56);
}

#[test]
fn a_host_reads_types_annotations_and_strings() {
    let loaded = everything();
    let shape = |name| {
        let MOJOSHADER_effectValue { r#type: info, value_count, .. } = parameter(&loaded, name).value;
        (info.parameter_class, info.parameter_type, [info.rows, info.columns, info.elements, value_count])
    };
    assert_eq!(shape("Bones"), (MOJOSHADER_SYMCLASS_MATRIX_ROWS, MOJOSHADER_SYMTYPE_FLOAT, [3, 4, 2, 24]));
    assert_eq!(shape("Lamps"), (MOJOSHADER_SYMCLASS_STRUCT, MOJOSHADER_SYMTYPE_VOID, [1, 16, 2, 32]));
    assert_eq!(shape("Night"), (MOJOSHADER_SYMCLASS_OBJECT, MOJOSHADER_SYMTYPE_TEXTURECUBE, [0, 0, 0, 1]));
    assert_eq!(shape("Plain"), (MOJOSHADER_SYMCLASS_OBJECT, MOJOSHADER_SYMTYPE_SAMPLER2D, [0, 0, 0, 3]));
    let lamp = parameter(&loaded, "Lamps").value.r#type;
    let members: Vec<_> = list(lamp.members, lamp.member_count).iter().map(|member| text(member.name)).collect();
    assert_eq!(members, ["Direction", "Count", "Weights"]);

    let tint = parameter(&loaded, "Tint");
    let [label, range] = list(tint.annotations, tint.annotation_count) else { panic!() };
    assert_eq!([text(tint.value.semantic), text(label.name), object_text(&loaded, label)], ["COLOR", "Label", "Tint"]);
    assert_eq!(list(range.values.cast::<f32>(), range.value_count), [0.0, 2.0, 0.0, 0.0]);
    assert!(range.semantic.is_null());
    assert_eq!(object_text(&loaded, &parameter(&loaded, "Title").value), "Everything");

    let technique = list(root(&loaded).techniques, root(&loaded).technique_count)[0];
    let pass = list(technique.passes, technique.pass_count)[0];
    let notes = [technique.annotations, pass.annotations].map(|first| text(list(first, 1)[0].name));
    assert_eq!(([text(technique.name), text(pass.name)], notes), (["Day", "Fixed"], ["Quality", "Last"]));
}

#[test]
fn apply_lists_states_and_samplers_as_fna_reads_them() {
    let (mut loaded, mut changes) = (everything(), MOJOSHADER_effectStateChanges::default());
    set_mode(&loaded, 3);
    loaded.apply(0, &mut changes).unwrap();
    let states = list(changes.render_state_changes, changes.render_state_change_count);
    let states: Vec<_> = states.iter().map(|state| (state.r#type, first_word(&state.value))).collect();
    assert_eq!((states.len(), &states[..4]), (6, &[(8, 3), (98, 0.25f32.to_bits()), (27, 1), (0, 0)][..]));

    let [plain] = list(changes.vertex_sampler_state_changes, changes.vertex_sampler_state_change_count) else {
        panic!()
    };
    let address = list(plain.sampler_states, plain.sampler_state_count)[2];
    assert_eq!((address.r#type, first_word(&address.value)), (MOJOSHADER_SAMP_ADDRESSU, 3));
    let [day, night] = list(changes.sampler_state_changes, changes.sampler_state_change_count) else { panic!() };
    for (sampler, register, name, texture) in
        [(plain, 1, "Plain", "Day"), (day, 2, "Skies", "Day"), (night, 3, "Skies[1]", "Night")]
    {
        let value = parameter(&loaded, name).value;
        assert_eq!((sampler.sampler_register, sampler.sampler_name), (register, value.name), "the same pointer");
        let state = list(value.values.cast::<MOJOSHADER_effectSamplerState>(), value.value_count)[0];
        assert_eq!((state.r#type, object_text(&loaded, &state.value)), (MOJOSHADER_SAMP_TEXTURE, texture));
    }

    set_mode(&loaded, 1);
    loaded.apply(1, &mut changes).unwrap();
    assert_eq!((changes.vertex_sampler_state_change_count, changes.sampler_state_change_count), (0, 2));
    assert!(loaded.apply(2, &mut changes).is_none());
    assert_eq!((changes.render_state_change_count, changes.sampler_state_change_count), (0, 0));
}

#[test]
fn only_an_effects_own_techniques_are_taken() {
    let (mut loaded, other) = (everything(), everything());
    let first = root(&loaded).techniques;
    for wrong in [
        ptr::null_mut(),
        root(&other).techniques,
        first.wrapping_add(2),
        first.wrapping_sub(1),
        first.wrapping_byte_add(8),
    ] {
        assert!(!loaded.set_technique(wrong));
    }
    assert_eq!(loaded.pass_count(), 2);
    assert!(loaded.set_technique(first.wrapping_add(1)));
    assert_eq!((loaded.pass_count(), root(&loaded).current_technique), (1, first.wrapping_add(1).cast_const()));
}

#[test]
fn a_duplicate_takes_the_values_and_technique_and_outlives_its_source() {
    let mut source = everything();
    set_mode(&source, 7);
    source.set_technique(root(&source).techniques.wrapping_add(1));
    let copy = source.duplicate();
    set_mode(&source, 8);
    assert!(Arc::ptr_eq(source.effect(), copy.effect()));
    drop(source);
    assert_eq!((first_word(&parameter(&copy, "Mode").value), copy.technique()), (7, 1));
}

#[test]
fn a_host_that_overwrites_the_structs_does_not_change_what_is_applied() {
    let constants = |loaded: &mut LoadedEffect, pass| {
        loaded.apply(pass, &mut <_>::default()).unwrap().map(|stage| stage.map(|it| (it.shader, it.constants.to_vec())))
    };
    let (mut loaded, mut untouched) = (everything(), everything());
    let (root, shaders) = (root(&loaded), parameter(&loaded, "Looks").value.values);
    // SAFETY: these are the arrays' own lengths.
    unsafe {
        shaders.cast::<u32>().write_bytes(0xAA, 2);
        root.params.write_bytes(0xAA, root.param_count as usize);
        root.techniques.write_bytes(0xAA, root.technique_count as usize);
        root.objects.write_bytes(0xAA, root.object_count as usize);
        loaded.as_ptr().write_bytes(0xAA, 1);
    }
    for pass in 0..2 {
        assert_eq!(constants(&mut loaded, pass), constants(&mut untouched, pass));
        assert_eq!(constants(&mut loaded.duplicate(), pass), constants(&mut untouched, pass));
    }
}

#[test]
fn an_effect_with_no_technique_has_no_pass() {
    let mut loaded =
        LoadedEffect::new(Effect::parse(&fnavk_asm::effect("float A;").unwrap()).unwrap().into()).duplicate();
    assert!(
        !loaded.set_technique(ptr::null())
            && loaded.pass_count() == 0
            && loaded.apply(0, &mut <_>::default()).is_none()
    );
}

#[test]
fn a_refused_effect_is_empty_but_for_its_error() {
    let error = Effect::parse(&[1, 9, 0xFF, 0xFE, 99, 0, 0, 0]).unwrap_err();
    let root = list(refused(&error), 1)[0];
    assert_eq!([root.error_count, root.param_count, root.technique_count, root.object_count], [1, 0, 0, 0]);
    let reported = list(root.errors, 1)[0];
    assert_eq!((text(reported.error), reported.error_position), (&*error.to_string(), 8));
}
