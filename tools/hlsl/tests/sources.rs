//! Reading sources: the preprocessor, files as people save them, messages and refusals. What the output computes is
//! tested in the library's `tests/hlsl`.

use std::fs;

use fnavk_hlsl::{Options, compile_file, compile_text, effect};

const TECHNIQUE: &str = "\ntechnique Last { pass Only { } }";

fn compile(source: &str) -> Vec<u8> {
    effect(&format!("{source}{TECHNIQUE}")).unwrap_or_else(|error| panic!("{error}"))
}

fn pixel_shader(profile: &str, declarations: &str, body: &str) -> String {
    format!(
        "{declarations} float4 Main(float4 t : TEXCOORD) : COLOR {{\n{body}\n}}\ntechnique {{ pass {{ PixelShader = compile {profile} Main(); }} }}"
    )
}

#[test]
fn the_preprocessor_is_that_of_c() {
    let cases = [
        ("#define JOIN(a, b) a##b\n#define N 2\nJOIN(float, 3) JOIN(x, N) = JOIN(N,);", "float3 xN = 2;"),
        (
            "#define QUOTE(x) #x\n#define VALUE(x) QUOTE(x)\n#define N 1 + 2\nstring s = QUOTE(N) VALUE(N);",
            "string s = \"N1 + 2\";",
        ),
        ("#define x x\n#define F(a) a + G\n#define G(a) a\nfloat x = F(1)(2), F;", "float x = 3, F;"),
        (
            "#define LIST(type, ...) type x = { __VA_ARGS__ };\nLIST(float3, 1, max(2, 0),\n3)",
            "float3 x = { 1, 2, 3 };",
        ),
        ("#define LONG 1 \\\r\n + 2 // comment \\\n hidden\nint x = LONG, y = __LINE__;", "int x = 3, y = 4;"),
        (
            "#define A\n#if defined A && !defined(B) && (7 / 2 == 3 || 1 / 0) && UNKNOWN == 0\nint x;\n#else\nit's\n#endif",
            "int x;",
        ),
        ("#if 0\n#if 1\n#error\n#endif\n#elif 0x10 > 010\nint x;\n#elif 1\nint y;\n#endif", "int x;"),
        ("#define A 1\n#undef A\n#ifndef A\n/*\n#endif */ int A;\n # endif\n#pragma warning(disable: 1)\n#", "int A;"),
    ];
    for (source, plain) in cases {
        assert!(compile(source) == compile(plain), "{source}");
    }
}

#[test]
fn effects_come_out_as_the_assembler_writes_them() {
    let same = "struct Light { float3 Color; int Kinds[2]; };
        Light Lights[2] : LIGHTS <string Label = \"Lamps\"; float2 Range = { 0, 9 };> = { 1, 2, 3, 4, 5, 6, 7, 8, 9, 10 };
        float4x2 Wide = { 1, 2, 3, 4, 5, 6, 7, 8 }; bool On = true; textureCUBE Sky;
        samplerCUBE Skies[2] = { sampler_state { Texture = <Sky>; MinFilter = POINT; }, sampler_state { MipMapLodBias = -1 ; } };
        vertexshader Plain = asm { vs_1_1
            mov oPos, v0
        };
        technique First <int Rank = 1;> { pass Only { SrcBlend = InvSrcAlpha; ZEnable = FALSE; StencilMask = 0xFFFFFFFF; PixelShader = NULL; } }";
    assert!(effect(same).unwrap() == fnavk_asm::effect(same).unwrap());
    let cases = [
        ("static const int N = 2; cbuffer B { half x[N][N + 1]; }", "float x[6];"),
        (
            "Texture2D T; SamplerState S { Filter = MIN_MAG_LINEAR_MIP_POINT; }; void F() { T.Sample(S, 0); }",
            "texture2D T; sampler S = sampler_state { Texture = <T>; MinFilter = Linear; MagFilter = Linear; MipFilter = Point; };",
        ),
        (
            "technique T { pass P { ColorWriteEnable = Red | Alpha; ColorOp[1] = Modulate; } }",
            "technique T { pass P { ColorWriteEnable = 9; 103[1] = 4; } }",
        ),
        ("sampler S = sampler_state { Texture = (T); }; texture T;", ""),
    ];
    for (source, assembly) in cases {
        let binary = compile(source);
        assert!(
            assembly.is_empty() || binary == fnavk_asm::effect(&format!("{assembly}{TECHNIQUE}")).unwrap(),
            "{source}"
        );
    }
}

#[test]
fn files_may_be_saved_as_on_windows() {
    let directory = tempfile::tempdir().unwrap();
    let path = |name| directory.path().join(name);
    let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    fs::create_dir_all(path("Shared/Deep")).unwrap();
    fs::write(path("Shared/Deep/One.FXH"), utf16("\u{feff}#pragma once\r\nint a;\r\n#include \"..\\two.fxh\""))
        .unwrap();
    // The second comment ends in a Shift JIS character whose last byte is a backslash.
    fs::write(path("Shared/Two.fxh"), b"// caf\xE9\r\n// \x95\x5C\r\nint b;\x1A").unwrap();
    let main = format!("\u{feff}#include \"shared\\\\deep\\one.fxh\"\r\n#include <./Shared/Deep/One.fxh>{TECHNIQUE}");
    fs::write(path("main.fx"), main).unwrap();
    let compilation = compile_file(&path("main.fx"), &Options::default());
    assert!(compilation.binary.unwrap() == compile("int a, b;"));
    assert!(compilation.files.contains(&path("Shared/Deep/../Two.fxh")));

    fs::write(path("main.fx"), "#include \"main.fx\"\n#include \"main.fx\"").unwrap();
    let error = compile_file(&path("main.fx"), &Options::default()).binary.unwrap_err();
    assert_eq!(error.message, "includes are nested over 64 deep; does `main.fx` include itself?");
}

#[test]
fn an_error_shows_its_line() {
    let error = effect("// é\nfloat é4;").unwrap_err().to_string();
    assert_eq!(error, "effect.fx(2,7): error FX1000: expected a name, found `é`\n  |\n2 | float é4;\n  |       ^");
}

#[test]
fn errors_name_their_place_and_cause() {
    let declarations = "sampler S; float N; static const float K[2] = { 1, 2 }; float Self(float x) { return Self(x); } float Promised();";
    let cases = [
        ("return t\nreturn t;", 9, "expected `;`, found `return`"),
        ("return u;", 8, "`u` is not declared"),
        ("return t.xyq;", 10, "`float4` has no member `xyq`"),
        ("return t.xy;", 10, "cannot convert `float2` to `float4`"),
        ("return float4(t.xy, 1);", 8, "`float4` takes 4 values, not 3"),
        ("t.xx = 1; return t;", 3, "a component cannot be assigned to twice"),
        ("K[0] = 1; return t;", 1, "`K` is constant"),
        ("return K[2];", 10, "index 2 is outside the array of 2"),
        ("return Self(t, 1);", 8, "no function `Self` takes (float4, int)"),
        ("return lerp(t, t);", 8, "`lerp` takes 3 arguments, not 2"),
        ("return Promised();", 8, "`Promised` has no body"),
        ("return tex2Dlod(S, t);", 8, "this lookup is not in ps_2_0: it needs a 3.0 profile"),
        ("return ddx(t);", 8, "a derivative is not in ps_2_0: it needs ps_2_a or ps_3_0"),
        ("return (int)t.x & 1;", 17, "Direct3D 9 has bitwise operators only for constants"),
        ("while (t.x < N) t *= 2; return t;", 1, "this loop must be unrolled"),
        ("float x[(int)t.x]; return t;", 14, "`t` is not a constant"),
        ("/* return t;", 1, "this comment has no end"),
        ("#include \"absent.fxh\"", 10, "cannot find `absent.fxh`"),
        ("#if 1", 2, "this has no `#endif`"),
    ];
    for (body, column, message) in cases {
        let error = effect(&pixel_shader("ps_2_0", declarations, body)).unwrap_err();
        assert!(error.message.starts_with(message) && (error.line, error.column) == (2, column), "{error}");
    }
    let message = |source: &str| effect(source).unwrap_err().message;
    assert_eq!(
        message(&pixel_shader("ps_2_0", declarations, "return Self(1);")),
        "`Self` calls itself, which a shader cannot do"
    );
    assert!(message(&pixel_shader("ps_4_0", "", "return t;")).starts_with("`ps_4_0` is not a Direct3D 9 profile"));
    assert_eq!(message(&pixel_shader("vs_2_0", "", "return t;")), "expected `pixelshader`, found `vertexshader`");
    assert_eq!(
        message(&pixel_shader("ps_2_0", "", "return t;").replace("TEXCOORD", "NORMAL")),
        "ps_2_0 has no input NORMAL0"
    );
    assert_eq!(
        message("technique { pass { CullMode = Back; } }"),
        "`Back` is not a variable, nor one of None, CW, CCW"
    );
    assert_eq!(message("technique10 Later { pass { SetPixelShader(NULL); } }"), "the effect has no `technique`");
}

#[test]
fn a_shader_past_its_profile_names_one_that_fits() {
    let compile = |profile, declarations, body| {
        let compilation = compile_text("a.fx", &pixel_shader(profile, declarations, body), &Options::default());
        compilation.binary.map(|_| Vec::from_iter(compilation.warnings.into_iter().map(|warning| warning.message)))
    };
    let long = "for (int i = 0; i < 40; i++) t = frac(t * t); return t;";
    assert_eq!(
        compile("ps_1_4", "", long).unwrap(),
        ["`Main` needs 81 arithmetic instruction slots, and ps_2_0 has 64; it fits ps_2_b"]
    );
    assert_eq!(compile("ps_2_b", "", long).unwrap(), [""; 0]);
    assert_eq!(
        compile("ps_2_0", "float4 C[40];", "return t * C[39];").unwrap(),
        ["`Main` needs 40 constant registers, and ps_2_0 has 32; it fits ps_3_0"]
    );
    assert!(
        compile("ps_3_0", "float4 C[300];", "return t * C[299];")
            .unwrap_err()
            .message
            .ends_with("no profile is large enough")
    );
}

#[test]
fn long_shaders_stay_within_their_registers() {
    let cases = [
        // All the lookups are written before any is used.
        (
            "ps_2_0",
            "float4 x[15], sum = 0; int i; for (i = 0; i < 15; i++) x[i] = tex2D(S, t + C[i]); for (i = 0; i < 15; i++) sum += x[i] * C[15 + i]; return sum;",
        ),
        // Two sums read each value.
        (
            "ps_2_b",
            "float4 a = 0, b = 0; for (int i = 0; i < 60; i++) { float4 x = tex2D(S, t + i); a += x; b = max(b, x); } return a / b;",
        ),
        // Any iteration may be the last.
        ("ps_2_b", "for (int i = 0; i < 40; i++) { t = frac(t * t + 0.5); if (t.x > 0.9) return t.wzyx; } return t;"),
        ("ps_3_0", "float4 sum = 0; for (int i = 0; i < N; i++) sum += sin(C[i] * t) * cos(t + i); return sum;"),
    ];
    for (profile, body) in cases {
        let compilation =
            compile_text("a.fx", &pixel_shader(profile, "sampler S; float4 C[50]; int N;", body), &Options::default());
        assert_eq!((compilation.binary.err(), compilation.warnings), (None, Vec::new()), "{body}");
    }
}

#[test]
fn runaway_sources_are_refused() {
    let levels = |line: &dyn Fn(usize) -> String| String::from_iter((1..40).map(line));
    let deep = |open: &str, close: &str| format!("{}t{}", open.repeat(100_000), close.repeat(100_000));
    let cases = [
        (String::new(), format!("return {};", deep("(", ")")), "nested over"),
        (String::new(), format!("return {};", deep("- ", "")), "nested over"),
        (String::new(), format!("return {};", deep("", " + t")), "nested over"),
        (String::new(), format!("return {};", deep("", ".x")), "nested over"),
        (String::new(), deep("{", ";}"), "nested over"),
        ("#define F(x) x\n".into(), format!("return {};", deep("F(", ")")), "tokens"),
        (levels(&|n| format!("#define M{n} M{0} M{0}\n", n - 1)), "M39".into(), "tokens"),
        ("#define P(x) x##x\n#define Q(x) P(x)\n".into(), format!("{}t{}", "Q(".repeat(60), ")".repeat(60)), "tokens"),
        (
            format!("struct S0 {{}};{}", levels(&|n| format!("struct S{n} {{ S{} a, b; }};", n - 1))),
            String::new(),
            "a type holds at most",
        ),
        (
            format!("void F0() {{}}{}", levels(&|n| format!("void F{n}() {{ F{0}(); F{0}(); }}", n - 1))),
            "F39(); return t;".into(),
            "operations",
        ),
        (String::new(), "float x[65536]; for (int i = 0; i < 999; i++) x[t.x] = i; return t;".into(), "operations"),
    ];
    for (declarations, body, cause) in cases {
        let error = effect(&pixel_shader("ps_2_0", &declarations, &body)).unwrap_err();
        assert!(error.message.contains(cause) && error.to_string().len() < 1000, "{cause}: {error}");
    }
    effect(&pixel_shader("ps_2_0", "", &format!("return {}t{};", "abs(".repeat(900), ")".repeat(900)))).unwrap();
}

/// The short form of the fuzz target `hlsl`.
#[test]
fn damaged_sources_are_refused_or_compile() {
    let sources = [
        include_str!("../../../shaders/lit.fx"),
        include_str!("../../../shaders/lake.fx"),
        include_str!("everything.fx"),
    ];
    let words: Vec<Vec<&str>> =
        sources.iter().map(|source| source.split_inclusive(|mark: char| !mark.is_alphanumeric()).collect()).collect();
    let (mut random, mut compiled) = (fastrand::Rng::with_seed(1), 0);
    let mutants = std::env::var("FNAVK_MUTANTS").map_or(800, |count| count.parse().unwrap());
    sources.iter().for_each(|source| drop(effect(source).unwrap()));
    for _ in 0..mutants {
        let mut mutant = words[random.usize(..words.len() * 2).min(words.len() - 1)].clone();
        for _ in 0..random.usize(1..3) {
            let (at, other) = (random.usize(..mutant.len()), mutant[random.usize(..mutant.len())]);
            mutant.splice(at..at + random.usize(..2), random.bool().then_some(other));
        }
        let text = mutant.concat();
        compiled +=
            usize::from(std::panic::catch_unwind(|| effect(&text)).unwrap_or_else(|_| panic!("{text}")).is_ok());
    }
    assert!((mutants / 20..mutants).contains(&compiled), "{compiled} compiled");
}
