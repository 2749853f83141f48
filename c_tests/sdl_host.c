/* Built once for SDL2 and once for SDL3. The same library presents to either's window, and follows it to its end. */

#if HOST_SDL == 2
#define SDL_MAIN_HANDLED
#include <SDL.h>
#define OTHER_SDL "libSDL3"
#define CREATE_WINDOW(w, h, flags) SDL_CreateWindow("fnavk", 0, 0, w, h, flags)
typedef int FilterResult;
#else
#include <SDL3/SDL.h>
#define OTHER_SDL "libSDL2"
#define CREATE_WINDOW(w, h, flags) SDL_CreateWindow("fnavk", w, h, flags)
typedef bool FilterResult;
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

static SDL_Window *present_to_new_window(Scene *scene) {
    SDL_Window *window = CREATE_WINDOW(160, 80, FNA3D_PrepareWindowAttributes());
    CHECK(window);
    scene->presentation.deviceWindowHandle = window;
    present_until_sized(scene, window, 160, 80);
    return window;
}

static void hiding_frees_the_swapchain(Scene *scene, SDL_Window *window) {
    FNAVK_PresentInfo info;
    CHECK(FNAVK_GetPresentInfo(scene->device, window, &info));
    SDL_HideWindow(window);
    CHECK(!FNAVK_GetPresentInfo(scene->device, window, &info));
    SDL_ShowWindow(window);
    present_until_sized(scene, window, 200, 120);
}

static FilterResult SDLCALL drop_event(void *data, SDL_Event *event) {
    (void)data, (void)event;
    return 0;
}

/* SDL keeps a filtered event from its watches too, so SDL2 cannot tell the library of this window's end. */
static void a_window_can_end_behind_an_event_filter(Scene *scene) {
    SDL_Window *window = present_to_new_window(scene);
    SDL_SetEventFilter(drop_event, NULL);
    CHECK(frame_is_right(scene));
    SDL_DestroyWindow(window);
    SDL_SetEventFilter(NULL, NULL);
}

#if HOST_SDL == 3
static void a_destroyed_window_is_refused_while_sdl_checks_nothing(Scene *scene) {
    SDL_SetHint("SDL_INVALID_PARAM_CHECKS", "1");
    SDL_DestroyWindow(present_to_new_window(scene));
    CHECK(frame_is_right(scene));
    CHECK(heard.warnings == 1 && strstr(heard.text, "not a live SDL window"));
    forget_log();
}
#endif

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
    hiding_frees_the_swapchain(&scene, window);
    SDL_DestroyWindow(window);
    a_window_can_end_behind_an_event_filter(&scene);
#if HOST_SDL == 3
    a_destroyed_window_is_refused_while_sdl_checks_nothing(&scene);
#endif
    SDL_DestroyWindow(present_to_new_window(&scene));
    CHECK(heard.warnings + heard.errors == 0);
    CHECK(is_loaded(OTHER_SDL) == had_other_sdl);

    /* SDL is given nothing of a window that has gone. */
    SDL_ClearError();
    close_scene(&scene);
    CHECK(strcmp(SDL_GetError(), "") == 0);
    SDL_Quit();
}
