/* A game's own FNA3D, with only the exports that game.c needs. It draws 0badf00d if every argument arrives. */

#include <stdlib.h>
#include <string.h>
#include <FNA3D.h>
#include <FNA3D_Image.h>

#ifdef FNAVK_MARK
/* The installer takes a library with this prefix for fnavk. */
const char mark[] = "FNAVK_";
#endif

static FNA3D_LogFunc info;
static int device, is_cleared;

void FNA3D_HookLogFunctions(FNA3D_LogFunc info_hook, FNA3D_LogFunc warn_hook, FNA3D_LogFunc error_hook) {
    info = warn_hook && error_hook ? info_hook : NULL;
}

uint32_t FNA3D_PrepareWindowAttributes(void) {
    if (info) {
        info("FNA3D Driver: Stub");
    }
    return 2; /* SDL_WINDOW_OPENGL */
}

FNA3D_Device *FNA3D_CreateDevice(FNA3D_PresentationParameters *parameters, uint8_t debug) {
    return parameters->backBufferWidth == 8 && !debug ? (FNA3D_Device *)&device : NULL;
}

void FNA3D_DestroyDevice(FNA3D_Device *handle) {
    is_cleared = handle != (FNA3D_Device *)&device;
}

void FNA3D_Clear(FNA3D_Device *handle, FNA3D_ClearOptions options, FNA3D_Vec4 *color, float depth, int32_t stencil) {
    is_cleared = handle == (FNA3D_Device *)&device && options == 1 && color->x == 1 && depth == 0.25f && stencil == 7;
}

void FNA3D_ReadBackbuffer(FNA3D_Device *handle, int32_t x, int32_t y, int32_t w, int32_t h, void *data, int32_t size) {
    if (handle == (FNA3D_Device *)&device && is_cleared && x == 2 && y == 3 && w == 1 && h == 1 && size == 4) {
        memcpy(data, "\x0b\xad\xf0\x0d", 4);
    }
}

/* It has loaded no image, so none is its to free. */
void FNA3D_Image_Free(uint8_t *pixels) {
    if (pixels) {
        abort();
    }
}
