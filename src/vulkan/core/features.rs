//! The optional features, resolved once. Each is an accelerator or a refinement of the one Vulkan 1.1 path.

use std::ffi::CStr;

use ash::{ext, khr, vk};
use bitflags::bitflags;

use super::error::{Result, attempt};
use super::instance::has_extension;

bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Features: u32 {
        /// Depth, stencil and culling need no pipeline of their own.
        const DYNAMIC_STATE = 1 << 0;
        /// Nor do blending, the sample mask and the fill mode.
        const DYNAMIC_STATE_3 = 1 << 1;
        const BLOCK_COMPRESSION = 1 << 2;
        const PACKED_4444 = 1 << 3;
        const D24S8 = 1 << 4;
        const ANISOTROPY = 1 << 5;
        const WIREFRAME = 1 << 6;
        const INDEPENDENT_BLEND = 1 << 7;
        const VERTEX_DIVISOR = 1 << 8;
        const PRECISE_QUERIES = 1 << 9;
        const SAMPLE_LOCATIONS = 1 << 10;
        const PRESENT_WAIT = 1 << 11;
        /// Lines follow the diamond-exit rule, as in Direct3D 9.
        const BRESENHAM_LINES = 1 << 12;
        /// The depth bias of a float format does not shrink with depth.
        const DEPTH_BIAS_CONTROL = 1 << 13;
        /// Stages are compiled without the vertex layout or the targets, and linked at the draw.
        const PIPELINE_LIBRARIES = 1 << 14;
        /// The driver uses a stage's code again in a pipeline of another vertex layout and other targets.
        const SHARED_STAGES = 1 << 15;
        /// The device turns integer vertex elements into floats, so a vertex shader need not know their formats.
        const SCALED_VERTICES = 1 << 16;
        /// A vertex shader reads the constants that it indexes from a storage buffer.
        const STORAGE_CONSTANTS = 1 << 17;
        /// The driver folds a product that is guarded against zero times infinity into one instruction.
        const LEGACY_MULTIPLY = 1 << 18;
    }
}

bitflags! {
    /// What must be done differently for a driver. `workarounds` says for which.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Quirks: u8 {
        /// Shaders declare that infinities and NaNs matter to them.
        const DECLARE_FLOAT_CONTROLS = 1 << 0;
        /// A cube's face is resolved in two regions.
        const SPLIT_CUBE_RESOLVES = 1 << 1;
    }
}

/// Each feature's name for `FNAVK_DISABLE`, and the extensions that it needs.
const FEATURES: [(Features, &str, &[&CStr]); 19] = [
    (Features::DYNAMIC_STATE, "dynamic-state", &[ext::extended_dynamic_state::NAME]),
    (Features::DYNAMIC_STATE_3, "dynamic-state3", &[ext::extended_dynamic_state3::NAME]),
    (Features::BLOCK_COMPRESSION, "bc", &[]),
    (Features::PACKED_4444, "4444", &[ext::_4444_formats::NAME]),
    (Features::D24S8, "d24s8", &[]),
    (Features::ANISOTROPY, "anisotropy", &[]),
    (Features::WIREFRAME, "wireframe", &[]),
    (Features::INDEPENDENT_BLEND, "independent-blend", &[]),
    (Features::VERTEX_DIVISOR, "vertex-divisor", &[ext::vertex_attribute_divisor::NAME]),
    (Features::PRECISE_QUERIES, "precise-queries", &[]),
    (Features::SAMPLE_LOCATIONS, "sample-locations", &[ext::sample_locations::NAME]),
    (Features::PRESENT_WAIT, "present-wait", &[khr::swapchain::NAME, khr::present_id::NAME, khr::present_wait::NAME]),
    (Features::BRESENHAM_LINES, "bresenham-lines", &[ext::line_rasterization::NAME]),
    (Features::DEPTH_BIAS_CONTROL, "depth-bias-control", &[ext::depth_bias_control::NAME]),
    (Features::PIPELINE_LIBRARIES, "pipeline-libraries", &LIBRARY_EXTENSIONS),
    (Features::SHARED_STAGES, "shared-stages", &[]),
    (Features::SCALED_VERTICES, "scaled-vertices", &[]),
    (Features::STORAGE_CONSTANTS, "storage-constants", &[]),
    (Features::LEGACY_MULTIPLY, "legacy-multiply", &[]),
];

/// Libraries, and what keeps the targets and the states out of them.
const LIBRARY_EXTENSIONS: [&CStr; 6] = [
    ext::graphics_pipeline_library::NAME,
    khr::pipeline_library::NAME,
    khr::dynamic_rendering::NAME,
    khr::depth_stencil_resolve::NAME,
    khr::create_renderpass2::NAME,
    ext::extended_dynamic_state3::NAME,
];
const SCALED_FORMATS: [vk::Format; 3] =
    [vk::Format::R8G8B8A8_USCALED, vk::Format::R16G16_SSCALED, vk::Format::R16G16B16A16_SSCALED];
/// No query tells of `shared-stages`. It is measured on this vendor's driver, and RADV and ANV lack it.
const NVIDIA: u32 = 0x10DE;

#[derive(Clone, Copy, Debug, Default)]
pub struct DeviceFeatures {
    pub enabled: Features,
    /// The largest instance frequency that the device steps by itself.
    pub max_divisor: u32,
    /// The sample counts whose samples can all be moved to the pixel's centre.
    pub centered_sample_counts: vk::SampleCountFlags,
    /// Whether the unit of the depth bias can be made exactly one step. It may otherwise be up to two.
    pub has_exact_depth_bias: bool,
    pub has_swapchain: bool,
    /// Whether a swapchain can be kept out of exclusive full screen. Only drivers for Windows have that mode.
    pub can_forbid_exclusive: bool,
    pub can_preserve_special_floats: bool,
    pub quirks: Quirks,
    is_portability_subset: bool,
}

/// The structures through which features are asked for and switched on.
#[derive(Default)]
struct FeatureChain {
    dynamic: vk::PhysicalDeviceExtendedDynamicStateFeaturesEXT<'static>,
    dynamic3: vk::PhysicalDeviceExtendedDynamicState3FeaturesEXT<'static>,
    packed: vk::PhysicalDevice4444FormatsFeaturesEXT<'static>,
    divisor: vk::PhysicalDeviceVertexAttributeDivisorFeaturesKHR<'static>,
    present_id: vk::PhysicalDevicePresentIdFeaturesKHR<'static>,
    present_wait: vk::PhysicalDevicePresentWaitFeaturesKHR<'static>,
    lines: vk::PhysicalDeviceLineRasterizationFeaturesKHR<'static>,
    depth_bias: vk::PhysicalDeviceDepthBiasControlFeaturesEXT<'static>,
    libraries: vk::PhysicalDeviceGraphicsPipelineLibraryFeaturesEXT<'static>,
    rendering: vk::PhysicalDeviceDynamicRenderingFeatures<'static>,
    portability: vk::PhysicalDevicePortabilitySubsetFeaturesKHR<'static>,
}

impl FeatureChain {
    /// Links the structures of the given features, and fills them from the device.
    fn query(
        &mut self,
        features: &DeviceFeatures,
        instance: &ash::Instance,
        physical: vk::PhysicalDevice,
    ) -> vk::PhysicalDeviceFeatures2<'_> {
        let mut chain = vk::PhysicalDeviceFeatures2::default();
        let links: [(bool, &mut dyn vk::ExtendsPhysicalDeviceFeatures2); 11] = [
            (features.has(Features::DYNAMIC_STATE), &mut self.dynamic),
            (features.enabled.intersects(Features::DYNAMIC_STATE_3 | Features::PIPELINE_LIBRARIES), &mut self.dynamic3),
            (features.has(Features::PACKED_4444), &mut self.packed),
            (features.has(Features::VERTEX_DIVISOR), &mut self.divisor),
            (features.has(Features::PRESENT_WAIT), &mut self.present_id),
            (features.has(Features::PRESENT_WAIT), &mut self.present_wait),
            (features.has(Features::BRESENHAM_LINES), &mut self.lines),
            (features.has(Features::DEPTH_BIAS_CONTROL), &mut self.depth_bias),
            (features.has(Features::PIPELINE_LIBRARIES), &mut self.libraries),
            (features.has(Features::PIPELINE_LIBRARIES), &mut self.rendering),
            (features.is_portability_subset, &mut self.portability),
        ];
        for (_, link) in links.into_iter().filter(|(wanted, _)| *wanted) {
            chain = chain.push_next(link);
        }
        // SAFETY: the chain has only structures of extensions that the device offers.
        unsafe { instance.get_physical_device_features2(physical, &mut chain) };
        chain
    }
}

impl DeviceFeatures {
    #[inline]
    pub fn has(&self, feature: Features) -> bool {
        self.enabled.contains(feature)
    }

    /// Every name that `FNAVK_DISABLE` takes for a feature.
    pub fn known_names() -> impl Iterator<Item = &'static str> {
        ["all"].into_iter().chain(FEATURES.map(|(_, name, _)| name))
    }

    pub fn names(&self) -> String {
        let names = FEATURES.iter().filter(|(feature, ..)| self.has(*feature)).map(|(_, name, _)| *name);
        names.collect::<Vec<_>>().join(" ")
    }

    pub fn find(
        instance: &ash::Instance,
        physical: vk::PhysicalDevice,
        driver: vk::DriverId,
        disabled: &[String],
    ) -> Result<Self> {
        // SAFETY: a plain query of a device of this instance.
        let query = || unsafe { instance.enumerate_device_extension_properties(physical) };
        let available = attempt("vkEnumerateDeviceExtensionProperties", query)?;
        let mut features = Self {
            has_swapchain: has_extension(&available, khr::swapchain::NAME),
            can_forbid_exclusive: has_extension(&available, ext::full_screen_exclusive::NAME),
            is_portability_subset: has_extension(&available, khr::portability_subset::NAME),
            ..Self::default()
        };
        for (feature, name, extensions) in FEATURES {
            let is_offered = extensions.iter().all(|extension| has_extension(&available, extension));
            let is_disabled = disabled.iter().any(|disabled| disabled == name || disabled == "all");
            features.enabled.set(feature, is_offered && !is_disabled);
        }

        let mut divisor = vk::PhysicalDeviceVertexAttributeDivisorPropertiesEXT::default();
        let mut locations = vk::PhysicalDeviceSampleLocationsPropertiesEXT::default();
        let mut floats = vk::PhysicalDeviceFloatControlsProperties::default();
        let mut linking = vk::PhysicalDeviceGraphicsPipelineLibraryPropertiesEXT::default();
        let mut properties = vk::PhysicalDeviceProperties2::default();
        if features.has(Features::PIPELINE_LIBRARIES) {
            properties = properties.push_next(&mut linking);
        }
        if has_extension(&available, khr::shader_float_controls::NAME) {
            properties = properties.push_next(&mut floats);
        }
        if features.has(Features::VERTEX_DIVISOR) {
            properties = properties.push_next(&mut divisor);
        }
        if features.has(Features::SAMPLE_LOCATIONS) {
            properties = properties.push_next(&mut locations);
        }
        // SAFETY: a plain query of a device of this instance, with only structures of extensions that the device offers.
        unsafe { instance.get_physical_device_properties2(physical, &mut properties) };
        let vendor = properties.properties.vendor_id;
        // SAFETY: a plain query of a device of this instance, about a format of Vulkan 1.0.
        let support = |format| unsafe { instance.get_physical_device_format_properties(physical, format) };
        let d24s8 = support(vk::Format::D24_UNORM_S8_UINT);
        let has_scaled = SCALED_FORMATS
            .iter()
            .all(|&it| support(it).buffer_features.contains(vk::FormatFeatureFlags::VERTEX_BUFFER));

        let mut offered = FeatureChain::default();
        let core = offered.query(&features, instance, physical).features;
        let dynamic3 = &offered.dynamic3;
        let has_dynamic3 = dynamic3.extended_dynamic_state3_color_blend_enable
            & dynamic3.extended_dynamic_state3_color_blend_equation
            & dynamic3.extended_dynamic_state3_color_write_mask
            & dynamic3.extended_dynamic_state3_polygon_mode
            & dynamic3.extended_dynamic_state3_sample_mask;
        let has_d24s8 = d24s8.optimal_tiling_features.contains(vk::FormatFeatureFlags::DEPTH_STENCIL_ATTACHMENT);
        let has_libraries = offered.libraries.graphics_pipeline_library
            & linking.graphics_pipeline_library_fast_linking
            & offered.rendering.dynamic_rendering
            & offered.dynamic.extended_dynamic_state
            & dynamic3.extended_dynamic_state3_polygon_mode
            & dynamic3.extended_dynamic_state3_line_rasterization_mode;
        let bias = &offered.depth_bias;
        let supported: [(Features, vk::Bool32); FEATURES.len()] = [
            (Features::DYNAMIC_STATE, offered.dynamic.extended_dynamic_state),
            (Features::DYNAMIC_STATE_3, has_dynamic3),
            (Features::BLOCK_COMPRESSION, core.texture_compression_bc),
            (Features::PACKED_4444, offered.packed.format_a4r4g4b4),
            (Features::D24S8, has_d24s8.into()),
            (Features::ANISOTROPY, core.sampler_anisotropy),
            (Features::WIREFRAME, core.fill_mode_non_solid),
            (Features::INDEPENDENT_BLEND, core.independent_blend),
            (Features::VERTEX_DIVISOR, offered.divisor.vertex_attribute_instance_rate_divisor),
            (Features::PRECISE_QUERIES, core.occlusion_query_precise),
            (Features::SAMPLE_LOCATIONS, locations.variable_sample_locations),
            (Features::PRESENT_WAIT, offered.present_id.present_id & offered.present_wait.present_wait),
            (Features::BRESENHAM_LINES, offered.lines.bresenham_lines),
            (
                Features::DEPTH_BIAS_CONTROL,
                bias.depth_bias_control & bias.least_representable_value_force_unorm_representation,
            ),
            (Features::PIPELINE_LIBRARIES, has_libraries),
            (Features::SHARED_STAGES, (vendor == NVIDIA).into()),
            (Features::SCALED_VERTICES, has_scaled.into()),
            (Features::STORAGE_CONSTANTS, vk::TRUE),
            // No query tells of it. NVIDIA's driver is said to fold too, but is faster with clamps.
            (Features::LEGACY_MULTIPLY, (driver == vk::DriverId::MESA_RADV).into()),
        ];
        for (feature, is_supported) in supported {
            if is_supported == vk::FALSE {
                features.enabled -= feature;
            }
        }
        features.can_preserve_special_floats = floats.shader_signed_zero_inf_nan_preserve_float32 != 0;
        features.has_exact_depth_bias = offered.depth_bias.depth_bias_exact != 0;
        features.max_divisor =
            if features.has(Features::VERTEX_DIVISOR) { divisor.max_vertex_attrib_divisor.max(1) } else { 1 };
        if features.has(Features::SAMPLE_LOCATIONS) {
            features.centered_sample_counts = locations.sample_location_sample_counts;
        }
        Ok(features)
    }

    /// Makes a device with one queue and just these features.
    pub fn create_device(
        &self,
        instance: &ash::Instance,
        physical: vk::PhysicalDevice,
        queue_family: u32,
    ) -> Result<ash::Device> {
        let of_features = FEATURES.iter().filter(|(feature, ..)| self.has(*feature)).flat_map(|known| known.2);
        let mut extensions: Vec<&CStr> = of_features.copied().collect();
        extensions.extend(self.has_swapchain.then_some(khr::swapchain::NAME));
        extensions.extend(self.is_portability_subset.then_some(khr::portability_subset::NAME));
        extensions.extend(self.can_forbid_exclusive.then_some(ext::full_screen_exclusive::NAME));
        if self.quirks.contains(Quirks::DECLARE_FLOAT_CONTROLS) {
            extensions.push(khr::shader_float_controls::NAME);
        }
        extensions.sort();
        extensions.dedup();
        let extensions: Vec<_> = extensions.into_iter().map(CStr::as_ptr).collect();

        let mut offered = FeatureChain::default();
        let mut chain = offered.query(self, instance, physical);
        chain.features = vk::PhysicalDeviceFeatures::default()
            // Indices are never checked on the CPU. Only a device of the portability subset can lack this.
            .robust_buffer_access(chain.features.robust_buffer_access != 0)
            .full_draw_index_uint32(chain.features.full_draw_index_uint32 != 0)
            .large_points(chain.features.large_points != 0)
            .texture_compression_bc(self.has(Features::BLOCK_COMPRESSION))
            .sampler_anisotropy(self.has(Features::ANISOTROPY))
            .fill_mode_non_solid(self.has(Features::WIREFRAME))
            .independent_blend(self.has(Features::INDEPENDENT_BLEND))
            .occlusion_query_precise(self.has(Features::PRECISE_QUERIES));
        let queues = [vk::DeviceQueueCreateInfo::default().queue_family_index(queue_family).queue_priorities(&[1.0])];
        let info = vk::DeviceCreateInfo::default()
            .queue_create_infos(&queues)
            .enabled_extension_names(&extensions)
            .push_next(&mut chain);
        // SAFETY: everything asked for was reported by this device.
        attempt("vkCreateDevice", || unsafe { instance.create_device(physical, &info, None) })
    }
}
