//! The logical device and what all threads share about it. Every Vulkan object holds it, so it is destroyed last.

use std::ops::Deref;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use ash::prelude::VkResult;
use ash::{ext, khr, vk};

use super::adapter::Adapter;
use super::error::{Result, attempt};
use super::features::{Features, Quirks};
use super::formats::Formats;
use super::instance::Instance;
use super::memory::Memory;
use super::progress::Progress;
use super::statistics::Statistics;
use crate::log::lock;

/// Longer than a system lets the GPU work before it resets it.
const LONGEST_WORK: Duration = Duration::from_secs(10);

pub struct Context {
    pub adapter: Adapter,
    pub formats: Formats,
    pub progress: Progress,
    pub statistics: Statistics,
    /// The worker's, except that a thread which finds the device lost drains it.
    pub queue: Mutex<vk::Queue>,
    pub swapchains: khr::swapchain::Device,
    pub present_wait: khr::present_wait::Device,
    pub dynamic_state: ext::extended_dynamic_state::Device,
    pub dynamic_state3: ext::extended_dynamic_state3::Device,
    pub dynamic_rendering: khr::dynamic_rendering::Device,
    pub depth_bias_control: ext::depth_bias_control::Device,
    pub debug_utils: Option<ext::debug_utils::Device>,
    // These three are dropped in this order.
    pub memory: Memory,
    pub device: LogicalDevice,
    pub instance: Arc<Instance>,
}

pub struct LogicalDevice(ash::Device);

impl Deref for LogicalDevice {
    type Target = ash::Device;

    #[inline]
    fn deref(&self) -> &ash::Device {
        &self.0
    }
}

impl Drop for LogicalDevice {
    fn drop(&mut self) {
        // SAFETY: each object of the device holds the context, so none is left.
        unsafe { self.0.destroy_device(None) };
    }
}

impl Context {
    pub fn new(instance: Arc<Instance>, adapter: Adapter) -> Result<Arc<Self>> {
        let raw = &instance.raw;
        let device = LogicalDevice(adapter.features.create_device(raw, adapter.physical, adapter.queue_family)?);
        Ok(Arc::new(Self {
            formats: Formats::find(raw, &adapter)?,
            progress: Progress::default(),
            statistics: Statistics::default(),
            // SAFETY: the device was made with this queue.
            queue: Mutex::new(unsafe { device.get_device_queue(adapter.queue_family, 0) }),
            swapchains: khr::swapchain::Device::new(raw, &device),
            present_wait: khr::present_wait::Device::new(raw, &device),
            dynamic_state: ext::extended_dynamic_state::Device::new(raw, &device),
            dynamic_state3: ext::extended_dynamic_state3::Device::new(raw, &device),
            dynamic_rendering: khr::dynamic_rendering::Device::new(raw, &device),
            depth_bias_control: ext::depth_bias_control::Device::new(raw, &device),
            debug_utils: instance.has_debug_utils.then(|| ext::debug_utils::Device::new(raw, &device)),
            memory: Memory::new(raw, &device, &adapter)?,
            adapter,
            device,
            instance,
        }))
    }

    #[inline]
    pub fn has(&self, feature: Features) -> bool {
        self.adapter.features.enabled.contains(feature)
    }

    pub fn has_quirk(&self, quirk: Quirks) -> bool {
        self.adapter.features.quirks.contains(quirk)
    }

    #[inline]
    pub fn limits(&self) -> &vk::PhysicalDeviceLimits {
        &self.adapter.properties.limits
    }

    /// Returns when nothing that was submitted can still run, which a lost device also promises.
    pub fn wait_idle(&self) {
        let (queue, start) = (lock(&self.queue), Instant::now());
        // SAFETY: the lock gives this thread the queue.
        while let Err(error) = attempt("vkQueueWaitIdle", || unsafe { self.device.queue_wait_idle(*queue) }) {
            // A wait that ran out of memory promises nothing.
            if !error.is_out_of_memory() || start.elapsed() > LONGEST_WORK {
                return self.progress.lose(error);
            }
        }
    }

    /// Makes an object that is destroyed when it is dropped.
    pub fn own<T: Destroy>(self: &Arc<Self>, mut create: impl FnMut(&ash::Device) -> VkResult<T>) -> Result<Owned<T>> {
        Ok(Owned { handle: attempt(T::CREATED_BY, || create(&self.device))?, context: self.clone() })
    }
}

/// Objects to drop once the GPU is done with a batch.
pub type Garbage = Vec<Box<dyn Send>>;

pub trait Destroy: Copy {
    const CREATED_BY: &'static str;

    /// # Safety
    /// The object is of this device, and nothing uses it.
    unsafe fn destroy(self, context: &Context);
}

/// Whoever drops it has made sure that the GPU is done with it, usually by sending it along with a batch as garbage.
pub struct Owned<T: Destroy> {
    handle: T,
    pub context: Arc<Context>,
}

impl<T: Destroy> Deref for Owned<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        &self.handle
    }
}

impl<T: Destroy> Drop for Owned<T> {
    fn drop(&mut self) {
        // SAFETY: the object is of this context's device, and whoever drops it has waited for the GPU to be done with it.
        unsafe { self.handle.destroy(&self.context) };
    }
}

macro_rules! destroyed_by {
    ($($type:ident: $create:literal, $table:ident.$destroy:ident;)*) => {$(
        impl Destroy for vk::$type {
            const CREATED_BY: &'static str = $create;

            unsafe fn destroy(self, context: &Context) {
                // SAFETY: the caller promises that the object is of this device and is not in use.
                unsafe { context.$table.$destroy(self, None) }
            }
        }
    )*};
}

destroyed_by! {
    Buffer: "vkCreateBuffer", device.destroy_buffer;
    CommandPool: "vkCreateCommandPool", device.destroy_command_pool;
    DescriptorPool: "vkCreateDescriptorPool", device.destroy_descriptor_pool;
    DescriptorSetLayout: "vkCreateDescriptorSetLayout", device.destroy_descriptor_set_layout;
    Fence: "vkCreateFence", device.destroy_fence;
    Framebuffer: "vkCreateFramebuffer", device.destroy_framebuffer;
    Image: "vkCreateImage", device.destroy_image;
    ImageView: "vkCreateImageView", device.destroy_image_view;
    Pipeline: "vkCreateGraphicsPipelines", device.destroy_pipeline;
    PipelineCache: "vkCreatePipelineCache", device.destroy_pipeline_cache;
    PipelineLayout: "vkCreatePipelineLayout", device.destroy_pipeline_layout;
    QueryPool: "vkCreateQueryPool", device.destroy_query_pool;
    RenderPass: "vkCreateRenderPass", device.destroy_render_pass;
    Sampler: "vkCreateSampler", device.destroy_sampler;
    Semaphore: "vkCreateSemaphore", device.destroy_semaphore;
    ShaderModule: "vkCreateShaderModule", device.destroy_shader_module;
    SwapchainKHR: "vkCreateSwapchainKHR", swapchains.destroy_swapchain;
}
