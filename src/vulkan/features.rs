//! The optional features, resolved once. Each is an accelerator or a refinement of the one Vulkan 1.1 path.

use std::ffi::CStr;

use ash::{ext, khr, vk};

use super::error::{Result, attempt};
use super::instance::has_extension;
use crate::log;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Feature {
    /// Depth, stencil and culling need no pipeline of their own.
    DynamicState,
    /// Nor do blending, the sample mask and the fill mode.
    DynamicState3,
    BlockCompression,
    Packed4444,
    D24S8,
    Anisotropy,
    Wireframe,
    IndependentBlend,
    VertexDivisor,
    PreciseQueries,
    SampleLocations,
    PresentWait,
    /// Lines follow the diamond-exit rule, as in Direct3D 9.
    BresenhamLines,
    /// The depth bias of a float format does not shrink with depth.
    DepthBiasControl,
}

use Feature::*;

/// Each feature's name for `FNAVK_DISABLE`, and the extensions that it needs.
const FEATURES: [(Feature, &str, &[&CStr]); 14] = [
    (DynamicState, "dynamic-state", &[ext::extended_dynamic_state::NAME]),
    (DynamicState3, "dynamic-state3", &[ext::extended_dynamic_state3::NAME]),
    (BlockCompression, "bc", &[]),
    (Packed4444, "4444", &[ext::_4444_formats::NAME]),
    (D24S8, "d24s8", &[]),
    (Anisotropy, "anisotropy", &[]),
    (Wireframe, "wireframe", &[]),
    (IndependentBlend, "independent-blend", &[]),
    (VertexDivisor, "vertex-divisor", &[ext::vertex_attribute_divisor::NAME]),
    (PreciseQueries, "precise-queries", &[]),
    (SampleLocations, "sample-locations", &[ext::sample_locations::NAME]),
    (PresentWait, "present-wait", &[khr::swapchain::NAME, khr::present_id::NAME, khr::present_wait::NAME]),
    (BresenhamLines, "bresenham-lines", &[ext::line_rasterization::NAME]),
    (DepthBiasControl, "depth-bias-control", &[ext::depth_bias_control::NAME]),
];

#[derive(Clone, Copy, Debug, Default)]
pub struct Features {
    present: u32,
    /// The largest instance frequency that the device steps by itself.
    pub max_divisor: u32,
    /// The sample counts whose samples can all be moved to the pixel's centre.
    pub centered_sample_counts: vk::SampleCountFlags,
    /// Whether the unit of the depth bias can be made exactly one step. It may otherwise be up to two.
    pub has_exact_depth_bias: bool,
    pub has_swapchain: bool,
    is_portability_subset: bool,
}

/// The structures through which features are asked for and switched on.
#[derive(Default)]
struct Switches {
    dynamic: vk::PhysicalDeviceExtendedDynamicStateFeaturesEXT<'static>,
    dynamic3: vk::PhysicalDeviceExtendedDynamicState3FeaturesEXT<'static>,
    packed: vk::PhysicalDevice4444FormatsFeaturesEXT<'static>,
    divisor: vk::PhysicalDeviceVertexAttributeDivisorFeaturesKHR<'static>,
    present_id: vk::PhysicalDevicePresentIdFeaturesKHR<'static>,
    present_wait: vk::PhysicalDevicePresentWaitFeaturesKHR<'static>,
    lines: vk::PhysicalDeviceLineRasterizationFeaturesKHR<'static>,
    depth_bias: vk::PhysicalDeviceDepthBiasControlFeaturesEXT<'static>,
    portability: vk::PhysicalDevicePortabilitySubsetFeaturesKHR<'static>,
}

impl Switches {
    /// Links the structures of the given features, and fills them from the device.
    fn query(
        &mut self,
        features: &Features,
        instance: &ash::Instance,
        physical: vk::PhysicalDevice,
    ) -> vk::PhysicalDeviceFeatures2<'_> {
        let mut chain = vk::PhysicalDeviceFeatures2::default();
        let links: [(bool, &mut dyn vk::ExtendsPhysicalDeviceFeatures2); 9] = [
            (features.has(DynamicState), &mut self.dynamic),
            (features.has(DynamicState3), &mut self.dynamic3),
            (features.has(Packed4444), &mut self.packed),
            (features.has(VertexDivisor), &mut self.divisor),
            (features.has(PresentWait), &mut self.present_id),
            (features.has(PresentWait), &mut self.present_wait),
            (features.has(BresenhamLines), &mut self.lines),
            (features.has(DepthBiasControl), &mut self.depth_bias),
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

impl Features {
    #[inline]
    pub fn has(&self, feature: Feature) -> bool {
        self.present & 1 << feature as u32 != 0
    }

    fn keep(&mut self, mut wanted: impl FnMut(Feature) -> bool) {
        for (feature, ..) in FEATURES {
            self.present &= !(u32::from(!wanted(feature)) << feature as u32);
        }
    }

    pub fn forgo_presenting(&mut self) {
        self.keep(|feature| feature != PresentWait);
    }

    pub fn names(&self) -> String {
        let names = FEATURES.iter().filter(|(feature, ..)| self.has(*feature)).map(|(_, name, _)| *name);
        names.collect::<Vec<_>>().join(" ")
    }

    pub fn find(instance: &ash::Instance, physical: vk::PhysicalDevice, disabled: &[String]) -> Result<Self> {
        for name in disabled.iter().filter(|name| *name != "all" && FEATURES.iter().all(|known| known.1 != *name)) {
            let known = FEATURES.map(|known| known.1).join(", ");
            log::warn!("FNAVK_DISABLE names {name}, which is not one of: all, {known}");
        }
        // SAFETY: a plain query of a device of this instance.
        let query = || unsafe { instance.enumerate_device_extension_properties(physical) };
        let available = attempt("vkEnumerateDeviceExtensionProperties", query)?;
        let mut features = Self {
            present: u32::MAX,
            has_swapchain: has_extension(&available, khr::swapchain::NAME),
            is_portability_subset: has_extension(&available, khr::portability_subset::NAME),
            ..Self::default()
        };
        features.keep(|feature| {
            let (_, name, extensions) = FEATURES[feature as usize];
            extensions.iter().all(|extension| has_extension(&available, extension))
                && !disabled.iter().any(|disabled| disabled == name || disabled == "all")
        });

        let mut divisor = vk::PhysicalDeviceVertexAttributeDivisorPropertiesEXT::default();
        let mut locations = vk::PhysicalDeviceSampleLocationsPropertiesEXT::default();
        let mut properties = vk::PhysicalDeviceProperties2::default();
        if features.has(VertexDivisor) {
            properties = properties.push_next(&mut divisor);
        }
        if features.has(SampleLocations) {
            properties = properties.push_next(&mut locations);
        }
        // SAFETY: as above, with only structures of extensions that the device offers.
        let d24s8 = unsafe {
            instance.get_physical_device_properties2(physical, &mut properties);
            instance.get_physical_device_format_properties(physical, vk::Format::D24_UNORM_S8_UINT)
        };

        let mut switches = Switches::default();
        let core = switches.query(&features, instance, physical).features;
        let dynamic3 = &switches.dynamic3;
        features.keep(|feature| {
            0 != match feature {
                DynamicState => switches.dynamic.extended_dynamic_state,
                DynamicState3 => {
                    dynamic3.extended_dynamic_state3_color_blend_enable
                        & dynamic3.extended_dynamic_state3_color_blend_equation
                        & dynamic3.extended_dynamic_state3_color_write_mask
                        & dynamic3.extended_dynamic_state3_polygon_mode
                        & dynamic3.extended_dynamic_state3_sample_mask
                }
                BlockCompression => core.texture_compression_bc,
                Packed4444 => switches.packed.format_a4r4g4b4,
                D24S8 => (d24s8.optimal_tiling_features & vk::FormatFeatureFlags::DEPTH_STENCIL_ATTACHMENT).as_raw(),
                Anisotropy => core.sampler_anisotropy,
                Wireframe => core.fill_mode_non_solid,
                IndependentBlend => core.independent_blend,
                VertexDivisor => switches.divisor.vertex_attribute_instance_rate_divisor,
                PreciseQueries => core.occlusion_query_precise,
                SampleLocations => locations.variable_sample_locations,
                PresentWait => switches.present_id.present_id & switches.present_wait.present_wait,
                BresenhamLines => switches.lines.bresenham_lines,
                DepthBiasControl => {
                    switches.depth_bias.depth_bias_control
                        & switches.depth_bias.least_representable_value_force_unorm_representation
                }
            }
        });
        features.has_exact_depth_bias = switches.depth_bias.depth_bias_exact != 0;
        features.max_divisor = if features.has(VertexDivisor) { divisor.max_vertex_attrib_divisor.max(1) } else { 1 };
        if features.has(SampleLocations) {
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
        extensions.sort();
        extensions.dedup();
        let extensions: Vec<_> = extensions.into_iter().map(CStr::as_ptr).collect();

        let mut switches = Switches::default();
        let mut chain = switches.query(self, instance, physical);
        chain.features = vk::PhysicalDeviceFeatures::default()
            // Indices are never checked on the CPU. Only a device of the portability subset can lack this.
            .robust_buffer_access(chain.features.robust_buffer_access != 0)
            .full_draw_index_uint32(chain.features.full_draw_index_uint32 != 0)
            .large_points(chain.features.large_points != 0)
            .texture_compression_bc(self.has(BlockCompression))
            .sampler_anisotropy(self.has(Anisotropy))
            .fill_mode_non_solid(self.has(Wireframe))
            .independent_blend(self.has(IndependentBlend))
            .occlusion_query_precise(self.has(PreciseQueries));
        let queues = [vk::DeviceQueueCreateInfo::default().queue_family_index(queue_family).queue_priorities(&[1.0])];
        let info = vk::DeviceCreateInfo::default()
            .queue_create_infos(&queues)
            .enabled_extension_names(&extensions)
            .push_next(&mut chain);
        // SAFETY: everything asked for was reported by this device.
        attempt("vkCreateDevice", || unsafe { instance.create_device(physical, &info, None) })
    }
}
