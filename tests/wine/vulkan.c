/* A vulkan-1.dll in front of Wine's, which makes it behave more like Vulkan on Windows.
 *
 * - Each swapchain function sends the window a message and waits for the answer, as the specification lets a driver do.
 * - It offers VK_EXT_full_screen_exclusive, and tells the window of a swapchain that does not forbid that mode.
 * - Wine has no layers. With FNAVK_TEST_VALIDATION, .ci/wine puts the validation layer on the Linux side, and this
 *   offers it as its own. The test layer is a DLL, which this chains in once a test has loaded it.
 */

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#define VK_NO_PROTOTYPES
#define VK_USE_PLATFORM_WIN32_KHR
#include <vulkan/vk_layer.h>
#include <vulkan/vulkan.h>

#include "driver_message.h"

#define WRAPPED(X)                                                                                                     \
    X(EnumerateInstanceLayerProperties) X(CreateInstance) X(GetDeviceProcAddr) X(EnumerateDeviceExtensionProperties)  \
    X(CreateDevice) X(CreateWin32SurfaceKHR) X(CreateSwapchainKHR) X(DestroySwapchainKHR) X(AcquireNextImageKHR)      \
    X(QueuePresentKHR)

#define DECLARE(name) static PFN_vk##name wine##name;
WRAPPED(DECLARE)

/* The window of the newest surface. */
static HWND window;
static bool has_full_screen_extension;

static PFN_vkVoidFunction wrap(const char *name, PFN_vkVoidFunction function);

static void tell_window(enum SwapchainCall call, bool may_be_exclusive) {
    SendMessageW(window, DRIVER_MESSAGE, call, may_be_exclusive);
}

static VkResult VKAPI_CALL EnumerateInstanceLayerProperties(uint32_t *count, VkLayerProperties *layers) {
    *count = getenv("FNAVK_TEST_VALIDATION") != NULL;
    if (*count && layers) {
        *layers = (VkLayerProperties){.layerName = "VK_LAYER_KHRONOS_validation"};
    }
    return VK_SUCCESS;
}

static VkResult VKAPI_CALL CreateInstance(const VkInstanceCreateInfo *info, const VkAllocationCallbacks *allocator,
                                          VkInstance *instance) {
    VkInstanceCreateInfo without_layers = *info;
    without_layers.enabledLayerCount = 0;
    return wineCreateInstance(&without_layers, allocator, instance);
}

static PFN_vkVoidFunction VKAPI_CALL GetDeviceProcAddr(VkDevice device, const char *name) {
    return wrap(name, wineGetDeviceProcAddr(device, name));
}

static VkResult VKAPI_CALL EnumerateDeviceExtensionProperties(VkPhysicalDevice physical, const char *layer,
                                                              uint32_t *count, VkExtensionProperties *extensions) {
    VkResult result = wineEnumerateDeviceExtensionProperties(physical, layer, count, extensions);
    if (extensions) {
        extensions[*count] = (VkExtensionProperties){VK_EXT_FULL_SCREEN_EXCLUSIVE_EXTENSION_NAME, 4};
    }
    ++*count;
    return result;
}

static VkResult VKAPI_CALL CreateDevice(VkPhysicalDevice physical, const VkDeviceCreateInfo *info,
                                        const VkAllocationCallbacks *allocator, VkDevice *device) {
    const char *names[256];
    VkDeviceCreateInfo known = *info;
    known.ppEnabledExtensionNames = names;
    known.enabledExtensionCount = 0;
    for (uint32_t index = 0; index < info->enabledExtensionCount; index++) {
        const char *name = info->ppEnabledExtensionNames[index];
        if (strcmp(name, VK_EXT_FULL_SCREEN_EXCLUSIVE_EXTENSION_NAME) == 0) {
            has_full_screen_extension = true;
        } else {
            names[known.enabledExtensionCount++] = name;
        }
    }
    return wineCreateDevice(physical, &known, allocator, device);
}

static VkResult VKAPI_CALL CreateWin32SurfaceKHR(VkInstance instance, const VkWin32SurfaceCreateInfoKHR *info,
                                                 const VkAllocationCallbacks *allocator, VkSurfaceKHR *surface) {
    window = info->hwnd;
    return wineCreateWin32SurfaceKHR(instance, info, allocator, surface);
}

static VkResult VKAPI_CALL CreateSwapchainKHR(VkDevice device, const VkSwapchainCreateInfoKHR *info,
                                              const VkAllocationCallbacks *allocator, VkSwapchainKHR *swapchain) {
    const VkSurfaceFullScreenExclusiveInfoEXT *full_screen = info->pNext;
    bool is_forbidden = has_full_screen_extension && full_screen &&
                        full_screen->sType == VK_STRUCTURE_TYPE_SURFACE_FULL_SCREEN_EXCLUSIVE_INFO_EXT &&
                        full_screen->fullScreenExclusive == VK_FULL_SCREEN_EXCLUSIVE_DISALLOWED_EXT;
    VkSwapchainCreateInfoKHR known = *info;
    known.pNext = is_forbidden ? full_screen->pNext : info->pNext;
    tell_window(CALL_CREATE, !is_forbidden);
    return wineCreateSwapchainKHR(device, &known, allocator, swapchain);
}

static void VKAPI_CALL DestroySwapchainKHR(VkDevice device, VkSwapchainKHR swapchain,
                                           const VkAllocationCallbacks *allocator) {
    tell_window(CALL_DESTROY, false);
    wineDestroySwapchainKHR(device, swapchain, allocator);
}

static VkResult VKAPI_CALL AcquireNextImageKHR(VkDevice device, VkSwapchainKHR swapchain, uint64_t timeout,
                                               VkSemaphore semaphore, VkFence fence, uint32_t *index) {
    tell_window(CALL_ACQUIRE, false);
    return wineAcquireNextImageKHR(device, swapchain, timeout, semaphore, fence, index);
}

static VkResult VKAPI_CALL QueuePresentKHR(VkQueue queue, const VkPresentInfoKHR *info) {
    tell_window(CALL_PRESENT, false);
    return wineQueuePresentKHR(queue, info);
}

/* Wine's functions are the same for every instance and device, so one pointer to each will do. */
static PFN_vkVoidFunction wrap(const char *name, PFN_vkVoidFunction function) {
#define REPLACE(wrapped)                                                                                               \
    if (function && strcmp(name, "vk" #wrapped) == 0) {                                                                \
        wine##wrapped = (PFN_vk##wrapped)function;                                                                     \
        return (PFN_vkVoidFunction)wrapped;                                                                            \
    }
    WRAPPED(REPLACE)
    return function;
}

static PFN_vkVoidFunction VKAPI_CALL GetInstanceProcAddr(VkInstance instance, const char *name) {
    static PFN_vkGetInstanceProcAddr find;
    if (!find) {
        /* user32 loads Wine's display driver, through which Vulkan is reached. */
        GetDesktopWindow();
        void *address = (void *)GetProcAddress(LoadLibraryA("winevulkan.dll"), "vkGetInstanceProcAddr");
        find = (PFN_vkGetInstanceProcAddr)address;
    }
    return wrap(name, find(instance, name));
}

static VkNegotiateLayerInterface layer;

static VkResult VKAPI_CALL create_layered_instance(const VkInstanceCreateInfo *info,
                                                   const VkAllocationCallbacks *allocator, VkInstance *instance) {
    VkLayerInstanceLink link = {.pfnNextGetInstanceProcAddr = GetInstanceProcAddr};
    VkLayerInstanceCreateInfo chain = {VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO, info->pNext, VK_LAYER_LINK_INFO, {&link}};
    VkInstanceCreateInfo chained = *info;
    chained.pNext = &chain;
    return ((PFN_vkCreateInstance)layer.pfnGetInstanceProcAddr(NULL, "vkCreateInstance"))(&chained, allocator, instance);
}

static PFN_vkCreateDevice create_device_in_layer;

static VkResult VKAPI_CALL create_layered_device(VkPhysicalDevice physical, const VkDeviceCreateInfo *info,
                                                 const VkAllocationCallbacks *allocator, VkDevice *device) {
    VkLayerDeviceLink link = {NULL, GetInstanceProcAddr, GetDeviceProcAddr};
    VkLayerDeviceCreateInfo chain = {VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO, info->pNext, VK_LAYER_LINK_INFO, {&link}};
    VkDeviceCreateInfo chained = *info;
    chained.pNext = &chain;
    return create_device_in_layer(physical, &chained, allocator, device);
}

__declspec(dllexport) PFN_vkVoidFunction VKAPI_CALL vkGetInstanceProcAddr(VkInstance instance, const char *name) {
    HMODULE library = GetModuleHandleA("fnavk_test_layer.dll");
    PFN_vkVoidFunction below = GetInstanceProcAddr(instance, name);
    if (!library) {
        return below;
    }
    void *negotiate = (void *)GetProcAddress(library, "vkNegotiateLoaderLayerInterfaceVersion");
    ((PFN_vkNegotiateLoaderLayerInterfaceVersion)negotiate)(&layer);
    if (strcmp(name, "vkCreateInstance") == 0) {
        return (PFN_vkVoidFunction)create_layered_instance;
    }
    if (strcmp(name, "vkCreateDevice") == 0) {
        create_device_in_layer = (PFN_vkCreateDevice)layer.pfnGetInstanceProcAddr(instance, name);
        return (PFN_vkVoidFunction)create_layered_device;
    }
    if (strcmp(name, "vkGetDeviceProcAddr") == 0) {
        return (PFN_vkVoidFunction)layer.pfnGetDeviceProcAddr;
    }
    return instance ? layer.pfnGetInstanceProcAddr(instance, name) : below;
}
