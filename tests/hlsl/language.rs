//! The parts of the language that random programs do not reach.

use crate::harness::*;
use crate::{draw_at, effect_around, load};

const A: Color = [0.3, -0.7, 1.9, 2.5];
const B: Color = [0.6, 0.2, -1.1, 4.0];

fn each(function: impl Fn(f32, f32) -> f32) -> Color {
    [0, 1, 2, 3].map(|lane| function(A[lane], B[lane]))
}

/// Runs all the bodies as the cases of one shader: on inputs, on parameters, and on constants.
fn check(profiles: &[&str], declarations: &str, cases: &[(&str, Color)]) {
    on_gpu(|gpu| {
        let mut drawn = Vec::new();
        for profile in profiles {
            for arguments in ["a, b", "A, B", "float4(0.3, -0.7, 1.9, 2.5), float4(0.6, 0.2, -1.1, 4)"] {
                // Few enough to fit the constant registers of ps_2_0.
                for some in cases.chunks(6) {
                    let bodies =
                        some.iter().enumerate().map(|(index, case)| format!("if (Case == {index}) {{ {} }}\n", case.0));
                    let functions = format!(
                        "int Case; float4 A, B; {declarations}
                        float4 Cases(float4 a, float4 b) {{ {} return -1; }}
                        float4 Run(float4 a, float4 b) {{ return Cases({arguments}); }}",
                        String::from_iter(bodies)
                    );
                    let (effect, target) =
                        (load(gpu, &effect_around(&functions, profile)), gpu.bind_float_target(6, 1));
                    effect.set("A", &A);
                    effect.set("B", &B);
                    for index in 0..some.len() {
                        effect.set("Case", &[index as i32]);
                        draw_at(gpu, effect, index, A, B);
                    }
                    drawn.push((profile, arguments, some, target));
                }
            }
        }
        for (profile, arguments, some, target) in drawn {
            let picture = gpu.resolved(target);
            for (x, (body, expected)) in (0..).zip(some) {
                let found = picture.at(x, 0);
                assert!(
                    is_near(found, *expected, 1e-3),
                    "{profile} on {arguments}: {body} gave {found:?}, not {expected:?}"
                );
            }
        }
    });
}

#[test]
fn intrinsics_compute_their_functions() {
    let length = |vector: Color| vector.iter().map(|lane| lane * lane).sum::<f32>().sqrt();
    let smooth = |x: f32| (x / 2.0).clamp(0.0, 1.0).powi(2) * (3.0 - 2.0 * (x / 2.0).clamp(0.0, 1.0));
    let cases = [
        ("return sin(a * 3);", each(|a, _| (a * 3.0).sin())),
        ("float4 s, c; sincos(a, s, c); return s + 2 * c;", each(|a, _| a.sin() + 2.0 * a.cos())),
        ("return tan(a);", each(|a, _| a.tan())),
        ("return asin(a / 3) + 2 * acos(b / 4);", each(|a, b| (a / 3.0).asin() + 2.0 * (b / 4.0).acos())),
        ("return atan(a);", each(|a, _| a.atan())),
        ("return atan2(a, -b);", each(|a, b| a.atan2(-b))),
        ("return sinh(a) + 2 * cosh(a) + tanh(b);", each(|a, b| a.sinh() + 2.0 * a.cosh() + b.tanh())),
        ("return exp(a) + exp2(b);", each(|a, b| a.exp() + b.exp2())),
        (
            "return log(abs(a)) + 2 * log2(abs(b)) + log10(a * a);",
            each(|a, b| a.abs().ln() + 2.0 * b.abs().log2() + (a * a).log10()),
        ),
        ("return pow(abs(a), b) + pow(a, 3) + pow(a - a.x, 1.5).x;", each(|a, b| a.abs().powf(b) + a.powi(3))),
        ("return sqrt(abs(a)) + rsqrt(abs(b)) + a / b;", each(|a, b| a.abs().sqrt() + b.abs().sqrt().recip() + a / b)),
        ("return fmod(a * 3, b) + round(b) + trunc(a);", each(|a, b| a * 3.0 % b + b.round() + a.trunc())),
        (
            "return smoothstep(0, 2, a) + radians(b) + degrees(a);",
            each(|a, b| smooth(a) + b.to_radians() + a.to_degrees()),
        ),
        (
            "float4 whole; float4 rest = modf(a, whole); return rest + 10 * whole;",
            each(|a, _| a.fract() + 10.0 * a.trunc()),
        ),
        ("float4 e; float4 m = frexp(abs(a), e); return m + 10 * e;", [-9.4, 0.7, 10.95, 20.625]),
        ("return ldexp(a, b);", each(|a, b| a * b.exp2())),
        ("return normalize(a) + length(b);", each(|a, _| a / length(A) + length(B))),
        ("return float4(cross(a.xyz, b.xyz), distance(a, b));", [0.39, 1.47, 0.48, length(each(|a, b| a - b))]),
        (
            "return float4(reflect(a.xyz, float3(0, 1, 0)), determinant(float3x3(a.xyz, b.xyz, 1, 2, 3)));",
            [0.3, 0.7, 1.9, 4.77],
        ),
        (
            "return float4(refract(float2(b.x, -0.8), float2(0, 1), 0.5), faceforward(a.xy, a.zw, b.zw));",
            [0.3, -0.953_939, -0.3, 0.7],
        ),
        ("return lit(a.x, b.x, 2) + lit(a.y, b.x, 2);", [2.0, 0.3, 0.36, 2.0]),
        (
            "return float4(isinf(exp2(float2(a.w * 900, a.x))), isfinite(exp2(float2(a.w * 900, a.x))));",
            [1.0, 0.0, 0.0, 1.0],
        ),
        ("return dst(a, b);", [1.0, -0.14, 1.9, 4.0]),
        ("return float4(any(a > 2), all(a > 0), any(a > 3), all(b));", [1.0, 0.0, 0.0, 1.0]),
        ("return D3DCOLORtoUBYTE4(saturate(a));", [255.0, 0.0, 76.0, 255.0]),
    ];
    check(&["vs_1_1", "ps_2_0", "ps_3_0"], "", &cases);
}

#[test]
fn types_calls_and_statements_follow_hlsl() {
    let declarations = "
        struct Light { float3 color; float power[2]; };
        Light Lights[2] = { { 1, 2, 3, 4, 5 }, { float3(6, 7, 8), { 9, 10 } } };
        float3x2 Tall = { 1, 2, 3, 4, 5, 6 };
        row_major float2x3 Wide[2] = { 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12 };
        static const int Size = 1 << 1;
        static int calls;
        typedef vector<half, 2> Pair;
        float Kind(int x) { return 1; }
        float Kind(float x) { return 2; }
        float Kind(float2 x, float more = 0) { return 3 + more; }
        float Later(float x);
        float Later(float x) { return x + ++calls; }
        void Swap(inout float x, inout float y) { float old = x; x = y; y = old; }
        float saturate(float3 x, float y) { return y; }";
    let cases = [
        ("return float4(Lights[1].color, Lights[(int)a.z].power[0]);", [6.0, 7.0, 8.0, 9.0]),
        ("return float4(mul(float3(1, 10, 100), Tall), Tall._m21, Tall[1].x);", [531.0, 642.0, 6.0, 3.0]),
        ("return float4(mul(Wide[a.z], float3(1, 10, 100)), transpose(Wide[0])[2]);", [987.0, 1320.0, 3.0, 6.0]),
        (
            "float2x2 m = mul(float2x2(a), float2x2(0, 1, 2, 0)); m._12_21 = m._21_12; return float4(m);",
            [-1.4, 5.0, 0.3, 1.9],
        ),
        ("return float4(Kind(1), Kind(a.x), Kind((Pair)a), Kind(a.xy, 4));", [1.0, 2.0, 3.0, 7.0]),
        (
            "calls = 0; float first = Later(0); return float4(first, Later(10), calls, saturate(a.xyz, 5) + saturate(a.w));",
            [1.0, 12.0, 2.0, 6.0],
        ),
        ("Swap(a.x, a.w); Swap(a[1], b.y); return a;", [2.5, 0.2, 1.9, 0.3]),
        (
            "Light light = (Light)0; light.power[1] = 3; float flat[5] = (float[5])light; return flat[4] + flat[0];",
            [3.0; 4],
        ),
        (
            "float3 cut = a; int whole = -a.w; bool flag = a.y; return float4(cut.z, whole, flag, 7 / 2);",
            [1.9, -2.0, 1.0, 3.0],
        ),
        ("float x[Size] = { 1, 2 }; int i = 0; x[i++] += 5; return float4(x, i, (i--, i));", [6.0, 2.0, 1.0, 0.0]),
        (
            "int n = 0; bool both = a.x > 5 && ++n; for (int k = 0; k < 3; k++); return float4(n, both, k, 0.5.x);",
            [1.0, 0.0, 3.0, 0.5],
        ),
        (
            "float4 r = 0; for (int k = 0; k < 4; k++) switch (k + (int)a.z) { case 1: r[k] += 1; case 2: r[k] += 2; break; default: r[k] = 9; case 4: r[k] += 4; } return r;",
            [3.0, 2.0, 13.0, 4.0],
        ),
        ("float sum = 0; for (int k = 0; k < b.w - 2; k++) sum += Lights[k].power[1]; return sum;", [15.0; 4]),
        ("float x = a.x; [unroll(8)] while (x < 4) x *= 2; return x;", [4.8; 4]),
        (
            "float x = a.x, y = b.x; [loop] for (int k = 0; k < 301 - 298; k++) Swap(x, y); return float4(x, y, 0, 0);",
            [0.6, 0.3, 0.0, 0.0],
        ),
        ("float x = 0; for (int k = 0; k < 300; k++) x += k % 2; return x * a.x;", [45.0; 4]),
    ];
    check(&["vs_2_0", "ps_2_0", "ps_3_0"], declarations, &cases);
}

/// FNA3D crashes on cloning an effect in which they have none.
#[test]
fn unnamed_techniques_and_passes_have_empty_names() {
    let effect = FNA3D::effect::Effect::parse(&fnavk_hlsl::effect("technique { pass { } }").unwrap()).unwrap();
    let technique = &effect.techniques()[0];
    assert_eq!([technique.name.as_deref(), technique.passes[0].name.as_deref()], [Some(c""); 2]);
}

#[test]
fn a_state_of_many_numbers_has_no_row_that_overruns_fna3d() {
    let source =
        "float4x3 World; technique { pass { WorldTransform[0] = <World>; ViewTransform = { 1, 2, 3, 4, 5 }; } }";
    let effect = FNA3D::effect::Effect::parse(&fnavk_hlsl::effect(source).unwrap()).unwrap();
    let shapes =
        effect.techniques()[0].passes[0].states.iter().map(|state| (state.value.ty.columns, state.value.ty.elements));
    assert_eq!(Vec::from_iter(shapes), [(1, 12), (1, 5)]);
}

#[test]
fn lookups_read_the_samplers_in_their_slots() {
    on_gpu(|gpu| {
        let declarations = "sampler Unused : register(s0); sampler Second; sampler Third[2];
            struct Pair { sampler image; float scale; };
            float4 Read(Pair pair, float2 at) { return tex2D(pair.image, at) * pair.scale; }";
        let cases = [
            ("ps_2_0", "tex2D(Second, a.zw)", 1.0),
            ("ps_2_0", "tex1D(Second, a.z)", 1.0),
            ("ps_2_0", "tex2Dproj(Second, float4(a.xy, 0, 1.0 / 3))", 1.0),
            ("ps_2_0", "tex2Dbias(Second, a) + tex2D(Third[1], -a.xy + 1)", 0.5),
            ("ps_2_a", "tex2D(Second, a.wz, ddx(a.xy), ddy(a.xy)) + fwidth(a.x)", 1.0),
            ("ps_3_0", "tex2Dlod(Second, float4(0.75, 0.75, 0, 0))", 1.0),
            ("ps_3_0", "Read(pair, a.zw)", 2.0),
            ("vs_3_0", "tex2Dlod(Second, a.zwxx)", 1.0),
        ];
        let two_texels = gpu.texture_of(&Picture::from_fn(2, 1, |x, _| [x as f32; 4]));
        gpu.set_texture(1, two_texels, POINT);
        gpu.set_vertex_texture(1, two_texels, POINT);
        gpu.set_texture(3, gpu.solid_texture([0.5; 4]), POINT);
        let target = gpu.bind_float_target(cases.len() as i32, 1);
        for (x, (profile, lookup, _)) in cases.iter().enumerate() {
            let functions = format!(
                "{declarations} float4 Run(float4 a, float4 b) {{ Pair pair = {{ Second, 2 }}; return {lookup}; }}"
            );
            draw_at(gpu, load(gpu, &effect_around(&functions, profile)), x, [0.25, 0.25, 0.75, 0.75], B);
        }
        let picture = gpu.resolved(target);
        for (x, (_, lookup, expected)) in (0..).zip(cases) {
            assert!(is_near(picture.at(x, 0), [expected; 4], 0.01), "{lookup} gave {:?}", picture.at(x, 0));
        }
    });
}
