//! Shows that the instruments work: without these, the silence of the other tests would prove little.

use crate::harness::*;

fn render_then_sample(gpu: &Gpu) -> Picture {
    let (texture, target) = (gpu.solid_texture(RED), gpu.target(4, 4));
    gpu.set_targets(&[target], None);
    gpu.show(target.area(), texture);
    gpu.bind_backbuffer();
    gpu.show(WHOLE, target.texture);
    gpu.backbuffer()
}

#[test]
fn validation_reports_missing_synchronisation() {
    use fnavk_test_layer::Barriers;
    // Hazards of a copy, of a pass's load and of a shader's read.
    let hazards = ["vkCmdCopyBufferToImage", "vkCmdBeginRender", "vkCmdDraw"];
    for barriers in [Barriers::Weakened, Barriers::Dropped] {
        isolated(|| {
            let layer = install_layer();
            layer.set_barriers(barriers);
            let gpu = Gpu::new();
            render_then_sample(&gpu);
            // Debian 12's layer does not follow dynamic rendering. `scripts/test` runs this without it too.
            let sees_loads = !(gpu.is_old_lavapipe() && gpu.has("pipeline-libraries"));
            drop(gpu);
            let messages = log::take_validation_messages();
            let says =
                |kind: &str, command: &str| messages.iter().any(|text| text.contains(kind) && text.contains(command));
            match barriers {
                Barriers::Weakened => {
                    assert_eq!(hazards.map(|command| says("SYNC-HAZARD", command)), [true, sees_loads, true])
                }
                _ => assert!(says("layout", "VK_IMAGE_LAYOUT_UNDEFINED")),
            }
        });
    }
}

#[test]
fn a_held_gpu_shows_a_write_to_data_in_flight() {
    on_layered_gpu(|gpu, layer| {
        let buffer = gpu.vertex_buffer(true, QUAD_BYTES);
        let write = |color, options| gpu.write_buffer(buffer, 0, &gpu.triangles(quad(WHOLE).color(color)), options);
        layer.hold();
        write(RED, SetDataOptions::Discard);
        gpu.use_shader(Shader::Colored);
        gpu.draw_stored(buffer, 0, 1);
        gpu.swap();
        while layer.held_submissions() == 0 {
            std::thread::yield_now();
        }
        // This breaks the promise that NoOverwrite makes.
        write(GREEN, SetDataOptions::NoOverwrite);
        layer.release();
        gpu.backbuffer().assert_all(GREEN);
    });
}

#[test]
fn a_fault_spares_and_fails_the_calls_that_it_names() {
    on_layered_gpu(|gpu, layer| {
        render_then_sample(gpu).assert_all(RED);
        layer.inject(
            Fault::new("vkCreateImageView|vkCreateImage", vk::Result::ERROR_OUT_OF_HOST_MEMORY).after(1).forever(),
        );
        assert!(gpu.texture(4, 4).raw.is_null());
        assert_eq!((layer.injected()[0], log::take_errors().len()), ("vkCreateImageView", 1));
        layer.clear_faults();
        render_then_sample(gpu).assert_all(RED);
    });
}
