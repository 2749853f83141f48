// An SDL3 host. With --check it draws a few frames, checks its picture and exits.

#include <SDL3/SDL.h>

#include "../common/scene.hpp"

static void run(SDL_Window *window, bool check) {
    Scene scene(window, std::string(SDL_GetBasePath()) + "sprite.fxb");
    for (int frame = 0; !check || frame < 30; frame++) {
        for (SDL_Event event; SDL_PollEvent(&event);) {
            if (event.type == SDL_EVENT_QUIT) {
                return;
            }
        }
        scene.draw(static_cast<float>(SDL_GetTicks()) / 1000);
        scene.present();
    }
    scene.check();
}

int main(int argc, char **argv) try {
    if (!SDL_Init(SDL_INIT_VIDEO)) {
        throw std::runtime_error(SDL_GetError());
    }
    SDL_WindowFlags flags = FNA3D_PrepareWindowAttributes() | SDL_WINDOW_RESIZABLE;
    SDL_Window *window = SDL_CreateWindow("fnavk on SDL3", Scene::size, Scene::size, flags);
    if (!window) {
        throw std::runtime_error(SDL_GetError());
    }
    run(window, argc > 1 && std::string(argv[1]) == "--check");
    SDL_DestroyWindow(window);
    SDL_Quit();
} catch (const std::exception &error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
