//! Effects: loading, parameters, passes, clones and restoring.

use std::ffi::CStr;

use crate::harness::*;

const EVERYTHING: &str = include_str!("../../src/effect/tests/everything.fxa");
const SHOW_C0: &str = "ps_3_0\n bind c0, Tint\n mov oC0, c0";

/// Fills with `Tint`.
pub fn tinted(gpu: &Gpu, color: Color) -> Effect {
    let effect = gpu.effect(&one_pass("float4 Tint;", PASS_THROUGH, SHOW_C0));
    effect.set("Tint", &color);
    effect
}

/// Pass 0 sets both stages, pass 1 only the vertex shader, and pass 2 only the pixel shader. Between them they draw
/// `FromVertex + FromPixel`.
fn two_stages(gpu: &Gpu, from_vertex: Color, from_pixel: Color) -> Effect {
    let effect = gpu.effect(
        "float4 FromVertex; float4 FromPixel;
        shader V { vs_2_0\n bind c0, FromVertex\n dcl_position v0\n mov oPos, v0\n mov oT0, c0 }
        shader P { ps_2_0\n bind c0, FromPixel\n dcl t0\n add r0, t0, c0\n mov oC0, r0 }
        technique {
            pass { VertexShader = V; PixelShader = P; }
            pass { VertexShader = V; }
            pass { PixelShader = P; }
        }",
    );
    effect.set("FromVertex", &from_vertex);
    effect.set("FromPixel", &from_pixel);
    effect
}

pub fn select_technique(gpu: &Gpu, effect: Effect, index: usize) {
    // SAFETY: the reflection of a live effect.
    let techniques = unsafe { (*effect.reflection).techniques };
    call!(gpu, FNA3D_SetEffectTechnique, effect.raw, techniques.wrapping_add(index));
}

#[test]
fn an_effect_in_xna_4s_wrapper_draws() {
    on_gpu(|gpu| {
        let code = fnavk_asm::effect(&one_pass("float4 Tint = { 0, 1, 0, 1 };", PASS_THROUGH, SHOW_C0)).unwrap();
        gpu.apply(gpu.load_effect(&[&[0xCF, 0x0B, 0xF0, 0xBC, 16, 0, 0, 0][..], &[0xEE; 8], &code].concat()));
        gpu.draw(quad(WHOLE));
        gpu.backbuffer().assert_all(GREEN);
    });
}

#[test]
fn a_refused_effect_raises_its_cause_and_leaves_an_empty_reflection() {
    on_gpu(|gpu| {
        gpu.apply(tinted(gpu, GREEN));
        let refused = gpu.load_effect(b"MGFX\x0a\0\0\0");
        let errors = log::take_errors();
        assert!(errors.len() == 1 && errors[0].contains("MonoGame") && errors[0].contains("at byte 0"), "{errors:?}");
        // SAFETY: a refused effect still has a reflection, with one error.
        let (root, error) = unsafe { (*refused.reflection, CStr::from_ptr((*(*refused.reflection).errors).error)) };
        assert_eq!([root.error_count, root.param_count, root.technique_count], [1, 0, 0]);
        assert!(refused.raw.is_null() && errors[0].contains(error.to_str().unwrap()));
        gpu.draw(quad(WHOLE));
        gpu.backbuffer().assert_all(GREEN);
    });
}

#[test]
fn apply_hands_the_host_the_passes_states_and_samplers() {
    on_gpu(|gpu| {
        let effect = gpu.effect(EVERYTHING);
        let counts = |pass| {
            let changes = gpu.apply_pass(effect, pass);
            [
                changes.render_state_change_count,
                changes.vertex_sampler_state_change_count,
                changes.sampler_state_change_count,
            ]
        };
        assert_eq!([counts(0), counts(1)], [[6, 1, 2], [4, 0, 2]]);
        assert_eq!(counts(2), [0; 3]);
        log::expect_warning("FNA3D_ApplyEffect");
    });
}

#[test]
fn applying_allocates_nothing_even_when_preshaders_run() {
    isolated(|| {
        let code = fnavk_asm::effect(EVERYTHING).unwrap();
        let mut loaded = reflection::LoadedEffect::new(FNA3D::effect::Effect::parse(&code).unwrap().into());
        let effect = Effect { raw: std::ptr::null_mut(), reflection: loaded.as_ptr() };
        let allocations = [(); 2].map(|()| {
            let before = heap::allocations();
            for (mode, pass) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
                effect.set("Mode", &[mode]);
                loaded.apply(pass, &mut <_>::default()).unwrap();
            }
            heap::allocations() - before
        });
        assert!(allocations[0] > 0 && allocations[1] == 0, "{allocations:?}");
    });
}

#[test]
fn values_are_read_when_the_pass_is_applied() {
    on_gpu(|gpu| {
        let (effect, mut tiles) = (tinted(gpu, RED), Tiles::new());
        gpu.apply(effect);
        effect.set("Tint", &GREEN);
        gpu.draw(quad(tiles.expect(RED, "written between the apply and the draw")));
        gpu.swap();
        gpu.draw(quad(tiles.expect(RED, "in the next frame")));
        for number in 0..500 {
            effect.set("Tint", &numbered(number));
            gpu.apply(effect);
            gpu.draw(quad(tiles.expect(numbered(number), number)));
        }
        effect.set("Tint", &BLUE);
        tiles.check(&gpu.backbuffer());
    });
}

#[test]
fn a_pass_of_one_stage_leaves_the_other_and_its_constants() {
    on_gpu(|gpu| {
        let (first, second) = (two_stages(gpu, RED, CLEAR), two_stages(gpu, BLUE, [0.0, 1.0, 0.0, 0.0]));
        let mut tiles = Tiles::new();
        gpu.apply(first);
        first.set("FromVertex", &WHITE);
        gpu.apply_pass(second, 2);
        gpu.draw(quad(tiles.expect(YELLOW, "another effect's pixel shader")));
        gpu.apply_pass(first, 2);
        gpu.draw(quad(tiles.expect(RED, "the same effect's pixel shader")));
        gpu.apply_pass(second, 1);
        gpu.draw(quad(tiles.expect(BLUE, "another effect's vertex shader")));
        gpu.dispose_effect(second);
        gpu.swap();
        first.set("FromPixel", &[1.0f32, 1.0, 0.0, 0.0]);
        gpu.apply_pass(first, 2);
        gpu.draw(quad(tiles.expect(WHITE, "the vertex shader of a disposed effect, a frame later")));
        tiles.check(&gpu.backbuffer());
    });
}

#[test]
fn ending_a_restored_pass_brings_back_the_shaders_and_their_constants() {
    on_gpu(|gpu| {
        let (game, video) = (two_stages(gpu, RED, [0.0, 1.0, 0.0, 0.0]), tinted(gpu, BLUE));
        let mut tiles = Tiles::new();
        gpu.apply(game);
        game.set("FromPixel", &CLEAR);
        for (borrower, color) in [(video, BLUE), (game, RED)] {
            call!(gpu, FNA3D_BeginPassRestore, borrower.raw, &mut MOJOSHADER_effectStateChanges::default());
            gpu.draw(quad(tiles.expect(color, "inside")));
            call!(gpu, FNA3D_EndPassRestore, borrower.raw);
            gpu.draw(quad(tiles.expect(YELLOW, "after")));
        }
        tiles.check(&gpu.backbuffer());
    });
}

#[test]
fn a_clone_has_its_own_values_shares_pipelines_and_outlives_its_source() {
    on_gpu(|gpu| {
        let swapped = "asm { ps_3_0\n bind c0, Tint\n mov oC0, c0.zyxw }";
        let second = format!("technique Swapped {{ pass {{ VertexShader = Vertex; PixelShader = {swapped}; }} }}");
        let source = gpu.effect(&(one_pass("float4 Tint;", PASS_THROUGH, SHOW_C0) + &second));
        let mut tiles = Tiles::new();
        source.set("Tint", &RED);
        select_technique(gpu, source, 1);
        let clone = gpu.clone_effect(source);
        source.set("Tint", &GREEN);
        gpu.apply(source);
        gpu.draw(quad(tiles.expect(GREEN, "the source")));
        gpu.finish();
        let pipelines = gpu.counters().pipelines_compiled;

        gpu.dispose_effect(source);
        gpu.apply(clone);
        gpu.draw(quad(tiles.expect(BLUE, "the clone, in the source's technique")));
        gpu.finish();
        assert_eq!(gpu.counters().pipelines_compiled, pipelines);
        select_technique(gpu, clone, 0);
        gpu.apply(clone);
        gpu.draw(quad(tiles.expect(RED, "the clone, in another technique")));
        tiles.check(&gpu.backbuffer());
    });
}

#[test]
fn a_preshader_drives_float_int_and_bool_registers() {
    on_gpu(|gpu| {
        let pixel = "ps_3_0
            preshader {
                bind c0, Step
                bind c1, Count
                div oc0.x, c0.x, 255
                mul oi0.x, c1.x, 2
                lt ob0, 2, c1.x
            }
            def c1, 0, 0, 0, 1
            mov r0, c1
            rep i0
                add r0.x, r0.x, c0.x
            endrep
            if b0
                mov r0.z, c1.w
            endif
            mov oC0, r0";
        let effect = gpu.effect(&one_pass("float Step; int Count;", PASS_THROUGH, pixel));
        let mut tiles = Tiles::new();
        for (step, count) in [(10, 1), (10, 1), (10, 3), (7, 3), (7, 0)] {
            effect.set("Step", &[f32::from(step)]);
            effect.set("Count", &[i32::from(count)]);
            gpu.apply(effect);
            let expected = rgba(step * count * 2, 0, if count > 2 { 255 } else { 0 }, 255);
            gpu.draw(quad(tiles.expect(expected, format!("{count} steps of {step}"))));
        }
        tiles.check(&gpu.backbuffer());
    });
}

#[test]
fn an_expression_chooses_the_shader_of_any_model() {
    on_gpu(|gpu| {
        let vertex = |model| format!("asm {{ {model}\n dcl_position v0\n mov oPos, v0 }}");
        let old = ["ps_1_1", "ps_1_2", "ps_1_3", "ps_1_4"].map(|model| (model, "r0"));
        let models = [&old[..], &[("ps_2_0", "oC0"), ("ps_2_x", "oC0"), ("ps_3_0", "oC0")]].concat();
        let pixel = |(index, (model, output))| format!("asm {{ {model}\n bind c0, Colors\n mov {output}, c{index} }}");
        let effect = gpu.effect(&format!(
            "int Model; float4 Colors[7];
            vertexshader V[3] = {{ {}, {}, asm {{ {PASS_THROUGH} }} }};
            pixelshader P[7] = {{ {} }};
            technique {{ pass {{
                VertexShader = V[preshader {{ bind c0, Model\n div oc0.x, c0.x, 3 }}];
                PixelShader = P[Model];
            }} }}",
            vertex("vs_1_1"),
            vertex("vs_2_x"),
            Vec::from_iter(models.iter().copied().enumerate().map(pixel)).join(", "),
        ));
        effect.set("Colors", &Vec::from_iter((0..7).map(numbered)));
        let mut tiles = Tiles::new();
        for (index, (model, _)) in models.iter().enumerate() {
            effect.set("Model", &[index as i32]);
            gpu.apply(effect);
            gpu.draw(quad(tiles.expect(numbered(index), model)));
        }
        tiles.check(&gpu.backbuffer());
    });
}

#[test]
fn a_shader_indexes_an_array_of_structs() {
    on_gpu(|gpu| {
        let vertex = "vs_2_0
            bind c2, Lamps
            bind c0, Register
            dcl_position v0
            mov oPos, v0
            mova a0.x, c0.x
            mov r0, c3[a0.x]
            mul oT0, r0, c2[a0.x].x";
        let parameters = "struct Lamp { bool On; float4 Color; }; Lamp Lamps[3]; int Register;";
        let effect = gpu.effect(&one_pass(parameters, vertex, "ps_2_0\n dcl t0\n mov oC0, t0"));
        let lamps = [(1, RED), (0, GREEN), (1, BLUE)];
        effect.set("Lamps", &lamps.map(|(on, color)| [[on, 0, 0, 0], color.map(f32::to_bits)]));
        let mut tiles = Tiles::new();
        for (lamp, expected) in [RED, CLEAR, BLUE].into_iter().enumerate() {
            effect.set("Register", &[2 * lamp as i32]);
            gpu.apply(effect);
            gpu.draw(quad(tiles.expect(expected, lamp)));
        }
        tiles.check(&gpu.backbuffer());
    });
}

/// Other people's effects cannot be kept here. `FNAVK_TEST_EFFECTS` names a directory of them.
#[test]
#[ignore = "needs FNAVK_TEST_EFFECTS"]
fn every_pass_of_outside_effects_draws() {
    let directory = std::env::var_os("FNAVK_TEST_EFFECTS").expect("FNAVK_TEST_EFFECTS names a directory of .fxb files");
    Process::new().time_limit(3600).run(|| {
        let (gpu, mut passes) = (Gpu::new(), 0);
        let files = std::fs::read_dir(&directory).unwrap().map(|entry| entry.unwrap().path());
        for path in files.filter(|path| path.extension().is_some_and(|extension| extension == "fxb")) {
            eprintln!("{}", path.display());
            let effect = gpu.load_effect(&std::fs::read(path).unwrap());
            log::assert_quiet();
            // SAFETY: the reflection of a live effect.
            let techniques = unsafe {
                std::slice::from_raw_parts(
                    (*effect.reflection).techniques,
                    (*effect.reflection).technique_count as usize,
                )
            };
            for (index, technique) in techniques.iter().enumerate() {
                select_technique(&gpu, effect, index);
                for pass in 0..technique.pass_count {
                    // For the stage that a pass may leave.
                    gpu.use_shader(Shader::Colored);
                    gpu.apply_pass(effect, pass);
                    gpu.draw(quad(WHOLE));
                    passes += 1;
                }
            }
            gpu.finish();
            log::assert_quiet();
            gpu.dispose_effect(effect);
        }
        assert!(passes > 0 && gpu.counters().draws == passes, "{passes} passes, {:?}", gpu.counters());
        eprintln!("{passes} passes drew");
    });
}
