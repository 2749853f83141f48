//! Debug mode.

use fnavk_test_layer::Barriers;

use crate::desktop::*;

#[test]
fn validation_notices_a_present_without_its_barriers() {
    ANY.run_in(Process::new().disable("skip-present-copy"), |desktop| {
        desktop.layer.set_barriers(Barriers::Weakened);
        let window = desktop.sdl.window(SIZE);
        let gpu = Gpu::with(window_parameters(window, SIZE));
        gpu.clear(RED);
        gpu.swap();
        drop(gpu);
        let messages = log::take_validation_messages();
        assert!(messages.iter().any(|message| message.contains("SYNC-HAZARD") && message.contains("vkCmdBlitImage")));
    });
}

#[test]
fn debug_mode_without_the_validation_layer_says_so_and_draws() {
    let broken = r#"{"file_format_version": "1.1.2", "layer": {"name": "VK_LAYER_KHRONOS_validation", "type": "GLOBAL",
        "library_path": "./missing.so", "api_version": "1.3.0", "implementation_version": "1", "description": ""}}"#;
    for (manifest, warning) in [(None, "validation layer is not installed"), (Some(broken), "layer cannot be loaded")] {
        let layers = tempfile::tempdir().unwrap();
        manifest.inspect(|manifest| std::fs::write(layers.path().join("layer.json"), manifest).unwrap());
        Process::new().env("VK_LAYER_PATH", layers.path()).run(|| {
            let gpu = Gpu::try_create(parameters(SIDE, SIDE), true).unwrap();
            log::expect_warning(warning);
            assert_eq!(gpu.capabilities().validation, 0);
            gpu.fill(WHOLE, RED);
            gpu.backbuffer().assert_all(RED);
        });
    }
}

#[test]
fn markers_and_names_reach_debug_utils() {
    on_layered_gpu(|gpu, layer| {
        call!(gpu, FNA3D_SetStringMarker, c"before the pass".as_ptr());
        gpu.fill(WHOLE, RED);
        call!(gpu, FNA3D_SetStringMarker, c"in the pass".as_ptr());
        call!(gpu, FNA3D_SetTextureName, gpu.texture(1, 1).raw, c"grass".as_ptr());
        gpu.finish();
        assert_eq!([layer.calls("vkCmdInsertDebugUtilsLabelEXT"), layer.calls("vkSetDebugUtilsObjectNameEXT")], [2, 1]);
    });
}

#[test]
fn validation_calls_a_texture_by_its_name() {
    on_layered_gpu(|gpu, layer| {
        layer.set_barriers(Barriers::Dropped);
        let texture = gpu.solid_texture(RED);
        call!(gpu, FNA3D_SetTextureName, texture.raw, c"100%s grass".as_ptr());
        gpu.read(texture);
        assert!(log::take_validation_messages().iter().any(|message| message.contains("100%s grass")));
    });
}
