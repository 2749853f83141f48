//! What the library says about itself.

use crate::harness::*;

const FEATURES: [&str; 19] = [
    "dynamic-state",
    "dynamic-state3",
    "bc",
    "4444",
    "d24s8",
    "anisotropy",
    "wireframe",
    "independent-blend",
    "vertex-divisor",
    "precise-queries",
    "sample-locations",
    "present-wait",
    "bresenham-lines",
    "depth-bias-control",
    "pipeline-libraries",
    "shared-stages",
    "scaled-vertices",
    "storage-constants",
    "legacy-multiply",
];

fn assert_consistent(gpu: &Gpu) {
    use SurfaceFormat::*;
    let answers = [call!(gpu, FNA3D_SupportsDXT1), call!(gpu, FNA3D_SupportsS3TC), call!(gpu, FNA3D_SupportsBC7)];
    assert_eq!(answers.map(|answer| answer != 0), [Dxt1, Dxt5, Bc7].map(|format| gpu.can_sample(format)));
    assert_eq!(gpu.can_sample(Dxt3), gpu.has("bc"));
    assert_eq!(call!(gpu, FNA3D_SupportsSRGBRenderTargets) != 0, gpu.can_render(ColorSrgb));
    // Vulkan promises these.
    assert!(
        [Color, ColorBgra, ColorSrgb, Rgba1010102, Single, Vector4, HalfVector4, Byte]
            .iter()
            .all(|&format| gpu.can_render(format))
    );
    assert!(!gpu.can_render(Dxt1));
    assert!(gpu.features().iter().all(|feature| FEATURES.contains(&feature.as_str())), "{:?}", gpu.features());
}

#[test]
fn the_capabilities_agree_with_fna3ds_questions_and_with_the_limits() {
    on_gpu(|gpu| {
        assert_consistent(gpu);
        let capabilities = gpu.capabilities();
        assert!(!text_of(&capabilities.device_name).is_empty() && capabilities.api_version >= vk::API_VERSION_1_1);
        assert_eq!(capabilities.frames_in_flight, 2);

        let widest = capabilities.max_texture_size as i32;
        let texture = gpu.texture(widest, 1);
        gpu.write_color(texture, GREEN);
        gpu.show(WHOLE, texture);
        gpu.backbuffer().assert_all(GREEN);
        assert!(gpu.texture(widest + 1, 1).raw.is_null());
        log::expect_warning(&widest.to_string());
    });
}

#[test]
fn the_floor_has_no_optional_feature_and_uses_no_extension_command() {
    Process::new().disable("all").run(|| {
        let (layer, gpu) = (install_layer(), Gpu::new());
        assert_consistent(&gpu);
        assert_eq!((gpu.features(), gpu.capabilities().api_version >> 12), (vec![], vk::API_VERSION_1_1 >> 12));
        gpu.show(WHOLE, gpu.solid_texture(GREEN));
        gpu.backbuffer().assert_all(GREEN);
        let is_extension =
            |name: &&str| name.starts_with("vkCmd") && !name.contains("Debug") && name.ends_with(['T', 'R']);
        assert_eq!(layer.all_calls().into_keys().find(is_extension), None);
    });
}

#[test]
fn dynamic_states_can_be_masked_one_at_a_time() {
    for feature in ["dynamic-state", "dynamic-state3"] {
        Process::new().disable(feature).run(|| {
            let (gpu, mut tiles) = (Gpu::new(), Tiles::new());
            assert!(!gpu.has(feature));
            gpu.clear_some(CLEAR_ALL, BLUE, 0.5, 0);
            for (blend, depth, cull, color) in [
                (OPAQUE, NO_DEPTH, CullMode::None, RED),
                (ADDITIVE, NO_DEPTH, CullMode::None, [1.0, 0.0, 1.0, 1.0]),
                (ADDITIVE, DEPTH, CullMode::None, BLUE),
                (OPAQUE, NO_DEPTH, CullMode::Clockwise, BLUE),
                (OPAQUE, NO_DEPTH, CullMode::CounterClockwise, RED),
            ] {
                gpu.set_blend(blend);
                gpu.set_depth_stencil(depth);
                gpu.set_rasterizer(FNA3D_RasterizerState { cull_mode: cull as i32, ..SOLID });
                gpu.fill_at(tiles.expect(color, format_args!("{blend:?}, {depth:?}, {cull:?}")), RED, 0.75);
            }
            tiles.check(&gpu.backbuffer());
        });
    }
}

#[test]
fn the_counters_agree_with_the_calls_that_vulkan_saw() {
    isolated(|| {
        let layer = install_layer();
        layer.pose_as_discrete();
        let gpu = Gpu::new();
        let (texture, target) = (gpu.texture(512, 512), gpu.target(8, 8));
        gpu.write_color(texture, RED);
        for _ in 0..3 {
            gpu.set_targets(&[target], None);
            gpu.measure(gpu.query(), || gpu.show(target.area(), texture));
            gpu.bind_backbuffer();
            (0..4).for_each(|x| gpu.show(rect(x, 0, 1, 1), target.texture));
            gpu.swap();
        }
        gpu.finish();

        let (counters, live) = (gpu.counters(), layer.live_objects());
        let expected = FNAVK_Counters {
            frames: 3,
            presents: 0,
            draws: 15,
            vulkan_draws: layer.calls("vkCmdDraw*"),
            passes: layer.calls("vkCmdBeginRender*"),
            barriers: layer.calls("vkCmdPipelineBarrier"),
            submissions: layer.calls("vkQueueSubmit"),
            pipelines_compiled: 2,
            swapchains_created: 0,
            bytes_uploaded: (1 << 20) + 15 * QUAD_BYTES as u64,
            descriptor_pools: live["DescriptorPool"] as u64,
            query_pools: live["QueryPool"] as u64,
            ..counters
        };
        assert_eq!(counters, expected);
        assert!(counters.device_memory >= 1 << 20 && counters.host_memory > 0, "{counters:?}");
        assert!(counters.device_memory + counters.host_memory <= layer.allocated().total());

        // It takes some frames for idle buffers to move, and for an image to leave the pool.
        let settled_memory = || {
            for _ in 0..40 {
                gpu.swap();
                gpu.finish();
            }
            gpu.counters().device_memory
        };
        let with_texture = settled_memory();
        gpu.dispose_texture(texture);
        assert!(settled_memory() <= with_texture - (1 << 20));
    });
}

#[test]
fn a_new_device_logs_the_lines_that_mod_loaders_parse() {
    on_gpu(|gpu| {
        let (lines, name) = (log::take_infos(), text_of(&gpu.capabilities().device_name));
        for line in ["FNA3D Driver: Vulkan".to_owned(), format!("Vulkan Device: {name}")] {
            assert!(lines.contains(&line), "{line:?} is not in {lines:?}");
        }
    });
}
