use super::*;

const PARAMETERS: &str = "float Real = 2.75; float Tenths = 0.7; int Whole = -3; int Index = 1; bool Flag = true;
    float4 Tint = { 1, 0.5, 0, 0.25 }; float Table[3] = { 4, 5, 6 };
    struct Inner { int A; float B[2]; }; struct Outer { bool C; Inner D; };
    Outer Nested[2] = { true, 1, 2, 3, false, 4, 5, 6 };";

/// The type and the words that a host finds in a state, which must be the same in a pass and in a sampler.
fn applied(state: &str) -> (Option<Scalar>, Vec<u32>) {
    let source = format!("{PARAMETERS} sampler S = sampler_state {{ {state}; }}; technique {{ pass {{ {state}; }} }}");
    let mut host = Host::new(load(&source));
    host.apply(0, 0);
    let [in_pass, in_sampler] =
        [&host.effect.techniques()[0].passes[0].states[0], &value(&host.effect, "S").samplers[0].states[0]]
            .map(|state| (state.value.ty.kind.scalar(), host.values[state.value.words.clone()].to_vec()));
    assert_eq!(in_pass, in_sampler, "{state}");
    in_pass
}

#[test]
fn a_result_is_converted_to_the_type_of_its_state() {
    use Scalar::{Bool, Float, Int};
    let cases = [
        ("MagFilter = float (Real)", Int, 2),
        ("StencilRef = float <Real>", Int, 2),
        ("StencilRef = float preshader { bind c0, Tenths\n mul oc0.x, c0.x, 10 }", Int, 7),
        ("StencilRef = float preshader { bind c0, Real\n neg oc0.x, c0.x }", Int, (-2i32).cast_unsigned()),
        ("StencilMask = preshader { mov oc0.x, 4294967293 }", Int, 0xFFFF_FFFD),
        ("DepthBias = int (Whole)", Float, (-3f32).to_bits()),
        ("MipMapLodBias = bool (Flag)", Float, 1f32.to_bits()),
        ("ZWriteEnable = float (Real)", Bool, 1),
        ("StencilEnable = <Whole>", Bool, 1),
        ("BlendFactor = <Whole>", Int, 0xFFFF_FFFD),
        ("BlendFactor = <Tint>", Int, 0x40FF_8000),
        ("BorderColor = float4 preshader { bind c0, Tint\n mul oc0, 2, c0 }", Int, 0x80FF_FF00),
        ("MaxAnisotropy = Table[Index]", Int, 5),
        ("MaxAnisotropy = Table[Whole]", Int, 4),
        ("StencilRef = <Nested[1].D.B[1]>", Int, 6),
    ];
    for (state, scalar, word) in cases {
        let (found, words) = applied(state);
        assert_eq!((found, words[0]), (Some(scalar), word), "{state}");
    }
}

#[test]
fn a_value_may_be_a_row_of_any_length() {
    // State 125 is a transform.
    for length in [1, 3, 5, 16, 1000] {
        let numbers = Vec::from_iter((1..=length).map(|number| number as f32));
        let (_, words) = applied(&format!("125 = {}", format!("{numbers:?}").replace('[', "{").replace(']', "}")));
        assert_eq!(words[..length], *bytemuck::cast_slice::<f32, u32>(&numbers));
    }
}

#[test]
fn every_component_of_a_row_is_computed() {
    // State 133 is a light's colour.
    for right_side in ["float4 <Tint>", "float4 preshader { bind c0, Tint\n mov oc0, c0 }"] {
        assert_eq!(applied(&format!("133 = {right_side}")).1, floats([1.0, 0.5, 0.0, 0.25]));
    }
}
