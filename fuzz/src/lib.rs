//! What the fuzz targets do with an input. Whatever one translates to must be valid SPIR-V.

pub mod calls;
mod validator;

use std::hint::black_box;
use std::io::Read;
use std::sync::LazyLock;

use FNA3D::abi::reflection::{LoadedEffect, refused};
use FNA3D::effect::Effect;
use FNA3D::shader::{InputKind, PixelVariant, Shader, VertexVariant, translate_pixel, translate_vertex};
use FNA3D::xna::{Enumerated, Stage, TextureKind};

/// The effect into which `preshader` puts its input, and which the seeds' preshaders are written for.
pub fn preshader_host(preshader: &str) -> String {
    format!(
        "struct Mixed {{ float3 F; int2 I[2]; bool B; }};
        float4 A; float4x3 M[2]; int N[4]; bool2 B; Mixed S[2];
        technique {{ pass {{ VertexShader = asm {{ vs_2_0
            {preshader}
            rep i1\n if b2\n mov oPos, c0[a0.x]\n endif\n endrep
        }}; }} }}"
    )
}

pub fn effect(input: &[u8]) {
    let Some(loaded) = load_and_apply(input) else { return };
    loaded.effect().shaders().iter().for_each(|shader| validator::assert_valid(&translate(shader, input.len())));
}

/// What the compiler writes must load, apart from the assembly that a source may hold.
pub fn hlsl(source: &str) {
    let Ok(binary) = fnavk_hlsl::effect(source).map_err(|error| error.to_string()) else { return };
    if !source.to_ascii_lowercase().contains("asm") {
        Effect::parse(&binary).unwrap();
    }
    effect(&binary);
}

/// The input is the contents of a `PRES` comment.
pub fn preshader(input: &[u8]) {
    const MARK: [u8; 4] = *b"MARK";
    const ROOM: usize = 1024;
    static HOST: LazyLock<(Vec<u8>, usize)> = LazyLock::new(|| {
        let [tag, mark] = [*b"PRES", MARK].map(u32::from_le_bytes);
        let comment = format!("dword {}, {tag}, {mark}{}", 0xFFFE | (ROOM / 4 + 1) << 16, ", 0".repeat(ROOM / 4 - 1));
        let code = fnavk_asm::effect(&preshader_host(&comment)).unwrap();
        let start = code.as_chunks().0.iter().position(|word| *word == MARK).unwrap() * 4;
        (code, start)
    });
    let ((mut code, start), length) = (HOST.clone(), input.len().min(ROOM));
    code[start..start + length].copy_from_slice(&input[..length]);
    load_and_apply(&code);
}

/// The byte after the end token, if there is one, chooses the variant.
pub fn shader(input: &[u8]) {
    let Ok(shader) = Shader::parse(input) else { return };
    black_box(shader.to_string());
    assert_eq!(shader.constants().initial_words().len(), shader.constants().words());
    let variant = input.get(shader.tokens().len() * 4).copied().unwrap_or(1);
    validator::assert_valid(&translate(&shader, variant.into()));
}

pub fn trace(input: &[u8]) {
    if let Err(error) = FNA3D::trace::survey(input) {
        black_box(error.to_string());
    }
}

/// Applies every pass with the default values, then with others.
fn load_and_apply(code: &[u8]) -> Option<LoadedEffect> {
    let effect = Effect::parse(code).inspect_err(|error| {
        assert!(error.offset <= code.len());
        refused(error);
    });
    let mut loaded = LoadedEffect::new(effect.ok()?.into()).duplicate();
    let effect = loaded.effect().clone();
    let preshaders = effect.programs().iter().filter_map(|program| program.preshader.as_ref());
    preshaders.chain(effect.expressions()).for_each(|preshader| _ = black_box(preshader.to_string()));

    // SAFETY: the reflection is alive, and has a root.
    let root = unsafe { *loaded.as_ptr() };
    for word in [None, Some(1), Some(u32::MAX), Some(1e30f32.to_bits())] {
        for (index, parameter) in effect.parameters().iter().enumerate() {
            if let Some(word) = word.filter(|_| parameter.value.samplers.is_empty()) {
                // SAFETY: this is what a host does, so the address sanitiser checks the reflection's pointers and counts.
                unsafe {
                    let value = (*root.params.add(index)).value;
                    std::slice::from_raw_parts_mut(value.values.cast::<u32>(), value.value_count as usize).fill(word);
                }
            }
        }
        for technique in 0..effect.techniques().len() {
            assert!(loaded.set_technique(root.techniques.wrapping_add(technique)));
            for pass in 0..loaded.pass_count() {
                let applied = loaded.apply(pass, &mut <_>::default()).unwrap();
                for (stage, applied) in Stage::ALL.iter().zip(applied).filter_map(|(stage, it)| Some((*stage, it?))) {
                    let shader = &effect.shaders()[applied.shader];
                    assert_eq!((shader.stage(), shader.constants().words()), (stage, applied.constants.len()));
                }
            }
        }
    }
    Some(loaded)
}

fn translate(shader: &Shader, variant: usize) -> Vec<u32> {
    static PARTNER: LazyLock<Shader> = LazyLock::new(|| {
        Shader::parse(&fnavk_asm::shader("ps_2_0\ndcl v1\ndcl t0\nadd r0, v1, t0\nmov oC0, r0").unwrap()).unwrap()
    });
    let (points, legacy_multiply) = (variant & 0x80 != 0, variant.is_multiple_of(3));
    if shader.stage() == Stage::Vertex {
        let kinds = [InputKind::Missing, InputKind::Float, InputKind::Unsigned, InputKind::Signed];
        let inputs = std::array::from_fn(|input| kinds[(variant + input) % kinds.len()]);
        return translate_vertex(
            shader,
            PARTNER.inputs(),
            &VertexVariant { inputs, points, legacy_multiply, storage_constants: !points },
        );
    }
    let sampler_kinds = std::array::from_fn(|stage| TextureKind::ALL[(variant + stage) % TextureKind::ALL.len()]);
    let (targets, alpha_targets) = (variant as u8 & 0xF, variant as u8 >> 4 & 7);
    translate_pixel(
        shader,
        &PixelVariant {
            point_sprite: points,
            sampler_kinds,
            targets,
            alpha_targets,
            float_textures: points,
            huge_constants: targets & 2 != 0,
            saturated_colors: targets & 4 != 0,
            legacy_multiply,
        },
    )
}

pub fn image(mut input: &[u8]) {
    black_box(FNA3D::image::decode(&mut |block| input.read(block).unwrap()).ok());
}
