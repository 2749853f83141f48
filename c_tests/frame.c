/* A headless device draws frames, and a face of a cube, through the headers' structs. */

#include "support.h"

static void clear_one_face(FNA3D_Device *device) {
    FNA3D_Texture *cube = FNA3D_CreateTextureCube(device, FNA3D_SURFACEFORMAT_COLOR, 4, 1, 1);
    FNA3D_RenderTargetBinding target = {
        .type = FNA3D_RENDERTARGET_TYPE_CUBE,
        .cube = {.size = 4, .face = FNA3D_CUBEMAPFACE_NEGATIVEY},
        .levelCount = 1,
        .texture = cube,
    };
    FNA3D_SetRenderTargets(device, &target, 1, NULL, FNA3D_DEPTHFORMAT_NONE, 0);
    FNA3D_Clear(device, FNA3D_CLEAROPTIONS_TARGET, &(FNA3D_Vec4){0, 1, 0, 1}, 1, 0);
    FNA3D_SetRenderTargets(device, NULL, 0, NULL, FNA3D_DEPTHFORMAT_NONE, 0);
    FNA3D_ResolveTarget(device, &target);

    for (int face = 0; face < 6; face++) {
        FNA3D_Color pixel = {1, 1, 1, 1};
        FNA3D_GetTextureDataCube(device, cube, 3, 3, 1, 1, (FNA3D_CubeMapFace)face, 0, &pixel, sizeof pixel);
        CHECK(pixel.r == 0 && pixel.g == (face == FNA3D_CUBEMAPFACE_NEGATIVEY ? 255 : 0));
    }
    FNA3D_AddDisposeTexture(device, cube);
}

int main(void) {
    Scene scene = open_scene(NULL);
    CHECK(frame_is_right(&scene));
    clear_one_face(scene.device);
    CHECK(frame_is_right(&scene));

    FNAVK_Counters counters;
    FNAVK_GetCounters(scene.device, &counters);
    CHECK(counters.frames == 2 && counters.presents == 0 && counters.draws == 4);

    FNAVK_Capabilities capabilities;
    char devices[8192];
    FNAVK_GetCapabilities(scene.device, &capabilities);
    FNAVK_DescribeDevices(devices, sizeof devices);
    CHECK(capabilities.deviceName[0] && strstr(devices, capabilities.deviceName));

    CHECK(heard.warnings + heard.errors == 0);
    close_scene(&scene);
}
