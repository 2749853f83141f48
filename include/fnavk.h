/* What fnavk adds to FNA3D: windows without SDL, capabilities, counters, captures and reads that do not wait.
 * Part of fnavk, under the zlib licence. Generated from src/abi by scripts/headers: do not edit.
 */

#ifndef FNAVK_H
#define FNAVK_H

#include <stddef.h>

#include "FNA3D.h"

/**
 * `display` is a `Display*` and `window` a `Window`.
 */
#define FNAVK_WINDOW_XLIB 0

/**
 * `display` is an `xcb_connection_t*` and `window` an `xcb_window_t`.
 */
#define FNAVK_WINDOW_XCB 1

/**
 * `display` is a `wl_display*` and `window` a `wl_surface*`.
 */
#define FNAVK_WINDOW_WAYLAND 2

/**
 * `display` is an `HINSTANCE` and `window` an `HWND`.
 */
#define FNAVK_WINDOW_WIN32 3

/**
 * `display` is unused and `window` is a `CAMetalLayer*`.
 */
#define FNAVK_WINDOW_METAL 4

/**
 * A read of texels that has been started, and not yet fetched or cancelled.
 */
typedef struct FNAVK_Read FNAVK_Read;

/**
 * What a device runs on, and which optional features are in effect.
 */
typedef struct FNAVK_Capabilities {
    char deviceName[256];
    /**
     * The names of the optional features in use, separated by spaces, as `FNAVK_DISABLE` takes them.
     */
    char features[512];
    /**
     * The Vulkan version in use, as `VK_MAKE_API_VERSION` packs it.
     */
    uint32_t apiVersion;
    uint32_t maxTextureSize;
    uint32_t maxCubeSize;
    uint32_t maxVolumeSize;
    /**
     * Bit N is set if a 2D texture can have surface format N.
     */
    uint32_t textureFormats;
    /**
     * Bit N is set if a render target can have surface format N.
     */
    uint32_t targetFormats;
    uint32_t framesInFlight;
    /**
     * Whether the validation layer is checking this device.
     */
    uint8_t validation;
} FNAVK_Capabilities;

/**
 * Totals since the device was created, then amounts that are held now.
 */
typedef struct FNAVK_Counters {
    uint64_t frames;
    /**
     * Frames that reached a window. The others were drawn, and only their present was skipped.
     */
    uint64_t presents;
    /**
     * Draw calls accepted from the host.
     */
    uint64_t draws;
    /**
     * Draw commands given to Vulkan, after merging.
     */
    uint64_t vulkanDraws;
    uint64_t passes;
    uint64_t barriers;
    uint64_t submissions;
    /**
     * Those that draws needed, wherever they were compiled. `FNAVK_GetCompileCounters` tells more.
     */
    uint64_t pipelinesCompiled;
    uint64_t swapchainsCreated;
    uint64_t bytesUploaded;
    uint64_t descriptorPools;
    uint64_t queryPools;
    /**
     * Bytes of video memory in resources and pages.
     */
    uint64_t deviceMemory;
    /**
     * Bytes of host memory in resources and pages.
     */
    uint64_t hostMemory;
} FNAVK_Counters;

/**
 * How pipelines have come to the draws, in totals since the device was created.
 */
typedef struct FNAVK_CompileCounters {
    /**
     * Pipelines that were whole when a draw first needed them.
     */
    uint64_t ready;
    /**
     * Pipelines that a draw linked from stages that were compiled already.
     */
    uint64_t linked;
    /**
     * Pipelines for which a draw waited for a compiler.
     */
    uint64_t waited;
    /**
     * Stages compiled in the background.
     */
    uint64_t backgroundStages;
    /**
     * Whole pipelines compiled in the background.
     */
    uint64_t backgroundPipelines;
    /**
     * Jobs that the background has not finished now.
     */
    uint64_t pending;
} FNAVK_CompileCounters;

/**
 * The live swapchain of a window.
 */
typedef struct FNAVK_PresentInfo {
    /**
     * A `VkPresentModeKHR`.
     */
    int32_t presentMode;
    /**
     * A `VkFormat`.
     */
    int32_t format;
    /**
     * A `VkColorSpaceKHR`.
     */
    int32_t colorSpace;
    uint32_t width;
    uint32_t height;
    uint32_t imageCount;
    /**
     * Whether the surface offers a mode that does not wait for the display.
     */
    uint8_t hasUnsynchronizedMode;
} FNAVK_PresentInfo;

/**
 * A window that does not belong to SDL.
 */
typedef struct FNAVK_NativeWindow {
    /**
     * One of `FNAVK_WINDOW_*`.
     */
    int32_t system;
    void *display;
    size_t window;
    /**
     * The size in pixels.
     */
    int32_t width;
    int32_t height;
} FNAVK_NativeWindow;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

/**
 * Writes the `count` frames that follow the next `FNA3D_SwapBuffers` as one trace that stands alone, in
 * `FNAVK_CAPTURE_DIR`. The file is complete when the last of their swaps returns, and its path goes to the log.
 */
FNA3DAPI void FNAVK_CaptureFrames(FNA3D_Device *device, int32_t count);

/**
 * Gives what the device runs on, and the optional features in effect.
 */
FNA3DAPI void FNAVK_GetCapabilities(FNA3D_Device *device, struct FNAVK_Capabilities *capabilities);

/**
 * Never waits, so the counts of Vulkan work lag behind the calls. They are exact right after a read-back.
 */
FNA3DAPI void FNAVK_GetCounters(FNA3D_Device *device, struct FNAVK_Counters *counters);

/**
 * Never waits, so the counts lag behind the draws. They are exact right after a read-back.
 */
FNA3DAPI void FNAVK_GetCompileCounters(FNA3D_Device *device, struct FNAVK_CompileCounters *counters);

/**
 * Waits until the background has compiled all that it can for the effects loaded so far, and has saved it. A loading
 * screen may call it last. Other threads can use the device meanwhile, but must not destroy it.
 */
FNA3DAPI void FNAVK_FinishCompiling(FNA3D_Device *device);

/**
 * Waits for the frames that have been swapped, then describes the window's swapchain. Returns 0 if it has none.
 */
FNA3DAPI uint8_t FNAVK_GetPresentInfo(FNA3D_Device *device, void *window, struct FNAVK_PresentInfo *info);

/**
 * Returns a handle that serves wherever an `SDL_Window*` does. An Xlib display must have had `XInitThreads`.
 */
FNA3DAPI void *FNAVK_CreateWindow(const struct FNAVK_NativeWindow *nativeWindow);

/**
 * Call it when the window's size in pixels changes. While a side is 0, as for a minimised window, presents are skipped.
 */
FNA3DAPI void FNAVK_SetWindowSize(void *window, int32_t width, int32_t height);

/**
 * Call it before destroying the native window. It returns when no device uses the window any more.
 */
FNA3DAPI void FNAVK_DestroyWindow(void *window);

/**
 * Writes a line for each Vulkan device, saying which a headless device would use and why. As `snprintf` does, it
 * cuts the text to fit and returns its full length.
 */
FNA3DAPI size_t FNAVK_DescribeDevices(char *text, size_t capacity);

/**
 * Starts to read a rectangle of a texture as the calls so far leave it, and does not wait. `layer` is a cube's face, a
 * volume's slice, or 0. The texture may then be changed or disposed. End the read with `FNAVK_FetchRead` or
 * `FNAVK_CancelRead`. Returns null if it is refused.
 */
FNA3DAPI
struct FNAVK_Read *FNAVK_StartTextureRead(FNA3D_Device *device,
                                          FNA3D_Texture *texture,
                                          int32_t x,
                                          int32_t y,
                                          int32_t w,
                                          int32_t h,
                                          int32_t layer,
                                          int32_t level);

/**
 * As `FNAVK_StartTextureRead`, for a rectangle that lies within the backbuffer. The pixels have its format.
 */
FNA3DAPI struct FNAVK_Read *FNAVK_StartBackbufferRead(FNA3D_Device *device, int32_t x, int32_t y, int32_t w, int32_t h);

/**
 * Says whether `FNAVK_FetchRead` would return without waiting. It never waits, and becomes true without a present.
 */
FNA3DAPI uint8_t FNAVK_IsReadComplete(FNA3D_Device *device, struct FNAVK_Read *read);

/**
 * Copies the texels to `data`, tightly packed, and ends the read. It waits if the read is not complete. Returns their
 * size in bytes, or 0 if the call is refused, in which case the read stays open.
 */
FNA3DAPI int32_t FNAVK_FetchRead(FNA3D_Device *device, struct FNAVK_Read *read, void *data, int32_t dataLength);

/**
 * Ends a read whose texels are not wanted. It never waits.
 */
FNA3DAPI void FNAVK_CancelRead(FNA3D_Device *device, struct FNAVK_Read *read);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* FNAVK_H */
