//! The functions that are passed on unchanged: counted, noted, and failed on request.

use std::ffi::c_void;
use std::time::Duration;

use ash::vk;

use crate::faults::{creation, destruction, fallible};
use crate::loader::{Hook, typed_hooks};
use crate::state::{SHARED, next};

/// A pointer or a dispatchable handle.
type P = *const c_void;
/// Any other handle, or a size.
type H = u64;

/// Declares hooks by their machine-level arguments, which is all that passing them on needs.
macro_rules! forward {
    ($($policy:ident { $($($name:ident)|+: $types:tt)* })*) => {
        &[$($($(forward!(@name $policy $name [] [a b c d e f g h i j k] $types),)+)*)*]
    };
    (@name $policy:ident $name:ident [$($named:tt)*] [$arg:ident $($spare:ident)*] ($type:ident $($rest:ident)*)) => {
        forward!(@name $policy $name [$($named)* $arg $type] [$($spare)*] ($($rest)*))
    };
    (@name $policy:ident $name:ident [$($arg:ident $type:ident)*] $spare:tt ()) => {{
        unsafe extern "system" fn hook($($arg: $type),*) -> forward!(@result $policy) {
            type Own = unsafe extern "system" fn($($type),*) -> forward!(@result $policy);
            // SAFETY: the function below has this one's signature, and gets the caller's arguments.
            let call = || unsafe { SHARED.next::<Own>(stringify!($name))($($arg),*) };
            forward!(@call $policy stringify!($name), call, $($arg)*)
        }
        Hook { name: stringify!($name), function: hook as *const () }
    }};
    (@result counted) => { () };
    (@result destruction) => { () };
    (@result $policy:ident) => { vk::Result };
    (@call counted $name:expr, $call:ident, $($arg:ident)*) => {{ SHARED.count_call($name); $call() }};
    (@call destruction $name:expr, $call:ident, $owner:ident $handle:ident $allocator:ident) => {{
        destruction($name, $handle);
        $call()
    }};
    (@call $policy:ident $name:expr, $call:ident, $($arg:ident)*) => { $policy($name, $call) };
}

pub const HOOKS: &[Hook] = forward! {
    creation {
        vkCreateBuffer | vkCreateBufferView | vkCreateImage | vkCreateImageView | vkCreateFence
        | vkCreateSemaphore | vkCreateEvent | vkCreateQueryPool
        | vkCreatePipelineLayout | vkCreateDescriptorSetLayout | vkCreateDescriptorPool
        | vkCreateDescriptorUpdateTemplate | vkCreateFramebuffer | vkCreateCommandPool | vkCreateDebugUtilsMessengerEXT
        | vkCreateXlibSurfaceKHR | vkCreateXcbSurfaceKHR | vkCreateWaylandSurfaceKHR | vkCreateWin32SurfaceKHR
        | vkCreateMetalSurfaceEXT | vkCreateHeadlessSurfaceEXT: (P P P P)
    }
    destruction {
        vkDestroyBuffer | vkDestroyBufferView | vkDestroyImage | vkDestroyImageView | vkDestroySampler | vkDestroyFence
        | vkDestroySemaphore | vkDestroyEvent | vkDestroyQueryPool | vkDestroyShaderModule | vkDestroyPipelineCache
        | vkDestroyPipelineLayout | vkDestroyDescriptorSetLayout | vkDestroyDescriptorPool
        | vkDestroyDescriptorUpdateTemplate | vkDestroyFramebuffer | vkDestroyCommandPool | vkDestroyRenderPass
        | vkDestroyPipeline | vkDestroyDebugUtilsMessengerEXT | vkDestroySurfaceKHR: (P H P)
    }
    fallible {
        vkEndCommandBuffer: (P)
        vkBeginCommandBuffer: (P P)
        vkResetCommandBuffer: (P u32)
        vkAllocateCommandBuffers | vkAllocateDescriptorSets: (P P P)
        vkResetCommandPool | vkResetDescriptorPool: (P H u32)
        vkResetFences | vkFlushMappedMemoryRanges | vkInvalidateMappedMemoryRanges: (P u32 P)
        vkFreeDescriptorSets: (P H u32 P)
        vkBindBufferMemory | vkBindImageMemory: (P H H H)
        vkGetPipelineCacheData | vkGetSwapchainImagesKHR: (P H P P)
        vkGetQueryPoolResults: (P H u32 u32 usize P H u32)
        vkGetPhysicalDeviceSurfaceSupportKHR: (P u32 H P)
        vkSetDebugUtilsObjectNameEXT: (P P)
    }
    counted {
        vkUpdateDescriptorSets: (P u32 P u32 P)
        vkUpdateDescriptorSetWithTemplate: (P H H P)
        vkCmdEndRenderPass | vkCmdEndRenderingKHR | vkCmdEndDebugUtilsLabelEXT: (P)
        vkCmdSetBlendConstants | vkCmdSetSampleLocationsEXT | vkCmdInsertDebugUtilsLabelEXT
        | vkCmdBeginDebugUtilsLabelEXT: (P P)
        vkCmdNextSubpass | vkCmdSetCullModeEXT | vkCmdSetFrontFaceEXT | vkCmdSetPrimitiveTopologyEXT
        | vkCmdSetDepthTestEnableEXT | vkCmdSetDepthWriteEnableEXT | vkCmdSetDepthCompareOpEXT
        | vkCmdSetDepthBoundsTestEnableEXT | vkCmdSetStencilTestEnableEXT | vkCmdSetDepthBiasEnableEXT
        | vkCmdSetPrimitiveRestartEnableEXT | vkCmdSetRasterizerDiscardEnableEXT | vkCmdSetPolygonModeEXT
        | vkCmdSetRasterizationSamplesEXT | vkCmdSetSampleLocationsEnableEXT | vkCmdSetAlphaToCoverageEnableEXT
        | vkCmdSetDepthClampEnableEXT | vkCmdSetLineRasterizationModeEXT: (P u32)
        vkCmdSetLineWidth: (P f32)
        vkCmdSetDepthBounds: (P f32 f32)
        vkCmdSetDepthBias: (P f32 f32 f32)
        vkCmdSetStencilCompareMask | vkCmdSetStencilWriteMask | vkCmdSetStencilReference: (P u32 u32)
        vkCmdSetStencilOpEXT: (P u32 u32 u32 u32 u32)
        vkCmdDraw: (P u32 u32 u32 u32)
        vkCmdDrawIndirect | vkCmdDrawIndexedIndirect: (P H H u32 u32)
        vkCmdDrawMultiEXT: (P u32 P u32 u32 u32)
        vkCmdDrawMultiIndexedEXT: (P u32 P u32 u32 u32 P)
        vkCmdDispatch: (P u32 u32 u32)
        vkCmdExecuteCommands | vkCmdSetSampleMaskEXT | vkCmdSetViewportWithCountEXT
        | vkCmdSetScissorWithCountEXT: (P u32 P)
        vkCmdSetViewport | vkCmdSetColorBlendEnableEXT | vkCmdSetColorBlendEquationEXT
        | vkCmdSetColorWriteMaskEXT: (P u32 u32 P)
        vkCmdSetVertexInputEXT | vkCmdClearAttachments: (P u32 P u32 P)
        vkCmdBindPipeline: (P u32 H)
        vkCmdBindDescriptorSets: (P u32 H u32 u32 P u32 P)
        vkCmdPushDescriptorSetKHR: (P u32 H u32 u32 P)
        vkCmdPushDescriptorSetWithTemplateKHR: (P H H u32 P)
        vkCmdPushConstants: (P H u32 u32 u32 P)
        vkCmdBindIndexBuffer: (P H H u32)
        vkCmdBindVertexBuffers: (P u32 u32 P P)
        vkCmdBindVertexBuffers2EXT: (P u32 u32 P P P P)
        vkCmdCopyBuffer: (P H H u32 P)
        vkCmdCopyImage | vkCmdResolveImage: (P H u32 H u32 u32 P)
        vkCmdBlitImage: (P H u32 H u32 u32 P u32)
        vkCmdCopyBufferToImage: (P H H u32 u32 P)
        vkCmdCopyImageToBuffer: (P H u32 H u32 P)
        vkCmdUpdateBuffer: (P H H H P)
        vkCmdFillBuffer: (P H H H u32)
        vkCmdClearColorImage | vkCmdClearDepthStencilImage: (P H u32 P u32 P)
        vkCmdBeginQuery | vkCmdResetQueryPool: (P H u32 u32)
        vkCmdEndQuery: (P H u32)
        vkCmdWriteTimestamp: (P u32 H u32)
        vkCmdCopyQueryPoolResults: (P H u32 u32 H H H u32)
    }
};

pub const TYPED_HOOKS: &[Hook] = &typed_hooks! {
    PFN_vkAcquireNextImageKHR => acquire_next_image,
    PFN_vkCreateGraphicsPipelines => create_pipelines,
    PFN_vkCreatePipelineCache => create_pipeline_cache,
    PFN_vkCreateSampler => create_sampler,
    PFN_vkCreateShaderModule => create_shader_module,
};

unsafe extern "system" fn acquire_next_image(
    device: vk::Device,
    swapchain: vk::SwapchainKHR,
    timeout: u64,
    semaphore: vk::Semaphore,
    fence: vk::Fence,
    image: *mut u32,
) -> vk::Result {
    SHARED.lock().first_acquire_timeout.get_or_insert(Duration::from_nanos(timeout));
    // SAFETY: the caller's arguments, passed down.
    fallible("vkAcquireNextImageKHR", || unsafe {
        next!(PFN_vkAcquireNextImageKHR)(device, swapchain, timeout, semaphore, fence, image)
    })
}

unsafe extern "system" fn create_shader_module(
    device: vk::Device,
    info: *const vk::ShaderModuleCreateInfo,
    allocator: *const vk::AllocationCallbacks,
    module: *mut vk::ShaderModule,
) -> vk::Result {
    // SAFETY: the caller's arguments, copied and passed down.
    creation("vkCreateShaderModule", || unsafe {
        SHARED.lock().last_shader = copied((*info).p_code, (*info).code_size as u32 / 4);
        next!(PFN_vkCreateShaderModule)(device, info, allocator, module)
    })
}

unsafe extern "system" fn create_sampler(
    device: vk::Device,
    info: *const vk::SamplerCreateInfo,
    allocator: *const vk::AllocationCallbacks,
    sampler: *mut vk::Sampler,
) -> vk::Result {
    // SAFETY: the caller's arguments, read and passed down.
    creation("vkCreateSampler", || unsafe {
        SHARED.lock().anisotropy = if (*info).anisotropy_enable == vk::TRUE { (*info).max_anisotropy } else { 1.0 };
        next!(PFN_vkCreateSampler)(device, info, allocator, sampler)
    })
}

unsafe extern "system" fn create_pipeline_cache(
    device: vk::Device,
    info: *const vk::PipelineCacheCreateInfo,
    allocator: *const vk::AllocationCallbacks,
    cache: *mut vk::PipelineCache,
) -> vk::Result {
    // SAFETY: the caller's arguments, copied and passed down.
    creation("vkCreatePipelineCache", || unsafe {
        SHARED.lock().pipeline_cache_seed = copied((*info).p_initial_data.cast(), (*info).initial_data_size as u32);
        next!(PFN_vkCreatePipelineCache)(device, info, allocator, cache)
    })
}

unsafe extern "system" fn create_pipelines(
    device: vk::Device,
    cache: vk::PipelineCache,
    count: u32,
    infos: *const vk::GraphicsPipelineCreateInfo,
    allocator: *const vk::AllocationCallbacks,
    pipelines: *mut vk::Pipeline,
) -> vk::Result {
    // SAFETY: the caller's arguments, passed down. It has room for `count` handles, which a failure leaves null.
    unsafe {
        pipelines.write_bytes(0, count as usize);
        let create = || next!(PFN_vkCreateGraphicsPipelines)(device, cache, count, infos, allocator, pipelines);
        let result = fallible("vkCreateGraphicsPipelines", create);
        let made = (0..count as usize).filter(|&index| *pipelines.add(index) != vk::Pipeline::null()).count();
        SHARED.count_objects("Pipeline", made as i64);
        result
    }
}

/// Copies one of Vulkan's counted arrays, whose pointer may be null when it is empty.
pub unsafe fn copied<T: Copy>(items: *const T, count: u32) -> Vec<T> {
    // SAFETY: the caller passes `count` items.
    (0..count as usize).map(|index| unsafe { *items.add(index) }).collect()
}
