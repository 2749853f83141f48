//! When pipelines are compiled, and what a draw finds.

use fnavk_test_layer::Profile;

use crate::harness::*;

const COMPILE: &str = "vkCreateGraphicsPipelines";
/// Called once for each stage that is compiled.
const STAGE: &str = "vkCreateShaderModule";

/// An effect that chooses its shaders through two tables, as the stock effects do. Mode N draws N + 1 in red.
fn effect_with_modes() -> String {
    let pixel = |number| format!("asm {{\n{}\n}}", red_shader(number));
    let longer = format!("{PASS_THROUGH}\n mov r0, v0");
    format!(
        "int ShaderIndex = 0; int VSIndices[4] = {{ 0, 1, 1, 0 }};
        vertexshader VS[2] = {{ asm {{\n{PASS_THROUGH}\n}}, asm {{\n{longer}\n}} }};
        pixelshader PS[4] = {{ {} }};
        technique {{ pass {{
            VertexShader = VS[preshader {{ bind c0, ShaderIndex\n bind c1, VSIndices\n mov oc0.x, c1[c0.x].x }}];
            PixelShader = PS[ShaderIndex];
        }} }}",
        [1, 2, 3, 4].map(pixel).join(", ")
    )
}

#[test]
fn after_loading_no_mode_of_an_effect_compiles_a_stage_whatever_it_draws_to() {
    on_layered_gpu(|gpu, layer| {
        let effect = gpu.effect(&effect_with_modes());
        gpu.finish_compiling();
        let stages = layer.calls(STAGE);
        let targets = [
            gpu.target_in(SurfaceFormat::HalfVector4, SIDE, SIDE, 0),
            gpu.target_in(SurfaceFormat::Color, SIDE, SIDE, 4),
        ];
        for mode in 0..4 {
            effect.set("ShaderIndex", &[mode]);
            gpu.apply(effect);
            for target in targets {
                gpu.set_targets(&[target], None);
                gpu.draw(quad(WHOLE));
                gpu.draw_user(PrimitiveType::LineStrip, &gpu.corners(quad(WHOLE)), 2);
            }
            gpu.bind_backbuffer();
            gpu.draw(quad(rect(mode, 0, 1, 1)));
        }
        let picture = gpu.backbuffer();
        (0..4).for_each(|mode| picture.cropped(rect(mode, 0, 1, 1)).assert_all(rgba(mode as u8 + 1, 0, 0, 255)));
        let counters = gpu.compile_counters();
        let expected = if gpu.has("pipeline-libraries") { (6, 6, 20, 0) } else { (0, 0, 0, 20) };
        assert_eq!((stages, counters.background_stages, counters.linked, counters.waited), expected);
    });
}

#[test]
fn equal_effects_are_compiled_once() {
    on_layered_gpu(|gpu, layer| {
        (0..3).for_each(|_| _ = gpu.effect(&one_pass("", PASS_THROUGH, &red_shader(1))));
        gpu.finish_compiling();
        let stages = if gpu.has("pipeline-libraries") { 2 } else { 0 };
        assert_eq!(
            (layer.calls(COMPILE), layer.calls("vkQueueSubmit"), gpu.counters().pipelines_compiled),
            (stages, 0, 0)
        );
    });
}

#[test]
fn a_pass_without_a_vertex_shader_finds_the_sprite_shader_compiled_for_it() {
    let sprite = "vs_2_0\n dcl_position v0\n dcl_color v1\n dcl_texcoord v2\n mov oPos, v0\n mov oD0, v1\n mov oT0, v2";
    let sprite = one_pass("", sprite, "ps_2_0\n dcl v0\n dcl t0\n mul r0, v0, t0\n mov oC0, r0");
    let tint = "technique { pass { PixelShader = asm { ps_2_0\n dcl v0\n mov r0, v0.yzxw\n mov oC0, r0 }; } }";
    for is_sprite_first in [true, false] {
        on_gpu(|gpu| {
            let early = is_sprite_first.then(|| gpu.effect(&sprite));
            let tint = gpu.effect(tint);
            let sprite = early.unwrap_or_else(|| gpu.effect(&sprite));
            gpu.finish_compiling();
            gpu.apply(sprite);
            gpu.apply(tint);
            gpu.draw(quad(WHOLE).color(RED));
            gpu.backbuffer().assert_all(BLUE);
            assert_eq!(gpu.compile_counters().waited, u64::from(!gpu.has("pipeline-libraries")));
        });
    }
}

#[test]
fn a_linked_pipeline_gives_way_to_the_whole_one_and_the_picture_stays() {
    on_layered_gpu(|gpu, layer| {
        // The library guards this product against infinite texels, and the whole pipeline does not.
        let pixel =
            "ps_3_0\n dcl_texcoord v0\n dcl_2d s0\n texld r0, v0, s0\n mul r1, r0, r0.yzxw\n mad oC0, r1, r0, r0";
        gpu.use_shaders(PASS_THROUGH, pixel);
        let texture = gpu.solid_texture(rgba(90, 140, 30, 200));
        gpu.set_texture(0, texture, POINT);
        gpu.finish_compiling();
        let frame = || {
            gpu.draw(quad(WHOLE));
            gpu.read_backbuffer(WHOLE)
        };
        let first = frame();
        gpu.finish_compiling();
        assert!((0..3).all(|_| frame() == first) && first[0] > 90);
        // The link and its two interface libraries are gone; the two stages stay for other targets.
        let expected = if gpu.has("pipeline-libraries") { (1, 3) } else { (0, 1) };
        assert_eq!((gpu.compile_counters().background_pipelines, layer.live_objects()["Pipeline"]), expected);
    });
}

#[test]
fn a_missing_vertex_element_compiles_no_stage_and_reads_the_same_in_both_pipelines() {
    on_gpu(|gpu| {
        let vertex = "vs_2_0\n dcl_position v0\n dcl_tangent v1\n mov oPos, v0\n mov oD0, v1.xwyz";
        gpu.use_shaders(vertex, "ps_2_0\n dcl v0\n mov oC0, v0");
        for _ in 0..3 {
            gpu.finish_compiling();
            gpu.clear(RED);
            gpu.draw(quad(WHOLE));
            gpu.backbuffer().assert_all(rgba(0, 255, 0, 0));
        }
        assert_eq!(gpu.compile_counters().waited, u64::from(!gpu.has("pipeline-libraries")));
    });
}

#[test]
fn a_wireframe_compiles_no_stage_even_where_the_fill_mode_is_in_the_key() {
    with_and_without("dynamic-state3", |gpu| {
        gpu.use_shaders(PASS_THROUGH, &red_shader(255));
        gpu.finish_compiling();
        gpu.clear(BLUE);
        gpu.set_rasterizer(FNA3D_RasterizerState { fill_mode: FillMode::Wireframe as i32, ..SOLID });
        gpu.draw(quad(rect(8, 8, 32, 32)));
        gpu.set_rasterizer(SOLID);
        gpu.draw(quad(rect(48, 48, 8, 8)));
        let picture = gpu.backbuffer();
        assert_eq!([picture.at(24, 12), picture.at(52, 50)], [if gpu.has("wireframe") { BLUE } else { RED }, RED]);
        assert_eq!(gpu.compile_counters().waited == 0, gpu.has("pipeline-libraries"));
        assert_eq!(log::take_warnings().len(), usize::from(!gpu.has("wireframe")));
    });
}

#[test]
fn without_libraries_a_pipeline_is_guessed_only_where_the_driver_shares_stages() {
    for (vendor, guesses) in [(0x10DE, 4), (0x1002, 0)] {
        Process::new().disable("pipeline-libraries").run(|| {
            let layer = install_layer();
            layer.set_profile(Profile { vendor: Some(vendor), ..Profile::default() });
            let gpu = Gpu::new();
            gpu.effect(&effect_with_modes());
            gpu.finish_compiling();
            let is_masked = std::env::var("FNAVK_DISABLE").unwrap().contains("all");
            assert_eq!(gpu.compile_counters().background_pipelines, if is_masked { 0 } else { guesses });
        });
    }
}

#[test]
#[cfg(target_os = "linux")]
fn only_the_background_has_a_lower_priority() {
    /// The name and the niceness of each thread. Linux cuts a name to 15 bytes.
    fn threads() -> Vec<(String, i32)> {
        let stats = std::fs::read_dir("/proc/self/task").unwrap().map(|task| task.unwrap().path().join("stat"));
        let parse = |stat: String| {
            let (name, fields) = stat.split_once(" (").unwrap().1.rsplit_once(") ").unwrap();
            (name.to_owned(), fields.split(' ').nth(16).unwrap().parse().unwrap())
        };
        stats.filter_map(|path| std::fs::read_to_string(path).ok()).map(parse).collect()
    }
    on_gpu(|gpu| {
        gpu.fill(WHOLE, RED);
        gpu.finish();
        gpu.finish_compiling();
        let (threads, normal) = (threads(), threads()[0].1);
        let has = |name: &str, niceness| threads.contains(&(name.to_owned(), niceness));
        assert!(has("fnavk backgroun", (normal + 10).min(19)) && has("fnavk worker", normal), "{threads:?}");
    });
}

#[test]
fn a_failure_in_the_background_costs_no_draw() {
    on_layered_gpu(|gpu, layer| {
        layer.inject(Fault::new(COMPILE, vk::Result::ERROR_UNKNOWN).forever());
        gpu.use_shaders(PASS_THROUGH, &red_shader(7));
        gpu.finish_compiling();
        layer.clear_faults();
        gpu.draw(quad(WHOLE));
        gpu.backbuffer().assert_all(rgba(7, 0, 0, 255));
        assert_eq!(gpu.compile_counters().waited, 1);
    });
}

#[test]
fn a_link_that_fails_costs_no_draw() {
    for spared in 0..3 {
        on_layered_gpu(|gpu, layer| {
            gpu.use_shaders(PASS_THROUGH, &red_shader(7));
            gpu.finish_compiling();
            layer.inject(Fault::new(COMPILE, vk::Result::ERROR_UNKNOWN).after(spared));
            gpu.draw(quad(WHOLE));
            gpu.backbuffer().assert_all(rgba(7, 0, 0, 255));
            assert_eq!(gpu.compile_counters().linked, 0);
        });
    }
}

#[test]
fn the_first_pipeline_to_compile_brings_all_that_its_recording_needs_and_no_other() {
    Process::new().disable("pipeline-libraries").run(|| {
        let layer = install_layer();
        let gpu = Gpu::new();
        let float = gpu.target_in(SurfaceFormat::HalfVector4, SIDE, SIDE, 0);
        let textures = [gpu.solid_texture(RED), float.texture];
        let play = || {
            gpu.set_targets(&[float], None);
            gpu.fill(WHOLE, GREEN);
            gpu.bind_backbuffer();
            gpu.fill(WHOLE, BLUE);
            gpu.draw_user(PrimitiveType::TriangleStrip, &gpu.corners(quad(WHOLE)), 2);
            gpu.show(WHOLE, textures[0]);
            gpu.show(rect(0, 0, 4, 4), textures[1]);
            gpu.backbuffer()
        };
        // The recording's draws end at the first that has a texture.
        layer.inject(Fault::new("vkCreateSampler", vk::Result::ERROR_OUT_OF_HOST_MEMORY).forever());
        play();
        assert_eq!((gpu.counters().pipelines_compiled, log::take_errors().len()), (5, 1));
        layer.clear_faults();
        play().assert_only(rect(0, 0, 4, 4), GREEN, RED);
        assert_eq!(gpu.counters().pipelines_compiled, 5);
    });
}
