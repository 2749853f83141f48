#include "FNA3D.h"

/* A VkImage or VkImageView, which has 64 bits on every platform. */
#if UINTPTR_MAX == UINT64_MAX
#define FNA3D_VULKAN_HANDLE_TYPE void *
#else
#define FNA3D_VULKAN_HANDLE_TYPE uint64_t
#endif
