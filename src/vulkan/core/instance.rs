//! The Vulkan loader, the instance and the validation layer.

use std::ffi::{CStr, c_void};

use ash::{ext, khr, vk};
use once_cell::sync::OnceCell;

use super::error::{Error, attempt};
use crate::log;

pub const API_VERSION: u32 = vk::API_VERSION_1_1;
const VALIDATION_LAYER: &CStr = c"VK_LAYER_KHRONOS_validation";
/// Without these, recent layers overlook hazards with sampled images and between passes.
const THOROUGH_SETTINGS: [&CStr; 2] =
    [c"syncval_shader_accesses_heuristic", c"syncval_load_op_after_store_op_validation"];
const LAYER_SETTINGS_SINCE: u32 = vk::make_api_version(0, 1, 3, 272);
/// MoltenVK's `MVK_CONFIG_FAST_MATH_ON_DEMAND`.
const FAST_MATH_ON_DEMAND: i32 = 2;
const LOADER: &str = if cfg!(windows) {
    "vulkan-1.dll"
} else if cfg!(target_os = "macos") {
    "libvulkan.1.dylib"
} else {
    "libvulkan.so.1"
};

/// Enabled where present. A device may be given any window later, so every window system is among them.
const EXTENSIONS: [&CStr; 13] = [
    khr::surface::NAME,
    khr::get_surface_capabilities2::NAME,
    khr::xlib_surface::NAME,
    khr::xcb_surface::NAME,
    khr::wayland_surface::NAME,
    khr::win32_surface::NAME,
    khr::display::NAME,
    ext::metal_surface::NAME,
    ash::mvk::macos_surface::NAME,
    ext::headless_surface::NAME,
    ext::swapchain_colorspace::NAME,
    ext::debug_utils::NAME,
    khr::portability_enumeration::NAME,
];

pub struct Instance {
    pub entry: ash::Entry,
    pub raw: ash::Instance,
    pub surfaces: Option<khr::surface::Instance>,
    pub has_surface_capabilities2: bool,
    pub has_debug_utils: bool,
    pub validating: bool,
    messenger: Option<(ext::debug_utils::Instance, vk::DebugUtilsMessengerEXT)>,
}

pub fn has_extension(list: &[vk::ExtensionProperties], name: &CStr) -> bool {
    list.iter().any(|extension| extension.extension_name_as_c_str() == Ok(name))
}

/// SDL's Vulkan library if it has one, since only that one knows SDL's surfaces. Otherwise the system's.
fn entry() -> Result<ash::Entry, String> {
    if let Some(get_instance_proc_addr) = crate::window::vulkan_entry_point() {
        // SAFETY: the function is `vkGetInstanceProcAddr` of a library that is never unloaded.
        return Ok(unsafe { ash::Entry::from_static_fn(ash::StaticFn { get_instance_proc_addr }) });
    }
    static ENTRY: OnceCell<ash::Entry> = OnceCell::new();
    let load = || {
        // SAFETY: the loader is made to be loaded this way, and is never unloaded.
        let mut entry = unsafe { ash::Entry::load_from(LOADER) };
        if cfg!(target_os = "macos") {
            // SAFETY: MoltenVK is made to stand in for the loader.
            entry = entry.or_else(|_| unsafe { ash::Entry::load_from("libMoltenVK.dylib") });
        }
        entry.map_err(|why| format!("cannot load Vulkan ({why})"))
    };
    ENTRY.get_or_try_init(load).cloned()
}

fn no_driver(error: Error) -> String {
    format!("no Vulkan 1.1 driver answered ({error})")
}

impl Instance {
    pub fn new(debug: bool) -> Result<Self, String> {
        let entry = &entry()?;
        // SAFETY: plain queries of the loader.
        let (available, layers) = unsafe {
            let available = attempt("vkEnumerateInstanceExtensionProperties", || {
                entry.enumerate_instance_extension_properties(None)
            });
            let layers = if debug { entry.enumerate_instance_layer_properties().unwrap_or_default() } else { vec![] };
            (available.map_err(|error| error.to_string())?, layers)
        };
        let unvalidated =
            |why| log::warn!("debug mode is on, but the Vulkan validation layer {why}, so nothing is validated");
        if layers.iter().any(|layer| layer.layer_name_as_c_str() == Ok(VALIDATION_LAYER)) {
            match Self::create(entry, &available, true) {
                Err(Error {
                    result: vk::Result::ERROR_LAYER_NOT_PRESENT | vk::Result::ERROR_EXTENSION_NOT_PRESENT,
                    ..
                }) => unvalidated("cannot be loaded"),
                outcome => return outcome.map_err(no_driver),
            }
        } else if debug {
            unvalidated("is not installed");
        }
        Self::create(entry, &available, false).map_err(no_driver)
    }

    fn create(entry: &ash::Entry, available: &[vk::ExtensionProperties], validating: bool) -> Result<Self, Error> {
        let has = |name| has_extension(available, name);
        let mut extensions: Vec<_> = EXTENSIONS.into_iter().filter(|name| has(name)).map(CStr::as_ptr).collect();
        let application = vk::ApplicationInfo::default().engine_name(c"fnavk").api_version(API_VERSION);
        let mut info = vk::InstanceCreateInfo::default().application_info(&application);
        if has(khr::portability_enumeration::NAME) {
            info = info.flags(vk::InstanceCreateFlags::ENUMERATE_PORTABILITY_KHR);
        }
        let layer_names = [VALIDATION_LAYER.as_ptr()];
        let mut synchronization = vk::ValidationFeaturesEXT::default()
            .enabled_validation_features(&[vk::ValidationFeatureEnableEXT::SYNCHRONIZATION_VALIDATION]);
        let mut settings = THOROUGH_SETTINGS.map(|name| {
            let setting = vk::LayerSettingEXT::default().layer_name(VALIDATION_LAYER).setting_name(name);
            setting.ty(vk::LayerSettingTypeEXT::BOOL32).values(bytemuck::bytes_of(&vk::TRUE))
        });
        // `ash` counts the value's bytes.
        settings.iter_mut().for_each(|setting| setting.value_count = 1);
        let mut settings = vk::LayerSettingsCreateInfoEXT::default().settings(&settings);
        if validating {
            // SAFETY: a plain query of the loader.
            let of_layer = unsafe { entry.enumerate_instance_extension_properties(Some(VALIDATION_LAYER)) };
            if has_extension(&of_layer.unwrap_or_default(), ext::layer_settings::NAME) {
                info = info.push_next(&mut settings);
                // An older loader refuses the extension, and the layer reads the settings without it.
                // SAFETY: a plain query of the loader.
                let loader = unsafe { entry.try_enumerate_instance_version() }.unwrap_or_default();
                extensions.extend((loader >= Some(LAYER_SETTINGS_SINCE)).then_some(ext::layer_settings::NAME.as_ptr()));
            }
            extensions.push(ext::validation_features::NAME.as_ptr());
            info = info.enabled_layer_names(&layer_names).push_next(&mut synchronization);
        }
        // Before 1.4, MoltenVK compiles with fast math whatever a shader declares, unless this is set.
        let mut fast_math = [vk::LayerSettingEXT::default()
            .layer_name(c"MoltenVK")
            .setting_name(c"MVK_CONFIG_FAST_MATH_ENABLED")
            .ty(vk::LayerSettingTypeEXT::INT32)
            .values(bytemuck::bytes_of(&FAST_MATH_ON_DEMAND))];
        fast_math[0].value_count = 1;
        let mut fast_math = vk::LayerSettingsCreateInfoEXT::default().settings(&fast_math);
        if cfg!(target_os = "macos") && has(ext::layer_settings::NAME) {
            info = info.push_next(&mut fast_math);
            extensions.push(ext::layer_settings::NAME.as_ptr());
            extensions.sort();
            extensions.dedup();
        }
        let info = info.enabled_extension_names(&extensions);
        // SAFETY: `info` and all that it points to live through the call.
        let raw = attempt("vkCreateInstance", || unsafe { entry.create_instance(&info, None) })?;

        let surfaces = has(khr::surface::NAME).then(|| khr::surface::Instance::new(entry, &raw));
        let has_surface_capabilities2 = has(khr::get_surface_capabilities2::NAME);
        let has_debug_utils = has(ext::debug_utils::NAME);
        let mut instance = Self {
            entry: entry.clone(),
            raw,
            surfaces,
            has_surface_capabilities2,
            has_debug_utils,
            validating,
            messenger: None,
        };
        if validating && has_debug_utils {
            instance.listen()?;
        }
        Ok(instance)
    }

    fn listen(&mut self) -> Result<(), Error> {
        use vk::DebugUtilsMessageSeverityFlagsEXT as Severity;
        let functions = ext::debug_utils::Instance::new(&self.entry, &self.raw);
        let info = vk::DebugUtilsMessengerCreateInfoEXT::default()
            .message_severity(Severity::WARNING | Severity::ERROR)
            .message_type(vk::DebugUtilsMessageTypeFlagsEXT::VALIDATION)
            .pfn_user_callback(Some(on_message));
        // SAFETY: the extension is enabled, and the callback needs no data.
        let create = || unsafe { functions.create_debug_utils_messenger(&info, None) };
        let messenger = attempt("vkCreateDebugUtilsMessengerEXT", create)?;
        self.messenger = Some((functions, messenger));
        Ok(())
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        // SAFETY: each device and surface holds the instance, so none is left.
        unsafe {
            if let Some((functions, messenger)) = &self.messenger {
                functions.destroy_debug_utils_messenger(*messenger, None);
            }
            self.raw.destroy_instance(None);
        }
    }
}

unsafe extern "system" fn on_message(
    _: vk::DebugUtilsMessageSeverityFlagsEXT,
    _: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT<'_>,
    _: *mut c_void,
) -> vk::Bool32 {
    // SAFETY: the layer passes valid data, whose strings are null or terminated.
    let texts = unsafe { [(*data).message_id_name_as_c_str(), (*data).message_as_c_str()] };
    let [id, message] = texts.map(|text| text.unwrap_or_default().to_string_lossy());
    log::warn!("Vulkan validation: {id}: {message}");
    vk::FALSE
}
