//! The interface to the Vulkan loader.

use std::ffi::{CStr, CString, c_char, c_void};

use ash::vk::{self, Handle};

use crate::faults::{creation, destruction};
use crate::state::{Function, SHARED, next};
use crate::{barriers, forward, memory, pace, present_wait, profile, surface};

pub struct Hook {
    pub name: &'static str,
    pub function: *const (),
}

/// Pairs functions with ash's types for them, which checks their signatures and gives their names.
macro_rules! hooks {
    ($($type:ident => $function:expr,)*) => {
        [$($crate::loader::Hook {
            name: stringify!($type).split_at("PFN_".len()).1,
            function: $function as ash::vk::$type as *const (),
        }),*]
    };
}
pub(crate) use hooks as typed_hooks;

/// Defines hooks that ask the driver, then amend its answer.
macro_rules! amended {
    ($($name:ident: $type:ident($($arg:ident: $arg_type:ty),*) -> $out:ident: $out_type:ty => $amend:expr;)*) => {$(
        unsafe extern "system" fn $name($($arg: $arg_type,)* $out: *mut $out_type) {
            // SAFETY: the caller's arguments, passed down. The driver has then filled the output.
            let $out = unsafe {
                next!($type)($($arg,)* $out);
                &mut *$out
            };
            $amend;
        }
    )*};
}
pub(crate) use amended;

const HOOKS: &[Hook] = &hooks! {
    PFN_vkCreateInstance => create_instance,
    PFN_vkDestroyInstance => destroy_instance,
    PFN_vkCreateDevice => create_device,
    PFN_vkDestroyDevice => destroy_device,
    PFN_vkGetInstanceProcAddr => instance_function,
    PFN_vkGetDeviceProcAddr => device_function,
};

pub fn hooks() -> impl Iterator<Item = &'static Hook> {
    let amending = [barriers::HOOKS, memory::HOOKS, pace::HOOKS, present_wait::HOOKS, profile::HOOKS, surface::HOOKS];
    [HOOKS, forward::HOOKS, forward::TYPED_HOOKS, crate::loads::HOOKS, crate::pixels::HOOKS]
        .into_iter()
        .chain(amending)
        .flatten()
}

/// `VkNegotiateLayerInterface`.
#[repr(C)]
struct Negotiation {
    s_type: i32,
    p_next: *mut c_void,
    version: u32,
    instance_function: vk::PFN_vkGetInstanceProcAddr,
    device_function: vk::PFN_vkGetDeviceProcAddr,
    physical_device_function: Option<Function>,
}

/// `VkLayerInstanceCreateInfo` and `VkLayerDeviceCreateInfo`.
#[repr(C)]
struct Chain {
    s_type: vk::StructureType,
    p_next: *mut Chain,
    purpose: i32,
    link: *const Link,
}

/// `VkLayerInstanceLink` and `VkLayerDeviceLink`. Only a device's link has a device function.
#[repr(C)]
#[derive(Clone, Copy)]
struct Link {
    p_next: *const Link,
    instance_function: Function,
    device_function: Option<Function>,
}

#[unsafe(no_mangle)]
unsafe extern "system" fn vkNegotiateLoaderLayerInterfaceVersion(negotiation: *mut Negotiation) -> vk::Result {
    // SAFETY: the loader passes its structure for us to fill.
    unsafe {
        (*negotiation).version = 2;
        (*negotiation).instance_function = instance_function;
        (*negotiation).device_function = device_function;
        (*negotiation).physical_device_function = None;
    }
    vk::Result::SUCCESS
}

/// Takes this layer's link off the chain that the loader put into a create info.
unsafe fn take_link(p_next: *const c_void, s_type: vk::StructureType) -> Link {
    const LINK_INFO: i32 = 0;
    let mut chain = p_next.cast_mut().cast::<Chain>();
    // SAFETY: the loader always chains a link for each layer, and expects the layer to advance it.
    unsafe {
        while (*chain).s_type != s_type || (*chain).purpose != LINK_INFO {
            chain = (*chain).p_next;
        }
        let link = *(*chain).link;
        (*chain).link = link.p_next;
        link
    }
}

unsafe extern "system" fn create_instance(
    info: *const vk::InstanceCreateInfo,
    allocator: *const vk::AllocationCallbacks,
    instance: *mut vk::Instance,
) -> vk::Result {
    // SAFETY: the loader's arguments, passed down its chain.
    creation("vkCreateInstance", || unsafe {
        let link = take_link((*info).p_next, vk::StructureType::LOADER_INSTANCE_CREATE_INFO);
        SHARED.lock().next.insert("vkGetInstanceProcAddr", link.instance_function);
        SHARED.lock().is_on_driver = link.p_next.is_null();
        interpose(HOOKS.first(), next!(PFN_vkGetInstanceProcAddr)(vk::Instance::null(), c"vkCreateInstance".as_ptr()));
        let result = next!(PFN_vkCreateInstance)(info, allocator, instance);
        SHARED.lock().instance = *instance;
        // Hooks call functions that the layers above may never ask for.
        for hook in hooks().filter(|hook| result == vk::Result::SUCCESS && !is_of_device(hook.name)) {
            instance_function(*instance, CString::new(hook.name).expect("a name has no null").as_ptr());
        }
        result
    })
}

unsafe extern "system" fn create_device(
    physical_device: vk::PhysicalDevice,
    info: *const vk::DeviceCreateInfo,
    allocator: *const vk::AllocationCallbacks,
    device: *mut vk::Device,
) -> vk::Result {
    // SAFETY: the loader's arguments, passed down its chain.
    creation("vkCreateDevice", || unsafe {
        let link = take_link((*info).p_next, vk::StructureType::LOADER_DEVICE_CREATE_INFO);
        let instance = {
            let mut state = SHARED.lock();
            state.next.extend(link.device_function.map(|function| ("vkGetDeviceProcAddr", function)));
            state.physical_device = physical_device;
            state.faults.device_lost = false;
            state.instance
        };
        instance_function(instance, c"vkCreateDevice".as_ptr());
        memory::learn_types(physical_device);
        let extensions = present_wait::withhold(&*info);
        next!(PFN_vkCreateDevice)(physical_device, &(*info).enabled_extension_names(&extensions), allocator, device)
    })
}

unsafe extern "system" fn destroy_instance(instance: vk::Instance, allocator: *const vk::AllocationCallbacks) {
    destruction("vkDestroyInstance", instance.as_raw());
    // SAFETY: the caller's arguments, passed down.
    unsafe { next!(PFN_vkDestroyInstance)(instance, allocator) }
}

unsafe extern "system" fn destroy_device(device: vk::Device, allocator: *const vk::AllocationCallbacks) {
    destruction("vkDestroyDevice", device.as_raw());
    SHARED.queue().forget_queue();
    // SAFETY: the caller's arguments, passed down.
    unsafe { next!(PFN_vkDestroyDevice)(device, allocator) }
}

unsafe extern "system" fn instance_function(instance: vk::Instance, name: *const c_char) -> Option<Function> {
    // SAFETY: the caller passes a C string, and the hook has the signature of the function that it is named after.
    unsafe {
        let text = CStr::from_ptr(name);
        // There is no chain yet, and the layers of an earlier instance may have been unloaded. Some loaders ask with
        // the handle that they are about to return.
        if text == c"vkCreateInstance" {
            return Some(callable(&HOOKS[0]));
        }
        if instance == vk::Instance::null() || !SHARED.lock().next.contains_key("vkGetInstanceProcAddr") {
            return None;
        }
        let of_instance = |hook: &&Hook| !is_of_device(hook.name);
        let hook = hooks().filter(of_instance).find(|hook| hook.name.as_bytes() == text.to_bytes());
        interpose(hook, next!(PFN_vkGetInstanceProcAddr)(instance, name))
    }
}

unsafe extern "system" fn device_function(device: vk::Device, name: *const c_char) -> Option<Function> {
    // SAFETY: the caller passes a C string and a device that was created through this layer.
    unsafe {
        let hook = hooks().find(|hook| hook.name.as_bytes() == CStr::from_ptr(name).to_bytes());
        interpose(hook, next!(PFN_vkGetDeviceProcAddr)(device, name))
    }
}

/// An instance hands out device functions too, but as trampolines that would lead back here.
fn is_of_device(name: &str) -> bool {
    !["Instance", "PhysicalDevice", "Surface", "DebugUtils", "vkCreateDevice", "vkEnumerate"]
        .iter()
        .any(|part| name.contains(part))
}

fn interpose(hook: Option<&Hook>, below: Option<Function>) -> Option<Function> {
    if let Some(own) = hook.filter(|hook| present_wait::HOOKS.iter().any(|own| own.name == hook.name)) {
        return Some(callable(own));
    }
    let (Some(hook), Some(function)) = (hook, below) else { return below };
    if !hook.name.ends_with("ProcAddr") {
        SHARED.lock().next.insert(hook.name, function);
    }
    Some(callable(hook))
}

fn callable(hook: &Hook) -> Function {
    // SAFETY: every hook's pointer was made from a function, and Vulkan's callers cast it back to its own type.
    unsafe { std::mem::transmute::<*const (), Function>(hook.function) }
}
