//! Devices with the least that Vulkan allows, or less. The validation layer sees them as the library does.

use fnavk_test_layer::Profile;
use vk::{Format, FormatFeatureFlags as Can, SampleCountFlags as Samples};

use crate::harness::*;
use crate::scene::draw_scene;

const MIB: u64 = 1 << 20;

fn on_device(profile: Profile, test: impl FnOnce(&Gpu, &Layer)) {
    // Without its extension, `Bgra4444` needs a swizzle.
    // Debian 12's validation layer crashes on the libraries of a device of the subset.
    Process::new().disable(if profile.subset.is_some() { "4444,pipeline-libraries" } else { "4444" }).run(|| {
        // SAFETY: the only other thread of an isolated test is the runner's, which is waiting for this one.
        let layer = unsafe { Layer::install_as(profile) };
        let gpu = Gpu::new();
        assert!(layer.is_on_driver(), "the validation layer does not see the profile");
        test(&gpu, &layer);
    });
}

/// The required limits of Vulkan 1.1, for all that the library uses.
fn least_limits(limits: &mut vk::PhysicalDeviceLimits) {
    let counts = Samples::TYPE_1 | Samples::TYPE_4;
    *limits = vk::PhysicalDeviceLimits {
        max_image_dimension2_d: 4096,
        max_image_dimension3_d: 256,
        max_image_dimension_cube: 4096,
        max_uniform_buffer_range: 16384,
        max_memory_allocation_count: 4096,
        max_sampler_allocation_count: 4000,
        buffer_image_granularity: 131_072,
        max_bound_descriptor_sets: 4,
        max_per_stage_descriptor_samplers: 16,
        max_per_stage_descriptor_uniform_buffers: 12,
        max_per_stage_descriptor_storage_buffers: 4,
        max_per_stage_descriptor_sampled_images: 16,
        max_descriptor_set_samplers: 96,
        max_descriptor_set_uniform_buffers_dynamic: 8,
        max_descriptor_set_storage_buffers_dynamic: 4,
        max_vertex_input_attributes: 16,
        max_vertex_input_bindings: 16,
        max_vertex_input_attribute_offset: 2047,
        max_vertex_input_binding_stride: 2048,
        max_vertex_output_components: 64,
        max_fragment_input_components: 64,
        max_fragment_output_attachments: 4,
        max_sampler_lod_bias: 2.0,
        min_uniform_buffer_offset_alignment: 256,
        min_storage_buffer_offset_alignment: 256,
        max_framebuffer_width: 4096,
        max_framebuffer_height: 4096,
        max_color_attachments: 4,
        framebuffer_color_sample_counts: counts,
        framebuffer_depth_sample_counts: counts,
        framebuffer_stencil_sample_counts: counts,
        ..*limits
    };
}

/// What Vulkan does not require of the formats that the library uses.
fn optional_abilities(format: Format) -> Can {
    let drawing = Can::COLOR_ATTACHMENT | Can::COLOR_ATTACHMENT_BLEND | Can::BLIT_DST;
    match format {
        Format::R16_UNORM | Format::R16G16_UNORM | Format::R16G16B16A16_UNORM => !Can::empty(),
        Format::D24_UNORM_S8_UINT | Format::X8_D24_UNORM_PACK32 => !Can::empty(),
        Format::D32_SFLOAT_S8_UINT => !Can::DEPTH_STENCIL_ATTACHMENT,
        Format::R8G8_SNORM | Format::R8G8B8A8_SNORM => drawing,
        Format::B4G4R4A4_UNORM_PACK16 | Format::A4R4G4B4_UNORM_PACK16 => drawing,
        Format::R32_SFLOAT | Format::R32G32_SFLOAT | Format::R32G32B32A32_SFLOAT => {
            Can::SAMPLED_IMAGE_FILTER_LINEAR | Can::COLOR_ATTACHMENT_BLEND
        }
        _ => Can::empty(),
    }
}

fn least() -> Profile {
    Profile { limits: least_limits, lacks: optional_abilities, ..Profile::default() }
}

/// Proves that a target's depth buffer is bound, and starts at the far plane.
fn assert_has_fresh_depth(gpu: &Gpu, samples: i32) {
    let target = gpu.target_in(SurfaceFormat::Color, 8, 8, samples);
    gpu.set_targets(&[target], Some(gpu.depth_for(target, DepthFormat::D24S8)));
    gpu.set_depth_stencil(DEPTH);
    gpu.fill_at(target.area(), GREEN, 0.9);
    gpu.fill_at(target.area(), RED, 0.95);
    gpu.set_depth_stencil(NO_DEPTH);
    gpu.resolved(target).assert_all(GREEN);
}

#[test]
fn the_required_limits_and_formats_are_enough() {
    on_device(least(), |gpu, _| {
        assert!(draw_scene(gpu));
        assert_has_fresh_depth(gpu, 0);
        assert_has_fresh_depth(gpu, 4);
        assert!(!gpu.can_sample(SurfaceFormat::Rg32) && !gpu.can_render(SurfaceFormat::NormalizedByte4));

        let target = gpu.bind_float_target(2, 1);
        gpu.set_blend(ADDITIVE);
        gpu.fill(target.area(), RED);
        gpu.fill(rect(1, 0, 1, 1), GREEN);
        gpu.bind_backbuffer();
        gpu.set_blend(OPAQUE);
        gpu.set_texture(0, target.texture, FNA3D_SamplerState { mip_map_level_of_detail_bias: -8.0, ..LINEAR });
        gpu.draw_with(Shader::Textured, quad(WHOLE));
        // Neither blended nor filtered.
        gpu.backbuffer().assert_only(rect(0, 0, SIDE / 2, SIDE), RED, GREEN);
    });
}

#[test]
fn a_target_is_no_larger_than_a_framebuffer() {
    let limits =
        |it: &mut vk::PhysicalDeviceLimits| (it.max_framebuffer_width, it.max_framebuffer_height) = (4096, 4100);
    on_device(Profile { limits, ..Profile::default() }, |gpu, _| {
        assert!(!gpu.texture(4097, 1).raw.is_null());
        assert!(gpu.target(4097, 1).texture.raw.is_null());
        log::expect_warning("width is 4097, not 1 to 4096");
        assert!(gpu.target(1, 4101).texture.raw.is_null());
        log::expect_warning("height is 4101, not 1 to 4100");
        let target = gpu.target(4096, 1);
        gpu.set_targets(&[target], None);
        gpu.clear(RED);
        gpu.resolved(target).assert_all(RED);
    });
}

#[test]
fn a_sample_count_that_stencil_lacks_does_not_cost_the_depth_buffer() {
    let limits = |limits: &mut vk::PhysicalDeviceLimits| limits.framebuffer_stencil_sample_counts = Samples::TYPE_1;
    on_device(Profile { limits, ..Profile::default() }, |gpu, _| assert_has_fresh_depth(gpu, 4));
}

#[test]
fn no_block_of_memory_is_larger_than_its_heap() {
    on_device(Profile { heap_bytes: 14 * MIB, ..Profile::default() }, |gpu, layer| {
        let _targets = [0; 12].map(|_| gpu.target(512, 512));
        assert!(draw_scene(gpu));
        assert!(layer.live_objects()["Memory"] >= 3);
    });
}

#[test]
fn the_last_scraps_of_memory_do_not_exceed_the_count_of_allocations() {
    let limits = |limits: &mut vk::PhysicalDeviceLimits| limits.max_memory_allocation_count = 64;
    on_device(Profile { limits, ..Profile::default() }, |gpu, layer| {
        assert!(draw_scene(gpu));
        layer.limit_video_memory(layer.allocated().video + 7 * MIB);
        let fill =
            || Vec::from_iter(std::iter::repeat_with(|| gpu.texture(128, 128)).take_while(|it| !it.raw.is_null()));
        for _ in 0..2 {
            let textures = fill();
            assert!(log::take_errors()[0].contains("out of memory"));
            assert!((32..=64).contains(&layer.live_objects()["Memory"]), "{:?}", layer.live_objects());
            textures.into_iter().for_each(|texture| gpu.dispose_texture(texture));
            gpu.finish();
        }
        assert!(draw_scene(gpu));
    });
}

type Subset = vk::PhysicalDevicePortabilitySubsetFeaturesKHR<'static>;

fn portable(subset: Subset) -> Profile {
    Profile { subset: Some(subset), ..least() }
}

#[test]
fn a_portability_subset_without_any_feature_draws_and_says_what_it_lacks() {
    on_device(portable(Subset::default()), |gpu, _| {
        assert!(draw_scene(gpu));
        for format in [SurfaceFormat::Alpha8, SurfaceFormat::Bgra4444] {
            assert!(!gpu.can_sample(format) && !gpu.can_render(format));
            assert!(gpu.create_texture(TextureKind::Flat, format, [1; 3], 1, false).raw.is_null());
            log::expect_warning(&format!("no textures of format {format:?}"));
        }

        let cube = gpu.create_texture(TextureKind::Cube, SurfaceFormat::Color, [4, 4, 1], 1, true);
        let face = gpu.target_of(cube, 4).face(3);
        gpu.set_targets(&[face], Some(gpu.depth_for(face, DepthFormat::D24S8)));
        gpu.set_texture(0, gpu.solid_texture(RED), FNA3D_SamplerState { mip_map_level_of_detail_bias: 1.0, ..POINT });
        gpu.draw_with(Shader::Textured, quad(face.area()));
        gpu.resolved(face).assert_all(RED);
        assert_eq!(call!(gpu, FNA3D_GetMaxMultiSampleCount, SurfaceFormat::Color as i32, 4), 1);
    });
}

#[test]
fn a_portability_subset_keeps_what_it_has() {
    let subset = Subset::default().image_view_format_swizzle(true).multisample_array_image(true);
    for constant_alpha in [false, true] {
        on_device(portable(subset.constant_alpha_color_blend_factors(constant_alpha)), |gpu, _| {
            let texture = gpu.create_texture(TextureKind::Flat, SurfaceFormat::Alpha8, [1; 3], 1, false);
            gpu.write(texture, &[51]);
            gpu.show(WHOLE, texture);
            gpu.backbuffer().assert_all(rgba(0, 0, 0, 51));
            assert_eq!(gpu.can_render(SurfaceFormat::Alpha8), constant_alpha);
            assert_eq!(call!(gpu, FNA3D_GetMaxMultiSampleCount, SurfaceFormat::Color as i32, 4), 4);
        });
    }
}

#[test]
fn a_declaration_that_the_device_cannot_read_is_refused() {
    let subset = Subset::default();
    for subset in [None, Some(subset.vertex_attribute_access_beyond_stride(true)), Some(subset)] {
        on_device(Profile { subset, ..least() }, |gpu, _| {
            let vertices = gpu.vertices(&gpu.triangles(quad(WHOLE)));
            let is_refused = |stride, offset, format, warning| {
                gpu.bind_vertices(&[vertices.binding(stride, &[element(offset, format, Usage::Position, 0)])], 0);
                log::allow_warnings(warning) == 1
            };
            assert_eq!(is_refused(6, 2, VertexFormat::Short2, "vertexStride is 6"), subset.is_some());
            assert_eq!(is_refused(0, 0, VertexFormat::Color, "vertexStride is 0"), subset.is_some());
            let stops_at_stride = subset.is_some_and(|it| it.vertex_attribute_access_beyond_stride == vk::FALSE);
            assert_eq!(is_refused(8, 4, VertexFormat::Vector2, "past vertexStride, 8"), stops_at_stride);
            assert!(draw_scene(gpu));
        });
    }
}

#[test]
fn one_frame_cannot_exceed_the_count_of_samplers() {
    let limits = |limits: &mut vk::PhysicalDeviceLimits| limits.max_sampler_allocation_count = 400;
    on_device(Profile { limits, ..Profile::default() }, |gpu, layer| {
        let texture = gpu.solid_texture(RED);
        gpu.clear(BLUE);
        for (step, (x, y)) in pixels_of(rect(0, 0, SIDE, 8)).enumerate() {
            let mip_map_level_of_detail_bias = step as f32 / 256.0;
            gpu.set_texture(0, texture, FNA3D_SamplerState { mip_map_level_of_detail_bias, ..POINT });
            gpu.draw_with(Shader::Textured, quad(rect(x, y, 1, 1)));
        }
        gpu.backbuffer().assert_only(rect(0, 0, SIDE, 8), RED, BLUE);
        log::expect_warning("more sampler states than");
        assert!((100..=400).contains(&layer.calls("vkCreateSampler")));
    });
}
