/* A Vulkan layer that tells how long the GPU works on each frame, and how long it idles. It takes a timestamp at both
 * ends of every command buffer, and prints medians to standard error when the device is destroyed. It follows one
 * device with one queue, so it suits fnavk and both of FNA3D's Vulkan drivers. scripts/gpu-time builds and uses it. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <vulkan/vk_layer.h>

enum { MOST_SPANS = 1 << 14, WARM_UP_FRAMES = 10 };

/* One recording of a command buffer. Its timestamps are queries 2n and 2n + 1. */
typedef struct {
    VkCommandBuffer commands;
    int frame; /* -1 until it is submitted */
} Span;

static PFN_vkGetInstanceProcAddr next_instance;
static PFN_vkGetDeviceProcAddr next_device;
static VkInstance instance;
static VkDevice device;
static VkQueryPool pool;
static double tick_ms;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Span spans[MOST_SPANS];
static int submitted[MOST_SPANS];
static int span_count, submitted_count, frame_count;

#define NEXT(name) ((PFN_##name) next_device(device, #name))

/* Call with the lock held. Returns -1 once the spans have run out. */
static int latest_span(VkCommandBuffer commands) {
    int span = span_count < MOST_SPANS ? span_count - 1 : -1;
    while (span >= 0 && spans[span].commands != commands) span--;
    return span;
}

static VkResult BeginCommandBuffer(VkCommandBuffer commands, const VkCommandBufferBeginInfo *info) {
    VkResult result = NEXT(vkBeginCommandBuffer)(commands, info);
    pthread_mutex_lock(&lock);
    if (result == VK_SUCCESS && span_count < MOST_SPANS) {
        NEXT(vkCmdResetQueryPool)(commands, pool, 2 * span_count, 2);
        NEXT(vkCmdWriteTimestamp)(commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, pool, 2 * span_count);
        spans[span_count++] = (Span) {commands, -1};
    }
    pthread_mutex_unlock(&lock);
    return result;
}

static VkResult EndCommandBuffer(VkCommandBuffer commands) {
    pthread_mutex_lock(&lock);
    int span = latest_span(commands);
    pthread_mutex_unlock(&lock);
    if (span >= 0) NEXT(vkCmdWriteTimestamp)(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, pool, 2 * span + 1);
    return NEXT(vkEndCommandBuffer)(commands);
}

static VkResult QueueSubmit(VkQueue queue, uint32_t count, const VkSubmitInfo *infos, VkFence fence) {
    pthread_mutex_lock(&lock);
    for (const VkSubmitInfo *info = infos; info < infos + count; info++) {
        for (uint32_t at = 0; at < info->commandBufferCount; at++) {
            int span = latest_span(info->pCommandBuffers[at]);
            if (span >= 0 && spans[span].frame < 0) spans[submitted[submitted_count++] = span].frame = frame_count;
        }
    }
    pthread_mutex_unlock(&lock);
    return NEXT(vkQueueSubmit)(queue, count, infos, fence);
}

static VkResult QueuePresentKHR(VkQueue queue, const VkPresentInfoKHR *info) {
    pthread_mutex_lock(&lock);
    frame_count += span_count < MOST_SPANS;
    pthread_mutex_unlock(&lock);
    return NEXT(vkQueuePresentKHR)(queue, info);
}

static int ascending(const void *a, const void *b) {
    return (*(const double *) a > *(const double *) b) - (*(const double *) a < *(const double *) b);
}

static double median_after_warm_up(double *frames) {
    int count = frame_count - WARM_UP_FRAMES;
    qsort(frames + WARM_UP_FRAMES, count, sizeof *frames, ascending);
    return frames[WARM_UP_FRAMES + count / 2];
}

static void report(void) {
    static double busy[MOST_SPANS + 1], last[MOST_SPANS + 1], idle[MOST_SPANS + 1];
    uint64_t done = 0;
    if (frame_count <= WARM_UP_FRAMES || frame_count > MOST_SPANS) {
        fprintf(stderr, "gpu-time: saw %d presents, and needs %d to %d\n", frame_count, WARM_UP_FRAMES + 1, MOST_SPANS);
        return;
    }
    for (int *span = submitted; span < submitted + submitted_count; span++) {
        uint64_t stamps[2];
        int frame = spans[*span].frame;
        VkResult result = NEXT(vkGetQueryPoolResults)(
            device, pool, 2 * *span, 2, sizeof stamps, stamps, sizeof *stamps, VK_QUERY_RESULT_64_BIT);
        if (result != VK_SUCCESS) continue;
        /* A command buffer can start before the last has ended. */
        uint64_t start = stamps[0] > done ? stamps[0] : done, end = stamps[1] > start ? stamps[1] : start;
        idle[frame] += done ? (start - done) * tick_ms : 0;
        busy[frame] += last[frame] = (end - start) * tick_ms;
        done = end;
    }
    fprintf(stderr, "gpu-time: busy %.3f ms, of which the last command buffer %.3f; idle %.3f\n",
            median_after_warm_up(busy), median_after_warm_up(last), median_after_warm_up(idle));
}

static void DestroyDevice(VkDevice destroyed, const VkAllocationCallbacks *allocator) {
    /* SDL_GPU makes and drops a device without drawing, to see whether it can. */
    if (span_count > 0) report();
    NEXT(vkDestroyQueryPool)(destroyed, pool, NULL);
    NEXT(vkDestroyDevice)(destroyed, allocator);
}

/* Finds the loader's link to the next layer. Both kinds of link begin alike. */
static void *link_in(const void *chain, VkStructureType type) {
    VkLayerInstanceCreateInfo *link = (void *) chain;
    while (link->sType != type || link->function != VK_LAYER_LINK_INFO) link = (void *) link->pNext;
    return link;
}

static VkResult CreateInstance(
    const VkInstanceCreateInfo *info, const VkAllocationCallbacks *allocator, VkInstance *out) {
    VkLayerInstanceCreateInfo *link = link_in(info->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO);
    next_instance = link->u.pLayerInfo->pfnNextGetInstanceProcAddr;
    link->u.pLayerInfo = link->u.pLayerInfo->pNext;
    VkResult result = ((PFN_vkCreateInstance) next_instance(NULL, "vkCreateInstance"))(info, allocator, out);
    if (result == VK_SUCCESS) instance = *out;
    return result;
}

static VkResult CreateDevice(
    VkPhysicalDevice gpu, const VkDeviceCreateInfo *info, const VkAllocationCallbacks *allocator, VkDevice *out) {
    VkLayerDeviceCreateInfo *link = link_in(info->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO);
    next_device = link->u.pLayerInfo->pfnNextGetDeviceProcAddr;
    link->u.pLayerInfo = link->u.pLayerInfo->pNext;
    VkResult result = ((PFN_vkCreateDevice) next_instance(instance, "vkCreateDevice"))(gpu, info, allocator, out);
    if (result != VK_SUCCESS) return result;
    device = *out;
    VkPhysicalDeviceProperties properties;
    ((PFN_vkGetPhysicalDeviceProperties) next_instance(instance, "vkGetPhysicalDeviceProperties"))(gpu, &properties);
    tick_ms = properties.limits.timestampPeriod / 1e6;
    VkQueryPoolCreateInfo queries = {
        .sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
        .queryType = VK_QUERY_TYPE_TIMESTAMP,
        .queryCount = 2 * MOST_SPANS,
    };
    return NEXT(vkCreateQueryPool)(device, &queries, NULL, &pool);
}

#define HOOK(function) \
    if (strcmp(name, "vk" #function) == 0) return (PFN_vkVoidFunction) function

PFN_vkVoidFunction gpu_time_device_proc(VkDevice of, const char *name) {
    if (strcmp(name, "vkGetDeviceProcAddr") == 0) return (PFN_vkVoidFunction) gpu_time_device_proc;
    HOOK(BeginCommandBuffer);
    HOOK(EndCommandBuffer);
    HOOK(QueueSubmit);
    HOOK(QueuePresentKHR);
    HOOK(DestroyDevice);
    return next_device(of, name);
}

PFN_vkVoidFunction gpu_time_instance_proc(VkInstance of, const char *name) {
    if (strcmp(name, "vkGetInstanceProcAddr") == 0) return (PFN_vkVoidFunction) gpu_time_instance_proc;
    HOOK(CreateInstance);
    HOOK(CreateDevice);
    return next_instance ? next_instance(of, name) : NULL;
}
