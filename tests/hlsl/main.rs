//! Effects from the HLSL compiler compute what their source says, when the library draws them.

#[path = "../gpu/harness/mod.rs"]
#[allow(unused_imports, unused_macros, reason = "these tests need only part of the harness")]
mod harness;

mod generator;
mod language;
mod random;
mod rules;

use harness::*;

/// Compiles and loads an effect, whose shaders must keep Direct3D's rules.
#[track_caller]
fn load(gpu: &Gpu, source: &str) -> Effect {
    let binary = fnavk_hlsl::effect(source).unwrap_or_else(|error| panic!("{error}\n{source}"));
    rules::check(&binary).unwrap_or_else(|fault| panic!("{fault}\n{source}"));
    let effect = gpu.load_effect(&binary);
    assert!(!effect.raw.is_null(), "the effect was refused\n{source}");
    effect
}

/// An effect that draws `Run(a, b)`, which `functions` defines and `profile` computes. `a` and `b` are a vertex's
/// colour and coordinate.
fn effect_around(functions: &str, profile: &str) -> String {
    let (model, is_pixel) = (if profile.ends_with("3_0") { "3_0" } else { "2_0" }, profile.starts_with("ps"));
    let (vertex, pixel) =
        if is_pixel { (&*format!("vs_{model}"), profile) } else { (profile, &*format!("ps_{model}")) };
    let (first, second) = if is_pixel { ("a", "Run(a, b)") } else { ("Run(a, b)", "a") };
    format!(
        "{functions}
        float4 Vertex(inout float4 position : POSITION, float4 a : COLOR, float4 b : TEXCOORD, out float4 passed : TEXCOORD1)
            : TEXCOORD0 {{ passed = b; return {first}; }}
        float4 Pixel(float4 a : TEXCOORD0, float4 b : TEXCOORD1) : COLOR {{ return {second}; }}
        technique {{ pass {{ VertexShader = compile {vertex} Vertex(); PixelShader = compile {pixel} Pixel(); }} }}"
    )
}

/// Draws one pixel of the top row.
fn draw_at(gpu: &Gpu, effect: Effect, x: usize, a: Color, b: Color) {
    gpu.apply(effect);
    gpu.draw(quad(Rect { x: x as i32, y: 0, w: 1, h: 1 }).color(a).at(b));
}
