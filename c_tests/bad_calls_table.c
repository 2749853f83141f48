/* Every function, with every argument null, stale, foreign, negative, huge or out of its enum. */

#include "bad_calls.h"

#define DEVICE HANDLE(the.scene.device, the.stale.device, the.scene.texture)
#define TEXTURE(good) HANDLE(OWN(good, the.foreign.scene.texture), the.stale.texture, the.scene.vertices)
#define VERTICES HANDLE(OWN(the.scene.vertices, the.foreign.scene.vertices), the.stale.vertices, the.scene.indices)
#define INDICES HANDLE(OWN(the.scene.indices, the.foreign.scene.indices), the.stale.indices, the.scene.vertices)
#define RENDERBUFFER(good) OPTIONAL_HANDLE(OWN(good, the.foreign.renderbuffer), the.stale.renderbuffer, the.target)
#define EFFECT HANDLE(OWN(the.scene.effect, the.foreign.scene.effect), the.stale.effect, the.query)
#define READ HANDLE(FNAVK_StartBackbufferRead(the.scene.device, 0, 0, 1, 1), the.stale.query, the.query)
#define QUERY HANDLE(OWN(the.query, the.foreign.query), the.stale.query, the.scene.effect)
#define WINDOW HANDLE(the.window, the.stale.window, the.query)
#define FORMAT RANGE(FNA3D_SURFACEFORMAT_COLOR, 27)
#define DEPTH_FORMAT RANGE(FNA3D_DEPTHFORMAT_D16, 4)
#define FACE RANGE(FNA3D_CUBEMAPFACE_NEGATIVEX, 6)
#define PRIMITIVE RANGE(FNA3D_PRIMITIVETYPE_TRIANGLELIST, 5)

/* All zeros, so a write that should have been refused shows in the frame. */
static uint8_t zeros[4096], room[4096];

/* A texture of another shape is refused as a stale one is. */
#define SHAPED(good, other) TEXTURE(BAD(good, (intptr_t)(other)))
#define START RANGE(0, 1)
#define EXTENT RANGE(4, 5)
#define LEVEL RANGE(0, 1)
#define TEXELS_2D(data) \
    SHAPED(the.scene.texture, the.cube), START, START, EXTENT, EXTENT, LEVEL, POINTER(data), DATA_LENGTH(64)
#define TEXELS_3D(data) \
    SHAPED(the.volume, the.cube), START, START, START, EXTENT, EXTENT, EXTENT, LEVEL, POINTER(data), DATA_LENGTH(256)
#define TEXELS_CUBE(data) \
    SHAPED(the.cube, the.volume), START, START, EXTENT, EXTENT, FACE, LEVEL, POINTER(data), DATA_LENGTH(64)
#define VERTEX_DATA(data) \
    VERTICES, START, POINTER(data), RANGE(VERTEX_COUNT, VERTEX_COUNT + 1), RANGE(VERTEX_STRIDE, VERTEX_STRIDE + 1), \
        BAD(RANGE(VERTEX_STRIDE, VERTEX_STRIDE + 1), VERTEX_STRIDE - 1)
#define INDEX_DATA(data) INDICES, START, POINTER(data), RANGE(2 * INDEX_COUNT, 2 * INDEX_COUNT + 1)
#define NEW_BUFFER FLAG(0), RANGE(FNA3D_BUFFERUSAGE_NONE, 2), RANGE(64, (1 << 30) + 1)
#define INDEXED PRIMITIVE, ANY(0), ANY(6), ANY(4), START, RANGE(2, 3)
#define INDEX_SIZE RANGE(FNA3D_INDEXELEMENTSIZE_16BIT, 2)

#define PRESENTATION(window) \
    POINTER(&(FNA3D_PresentationParameters){ \
        ODD(NATURAL(8), 0), ODD(NATURAL(8), 0), FORMAT, NATURAL(0), window, FLAG(0), DEPTH_FORMAT, RANGE(0, 4), \
        ANY(0), ANY(0)})
#define EQUATION RANGE(FNA3D_BLEND_ZERO, 13), RANGE(FNA3D_BLEND_ZERO, 13), RANGE(FNA3D_BLENDFUNCTION_ADD, 5)
#define CHANNELS RANGE(FNA3D_COLORWRITECHANNELS_NONE, 16)
#define BLEND \
    POINTER(&(FNA3D_BlendState){EQUATION, EQUATION, CHANNELS, CHANNELS, CHANNELS, CHANNELS, {0, 0, 0, 0}, ANY(0)})
#define COMPARISON RANGE(FNA3D_COMPAREFUNCTION_NEVER, 8)
#define STENCIL_FACE RANGE(0, 8), RANGE(0, 8), RANGE(0, 8), COMPARISON
#define DEPTH_STENCIL \
    POINTER(&(FNA3D_DepthStencilState){ \
        FLAG(1), FLAG(1), COMPARISON, FLAG(1), ANY(0), ANY(0), FLAG(1), STENCIL_FACE, STENCIL_FACE, ANY(0)})
#define ADDRESS RANGE(FNA3D_TEXTUREADDRESSMODE_WRAP, 3)
/* A stale texture binds as null, so the slot is one that the scene does not use. */
#define SAMPLING(slots) \
    RANGE(1, slots), OPTIONAL_HANDLE(OWN(ODD(the.cube, 0), the.foreign.scene.texture), the.stale.texture, the.query), \
        POINTER(&(FNA3D_SamplerState){RANGE(2, 9), ADDRESS, ADDRESS, ADDRESS, FINITE(0), ANY(4), ANY(0)})
#define RECT &(FNA3D_Rect){ANY(0), ANY(0), NATURAL(1), NATURAL(1)}
#define TARGET \
    POINTER(&(FNA3D_RenderTargetBinding){ \
        .type = BAD(FNA3D_RENDERTARGET_TYPE_CUBE, FNA3D_RENDERTARGET_TYPE_2D, 2, 255), \
        .cube = {ANY(4), FACE}, \
        .levelCount = ANY(1), \
        .multiSampleCount = ANY(0), \
        .texture = SHAPED(the.cube, the.scene.texture), \
        .colorBuffer = RENDERBUFFER(BAD(NULL, (intptr_t)the.depth)), \
    })
#define IMAGE_SIDE BAD(2, 0, -1, INT_MIN, INT_MAX)
#define SAVING BAD(1, 0) ? discard : NULL, NULL, IMAGE_SIDE, IMAGE_SIDE, IMAGE_SIDE, IMAGE_SIDE, POINTER(zeros)

/* These structs have padding, which can hold anything. */
static const MOJOSHADER_effectStateChanges changes_mask = {~0u, (void *)-1, ~0u, (void *)-1, ~0u, (void *)-1};
static const FNAVK_Capabilities capabilities_mask = {{1}, {1}, ~0u, ~0u, ~0u, ~0u, ~0u, ~0u, ~0u, 1};
static const FNAVK_PresentInfo info_mask = {-1, -1, -1, ~0u, ~0u, ~0u, 1};
#define CHANGES MASKED_OUT(MOJOSHADER_effectStateChanges, &changes_mask)

static void discard(void *context, void *data, int32_t size) {
    (void)context, (void)data, (void)size;
}

/* One white pixel as a TGA file. `context` counts the bytes read. */
static int32_t read_tga(void *context, char *data, int32_t size) {
    static const uint8_t file[] = {0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 1, 0, 32, 8, 255, 255, 255, 255};
    int32_t *done = context, count = 0;
    while (count < size && *done < (int32_t)sizeof file) {
        data[count++] = (char)file[(*done)++];
    }
    return count;
}

static FNA3D_Device *destroyed(FNA3D_Device *device) {
    if (device) {
        FNA3D_DestroyDevice(device);
    }
    return device;
}

/* Without such a stream, no number of instances is too many. */
static void bind_one_instance(void) {
    FNA3D_VertexElement normal = {0, FNA3D_VERTEXELEMENTFORMAT_VECTOR3, FNA3D_VERTEXELEMENTUSAGE_NORMAL, 0};
    FNA3D_VertexBufferBinding bindings[] = {
        scene_binding(&the.scene),
        {the.scene.vertices, {VERTEX_STRIDE * VERTEX_COUNT, 1, &normal}, 0, 1},
    };
    FNA3D_ApplyVertexBufferBindings(the.scene.device, bindings, 2, 1, 0);
}

/* `open` is a call that this one has to follow. It is made once on each device. */
#define AFTER(open) \
    do { \
        static FNA3D_Device *opened; \
        if (opened != the.scene.device) { \
            opened = the.scene.device; \
            open; \
        } \
    } while (0)

#define ROWS(VOID, VALUE, CODE) \
    /* With no argument to vary, a call is still made in mid-frame once. */ \
    CODE(FNA3D_LinkedVersion, ODD(0, 0); CHECK(FNA3D_LinkedVersion() == FNA3D_COMPILED_VERSION)) \
    CODE(FNA3D_PrepareWindowAttributes, ODD(0, 0); CHECK(FNA3D_PrepareWindowAttributes() != 0)) \
    VOID(FNA3D_HookLogFunctions, ODD(1, 0) ? hear_info : NULL, ODD(1, 0) ? hear_warning : NULL, \
         ODD(1, 0) ? hear_error : NULL) \
    VOID(FNA3D_GetDrawableSize, WINDOW, OUT(int32_t), OUT(int32_t)) \
    CODE(FNA3D_CreateDevice, RESULT(destroyed( \
        FNA3D_CreateDevice(PRESENTATION((void *)VARY(FATAL, NULL, (intptr_t)the.stale.window, -2)), FLAG(0))))) \
    VOID(FNA3D_DestroyDevice, DEVICE) \
    VALUE(FNA3D_SupportsDXT1, DEVICE) \
    VALUE(FNA3D_SupportsS3TC, DEVICE) \
    VALUE(FNA3D_SupportsBC7, DEVICE) \
    VALUE(FNA3D_SupportsHardwareInstancing, DEVICE) \
    VALUE(FNA3D_SupportsNoOverwrite, DEVICE) \
    VALUE(FNA3D_SupportsSRGBRenderTargets, DEVICE) \
    VOID(FNA3D_GetMaxTextureSlots, DEVICE, OUT(int32_t), OUT(int32_t)) \
    VALUE(FNA3D_GetMaxMultiSampleCount, DEVICE, FORMAT, NATURAL(4)) \
    \
    VOID(FNA3D_SwapBuffers, DEVICE, RECT, RECT, OPTIONAL_HANDLE(NULL, the.stale.window, the.query)) \
    /* The window is not looked at until a swap. */ \
    VOID(FNA3D_ResetBackbuffer, DEVICE, PRESENTATION((void *)ODD(NULL, (intptr_t)the.stale.window, -2))) \
    VOID(FNA3D_ReadBackbuffer, DEVICE, ANY(0), ANY(0), EXTENT, EXTENT, POINTER(room), DATA_LENGTH(64)) \
    VOID(FNA3D_GetBackbufferSize, DEVICE, OUT(int32_t), OUT(int32_t)) \
    VALUE(FNA3D_GetBackbufferSurfaceFormat, DEVICE) \
    VALUE(FNA3D_GetBackbufferDepthFormat, DEVICE) \
    VALUE(FNA3D_GetBackbufferMultiSampleCount, DEVICE) \
    \
    VOID(FNA3D_Clear, DEVICE, RANGE(7, 8), POINTER(&(FNA3D_Vec4){FLOATS(ODD(0, 1, 2, 3, 4, 5), 1), 1, 1, 1}), \
         NUMBER(1), ANY(0)) \
    VOID(FNA3D_DrawPrimitives, DEVICE, PRIMITIVE, RANGE(0, VERTEX_COUNT), RANGE(2, 4)) \
    VOID(FNA3D_DrawIndexedPrimitives, DEVICE, INDEXED, INDICES, INDEX_SIZE) \
    CODE(FNA3D_DrawInstancedPrimitives, bind_one_instance(); \
         FNA3D_DrawInstancedPrimitives(DEVICE, INDEXED, RANGE(1, 2), INDICES, INDEX_SIZE)) \
    VOID(FNA3D_ApplyVertexBufferBindings, DEVICE, \
         POINTER(&(FNA3D_VertexBufferBinding){ \
             VERTICES, \
             {RANGE(8, 2049), RANGE(1, 65), \
              POINTER(&(FNA3D_VertexElement){RANGE(0, 2048), RANGE(1, 12), RANGE(0, 13), RANGE(0, 16)})}, \
             NATURAL(0), NATURAL(0)}), \
         RANGE(1, 17), FLAG(1), ANY(0)) \
    VOID(FNA3D_SetStringMarker, DEVICE, POINTER("marker")) \
    \
    VOID(FNA3D_SetViewport, DEVICE, POINTER(&(FNA3D_Viewport){ \
        BAD(0, INT_MIN, INT_MAX), BAD(0, INT_MIN, INT_MAX), RANGE(1, 1 << 20), RANGE(1, 1 << 20), NUMBER(0), NUMBER(1)})) \
    VOID(FNA3D_SetScissorRect, DEVICE, POINTER(RECT)) \
    VOID(FNA3D_GetBlendFactor, DEVICE, OUT(FNA3D_Color)) \
    VOID(FNA3D_SetBlendFactor, DEVICE, POINTER(zeros)) \
    VALUE(FNA3D_GetMultiSampleMask, DEVICE) \
    VOID(FNA3D_SetMultiSampleMask, DEVICE, ANY(0)) \
    VALUE(FNA3D_GetReferenceStencil, DEVICE) \
    VOID(FNA3D_SetReferenceStencil, DEVICE, ANY(0)) \
    VOID(FNA3D_SetBlendState, DEVICE, BLEND) \
    VOID(FNA3D_ApplyBlendState, DEVICE, BLEND) \
    VOID(FNA3D_SetDepthStencilState, DEVICE, DEPTH_STENCIL) \
    VOID(FNA3D_ApplyDepthStencilState, DEVICE, DEPTH_STENCIL) \
    VOID(FNA3D_ApplyRasterizerState, DEVICE, \
         POINTER(&(FNA3D_RasterizerState){RANGE(0, 2), RANGE(1, 3), FINITE(0), FINITE(0), FLAG(0), FLAG(0)})) \
    VOID(FNA3D_VerifySampler, DEVICE, SAMPLING(16)) \
    VOID(FNA3D_VerifyVertexSampler, DEVICE, SAMPLING(4)) \
    \
    VOID(FNA3D_SetRenderTargets, DEVICE, TARGET, RANGE(1, 5), RENDERBUFFER(ODD(the.depth, 0)), DEPTH_FORMAT, FLAG(0)) \
    VOID(FNA3D_ResolveTarget, DEVICE, TARGET) \
    VALUE(FNA3D_GenColorRenderbuffer, DEVICE, SIDE(4), SIDE(4), FORMAT, NATURAL(4), \
          SHAPED(the.target, the.scene.texture)) \
    VALUE(FNA3D_GenDepthStencilRenderbuffer, DEVICE, SIDE(4), SIDE(4), DEPTH_FORMAT, NATURAL(0)) \
    VOID(FNA3D_AddDisposeRenderbuffer, DEVICE, POINTER(RENDERBUFFER(the.depth))) \
    \
    VALUE(FNA3D_CreateTexture2D, DEVICE, FORMAT, SIDE(4), SIDE(4), BAD(RANGE(1, 4), 0), FLAG(0)) \
    VALUE(FNA3D_CreateTexture3D, DEVICE, FORMAT, SIDE(4), SIDE(4), SIDE(4), BAD(RANGE(1, 4), 0)) \
    VALUE(FNA3D_CreateTextureCube, DEVICE, FORMAT, SIDE(4), BAD(RANGE(1, 4), 0), FLAG(0)) \
    VOID(FNA3D_AddDisposeTexture, DEVICE, TEXTURE(the.scene.texture)) \
    VOID(FNA3D_SetTextureName, DEVICE, TEXTURE(the.scene.texture), POINTER("name")) \
    VOID(FNA3D_SetTextureData2D, DEVICE, TEXELS_2D(zeros)) \
    VOID(FNA3D_GetTextureData2D, DEVICE, TEXELS_2D(room)) \
    VOID(FNA3D_SetTextureData3D, DEVICE, TEXELS_3D(zeros)) \
    VOID(FNA3D_GetTextureData3D, DEVICE, TEXELS_3D(room)) \
    VOID(FNA3D_SetTextureDataCube, DEVICE, TEXELS_CUBE(zeros)) \
    VOID(FNA3D_GetTextureDataCube, DEVICE, TEXELS_CUBE(room)) \
    VOID(FNA3D_SetTextureDataYUV, DEVICE, TEXTURE(the.planes[0]), TEXTURE(the.planes[1]), TEXTURE(the.planes[2]), \
         EXTENT, EXTENT, EXTENT, EXTENT, POINTER(zeros), DATA_LENGTH(48)) \
    \
    VALUE(FNA3D_GenVertexBuffer, DEVICE, NEW_BUFFER) \
    VOID(FNA3D_AddDisposeVertexBuffer, DEVICE, VERTICES) \
    VOID(FNA3D_SetVertexBufferData, DEVICE, VERTEX_DATA(zeros), RANGE(FNA3D_SETDATAOPTIONS_DISCARD, 3)) \
    VOID(FNA3D_GetVertexBufferData, DEVICE, VERTEX_DATA(room)) \
    VALUE(FNA3D_GenIndexBuffer, DEVICE, NEW_BUFFER) \
    VOID(FNA3D_AddDisposeIndexBuffer, DEVICE, INDICES) \
    VOID(FNA3D_SetIndexBufferData, DEVICE, INDEX_DATA(zeros), RANGE(FNA3D_SETDATAOPTIONS_DISCARD, 3)) \
    VOID(FNA3D_GetIndexBufferData, DEVICE, INDEX_DATA(room)) \
    \
    VOID(FNA3D_CreateEffect, DEVICE, POINTER(VARY(FATAL, the.effect_code.data, (intptr_t)zeros)), \
         VARY(FATAL, the.effect_code.length, 0, 100, INT_MAX, -1), OUT(FNA3D_Effect *), OUT(MOJOSHADER_effect *)) \
    VOID(FNA3D_CloneEffect, DEVICE, EFFECT, OUT(FNA3D_Effect *), OUT(MOJOSHADER_effect *)) \
    VOID(FNA3D_AddDisposeEffect, DEVICE, EFFECT) \
    VOID(FNA3D_SetEffectTechnique, DEVICE, EFFECT, \
         HANDLE(the.scene.reflection->techniques, the.scene.reflection->techniques + 1, zeros)) \
    VOID(FNA3D_ApplyEffect, DEVICE, EFFECT, RANGE(0, 1), CHANGES) \
    VOID(FNA3D_BeginPassRestore, DEVICE, EFFECT, CHANGES) \
    CODE(FNA3D_EndPassRestore, \
         AFTER(FNA3D_BeginPassRestore(opened, the.scene.effect, &(MOJOSHADER_effectStateChanges){0})); \
         FNA3D_EndPassRestore(DEVICE, EFFECT)) \
    \
    VALUE(FNA3D_CreateQuery, DEVICE) \
    VOID(FNA3D_AddDisposeQuery, DEVICE, QUERY) \
    VOID(FNA3D_QueryBegin, DEVICE, QUERY) \
    CODE(FNA3D_QueryEnd, AFTER(FNA3D_QueryBegin(opened, the.query)); FNA3D_QueryEnd(DEVICE, QUERY)) \
    VALUE(FNA3D_QueryComplete, DEVICE, QUERY) \
    VALUE(FNA3D_QueryPixelCount, DEVICE, QUERY) \
    \
    VOID(FNA3D_GetSysRendererEXT, DEVICE, POINTER(&(FNA3D_SysRendererEXT){.version = RANGE(0, 1)})) \
    /* The image is wrapped and never sampled. */ \
    VALUE(FNA3D_CreateSysTextureEXT, DEVICE, POINTER(&(FNA3D_SysTextureEXT){ \
        RANGE(0, 1), RANGE(FNA3D_RENDERER_TYPE_VULKAN_EXT, 2), \
        {.vulkan = {(FNA3D_VULKAN_HANDLE_TYPE)BAD(8, 0), (FNA3D_VULKAN_HANDLE_TYPE)BAD(8, 0)}}})) \
    \
    CODE(FNA3D_Image_Load, \
         uint8_t *pixels = FNA3D_Image_Load(BAD(1, 0) ? read_tga : NULL, NULL, NULL, &(int32_t){0}, \
             ODD(1, 0) ? output(4, NULL) : NULL, ODD(1, 0) ? output(4, NULL) : NULL, ODD(1, 0) ? output(4, NULL) : NULL, \
             BAD(2, 0, -2, INT_MIN, INT_MAX), BAD(2, 0, -2, INT_MIN, INT_MAX), FLAG(1)); \
         RESULT(pixels); FNA3D_Image_Free(pixels)) \
    VOID(FNA3D_Image_Free, (uint8_t *)ODD(NULL, 0)) \
    VOID(FNA3D_Image_SavePNG, SAVING) \
    VOID(FNA3D_Image_SaveJPG, SAVING, ANY(90)) \
    \
    VOID(FNAVK_GetCapabilities, DEVICE, MASKED_OUT(FNAVK_Capabilities, &capabilities_mask)) \
    VOID(FNAVK_GetCounters, DEVICE, OUT(FNAVK_Counters)) \
    VOID(FNAVK_FinishCompiling, DEVICE) \
    VOID(FNAVK_GetCompileCounters, DEVICE, OUT(FNAVK_CompileCounters)) \
    VALUE(FNAVK_GetPresentInfo, DEVICE, WINDOW, MASKED_OUT(FNAVK_PresentInfo, &info_mask)) \
    VOID(FNAVK_CaptureFrames, DEVICE, BAD(1, 0, -1, INT_MIN)) \
    VALUE(FNAVK_StartTextureRead, DEVICE, HANDLE(the.target, the.stale.texture, the.query), RANGE(0, 4), RANGE(0, 4), \
          SIDE(1), SIDE(1), RANGE(0, 1), RANGE(0, 1)) \
    VALUE(FNAVK_StartBackbufferRead, DEVICE, RANGE(0, 1 << 20), RANGE(0, 1 << 20), SIDE(1), SIDE(1)) \
    VALUE(FNAVK_IsReadComplete, DEVICE, READ) \
    VALUE(FNAVK_FetchRead, DEVICE, READ, POINTER(room), DATA_LENGTH(4)) \
    VOID(FNAVK_CancelRead, DEVICE, READ) \
    VALUE(FNAVK_DescribeDevices, POINTER(room), ODD(sizeof room, 0, 1, -1)) \
    VALUE(FNAVK_CreateWindow, \
          POINTER(&(FNAVK_NativeWindow){RANGE(FNAVK_WINDOW_XLIB, 5), POINTER(room), BAD(1, 0), NATURAL(8), NATURAL(8)})) \
    VOID(FNAVK_SetWindowSize, WINDOW, NATURAL(8), NATURAL(8)) \
    VOID(FNAVK_DestroyWindow, WINDOW)

#define DEFINE_CODE(function, ...) static void call_##function(void) { __VA_ARGS__; }
#define DEFINE_VOID(function, ...) DEFINE_CODE(function, function(__VA_ARGS__))
#define DEFINE_VALUE(function, ...) DEFINE_CODE(function, RESULT(function(__VA_ARGS__)))
ROWS(DEFINE_VOID, DEFINE_VALUE, DEFINE_CODE)

#define LIST(function, ...) {#function, call_##function},
const Row table[] = {ROWS(LIST, LIST, LIST){NULL, NULL}};
