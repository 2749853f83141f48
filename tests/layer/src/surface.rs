//! Surfaces that report what a test wants, and a record of the swapchains made for them.

use ash::vk::{self, Handle};

use crate::faults::{creation, destruction, fallible};
use crate::forward::copied;
use crate::loader::{Hook, typed_hooks};
use crate::state::{SHARED, next};
use crate::{pace, present_wait};

/// What surfaces report in place of the truth. A format or present mode that the driver lacks may be offered:
/// the swapchain is recorded as it was asked for, and made with eight-bit colour or FIFO.
#[derive(Clone, Debug, Default)]
pub struct Surface {
    pub formats: Option<Vec<vk::SurfaceFormatKHR>>,
    pub present_modes: Option<Vec<vk::PresentModeKHR>>,
    /// The only count allowed. It must be one that the driver takes.
    pub image_count: Option<u32>,
    /// The only size allowed. A minimised window has `[0, 0]`.
    pub extent: Option<[u32; 2]>,
}

/// A swapchain as the library asked for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Swapchain {
    pub handle: vk::SwapchainKHR,
    pub surface: vk::SurfaceKHR,
    pub format: vk::Format,
    pub color_space: vk::ColorSpaceKHR,
    pub present_mode: vk::PresentModeKHR,
    pub min_image_count: u32,
    pub extent: [u32; 2],
    /// Presents that reached the driver.
    pub presents: u64,
}

pub const HOOKS: &[Hook] = &typed_hooks! {
    PFN_vkGetPhysicalDeviceSurfaceCapabilitiesKHR => capabilities,
    PFN_vkGetPhysicalDeviceSurfaceFormatsKHR => formats,
    PFN_vkGetPhysicalDeviceSurfacePresentModesKHR => present_modes,
    PFN_vkCreateSwapchainKHR => create_swapchain,
    PFN_vkDestroySwapchainKHR => destroy_swapchain,
    PFN_vkQueuePresentKHR => present,
};

type Enumerate<T> = unsafe extern "system" fn(vk::PhysicalDevice, vk::SurfaceKHR, *mut u32, *mut T) -> vk::Result;

unsafe fn really_offered<T: Clone + Default>(enumerate: Enumerate<T>, surface: vk::SurfaceKHR) -> Vec<T> {
    let (device, mut count) = (SHARED.lock().physical_device, 0);
    // SAFETY: the caller passes a live surface, and the array has the length given. A failure leaves it empty.
    unsafe {
        let _ = enumerate(device, surface, &mut count, std::ptr::null_mut());
        let mut items = vec![T::default(); count as usize];
        let _ = enumerate(device, surface, &mut count, items.as_mut_ptr());
        items
    }
}

/// Answers Vulkan's two-call enumeration.
pub unsafe fn offer<T: Copy>(items: &[T], count: *mut u32, out: *mut T) -> vk::Result {
    // SAFETY: the caller passes a count, and either no array or one of that length.
    unsafe {
        if out.is_null() {
            *count = items.len() as u32;
            return vk::Result::SUCCESS;
        }
        *count = (*count).min(items.len() as u32);
        out.copy_from(items.as_ptr(), *count as usize);
        if (*count as usize) < items.len() { vk::Result::INCOMPLETE } else { vk::Result::SUCCESS }
    }
}

/// Defines hooks that enumerate a list of [`Surface`], or else the driver's.
macro_rules! offered {
    ($($list:ident: $type:ident $name:literal $item:ty;)*) => {$(
        unsafe extern "system" fn $list(
            device: vk::PhysicalDevice,
            surface: vk::SurfaceKHR,
            count: *mut u32,
            out: *mut $item,
        ) -> vk::Result {
            let items = SHARED.lock().surface.$list.clone();
            // SAFETY: the caller's arguments, passed on.
            fallible($name, || unsafe {
                items.map_or_else(|| next!($type)(device, surface, count, out), |items| offer(&items, count, out))
            })
        }
    )*};
}

offered! {
    formats: PFN_vkGetPhysicalDeviceSurfaceFormatsKHR "vkGetPhysicalDeviceSurfaceFormatsKHR" vk::SurfaceFormatKHR;
    present_modes: PFN_vkGetPhysicalDeviceSurfacePresentModesKHR
        "vkGetPhysicalDeviceSurfacePresentModesKHR" vk::PresentModeKHR;
}

unsafe extern "system" fn capabilities(
    device: vk::PhysicalDevice,
    surface: vk::SurfaceKHR,
    out: *mut vk::SurfaceCapabilitiesKHR,
) -> vk::Result {
    // SAFETY: the caller's arguments, passed down, and its output.
    fallible("vkGetPhysicalDeviceSurfaceCapabilitiesKHR", || unsafe {
        let result = next!(PFN_vkGetPhysicalDeviceSurfaceCapabilitiesKHR)(device, surface, out);
        let wanted = &SHARED.lock().surface;
        if let Some(count) = wanted.image_count {
            ((*out).min_image_count, (*out).max_image_count) = (count, count);
        }
        if let Some([width, height]) = wanted.extent {
            [(*out).current_extent, (*out).min_image_extent, (*out).max_image_extent] =
                [vk::Extent2D { width, height }; 3];
        }
        result
    })
}

unsafe extern "system" fn create_swapchain(
    device: vk::Device,
    info: *const vk::SwapchainCreateInfoKHR,
    allocator: *const vk::AllocationCallbacks,
    handle: *mut vk::SwapchainKHR,
) -> vk::Result {
    // SAFETY: the caller's arguments, or a copy that outlives the call, passed down.
    creation("vkCreateSwapchainKHR", || unsafe {
        let (asked, mut possible) = (*info, *info);
        let vk::SwapchainCreateInfoKHR { surface, present_mode, min_image_count, .. } = asked;
        let (format, color_space) = (asked.image_format, asked.image_color_space);
        let pretence = SHARED.lock().surface.clone();
        if pretence.present_modes.is_some_and(|modes| modes.contains(&present_mode))
            && !really_offered(next!(PFN_vkGetPhysicalDeviceSurfacePresentModesKHR), surface).contains(&present_mode)
        {
            possible.present_mode = vk::PresentModeKHR::FIFO;
        }
        let pair = vk::SurfaceFormatKHR { format, color_space };
        if pretence.formats.is_some_and(|formats| formats.contains(&pair))
            && !really_offered(next!(PFN_vkGetPhysicalDeviceSurfaceFormatsKHR), surface).contains(&pair)
        {
            possible.image_format = vk::Format::B8G8R8A8_UNORM;
            possible.image_color_space = vk::ColorSpaceKHR::SRGB_NONLINEAR;
        }

        let result = next!(PFN_vkCreateSwapchainKHR)(device, &possible, allocator, handle);
        let live = &mut SHARED.lock().swapchains;
        live.retain(|swapchain| swapchain.handle != asked.old_swapchain);
        if result == vk::Result::SUCCESS {
            let (handle, extent) = (*handle, [asked.image_extent.width, asked.image_extent.height]);
            live.push(Swapchain {
                handle,
                surface,
                format,
                color_space,
                present_mode,
                min_image_count,
                extent,
                presents: 0,
            });
        }
        result
    })
}

unsafe extern "system" fn destroy_swapchain(
    device: vk::Device,
    handle: vk::SwapchainKHR,
    allocator: *const vk::AllocationCallbacks,
) {
    destruction("vkDestroySwapchainKHR", handle.as_raw());
    SHARED.lock().swapchains.retain(|swapchain| swapchain.handle != handle);
    // SAFETY: the caller's arguments, passed down.
    unsafe { next!(PFN_vkDestroySwapchainKHR)(device, handle, allocator) }
}

unsafe extern "system" fn present(queue: vk::Queue, info: *const vk::PresentInfoKHR) -> vk::Result {
    // SAFETY: the caller's arguments, passed down.
    fallible("vkQueuePresentKHR", || unsafe {
        let presented = copied((*info).p_swapchains, (*info).swapchain_count);
        for swapchain in &mut SHARED.lock().swapchains {
            swapchain.presents += u64::from(presented.contains(&swapchain.handle));
        }
        let info = present_wait::take_id(&*info);
        pace::in_turn(|| next!(PFN_vkQueuePresentKHR)(queue, &info))
    })
}
