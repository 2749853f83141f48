use std::f32::consts::{FRAC_PI_2, FRAC_PI_4, PI};

use super::*;
use crate::effect::preshader::{InputSnapshot, Registers};

const PARAMETERS: &str = "float4 A = { 0.25, -4, 0, 1 }; float4 B = { 2, -4, -1, 8 }; int N = 1;";

pub fn with_preshader(code: &str) -> String {
    format!(
        "{PARAMETERS} technique {{ pass {{ VertexShader = asm {{ vs_2_0
            preshader {{ bind c0, A\n bind c1, B\n bind c2, N\n {code} }}
            mov oPos, c0 }}; }} }}"
    )
}

#[test]
fn every_operation_gives_its_value() {
    const INFINITY: f32 = f32::INFINITY;
    let cases = [
        ("mov oc0.yz, c1.zw", [0.0, -1.0, 8.0, 0.0]),
        ("neg oc0, c1", [-2.0, 4.0, 1.0, -8.0]),
        ("rcp oc0, c0", [4.0, -0.25, INFINITY, 1.0]),
        ("frc oc0, (1.5, -0.25, 0, 3)", [0.5, 0.75, 0.0, 0.0]),
        ("exp oc0, (1, 0, -1, -inf)", [2.0, 1.0, 0.5, 0.0]),
        ("log oc0, c0", [-2.0, 2.0, 0.0, 0.0]),
        ("rsq oc0, c0", [2.0, 0.5, INFINITY, 1.0]),
        ("sin oc0.xy, c0.zw\n cos oc0.zw, c0.zw", [0.0, 0.841_471, 1.0, 0.540_302_3]),
        ("asin oc0.x, c0.w\n acos oc0.y, c1.z\n atan oc0.z, c0.w", [FRAC_PI_2, PI, FRAC_PI_4, 0.0]),
        ("atan2 oc0.xy, c0.zw, (-1, 0)", [PI, FRAC_PI_2, 0.0, 0.0]),
        ("min oc0, c0, c1", [0.25, -4.0, -1.0, 1.0]),
        ("max oc0, c0.w, c1", [2.0, 1.0, 1.0, 8.0]),
        ("lt oc0, c0, c1", [1.0, 0.0, 0.0, 1.0]),
        ("ge oc0, c0, c1", [0.0, 1.0, 1.0, 0.0]),
        ("add oc0, c2.x, c1", [3.0, -3.0, 0.0, 9.0]),
        ("mul oc0, c0, c1", [0.5, 16.0, 0.0, 8.0]),
        ("div oc0, c0, c1", [0.125, 1.0, 0.0, 0.125]),
        ("cmp oc0, c0, c1, (9, 9, 9, 9)", [2.0, 9.0, -1.0, 8.0]),
        ("movc oc0, c0, c1, (9, 9, 9, 9)", [2.0, -4.0, 9.0, 8.0]),
        ("mov oc0, c1\n dot oc0.y, c0.xyz, c1.xyz", [2.0, 16.5, -1.0, 8.0]),
        ("dotswiz oc0.x, c0.w, c0.y, c0.x, c1.x, c1.z, c1.w", [8.0, 0.0, 0.0, 0.0]),
        ("mov oc0, c0[c2.x]", [2.0, -4.0, -1.0, 8.0]),
        ("mov oc0, c1[c1.z]", [0.25, -4.0, 0.0, 1.0]),
        ("mov oc0.x, c0[c1.w].x\n mov oc0.y, c0[c1.y].x", [0.0; 4]),
        ("mov r0, c1\n mov r0.yzw, r0.xyz\n mov oc0, r0", [2.0, 2.0, -4.0, -1.0]),
        ("mov oc0.x, 3\n add oc0.y, oc0.x, r9.w", [3.0, 3.0, 0.0, 0.0]),
        // pow(0, 0), as the compiler writes it.
        ("log r0.x, c0.z\n mul r0.x, r0.x, c0.z\n exp oc0.x, r0.x", [1.0, 0.0, 0.0, 0.0]),
    ];
    for (code, expected) in cases {
        let mut host = Host::new(load(&with_preshader(code)));
        host.apply(0, 0);
        let results: &[f32] = bytemuck::cast_slice(host.register(Stage::Vertex, RegisterSet::Float, 0));
        let close = |(result, expected): (&f32, f32)| *result == expected || (result - expected).abs() < 1e-6;
        assert!(results.iter().zip(expected).all(close), "{code}: {results:?}");
    }
}

#[test]
fn noise_is_one_smooth_component_that_is_zero_at_whole_numbers() {
    let mut host = Host::new(load(&with_preshader("mov oc0, c1\n noise oc0.xy, c0.xy")));
    let mut noise = |x: f32, y: f32| {
        host.set("A", &floats([x, y, 0.5, 0.5]));
        host.apply(0, 0);
        let register = host.register(Stage::Vertex, RegisterSet::Float, 0);
        assert_eq!(register[1..], floats([-4.0, -1.0, 8.0]));
        f32::from_bits(register[0])
    };
    assert_eq!([noise(0.0, 0.0), noise(-3.0, 7.0), noise(1e30, 2.0)], [0.0; 3]);
    assert_ne!(noise(0.5, 0.25), noise(0.5, 1.25));
    let line = Vec::from_iter((-2000..2000).map(|step| noise(step as f32 / 100.0, 0.3)));
    assert!(line.windows(2).all(|pair| pair[0].abs() <= 1.0 && (pair[0] - pair[1]).abs() < 0.03));
    assert!(line.iter().any(|&value| value > 0.3) && line.iter().any(|&value| value < -0.3));
}

#[test]
fn results_reach_float_int_and_bool_registers_and_follow_the_inputs() {
    let mut host = Host::new(load(EVERYTHING));
    for (mode, green, on) in [(2, 0.5, 1), (2, 0.5, 1), (2, 0.25, 0), (5, 0.25, 0)] {
        host.set("Mode", &[mode]);
        host.set("Tint", &floats([1.0, green, 0.0, 2.0]));
        // Another preshader runs in between.
        host.apply(0, 1);
        host.apply(0, 0);
        let scaled = [1.0, green, 0.0, 2.0].map(|number| number * mode as f32);
        assert_eq!(host.register(Stage::Vertex, RegisterSet::Float, 8), floats(scaled));
        assert_eq!(host.register(Stage::Vertex, RegisterSet::Int, 1)[0], mode + 2);
        assert_eq!(host.register(Stage::Vertex, RegisterSet::Bool, 2), [on]);
    }
}

#[test]
fn a_preshader_runs_only_when_something_that_it_read_has_changed() {
    let effect = load(&(with_preshader("mov oc0, c0[c2.x]") + "float Other;"));
    let preshader = effect.programs()[0].preshader.as_ref().unwrap();
    let (mut values, mut inputs, mut registers) =
        (effect.defaults().to_vec(), InputSnapshot::default(), Registers::default());
    let [three, five, nan] = [3.0, 5.0, f32::NAN].map(f32::to_bits);
    // N chooses between A and B. Each step has the result, if it runs.
    let steps = [
        ("N", 1, Some(2.0f32.to_bits())),
        ("N", 1, None),
        ("Other", five, None),
        ("A", three, None),
        ("B", five, Some(five)),
        ("N", 0, Some(three)),
        ("B", three, None),
        ("A", nan, Some(nan)),
        ("A", nan, None),
        ("N", 7, Some(0)),
        ("N", 1, Some(three)),
    ];
    for (step, (name, word, expected)) in steps.into_iter().enumerate() {
        values[value(&effect, name).words.start] = word;
        let ran = preshader.run_if_changed(&values, &mut inputs, &mut registers);
        assert_eq!(ran.then(|| (preshader.results(&registers)[0] as f32).to_bits()), expected, "step {step}");
    }
}

#[test]
fn the_disassembly_is_the_source() {
    let code = "mul r1.yz, c2.x, (0.5, -2.0)\ndot oc0.w, c0[r1.y], c1\ncmp ob1.x, c0.x, r1.z, (1.0)\nmov oi2.x, c2.x\n";
    assert_eq!(load(&with_preshader(code)).programs()[0].preshader.as_ref().unwrap().to_string(), code);
}
