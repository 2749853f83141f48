use super::*;
use crate::effect::program::CopyRange;
use RegisterSet::{Bool, Float, Int};
use Stage::{Pixel, Vertex};

#[test]
fn parameters_reach_registers_of_every_set() {
    let mut host = Host::new(load(EVERYTHING));
    let bones: Vec<u32> = (100..124).collect();
    host.set("Bones", &bones);
    host.set("Mode", &[3]);
    host.set("Flags", &[0, 7]);
    let lamps: Vec<u32> = (200..232).collect();
    host.set("Lamps", &lamps);
    host.apply(0, 0);
    assert_eq!(host.register(Vertex, Float, 5), &bones[20..]);
    assert_eq!(host.register(Vertex, Int, 0), [3, 0, 1, 0], "a loop's count, start and step");
    assert_eq!(host.register(Vertex, Bool, 1), [1]);
    assert_eq!(host.register(Pixel, Float, 5), floats([220.0, 0.0, 0.0, 0.0]), "the second lamp's Count");
}

#[test]
fn types_are_converted_to_their_registers() {
    let host = vertex_pass(
        "int2 I = { -2, 3 }; bool B = true; float3 F = { 2, 0, -1 };",
        "bind c0, I\n bind c1, B\n bind i0, F\n bind b0, F\n rep i0\n if b1\n add oPos, c0, c1\n endif\n if b2\n endif\n endrep",
    );
    assert_eq!(host.register(Vertex, Float, 0), floats([-2.0, 3.0, 0.0, 0.0]));
    assert_eq!(host.register(Vertex, Float, 1), floats([1.0, 0.0, 0.0, 0.0]));
    assert_eq!(host.register(Vertex, Int, 0), [2, 0, u32::MAX, 0]);
    assert_eq!([host.register(Vertex, Bool, 1), host.register(Vertex, Bool, 2)], [[0], [1]]);
}

#[test]
fn a_binding_stops_at_its_count_and_at_its_parameters_end() {
    let host = vertex_pass(
        "float A[2] = { 1, 2 }; float B = 3; float C = 4;",
        "bind c0, A, 1\n bind c2, B, 9\n m4x4 oPos, r0, c0",
    );
    let firsts = [0, 1, 2, 3].map(|register| host.register(Vertex, Float, register)[0]);
    assert_eq!(firsts, floats([1.0, 0.0, 3.0, 0.0]));
}

#[test]
fn a_parameter_does_not_replace_a_literal_that_an_index_can_reach() {
    let host = vertex_pass("float A[2] = { 1, 2 };", "bind c0, A\n def c1, 5, 6, 7, 8\n mov oPos, c0[a0.x]");
    assert_eq!(host.blocks[0].as_ref().unwrap().1[..8], floats([1.0, 0.0, 0.0, 0.0, 5.0, 6.0, 7.0, 8.0]));
}

#[test]
fn neighbouring_parameters_are_copied_as_one_run() {
    let host = vertex_pass(
        "float4x4 A; float B; float Unread; float2 C;",
        "bind c9, C\n bind c4, B\n bind c0, A\n bind c5, Unread\n m4x4 r0, c4, c0\n add oPos, r0, c9",
    );
    assert_eq!(
        host.effect.programs()[0].copies,
        [CopyRange { from: 0, to: 0, length: 20 }, CopyRange { from: 24, to: 20, length: 4 }]
    );
}

#[test]
fn an_expression_chooses_among_shaders_and_the_other_stage_is_left() {
    let mut host = Host::new(load(EVERYTHING));
    let [_, sky] = host.apply(0, 0);
    let [none, bumped] = host.apply(1, 0);
    assert!(none.is_none() && bumped.is_some() && sky != bumped);
    // Order is 1, 0, 1, and reads 0 outside itself.
    for (mode, expected) in [(0, bumped), (1, sky), (2, bumped), (1000, sky), (u32::MAX, sky)] {
        host.set("Mode", &[mode]);
        assert_eq!(host.apply(0, 1), [None, expected], "mode {mode}");
    }
    host.set("Mode", &[0]);
    for (index, expected) in [(2, bumped), (u32::MAX, sky)] {
        host.set("Order", &[index]);
        assert_eq!(host.apply(0, 1), [None, expected], "index {index} takes the nearer end");
    }
}

#[test]
fn a_number_of_any_type_chooses_a_shader() {
    let mut host = Host::new(load(
        "int Whole = 2; bool Flag = true; float Real = 1.9; float Tenths = 0.2;
        pixelshader P[3] = { asm { ps_1_1 }, asm { ps_2_0 }, asm { ps_3_0 } };
        technique {
            pass { PixelShader = P[Whole]; }
            pass { PixelShader = P[Flag]; }
            pass { PixelShader = P[Real]; }
            pass { PixelShader = P[preshader { bind c0, Tenths\n div oc0.x, 0.4, c0.x }]; }
        }",
    ));
    assert_eq!([0, 1, 2, 3].map(|pass| host.apply(0, pass)[1]), [2, 1, 1, 2].map(Some));
    for (whole, flag, expected) in [(1, 0, [1, 0]), (0, 7, [0, 1]), (u32::MAX, u32::MAX, [0, 1])] {
        host.set("Whole", &[whole]);
        host.set("Flag", &[flag]);
        assert_eq!([0, 1].map(|pass| host.apply(0, pass)[1]), expected.map(Some));
    }
}

#[test]
fn the_later_of_two_shaders_for_a_stage_counts() {
    let source = "technique { pass { PixelShader = asm { ps_1_1 }; PixelShader = asm { ps_2_0 }; } }";
    assert_eq!(Host::new(load(source)).apply(0, 0), [None, Some(1)]);
}

#[test]
fn computed_states_follow_their_parameters() {
    let mut host = Host::new(load(EVERYTHING));
    for (mode, last, expected) in [(1, 200, [200, 1, 1]), (3, u32::MAX, [u32::MAX, 0, 3])] {
        host.set("Mode", &[mode]);
        host.set("Order", &[0, 0, 0, 0, 0, 0, 0, 0, last]);
        host.apply(0, 0);
        let render = &host.effect.techniques()[0].passes[0].states;
        let states = [&render[2], &render[3], &value(&host.effect, "Plain").samplers[0].states[2]];
        assert_eq!(states.map(|state| host.values[state.value.words.start]), expected);
    }
}

#[test]
fn bump_states_reach_the_shader() {
    let mut host = Host::new(load(EVERYTHING));
    host.set("Mode", &[0]);
    let shader = host.apply(0, 1)[1].unwrap();
    let slot = host.effect.shaders()[shader].constants().bump_slot(1).unwrap();
    assert_eq!(host.blocks[1].as_ref().unwrap().1[slot..][..6], floats([0.0, 0.5, 0.0, 0.0, 0.0, 1.0]));
}
