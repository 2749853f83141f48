//! Stands in for `VK_KHR_present_id` and `VK_KHR_present_wait`, which lavapipe lacks. The driver sees neither.

use std::ffi::{CStr, c_char};

use ash::{khr, vk};

use crate::faults::fallible;
use crate::forward::copied;
use crate::loader::{Hook, typed_hooks};
use crate::state::SHARED;

pub const EXTENSIONS: [&CStr; 2] = [khr::present_id::NAME, khr::present_wait::NAME];

pub const HOOKS: &[Hook] = &typed_hooks! {
    PFN_vkWaitForPresentKHR => wait,
};

/// Unlinks the extensions' features from the chain, and returns the other extensions.
pub unsafe fn withhold(info: &vk::DeviceCreateInfo) -> Vec<*const c_char> {
    use vk::StructureType as Type;
    // SAFETY: the caller passes a valid structure, whose chain begins with the loader's links and is not constant.
    unsafe {
        let mut link = info.p_next.cast_mut().cast::<vk::BaseOutStructure>();
        while let Some(after) = (*link).p_next.as_mut() {
            match after.s_type {
                Type::PHYSICAL_DEVICE_PRESENT_ID_FEATURES_KHR | Type::PHYSICAL_DEVICE_PRESENT_WAIT_FEATURES_KHR => {
                    (*link).p_next = after.p_next;
                }
                _ => link = after,
            }
        }
        let mut names = copied(info.pp_enabled_extension_names, info.enabled_extension_count);
        names.retain(|&name| !EXTENSIONS.contains(&CStr::from_ptr(name)));
        names
    }
}

/// Notes a present's id, and returns the present without it.
pub unsafe fn take_id<'a>(info: &vk::PresentInfoKHR<'a>) -> vk::PresentInfoKHR<'a> {
    // SAFETY: the caller passes a valid structure.
    unsafe {
        match info.p_next.cast::<vk::BaseInStructure>().as_ref() {
            Some(link) if link.s_type == vk::StructureType::PRESENT_ID_KHR => {
                let id = *(*info.p_next.cast::<vk::PresentIdKHR>()).p_present_ids;
                SHARED.lock().last_present = (*info.p_swapchains, id);
                vk::PresentInfoKHR { p_next: link.p_next.cast(), ..*info }
            }
            _ => *info,
        }
    }
}

/// A present counts as shown at once. A wait for any other is the library's bug, and ends the test.
unsafe extern "system" fn wait(_: vk::Device, swapchain: vk::SwapchainKHR, id: u64, _: u64) -> vk::Result {
    fallible("vkWaitForPresentKHR", || {
        assert!(id != 0 && SHARED.lock().last_present == (swapchain, id), "{id} is not the last present's id");
        vk::Result::SUCCESS
    })
}
