/* A game: `game LIBRARY [EXPORT...]`. It loads the library, leaves its directory, draws one pixel, and prints what it
 * got. Before it destroys its device, it calls each EXPORT with zeros. */

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <FNA3D.h>

#ifdef _WIN32
#include <windows.h>
#define open_library(name) LoadLibraryExA(name, NULL, LOAD_WITH_ALTERED_SEARCH_PATH)
#define find_symbol(library, name) GetProcAddress(library, name)
#else
#include <dlfcn.h>
#define open_library(name) dlopen(name, RTLD_LAZY)
#define find_symbol(library, name) dlsym(library, name)
#endif

typedef void (*Function)(void);
/* No export has more arguments than this, and the caller removes them from the stack. */
typedef uint8_t (*AnyExport)(size_t, size_t, size_t, size_t, size_t, size_t, size_t, size_t, size_t, size_t, size_t,
                             size_t, size_t, size_t);

static void *library;

static Function find(const char *name) {
    Function function = (Function)find_symbol(library, name);
    if (!function) {
        printf("game: there is no %s\n", name);
        exit(1);
    }
    return function;
}

#define CALL(name) ((__typeof__(&name))find(#name))

static void info(const char *text) { printf("info: %s\n", text); }
static void warn(const char *text) { printf("warning: %s\n", text); }
static void error(const char *text) {
    printf("error: %s\n", text);
    exit(1);
}

int main(int count, char **arguments) {
    library = count > 1 ? open_library(arguments[1]) : NULL;
    if (!library) {
        puts("game: cannot load the library");
        return 1;
    }
    if (chdir("/") != 0) {
        return 1;
    }
    CALL(FNA3D_HookLogFunctions)(info, warn, error);
    uint32_t flags = CALL(FNA3D_PrepareWindowAttributes)();

    FNA3D_PresentationParameters parameters = {.backBufferWidth = 8, .backBufferHeight = 4};
    FNA3D_Device *device = CALL(FNA3D_CreateDevice)(&parameters, 0);
    uint8_t pixel[4] = {0};
    CALL(FNA3D_Clear)(device, FNA3D_CLEAROPTIONS_TARGET, &(FNA3D_Vec4){1, 128 / 255.0f, 64 / 255.0f, 1}, 0.25f, 7);
    CALL(FNA3D_ReadBackbuffer)(device, 2, 3, 1, 1, pixel, sizeof pixel);
    for (int i = 2; i < count; i++) {
        uint8_t result = ((AnyExport)find(arguments[i]))(0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0);
        printf("game: %s gave %d\n", arguments[i], result);
    }
    CALL(FNA3D_DestroyDevice)(device);
    printf("game: flags %x, pixel %02x%02x%02x%02x\n", flags, pixel[0], pixel[1], pixel[2], pixel[3]);
    return 0;
}
