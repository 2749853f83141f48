/* Built once for SDL2 and once for SDL3. The same library presents to either's window, and follows a resize. */

#if HOST_SDL == 2
#define SDL_MAIN_HANDLED
#include <SDL.h>
#define OTHER_SDL "libSDL3"
#define CREATE_WINDOW(w, h, flags) SDL_CreateWindow("fnavk", 0, 0, w, h, flags)
#else
#include <SDL3/SDL.h>
#define OTHER_SDL "libSDL2"
#define CREATE_WINDOW(w, h, flags) SDL_CreateWindow("fnavk", w, h, flags)
#endif

#include "support.h"

static void present_until_sized(Scene *scene, SDL_Window *window, uint32_t width, uint32_t height) {
    FNAVK_Counters before, now;
    FNAVK_PresentInfo info = {0};
    FNAVK_GetCounters(scene->device, &before);
    int tries = 0;
    do {
        CHECK(++tries < 500);
        SDL_Delay(10);
        SDL_PumpEvents();
        CHECK(frame_is_right(scene));
        FNAVK_GetPresentInfo(scene->device, window, &info);
        FNAVK_GetCounters(scene->device, &now);
    } while (info.width != width || info.height != height || now.presents < before.presents + 3);

    int32_t w, h;
    FNA3D_GetDrawableSize(window, &w, &h);
    CHECK((uint32_t)w == width && (uint32_t)h == height);
}

/* Where there is no such list of the process's libraries, nothing is found. */
static bool is_loaded(const char *name) {
    char line[1024];
    bool found = false;
    FILE *maps = fopen("/proc/self/maps", "r");
    while (maps && fgets(line, sizeof line, maps)) {
        found |= strstr(line, name) != NULL;
    }
    if (maps) {
        fclose(maps);
    }
    return found;
}

int main(void) {
    SDL_Init(SDL_INIT_VIDEO);
    CHECK(SDL_WasInit(SDL_INIT_VIDEO));
    const bool had_other_sdl = is_loaded(OTHER_SDL);
    SDL_SetHint("FNA3D_FORCE_DRIVER", "OpenGL");
    CHECK(FNA3D_PrepareWindowAttributes() == SDL_WINDOW_VULKAN);
    SDL_Window *window = CREATE_WINDOW(160, 80, FNA3D_PrepareWindowAttributes());
    CHECK(window);

    Scene scene = open_scene(window);
    present_until_sized(&scene, window, 160, 80);
    SDL_SetWindowSize(window, 200, 120);
    present_until_sized(&scene, window, 200, 120);
    CHECK(heard.warnings + heard.errors == 0);
    CHECK(is_loaded(OTHER_SDL) == had_other_sdl);

    close_scene(&scene);
    SDL_DestroyWindow(window);
    SDL_Quit();
}
