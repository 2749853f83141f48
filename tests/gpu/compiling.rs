//! When pipelines are compiled.

use crate::harness::*;

const COMPILE: &str = "vkCreateGraphicsPipelines";

fn shade(number: u8) -> String {
    format!("ps_3_0\n def c0, {}, 0, 0, 1\n mov oC0, c0", f32::from(number) * STEP)
}

#[test]
fn an_effects_shaders_are_compiled_once_before_any_draw() {
    on_layered_gpu(|gpu, layer| {
        let pixel_only =
            format!("shader Pixel {{\n{}\n}} technique T {{ pass P {{ PixelShader = Pixel; }} }}", shade(2));
        for source in [one_pass("", PASS_THROUGH, &shade(1)), one_pass("", PASS_THROUGH, &shade(1)), pixel_only] {
            gpu.effect(&source);
        }
        await_warm_up(layer, 2);
        assert_eq!((layer.calls(COMPILE), layer.calls("vkQueueSubmit"), gpu.counters().pipelines_compiled), (2, 0, 0));
    });
}

#[test]
fn a_failure_in_the_background_costs_no_draw() {
    on_layered_gpu(|gpu, layer| {
        layer.inject(Fault::new(COMPILE, vk::Result::ERROR_UNKNOWN));
        gpu.use_shaders(PASS_THROUGH, &shade(7));
        while layer.injected().is_empty() {
            std::thread::yield_now();
        }
        gpu.draw(quad(WHOLE));
        gpu.backbuffer().assert_all(rgba(7, 0, 0, 255));
    });
}

#[test]
fn the_first_missing_pipeline_brings_all_that_its_recording_needs_and_no_other() {
    on_layered_gpu(|gpu, layer| {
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
