/* The Vulkan objects under a device. For them, include vulkan.h and define FNA3D_DRIVER_VULKAN as 1 first.
 * Part of fnavk, under the zlib licence. Generated from src/abi by scripts/headers: do not edit.
 */

#ifndef FNA3D_SYSRENDERER_H
#define FNA3D_SYSRENDERER_H

#include "FNA3D.h"

/* A VkImage or VkImageView, which has 64 bits on every platform. */
#if UINTPTR_MAX == UINT64_MAX
#define FNA3D_VULKAN_HANDLE_TYPE void *
#else
#define FNA3D_VULKAN_HANDLE_TYPE uint64_t
#endif

#define FNA3D_SYSRENDERER_VERSION_EXT 0

typedef enum FNA3D_SysRendererTypeEXT {
    FNA3D_RENDERER_TYPE_OPENGL_EXT = 0,
    FNA3D_RENDERER_TYPE_VULKAN_EXT = 1,
    FNA3D_RENDERER_TYPE_D3D11_EXT = 2,
    FNA3D_RENDERER_TYPE_METAL_EXT = 3,
    FNA3D_RENDERER_TYPE_SDL_GPU_EXT = 4,
} FNA3D_SysRendererTypeEXT;

typedef struct FNA3D_SysRendererEXT {
    uint32_t version;
    enum FNA3D_SysRendererTypeEXT rendererType;
    union {
#if defined(FNA3D_DRIVER_VULKAN) && FNA3D_DRIVER_VULKAN
        struct {
            VkInstance instance;
            VkPhysicalDevice physicalDevice;
            VkDevice logicalDevice;
            uint32_t queueFamilyIndex;
        } vulkan;
#endif
        uint8_t filler[64];
    } renderer;
} FNA3D_SysRendererEXT;

typedef struct FNA3D_SysTextureEXT {
    uint32_t version;
    enum FNA3D_SysRendererTypeEXT rendererType;
    union {
        struct {
            FNA3D_VULKAN_HANDLE_TYPE image;
            FNA3D_VULKAN_HANDLE_TYPE view;
        } vulkan;
        uint8_t filler[64];
    } texture;
} FNA3D_SysTextureEXT;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

/**
 * Gives the device's Vulkan handles. Set `version` first. The family's first queue is ours, and is used from our own
 * thread: submit to it only between a read-back and the next call.
 */
FNA3DAPI void FNA3D_GetSysRendererEXT(FNA3D_Device *device, struct FNA3D_SysRendererEXT *sysrenderer);

/**
 * Wraps a 2D image and view of the host's for sampling. The host keeps the image in the layout
 * `SHADER_READ_ONLY_OPTIMAL`, and may destroy both once `FNA3D_AddDisposeTexture` has returned.
 */
FNA3DAPI FNA3D_Texture *FNA3D_CreateSysTextureEXT(FNA3D_Device *device, struct FNA3D_SysTextureEXT *systexture);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* FNA3D_SYSRENDERER_H */
