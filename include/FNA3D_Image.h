/* Decoding and encoding of images. None of it needs a device.
 * Part of fnavk, under the zlib licence. Generated from src/abi by scripts/headers: do not edit.
 */

#ifndef FNA3D_IMAGE_H
#define FNA3D_IMAGE_H

#include "FNA3D.h"

typedef int32_t (*FNA3D_Image_ReadFunc)(void *context, char *data, int32_t size);

typedef void (*FNA3D_Image_SkipFunc)(void *context, int32_t n);

typedef int32_t (*FNA3D_Image_EOFFunc)(void *context);

typedef void (*FNA3D_Image_WriteFunc)(void *context, void *data, int32_t size);

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

/**
 * Decodes a PNG, JPEG, GIF, TGA or QOI image to RGBA8 with straight alpha. Free the result with `FNA3D_Image_Free`.
 *
 * Only `readFunc` is called, so the stream need not be seekable; it may be read past the image's end. Unless
 * `forceW` or `forceH` is -1, the image is scaled by its longer side, or with `zoom` cropped to exactly that size.
 * Failure gives a warning, null, and zero in `w`, `h` and `len`.
 *
 * `readFunc` must accept `context`, and `w`, `h` and `len` must be null or writable.
 */
FNA3DAPI
uint8_t *FNA3D_Image_Load(FNA3D_Image_ReadFunc readFunc,
                          FNA3D_Image_SkipFunc skipFunc,
                          FNA3D_Image_EOFFunc eofFunc,
                          void *context,
                          int32_t *w,
                          int32_t *h,
                          int32_t *len,
                          int32_t forceW,
                          int32_t forceH,
                          uint8_t zoom);

/**
 * Frees the result of `FNA3D_Image_Load`.
 *
 * `mem` must be null, or such a result that has not been freed.
 */
FNA3DAPI void FNA3D_Image_Free(uint8_t *mem);

/**
 * Encodes RGBA8 pixels as a PNG file of `dstW` by `dstH` pixels.
 *
 * `writeFunc` must accept `context`, and `data` must hold `srcW` by `srcH` pixels.
 */
FNA3DAPI
void FNA3D_Image_SavePNG(FNA3D_Image_WriteFunc writeFunc,
                         void *context,
                         int32_t srcW,
                         int32_t srcH,
                         int32_t dstW,
                         int32_t dstH,
                         uint8_t *data);

/**
 * Encodes RGBA8 pixels, without their alpha, as a JPEG file of `dstW` by `dstH` pixels. `quality` is 1 to 100.
 *
 * `writeFunc` must accept `context`, and `data` must hold `srcW` by `srcH` pixels.
 */
FNA3DAPI
void FNA3D_Image_SaveJPG(FNA3D_Image_WriteFunc writeFunc,
                         void *context,
                         int32_t srcW,
                         int32_t srcH,
                         int32_t dstW,
                         int32_t dstH,
                         uint8_t *data,
                         int32_t quality);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* FNA3D_IMAGE_H */
