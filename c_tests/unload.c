/* A host may unload the library while a device is alive and its threads are at work. It is given the library's path. */

#include <stdio.h>
#include <stdlib.h>

#include <FNA3D.h>

#ifdef _WIN32
#include <windows.h>
#define OPEN(path) LoadLibraryA(path)
#define FIND(library, name) GetProcAddress(library, name)
#define CLOSE(library) FreeLibrary(library)
#define IS_LOADED(path) (GetModuleHandleA(path) != NULL)
#else
#include <dlfcn.h>
#define OPEN(path) dlopen(path, RTLD_NOW)
#define FIND(library, name) dlsym(library, name)
#define CLOSE(library) dlclose(library)
#define IS_LOADED(path) (dlopen(path, RTLD_NOW | RTLD_NOLOAD) != NULL)
#endif

#define FUNCTION(library, name) ((__typeof__(name) *)(uintptr_t)FIND(library, #name))

int main(int count, char **arguments) {
    void *library = count == 2 ? OPEN(arguments[1]) : NULL;
    if (!library) {
        return EXIT_FAILURE;
    }
    FNA3D_PresentationParameters presentation = {.backBufferWidth = 512, .backBufferHeight = 512};
    FNA3D_Device *device = FUNCTION(library, FNA3D_CreateDevice)(&presentation, 0);
    FUNCTION(library, FNA3D_Clear)(device, FNA3D_CLEAROPTIONS_TARGET, &(FNA3D_Vec4){0, 1, 0, 1}, 1, 0);
    FUNCTION(library, FNA3D_SwapBuffers)(device, NULL, NULL, NULL);
    CLOSE(library);
    if (!IS_LOADED(arguments[1])) {
        fputs("the library has gone from under its threads\n", stderr);
        return EXIT_FAILURE;
    }

    FNA3D_Color pixel = {0};
    FUNCTION(OPEN(arguments[1]), FNA3D_ReadBackbuffer)(device, 0, 0, 1, 1, &pixel, sizeof pixel);
    return pixel.g == 255 ? EXIT_SUCCESS : EXIT_FAILURE;
}
