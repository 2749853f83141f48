// A host without SDL: it describes its window to fnavk. With --check it draws a few frames, checks its picture and exits.

#include <filesystem>

#include "../common/scene.hpp"

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>
#ifdef _WIN32
#define GLFW_EXPOSE_NATIVE_WIN32
#else
#define GLFW_EXPOSE_NATIVE_X11
#endif
#include <GLFW/glfw3native.h>

static FNAVK_NativeWindow describe(GLFWwindow *window) {
    FNAVK_NativeWindow native{};
#ifdef _WIN32
    native.system = FNAVK_WINDOW_WIN32;
    native.display = GetModuleHandle(nullptr);
    native.window = reinterpret_cast<size_t>(glfwGetWin32Window(window));
#else
    native.system = FNAVK_WINDOW_XLIB;
    native.display = glfwGetX11Display();
    native.window = glfwGetX11Window(window);
#endif
    glfwGetFramebufferSize(window, &native.width, &native.height);
    return native;
}

static void run(GLFWwindow *window, void *handle, const std::filesystem::path &effect, bool check) {
    Scene scene(handle, effect.string());
    for (int frame = 0; !check || frame < 30; frame++) {
        glfwPollEvents();
        if (glfwWindowShouldClose(window)) {
            return;
        }
        scene.draw(static_cast<float>(glfwGetTime()));
        scene.present();
    }
    scene.check();
}

int main(int argc, char **argv) try {
    glfwSetErrorCallback([](int, const char *message) { std::fprintf(stderr, "%s\n", message); });
#if defined(GLFW_PLATFORM) && !defined(_WIN32)
    // GLFW 3.4 would choose Wayland where there is one, and describe() asks for X11's handles.
    glfwInitHint(GLFW_PLATFORM, GLFW_PLATFORM_X11);
#endif
    if (!glfwInit()) {
        return 1;
    }
    glfwWindowHint(GLFW_CLIENT_API, GLFW_NO_API);
    GLFWwindow *window = glfwCreateWindow(Scene::size, Scene::size, "fnavk on GLFW", nullptr, nullptr);
    if (!window) {
        return 1;
    }

    // fnavk cannot ask a native window for its size, so it has to be told.
    const FNAVK_NativeWindow native = describe(window);
    void *handle = FNAVK_CreateWindow(&native);
    glfwSetWindowUserPointer(window, handle);
    glfwSetFramebufferSizeCallback(window, [](GLFWwindow *resized, int width, int height) {
        FNAVK_SetWindowSize(glfwGetWindowUserPointer(resized), width, height);
    });

    const bool check = argc > 1 && std::string(argv[1]) == "--check";
    run(window, handle, std::filesystem::path(argv[0]).replace_filename("sprite.fxb"), check);
    FNAVK_DestroyWindow(handle);
    glfwTerminate();
} catch (const std::exception &error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
