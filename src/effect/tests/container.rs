use super::*;

#[test]
fn values_lie_in_rows_of_four() {
    let effect = load("float3 A[2] = { 1, 2, 3, 4, 5, 6 }; int B = -7; float3x2 C = { 1, 4, 2, 5, 3, 6 };");
    let rows = floats([1.0, 2.0, 3.0, 0.0, 4.0, 5.0, 6.0, 0.0]);
    assert_eq!(effect.defaults(), [&rows[..], &[(-7i32).cast_unsigned(), 0, 0, 0], &rows].concat());
    let matrix = &value(&effect, "C").ty;
    assert_eq!((matrix.rows, matrix.columns), (2, 3));
}

#[test]
fn a_nested_struct_has_its_defaults_and_strings() {
    let effect = load(EVERYTHING);
    let rig = value(&effect, "Stage");
    let words = &effect.defaults()[rig.words.clone()];
    assert_eq!((rig.ty.columns, rig.ty.members[0].columns, words.len()), (24, 16, 24));
    assert_eq!(words[..3], floats([1.0, 2.0, 3.0]));
    assert_eq!([words[4], words[8], words[12], words[16]], [4, 5f32.to_bits(), 6f32.to_bits(), 1]);
    assert_eq!(effect.objects()[words[20] as usize].text.as_deref(), Some(c"key"));
}

#[test]
fn every_member_of_every_struct_has_its_default() {
    let effect = load(
        "struct S { float A; float2 B[2]; int C; bool2 D; };
        S X[2] = { 1, 2, 3, 4, 5, -6, true, false, 7, 8, 9, 10, 11, 12, false, true };",
    );
    let numbers = |a: f32| floats([a, 0.0, 0.0, 0.0, a + 1.0, a + 2.0, 0.0, 0.0, a + 3.0, a + 4.0, 0.0, 0.0]);
    let first = [(-6i32).cast_unsigned(), 0, 0, 0, 1, 0, 0, 0];
    assert_eq!(effect.defaults(), [&numbers(1.0)[..], &first, &numbers(7.0), &[12, 0, 0, 0, 0, 1, 0, 0]].concat());
}

#[test]
fn the_wrapper_of_xna_4_is_skipped_and_counts_in_offsets() {
    let wrap = |code: &[u8]| [&[0xCF, 0x0B, 0xF0, 0xBC, 12, 0, 0, 0, 9, 9, 9, 9], code].concat();
    let code = assemble(EVERYTHING);
    assert_eq!(Effect::parse(&wrap(&code)).unwrap().defaults(), Effect::parse(&code).unwrap().defaults());
    let cut = &code[..code.len() - 40];
    assert_eq!(Effect::parse(&wrap(cut)).unwrap_err().offset, Effect::parse(cut).unwrap_err().offset + 12);
}

#[test]
fn a_shader_that_several_passes_have_is_loaded_once() {
    assert_eq!(load(EVERYTHING).shaders().len(), 3);
}

#[test]
fn debug_comments_and_empty_preshaders_are_ignored() {
    let comments = "dword 0x0002FFFE, 0x47554244, 0xFFFF, 0x0001FFFE, 0x53455250, 0x0000FFFE";
    let effect = load(&format!("technique {{ pass {{ PixelShader = asm {{ ps_1_1\n{comments}\nmov r0, v0 }}; }} }}"));
    assert!(effect.programs()[0].preshader.is_none() && effect.programs()[0].bindings.is_empty());
}

#[test]
fn an_effect_can_be_shared_between_threads() {
    let effect = Arc::new(load(EVERYTHING));
    assert_eq!(std::thread::spawn(move || effect.techniques().len()).join().unwrap(), 2);
}

#[test]
fn a_sampler_inside_a_struct_leaves_its_register_to_the_host() {
    let mut host = Host::new(load(
        "texture T; sampler Plain; struct S { float2 A; sampler M[2]; float B; };
        S X = { 1, 2, sampler_state { Texture = <T>; MinFilter = Linear; }, sampler_state { AddressU = Clamp; }, 3 };
        technique { pass { PixelShader = asm { ps_2_0
            bind c0, X, 2\n bind s0, X, 2\n bind s2, Plain\n add r0, c0, c1\n mov oC0, r0 }; } }",
    ));
    host.apply(0, 0);
    assert_eq!(host.register(Stage::Pixel, RegisterSet::Float, 0), floats([1.0, 2.0, 0.0, 0.0]));
    assert_eq!(host.register(Stage::Pixel, RegisterSet::Float, 1), floats([3.0, 0.0, 0.0, 0.0]));
    assert_eq!(Vec::from_iter(host.effect.programs()[0].samplers.iter().map(|sampler| sampler.register)), [2]);
}
