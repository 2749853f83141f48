/* FNA3D's graphics interface: XNA 4's GraphicsDevice in C.
 * Part of fnavk, under the zlib licence. Generated from src/abi by scripts/headers: do not edit.
 */

#ifndef FNA3D_H
#define FNA3D_H

/*
 * A call with a bad argument is refused: it warns through the log hooks, sets its outputs to null or zero, and changes
 * nothing. Handles are checked, so a disposed one is such an argument. Any other pointer is null or good for the size
 * that the call implies, and none is kept after the call.
 *
 * One thread draws. Others may create, fill, read, clone and dispose resources and effects at the same time.
 */

#include <stdint.h>

#define FNA3DAPI
#ifdef _WIN32
#define FNA3DCALL __cdecl
#else
#define FNA3DCALL
#endif

#ifdef _MSC_VER
#define FNA3DDEPRECATED(msg) __declspec(deprecated(msg))
#else
#define FNA3DDEPRECATED(msg) __attribute__((deprecated(msg)))
#endif

#ifndef FNA3DNAMELESS
#ifdef __GNUC__
#define FNA3DNAMELESS __extension__
#else
#define FNA3DNAMELESS
#endif
#endif

/* fnavk_effect.h has their fields, as does mojoshader.h. */
#ifndef _INCL_MOJOSHADER_H_
typedef struct MOJOSHADER_effect MOJOSHADER_effect;
typedef struct MOJOSHADER_effectTechnique MOJOSHADER_effectTechnique;
typedef struct MOJOSHADER_effectStateChanges MOJOSHADER_effectStateChanges;
#endif

#define FNA3D_ABI_VERSION 0

#define FNA3D_MAJOR_VERSION 26

#define FNA3D_MINOR_VERSION 7

#define FNA3D_PATCH_VERSION 0

/**
 * What `FNA3D_LinkedVersion` returns when the library matches this header.
 */
#define FNA3D_COMPILED_VERSION ((((FNA3D_ABI_VERSION * 1000000) + (FNA3D_MAJOR_VERSION * 10000)) + (FNA3D_MINOR_VERSION * 100)) + FNA3D_PATCH_VERSION)

#define FNA3D_RENDERTARGET_TYPE_2D 0

#define FNA3D_RENDERTARGET_TYPE_CUBE 1

typedef enum FNA3D_SurfaceFormat {
    FNA3D_SURFACEFORMAT_COLOR = 0,
    FNA3D_SURFACEFORMAT_BGR565 = 1,
    FNA3D_SURFACEFORMAT_BGRA5551 = 2,
    FNA3D_SURFACEFORMAT_BGRA4444 = 3,
    FNA3D_SURFACEFORMAT_DXT1 = 4,
    FNA3D_SURFACEFORMAT_DXT3 = 5,
    FNA3D_SURFACEFORMAT_DXT5 = 6,
    FNA3D_SURFACEFORMAT_NORMALIZEDBYTE2 = 7,
    FNA3D_SURFACEFORMAT_NORMALIZEDBYTE4 = 8,
    FNA3D_SURFACEFORMAT_RGBA1010102 = 9,
    FNA3D_SURFACEFORMAT_RG32 = 10,
    FNA3D_SURFACEFORMAT_RGBA64 = 11,
    FNA3D_SURFACEFORMAT_ALPHA8 = 12,
    FNA3D_SURFACEFORMAT_SINGLE = 13,
    FNA3D_SURFACEFORMAT_VECTOR2 = 14,
    FNA3D_SURFACEFORMAT_VECTOR4 = 15,
    FNA3D_SURFACEFORMAT_HALFSINGLE = 16,
    FNA3D_SURFACEFORMAT_HALFVECTOR2 = 17,
    FNA3D_SURFACEFORMAT_HALFVECTOR4 = 18,
    FNA3D_SURFACEFORMAT_HDRBLENDABLE = 19,
    FNA3D_SURFACEFORMAT_COLORBGRA_EXT = 20,
    FNA3D_SURFACEFORMAT_COLORSRGB_EXT = 21,
    FNA3D_SURFACEFORMAT_DXT5SRGB_EXT = 22,
    FNA3D_SURFACEFORMAT_BC7_EXT = 23,
    FNA3D_SURFACEFORMAT_BC7SRGB_EXT = 24,
    FNA3D_SURFACEFORMAT_BYTE_EXT = 25,
    FNA3D_SURFACEFORMAT_USHORT_EXT = 26,
} FNA3D_SurfaceFormat;

typedef enum FNA3D_DepthFormat {
    FNA3D_DEPTHFORMAT_NONE = 0,
    FNA3D_DEPTHFORMAT_D16 = 1,
    FNA3D_DEPTHFORMAT_D24 = 2,
    FNA3D_DEPTHFORMAT_D24S8 = 3,
} FNA3D_DepthFormat;

/**
 * Default and One wait for each refresh of the display, Two for every second one, and Immediate for none.
 */
typedef enum FNA3D_PresentInterval {
    FNA3D_PRESENTINTERVAL_DEFAULT = 0,
    FNA3D_PRESENTINTERVAL_ONE = 1,
    FNA3D_PRESENTINTERVAL_TWO = 2,
    FNA3D_PRESENTINTERVAL_IMMEDIATE = 3,
} FNA3D_PresentInterval;

typedef enum FNA3D_DisplayOrientation {
    FNA3D_DISPLAYORIENTATION_DEFAULT = 0,
    FNA3D_DISPLAYORIENTATION_LANDSCAPELEFT = 1,
    FNA3D_DISPLAYORIENTATION_LANDSCAPERIGHT = 2,
    FNA3D_DISPLAYORIENTATION_PORTRAIT = 3,
} FNA3D_DisplayOrientation;

typedef enum FNA3D_RenderTargetUsage {
    FNA3D_RENDERTARGETUSAGE_DISCARDCONTENTS = 0,
    FNA3D_RENDERTARGETUSAGE_PRESERVECONTENTS = 1,
    FNA3D_RENDERTARGETUSAGE_PLATFORMCONTENTS = 2,
} FNA3D_RenderTargetUsage;

typedef enum FNA3D_BufferUsage {
    FNA3D_BUFFERUSAGE_NONE = 0,
    FNA3D_BUFFERUSAGE_WRITEONLY = 1,
} FNA3D_BufferUsage;

/**
 * Discard drops the rest of the buffer. NoOverwrite promises that no earlier draw reads the bytes written.
 */
typedef enum FNA3D_SetDataOptions {
    FNA3D_SETDATAOPTIONS_NONE = 0,
    FNA3D_SETDATAOPTIONS_DISCARD = 1,
    FNA3D_SETDATAOPTIONS_NOOVERWRITE = 2,
} FNA3D_SetDataOptions;

/**
 * Flags, which can be combined.
 */
typedef enum FNA3D_ClearOptions {
    FNA3D_CLEAROPTIONS_TARGET = 1,
    FNA3D_CLEAROPTIONS_DEPTHBUFFER = 2,
    FNA3D_CLEAROPTIONS_STENCIL = 4,
} FNA3D_ClearOptions;

typedef enum FNA3D_VertexElementFormat {
    FNA3D_VERTEXELEMENTFORMAT_SINGLE = 0,
    FNA3D_VERTEXELEMENTFORMAT_VECTOR2 = 1,
    FNA3D_VERTEXELEMENTFORMAT_VECTOR3 = 2,
    FNA3D_VERTEXELEMENTFORMAT_VECTOR4 = 3,
    FNA3D_VERTEXELEMENTFORMAT_COLOR = 4,
    FNA3D_VERTEXELEMENTFORMAT_BYTE4 = 5,
    FNA3D_VERTEXELEMENTFORMAT_SHORT2 = 6,
    FNA3D_VERTEXELEMENTFORMAT_SHORT4 = 7,
    FNA3D_VERTEXELEMENTFORMAT_NORMALIZEDSHORT2 = 8,
    FNA3D_VERTEXELEMENTFORMAT_NORMALIZEDSHORT4 = 9,
    FNA3D_VERTEXELEMENTFORMAT_HALFVECTOR2 = 10,
    FNA3D_VERTEXELEMENTFORMAT_HALFVECTOR4 = 11,
} FNA3D_VertexElementFormat;

typedef enum FNA3D_VertexElementUsage {
    FNA3D_VERTEXELEMENTUSAGE_POSITION = 0,
    FNA3D_VERTEXELEMENTUSAGE_COLOR = 1,
    FNA3D_VERTEXELEMENTUSAGE_TEXTURECOORDINATE = 2,
    FNA3D_VERTEXELEMENTUSAGE_NORMAL = 3,
    FNA3D_VERTEXELEMENTUSAGE_BINORMAL = 4,
    FNA3D_VERTEXELEMENTUSAGE_TANGENT = 5,
    FNA3D_VERTEXELEMENTUSAGE_BLENDINDICES = 6,
    FNA3D_VERTEXELEMENTUSAGE_BLENDWEIGHT = 7,
    FNA3D_VERTEXELEMENTUSAGE_DEPTH = 8,
    FNA3D_VERTEXELEMENTUSAGE_FOG = 9,
    FNA3D_VERTEXELEMENTUSAGE_POINTSIZE = 10,
    FNA3D_VERTEXELEMENTUSAGE_SAMPLE = 11,
    FNA3D_VERTEXELEMENTUSAGE_TESSELATEFACTOR = 12,
} FNA3D_VertexElementUsage;

typedef enum FNA3D_PrimitiveType {
    FNA3D_PRIMITIVETYPE_TRIANGLELIST = 0,
    FNA3D_PRIMITIVETYPE_TRIANGLESTRIP = 1,
    FNA3D_PRIMITIVETYPE_LINELIST = 2,
    FNA3D_PRIMITIVETYPE_LINESTRIP = 3,
    FNA3D_PRIMITIVETYPE_POINTLIST_EXT = 4,
} FNA3D_PrimitiveType;

typedef enum FNA3D_IndexElementSize {
    FNA3D_INDEXELEMENTSIZE_16BIT = 0,
    FNA3D_INDEXELEMENTSIZE_32BIT = 1,
} FNA3D_IndexElementSize;

typedef enum FNA3D_Blend {
    FNA3D_BLEND_ONE = 0,
    FNA3D_BLEND_ZERO = 1,
    FNA3D_BLEND_SOURCECOLOR = 2,
    FNA3D_BLEND_INVERSESOURCECOLOR = 3,
    FNA3D_BLEND_SOURCEALPHA = 4,
    FNA3D_BLEND_INVERSESOURCEALPHA = 5,
    FNA3D_BLEND_DESTINATIONCOLOR = 6,
    FNA3D_BLEND_INVERSEDESTINATIONCOLOR = 7,
    FNA3D_BLEND_DESTINATIONALPHA = 8,
    FNA3D_BLEND_INVERSEDESTINATIONALPHA = 9,
    FNA3D_BLEND_BLENDFACTOR = 10,
    FNA3D_BLEND_INVERSEBLENDFACTOR = 11,
    FNA3D_BLEND_SOURCEALPHASATURATION = 12,
} FNA3D_Blend;

typedef enum FNA3D_BlendFunction {
    FNA3D_BLENDFUNCTION_ADD = 0,
    FNA3D_BLENDFUNCTION_SUBTRACT = 1,
    FNA3D_BLENDFUNCTION_REVERSESUBTRACT = 2,
    FNA3D_BLENDFUNCTION_MAX = 3,
    FNA3D_BLENDFUNCTION_MIN = 4,
} FNA3D_BlendFunction;

/**
 * Flags, which can be combined.
 */
typedef enum FNA3D_ColorWriteChannels {
    FNA3D_COLORWRITECHANNELS_NONE = 0,
    FNA3D_COLORWRITECHANNELS_RED = 1,
    FNA3D_COLORWRITECHANNELS_GREEN = 2,
    FNA3D_COLORWRITECHANNELS_BLUE = 4,
    FNA3D_COLORWRITECHANNELS_ALPHA = 8,
    FNA3D_COLORWRITECHANNELS_ALL = 15,
} FNA3D_ColorWriteChannels;

typedef enum FNA3D_CompareFunction {
    FNA3D_COMPAREFUNCTION_ALWAYS = 0,
    FNA3D_COMPAREFUNCTION_NEVER = 1,
    FNA3D_COMPAREFUNCTION_LESS = 2,
    FNA3D_COMPAREFUNCTION_LESSEQUAL = 3,
    FNA3D_COMPAREFUNCTION_EQUAL = 4,
    FNA3D_COMPAREFUNCTION_GREATEREQUAL = 5,
    FNA3D_COMPAREFUNCTION_GREATER = 6,
    FNA3D_COMPAREFUNCTION_NOTEQUAL = 7,
} FNA3D_CompareFunction;

typedef enum FNA3D_StencilOperation {
    FNA3D_STENCILOPERATION_KEEP = 0,
    FNA3D_STENCILOPERATION_ZERO = 1,
    FNA3D_STENCILOPERATION_REPLACE = 2,
    FNA3D_STENCILOPERATION_INCREMENT = 3,
    FNA3D_STENCILOPERATION_DECREMENT = 4,
    FNA3D_STENCILOPERATION_INCREMENTSATURATION = 5,
    FNA3D_STENCILOPERATION_DECREMENTSATURATION = 6,
    FNA3D_STENCILOPERATION_INVERT = 7,
} FNA3D_StencilOperation;

typedef enum FNA3D_FillMode {
    FNA3D_FILLMODE_SOLID = 0,
    FNA3D_FILLMODE_WIREFRAME = 1,
} FNA3D_FillMode;

typedef enum FNA3D_CullMode {
    FNA3D_CULLMODE_NONE = 0,
    FNA3D_CULLMODE_CULLCLOCKWISEFACE = 1,
    FNA3D_CULLMODE_CULLCOUNTERCLOCKWISEFACE = 2,
} FNA3D_CullMode;

typedef enum FNA3D_TextureFilter {
    FNA3D_TEXTUREFILTER_LINEAR = 0,
    FNA3D_TEXTUREFILTER_POINT = 1,
    FNA3D_TEXTUREFILTER_ANISOTROPIC = 2,
    FNA3D_TEXTUREFILTER_LINEAR_MIPPOINT = 3,
    FNA3D_TEXTUREFILTER_POINT_MIPLINEAR = 4,
    FNA3D_TEXTUREFILTER_MINLINEAR_MAGPOINT_MIPLINEAR = 5,
    FNA3D_TEXTUREFILTER_MINLINEAR_MAGPOINT_MIPPOINT = 6,
    FNA3D_TEXTUREFILTER_MINPOINT_MAGLINEAR_MIPLINEAR = 7,
    FNA3D_TEXTUREFILTER_MINPOINT_MAGLINEAR_MIPPOINT = 8,
} FNA3D_TextureFilter;

typedef enum FNA3D_TextureAddressMode {
    FNA3D_TEXTUREADDRESSMODE_WRAP = 0,
    FNA3D_TEXTUREADDRESSMODE_CLAMP = 1,
    FNA3D_TEXTUREADDRESSMODE_MIRROR = 2,
} FNA3D_TextureAddressMode;

typedef enum FNA3D_CubeMapFace {
    FNA3D_CUBEMAPFACE_POSITIVEX = 0,
    FNA3D_CUBEMAPFACE_NEGATIVEX = 1,
    FNA3D_CUBEMAPFACE_POSITIVEY = 2,
    FNA3D_CUBEMAPFACE_NEGATIVEY = 3,
    FNA3D_CUBEMAPFACE_POSITIVEZ = 4,
    FNA3D_CUBEMAPFACE_NEGATIVEZ = 5,
} FNA3D_CubeMapFace;

typedef struct FNA3D_Buffer FNA3D_Buffer;

typedef struct FNA3D_Device FNA3D_Device;

typedef struct FNA3D_Effect FNA3D_Effect;

typedef struct FNA3D_Query FNA3D_Query;

typedef struct FNA3D_Renderbuffer FNA3D_Renderbuffer;

typedef struct FNA3D_Texture FNA3D_Texture;

typedef struct FNA3D_Rect {
    int32_t x;
    int32_t y;
    int32_t w;
    int32_t h;
} FNA3D_Rect;

typedef struct FNA3D_PresentationParameters {
    int32_t backBufferWidth;
    int32_t backBufferHeight;
    enum FNA3D_SurfaceFormat backBufferFormat;
    int32_t multiSampleCount;
    /**
     * An `SDL_Window*` of SDL2 or SDL3, a window from `FNAVK_CreateWindow`, or null for a headless device.
     */
    void *deviceWindowHandle;
    uint8_t isFullScreen;
    enum FNA3D_DepthFormat depthStencilFormat;
    enum FNA3D_PresentInterval presentationInterval;
    enum FNA3D_DisplayOrientation displayOrientation;
    enum FNA3D_RenderTargetUsage renderTargetUsage;
} FNA3D_PresentationParameters;

/**
 * `msg` is UTF-8, and lasts until the hook returns.
 */
typedef void (*FNA3D_LogFunc)(const char *msg);

typedef struct FNA3D_Vec4 {
    float x;
    float y;
    float z;
    float w;
} FNA3D_Vec4;

typedef struct FNA3D_VertexElement {
    int32_t offset;
    enum FNA3D_VertexElementFormat vertexElementFormat;
    enum FNA3D_VertexElementUsage vertexElementUsage;
    int32_t usageIndex;
} FNA3D_VertexElement;

typedef struct FNA3D_VertexDeclaration {
    int32_t vertexStride;
    int32_t elementCount;
    struct FNA3D_VertexElement *elements;
} FNA3D_VertexDeclaration;

typedef struct FNA3D_VertexBufferBinding {
    struct FNA3D_Buffer *vertexBuffer;
    struct FNA3D_VertexDeclaration vertexDeclaration;
    /**
     * In vertices.
     */
    int32_t vertexOffset;
    /**
     * The instances that share each element, or 0 for data that is per vertex.
     */
    int32_t instanceFrequency;
} FNA3D_VertexBufferBinding;

typedef struct FNA3D_Viewport {
    int32_t x;
    int32_t y;
    int32_t w;
    int32_t h;
    float minDepth;
    float maxDepth;
} FNA3D_Viewport;

typedef struct FNA3D_Color {
    uint8_t r;
    uint8_t g;
    uint8_t b;
    uint8_t a;
} FNA3D_Color;

typedef struct FNA3D_BlendState {
    enum FNA3D_Blend colorSourceBlend;
    enum FNA3D_Blend colorDestinationBlend;
    enum FNA3D_BlendFunction colorBlendFunction;
    enum FNA3D_Blend alphaSourceBlend;
    enum FNA3D_Blend alphaDestinationBlend;
    enum FNA3D_BlendFunction alphaBlendFunction;
    enum FNA3D_ColorWriteChannels colorWriteEnable;
    enum FNA3D_ColorWriteChannels colorWriteEnable1;
    enum FNA3D_ColorWriteChannels colorWriteEnable2;
    enum FNA3D_ColorWriteChannels colorWriteEnable3;
    struct FNA3D_Color blendFactor;
    int32_t multiSampleMask;
} FNA3D_BlendState;

typedef struct FNA3D_DepthStencilState {
    uint8_t depthBufferEnable;
    uint8_t depthBufferWriteEnable;
    enum FNA3D_CompareFunction depthBufferFunction;
    uint8_t stencilEnable;
    int32_t stencilMask;
    int32_t stencilWriteMask;
    /**
     * Without it, the `ccw` fields are ignored and both faces take the others.
     */
    uint8_t twoSidedStencilMode;
    enum FNA3D_StencilOperation stencilFail;
    enum FNA3D_StencilOperation stencilDepthBufferFail;
    enum FNA3D_StencilOperation stencilPass;
    enum FNA3D_CompareFunction stencilFunction;
    enum FNA3D_StencilOperation ccwStencilFail;
    enum FNA3D_StencilOperation ccwStencilDepthBufferFail;
    enum FNA3D_StencilOperation ccwStencilPass;
    enum FNA3D_CompareFunction ccwStencilFunction;
    int32_t referenceStencil;
} FNA3D_DepthStencilState;

typedef struct FNA3D_RasterizerState {
    enum FNA3D_FillMode fillMode;
    enum FNA3D_CullMode cullMode;
    /**
     * A fraction of the depth range, as in XNA.
     */
    float depthBias;
    float slopeScaleDepthBias;
    uint8_t scissorTestEnable;
    uint8_t multiSampleAntiAlias;
} FNA3D_RasterizerState;

typedef struct FNA3D_SamplerState {
    enum FNA3D_TextureFilter filter;
    enum FNA3D_TextureAddressMode addressU;
    enum FNA3D_TextureAddressMode addressV;
    enum FNA3D_TextureAddressMode addressW;
    float mipMapLevelOfDetailBias;
    int32_t maxAnisotropy;
    /**
     * The largest level that is sampled; 0 is the full size.
     */
    int32_t maxMipLevel;
} FNA3D_SamplerState;

typedef struct FNA3D_RenderTargetBinding {
    /** FNA3D_RENDERTARGET_TYPE_2D or FNA3D_RENDERTARGET_TYPE_CUBE. */
    uint8_t type;
    FNA3DNAMELESS union {
        struct {
            int32_t width;
            int32_t height;
        } twod;
        struct {
            int32_t size;
            FNA3D_CubeMapFace face;
        } cube;
    };
    int32_t levelCount;
    int32_t multiSampleCount;
    struct FNA3D_Texture *texture;
    /**
     * The samples of a multisampled target, or null.
     */
    struct FNA3D_Renderbuffer *colorBuffer;
} FNA3D_RenderTargetBinding;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

/**
 * Ends the frame, and scales the source rectangle of the backbuffer into the destination rectangle of a window. Null
 * means the whole backbuffer, the whole window, or the window of the presentation parameters. If the frame cannot be
 * shown, its work is still done.
 */
FNA3DAPI
void FNA3D_SwapBuffers(struct FNA3D_Device *device,
                       struct FNA3D_Rect *sourceRectangle,
                       struct FNA3D_Rect *destinationRectangle,
                       void *overrideWindowHandle);

/**
 * Applies new presentation parameters, as nearly as the device can. Other resources live on.
 */
FNA3DAPI
void FNA3D_ResetBackbuffer(struct FNA3D_Device *device,
                           struct FNA3D_PresentationParameters *presentationParameters);

/**
 * Reads this frame's pixels, in the backbuffer's format. Those outside the backbuffer are zero.
 */
FNA3DAPI
void FNA3D_ReadBackbuffer(struct FNA3D_Device *device,
                          int32_t x,
                          int32_t y,
                          int32_t w,
                          int32_t h,
                          void *data,
                          int32_t dataLength);

FNA3DAPI void FNA3D_GetBackbufferSize(struct FNA3D_Device *device, int32_t *w, int32_t *h);

FNA3DAPI enum FNA3D_SurfaceFormat FNA3D_GetBackbufferSurfaceFormat(struct FNA3D_Device *device);

FNA3DAPI enum FNA3D_DepthFormat FNA3D_GetBackbufferDepthFormat(struct FNA3D_Device *device);

/**
 * Returns 0 without multisampling.
 */
FNA3DAPI int32_t FNA3D_GetBackbufferMultiSampleCount(struct FNA3D_Device *device);

/**
 * Sends messages to the host instead of standard error. A hook is called on a thread that is in the library, with no
 * lock held; it may call the library, and the error hook may unwind.
 *
 * Each hook is null, or stays callable until it is replaced.
 */
FNA3DAPI void FNA3D_HookLogFunctions(FNA3D_LogFunc info, FNA3D_LogFunc warn, FNA3D_LogFunc error);

/**
 * A new buffer is all zeros, and can be up to 1 GiB.
 */
FNA3DAPI
struct FNA3D_Buffer *FNA3D_GenVertexBuffer(struct FNA3D_Device *device,
                                           uint8_t dynamic,
                                           enum FNA3D_BufferUsage usage,
                                           int32_t sizeInBytes);

FNA3DAPI void FNA3D_AddDisposeVertexBuffer(struct FNA3D_Device *device, struct FNA3D_Buffer *buffer);

/**
 * `data` is tightly packed. With a larger `vertexStride`, the rest of each vertex is left as it is. No option waits,
 * and `Discard` costs only the bytes written.
 */
FNA3DAPI
void FNA3D_SetVertexBufferData(struct FNA3D_Device *device,
                               struct FNA3D_Buffer *buffer,
                               int32_t offsetInBytes,
                               void *data,
                               int32_t elementCount,
                               int32_t elementSizeInBytes,
                               int32_t vertexStride,
                               enum FNA3D_SetDataOptions options);

/**
 * `data` is tightly packed.
 */
FNA3DAPI
void FNA3D_GetVertexBufferData(struct FNA3D_Device *device,
                               struct FNA3D_Buffer *buffer,
                               int32_t offsetInBytes,
                               void *data,
                               int32_t elementCount,
                               int32_t elementSizeInBytes,
                               int32_t vertexStride);

FNA3DAPI
struct FNA3D_Buffer *FNA3D_GenIndexBuffer(struct FNA3D_Device *device,
                                          uint8_t dynamic,
                                          enum FNA3D_BufferUsage usage,
                                          int32_t sizeInBytes);

FNA3DAPI void FNA3D_AddDisposeIndexBuffer(struct FNA3D_Device *device, struct FNA3D_Buffer *buffer);

FNA3DAPI
void FNA3D_SetIndexBufferData(struct FNA3D_Device *device,
                              struct FNA3D_Buffer *buffer,
                              int32_t offsetInBytes,
                              void *data,
                              int32_t dataLength,
                              enum FNA3D_SetDataOptions options);

FNA3DAPI
void FNA3D_GetIndexBufferData(struct FNA3D_Device *device,
                              struct FNA3D_Buffer *buffer,
                              int32_t offsetInBytes,
                              void *data,
                              int32_t dataLength);

/**
 * Clears the named aspects of every bound target, whatever the viewport, scissor and write masks.
 */
FNA3DAPI
void FNA3D_Clear(struct FNA3D_Device *device,
                 enum FNA3D_ClearOptions options,
                 struct FNA3D_Vec4 *color,
                 float depth,
                 int32_t stencil);

/**
 * Binds up to 16 vertex streams. The last two arguments are not needed: the bindings are always compared, and the
 * draw's own `baseVertex` is the one that counts.
 */
FNA3DAPI
void FNA3D_ApplyVertexBufferBindings(struct FNA3D_Device *device,
                                     struct FNA3D_VertexBufferBinding *bindings,
                                     int32_t numBindings,
                                     uint8_t bindingsUpdated,
                                     int32_t baseVertex);

/**
 * `minVertexIndex` and `numVertices` are hints, and are ignored.
 */
FNA3DAPI
void FNA3D_DrawIndexedPrimitives(struct FNA3D_Device *device,
                                 enum FNA3D_PrimitiveType primitiveType,
                                 int32_t baseVertex,
                                 int32_t minVertexIndex,
                                 int32_t numVertices,
                                 int32_t startIndex,
                                 int32_t primitiveCount,
                                 struct FNA3D_Buffer *indices,
                                 enum FNA3D_IndexElementSize indexElementSize);

/**
 * `minVertexIndex` and `numVertices` are hints, and are ignored.
 */
FNA3DAPI
void FNA3D_DrawInstancedPrimitives(struct FNA3D_Device *device,
                                   enum FNA3D_PrimitiveType primitiveType,
                                   int32_t baseVertex,
                                   int32_t minVertexIndex,
                                   int32_t numVertices,
                                   int32_t startIndex,
                                   int32_t primitiveCount,
                                   int32_t instanceCount,
                                   struct FNA3D_Buffer *indices,
                                   enum FNA3D_IndexElementSize indexElementSize);

FNA3DAPI
void FNA3D_DrawPrimitives(struct FNA3D_Device *device,
                          enum FNA3D_PrimitiveType primitiveType,
                          int32_t vertexStart,
                          int32_t primitiveCount);

/**
 * Leaves a label among the draws, for a debugger such as RenderDoc.
 */
FNA3DAPI void FNA3D_SetStringMarker(struct FNA3D_Device *device, const char *text);

/**
 * Loads a Direct3D 9 `fx_2_0` binary, bare or in XNA's wrapper. If it is refused, an error is raised, `effect` is null,
 * and `effectData` is an empty reflection that holds the error.
 */
FNA3DAPI
void FNA3D_CreateEffect(struct FNA3D_Device *device,
                        uint8_t *effectCode,
                        uint32_t effectCodeLength,
                        struct FNA3D_Effect **effect,
                        MOJOSHADER_effect **effectData);

/**
 * The clone has the source's values and technique, shares its shaders, and may outlive it.
 */
FNA3DAPI
void FNA3D_CloneEffect(struct FNA3D_Device *device,
                       struct FNA3D_Effect *cloneSource,
                       struct FNA3D_Effect **effect,
                       MOJOSHADER_effect **effectData);

/**
 * Frees the reflection too. Shaders that are in force stay so.
 */
FNA3DAPI void FNA3D_AddDisposeEffect(struct FNA3D_Device *device, struct FNA3D_Effect *effect);

/**
 * `technique` points into the effect's own reflection.
 */
FNA3DAPI
void FNA3D_SetEffectTechnique(struct FNA3D_Device *device,
                              struct FNA3D_Effect *effect,
                              MOJOSHADER_effectTechnique *technique);

/**
 * Reads the parameters' values and puts a pass's shaders in force; a stage that the pass does not set stays as it is.
 * The pass's render and sampler states are only listed in `stateChanges`, for the host to set.
 */
FNA3DAPI
void FNA3D_ApplyEffect(struct FNA3D_Device *device,
                       struct FNA3D_Effect *effect,
                       uint32_t pass,
                       MOJOSHADER_effectStateChanges *stateChanges);

/**
 * Applies the first pass, remembering the shaders and constants that were in force.
 */
FNA3DAPI
void FNA3D_BeginPassRestore(struct FNA3D_Device *device,
                            struct FNA3D_Effect *effect,
                            MOJOSHADER_effectStateChanges *stateChanges);

/**
 * Brings back what `FNA3D_BeginPassRestore` remembered.
 */
FNA3DAPI void FNA3D_EndPassRestore(struct FNA3D_Device *device, struct FNA3D_Effect *effect);

/**
 * Equals `FNA3D_COMPILED_VERSION` of the headers that came with the library.
 */
FNA3DAPI uint32_t FNA3D_LinkedVersion(void);

/**
 * Returns the flags that an SDL window needs: `SDL_WINDOW_VULKAN`, unless fnavk falls back to the game's own library.
 * Call it on the thread that makes windows, after SDL's video has been initialised.
 */
FNA3DAPI uint32_t FNA3D_PrepareWindowAttributes(void);

/**
 * Gives a window's size in pixels.
 */
FNA3DAPI void FNA3D_GetDrawableSize(void *window, int32_t *w, int32_t *h);

/**
 * Makes a device, which is headless if the window is null. Debug mode turns on Vulkan's validation layer. If there is
 * no device to be had, it raises an error and returns null.
 */
FNA3DAPI
struct FNA3D_Device *FNA3D_CreateDevice(struct FNA3D_PresentationParameters *presentationParameters,
                                        uint8_t debugMode);

/**
 * Waits for the GPU, then frees the device and every resource that is left.
 */
FNA3DAPI void FNA3D_DestroyDevice(struct FNA3D_Device *device);

FNA3DAPI uint8_t FNA3D_SupportsDXT1(struct FNA3D_Device *device);

FNA3DAPI uint8_t FNA3D_SupportsS3TC(struct FNA3D_Device *device);

FNA3DAPI uint8_t FNA3D_SupportsBC7(struct FNA3D_Device *device);

/**
 * True of every device.
 */
FNA3DAPI uint8_t FNA3D_SupportsHardwareInstancing(struct FNA3D_Device *device);

/**
 * True of every device.
 */
FNA3DAPI uint8_t FNA3D_SupportsNoOverwrite(struct FNA3D_Device *device);

FNA3DAPI uint8_t FNA3D_SupportsSRGBRenderTargets(struct FNA3D_Device *device);

/**
 * Gives 16 and 4.
 */
FNA3DAPI void FNA3D_GetMaxTextureSlots(struct FNA3D_Device *device, int32_t *textures, int32_t *vertexTextures);

/**
 * Returns the sample count that a target of this format would get: the next one up that the device has, else
 * its highest.
 */
FNA3DAPI
int32_t FNA3D_GetMaxMultiSampleCount(struct FNA3D_Device *device,
                                     enum FNA3D_SurfaceFormat format,
                                     int32_t multiSampleCount);

FNA3DAPI struct FNA3D_Query *FNA3D_CreateQuery(struct FNA3D_Device *device);

FNA3DAPI void FNA3D_AddDisposeQuery(struct FNA3D_Device *device, struct FNA3D_Query *query);

/**
 * One query can be open at a time. It may span clears, target switches and frames.
 */
FNA3DAPI void FNA3D_QueryBegin(struct FNA3D_Device *device, struct FNA3D_Query *query);

FNA3DAPI void FNA3D_QueryEnd(struct FNA3D_Device *device, struct FNA3D_Query *query);

/**
 * Never waits, and becomes true without a present.
 */
FNA3DAPI uint8_t FNA3D_QueryComplete(struct FNA3D_Device *device, struct FNA3D_Query *query);

/**
 * Returns the samples that passed, waiting for them if the query is not complete.
 */
FNA3DAPI int32_t FNA3D_QueryPixelCount(struct FNA3D_Device *device, struct FNA3D_Query *query);

FNA3DAPI void FNA3D_SetViewport(struct FNA3D_Device *device, struct FNA3D_Viewport *viewport);

/**
 * The rectangle is cut to the target at each draw. With no area, it hides everything.
 */
FNA3DAPI void FNA3D_SetScissorRect(struct FNA3D_Device *device, struct FNA3D_Rect *scissor);

FNA3DAPI void FNA3D_GetBlendFactor(struct FNA3D_Device *device, struct FNA3D_Color *blendFactor);

FNA3DAPI void FNA3D_SetBlendFactor(struct FNA3D_Device *device, struct FNA3D_Color *blendFactor);

FNA3DAPI int32_t FNA3D_GetMultiSampleMask(struct FNA3D_Device *device);

FNA3DAPI void FNA3D_SetMultiSampleMask(struct FNA3D_Device *device, int32_t mask);

FNA3DAPI int32_t FNA3D_GetReferenceStencil(struct FNA3D_Device *device);

FNA3DAPI void FNA3D_SetReferenceStencil(struct FNA3D_Device *device, int32_t reference);

/**
 * Sets the blend factor and the multisample mask too.
 */
FNA3DAPI void FNA3D_SetBlendState(struct FNA3D_Device *device, struct FNA3D_BlendState *blendState);

/**
 * The same as `FNA3D_SetBlendState`.
 */
FNA3DAPI void FNA3D_ApplyBlendState(struct FNA3D_Device *device, struct FNA3D_BlendState *blendState);

/**
 * Sets the reference stencil too. Clockwise as displayed is the front face.
 */
FNA3DAPI
void FNA3D_SetDepthStencilState(struct FNA3D_Device *device,
                                struct FNA3D_DepthStencilState *depthStencilState);

/**
 * The same as `FNA3D_SetDepthStencilState`.
 */
FNA3DAPI
void FNA3D_ApplyDepthStencilState(struct FNA3D_Device *device,
                                  struct FNA3D_DepthStencilState *depthStencilState);

/**
 * `depthBias` is a fraction of the depth range, as in XNA.
 */
FNA3DAPI void FNA3D_ApplyRasterizerState(struct FNA3D_Device *device, struct FNA3D_RasterizerState *rasterizerState);

/**
 * Sets one of the 16 pixel samplers. A null texture, or one of the wrong kind, samples as (0, 0, 0, 1).
 */
FNA3DAPI
void FNA3D_VerifySampler(struct FNA3D_Device *device,
                         int32_t index,
                         struct FNA3D_Texture *texture,
                         struct FNA3D_SamplerState *sampler);

/**
 * Sets one of the 4 vertex samplers.
 */
FNA3DAPI
void FNA3D_VerifyVertexSampler(struct FNA3D_Device *device,
                               int32_t index,
                               struct FNA3D_Texture *texture,
                               struct FNA3D_SamplerState *sampler);

/**
 * Binds up to four targets, or with none the backbuffer. Targets always keep their contents until they are cleared.
 * After a refusal, clears and draws go nowhere until the next call that is accepted.
 */
FNA3DAPI
void FNA3D_SetRenderTargets(struct FNA3D_Device *device,
                            struct FNA3D_RenderTargetBinding *renderTargets,
                            int32_t numRenderTargets,
                            struct FNA3D_Renderbuffer *depthStencilBuffer,
                            enum FNA3D_DepthFormat depthFormat,
                            uint8_t preserveTargetContents);

/**
 * Resolves a target's samples into its texture and rebuilds its mips. Call it after binding the next targets.
 */
FNA3DAPI void FNA3D_ResolveTarget(struct FNA3D_Device *device, struct FNA3D_RenderTargetBinding *target);

/**
 * Makes the samples of a multisampled target. A count that the device lacks becomes the next one up, else its highest.
 */
FNA3DAPI
struct FNA3D_Renderbuffer *FNA3D_GenColorRenderbuffer(struct FNA3D_Device *device,
                                                      int32_t width,
                                                      int32_t height,
                                                      enum FNA3D_SurfaceFormat format,
                                                      int32_t multiSampleCount,
                                                      struct FNA3D_Texture *texture);

FNA3DAPI
struct FNA3D_Renderbuffer *FNA3D_GenDepthStencilRenderbuffer(struct FNA3D_Device *device,
                                                             int32_t width,
                                                             int32_t height,
                                                             enum FNA3D_DepthFormat format,
                                                             int32_t multiSampleCount);

FNA3DAPI void FNA3D_AddDisposeRenderbuffer(struct FNA3D_Device *device, struct FNA3D_Renderbuffer *renderbuffer);

/**
 * A new texture is all zeros. Returns null if the device lacks the format.
 */
FNA3DAPI
struct FNA3D_Texture *FNA3D_CreateTexture2D(struct FNA3D_Device *device,
                                            enum FNA3D_SurfaceFormat format,
                                            int32_t width,
                                            int32_t height,
                                            int32_t levelCount,
                                            uint8_t isRenderTarget);

FNA3DAPI
struct FNA3D_Texture *FNA3D_CreateTexture3D(struct FNA3D_Device *device,
                                            enum FNA3D_SurfaceFormat format,
                                            int32_t width,
                                            int32_t height,
                                            int32_t depth,
                                            int32_t levelCount);

FNA3DAPI
struct FNA3D_Texture *FNA3D_CreateTextureCube(struct FNA3D_Device *device,
                                              enum FNA3D_SurfaceFormat format,
                                              int32_t size,
                                              int32_t levelCount,
                                              uint8_t isRenderTarget);

/**
 * Draws that have been made still see the texture. Any thread may dispose of a resource.
 */
FNA3DAPI void FNA3D_AddDisposeTexture(struct FNA3D_Device *device, struct FNA3D_Texture *texture);

/**
 * Names a texture for a debugger such as RenderDoc.
 */
FNA3DAPI void FNA3D_SetTextureName(struct FNA3D_Device *device, struct FNA3D_Texture *texture, const char *text);

FNA3DAPI
void FNA3D_SetTextureData2D(struct FNA3D_Device *device,
                            struct FNA3D_Texture *texture,
                            int32_t x,
                            int32_t y,
                            int32_t w,
                            int32_t h,
                            int32_t level,
                            void *data,
                            int32_t dataLength);

FNA3DAPI
void FNA3D_SetTextureData3D(struct FNA3D_Device *device,
                            struct FNA3D_Texture *texture,
                            int32_t x,
                            int32_t y,
                            int32_t z,
                            int32_t w,
                            int32_t h,
                            int32_t d,
                            int32_t level,
                            void *data,
                            int32_t dataLength);

FNA3DAPI
void FNA3D_SetTextureDataCube(struct FNA3D_Device *device,
                              struct FNA3D_Texture *texture,
                              int32_t x,
                              int32_t y,
                              int32_t w,
                              int32_t h,
                              enum FNA3D_CubeMapFace cubeMapFace,
                              int32_t level,
                              void *data,
                              int32_t dataLength);

/**
 * Fills three textures from the planes of a video frame, which follow each other in `data`.
 */
FNA3DAPI
void FNA3D_SetTextureDataYUV(struct FNA3D_Device *device,
                             struct FNA3D_Texture *y,
                             struct FNA3D_Texture *u,
                             struct FNA3D_Texture *v,
                             int32_t yWidth,
                             int32_t yHeight,
                             int32_t uvWidth,
                             int32_t uvHeight,
                             void *data,
                             int32_t dataLength);

/**
 * Waits for every earlier call to take effect.
 */
FNA3DAPI
void FNA3D_GetTextureData2D(struct FNA3D_Device *device,
                            struct FNA3D_Texture *texture,
                            int32_t x,
                            int32_t y,
                            int32_t w,
                            int32_t h,
                            int32_t level,
                            void *data,
                            int32_t dataLength);

FNA3DAPI
void FNA3D_GetTextureData3D(struct FNA3D_Device *device,
                            struct FNA3D_Texture *texture,
                            int32_t x,
                            int32_t y,
                            int32_t z,
                            int32_t w,
                            int32_t h,
                            int32_t d,
                            int32_t level,
                            void *data,
                            int32_t dataLength);

FNA3DAPI
void FNA3D_GetTextureDataCube(struct FNA3D_Device *device,
                              struct FNA3D_Texture *texture,
                              int32_t x,
                              int32_t y,
                              int32_t w,
                              int32_t h,
                              enum FNA3D_CubeMapFace cubeMapFace,
                              int32_t level,
                              void *data,
                              int32_t dataLength);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* FNA3D_H */
