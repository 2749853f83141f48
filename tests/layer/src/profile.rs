//! Makes the device report less than it has: lower limits, fewer formats, or Vulkan's portability subset.

use std::ffi::{c_char, c_void};

use ash::khr::portability_subset;
use ash::vk::{self, FormatFeatureFlags as Can, ImageUsageFlags as Usage};

use crate::faults::fallible;
use crate::loader::{Hook, amended, typed_hooks};
use crate::present_wait;
use crate::state::{SHARED, next};
use crate::surface::offer;

/// A lesser device. The default takes nothing away.
#[derive(Clone, Copy)]
pub struct Profile {
    pub limits: fn(&mut vk::PhysicalDeviceLimits),
    /// What images of a format cannot do.
    pub lacks: fn(vk::Format) -> Can,
    pub heap_bytes: u64,
    /// What kind of device it says it is.
    pub device_type: Option<vk::PhysicalDeviceType>,
    pub vendor: Option<u32>,
    /// Which driver it says it has.
    pub driver: Option<vk::DriverId>,
    pub driver_version: Option<u32>,
    /// Lists each device twice, as if the machine had a second GPU.
    pub has_twin: bool,
    /// Makes it a device of the portability subset, with these features and [`Profile::STRIDE_ALIGNMENT`].
    pub subset: Option<vk::PhysicalDevicePortabilitySubsetFeaturesKHR<'static>>,
}

// SAFETY: the only pointer is the subset's link, which is never followed.
unsafe impl Send for Profile {}

impl Profile {
    pub const STRIDE_ALIGNMENT: u32 = 4;
}

impl Default for Profile {
    fn default() -> Self {
        Self {
            limits: |_| {},
            lacks: |_| Can::empty(),
            heap_bytes: u64::MAX,
            device_type: None,
            vendor: None,
            driver: None,
            driver_version: None,
            has_twin: false,
            subset: None,
        }
    }
}

pub const HOOKS: &[Hook] = &typed_hooks! {
    PFN_vkEnumeratePhysicalDevices => devices,
    PFN_vkEnumerateDeviceExtensionProperties => extensions,
    PFN_vkGetPhysicalDeviceProperties => properties,
    PFN_vkGetPhysicalDeviceProperties2 => properties2,
    PFN_vkGetPhysicalDeviceFeatures2 => features2,
    PFN_vkGetPhysicalDeviceFormatProperties => format_properties,
    PFN_vkGetPhysicalDeviceFormatProperties2 => format_properties2,
    PFN_vkGetPhysicalDeviceImageFormatProperties => image_format_properties,
};

fn profile() -> Profile {
    SHARED.lock().profile
}

/// Changes the structure of a type in a chain of outputs, if it is there.
fn amend_link<T: vk::TaggedStructure>(chain: *mut c_void, amend: impl FnOnce(&mut T)) {
    let mut link = chain.cast::<vk::BaseOutStructure>();
    // SAFETY: the driver has just filled this chain, and each link's tag names its type.
    unsafe {
        while !link.is_null() && (*link).s_type != T::STRUCTURE_TYPE {
            link = (*link).p_next;
        }
        link.cast::<T>().as_mut().map(amend);
    }
}

amended! {
    properties: PFN_vkGetPhysicalDeviceProperties(device: vk::PhysicalDevice)
        -> out: vk::PhysicalDeviceProperties => amend_properties(out);
    properties2: PFN_vkGetPhysicalDeviceProperties2(device: vk::PhysicalDevice)
        -> out: vk::PhysicalDeviceProperties2 => {
            amend_properties(&mut out.properties);
            amend_link(out.p_next, |it: &mut vk::PhysicalDeviceDriverProperties| {
                it.driver_id = profile().driver.unwrap_or(it.driver_id);
            });
            amend_link(out.p_next, |subset: &mut vk::PhysicalDevicePortabilitySubsetPropertiesKHR| {
                subset.min_vertex_input_binding_stride_alignment = Profile::STRIDE_ALIGNMENT;
            });
        };
    features2: PFN_vkGetPhysicalDeviceFeatures2(device: vk::PhysicalDevice)
        -> out: vk::PhysicalDeviceFeatures2 => {
            amend_link(out.p_next, |it: &mut vk::PhysicalDevicePresentIdFeaturesKHR| it.present_id = vk::TRUE);
            amend_link(out.p_next, |it: &mut vk::PhysicalDevicePresentWaitFeaturesKHR| it.present_wait = vk::TRUE);
            amend_link(out.p_next, |subset: &mut vk::PhysicalDevicePortabilitySubsetFeaturesKHR| {
                let (p_next, features) = (subset.p_next, profile().subset.unwrap_or_default());
                *subset = vk::PhysicalDevicePortabilitySubsetFeaturesKHR { p_next, ..features };
            });
        };
    format_properties: PFN_vkGetPhysicalDeviceFormatProperties(device: vk::PhysicalDevice, format: vk::Format)
        -> out: vk::FormatProperties => out.optimal_tiling_features &= !(profile().lacks)(format);
    format_properties2: PFN_vkGetPhysicalDeviceFormatProperties2(device: vk::PhysicalDevice, format: vk::Format)
        -> out: vk::FormatProperties2 => {
            let lacks = (profile().lacks)(format);
            out.format_properties.optimal_tiling_features &= !lacks;
            amend_link(out.p_next, |wider: &mut vk::FormatProperties3| {
                wider.optimal_tiling_features &= !vk::FormatFeatureFlags2::from_raw(lacks.as_raw().into());
            });
        };
}

unsafe extern "system" fn image_format_properties(
    device: vk::PhysicalDevice,
    format: vk::Format,
    kind: vk::ImageType,
    tiling: vk::ImageTiling,
    usage: Usage,
    flags: vk::ImageCreateFlags,
    out: *mut vk::ImageFormatProperties,
) -> vk::Result {
    const NEEDS: [(Usage, Can); 5] = [
        (Usage::SAMPLED, Can::SAMPLED_IMAGE),
        (Usage::COLOR_ATTACHMENT, Can::COLOR_ATTACHMENT),
        (Usage::DEPTH_STENCIL_ATTACHMENT, Can::DEPTH_STENCIL_ATTACHMENT),
        (Usage::TRANSFER_SRC, Can::TRANSFER_SRC),
        (Usage::TRANSFER_DST, Can::TRANSFER_DST),
    ];
    // SAFETY: the caller's arguments, passed down, and its output.
    fallible("vkGetPhysicalDeviceImageFormatProperties", || unsafe {
        let lacks = (profile().lacks)(format);
        if NEEDS.iter().any(|&(asked, needed)| usage.contains(asked) && lacks.contains(needed)) {
            return vk::Result::ERROR_FORMAT_NOT_SUPPORTED;
        }
        let ask = next!(PFN_vkGetPhysicalDeviceImageFormatProperties);
        let result = ask(device, format, kind, tiling, usage, flags, out);
        if matches!(format, vk::Format::D24_UNORM_S8_UINT | vk::Format::D32_SFLOAT_S8_UINT) {
            let mut about = Default::default();
            properties(device, &mut about);
            (*out).sample_counts &= about.limits.framebuffer_stencil_sample_counts;
        }
        result
    })
}

unsafe extern "system" fn devices(instance: vk::Instance, count: *mut u32, out: *mut vk::PhysicalDevice) -> vk::Result {
    // SAFETY: the caller's arguments, passed on, and an array that is as long as its count.
    fallible("vkEnumeratePhysicalDevices", || unsafe {
        let (mut all, mut length) = ([vk::PhysicalDevice::null(); 16], 16);
        let result = next!(PFN_vkEnumeratePhysicalDevices)(instance, &mut length, all.as_mut_ptr());
        if result != vk::Result::SUCCESS {
            return result;
        }
        offer(&all[..length as usize].repeat(1 + usize::from(profile().has_twin)), count, out)
    })
}

unsafe extern "system" fn extensions(
    device: vk::PhysicalDevice,
    layer: *const c_char,
    count: *mut u32,
    out: *mut vk::ExtensionProperties,
) -> vk::Result {
    // SAFETY: the caller's arguments, passed on, and an array that is as long as its count.
    fallible("vkEnumerateDeviceExtensionProperties", || unsafe {
        let enumerate = next!(PFN_vkEnumerateDeviceExtensionProperties);
        if !layer.is_null() {
            return enumerate(device, layer, count, out);
        }
        let mut length = 0;
        let _ = enumerate(device, layer, &mut length, std::ptr::null_mut());
        let mut all = vec![vk::ExtensionProperties::default(); length as usize];
        let _ = enumerate(device, layer, &mut length, all.as_mut_ptr());
        all.truncate(length as usize);
        let added = present_wait::EXTENSIONS.into_iter().chain(profile().subset.map(|_| portability_subset::NAME));
        all.extend(added.flat_map(|name| vk::ExtensionProperties::default().spec_version(1).extension_name(name)));
        offer(&all, count, out)
    })
}

fn amend_properties(properties: &mut vk::PhysicalDeviceProperties) {
    properties.vendor_id = profile().vendor.unwrap_or(properties.vendor_id);
    properties.driver_version = profile().driver_version.unwrap_or(properties.driver_version);
    let profile = profile();
    (profile.limits)(&mut properties.limits);
    properties.device_type = profile.device_type.unwrap_or(properties.device_type);
}
