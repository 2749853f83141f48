// Hooks and image callbacks may throw through the library, as FNA's do. Nothing stays locked, and the device works.

#include <stdexcept>

#include "support.h"

namespace {

void throw_message(const char *message) {
    throw std::runtime_error(message);
}

template <typename Call> bool throws(const char *text, Call call) {
    try {
        call();
    } catch (const std::runtime_error &error) {
        return strstr(error.what(), text) != nullptr;
    }
    return false;
}

} // namespace

int main() {
    Scene scene = open_scene(nullptr);
    FNA3D_HookLogFunctions(hear_info, throw_message, throw_message);

    auto refuse_an_effect = [&] {
        uint8_t code[16] = {};
        FNA3D_Effect *effect;
        MOJOSHADER_effect *reflection;
        FNA3D_CreateEffect(scene.device, code, sizeof code, &effect, &reflection);
    };
    for (int round = 0; round < 3; round++) {
        begin_frame(&scene);
        CHECK(throws("FNA3D_CreateEffect", refuse_an_effect));
        using Call = decltype(refuse_an_effect);
        on_another_thread([](void *call) { CHECK(throws("FNA3D_CreateEffect", *static_cast<Call *>(call))); },
                          &refuse_an_effect);
        CHECK(throws("FNA3D_SetViewport", [&] { FNA3D_SetViewport(scene.device, nullptr); }));
        CHECK(finish_frame(&scene));
    }

    CHECK(throws("cannot read", [] {
        auto read = [](void *, char *, int32_t) -> int32_t { throw std::runtime_error("cannot read"); };
        int32_t w, h, length;
        FNA3D_Image_Load(read, nullptr, nullptr, nullptr, &w, &h, &length, -1, -1, 0);
    }));
    CHECK(throws("cannot write", [] {
        auto write = [](void *, void *, int32_t) { throw std::runtime_error("cannot write"); };
        uint8_t pixel[4] = {};
        FNA3D_Image_SavePNG(write, nullptr, 1, 1, 1, 1, pixel);
    }));

    CHECK(frame_is_right(&scene));
    close_scene(&scene);
}
