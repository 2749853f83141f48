//! Chooses the GPU. Each one that is passed over says why.

use ash::{khr, vk};

use super::error::{Error, attempt};
use super::features::{DeviceFeatures, Features, Quirks};
use super::instance::{API_VERSION, Instance, has_extension};
use super::surface::Surface;
use super::workarounds::{self, Workaround};
use crate::log;
use crate::options::Options;

const ADVICE: &str = if cfg!(windows) {
    "Install the latest graphics driver from your GPU's maker"
} else if cfg!(target_os = "macos") {
    "On macOS the Vulkan driver is MoltenVK: put libMoltenVK.dylib beside the game's other libraries"
} else {
    "Install or update your GPU's Vulkan driver; without a GPU, install Mesa's lavapipe"
};

pub struct Adapter {
    pub physical: vk::PhysicalDevice,
    pub name: String,
    pub properties: vk::PhysicalDeviceProperties,
    pub queue_family: u32,
    /// The width of the queue's timestamps, or 0 if it has none.
    pub timestamp_bits: u32,
    pub features: DeviceFeatures,
    pub subset: Subset,
    pub workarounds: Vec<&'static Workaround>,
}

/// What a device of Vulkan's portability subset may lack, of all that we would use. Any other device has it all.
#[derive(Clone, Copy)]
pub struct Subset {
    pub has_swizzles: bool,
    has_lod_bias: bool,
    pub has_multisampled_layers: bool,
    /// As a factor for colour.
    pub has_constant_alpha: bool,
    pub reads_past_stride: bool,
    /// What a stride must be a multiple of, and no less than.
    pub stride_step: Option<u32>,
}

impl Subset {
    fn find(instance: &ash::Instance, physical: vk::PhysicalDevice) -> Result<Self, Error> {
        // SAFETY: a plain query of a device of this instance.
        let query = || unsafe { instance.enumerate_device_extension_properties(physical) };
        let is_conformant =
            !has_extension(&attempt("vkEnumerateDeviceExtensionProperties", query)?, khr::portability_subset::NAME);
        let mut features = vk::PhysicalDevicePortabilitySubsetFeaturesKHR::default();
        let mut limits = vk::PhysicalDevicePortabilitySubsetPropertiesKHR::default();
        if !is_conformant {
            let mut properties = vk::PhysicalDeviceProperties2::default().push_next(&mut limits);
            let mut chain = vk::PhysicalDeviceFeatures2::default().push_next(&mut features);
            // SAFETY: plain queries of a device of this instance, with structures of an extension that the device offers.
            unsafe {
                instance.get_physical_device_features2(physical, &mut chain);
                instance.get_physical_device_properties2(physical, &mut properties);
            }
        }
        let has = |feature| is_conformant || feature != vk::FALSE;
        Ok(Self {
            has_swizzles: has(features.image_view_format_swizzle),
            has_lod_bias: has(features.sampler_mip_lod_bias),
            has_multisampled_layers: has(features.multisample_array_image),
            has_constant_alpha: has(features.constant_alpha_color_blend_factors),
            reads_past_stride: has(features.vertex_attribute_access_beyond_stride),
            stride_step: (!is_conformant).then_some(limits.min_vertex_input_binding_stride_alignment),
        })
    }
}

impl Adapter {
    /// What optimally tiled images of the format can do.
    pub fn format_features(&self, instance: &ash::Instance, format: vk::Format) -> vk::FormatFeatureFlags {
        // SAFETY: a plain query of a device of this instance.
        unsafe { instance.get_physical_device_format_properties(self.physical, format) }.optimal_tiling_features
    }

    /// The limits of such images. They are all zero if there are none.
    pub fn image_limits(
        &self,
        instance: &ash::Instance,
        info: &vk::ImageCreateInfo<'_>,
    ) -> Result<vk::ImageFormatProperties, Error> {
        let vk::ImageCreateInfo { format, image_type, tiling, usage, flags, .. } = *info;
        // SAFETY: a plain query of a device of this instance.
        let query = || unsafe {
            instance.get_physical_device_image_format_properties(
                self.physical,
                format,
                image_type,
                tiling,
                usage,
                flags,
            )
        };
        match attempt("vkGetPhysicalDeviceImageFormatProperties", query) {
            Err(Error { result: vk::Result::ERROR_FORMAT_NOT_SUPPORTED, .. }) => Ok(Default::default()),
            outcome => outcome,
        }
    }
}

struct Candidate {
    /// The name, kind and version.
    title: String,
    rank: (bool, bool, u8),
    adapter: Result<Adapter, String>,
}

pub fn no_device(cause: &str) -> String {
    let is_debian = cfg!(target_os = "linux") && std::path::Path::new("/etc/debian_version").exists();
    let package = if is_debian { " (in the package mesa-vulkan-drivers)" } else { "" };
    format!("no usable Vulkan device: {cause}. {ADVICE}{package}.")
}

/// The cause in a message of [`no_device`], whose advice is for a game that has nothing else to run on.
pub fn without_advice(message: &str) -> &str {
    let cause = message.rsplit_once(&format!(". {ADVICE}")).and_then(|(rest, _)| rest.split_once(": "));
    cause.map_or(message, |(_, cause)| cause)
}

/// The kind's place in the order of preference, and its name.
fn kind(properties: &vk::PhysicalDeviceProperties, options: &Options) -> (u8, &'static str) {
    match properties.device_type {
        vk::PhysicalDeviceType::DISCRETE_GPU => (1, "discrete GPU"),
        vk::PhysicalDeviceType::INTEGRATED_GPU => (if options.low_power { 0 } else { 2 }, "integrated GPU"),
        vk::PhysicalDeviceType::CPU => (4, "software"),
        _ => (3, "virtual or other GPU"),
    }
}

/// Lower is better. Dozen runs Vulkan on Direct3D 12, and offers each GPU that also has a driver of its own.
fn rank(properties: &vk::PhysicalDeviceProperties, driver: vk::DriverId, options: &Options) -> (bool, bool, u8) {
    let is_software = properties.device_type == vk::PhysicalDeviceType::CPU;
    (is_software, driver == vk::DriverId::MESA_DOZEN, kind(properties, options).0)
}

/// Zero for a driver that is too old to say.
fn driver_id(instance: &ash::Instance, physical: vk::PhysicalDevice, api_version: u32) -> vk::DriverId {
    let mut driver = vk::PhysicalDeviceDriverProperties::default();
    // SAFETY: plain queries of a device of this instance, with the structure of an extension that the device offers.
    unsafe {
        let extensions = instance.enumerate_device_extension_properties(physical).unwrap_or_default();
        if api_version >= API_VERSION && has_extension(&extensions, khr::driver_properties::NAME) {
            let mut properties = vk::PhysicalDeviceProperties2::default().push_next(&mut driver);
            instance.get_physical_device_properties2(physical, &mut properties);
        }
    }
    driver.driver_id
}

fn examine(
    instance: &Instance,
    physical: vk::PhysicalDevice,
    properties: vk::PhysicalDeviceProperties,
    surface: Option<&Surface>,
    options: &Options,
) -> Candidate {
    let name = properties.device_name_as_c_str().unwrap_or_default().to_string_lossy().into_owned();
    let version = [vk::api_version_major, vk::api_version_minor].map(|part| part(properties.api_version));
    let title = format!("{name} ({}, Vulkan {}.{})", kind(&properties, options).1, version[0], version[1]);
    let driver = driver_id(&instance.raw, physical, properties.api_version);
    let rank = rank(&properties, driver, options);
    let adapter = || {
        if let Some(wanted) = &options.device
            && !name.to_lowercase().contains(&wanted.to_lowercase())
        {
            return Err(format!("FNAVK_DEVICE asks for \"{wanted}\""));
        }
        if options.hardware_only && properties.device_type == vk::PhysicalDeviceType::CPU {
            return Err("it is not a GPU".into());
        }
        if properties.api_version < API_VERSION {
            return Err("Vulkan 1.1 is needed".into());
        }
        let mut features = DeviceFeatures::find(&instance.raw, physical, driver, &options.disabled)
            .map_err(|error| error.to_string())?;
        features.has_swapchain &= instance.surfaces.is_some();
        if !features.has_swapchain {
            features.enabled -= Features::PRESENT_WAIT;
        }
        features.can_forbid_exclusive &= features.has_swapchain && instance.has_surface_capabilities2;
        let workarounds = Vec::from_iter(workarounds::of_driver(driver, properties.driver_version));
        for workaround in &workarounds {
            features.enabled -= workaround.without;
            features.quirks |= workaround.quirks;
        }
        if !features.can_preserve_special_floats {
            features.quirks -= Quirks::DECLARE_FLOAT_CONTROLS;
        }
        let subset = Subset::find(&instance.raw, physical).map_err(|error| error.to_string())?;
        let mut properties = properties;
        if !subset.has_lod_bias {
            properties.limits.max_sampler_lod_bias = 0.0;
        }
        // SAFETY: a plain query of a device of this instance.
        let families = unsafe { instance.raw.get_physical_device_queue_family_properties(physical) };
        let mut drawing =
            (0..).zip(&families).filter(|(_, family)| family.queue_flags.contains(vk::QueueFlags::GRAPHICS));
        let presents = |family| surface.is_none_or(|surface| features.has_swapchain && surface.suits(physical, family));
        let (queue_family, _) = drawing.find(|(family, _)| presents(*family)).ok_or("it cannot draw to the window")?;
        let timestamp_bits = families[queue_family as usize].timestamp_valid_bits;
        Ok(Adapter { physical, name, properties, queue_family, timestamp_bits, features, subset, workarounds })
    };
    Candidate { title, rank, adapter: adapter() }
}

/// Every device, in order of preference.
fn candidates(instance: &Instance, surface: Option<&Surface>, options: &Options) -> Result<Vec<Candidate>, String> {
    // SAFETY: plain queries of a live instance.
    let devices: Vec<_> = unsafe {
        let all = attempt("vkEnumeratePhysicalDevices", || instance.raw.enumerate_physical_devices());
        let all = all.map_err(|error| no_device(&format!("no driver found a GPU ({error})")))?;
        all.into_iter().map(|physical| (physical, instance.raw.get_physical_device_properties(physical))).collect()
    };
    if devices.is_empty() {
        return Err(no_device("no driver found a GPU"));
    }
    let examine = |(physical, about)| examine(instance, physical, about, surface, options);
    let mut candidates = Vec::from_iter(devices.into_iter().map(examine));
    candidates.sort_by_key(|candidate| candidate.rank);
    Ok(candidates)
}

/// Starts the first device that is usable and whose driver lets it start.
pub fn choose<T>(
    instance: &Instance,
    surface: Option<&Surface>,
    options: &Options,
    mut start: impl FnMut(Adapter) -> Result<T, Error>,
) -> Result<T, String> {
    let (mut refusals, mut has_failed) = (Vec::new(), false);
    for Candidate { title, adapter, .. } in candidates(instance, surface, options)? {
        match adapter.map(&mut start) {
            Ok(Ok(started)) => {
                if has_failed {
                    log::warn!("using {title}, since the first choice did not start: {}", refusals.join("; "));
                }
                return Ok(started);
            }
            Ok(Err(error)) => {
                has_failed = true;
                refusals.push(format!("{title}: {error}"));
            }
            Err(reason) => refusals.push(format!("{title}: {reason}")),
        }
    }
    Err(no_device(&refusals.join("; ")))
}

/// A line for each device, with what [`choose`] makes of it.
pub fn describe_devices(options: &Options) -> String {
    let instance = Instance::new(false).map_err(|cause| no_device(&cause));
    let candidates = match instance.and_then(|instance| candidates(&instance, None, options)) {
        Ok(candidates) => candidates,
        Err(message) => return message + "\n",
    };
    let order = if options.low_power { "integrated, discrete" } else { "discrete, integrated" };
    let mut chosen = false;
    let line = |Candidate { title, adapter, .. }| match adapter {
        Ok(_) if std::mem::replace(&mut chosen, true) => format!("{title}: usable, but later in the order\n"),
        Ok(adapter) => {
            let workarounds = String::from_iter(adapter.workarounds.iter().map(|it| format!("    workaround: {it}\n")));
            format!("{title}: chosen, as the first usable one in the order {order}, other, software\n{workarounds}")
        }
        Err(reason) => format!("{title}: not usable: {reason}\n"),
    };
    candidates.into_iter().map(line).collect()
}

#[cfg(test)]
mod tests {
    use vk::PhysicalDeviceType as Type;

    use super::*;

    #[test]
    fn software_comes_last_and_the_low_power_hint_puts_an_integrated_gpu_first() {
        let order = |hint: &str| {
            let options = Options::read(|name| (name == "FNA3D_PREFER_LOW_POWER").then(|| hint.into()));
            let mut types = [Type::CPU, Type::VIRTUAL_GPU, Type::INTEGRATED_GPU, Type::DISCRETE_GPU];
            types.sort_by_key(|&it| kind(&vk::PhysicalDeviceProperties::default().device_type(it), &options).0);
            types
        };
        assert_eq!(order("0"), [Type::DISCRETE_GPU, Type::INTEGRATED_GPU, Type::VIRTUAL_GPU, Type::CPU]);
        assert_eq!(order("1"), [Type::INTEGRATED_GPU, Type::DISCRETE_GPU, Type::VIRTUAL_GPU, Type::CPU]);
    }

    #[test]
    fn dozen_comes_after_every_native_gpu_and_before_software() {
        let rank = |kind, driver| {
            rank(&vk::PhysicalDeviceProperties::default().device_type(kind), driver, &Options::default())
        };
        let dozen = rank(Type::DISCRETE_GPU, vk::DriverId::MESA_DOZEN);
        assert!(rank(Type::INTEGRATED_GPU, vk::DriverId::INTEL_PROPRIETARY_WINDOWS) < dozen);
        assert!(dozen < rank(Type::CPU, vk::DriverId::MESA_LLVMPIPE));
    }
}
