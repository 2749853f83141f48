// A spinning, textured square: the part of the C++ examples that does not depend on the window.

#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <cstdio>
#include <cstring>
#include <fstream>
#include <iterator>
#include <stdexcept>
#include <string>
#include <vector>

#include <FNA3D.h>
#include <fnavk.h>
#include <fnavk_effect.h>

class Scene {
public:
    static constexpr int size = 512;

    // `window` is an SDL_Window*, or comes from FNAVK_CreateWindow.
    Scene(void *window, const std::string &effectPath) {
        std::ifstream file(effectPath, std::ios::binary);
        if (!file) {
            throw std::runtime_error("cannot read " + effectPath);
        }
        std::vector<uint8_t> code(std::istreambuf_iterator<char>(file), {});

        // The error hook may throw. With null for the others, they print.
        FNA3D_HookLogFunctions(nullptr, nullptr, [](const char *message) { throw std::runtime_error(message); });
        FNA3D_PresentationParameters presentation{};
        presentation.backBufferWidth = presentation.backBufferHeight = size;
        presentation.deviceWindowHandle = window;
        device = FNA3D_CreateDevice(&presentation, 0);
        FNA3D_CreateEffect(device, code.data(), static_cast<uint32_t>(code.size()), &effect, &reflection);

        std::array<FNA3D_Color, 4> texels = quarters;
        texture = FNA3D_CreateTexture2D(device, FNA3D_SURFACEFORMAT_COLOR, 2, 2, 1, 0);
        FNA3D_SetTextureData2D(device, texture, 0, 0, 2, 2, 0, texels.data(), sizeof texels);

        const FNA3D_Color white{255, 255, 255, 255};
        Vertex corners[] = {{-1, 1, white, 0, 0}, {1, 1, white, 1, 0}, {-1, -1, white, 0, 1}, {1, -1, white, 1, 1}};
        vertices = FNA3D_GenVertexBuffer(device, 0, FNA3D_BUFFERUSAGE_WRITEONLY, sizeof corners);
        FNA3D_SetVertexBufferData(device, vertices, 0, corners, 4, sizeof(Vertex), sizeof(Vertex),
                                  FNA3D_SETDATAOPTIONS_NONE);
    }

    // The device's resources go with it.
    ~Scene() { FNA3D_DestroyDevice(device); }
    Scene(const Scene &) = delete;
    Scene &operator=(const Scene &) = delete;

    // Draws the square, turned anticlockwise by `angle`.
    void draw(float angle) {
        FNA3D_Vec4 background{0.2f, 0.2f, 0.2f, 1};
        FNA3D_Clear(device, FNA3D_CLEAROPTIONS_TARGET, &background, 1, 0);

        // A parameter is set by writing to it, before the pass is applied.
        const float c = 0.6f * std::cos(angle), s = 0.6f * std::sin(angle);
        const float transform[16] = {c, -s, 0, 0, s, c, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1};
        std::memcpy(parameter("MatrixTransform").valuesF, transform, sizeof transform);
        MOJOSHADER_effectStateChanges changes;
        FNA3D_ApplyEffect(device, effect, 0, &changes);

        FNA3D_SamplerState sampler{};
        sampler.filter = FNA3D_TEXTUREFILTER_POINT;
        sampler.addressU = sampler.addressV = FNA3D_TEXTUREADDRESSMODE_CLAMP;
        FNA3D_VerifySampler(device, 0, texture, &sampler);

        FNA3D_VertexElement elements[] = {
            {offsetof(Vertex, x), FNA3D_VERTEXELEMENTFORMAT_VECTOR2, FNA3D_VERTEXELEMENTUSAGE_POSITION, 0},
            {offsetof(Vertex, color), FNA3D_VERTEXELEMENTFORMAT_COLOR, FNA3D_VERTEXELEMENTUSAGE_COLOR, 0},
            {offsetof(Vertex, u), FNA3D_VERTEXELEMENTFORMAT_VECTOR2, FNA3D_VERTEXELEMENTUSAGE_TEXTURECOORDINATE, 0},
        };
        FNA3D_VertexBufferBinding binding{vertices, {sizeof(Vertex), 3, elements}, 0, 0};
        FNA3D_ApplyVertexBufferBindings(device, &binding, 1, 1, 0);
        FNA3D_DrawPrimitives(device, FNA3D_PRIMITIVETYPE_TRIANGLESTRIP, 0, 2);
    }

    void present() { FNA3D_SwapBuffers(device, nullptr, nullptr, nullptr); }

    // Throws unless a quarter turn moves each colour on by one corner, and frames have reached the window.
    void check() {
        draw(std::acos(0.0f));
        const int low = size / 3, high = size - low;
        checkPixel(low, low, quarters[1]);
        checkPixel(high, low, quarters[3]);
        checkPixel(low, high, quarters[0]);
        checkPixel(high, high, quarters[2]);
        checkPixel(4, 4, {51, 51, 51, 255});

        FNAVK_Counters counters;
        FNAVK_GetCounters(device, &counters);
        if (counters.presents == 0) {
            throw std::runtime_error("no frame reached the window");
        }
        std::puts("The picture is right.");
    }

private:
    struct Vertex {
        float x, y;
        FNA3D_Color color;
        float u, v;
    };

    static constexpr std::array<FNA3D_Color, 4> quarters{
        {{230, 60, 50, 255}, {60, 190, 90, 255}, {50, 110, 230, 255}, {240, 200, 50, 255}}};

    MOJOSHADER_effectValue &parameter(const std::string &name) {
        for (int index = 0; index < reflection->param_count; index++) {
            if (name == reflection->params[index].value.name) {
                return reflection->params[index].value;
            }
        }
        throw std::runtime_error("the effect has no parameter " + name);
    }

    void checkPixel(int x, int y, FNA3D_Color wanted) {
        FNA3D_Color pixel{};
        FNA3D_ReadBackbuffer(device, x, y, 1, 1, &pixel, sizeof pixel);
        if (std::memcmp(&pixel, &wanted, sizeof pixel) != 0) {
            throw std::runtime_error("wrong pixel at " + std::to_string(x) + ", " + std::to_string(y));
        }
    }

    FNA3D_Device *device;
    FNA3D_Effect *effect;
    MOJOSHADER_effect *reflection;
    FNA3D_Texture *texture;
    FNA3D_Buffer *vertices;
};
